"""What terms and goals mean at a point, in fractions and mpmath, with none of the kernel's arithmetic."""

import math
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import mpmath
from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import context, goal
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.reading import Reader
from lemmata.checks.kernel.vectors import Vector
from lemmata.numerics.core.standard import standard_library
from lemmata.numerics.core.statement import Wording, elaborated
from lemmata.numerics.formulas.parse import parse_formula

mp = mpmath.mp.clone()
mp.dps = 120
X, Y = terms.variable("x"), terms.variable("y")
N, INDEX = terms.variable("n", integer=True), terms.variable("i", integer=True)
SPECIAL = [Fraction(text) for text in ("0", "1", "-1", "1/2", "2", "-1/2", "-2", "1/4", "3", "4", "-3", "3/2")]
_EXACT = {
    ("exp", 0): 1,
    ("log", 1): 0,
    ("sin", 0): 0,
    ("cos", 0): 1,
    ("atan", 0): 0,
    ("erfc", 0): 1,
    ("lambertw0", 0): 0,
}
_TINY, _HUGE = mp.mpf(10) ** -70, 10**30


class Undefined(Exception):
    pass


class Unsure(Exception):
    """A number is too large, or too near zero to have a sign."""


class Tree(NamedTuple):
    """An operation as it was asked for, before any constructor. A binder's data names its variable."""

    op: str
    args: tuple = ()
    data: tuple = ()


def fraction(x):
    return Fraction(int(x.p), int(x.q))


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def sign(x):
    if not isinstance(x, Fraction) and abs(x) < _TINY:
        raise Unsure
    return sg.POSITIVE if x > 0 else sg.NEGATIVE if x < 0 else sg.NULL


def close(a, b, digits=50):
    return abs(real(a) - real(b)) <= mp.mpf(10) ** -digits * (1 + abs(real(a)))


def value(term, point):
    """`point` gives each variable's name a number, and each array's name a function of its subscripts.

    For a term with means, it is one of the points of a `Space` in spaces.py.
    """
    known = {}

    def at(part):
        if id(part) not in known:
            known[id(part)] = found = _value(part, at, point)
            if abs(found) > _HUGE:
                raise Unsure
        return known[id(part)]

    return at(term)


def _value(term, at, point):
    op, args, data = term.op, term.args, term.data
    if op == "cases":
        return at(args[1] if sign(at(args[0])) & data[0] else args[2])
    if op in terms.OVER_OUTCOMES:
        return point["space"].value(term, point)
    if op in terms.BINDERS:
        name = data[0] if data else f"#{args[2].height}"
        binder = _over_indices if op in terms.OVER_INDICES else _over_interval
        ends = [None if end.op in ("lowest", "highest") else at(end) for end in args[:2]]
        return binder(op, *ends, lambda place: value(args[2], {**point, name: place}))
    found = [at(arg) for arg in args]
    match op:
        case "number":
            return fraction(data[0])
        case "real" | "integer":
            return point[data[0]]
        case "entry" | "integer entry":
            return point[data[0]](*found)
        case "pi":
            return +mp.pi
        case "+":
            return _folded(sum, [fraction(data[0]), *[_times([x, fraction(c)]) for x, c in zip(found, data[1:])]])
        case "*":
            return _times([_power(x, fraction(exponent)) for x, exponent in zip(found, data)])
    if op not in FUNCTIONS:
        raise Undefined
    return _function(op, found[0]) if len(found) == 1 else _of_several(op, *found)


def _folded(fold, numbers):
    return Fraction(fold(numbers)) if all(isinstance(x, Fraction) for x in numbers) else fold(map(real, numbers))


def _times(numbers):
    return Fraction(0) if any(isinstance(x, Fraction) and not x for x in numbers) else _folded(math.prod, numbers)


def _power(x, exponent):
    whole = exponent.denominator == 1
    if (exponent < 0 and sign(x) == sg.NULL) or (not whole and sign(x) == sg.NEGATIVE):
        raise Undefined
    if abs(exponent) > 1000:
        raise Unsure
    if whole:
        return x ** int(exponent)
    if isinstance(x, Fraction) and x.numerator + x.denominator < 10**15:
        root = Fraction(*[round(side ** (1 / exponent.denominator)) for side in (x.numerator, x.denominator)])
        if root**exponent.denominator == x:
            return root**exponent.numerator
    return real(x) ** real(exponent)


def _function(name, x):
    exact = isinstance(x, Fraction)
    if exact and (name, x) in _EXACT:
        return Fraction(_EXACT[name, x])
    if name == "floor":
        sign(x if exact else x - mp.nint(x))
        return Fraction(math.floor(x) if exact else int(mp.floor(x)))
    if name == "erfinv" and sign(1 - abs(x)) != sg.POSITIVE:
        raise Undefined
    if name in ("log", "lgamma", "digamma") and sign(x) != sg.POSITIVE:
        raise Undefined
    if name.startswith("lambertw"):
        if sign(real(x) + mp.exp(-1)) == sg.NEGATIVE or (name != "lambertw0" and sign(x) != sg.NEGATIVE):
            raise Undefined
        return mp.lambertw(real(x), int(name.removeprefix("lambertw"))).real
    if name in ("exp", "erfc") and abs(x) > (100 if name == "exp" else 10):
        raise Unsure
    return getattr(mp, {"lgamma": "loggamma"}.get(name, name))(real(x))


def _of_several(name, *args):
    if name == "betainc":
        a, b, x = args
        if sign(a) != sg.POSITIVE or sign(b) != sg.POSITIVE or sg.NEGATIVE in (sign(x), sign(1 - x)):
            raise Undefined
        return x if x in (0, 1) else mp.betainc(real(a), real(b), 0, real(x), regularized=True)
    order, x = args
    if not isinstance(order, Fraction) or name not in ("polygamma", "zeta", "gammainc"):
        raise Unsure
    if name == "gammainc":
        if order <= 0 or sign(x) == sg.NEGATIVE:
            raise Undefined
        return x and mp.gammainc(real(order), 0, real(x), regularized=True)
    if sign(x) != sg.POSITIVE or (order <= 1 if name == "zeta" else order < 0 or order.denominator != 1):
        raise Undefined
    return getattr(mp, name)(real(order), real(x))


def _over_indices(op, low, high, body):
    if not isinstance(low, Fraction) or not isinstance(high, Fraction) or high - low > 40:
        raise Unsure
    assert low.denominator == high.denominator == 1
    found = [body(Fraction(place)) for place in range(int(low), int(high) + 1)]
    if op == "total":
        return _folded(sum, found)
    if op == "all":
        return Fraction(all(sign(x) == sg.POSITIVE for x in found))
    if not found:
        raise Undefined
    best = 0
    for place in range(1, len(found)):
        best = place if sign(_folded(sum, [found[place], -found[best]])) == sg.POSITIVE else best
    return low + best


def _over_interval(op, low, high, body):
    """Right only for a function that is least at a quarter, or tends to its infimum at the rate of a power."""
    if low is not None and high is not None and low >= high:
        raise Undefined
    near = Fraction(1, 10**9)
    ends = [-1 / near if low is None else low + near, 1 / near if high is None else high - near]
    quarters = [Fraction(k, 4) for k in range(-16, 17) if ends[0] < Fraction(k, 4) < ends[1]]
    if op in ("solvable", "root"):
        return _solved(op, [ends[0], *quarters, ends[1]], body)
    inside = min(real(body(place)) for place in quarters)
    least = min(inside, *[real(body(end)) for end in ends])
    if op == "bounded" or least < -(10**6):
        return Fraction(least >= -(10**6))
    return Fraction(float(least)).limit_denominator(1000)


def _solved(op, places, body):
    """Right only for a function with at most one zero between two of the places, where it changes sign."""
    signs = [sign(body(place)) for place in places]
    zeros = [place for place, own in zip(places, signs) if own == sg.NULL]
    count = len(zeros) + sum(a | b == sg.NONZERO for a, b in pairwise(signs))
    if op == "solvable" or count != 1:
        return Fraction(count == 1)
    if not zeros:
        raise Unsure
    return zeros[0]


def fails(target, point):
    """Whether the point is in a goal's context, and its term is undefined or has another sign there."""
    try:
        if not all(sign(value(term, point)) & signs for term, signs in target.context.facts.items()):
            return False
    except Undefined:
        return False
    try:
        return not sign(value(target.term, point)) & target.signs
    except Undefined:
        return True


def random_point(rng):
    def number():
        return rng.choice(SPECIAL) if rng.random() < 0.6 else Fraction(rng.randint(-400, 400), 97)

    entries = [number() for _ in range(7)]
    return {"x": number(), "y": number(), "n": Fraction(rng.randint(-1, 4)), "a": lambda i: entries[int(i) % 7]}


_DECLARED = elaborated(Wording("", ("x, y in reals", "n, i in 1..9", "a in reals^n")), standard_library())


def term_of(text):
    """In x, y, the integers n and i, and the array a. The conditions under which the text is defined are left out."""
    if text in ("-inf", "inf"):
        return terms.LOWEST if text == "-inf" else terms.HIGHEST
    names = {term.data[0]: values.Value(term) for term in (X, Y, N, INDEX)}
    names["a"] = Vector(N, lambda i: values.Value(terms.entry("a", [i])))
    return Reader(names, False)(_DECLARED.read(parse_formula(text))).finite


def goal_of(shows, *given):
    return goal(context((term_of(text), sg.POSITIVE) for text in given), term_of(shows), sg.POSITIVE)


def random_tree(rng, depth, smooth=False, indices=()):
    """`smooth` keeps to what has a derivative."""

    def number(*options):
        return fmpq(rng.choice(options or ("0", "1", "1", "-1", "2", "1/2", "-1/2", "3", "-2", "4", "1/3", "12")))

    def inner():
        return random_tree(rng, depth - 1 - (rng.random() < 0.3), smooth, indices)

    def integer():
        base = Tree("integer", (), (rng.choice(("n", *indices)),))
        return Tree("+", (base,), (number("0", "0", "1", "-1", "2"), number("1", "1", "0")))

    if depth <= 0:
        leaves = [Tree("real", (), (name,)) for name in "xxxxyy"] + [Tree("number", (), (number(),))] * 2 + [Tree("pi")]
        return rng.choice(
            leaves + ([] if smooth else [integer(), Tree("entry", (integer(),), ("a",))] * (1 + len(indices)))
        )
    kind = rng.choice("+++***fff" if smooth else "++++****fffccb")
    if kind == "+":
        args = tuple(inner() for _ in range(rng.randint(1, 3)))
        return Tree("+", args, (number("0", "0", "1", "-1", "1/2", "2"), *[number() or fmpq(1) for _ in args]))
    if kind == "*":
        args = tuple(inner() for _ in range(rng.randint(1, 3)))
        return Tree(
            "*",
            args,
            tuple(number("1", "1", "1", "2", "2", "-1", "-1", "1/2", "1/2", "-1/2", "3", "2/3") for _ in args),
        )
    if kind == "f":
        return Tree(rng.choice(("exp", "exp", "log", "log", *[*FUNCTIONS][: 8 if smooth else 10])), (inner(),))
    if kind == "c":
        test = inner()
        corner = (test, Tree("+", (test,), (fmpq(0), number("-1", "0"))))
        return Tree("cases", (test, *(corner if rng.random() < 0.5 else (inner(), inner()))), (rng.randint(1, 6),))
    name = rng.choice("ij")
    body = random_tree(rng, depth - 1, smooth, (*indices, name))
    return Tree(rng.choice(("total", "all", "argmax")), (integer(), integer(), body), (name,))


def built(tree):
    op, args, data = tree.op, [built(arg) for arg in tree.args], tree.data
    match op:
        case "number" | "+":
            return terms.combination(zip(args, data[1:]), data[0])
        case "*":
            return terms.product(zip(args, data))
        case "real" | "integer":
            return terms.variable(data[0], op == "integer")
        case "entry":
            return terms.entry(data[0], args)
        case "cases":
            return terms.cases(args[0], data[0], *args[1:])
    if op in terms.BINDERS:
        return terms.binder(op, terms.variable(data[0], integer=True), *args)
    return terms.PI if op == "pi" else terms.function(op, *args)


def random_term(rng, depth, smooth=False):
    return built(random_tree(rng, depth, smooth))

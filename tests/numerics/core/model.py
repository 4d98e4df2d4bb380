"""What docs/language.md says that formulas mean, in plain Python. It imports nothing from lemmata.

A number is a Fraction, an mpf if it is irrational or infinite, or UNDEFINED. A condition is 1 or 0. An array is a list.
"""

import operator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, partial, reduce
from itertools import combinations, permutations

import mpmath as mp
import numpy as np

from tests.numerics.mpmath_models import MODELS

DIGITS = 30
UNDEFINED, ZERO, ONE = None, Fraction(0), Fraction(1)
INFINITIES = (mp.inf, -mp.inf)
_NEAR, _LARGEST, _LARGEST_ARGUMENT = 1e-7, 10**5, 30

_BY_ARITY = {
    1: "exp log ln log2 log10 sqrt abs sign floor ceil log1p expm1 sigmoid softplus sin cos tan asin acos atan sinh "
    "cosh tanh asinh acosh atanh gamma lgamma factorial digamma erf erfc erfinv ndtr ndtri",
    2: "xlogy binomial polygamma beta betaln zeta gammainc gammaincc kl_inverse kl_inverse_lower lambertw",
    3: "betainc betaincinv",
}
# The number of arguments of each function that mpmath computes.
OF_NUMBERS = {name: arity for arity, names in _BY_ARITY.items() for name in names.split()}
RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


class Unsure(Exception):
    """A rounded number is too near a tie, a number is too large, or the language leaves the value open."""


def shape(x):
    return (len(x), *shape(x[0])) if isinstance(x, list) else ()


def entries(x):
    return [entry for row in x for entry in entries(row)] if isinstance(x, list) else [x]


def filled(sizes, number):
    return [filled(sizes[1:], number) for _ in range(sizes[0])] if sizes else number


def entrywise(function, *args):
    """Between arrays of one shape, and numbers."""
    arrays = [arg for arg in args if isinstance(arg, list)]
    if not arrays:
        return function(*args)
    assert len({shape(array) for array in arrays}) == 1
    rows = [arg if isinstance(arg, list) else [arg] * len(arrays[0]) for arg in args]
    return [entrywise(function, *row) for row in zip(*rows)]


def real(x):
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else x


def is_infinite(x):
    return isinstance(x, mp.mpf) and mp.isinf(x)


def order(a, b=ZERO):
    """−1, 0 or 1 as a is below, at or above b."""
    if not (isinstance(a, Fraction) and isinstance(b, Fraction)):
        a, b = real(a), real(b)
        if a != b and abs(a - b) > _NEAR:
            return 1 if a > b else -1
        if a not in INFINITIES:
            raise Unsure
    return (a > b) - (a < b)


def integer(x):
    """None if it is not one."""
    if x is UNDEFINED or is_infinite(x):
        return None
    nearest = int(mp.nint(real(x)))
    return None if order(x, Fraction(nearest)) else nearest


def compared(relation, a, b):
    return UNDEFINED if a is UNDEFINED or b is UNDEFINED else Fraction(RELATIONS[relation](order(a, b), 0))


def chosen(condition, yes, no):
    return UNDEFINED if condition is UNDEFINED else yes if condition else no


def extreme(direction, *numbers):
    """No tie matters here, since either number will do."""
    if any(x is UNDEFINED for x in numbers):
        return UNDEFINED
    best = max(numbers, key=lambda x: direction * real(x))
    is_clear = all(isinstance(x, Fraction) or abs(real(x) - real(best)) > _NEAR for x in numbers if x is not best)
    return best if is_clear else real(best)


def subscripted(array, subscript):
    place = integer(subscript)
    return array[place - 1] if place in range(1, len(array) + 1) else filled(shape(array)[1:], UNDEFINED)


@cache
def _from_mpmath(name, args):
    """An infinity at a pole."""
    try:
        value = mp.mpmathify((MODELS.get(name) or getattr(mp, name))(*map(real, args)))
    except AssertionError:
        return UNDEFINED
    except (ValueError, ZeroDivisionError):
        return mp.inf
    return UNDEFINED if value.imag else mp.mpf(value.real)


@dataclass(frozen=True)
class Model:
    """The language at one point. With `in_doubles`, a number that a float cannot hold counts as rounded."""

    point: dict
    extended: bool
    in_doubles: bool = False
    bound: dict = field(default_factory=dict)
    # "pole" if an infinity was met outside the extended reals, and the name of each function that gave a value.
    met: set = field(default_factory=set)

    def __getitem__(self, name):
        return self.bound[name] if name in self.bound else entrywise(self.number, self.point[name])

    def binding(self, names):
        return replace(self, bound=self.bound | names)

    def in_definition(self, parameters):
        """A definition sees its parameters and the declared names, and not the indices around its use."""
        return replace(self, bound=parameters)

    def number(self, x):
        if x is UNDEFINED:
            return x
        if is_infinite(x):
            if self.extended:
                return x
            self.met.add("pole")
            return UNDEFINED
        if abs(x) > _LARGEST:
            raise Unsure
        is_rounded = self.in_doubles and isinstance(x, Fraction) and 2**20 % x.denominator
        return real(x) if is_rounded else x

    def operation(self, sign, a, b):
        return entrywise(partial(self._operation, sign), a, b)

    def _operation(self, sign, a, b):
        if a is UNDEFINED or b is UNDEFINED:
            return UNDEFINED
        if sign == "^":
            return self.number(self._power(a, b))
        if sign == "/" and not order(b):
            return self.number(order(a) * mp.inf) if order(a) else UNDEFINED
        if sign == "/" and is_infinite(b):
            return UNDEFINED if is_infinite(a) else ZERO
        if sign == "*" and (is_infinite(a) or is_infinite(b)):
            return order(a) * order(b) * mp.inf if order(a) and order(b) else ZERO
        if sign in "*/" and any(isinstance(x, Fraction) and not x for x in (a, b)):
            return ZERO
        calculate = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}[sign]
        if isinstance(a, Fraction) and isinstance(b, Fraction):
            return self.number(calculate(a, b))
        result = calculate(real(a), real(b))
        return UNDEFINED if mp.isnan(result) else self.number(result)

    def _power(self, base, exponent):
        if is_infinite(base) or is_infinite(exponent) or abs(exponent) > _LARGEST_ARGUMENT:
            raise Unsure
        if not order(base):
            return (mp.inf, ONE, ZERO)[order(exponent) + 1]
        if (whole := integer(exponent)) is not None:
            return base**whole
        return UNDEFINED if base < 0 else real(base) ** real(exponent)

    def call(self, name, *args):
        """A function of the library, or a reduction of all the entries of an array."""
        if name in OF_NUMBERS:
            value = entrywise(partial(self._of_numbers, name), *args)
        elif name in REDUCTIONS:
            value = self.reduced(name, entries(args[0]))
        elif name in OF_LAWS:
            function, places = OF_LAWS[name]
            is_defined = all(is_distribution(self, args[place]) for place in places)
            value = function(self, *args) if is_defined else UNDEFINED
        else:
            value = OF_ARRAYS[name](self, *args)
        if any(entry is not UNDEFINED for entry in entries(value)):
            self.met.add(name)
        return value

    def _of_numbers(self, name, *args):
        if any(x is UNDEFINED for x in args):
            return UNDEFINED
        if name == "abs":
            return abs(args[0])
        if name == "xlogy":
            logarithm = replace(self, extended=True)._of_numbers("log", args[1])
            return self.number(replace(self, extended=True).operation("*", args[0], logarithm))
        if name in ("log", "exp") and is_infinite(args[0]):
            return mp.inf if args[0] > 0 else {"log": UNDEFINED, "exp": ZERO}[name]
        if any(abs(x) > _LARGEST_ARGUMENT for x in args):
            raise Unsure
        for x in args:  # Every jump, and every edge of a domain that is drawn, is at an integer.
            integer(x)
        value = _from_mpmath(name, args)
        if is_infinite(value) and self.extended and name != "log":
            raise Unsure
        return Fraction(int(value)) if name in ("floor", "ceil", "sign") else self.number(value)

    def reduced(self, name, terms, indices=None):
        """Entry by entry over terms of one shape. An argmax gives the place, unless the terms have `indices`."""
        if name in ("sum", "prod"):
            sign, start = ("+", ZERO) if name == "sum" else ("*", ONE)
            return reduce(partial(self.operation, sign), terms, start)
        if name == "mean":
            return self.operation("/", self.reduced("sum", terms), Fraction(len(terms)))
        if name in ("all", "any"):
            direction, start = (-1, ONE) if name == "all" else (1, ZERO)
            return entrywise(partial(extreme, direction), start, *terms)
        if not terms:
            return UNDEFINED
        direction = 1 if name.endswith("max") else -1
        if not name.startswith("arg"):
            return entrywise(partial(extreme, direction), *terms)
        if any(term is UNDEFINED for term in terms):
            return UNDEFINED
        best = 0
        for place in range(1, len(terms)):
            best = place if order(terms[place], terms[best]) == direction else best
        return Fraction(indices[best] if indices else best + 1)


REDUCTIONS = ("sum", "prod", "max", "min", "argmax", "argmin", "all", "any", "mean")


def is_distribution(model, p):
    numbers = entries(p)
    if any(x is UNDEFINED for x in numbers):
        return UNDEFINED
    if any(order(x) < 0 for x in numbers):
        return ZERO
    # A softmax is only known here to so many digits, and nothing else comes this near by chance.
    excess = abs(mp.fsum(map(real, numbers)) - 1)
    if 1e-20 < excess < 1e-3:
        raise Unsure
    return Fraction(excess < 1e-3)


def _softmax(model, x):
    if any(map(is_infinite, entries(x))):
        raise Unsure
    powers = model.call("exp", x)
    return model.operation("/", powers, model.call("sum", powers))


def _bernoulli(model, t):
    is_chance = t is not UNDEFINED and order(t) >= 0 and order(t, ONE) <= 0
    return [t, model.operation("-", ONE, t)] if is_chance else UNDEFINED


def _outer(model, u, v):
    return [_outer(model, row, v) for row in u] if isinstance(u, list) else model.operation("*", u, v)


def _dot(model, x, y):
    return model.call("sum", model.operation("*", x, y))


def _norm(model, x):
    return model.call("sqrt", _dot(model, x, x)) if shape(x) else model.call("abs", x)


def _p_norm(model, x, p):
    if p is UNDEFINED or order(p, ONE) < 0:
        return UNDEFINED
    sizes = model.call("abs", x)
    if is_infinite(p):
        return model.call("max", sizes)
    return model.operation("^", model.call("sum", model.operation("^", sizes, p)), 1 / p)


def _matmul(model, left, right):
    if len(shape(left)) == 2:
        return [_matmul(model, row, right) for row in left]
    if len(shape(right)) == 2:
        return [_dot(model, left, list(column)) for column in zip(*right)]
    return _dot(model, left, right)


def _det(model, matrix):
    """By Leibniz's formula."""
    if any(x is UNDEFINED or is_infinite(x) for x in entries(matrix)):
        return UNDEFINED
    terms = []
    for columns in permutations(range(len(matrix))):
        sign = Fraction((-1) ** sum(a > b for a, b in combinations(columns, 2)))
        terms.append(model.reduced("prod", [sign, *[row[j] for row, j in zip(matrix, columns)]]))
    return model.reduced("sum", terms)


def _identity(model, n):
    return [[Fraction(i == j) for j in range(int(n))] for i in range(int(n))]


def _inv(model, matrix):
    determinant, units = _det(model, matrix), _identity(model, len(matrix))
    if determinant is UNDEFINED or not order(determinant):
        return filled(shape(matrix), UNDEFINED)
    places = range(len(matrix))
    cofactors = [[_det(model, [*matrix[:j], unit, *matrix[j + 1 :]]) for j in places] for unit in units]
    return model.operation("/", cofactors, determinant)


def _psd(model, matrix):
    """By the signs of the principal minors."""
    if _det(model, matrix) is UNDEFINED:
        return UNDEFINED
    places = range(len(matrix))
    if any(order(matrix[i][j], matrix[j][i]) for i, j in combinations(places, 2)):
        return ZERO
    subsets = [own for count in places for own in combinations(places, count + 1)]
    return Fraction(all(order(_det(model, [[matrix[i][j] for j in own] for i in own])) >= 0 for own in subsets))


OF_ARRAYS = {
    "π": lambda model: +mp.pi,
    "clip": lambda model, *args: entrywise(lambda x, low, high: extreme(-1, extreme(1, x, low), high), *args),
    "indicator": lambda model, condition: condition,
    "len": lambda model, array: Fraction(len(array)),
    "softmax": _softmax,
    "logsumexp": lambda model, x: model.call("log", model.call("sum", model.call("exp", x))),
    "outer": _outer,
    "transpose": lambda model, matrix: [list(column) for column in zip(*matrix)],
    "bernoulli": _bernoulli,
    "is_distribution": is_distribution,
    "dot": _dot,
    "norm": _norm,
    "p_norm": _p_norm,
    "matmul": _matmul,
    "trace": lambda model, matrix: model.reduced("sum", [row[i] for i, row in enumerate(matrix)]),
    "identity": _identity,
    "det": _det,
    "inv": _inv,
    "psd": _psd,
}


def _masses(p):
    """In mpmath, where a mass that is 0 is exactly so."""
    return [real(x) for x in entries(p)]


def _pairs(p, q):
    return list(zip(_masses(p), _masses(q), strict=True))


def _entropy(model, p):
    return -mp.fsum(x * mp.log(x) for x in _masses(p) if x)


def _kl(model, p, q):
    return mp.fsum(x * mp.log(x / y) if y else mp.inf for x, y in _pairs(p, q) if x)


def _renyi(model, a, p, q):
    if a is UNDEFINED or order(a) < 0:
        return UNDEFINED
    pairs = [(x, y) for x, y in _pairs(p, q) if x]
    if not order(a, ONE):
        return _kl(model, p, q)
    if a > 1 and not all(y for _, y in pairs):
        return mp.inf
    if is_infinite(a):
        return mp.log(max(x / y for x, y in pairs))
    return mp.log(mp.fsum(x ** real(a) * y ** (1 - real(a)) for x, y in pairs if y)) / (real(a) - 1)


def _js(model, p, q):
    middle = [(x + y) / 2 for x, y in _pairs(p, q)]
    return _entropy(model, middle) - (_entropy(model, p) + _entropy(model, q)) / 2


def _joint_law(model, p, channel):
    if not all(is_distribution(model, row) for row in channel):
        return UNDEFINED
    return [model.operation("*", mass, row) for mass, row in zip(p, channel, strict=True)]


def _output_law(model, p, channel):
    joint = _joint_law(model, p, channel)
    return joint and model.reduced("sum", joint)


def _rows(joint):
    """The mass and the law of each row that has any mass."""
    rows = [_masses(row) for row in joint]
    return [(sum(row), [x / sum(row) for x in row]) for row in rows if any(row)]


def _conditional_entropy(model, joint):
    return mp.fsum(mass * _entropy(model, law) for mass, law in _rows(joint))


def _mutual_information(model, joint):
    return _entropy(model, model.reduced("sum", joint)) - _conditional_entropy(model, joint)


def _information(of_other_order, model, a, joint):
    if is_infinite(a):
        raise Unsure
    if a is UNDEFINED or order(a) <= 0:
        return UNDEFINED
    return of_other_order(model, real(a), _rows(joint)) if order(a, ONE) else _mutual_information(model, joint)


def _sibson(model, a, rows):
    columns = zip(*[[mass * x**a for x in law] for mass, law in rows])
    return a / (a - 1) * mp.log(mp.fsum(mp.fsum(column) ** (1 / a) for column in columns))


def _augustin(model, a, rows):
    """The least mean divergence from one law, by Augustin's iteration in floats. Its error is squared in the value."""
    masses, channel = (np.array(part, dtype=float) for part in zip(*rows))
    q, power, step = masses @ channel, float(a), 1 / max(float(a), 1)
    for _ in range(400):
        tilted = channel**power * np.where(q > 0, q, 1) ** (1 - power)
        q = (masses @ (tilted / tilted.sum(axis=1, keepdims=True))) ** step * q ** (1 - step)
        q /= q.sum()
    nearest = [mp.mpf(x) / mp.fsum(q) for x in q]
    return mp.fsum(mass * _renyi(model, a, law, nearest) for mass, law in rows)


# With the places of the arguments that have to be distributions.
OF_LAWS = {
    "entropy": (_entropy, [0]),
    "kl": (_kl, [0, 1]),
    "renyi": (_renyi, [1, 2]),
    "js": (_js, [0, 1]),
    "chi2": (lambda _, p, q: mp.fsum((x - y) ** 2 / y if y else mp.inf for x, y in _pairs(p, q) if x or y), [0, 1]),
    "tv": (lambda _, p, q: mp.fsum(abs(x - y) for x, y in _pairs(p, q)) / 2, [0, 1]),
    "hellinger2": (lambda _, p, q: mp.fsum((mp.sqrt(x) - mp.sqrt(y)) ** 2 for x, y in _pairs(p, q)), [0, 1]),
    "product_law": (_outer, [0, 1]),
    "joint_law": (_joint_law, [0]),
    "output_law": (_output_law, [0]),
    "first_marginal": (lambda model, joint: [model.call("sum", row) for row in joint], [0]),
    "second_marginal": (lambda model, joint: model.reduced("sum", joint), [0]),
    "conditional_entropy": (_conditional_entropy, [0]),
    "mutual_information": (_mutual_information, [0]),
    "sibson_information": (partial(_information, _sibson), [1]),
    "augustin_information": (partial(_information, _augustin), [1]),
}
FUNCTIONS = (*OF_NUMBERS, *REDUCTIONS, *OF_ARRAYS, *OF_LAWS)

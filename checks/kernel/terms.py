"""The kernel's terms: partial functions of real and integer variables, and of arrays.

Every constructor *refines*: wherever the operation it stands for is defined, its result is defined and has that value.
So x/x becomes 1, and whoever needs x to be nonzero must ask before building the quotient.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from itertools import chain, count
from operator import attrgetter
from typing import Any
from weakref import WeakValueDictionary

from flint import fmpq, fmpz

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.numerics.effort import METER

# Over the integers from low to high: a sum; 1 if the body is always positive, else 0; the first place of a maximum.
OVER_INDICES: tuple[str, ...] = ("total", "all", "argmax")
# From low to HIGHEST: 1 if the partial sums have a finite limit, else 0; that limit.
SERIES = ("summable", "series")
OVER_INDICES += SERIES
# Over an open interval: 1 if the body is bounded below, else 0; the infimum, or 0 if there is none.
OVER_INTERVAL: tuple[str, ...] = ("bounded", "infimum")
# There too: 1 if the body is 0 at exactly one point, else 0; that point, or 0 if there is no such one.
OVER_INTERVAL += ("solvable", "root")
# There too, and it may be empty: 1 if the body's size has a finite Lebesgue integral, else 0; the body's integral.
INTEGRALS = ("converges", "integral")
# Over a ray or the line: 1 if the body has a finite limit at the finite end, or else at +∞; that limit.
LIMITS = ("has_limit", "limit")
OVER_INTERVAL += (*INTEGRALS, *LIMITS)
# Each of these values is defined only where its truth holds.
CONVERGENCE = {value: truth for truth, value in (SERIES, INTEGRALS, LIMITS)}
# Over all reals: 1 if the body is always positive, else 0.
OVER_INTERVAL += ("forall",)
# From 1 to high: the one real number that codes those values. See mappings.py, also for the two lines after BINDERS.
OVER_INDICES += ("vector",)
BINDERS = (*OVER_INDICES, *OVER_INTERVAL)
OF_A_MATRIX = ("det", "inverse")  # See matrices.py.
OF_A_FUNCTION = ("call", "gradient", "differentiable")
OPAQUE = (*OF_A_FUNCTION, "component", *OF_A_MATRIX)
# What depends on the law of the random variables. Its operands are not read at the present outcome: see outcomes.py.
OVER_OUTCOMES = ("mean", "integrable", "surely", "chance", "independent", "iid", "bar", "observed", "finite")
# The name of a random variable or array starts with this.
RANDOM = "~"
LEAVES = ("real", "integer", "entry", "integer entry")
LONGEST_UNROLLED = 200
# Recursion through a cache uses the C stack, whose overflow ends the process.
DEEPEST = 2_000
_LARGEST_NUMBER_BITS = 1_000_000
_Q0, _Q1 = fmpq(0), fmpq(1)


class Term:
    """Equal terms are one object. `data` depends on `op`:

    number (value,); real, integer, entry, integer entry (name,); + (constant, *coefficients); * (*exponents);
    cases (signs,), with args (test, value if the test's sign is among those, value otherwise).
    """

    __slots__ = ("__weakref__", "args", "data", "depth", "free", "height", "is_random", "key", "op", "size", "uses_law")
    op: str
    args: tuple[Term, ...]
    data: tuple[Any, ...]
    free: frozenset[Term]
    # How deeply binders nest in it, how deeply operations do, and its number of nodes.
    height: int
    depth: int
    size: int
    # Whether it may differ between outcomes, and whether it holds an operation of OVER_OUTCOMES.
    is_random: bool
    uses_law: bool
    # An order that is the same in every process.
    key: bytes

    def __add__(self, other: Term | int | fmpq) -> Term:
        return _plus(self, _term(other), 1)

    def __sub__(self, other: Term | int | fmpq) -> Term:
        return _plus(self, _term(other), -1)

    def __neg__(self) -> Term:
        return _plus(ZERO, self, -1)

    def __mul__(self, other: Term | int | fmpq) -> Term:
        return _times(self, other, 1) if isinstance(other, Term) else combination(((self, fmpq(other)),))

    def __truediv__(self, other: Term | int | fmpq) -> Term:
        return _times(self, _term(other), -1)

    def __pow__(self, exponent: int | fmpq) -> Term:
        return product(((self, fmpq(exponent)),))


_TERMS: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()
by_key, _uses_law, _varies = attrgetter("key"), attrgetter("uses_law"), attrgetter("is_random")


def _make(op: str, args: tuple[Term, ...] = (), data: tuple[Any, ...] = ()) -> Term:
    METER.spend(8 + 3 * len(args))
    label = f"{op} {' '.join(map(str, data))}"
    term = _TERMS.get((label, args))
    if term is None:
        depth = 1 + max([arg.depth for arg in args], default=0)
        require(depth <= DEEPEST, "a term is nested too deeply")
        term = _TERMS[label, args] = Term()
        term.op, term.args, term.data, term.depth = op, args, data, depth
        term.key = blake2b(b"".join([label.encode(errors="replace"), *map(by_key, args)]), digest_size=8).digest()
        term.size = 1 + sum([arg.size for arg in args])
        term.height = max([arg.height for arg in args], default=0)
        term.free = frozenset([term]) if op in ("real", "integer") else frozenset().union(*[arg.free for arg in args])
        term.is_random = _is_random(op, args, data)
        term.uses_law = op in OVER_OUTCOMES or any(map(_uses_law, args))
        if op in OVER_OUTCOMES or op in OPAQUE:
            term.height = max(term.height, 1)
        if op in BINDERS:
            term.height = max(term.height, args[2].height + 1)
            term.free = args[0].free | args[1].free | (args[2].free - {_bound_variable(op, args[2])})
    return term


def _is_random(op: str, args: tuple[Term, ...], data: tuple[Any, ...]) -> bool:
    if op in OVER_OUTCOMES:
        return op in ("mean", "integrable", "chance") and bool(args[0].args)
    return (op in LEAVES and data[0].startswith(RANDOM)) or any(map(_varies, args))


def number(value: int | fmpz | fmpq) -> Term:
    return _make("number", data=(fmpq(value),))


def _term(value: Term | int | fmpq) -> Term:
    return value if isinstance(value, Term) else ONE if value == 1 else number(value)


@cached
def _plus(a: Term, b: Term, sign: int) -> Term:
    return combination(((a, _Q1), (b, fmpq(sign))))


@cached
def _times(a: Term, b: Term, power: int) -> Term:
    return product(((a, _Q1), (b, fmpq(power))))


def variable(name: str, integer: bool = False) -> Term:
    return _make("integer" if integer else "real", data=(name,))


def entry(name: str, subscripts: Iterable[Term], integer: bool = False) -> Term:
    """An array has some value at any subscripts. Only hypotheses say more."""
    subscripts = tuple(subscripts)
    return UNDEFINED if UNDEFINED in subscripts else _make("integer entry" if integer else "entry", subscripts, (name,))


def opaque(op: str, args: Iterable[Term], data: tuple[str, ...] = ()) -> Term:
    """One of OPAQUE."""
    args = tuple(args)
    if UNDEFINED in args:
        return UNDEFINED
    if op == "component":
        code, index, size = args
        require(is_integral(index) and is_integral(size) and not data, "a malformed component")
        return body_at(code, index) if code.op == "vector" and code.args[1] is size else _make(op, args)
    if op == "differentiable":
        has_ends = len(data) == 3 and {*data[1:]} <= {">", ">=", "any"}
        require(has_ends and len(args) in (2, 3) and all(map(is_integral, args[2:])), "a malformed domain")
    elif op in OF_A_MATRIX:
        require(len(args) == 2 and is_integral(args[1]) and not data, "a malformed matrix")
    else:
        require(op in OF_A_FUNCTION and len(args) == len(data) == 1, "a malformed call")
    return _make(op, args, data)


ZERO, ONE, PI, UNDEFINED = number(0), number(1), _make("pi"), _make("undefined")
HALF = fmpq(1, 2)


def summands(term: Term) -> tuple[fmpq, list[tuple[Term, fmpq]]]:
    """The rational part, and the other parts with their coefficients."""
    if term.op == "+":
        return term.data[0], list(zip(term.args, term.data[1:]))
    return (term.data[0], []) if term.op == "number" else (_Q0, [(term, _Q1)])


def combination(parts: Iterable[tuple[Term, fmpq]], constant: fmpq = _Q0) -> Term:
    weights: dict[Term, fmpq] = {}
    for term, weight in parts:
        own, others = summands(term)
        constant += weight * own
        for part, coefficient in others:
            weights[part] = weights.get(part, _Q0) + weight * coefficient
    if UNDEFINED in weights:
        return UNDEFINED
    args = tuple(sorted([part for part, weight in weights.items() if weight], key=by_key))
    if not args:
        return number(constant)
    if len(args) == 1 and not constant and weights[args[0]] == 1:
        return args[0]
    return _make("+", args, (constant, *[weights[part] for part in args]))


def added(terms: Iterable[Term]) -> Term:
    return combination((term, _Q1) for term in terms)


def content(coefficients: Iterable[fmpq]) -> fmpq:
    """The greatest positive rational of which each is a whole multiple."""
    top, bottom = fmpz(0), fmpz(1)
    for coefficient in coefficients:
        top, bottom = top.gcd(coefficient.p), bottom.lcm(coefficient.q)
    return fmpq(top, bottom) if top else _Q1


@cached
def primitive(term: Term) -> tuple[fmpq, Term]:
    """A rational and a term whose product is `term`. All multiples of a term give the same second part."""
    if term.op != "+":
        return _Q1, term
    scale = content(term.data) * (1 if term.data[1] > 0 else -1)
    return scale, term * (1 / scale)


def factors(term: Term) -> tuple[fmpq, list[tuple[Term, fmpq]]]:
    """The rational coefficient, and the bases with their exponents."""
    if term.op == "number":
        return term.data[0], []
    scale, term = (term.data[1], term.args[0]) if _is_multiple(term) else (_Q1, term)
    return scale, list(zip(term.args, term.data)) if term.op == "*" else [(term, _Q1)]


def _is_multiple(term: Term) -> bool:
    return term.op == "+" and len(term.args) == 1 and not term.data[0]


def product(parts: Iterable[tuple[Term, fmpq]]) -> Term:
    """A fractional power needs a base that is not negative, and a negative power one that is not zero."""
    scale, pending = _Q1, list(parts)
    exponents: dict[Term, fmpq] = {}
    while pending:
        base, exponent = pending.pop()
        whole = exponent.q == 1
        if base is UNDEFINED:
            return UNDEFINED
        if not exponent:
            continue
        if base.op == "number":
            value = base.data[0]
            if (value == 0 and exponent < 0) or (value < 0 and not whole):
                return UNDEFINED
            if whole or not value:
                scale *= _rational_power(value, exponent.p)
                continue
            for prime, times in _prime_factors(value):
                exponents[prime] = exponents.get(prime, _Q0) + times * exponent
        elif base.op == "*" and (whole or all(map(_is_never_negative, base.args, base.data))):
            pending += [(inner, times * exponent) for inner, times in zip(base.args, base.data)]
        elif base.op == "+" and (size := base.data[1] if whole and _is_multiple(base) else content(base.data)) != 1:
            pending += [(number(size), exponent), (base * (1 / size), exponent)]
        else:
            exponents[base] = exponents.get(base, _Q0) + exponent
    for base, exponent in exponents.items():
        if base.op == "number":
            scale *= _rational_power(base.data[0], exponent.floor())
            exponents[base] = exponent - exponent.floor()
        elif exponent and exponent.q == 1 and (base.op == "*" or _is_multiple(base)):
            return product([(number(scale), _Q1), *exponents.items()])
    args = tuple(sorted([base for base, exponent in exponents.items() if exponent], key=by_key))
    if not args or not scale:
        return number(scale)
    data = tuple([exponents[base] for base in args])
    monomial = args[0] if data == (1,) else _make("*", args, data)
    return monomial if scale == 1 else monomial * scale


def multiplied(terms: Iterable[Term]) -> Term:
    return product((term, _Q1) for term in terms)


def _is_never_negative(base: Term, exponent: fmpq) -> bool:
    return base.op in ("exp", "pi") or exponent.q != 1


def _rational_power(value: fmpq, exponent: fmpz) -> fmpq:
    if abs(value) in (0, 1):
        return abs(value) if exponent % 2 == 0 else value
    require(value.height_bits() * abs(exponent) <= _LARGEST_NUMBER_BITS, "a number is too large")
    return value ** int(exponent)


def _prime_factors(value: fmpq) -> list[tuple[Term, int]]:
    """Of a positive rational. A large factor may be left composite."""
    found = []
    for whole, direction in ((value.p, 1), (value.q, -1)):
        parts = whole.factor() if whole.bit_length() <= 80 else whole.factor(trial_limit=100)
        found += [(number(prime), direction * times) for prime, times in parts]
    return found


def exp(term: Term) -> Term:
    """A product of powers, so that exp(a)·exp(b) and exp(a + b) are one term."""
    if term is UNDEFINED:
        return term
    constant, parts = summands(term)
    bases = [(part.args[0] if part.op == "log" else _make("exp", (part,)), weight) for part, weight in parts]
    return product([(_make("exp", (ONE,)), constant), *bases])


def log(term: Term) -> Term:
    if term is UNDEFINED or (term.op == "number" and term.data[0] <= 0):
        return UNDEFINED
    if term.op == "number":
        return combination((_make("log", (prime,)), fmpq(times)) for prime, times in _prime_factors(term.data[0]))
    return term.args[0] if term.op == "exp" else _make("log", (term,))


def function(name: str, *args: Term) -> Term:
    """One of those in functions.py, with as many arguments as it takes."""
    x = args[-1]
    if UNDEFINED in args:
        return UNDEFINED
    if name in ("exp", "log"):
        return log(x) if name == "log" else exp(x)
    if name in ("sin", "cos"):
        return _wave(name, x)
    if name in ("atan", "erfc") and (x.data[0] if x.op == "number" else primitive(x)[0]) < 0:
        return number(2 if name == "erfc" else 0) - function(name, -x)
    if name == "floor" and (x.op == "number" or is_integral(x)):
        return number(x.data[0].floor()) if x.op == "number" else x
    if name == "lgamma" and x.op == "number" and x.data[0].q == 1 and 0 < x.data[0] <= 1000:
        return log(number(fmpz.fac_ui(int(x.data[0].p) - 1)))
    return _special_values().get((name, x)) or _make(name, args)


@cached
def _special_values() -> dict[tuple[str, Term], Term]:
    root, branch_point = number(3) ** HALF, -exp(-ONE)
    return {
        **{("atan", x): PI * fmpq(k, 12) for x, k in ((ZERO, 0), (root / 3, 2), (ONE, 3), (root, 4))},
        **{("lambertw0", x): w for x, w in ((branch_point, -ONE), (ZERO, ZERO), (exp(ONE), ONE))},
        ("lambertw-1", branch_point): -ONE,
        ("erfc", ZERO): ONE,
    }


def _wave(name: str, x: Term) -> Term:
    """sin or cos, with whole turns and quarter turns taken out of the angle."""
    constant, parts = summands(x)
    x = combination([pair for pair in parts if not is_integral(pair[0] * pair[1] / PI / 2)], constant)
    turns = dict(summands(x)[1]).get(PI, _Q0) * 2
    rest = x - PI * (turns / 2)
    if (constant if rest.op == "number" else primitive(rest)[0]) < 0:
        return _wave(name, -x) * (-1 if name == "sin" else 1)
    quarter, part = int((turns.floor() + (name == "cos")) % 4), turns - turns.floor()
    squared_sine = {_Q0: _Q0, fmpq(1, 3): fmpq(1, 4), HALF: HALF, fmpq(2, 3): fmpq(3, 4)}.get(part)
    if rest is ZERO and squared_sine is not None:
        size = number(1 - squared_sine if quarter % 2 else squared_sine) ** HALF
    else:
        size = _make("cos" if quarter % 2 else "sin", (rest + PI * (part / 2),))
    return size if quarter < 2 else -size


@cached
def cases(test: Term, signs: Signs, yes: Term, no: Term) -> Term:
    """Only the branch that is taken has to be defined."""
    if test is UNDEFINED:
        return test
    if test.op == "number":
        return yes if sg.sign_of(test.data[0]) & signs else no
    if yes is no or signs in (sg.NEVER, sg.ANY):
        return yes if signs else no
    if test.op == "cases" and is_truth(test):
        return cases(test.args[0], test.data[0], *[cases(branch, signs, yes, no) for branch in test.args[1:]])
    scale, test = primitive(test)
    signs = signs if scale > 0 else sg.opposite(signs)
    return _make("cases", (test, yes, no), (signs,)) if signs & sg.POSITIVE else cases(test, sg.other(signs), no, yes)


@cached
def is_truth(term: Term) -> bool:
    """Whether its only values are 0 and 1."""
    if term.op in CONVERGENCE.values():
        return True
    if term.op == "cases":
        return is_truth(term.args[1]) and is_truth(term.args[2])
    if term.op in ("forall", "differentiable"):
        return True
    truths = ("all", "bounded", "integrable", "surely", "independent", "iid", "finite")
    return term in (ZERO, ONE) or term.op in truths or term.op == "solvable"


@cached
def is_integral(term: Term) -> bool:
    """True only if all its values are integers."""
    match term.op:
        case "number" | "+":
            return all(value.q == 1 for value in term.data) and all(map(is_integral, term.args))
        case "*":
            return all(power.q == 1 and power > 0 for power in term.data) and all(map(is_integral, term.args))
        case "cases":
            return is_integral(term.args[1]) and is_integral(term.args[2])
        case "total":
            return is_integral(term.args[2])
    return term.op in ("integer", "integer entry", "floor", "argmax")


def _bound_variable(op: str, body: Term) -> Term:
    # Named by the depth of the binders inside, so that terms which differ only in this name are one.
    return variable(f"#{body.height}", op in OVER_INDICES)


def binder(op: str, index: Term, low: Term, high: Term, body: Term) -> Term:
    """One of BINDERS. An end of an interval may be LOWEST or HIGHEST. A short range of indices is written out."""
    require(op in BINDERS and index.op == ("integer" if op in OVER_INDICES else "real"), "a malformed binder")
    # A mean that is not random has one value for each value of the variable, so no null sets pile up.
    takes_means = not body.is_random if op in ("forall", *SERIES, *INTEGRALS) else op in OVER_INDICES
    require(not index.is_random and (takes_means or not body.uses_law), "a binder cannot range over outcomes")
    require(op not in LIMITS or low is LOWEST or high is HIGHEST, "a limit is taken along a ray")
    if op in SERIES + INTEGRALS and body is ZERO:
        return ZERO if op in CONVERGENCE else ONE
    if op == "forall":
        require((low, high) == (LOWEST, HIGHEST), "a malformed binder")
        if body in (ZERO, ONE):
            return body
    if op == "vector":
        require(low is ONE and is_integral(high), "a malformed binder")
    elif op in SERIES:
        require(is_integral(low) and high is HIGHEST, "a series runs from an integer to infinity")
    elif op in OVER_INDICES:
        require(is_integral(low) and is_integral(high), "the ends of a range must be integers")
        can_be_put_in = not (low.is_random and body.uses_law)
        if (span := high - low).op == "number" and span.data[0] < LONGEST_UNROLLED and can_be_put_in:
            places = [low + step for step in range(int(span.data[0].p) + 1)]
            return _unrolled(op, places, [substitute(body, {index: place}) for place in places])
        if (op, body) in (("total", ZERO), ("all", ONE)):
            return body
    own = _bound_variable(op, body)
    renamed = substitute(body, {index: own})
    require(own not in body.free and renamed.height == body.height, "a bound variable would be captured")
    return _make(op, (low, high, renamed))


# They stand only as the ends of an interval.
LOWEST, HIGHEST = _make("lowest"), _make("highest")
# The truth that there are only finitely many outcomes, each of positive probability.
FINITE = _make("finite")


def over_outcomes(op: str, args: Iterable[Term], data: tuple[Any, ...] = ()) -> Term:
    """One of OVER_OUTCOMES. The first operand of all but `surely`, `bar` and `observed` is a bar."""
    args = tuple(args)
    if op == "observed":
        name, kind, rank = data
        has_its_rank = (rank > 0 and len(args) == 2) if "entry" in kind else (rank == 0 and not args)
        require(name.startswith(RANDOM) and kind in LEAVES and has_its_rank, "a malformed observation")
        require(
            all(is_integral(end) and not end.is_random for end in args), "a subscript in a bar must be a fixed integer"
        )
        return _make(op, args, data)
    if op == "bar":
        require(all(arg.op == "observed" for arg in args), "a malformed bar")
        spans = {arg: arg.args[1] - arg.args[0] if arg.args else ZERO for arg in args}
        kept = [arg for arg, span in spans.items() if span.op != "number" or span.data[0] >= 0]
        return _make(op, tuple(sorted(kept, key=by_key)), () if kept else data)
    bars = {"mean": 1, "integrable": 1, "surely": 0, "chance": 1, "independent": len(args), "iid": len(args)}[op]
    count = {"surely": 1, "chance": 1, "mean": 2, "integrable": 2}.get(op, max(2, len(args)))
    require([arg.op == "bar" for arg in args] == [True] * bars + [False] * (count - bars), f"a malformed {op}")
    if op in ("mean", "integrable", "surely") and not (body := args[-1]).is_random:
        return {"mean": body, "integrable": ONE, "surely": cases(body, sg.POSITIVE, ONE, ZERO)}[op]
    return ONE if op == "chance" and not args[0].args else _make(op, args)


def is_discrete(bar: Term) -> bool:
    """Whether it observes finitely many integers. A row of a table has entries without end, as far as terms know."""
    return all(part.data[1:] in (("integer", 0), ("integer entry", 1)) for part in bar.args)


def _unrolled(op: str, places: list[Term], values: list[Term]) -> Term:
    if op == "total":
        return added(values)
    if op == "all":
        result = ONE
        for value in reversed(values):
            result = cases(value, sg.POSITIVE, result, ZERO)
        return result
    if not values:
        return UNDEFINED
    best, top = places[0], values[0]
    for place, value in zip(places[1:], values[1:]):
        best, top = cases(value - top, sg.POSITIVE, place, best), cases(value - top, sg.POSITIVE, value, top)
    return best


@cached
def body_at(term: Term, place: Term) -> Term:
    """The body of a binder, with `place` for its variable."""
    return substitute(term.args[2], {_bound_variable(term.op, term.args[2]): place})


def convergence(term: Term) -> Term:
    """The truth that an integral, a series or a limit exists. Such a truth gives itself."""
    return _make(CONVERGENCE.get(term.op, term.op), term.args)


def converged(truth: Term) -> Term:
    """The integral, series or limit of which that is the truth. Such a value gives itself."""
    return _make(next(value for value, own in CONVERGENCE.items() if truth.op in (value, own)), truth.args)


def fresh(taken: Iterable[Term], integer: bool, preferred: str = "") -> Term:
    names = {term.data[0] for term in taken}
    letters = [preferred] if preferred else "ijk" if integer else "tsuv"
    options = chain(letters, (f"{letters[0]}{suffix}" for suffix in count(1)))
    return variable(next(name for name in options if name not in names), integer)


def opened(term: Term, taken: frozenset[Term] = frozenset()) -> tuple[Term, Term]:
    """A variable that is new to a binder and to `taken`, and the body in that variable."""
    index = fresh(term.free | taken, term.op in OVER_INDICES)
    return index, body_at(term, index)


def rebuilt(term: Term, args: list[Term]) -> Term:
    """The same operation on other operands. Not for binders."""
    match term.op:
        case "+":
            return combination(zip(args, term.data[1:]), term.data[0])
        case "*":
            return product(zip(args, term.data))
        case "cases":
            return cases(args[0], term.data[0], args[1], args[2])
        case "entry" | "integer entry":
            return entry(term.data[0], args, term.op != "entry")
    if term.op in OPAQUE:
        return opaque(term.op, args, term.data)
    if term.op in BINDERS or term.op in OVER_OUTCOMES:
        raise Rejected("a binder must be opened")
    return function(term.op, *args) if args else term


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace variables, or any other subterms, all at once. Nothing random is replaced in a mean, or put into one."""
    done = dict(values)
    taken = frozenset().union(*[part.free for part in (*values, *values.values())])
    needed = [key.free for key in values]

    def visit(part: Term) -> Term:
        if part in done:
            return done[part]
        if not part.args or not any(free <= part.free for free in needed):
            return part
        if part.op in OVER_OUTCOMES:
            done[part] = _substituted_at_all_outcomes(part, values)
        elif part.op in BINDERS:
            index, body = opened(part, taken)
            done[part] = binder(part.op, index, visit(part.args[0]), visit(part.args[1]), visit(body))
        else:
            args = [visit(arg) for arg in part.args]
            done[part] = part if tuple(args) == part.args else rebuilt(part, args)
        return done[part]

    return visit(term)


def _substituted_at_all_outcomes(term: Term, values: Mapping[Term, Term]) -> Term:
    fixed = {key: value for key, value in values.items() if not key.is_random and not value.is_random}
    require(all(key.op not in ("bar", "observed") for key in values), "a bar is no number")
    require(term.free.isdisjoint(values.keys() - fixed.keys()), "a random value cannot be put into a mean")
    return over_outcomes(term.op, [substitute(arg, fixed) for arg in term.args], term.data)


@cached
def subterms(term: Term) -> tuple[Term, ...]:
    """Each once, operands first. The bodies of binders and means are not entered."""
    found: dict[Term, None] = {}

    def visit(part: Term) -> None:
        if part not in found:
            for arg in () if part.op in OVER_OUTCOMES else part.args[:2] if part.op in BINDERS else part.args:
                visit(arg)
            found[part] = None

    visit(term)
    METER.spend(len(found))
    return tuple(found)


def atoms(term: Term) -> Iterator[Term]:
    """What the term is an algebraic function of."""
    seen, pending = {term}, [term]
    while pending:
        part = pending.pop()
        if part.op in ("+", "*"):
            pending += [arg for arg in part.args if arg not in seen]
            seen.update(part.args)
        elif part.op != "number":
            yield part


@cached
def is_constant(term: Term) -> bool:
    return not term.free and not term.height and not any("entry" in part.op for part in subterms(term))

"""The operations of the language on exact numbers, each with its domain checked.

A condition is the number 1 or 0. With free variables nothing can be checked yet: the term is kept whole, and whoever
evaluates it over a range or at a point checks it there.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import is_

from flint import arb, fmpq, fmpz

from lemmata.numerics import limits
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, exact_rational
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.signs import FIRST_PRECISION, as_integer, compare, precision_limit, sign
from lemmata.numerics.exact.terms import (
    HALF,
    INFINITY,
    MINUS_INFINITY,
    ONE,
    ZERO,
    Failure,
    Infinity,
    PastLimit,
    Real,
    Term,
    Undefined,
    Unknown,
    is_free,
)
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.record import Calculator, Function

_ORDER_ONLY = frozenset({"<", "<=", "==", "max", "min", "neg"})
_LARGEST_EXPONENT = arb(2**limits.EXPONENT_BITS)
_TOO_LARGE = PastLimit(f"the number is past the limit of exp(2^{limits.EXPONENT_BITS})")


class _SignUnknown(Exception):
    pass


def apply(op: str, args: Sequence[Real], extended: bool) -> Real:
    """`extended` allows arithmetic with infinities, with log 0 = −∞, x/0 = ±∞ for x ≠ 0, and 0·∞ = 0."""
    if op == "select":
        return _select(*args)
    failure, infinite, free = None, False, False
    for arg in args:
        kind = type(arg)
        if kind is Term:
            free = free or bool(arg.free)
        elif kind is Infinity:
            infinite = True
        elif kind is not fmpq and not isinstance(failure, Undefined):
            failure = arg
    if failure:
        return failure
    if infinite and not extended and op not in _ORDER_ONLY:
        return Undefined("arithmetic with infinity")
    if free:
        return _traced(op, args, infinite)
    try:
        result = _OPERATIONS[op](*args)
    except _SignUnknown:
        return Unknown("precision ran out on whether an operand is inside the domain")
    if type(result) is Infinity and not infinite and not extended:
        reasons = {
            **dict.fromkeys(("log", "xlogy"), "the logarithm of zero"),
            **dict.fromkeys("/^", "division by zero"),
        }
        return Undefined(reasons.get(op, f"{op} is infinite there"))
    return result


def substitute(x: Real, values: Mapping[str, Real], extended: bool) -> Real:
    """Put values in place of free variables, checking every domain on the way."""
    done: dict[Term, Real] = {}
    for term in terms.in_order([x]):
        METER.spend(5)
        args = [done.get(arg, arg) if type(arg) is Term else arg for arg in term.args]
        done[term] = values.get(term.detail, term) if term.op == "variable" else rebuilt(term, args, extended)
    return done[x] if is_free(x) else x


def replaced(x: Real, change: Callable[[Term], Real | None], extended: bool) -> Real:
    """Offer each part with free variables to `change`, from the inside out. It returns None to keep the part."""
    done: dict[Term, Real] = {}
    for term in terms.in_order([x]):
        METER.spend(5)
        args = [done.get(arg, arg) if type(arg) is Term else arg for arg in term.args]
        part = term if all(map(is_, args, term.args)) else rebuilt(term, args, extended)
        changed = change(part) if is_free(part) else None
        done[term] = part if changed is None else changed
    return done[x] if is_free(x) else x


def rebuilt(term: Term, args: Sequence[Real], extended: bool) -> Real:
    """The operation of a term on other operands."""
    if term.op == "test":
        return apply(term.detail, args[1:], extended)
    if term.op != "nested":
        return apply(term.op, args, extended)
    if any(isinstance(arg, Failure | Infinity) for arg in args):
        return Unknown("a parameter has no finite value")
    return Term("nested", tuple(args), term.detail) if any(map(is_free, args)) else term.detail.at(args)


def _traced(op: str, args: Sequence[Real], infinite: bool) -> Real:
    if op in ("<", "<=", "=="):
        return Term("test", (_difference(*args), *args), op)
    if op == "-":
        return _traced("+", (args[0], terms.negate(args[1])), infinite)
    if op == "neg":
        return terms.negate(args[0])
    if op == "sqrt":
        return Term("^", (args[0], HALF))
    if op == "xlogy":
        logarithm = apply("log", args[1:], extended=True)
        product = apply("*", (args[0], logarithm), extended=True)
        if not is_free(args[0]) and sign(args[0]):
            return product
        at_zero = _select(apply("<=", (ZERO, args[1]), True), ZERO, Undefined("the logarithm of a negative number"))
        return _select(apply("==", (args[0], ZERO), True), at_zero, product)
    if op == "/" and not infinite and not is_free(args[1]) and sign(args[1]):
        return terms.divide(*args)
    if op in ("+", "*") and not infinite:
        return terms.total(args) if op == "+" else terms.multiply(*args)
    return Term(op, tuple(args))


def _difference(a: Real, b: Real) -> Real:
    """A finite term with the sign of a − b. No range could show that it is constant, so algebra tries here."""
    if type(a) is Infinity or type(b) is Infinity:
        constant, domain = (fmpq(a.sign), b) if type(a) is Infinity else (fmpq(-b.sign), a)
    else:
        domain = terms.subtract(a, b)
        with METER.deciding(bits=METER.max_bits, algebra=2_000):
            constant = simplified(domain)
    return terms.add(constant, terms.multiply(ZERO, domain)) if type(constant) is fmpq else domain


def _sign(x: Real) -> int:
    found = sign(x)
    if found is None:
        raise _SignUnknown
    return found


def _select(condition: Real, yes: Real, no: Real) -> Real:
    if isinstance(condition, Failure):
        return condition
    if is_free(condition):
        return Term("select", (condition, yes, no))
    if type(condition) is not Term:
        return yes if condition else no
    if any(isinstance(branch, Failure | Infinity) or is_free(branch) for branch in (yes, no)):
        return Unknown("precision ran out on a condition")
    return Term("select", (condition, yes, no))


def _test(relation: str, a: Real, b: Real) -> Real:
    order = compare(a, b)
    if order is None:
        return Term("test", (terms.subtract(a, b),), relation)
    return ONE if (order < 0 and relation != "==") or (order == 0 and relation != "<") else ZERO


def _extreme(op: str, a: Real, b: Real) -> Real:
    order = compare(a, b)
    if order is None:
        return Term(op, (a, b))
    return a if (order >= 0) == (op == "max") else b


def _add(*args: Real) -> Real:
    infinities = {arg for arg in args if type(arg) is Infinity}
    if len(infinities) == 2:
        return Undefined("infinity minus infinity")
    return infinities.pop() if infinities else terms.total(args)


def _subtract(a: Real, b: Real) -> Real:
    return _add(a, terms.negate(b)) if Infinity in (type(a), type(b)) else terms.subtract(a, b)


def _multiply(a: Real, b: Real) -> Real:
    if Infinity not in (type(a), type(b)):
        return terms.multiply(a, b)
    direction = _sign(a) * _sign(b)
    return Infinity(direction) if direction else ZERO


def _divide(a: Real, b: Real) -> Real:
    if type(b) is Infinity:
        return Undefined("infinity divided by infinity") if type(a) is Infinity else ZERO
    if not _sign(b):
        return Infinity(_sign(a)) if _sign(a) else Undefined("zero divided by zero")
    return Infinity(a.sign * _sign(b)) if type(a) is Infinity else terms.divide(a, b)


def _power(base: Real, exponent: Real) -> Real:
    if terms.is_integer(exponent) and 0 <= exponent < 64 and type(base) is not Infinity:
        return terms.power(base, exponent)
    direction = _sign(base)
    if direction < 0:
        whole = as_integer(exponent)
        if whole is None:
            if type(exponent) is Term and ball(exponent, precision_limit(exponent)).contains_integer():
                raise _SignUnknown
            return Undefined("a root or fractional power of a negative number")
        size = _power(terms.negate(base), fmpq(whole))
        return terms.negate(size) if whole % 2 and not isinstance(size, Failure) else size
    if direction == 0 or Infinity in (type(base), type(exponent)):
        growth = _sign(exponent) * _sign(_subtract(base, ONE))
        return (ZERO, ONE, INFINITY)[growth + 1]
    return _TOO_LARGE if _too_large(exponent) else terms.power(base, exponent)


def _too_large(x: Real) -> bool:
    if type(x) is fmpq:
        return x.p.bit_length() - x.q.bit_length() > limits.EXPONENT_BITS
    if x.costly or abs(ball(x, FIRST_PRECISION)) < _LARGEST_EXPONENT:
        return False
    return bool(abs(ball(x, limits.EXPONENT_BITS + FIRST_PRECISION)) > _LARGEST_EXPONENT)


def _log(x: Real) -> Real:
    direction = _sign(x)
    if direction < 0:
        return Undefined("the logarithm of a negative number")
    if direction == 0:
        return MINUS_INFINITY
    return x if type(x) is Infinity else terms.function("log", x)


def _xlogy(x: Real, y: Real) -> Real:
    logarithm = _log(y)
    return logarithm if isinstance(logarithm, Failure) else _multiply(x, logarithm)


def _abs(x: Real) -> Real:
    direction = sign(x)
    return Term("abs", (x,)) if direction is None else x if direction >= 0 else terms.negate(x)


def _floor(x: Real) -> Real:
    if type(x) is not Term:
        return x if type(x) is Infinity else fmpq(x.floor())
    precision = FIRST_PRECISION
    while not ball(x, precision).rad() < 0.25:
        if precision >= precision_limit(x):
            return Term("floor", (x,))
        precision *= 4
    centre = ball(x, precision).mid()
    if not abs(centre) < 2**terms.RATIONAL_BITS:
        return Term("floor", (x,))
    nearest = fmpq(0 if abs(centre) < 0.25 else (exact_rational(centre) + HALF).floor())
    order = compare(x, nearest)  # x is within 3/4 of `nearest`.
    return Term("floor", (x,)) if order is None else nearest - (order < 0)


def _primitive(record: Function, *args: Real) -> Real:
    """Its domain, its edges and its exact values are those of its record."""
    name, names, is_infinite = record.name, record.named(args), any(type(x) is Infinity for x in args)
    if record.domain and not _decided(record.domain, names):
        return Undefined(f"{name} needs {record.domain}")
    for condition, formula in record.edges.items() if record.domain or is_infinite else ():
        if _decided(condition, names):
            return calculate(formula, names)
    if is_infinite:
        return Undefined(f"{name} of infinity")
    if name in ("exp", "sinh", "cosh") and _too_large(args[0]):
        return _TOO_LARGE
    match record.exact(*args) if all(type(x) is fmpq for x in args) else None:
        case None:
            return Term(name, args)
        case str(formula):
            return calculate(formula, names)
        case (str(formula), r):
            return calculate(formula, {**names, "r": r})
        case value:
            return fmpq(value)


def _decided(condition: str, names: Mapping[str, Real]) -> bool:
    truth = calculate(condition, names)
    if type(truth) is not fmpq and not isinstance(truth, Undefined):
        raise _SignUnknown
    return type(truth) is fmpq and bool(truth)


calculate: Calculator[Real] = Calculator(lambda op, *args: apply(op, args, extended=True), terms.constant)


def _binomial(top: Real, bottom: Real) -> Real:
    if Infinity in (type(top), type(bottom)):
        return Undefined("binomial of infinity")
    n, k = as_integer(top), as_integer(bottom)
    if n is not None and k is not None and n >= 0:
        if not 0 <= k <= n:
            return ZERO
        k = min(k, n - k)
        if n <= terms.RATIONAL_BITS // 4:
            return fmpq(fmpz.bin_uiui(n, k))
    if k is not None and 0 <= k <= 200:
        product = ONE
        for i in range(k):
            product = terms.multiply(product, terms.divide(terms.subtract(top, fmpq(i)), fmpq(i + 1)))
        return product
    shifted = [terms.add(x, ONE) for x in (top, bottom, terms.subtract(top, bottom))]
    if any(_sign(x) <= 0 for x in shifted):
        if k is not None and k > 0:
            return PastLimit("unless n is a natural number, binomial(n, k) is limited to k <= 200 or n > k - 1")
        if type(bottom) is Term and ball(bottom, precision_limit(bottom)).contains_integer():
            raise _SignUnknown
        return Undefined("binomial(n, k) needs a natural number k, or n, k and n − k above −1")
    return calculate("exp(lgamma(a) - (lgamma(b) + lgamma(c)))", dict(zip("abc", shifted)))


_OPERATIONS: dict[str, Callable[..., Real]] = {
    **{name: partial(_primitive, record) for name, record in PRIMITIVES.items()},
    **{name: partial(_test, name) for name in ("<", "<=", "==")},
    **{name: partial(_extreme, name) for name in ("max", "min")},
    "+": _add,
    "-": _subtract,
    "*": _multiply,
    "/": _divide,
    "^": _power,
    "neg": terms.negate,
    "sqrt": lambda x: _power(x, HALF),
    "log": _log,
    "xlogy": _xlogy,
    "abs": _abs,
    "floor": _floor,
    "ceil": lambda x: terms.negate(_floor(terms.negate(x))),
    "binomial": _binomial,
}

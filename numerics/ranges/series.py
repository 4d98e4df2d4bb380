"""Taylor coefficients of single functions: exact at a point, and enclosed over a ball."""

from math import factorial

from flint import arb, arb_series, fmpq

from lemmata.numerics.exact import operations, terms
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.terms import HALF, ONE, ZERO, Failure, Infinity, Real, Term
from lemmata.numerics.primitives import series
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.interval import Interval, NotEnclosed


def exact_coefficients(name: str, centre: Real, exponent: Real, count: int) -> list[Real]:
    """The first `count` coefficients about `centre`. log and ^ are only ever expanded about 1."""
    if name == "^":
        found = [ONE]
        for k in range(1, count):
            found.append(terms.multiply(found[-1], terms.multiply(terms.add(exponent, fmpq(1 - k)), fmpq(1, k))))
        return found
    if name == "log":
        return [ZERO, *[fmpq((-1) ** (k + 1), k) for k in range(1, count)]]
    if name in ("atan", "erf"):
        slopes = _slope_coefficients(name, centre, count - 1)
        return [terms.function(name, centre), *[terms.multiply(c, fmpq(1, k + 1)) for k, c in enumerate(slopes)]]
    if name == "exp":
        cycle = [terms.function("exp", centre)] * 4
    else:
        sine, cosine = terms.function("sin", centre), terms.function("cos", centre)
        cycle = [sine, cosine, terms.negate(sine), terms.negate(cosine)]
    return [terms.multiply(cycle[(k + (name == "cos")) % 4], fmpq(1, factorial(k))) for k in range(count)]


def _slope_coefficients(name: str, centre: Real, count: int) -> list[Real]:
    """From (1 + x²)·atan′ = 1 and erf″ = −2x·erf′."""
    square, twice = terms.multiply(centre, centre), terms.multiply(fmpq(2), centre)
    if name == "atan":
        first = terms.divide(ONE, terms.add(ONE, square))
    else:
        first = terms.multiply(terms.function("exp", terms.negate(square)), terms.power(terms.pi(), -HALF))
        first = terms.multiply(fmpq(2), first)
    found = [ZERO, first]
    for k in range(1, count):
        earlier = found[-2] if name == "atan" else terms.multiply(fmpq(2), found[-2])
        combined = terms.negate(terms.add(terms.multiply(twice, found[-1]), earlier))
        found.append(terms.multiply(combined, first if name == "atan" else fmpq(1, k)))
    return found[1 : count + 1]


def coefficient_range(name: str, at: arb, exponent: Real, degree: int) -> Interval:
    if name in ("^", "log") and not at > 0:
        raise NotEnclosed
    with series.of_length(degree + 1):
        x = arb_series([at, 1])
        found = (x.log() * operand_ball(exponent)).exp() if name == "^" else getattr(x, name)()
        return Interval.around(found[degree])


def first_order(call: Term, place: int, centre: Real, between: arb) -> tuple[Real, Real, Interval]:
    """In one operand of a primitive: the value and the slope at `centre`, and the next coefficient over a ball."""
    record, point = PRIMITIVES[call.op], [*call.args[:place], centre, *call.args[place + 1 :]]
    if not (formula := record.derivative[place]):
        raise NotEnclosed
    with series.of_length(3):
        args = [arb_series([between, 1] if own == place else [operand_ball(x)]) for own, x in enumerate(point)]
        bend = Interval.around(series.apply(call.op, *args)[2])
    value = operations.apply(call.op, point, extended=False)
    slope = operations.calculate(formula, record.named(point) | {"value": value})
    if any(isinstance(x, Failure | Infinity) for x in (value, slope)):
        raise NotEnclosed
    return value, slope, bend

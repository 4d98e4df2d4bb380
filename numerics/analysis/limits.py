"""The exact limit of a term, from its expansion on each side."""

from contextlib import suppress

from flint import arb, arb_series, ctx, fmpq

from lemmata.numerics.analysis.far import Far, UndefinedFarOut, towards
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.digits import brief
from lemmata.numerics.exact.operations import substitute
from lemmata.numerics.exact.signs import compare
from lemmata.numerics.exact.terms import Failure, Infinity, Real, Term, Undefined, Unknown
from lemmata.numerics.primitives import series
from lemmata.numerics.primitives.interval import NotEnclosed
from lemmata.numerics.ranges import growth
from lemmata.numerics.ranges.taylor import composed

# How far out the expansion starts, in bits, and how many terms it keeps.
_TRIES = ((8, 4), (32, 8), (128, 14), (1_024, 8))


def exact_limit(body: Term, name: str, point: Real, side: int, extended: bool) -> Real:
    """`side` is 1 from above, −1 from below, or 0 for both. An infinite limit does not converge, so it is undefined."""
    if type(point) is Infinity and side == point.sign:
        return Undefined("nothing lies beyond an infinity")
    if type(point) is not Infinity and is_smooth_at(body, name, point):
        return substitute(body, {name: point}, extended)
    sides = [-point.sign] if type(point) is Infinity else [side] if side else [-1, 1]
    found = [_at_infinity(towards(body, name, point, inwards, extended), extended) for inwards in sides]
    if failures := [x for x in found if isinstance(x, Failure)]:
        return max(failures, key=lambda x: isinstance(x, Undefined))
    order = compare(found[0], found[-1])
    if order is None:
        return Unknown("precision ran out on whether the two sides have one limit")
    return (
        Undefined(f"the limit is {brief(found[0])} from below and {brief(found[-1])} from above") if order else found[0]
    )


def is_smooth_at(body: Term, name: str, point: Real) -> bool:
    with ctx.workprec(128), suppress(NotEnclosed):
        return bool(coefficients_near(body, name, operand_ball(point) + arb(0, 2.0**-40)))
    return False


def coefficients_near(body: Term, name: str, near: arb) -> list[arb]:
    """The value and the slope, if it is smooth on the ball."""
    with series.of_length(2):
        found = composed(body, {name: arb_series([near, 1], prec=2)})
        return [found[0], found[1]]


def _at_infinity(body: Real, extended: bool) -> Real:
    for closeness, kept in _TRIES:
        try:
            with ctx.workprec(128), suppress(NotEnclosed):
                return _of_waves(Far(body, fmpq(2) ** closeness, kept, extended))
        except UndefinedFarOut as why:
            return Undefined(f"{why} at every point on one side of the limit")
    return Unknown("the limit was not found; it may not exist")


def _of_waves(far: Far) -> Real:
    if leading := far.leading():
        order, waves = leading
        if growth.trend(order) > 0:
            return Undefined("there is no finite limit")
        if growth.trend(order) == 0 and not all(wave.is_steady for wave in waves):
            return Undefined("there is no limit: it keeps oscillating")
    limits = [(wave, far.tail.limit(u)) for wave, u in far.waves]
    if any(x is None or type(x) is Infinity or not (wave.is_steady or terms.is_zero(x)) for wave, x in limits):
        raise NotEnclosed
    return terms.total(x for _, x in limits)

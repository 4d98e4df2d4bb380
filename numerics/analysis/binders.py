"""The value of each binder whose body and ends depend on no outer variable."""

from contextlib import suppress

from lemmata.numerics.analysis.closed_forms import closed_integral, closed_series
from lemmata.numerics.analysis.cuts import Stretch, stretches
from lemmata.numerics.analysis.integrals import enclosed_integral
from lemmata.numerics.analysis.limits import exact_limit
from lemmata.numerics.analysis.monomials import NoClosedForm
from lemmata.numerics.analysis.refinable import FIRST_ACCURACY
from lemmata.numerics.analysis.sums import enclosed_series
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.signs import as_integer, compare, sign
from lemmata.numerics.exact.terms import ZERO, Failure, Infinity, Real, Undefined, Unknown, is_free
from lemmata.numerics.ranges.infimum import infimum
from lemmata.numerics.ranges.pieces import Curve
from lemmata.numerics.ranges.root import root


def solution(kind: str, body: Real, name: str, low: Real, high: Real, extended: bool, precision: int) -> Real:
    """An infimum, a supremum or a root."""
    if isinstance(body, Failure):
        return body
    order = compare(low, high)
    if order is None or order >= 0:
        return Unknown("precision ran out on the ends") if order is None else Undefined("the interval is empty")
    if not is_free(body):
        return Undefined("the equation does not depend on its unknown") if kind == "root" else body
    if kind == "root":
        return root(Curve(body, name, low, high, extended))
    if kind == "infimum":
        return infimum(Curve(body, name, low, high, extended), precision)
    if kind != "supremum":
        raise TypeError(kind)
    return apply("neg", (infimum(Curve(terms.negate(body), name, low, high, extended), precision),), extended)


def integral(
    body: Real,
    name: str,
    low: Real,
    high: Real,
    extended: bool,
    accuracy: int = FIRST_ACCURACY,
    only_fixed: bool = False,
) -> Real:
    """With `only_fixed`, the points at which the body may be undefined do not move with any parameter."""
    order = compare(low, high)
    if not order:
        return Unknown("precision ran out on the ends") if order is None else ZERO
    if order > 0:
        return apply("neg", (integral(body, name, high, low, extended, accuracy, only_fixed),), extended)
    parts = []
    for stretch in stretches(Stretch(body, low, high), name, extended, only_fixed):
        parts.append(_on_stretch(stretch, name, extended, accuracy, only_fixed))
        if isinstance(parts[-1], Undefined):
            break
    return apply("+", parts, extended)


def _on_stretch(stretch: Stretch, name: str, extended: bool, accuracy: int, only_fixed: bool) -> Real:
    body, low, high = stretch
    if not is_free(body):
        if Infinity in map(type, stretch):
            return _endless(body, "integral")
        return apply("*", (body, terms.subtract(high, low)), extended)
    with suppress(NoClosedForm):
        if not only_fixed and not isinstance(found := closed_integral(body, name, low, high), Failure):
            return found
    ends = [(low, ZERO), (ZERO, high)] if type(low) is type(high) is Infinity else [(low, high)]
    return apply("+", [enclosed_integral(body, name, *own, extended, accuracy) for own in ends], extended)


def series(body: Real, name: str, first: Real, extended: bool, accuracy: int = FIRST_ACCURACY) -> Real:
    if (start := as_integer(first)) is None:
        is_whole = ZERO if type(first) is Infinity else apply("==", (first, apply("floor", (first,), False)), False)
        return (
            Undefined("a series starts at an integer") if terms.is_zero(is_whole) else Unknown("its start is not known")
        )
    if not is_free(body):
        return _endless(body, "series")
    with suppress(NoClosedForm):
        if not isinstance(found := closed_series(body, name, start), Failure):
            return found
    return enclosed_series(body, name, start, extended, accuracy)


def _endless(constant: Real, kind: str) -> Real:
    if isinstance(constant, Failure):
        return constant
    if (direction := sign(constant)) is None:
        return Unknown("precision ran out on whether a constant is zero")
    return Undefined(f"the {kind} does not converge") if direction else ZERO


def limit(body: Real, name: str, point: Real, side: int, extended: bool) -> Real:
    if type(body) is Infinity:
        return Undefined("there is no finite limit")
    return exact_limit(body, name, point, side, extended) if is_free(body) else body

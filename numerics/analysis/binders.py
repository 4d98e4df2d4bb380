"""A binder on exact terms, and its value once it depends on no outer variable."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from lemmata.numerics.analysis.closed_forms import closed_integral
from lemmata.numerics.analysis.closed_sums import closed_series
from lemmata.numerics.analysis.cuts import Stretch, stretches
from lemmata.numerics.analysis.integrals import enclosed_integral
from lemmata.numerics.analysis.limits import exact_limit
from lemmata.numerics.analysis.monomials import NoClosedForm, calculate
from lemmata.numerics.analysis.refinable import FIRST_ACCURACY
from lemmata.numerics.analysis.sums import enclosed_series
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.operations import apply, substitute
from lemmata.numerics.exact.signs import as_integer, compare, sign
from lemmata.numerics.exact.terms import ZERO, Failure, Infinity, Real, Undefined, Unknown, is_free
from lemmata.numerics.ranges.infimum import infimum
from lemmata.numerics.ranges.pieces import Curve
from lemmata.numerics.ranges.root import root


@dataclass(frozen=True)
class Binder:
    """`points` are its ends, the point of a limit or a derivative, or the first index of a series."""

    kind: str
    body: Real
    name: str
    points: tuple[Real, ...]
    extended: bool
    side: int = 0
    # Of an integral: the points at which its body may be undefined must not move with any parameter.
    only_fixed: bool = False

    @property
    def parameters(self) -> list[str]:
        return sorted({name for x in (self.body, *self.points) if is_free(x) for name in x.free} - {self.name})

    def given(self, values: dict[str, Real]) -> Binder:
        body, *points = [substitute(x, values, self.extended) for x in (self.body, *self.points)]
        return replace(self, body=body, points=tuple(points))

    def value(self, accuracy: int = FIRST_ACCURACY) -> Real:
        """It has no parameters. `accuracy` is that of a first enclosure, in bits."""
        for x in (*self.points, *[self.body] * (self.kind != "integral")):
            if isinstance(x, Failure):
                return x
        match self.kind:
            case "integral":
                return self._integral(accuracy)
            case "series":
                return self._series(accuracy)
            case "limit" if is_free(self.body):
                return exact_limit(self.body, self.name, self.points[0], self.side, self.extended)
            case "limit":
                return Undefined("there is no finite limit") if type(self.body) is Infinity else self.body
            case "infimum" | "supremum" | "root":
                return self._solution()
        raise TypeError(self.kind)

    def _solution(self) -> Real:
        low, high = self.points
        order = compare(low, high)
        if order is None or order >= 0:
            return Unknown("precision ran out on the ends") if order is None else Undefined("the interval is empty")
        if not is_free(self.body):
            return Undefined("the equation does not depend on its unknown") if self.kind == "root" else self.body
        if self.kind == "supremum":
            lowest = infimum(Curve(terms.negate(self.body), self.name, low, high, self.extended))
            return apply("neg", (lowest,), self.extended)
        return (root if self.kind == "root" else infimum)(Curve(self.body, self.name, low, high, self.extended))

    def _integral(self, accuracy: int) -> Real:
        order = compare(*self.points)
        if not order:
            return Unknown("precision ran out on the ends") if order is None else ZERO
        whole = Stretch(self.body, *self.points[::-order])
        parts = [(own, self._exactly(own)) for own in stretches(whole, self.name, self.extended, self.only_fixed)]
        values = [value for _, value in parts if value is not None]
        if others := [stretch for stretch, value in parts if value is None]:
            values.append(enclosed_integral(others, self.name, self.extended, self.only_fixed, accuracy))
        total = apply("+", values, self.extended)
        if others and not isinstance(total, Failure) and self._is_odd():
            return ZERO
        return total if order < 0 else apply("neg", (total,), self.extended)

    def _exactly(self, stretch: Stretch) -> Real | None:
        body, low, high = stretch
        if not is_free(body):
            is_endless = Infinity in map(type, stretch)
            return self._endless(body) if is_endless else apply("*", (body, terms.subtract(high, low)), self.extended)
        with suppress(NoClosedForm):
            if not self.only_fixed and not isinstance(found := closed_integral(body, self.name, low, high), Failure):
                return found
        return None

    def _is_odd(self) -> bool:
        """About the middle of its range. No enclosure could show that the integral is 0."""
        finite = [end for end in self.points if type(end) is not Infinity]
        if len(finite) == 1:
            return False
        mirrored = substitute(
            self.body, {self.name: terms.subtract(terms.total(finite), terms.variable(self.name))}, self.extended
        )
        with METER.deciding(bits=METER.max_bits, algebra=500):
            return is_free(mirrored) and terms.is_zero(simplified(terms.add(self.body, mirrored)))

    def _series(self, accuracy: int) -> Real:
        (start,) = self.points
        if (first := as_integer(start)) is None:
            if type(start) is Infinity or terms.is_zero(calculate("x == floor(x)", {"x": start})):
                return Undefined("a series starts at an integer")
            return Unknown("precision ran out on whether the series starts at an integer")
        if not is_free(self.body):
            return self._endless(self.body)
        with suppress(NoClosedForm):
            if not isinstance(found := closed_series(self.body, self.name, first), Failure):
                return found
        return enclosed_series(self.body, self.name, first, self.extended, accuracy)

    def _endless(self, constant: Real) -> Real:
        if isinstance(constant, Failure):
            return constant
        if (direction := sign(constant)) is None:
            return Unknown("precision ran out on whether a constant is zero")
        return Undefined(f"the {self.kind} does not converge") if direction else ZERO

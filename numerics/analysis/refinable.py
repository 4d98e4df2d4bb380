"""A number that is known by enclosures, each made to a precision."""

from collections.abc import Callable
from typing import NamedTuple

from flint import arb

from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.signs import FIRST_PRECISION
from lemmata.numerics.exact.terms import ZERO, Failure, Real, Term

# Most numbers are only compared with another, and a few digits settle that.
FIRST_ACCURACY = 32


class Estimate(NamedTuple):
    """A finite ball, and whether more work may improve it."""

    enclosure: arb
    is_converged: bool


def refinable(estimate: Callable[[int], Estimate | Failure], accuracy: int) -> Real:
    """`estimate` aims at that many bits. The first one shows that the number exists."""
    first = estimate(accuracy)
    if isinstance(first, Failure):
        return first
    return ZERO if first.enclosure.is_zero() else terms.leaf(_Refinable(estimate, first, accuracy))


class _Refinable:
    def __init__(self, estimate: Callable[[int], Estimate | Failure], best: Estimate, accuracy: int) -> None:
        self.estimate, self.best, self.accuracy = estimate, best, accuracy

    def ball(self, precision: int) -> arb:
        if precision > max(self.accuracy, FIRST_PRECISION) and self.best.is_converged:
            accuracy = whole_words(precision)
            found, self.accuracy = self.estimate(accuracy), accuracy
            is_better = isinstance(found, Estimate) and found.enclosure.rad() < self.best.enclosure.rad()
            self.best = found if is_better and isinstance(found, Estimate) else self.best._replace(is_converged=False)
        return self.best.enclosure


def whole_words(bits: int) -> int:
    """Rounded up, so that costly things are made for only a few precisions."""
    return -(-bits // 64) * 64


class Allowance:
    """The work that one estimate may take before it makes do with what it has."""

    def __init__(self, bodies: list[Term], accuracy: int) -> None:
        is_nested = any(term.op == "nested" for term in terms.in_order(bodies))
        work = 100_000 + 1_000 * accuracy * min(accuracy, FIRST_ACCURACY) + 300 * accuracy**2
        self.end = METER.spent + work * (4 if is_nested else 1)

    @property
    def is_spent(self) -> bool:
        return METER.spent > self.end

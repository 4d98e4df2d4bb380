"""The intervals of an exact term and its parts, while its variables range over intervals."""

from collections.abc import Mapping, Sequence

from flint import arb, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.terms import Real, Term, is_free, is_integer
from lemmata.numerics.primitives import ranges
from lemmata.numerics.primitives.interval import Interval, NotEnclosed


def interval_of(x: Real) -> Interval:
    return Interval.around(operand_ball(x))


def combine(term: Term, args: Sequence[Interval | None]) -> Interval:
    """The operation of `term`. None stands for an operand that may be undefined."""
    if term.op == "select" and args[0] and (args[0].sign or args[0].is_zero):
        args = [args[0], *[args[1] if args[0].sign else args[2]] * 2]
    needed = args[:1] if term.op == "test" else args
    known = [arg for arg in needed if arg]
    if len(known) < len(needed):
        raise NotEnclosed
    if term.op == "test":
        return ranges.truth(term.detail, known[0])
    if term.op == "nested":
        return term.detail.range(known)
    if term.op == "*" and term.args[0] is term.args[1]:
        return known[0].integer_power(2)
    if term.op == "^" and is_integer(term.args[1]):
        return known[0].integer_power(int(term.args[1].p))
    return ranges.apply(term.op, *known)


class Ranges:
    """The interval of every subterm, while each variable ranges over its own."""

    def __init__(self, order: Sequence[Term], variables: Mapping[str, Interval]) -> None:
        self.found: dict[Term, Interval | None] = {}
        for term in order:
            METER.spend(8 + 2 * len(term.args))
            try:
                args = [self[arg] for arg in term.args]
                self.found[term] = variables[term.detail] if term.op == "variable" else combine(term, args)
            except NotEnclosed:
                self.found[term] = None

    def __getitem__(self, x: Real) -> Interval | None:
        if is_free(x):
            return self.found[x]
        enclosure = operand_ball(x)
        return Interval.around(enclosure) if enclosure.is_finite() else None


def spanning(low: fmpq, high: fmpq) -> Interval:
    return Interval.between(arb(low), arb(high))

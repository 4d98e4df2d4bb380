"""Values of terms at a few points of a context. They steer the search, and never justify a step."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from operator import add, mul

import numpy as np
from flint import arb

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.small_cases import is_scalar, written_out
from lemmata.checks.prover.solving import Bound, linear_bounds
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.packed import measured
from lemmata.numerics.primitives.balls import OPERATIONS
from lemmata.numerics.primitives.functions import PRIMITIVES

BITS = 256
_BATCHES = (20, 100)
_MOST_REDRAWS = 5
_NAN = arb("nan")
_FUNCTIONS: dict[str, Callable[..., arb]] = {
    **{name: OPERATIONS[name] for name in FUNCTIONS if name in OPERATIONS},
    # For those used most, Arb's own are much quicker, and a value outside a domain does no harm here.
    **{name: getattr(arb, name) for name in ("exp", "log", "sin", "cos", "atan", "erfc", "lgamma")},
    "lambertw0": arb.lambertw,
    "lambertw-1": lambda x: x.lambertw(-1),
}
# Steps of low-discrepancy sequences, two for each variable.
_STEPS = [math.sqrt(n) % 1 for n in range(2, 400) if all(n % d for d in range(2, n))]


def sign_at(x: arb) -> Signs:
    """NEVER stands for a sign that is not known."""
    return sg.POSITIVE if x > 0 else sg.NEGATIVE if x < 0 else sg.NULL if x.is_zero() else sg.NEVER


class Points:
    def __init__(self, columns: dict[Term, list[arb]], count: int) -> None:
        self.columns, self.count = columns, count
        self._values = dict(columns)

    def __getitem__(self, term: Term) -> list[arb]:
        if term not in self._values:
            METER.spend(5 + 0.25 * self.count * (len(term.args) + 3 * (term.op in _FUNCTIONS)))
            self._values[term] = self._evaluated(term)
        return self._values[term]

    def _evaluated(self, term: Term) -> list[arb]:
        match term.op:
            case "number" | "pi":
                return [arb.pi() if term.op == "pi" else arb(term.data[0])] * self.count
            case "+":
                found = [arb(term.data[0])] * self.count
                for arg, weight in zip(term.args, map(arb, term.data[1:])):
                    found = list(map(add, found, self[arg] if weight == 1 else map(weight.__mul__, self[arg])))
                return found
            case "*" if len(term.args) == 1:
                power = int(term.data[0].p) if term.data[0].q == 1 else arb(term.data[0])
                return [x if power > 0 and x.is_zero() else x**power for x in self[term.args[0]]]
            case "*":
                found, *others = [self[_power(base, power)] for base, power in zip(term.args, term.data)]
                for other in others:
                    found = list(map(mul, found, other))
                return found
            case "cases":
                signs = map(sign_at, self[term.args[0]])
                pairs = zip(signs, self[term.args[1]], self[term.args[2]])
                return [yes if sign & term.data[0] else no if sign else yes.union(no) for sign, yes, no in pairs]
            case name if name in PRIMITIVES and PRIMITIVES[name].is_costly and self.count > 1:
                return _in_floats(name, [self[arg] for arg in term.args])
            case name if name in _FUNCTIONS:
                return list(map(_FUNCTIONS[name], *[self[arg] for arg in term.args]))
        return [_NAN] * self.count

    def signs(self, term: Term) -> list[Signs]:
        METER.spend(0.3 * self.count)
        return list(map(sign_at, self[term]))


def _in_floats(name: str, columns: list[list[arb]]) -> list[arb]:
    """With a generous guess at the error."""
    METER.spend(2_000)  # The record's formulas for its domain and slopes, in small arrays.
    with np.errstate(all="ignore"):
        args = [
            measured(np.array([float(x) for x in own])) + 1j * np.array([float(x.rad()) for x in own])
            for own in columns
        ]
        packed = Floats(extended=False).apply(name, *args)
    return [arb(x.real, 100 * x.imag) if np.isfinite(x) and x.imag < 1e300 else _NAN for x in packed]


@cached
def _power(base: Term, power: terms.fmpq) -> Term:
    return base**power


@cached
def is_sampled(where: Context) -> bool:
    return all(map(is_scalar, where.facts))


def batches(where: Context, free: frozenset[Term]) -> Iterator[Points]:
    """A small batch first, since most wrong guesses fail at once."""
    names = free | where.free
    for place in range(len(_BATCHES) if names else 1):
        yield _batch(where, names, place)


@cached
def _batch(where: Context, names: frozenset[Term], place: int) -> Points:
    wanted = _BATCHES[place] if names else 1
    kept: dict[Term, list[arb]] = {x: [] for x in names}
    count = 0
    for redraw in range(_MOST_REDRAWS if names else 1):
        drawn = _drawn(where, names, range(1000 * place + redraw * wanted, 1000 * place + (redraw + 1) * wanted))
        inside = [all(column[k].is_finite() for column in drawn.columns.values()) for k in range(wanted)]
        for term, signs in where.facts.items():
            for k, (sign, value) in enumerate(zip(drawn.signs(term), drawn[term])):
                inside[k] &= bool(sign & signs or (not sign and signs == sg.NULL and value.rad() < 1e-50))
        for x, column in kept.items():
            column += [value for value, keep in zip(drawn.columns[x], inside) if keep]
        count += sum(inside)
        if 2 * count >= wanted:
            break
    return Points(kept, count)


def _drawn(where: Context, names: frozenset[Term], serials: range) -> Points:
    points = Points({}, len(serials))
    for place, x in enumerate(_in_order(where, names)):
        METER.spend(6 * len(serials))
        interval = where.box[x]
        ends: list[list[tuple[arb, bool]]] = []
        for side, loose in zip(linear_bounds(where, x), (interval.low, interval.high)):
            known = [bound for bound in side if bound.end.free <= points.columns.keys()]
            ends.append(_tightest(points, known, loose, 1 if not ends else -1))
        steps = _STEPS[2 * place % len(_STEPS)], _STEPS[(2 * place + 1) % len(_STEPS)]
        column = [
            _between(low, high, (k + 1) * steps[0] % 1, (k + 1) * steps[1] % 1) for k, low, high in zip(serials, *ends)
        ]
        column = [(value + 0.5).floor() for value in column] if x.op == "integer" else column
        points.columns[x] = points._values[x] = column
    return points


@cached
def _in_order(where: Context, names: frozenset[Term]) -> list[Term]:
    """A variable that a hard hypothesis can be solved for comes last."""

    def hardness(x: Term) -> int:
        return max([bound.end.size for side in linear_bounds(where, x) for bound in side if bound.end.free], default=0)

    return sorted(names, key=lambda x: (hardness(x), x.key))


def _tightest(points: Points, bounds: list[Bound], loose: arb, direction: int) -> list[tuple[arb, bool]]:
    """At each point, the end and whether it is closed."""
    found = [(loose - direction * arb(1e-30) if loose.is_finite() else loose, False)] * points.count
    for bound in bounds:
        pairs = zip(points[bound.end], found)
        found = [
            own if (own[0] > end if direction > 0 else own[0] < end) else (end, bound.closed) for end, own in pairs
        ]
    return found


def _between(start: tuple[arb, bool], stop: tuple[arb, bool], u: float, kind: float) -> arb:
    """Anywhere, near an end, at a closed end, at 0, or far out."""
    (low, low_closed), (high, high_closed) = start, stop
    if (kind < 0.04 and low_closed) or (kind > 0.96 and high_closed):
        return low if kind < 0.04 else high
    if 0.49 < kind < 0.52 and low < 0 < high:
        return arb(0)
    if low.is_finite() and high.is_finite():
        share = 10 ** (-6 * u * u - 0.5) if kind < 0.25 or kind > 0.75 else 0.001 + 0.998 * u
        return high - (high - low) * share if kind > 0.75 else low + (high - low) * share
    distance = math.exp(math.tan(3 * (u - 0.5)) * (1.5 if 0.3 < kind < 0.7 else 0.8))
    return (
        low + distance
        if low.is_finite()
        else high - distance
        if high.is_finite()
        else arb(math.copysign(distance, kind - 0.5))
    )


@cached
def seen(where: Context, term: Term) -> Signs:
    """The signs that the term was seen to take. NULL alone means no other; NEVER, that nothing could be evaluated."""
    if where.uses_law or term.uses_law:
        return sg.NEVER
    if not (is_sampled(where) and is_scalar(term)):
        small = written_out(where, term)
        return seen(*small) if small else sg.NEVER
    found, vanishes = sg.NEVER, False
    for points in batches(where, term.free):
        for sign in set(points.signs(term)):
            found |= sign
        if found & sg.NONZERO == sg.NONZERO:
            break
        vanishes = vanishes or (not found and any(value.is_finite() for value in points[term]))
    # A condition that is tied at every point is as likely to be true as false.
    return found or sg.NULL * (vanishes and not terms.is_truth(term))


def has_points(where: Context) -> bool:
    return any(points.count for points in batches(where, frozenset()))


def plausible(goal: Goal) -> bool:
    """False only if the goal was seen to fail."""
    return sg.within(seen(goal.context, goal.term), goal.signs)


def side(where: Context, term: Term) -> int:
    """1 or −1 if the term seems to keep to that side of zero, and otherwise 0."""
    if (evident := where.signs(term)) in (sg.POSITIVE, sg.NEGATIVE, sg.NONNEGATIVE, sg.NONPOSITIVE):
        return 1 if evident & sg.POSITIVE else -1
    return {sg.POSITIVE: 1, sg.NEGATIVE: -1}.get(seen(where, term) & sg.NONZERO, 0)


def is_smooth_goal(goal: Goal) -> bool:
    """An inequality between smooth functions of real variables."""
    return (
        goal.signs in (sg.POSITIVE, sg.NONNEGATIVE)
        and is_sampled(goal.context)
        and is_scalar(goal.term)
        and not any(part.op in ("cases", "floor", "integer") for part in terms.subterms(goal.term))
    )

"""How far a true value moves when the inputs are rounded: the S of a judgement.

S is the sum, over the entries of the inputs, of the greatest change that one rounding of that entry makes, inside the
domain. Integers, zeros and whole orders are exact, and a distribution is read again after the change.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress, groupby
from typing import Any

from flint import arb, fmpq

from lemmata.checks.oracle.derivatives import Derivatives
from lemmata.checks.oracle.reference import Nudge, Probe, Reference
from lemmata.checks.oracle.space import Point, Space
from lemmata.numerics.effort import METER
from lemmata.numerics.exact.simple import of_float
from lemmata.numerics.exact.terms import Failure, Infinity, Undefined

# For each entry of a true value: None if it is not known, and not finite beside a pole.
Sensitivity = list[arb | None]
# The roundings are tried in these groups, from the largest entry down, since a few often explain an error.
_STAGES = (slice(0, 1), slice(1, 8, 2), slice(2, 8, 2), slice(8, None))
# Entry by entry, the work grows with the square of their number. Past this many, S is estimated.
_FEW_ENTRIES = 32
# A float above this may well be whole by accident.
_LARGEST_WHOLE_ORDER = 64
_JOINT_ROUNDINGS = (1, 3, 8)


def sensitivities(
    source: Reference | Derivatives,
    points: Sequence[Point],
    truths: Sequence[Any],
    enough: Callable[[int, Sensitivity], bool] = lambda k, so_far: False,
) -> list[Sensitivity]:
    """`enough` may end the work on the k-th point, whose S is then too small."""
    reference = source if isinstance(source, Reference) else source.reference
    space = reference.space
    totals: list[Sensitivity] = [[arb(0)] * len(truth) for truth in truths]
    roundings = {}
    for k, point in enumerate(points):
        if space.entries(point) > _FEW_ENTRIES:
            totals[k] = _estimated(source, point, truths[k], partial(enough, k))
        elif not enough(k, totals[k]):
            roundings[k] = _roundings(space, point)
    greatest: dict[tuple[int, int, int], list[arb]] = {}
    for stage in _STAGES:
        asked = [(k, nudge) for k, nudges in roundings.items() for nudge in nudges[stage]]
        probes = [Probe(points[k], (nudge,)) for k, nudge in asked]
        inside = reference.admitted(probes, [*space.links, *space.spec.conditions])
        for (k, nudge), moved in zip(compress(asked, inside), source.truths(list(compress(probes, inside)))):
            seen = greatest.setdefault((k, nudge.place, nudge.entry), [arb(0)] * len(truths[k]))
            _add_change(totals[k], seen, truths[k], moved)
        done = {k for k, _ in asked if enough(k, totals[k])}
        roundings = {k: nudges for k, nudges in roundings.items() if k not in done}
    return totals


def _estimated(
    source: Reference | Derivatives, point: Point, truth: Any, enough: Callable[[Sensitivity], bool]
) -> Sensitivity:
    """From rounding all n entries at once, in random directions. It errs on the large side.

    Such a change has the root mean square of the vector of single changes, whose sum is at most √n times that.
    """
    nudges = _roundings(source.space, point)
    choices, chance = [list(same) for _, same in groupby(nudges, lambda nudge: nudge[:2])], random.Random(0)
    totals: Sensitivity = [arb(0)] * len(truth)
    seen, estimate = [arb(0)] * len(truth), totals
    for count in _JOINT_ROUNDINGS:
        if enough(estimate):
            break
        for moved in source.truths([Probe(point, tuple(map(chance.choice, choices))) for _ in range(count)]):
            _add_change(totals, seen, truth, moved)
        estimate = [None if total is None else 2 * math.sqrt(len(choices)) * total for total in totals]
    return estimate


def _add_change(totals: Sensitivity, seen: list[arb], truth: Sequence[Any], moved: Any) -> None:
    METER.spend(8 + 3 * len(truth))
    for entry, true in enumerate(() if isinstance(moved, Undefined) else truth):
        total, there = totals[entry], None if isinstance(moved, Failure) else moved[entry]
        if total is None or there is None or not isinstance(true, arb):
            totals[entry] = None
        elif isinstance(there, Infinity):
            totals[entry] = arb("inf")
        elif (change := (there - true).abs_upper()) > seen[entry]:
            totals[entry], seen[entry] = total + (change - seen[entry]), change


def _roundings(space: Space, point: Point) -> list[Nudge]:
    kind, nudges = space.format, []
    entries = [(abs(x), place, k) for place in space.reals for k, x in enumerate(point[place]) if x]
    for size, place, k in sorted(entries, reverse=True):
        METER.spend(8)
        if space.variables[place].name in space.spec.orders and size.is_integer() and size <= _LARGEST_WHOLE_ORDER:
            continue
        # A subnormal number is rounded as coarsely as the smallest normal one.
        by = of_float(max(size, kind.smallest_normal)) * fmpq(1, 2**kind.bits)
        low, high = space.limits(place, point) or (0, 0)
        # At its last float an entry moves inwards only, unless the end is one that a later test will check.
        x, is_free = (
            point[place][k],
            space.is_law[place] or any(space.variables[place].name in link.variables for link in space.links),
        )
        nudges += [Nudge(place, k, sign * by) for sign, room in ((1, x < high), (-1, x > low)) if room or is_free]
    return nudges

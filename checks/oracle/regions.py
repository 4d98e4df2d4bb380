"""Where the faults lie, in a few measures of an input that a person can check by eye."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations, groupby
from typing import NamedTuple

from lemmata.checks.oracle.judgement import Judgement
from lemmata.checks.oracle.space import Entries, Point, Space
from lemmata.checks.oracle.trials import Trials

_MOST_JUDGEMENTS = 3_000


class Measure(NamedTuple):
    name: str
    of: Callable[[Point], float]


def measures(space: Space) -> list[Measure]:
    choices = []
    for variable in space.spec.declared:
        name, place = variable.name, space.place[variable.name]
        ways: dict[str, Callable[[Entries], float]] = {f"min({name})" if variable.shape else name: min}
        if space.is_law[place]:
            ways[f"1 - max({name})"] = lambda law: 1 - max(law)
        elif variable.shape:
            ways |= {f"max({name})": max, f"the lead of max({name})": _lead}
        if name not in space.spec.indices:
            choices += [Measure(words, partial(_applied, way, (place,))) for words, way in ways.items()]
    for a, b in combinations(space.reals, 2):
        first, second = space.variables[a], space.variables[b]
        if first.shape == second.shape and first.domain == second.domain:
            gap = f"abs({first.name} - {second.name})"
            name = f"max({gap})" if first.shape else f"{gap}/max(abs({first.name}), abs({second.name}))"
            choices.append(Measure(name, partial(_applied, partial(_distance, is_relative=not first.shape), (a, b))))
    return choices


def _applied(way: Callable[..., float], places: tuple[int, ...], point: Point) -> float:
    return way(*(point[place] for place in places))


def region(trials: Trials, witness: Judgement, work: float) -> str:
    """The box around the witness that best parts the faults of its sort from the other inputs that were tried."""
    if witness.batch:
        failing = sum(x.sort == witness.sort for x in trials.in_batches)
        return f"{failing:,} of {len(trials.in_batches):,} batches, whose rows all pass alone"
    _survey(trials, witness, work)
    tried = [x for x in trials.seen.values() if x and x.kind != "undecided"]
    # Faults of another sort neither extend the region nor count against it.
    inside = [x for x in tried if x.sort == witness.sort or not x.is_fault or x.point == witness.point]
    failing = sum(x.is_fault for x in inside)
    # A fault that comes and goes with the last bits still marks its region, the more so the rarer it is.
    weight = min(max(len(inside) / max(failing, 1) / 2, 4), 30)
    conditions: list[str] = []
    choices = measures(trials.space)
    for _ in range(min(2, len(choices))):
        some = inside[:: 1 + len(inside) * (len(choices) > 1) // _MOST_JUDGEMENTS]
        gain, measure = max(
            ((_best_interval(m, some, witness, weight)[0], m) for m in choices), key=lambda pair: pair[0]
        )
        faults = sum(x.is_fault for x in some)
        if gain <= weight * faults * (1 + 0.05 * bool(conditions)) - (len(some) - faults):
            break
        _, low, high = _best_interval(measure, inside, witness, weight)
        conditions.append(_interval_text(measure.name, low, high))
        inside, choices = (
            [x for x in inside if low <= measure.of(x.point) <= high],
            [m for m in choices if m != measure],
        )
    within = sum(x.is_fault for x in inside)
    where = " and ".join(conditions) or "all over the domain"
    elsewhere = f", and {failing - within:,} elsewhere" if failing > within else ""
    return f"{where}: {within:,} of {len(inside):,} inputs tried fail{elsewhere}"


def _survey(trials: Trials, witness: Judgement, work: float) -> None:
    """Steps of every length to each side of the witness, so that even a narrow region has its edges found."""
    space, kind, point = trials.space, trials.space.format, witness.point
    numbers = [place for place in space.reals if not space.variables[place].shape]
    lengths = [sign * round(2 ** (k * 0.7)) for k in range(int((kind.bits + 8) / 0.7), -1, -1) for sign in (1, -1)]
    moved = (
        space.fitted([*point[:place], [kind.step(point[place][0], length)], *point[place + 1 :]])
        for length in lengths
        for place in numbers
    )
    trials.spend(moved, work)


def _best_interval(
    measure: Measure, judgements: Sequence[Judgement], witness: Judgement, worth_of_fault: float
) -> tuple[float, float, float]:
    """Its worth, where an input that passes counts −1; and its ends."""
    centre = measure.of(witness.point)
    values = sorted((measure.of(x.point), worth_of_fault if x.is_fault else -1) for x in judgements)
    levels = [(value, sum(weight for _, weight in same)) for value, same in groupby(values, lambda pair: pair[0])]
    worth, ends = sum(weight for value, weight in levels if value == centre), []
    for side in ([x for x in reversed(levels) if x[0] < centre], [x for x in levels if x[0] > centre]):
        total, best, end = 0.0, 0.0, centre
        for value, weight in side:
            total += weight
            best, end = (total, value) if total > best else (best, end)
        worth += best
        ends.append(end)
    return worth, ends[0], ends[1]


def _interval_text(name: str, low: float, high: float) -> str:
    if low == high:
        return f"{name} = {low!r}"
    # Enough digits to tell the ends from each other, and from a round number that they only approach.
    digits = next((d for d in range(2, 17) if f"{low:.{d}g}" != f"{high:.{d}g}"), 16) + 1
    return f"{name} from {_end_text(low, digits)} to {_end_text(high, digits)}"


def _end_text(x: float, digits: int) -> str:
    while digits < 17 and abs(float(f"{x:.{digits}g}")) == 1 != abs(x):
        digits += 1
    return f"{x:.{digits}g}"


def _lead(entries: Sequence[float]) -> float:
    top = sorted(entries)[-2:]
    return min(top[-1] - top[0], math.nextafter(math.inf, 0))


def _distance(a: Sequence[float], b: Sequence[float], is_relative: bool) -> float:
    size = max(abs(a[0]), abs(b[0])) or 1 if is_relative else 1
    return min(max(abs(x / size - y / size) for x, y in zip(a, b)), math.nextafter(math.inf, 0))

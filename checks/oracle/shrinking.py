"""From a failing input to a simple one that fails in the same way, and nearly as badly."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from lemmata.checks.oracle.judgement import Judgement
from lemmata.checks.oracle.space import Point, Space
from lemmata.checks.oracle.trials import Trials
from lemmata.numerics.effort import METER

_ROUNDS = 30
_CANDIDATES = 8
# A simpler input may lose this share of the digits by which the worst one is at fault.
_SEVERITY_KEPT = 0.75


def simplest(trials: Trials, faults: Sequence[Judgement], work: float) -> Judgement | None:
    """A confirmed fault of the same sort as these; None if none of the worst survives a final judgement."""
    space, sort = trials.space, faults[0].sort
    bar = max(x.score for x in faults) ** _SEVERITY_KEPT if sort[2] in ("unstable", "inaccurate") else 0.0

    def simplicity(x: Judgement) -> tuple[object, ...]:
        return len(x.batch), not space.sums_exactly(x.point), sum(complexity(row) for row in x.batch or [x.point])

    def fails(x: Judgement) -> bool:
        return x.sort == sort and x.score >= min(bar, x.score if sort[0] else math.inf)

    starts = sorted(filter(fails, faults), key=simplicity)[:_CANDIDATES]
    path, deadline = starts[:1], METER.spent + work
    for _ in range(_ROUNDS):
        best = path[-1]
        if best.batch:
            tried = trials.together(sorted(set(_simpler_batches(space, best)), key=lambda rows: (len(rows), rows))[:80])
        else:
            tried = _first_failures(trials, best.point, fails, deadline)
        better = min(filter(fails, tried), key=simplicity, default=best)
        if simplicity(better) >= simplicity(best):
            break
        path.append(better)
        if METER.spent > deadline:
            break
    fallbacks = [*reversed(path), *starts[1:], *sorted(faults, key=lambda x: -x.score)[:_CANDIDATES]]
    return next((final for x in fallbacks if (final := trials.confirmed(x)).is_fault), None)


def complexity(point: Point) -> float:
    return sum(_complexity(x) for entries in point for x in entries)


def _complexity(x: float) -> float:
    """Mostly the digits that it takes to write. A power of two is simple too, since every format holds it."""
    if not x:
        return 4
    digits = len(repr(abs(float(x))).partition("e")[0].replace(".", "").strip("0"))
    is_binary = math.frexp(abs(x))[0] == 0.5
    return 4 + min(digits, 4 if is_binary else digits) + math.log2(1 + abs(math.log2(abs(x)))) / 4 + (x < 0) / 8


def _first_failures(
    trials: Trials, point: Point, fails: Callable[[Judgement], bool], deadline: float
) -> list[Judgement]:
    """Try the simplest candidates first, and stop at the first handful that holds a failure."""
    limit, handful = complexity(point), 1 if trials.space.spec.is_costly else 24
    candidates = sorted((cost, x) for x in set(_simpler(trials.space, point)) if (cost := complexity(x)) < limit)
    for start in range(0, len(candidates), handful):
        failures = [x for x in trials.singly(x for _, x in candidates[start : start + handful]) if fails(x)]
        if failures or METER.spent > deadline:
            return failures
    return []


def _simpler_batches(space: Space, fault: Judgement) -> Iterator[tuple[Point, ...]]:
    rows = fault.batch
    if len(rows) > 2:
        yield from ((a, b) for k, a in enumerate(rows) for b in rows[k + 1 :] if fault.point in (a, b))
        yield from (rows[:k] + rows[k + 1 :] for k in range(len(rows)))
    for shorter in zip(*(_shorter(space, row) for row in rows)):
        yield tuple(filter(None, map(space.fitted, shorter)))
    for k, row in enumerate(rows if len(rows) <= 4 else ()):
        simpler = {x for x in _simpler(space, row) if x[: space.sizes] == row[: space.sizes]}
        ranked = sorted((cost, x) for x in simpler if (cost := complexity(x)) < complexity(row))
        yield from ((*rows[:k], x, *rows[k + 1 :]) for _, x in ranked[:: 1 + len(ranked) * len(rows) // 70])


def _simpler(space: Space, point: Point) -> Iterator[Point]:
    for candidate in _shorter(space, point) if space.entries(point) > 24 else _changes(space, point):
        METER.spend(15 + 4 * space.entries(point))
        if fit := space.fitted(candidate):
            yield fit


def _changes(space: Space, point: Point) -> Iterator[Sequence[Sequence[float]]]:
    yield from _shorter(space, point)
    free = range(space.sizes, len(point))
    for digits in (1, 2, 3, 5, 8):
        yield [*point[: space.sizes], *([float(f"{x:.{digits - 1}e}") for x in point[k]] for k in free)]
    for place in free:
        yield _with(point, {place: [x - max(point[place]) for x in point[place]]})
        yield _with(point, {place: [1.0] * len(point[place])})
        for entry, x in enumerate(point[place]):
            for y in _roundings(x):
                yield _with(point, {place: (*point[place][:entry], y, *point[place][entry + 1 :])})
        for other in free:
            if other != place and len(point[other]) == len(point[place]) and not space.is_integer[place]:
                yield from _pair_changes(space, point, place, other)


def _pair_changes(space: Space, point: Point, place: int, other: int) -> Iterator[Sequence[Sequence[float]]]:
    """Two variables that are nearly equal must move together."""
    a, b = point[place], point[other]
    bases = [[_to_bits(x, bits) for x in a] for bits in (1, 3, 6)] + [[1 / len(a)] * len(a), [1.0] * len(a)]
    # A fault that depends on the last bits gets more chances to show at a plain pair.
    bases += [
        [x, *[(1 - x) / max(len(a) - 1, 1)] * (len(a) - 1)] for x in (0.25, 0.75, 0.375, 0.625, 0.6, 0.7, 0.8, 0.9)
    ]
    for base in filter(None, (space.fitted_entries(place, base, point) for base in [*bases, a])):
        yield _with(point, {place: base, other: base})
        for rounded in (lambda x: _to_bits(x, 1), lambda x: float(f"{x:.0e}"), lambda x: float(f"{10 * x:.0e}")):
            yield _with(point, {place: base, other: [c + rounded(y - x) for c, x, y in zip(base, a, b)]})
            yield _with(
                point, {place: base, other: [c + rounded(c * (y / x - 1) if x else y) for c, x, y in zip(base, a, b)]}
            )


def _shorter(space: Space, point: Point) -> Iterator[Sequence[Sequence[float]]]:
    """A size made smaller, with entries taken out of every vector of that size."""
    shapes = space.shapes(point)
    for place, (size,) in enumerate(point[: space.sizes]):
        size = int(size)
        cuts = [range(size // 2), range(size // 2, size), *(range(k, k + 1) for k in range(min(size, 24)))]
        for cut in cuts if size > 1 else ():
            layout = space.fitted([*point[:place], (size - len(cut),), *point[place + 1 : space.sizes]])
            if layout is None or layout[place] != (size - len(cut),) or min(layout)[0] < 1:
                continue
            entries = []
            for old, new, values in zip(shapes, space.shapes(layout), point):
                kept = [x for k, x in enumerate(values) if k not in cut] if len(old) == 1 and old != new else values
                entries.append((list(kept) * math.prod(new))[: math.prod(new)])
            yield [*layout, *entries[space.sizes :]]


def _roundings(x: float) -> set[float]:
    simpler = {0.0, 1.0, 0.5, 2.0, -1.0, -x, float(round(x))}
    simpler |= {float(f"{x:.{digits}e}") for digits in (0, 1, 2, 3, 5, 7, 9, 12)}
    simpler |= {_to_bits(x, bits) for bits in (1, 2, 4, 8)}
    if x:
        decade = math.floor(math.log10(abs(x)))
        steps = {decade, decade // 2, decade * 3 // 4, decade * 9 // 10, decade + 1, decade - 1}
        simpler |= {math.copysign(float(f"1e{step}"), x) for step in steps}
        simpler |= {math.copysign(float(f"{digit}e{decade}"), x) for digit in (2, 4, 8)} | {
            _to_bits(x, 1) / 2,
            _to_bits(x, 1) * 2,
        }
        simpler |= {whole + float(f"{x - whole:.0e}") for whole in (1, -1)} | {1 + _to_bits(x - 1, 1)}
    return simpler


def _to_bits(x: float, bits: int) -> float:
    if not math.isfinite(x):
        return x
    fraction, exponent = math.frexp(x)
    return math.ldexp(round(fraction * 2**bits), exponent - bits - 1) * 2


def _with(point: Point, changed: dict[int, Sequence[float]]) -> list[Sequence[float]]:
    return [changed.get(place, entries) for place, entries in enumerate(point)]

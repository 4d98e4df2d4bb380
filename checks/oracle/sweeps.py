"""Inputs that are not left to chance: ends, landmarks, even grids, and the seams of the formula."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import count, pairwise, product

from flint import arb, ctx

from lemmata.checks.oracle.reference import Probe, Reference, rows_of
from lemmata.checks.oracle.sampling import Sampler
from lemmata.checks.oracle.space import Point
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.errors import InputError
from lemmata.numerics.evaluation.enclosures import Enclosures

_GOLDEN = (math.sqrt(5) - 1) / 2
_MOST_SEAMS, _CROSSINGS = 6, 4


def corners(sampler: Sampler, layout: Point) -> Iterator[Point | None]:
    """Every number at an end of its range, at 0 or at 1."""
    space = sampler.space
    places = range(space.sizes, len(space.variables))
    choices = (0, 1, -space.format.largest, space.format.largest)
    for values in product(choices, repeat=len(places)) if len(places) <= 3 else ():
        shapes = space.shapes(layout)
        yield space.fitted([*layout, *([x] * math.prod(shapes[k]) for k, x in zip(places, values))])


def at_landmarks(sampler: Sampler, layout: Point) -> Iterator[Point | None]:
    """Each real variable at each landmark, and on both sides of it."""
    space, kind = sampler.space, sampler.format
    marks = dict.fromkeys(map(kind.round, (0.0, 1.0, 0.5, *sampler.constants, *sampler.derived)))
    for mark, sign, place in product(filter(math.isfinite, marks), (1, -1), space.reals):
        if base := sampler.point(layout, plain=True):
            low, high = space.limits(place, base) or (0, 0)
            for x in (sign * mark, kind.step(sign * mark, 1), kind.step(sign * mark, -1)):
                if low <= x <= high:
                    yield sampler.point(layout, (place, x), plain=sampler.chance() < 0.5)


def among_constants(sampler: Sampler, layout: Point) -> Iterator[Point | None]:
    """Every real variable at once on a constant or between two: a branch may be taken only if several tests hold."""
    space, sizes = sampler.space, sorted(sampler.constants)
    marks = [sign * x for x in (*sizes, *((a + b) / 2 for a, b in pairwise(sizes))) for sign in (1, -1)]
    for _ in range(len(marks) ** 2):
        if base := sampler.point(layout, plain=True):
            moved = list(base)
            for place in space.reals:
                low, high = space.limits(place, base) or (0, 0)
                inside = [x for x in marks if low <= x <= high] or base[place]
                moved[place] = tuple(sampler.pick(inside) for _ in base[place])
            yield space.fitted(moved)


def grids(sampler: Sampler, layout: Point) -> Iterator[Point | None]:
    """Each real variable in turn, spread evenly over its range and over its scales, and ever more finely."""
    space, kind = sampler.space, sampler.format
    base = sampler.point(layout, plain=True)
    for step in count(1) if base and space.reals else ():
        share = step * _GOLDEN % 1
        for place in space.reals:
            low, high = space.limits(place, base or ()) or (0, 0)
            windows = [sampler.window(low, high, width) for width in (4, 40)] if high - low > 20 else [(low, high)] * 2
            if 80 < high - low < kind.largest / 2 and step % 3 == 0:
                windows.append((low, high))
            for turn, (start, end) in enumerate(windows):
                along = (share + turn * 0.5 / step) % 1
                yield sampler.point(layout, (place, start * (1 - along) + end * along), plain=step % 2 == 0)
            # The scales at which series take over from closed forms, and then the ordinary ones.
            for least, most in ((kind.roundoff, 1), (1e-3, 1e4)):
                least, most = max(min(abs(low), abs(high)) * (low > 0 or high < 0), least), min(max(-low, high), most)
                if least < most:
                    size = least * (most / least) ** share
                    yield sampler.point(layout, (place, -size if high <= 0 or (low < 0 and step % 2) else size))


def on_seams(reference: Reference, sampler: Sampler, points: Sequence[Point]) -> Iterator[Point | None]:
    """Points on both sides of where a condition flips, a kink lies, or the value changes sign, found by bisection."""
    space = reference.space
    for seam in _seams(reference):
        try:
            signs = _signs(reference, seam, points)
        except InputError:
            continue
        above, below = ([point for point, sign in zip(points, signs) if sign == side] for side in (1, -1))
        pairs = [(sampler.pick(above), sampler.pick(below)) for _ in range(_CROSSINGS) if above and below]
        for _ in range(space.format.bits + 12 if pairs else 0):
            middles = [_middle(sampler, *pair) or pair[0] for pair in pairs]
            sides = _signs(reference, seam, middles)
            pairs = [(middle, b) if sign > 0 else (a, middle) for (a, b), middle, sign in zip(pairs, middles, sides)]
        for point in (point for pair in pairs for point in pair):
            yield point
            for _ in range(8):
                yield space.fitted([*point[: space.sizes], *(sampler.near(x, False) for x in point[space.sizes :])])


def _seams(reference: Reference) -> list[Expr]:
    spec = reference.spec
    seams = [spec.value]
    for part in ex.walk(spec.value, *spec.conditions, *spec.waivers):
        match part if part.source else None:
            case ex.Compare(args):
                seams += [ex.Apply(pair, "-") for pair in pairwise(args)]
            case ex.Apply(args, "max" | "min"):
                seams.append(ex.Apply(args[:2], "-"))
            case ex.Apply(args, "abs" | "/"):
                seams.append(args[-1])
    return [seam for seam in dict.fromkeys(seams) if seam.variables and not seam.bound][:_MOST_SEAMS]


def _signs(reference: Reference, node: Expr, points: Sequence[Point]) -> list[int]:
    if not points:
        return []
    with ctx.workprec(192):
        value = reference.evaluate(node, [Probe(point) for point in points], Enclosures(), arb)
    return [1 if row[0] > 0 else -1 if row[0] < 0 else 0 for row in rows_of(value, len(points))]


def _middle(sampler: Sampler, a: Point, b: Point) -> Point | None:
    space, kind = sampler.space, sampler.format
    return space.fitted(
        [
            [(x + y) // 2 if whole else kind.at_rank((kind.rank(x) + kind.rank(y)) // 2) for x, y in zip(*pair)]
            for pair, whole in zip(zip(a, b), space.is_integer)
        ]
    )

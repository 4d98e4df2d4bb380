"""The length of each array, and where its first entry is. A sequence that starts at 0 is moved up by one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.unmarked.affine import Affine, affine
from lemmata.theorems.unmarked.drafting.slots import Axis


class Layout(NamedTuple):
    """The paper's index i is entry i + shift. `confined` has the free indices that are taken to be within the sums."""

    shift: int
    size: Affine
    confined: Sequence[Affine]
    # The paper's indices that must be at least 1 − shift, where that does not follow from their ranges.
    unsure_lows: Sequence[Affine]


def layout_of(axis: Axis, least: Mapping[Node, Fraction], greatest: Mapping[Node, Node]) -> Layout:
    """`least` has a lower bound for each integer that is named, and `greatest` an upper end for some."""
    lows = [*axis.lows, *axis.free]
    floors = [_least(low, least) for low in lows]
    shift = max(0, 1 - ceil(min((floor for floor in floors if floor is not None), default=1)))
    highs = _greatest_of(axis.highs, least)
    confined = []
    for index in axis.free:
        is_covered = any(
            _is_at_most(bound, high, least) for high in highs for bound in (index, _raised(index, greatest))
        )
        is_a_new_letter = all(term not in greatest and not _ends_a_sum(term, axis) for term in index.weights)
        if is_covered:
            continue
        if len(highs) == 1 and index.weights and is_a_new_letter and not index.constant:
            confined.append(index)
        else:
            highs = _greatest_of([*highs, index], least)
    # A sum of the ends is long enough for each.
    parts = [high + shift + max(0, 1 - ceil((_least(high, least) or 0) + shift)) for high in highs]
    size = sum(parts[1:], parts[0]) if parts else Affine({}, Fraction(1))
    return Layout(shift, size, confined, [low for low, floor in zip(lows, floors) if floor is None])


def _ends_a_sum(term: Node, axis: Axis) -> bool:
    return any(term in end.weights for end in (*axis.lows, *axis.highs))


def _raised(index: Affine, greatest: Mapping[Node, Node]) -> Affine:
    for term, weight in index.weights.items():
        if term in greatest and weight > 0:
            index += (affine(greatest[term]) - affine(term)) * weight
    return index


def _least(value: Affine, least: Mapping[Node, Fraction]) -> Fraction | None:
    if any(weight < 0 for weight in value.weights.values()):
        return None
    return value.constant + sum(weight * least.get(term, 1) for term, weight in value.weights.items())


def _is_at_most(value: Affine, other: Affine, least: Mapping[Node, Fraction]) -> bool:
    room = _least(other - value, least)
    return room is not None and room >= 0


def _greatest_of(values: Sequence[Affine], least: Mapping[Node, Fraction]) -> list[Affine]:
    """Those that no other is sure to reach."""
    kept: list[Affine] = []
    for value in values:
        if not any(_is_at_most(value, other, least) for other in kept):
            kept = [*[other for other in kept if not _is_at_most(other, value, least)], value]
    return kept

"""The variables of a claim. Atoms that differ only in the indices of a sum, such as f(x[t]) and f(x[1]), share one."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from lemmata.numerics.formulas.tree import Binder, Index, Name, Node, Region, walk
from lemmata.theorems.unmarked.affine import Affine, affine, with_values
from lemmata.theorems.unmarked.choosing.extents import extremes
from lemmata.theorems.unmarked.choosing.instances import may_count
from lemmata.theorems.unmarked.choosing.matching import Values, match
from lemmata.theorems.unmarked.drafting.lowering import FUNCTION, OUTCOME, Use
from lemmata.theorems.unmarked.drafting.sorts import Sort
from lemmata.theorems.unmarked.forms import Applied, Property, Span, is_bare, names
from lemmata.theorems.unmarked.formulas.sets import REALS


@dataclass(eq=False)
class Axis:
    """It runs over the members of `where`; or, if that is None, over integers, which range between these ends."""

    where: Node | None
    lows: list[Affine] = field(default_factory=list)
    highs: list[Affine] = field(default_factory=list)
    # The indices that no sum binds.
    free: list[Affine] = field(default_factory=list)


@dataclass(eq=False)
class Slot:
    """`pattern` has a name #0, #1, … for each axis."""

    pattern: Node
    sort: Sort
    purpose: str
    axes: list[Axis]
    uses: list[Use] = field(default_factory=list)

    @property
    def parameters(self) -> list[str]:
        return [f"#{place}" for place in range(len(self.axes))]


class Slots:
    """`memberships` says which atoms are in which sets. What has a `random` name picks no entry of an array."""

    def __init__(self, uses: Iterable[Use], memberships: Collection[Node], random: frozenset[str]) -> None:
        self.memberships, self.random = memberships, random
        self.all: list[Slot] = []
        self.of_use: dict[Use, tuple[Slot, Sequence[Node]]] = {}
        for use in sorted(dict.fromkeys(uses), key=lambda use: -len(_variables(use))):
            self.add(use)

    def add(self, use: Use) -> tuple[Slot, Sequence[Node]]:
        """Its slot, and its index on each axis."""
        if use not in self.of_use:
            matches = ((slot, self._indices(slot, use)) for slot in self.all)
            slot, indices = next((pair for pair in matches if pair[1] is not None), None) or self._new(use)
            assert indices is not None
            slot.uses.append(use)
            self.of_use[use] = slot, indices
            for axis, index in zip(slot.axes, indices):
                _widen(axis, index, use.binders)
        return self.of_use[use]

    def find(self, use: Use) -> tuple[Slot, Sequence[Node]] | None:
        """As `add`, for an atom that may not occur."""
        matches = ((slot, self._indices(slot, use)) for slot in self.all)
        return next(((slot, indices) for slot, indices in matches if indices is not None), None)

    def _new(self, use: Use) -> tuple[Slot, Sequence[Node]]:
        binders, values, indices = _variables(use), {}, []
        for place, binder in enumerate(binders):
            offset = _first_offset(use.atom, binder.variable) if isinstance(binder.args[0], Span) else 0
            values[binder.variable] = (affine(Name(f"#{place}")) + -offset).node
            indices.append((affine(Name(binder.variable)) + offset).node)
        axes = [Axis(None if isinstance(binder.args[0], Span) else binder.args[0]) for binder in binders]
        self.all.append(Slot(with_values(use.atom, values), use.sort, _kind(use), axes))
        return self.all[-1], indices

    def _indices(self, slot: Slot, use: Use) -> Sequence[Node] | None:
        if (slot.sort, slot.purpose) != (use.sort, _kind(use)):
            return None
        # A member of a set stands for itself, and not for every other atom.
        if slot.axes and isinstance(slot.pattern, Name) and not isinstance(use.atom, Name):
            return None
        values: Values | None = match(slot.pattern, use.atom, slot.parameters)
        if values is None or len(values) < len(slot.axes):
            return None
        indices = [values[name] for name in slot.parameters]
        # The pattern's own letters are not bound, so one that is bound here is another.
        is_captured = any(binder.variable in names(slot.pattern) for binder in _variables(use))
        fits = all(self._fits(slot, axis, index, use) for axis, index in zip(slot.axes, indices))
        return indices if fits and not is_captured else None

    def _fits(self, slot: Slot, axis: Axis, index: Node, use: Use) -> bool:
        sets: dict[Node, Node] = {Name(binder.variable): binder.args[0] for binder in use.binders}
        if names(index) & (self.random - _names(use)):
            return False
        if axis.where is not None:
            is_everything = (is_bare(axis.where) or _is_whole_space(axis.where)) and slot.pattern != Name("#0")
            is_free_member = is_everything or Property((index, axis.where), "in") in self.memberships
            return sets[index] == axis.where if index in sets else is_free_member and not names(index) & _names(use)
        return affine(index).is_whole and all(
            isinstance(sets[term], Span) if term in sets else isinstance(term, Name) and may_count(term.name)
            for term in affine(index).weights
        )


def _is_whole_space(where: Node) -> bool:
    return isinstance(where, Region) and where.args[:2] == REALS.args


def _names(use: Use) -> set[str]:
    return {binder.variable for binder in use.binders}


def _kind(use: Use) -> str:
    return use.purpose if use.purpose in (FUNCTION, OUTCOME) else ""


def _variables(use: Use) -> list[Binder]:
    """The binders that its atom mentions, in the order in which it does."""
    order = [node.name for node in walk(use.atom) if isinstance(node, Name)]
    mentioned = [binder for binder in use.binders if binder.variable in names(use.atom)]
    return sorted(mentioned, key=lambda binder: order.index(binder.variable))


def _first_offset(atom: Node, variable: str) -> int:
    """1 for t in x[t + 1]."""
    for part in [part for node in walk(atom) if isinstance(node, Index | Applied) for part in node.args[1:]]:
        if affine(part).weights == {Name(variable): 1} and affine(part).is_whole:
            return int(affine(part).constant)
    return 0


def _widen(axis: Axis, index: Node, binders: Sequence[Binder]) -> None:
    if axis.where is not None:
        return
    if names(index).isdisjoint(binder.variable for binder in binders):
        axis.free.append(affine(index))
        return
    low, high = extremes(affine(index), binders)
    axis.lows.append(low)
    axis.highs.append(high)

"""Which variables of a claim are random, and what each mean holds still."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from lemmata.numerics.formulas.tree import Index, Name, Node, walk
from lemmata.theorems.unmarked.drafting.lowering import FUNCTION, OUTCOME, SIZE, Averaged, Use
from lemmata.theorems.unmarked.drafting.slots import Slot, Slots
from lemmata.theorems.unmarked.drafting.sorts import NUMBER
from lemmata.theorems.unmarked.facts import is_index_name
from lemmata.theorems.unmarked.forms import head_name, names, names_of

# The subscript and the conditions of a mean. A plain mean has none.
Operator = tuple[Node, ...]


class _Occurrence(NamedTuple):
    slot: Slot
    operators: tuple[Operator, ...]


class Randomness:
    """`formulas` starts with the step. `said_random`, `said_fixed` and `drawn` are names.

    Taking a fixed quantity for random only makes a claim more general. So all is random but what is said to be fixed,
    or stands outside every mean of a relation that has one. Those last are `taken_as_fixed`.
    """

    def __init__(
        self,
        formulas: Sequence[Node],
        slots: Slots,
        said_random: Collection[str],
        said_fixed: Collection[str],
        drawn: Collection[str],
    ) -> None:
        self.formulas, self.slots, self.drawn = formulas, slots, frozenset(drawn)
        self.means = [node for formula in formulas for node in walk(formula) if isinstance(node, Averaged)]
        self._in_step = list(self._occurrences(formulas[0], ()))
        self._in_all = [one for formula in formulas for one in self._occurrences(formula, ())]
        self.declared = {slot for slot in slots.all if slot.purpose == OUTCOME}
        self.random, self.taken_as_fixed = set(self.declared), list[Slot]()
        if not self.means:
            return
        named = {*said_random, *drawn} | {name for mean in self.means for name in _variables_of(mean)}
        observed = {self._slot(use) for mean in self.means for use in mean.args[1:]}
        values = [slot for slot in slots.all if slot.purpose != FUNCTION and all(u.purpose != SIZE for u in slot.uses)]
        self.declared |= {slot for slot in values if slot in observed or names(slot.pattern) & named}
        with_means = [formula for formula in formulas if any(isinstance(node, Averaged) for node in walk(formula))]
        outside = {one.slot for formula in with_means for one in self._occurrences(formula, ()) if not one.operators}
        in_plain_means = {one.slot for one in self._in_step if () in one.operators}
        outside -= {slot for slot in in_plain_means if _is_usually_random(slot)}
        fixed = {slot for slot in values if _is_said_fixed(slot, said_fixed)}
        self.random = self.declared | (set(values) - outside - fixed)
        for mean in self.means:
            inside = [one.slot for one in self._occurrences(mean.args[0], ()) if one.slot in values]
            if self.random.isdisjoint(inside):
                self.random.update([slot for slot in inside if slot not in outside] or inside)
        inside_some = {one.slot for one in self._in_all if one.operators}
        self.taken_as_fixed = [slot for slot in values if slot in inside_some - self.random - fixed]

    def _slot(self, use: Node) -> Slot:
        assert isinstance(use, Use)
        return self.slots.of_use[use][0]

    def _occurrences(self, node: Node, operators: tuple[Operator, ...]) -> Iterator[_Occurrence]:
        if isinstance(node, Use):
            yield _Occurrence(self._slot(node), operators)
        elif isinstance(node, Averaged):
            yield from self._occurrences(node.args[0], (*operators, node.args[1:]))
        else:
            for child in node.children:
                yield from self._occurrences(child, operators)

    def bar(self, mean: Averaged) -> list[Node]:
        """A subscript is some unknown condition."""
        operator = mean.args[1:]
        if mean.has_subscript and self._stands_apart(mean):
            return list(operator[1:])
        held = [slot.uses[0] for slot in (*self._functions_of_draws(mean), *self._pulled_out(mean))]
        return list(dict.fromkeys([*operator, *held]))

    def taken_as_known(self, mean: Averaged) -> list[tuple[Slot, Node]]:
        """What is held still only because the step takes it out of the mean; each with the mean's subscript."""
        subscript = mean.args[1] if mean.has_subscript else None
        if not isinstance(subscript, Use) or self._stands_apart(mean):
            return []
        return [(slot, subscript.atom) for slot in self._pulled_out(mean)]

    def _functions_of_draws(self, mean: Averaged) -> list[Slot]:
        """Given the draw h, f(h) is known too."""
        given = names_of(use.atom for use in mean.args[1 + mean.has_subscript :] if isinstance(use, Use))
        inside = {one.slot for one in self._in_all if mean.args[1:] in one.operators}
        return [
            slot
            for slot in self.slots.all
            if slot in inside and not slot.axes and frozenset() < names(slot.pattern) & self.drawn <= given
        ]

    def _pulled_out(self, mean: Averaged) -> list[Slot]:
        """What the step also has outside such means, unless one of them would be left with nothing to average."""
        if not mean.has_subscript:
            return []
        operator = mean.args[1:]
        inside = {one.slot for one in self._in_step if operator in one.operators}
        outside = {one.slot for one in self._in_step if operator not in one.operators}
        both = inside & outside & self.random
        held = set(both)
        for other in [other for other in self.means if other.args[1:] == operator]:
            averaged = {one.slot for one in self._occurrences(other.args[0], ())} & self.random
            if averaged <= both:
                held -= averaged
        return [
            slot
            for slot in self.slots.all
            if slot in held and not slot.axes and names(slot.pattern).isdisjoint(_variables_of(mean))
        ]

    def _stands_apart(self, mean: Averaged) -> bool:
        """Whether it may be read as a plain mean: no other kind is in it, round it, or over what it averages."""
        operator = mean.args[1:]
        touching = [one for one in self._in_all if operator in one.operators]
        averaged = {one.slot for one in touching if one.slot in self.random}
        elsewhere = [one for one in self._in_all if one.slot in averaged and one.operators]
        return all(set(one.operators) == {operator} for one in (*touching, *elsewhere))


def _variables_of(mean: Averaged) -> frozenset[str]:
    """What its subscript says that it averages over. In E_t, the t is a time."""
    subscript = [use.atom for use in mean.args[1 : 1 + mean.has_subscript] if isinstance(use, Use)]
    return frozenset(name for name in names_of(subscript) if not is_index_name(name))


def _is_usually_random(slot: Slot) -> bool:
    return slot.sort is NUMBER and isinstance(slot.pattern, Name | Index) and head_name(slot.pattern) in ("X", "Y")


def _is_said_fixed(slot: Slot, said_fixed: Collection[str]) -> bool:
    letters = [name for name in names(slot.pattern) if not name.startswith("#")]
    return letters[:1] != [] and all(name in said_fixed for name in letters)

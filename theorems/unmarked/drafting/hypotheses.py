"""The definitions and side conditions of a claim, from the relations and properties that were chosen for it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from lemmata.numerics.formulas.declarations import Simplex
from lemmata.numerics.formulas.tree import Binder, Call, Grouped, Index, Name, Node, Relation, number, walk
from lemmata.theorems.unmarked.affine import affine, with_values
from lemmata.theorems.unmarked.choosing.instances import Instance
from lemmata.theorems.unmarked.drafting.bounds import Bounds
from lemmata.theorems.unmarked.drafting.lowering import FUNCTION, Use, Valued
from lemmata.theorems.unmarked.drafting.slots import Axis, Slot
from lemmata.theorems.unmarked.drafting.sorts import MATRIX, NUMBER, VECTOR
from lemmata.theorems.unmarked.drafting.variables import Variables, entry_of
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    ONE,
    Applied,
    Property,
    Span,
    head_name,
    names,
    names_of,
    relation,
    shown,
)

# These are all in a variable's range.
_SORTS = ("real", "vector", "matrix", "random", "fixed", "finite", "function", "integer")


class Hypotheses:
    """Making them tells `variables` which are defined, which are distributions, and which facts were used."""

    def __init__(self, variables: Variables) -> None:
        self.variables, self.slots, self.randomness = variables, variables.slots, variables.randomness
        givens = [*self._of_properties(), *self._of_gradients()]
        for instance, lowered in variables.relations.items():
            variables.used.add(instance)
            if not self._define(lowered):
                givens.append(variables.resolved(lowered))
        for slot in variables.defined:
            givens += variables.bounds.get(slot, Bounds()).conditions(self._named(slot))
        for slot in variables.simplices:
            givens += _beyond_a_simplex(variables.bounds.get(slot, Bounds())).conditions(self._named(slot))
        self.lets = [(variables.name(slot), variables.resolved(body)) for slot, body in variables.defined.items()]
        self.givens = [*self._of_layouts(), *givens]

    def _named(self, slot: Slot) -> Name:
        return Name(self.variables.name(slot))

    def _define(self, lowered: Node) -> bool:
        """An equation is easier for the searches as a definition, where its left side can be one."""
        if not (isinstance(lowered, Relation) and lowered.operators == ("==",) and isinstance(lowered.args[0], Use)):
            return False
        variables = self.variables
        slot, body = self.slots.of_use[lowered.args[0]][0], lowered.args[1]
        must_be_a_variable = (
            slot.axes
            or variables.is_size(slot)
            or slot in {*variables.entries, *variables.simplices}
            or head_name(slot.pattern) in variables.subjects("integer", "independent", "iid", "psd", "symmetric")
            or (slot in self.randomness.random and any(mean.args[1:] for mean in self.randomness.means))
        )
        is_a_zero_vector = slot.sort is not NUMBER and not self._reached(body)
        if must_be_a_variable or is_a_zero_vector or slot in variables.defined or slot in self._reached(body):
            return False
        variables.defined[slot] = body
        return True

    def _reached(self, body: Node) -> set[Slot]:
        defined, of_use = self.variables.defined, self.slots.of_use
        slots = {of_use[node][0] for node in walk(body) if isinstance(node, Use) and node in of_use}
        return slots.union(*[self._reached(defined[slot]) for slot in slots if slot in defined])

    def _of_layouts(self) -> Iterator[Node]:
        variables = self.variables
        for layout in variables.layouts.values():
            for index in layout.confined:
                variables.assumptions.append(f"{shown(index.node)} <= {shown((layout.size + -layout.shift).node)}")
                yield relation(variables.of_integers(index + layout.shift), "<=", variables.of_integers(layout.size))
            for low in layout.unsure_lows:
                variables.assumptions.append(f"{shown(low.node)} >= {1 - layout.shift}")
                yield relation(variables.of_integers(low + layout.shift), ">=", ONE)

    def _of_properties(self) -> Iterator[Node]:
        variables = self.variables
        for instance, (said, binders) in variables.said.items():
            if instance in variables.constants and (function := variables.function(said.args[0])):
                variables.used.add(instance)
                yield Call((self._named(function), *map(variables.resolved, variables.constants[instance])), said.name)
            elif said.name == "distribution":
                self._take_distribution(instance, said, binders)
            elif condition := self._of_independence(said) or self._of_matrix(said):
                variables.used.add(instance)
                yield condition
            elif said.name not in _SORTS and any(names(slot.pattern) & names(said.args[0]) for slot in self.slots.all):
                variables.unknowns.append(shown(said))

    def _of_gradients(self) -> Iterator[Node]:
        """Whoever writes ∇f takes it to exist."""
        parts = [node for formula in self.randomness.formulas for node in walk(formula)]
        differentiated = {node.args[0] for node in parts if isinstance(node, Valued) and node.is_gradient}
        said = self.variables.subjects("differentiable", "smooth")
        for slot in [slot for slot in self.slots.all if slot.purpose == FUNCTION]:
            if differentiated.intersection(slot.uses) and head_name(slot.pattern) not in said:
                self.variables.assumptions.append(f"differentiable({self.variables.meaning(slot)})")
                yield Call((self._named(slot),), "differentiable")

    def _slots_named(self, subject: Node) -> list[Slot]:
        return [slot for slot in self.slots.all if head_name(slot.pattern) == head_name(subject) is not None]

    def _of_matrix(self, said: Property) -> Node | None:
        found = self.slots.find(Use(said.args[0], MATRIX)) if said.name in ("psd", "symmetric") else None
        if not found or found[0].axes:
            return None
        matrix = self._named(found[0])
        return Call((matrix,), "psd") if said.name == "psd" else relation(matrix, "==", Call((matrix,), "transpose"))

    def _of_independence(self, said: Property) -> Node | None:
        if said.name not in ("independent", "iid", "markov_chain"):
            return None
        if len(said.args) == 1:
            return self._of_a_family(said) or self._of_a_function_of_a_family(said)
        if said.name != "markov_chain" and (grouped := self._of_functions(said)):
            return grouped
        found = [self._random_slot(subject) for subject in said.args]
        parts = tuple(self._named(slot) for slot in found if slot)
        if said.name == "markov_chain":
            return Grouped((parts[0], parts[2], parts[1]), "independent", (2,)) if len(parts) == 3 else None
        if any(names(slot.pattern) & names_of(said.args) for slot in self.randomness.random.difference(found)):
            self.variables.unknowns.append(shown(said))
        return Call(parts, said.name) if len(parts) > 1 else None

    def _of_functions(self, said: Property) -> Node | None:
        """f(X) and g(Y) are independent where X and Y are."""
        groups = [self._functions_of(subject) for subject in said.args]
        groups = [[slot for slot in group if not slot.axes] for group in groups]
        slots = [slot for group in groups for slot in group]
        if len(groups) != 2 or not all(groups) or all(slot.pattern in said.args for slot in slots):
            return None
        self._take_as_functions(slots, said.args)
        self.variables.unknowns.append(shown(said))
        return Grouped(tuple(map(self._named, slots)), "independent", tuple(map(len, groups)))

    def _of_a_function_of_a_family(self, said: Property) -> Node | None:
        """The f(X[i]) are independent where the X[i] are. They have one law only if f has no i of its own."""
        member = said.args[0]
        if not isinstance(member, Index) or len(member.args) != 2:
            return None
        entry = Index((member.args[0], Name("#0")))
        slots = [slot for slot in self._functions_of(entry) if len(slot.axes) == 1]
        if len(slots) != 1:
            return None
        self._take_as_functions(slots, [entry])
        has_own_index = "#0" in names(_without(slots[0].pattern, entry))
        self.variables.unknowns.append(shown(said))
        return Call((self._named(slots[0]),), "independent" if has_own_index else said.name)

    def _functions_of(self, subject: Node) -> list[Slot]:
        """Those that mention it, and nothing else that is said to be random."""
        random = self.variables.lowering.random | {head_name(subject)}
        return [
            slot
            for slot in self.slots.all
            if slot in self.randomness.random and subject in walk(slot.pattern)
            if names(_without(slot.pattern, subject)).isdisjoint(random)
        ]

    def _take_as_functions(self, slots: Sequence[Slot], subjects: Sequence[Node]) -> None:
        letters = names_of(slot.pattern for slot in slots) - names_of(subjects)
        self.variables.assumptions += [f"{letter} is not random" for letter in sorted(letters)]

    def _random_slot(self, subject: Node) -> Slot | None:
        return next(
            (slot for slot in self._slots_named(subject) if slot.pattern == subject and slot in self.randomness.random),
            None,
        )

    def _of_a_family(self, said: Property) -> Node | None:
        """X[1], …, X[n] as one array, or some of them with numbers for subscripts."""
        member = said.args[0]
        slots = [
            slot
            for slot in self._slots_named(member)
            if isinstance(slot.pattern, Index) and len(slot.pattern.args) == len(member.children) == 2
            if slot in self.randomness.random
        ]
        is_one_array = len(slots) == 1 and slots[0].pattern.children[1] == Name("#0")
        are_apart = len(slots) > 1 and all(affine(slot.pattern.children[1]).value is not None for slot in slots)
        return Call(tuple(map(self._named, slots)), said.name) if is_one_array or are_apart else None

    def _take_distribution(self, instance: Instance, said: Property, binders: Sequence[Binder]) -> None:
        law, support = said.args
        rows = {binder.variable: Name(f"#{place}") for place, binder in enumerate(binders)}
        last = Name(f"#{len(rows)}")
        entries = [with_values(entry, rows) for entry in (entry_of(law, last), Applied((law, last)))]
        for slot in self._slots_named(law):
            is_summed = slot.pattern in entries and slot.sort is NUMBER and self._is_whole(slot.axes[-1], support)
            if is_summed or (slot.sort is VECTOR and slot.pattern == with_values(law, rows)):
                self.variables.simplices[slot] = Simplex(1, False)
                self.variables.used.add(instance)
            elif slot.sort is NUMBER and _is_an_entry(slot.pattern, law):
                self.variables.bounds.setdefault(slot, Bounds()).add(">=", Fraction(0), instance)
                self.variables.unknowns.append(shown(said))

    def _is_whole(self, axis: Axis, support: Node) -> bool:
        if axis.where is not None:
            return support in (ANY_SET, axis.where)
        layout = self.variables.layouts[axis]
        ends = Span((number(1 - layout.shift), (layout.size + -layout.shift).node))
        is_summed_whole = any(Span((low.node, high.node)) == ends for low, high in zip(axis.lows, axis.highs))
        return is_summed_whole and support in (ANY_SET, ends)


def _without(node: Node, part: Node) -> Node:
    return ONE if node == part else node.rebuilt(lambda child: _without(child, part))


def _beyond_a_simplex(bounds: Bounds) -> Bounds:
    low, high = bounds.low, bounds.high
    is_high_implied = high is None or high.value > 1 or (high.value == 1 and not high.is_open)
    return Bounds(low if low and low.value > 0 else None, None if is_high_implied else high)


def _is_an_entry(pattern: Node, law: Node) -> bool:
    if isinstance(pattern, Applied):
        return pattern.args[0] == law
    return isinstance(pattern, Index) and pattern.args[:-1] == (law.children or (law,))

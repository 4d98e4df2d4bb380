"""The ranges, definitions and side conditions of a claim, from its atoms and the facts about them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from lemmata.numerics.formulas.declarations import Function, Interval, Simplex, Variable
from lemmata.numerics.formulas.parse import NO_HIGH_END, NO_LOW_END
from lemmata.numerics.formulas.printing import range_text, to_text
from lemmata.numerics.formulas.tree import (
    Array,
    Binder,
    Call,
    Grouped,
    Index,
    Name,
    Node,
    Region,
    Relation,
    number,
    walk,
)
from lemmata.theorems.unmarked.affine import Affine, affine, with_values
from lemmata.theorems.unmarked.bounds import Bounds, as_bound
from lemmata.theorems.unmarked.definedness import Knows
from lemmata.theorems.unmarked.extents import extremes
from lemmata.theorems.unmarked.facts import Kind
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    ONE,
    OTHER_NORM,
    Applied,
    Constant,
    Mean,
    Over,
    Property,
    Span,
    head_name,
    is_atom,
    names,
    relation,
    shown,
)
from lemmata.theorems.unmarked.instances import Instance
from lemmata.theorems.unmarked.layouts import Layout, layout_of
from lemmata.theorems.unmarked.lowering import (
    DIMENSION,
    FUNCTION,
    OUTCOME,
    SIZE,
    Averaged,
    Lowering,
    Misfit,
    Use,
    Valued,
    loop_variable,
    size_of,
)
from lemmata.theorems.unmarked.naming import Namer
from lemmata.theorems.unmarked.randomness import Randomness
from lemmata.theorems.unmarked.sets import INFINITY, MINUS_INFINITY
from lemmata.theorems.unmarked.slots import Axis, Slot, Slots
from lemmata.theorems.unmarked.sorts import MATRIX, NUMBER, VECTOR

FUNCTION_PROPERTIES = frozenset(
    ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "differentiable", "increasing", "decreasing")
)
_SORTS = ("real", "vector", "matrix", "random", "fixed", "finite", "function", "integer")
DIVERGENCES = ("KL", "kl", "D_KL", "TV", "d_TV")


class Variables:
    """`relations` are lowered. `properties` and `written` are not, and the latter has every instance's condition."""

    def __init__(
        self,
        step: Node,
        relations: Mapping[Instance, Node],
        properties: Mapping[Instance, Node],
        written: Mapping[Instance, Node],
        lowering: Lowering,
        drawn: Collection[str],
    ) -> None:
        self.lowering, self.written = lowering, written
        self.said = {instance: _unwrapped(condition) for instance, condition in properties.items()}
        self.used: set[Instance] = set()
        self.assumptions: list[str] = []
        self.unknowns: list[str] = []
        self.relations = {one: lowered for one, lowered in relations.items() if not _is_a_bound(written[one])}
        uses = [node for formula in (step, *self.relations.values()) for node in walk(formula) if isinstance(node, Use)]
        self.slots = Slots(uses, [said for said, _ in self.said.values()])
        self.constants = self._constants_of_properties()
        self.bounds: dict[Slot, Bounds] = {}
        bounds = {one: lowered for one, lowered in relations.items() if one not in self.relations}
        left = [one for one in bounds if not self._fold(one, is_for_arrays=False)]
        self.layouts = {axis: self._layout(axis) for slot in list(self.slots.all) for axis in slot.axes if not axis.where}
        left = [one for one in left if not self._fold(one, is_for_arrays=True)]
        self.relations |= {one: bounds[one] for one in left if self._occurs(bounds[one])}
        formulas = [step, *self.relations.values()]
        self.randomness = Randomness(formulas, self.slots, {*drawn, *self._subjects("random")}, self._fixed_names())
        self.assumptions += [f"{self.meaning(slot)} is not random" for slot in self.randomness.taken_as_fixed]
        self.simplices: dict[Slot, Simplex] = {}
        self.entries: dict[Slot, Slot] = {}
        self.dimension = self._dimension()
        built_in = [name for formula in formulas for node in walk(formula) for name in _built_in_names(node)]
        self.namer, self.names = Namer(built_in), dict[Slot, str]()
        self.loop_variables = {node.variable for one in formulas for node in walk(one) if isinstance(node, Binder)}
        self.defined: dict[Slot, Node] = {}
        for slot in sorted(self.slots.all, key=lambda slot: not isinstance(slot.pattern, Name) or bool(slot.axes)):
            if not isinstance(slot.pattern, Array):
                self._name(slot)

    # What the facts say of the slots.

    def _subjects(self, *kinds: str) -> set[str]:
        return {name for said, _ in self.said.values() if said.name in kinds and (name := head_name(said.args[0]))}

    def _fixed_names(self) -> set[str]:
        """Those said to be constant, the integers, and small letters that are given a range as numbers."""
        ranged = {
            bound[0].name
            for instance, condition in self.written.items()
            if instance.fact.kind is not Kind.RESULT and (bound := as_bound(condition)) and isinstance(bound[0], Name)
        }
        small = {name for name in ranged | self._subjects("real") if name[0].islower() or len(name) > 1}
        return (small | self._subjects("fixed", "integer", "distribution")) - self._subjects("random")

    def _constants_of_properties(self) -> dict[Instance, list[Node]]:
        """The L of each "L-smooth" whose function is applied."""
        constants = {}
        for instance, (said, binders) in self.said.items():
            if said.name in FUNCTION_PROPERTIES and not binders and self._function(said.args[0]):
                try:
                    constants[instance] = [self.lowering.number(part) for part in said.args[1:]]
                except Misfit:
                    continue
                for use in [node for part in constants[instance] for node in walk(part) if isinstance(node, Use)]:
                    self.slots.add(use)
        return constants

    def _function(self, function: Node) -> Slot | None:
        return next((slot for slot in self.slots.all if slot.purpose == FUNCTION and slot.pattern == function), None)

    def _occurs(self, lowered: Node) -> bool:
        """A bound on an atom that nothing else uses says nothing."""
        uses = [node for node in walk(lowered) if isinstance(node, Use) and node.purpose != SIZE]
        if not all(use in self.slots.of_use for use in uses):
            return False
        for use in [node for node in walk(lowered) if isinstance(node, Use)]:
            self.slots.add(use)
        return True

    def _fold(self, instance: Instance, is_for_arrays: bool) -> bool:
        """Make a bound a part of its variable's range, if it is about all of that variable."""
        inner, binders = _unwrapped(self.written[instance])
        bound = as_bound(inner)
        found = bound and self.slots.find(Use(bound[0], NUMBER, binders))
        if not (bound and found) or bool(found[0].axes) != is_for_arrays or not self._covers(*found, binders, instance):
            return False
        self.bounds.setdefault(found[0], Bounds()).add(bound[1], bound[2], instance)
        return True

    def _covers(self, slot: Slot, indices: Sequence[Node], binders: Sequence[Binder], instance: Instance) -> bool:
        if len(set(indices)) < len(indices) or not all(names(index) & {b.variable for b in binders} for index in indices):
            return False
        is_unlimited = not any(isinstance(guard, Relation) for guard in instance.fact.guards)
        for axis, index in zip(slot.axes, indices):
            if axis.where is None and not (is_unlimited and len(instance.fact.general) >= len(indices)):
                layout = self.layouts[axis]
                low, high = (end + layout.shift for end in extremes(affine(index), binders))
                if low.value != 1 or high != layout.size:
                    return False
        return True

    def _integer(self, term: Node) -> Slot:
        return self.slots.add(Use(term, NUMBER, (), SIZE))[0]

    def is_size(self, slot: Slot) -> bool:
        return any(use.purpose == SIZE for use in slot.uses)

    def _layout(self, axis: Axis) -> Layout:
        terms = {term for end in (*axis.lows, *axis.highs, *axis.free) for term in end.weights}
        least = {term: self._least(self._integer(term)) for term in sorted(terms, key=shown)}
        ends = [one.args for one in self.written.values() if isinstance(one, Relation) and one.operators == ("<=",)]
        return layout_of(axis, least, {low: high for low, high in ends if low in terms and names(high)})

    def _least(self, slot: Slot) -> Fraction:
        """An index or a size with no range starts at 1."""
        bounds = self.bounds.setdefault(slot, Bounds())
        if bounds.low is None:
            bounds.add(">=", Fraction(1), None)
            if is_atom(slot.pattern) and slot.pattern != DIMENSION:
                self.assumptions.append(f"{shown(slot.pattern)} is a positive integer")
        return bounds.least_integer

    def _dimension(self) -> Node:
        """One serves for all vectors, since zeros may be added to the shorter. Entries are tied to their vector here."""
        sizes = {size for said, _ in self.said.values() if said.name in ("vector", "matrix") for size in said.args[1:]}
        sizes = {size for size in sizes if isinstance(size, Name) or affine(size).value}
        for vector in [slot for slot in self.slots.all if slot.sort is VECTOR and not slot.axes and not slot.purpose]:
            entry = _entry_of(vector.pattern, Name("#0"))
            for slot in [slot for slot in self.slots.all if slot.pattern == entry and slot.sort is NUMBER]:
                size = self._size(slot.axes[0])
                if sizes <= {size} and (slot.axes[0].where or not self.layouts[slot.axes[0]].shift):
                    self.entries[vector], sizes = slot, {size}
        if len(sizes) > 1 and any(slot.sort is not NUMBER for slot in self.slots.all):
            self.unknowns.append("the dimensions of the vectors")
        return sizes.pop() if len(sizes) == 1 else DIMENSION

    def _size(self, axis: Axis) -> Node:
        return size_of(axis.where).atom if axis.where else self.layouts[axis].size.node

    # From uses to names.

    def _name(self, slot: Slot) -> str:
        slot = self.entries.get(slot, slot)
        if slot not in self.names:
            is_plain = isinstance(slot.pattern, Name) and not slot.axes
            pattern = slot.uses[0].atom if isinstance(slot.pattern, Name) else slot.pattern
            self.names[slot] = self.namer.name(pattern, () if is_plain else self.loop_variables)
        return self.names[slot]

    def meaning(self, slot: Slot) -> str:
        return shown(slot.uses[0].atom)

    def _of_integers(self, value: Affine, bound: Collection[str] = ()) -> Node:
        terms = {
            term if isinstance(term, Name) and term.name in bound else Name(self._name(self._integer(term))): weight
            for term, weight in value.weights.items()
        }
        return Affine(terms, value.constant).node

    def resolved(self, node: Node) -> Node:
        match node:
            case Use():
                return self._of_use(node)
            case Constant(name):
                return Name(name)
            case Valued((function, point), is_gradient):
                function, point = self.resolved(function), self.resolved(point)
                return Call((function, point), "grad") if is_gradient else Call((point,), to_text(function))
            case Averaged((body, *_), kind):
                parts = [self.resolved(part) for part in (body.children if kind == "Cov" else [body])]
                bar = [self.resolved(part) for part in self.randomness.bar(node)]
                return Grouped((*parts, *bar), kind, (len(parts),)) if bar else Call(tuple(parts), kind)
            case Call(args, name):
                return Call(tuple(map(self.resolved, args)), name)
        return node.rebuilt(self.resolved)

    def _of_use(self, use: Use) -> Node:
        if use.atom == DIMENSION:
            return self._of_integers(affine(self.dimension))
        slot, indices = self.slots.add(use)
        sets = {Name(binder.variable): binder for binder in use.binders}
        places = []
        for axis, index in zip(slot.axes, indices):
            if axis.where is None:
                places.append(self._of_integers(affine(index) + self.layouts[axis].shift, [b.name for b in sets]))
            elif index in sets:
                places.append(Name(loop_variable(sets[index])))
            else:
                places.append(Name(self._name(self._place_of(index, axis.where))))
        return Index((Name(self._name(slot)), *places)) if places else Name(self._name(slot))

    def _place_of(self, member: Node, where: Node) -> Slot:
        """The place of a member in its set."""
        self.used.update(one for one, (said, _) in self.said.items() if said == Property((member, where), "in"))
        return self._integer(Index((Name("place"), member, where)))

    # The parts of the claim.

    def lets_and_givens(self) -> tuple[list[tuple[str, Node]], list[Node]]:
        givens = [*self._of_properties()]
        for instance, lowered in self.relations.items():
            self.used.add(instance)
            if not self._define(lowered):
                givens.append(self.resolved(lowered))
        for slot in self.defined:
            givens += self.bounds.get(slot, Bounds()).conditions(Name(self._name(slot)))
        lets = [(self._name(slot), self.resolved(body)) for slot, body in self.defined.items()]
        return lets, [*self._of_layouts(), *givens]

    def _define(self, lowered: Node) -> bool:
        if not (isinstance(lowered, Relation) and lowered.operators == ("==",) and isinstance(lowered.args[0], Use)):
            return False
        slot, body = self.slots.of_use[lowered.args[0]][0], lowered.args[1]
        is_observed = any(mean.args[1:] for mean in self.randomness.means) and slot in self.randomness.random
        is_special = slot.axes or self.is_size(slot) or slot in self.entries or slot in self.simplices or is_observed
        is_described = head_name(slot.pattern) in self._subjects("integer", "independent", "iid", "psd", "symmetric")
        if is_special or is_described or slot in self.defined or slot in self._reached(body) or not any(True for n in walk(body) if isinstance(n, Use)) and slot.sort is not NUMBER:
            return False
        self.defined[slot] = body
        return True

    def _reached(self, body: Node) -> set[Slot]:
        slots = {self.slots.of_use[node][0] for node in walk(body) if isinstance(node, Use) and node in self.slots.of_use}
        return slots.union(*[self._reached(self.defined[slot]) for slot in slots if slot in self.defined])

    def _of_layouts(self) -> Iterator[Node]:
        for layout in self.layouts.values():
            size = self._of_integers(layout.size)
            for index in layout.confined:
                self.assumptions.append(f"{shown(index.node)} <= {shown((layout.size + -layout.shift).node)}")
                yield relation(self._of_integers(index + layout.shift), "<=", size)
            for low in layout.unsure_lows:
                self.assumptions.append(f"{shown(low.node)} >= {1 - layout.shift}")
                yield relation(self._of_integers(low + layout.shift), ">=", ONE)

    def _of_properties(self) -> Iterator[Node]:
        for instance, (said, binders) in self.said.items():
            if instance in self.constants and (function := self._function(said.args[0])):
                self.used.add(instance)
                yield Call((Name(self._name(function)), *map(self.resolved, self.constants[instance])), said.name)
            elif said.name == "distribution":
                self._take_distribution(instance, said, binders)
            elif condition := self._of_independence(said) or self._of_matrix(said):
                self.used.add(instance)
                yield condition
            elif said.name not in _SORTS and self._slots_named(said.args[0]):
                self.unknowns.append(shown(said))
        differentiable = self._subjects("differentiable", "smooth")
        for slot in [slot for slot in self.slots.all if slot.purpose == FUNCTION]:
            is_needed = any(isinstance(n, Valued) and n.is_gradient and n.args[0] in slot.uses for n in self._all_parts())
            if is_needed and head_name(slot.pattern) not in differentiable:
                self.assumptions.append(f"differentiable({self.meaning(slot)})")
                yield Call((Name(self._name(slot)),), "differentiable")

    def _all_parts(self) -> Iterator[Node]:
        return (node for formula in self.randomness.formulas for node in walk(formula))

    def _slots_named(self, subject: Node) -> list[Slot]:
        return [slot for slot in self.slots.all if head_name(slot.pattern) == head_name(subject) is not None]

    def _of_matrix(self, said: Property) -> Node | None:
        found = self.slots.find(Use(said.args[0], MATRIX)) if said.name in ("psd", "symmetric") else None
        if not found or found[0].axes:
            return None
        matrix = Name(self._name(found[0]))
        return Call((matrix,), "psd") if said.name == "psd" else relation(matrix, "==", Call((matrix,), "transpose"))

    def _of_independence(self, said: Property) -> Node | None:
        if said.name not in ("independent", "iid", "markov_chain"):
            return None
        groups = [
            [slot for slot in self._slots_named(subject) if slot in self.randomness.random and type(slot.pattern) is type(subject)]
            for subject in said.args
        ]
        slots = [slot for group in groups for slot in group]
        parts = tuple(Name(self._name(slot)) for slot in slots)
        if len(said.args) == 1 and isinstance(said.args[0], Index):
            if len(slots) == 1:
                return Call(parts, said.name) if len(slots[0].axes) == 1 else None
            are_apart = all(not slot.axes and affine(slot.pattern.children[-1]).value is not None for slot in slots)
            return Call(parts, said.name) if slots and are_apart else None
        if said.name == "markov_chain":
            return Grouped((parts[0], parts[2], parts[1]), "independent", (2,)) if list(map(len, groups)) == [1, 1, 1] else None
        is_plain = len(slots) > 1 and all(len(group) <= 1 for group in groups) and not any(slot.axes for slot in slots)
        return Call(parts, said.name) if is_plain else None

    def _take_distribution(self, instance: Instance, said: Property, binders: Sequence[Binder]) -> None:
        law, support = said.args
        rows = {binder.variable: Name(f"#{place}") for place, binder in enumerate(binders)}
        last = Name(f"#{len(rows)}")
        entries = [with_values(entry, rows) for entry in (_entry_of(law, last), Applied((law, last)))]
        for slot in self._slots_named(law):
            if slot.pattern in entries and slot.sort is NUMBER and self._is_whole(slot.axes[-1], support):
                self.simplices[slot] = Simplex(1, False)
            elif slot.sort is VECTOR and slot.pattern == with_values(law, rows):
                self.simplices[slot] = Simplex(1, False)
            elif slot.sort is NUMBER and slot.pattern.children[:1] in ((law,), law.children[:1]) and slot.pattern != law:
                self.bounds.setdefault(slot, Bounds()).add(">=", Fraction(0), instance)
                self.unknowns.append(shown(said))
                continue
            else:
                continue
            self.used.add(instance)

    def _is_whole(self, axis: Axis, support: Node) -> bool:
        if axis.where is not None:
            return support in (ANY_SET, axis.where)
        layout = self.layouts[axis]
        ends = Span((number(1 - layout.shift), (layout.size + -layout.shift).node))
        is_summed_whole = any(Span((low.node, high.node)) == ends for low, high in zip(axis.lows, axis.highs))
        return is_summed_whole and support in (ANY_SET, ends)

    def narrowed(self, conditions: Callable[[Knows], list[Node]]) -> list[Node]:
        """Those conditions for being defined that the ranges do not show."""
        by_name = {name: slot for slot, name in self.names.items()}

        def knows(name: str, what: str) -> bool:
            slot = by_name.get(name)
            if slot is None:
                return name in ("pi", "E") and what != "integer"
            if what == "integer":
                return self._is_integer(slot)
            return self._bounds_of(slot).shows(what) or (what == ">=" and slot in self.simplices)

        return list(dict.fromkeys(conditions(knows)))

    def _is_integer(self, slot: Slot) -> bool:
        said = [one for one, (said, _) in self.said.items() if said.name == "integer" and said.args[0] in (u.atom for u in slot.uses)]
        self.used.update(said)
        return bool(said) or self.is_size(slot) or slot.purpose == OUTCOME

    def _bounds_of(self, slot: Slot) -> Bounds:
        bounds, pattern = self.bounds.setdefault(slot, Bounds()), slot.pattern
        is_a_chance = isinstance(pattern, Mean) and pattern.kind == "P"
        is_a_size = isinstance(pattern, Call) and pattern.name in (OTHER_NORM, "norm", "abs", "frobenius")
        if self.is_size(slot):
            self._least(slot)
        elif is_a_chance or is_a_size or (isinstance(pattern, Applied) and head_name(pattern) in DIVERGENCES):
            bounds.add(">=", Fraction(0), None)
        if is_a_chance:
            bounds.add("<=", Fraction(1), None)
        return bounds

    def ranges(self) -> list[str]:
        """Sizes first. Giving a range may bring in a size, which then needs its own."""
        texts: dict[Slot, str] = {}
        while waiting := [slot for slot in self.names if slot not in texts and slot not in self.defined]:
            texts |= {slot: range_text(self._declaration(slot)) for slot in waiting}
        for slot in self.names:
            self.used.update(self.bounds.get(slot, Bounds()).sources)
        return [texts[slot] for slot in sorted(texts, key=lambda slot: (not self.is_size(slot), _is_a_place(slot)))]

    def _declaration(self, slot: Slot) -> Variable | Function:
        name = self.names[slot]
        if slot.purpose == FUNCTION:
            return self._of_function(slot, name)
        for axis in slot.axes:
            if axis.where is not None:
                self._take_as_finite(axis.where, f"{shown(axis.where)} is a finite set")
        sizes = [self._of_integers(affine(self._size(axis))) for axis in slot.axes]
        shape = (*sizes, *[self._of_integers(affine(self.dimension))] * slot.sort.value) if slot.sort.value else tuple(sizes)
        is_random = slot in self.randomness.random
        bounds = self._bounds_of(slot)
        if simplex := self.simplices.get(slot) or next((self.simplices.get(v) for v, e in self.entries.items() if e is slot), None):
            return Variable(name, replace(simplex, positive=bounds.shows(">")), shape, is_random)
        if slot.purpose == OUTCOME or _is_a_place(slot):
            return Variable(name, Interval(ONE, self._count_for(slot), True, True, True), shape, is_random)
        return Variable(name, bounds.interval(self._is_integer(slot)), shape, is_random)

    def _count_for(self, slot: Slot) -> Node:
        """How many values a discrete random variable has, or how many places a member of a set."""
        member = slot.uses[0].atom
        sets = [said.args[1] for said, _ in self.said.values() if said.name == "in" and said.args[0] == member]
        where = member.children[2] if _is_a_place(slot) else sets[0] if sets else member
        if slot.purpose == OUTCOME:
            self._take_as_finite(where, f"{shown(member)} takes finitely many values")
        return self._of_integers(affine(size_of(where).atom))

    def _take_as_finite(self, where: Node, assumption: str) -> None:
        said = [one for one, (said, _) in self.said.items() if said == Property((where,), "finite")]
        self.used.update(said)
        if not said:
            self.assumptions.append(assumption)

    def _of_function(self, slot: Slot, name: str) -> Function:
        reals = Interval(NO_LOW_END, NO_HIGH_END, False, False)
        source = reals
        for said in [said for said, _ in self.said.values() if said.name == "function" and said.args[0] == slot.pattern]:
            domain = said.args[1]
            if not isinstance(domain, Region) or names(domain.args[0]) or names(domain.args[1]):
                self.unknowns.append(f"the domain of {name}")
            else:
                low, high = ({MINUS_INFINITY: NO_LOW_END, INFINITY: NO_HIGH_END}.get(end, end) for end in domain.args[:2])
                source = Interval(self.resolved(low), self.resolved(high), domain.low_closed, domain.high_closed)
        sorts = self.lowering.sorts.of_argument(slot.pattern), slot.sort
        shapes = [(self._of_integers(affine(self.dimension)),) if sort is VECTOR else () for sort in sorts]
        return Function(name, Variable(name, source, shapes[0]), Variable(name, reals, shapes[1]))

    def legend(self) -> dict[str, str]:
        """For the names that do not explain themselves."""
        unread = [slot for slot in self.names if self.names[slot].startswith(("u_", "past")) and not is_atom(slot.pattern) or self.names[slot].startswith("u_") and head_name(slot.pattern) != "u"]
        return {self.names[slot]: self.meaning(slot) for slot in unread}


def _unwrapped(condition: Node) -> tuple[Property, tuple[Binder, ...]]:
    binders = []
    while isinstance(condition, Over):
        binders.append(Over((condition.args[0], number(0)), condition.variable, "all"))
        condition = condition.args[1]
    return condition, tuple(binders)  # type: ignore[return-value]


def _is_a_bound(condition: Node) -> bool:
    is_everywhere = isinstance(condition, Over) and condition.kind == "everywhere"
    return not is_everywhere and as_bound(_unwrapped(condition)[0]) is not None


def _is_a_place(slot: Slot) -> bool:
    return isinstance(slot.pattern, Index) and slot.pattern.args[0] == Name("place") and len(slot.pattern.args) == 3


def _entry_of(vector: Node, index: Node) -> Node:
    return Index((*vector.args, index) if isinstance(vector, Index) else (vector, index))


def _built_in_names(node: Node) -> Sequence[str]:
    if isinstance(node, Averaged):
        return [node.kind]
    return [node.name] if isinstance(node, Call | Grouped | Constant) else []

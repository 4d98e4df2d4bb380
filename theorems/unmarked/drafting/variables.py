"""The variables of a claim with their names and ranges, from its atoms and the facts about them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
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
from lemmata.theorems.unmarked.affine import Affine, affine
from lemmata.theorems.unmarked.choosing.extents import extremes
from lemmata.theorems.unmarked.choosing.instances import Instance
from lemmata.theorems.unmarked.choosing.matching import skeleton
from lemmata.theorems.unmarked.drafting.bounds import Bounds, as_bound
from lemmata.theorems.unmarked.drafting.definedness import Known, Knows, strongest
from lemmata.theorems.unmarked.drafting.laws import is_a_divergence, is_an_entropy_at_a_value
from lemmata.theorems.unmarked.drafting.layouts import Layout, layout_of
from lemmata.theorems.unmarked.drafting.lowering import (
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
from lemmata.theorems.unmarked.drafting.naming import Namer
from lemmata.theorems.unmarked.drafting.randomness import Randomness
from lemmata.theorems.unmarked.drafting.slots import Axis, Slot, Slots
from lemmata.theorems.unmarked.drafting.sorts import NUMBER, VECTOR
from lemmata.theorems.unmarked.facts import Fact, Kind
from lemmata.theorems.unmarked.forms import (
    ONE,
    OTHER_NORM,
    Applied,
    Constant,
    Mean,
    Measured,
    Over,
    Position,
    Property,
    head_name,
    is_atom,
    is_bare,
    is_call,
    names,
    names_of,
    plain_range,
    shown,
)
from lemmata.theorems.unmarked.formulas.sets import INFINITY, MINUS_INFINITY

FUNCTION_PROPERTIES = frozenset(
    ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "differentiable", "increasing", "decreasing")
)


class Variables:
    """`relations` are lowered. `properties` and `written` are not, and the latter has every instance's condition.

    `drawn` names the variables that a mean draws. The `counted` sets have to be finite.
    """

    def __init__(
        self,
        step: Node,
        relations: Mapping[Instance, Node],
        properties: Mapping[Instance, Node],
        written: Mapping[Instance, Node],
        lowering: Lowering,
        drawn: Collection[str],
        counted: Collection[Node],
    ) -> None:
        self.lowering, self.written, self.counted = lowering, written, counted
        self.said = {instance: unwrapped(condition) for instance, condition in properties.items()}
        self.used: set[Instance] = set()
        self.assumptions: list[str] = []
        self.unknowns: list[str] = []
        self.relations = {one: lowered for one, lowered in relations.items() if not _is_a_bound(written[one])}
        uses = [node for formula in (step, *self.relations.values()) for node in walk(formula) if isinstance(node, Use)]
        self.slots = Slots(uses, [said for said, _ in self.said.values()], lowering.random)
        self._ends = {use.atom for use in uses if use.purpose == SIZE}
        self.constants = self._constants_of_properties()
        self.bounds: dict[Slot, Bounds] = {}
        bounds = {one: lowered for one, lowered in relations.items() if one not in self.relations}
        left = [one for one in bounds if not self._fold(one, is_for_arrays=False)]
        self.layouts = {
            axis: self._layout(axis) for slot in list(self.slots.all) for axis in slot.axes if not axis.where
        }
        left = [one for one in left if not self._fold(one, is_for_arrays=True)]
        self.relations |= {one: bounds[one] for one in left if self._occurs(bounds[one])}
        self.unknowns += [
            shown(written[one]) for one in left if one not in self.relations and self._is_about_a_slot(one)
        ]
        formulas = [step, *self.relations.values()]
        self.randomness = Randomness(formulas, self.slots, self.subjects("random"), self._fixed_names(), drawn)
        self.assumptions += [f"{self.meaning(slot)} is not random" for slot in self.randomness.taken_as_fixed]
        self.simplices: dict[Slot, Simplex] = {}
        self._ranges_of_outcomes: set[Node] = set()
        self.entries: dict[Slot, Slot] = {}
        self.dimension = self._dimension()
        built_in = [name for formula in formulas for node in walk(formula) for name in _built_in_names(node)]
        self.namer, self.names = Namer(built_in), dict[Slot, str]()
        self.loop_variables = {node.variable for one in formulas for node in walk(one) if isinstance(node, Binder)}
        self.defined: dict[Slot, Node] = {}
        for slot in sorted(self.slots.all, key=lambda slot: not _is_a_letter(slot)):
            if not isinstance(slot.pattern, Array):
                self.name(slot)

    # What the facts say of the slots.

    def subjects(self, *kinds: str) -> set[str]:
        return {name for said, _ in self.said.values() if said.name in kinds and (name := head_name(said.args[0]))}

    def _fixed_names(self) -> set[str]:
        """Those said to be constant, the integers, and small letters that are given a range as numbers."""
        ranged = {
            bound[0].name
            for instance, condition in self.written.items()
            if instance.fact.kind is not Kind.RESULT and (bound := as_bound(condition)) and isinstance(bound[0], Name)
        }
        small = {name for name in ranged | self.subjects("real") if name[0].islower() or len(name) > 1}
        return (small | self.subjects("fixed", "integer", "distribution")) - self.subjects("random")

    def _constants_of_properties(self) -> dict[Instance, list[Node]]:
        """The L of each "L-smooth" whose function is applied."""
        constants = {}
        for instance, (said, binders) in self.said.items():
            if said.name in FUNCTION_PROPERTIES and not binders and self.function(said.args[0]):
                try:
                    constants[instance] = [self.lowering.number(part) for part in said.args[1:]]
                except Misfit:
                    continue
                for use in [node for part in constants[instance] for node in walk(part) if isinstance(node, Use)]:
                    self.slots.add(use)
        return constants

    def function(self, function: Node) -> Slot | None:
        return next((slot for slot in self.slots.all if slot.purpose == FUNCTION and slot.pattern == function), None)

    def _occurs(self, lowered: Node) -> bool:
        """A bound on an atom that nothing else uses says nothing."""
        uses = [node for node in walk(lowered) if isinstance(node, Use) and node.purpose != SIZE]
        if not all(use in self.slots.of_use for use in uses):
            return False
        for use in [node for node in walk(lowered) if isinstance(node, Use)]:
            self.slots.add(use)
        return True

    def _is_about_a_slot(self, instance: Instance) -> bool:
        inner, binders = unwrapped(self.written[instance])
        bound = as_bound(inner)
        if not (bound and binders):
            return False
        return any(skeleton(bound[0]) == skeleton(slot.pattern) for slot in self.slots.all)

    def _fold(self, instance: Instance, is_for_arrays: bool) -> bool:
        """Make a bound a part of its variable's range, if it is about all of that variable."""
        inner, binders = unwrapped(self.written[instance])
        bound = as_bound(inner)
        found = bound and self.slots.find(Use(bound[0], NUMBER, binders))
        if not (bound and found) or bool(found[0].axes) != is_for_arrays or not self._covers(*found, binders, instance):
            return False
        self.bounds.setdefault(found[0], Bounds()).add(bound[1], bound[2], instance)
        return True

    def _covers(self, slot: Slot, indices: Sequence[Node], binders: Sequence[Binder], instance: Instance) -> bool:
        """Each axis needs a variable of its own, which runs from end to end whatever the others are."""
        variables = {binder.variable for binder in binders}
        runs = [affine(index).weights for index in indices]
        if not all(len(run) == 1 and set(run.values()) <= {1, -1} and names_of(run) <= variables for run in runs):
            return False
        if len({term for run in runs for term in run}) < len(runs):
            return False
        if _is_of_every_index(instance.fact, len(indices)):
            return True
        if any(names(binder.args[0]) & variables for binder in binders):
            return False
        for axis, index in zip(slot.axes, indices):
            if axis.where is None:
                layout = self.layouts[axis]
                low, high = (end + layout.shift for end in extremes(affine(index), binders))
                room = (high - layout.size).value
                if low.value is None or low.value > 1 or room is None or room < 0:
                    return False
        return True

    def _integer(self, term: Node) -> Slot:
        return self.slots.add(Use(term, NUMBER, (), SIZE))[0]

    def is_size(self, slot: Slot) -> bool:
        return any(use.purpose == SIZE for use in slot.uses)

    def _layout(self, axis: Axis) -> Layout:
        terms = {term for end in (*axis.lows, *axis.highs, *axis.free) for term in end.weights}
        least = {term: self._least(self._integer(term)) for term in sorted(terms, key=shown)}
        for term in sorted(terms - self._ends, key=shown):
            self._take_as_an_index(self._integer(term))
        ends = [one.args for one in self.written.values() if isinstance(one, Relation) and one.operators == ("<=",)]
        return layout_of(axis, least, {low: high for low, high in ends if low in terms and names(high)})

    def _least(self, slot: Slot) -> Fraction:
        """An index or a size with no range starts at 1."""
        bounds = self.bounds.setdefault(slot, Bounds())
        if bounds.low is None:
            bounds.add(">=", Fraction(1), None)
        return bounds.least_integer

    def _take_as_an_index(self, slot: Slot) -> None:
        """One that ends no sum may have been meant as 0, or as a real number."""
        low = self.bounds[slot].low
        if not (low and low.source):
            self.assumptions.append(f"{shown(slot.pattern)} is a positive integer")
        elif head_name(slot.pattern) not in self.subjects("integer"):
            self.assumptions.append(f"{shown(slot.pattern)} is an integer")

    def _dimension(self) -> Node:
        """One serves for all vectors, as zeros may be added to the shorter. Also ties entries to their vector."""
        sizes = {size for said, _ in self.said.values() if said.name in ("vector", "matrix") for size in said.args[1:]}
        sizes = {size for size in sizes if isinstance(size, Name) or affine(size).value}
        for vector in [slot for slot in self.slots.all if slot.sort is VECTOR and not slot.axes and not slot.purpose]:
            entries = entry_of(vector.pattern, Name("#0")), Applied((vector.pattern, Name("#0")))
            for slot in [slot for slot in self.slots.all if slot.pattern in entries and slot.sort is NUMBER]:
                size = self._size(slot.axes[0])
                if sizes <= {size} and (slot.axes[0].where or not self.layouts[slot.axes[0]].shift):
                    self.entries[vector], sizes = slot, {size}
                    if not self.lowering.sorts.is_declared(vector.pattern):
                        self.assumptions.append(
                            f"the {self.meaning(slot)} are all the entries of {self.meaning(vector)}"
                        )
                    if self.randomness.random & {vector, slot}:
                        self.randomness.random |= {vector, slot}
        if len(sizes) > 1 and any(slot.sort is not NUMBER for slot in self.slots.all):
            self.unknowns.append("the dimensions of the vectors")
        if len(sizes) == 1 and any(_is_a_value(slot, sizes) for slot in self.slots.all):
            self._take_as_of_size(*sizes)
        return sizes.pop() if len(sizes) == 1 else DIMENSION

    def _take_as_of_size(self, size: Node) -> None:
        for slot in self.slots.all:
            is_declared = self.lowering.sorts.is_declared(slot.pattern) or slot in self.entries
            if slot.sort is VECTOR and isinstance(slot.pattern, Name | Index) and not is_declared:
                self.assumptions.append(f"{self.meaning(slot)} has {shown(size)} entries")

    def _size(self, axis: Axis) -> Node:
        return size_of(axis.where).atom if axis.where else self.layouts[axis].size.node

    # From uses to names.

    def name(self, slot: Slot) -> str:
        slot = self.entries.get(slot, slot)
        if slot not in self.names:
            is_plain = _is_a_letter(slot) or (_is_a_place(slot) and isinstance(slot.pattern.children[0], Name))
            pattern = slot.uses[0].atom if isinstance(slot.pattern, Name) else slot.pattern
            self.names[slot] = self.namer.name(pattern, () if is_plain else self.loop_variables)
        return self.names[slot]

    def meaning(self, slot: Slot) -> str:
        return shown(slot.uses[0].atom)

    def of_integers(self, value: Affine, bound: Collection[str] = ()) -> Node:
        terms: dict[Node, Fraction] = {
            term if isinstance(term, Name) and term.name in bound else Name(self.name(self._integer(term))): weight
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
                self.assumptions += [
                    f"{self.meaning(slot)} is known in the mean {shown(subscript)}"
                    for slot, subscript in self.randomness.taken_as_known(node)
                ]
                parts = [self.resolved(part) for part in (body.children if kind == "Cov" else [body])]
                bar = [self.resolved(part) for part in self.randomness.bar(node)]
                return Grouped((*parts, *bar), kind, (len(parts),)) if bar else Call(tuple(parts), kind)
            case Call(args, name):
                return Call(tuple(map(self.resolved, args)), name)
        return node.rebuilt(self.resolved)

    def _of_use(self, use: Use) -> Node:
        if use.atom == DIMENSION:
            return self.of_integers(affine(self.dimension))
        slot, indices = self.slots.add(use)
        sets: dict[Node, Binder] = {Name(binder.variable): binder for binder in use.binders}
        places = []
        for axis, index in zip(slot.axes, indices):
            if axis.where is None:
                places.append(
                    self.of_integers(affine(index) + self.layouts[axis].shift, [one.variable for one in use.binders])
                )
            elif index in sets:
                places.append(Name(loop_variable(sets[index])))
            else:
                places.append(Name(self.name(self._place_of(index, axis.where))))
        return Index((Name(self.name(slot)), *places)) if places else Name(self.name(slot))

    def _place_of(self, member: Node, where: Node) -> Slot:
        """The place of a member in its set."""
        self.used.update(one for one, (said, _) in self.said.items() if said == Property((member, where), "in"))
        return self._integer(Position((member, where)))

    # The ranges.

    def narrowed(self, conditions: Callable[[Knows], list[Node]]) -> list[Node]:
        """Those conditions for being defined that the ranges do not show."""
        by_name = {name: slot for slot, name in self.names.items()}

        def knows(name: str) -> Known:
            slot, bounds = by_name.get(name), Bounds()
            if slot is None:
                if name in ("pi", "E"):
                    bounds.add(">", Fraction(2), None)
                return Known(bounds)
            bounds = replace(self._bounds_of(slot))
            if slot in self.simplices:
                bounds.add(">=", Fraction(0), None)
            return Known(bounds, self._is_integer(slot), slot in self.simplices)

        return strongest(conditions(knows))

    def _is_integer(self, slot: Slot) -> bool:
        said = [
            one
            for one, (said, _) in self.said.items()
            if said.name == "integer" and said.args[0] in (u.atom for u in slot.uses)
        ]
        self.used.update(said)
        return bool(said) or self.is_size(slot) or slot.purpose == OUTCOME

    def _bounds_of(self, slot: Slot) -> Bounds:
        bounds, pattern = self.bounds.setdefault(slot, Bounds()), slot.pattern
        is_a_chance = isinstance(pattern, Mean) and pattern.kind == "P"
        is_a_size = isinstance(pattern, Call) and pattern.name in (OTHER_NORM, "norm", "abs", "frobenius")
        if self.is_size(slot):
            self._least(slot)
        elif is_a_chance or is_a_size:
            bounds.add(">=", Fraction(0), None)
        elif is_a_divergence(pattern) or is_an_entropy_at_a_value(pattern):
            bounds.add(">=", Fraction(0), None)
            self.assumptions.append(f"{self.meaning(slot)} >= 0")
        if is_a_chance:
            bounds.add("<=", Fraction(1), None)
        return bounds

    def ranges(self) -> list[str]:
        """Sizes first. Giving a range may bring in a size, which then needs its own."""
        texts: dict[Slot, str] = {}
        while waiting := [slot for slot in self.names if slot not in texts and slot not in self.defined]:
            texts |= {slot: plain_range(range_text(self._declaration(slot))) for slot in waiting}
        for slot in self.names:
            self.used.update(self.bounds.get(slot, Bounds()).sources)
        return [texts[slot] for slot in sorted(texts, key=lambda slot: (not self.is_size(slot), _is_a_place(slot)))]

    def _declaration(self, slot: Slot) -> Variable | Function:
        name = self.names[slot]
        if slot.purpose == FUNCTION:
            return self._of_function(slot, name)
        if self.is_size(slot) and is_call(slot.pattern, "abs"):
            self._take_as_a_set(slot.pattern.args[0])
        sizes = [self.of_integers(affine(self._size(axis))) for axis in slot.axes]
        shape = (
            (*sizes, *[self.of_integers(affine(self.dimension))] * slot.sort.value) if slot.sort.value else tuple(sizes)
        )
        is_random = slot in self.randomness.random
        bounds = self._bounds_of(slot)
        if simplex := self.simplices.get(slot) or next(
            (self.simplices.get(v) for v, e in self.entries.items() if e is slot), None
        ):
            return Variable(name, replace(simplex, positive=bounds.shows(">")), shape, is_random)
        if slot.purpose == OUTCOME or _is_a_place(slot):
            return Variable(name, Interval(ONE, self._count_for(slot), True, True, True), shape, is_random)
        return Variable(name, bounds.interval(self._is_integer(slot)), shape, is_random)

    def _count_for(self, slot: Slot) -> Node:
        """How many values a discrete random variable has, or how many places a member of a set."""
        member = slot.uses[0].atom
        sets = [said.args[1] for said, _ in self.said.values() if said.name == "in" and said.args[0] == member]
        where = member.children[1] if _is_a_place(slot) else sets[0] if sets else member
        if slot.purpose == OUTCOME:
            self._ranges_of_outcomes.add(where)
            self._take_as_finite(where, f"{shown(member)} takes finitely many values")
        return self.of_integers(affine(size_of(where).atom))

    def _take_as_a_set(self, where: Node) -> None:
        """Finitely many points stand for any set, as far as attained extrema and finite integrals can tell."""
        if isinstance(where, Measured):
            self.assumptions.append("the integrals converge absolutely")
        elif where in self.counted:
            self._take_as_finite(where, f"the set {_named_set(where)} is finite and not empty")
        elif where not in self._ranges_of_outcomes:
            self._take_as_finite(where, f"the extrema over {shown(where)} are attained")

    def _take_as_finite(self, where: Node, assumption: str) -> None:
        said = [one for one, (said, _) in self.said.items() if said == Property((where,), "finite")]
        self.used.update(said)
        if not said:
            self.assumptions.append(assumption)

    def _of_function(self, slot: Slot, name: str) -> Function:
        reals = Interval(NO_LOW_END, NO_HIGH_END, False, False)
        source = reals
        for said in [
            said for said, _ in self.said.values() if said.name == "function" and said.args[0] == slot.pattern
        ]:
            domain = said.args[1]
            if not isinstance(domain, Region) or names(domain.args[0]) or names(domain.args[1]):
                self.unknowns.append(f"the domain of {name}")
            else:
                low, high = (
                    {MINUS_INFINITY: NO_LOW_END, INFINITY: NO_HIGH_END}.get(end, end) for end in domain.args[:2]
                )
                source = Interval(self.resolved(low), self.resolved(high), domain.low_closed, domain.high_closed)
        sorts = self.lowering.sorts.of_argument(slot.pattern), slot.sort
        shapes = [(self.of_integers(affine(self.dimension)),) if sort is VECTOR else () for sort in sorts]
        return Function(name, Variable(name, source, shapes[0]), Variable(name, reals, shapes[1]))

    def legend(self) -> dict[str, str]:
        """For the names that do not explain themselves."""
        return {name: self.meaning(slot) for slot, name in self.names.items() if name in self.namer.made_up}


def unwrapped(condition: Node) -> tuple[Property, tuple[Binder, ...]]:
    binders = []
    while isinstance(condition, Over) and condition.kind in ("all", "everywhere") and len(condition.args) == 2:
        binders.append(Over((condition.args[0], number(0)), condition.variable, "all"))
        condition = condition.args[1]
    return condition, tuple(binders)  # type: ignore[return-value]


def _is_a_bound(condition: Node) -> bool:
    is_everywhere = any(isinstance(node, Over) and node.kind == "everywhere" for node in walk(condition))
    return not is_everywhere and as_bound(unwrapped(condition)[0]) is not None


def _is_of_every_index(fact: Fact, count: int) -> bool:
    """As "x[t] ≥ 0 for all t" is, and "x[t + 1] ≥ 0 for all t" is not."""
    if len(fact.general) < count or any(isinstance(guard, Relation) for guard in fact.guards):
        return False
    parts = [part for node in walk(fact.condition) if isinstance(node, Index | Applied) for part in node.args[1:]]
    return all(is_atom(part) for part in parts if names(part) & fact.general)


def _is_a_place(slot: Slot) -> bool:
    return isinstance(slot.pattern, Position)


def _is_a_letter(slot: Slot) -> bool:
    """One of the paper's, which keeps its name."""
    return isinstance(slot.pattern, Name) and not slot.pattern.name.startswith("#")


def _is_a_value(slot: Slot, sizes: Collection[Node]) -> bool:
    return slot.pattern in sizes and any(use.purpose != SIZE for use in slot.uses)


def _named_set(where: Node) -> str:
    return f"of {shown(where)}" if is_bare(where) else shown(where)


def entry_of(vector: Node, index: Node) -> Node:
    return Index((*vector.args, index) if isinstance(vector, Index) else (vector, index))


def _built_in_names(node: Node) -> Sequence[str]:
    if isinstance(node, Averaged):
        return [node.kind]
    return [node.name] if isinstance(node, Call | Grouped | Constant) else []

"""A fact at the values that occur in a step."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import islice

from lemmata.numerics.formulas.tree import Binder, Call, Grouped, Name, Node, Operation, Relation, substitute, walk
from lemmata.theorems.unmarked.affine import Affine, affine, with_values
from lemmata.theorems.unmarked.choosing.extents import extremes
from lemmata.theorems.unmarked.choosing.matching import Values, blanked, match, skeleton
from lemmata.theorems.unmarked.facts import Fact, indices_in, is_index_name
from lemmata.theorems.unmarked.forms import (
    CACHED_NODES,
    Mean,
    Over,
    Place,
    Property,
    atoms,
    factors_of,
    is_atom,
    joined,
    names,
    names_of,
    places,
    shown,
)

_MOST_TRIED = 60


class _Guard(Enum):
    MET = auto()
    PRESUMED = auto()
    FOR_THE_PROVER = auto()
    BROKEN = auto()


@dataclass(frozen=True)
class Instance:
    """`binders` are those of the step whose variables it uses. It holds at each of their values.

    `presumed` has the fact's guards of which the paper says nothing at these values, such as that y is in its set.
    """

    fact: Fact
    body: Node
    binders: tuple[Binder, ...] = ()
    presumed: tuple[Node, ...] = ()

    @property
    def text(self) -> str:
        match self.condition:
            case Operation((Operation((guard,), "not"), consequence), "or"):
                return f"{shown(consequence)} if {shown(guard)}"
        return shown(self.condition)

    @cached_property
    def condition(self) -> Node:
        condition = self.body
        for binder in reversed(self.binders):
            kind = "surely" if isinstance(binder, Over) and binder.kind == "E" else "all"
            condition = Over((binder.args[0], condition), binder.variable, kind)
        return condition

    @cached_property
    def key(self) -> tuple[Node, ...]:
        """The same whatever its indices are called."""
        renamed = {binder.variable: Name(f"#{place}") for place, binder in enumerate(self.binders)}
        return tuple(substitute(part, renamed) for part in (self.body, *[one.args[0] for one in self.binders]))


class Pool:
    """The parts of a step, and of the facts that have joined it."""

    def __init__(self, formulas: Iterable[Node] = ()) -> None:
        self.atoms: dict[Place, None] = {}
        self.parts: dict[Place, None] = {}
        self.names: set[str] = set()
        self._keys: set[Node] = set()
        self._skeletons: set[Node] = set()
        self._bound_skeletons: set[Node] = set()
        self._pairings: set[frozenset[Node]] = set()
        for formula in formulas:
            self.add(formula)

    def add(self, formula: Node) -> None:
        self.names |= names(formula)
        for place in map(_trimmed, atoms(formula, True)):
            self.atoms[place] = None
            self._keys.add(blanked(place.node, place.bound))
            self._skeletons.add(skeleton(place.node))
            if place.bound:
                self._bound_skeletons.add(skeleton(place.node))
        compounds = [place for place in places(formula) if place.node.children and not is_atom(place.node)]
        self.parts |= dict.fromkeys(map(_trimmed, compounds))
        self._pairings |= _pairings(formula)

    def has(self, place: Place) -> bool:
        return self.distance(place) == 0 if is_atom(place.node) else any(part.node == place.node for part in self.parts)

    def distance(self, place: Place) -> float:
        """0 for an atom that it has, and 1 for a new one. Another entry of a sequence under a sum is nearly there."""
        if blanked(place.node, place.bound) in self._keys:
            return 0
        return 0.1 if skeleton(place.node) in (self._skeletons if place.bound else self._bound_skeletons) else 1

    def novelty(self, condition: Node) -> float:
        distances = {blanked(place.node, place.bound): self.distance(place) for place in atoms(condition)}
        return sum(distances.values())

    def strangeness(self, condition: Node) -> tuple[float, int]:
        """Of two that bring in as much, the one whose products are nearer to those here is the likelier."""
        return self.novelty(condition), len(_pairings(condition) - self._pairings)


@lru_cache(CACHED_NODES)
def _pairings(formula: Node) -> frozenset[frozenset[Node]]:
    """The atoms of each norm, and of each product that has a difference in it, apart from its plain coefficients."""
    found = []
    for node in walk(formula):
        if isinstance(node, Call) and node.name in ("norm", "dot"):
            found.append(frozenset(place.node for place in atoms(node)))
        elif isinstance(node, Operation) and node.operator == "*":
            factors = [
                factor for factor in factors_of(node) if isinstance(factor, Call) or len(affine(factor).weights) > 1
            ]
            found.append(frozenset(place.node for factor in factors for place in atoms(factor)))
    return frozenset(found) - {frozenset()}


def _trimmed(place: Place) -> Place:
    """With only the binders that it needs. Their bodies are dropped, so that equal places compare equal."""
    return Place(place.node, _needed(names(place.node), place.binders))


def _needed(mentioned: frozenset[str], binders: Sequence[Binder]) -> tuple[Binder, ...]:
    kept: list[Binder] = []
    for binder in reversed(binders):
        if binder.variable in mentioned:
            mentioned = (mentioned - {binder.variable}) | names_of(binder.args[: binder.outer])
            kept.append(_bare(binder) if isinstance(binder, Over) else binder)
    return tuple(reversed(kept))


def _bare(binder: Over) -> Over:
    return Over((binder.args[0], Name("#")), binder.variable, "E" if binder.kind == "E" else "all")


def instances(fact: Fact, pool: Pool, known: Collection[Node]) -> list[Instance]:
    """`known` has the conditions of the scope, which meet a guard that is the same."""
    assignments = islice(_assignments(fact, pool), _MOST_TRIED) if fact.general else [({}, ())]
    made = (_instance(fact, values, binders, known) for values, binders in assignments)
    return list(dict.fromkeys(filter(None, made)))


def _assignments(fact: Fact, pool: Pool) -> Iterator[tuple[Values, tuple[Binder, ...]]]:
    condition, general = fact.condition, fact.general
    wholes = [part for part in _large_parts(condition) if names(part) & general]
    triggers = list(dict.fromkeys(_triggers(condition, general)))
    # Integers come from subscripts, and never from an arbitrary term.
    counters = indices_in(condition) & general

    def extended(
        values: Values, binders: tuple[Binder, ...], rest: Sequence[Node]
    ) -> Iterator[tuple[Values, tuple[Binder, ...]]]:
        open_ = [trigger for trigger in rest if (names(trigger) & general) - values.keys()]
        if not open_:
            yield values, binders
            return
        is_matched = False
        for place in pool.atoms:
            more = match(open_[0], place.node, general, values)
            if more is not None and _agree(binders, place.binders) and _are_indices(more, counters):
                is_matched = True
                yield from extended(more, tuple(dict.fromkeys((*binders, *place.binders))), open_[1:])
        if not is_matched or len(general) == 1:
            yield from extended(values, binders, open_[1:])

    for whole in wholes:
        for place in pool.parts:
            if (values := match(whole, place.node, general)) is not None and _are_indices(values, counters):
                yield from extended(values, place.binders, triggers)
    for values, binders in extended({}, (), triggers):
        if general - values.keys() <= pool.names:
            yield values, binders


def _large_parts(condition: Node) -> Iterator[Node]:
    """Its sides, and the means and calls in them."""
    for place in places(condition):
        is_side = any(place.node is side for side in condition.children)
        is_large = is_side or isinstance(place.node, Mean | Call | Over | Grouped)
        if is_large and not place.binders and place.node is not condition and not is_atom(place.node):
            yield place.node


def _triggers(condition: Node, general: frozenset[str]) -> Iterator[Node]:
    if isinstance(condition, Property):
        yield from [part for part in condition.args[:1] if not isinstance(part, Name)]
        return
    for place in atoms(condition, True):
        if not isinstance(place.node, Name) and names(place.node) & general and not place.bound:
            yield place.node


def _agree(binders: Sequence[Binder], others: Sequence[Binder]) -> bool:
    return all(one == other or one.variable != other.variable for one in binders for other in others)


def _are_indices(values: Values, counters: Collection[str]) -> bool:
    """x[t] says nothing of x[S]."""
    terms = [term for name, value in values.items() if name in counters for term in affine(value).weights]
    return all(not isinstance(term, Name) or may_count(term.name) for term in terms)


def may_count(name: str) -> bool:
    return is_index_name(name.partition("_")[0].lower()) or name in ("d", "b", "B", "h", "H", "u", "v")


def _instance(fact: Fact, values: Values, binders: tuple[Binder, ...], known: Collection[Node]) -> Instance | None:
    body = with_values(fact.condition, values)
    binders = _needed(names_of(values.values()), binders)
    captured = {binder.variable for binder in binders} & (names(fact.condition) - values.keys())
    if captured or not all(isinstance(binder, Over) for binder in binders):
        return None
    if isinstance(body, Relation) and body.args[0] == body.args[-1]:
        return None
    points = [value for name, value in values.items() if not is_index_name(name)]
    if len(set(points)) < len(points) and not fact.defined:
        return None
    counters = indices_in(fact.condition) & fact.general
    guards: dict[_Guard, list[Node]] = {state: [] for state in _Guard}
    for guard in fact.guards:
        at_values = with_values(guard, values)
        guards[_state_of(guard, at_values, binders, counters, known)].append(at_values)
    if guards[_Guard.BROKEN]:
        return None
    if open_guards := guards[_Guard.FOR_THE_PROVER]:
        if not isinstance(body, Relation):
            return None
        body = Operation((Operation((joined("and", open_guards),), "not"), body), "or")
    return Instance(fact, body, binders, tuple(guards[_Guard.PRESUMED]))


def _state_of(
    guard: Node, at_values: Node, binders: Sequence[Binder], counters: frozenset[str], known: Collection[Node]
) -> _Guard:
    """Where nothing says otherwise, a free index is presumed to be in its range, and a point in its set."""
    if at_values in known:
        return _Guard.MET
    is_on_an_index = any(isinstance(side, Name) and side.name in counters for side in guard.children)
    if isinstance(at_values, Property) and at_values.name == "in":
        member, where = at_values.args
        if sets := [binder.args[0] for binder in binders if Name(binder.variable) == member]:
            return _Guard.MET if sets == [where] else _Guard.BROKEN
        if any(isinstance(one, Property) and one.name == "in" and one.args[0] == member for one in known):
            return _Guard.BROKEN  # The paper puts it in another set.
        return _Guard.PRESUMED if not is_on_an_index or at_values == guard else _Guard.BROKEN
    if isinstance(at_values, Property) and at_values.name == "integer":
        value = affine(at_values.args[0])
        is_whole = value.is_whole and all(isinstance(term, Name) and may_count(term.name) for term in value.weights)
        return _Guard.MET if is_whole else _Guard.BROKEN
    if isinstance(at_values, Property) and at_values.name in ("vector", "matrix", "real"):
        return _Guard.MET
    if not isinstance(guard, Relation):
        return _Guard.PRESUMED
    if not is_on_an_index or guard.operators[0] in ("==", "!="):
        return _Guard.FOR_THE_PROVER
    assert isinstance(at_values, Relation)
    least = _with_stated_least(extremes(_slack(at_values), binders)[0], known).value
    if least is None:
        indices = {Name(counter) for counter in counters}
        index = next(value for side, value in zip(guard.args, at_values.args) if side in indices)
        return _Guard.PRESUMED if _may_be_presumed(at_values, index, binders, known) else _Guard.FOR_THE_PROVER
    return _Guard.MET if least > 0 or (least == 0 and guard.operators[0][1:] == "=") else _Guard.BROKEN


def _may_be_presumed(guard: Relation, index: Node, binders: Sequence[Binder], known: Collection[Node]) -> bool:
    """Only of an index that the paper leaves free in that direction, or keeps within the guard."""
    slack = extremes(_slack(guard), binders)[0]
    falling = [term for term, weight in slack.weights.items() if weight < 0]
    if len(falling) == len(slack.weights):
        return False  # As in 1 ≥ N.
    if binders and not all(isinstance(term, Name) and _runs(term.name) for term in falling):
        return False  # As in i ≤ k, under a sum that ends at n.
    relations = [one for one in known if isinstance(one, Relation) and len(one.args) == 2]
    stated = [(_slack(one), one.operators[0]) for one in relations if one.operators != ("!=",)]
    stated += [(gap * -1, operator) for gap, operator in stated if operator == "=="]
    for gap, operator in stated:
        spare = (slack - gap).value
        if spare is not None and (spare > 0 or (spare == 0 and ("=" in guard.operators[0] or "=" not in operator))):
            return True
    counters = [term for term in affine(index).weights if isinstance(term, Name) and _runs(term.name)]
    return not any(
        (slack + gap).value is not None
        or any(slack.weights.get(term, 0) * gap.weights.get(term, 0) > 0 for term in counters)
        for gap, _ in stated
    )


def _runs(name: str) -> bool:
    """As i and t do, while m and n are ends."""
    return is_index_name(name) and name not in ("m", "n")


def _slack(relation: Relation) -> Affine:
    left, right = map(affine, relation.children)
    return left - right if relation.operators[0][0] == ">" else right - left


def _with_stated_least(value: Affine, known: Collection[Node]) -> Affine:
    """With 1 for t, if the paper says that t ≥ 1."""
    for term, weight in value.weights.items():
        ends = [
            affine(one.args[1]).value
            for one in known
            if isinstance(one, Relation) and one.args[0] == term and one.operators == (">=",)
        ]
        if weight > 0 and (numbers := [end for end in ends if end is not None]):
            value += (Affine({}, max(numbers)) - affine(term)) * weight
    return value

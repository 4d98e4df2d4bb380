"""Hypotheses that authors often leave out, to try on a step that fails."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Relation, number, walk
from lemmata.theorems.unmarked.choosing.instances import Instance, Pool
from lemmata.theorems.unmarked.choosing.selection import Selection
from lemmata.theorems.unmarked.drafting.bounds import as_bound
from lemmata.theorems.unmarked.facts import Fact, Kind, is_definition
from lemmata.theorems.unmarked.forms import (
    EVENT,
    ONE,
    ZERO,
    Mean,
    Place,
    Property,
    atoms,
    head_name,
    names,
    relation,
    shown,
)

_MOST_REPAIRS = 8


@dataclass(frozen=True)
class Repair:
    """With `gives_a_first_range`, the paper gives its symbols none, and may take this one for granted."""

    parts: tuple[Instance, ...]
    gives_a_first_range: bool = False

    @property
    def text(self) -> str:
        return " and ".join(shown(part.body) for part in self.parts)

    @property
    def subject(self) -> str:
        return ", ".join(shown(part.body.children[0]) for part in self.parts)

    @property
    def comment(self) -> str | None:
        """The clauses that say it, where its symbols are plain names."""
        bodies = [part.body for part in self.parts]
        if not all(isinstance(body, Relation) and isinstance(body.args[0], Name) for body in bodies):
            return None
        if any(part.binders for part in self.parts):
            return None
        # A range would replace what is known, such as that a size is an integer.
        signs = [body for body in bodies if self.gives_a_first_range and body.children[1] == ZERO]
        return "; ".join(f"{'for' if body in signs else 'given'} {shown(body)}" for body in bodies)

    def without(self, part: Instance) -> Repair:
        return replace(self, parts=tuple(other for other in self.parts if other is not part))

    def applied_to(self, selection: Selection) -> Selection:
        return replace(selection, instances=(*selection.instances, *self.parts))


def repairs(step: Node, selection: Selection, only_signs: bool) -> list[Repair]:
    """The likeliest first."""
    bounds = {(bound[0], *bound[1:]) for one in selection.instances if (bound := as_bound(one.body))}
    said = [one for one in selection.instances if one.fact.kind is not Kind.USE]
    described = {head_name(place.node) for one in said for place in atoms(one.condition)}
    ranged = {atom for atom, _, _ in bounds} | {
        place.node for place in atoms(step) if head_name(place.node) in described
    }
    is_inequality = isinstance(step, Relation) and step.operators != ("==",)
    places = _numbers_in(step, selection)
    unranged = [_bound(place, ">", ZERO) for place in places if place.node not in ranged]
    signs = [Repair(tuple(unranged), gives_a_first_range=True)] if unranged else []
    if only_signs:
        return signs if is_inequality else []
    others = [*_of_sizes(step, selection), *_of_independence(step)]
    return [*signs, *others, *(_of_ranges(places, bounds, ranged) if is_inequality else ())][:_MOST_REPAIRS]


def _numbers_in(step: Node, selection: Selection) -> list[Place]:
    """Its atoms, but for the arguments of functions, events, and what is said to be a vector or a matrix."""
    said = [one.body for one in selection.instances if isinstance(one.body, Property)]
    others = {one.args[0] for one in said if one.name in ("vector", "matrix")}
    # An equation may leave a bound on one of its atoms only a single point.
    equations = [
        one.body for one in selection.instances if isinstance(one.body, Relation) and "==" in one.body.operators
    ]
    others |= {place.node for equation in equations if not is_definition(equation) for place in atoms(equation)}
    others |= {node.args[0] for node in walk(step) if isinstance(node, Call) and node.name == EVENT}
    numbers = {place.node for place in atoms(step)} - others
    return [place for place in Pool([step]).atoms if place.node in numbers]


def _of_sizes(step: Node, selection: Selection) -> Iterator[Repair]:
    """A paper that gives the end of a sum no range may not mean the very shortest sums."""
    bounded = [(one.fact.kind, bound[0]) for one in selection.instances if (bound := as_bound(one.body))]
    stated = {atom for kind, atom in bounded if kind is not Kind.USE}
    sizes = dict.fromkeys(atom for _, atom in bounded if atom not in stated and names(atom) <= names(step))
    for least in (2, 3) if sizes else ():
        yield Repair(tuple(_bound(Place(size), ">=", number(least)) for size in sizes), gives_a_first_range=True)


def _instance(condition: Node, place: Place | None = None) -> Instance:
    return Instance(
        Fact(condition, "", general=place.bound if place else frozenset()), condition, place.binders if place else ()
    )


def _bound(place: Place, operator: str, end: Node) -> Instance:
    return _instance(relation(place.node, operator, end), place)


def _of_ranges(places: list[Place], bounds: set[tuple[Node, str, Fraction]], ranged: set[Node]) -> Iterator[Repair]:
    for operator, end, value in ((">=", ZERO, 0), ("<=", ONE, 1), (">=", ONE, 1)):
        for place in places:
            # One that meets an end of the range is either there already, or leaves a single point.
            if not any(atom == place.node and at == value for atom, _, at in bounds):
                yield Repair((_bound(place, operator, end),), gives_a_first_range=place.node not in ranged)


def _of_independence(step: Node) -> Iterator[Repair]:
    averaged = dict.fromkeys(
        place.node for mean in walk(step) if isinstance(mean, Mean) for place in atoms(mean.args[0])
    )
    families = {atom.args[0]: atom for atom in averaged if isinstance(atom, Index)}
    capitals = [atom for atom in averaged if isinstance(atom, Name) and atom.name[0].isupper()]
    for subjects in [*[(family,) for family in families.values() if names(family)], *combinations(capitals, 2)]:
        yield Repair((_instance(Property(subjects, "independent")),))

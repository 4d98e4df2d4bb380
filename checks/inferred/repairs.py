"""Hypotheses that authors often leave out, to try on a step that fails."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations

from lemmata.numerics.formulas.tree import Index, Name, Node, Relation, walk
from lemmata.theorems.unmarked.choosing.instances import Instance, Pool
from lemmata.theorems.unmarked.choosing.selection import Selection
from lemmata.theorems.unmarked.drafting.bounds import as_bound
from lemmata.theorems.unmarked.facts import Fact
from lemmata.theorems.unmarked.forms import ONE, ZERO, Mean, Place, Property, atoms, names, relation, shown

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
        keyword = "for" if self.gives_a_first_range else "given"
        return "; ".join(f"{keyword} {shown(body)}" for body in bodies)

    def without(self, part: Instance) -> Repair:
        return replace(self, parts=tuple(other for other in self.parts if other is not part))

    def applied_to(self, selection: Selection) -> Selection:
        return replace(selection, instances=(*selection.instances, *self.parts))


def repairs(step: Node, selection: Selection, only_signs: bool) -> list[Repair]:
    """The likeliest first."""
    bounds = {(bound[0], *bound[1:]) for one in selection.instances if (bound := as_bound(one.body))}
    ranged = {atom for atom, _, _ in bounds}
    is_inequality = isinstance(step, Relation) and step.operators != ("==",)
    shaped = {
        one.body.args[0] for one in selection.instances if isinstance(one.body, Property) and one.body.name == "vector"
    }
    outer = {place.node for place in atoms(step)}
    places = [place for place in Pool([step]).atoms if place.node in outer and place.node not in shaped]
    unranged = [_bound(place, ">", ZERO) for place in places if place.node not in ranged]
    signs = [Repair(tuple(unranged), gives_a_first_range=True)] if unranged else []
    if only_signs:
        return signs if is_inequality else []
    others = [*_of_independence(step), *_of_ranges(places, bounds, ranged)] if is_inequality else _of_independence(step)
    return [*signs, *others][:_MOST_REPAIRS]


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

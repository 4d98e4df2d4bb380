"""Which facts to try a step with: first its ranges alone, then what is about the same atoms, then what leads on."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from lemmata.numerics.formulas.tree import Name, Node, Relation
from lemmata.theorems.unmarked.choosing.consequences import at_two_points
from lemmata.theorems.unmarked.choosing.instances import Instance, Pool, instances
from lemmata.theorems.unmarked.choosing.matching import match, skeleton
from lemmata.theorems.unmarked.facts import Fact, InferredStep, Kind, Standing, indices_in
from lemmata.theorems.unmarked.forms import ANY_SET, Over, Place, Property, Unknown, atoms, head_name, is_atom, names

_MOST_FACTS, _MOST_OF_ONE_FACT, _MOST_CONSIDERED = 8, 3, 150
_NOT_IN = re.compile(r"\\not\s*\\?in\b|∉")


@dataclass(frozen=True)
class Selection:
    """With `as_functions`, f(x) and f(y) are values of one function, and else two unknowns."""

    instances: tuple[Instance, ...]
    as_functions: bool = False
    # Facts on its symbols that it leaves out, though it was meant to have them all.
    left_out: tuple[Fact, ...] = ()

    def without(self, dropped: Collection[Instance]) -> Selection:
        return replace(self, instances=tuple(instance for instance in self.instances if instance not in dropped))


def is_a_range(instance: Instance) -> bool:
    """It confines one atom between numbers, or gives its sort."""
    body = instance.body
    if isinstance(body, Property):
        return True
    if not isinstance(body, Relation) or body.operators == ("==",) or instance.fact.kind is Kind.RESULT:
        return False
    return any(is_atom(side) and not names(other) for side, other in (body.args, body.args[::-1]))


class Selector:
    """`standing` may have to check an earlier step, so it is asked only about a result that is about to be chosen."""

    def __init__(self, step: InferredStep, standing: Callable[[Fact], Standing]) -> None:
        assert step.relation
        self.step, self.relation, self.standing = step, step.relation, standing
        self.facts = list(dict.fromkeys([*step.cited, *reversed(step.scope.facts)]))
        self.known = {fact.condition for fact in step.scope.facts if fact.kind not in (Kind.RESULT, Kind.USE)}
        exclusions = [doubt for doubt in step.scope.doubts if _NOT_IN.search(doubt.text)]
        self._outsiders = {name for doubt in exclusions for name in doubt.names or ()}
        self.rank = {fact: place for place, fact in enumerate(self.facts)}
        self._candidates_of: dict[tuple[Place, ...], list[Instance]] = {}
        self.offered = [one for fact in self.facts for one in (fact, *self._consequences(fact))]

    def _instances(self, fact: Fact, pool: Pool) -> list[Instance]:
        return [one for one in instances(fact, pool, self.known) if not any(map(self._may_be_denied, one.presumed))]

    def _may_be_denied(self, guard: Node) -> bool:
        """A formula such as y ∉ A is not read, but then y is not presumed to be in a set."""
        is_a_membership = isinstance(guard, Property) and guard.name == "in"
        return is_a_membership and not self._outsiders.isdisjoint(names(guard.children[0]))

    def _consequences(self, fact: Fact) -> list[Fact]:
        consequences = at_two_points(fact)
        self.rank |= dict.fromkeys(consequences, self.rank[fact])
        return consequences

    def selections(self) -> Iterator[Selection]:
        """Each is new, and most have more than the one before."""
        seen: list[Selection] = []
        for chosen in self._choices():
            selection = self._with_ranges(chosen)
            if selection not in seen:
                seen.append(selection)
                yield selection

    def _choices(self) -> Iterator[list[Instance]]:
        yield []
        pool = Pool([self.relation])
        closed = self._closed(pool, [])
        yield [instance for instance in closed if instance.fact.kind is not Kind.RESULT][:_MOST_FACTS]
        yield self._standing(closed, _MOST_FACTS)
        chosen: list[Instance] = []
        for _ in range(2):
            chosen += self._definitions(pool, chosen)
            for instance in chosen:
                pool.add(instance.condition)
            yield list(chosen)
            yield [*chosen, *self._standing(self._closed(pool, chosen), _MOST_FACTS)]
        yield self._leading_on()

    def _standing(self, candidates: Iterable[Instance], most: int) -> list[Instance]:
        stand = (one for one in candidates if not one.fact.steps or self.standing(one.fact) is not Standing.FAILED)
        return list(islice(stand, most))

    def _candidates(self, pool: Pool) -> list[Instance]:
        key = tuple(pool.atoms)
        if key not in self._candidates_of:
            cited = set(self.step.cited)
            touching = [fact for fact in self.offered if fact.names & pool.names or fact in cited or not fact.names]
            self._candidates_of[key] = [one for fact in touching[:_MOST_CONSIDERED] for one in self._best(fact, pool)]
        return self._candidates_of[key]

    def _best(self, fact: Fact, pool: Pool) -> list[Instance]:
        made = [one for one in self._instances(fact, pool) if not is_a_range(one) and not _only_names(one, pool)]
        return sorted(made, key=lambda instance: pool.strangeness(instance.condition))[:_MOST_OF_ONE_FACT]

    def _closed(self, pool: Pool, chosen: Sequence[Instance]) -> list[Instance]:
        """Those that bring in no atom, or only constants that have a range."""
        scored = [(self._novelty(pool, instance), instance) for instance in self._candidates(pool)]
        closed = [(novelty, instance) for novelty, instance in scored if novelty < 1 and self._touches(pool, instance)]
        closed.sort(key=lambda entry: self._order(pool, *entry))
        return _new([instance for _, instance in closed], chosen)

    def _order(self, pool: Pool, novelty: float, instance: Instance) -> tuple[bool, bool, bool, int]:
        has_new_products = pool.strangeness(instance.condition)[1] > 0
        return novelty > 0, not _is_small(instance), has_new_products, self.rank[instance.fact]

    def _novelty(self, pool: Pool, instance: Instance) -> float:
        return pool.novelty(instance.condition) - 0.7 * _is_small(instance) * (len(atoms(instance.body)) == 2)

    def _touches(self, pool: Pool, instance: Instance) -> bool:
        return any(pool.distance(place) < 1 for place in atoms(instance.condition))

    def _definitions(self, pool: Pool, chosen: Sequence[Instance]) -> list[Instance]:
        """One for each atom. A recurrence is not unrolled from the step's earliest term, if a later one is there."""
        best: dict[Node, tuple[float, Instance]] = {}
        for instance in self._candidates(pool):
            if instance.fact.defined and isinstance(instance.body, Relation):
                defined = Place(instance.body.args[0], instance.binders)
                is_recurrence = skeleton(defined.node) in {
                    skeleton(place.node) for place in atoms(instance.body.args[1], True)
                }
                if pool.has(defined) and not (is_recurrence and any(one.fact is instance.fact for one in chosen)):
                    key = skeleton(defined.node) if is_recurrence else defined.node
                    entry = pool.novelty(instance.condition), instance
                    best[key] = min(best.get(key, entry), entry, key=lambda pair: pair[0])
        return _new([instance for _, instance in best.values()], chosen)[:_MOST_FACTS]

    def _leading_on(self) -> list[Instance]:
        """Facts with a few new atoms, such as a ≤ b on the way from a to c, and then what those bring within reach."""
        pool, chosen = Pool([self.relation]), list[Instance]()
        for _ in range(2):
            near = [(pool.novelty(one.condition), one) for one in self._candidates(pool) if self._touches(pool, one)]
            near = [(novelty, one) for novelty, one in near if novelty <= 2 or one.fact in self.step.cited]
            near.sort(key=lambda entry: (entry[1].fact not in self.step.cited, int(entry[0]), self.rank[entry[1].fact]))
            for instance in self._standing(_new([one for _, one in near], chosen), _MOST_FACTS - 3):
                chosen.append(instance)
                pool.add(instance.condition)
        return chosen

    def _with_ranges(self, chosen: Sequence[Instance]) -> Selection:
        pool = Pool([self.relation, *[instance.condition for instance in chosen]])
        ranges = [
            instance
            for fact in self.facts
            if fact.names & pool.names and fact.kind is not Kind.RESULT
            for instance in self._instances(fact, pool)
            if is_a_range(instance) and (isinstance(instance.body, Property) or pool.novelty(instance.condition) < 1)
        ]
        return Selection(tuple(_new([*reversed(ranges), *chosen], [])))

    def with_definitions(self, selection: Selection) -> Selection:
        """Without its results, and with only those definitions that are of the step's own atoms."""
        pool = Pool([self.relation])
        small = [
            one for one in selection.instances if _is_small(one) and not is_a_range(one) and self._touches(pool, one)
        ]
        return self._with_ranges([*self._definitions(pool, []), *small])

    def with_functions(self) -> Selection:
        """The definitions and what is about the same atoms. The prover draws its own consequences of properties."""
        pool = Pool([self.relation])
        chosen = self._definitions(pool, [])
        for instance in chosen:
            pool.add(instance.condition)
        closed = [one for one in self._closed(pool, chosen) if one.fact in self.facts]
        return replace(self._with_ranges([*chosen, *self._standing(closed, _MOST_FACTS // 2)]), as_functions=True)

    def everything(self) -> Selection:
        """Every fact that leads to the step's symbols, but for results that follow from the others."""
        pool, chosen, left_out = Pool([self.relation]), list[Instance](), list[Fact]()
        waiting = [fact for fact in self.facts if not fact.needs_proof]
        while touching := [fact for fact in waiting if self._bears_on(fact, pool)]:
            waiting = [fact for fact in waiting if fact not in touching]
            for fact in touching:
                if fact.steps and self.standing(fact) in (Standing.PROVED, Standing.FAILED):
                    continue
                made = self._whole(fact, pool)
                left_out += [fact] if made == [] and fact.kind is not Kind.USE else []
                chosen += made or ()
                for instance in made or ():
                    pool.add(instance.condition)
        bearing = [fact for fact in left_out if not _bounds_a_stranger(fact, pool, left_out)]
        return Selection(tuple(_new(chosen, [])), True, tuple(bearing))

    def _bears_on(self, fact: Fact, pool: Pool) -> bool:
        """The definition of a symbol that does not occur says nothing of the others."""
        return head_name(fact.defined) in pool.names if fact.defined else bool(fact.names & pool.names)

    def _whole(self, fact: Fact, pool: Pool) -> list[Instance] | None:
        """At every index that occurs; and for all points, where it is about them. None if a property says as much."""
        points = sorted(fact.general - indices_in(fact.condition))
        bound = {name for place in pool.atoms for name in place.bound}
        if fact.defined or fact.kind is Kind.RESULT or not points or bound.issuperset(points):
            made = self._instances(fact, pool)
            novelties = [pool.novelty(instance.condition) for instance in made]
            return [instance for instance, novelty in zip(made, novelties) if novelty < min(novelties) + 1]
        if any(_says_the_same(fact, other) for other in self.offered if other not in self.facts):
            return None
        condition = fact.condition
        tests = [guard for guard in fact.guards if isinstance(guard, Relation)]
        if tests or any(isinstance(guard, Property) and guard.name in ("in", "integer") for guard in fact.guards):
            return []
        for point in reversed(points):
            condition = Over((ANY_SET, condition), point, "everywhere")
        return [Instance(fact, condition)]


def _bounds_a_stranger(fact: Fact, pool: Pool, left_out: Sequence[Fact]) -> bool:
    """One side is a name that nothing else mentions, so the fact confines that name and not the others."""
    if not isinstance(fact.condition, Relation) or fact.condition.operators == ("==",):
        return False
    elsewhere = pool.names.union(*[other.names for other in left_out if other is not fact])
    sides = fact.condition.args
    return any(
        isinstance(side, Name) and side.name in fact.names - elsewhere - names(other)
        for side, other in (sides, sides[::-1])
    )


def _only_names(instance: Instance, pool: Pool) -> bool:
    """A definition by something unread that the step does not have says nothing."""
    body = instance.body.children[-1]
    is_unread = isinstance(body, Unknown) or (isinstance(body, Over) and body.kind in ("argmin", "argmax"))
    return bool(instance.fact.defined) and is_unread and not pool.has(Place(body, instance.binders))


def _says_the_same(fact: Fact, consequence: Fact) -> bool:
    return match(consequence.condition, fact.condition, consequence.general) is not None


def _is_small(instance: Instance) -> bool:
    """As η ≤ 1/L is."""
    is_plain = all(isinstance(place.node, Name) for place in atoms(instance.body))
    return is_plain and instance.fact.kind is Kind.HYPOTHESIS


def _new(found: Iterable[Instance], chosen: Sequence[Instance]) -> list[Instance]:
    keys, new = {instance.key for instance in chosen}, []
    for instance in found:
        if instance.key not in keys:
            keys.add(instance.key)
            new.append(instance)
    return new

"""The facts in force as a theorem, a proof or running text goes on, and how each new one joins them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fractions import Fraction
from itertools import count
from typing import NamedTuple

from lemmata.numerics.errors import shorten
from lemmata.numerics.formulas.tree import Call, Grouped, Index, Name, Node, Relation, number, walk
from lemmata.theorems.derivation import Heading
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.facts import (
    Doubt,
    Fact,
    InferredStep,
    Kind,
    Lifetime,
    Scope,
    ends_in,
    indices_in,
    subject_of,
)
from lemmata.theorems.unmarked.forms import (
    Applied,
    Mean,
    Over,
    Property,
    atoms,
    head_name,
    names,
    relation,
    shown,
)
from lemmata.theorems.unmarked.formulas.sets import membership
from lemmata.theorems.unmarked.formulas.usage import Usage
from lemmata.theorems.unmarked.prose.citations import exported
from lemmata.theorems.unmarked.prose.outline import Block
from lemmata.theorems.unmarked.prose.phrases import least_at

RUNNING_TEXT, STATEMENT, PROOF = 0, 1, 2
_CASES = count(1)
_SORTS = ("real", "integer", "vector", "matrix", "in", "random")
_SHAPES = ("real", "vector", "matrix", "function")
# A letter with one of these is a particular point, as in ∇f(x*) = 0.
_MARKS_OF_A_POINT = ("_star", "_hat", "_bar", "_tilde")


class Reach(Enum):
    """How long a case lasts, if no other takes its place."""

    PARAGRAPH = auto()
    BLOCK = auto()


@dataclass(frozen=True)
class Case:
    """An "if" or a "suppose" that is open, and the symbols that it is about.

    One that `only_asserts` supposes nothing: it holds what running text says in passing.
    """

    number: int
    reach: Reach
    names: frozenset[str]
    only_asserts: bool = False


@dataclass(frozen=True)
class Proviso:
    """The "for all" and "if" that bear on one formula only."""

    general: frozenset[str] = frozenset()
    conditions: tuple[tuple[Node, str], ...] = ()

    def __add__(self, other: Proviso) -> Proviso:
        return Proviso(self.general | other.general, (*self.conditions, *other.conditions))


@dataclass
class Passage:
    """`cases` has those that are open, outermost first. What is derived under one ends with it."""

    block: Block
    scope: Scope
    usage: Usage
    depth: int = RUNNING_TEXT
    within: tuple[Heading, ...] = ()
    neighbours: list[Node] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    # Within a list, the cases that were open before it.
    cases_before_list: list[Case] | None = None
    # Whether what is said now holds only with some probability.
    is_on_an_event: bool = False
    is_an_induction: bool = False
    last_side: Node | None = None
    # What it claims, if it is a theorem's statement; and what it is to prove, if it is a proof.
    conclusions: list[Fact] = field(default_factory=list)
    goals: list[Node] = field(default_factory=list)
    # Its conclusions as they may be cited, and the cases that were open at each.
    exports: list[Fact] = field(default_factory=list)
    cases_of_conclusions: list[list[Case]] = field(default_factory=list)
    # What the last sentence claimed.
    just_claimed: list[Fact] = field(default_factory=list)
    # Whether a "then" or a "we have" has been met.
    has_announced_a_claim: bool = False
    # Whether a definition has come to its "is called … if". The equations after that are conditions.
    defines_a_property: bool = False

    @property
    def is_in_an_item(self) -> bool:
        return self.cases_before_list is not None

    @property
    def case(self) -> int:
        return self.cases[-1].number if self.cases else 0

    def open_case(self, reach: Reach, about: frozenset[str] = frozenset(), is_within: bool = False) -> None:
        """It takes the place of the last "if", and of any case on the same symbols, unless it `is_within` them."""
        if not is_within:
            self._close(lambda case: case.reach is not Reach.BLOCK or bool(case.names & about), about)
        self.cases.append(Case(next(_CASES), reach, about))

    def open_for_assertions(self) -> None:
        """What running text asserts lasts for its paragraph."""
        if self.depth == RUNNING_TEXT and not self.case:
            self.cases.append(Case(next(_CASES), Reach.PARAGRAPH, frozenset(), only_asserts=True))

    def close_cases(self, *reaches: Reach) -> None:
        """Those with one of these reaches, or else all."""
        self._close(lambda case: not reaches or case.reach in reaches)

    def close_last_case(self) -> None:
        self._close(lambda case: case.number == self.case)

    def lift_last_assumption(self) -> None:
        if any(not case.only_asserts for case in self.cases):
            self.close_cases()
            return
        supposed = [fact for fact in self.scope.facts if fact.kind is Kind.HYPOTHESIS and fact.depth == self.depth]
        lifted = [fact for fact in supposed if fact.location == supposed[-1].location]
        for name in frozenset().union(*[fact.names for fact in lifted]):
            self.scope = self.scope.retracting(lifted, name)
        self.scope = self.scope.plus(doubts=whether_they_hold(lifted, self.depth))

    def await_proofs(self) -> None:
        """After "indeed", what was just claimed is being proved, so it serves only if it is proved without that."""
        claimed = [fact for fact in self.just_claimed if fact in self.scope.facts]
        awaiting = [replace(fact, needs_proof=True) for fact in claimed]
        self.scope = self.scope.without(claimed.__contains__).plus(awaiting, whether_they_hold(claimed, self.depth))

    def undefine(self, symbol: Node) -> None:
        if isinstance(symbol, Name) and (definition := self.scope.definition_of(symbol)):
            self.scope = self.scope.retracting([definition], symbol.name)

    def end_item(self, another_follows: bool) -> None:
        outer = list(self.cases) if self.cases_before_list is None else self.cases_before_list
        self._close(lambda case: case not in outer)
        self.cases_before_list = outer if another_follows else None

    def close_unshared_cases(self) -> None:
        self._close(lambda case: any(case not in cases for cases in self.cases_of_conclusions))

    def _close(self, is_over: Callable[[Case], bool], confined_anew: frozenset[str] = frozenset()) -> None:
        """The author may have meant a case to last longer, or its opposite to follow. So it leaves a doubt."""
        first = next((place for place, case in enumerate(self.cases) if is_over(case)), len(self.cases))
        numbers, self.cases = {case.number for case in self.cases[first:]}, self.cases[:first]
        ended = [fact for fact in self.scope.facts if fact.case in numbers]
        supposed = [fact for fact in ended if fact.kind is not Kind.RESULT and fact.names - confined_anew]
        if self.depth == RUNNING_TEXT:
            supposed = [fact for fact in supposed if fact.names.isdisjoint(self.scope.arbitrary)]
        self.scope = self.scope.without(ended.__contains__).plus(doubts=whether_they_hold(supposed, self.depth))

    def introduce(self, subjects: Iterable[Node], conditions: Sequence[Node], is_quantified: bool) -> None:
        """After "let" or "for all", what running text said of these symbols before is about others."""
        below_depth = self.depth + 1 if is_quantified else STATEMENT
        for subject in subjects:
            about = [condition for condition in conditions if subject_of(condition) == subject]
            if isinstance(subject, Name) and (about or is_quantified):
                has_range = any(map(_starts_a_range, about))
                self.scope = self.scope.forgetting(subject.name, below_depth if about else STATEMENT, not has_range)
                if about and self.depth == PROOF:
                    self._start_afresh(subject, about)

    def _start_afresh(self, subject: Name, conditions: Sequence[Node]) -> None:
        """As in "first let x > 1 … next let x < 0". But "let η ≤ 1/L" only narrows an earlier range."""
        if not any(_starts_a_range(condition) or names(condition) == {subject.name} for condition in conditions):
            return
        earlier = [
            fact
            for fact in self.scope.facts
            if fact.depth == PROOF and fact.kind in (Kind.HYPOTHESIS, Kind.DEFINITION)
            if subject.name in fact.names and subject_of(fact.condition) == subject and fact.condition not in conditions
        ]
        self.scope = self.scope.retracting(earlier, subject.name).plus(doubts=whether_they_hold(earlier, PROOF))

    def suppose(self, condition: Node, location: str, proviso: Proviso = Proviso(), is_general: bool = True) -> Fact:
        """With `is_general`, it holds at every value of its free indices. An induction hypothesis does not."""
        for earlier in [fact for fact in self.scope.facts if not fact.depth and _excludes(condition, fact.condition)]:
            self.scope = self.scope.retracting([earlier], shown(subject_of(condition)))
        fact = self._fact(condition, location, Kind.HYPOTHESIS, proviso, is_general)
        fact = replace(fact, case=self.case)
        self._add(fact)
        return fact

    def define(self, condition: Node, location: str, proviso: Proviso, lifetime: Lifetime) -> Fact:
        left, right = condition.children
        is_unconditional = all(case.only_asserts for case in self.cases)
        if lifetime is Lifetime.PARAGRAPH and self.depth == RUNNING_TEXT and is_unconditional:
            self.open_case(Reach.PARAGRAPH, is_within=True)
        if self.defines_a_property and lifetime < Lifetime.CHAPTER:
            lifetime = Lifetime.PARAGRAPH
        if isinstance(right, Over) and right.kind in ("argmin", "argmax"):
            self._choose_best(left, right, location, proviso)
        earlier = self.scope.definition_of(left)
        if earlier and earlier.condition != condition and (name := head_name(left)):
            self.scope = self.scope.retracting([earlier], name)
        free = [name for name in _parameters(left) if not self.scope.definition_of(Name(name))]
        if lifetime < Lifetime.CHAPTER:
            free = [name for name in free if name in names(right) and not name.endswith(_MARKS_OF_A_POINT)]
        fact = self._fact(condition, location, Kind.DEFINITION, proviso + Proviso(frozenset(free)), True)
        fact = replace(fact, lifetime=lifetime)
        self._add(replace(fact, case=0 if is_unconditional and lifetime >= Lifetime.PAPER else self.case))
        return fact

    def is_a_goal(self, condition: Node) -> bool:
        return any(_have_the_same_sides(condition, goal) for goal in self.goals)

    def _choose_best(self, point: Node, best: Over, location: str, proviso: Proviso) -> None:
        where, body = best.args[:2]
        for condition in membership(point, where):
            self.suppose(condition, location, proviso)
        if isinstance(body, Applied) and body.args[1:] == (Name(best.variable),) and len(best.args) == 2:
            least = least_at(body.args[0], point, where)
            flipped = Relation(least.children[1].children, (">=",))
            self.suppose(least if best.kind == "argmin" else replace(least, args=(where, flipped)), location, proviso)  # type: ignore[call-arg]

    def derive(
        self, condition: Node, location: str, proviso: Proviso, steps: Sequence[InferredStep], ends: InferredStep | None
    ) -> Fact:
        arbitrary = Proviso(self.scope.arbitrary & names(condition))
        fact = self._fact(condition, location, Kind.RESULT, proviso + arbitrary, not self.is_an_induction)
        fact = replace(fact, steps=tuple(steps), ends=ends, case=self.case)
        if self._may_rest_on_an_event(condition):
            fact = replace(fact, is_on_an_event=True)
        if self.block.kind == "theorem":
            self.conclusions.append(fact)
            self.exports.append(exported(fact, self.scope))
            self.cases_of_conclusions.append(list(self.cases))
        else:
            # A proof may repeat what it is to prove.
            fact = replace(fact, needs_proof=self.is_a_goal(condition))
            self._add(fact)
            self.just_claimed.append(fact)
        return fact

    def _may_rest_on_an_event(self, condition: Node) -> bool:
        symbols = _outside_means(condition)
        return any(fact.is_on_an_event and symbols & _outside_means(fact.condition) for fact in self.scope.facts)

    def take_on_trust(self, condition: Node, location: str, proviso: Proviso) -> None:
        """What prose asserts is a fact unless it fails. A rule such as log(1 + z) ≤ z serves for all z, if proved."""
        step = InferredStep(
            condition, shown(condition), location, self.under(proviso, condition), neighbours=self.neighbours
        )
        left, right = condition.children
        is_a_rule = names(left) == names(right) and all(isinstance(place.node, Name) for place in atoms(condition))
        is_a_rule &= self.block.kind != "theorem"
        if not is_a_rule or any(map(self.scope.says_anything_of, names(condition) - proviso.general)):
            self.derive(condition, location, proviso, [step], None)
        if not is_a_rule:
            return
        step = replace(step, scope=replace(self, scope=Scope()).under(proviso))
        guards = tuple(part for part, _ in proviso.conditions)
        rule = Fact(condition, location, Kind.RESULT, names(condition), guards, (step,), needs_proof=True)
        self._add(replace(rule, depth=self.depth, case=self.case))

    def under(self, proviso: Proviso, claim: Node | None = None) -> Scope:
        """The scope of a step. Its own "for all" gives a name its whole range."""
        scope, conditions = self.scope, [condition for condition, _ in proviso.conditions]
        if claim and any(fact.is_on_an_event for fact in scope.facts):
            # What holds of X on an event says nothing of E[X].
            averaged = names(claim) - _outside_means(claim)
            scope = scope.without(lambda fact: fact.is_on_an_event and bool(_outside_means(fact.condition) & averaged))
        for name in proviso.general:
            if any(subject_of(condition) == Name(name) for condition in conditions):
                scope = scope.forgetting(name, PROOF + 1)
        return scope.plus(
            self._fact(part, place, Kind.HYPOTHESIS, Proviso(), False) for part, place in proviso.conditions
        )

    def note_use(self, formula: Node, location: str) -> None:
        """What a sum ends at is an integer, and so is a subscript that is counted on."""
        self.neighbours.append(formula)
        stepped = {
            name
            for node in walk(formula)
            if isinstance(node, Index)
            for part in node.args[1:]
            if affine(part).constant
            for name in names(part) & indices_in(formula)
        }
        for name, least in (dict.fromkeys(stepped, 0) | dict(ends_in(formula))).items():
            conditions = Property((Name(name),), "integer"), relation(Name(name), ">=", number(least))
            known = {fact.condition for fact in self.scope.facts if fact.kind is Kind.USE}
            if not known.issuperset(conditions):
                self.scope = self.scope.plus(Fact(part, location, Kind.USE, depth=self.depth) for part in conditions)

    def _add(self, fact: Fact) -> None:
        self.scope = self.scope.plus([fact])

    def _fact(self, condition: Node, location: str, kind: Kind, proviso: Proviso, is_general: bool) -> Fact:
        general = set(proviso.general)
        guards = [part for part, _ in proviso.conditions]
        while isinstance(condition, Over) and condition.kind == "all":
            general.add(condition.variable)
            guards += [*membership(Name(condition.variable), condition.args[0]), *condition.args[2:]]
            condition = condition.args[1]
        guarded = {name for name in general if any(subject_of(guard) == Name(name) for guard in guards)}
        if is_general:
            general |= self._free_indices(condition, kind)
        general &= names(condition)
        # A condition on a name that the fact lacks, as in "for all i", says nothing of it.
        guards = [guard for guard in guards if names(guard).isdisjoint(proviso.general - general)]
        guards += [
            fact.condition
            for fact in self.scope.facts
            if fact.names & (general - guarded) and fact.kind is Kind.HYPOTHESIS and (fact.depth or fact.case)
        ]
        fact = Fact(condition, location, kind, frozenset(general), tuple(dict.fromkeys(guards)), depth=self.depth)
        return replace(
            fact, is_on_an_event=self.is_on_an_event and kind is not Kind.DEFINITION and not _is_a_sort(condition)
        )

    def _free_indices(self, condition: Node, kind: Kind) -> set[str]:
        """After "let y = x[t]", y is one term. Neither that nor what is derived of y holds for all t."""
        indices = {name for name in indices_in(condition) - ends_in(condition).keys() if not self._is_pinned(name)}
        if kind is Kind.DEFINITION:
            left, right = condition.children
            # In a[m + 1] = 1, m is where the sequence ends.
            indices &= names(left) if names(right) else names(left) - {"m", "n"}
        symbols = names(condition)
        for fact in reversed(self.scope.facts if indices else ()):
            if fact.defined and head_name(fact.defined) in symbols:
                indices -= fact.names & indices_in(fact.condition)
                symbols |= fact.names
        return indices

    def _is_pinned(self, name: str) -> bool:
        """As after "let t be the first round that …", or "suppose that x[t] > 0"."""
        is_doubted = any(doubt.names and name in doubt.names and doubt.depth for doubt in self.scope.doubts)
        is_supposed_of = any(
            fact.kind is Kind.HYPOTHESIS and fact.depth and name in fact.names and name in indices_in(fact.condition)
            for fact in self.scope.facts
        )
        definition = self.scope.definition_of(Name(name))
        return is_doubted or is_supposed_of or bool(definition and (definition.depth or definition.case))


def whether_they_hold(facts: Sequence[Fact], depth: int) -> list[Doubt]:
    """One doubt for hypotheses that are left out, though the author may count on them."""
    about = frozenset().union(*[fact.names for fact in facts])
    if not about:
        return []
    listed = shorten(", ".join(dict.fromkeys(shown(fact.condition) for fact in facts)), 120)
    return [Doubt(f"whether this holds here: {listed}", facts[0].location, about, depth)]


def _have_the_same_sides(one: Node, other: Node) -> bool:
    """Once terms are moved across, as x ≤ y and x - y ≤ 0 have."""
    if not all(isinstance(node, Relation) and len(node.args) == 2 for node in (one, other)):
        return set(one.children) == set(other.children)
    first, second = (affine(node.children[0]) - affine(node.children[1]) for node in (one, other))
    return first in (second, second * -1)


def _excludes(condition: Node, other: Node) -> bool:
    """As x < 0 excludes x > 1, and a matrix a vector. Running text may turn from one to the other."""
    if _is_another_shape(condition, other):
        return True
    bound = _bound_of(condition)
    opposite = bound and _bound_of(other)
    if not (bound and opposite) or bound.symbol != opposite.symbol or bound.is_upper == opposite.is_upper:
        return False
    return bound.end <= opposite.end if bound.is_upper else opposite.end <= bound.end


class _Bound(NamedTuple):
    symbol: Name
    is_upper: bool
    end: Fraction


def _bound_of(condition: Node) -> _Bound | None:
    if not isinstance(condition, Relation) or condition.operators[0][0] not in "<>":
        return None
    is_less = condition.operators[0][0] == "<"
    for (symbol, end), is_upper in ((condition.args[:2], is_less), (condition.args[1::-1], not is_less)):
        if isinstance(symbol, Name) and (value := affine(end).value) is not None:
            return _Bound(symbol, is_upper, value)
    return None


def _is_another_shape(condition: Node, other: Node) -> bool:
    if not (isinstance(condition, Property) and isinstance(other, Property)) or condition.args[0] != other.args[0]:
        return False
    if condition.name not in _SHAPES or other.name not in _SHAPES:
        return False
    if condition.name != "real" and not condition.args[1:]:
        return False  # A word such as "matrix" may be about something else.
    has_other_sizes = other.args[1:] and condition.args != other.args
    return condition.name != other.name or bool(has_other_sizes and condition.name != "function")


def _outside_means(node: Node) -> frozenset[str]:
    if isinstance(node, Mean) or (isinstance(node, Over) and node.kind == "E"):
        return frozenset()
    return names(node) if isinstance(node, Name) else frozenset().union(*map(_outside_means, node.children))


def _parameters(defined: Node) -> list[str]:
    """The h and S of R_S(h), the X and Y of I(X; Y), and the x of ‖x‖_A."""
    if isinstance(defined, Applied):
        subscripts = defined.args[0].children[1:] if isinstance(defined.args[0], Index) else ()
        parts = (*subscripts, *defined.args[1:])
    else:
        parts = defined.children if isinstance(defined, Grouped | Call) else ()
    return [part.name for part in parts if isinstance(part, Name) and part.name != "*"]


def _starts_a_range(condition: Node) -> bool:
    """An upper bound alone, as in "let η ≤ 1/L", leaves an earlier η > 0 standing."""
    if isinstance(condition, Relation):
        return (condition.operators[0][0] == ">") == (subject_of(condition) == condition.args[0])
    return _is_a_sort(condition)


def _is_a_sort(condition: Node) -> bool:
    return isinstance(condition, Property) and condition.name in _SORTS

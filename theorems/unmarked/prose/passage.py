"""The facts in force as a theorem, a proof or running text goes on, and how each new one joins them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count

from lemmata.numerics.formulas.tree import Call, Grouped, Index, Name, Node, Relation, number, walk
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.facts import (
    Fact,
    InferredStep,
    Kind,
    Scope,
    ends_in,
    indices_in,
    is_definition,
    subject_of,
)
from lemmata.theorems.unmarked.forms import (
    ZERO,
    Applied,
    Over,
    Property,
    atoms,
    head_name,
    names,
    names_of,
    relation,
    shown,
)
from lemmata.theorems.unmarked.formulas.mentions import is_range
from lemmata.theorems.unmarked.formulas.sets import membership
from lemmata.theorems.unmarked.formulas.usage import Usage
from lemmata.theorems.unmarked.prose.outline import Block
from lemmata.theorems.unmarked.prose.phrases import least_at

RUNNING_TEXT, STATEMENT, PROOF = 0, 1, 2
_CASES = count(1)


@dataclass(frozen=True)
class Proviso:
    """The "for all" and "if" that bear on one formula only."""

    general: frozenset[str] = frozenset()
    conditions: tuple[tuple[Node, str], ...] = ()

    def __add__(self, other: Proviso) -> Proviso:
        return Proviso(self.general | other.general, (*self.conditions, *other.conditions))


@dataclass
class Passage:
    """`case` numbers the "if" or "suppose" that is open, or is 0. What is derived under it ends with it."""

    block: Block
    scope: Scope
    usage: Usage
    depth: int = RUNNING_TEXT
    within: tuple[str, ...] = ()
    neighbours: list[Node] = field(default_factory=list)
    case: int = 0
    case_outlasts_paragraphs: bool = False
    cases_opened: int = 0
    last_side: Node | None = None
    # What it claims, if it is a theorem's statement.
    conclusions: list[Fact] = field(default_factory=list)

    def open_case(self, outlasts_paragraphs: bool = False) -> None:
        self.close_case()
        self.case, self.case_outlasts_paragraphs = next(_CASES), outlasts_paragraphs
        self.cases_opened += 1

    def close_case(self) -> None:
        if case := self.case:
            self.scope, self.case = self.scope.without(lambda fact: fact.case == case), 0

    def introduce(self, subjects: Iterable[Node], conditions: Sequence[Node], is_quantified: bool) -> None:
        """After "let" or "for all", what running text said of these symbols before is about others."""
        below_depth = self.depth + 1 if is_quantified else max(self.depth, 1) if self.depth < PROOF else STATEMENT
        for subject in subjects:
            about = [condition for condition in conditions if subject_of(condition) == subject]
            if isinstance(subject, Name) and (about or is_quantified):
                has_range = any(map(_starts_a_range, about))
                self.scope = self.scope.forgetting(subject.name, below_depth if about else STATEMENT, not has_range)

    def suppose(self, condition: Node, location: str, proviso: Proviso = Proviso(), is_general: bool = True) -> Fact:
        """With `is_general`, it holds at every value of its free indices. An induction hypothesis does not."""
        fact = self._fact(condition, location, Kind.HYPOTHESIS, proviso, is_general)
        self._add(replace(fact, case=self.case))
        return fact

    def define(self, condition: Node, location: str, proviso: Proviso) -> Fact:
        left, right = condition.children
        if isinstance(right, Over) and right.kind in ("argmin", "argmax"):
            self._choose_best(left, right, location, proviso)
        earlier = self.scope.definition_of(left)
        if earlier and earlier.condition != condition and (name := head_name(left)):
            since = self.scope.facts[self.scope.facts.index(earlier) :]
            stale = [fact for fact in since if fact.kind is Kind.RESULT and name in fact.names]
            self.scope = self.scope.without(lambda fact: fact is earlier or fact in stale)
        free = [name for name in _parameters(left) if not self.scope.definition_of(Name(name))]
        fact = self._fact(condition, location, Kind.DEFINITION, proviso + Proviso(frozenset(free)), True)
        self._add(replace(fact, case=self.case))
        return fact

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
        fact = self._fact(condition, location, Kind.RESULT, proviso + arbitrary, True)
        fact = replace(fact, steps=tuple(steps), ends=ends, case=self.case)
        if self.block.kind == "theorem":
            self.conclusions.append(fact)
        else:
            self._add(fact)
        return fact

    def take_on_trust(self, condition: Node, location: str, proviso: Proviso) -> None:
        """What prose asserts is a fact unless it fails. A rule such as log(1 + z) ≤ z serves for all z, if proved."""
        step = InferredStep(condition, shown(condition), location, self.under(proviso), neighbours=self.neighbours)
        left, right = condition.children
        is_a_rule = names(left) == names(right) and all(isinstance(place.node, Name) for place in atoms(condition))
        if not is_a_rule or self.block.kind == "theorem":
            self.derive(condition, location, proviso, [step], None)
            return
        step.scope = replace(self, scope=Scope()).under(proviso)
        guards = tuple(part for part, _ in proviso.conditions)
        rule = Fact(condition, location, Kind.RESULT, names(condition), guards, (step,), needs_proof=True)
        self._add(replace(rule, depth=self.depth, case=self.case))

    def under(self, proviso: Proviso) -> Scope:
        """The scope of a step. Its own "for all" gives a name its whole range."""
        scope, conditions = self.scope, [condition for condition, _ in proviso.conditions]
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
            general |= {name for name in indices_in(condition) - ends_in(condition).keys() if not self._is_pinned(name)}
        general &= names(condition)
        # A condition on a name that the fact lacks, as in "for all i", says nothing of it.
        guards = [guard for guard in guards if names(guard).isdisjoint(proviso.general - general)]
        guards += [
            fact.condition
            for fact in self.scope.facts
            if fact.names & (general - guarded) and fact.kind is Kind.HYPOTHESIS and (fact.depth or fact.case)
        ]
        return Fact(condition, location, kind, frozenset(general), tuple(dict.fromkeys(guards)), depth=self.depth)

    def _is_pinned(self, name: str) -> bool:
        """As after "let t be the first round that …"."""
        is_doubted = any(doubt.names and name in doubt.names and doubt.depth for doubt in self.scope.doubts)
        definition = self.scope.definition_of(Name(name))
        return is_doubted or bool(definition and (definition.depth or definition.case))

    def exported(self, fact: Fact) -> Fact:
        """As it may be cited from elsewhere: for all values of the symbols of its block that meet its hypotheses."""
        local = [other for other in self.scope.facts if (other.depth or other.case) and other is not fact]
        local = [other for other in local if other.kind in (Kind.HYPOTHESIS, Kind.DEFINITION)]
        if fact.kind is not Kind.RESULT:
            return fact
        ranges = [other.condition for other in local if not other.general and isinstance(other.condition, Relation)]
        guards = [guard for guard in ranges if names(guard) & names(fact.condition) and _is_plain(guard)]
        subjects = {subject_of(other.condition) for other in local if other.kind is Kind.HYPOTHESIS}
        # A symbol keeps its name if the block supposes more of it than the guards say.
        others = [
            other.condition for other in local if other.condition not in guards and not _is_a_sort(other.condition)
        ]
        plain = names_of(one for one in subjects if isinstance(one, Name)) - _heads(fact.condition) - names_of(others)
        general = fact.general | (plain & names(fact.condition))
        return replace(fact, general=general, guards=tuple(dict.fromkeys([*fact.guards, *guards])))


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
    return isinstance(condition, Property) and condition.name in ("real", "integer", "vector", "matrix", "in", "random")


def _is_plain(condition: Node) -> bool:
    return is_range(condition) or not is_definition(condition) or condition.children[1] == ZERO


def _heads(condition: Node) -> set[str | None]:
    return {head_name(node) for node in walk(condition) if isinstance(node, Index | Applied)}

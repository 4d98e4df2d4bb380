"""Conditions on all reals at a witness, each as plain claims for the kernel to prove, or for the search to break."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from flint import fmpq

from lemmata.checks.refuter.exact_search import search_exactly
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.hint import proposed_point
from lemmata.checks.refuter.quantified.drafts import TRUE, Draft
from lemmata.checks.refuter.search import CounterexampleSearch, searching
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.signs import as_integer
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Declaration, Definition, Distributed, Function, Variable
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import let_text, range_text, to_text
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.claim import Claim
from lemmata.theorems.opening import Case, cases_of, is_quantified, scope_names, unused
from lemmata.theorems.witnesses import value_in

_EFFORT, _MOST_WORK, _MOST_ENTRIES = 0.15, 600_000, 4


class Breach(NamedTuple):
    """`kind` is "violated" or "undefined". `values` are those of the variables there."""

    kind: str
    why: str
    values: tuple[Any, ...]


class Obligations:
    def __init__(self, draft: Draft, witness: Mapping[str, Any], proves: Callable[[Claim], bool]) -> None:
        self.draft, self.proves = draft, proves
        self.goal = replace(draft, holds=TRUE, plain=()).goal()
        self.scope, point = self.goal.statement.scope, proposed_point(self.goal, witness)
        assert point
        self.point, self.values = point, point.witness(with_problem=False)

    def is_proved(self, condition: Node) -> bool:
        with suppress(InputError):
            return all(claim and self.proves(claim) for _, claim in self._claims(condition))
        return False

    def breach(self, condition: Node) -> Breach | None:
        """A search is quicker to say no than the prover is to give up."""
        with suppress(InputError):
            earlier: list[Claim | None] = []
            for case, claim in self._claims(condition):
                if claim and (found := self._breach(case, claim)):
                    # The second part of an `and` need only be defined where the first holds.
                    is_sure = found.kind == "violated" or all(own and self.proves(own) for own in earlier)
                    return found if is_sure else None
                earlier.append(claim)
        return None

    def length(self, box: Variable[Node]) -> int | None:
        """Of a vector whose size the witness fixes."""
        if len(box.shape) != 1 or not all(map(self.scope.declares, box.shape[0].free)):
            return None
        return as_integer(self.goal.exactly([self.point])(self.goal.statement.read(box.shape[0])).data.item())

    def unused(self, name: str) -> str:
        return unused(name, self.scope, self.draft.words)

    def _breach(self, case: Case, claim: Claim) -> Breach | None:
        assert claim.meaning.formula
        if any(is_quantified(node, self.scope) for node in (case.condition, *case.tests)):
            return None
        search = CounterexampleSearch(Goal(claim, claim.meaning.formula), _EFFORT)
        with searching(), METER.trying(_MOST_WORK):
            search.sample()
            search.descend()
            if search.goal.strict:  # It may fail by a tie alone.
                search_exactly(search.evidence, search.shortlists, _MOST_WORK / 10)
        if not (outcome := search.evidence.broken):
            return None
        if outcome.kind == "undefined" and self.draft.original.meaning.extended > claim.meaning.extended:
            return None  # In the claim itself, that part may be infinite.
        texts, where = outcome.point.witness(with_problem=False), {}
        for own in case.variables:
            where[own.name] = [texts[name] for name in self._entries(own)] or texts[own.name]
        at = ", ".join(f"{name} = {value}".replace("'", "") for name, value in where.items())
        # That an arbitrary function is differentiable is false where its formula has no derivative.
        kind = "violated" if self._is_arbitrary(case) else outcome.kind
        return Breach(kind, f"at {at}: {outcome.failure}", tuple(where.values()))

    def _claims(self, condition: Node) -> Iterator[tuple[Case, Claim | None]]:
        for case in cases_of(condition, self.scope, self.draft.words):
            # The partial derivatives of a formula do not make it differentiable.
            is_weaker = bool(case.differentiated and case.variables[-1].shape)
            yield case, None if is_weaker and self._is_arbitrary(case) else self._claim(self._on_the_law(case))

    def _on_the_law(self, case: Case) -> Case:
        """With the means over the witness's finite law worked out, as a relation in the new variables alone."""
        random = {variable.name for variable in self.goal.random_variables}
        if random.isdisjoint(scope_names(case.condition, self.scope)) or any(own.shape for own in case.variables):
            return case
        goal = replace(self.draft, ranges=(*self.draft.ranges, *case.variables), plain=(), holds=case.condition).goal()
        point = self.point
        for variable in case.variables:
            point = point.with_value(variable.name, terms.variable(variable.name))
        value, own = goal.exactly([point]), {variable.name for variable in case.variables}
        sides = [value(side).data for side in (goal.left, goal.right)]
        texts = [formula_text(x) for side in sides for x in side.flat if type(x) in (fmpq, terms.Term)]
        if len(texts) != 2 or sum(side.size for side in sides) != 2 or not all(texts):
            return case
        relation = parse_formula(f"{texts[0]} {goal.operator} {texts[1]}")
        return case if any(map(self.scope.declares, relation.free - own)) else case._replace(condition=relation)

    def _is_arbitrary(self, case: Case) -> bool:
        return any(function.name == case.differentiated for function in self.draft.original.meaning.functions)

    def _claim(self, case: Case) -> Claim:
        """The witness's values are definitions in it. It is refused if it needs a law or a learning problem."""
        declared: list[Declaration] = [own for own in self.draft.ranges if isinstance(own, Function | Distributed)]
        formulas = [case.condition, *case.tests, *[x for own in (*case.variables, *declared) for x in own.formulas]]
        needed = scope_names(tree.Array((*formulas, *[tree.Name(own.name) for own in declared])), self.scope)
        if any(own.name in needed for own in self.goal.random_variables):
            raise InputError("its means could not be worked out")
        names = [own.name for own in self.goal.statement.declared if own.name in needed]
        lets = [let for let in self.draft.lets if let.name in needed]
        lets += [Definition(name, None, value_in(self.values, name, self.scope)) for name in names]
        for own in case.variables:
            entries = self._entries(own)
            declared += [replace(own, name=name, shape=()) for name in entries] or [own]
            lets += [Definition(own.name, None, tree.Array(tuple(map(tree.Name, entries))))] if entries else []
        independences = self.scope.independences if self.scope.laws.keys() & needed else ()
        return Claim(
            to_text(case.condition),
            list(map(range_text, declared)),
            given=[to_text(test) for test in (*independences, *case.tests)],
            let=list(map(let_text, lets)),
        )

    def _entries(self, variable: Variable[Node]) -> list[str]:
        """Names for those of a short vector, since more is proved of numbers."""
        count = self.length(variable) or 0
        stem = variable.name.rstrip("'")  # A prime must end its name.
        return [self.unused(f"{stem}_{place + 1}") for place in range(count if count <= _MOST_ENTRIES else 0)]

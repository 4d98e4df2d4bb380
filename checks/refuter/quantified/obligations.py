"""Conditions on all reals at a witness, each as plain claims for the kernel to prove, or for the search to break."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from lemmata.checks.refuter.exact_search import search_exactly
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.hint import proposed_point
from lemmata.checks.refuter.quantified.drafts import TRUE, Draft
from lemmata.checks.refuter.search import CounterexampleSearch, searching
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError
from lemmata.numerics.exact.signs import as_integer
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition, Distributed, Function
from lemmata.numerics.formulas.printing import let_text, range_text, to_text
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.claim import Claim
from lemmata.theorems.opening import Case, cases_of, is_quantified, scope_names, unused
from lemmata.theorems.witnesses import value_in

_EFFORT, _MOST_WORK = 0.15, 600_000


class Standing(NamedTuple):
    """`kind` is "holds", "violated", "undefined" or "unknown". `values` are those of the variables where it breaks."""

    kind: str
    why: str = ""
    values: tuple[Any, ...] = ()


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

    def standing(self, condition: Node) -> Standing:
        """A search is quicker to say no than the prover is to give up."""
        try:
            claims = list(self._claims(condition))
            for case, claim in claims:
                if claim and (broken := self._broken(case, claim)):
                    return broken
        except InputError:
            return Standing("unknown")
        return Standing("holds" if all(claim and self.proves(claim) for _, claim in claims) else "unknown")

    def length_of_argument(self, function: str) -> int | None:
        value = self.goal.exactly([self.point])
        sizes = [self.goal.statement.read(size) for size in self.scope.functions[function].source.shape]
        return as_integer(value(sizes[0]).data.item()) if sizes else None

    def unused(self, name: str) -> str:
        return unused(name, self.scope, self.draft.words)

    def _broken(self, case: Case, claim: Claim) -> Standing | None:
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
        where = outcome.point.witness(with_problem=False)
        at = ", ".join(f"{name} = {value}".replace("'", "") for name, value in where.items())
        # That an arbitrary function is differentiable is false where its formula has no derivative.
        is_false = case.differentiated in {function.name for function in self.draft.original.meaning.functions}
        return Standing("violated" if is_false else outcome.kind, f"at {at}: {outcome.failure}", tuple(where.values()))

    def _claims(self, condition: Node) -> Iterator[tuple[Case, Claim | None]]:
        for case in cases_of(condition, self.scope, self.draft.words):
            # The partial derivatives of a formula do not make it differentiable.
            is_weaker = bool(case.differentiated and case.variables[-1].shape)
            yield case, self._claim(case) if not is_weaker or not self._is_arbitrary(case) else None

    def _is_arbitrary(self, case: Case) -> bool:
        return any(function.name == case.differentiated for function in self.draft.original.meaning.functions)

    def _claim(self, case: Case) -> Claim:
        """The witness's values are definitions in it. It is refused if it needs a law or a learning problem."""
        declared = [own for own in self.draft.ranges if isinstance(own, Function | Distributed)]
        formulas = [case.condition, *case.tests, *[x for own in (*case.variables, *declared) for x in own.formulas]]
        needed = scope_names(tree.Array(tuple(formulas)), self.scope) | scope_names(_all(declared), self.scope)
        if any(own.name in needed for own in self.goal.random_variables):
            raise InputError("it needs a law")
        names = [own.name for own in self.goal.statement.declared if own.name in needed]
        lets = [Definition(name, None, value_in(self.values, name, self.scope)) for name in names]
        lets += [let for let in self.draft.lets if let.name in needed]
        independences = self.scope.independences if self.scope.laws.keys() & needed else ()
        return Claim(
            to_text(case.condition),
            [range_text(own) for own in (*declared, *case.variables)],
            given=[to_text(test) for test in (*independences, *case.tests)],
            let=list(map(let_text, lets)),
        )


def _all(declared: list[Any]) -> Node:
    return tree.Array((TRUE, *[tree.Name(own.name) for own in declared]))

"""What a claim does at explicit functions and an exact point. Every verdict of this search rests on this module.

What can be evaluated is, exactly. A condition on all reals counts only once the kernel has proved it of them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.hint import proposed_point
from lemmata.checks.refuter.outcomes import Outcome, outcomes
from lemmata.checks.refuter.quantified.drafts import TRUE, Draft, filled, finite_ends
from lemmata.checks.refuter.quantified.gradients import guessed_gradient
from lemmata.checks.refuter.quantified.obligations import Obligations
from lemmata.numerics.errors import shorten
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition, Function, Interval
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation
from lemmata.theorems.claim import Claim
from lemmata.theorems.opening import Case, is_quantified, unfolded
from lemmata.theorems.witnesses import function_in


class Finding(NamedTuple):
    """`kind` is that of an Outcome. `why` has the words for what the outcome itself does not say."""

    kind: str
    witness: dict[str, Any]
    goal: Goal | None = None
    outcome: Outcome | None = None
    why: str = ""
    # The hypotheses that the kernel proved of it.
    proved: tuple[str, ...] = ()
    # The values at which a quantified hypothesis fails.
    failures: tuple[Any, ...] = ()

    @property
    def breaks(self) -> bool:
        return self.kind in ("undefined", "violated")


@dataclass
class Confirmer:
    claim: Claim
    case: Case
    # Whether the kernel proves a claim.
    proves: Callable[[Claim], bool]

    def __call__(self, witness: dict[str, Any], may_be_smooth: bool = True) -> Finding:
        """Raises InputError if the witness does not fit the claim."""
        if self.claim.meaning.scope.declares("inf"):
            # Written out again, an end at the user's inf and no end at all would read alike.
            return Finding("unknown", witness, why="the claim gives inf a meaning of its own; rename it")
        draft, functions = with_functions(self.claim, self.case, witness)
        shown = tuple(map(to_text, draft.quantified))
        draft = replace(draft, quantified=tuple(unfolded(node, self.claim.meaning.scope) for node in draft.quantified))
        rough: list[str] = []
        for function in functions:
            if not self._is_total(function, Obligations(draft, witness, self.proves)):
                return Finding("unknown", witness, why=f"{function.name} was not shown to be finite on its domain")
            if _is_differentiated(function.name, draft):
                if not self._has_interior(function, Obligations(draft, witness, self.proves)):
                    return Finding("unknown", witness, why=f"the domain of {function.name} may have no interior")
                smooth = may_be_smooth and self._with_gradient(draft, function, witness)
                draft, rough = smooth or draft, rough + [function.name] * (not smooth)
        obligations = Obligations(draft, witness, self.proves)
        found = self._evaluated(draft, witness, obligations, rough)
        if found.kind in ("outside", "unknown"):
            return found
        breaches = [obligations.breach(node) for node in draft.quantified]
        if breach := next((own for own in breaches if own and own.kind == "violated"), None):
            return Finding("outside", witness, failures=breach.values)
        if found.kind == "undefined" and not all(map(obligations.is_proved, self.case.guards)):
            return Finding("unknown", witness, why="a part is undefined, but one before it may be false")
        for text, node, breach in zip(shown, draft.quantified, breaches):
            if breach and not self._is_at_an_end(rough):
                found = Finding("undefined", witness, why=f"in {shorten(text)}, {breach.why}")
            elif not obligations.is_proved(node):
                return Finding("unknown", witness, why=f"{shorten(text)} was not proved of it")
        return found._replace(proved=shown)

    def _evaluated(self, draft: Draft, witness: dict[str, Any], obligations: Obligations, rough: list[str]) -> Finding:
        is_closed = is_quantified(draft.holds, self.claim.meaning.scope)
        goal, outcome = _outcome(replace(draft, holds=TRUE) if is_closed else draft, witness)
        found = Finding(outcome.kind, witness, goal, outcome)
        if is_closed and outcome.kind == "holds":
            return _by_the_kernel(draft.holds, witness, obligations)
        if outcome.kind == "undefined" and self.claim.meaning.extended > goal.statement.extended:
            return Finding("unknown", witness, why="a part may be infinite")
        if outcome.kind == "undefined" and self._is_at_an_end(rough):
            # At an end of its domain a function needs a derivative from one side only, and a formula has none such.
            inner = replace(
                draft, ranges=tuple(_without_ends(own) if own.name in rough else own for own in draft.ranges)
            )
            if str(_outcome(inner, witness)[1].failure) != str(outcome.failure):
                return Finding("unknown", witness, why="it may have a gradient at an end of its domain")
        lacks_gradient = outcome.kind == "undefined" and self.case.differentiated in rough
        if lacks_gradient and _outcome(replace(draft, holds=TRUE), witness)[1].kind == "holds":
            return Finding("violated", witness, why=f"{self.case.differentiated} has no gradient there")
        return found

    def _is_at_an_end(self, rough: list[str]) -> bool:
        """Whether a gradient may be asked for at one."""
        domains = [self.claim.meaning.scope.functions[name].source.domain for name in rough]
        return any(isinstance(own, Interval) and (own.low_closed or own.high_closed) for own in domains)

    def _is_total(self, function: Definition, obligations: Obligations) -> bool:
        """And finite: inf equals itself, but cannot be taken from itself."""
        (x,) = function.parameters or ()
        is_finite = filled("value - value == 0", {"value": Call((Name(x),), function.name)})
        return obligations.is_proved(tree.Quantified((_domain(function), is_finite), x, "all"))

    def _has_interior(self, function: Definition, obligations: Obligations) -> bool:
        """Without one, a formula has a gradient and the function that it stands for has none."""
        low, high = finite_ends(self.claim.meaning.scope.functions[function.name].source)
        return not (low and high) or obligations.is_proved(tree.Relation((low, high), ("<",)))

    def _with_gradient(self, draft: Draft, function: Definition, witness: Mapping[str, Any]) -> Draft | None:
        """A remainder within a multiple of the squared distance makes a guess the gradient."""
        scope, (parameter,) = self.claim.meaning.scope, function.parameters or ()
        obligations = Obligations(draft, witness, self.proves)
        gradient = guessed_gradient(function, obligations.length(scope.functions[function.name].source), scope)
        if gradient is None or any(map(scope.declares, ("grad", "differentiable", "dot", "domain"))):
            return None
        x, y = (Name(obligations.unused(name)) for name in "xy")
        numbers = [part.value for part in tree.walk(function.body) if isinstance(part, tree.Number) and part.value]
        ample = tree.number(int(10 * (1 + max([max(x, 1 / x) for x in numbers], default=1)) ** 2))
        names = {"x": x, "y": y, "M": ample, "g": tree.substitute(gradient, {parameter: x})}
        names |= {"fx": Call((x,), function.name), "fy": Call((y,), function.name)}
        close = filled("-M*dot(y - x, y - x) <= fy - fx - dot(g, y - x) <= M*dot(y - x, y - x)", names)
        for point in (y, x):
            close = tree.Quantified((_domain(function), close), point.name, "all")
        return draft.with_gradient(function.name, parameter, gradient) if obligations.is_proved(close) else None


def with_functions(claim: Claim, case: Case, witness: Mapping[str, Any]) -> tuple[Draft, list[Definition]]:
    """The claim with the witness's functions in the place of the arbitrary ones, and their definitions."""
    point = proposed_point(Goal(claim, TRUE), witness)
    assert point
    values = {**witness, **point.witness(with_problem=False)}
    functions = [function_in(values, function.name, claim.meaning) for function in claim.meaning.functions]
    return Draft.of(claim, case).at_sizes(point.sizes).defining(*functions), functions


def _by_the_kernel(conclusion: Node, witness: dict[str, Any], obligations: Obligations) -> Finding:
    """For one that no point refutes, such as that a number exists."""
    denial = Operation((conclusion,), "not")
    if (breach := obligations.breach(denial)) and breach.kind == "violated":
        return Finding("holds", witness, failures=breach.values)
    if obligations.is_proved(denial):
        return Finding("violated", witness, why="the kernel proved that the condition is false")
    return Finding("unknown", witness, why=f"{shorten(to_text(conclusion))} was not settled")


def _outcome(draft: Draft, witness: Mapping[str, Any]) -> tuple[Goal, Outcome]:
    goal = draft.goal()
    point = proposed_point(goal, witness)
    assert point
    return goal, outcomes(goal, [point])[0]


def _is_differentiated(function: str, draft: Draft) -> bool:
    calls = [part for node in draft.formulas for part in tree.walk(node) if isinstance(part, Call)]
    return any(call.name in ("grad", "differentiable", "smooth") and call.args[0] == Name(function) for call in calls)


def _domain(function: Definition) -> Node:
    return Call((Name(function.name),), "domain")


def _without_ends(function: Any) -> Function[Node]:
    domain = replace(function.source.domain, low_closed=False, high_closed=False)
    return replace(function, source=replace(function.source, domain=domain))

"""The sentences that explain a verdict."""

from fractions import Fraction
from typing import Any

from lemmata.checks.refuter.evidence import Evidence
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.outcomes import Outcome
from lemmata.checks.results import plural, point_text
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.digits import brief
from lemmata.numerics.exact.terms import Infinity
from lemmata.theorems.verdicts import Verdict


def sides(outcome: Outcome) -> dict[str, str]:
    return {"left": brief(outcome.left), "right": brief(outcome.right)}


def of_outcome(goal: Goal, outcome: Outcome) -> str:
    if outcome.failure:
        where = f", with {outcome.where}" if outcome.where else ""
        return f"undefined{_at(outcome)}{where}: {outcome.failure}"
    where = f" at {outcome.where}" if outcome.where else ""
    if not goal.is_relation:
        return f"the condition is false{where}"
    left, right = sides(outcome).values()
    if not outcome.closeness or (outcome.left == outcome.right and type(outcome.left) is Infinity):
        return f"both sides are exactly {left}{where}"
    close = abs(outcome.closeness) < 1e-4
    difference = f", left − right {brief(terms.subtract(outcome.left, outcome.right), 3)}" if close else ""
    return f"left {left}, right {right}{difference}{where}"


def checked(evidence: Evidence, twin: dict[str, Any] | None) -> str:
    goal, count = evidence.goal, evidence.instances
    parts = [f"no counterexample in {count:,} {plural('instance', count)}"]
    if not goal.has_choices:
        parts = ["true in certified arithmetic"]
    if goal.is_relation and goal.operator != "==" and evidence.closest:
        parts.append(f"closest call: {_closeness(evidence.closest)}{_at(evidence.closest)}")
    if twin and (goal.operator != "==" or twin["verdict"] != Verdict.REFUTED):
        parts.append(_of_twin(twin))
    return "; ".join(parts)


def _closeness(outcome: Outcome) -> str:
    if not outcome.closeness:
        return "a tie" if outcome.kind == "tie" else "equality"
    if outcome.closeness < 1e-4:
        return f"left − right {brief(terms.subtract(outcome.left, outcome.right), 2)}"
    return f"left {brief(outcome.left, 4)}, right {brief(outcome.right, 4)}"


def _of_twin(twin: dict[str, Any]) -> str:
    if twin["verdict"] == Verdict.UNDECIDED:
        return "no time was left to try a tighter twin"
    tightened = f"tightened by {float(Fraction(twin['tightened_by'])):.0%}"
    if twin["verdict"] == Verdict.REFUTED:
        return f"false if {tightened}"
    return f"too loose to test: it survives when {tightened}"


def undecided(evidence: Evidence) -> str:
    outcome = evidence.doubt or evidence.unknown
    if outcome and outcome.failure:
        return f"no certain value{_at(outcome)}: {outcome.failure}; try a narrower range or another form of that part"
    if outcome:
        return f"precision ran out{_at(outcome)}: the sides were neither told apart nor shown equal; rewrite one"
    if evidence.instances:
        return "no instance could be settled exactly within the budget; try a larger effort"
    if evidence.met_domain:
        return "the bound was infinite or trivial at every instance tried; try a narrower range"
    return (
        "no instance that met the hypotheses was found; give one as witness, or solve a side condition for a variable"
    )


def out_of_time(instances: int) -> str:
    return f"the time limit ended the search after {instances:,} instances; try a larger --timeout or a smaller effort"


def _at(outcome: Outcome) -> str:
    text = point_text(outcome.point.witness(with_problem=False), longest=70)
    at = f" at {text}" if text else ""
    if (law := outcome.point.law) and law.rows:
        return f"{at} on {law.rows} independent rows"
    if law:
        return f"{at} on a law with {len(law.probabilities)} {plural('outcome', len(law.probabilities))}"
    return f"{at} on a problem with n = {outcome.point.problem.n}" if outcome.point.problem else at

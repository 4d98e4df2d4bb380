"""The wording of proofs about norms and matrices. Each fact about their sums is folded into one line."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.terms import HALF, Term
from lemmata.checks.output.notation import formula, relation
from lemmata.checks.output.points import Point, Shown

Steps = Mapping[Goal, Step]
_BY_CAUCHY_SCHWARZ = "By Cauchy–Schwarz, which follows from Lagrange's identity, "
_BY_REARRANGING = "With the sums multiplied out and put in one order, "
_REARRANGING = {"instance", "addition", "product", "termwise", "swap", "others", "specialise"}


def account(step: Step, steps: Steps) -> tuple[list[Point], Goal | None] | None:
    """If the step begins a run of such facts: their sentences, and the goal about numbers that is left."""
    if step.rule == "addition" and step.goal.signs == sg.NULL and _is_rearranging(step.goal, steps):
        return [Point(["Multiply out the sums and put them in one order. Everything then cancels."])], None
    facts = []
    while step.rule == "have" and (rest := premises(step).main)[1] in steps:
        facts.append(rest[0])
        step = steps[rest[1]]
    reasons = [_reason(fact, steps) for fact in facts]
    if not facts or step.rule != "instance" or not all(reasons) or not step.arguments["values"]:
        return None
    values, general = step.arguments["values"], step.arguments["general"]
    if set(reasons) == {_BY_REARRANGING} and all(value.height < 2 and value.op != "*" for value in values.values()):
        return None
    points = [
        Point(["Let ", formula(x), " = ", Shown(formula(value), "a long sum"), "."]) for x, value in values.items()
    ]
    for fact, reason in zip(facts, reasons):
        points.append(Point([reason, Shown(relation(_named(fact.term, values), fact.signs), "a long relation"), "."]))
    return points, general


def _named(term: Term, values: Mapping[Term, Term]) -> Term:
    roots = {value.args[0]: x for x, value in values.items() if value.op == "*" and value.data == (HALF,)}
    names = {value: x for x, value in values.items()} | {total: x**2 for total, x in roots.items()}
    for part in [part for part in terms.subterms(term) if part.op == "*" and not roots.keys().isdisjoint(part.args)]:
        pairs = zip(part.args, part.data)
        names[part] = terms.product(
            (roots[base], 2 * power) if base in roots else (terms.substitute(base, names), power)
            for base, power in pairs
        )
    return terms.substitute(term, names)


def _reason(fact: Goal, steps: Steps) -> str:
    below = list(_steps_below(fact, steps, set()))
    rules = {step.rule for step in below}
    if any(map(_is_lagranges, below)):
        return _BY_CAUCHY_SCHWARZ
    if "instantiate" in rules and rules <= {*_REARRANGING, "instantiate"}:
        return "By the hypothesis on all vectors, "
    if "specialise" in rules and rules <= _REARRANGING:
        return "Summing a multiple of a hypothesis over the indices, "
    return _BY_REARRANGING if fact.signs == sg.NULL and rules <= _REARRANGING else ""


def _is_rearranging(goal: Goal, steps: Steps) -> bool:
    rules = {step.rule for step in _steps_below(goal, steps, set())}
    return "swap" in rules and rules <= _REARRANGING - {"specialise"}


def _is_lagranges(step: Step) -> bool:
    """PQ − B² as the sum of (pQ + qP)/2 − bB."""
    if step.rule != "termwise" or len(totals := step.arguments["totals"]) != 3:
        return False
    return list(step.arguments["weights"]) == [totals[1] / 2, totals[0] / 2, -totals[2]]


def _steps_below(goal: Goal, steps: Steps, seen: set[Goal]) -> Iterator[Step]:
    if goal in steps and goal not in seen and not goal.is_evident:
        seen.add(goal)
        yield (step := steps[goal])
        for premise in () if step.rule in ("z3", "subdivide") else premises(step).main:
            yield from _steps_below(premise, steps, seen)

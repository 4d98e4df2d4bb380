"""Replace logarithms and exponentials by standard bounds, each of which is proved on the spot and reused."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import remembered, require
from lemmata.checks.kernel.terms import HALF, ONE, Term
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sampling import has_points, is_smooth_goal, plausible, side
from lemmata.checks.prover.solving import grouped

NAME, RANK = "standard bounds", 58
_U = terms.variable("u")


@remembered
def _bounds(name: str, below: bool) -> list[Term]:
    """On f(u), for u > 0 if f is log."""
    root = _U**HALF
    return {
        ("log", True): [ONE - ONE / _U, (ONE - ONE / root) * 2],
        ("log", False): [_U - 1, (root - 1) * 2],
        ("exp", True): [_U + 1],
    }.get((name, below), [])


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    if not search.allowance or not is_smooth_goal(goal) or len(term.free) < 2 or not has_points(where):
        return
    parts = [part for part in _parts(term) if side(where, part[2])]
    for choice in range(2):
        for chosen in [parts, *[[part] for part in parts if len(parts) > 1]]:
            uses = [
                (name, argument, weight, options[choice])
                for name, argument, weight in chosen
                if len(options := _bounds(name, side(where, weight) > 0)) > choice
            ]
            if uses:
                yield Move(partial(_replace, goal, uses), 1 + (chosen is not parts))


def _parts(term: Term) -> list[tuple[str, Term, Term]]:
    """Function, argument and weight. Logarithms with proportional weights are gathered into one."""
    arguments: dict[Term, Term] = {}
    found = []
    for key, weight in grouped(expanded(term), lambda base: base.op in ("log", "exp") and bool(base.free)).items():
        if key.op == "log":
            scale, common = terms.primitive(factored(weight))
            arguments[common] = arguments.get(common, ONE) * key.args[0] ** scale
        elif key is not ONE and all(base.op == "exp" for base, _ in terms.factors(key)[1]):
            found.append(("exp", terms.added(base.args[0] * power for base, power in terms.factors(key)[1]), weight))
    for common, argument in arguments.items():
        # The bounds are best near 1, whichever way up the argument is, so it is turned to suit the weight's sign.
        flipped = terms.summands(common)[0] < 0
        found.append(("log", ONE / argument, -common) if flipped else ("log", argument, common))
    return found


def _replace(goal: Goal, uses: list[tuple[str, Term, Term, Term]], plan: Plan) -> None:
    where, pieces = goal.context, []
    for name, argument, weight, bound in uses:
        direction = side(where, weight)
        lemma = Goal(
            context([(_U, sg.POSITIVE)] * (name == "log")),
            (terms.function(name, _U) - bound) * direction,
            sg.NONNEGATIVE,
        )
        pieces.append((lemma, argument, weight * direction, terms.substitute(lemma.term, {_U: argument})))
    rest = normal(where, goal.term - terms.added(weight * gap for _, _, weight, gap in pieces))
    require(plausible(goal._replace(term=rest)), "the bound is too weak")
    parts = [weight * gap for _, _, weight, gap in pieces]
    premises = plan.apply(goal, "addition", parts=[*parts, rest], signs=[*[sg.NONNEGATIVE] * len(parts), goal.signs])
    for premise, (lemma, argument, weight, gap) in zip(premises, pieces):
        if premise.term is not gap:
            _, premise = plan.apply(premise, "product", factors=[weight, gap], signs=[sg.NONNEGATIVE] * 2)
        plan.easier.add(plan.generalise(premise, lemma, {_U: argument}))

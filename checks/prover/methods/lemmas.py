"""Replace logarithms and exponentials by standard bounds, each of which is proved on the spot and reused."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Fact, Goal, context
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import HALF, ONE, Term
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sampling import has_points, is_smooth_goal, plausible, side
from lemmata.checks.prover.solving import grouped

NAME, RANK = "standard bounds", 45
_U = terms.variable("u")


class _Use(NamedTuple):
    """weight·f(argument) gives way to weight·bound(argument), which holds under `domain`."""

    name: str
    argument: Term
    weight: Term
    bound: Term
    domain: tuple[Fact, ...]


def _uses(where: Context, name: str, argument: Term, weight: Term) -> list[_Use]:
    """The loosest first."""
    below, root = side(where, weight) > 0, _U**HALF
    if name == "exp":
        tangent = _Use(name, argument, weight, _U + 1, ())
        return [tangent] if below else []
    positive = ((_U, sg.POSITIVE),)
    bounds = [ONE - ONE / _U, (ONE - ONE / root) * 2] if below else [_U - 1, (root - 1) * 2]
    uses = [_Use(name, argument, weight, bound, positive) for bound in bounds]
    if past_one := side(where, argument - 1):
        bound = (_U - 1) * 2 / (_U + 1) if (past_one > 0) == below else (_U - ONE / _U) / 2
        uses.append(_Use(name, argument, weight, bound, (*positive, ((_U - 1) * past_one, sg.NONNEGATIVE))))
    return uses


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    if not search.allowance or not is_smooth_goal(goal) or len(term.free) < 2 or not has_points(where):
        return
    options = [_uses(where, *part) for part in _parts(term) if side(where, part[2])]
    # Following a variable to a curved boundary makes a goal worse, whereas Z3 takes such a boundary as it is.
    curved = any(part.op == "*" and len(part.free) > 1 for fact in where.facts for part in terms.subterms(fact))
    for choice in (2, 1, 0) if curved else (0, 1, 2):
        uses = [option[choice] for option in options if len(option) > choice]
        for chosen in [uses, *[[use] for use in uses if len(uses) > 1]] if uses else ():
            yield Move(partial(_replace, goal, chosen), 2 if chosen is not uses else 0 if curved else 1)


def _parts(term: Term) -> list[tuple[str, Term, Term]]:
    """Function, argument and weight. Logarithms with proportional weights are gathered into one."""
    arguments: dict[Term, Term] = {}
    parts = []
    for key, weight in grouped(expanded(term), lambda base: base.op in ("log", "exp") and bool(base.free)).items():
        if key.op == "log":
            scale, common = terms.primitive(factored(weight))
            arguments[common] = arguments.get(common, ONE) * key.args[0] ** scale
        elif key is not ONE and all(base.op == "exp" for base, _ in terms.factors(key)[1]):
            parts.append(("exp", terms.added(base.args[0] * power for base, power in terms.factors(key)[1]), weight))
    for common, argument in arguments.items():
        # The bounds are best near 1, whichever way up the argument is, so it is turned to suit the weight's sign.
        flipped = terms.summands(common)[0] < 0
        parts.append(("log", ONE / argument, -common) if flipped else ("log", argument, common))
    return parts


def _replace(goal: Goal, uses: list[_Use], plan: Plan) -> None:
    where, pieces = goal.context, []
    for name, argument, weight, bound, domain in uses:
        direction = side(where, weight)
        lemma = Goal(context(domain), (terms.function(name, _U) - bound) * direction, sg.NONNEGATIVE)
        pieces.append((lemma, argument, weight * direction, terms.substitute(lemma.term, {_U: argument})))
    rest = normal(where, goal.term - terms.added(weight * gap for _, _, weight, gap in pieces))
    require(plausible(goal._replace(term=rest)), "the bound is too weak")
    parts = [weight * gap for _, _, weight, gap in pieces]
    premises = plan.apply(goal, "addition", parts=[*parts, rest], signs=[*[sg.NONNEGATIVE] * len(parts), goal.signs])
    for premise, (lemma, argument, weight, gap) in zip(premises, pieces):
        if premise.term is not gap:
            _, premise = plan.apply(premise, "product", factors=[weight, gap], signs=[sg.NONNEGATIVE] * 2)
        plan.easier.add(plan.generalise(premise, lemma, {_U: argument}))

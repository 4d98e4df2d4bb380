"""Simplify, use equations to remove unknowns, drop idle hypotheses, and reuse what has been proved."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.rules.algebra import simplify
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, one_step
from lemmata.checks.prover.relevance import LONG_TERM, needed_by, without_known_factors
from lemmata.checks.prover.sampling import has_points, is_sampled, plausible
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import linear_parts
from lemmata.checks.prover.sums import everything_in, span_of

NAME, RANK = "normal form", 0


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where = goal.context
    for known in search.proved_about.get(goal.term, ()):
        if sg.within(known.signs, goal.signs) and all(where.shows(*fact) for fact in known.context.facts.items()):
            yield one_step(goal, "instance", general=known, values={})
    # Every other method would work through a long hypothesis, which a short goal seldom needs.
    if long := [fact for fact in where.facts if fact.size > max(LONG_TERM, 4 * goal.term.size)]:
        yield Move(partial(Plan.generalise, goal=goal, general=goal._replace(context=where.without(long))))
    if simplify(goal).main[0] != goal:
        yield one_step(goal, "simplify", final=True)
    if (whole := factored(goal.term)) is not goal.term and (
        where.shows(whole, goal.signs) or (whole.free < goal.term.free and is_over_reals(goal))
    ):
        yield Move(lambda plan: plan.rewrite(goal, whole), final=True)
    yield from equations(goal)
    yield from _idle_extremes(goal)
    if is_over_reals(goal) and (needed := needed_by(goal)) != where:
        general = goal._replace(context=needed)
        yield Move(lambda plan: plan.generalise(goal, general), final=has_points(where) and plausible(general))
    for fact in where.facts if is_sampled(where) else ():
        if (
            (simpler := without_known_factors(where.without([fact]), fact)).size < fact.size
            and simpler.free
            and not defined(where, simpler)
        ):
            yield Move(partial(_cancel, goal, fact, simpler), final=True)


def equations(goal: Goal) -> Iterator[Move]:
    where = goal.context
    options = []
    for fact in [*where.facts, *sorted(where.free, key=terms.by_key)]:
        if not where.shows(fact, sg.NULL) or any(atom.op in ("total", "all", "cases") for atom in terms.atoms(fact)):
            continue
        for unknown in [atom for atom in terms.atoms(fact) if atom.op in ("real", "integer", "argmax")]:
            if (parts := linear_parts(fact, unknown)) and where.shows(parts[0], sg.NONZERO):
                value = -parts[1] / parts[0]
                if (unknown.op == "real" and is_scalar(value)) or terms.is_integral(value):
                    options.append((parts[0].op != "number", value.size, unknown.key, unknown, value, fact, parts[0]))
    for *_, unknown, value, fact, coefficient in sorted(options, key=lambda option: option[:3])[:1]:
        yield Move(partial(_eliminate, goal, unknown, value, [fact, ONE / coefficient]), final=True)


def _eliminate(goal: Goal, unknown: Term, value: Term, parts: list[Term], plan: Plan) -> None:
    equation, _ = plan.apply(goal, "replace", old=unknown, new=value, in_hypotheses=True)
    plan.apply(equation, "product", factors=parts, signs=[sg.NULL, sg.ANY])


def _cancel(goal: Goal, fact: Term, simpler: Term, plan: Plan) -> None:
    signs, ratio = goal.context.facts[fact], factored(simpler / fact)
    shown, rest = plan.apply(goal, "have", term=simpler, signs=signs)
    flipped = shown.term is not simpler
    plan.apply(
        shown,
        "product",
        factors=[-ratio if flipped else ratio, fact],
        signs=[sg.NEGATIVE if flipped else sg.POSITIVE, signs],
    )
    plan.generalise(rest, rest._replace(context=rest.context.without([fact])))


def _idle_extremes(goal: Goal) -> Iterator[Move]:
    """min(w) > 0 says nothing new once every entry is positive, and would only bring in one more index."""
    where = goal.context
    places = {part: None for fact in where.facts for part in terms.subterms(fact) if part.op == "argmax"}
    for place in [place for place in places if place not in everything_in(goal.term)]:
        about = [fact for fact in where.facts if place in everything_in(fact)]
        others = where.without(about)
        if all(others.with_index(place, *span_of(place)).shows(fact, where.facts[fact]) for fact in about):
            yield Move(partial(Plan.generalise, goal=goal, general=goal._replace(context=others)), final=True)

"""Simplify, use equations to remove unknowns, drop idle hypotheses, and reuse what has been proved."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.rules.algebra import simplify
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.plans import Move, Plan, one_step
from lemmata.checks.prover.relevance import needed_by
from lemmata.checks.prover.sampling import (
    has_points,
    is_sampled,
    is_scalar,
    plausible,
)
from lemmata.checks.prover.solving import (
    linear_parts,
)

if TYPE_CHECKING:
    from lemmata.checks.prover.engine import Search

NAME, RANK = "normal form", 0


def moves(goal: Goal, search: Search) -> Iterator[Move]:
    where = goal.context
    for known in search.proved_about.get(goal.term, ()):
        if sg.within(known.signs, goal.signs) and all(where.shows(*fact) for fact in known.context.facts.items()):
            yield one_step(goal, "instance", general=known, values={})
    if simplify(goal).main[0] != goal:
        yield one_step(goal, "simplify", final=True)
    if (whole := factored(goal.term)) is not goal.term and where.shows(whole, goal.signs):
        yield Move(lambda plan: plan.rewrite(goal, whole), final=True)
    yield from _equations(goal)
    if is_sampled(where) and is_scalar(goal.term) and (needed := needed_by(goal)) != where:
        general = goal._replace(context=needed)
        yield Move(lambda plan: plan.generalise(goal, general), final=has_points(where) and plausible(general))


def _equations(goal: Goal) -> Iterator[Move]:
    where = goal.context
    options = []
    for fact in [*where.facts, *sorted(where.free, key=terms.by_key)]:
        if not where.shows(fact, sg.NULL) or any(atom.op in ("total", "all", "cases") for atom in terms.atoms(fact)):
            continue
        for unknown in [atom for atom in terms.atoms(fact) if atom.op in ("real", "integer", "argmax")]:
            if (parts := linear_parts(fact, unknown)) and where.shows(parts[0], sg.NONZERO):
                value = -parts[1] / parts[0]
                if unknown.op == "real" or terms.is_integral(value):
                    options.append((parts[0].op != "number", value.size, unknown.key, unknown, value, fact, parts[0]))
    for *_, unknown, value, fact, coefficient in sorted(options, key=lambda option: option[:3])[:1]:
        yield Move(partial(_eliminate, goal, unknown, value, [fact, ONE / coefficient]), final=True)


def _eliminate(goal: Goal, unknown: Term, value: Term, parts: list[Term], plan: Plan) -> None:
    equation, _ = plan.apply(goal, "replace", old=unknown, new=value, in_hypotheses=True)
    plan.apply(equation, "product", factors=parts, signs=[sg.NULL, sg.ANY])

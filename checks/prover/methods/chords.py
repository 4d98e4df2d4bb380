"""Where an entry lies between two bounds, bound each sum by its chord. This gives Hoeffding's lemma."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sampling import side
from lemmata.checks.prover.solving import linear_bounds, mentions
from lemmata.checks.prover.sums import Constraint, arrays, by_terms, constraints, generic, has_cases, span_of, totals

NAME, RANK = "chords", 29


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    sums = totals(goal.term)
    if not sums or has_cases(goal.term):
        return
    inner, i = generic(goal, span_of(sums[0]))
    entries = [part for total in sums for part in terms.subterms(terms.body_at(total, i)) if "entry" in part.op]
    for entry in dict.fromkeys(entries):
        x = terms.variable("%x")
        lows, highs = linear_bounds(context((terms.substitute(f, {entry: x}), s) for f, s in inner.facts.items()), x)
        if lows and highs and i not in lows[0].end.free | highs[0].end.free and entry.args == (i,):
            yield Move(partial(_by_chords, goal, entry, lows[0].end, highs[0].end), 1, once=entry)


def _by_chords(goal: Goal, entry: Term, low: Term, high: Term, plan: Plan) -> None:
    """Each body is a weight times a function of the entry. Its chord involves only Σ weight and Σ weight·entry."""
    i, span = entry.args[0], span_of(totals(goal.term)[0])
    if goal.context.signs(high - low) & sg.NULL:
        goal, _ = plan.apply(goal, "split", on=high - low, signs=sg.POSITIVE)
    known = {law.body(i): law for law in constraints(goal.context, span, arrays(goal.term))}
    for total in [total for total in totals(goal.term) if span_of(total) == span]:
        body = terms.body_at(total, i)
        weight = terms.product(
            part for part in terms.factors(body)[1] if i in part[0].free and not mentions(part[0], entry)
        )
        if not mentions(body, entry):
            continue
        mass, moment = [terms.binder("total", i, *span, summand) for summand in (weight, weight * entry)]
        law = known.get(weight) or Constraint(mass, mass)
        first, last = [terms.substitute(body / weight, {entry: end}) for end in (low, high)]
        require(i not in first.free, "a term mixes its weight with the entry")
        slope = (last - first) / (high - low)
        bounds = [({moment: ONE}, -low), ({moment: -ONE}, high)]
        if total is not moment:
            direction = side(goal.context, total - moment * slope - law.value * (first - slope * low))
            require(direction, "a term is neither convex nor concave")
            bounds.append(({total: ONE * direction, moment: slope * -direction}, (slope * low - first) * direction))
        for weights, multiplier in bounds:
            margin = terms.added([*[part * times for part, times in weights.items()], multiplier * law.value])
            if not goal.context.shows(margin, sg.NONNEGATIVE):
                fact, goal = plan.apply(goal, "have", term=margin, signs=sg.NONNEGATIVE)
                plan.easier.add(by_terms(plan, fact, weights, {law: multiplier}, sg.NONNEGATIVE))
    plan.easier.add(goal)

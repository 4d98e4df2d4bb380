"""A goal about the entries at a few indices, and about the sums that they are part of, as one about numbers."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.methods.single_terms import have_by_terms
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import generic, lies_in, span_of, totals


def as_numbers(plan: Plan, goal: Goal, indices: Sequence[Term], sums: Sequence[Term]) -> Goal:
    """Each of `sums` whose terms are not negative is known to be at least its term at those indices."""
    start = goal.context
    seen = {part for own in (goal.term, *start.facts) for part in terms.subterms(own) if "entry" in part.op}
    for total in dict.fromkeys(sums):
        inner, i = generic(goal._replace(context=start), span_of(total))
        if totals(terms.body_at(total, i)) or not inner.shows(terms.body_at(total, i), sg.NONNEGATIVE):
            continue
        for index in [index for index in indices if lies_in(start, index, span_of(total)) and index not in total.free]:
            if any(part in seen for part in terms.subterms(terms.body_at(total, index))):
                goal = have_by_terms(plan, goal, total, ONE, ZERO, [index])
    return plan.generalise(goal, *with_names(goal))

"""Entropies of arrays of any length, by induction on the number of rows that are read."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.information.forms import has_entropy
from lemmata.checks.prover.means.parts import all_parts, in_order
from lemmata.checks.prover.means.steps import learn
from lemmata.checks.prover.plans import Move, Plan, Progress, new_variable

NAME, RANK = "induction on rows", 10


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if has_entropy(goal.term) and not terms.is_truth(goal.term):
        runs = [part.args[:2] for part in all_parts(goal.term) if part.op in ("observed", "total") and part.args]
        for n in in_order(x for low, high in runs for x in (high.free - low.free) & goal.term.free):
            if n.op == "integer" and goal.context.shows(n, sg.POSITIVE):
                yield Move(partial(_by_induction, goal, n), once=NAME)


def _by_induction(goal: Goal, n: Term, plan: Plan) -> None:
    """The hypotheses speak of all n rows, so the induction is on a new k ≤ n."""
    k = new_variable(goal, "k", integer=True)
    where = goal.context.assume(k, sg.POSITIVE).assume(n - k, sg.NONNEGATIVE)
    general = plan.generalise(goal, Goal(where, terms.substitute(goal.term, {n: k}), goal.signs), {k: n})
    first, later = plan.apply(general, "induction", n=k, start=ONE)
    first = learn(plan, first, "specialise", index=ONE, low=ONE, high=ONE)
    plan.apply(first, "replace", old=k, new=ONE, in_hypotheses=False)
    later = learn(plan, later, "specialise", index=k, low=k, high=k)
    for total in terms.subterms(later.term):
        if total.op == "total" and k in total.args[1].free:
            (later,) = plan.apply(later, "peel", total=total)

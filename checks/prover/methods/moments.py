"""A hypothesis such as Σ p·x ≤ m puts the sum in place of m, so that the bound's slope in m becomes its multiplier."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress, variables
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.solving import solutions
from lemmata.checks.prover.sums import arrays, totals

NAME, RANK = "constraints on sums", 25.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if signs not in (sg.POSITIVE, sg.NONNEGATIVE) or not totals(term):
        return
    for fact in where.facts:
        sums = totals(fact) if fact.op == "+" else []
        if sums and set(sums).isdisjoint(totals(term)) and arrays(fact) & arrays(term):
            inside = frozenset().union(*[total.free for total in sums])
            for m in [x for x in variables(fact) if x.op == "real" and x in term.free - inside]:
                for value in solutions(fact, m)[:1]:
                    yield Move(partial(_at_the_constraint, goal, fact, m, value), 1, once=(NAME, fact), long=True)


def _at_the_constraint(goal: Goal, fact: Term, m: Term, value: Term, plan: Plan) -> None:
    tight = terms.substitute(goal.term, {m: value})
    rest, slack = plan.apply(goal, "addition", parts=[tight, goal.term - tight], signs=[goal.signs, sg.NONNEGATIVE])
    require(plausible(plan.generalise(slack, *with_names(slack))), "the bound is not tightest at the constraint")
    plan.easier.add(plan.generalise(rest, rest._replace(context=rest.context.without([fact]))))

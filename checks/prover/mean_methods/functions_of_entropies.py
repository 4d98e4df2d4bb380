"""Entropies inside other functions: find the few linear facts that are needed, and take the entropies as numbers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.information.forms import entropy_part, flat, has_entropy, is_entropy
from lemmata.checks.prover.information.shannon import Shannon
from lemmata.checks.prover.means.numbers import as_numbers, seems_true
from lemmata.checks.prover.means.parts import hypotheses
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "functions of entropies", 32
_MOST_FORMS = 8


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    wholes = [goal.term, *hypotheses(goal.context)]
    if (
        goal.term.op not in terms.OVER_OUTCOMES
        and not goal.term.is_random
        and any(_is_curved(goal, own) for own in wholes)
    ):
        for facts in _enough_facts(goal):
            yield Move(partial(_with_facts, goal, facts), once=NAME)


def _is_curved(goal: Goal, term: Term) -> bool:
    term = flat(goal.context, term)
    return any(map(is_entropy, terms.subterms(term - entropy_part(term))))


@cached
def _enough_facts(goal: Goal) -> list[list[Term]]:
    def suffice(facts: list[Term]) -> bool:
        where = context([*goal.context.facts.items(), *[(fact, sg.NONNEGATIVE) for fact in facts]])
        return seems_true(goal._replace(context=where))

    every = [fact for fact in dict.fromkeys(_facts(goal)) if not goal.context.shows(fact, sg.NONNEGATIVE)]
    if not every or not suffice(every):
        return []
    few = every
    for fact in reversed(every):
        if suffice(fewer := [other for other in few if other is not fact]):
            few = fewer
    # Sampling may have missed the corner that a fact was for.
    return [few, every] if few and few != every else [every]


def _facts(goal: Goal) -> Iterator[Term]:
    """Bounds on each linear form in the goal, and the order of each two."""
    wholes = [own for own in (goal.term, *hypotheses(goal.context)) if has_entropy(own)]
    parts = [part for whole in wholes for part in reversed(terms.subterms(whole))]
    # The exponential of a difference is kept as a quotient.
    parts[:0] = [terms.added(a.args[0] * k for a, k in terms.factors(part)[1] if a.op == "exp") for part in parts]
    forms = list({terms.primitive(form)[1]: None for part in parts if (form := entropy_part(part)) is not ZERO})
    forms = forms[:_MOST_FORMS]
    shannon = Shannon(goal.context, goal.term)
    for form in [own * side for own in forms for side in (1, -1)]:
        for multiples in shannon.roughly(form):
            yield form - shannon.remainder(form, multiples)[1]
    signed = [-form if shannon.exactly(-form, sg.NONNEGATIVE) is not None else form for form in forms]
    for first, second in permutations(signed, 2):
        if shannon.exactly(first - second, sg.NONNEGATIVE) is not None:
            yield first - second


def _with_facts(goal: Goal, facts: list[Term], plan: Plan) -> None:
    for fact in facts:
        goal = plan.have(goal, fact, sg.NONNEGATIVE)
    as_numbers(plan, goal)

"""Induction on the length of a sum, which covers telescoping and proves closed forms."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step, variables
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import grouped
from lemmata.checks.prover.sums import arrays, generic, span_of, subscripts, totals

NAME, RANK = "induction on a sum", 27
_MOST_PEELED = 12


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    lengths = [n for total in totals(term) for n in variables(total.args[1])]
    lengths += [n for index in subscripts([term]) for n in variables(index) if _recurs_up_to(where, n)]
    # A sum with a known value, such as that of a distribution, would not keep it when shortened.
    fixed = {n for fact, signs in where.facts.items() if signs == sg.NULL for total in totals(fact) for n in total.free}
    for n in dict.fromkeys(lengths):
        if n.op == "integer" and n not in fixed and abs(where.box[n].low) < 1e30:
            # Sums of given entries seldom telescope, unless a term involves its neighbour or the sum so far.
            plain = [
                total for total in totals(term) if total.height == 1 and len(subscripts([terms.opened(total)[1]])) == 1
            ]
            cost = 2 if plain and plain == totals(term) else 0
            yield Move(partial(_induct, goal, n), cost, once=n)
        low, high = where.box[n].low, where.box[n].high
        if n.op == "integer" and 0 < high - low < terms.LONGEST_UNROLLED and abs(low) < 1e9:
            middle = int(float(low + high) // 2) + 1
            yield Move(partial(_one_by_one, goal, n, middle), 1)
    for total in dict.fromkeys(total for part in (term, *where.facts) for total in totals(part)):
        if not arrays(total) and (value := closed_form(goal, total)) is not None:
            yield one_step(goal, "replace", 1, old=total, new=value, in_hypotheses=True)._replace(once=total)


def _one_by_one(goal: Goal, n: Term, middle: int, plan: Plan) -> None:
    plan.easier.update(plan.apply(goal, "split", on=n - middle, signs=sg.NONNEGATIVE))


def closed_form(goal: Goal, total: Term) -> Term | None:
    """For a polynomial in the index times a geometric factor, by matching the highest power again and again."""
    inner, i = generic(goal, span_of(total))
    rest, antidifference = expanded(simplified(inner, terms.body_at(total, i))), ZERO
    for _ in range(_MOST_PEELED):
        groups = {key: factored(value) for key, value in grouped(rest, lambda base: i in base.free).items()}
        degrees = {key: dict(terms.factors(key)[1]).get(i, fmpq(0)) for key in groups if groups[key] is not ZERO}
        if not degrees:
            high, before = [terms.substitute(antidifference, {i: end}) for end in (total.args[1], total.args[0] - 1)]
            return high - before
        key = max(degrees, key=degrees.__getitem__)
        geometric = key / i ** degrees[key]
        ratio = normal(inner, terms.substitute(geometric, {i: i - 1}) / geometric)
        if i in ratio.free or degrees[key] < 0 or degrees[key].q != 1:
            break
        piece = groups[key] * (key * i / (degrees[key] + 1) if ratio is ONE else key / (ONE - ratio))
        antidifference += piece
        rest = expanded(rest - piece + simplified(inner, terms.substitute(piece, {i: i - 1})))
    return None


def _recurs_up_to(where: Context, n: Term) -> bool:
    bodies = [terms.opened(fact)[1] for fact in where.facts if fact.op == "all" and n in fact.args[1].free]
    return any(len(subscripts([body])) > 1 for body in bodies)


def _induct(goal: Goal, n: Term, plan: Plan) -> None:
    where = goal.context
    start = terms.number(where.box[n].low.ceil().unique_fmpz())
    # Hypotheses that would not pass from n to n − 1, or that the step can do without.
    lost = [
        fact
        for fact in where.facts
        if n in fact.free and fact.op != "all" and (fact.free != {n} or not is_scalar(fact))
    ]
    goal = plan.generalise(goal, goal._replace(context=where.without(lost)))
    first, step = plan.apply(goal, "induction", n=n, start=start)
    plan.easier.add(first)
    shorter = totals(terms.substitute(goal.term, {n: n - 1}))
    for _ in range(_MOST_PEELED):
        fresh = [total for total in totals(step.term) if total not in shorter]
        if longer := [total for total in fresh if any(_is_longer(total, other) for other in shorter)]:
            (step,) = plan.apply(step, "peel", total=longer[0])


def _is_longer(total: Term, other: Term) -> bool:
    extra = total.args[1] - other.args[1]
    return total.args[0] is other.args[0] and extra.op == "number" and extra.data[0] > 0

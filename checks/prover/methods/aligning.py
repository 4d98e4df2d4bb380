"""Give two sums one range: shift one, reverse it, or cut it where the other starts or ends."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import permutations, product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import monomials
from lemmata.checks.kernel.rules.reordering import pieces, shifted
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.plans import Move, Plan, Progress, one_step
from lemmata.checks.prover.sums import Range, arrays, span_of, subscripts, totals

NAME, RANK = "shifting and cutting sums", 22.75
_MOST_SUMS = 5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    sums = totals(goal.term)
    for total, other in permutations(sums, 2) if len(sums) <= _MOST_SUMS else ():
        if arrays(total) & arrays(other) or not arrays(total, other):
            yield from _shifts(goal, total, other)
            yield from _cuts(goal, total, other)
    yield from _joins(goal, sums) if goal.signs == sg.NULL else ()
    if len(sums) > 1 and goal.signs == sg.NONNEGATIVE:
        yield from _separately(goal)


def _shifts(goal: Goal, total: Term, other: Term) -> Iterator[Move]:
    """Those after which the two read the same entries at each index, or have the same term."""
    (low, high), (first, last) = span_of(total), span_of(other)
    index = terms.fresh(goal.term.free, integer=True)
    wanted = terms.body_at(other, index)

    def matches(own: Term) -> bool:
        body = terms.body_at(own, index)
        return body is wanted or (bool(arrays(body)) and subscripts([body]) == subscripts([wanted]))

    options = [(first - low, False), (last - high, False), (last + low, True)]
    for by, backwards in dict.fromkeys(options) if not matches(total) else ():
        if (by is not ZERO or backwards) and matches(shifted(total, by, backwards)):
            yield one_step(goal, "shift", total=total, by=by, backwards=backwards)._replace(once=(NAME, other))


def _cuts(goal: Goal, total: Term, other: Term) -> Iterator[Move]:
    """Where the other's range lies within that of `total`."""
    (low, high), (first, last) = span_of(total), span_of(other)
    margins = first - low, high - last, last - first + 1
    if span_of(total) != span_of(other) and all(goal.context.shows(own, sg.NONNEGATIVE) for own in margins):
        index = terms.fresh(goal.term.free, integer=True)
        after = first - 1 if high is last else last
        has_both = {(low, after), (after + 1, high)} <= {
            span_of(own) for part in (goal.term, *goal.context.facts) for own in totals(part)
        }
        cost = int(not has_both and terms.body_at(total, index) is not terms.body_at(other, index))
        yield one_step(goal, "cut", cost, total=total, after=after)._replace(long=has_both)


def _joins(goal: Goal, sums: list[Term]) -> Iterator[Move]:
    """A sum is the first or last part of one that a hypothesis is about, such as a whole law."""
    index = terms.fresh(goal.term.free | goal.context.free, integer=True)
    wholes = [own for fact, signs in goal.context.facts.items() if signs == sg.NULL for own in totals(fact)]
    for total, whole in product(sums, wholes):
        (low, high), (first, last) = span_of(whole), span_of(total)
        if (first is low) != (last is high) and terms.body_at(total, index) is terms.body_at(whole, index):
            after = last if first is low else first - 1
            if not goal.context.shows(whole - terms.added(pieces(whole, after)), sg.NULL):
                yield Move(partial(_have_cut, goal, whole, after), once=(NAME, whole, after))


def _have_cut(goal: Goal, whole: Term, after: Term, plan: Plan) -> None:
    fact, _ = plan.apply(goal, "have", term=whole - terms.added(pieces(whole, after)), signs=sg.NULL)
    plan.apply(fact, "cut", total=whole, after=after)


def _separately(goal: Goal) -> Iterator[Move]:
    """Where the sums run over two ranges side by side, the part of the term about each."""
    parts: dict[frozenset[Range], Term] = {}
    for part in monomials(goal.term):
        spans = frozenset(map(span_of, totals(part)))
        parts[spans] = parts.get(spans, ZERO) + part
    ranges = [span for spans in parts for span in spans]
    if len(parts) == len(ranges) == 2 and any(a[1] + 1 is b[0] for a, b in permutations(ranges)):
        yield Move(partial(_each_on_its_range, goal, parts), long=True)


def _each_on_its_range(goal: Goal, parts: dict[frozenset[Range], Term], plan: Plan) -> None:
    for spans, part in zip(parts, plan.apply(goal, "addition", parts=[*parts.values()], signs=[sg.NONNEGATIVE] * 2)):
        idle = [fact for fact in part.context.facts if not set(map(span_of, totals(fact))) <= spans]
        plan.generalise(part, part._replace(context=part.context.without(idle)))

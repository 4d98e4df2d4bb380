"""Give two sums one range: shift one, reverse it, or cut it where the other starts or ends."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import permutations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import monomials
from lemmata.checks.kernel.rules.reordering import shifted
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.plans import Move, Progress, one_step
from lemmata.checks.prover.sums import Range, arrays, span_of, subscripts, totals

NAME, RANK = "shifting and cutting sums", 26.5
_MOST_SUMS = 5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    sums = totals(goal.term)
    for total, other in permutations(sums, 2) if len(sums) <= _MOST_SUMS else ():
        if arrays(total) & arrays(other) or not arrays(total, other):
            yield from _shifts(goal, total, other)
            yield from _cuts(goal, total, other)
    if len(sums) > 2 and goal.signs == sg.NONNEGATIVE:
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
        has_both = {(low, after), (after + 1, high)} <= set(map(span_of, totals(goal.term)))
        cost = int(not has_both and terms.body_at(total, index) is not terms.body_at(other, index))
        yield one_step(goal, "cut", cost, total=total, after=after)._replace(long=has_both)


def _separately(goal: Goal) -> Iterator[Move]:
    """Where the sums run over two ranges side by side, the part of the term about each."""
    parts: dict[frozenset[Range], Term] = {}
    for part in monomials(goal.term):
        spans = frozenset(map(span_of, totals(part)))
        parts[spans] = parts.get(spans, ZERO) + part
    ranges = [span for spans in parts for span in spans]
    if len(parts) == len(ranges) == 2 and any(a[1] + 1 is b[0] for a, b in permutations(ranges)):
        yield one_step(goal, "addition", parts=[*parts.values()], signs=[sg.NONNEGATIVE] * 2)._replace(long=True)

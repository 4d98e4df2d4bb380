"""Sums over several ranges, cell by cell: gather all under the same sums, and compare the terms of one cell.

Where a cell is w·log(R), it is at least w − w/R, whose sum is left to find. That is Gibbs's argument.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.gathering import Choices, Gathering, by_gathering, gathered
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.one_cell import as_numbers
from lemmata.checks.prover.plans import Move, Plan, Progress, Sketch
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.solving import grouped
from lemmata.checks.prover.sums import Range, arrays, everything_in, has_cases, span_of, totals
from lemmata.numerics.effort import METER

NAME, RANK = "cell by cell", 20.5
_MOST_RANGES, _MOST_SUMS, _MOST_LAWS = 3, 6, 3
_WORK_FOR_A_WAY = 150_000


class _Way(NamedTuple):
    """The ranges, outermost first, and the choices for the outermost."""

    spans: Sequence[Range]
    choices: Choices
    turned: Sequence[Term]


class _Cell(NamedTuple):
    where: Context
    term: Term
    indices: tuple[Term, ...]


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    term = goal.term
    if goal.signs not in (sg.NONNEGATIVE, sg.NULL) or not 0 < len(totals(term)) <= _MOST_SUMS:
        return
    if any(part.op in ("cases", "all") for part in terms.subterms(term)):
        return
    if any(part.op == "argmax" for part in everything_in(term)):
        return
    spans = _ranges(term)
    is_curved = any(_is_curved(part) for part in everything_in(term))
    if not (spans and is_curved) or (len(spans) == 1 and not (search.allowance and goal.signs == sg.NONNEGATIVE)):
        return
    for way in _ways(goal, spans):
        cell, is_too_long = _laid_out(goal, way)
        if is_too_long:
            return
        if cell is None:
            continue
        # Over one range, the other methods compare terms.
        if len(spans) > 1 and (plan := _argument(goal, way, ZERO)):
            yield Move(partial(Plan.extend, other=plan), long=True)
        bound = _gibbs_bound(cell, spans) if goal.signs == sg.NONNEGATIVE else ZERO
        if bound is not ZERO and (plan := _argument(goal, way, bound)):
            yield Move(partial(Plan.extend, other=plan), long=len(spans) > 1)


def _is_curved(part: Term) -> bool:
    """Polynomials in sums have methods of their own."""
    is_root = part.op == "*" and any(power.q != 1 or power < 0 for power in part.data)
    return (is_root or part.op in ("log", "exp", "cases")) and bool(arrays(part))


def _ranges(term: Term) -> tuple[Range, ...]:
    """Those of the longest sum and the sums inside it, one for each subscript of an entry. None may use an index."""
    rank = max([len(part.args) for part in everything_in(term) if "entry" in part.op], default=0)
    spans, part = list[Range](), term
    while len(spans) < min(rank, _MOST_RANGES) and (sums := totals(part)):
        longest = max(sums, key=lambda total: (total.height, total.size))
        spans.append(span_of(longest))
        part = terms.opened(longest)[1]
    return tuple(spans) if all(end.free <= term.free for span in spans for end in span) else ()


def _ways(goal: Goal, spans: Sequence[Range]) -> Iterator[_Way]:
    """Where two ranges are one, any sum over it may belong to either."""
    sums = [total for total in totals(goal.term) if span_of(total) == spans[0] and spans[0] in spans[1:]]
    turns = [chosen for count in range(max(1, min(len(sums), 3))) for chosen in combinations(sums, count)]
    for turned, law, inner_law in product(turns, range(_MOST_LAWS), range(min(len(spans), 2))):
        yield _Way(spans, Choices(frozenset(arrays(goal.term)), law, inner_law), turned)


@cached
def _argument(goal: Goal, way: _Way, bound: Term) -> Plan | None:
    """All steps down to a goal about numbers, if that seems true. That `bound` is not negative is left."""
    plan = Plan()
    with suppress(Rejected):
        start = goal
        if bound is not ZERO:
            goal, _ = plan.apply(goal, "addition", parts=[goal.term - bound, bound], signs=[sg.NONNEGATIVE] * 2)
        cell = _cell(goal, way)
        require(_seems_true(Goal(cell.where, cell.term, goal.signs), cell.indices), "a cell is negative")
        fixed: list[Term] = []
        for depth in range(len(way.spans)):
            if goal.term is ZERO:
                return plan
            gathering = _at_depth(goal.context, goal.term, way, depth, fixed)
            goal = by_gathering(plan, goal, gathering, goal.signs)
        as_numbers(plan, goal, cell.indices, totals(goal.term))
        return plan if start in plan.steps else None
    return None


def _at_depth(where: Context, term: Term, way: _Way, depth: int, fixed: list[Term]) -> Gathering:
    choices, turned = (way.choices.inside, ()) if depth else (way.choices, way.turned)
    gathering = gathered(where, term, way.spans[depth], choices, turned, fixed)
    fixed += [total for weight in gathering.weights.values() for total in totals(weight)]
    return gathering


@cached
def _laid_out(goal: Goal, way: _Way) -> tuple[_Cell | None, bool]:
    """The cell, and whether it took too long. This comes before any move, so no move's allowance bounds it."""
    with METER.trying(_WORK_FOR_A_WAY):
        try:
            return _cell(goal, way), False
        except Rejected:
            return None, False
    METER.spend(1)  # If it was an outer allowance that ran out, nothing is known.
    return None, True


@cached
def _cell(goal: Goal, way: _Way) -> _Cell:
    where, term, indices, fixed = goal.context, goal.term, [], list[Term]()
    for depth, span in enumerate(way.spans):
        gathering = _at_depth(where, term, way, depth, fixed)
        indices.append(index := terms.fresh(where.free | term.free, integer=True))
        where, term = where.with_index(index, *span), gathering.body(index)
    return _Cell(where, term, tuple(indices))


def _seems_true(goal: Goal, indices: Sequence[Term]) -> bool:
    return plausible(as_numbers(Sketch(), goal, indices, totals(goal.term)))


@cached
def _gibbs_bound(cell: _Cell, spans: Sequence[Range]) -> Term:
    """Σ w − Σ w/R, where the cell is w·log(R) wherever no entry and no sum is 0. For any other cell, 0."""
    named, values = with_names(Goal(cell.where, cell.term, sg.ANY))
    edges = [x for x in values if named.context.signs(x) == sg.NONNEGATIVE]
    inside = context([*named.context.facts.items(), *[(x, sg.POSITIVE) for x in edges]])
    term = expanded(simplified(inside, named.term))
    of_cell = {x for x, value in values.items() if not value.free.isdisjoint(cell.indices)}
    weights = grouped(term, lambda base: base.op == "log")
    weights = {key: factored(own) for key, own in weights.items() if key.op == "log" and key.free & of_cell}
    if not weights or has_cases(term):
        return ZERO
    weight = terms.primitive(next(iter(weights.values())))[1]
    weight *= min(abs(terms.factors(factored(own / weight))[0]) for own in weights.values())
    if not inside.shows(weight, sg.POSITIVE):
        return ZERO
    other = normal(inside, weight * terms.exp(expanded(-term / weight)))
    for base in [base for base, power in terms.factors(other)[1] if power < 0 and base in edges]:
        other = terms.cases(base, sg.POSITIVE, other, ZERO)
    return _over_cells(cell, spans, weight, values) - _over_cells(cell, spans, other, values)


def _over_cells(cell: _Cell, spans: Sequence[Range], named: Term, values: Mapping[Term, Term]) -> Term:
    found = terms.substitute(named, values)
    for index, span in reversed(list(zip(cell.indices, spans))):
        found = terms.binder("total", index, *span, found)
    return found

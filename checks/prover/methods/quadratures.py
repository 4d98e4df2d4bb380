"""Enclose constant integrals and series: the bulk in ball arithmetic, and each tail under a simple body."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from flint import arb, fmpq

from lemmata.checks.kernel import enclosures, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.ranges import Box
from lemmata.checks.kernel.rules.integration import area, whole_range
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, ZERO, Term
from lemmata.checks.prover.analysis.bounding import seems_true, with_bound
from lemmata.checks.prover.analysis.parts import sums_in
from lemmata.checks.prover.analysis.working_out import closed_form
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sampling import plausible

NAME, RANK = "quadrature", 7.5
_BITS, _ORDER, _MOST_CELLS, _LARGEST = 128, 12, 500, 2**200
_TOLERANCES = tuple(fmpq(1, 10**digits) for digits in (1, 2, 3, 5, 8, 13, 20))


class _Tail(NamedTuple):
    """Beyond `at`, the size of the body is at most that of `majorant`, an integral or series that is below `size`."""

    at: Term
    majorant: Term
    size: Term


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    found = sums_in(goal.term)
    if not found or goal.signs == sg.NULL or any(of.free or of.height > 1 for of in found):
        return
    for tolerance in _TOLERANCES:
        steps, rest = Plan(), goal
        for of in found:
            rest = _enclosed(steps, rest, of, tolerance)
        general, values = with_names(rest)
        if rest.is_evident or (rest.term.free and plausible(general)):
            if not rest.is_evident:
                steps.generalise(rest, general, values)
            yield Move(partial(Plan.extend, other=steps))
            return
        if rest.context.shows(rest.term, sg.other(rest.signs)):
            return


def _enclosed(plan: Plan, goal: Goal, of: Term, tolerance: fmpq) -> Goal:
    """The goal with `of` in pieces, and with bounds on each."""
    x, body = terms.opened(of)
    ends = list(of.args[:2])
    for place in (1,) if of.op == "series" else (0, 1):
        if tail := _tail(of, place, tolerance):
            (goal,) = plan.apply(goal, "cut_range", of=terms.binder(of.op, x, ends[0], ends[1], body), at=tail.at)
            ends[place] = tail.at
            goal = _bounded(
                plan, goal, terms.binder(of.op, x, tail.majorant.args[0], tail.majorant.args[1], body), tail
            )
    if of.op == "series":
        return goal
    bulk = terms.binder(of.op, x, ends[0], ends[1], body)
    cuts, least, most = _cells(bulk, tolerance)
    return plan.apply(goal, "quadrature", of=bulk, cuts=cuts, bits=_BITS, order=_ORDER, least=least, most=most)[0]


def _bounded(plan: Plan, goal: Goal, part: Term, tail: _Tail) -> Goal:
    for direction in (1, -1):
        if goal.context.shows(part * direction, sg.NONPOSITIVE):
            goal = plan.have(goal, part * direction, sg.NONPOSITIVE)
        else:
            fact, goal = plan.apply(goal, "have", term=tail.size - part * direction, signs=sg.NONNEGATIVE)
            fact = plan.generalise(fact, fact._replace(context=context()))
            signs = sg.NONPOSITIVE if direction > 0 else sg.NONNEGATIVE
            weights = [ONE * direction]
            known = plan.apply(fact, "linear", of=part, parts=[tail.majorant], weights=weights, signs=signs)[1]
            with_bound(plan, known, part, tail.majorant * direction, direction)
    return goal


@cached
def _tail(of: Term, place: int, tolerance: fmpq) -> _Tail | None:
    """None at an end where the body is plainly bounded."""
    (x, body), end, outwards = terms.opened(of), of.args[place], 1 if place else -1
    is_endless, other = end in (LOWEST, HIGHEST), of.args[1 - place]
    if is_endless:
        start = ZERO if other in (LOWEST, HIGHEST) else other
        distance = (x - start) * outwards + 1
        points = [start + outwards * own for own in (2, 4, 8, 16, 32, 64, 128, 190)]
        points += [start + outwards * 4**k for k in range(5, 40) if of.op == "integral"]
        shapes = [terms.exp(-distance), terms.exp(-distance / 8), *[distance ** fmpq(-k, 2) for k in (8, 4, 3)]]
    else:
        step, distance = ONE if other in (LOWEST, HIGHEST) else (end - other) * outwards, (end - x) * outwards
        if Box({x: Box({})[end].hull(Box({})[end - step * outwards / 2**20])})[body].bounded:
            return None
        points = [end - step * outwards / 4**k for k in range(2, 60)]
        shapes = [ONE, distance ** fmpq(-1, 2), distance ** fmpq(-7, 8)]
    for shape in shapes:
        for at in points:
            ends = (at, end) if place else (end, at)
            ratio = Box({})[terms.substitute(body / shape, {x: at})]
            if not (ratio.low > -_LARGEST and ratio.high < _LARGEST):
                break
            scale = _rounded_up(max(abs(ratio.low), abs(ratio.high)) * 1.25)
            # The integral of each shape is within a factor of 16 of its value times the distance.
            if not Box({})[terms.substitute(shape * distance * scale, {x: at})].high < arb(tolerance):
                continue
            inner = context().inside(majorant := terms.binder(of.op, x, ends[0], ends[1], shape * scale))[0]
            if all(seems_true(inner, shape * scale + body * sign, sg.NONNEGATIVE) for sign in (1, -1)):
                size = Box({})[closed_form(context(), majorant)].high
                return _Tail(at, majorant, terms.number(_rounded_up(size * 1.01)))
            break
    raise Rejected("no bound on a tail was found")


def _rounded_up(x: arb) -> fmpq:
    """To a few binary digits."""
    require(x < _LARGEST**2, "there is no bound")
    mantissa, exponent = x.upper().mid().man_exp()
    dropped = max(0, mantissa.bit_length() - 5)
    return fmpq((mantissa >> dropped) + 1) * fmpq(2) ** max(-4000, int(exponent) + dropped)


@cached
def _cells(of: Term, tolerance: fmpq) -> tuple[str, Term, Term]:
    """How to cut the range, and rationals on either side of the integral."""
    with enclosures.working_at(_BITS, _ORDER):
        pending, cuts, total = [whole_range(of)], "", arb(0)
        while pending:
            require(len(cuts) < 2 * _MOST_CELLS, "too many cells are needed")
            low, high = pending.pop()
            if (own := area(of, low, high, _ORDER)).is_finite() and own.rad() < arb(tolerance) / 16:
                cuts, total = cuts + ".", total + own
            else:
                cuts, pending = cuts + "a", [*pending, ((low + high) / 2, high), (low, (low + high) / 2)]
        unit = tolerance / 100
        least, most = [(end / arb(unit)).mid().floor().unique_fmpz() for end in (total.lower(), total.upper())]
    require(least is not None and most is not None, "the integral is too large")
    return cuts, terms.number(unit * (least - 1)), terms.number(unit * (most + 2))

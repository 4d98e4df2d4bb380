"""Integrals, series, limits and derivatives as the kernel's values."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import context
from lemmata.checks.kernel.reading_means import without_labels
from lemmata.checks.kernel.slopes import is_smooth, slope
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, UNDEFINED, ZERO, Term
from lemmata.checks.kernel.values import Value, both, chosen, negative, plus, select, test
from lemmata.numerics.core import expressions as ex

# Nodes in a term whose derivative may also be read as a limit, which makes it several times as large.
_LARGEST_QUOTIENT = 4_000


def read(expr: ex.Binding, x: Term, outside: Sequence[Value], body: Value) -> Value:
    """`body` is finite, and a function of x, which occurs nowhere else. `outside` are the ends, or the point."""
    require(not expr.args[-1].uses_problem, "no rule covers calculus with the quantities of a learning problem")
    fixed = Value(ONE, tuple(need for need in body.needs if x not in need.free))
    # A mean that moves with x is not taken to be finite: that has to be shown.
    moving = [without_labels(need)[1] for need in body.needs if x in need.free]
    body = body._replace(needs=tuple(need for need in moving if not _is_finite_chance(need)))
    if isinstance(expr, ex.Derivative):
        return _derivative(x, outside[0].real(), body).after(fixed)
    ends, usable = zip(*map(_end, outside))
    if isinstance(expr, ex.Limit):
        return _limit(x, ends[0], expr.side, body).after(*usable, fixed)
    # It is undefined wherever the body's needs fail, so it converges only if they never do.
    guarded = select(both(*body.needs), body.finite, UNDEFINED)
    first, last = ends
    found = _converging("series", x, first, last, guarded) if x.op == "integer" else _integral(x, first, last, guarded)
    return found.after(*usable, fixed)


def _is_finite_chance(need: Term) -> bool:
    """The mean of a truth is always finite."""
    return need.op == "integrable" and terms.is_truth(need.args[1])


@cached
def integrates_means(term: Term) -> bool:
    return term.uses_law and (term.op in terms.INTEGRALS + terms.SERIES or any(map(integrates_means, term.args)))


def _end(end: Value) -> tuple[Term, Value]:
    """As a term, and with what it needs."""
    if ONE in (end.plus, end.minus):
        return HIGHEST if end.plus is ONE else LOWEST, end
    return end.finite, end.real()


def _converging(op: str, x: Term, low: Term, high: Term, body: Term) -> Value:
    exists, found = [terms.binder(own, x, low, high, body) for own in (terms.CONVERGENCE[op], op)]
    return Value(found).needing(exists)


def _integral(t: Term, first: Term, last: Term, body: Term) -> Value:
    if first is last:
        return Value(ZERO)
    if _is_across_zero(first, last) and terms.substitute(body, {t: ZERO}) is UNDEFINED:
        return plus(_integral(t, first, ZERO, body), _integral(t, ZERO, last, body))
    if first is LOWEST or last is HIGHEST:
        return _converging("integral", t, first, last, body)
    backwards = negative(_converging("integral", t, last, first, body))
    if last is LOWEST or first is HIGHEST:
        return backwards
    return chosen(Value(test(last - first, sg.NONNEGATIVE)), _converging("integral", t, first, last, body), backwards)


def _is_across_zero(first: Term, last: Term) -> bool:
    if {first, last}.isdisjoint((LOWEST, HIGHEST)) and first is -last:
        return True
    low, high = [{LOWEST: -ONE, HIGHEST: ONE}.get(end, end) for end in (first, last)]
    return context().shows(low, sg.NEGATIVE) and context().shows(high, sg.POSITIVE)


def _limit(t: Term, point: Term, side: int, body: Value) -> Value:
    """Where the body's needs fail, something that runs off to infinity stands in, so a limit shows that they hold."""
    guarded = select(both(*body.needs), body.finite, t if point in (LOWEST, HIGHEST) else ONE / (t - point))
    if point in (LOWEST, HIGHEST):
        require(not side, "a limit at an infinity has one side")
        return _converging("limit", t, LOWEST, HIGHEST, terms.substitute(guarded, {t: -t if point is LOWEST else t}))
    above, below = _converging("limit", t, point, HIGHEST, guarded), _converging("limit", t, LOWEST, point, guarded)
    if side:
        return above if side > 0 else below
    return above.needing(*below.needs, test(above.finite - below.finite, sg.NULL))


def _derivative(x: Term, point: Value, body: Value) -> Value:
    """By the rules of differentiation where the body is analytic, and else as the limit of its difference quotient."""

    def at(place: Term, own: Value) -> Value:
        return Value(terms.substitute(own.finite, {x: place})).needing(
            *[terms.substitute(need, {x: place}) for need in own.needs]
        )

    there = at(point.finite, body).after(point)
    smooth = at(point.finite, Value(both(*[is_smooth(term, x) for term in (*body.needs, body.finite)])))
    by_rules = at(point.finite, Value(slope(body.finite, x)))
    may_help = any(x in part.free and part.op in ("cases", *terms.CONVERGENCE) for part in terms.subterms(body.finite))
    if not may_help or body.finite.size > _LARGEST_QUOTIENT or any(own.uses_law for own in (body.finite, *body.needs)):
        require(smooth.finite is not ZERO, "no rule covers that derivative")
        return by_rules.after(there).needing(smooth.finite)
    nearby = at(point.finite + x, body)
    quotient = nearby._replace(finite=(nearby.finite - there.finite) / x)
    return chosen(smooth, by_rules, _limit(x, ZERO, 0, quotient)).after(there)

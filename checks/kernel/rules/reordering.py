"""Rules that add up the same terms in another order."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term


def swap(target: Goal, total: Term, other: Term) -> Premises:
    """Σᵢ Σⱼ f(i, j) = Σⱼ Σᵢ f(i, j), where both run over the same pairs. An inner range may use the outer index."""
    where = target.context
    require(total.op == other.op == "total", "that is not a sum")
    i, row = terms.opened(total, where.free | other.free)
    j, column = terms.opened(other, where.free | total.free | {i})
    require(row.op == column.op == "total", "that is not a sum of sums")
    by_rows = where.with_index(i, *total.args[:2]).with_index(j, *row.args[:2])
    by_columns = where.with_index(j, *other.args[:2]).with_index(i, *column.args[:2])
    side = [*defined(where, total), *defined(where, other)]
    for pairs, ranges in ((by_rows, ((j, other), (i, column))), (by_columns, ((i, total), (j, row)))):
        margins = [margin for index, own in ranges for margin in (index - own.args[0], own.args[1] - index)]
        side += [goal(pairs, margin, sg.NONNEGATIVE) for margin in margins]
    side.append(goal(by_rows, terms.body_at(row, j) - terms.body_at(column, i), sg.NULL))
    return Premises([_with(target, total, other)], side)


def shift(target: Goal, total: Term, by: Term, backwards: bool) -> Premises:
    """The sum over i is one over by + i, or over by − i."""
    require(total.op == "total" and terms.is_integral(by), "a sum is shifted by an integer")
    side = [*defined(target.context, total), *defined(target.context, by)]
    return Premises([_with(target, total, shifted(total, by, backwards))], side)


def shifted(total: Term, by: Term, backwards: bool) -> Term:
    low, high = total.args[:2]
    k = terms.fresh(total.free | by.free, integer=True)
    if backwards:
        return terms.binder("total", k, by - high, by - low, terms.body_at(total, by - k))
    return terms.binder("total", k, by + low, by + high, terms.body_at(total, k - by))


def cut(target: Goal, total: Term, after: Term) -> Premises:
    """A sum is that up to an index plus that beyond it. Either part may be empty."""
    require(total.op == "total" and terms.is_integral(after), "a sum is cut at an integer")
    where, (low, high) = target.context, total.args[:2]
    side = [*defined(where, total), *defined(where, after)]
    side += [goal(where, margin, sg.NONNEGATIVE) for margin in (after - low + 1, high - after)]
    return Premises([_with(target, total, terms.added(pieces(total, after)))], side)


def pieces(total: Term, after: Term) -> list[Term]:
    (index, body), (low, high) = terms.opened(total), total.args[:2]
    return [terms.binder("total", index, *ends, body) for ends in ((low, after), (after + 1, high))]


def _with(target: Goal, old: Term, new: Term) -> Goal:
    return goal(target.context, terms.substitute(target.term, {old: new}), target.signs)


RULES = (swap, shift, cut)

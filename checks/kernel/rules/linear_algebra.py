"""Rules about square matrices of any size."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.matrices import BETWEEN, COLUMN, ROW, entry, semidefinite
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import test


def inverse(target: Goal, of: Term) -> Premises:
    """A matrix whose determinant is not 0, times its inverse on either side, is the identity."""
    require(of.op == "inverse", "that is not an inverse")
    where, (matrix, size) = target.context, of.args
    side = [*defined(where, of), goal(where, terms.opaque("det", of.args), sg.NONZERO)]
    for left, right in ((matrix, of), (of, matrix)):
        summand = entry(left, size, ROW, BETWEEN) * entry(right, size, BETWEEN, COLUMN)
        where = _with_product(where, size, summand, test(ROW - COLUMN, sg.NULL))
    return Premises([target._replace(context=where)], side)


def regular(target: Goal, name: str) -> Premises:
    """A determinant is not 0 if the matrix takes no vector to 0 but 0. `name` is for that vector."""
    where, term, signs = target
    require(term.op == "det" and sg.within(sg.NONZERO, signs), "the goal is not that a determinant is other than 0")
    _require_new(target, name, term)
    size, x = term.args[1], terms.entry(name, [COLUMN])
    image = terms.binder("total", COLUMN, ONE, size, entry(term.args[0], size, ROW, COLUMN) * x)
    where = where.assume(terms.binder("all", ROW, ONE, size, test(image, sg.NULL)), sg.POSITIVE)
    return Premises([goal(where, terms.binder("total", COLUMN, ONE, size, x**2), sg.NONPOSITIVE)])


def gram(target: Goal, matrix: Term, size: Term, name: str) -> Premises:
    """A positive semidefinite matrix is RᵀR for some square R, which `name` is for."""
    where = target.context
    _require_new(target, name, matrix, size)
    side = [*defined(where, matrix), *defined(where, size), goal(where, semidefinite(matrix, size), sg.POSITIVE)]
    summand = terms.entry(name, [BETWEEN, ROW]) * terms.entry(name, [BETWEEN, COLUMN])
    known = _with_product(where, size, summand, entry(matrix, size, ROW, COLUMN))
    return Premises([target._replace(context=known)], side)


def _with_product(where: Context, size: Term, summand: Term, value: Term) -> Context:
    """In each row and column, the sum is the value."""
    equation = test(terms.binder("total", BETWEEN, ONE, size, summand) - value, sg.NULL)
    row = terms.binder("all", COLUMN, ONE, size, equation)
    return where.assume(terms.binder("all", ROW, ONE, size, row), sg.POSITIVE)


def _require_new(target: Goal, name: str, *others: Term) -> None:
    """The new array has one value for all outcomes, so it must not have to follow a random matrix."""
    used = {symbol[0] for term in (target.term, *target.context.facts, *others) for symbol in symbols_in(term)}
    require(name[:1].isalpha() and name not in used, "the name is not new")
    require(
        not (target.uses_law or any(term.is_random or term.uses_law for term in others)), "the matrix may be random"
    )


RULES = (inverse, regular, gram)

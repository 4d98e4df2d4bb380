"""Rules about the inverse of a matrix of any size."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.matrices import entry
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import test

# Neither a claim nor a certificate can have these names, so they capture nothing.
_I, _J, _K = (terms.variable(f"#{name}", integer=True) for name in ("row", "column", "between"))


def inverse(target: Goal, of: Term) -> Premises:
    """A matrix whose determinant is not 0, times its inverse on either side, is the identity."""
    require(of.op == "inverse", "that is not an inverse")
    where, (matrix, size) = target.context, of.args
    side = [*defined(where, of), goal(where, terms.opaque("det", of.args), sg.NONZERO)]
    for left, right in ((matrix, of), (of, matrix)):
        product = terms.binder("total", _K, ONE, size, entry(left, size, _I, _K) * entry(right, size, _K, _J))
        row = terms.binder("all", _J, ONE, size, test(product - test(_I - _J, sg.NULL), sg.NULL))
        where = where.assume(terms.binder("all", _I, ONE, size, row), sg.POSITIVE)
    return Premises([target._replace(context=where)], side)


def regular(target: Goal, name: str) -> Premises:
    """A determinant is not 0 if the matrix takes no vector to 0 but 0. `name` is for that vector."""
    where, term, signs = target
    require(term.op == "det" and sg.within(sg.NONZERO, signs), "the goal is not that a determinant is other than 0")
    require(not (target.uses_law or term.is_random), "the vector may be random")
    used = {symbol[0] for part in (term, *where.facts) for symbol in symbols_in(part)}
    require(name[:1].isalpha() and name not in used, "the name is not new")
    size, x = term.args[1], terms.entry(name, [_J])
    image = terms.binder("total", _J, ONE, size, entry(*term.args, _I, _J) * x)
    where = where.assume(terms.binder("all", _I, ONE, size, test(image, sg.NULL)), sg.POSITIVE)
    return Premises([goal(where, terms.binder("total", _J, ONE, size, x**2), sg.NONPOSITIVE)])


RULES = (inverse, regular)

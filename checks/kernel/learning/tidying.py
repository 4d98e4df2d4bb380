"""Dropping the cases that cannot occur. No rule rewrites inside a mean, so the reading does this before it takes one.

Each function refines its term at the points of its context.
"""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.learning.problem import DENSITY
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import Value


def parts_of(x: Value) -> tuple[Term, ...]:
    return x.finite, x.plus, x.minus, *x.needs


def tidied(where: Context, term: Term) -> Term:
    return simplified(where, _pruned(where, term))


def tidied_value(where: Context, x: Value) -> Value:
    finite, plus, minus, *needs = [tidied(where, term) for term in parts_of(x)]
    return Value(finite, (), plus, minus).needing(*needs)


def by_density(where: Context, term: Term) -> Term:
    """Tidied where the learner has mass and where it has none. One formula serves for both if it can."""
    if DENSITY not in term.free:
        return tidied(where, term)
    some, none = where.assume(DENSITY, sg.POSITIVE), where.assume(DENSITY, sg.NONPOSITIVE)
    yes, no = _cancelled(some, tidied(some, term)), _cancelled(none, tidied(none, term))
    for formula, there, other in ((yes, none, no), (no, some, yes)):
        if not defined(there, formula) and tidied(there, formula) is other:
            return formula
    return terms.cases(DENSITY, sg.POSITIVE, yes, no)


def _cancelled(where: Context, term: Term) -> Term:
    """A product with its factors brought into its one case, or cancelled against those that a sum has in common."""
    bases = [base for base, power in terms.factors(term)[1] if power == 1 and not terms.is_truth(base)]
    for case in [base for base in bases if base.op == "cases"][:1]:
        test, signs = case.args[0], case.data[0]
        sides = zip((signs, sg.other(signs)), case.args[1:])
        yes, no = [_cancelled(where.assume(test, guard), term / case * branch) for guard, branch in sides]
        return terms.cases(test, signs, yes, no)
    return min(term, factored(term), key=lambda form: form.size) if term.op == "*" else term


@cached
def _pruned(where: Context, term: Term) -> Term:
    if term is DENSITY and where.shows(term, sg.NULL):
        return ZERO
    if not term.args or term.op in terms.BINDERS or term.op in terms.OVER_OUTCOMES:
        return term
    if term.op != "cases":
        return terms.rebuilt(term, [_pruned(where, arg) for arg in term.args])
    test, signs = _without_positive_factors(where, _pruned(where, term.args[0])), term.data[0]
    for base, _ in terms.factors(test)[1]:
        if base.op == "cases":
            return _branches(where, base.args[0], base.data[0], term, term)
    return _branches(where, test, signs, *term.args[1:])


def _branches(where: Context, test: Term, signs: sg.Signs, yes: Term, no: Term) -> Term:
    sides = [(where.assume(test, signs), yes), (where.assume(test, sg.other(signs)), no)]
    possible = where.signs(test)
    if sg.within(possible, signs) or not possible & signs:
        return _pruned(where, yes if possible & signs else no)
    return terms.cases(test, signs, *[_pruned(*side) for side in sides])


def _without_positive_factors(where: Context, test: Term) -> Term:
    """It has the same sign."""
    scale, parts = terms.factors(test)
    kept = [(base, power) for base, power in parts if sg.of_power(where.signs(base), power) != sg.POSITIVE]
    return (terms.product(kept) if kept else ONE) * scale

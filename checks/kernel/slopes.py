"""The derivative at one point, through cases, finite sums, and integrals whose ends move."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.derivatives import by_chain_rule, is_differentiable
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, UNDEFINED, ZERO, Term
from lemmata.checks.kernel.values import both, test


@cached
def is_smooth(term: Term, x: Term) -> Term:
    """A truth that holds only where the term is analytic in x, if its parts that are free of x are defined.

    A truth that is analytic does not change nearby.
    """
    if term is UNDEFINED:
        return ZERO
    if x not in term.free or term is x:
        return ONE
    if term.op == "cases":
        branches = [is_smooth(branch, x) for branch in term.args[1:]]
        return both(_keeps_its_sign(term.args[0], x), terms.cases(term.args[0], term.data[0], *branches))
    if _has_fixed_range(term, x):
        i, body = terms.opened(term)
        each = is_smooth(body, x) if term.op == "total" else _keeps_its_sign(body, x)
        return terms.binder("all", i, term.args[0], term.args[1], each)
    if term.op in terms.INTEGRALS and x not in term.args[2].free:
        (t, body), (low, high) = terms.opened(term), term.args[:2]
        moving = [end for end in (low, high) if x in end.free]
        apart = ONE if low is terms.LOWEST or high is terms.HIGHEST else test(high - low, sg.POSITIVE)
        at_ends = [terms.substitute(is_smooth(body, t), {t: end}) for end in moving]
        return both(*[is_smooth(end, x) for end in moving], apart, *at_ends)
    if term.op in ("+", "*") or is_differentiable(term, x):
        inside = [test(operand, signs & sg.NONZERO) for operand, signs in own_conditions(term) if x in operand.free]
        return both(*[is_smooth(arg, x) for arg in term.args], *inside)
    return ZERO


def _keeps_its_sign(term: Term, x: Term) -> Term:
    return both(is_smooth(term, x), test(term, sg.NONZERO) if x in term.free and not terms.is_truth(term) else ONE)


def _has_fixed_range(term: Term, x: Term) -> bool:
    return term.op in ("total", "all") and not any(x in end.free for end in term.args[:2])


@cached
def slope(term: Term, x: Term) -> Term:
    """The derivative, wherever the term is defined and `is_smooth` holds."""
    if x not in term.free or terms.is_truth(term):
        return ZERO
    if is_smooth(term, x) is ZERO:
        return UNDEFINED
    if term.op == "cases":
        return terms.cases(term.args[0], term.data[0], *[slope(branch, x) for branch in term.args[1:]])
    if term.op == "total":
        i, body = terms.opened(term)
        return terms.binder("total", i, term.args[0], term.args[1], slope(body, x))
    if term.op == "integral":  # The fundamental theorem of calculus.
        ends = [(end, direction) for end, direction in zip(term.args, (-1, 1)) if x in end.free]
        return terms.added(terms.body_at(term, end) * slope(end, x) * direction for end, direction in ends)
    return by_chain_rule(term, x, slope)

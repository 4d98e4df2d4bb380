"""Rules that integrals and series share. `of` names one of them, by its value or by the truth that it converges."""

from collections.abc import Mapping, Sequence

from lemmata.checks.kernel import classical, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, context, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.limits import finite_limit, is_small_at
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, Term, converged, convergence
from lemmata.checks.kernel.values import both

_SUMS = (*terms.INTEGRALS, *terms.SERIES)


def rewritten(target: Goal, values: Mapping[Term, Term]) -> Goal:
    """With each key, in the hypotheses too, as a term that refines it at the goal's points."""
    where = context((terms.substitute(fact, values), signs) for fact, signs in target.context.facts.items())
    return goal(where, terms.substitute(target.term, values), target.signs)


def settled(target: Goal, of: Term, value: Term) -> Goal:
    """The goal, once `of` is known to converge to a value."""
    return rewritten(target, {convergence(of): ONE, converged(of): value})


def inside(where: Context, of: Term, kinds: Sequence[str], x: Term) -> tuple[Context, Term, list[Goal]]:
    """The context of its body in a new variable, that body, and the goals which show it to be defined there."""
    require(of.op in kinds, "this rule is not for that term")
    is_new = x not in where.free | of.free and not x.is_random
    require(is_new and x.op == ("integer" if of.op in terms.SERIES else "real"), "the variable is not new")
    inner = (where.with_index if of.op in terms.SERIES else where.between)(x, *of.args[:2])
    return inner, terms.body_at(of, x), [*defined(where, convergence(of))]


def length(of: Term) -> Term:
    """Of its range; for an endless one, 1."""
    return ONE if of.args[0] is LOWEST or of.args[1] is HIGHEST else of.args[1] - of.args[0]


def decaying(target: Goal) -> Premises:
    """A continuous function is integrable, and a sequence summable, if it is small enough at the ends."""
    of = target.term
    require(of.op in ("converges", "summable") and target.signs & sg.POSITIVE, "the goal is not about convergence")
    # Over an empty interval there is nothing to show.
    where = target.context.assume(length(of), sg.POSITIVE)
    x, body = terms.opened(of, where.free)
    if of.op == "converges":
        derivative(body, x)  # It refuses whatever may not be continuous.
    ends = [(of.args[1], False)] + [(of.args[0], True)] * (of.op == "converges")
    require(all(is_small_at(where, expanded(body), x, *end) for end in ends), "it is not small enough at an end")
    return Premises()


def majorant(target: Goal, by: Term) -> Premises:
    """What is no larger in size than the body of a convergent integral or series converges too."""
    of, where = target.term, target.context
    require(of.op in ("converges", "summable") and target.signs & sg.POSITIVE, "the goal is not about convergence")
    require(by.op == of.op and by.args[:2] == of.args[:2], "the ranges differ")
    inner, x, body = where.inside(of, by.free)
    inner = _with_the_law(inner, where, of, by)
    margins = [terms.body_at(by, x) + body * sign for sign in (-1, 1)]
    return Premises([goal(inner, margin, sg.NONNEGATIVE) for margin in margins], [goal(where, by, sg.POSITIVE)])


def linear(target: Goal, of: Term, parts: Sequence[Term], weights: Sequence[Term], signs: Signs) -> Premises:
    """`of` less a combination of convergent `parts` has the sign that the same difference of their bodies has."""
    where = target.context
    require(of.op in _SUMS and len(parts) == len(weights), "each part needs a weight")
    require(all(part.op == converged(of).op and part.args[:2] == of.args[:2] for part in parts), "the ranges differ")
    require(signs not in (sg.NEVER, sg.NONZERO), "the difference must keep to one side")
    x = terms.opened(of, where.free.union(*[term.free for term in (*parts, *weights)]))[0]
    inner, body, side = inside(where, of, _SUMS, x)
    inner = _with_the_law(inner, where, of, *parts, *weights)
    side += [condition for term in (*parts, *weights) for condition in defined(where, term)]
    each = goal(inner, body - terms.added(w * terms.body_at(part, x) for part, w in zip(parts, weights)), signs)
    whole = terms.added(weight * part for part, weight in zip(parts, weights))
    if signs == sg.NULL:
        return Premises([each, _with_convergent(settled(target, of, whole), parts)], side)
    signs |= sg.NEVER if where.shows(length(of), sg.POSITIVE) else sg.NULL
    known = target._replace(context=where.assume(converged(of) - whole, signs))
    return Premises([each, _with_convergent(known, parts)], [*side, *defined(where, converged(of))])


def _with_the_law(inner: Context, where: Context, *compared: Term) -> Context:
    """Means that are not random are plain numbers at each point of a range, so one null set for each does no harm."""
    if not any(term.uses_law for term in compared):
        return inner
    require(not any(term.is_random for term in compared), "nothing random can be compared with an integral of means")
    return context([*inner.facts.items(), *where.facts.items()])


def _with_convergent(target: Goal, parts: Sequence[Term]) -> Goal:
    facts = [(convergence(part), sg.POSITIVE) for part in parts]
    return target._replace(context=context([*target.context.facts.items(), *facts]))


def cut_range(target: Goal, of: Term, at: Term) -> Premises:
    """It is its part before a point plus its part from there on, and converges if they both do."""
    require(of.op in _SUMS, "that is no integral and no series")
    where, (low, high) = target.context, of.args[:2]
    x, body = terms.opened(of, at.free)
    margins = [at - low] * (low is not LOWEST) + [high - at] * (high is not HIGHEST)
    side = [*defined(where, convergence(of)), *defined(where, at), *[goal(where, m, sg.NONNEGATIVE) for m in margins]]
    truth, value = convergence(of).op, converged(of).op
    if of.op in terms.SERIES:
        first, first_converges = terms.binder("total", x, low, at - 1, body), ONE
    else:
        first, first_converges = [terms.binder(op, x, low, at, body) for op in (value, truth)]
    rest, rest_converges = [terms.binder(op, x, at, high, body) for op in (value, truth)]
    values = {convergence(of): both(first_converges, rest_converges), converged(of): first + rest}
    return Premises([rewritten(target, values)], side)


def telescope(target: Goal, of: Term, x: Term, partial: Term) -> Premises:
    """If each term of a series is G(x + 1) − G(x), for G = `partial`, its sum is the limit of G less G at the start."""
    where = target.context
    inner, body, side = inside(where, of, terms.SERIES, x)
    value = finite_limit(where, partial, x, HIGHEST, False) - terms.substitute(partial, {x: of.args[0]})
    step = goal(inner, terms.substitute(partial, {x: x + 1}) - partial - body, sg.NULL)
    return Premises([step, settled(target, of, value)], [*side, *defined(inner, partial)])


def tabulated(target: Goal, name: str, at: Sequence[Term], low: Term, skipped: Term) -> Premises:
    """A series or an integral of the table in classical.py has its value."""
    where = target.context
    of, value, conditions = classical.instance(name, at, low, skipped)
    require(of.op in _SUMS, "that is no integral and no series")
    side = [condition for term in (*at, low, skipped) for condition in defined(where, term)]
    return Premises([settled(target, of, value)], [*side, *[goal(where, *fact) for fact in conditions]])


def staircase(target: Goal, total: Term, integral: Term, signs: Signs) -> Premises:
    """A sum less an integral has the sign of each term less the integrand on that term's interval of length 1."""
    where = target.context
    require(total.op in ("total", "series") and integral.op == "integral", "this rule compares a sum with an integral")
    require(signs in (sg.NONNEGATIVE, sg.NONPOSITIVE) and integral.args[0] is not LOWEST, "a bad comparison")
    (low, high), (start, end) = total.args[:2], integral.args[:2]
    require((high is HIGHEST) == (end is HIGHEST), "only one of them is endless")
    side = [*defined(where, total), *defined(where, integral)]
    side += [] if high is HIGHEST else [goal(where, (end - start) - (high - low + 1), sg.NULL)]
    each, k, term = where.inside(total, integral.free)
    t, body = terms.opened(integral, each.free | total.free | {k})
    step = each.between(t, start + k - low, start + k - low + 1)
    known = target._replace(context=where.assume(total - integral, signs))
    return Premises([goal(step, term - body, signs), known], side)


def rewrite_body(target: Goal, of: Term, x: Term, body: Term) -> Premises:
    """A binder does not change if its body is replaced by one that is equal throughout its range."""
    where = target.context
    require(of.op in (*_SUMS, *terms.LIMITS, "total", "bounded", "infimum"), "this rule is not for that term")
    require(x not in where.free | of.free, "the variable is not new")
    low, high = of.args[:2]
    forms = (convergence(of), converged(of)) if of.op in (*_SUMS, *terms.LIMITS) else (of,)
    values = {form: terms.binder(form.op, x, low, high, body) for form in forms}
    inner = (where.with_index if of.op in terms.OVER_INDICES else where.between)(x, low, high)
    side = [*defined(where, forms[0]), *defined(inner, body)]
    return Premises([goal(inner, terms.body_at(of, x) - body, sg.NULL), rewritten(target, values)], side)


RULES = (decaying, majorant, linear, cut_range, telescope, tabulated, staircase, rewrite_body)

"""Rules that work out an integral or a limit. `of` is its value, or the truth that it converges."""

from flint import arb

from lemmata.checks.kernel import enclosures, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative, smoothness
from lemmata.checks.kernel.limits import extended_limit, finite_limit
from lemmata.checks.kernel.ranges import Box
from lemmata.checks.kernel.rules.convergent import inside, length, rewritten, settled
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, Term, converged, convergence
from lemmata.numerics.primitives.interval import Interval, NotEnclosed

_MOST_BITS, _HIGHEST_ORDER = 4_096, 40


def antiderivative(target: Goal, of: Term, x: Term, primitive: Term, signs: Signs) -> Premises:
    """An integral is the difference of a primitive's finite limits, if it converges or its body keeps a sign."""
    where, (low, high) = target.context, _ends(of)
    inner, body, side = inside(where, of, terms.INTEGRALS, x)
    side += [goal(where, length(of), sg.POSITIVE), *_analytic(inner, primitive, x)]
    keeps_a_sign = signs in (sg.NONNEGATIVE, sg.NONPOSITIVE)
    side.append(goal(inner, body, signs) if keeps_a_sign else goal(where, convergence(of), sg.POSITIVE))
    value = finite_limit(where, primitive, x, high, False) - finite_limit(where, primitive, x, low, True)
    return Premises([goal(inner, derivative(primitive, x) - body, sg.NULL), settled(target, of, value)], side)


def _ends(of: Term) -> tuple[Term, Term]:
    require(of.op in terms.BINDERS, "that is no binder")
    return of.args[0], of.args[1]


def _analytic(inner: Context, term: Term, x: Term) -> list[Goal]:
    """For a term that `derivative` accepts."""
    return [*defined(inner, term), *[goal(inner, *needed) for needed in smoothness(term, x)]]


def change_variable(target: Goal, of: Term, x: Term, low: Term, high: Term, point: Term, rising: bool) -> Premises:
    """∫ f(t) dt = ∫ f(g(x))·|g′(x)| dx, where g = `point` runs strictly one way through the whole interval."""
    where, ends = target.context, _ends(of)
    side = inside(where, of, terms.INTEGRALS, x)[2]
    require(x not in low.free | high.free, "the ends must be free of the variable")
    inner, stretch = where.between(x, low, high), derivative(point, x) * (1 if rising else -1)
    side += [*_analytic(inner, point, x), goal(inner, stretch, sg.POSITIVE)]
    side += [condition for end in {low} - {LOWEST} for condition in defined(where, end)]
    side += [condition for end in {high} - {HIGHEST} for condition in defined(where, end)]
    side += [] if low is LOWEST or high is HIGHEST else [goal(where, high - low, sg.POSITIVE)]
    reached = extended_limit(where, point, x, low, True), extended_limit(where, point, x, high, False)
    for end, own in zip(ends, reached if rising else reached[::-1]):
        require(end is own or {end, own}.isdisjoint((LOWEST, HIGHEST)), "the new variable does not reach an end")
        side += [] if end is own else [goal(where, end - own, sg.NULL)]
    body = terms.body_at(of, point) * stretch
    values = {form: terms.binder(form.op, x, low, high, body) for form in (convergence(of), converged(of))}
    return Premises([rewritten(target, values)], side)


def tends(target: Goal, of: Term, x: Term, near: Term, form: Term) -> Premises:
    """A limit is that of `form`, which equals its body between the end and `near`."""
    where, (low, high) = target.context, _ends(of)
    inner, body, side = inside(where, of, terms.LIMITS, x)
    end, from_above = (high, False) if low is LOWEST else (low, True)
    require(x not in near.free, "the bound must be free of the variable")
    if near is not (HIGHEST if from_above else LOWEST):
        direction = 1 if from_above else -1
        inner = inner.assume((near - x) * direction, sg.POSITIVE)
        side += defined(where, near)
        side += [] if end is HIGHEST else [goal(where, (near - end) * direction, sg.POSITIVE)]
    value = finite_limit(where, form, x, end, from_above)
    return Premises([goal(inner, body - form, sg.NULL), settled(target, of, value)], [*side, *defined(inner, form)])


def quadrature(target: Goal, of: Term, cuts: str, bits: int, order: int, least: Term, most: Term) -> Premises:
    """An integral between finite ends lies between two rationals. `cuts` halves its interval, as in `subdivide`."""
    require(2 <= bits <= _MOST_BITS and 1 <= order <= _HIGHEST_ORDER, "the precision or the order is out of range")
    require(of.op == "integral" and least.op == most.op == "number", "this rule puts an integral between rationals")
    with enclosures.working_at(bits, order):
        pending, total = [whole_range(of)], arb(0)
        for letter in cuts:
            require(pending and letter in "a.", "the subdivision is malformed")
            low, high = pending.pop()
            if letter == ".":
                total += area(of, low, high, order)
            else:
                pending += [((low + high) / 2, high), (low, (low + high) / 2)]
        require(not pending, "the cells do not cover the interval")
        require(arb(least.data[0]) < total < arb(most.data[0]), "the integral is not certain to lie there")
    known = target.context.assume(of - least, sg.POSITIVE).assume(most - of, sg.POSITIVE)
    return Premises([target._replace(context=known)], defined(target.context, of))


def whole_range(of: Term) -> tuple[arb, arb]:
    low, high = [Box({})[end] for end in of.args[:2]]
    require(low.bounded and high.bounded and low.high < high.low, "the ends are not finite and in order")
    return low.ball(), high.ball()


def area(of: Term, low: arb, high: arb, order: int) -> arb:
    """Between two points of these balls, by Taylor's theorem about the middle, or else by the range of the body.

    The odd powers integrate to 0. The remainder is the next coefficient, somewhere in the cell, times a power.
    """
    x, body = terms.opened(of)
    half, cell, last = (high - low) / 2, low.union(high), order - order % 2
    try:
        at_middle, anywhere = [enclosures.series(body, x, at, last + 1) for at in ((low + high) / 2, cell)]
    except NotEnclosed:
        values = Box({x: Interval.around(cell)})[body]
        return values.ball() * half * 2 if values.bounded else arb("nan")
    coefficients = [*at_middle[:last], anywhere[last]]
    return sum((coefficients[k] * 2 * half ** (k + 1) / (k + 1) for k in range(0, last + 1, 2)), arb(0))


RULES = (antiderivative, change_variable, tends, quadrature)

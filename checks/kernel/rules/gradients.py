"""All that is known of a gradient: within its box, t ↦ f(x + t·v) has the derivative dot(grad(f, x + t·v), v)."""

from lemmata.checks.kernel import mappings, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term


class Line:
    """A differentiable function between two points. `side` shows that they are in its box, which is convex."""

    def __init__(self, target: Goal, function: Term, start: Term, end: Term, t: Term, numbers: list[Term]) -> None:
        where, written = target.context, [function, start, end, *numbers]
        is_new = all(t not in term.free for term in (target.term, *where.facts, *written))
        require(t.op == "real" and not t.is_random and is_new, "the variable is not new")
        self.function, self.start, self.end = mappings.Differentiable.of(function), start, end
        truths = [function, *self.function.holding(start), *self.function.holding(end)]
        self.side = [need for term in written for need in defined(where, term)]
        self.side += [goal(where, truth, sg.POSITIVE) for truth in truths]
        self.inside = where.between(t, ZERO, ONE)
        self.between = self.function.space.each(lambda x, y: x + t * (y - x), start, end)

    def rise(self, point: Term) -> Term:
        return mappings.call(self.function.name, point) - mappings.call(self.function.name, self.start)

    def slope(self, point: Term) -> Term:
        gradient = mappings.gradient(self.function.name, point)
        return self.function.space.total(lambda g, x, y: g * (y - x), gradient, self.start, self.end)


def mean_value(target: Goal, function: Term, start: Term, end: Term, t: Term, bend: Term) -> Premises:
    """The mean value theorem for f(start + t·(end − start)) − bend·t², from t = 0 to 1."""
    line = Line(target, function, start, end, t, [bend])
    equation = line.rise(end) - bend - (line.slope(line.between) - bend * t * 2)
    return Premises([target._replace(context=line.inside.assume(equation, sg.NULL))], line.side)


def tangent(
    target: Goal, function: Term, start: Term, end: Term, t: Term, weight: Term, rate: Term, bend: Term
) -> Premises:
    """A function of t that is 0 at 0, and not negative just after, has a derivative at 0 that is not negative."""
    line = Line(target, function, start, end, t, [weight, rate, bend])
    near = goal(line.inside, terms.added([weight * line.rise(line.between), rate * t, bend * t * t]), sg.NONNEGATIVE)
    known = target.context.assume(weight * line.slope(start) + rate, sg.NONNEGATIVE)
    return Premises([near, target._replace(context=known)], line.side)


RULES = (mean_value, tangent)

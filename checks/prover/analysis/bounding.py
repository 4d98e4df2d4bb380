"""Bodies that may lie above a given one, and whose integral or sum has a closed form."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.analysis.parts import likely
from lemmata.checks.prover.analysis.working_out import closed_form
from lemmata.checks.prover.plans import Plan, variables
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import linear_parts, solutions


class Bounds:
    """For the integral or series of `body`, in x, over the range of `of`. It is to be at most `room`."""

    def __init__(self, where: Context, inner: Context, of: Term, x: Term, body: Term, room: Term) -> None:
        self.where, self.inner, self.of, self.x, self.body, self.room = where, inner, of, x, body, room

    def whole(self, body: Term) -> Term:
        return terms.binder(self.of.op, self.x, self.of.args[0], self.of.args[1], body)

    def __iter__(self) -> Iterator[tuple[Term, Term | None]]:
        """Each with its antiderivative or its partial sums, if those are what it was made from."""
        yield ZERO, None
        with suppress(Rejected):
            yield from self._from_a_moving_end()
        for way in (self._under_weights, self._geometric):
            with suppress(Rejected):
                yield from ((body, None) for body in way())

    def worked_out(self, plan: Plan, goal: Goal, whole: Term, primitive: Term) -> Goal:
        if whole.op == "series":
            return plan.apply(goal, "telescope", of=whole, x=self.x, partial=primitive)[1]
        return plan.apply(goal, "antiderivative", of=whole, x=self.x, primitive=primitive, signs=sg.ANY)[1]

    def _from_a_moving_end(self) -> Iterator[tuple[Term, Term]]:
        """The room, as a function of an end of the range, is the integral of its own derivative."""
        x = self.x
        for end, direction in zip(self.of.args, (-1, 1)):
            for v in [v for v in variables(end) if v in self.room.free and v not in self.of.args[2].free]:
                for place in solutions(end - x, v)[:1]:
                    there = terms.substitute(self.room, {v: place})
                    rate = derivative(there, x) if x.op == "real" else terms.substitute(there, {x: x + 1}) - there
                    yield rate * direction, there * direction

    def _under_weights(self) -> Iterator[Term]:
        """The body is a weight times a function. That lies below a constant, or below its tangent at the mean."""
        x = self.x
        for function in self._functions():
            weight = self.body / function
            with suppress(Rejected):
                mass = closed_form(self.where, self.whole(weight))
                yield weight * self.room / mass
                if square := _square_of(function):
                    size = normal(self.where, closed_form(self.where, self.whole(weight * square)) / mass) ** HALF
                    yield weight * (square / size + size) / 2
                u = terms.fresh(self.inner.free | self.body.free, False, "u")
                for statistic, inverse in ((x, u), (x**2, u**HALF)):
                    with suppress(Rejected):
                        centre = normal(self.where, closed_form(self.where, self.whole(weight * statistic)) / mass)
                        curve = simplified(self.where.assume(u, sg.POSITIVE), terms.substitute(function, {x: inverse}))
                        level, slope = [terms.substitute(own, {u: centre}) for own in (curve, derivative(curve, u))]
                        yield weight * (level + slope * (statistic - centre))

    def _geometric(self) -> Iterator[Term]:
        """A body whose logarithm is concave falls at least as fast as it does at the start."""
        x, low = self.x, self.of.args[0]
        if low is not terms.LOWEST:
            size = simplified(self.inner, terms.log(self.body))
            rate = derivative(size, x) if x.op == "real" else terms.substitute(size, {x: x + 1}) - size
            first, rate = [simplified(self.where, terms.substitute(own, {x: low})) for own in (self.body, rate)]
            yield first * terms.exp(rate * (x - low))

    def _functions(self) -> Iterator[Term]:
        moving = [pair for pair in terms.factors(factored(self.body))[1] if self.x in pair[0].free]
        unlike_a_density = [pair for pair in moving if pair[0].op != "exp" and pair[0] is not self.x]
        powers = [base**own for base, own in moving if base is self.x and own.q != 1 for own in (HALF, own)]
        options = chain([terms.product(unlike_a_density)], [base**own for base, own in unlike_a_density], powers)
        whole = [terms.product(moving), terms.product(pair for pair in moving if pair[0].op != "exp")]
        yield from [own for own in dict.fromkeys([*options, *whole]) if own is not ONE][:5]


def _square_of(function: Term) -> Term | None:
    """Of a size or a root."""
    if function.op == "cases" and function.args[1] is -function.args[2]:
        return function.args[1] ** 2
    return function**2 if function.op == "*" and all(own.q == 2 for own in function.data) else None


def seems_true(where: Context, term: Term, signs: sg.Signs) -> bool:
    """What cannot be sampled passes."""
    found = likely(where, term)
    return term is not terms.UNDEFINED and (sg.within(found, signs) or not is_scalar(term))


def with_bound(plan: Plan, goal: Goal, of: Term, bound: Term, direction: int) -> None:
    """A hypothesis bounds `of` on the side that matters. What is left has the bound in its place."""
    if goal.is_evident:
        return
    where, margin = goal.context, (bound - of) * direction
    if parts := linear_parts(goal.term, of):
        size, known = -parts[0] * direction, where.signs(margin) & sg.NONNEGATIVE
        is_strict = known == goal.signs == sg.POSITIVE
        signs = [known if is_strict else sg.NONNEGATIVE, sg.NONNEGATIVE if is_strict else goal.signs]
        first, _ = plan.apply(goal, "addition", parts=[size * margin, parts[0] * bound + parts[1]], signs=signs)
        if not first.is_evident:
            plan.apply(first, "product", factors=[size, margin], signs=[signs[0], known])
        return
    y = terms.fresh(where.free | goal.term.free, False, "y")
    kept = where.without([terms.convergence(of)]).assume(of, where.signs(of))
    facts = [(terms.substitute(fact, {of: y}), signs) for fact, signs in kept.facts.items()]
    plan.generalise(goal, Goal(context(facts), terms.substitute(goal.term, {of: y}), goal.signs), {y: of})

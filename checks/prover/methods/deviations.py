"""Bound a tail of a named law by exponentials or by a square, whose means have closed forms."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import product

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import HALF, ONE, Term
from lemmata.checks.prover.analysis.parts import Fork, has_calculus, likely, opened_in, sampled
from lemmata.checks.prover.analysis.working_out import advanced, closed_form, pending, value_of
from lemmata.checks.prover.methods.binomials import row_of
from lemmata.checks.prover.plans import Move, Plan, Progress, Sketch
from lemmata.checks.prover.solving import linear_parts, solutions
from lemmata.checks.prover.sum_bounds import seems_true, wanted_side, with_bound
from lemmata.checks.prover.sums import by_terms

NAME, RANK = "Chernoff's and Chebyshev's bounds", 2.5


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.term.height and goal.signs in (sg.POSITIVE, sg.NONNEGATIVE):
        for of in [part for part in terms.subterms(goal.term) if part.op in ("integral", "series", "total")]:
            if any(base.op == "cases" for base, _ in terms.factors(of.args[2])[1]) and _is_plain(of):
                yield from _moves_for(goal, of)


def _is_plain(of: Term) -> bool:
    """Of numbers alone; and if it is finite, under binomial coefficients."""
    ops = {part.op for part in terms.subterms(of.args[2])}
    return of.height == 1 and "entry" not in ops and (of.op != "total" or "lgamma" in ops)


@cached
def _moves_for(goal: Goal, of: Term) -> list[Move]:
    found = list[Move]()
    if wanted_side(goal, of) > 0 and (of.op == "total" or value_of(goal.context, of) is None):
        with suppress(Rejected):
            law = _Law(goal, of)
            for parts in law.bounds():
                with suppress(Rejected):
                    # Two sides get half of the room each.
                    values = [law.mean(own) * len(parts) for own in parts]
                    if all(seems_true(goal._replace(term=terms.substitute(goal.term, {of: own}))) for own in values):
                        found.append(Move(partial(law.compare, parts), long=True))
    return found[:3]


class _Law:
    """The body of `of` is a weight times one `case`: an event or a size."""

    def __init__(self, goal: Goal, of: Term) -> None:
        self.goal, self.of, (self.inner, self.x, body) = goal, of, opened_in(goal, of)
        cases = [base for base, power in terms.factors(body)[1] if base.op == "cases" and power == 1]
        require(len(cases) == 1 and self.x in cases[0].free, "that is no tail")
        self.case, self.weight = cases[0], body / cases[0]

    def whole(self, function: Term) -> Term:
        body = simplified(self.inner, function * self.weight)
        return terms.binder(self.of.op, self.x, self.of.args[0], self.of.args[1], body)

    def mean(self, function: Term) -> Term:
        if self.of.op != "total":
            return closed_form(self.goal.context, self.whole(function))
        if not (row := row_of(self.goal, self.whole(function))):
            raise Rejected("that is no binomial sum")
        return simplified(self.goal.context, row.value)

    def bounds(self) -> Iterator[list[Term]]:
        """Functions whose sum is at least the case."""
        test, yes, no = self.case.args
        if yes is -no:
            size = normal(self.goal.context, self.mean(yes**2) / self.mean(ONE)) ** HALF
            yield [(yes**2 / size + size) / 2]
            return
        require(terms.is_truth(self.case) and self.case.data[0] != sg.NONZERO, "that is no tail")
        margin = test if yes is ONE else -test
        sizes = [part for part in terms.subterms(margin) if part.op == "cases" and self.x in part.free]
        if sizes and (parts := linear_parts(margin, sizes[0])):
            yield [(sizes[0].args[1] * parts[0] / parts[1]) ** 2]
        sides = [terms.substitute(margin, {sizes[0]: branch}) for branch in sizes[0].args[1:]] if sizes else [margin]
        yield from map(list, product(*[list(self._exponentials(side)) for side in sides]))

    def _exponentials(self, margin: Term) -> Iterator[Term]:
        """At Hoeffding's rate, at Poisson's, and at the best one. Each is at least 1 where the margin is positive."""
        x, where = self.x, self.goal.context
        if not (parts := linear_parts(margin, x)):
            return
        level, rate = -parts[1] / parts[0], terms.fresh(self.inner.free | self.of.free, False, "theta")
        direction, rates = (1 if likely(where, parts[0]) & sg.POSITIVE else -1), list[Term]()
        if self.of.op == "total":
            centre = normal(where, self.mean(x) / self.mean(ONE))
            rates += [(level - centre) * 4 / self.of.args[1], terms.log(level / centre)]
        with suppress(Rejected):
            tilted = terms.exp(rate * (x - level))
            somewhere = where.assume(rate * direction, sg.POSITIVE)
            value = self.mean(tilted) if self.of.op == "total" else _where_finite(somewhere, self.whole(tilted))
            rates += solutions(normal(where, derivative(value, rate)), rate)
        for own in [simplified(where, own) for own in rates]:
            if seems_true(Goal(sampled(where), own * direction, sg.NONNEGATIVE)):
                yield terms.exp(own * (x - level))

    def compare(self, functions: list[Term], plan: Plan) -> None:
        parts = [self.whole(own) for own in functions]
        fact = with_bound(plan, self.goal, self.of, terms.added(parts), 1)
        if len(parts) > 1:
            where, term, signs = self.goal
            halves = [terms.substitute(term, {self.of: own * 2}) / 2 for own in parts]
            rest = Goal(where, terms.substitute(term, {self.of: terms.added(parts)}), signs)
            plan.apply(rest, "addition", parts=halves, signs=[signs] * 2)
        if self.of.op == "total":
            each = by_terms(plan, fact, dict.fromkeys(parts, ONE) | {self.of: -ONE}, {}, sg.NONNEGATIVE)
        else:
            weights = [ONE] * len(parts)
            each = plan.apply(fact, "linear", of=self.of, parts=parts, weights=weights, signs=sg.NONPOSITIVE)[0]
        (x,) = each.context.free - fact.context.free - self.of.free
        factors = [terms.substitute(own, {self.x: x}) for own in (self.weight, terms.added(functions) - self.case)]
        _, pointwise = plan.apply(each, "product", factors=factors, signs=[sg.NONNEGATIVE] * 2)
        if len(parts) > 1:  # On each side of the centre, one of the two is enough.
            size = next(own for own in terms.subterms(pointwise.term) if own.op == "cases" and not terms.is_truth(own))
            sides = plan.apply(pointwise, "split", on=size.args[0], signs=size.data[0])
            for side, idle in zip(sides, [terms.substitute(own, {self.x: x}) for own in functions[::-1]]):
                plan.apply(side, "addition", parts=[side.term - idle, idle], signs=[sg.NONNEGATIVE] * 2)


def _where_finite(where: Context, term: Term) -> Term:
    """A closed form that holds for some values of the parameters."""
    try:
        while has_calculus(term := simplified(where, term)):
            where, term, _ = advanced(Sketch(), Goal(where, term, sg.ANY), next(pending(term)))
    except Fork as fork:
        with suppress(Rejected):
            return _where_finite(where.assume(fork.on, fork.signs), term)
        return _where_finite(where.assume(fork.on, sg.other(fork.signs) & sg.NONZERO), term)
    return term

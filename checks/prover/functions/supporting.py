"""A convex function of a number has a supporting line at each inner point: the flattest chord to its right."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.mappings import Space, call, forall
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import HALF, HIGHEST, LOWEST, ONE, ZERO, Term
from lemmata.checks.kernel.values import both, select, test
from lemmata.checks.prover.functions.combining import combine
from lemmata.checks.prover.functions.known import Known
from lemmata.checks.prover.functions.shapes import Chord, by_powers_of, new_points
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.solving import linear_parts


class Support:
    """A new function, `name`, gives the slope of a supporting line. A concave function is negated."""

    def __init__(self, base: Context, chord: Chord, name: str) -> None:
        self.base, self.chord, self.name = base, chord, name
        self.m, self.y = m, y = new_points(base, [Space(None)] * 2, "zw")
        # A strongly convex function stays convex without this multiple of the square.
        t = terms.variable("%share")
        self.bend = by_powers_of(t, chord.at(ZERO, ONE, t).term).get(t * t, ZERO) / abs(chord.weight.data[0])
        self.low, self.high = LOWEST, HIGHEST
        for term, signs in chord.holding(m):
            if parts := linear_parts(term, m):
                is_low = (parts[0].data[0] > 0) == bool(signs & sg.POSITIVE)
                self.low, self.high = (-parts[1] / parts[0], self.high) if is_low else (self.low, -parts[1] / parts[0])
        guards = [*[test(margin, sg.POSITIVE) for margin in self.margins(m)], *[test(*own) for own in chord.holding(y)]]
        self.truth = forall(m, forall(y, select(both(*guards), test(self.line(m, y), sg.NONNEGATIVE), ONE)))

    def margins(self, x: Term) -> list[Term]:
        return [x - self.low] * (self.low is not LOWEST) + [self.high - x] * (self.high is not HIGHEST)

    def line(self, m: Term, y: Term) -> Term:
        return self._rise(m, y) - call(self.name, m) * (y - m)

    def _rise(self, a: Term, b: Term) -> Term:
        return (call(self.chord.name, b) - call(self.chord.name, a)) * self.chord.side - self.bend * (b * b - a * a)

    def _slope(self, a: Term, b: Term) -> Term:
        return self._rise(a, b) / (b - a)

    def _least_slope(self, m: Term) -> Term:
        u = terms.variable("%right")
        return terms.binder("infimum", u, m, self.high, self._slope(m, u))

    def _chord_over(self, a: Term, b: Term, c: Term) -> list[Known]:
        return [self.chord.at(a, c, (b - a) / (c - a))]

    def supply(self, plan: Plan, goal: Goal) -> Goal:
        """The goal with the lines as a hypothesis. Its own hypotheses must hold at every outcome."""
        general = goal._replace(context=goal.context.assume(self.truth, sg.POSITIVE))
        plan.apply(goal, "recall", general=general, at={call(self.name, self.m): self._least_slope(self.m)})
        for need in plan.steps[goal][1]:
            if need.term.op == "forall":
                self._prove(plan, plan.generalise(need, need._replace(context=self.base)))
        return general

    def _prove(self, plan: Plan, goal: Goal) -> None:
        m, y = self.m, self.y
        for x in (m, y):
            (goal,) = plan.apply(goal, "arbitrary", name=x.data[0], sizes=[])
        while goal.term.op == "cases":
            condition, yes, no = goal.term.args
            guard = goal.term.data[0] if no is ONE else sg.other(goal.term.data[0])
            goal = plan.apply(goal, "split", on=condition, signs=guard)[0]
            goal = plan.rewrite(goal, yes if no is ONE else no)
        least = self._least_slope(m)
        right, goal = plan.apply(goal, "split", on=y - m, signs=sg.POSITIVE)
        left, _ = plan.apply(goal, "split", on=y - m, signs=sg.NEGATIVE)

        scale = factored(left.term / ((m - y) * (least - self._slope(y, m))))
        factors = [(m - y) * scale, least - self._slope(y, m)]
        left = plan.apply(left, "product", factors=factors, signs=[sg.NONNEGATIVE] * 2)[1]
        (each,) = plan.apply(left, "infimum_above", infimum=least, bound=self._slope(y, m))
        combine(plan, each, self._chord_over(y, m, _new_in(each, left)))

        factors = [(y - m) * scale, self._slope(m, y) - least]
        right = plan.apply(right, "product", factors=factors, signs=[sg.NONNEGATIVE] * 2)[1]
        (there,) = plan.apply(right, "infimum_below", infimum=least, bound=self._slope(m, y), at=(m + y) * HALF)
        combine(plan, there, [self.chord.at(m, y, ONE * HALF)])
        before = m - 1 if self.low is LOWEST else (self.low + m) * HALF
        for need in [need for need in plan.steps[right][1] if need.term.op == "bounded"]:
            (each,) = plan.apply(need, "bounded", by=self._slope(before, m))
            combine(plan, each, self._chord_over(before, m, _new_in(each, need)))


def _new_in(inner: Goal, outer: Goal) -> Term:
    (x,) = inner.context.free - outer.context.free - outer.term.free
    return x

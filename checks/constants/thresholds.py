"""For each point, the value of the constant from which it is a counterexample. These only steer a search."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce

from flint import arb, ctx, fmpq

from lemmata.checks.constants.charts import Chart
from lemmata.checks.refuter.instances import Point
from lemmata.numerics.core.expressions import Compare, Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import combine, exact_rational, operand_ball
from lemmata.numerics.exact.terms import Infinity, Real, Term, is_free
from lemmata.numerics.primitives.balls import NO_INFORMATION

_PRECISIONS = (320, 1_024, 4_096)
# An infimum is known to fewer digits than a formula.
_ACCURACY, _COSTLY_ACCURACY = 2.0**-130, 2.0**-44
_SECANT_STEPS = 24
_CONSTANT = "#constant"
Margin = Callable[[arb], arb]


class _Imprecise(Exception):
    pass


class Thresholds:
    """A point is a counterexample where all its margins are negative: the slack, and one for each hypothesis.

    `side` is 1 if it is large values of the constant that fail, and `safe` is a value on the other side.
    """

    def __init__(self, chart: Chart, side: int, safe: fmpq) -> None:
        self.chart, self.side, self.safe = chart, side, safe
        goal, family = chart.goal, chart.family
        moving = [
            condition
            for variable in (*goal.sizes, *chart.variables)
            for condition in goal.statement.in_range(variable)
            if family.occurs_in(condition) or getattr(variable.domain, "integer", False)
        ]
        self._hypotheses = [*moving, *[given for given in goal.givens if not self._is_kept(given)]]
        self._accuracy = _ACCURACY
        self._names = [f"#{place}" for place in range(len(chart.entries))]
        # One formula in all the coordinates is far quicker to evaluate, where there is one.
        self._traced: _Margins | None = None
        if len(self._hypotheses) == len(moving) + len(goal.givens):
            traced = self._margins(chart.point([terms.variable(name) for name in self._names]))
            self._traced = traced if traced.are_numbers else None

    def at(self, coordinates: Sequence[fmpq], near: fmpq) -> fmpq | None:
        """None if the point is outside the domain, or no threshold was found."""
        margins = self._traced or self._margins(self.chart.point(coordinates))
        self._accuracy = _COSTLY_ACCURACY if margins.are_costly else _ACCURACY
        for bits in _PRECISIONS if margins.are_numbers else ():
            with ctx.workprec(bits):
                try:
                    return self._threshold(margins, dict(zip(self._names, map(arb, coordinates))), arb(near).mid())
                except _Imprecise:
                    if margins.are_costly:
                        break
        return None

    def _is_kept(self, given: Expr) -> bool:
        """The chart itself meets equations."""
        return isinstance(given, Compare) and given.operators == ("==",)

    def _margins(self, point: Point) -> _Margins:
        goal = self.chart.goal
        value = goal.exactly([point.with_value(self.chart.family.name, terms.variable(_CONSTANT))])

        def differences(low: Expr, high: Expr) -> list[Real]:
            lows, highs = value(low).data, value(high).data
            rank = max(lows.ndim, highs.ndim)
            lows, highs = (data.reshape(data.shape + (1,) * (rank - data.ndim)) for data in (lows, highs))
            return list(value.arithmetic.apply("-", highs, lows).flat) if _are_finite(lows, highs) else []

        margins = [differences(*(goal.left, goal.right)[:: 1 if goal.operator[0] == "<" else -1])]
        for hypothesis in self._hypotheses:
            if isinstance(hypothesis, Compare) and hypothesis.operators[0][0] in "<>":
                sides = hypothesis.args[::-1] if hypothesis.operators[0][0] == "<" else hypothesis.args
                margins += [[x] for x in differences(*sides)]
            else:
                margins += [[terms.subtract(terms.HALF, x)] for x in value(hypothesis).data.flat]
        return _Margins(margins)

    def _threshold(self, margins: _Margins, coordinates: dict[str, arb], near: arb) -> fmpq | None:
        roots = []
        for margin, moves in margins.at(coordinates):
            here = margin(near)
            if moves and (root := self._root(margin, near, here)) is not None:
                roots.append(root)
            elif here > 0:
                return None
            elif not here <= 0:
                raise _Imprecise
        return max(roots, key=lambda root: self.side * root, default=None)

    def _root(self, margin: Margin, near: arb, here: arb) -> fmpq | None:
        if not here.is_finite():
            raise _Imprecise
        root, safe = self._secant(margin, near, here), arb(self.safe).mid()
        if root is not None or not (here < 0 and margin(safe) > 0):
            return root
        for _ in range(24):
            middle = ((safe + near) / 2).mid()
            safe, near = (middle, near) if margin(middle) > 0 else (safe, middle)
        return self._secant(margin, near, margin(near))

    def _secant(self, margin: Margin, a: arb, at_a: arb) -> fmpq | None:
        scale = abs(a) + 2.0**-60
        b = (a - self.side * scale * 2.0**-24).mid()
        for _ in range(_SECANT_STEPS):
            at_b = margin(b)
            slope = (at_b - at_a) / (b - a)
            if not at_b.is_finite() or slope.is_zero() or self.side * slope > 0:
                return None
            step = at_b / slope
            if not (step.is_finite() and at_b.rad() < self._accuracy * (scale + abs(b)) * abs(slope)):
                raise _Imprecise
            a, at_a, b = b, at_b, (b - step).mid()
            if abs(step) < self._accuracy * (scale + abs(b)):
                b = (b + self.side * self._accuracy * abs(b) * 4).mid()  # An error must not cross the edge.
                return fmpq(0) if abs(b) < 1e-60 else exact_rational(b) if abs(b) < 1e60 else _huge(b)
        return None


def _huge(x: arb) -> fmpq:
    return fmpq(10) ** 60 * (1 if x > 0 else -1)


def _are_finite(*arrays: Real) -> bool:
    return not any(type(x) is Infinity for array in arrays for x in array.flat)


class _Margins:
    """Each margin is the least of some terms. What does not depend on the constant is computed once for a point."""

    def __init__(self, margins: list[list[Real]]) -> None:
        self.margins = margins
        roots = [x for margin in margins for x in margin]
        self.are_numbers = all(margins) and all(type(x) in (fmpq, Term) for x in roots)
        self.are_costly = self.are_numbers and any(type(x) is Term and x.costly for x in roots)
        order = [term for term in terms.in_order(roots) if term.free] if self.are_numbers else []
        self._fixed = [term for term in order if _CONSTANT not in term.free]
        self._moving = [term for term in order if _CONSTANT in term.free]

    def at(self, coordinates: dict[str, arb]) -> list[tuple[Margin, bool]]:
        """Each margin as a function of the constant, and whether it depends on it."""
        known: dict[Term, arb] = {}

        def value(x: Real) -> arb:
            return known[x] if is_free(x) else operand_ball(x)

        def run(order: list[Term], values: dict[str, arb]) -> None:
            METER.spend(10 + len(order) * (2 + ctx.prec // 400))
            for term in order:
                is_variable = term.op == "variable"
                known[term] = values[term.detail] if is_variable else _combined(term, list(map(value, term.args)))

        def function(margin: list[Real]) -> Margin:
            def least(constant: arb) -> arb:
                run(self._moving, {_CONSTANT: constant})
                return reduce(arb.min, map(value, margin))

            return least

        run(self._fixed, coordinates)
        return [(function(margin), any(is_free(x) and _CONSTANT in x.free for x in margin)) for margin in self.margins]


def _combined(term: Term, args: list[arb]) -> arb:
    if term.op == "binomial":
        top, bottom = args
        if not (bottom > -1 and top - bottom > -1):
            return NO_INFORMATION
        return ((top + 1).lgamma() - (bottom + 1).lgamma() - (top - bottom + 1).lgamma()).exp()
    return combine(term, args)

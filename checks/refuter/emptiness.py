"""Is a domain in which no instance was found really empty?

Z3 gets the conditions on scalars. Whatever is not a polynomial becomes a new unknown inside its interval, and a
condition that cannot be put is left out. Both only enlarge the domain, so "unsat" proves that it is empty.
"""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import numpy as np
import z3
from flint import arb, ctx, fmpq

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point
from lemmata.numerics.core.expressions import Binding, Recur, walk
from lemmata.numerics.errors import InputError
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import exact_rational
from lemmata.numerics.exact.terms import Real, Term
from lemmata.numerics.formulas.declarations import Interval
from lemmata.numerics.primitives.interval import EVERYTHING
from lemmata.numerics.primitives.interval import Interval as Bounds
from lemmata.numerics.ranges import intervals

_RESOURCES = 400_000


def is_empty(goal: Goal) -> tuple[bool, Point | None]:
    """Whether the domain is shown to be empty; and if not, perhaps a point to try."""
    declared = [variable for variable in goal.statement.declared if isinstance(variable.domain, Interval)]
    scalars = {variable.name for variable in declared if not variable.shape}
    # An array stands for one of its entries in its own range, and nowhere else.
    ranges = [(node, scalars | {variable.name}) for variable in declared for node in goal.statement.in_range(variable)]
    value = goal.exactly([Point({}, {v.name: np.asarray(terms.variable(v.name), dtype=object) for v in declared})])
    conditions = []
    for node, allowed in (*ranges, *[(given, scalars) for given in goal.givens]):
        simple = not node.uses_problem and not any(isinstance(part, Binding | Recur) for part in walk(node))
        if simple and node.variables <= allowed:
            with suppress(InputError):
                conditions += list(value(node).data.flat)
    if any(map(terms.is_zero, conditions)):
        return True, None
    conditions = [condition for condition in conditions if terms.is_free(condition)]
    with ctx.workprec(128):
        box: dict[str, Bounds] = {}
        for variable in declared:
            ends = [
                value(end).data.flat[0] if end.variables <= box.keys() & scalars and not end.uses_problem else None
                for end in variable.formulas[:2]
            ]
            known = intervals.Ranges(terms.in_order(ends), box)
            low, high = (known[end] for end in ends)
            box[variable.name] = Bounds(low.low if low else EVERYTHING.low, high.high if high else EVERYTHING.high)
        relaxation = _Relaxation(intervals.Ranges(terms.in_order(conditions), box), goal.statement.extended)
        for variable in declared:
            integer = isinstance(variable.domain, Interval) and variable.domain.integer
            relaxation.unknowns[variable.name] = z3.ToReal(z3.FreshInt()) if integer else z3.FreshReal()
        for condition in conditions:
            relaxation.solver.add(relaxation.truth(condition))
    answer = relaxation.solver.check()
    if answer != z3.sat or goal.claim.over or len(scalars) < len(goal.statement.declared):
        return answer == z3.unsat, None
    model = {
        name: _rational(relaxation.solver.model().eval(x, model_completion=True))
        for name, x in relaxation.unknowns.items()
    }
    sizes = {size.name: int(model.pop(size.name).floor()) for size in goal.sizes}
    return False, Point(sizes, {name: np.asarray(x, dtype=object) for name, x in model.items()}, goal.claim.problem)


def _rational(x: Any) -> fmpq:
    x = x if z3.is_rational_value(x) else x.approx(30)
    return fmpq(x.numerator_as_long(), x.denominator_as_long())


class _Relaxation:
    def __init__(self, ranges: intervals.Ranges, extended: bool) -> None:
        self.ranges, self.extended = ranges, extended
        self.solver = z3.Solver()
        self.solver.set(rlimit=_RESOURCES)
        self.unknowns: dict[str, Any] = {}
        self.numbers: dict[Term, Any] = {}

    def truth(self, condition: Real) -> Any:
        if type(condition) is fmpq:
            return z3.BoolVal(bool(condition))
        if type(condition) is Term and condition.op == "select":
            return z3.If(*map(self.truth, condition.args))
        # In the extended reals, a term that is not enclosed might be infinite.
        if type(condition) is Term and condition.op == "test" and (self.ranges[condition.args[0]] or not self.extended):
            x = self.number(condition.args[0])
            return {"<": x < 0, "<=": x <= 0, "==": x == 0}[condition.detail]
        return z3.FreshBool()

    def number(self, x: Real) -> Any:
        if type(x) is fmpq:
            return z3.RealVal(str(x))
        if type(x) is not Term:
            return z3.FreshReal()
        if x not in self.numbers:
            self.numbers[x] = (
                self._polynomial(x) if x.op in ("variable", "+", "*") or _is_small_power(x) else self._unknown(x)
            )
        return self.numbers[x]

    def _polynomial(self, x: Term) -> Any:
        if x.op == "variable":
            return self.unknowns[x.detail]
        args = [self.number(arg) for arg in x.args]
        return z3.Sum(args) if x.op == "+" else z3.Product(args if x.op == "*" else args[:1] * int(x.args[1].p))

    def _unknown(self, x: Term) -> Any:
        unknown = z3.FreshReal()
        if interval := self.ranges[x]:
            for end, side in ((interval.low, 1), (interval.high, -1)):
                if end.is_zero() or arb(2) ** -1_000 < abs(end) < arb(2) ** 1_000:
                    self.solver.add(side * unknown >= side * self.number(exact_rational(end)))
        if x.op == "/" and self.ranges[x]:
            self.solver.add(unknown * self.number(x.args[1]) == self.number(x.args[0]))
        return unknown


def _is_small_power(x: Term) -> bool:
    return x.op == "^" and terms.is_integer(x.args[1]) and 0 < x.args[1] <= 12

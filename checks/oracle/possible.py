"""Bounds that the form of a formula proves, such as that a divergence is not negative."""

import math
from functools import reduce

from flint import arb, ctx

from lemmata.checks.oracle.specification import Specification
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.calculus import infinite_sign
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.formulas.declarations import Simplex
from lemmata.numerics.primitives import ranges
from lemmata.numerics.primitives.binders import REDUCTIONS
from lemmata.numerics.primitives.functions import FUNCTIONS, PRIMITIVES
from lemmata.numerics.primitives.interval import ABOVE_ALL, EVERYTHING, NOT_NEGATIVE, Interval, NotEnclosed
from lemmata.theorems.library import IMAGES

_ZERO, _ONE = arb(0), arb(1)
_UNIT, _FROM_ONE = Interval(_ZERO, _ONE), Interval(_ONE, ABOVE_ALL)


def possible_values(spec: Specification) -> tuple[float, float]:
    """For every entry of the value, on the whole domain."""
    analysis = _Analysis()
    with ctx.workprec(53):  # So that each end is a float.
        for variable in spec.meaning.declared:
            domain = variable.domain
            is_law = isinstance(domain, Simplex)
            analysis.variables[variable.name] = _UNIT if is_law else analysis.between(*variable.formulas[:2])
        bounds = analysis.of(spec.value)
    return float(bounds.low), float(bounds.high)


class _Analysis:
    """Each interval holds the values of an expression wherever it is defined."""

    def __init__(self) -> None:
        self.variables: dict[str, Interval] = {}
        self._known: dict[Expr, Interval] = {}

    def of(self, expr: Expr) -> Interval:
        if expr not in self._known:
            self._known[expr] = _UNIT if expr.sort.is_condition or expr.sort.is_law else self._enclosed(expr)
        return self._known[expr]

    def between(self, low: Expr, high: Expr) -> Interval:
        return Interval(self.of(low).low, self.of(high).high)

    def _enclosed(self, expr: Expr) -> Interval:
        match expr:
            case ex.Constant(value) if value != "inf":
                return ranges.constant(value)
            case ex.Free(name):
                return self.variables.get(name, EVERYTHING)
            case ex.Apply(args, "max" | "min" as op):
                return reduce(lambda a, b: ranges.apply(op, a, b), map(self.of, args))
            case ex.Apply(args, op):
                return _applied(op, *map(self.of, args))
            case ex.Cases((_, *items)) | ex.Stack(items) | ex.Entry((*items, _)):
                return reduce(Interval.hull, map(self.of, items))
            case ex.Use(definition=definition, body=body, in_library=in_library):
                record = FUNCTIONS.get(definition.name)
                image = (record.image if record else IMAGES.get(definition.name)) if in_library else None
                return self.of(body).meet(Interval(*map(arb, image or (-math.inf, math.inf))))
            case ex.Length():
                return _FROM_ONE
            case ex.Fold((array,), name):
                return _FROM_ONE if REDUCTIONS[name].gives_index else _reduced(name, self.of(array))
            case ex.Bind((low, high, body), "integral", variable):
                self._known[variable] = self.of(low).hull(self.of(high))
                is_forwards = self.of(low).high <= self.of(high).low or infinite_sign(high) > infinite_sign(low)
                return self.of(body) * NOT_NEGATIVE if is_forwards else EVERYTHING
            case ex.Bind((low, high, body, *_), kind, variable):
                self._known[variable] = self.between(low, high)
                gives_index = kind == "root" or (kind in REDUCTIONS and REDUCTIONS[kind].gives_index)
                return self._known[variable] if gives_index else _reduced(kind, self.of(body))
        return EVERYTHING


def _reduced(name: str, term: Interval) -> Interval:
    if name in ("sum", "series"):
        return term * NOT_NEGATIVE
    if name == "prod":
        return EVERYTHING if not term.low >= 0 else _UNIT if term.high <= 1 else NOT_NEGATIVE
    return term


def _applied(op: str, *args: Interval) -> Interval:
    a, b = args[0], args[-1]
    if op == "xlogy":
        return a * _applied("log", b)
    if op == "log":
        return _coarse(a.meet(NOT_NEGATIVE).increasing(arb.log))
    if op == "/" and b.low.is_zero():
        return a * Interval.between(1 / b.high if b.high.is_finite() else _ZERO, ABOVE_ALL)
    try:
        exact = ranges.apply(op, *args)
    except NotEnclosed:
        return ranges.image(op) if op in PRIMITIVES else NOT_NEGATIVE if op == "^" and a.low >= 0 else EVERYTHING
    return _coarse(exact) if (op in PRIMITIVES and op != "abs") or op == "^" else exact


def _coarse(x: Interval) -> Interval:
    """Only the bounds that a programmer would rely on. Passing a sharper one is a matter of accuracy."""
    marks = [arb(mark) for mark in (-math.inf, -1, 0, 1, 2, math.inf)]
    return Interval(max(mark for mark in marks if mark <= x.low), min(mark for mark in marks if mark >= x.high))

"""The derivative of an expression as another expression, by the rules of calculus. No verdict rests on it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import ONE, ZERO, Expr
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.record import Calculator


class NoRule(Exception):
    """A part has no formula for its derivative."""


@dataclass(frozen=True, eq=False, repr=False)
class At(ex.Binding):
    """args are a point, and a body that is taken there."""

    variable: ex.Bound


def by_rules(derivative: ex.Derivative) -> Expr:
    """It is undefined where the body is, and at a kink."""
    (point, body), variable = derivative.args, derivative.variable
    rightwards = Slopes(variable)
    slope = rightwards(body)
    if rightwards.met_kink:
        is_smooth = ex.Compare((slope, Slopes(variable, "min")(body)), ("==",))
        slope = ex.Cases((is_smooth, slope, _apply("/", ZERO, ZERO)))
    return At((point, _apply("+", slope, _apply("*", ZERO, body))), variable)


class Slopes:
    """By one variable. Where two arguments of max tie, `at_ties` of their slopes is taken: that from the right."""

    def __init__(self, variable: ex.Bound, at_ties: str = "max") -> None:
        self.variable, self.at_ties, self.met_kink = variable, at_ties, False
        self._known: dict[Expr, Expr] = {variable: ONE}

    def __call__(self, expr: Expr) -> Expr:
        if expr not in self._known:
            slope = self._of(expr) if self.variable in expr.bound and not expr.sort.is_condition else ZERO
            self._known[expr] = _plus(slope, _apply("*", ZERO, expr)) if expr.shape and not slope.shape else slope
        return self._known[expr]

    def _of(self, expr: Expr) -> Expr:
        match expr:
            case ex.Apply(args, op):
                return self._of_operation(expr, op, args)
            case ex.Use(body=body) | ex.Law((body,)):
                return self(body)
            case ex.Cases((condition, yes, no)):
                return replace(expr, args=(condition, self(yes), self(no)))
            case ex.Stack(items):
                return ex.Stack(tuple(map(self, items)))
            case ex.Length():
                return ZERO
            case ex.Entry((first, *rest)) | ex.Mean((first, *rest)) | ex.Fold((first, *rest), "sum"):
                return replace(expr, args=(self(first), *rest))
            case ex.Fold((array,), "max" | "min" as name) if len(array.shape) == 1:
                return ex.Entry((self(array), ex.Fold((array,), f"arg{name}")))
            case ex.Bind((low, high, body, *rest), "array" | "sum" | "series"):
                return replace(expr, args=(low, high, self(body), *rest))
            case ex.Bind((low, high, body), "integral", t) if not jumps_in(body, self.variable):
                at_low, at_high = (_times(At((end, body), t), self(end)) for end in (low, high))
                inside = ZERO if self(body) is ZERO else replace(expr, args=(low, high, self(body)))
                return _plus(inside, _minus(at_high, at_low))
            case ex.Derivative():
                return self(by_rules(expr))
            case At((point, body), t):
                return _plus(At((point, self(body)), t), _times(At((point, Slopes(t)(body)), t), self(point)))
        raise NoRule(expr.text)

    def _of_operation(self, whole: Expr, op: str, args: tuple[Expr, ...]) -> Expr:
        a, b = args[0], args[-1]
        match op:
            case "+":
                return _plus(self(a), self(b))
            case "-" | "neg":
                return _minus(self(a) if op == "-" else ZERO, self(b))
            case "*":
                return _plus(_times(self(a), b), _times(a, self(b)))
            case "/":
                return _apply("/", _minus(self(a), _times(whole, self(b))), b)
            case "^":
                lower = ex.Constant(b.as_sum.get(1, Fraction(0)) - 1) if b.as_sum.keys() <= {1} else _minus(b, ONE)
                by_base = _times(_times(b, _apply("^", a, lower)), self(a)) if b.as_sum else ZERO
                is_fixed = self.variable not in b.bound
                return by_base if is_fixed else _plus(by_base, _times(_times(whole, _apply("log", a)), self(b)))
            case "abs":
                return self._of_extreme("max", a, _apply("neg", a))
            case "max" | "min":
                return self._of_extreme(op, a, b if len(args) == 2 else ex.Apply(args[1:], op))
        record = PRIMITIVES[op]
        formulas = [(formula, x) for formula, x in zip(record.derivative, args) if self.variable in x.bound]
        if not all(formula for formula, _ in formulas):
            raise NoRule(whole.text or op)
        names = record.named(args) | {"value": whole}
        return reduce(_plus, [_times(_AS_EXPRESSIONS(formula or "", names), self(x)) for formula, x in formulas])

    def _of_extreme(self, op: str, a: Expr, b: Expr) -> Expr:
        self.met_kink = True
        wins, tied = (">", self.at_ties) if op == "max" else ("<", {"max": "min", "min": "max"}[self.at_ties])
        otherwise = ex.Cases((ex.Compare((b, a), (wins,)), self(b), _apply(tied, self(a), self(b))))
        return ex.Cases((ex.Compare((a, b), (wins,)), self(a), otherwise))


def jumps_in(body: Expr, variable: ex.Bound) -> list[Expr]:
    """The conditions, floors and ceilings that depend on the variable."""
    parts = [part for part in ex.walk(body) if variable in part.bound]
    return [x for x in parts if x.sort.is_condition or (isinstance(x, ex.Apply) and x.op in ("floor", "ceil"))]


def _apply(op: str, *args: Expr) -> Expr:
    if op in ("<", "<=", "=="):
        return ex.Compare(args, (op,))
    return ex.Cases(args) if op == "select" else ex.Apply(args, op)


def _plus(a: Expr, b: Expr) -> Expr:
    return b if a is ZERO else a if b is ZERO else _apply("+", a, b)


def _minus(a: Expr, b: Expr) -> Expr:
    return a if b is ZERO else _apply("neg", b) if a is ZERO else _apply("-", a, b)


def _times(a: Expr, b: Expr) -> Expr:
    return ZERO if a is ZERO or b is ZERO else b if a is ONE else a if b is ONE else _apply("*", a, b)


_AS_EXPRESSIONS: Calculator[Expr] = Calculator(_apply, ex.Constant)

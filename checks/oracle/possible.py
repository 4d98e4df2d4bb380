"""Bounds that the form of a formula proves, such as that a divergence is not negative."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from lemmata.checks.oracle.specification import Specification
from lemmata.numerics.formulas.declarations import Definition, Simplex
from lemmata.numerics.formulas.tree import Array, Call, Index, Loop, Name, Node, Number, Operation, Relation, Solve

# Exact, but for the two infinities.
End = Fraction | float
_DEEPEST_DEFINITION = 6


class Bounds(NamedTuple):
    low: End = -math.inf
    high: End = math.inf


_NONNEGATIVE, _UNIT, _SIGNED_UNIT = Bounds(0), Bounds(0, 1), Bounds(-1, 1)
_KNOWN = {
    **dict.fromkeys(("entropy", "kl", "renyi", "chi2", "conditional_entropy", "mutual_information"), _NONNEGATIVE),
    **dict.fromkeys(("sibson_information", "augustin_information", "disgen.logistic_excess", "len"), _NONNEGATIVE),
    **dict.fromkeys(("tv", "softmax", "bernoulli", "all", "any"), _UNIT),
    **dict.fromkeys(("js", "disgen.J"), Bounds(0, Fraction("0.69314718055994531"))),
    **dict.fromkeys(("hellinger2", "erfc"), Bounds(0, 2)),
    **dict.fromkeys(("sin", "cos", "tanh", "erf"), _SIGNED_UNIT),
    **dict.fromkeys(("cosh", "argmax", "argmin"), Bounds(1)),
    "pi": Bounds(3, 4),
    "E": Bounds(2, 3),
}


def possible_values(spec: Specification) -> Bounds:
    """For every entry of the value, on the whole domain."""
    analysis = _Analysis(spec)
    for variable in (*spec.domain.sizes, *spec.domain.variables):
        domain, own = variable.domain, analysis.variables
        own[variable.name] = (
            _UNIT
            if isinstance(domain, Simplex)
            else Bounds(analysis.of(domain.low, own, 0).low, analysis.of(domain.high, own, 0).high)
        )
    return analysis.of(spec.node, analysis.variables, 0)


class _Analysis:
    def __init__(self, spec: Specification) -> None:
        self.scope = spec.scope
        self.variables: dict[str, Bounds] = {}

    def of(self, node: Node, names: Mapping[str, Bounds], depth: int, in_library: bool = False) -> Bounds:
        def inner(child: Node, bound: Mapping[str, Bounds] = names) -> Bounds:
            return self.of(child, bound, depth, in_library)

        match node:
            case Number(value):
                return Bounds(value, value)
            case Name(name) if name in names:
                return names[name]
            case Relation() | Operation(_, "and" | "or" | "not"):
                return _UNIT
            case Operation(args, operator):
                return _arithmetic(operator, *map(inner, args))
            case Array(items):
                return reduce(_hull, map(inner, items))
            case Index(args):
                return inner(args[0])
            case Loop(args, variable) | Solve(args, variable):
                between = Bounds(inner(args[0]).low, inner(args[1]).high)
                is_root = isinstance(node, Solve) and node.kind == "root"
                return between if is_root else inner(args[2], {**names, variable: between})
            case Name(name) | Call(_, name):
                operands = [inner(child) for child in node.children]
                is_own = not in_library and name in self.scope.definitions
                definition = self.scope.definitions[name] if is_own else self.scope.library.get(name)
                if name in _KNOWN and not is_own:
                    return _KNOWN[name]
                if isinstance(definition, Definition) and depth < _DEEPEST_DEFINITION:
                    bound = {**(self.variables if is_own else {}), **dict(zip(definition.parameters or (), operands))}
                    return self.of(definition.body, bound, depth + 1, not is_own)
                return Bounds() if definition or not operands else _function(name, operands)
        return Bounds()


def _hull(a: Bounds, b: Bounds) -> Bounds:
    return Bounds(min(a.low, b.low), max(a.high, b.high))


def _is_infinite(x: End) -> bool:
    return isinstance(x, float)


def _plus(a: End, b: End) -> End:
    return a if _is_infinite(a) else b if _is_infinite(b) else a + b


def _times(a: End, b: End) -> End:
    if a and b and (_is_infinite(a) or _is_infinite(b)):
        return math.inf if (a > 0) == (b > 0) else -math.inf
    return a * b if a and b else 0


def _inverse(x: End) -> End:
    return 0 if _is_infinite(x) else 1 / Fraction(x) if x else math.inf


def _arithmetic(operator: str, a: Bounds, b: Bounds = _UNIT) -> Bounds:
    match operator:
        case "neg":
            return Bounds(-a.high, -a.low)
        case "+":
            return Bounds(_plus(a.low, b.low), _plus(a.high, b.high))
        case "-":
            return _arithmetic("+", a, _arithmetic("neg", b))
        case "*":
            corners = [_times(x, y) for x in a for y in b]
            return Bounds(min(corners), max(corners))
        case "/" if b.low >= 0 and b.high > 0:
            return _arithmetic("*", a, Bounds(_inverse(b.high), _inverse(b.low)))
        case "^" if a.low >= 0 or (b.low == b.high and b.low % 2 == 0):
            return _UNIT if a.low >= -1 and a.high <= 1 and b.low >= 0 else _NONNEGATIVE
    return Bounds()


def _function(name: str, operands: list[Bounds]) -> Bounds:
    x = operands[0]
    match name:
        case "exp":
            return Bounds(int(x.low >= 0), 1 if x.high <= 0 else math.inf)
        case "log":
            return Bounds(0 if x.low >= 1 else -math.inf, 0 if x.high <= 1 else math.inf)
        case "sqrt":
            return Bounds(int(x.low >= 1), max(x.high, 1))
        case "abs":
            return Bounds(0, max(-x.low, x.high))
        case "sum" | "sinh" | "atan":
            return Bounds(0 if x.low >= 0 else -math.inf, 0 if x.high <= 0 else math.inf)
        case "prod" if x.low >= 0:
            return _UNIT if x.high <= 1 else _NONNEGATIVE
        case "xlogy":
            return _arithmetic("*", x, _function("log", operands[1:]))
        case "max" | "min":
            pick = max if name == "max" else min
            return Bounds(pick(each.low for each in operands), pick(each.high for each in operands))
        case "cases":
            return _hull(*operands[1:])
    return Bounds()

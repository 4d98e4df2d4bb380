"""Ranges of indices that are each within their limit, but too much together."""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.declarations import Definition, Recurrence
from lemmata.numerics.formulas.tree import Loop, Name, Node, Number, Operation

_ARITHMETIC: dict[str, Callable[..., float]] = {"+": operator.add, "-": operator.sub, "*": operator.mul, "^": math.pow}
_DEEPEST_END = 5


def require_few_terms(loop: Loop, definitions: Mapping[str, Definition | Recurrence]) -> None:
    """Only ends that are plain numbers count. The search sees to sizes that vary."""
    if _terms(loop, definitions) > limits.NESTED_TERMS:
        raise InputError(f"the ranges of indices come to more than the limit of {limits.NESTED_TERMS:,} terms")


def _terms(node: Node, definitions: Mapping[str, Definition | Recurrence]) -> float:
    if not isinstance(node, Loop):
        return max((_terms(child, definitions) for child in node.children), default=1)
    inner = {name: own for name, own in definitions.items() if name != node.variable}
    return _length(node, definitions) * max(_terms(child, inner) for child in node.args[2:])


def _length(loop: Loop, definitions: Mapping[str, Definition | Recurrence]) -> float:
    low, high = (_value(end, definitions, _DEEPEST_END) for end in loop.args[:2])
    return high - low + 1 if math.inf > high > low else 1


def _value(node: Node, definitions: Mapping[str, Definition | Recurrence], depth: int) -> float:
    with suppress(OverflowError, ValueError):
        match node:
            case Number(value):
                return float(value)
            case Operation(args, sign) if depth and sign in _ARITHMETIC:
                return _ARITHMETIC[sign](*[_value(arg, definitions, depth - 1) for arg in args])
            case Name(name) if depth and isinstance(own := definitions.get(name), Definition):
                return _value(own.body, definitions, depth - 1)
    return math.nan

"""The conditions under which a formula is defined. A symbol with no range gets the widest that meets them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from lemmata.numerics.formulas.tree import Binder, Call, Index, Loop, Name, Node, Number, Operation, Relation
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.drafting.bounds import Bounds
from lemmata.theorems.unmarked.forms import ZERO, factors_of, relation

_NEVER_NEGATIVE = ("abs", "norm", "sqrt", "exp", "indicator", "P", "Var", "H", "I", "cosh")


class Known(NamedTuple):
    """What its range says of a variable."""

    bounds: Bounds
    is_integer: bool = False
    is_a_distribution: bool = False


Knows = Callable[[str], Known]


def nothing_known(name: str) -> Known:
    return Known(Bounds())


def conditions_for(node: Node, knows: Knows) -> Iterator[Node]:
    """Innermost first, so that each is itself defined given those before it."""
    if isinstance(node, Loop):
        yield from _under_a_loop(node, knows)
    elif isinstance(node, Binder):
        inner = (condition for part in node.args for condition in conditions_for(part, knows))
        yield from (condition for condition in inner if node.variable not in condition.free)
    elif not (isinstance(node, Call) and node.name == "cases"):
        for child in node.children:
            yield from conditions_for(child, knows)
        for part, sign in _needs(node, knows):
            yield from _unless_evident(part, sign, knows)


def strongest(conditions: Sequence[Node]) -> list[Node]:
    """x > 0 takes the place of x != 0 and of x >= 0."""
    return list(dict.fromkeys(_strict(one) if _strict(one) in conditions else one for one in conditions))


def _strict(condition: Node) -> Node:
    if isinstance(condition, Relation):
        return relation(condition.args[0], ">", ZERO)
    loop = condition.children[0]
    assert isinstance(loop, Loop)
    return Call((replace(loop, args=(*loop.args[:2], _strict(loop.args[2]), *loop.args[3:])),), "all")


def _under_a_loop(loop: Loop, knows: Knows) -> Iterator[Node]:
    low, high, body, *tests = loop.args
    for condition in conditions_for(body, _within(loop, knows)):
        if loop.variable not in condition.free:
            yield condition
        elif high != Name("inf"):
            yield Call((Loop((low, high, condition, *tests), loop.variable),), "all")


def _within(loop: Loop, knows: Knows) -> Knows:
    counter = Known(Bounds(), is_integer=True)
    if (least := affine(loop.args[0]).value) is not None:
        counter.bounds.add(">=", least, None)
    return lambda name: counter if name == loop.variable else knows(name)


def _needs(node: Node, knows: Knows) -> Iterator[tuple[Node, str]]:
    match node:
        case Operation((_, below), "/"):
            yield below, "!="
        case Call((inside,), "log" | "log2" | "log10"):
            yield inside, ">"
        case Call((inside,), "sqrt"):
            yield inside, ">="
        case Call((matrix,), "inv"):
            yield Call((matrix,), "det"), "!="
        case Operation((base, exponent), "^"):
            power = affine(exponent)
            is_whole = power.is_whole and all(isinstance(t, Name) and knows(t.name).is_integer for t in power.weights)
            if not is_whole:
                yield base, ">=" if _is_evident(exponent, ">", knows) else ">"
            elif not _is_evident(exponent, ">=", knows):
                yield base, "!="


def _unless_evident(node: Node, sign: str, knows: Knows) -> Iterator[Node]:
    if _is_evident(node, ">" if sign == "!=" else sign, knows):
        return
    match node:
        case Operation(parts, "*" | "/" | "neg") if sign == "!=":
            for part in parts:
                yield from _unless_evident(part, sign, knows)
        case Operation((base, _), "^") | Call((base,), "abs") if sign == "!=":
            yield from _unless_evident(base, sign, knows)
        case Call((inside,), "sqrt"):
            yield from _unless_evident(inside, ">", knows)
        case Operation((known, other), "*" | "/") if _is_evident(known, ">", knows):
            yield from _unless_evident(other, sign, knows)
        case Operation((other, known), "*" | "/") if _is_evident(known, ">", knows):
            yield from _unless_evident(other, sign, knows)
        case _ if node.free:
            yield relation(node, sign, ZERO)


def _is_evident(node: Node, sign: str, knows: Knows) -> bool:
    if _is_beyond(node, sign, Fraction(0), knows):
        return True
    match node:
        case Call((inside,), "log" | "log2" | "log10"):
            return _exceeds_one(inside, sign, knows)
        case Call(parts, "max" | "min" as name) if len(parts) > 1:
            return (any if name == "max" else all)(_is_evident(part, sign, knows) for part in parts)
        case Number(value):
            return value > 0 or sign == ">="
        case Operation(parts, "*" | "/"):
            return all(_is_evident(part, sign, knows) for part in parts)
        case Operation(parts, "+"):
            return all(_is_evident(part, ">=", knows) for part in parts) and any(
                _is_evident(p, sign, knows) for p in parts
            )
        case Operation((base, exponent), "^"):
            is_even = isinstance(exponent, Number) and exponent.value % 2 == 0
            return (is_even and sign == ">=") or _is_evident(base, sign, knows)
        case Call((Loop() as loop,), "sum" | "max" | "min"):
            return _is_evident_of_all(loop, sign, knows)
        case Call((inside, *_), name):
            is_kept = name in ("sqrt", "E") and _is_evident(inside, sign, knows)
            return is_kept or name == "exp" or (sign == ">=" and name in _NEVER_NEGATIVE)
    return False


def _is_evident_of_all(loop: Loop, sign: str, knows: Knows) -> bool:
    """A positive sum needs a positive term, or weights from a distribution."""
    low, high, body, *tests = loop.args
    knows = _within(loop, knows)
    if sign == ">=":
        return _is_evident(body, sign, knows)
    if tests or not _is_beyond(Operation((high, low), "-"), ">=", Fraction(0), knows):
        return False
    is_whole = affine(low).value == 1 and isinstance(high, Name)
    factors = [factor for factor in factors_of(body) if not (is_whole and _is_a_weight(factor, loop.variable, knows))]
    return len(factors_of(body)) - len(factors) <= 1 and all(_is_evident(factor, ">", knows) for factor in factors)


def _is_a_weight(node: Node, counter: str, knows: Knows) -> bool:
    name = _variable_of(node)
    return name is not None and knows(name).is_a_distribution and node.children[-1:] == (Name(counter),)


def _variable_of(node: Node) -> str | None:
    whole = node.args[0] if isinstance(node, Index) else node
    return whole.name if isinstance(whole, Name) else None


def _is_beyond(node: Node, sign: str, level: Fraction, knows: Knows) -> bool:
    """For a sum of variables with weights, by the ends of their ranges."""
    least, is_open = affine(node).constant, False
    for term, weight in affine(node).weights.items():
        bounds = knows(name).bounds if (name := _variable_of(term)) else Bounds()
        end = bounds.low if weight > 0 else bounds.high
        if end is None:
            return False
        least, is_open = least + weight * end.value, is_open or end.is_open
    return least > level or (least == level and (is_open or sign == ">="))


def _exceeds_one(node: Node, sign: str, knows: Knows) -> bool:
    match node:
        case Operation((first, second), "*"):
            pairs = (first, second), (second, first)
            return any(_exceeds_one(one, sign, knows) and _exceeds_one(other, ">=", knows) for one, other in pairs)
        case Operation((top, below), "/") if _is_evident(below, ">", knows):
            negated = Operation((below,), "neg")
            return any(
                _exceeds_one(top, of_top, knows) and _is_beyond(negated, of_below, Fraction(-1), knows)
                for of_top, of_below in ((sign, ">="), (">=", sign))
            )
        case Operation((first, second), "+") if _exceeds_one(first, ">=", knows) and _is_evident(second, sign, knows):
            return True
    return _is_beyond(node, sign, Fraction(1), knows)

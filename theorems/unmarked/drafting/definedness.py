"""The conditions under which a formula is defined. A symbol with no range gets the widest that meets them."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from lemmata.numerics.formulas.tree import Binder, Call, Index, Loop, Name, Node, Number, Operation
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.forms import ZERO, relation

# Whether a variable is surely positive (">"), or not negative (">="), or an integer ("integer").
Knows = Callable[[str, str], bool]
_NEVER_NEGATIVE = ("abs", "norm", "sqrt", "exp", "indicator", "P", "Var", "H", "I", "cosh")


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


def _under_a_loop(loop: Loop, knows: Knows) -> Iterator[Node]:
    low, high, body, *tests = loop.args
    least = affine(low).value

    def knows_here(name: str, what: str) -> bool:
        if name != loop.variable:
            return knows(name, what)
        return what == "integer" or (least is not None and (least > 0 or (least == 0 and what == ">=")))

    for condition in conditions_for(body, knows_here):
        if loop.variable not in condition.free:
            yield condition
        elif high != Name("inf"):
            yield Call((Loop((low, high, condition, *tests), loop.variable),), "all")


def _needs(node: Node, knows: Knows) -> Iterator[tuple[Node, str]]:
    match node:
        case Operation((_, below), "/"):
            yield below, "!="
        case Call((inside,), "log" | "log2" | "log10"):
            yield inside, ">"
        case Call((inside,), "sqrt"):
            yield inside, ">="
        case Operation((base, exponent), "^"):
            power = affine(exponent)
            is_whole = power.is_whole and all(isinstance(t, Name) and knows(t.name, "integer") for t in power.weights)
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
    match node:
        case Number(value):
            return value > 0 or sign == ">="
        case Name(name) | Index((Name(name), *_)):
            return knows(name, sign)
        case Operation(parts, "*" | "/"):
            return all(_is_evident(part, sign, knows) for part in parts)
        case Operation(parts, "+"):
            return all(_is_evident(part, ">=", knows) for part in parts) and any(
                _is_evident(p, sign, knows) for p in parts
            )
        case Operation((base, exponent), "^"):
            is_even = isinstance(exponent, Number) and exponent.value % 2 == 0
            return (is_even and sign == ">=") or _is_evident(base, sign, knows)
        case Call((Loop((_, _, body, *_)),), "sum" | "max" | "min") if sign == ">=":
            return _is_evident(body, sign, knows)
        case Call((inside, *_), name):
            is_kept = name in ("sqrt", "E") and _is_evident(inside, sign, knows)
            return is_kept or name == "exp" or (sign == ">=" and name in _NEVER_NEGATIVE)
    return False

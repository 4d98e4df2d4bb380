"""The transform of a binary margin loss, written out from its definition."""

from typing import Any

from lemmata.numerics.core.elaborator import Elaborator
from lemmata.numerics.core.expressions import Bound
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.evaluation.evaluate import as_formula, evaluate_formula
from lemmata.numerics.formulas.parse import INFINITY, parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, Solve, number, substitute, walk
from lemmata.theorems.library import library

_RISK = "(1 + t)/2*if_positive + (1 - t)/2*if_negative"
# The least risk over all scores is the lesser of the two sides'. At t = 0 they are mirror images, and enclosures could
# never show that their difference is 0.
_TRANSFORM = "cases(t == 0, 0, max(0, wrong - right))"
_RESERVED = frozenset({"t", "cases", "max", "min", "inf"})


def margin_transform(loss: Any, *, margin: Any = "v", bound: Any = "b") -> str:
    """The transform T(t) of the loss phi(y·v) for scores v in [-bound, bound], as a formula in t.

    T(t) is the least of (1 + t)/2·phi(v) + (1 - t)/2·phi(-v) over v <= 0, minus its least over all v, for t in [0, 1].
    `loss` is phi, as text or SymPy in the variable `margin`. `bound` is a positive number, a formula, or "inf" for
    unbounded scores. Any other name in either stays a parameter of the result.

    >>> from lemmata import evaluate
    >>> evaluate(margin_transform("max(0, 1 - v)"), at={"t": "1/2", "b": "1/3"}).exact
    '1/6'
    """
    with deep_recursion():
        with located("margin"):
            name = _variable(margin)
        with located("loss"):
            phi = _loss(loss, name)
        with located("bound"):
            limit = _bound(bound)
        score = name
        while score in (phi.free - {name}) | limit.free | _RESERVED:
            score += "_"

        def risk(v: Node) -> Node:
            losses = {"if_positive": substitute(phi, {name: v}), "if_negative": substitute(phi, {name: _negated(v)})}
            return substitute(parse_formula(_RISK), losses)

        def least(low: Node, high: Node, ends: list[Node]) -> Node:
            # `infimum` leaves out the ends, where a loss may jump.
            inside = Solve((low, high, risk(Name(score))), score, "infimum")
            return Call((inside, *map(risk, ends)), "min") if ends else inside

        zero, ends = number(0), [] if limit == INFINITY else [limit]
        sides = {"wrong": least(_negated(limit), zero, [*map(_negated, ends), zero]), "right": least(zero, limit, ends)}
        return to_text(substitute(parse_formula(_TRANSFORM), sides))


def _variable(margin: Any) -> str:
    node = as_formula(margin)
    if not isinstance(node, Name):
        raise InputError(f"'{shorten(to_text(node))}' is not the name of a variable")
    return node.name


def _loss(loss: Any, margin: str) -> Node:
    phi = as_formula(loss)
    if margin not in _names(phi):
        raise InputError(f"'{shorten(to_text(phi))}' does not depend on {margin}; name its variable with margin=")
    _validate(phi, _names(phi) - {margin})
    return phi


def _bound(bound: Any) -> Node:
    limit = as_formula(bound)
    _validate(limit, _names(limit))
    if not _names(limit) - {"pi", "E", "inf"}:
        positive = substitute(parse_formula("indicator(bound > 0)"), {"bound": limit})
        if evaluate_formula(positive, {}, None, 1, library(), None).exact != "1":
            raise InputError(f"it must be positive, not {shorten(to_text(limit))}")
    return limit


def _names(node: Node) -> frozenset[str]:
    """The free names that stand for values, as opposed to functions."""
    return node.free & {part.name for part in walk(node) if isinstance(part, Name)}


def _validate(node: Node, parameters: frozenset[str]) -> None:
    Elaborator(Scope(library()))(node, {name: Bound(name) for name in _names(node)})
    if taken := parameters & (_RESERVED - {"inf"}):
        raise InputError(f"the transform uses the name {min(taken)} itself, so give this parameter another")


def _negated(node: Node) -> Node:
    if isinstance(node, Operation) and node.operator == "neg":
        return node.args[0]
    return node if node == number(0) else Operation((node,), "neg")

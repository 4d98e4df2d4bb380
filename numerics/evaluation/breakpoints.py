"""Where an integrand may jump, bend or peak. A quadrature is cut there, and a spare cut is harmless."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, pairwise

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import ONE, ZERO, Expr

_INVERSES = {"exp": "log", "log": "exp", "neg": "neg"}


def breakpoints(body: Expr, t: ex.Bound) -> list[Expr]:
    """Values of t at which a condition turns, or a sum or a difference such as t − m is 0. Each may be an array."""
    known: dict[Expr, list[Expr]] = {}

    def within(expr: Expr) -> list[Expr]:
        if expr not in known:
            found = [x for part in expr.parts if t in part.bound for x in within(part)]
            found += [x for a, b in _meetings(expr) for x in _solutions(a, b, t)]
            if isinstance(expr, ex.Binding):
                found = [x for point in found for x in _outside(expr, point)]
            known[expr] = list(dict.fromkeys(found))
        return known[expr]

    return within(body)


def _meetings(expr: Expr) -> list[tuple[Expr, Expr]]:
    match expr:
        case ex.Compare(sides):
            return list(pairwise(sides))
        case ex.Apply(args, "max" | "min"):
            return list(combinations(args, 2))
        case ex.Apply(_, "+" | "-" | "abs"):
            return [(expr, ZERO)]
    return []


def _outside(binding: ex.Binding, point: Expr) -> list[Expr]:
    """A point that depends on an index is one for each term."""
    if binding.variable not in point.bound:
        return [point]
    if not isinstance(binding, ex.Bind) or binding.kind not in ("array", "sum", "prod", "max", "min"):
        return []
    return [replace(binding, args=(*binding.args[:2], point), kind="array", continued=False)]


def _solutions(left: Expr, right: Expr, t: ex.Bound) -> Iterator[Expr]:
    """Of left == right, by undoing one operation at a time, for as long as t stands in just one place."""
    if (t in left.bound) == (t in right.bound):
        return
    left, right = (left, right) if t in left.bound else (right, left)
    if left is t:
        yield right
    for inner, value in _undone(left, right, t):
        if not value.sort.misfit:
            yield from _solutions(inner, value, t)


def _undone(expr: Expr, y: Expr, t: ex.Bound) -> list[tuple[Expr, Expr]]:
    def of(op: str, *args: Expr) -> Expr:
        return ex.Apply(args, op)

    match expr:
        case ex.Use(body=body):
            return [(body, y)]
        case ex.Apply((a,), "abs"):
            return [(a, y), (a, of("neg", y))]
        case ex.Apply((a,), "sqrt"):
            return [(a, of("*", y, y))]
        case ex.Apply((a,), op) if op in _INVERSES:
            return [(a, of(_INVERSES[op], y))]
        case ex.Apply((a, b), "+" | "*" as op):
            a, b = (a, b) if t in a.bound else (b, a)
            return [(a, of("-" if op == "+" else "/", y, b))]
        case ex.Apply((a, b), "-" | "/" as op):
            return [(a, of("+" if op == "-" else "*", y, b))] if t in a.bound else [(b, of(op, a, y))]
        case ex.Apply((a, b), "^") if t not in b.bound:
            root = of("^", y, of("/", ONE, b))
            return [(a, root), (a, of("neg", root))]
    return []

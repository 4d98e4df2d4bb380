"""Conditions taken apart into comparisons of two numbers, which can be solved one at a time."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import compress

import numpy as np

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.evaluation.interpreter import Interpreter

Indices = Mapping[ex.Bound, int]


@dataclass(frozen=True, eq=False)
class Comparison:
    """`gap operator 0`, at these indices and in this entry. The operator is <, <= or ==."""

    gap: Expr
    operator: str
    indices: Indices
    entry: int = 0

    def at(self, value: Interpreter) -> np.ndarray:
        """The gap of each instance at each outcome."""
        return value(self.gap, self.indices).flat[:, :, 0, self.entry]

    def fails(self, gap: np.ndarray) -> np.ndarray:
        """In floats, by more than their noise."""
        if self.operator == "<":
            return gap.real >= -gap.imag
        return (np.abs(gap.real) if self.operator == "==" else gap.real) > 2 * gap.imag

    def rows_read(self, value: Interpreter, sizes: Mapping[str, int]) -> list[tuple[str, int | None]]:
        """Each variable, with its row if it reads just one. Those under a mean come first, and bars do not count."""
        read: dict[tuple[str, int | None], bool] = {}
        pending, seen = [(self.gap, False)], set()
        while pending:
            expr, is_under_mean = visit = pending.pop()
            if visit in seen or isinstance(expr, ex.Observed | ex.Length):
                continue
            seen.add(visit)
            match expr:
                case ex.Entry((ex.Free(name), subscript)) if row := fixed_integer(
                    subscript, self.indices, value, sizes
                ):
                    read[name, row - 1] = is_under_mean or read.get((name, row - 1), False)
                case ex.Free(name):
                    read[name, None] = is_under_mean or read.get((name, None), False)
                case _:
                    pending += [(part, is_under_mean or isinstance(expr, ex.Mean)) for part in expr.parts]
        return sorted(read, key=lambda key: not read[key])


def fixed_integer(expr: Expr, indices: Indices, value: Interpreter, sizes: Mapping[str, int]) -> int | None:
    """The integer that it is, if the sizes and the indices decide that."""
    if expr.variables <= sizes.keys() and expr.bound <= indices.keys():
        return value.arrays.fixed_integer(value(expr, indices))
    return None


def taken_apart(
    condition: Expr, indices: Indices, value: Interpreter, sizes: Mapping[str, int], most: int
) -> Iterator[Comparison | tuple[Expr, Indices]]:
    """The parts that must all hold. One that is no comparison comes with its indices.

    Of more than `most` entries or indices, just the first are taken out, and the whole follows them.
    """
    match condition:
        case ex.Compare(sides, operators) if "!=" not in operators and not any(map(_is_infinite, sides)):
            widest = 0
            for operator, left, right in zip(operators, sides, sides[1:]):
                gap = ex.Apply((right, left) if ">" in operator else (left, right), "-")
                entries = value(gap, indices).flat.shape[-1]
                widest = max(widest, entries)
                yield from (Comparison(gap, operator.replace(">", "<"), indices, k) for k in range(min(entries, most)))
            if widest <= most:
                return
        case ex.Apply(parts, "and") | ex.Fold(parts, "all"):
            for part in parts:
                yield from taken_apart(part, indices, value, sizes, most)
            return
        case ex.Use(body=body, requirements=()):
            yield from taken_apart(body, indices, value, sizes, most)
            return
        case ex.Bind((low, high, body, *filters), "all", index):
            first, last = (fixed_integer(end, indices, value, sizes) for end in (low, high))
            if first is not None and last is not None:
                inner = [{**indices, index: place} for place in range(first, last + 1)[:most]]
                kept = [fixed_integer(filters[0], own, value, sizes) if filters else 1 for own in inner]
                for own in compress(inner, kept):
                    yield from taken_apart(body, own, value, sizes, most)
                if None not in kept and last - first < most:
                    return
    yield condition, indices


def _is_infinite(side: Expr) -> bool:
    match side:
        case ex.Apply((inner,), "neg"):
            return _is_infinite(inner)
    return isinstance(side, ex.Constant) and side.value == "inf"


def thresholds(*sides: Expr) -> list[Comparison]:
    """Where an event under a mean starts to hold, so that the mean jumps."""
    links = [
        (left, right)
        for expr in ex.walk(*sides)
        if isinstance(expr, ex.Compare) and expr.is_random and expr.source and not expr.bound and not expr.shape
        for left, right in zip(expr.args, expr.args[1:])
    ]
    return [Comparison(ex.Apply(link, "-"), "==", {}) for link in links]

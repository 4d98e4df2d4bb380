"""Arrays of many independent rows with one law, which have far too many outcomes to list.

One outcome then stands for all the orders of its rows. That is right for a mean of what ignores the order, such as
sum(X). A mean of what reads a single row is taken over the outcomes whose rows are all equal. Nothing else has a value.
"""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import Arrays
from lemmata.numerics.evaluation.laws import ExactLaw, FiniteLaw, FloatLaws, run_of_rows
from lemmata.numerics.evaluation.values import Evaluator, Value
from lemmata.numerics.primitives.binders import REDUCTIONS
from lemmata.numerics.problems.counts import all_counts, sequences_with


class Tallies(NamedTuple):
    """For each outcome: how often each value occurs, the value in each row, and how many orders it stands for."""

    counts: np.ndarray
    choices: np.ndarray
    orders: np.ndarray

    @property
    def constant(self) -> np.ndarray:
        """For each value, the outcome that has it in every row."""
        return self.counts.argmax(axis=0)


@lru_cache(maxsize=8)
def tallies(rows: int, values: int) -> Tallies:
    counts = all_counts(rows, values)
    choices = (np.arange(rows)[:, None] >= counts.cumsum(axis=1)[:, None]).sum(axis=-1)
    return Tallies(counts, choices, np.array([sequences_with(row) for row in counts.tolist()], dtype=object))


class IidRows:
    def __init__(self, whole: FiniteLaw, one_row: FiniteLaw, constant: np.ndarray) -> None:
        self.whole, self.one_row, self.constant = whole, one_row, constant

    @staticmethod
    def exact(probabilities: np.ndarray, rows: int) -> IidRows:
        """The probabilities are those of one row."""
        own = tallies(rows, len(probabilities))
        METER.spend(10 * own.counts.size)
        whole = own.orders * (probabilities ** own.counts.astype(object)).prod(axis=1)
        return IidRows(ExactLaw(whole), ExactLaw(probabilities), own.constant)

    @staticmethod
    def in_floats(probabilities: np.ndarray, rows: int) -> IidRows:
        own = tallies(rows, probabilities.shape[1])
        whole = np.exp(np.log(probabilities) @ own.counts.T + np.log(own.orders.astype(float)))
        return IidRows(FloatLaws(whole, 8 * rows), FloatLaws(probabilities, 3), own.constant)

    def value(self, expr: ex.Mean | ex.Chance | ex.Independence, here: Evaluator, arrays: Arrays) -> Value:
        def on_one_row(part: Expr) -> Value:
            data = here.value(part).data
            return Value(data[:, self.constant] if data.shape[1] > 1 else data)

        if not _has_value(expr):
            return Value(arrays.arithmetic.unknown("it depends on the order of the rows"))
        if isinstance(expr, ex.Independence):
            if len(expr.groups) > 1:
                return self.one_row.value(expr, Evaluator(on_one_row, here.binding), arrays)
            result = arrays.true
        elif _reading(expr.args[0]) is Reads.ALL_ROWS:
            result = self.whole.mean(here.value(expr.args[0]), [], arrays)
        else:
            result = self.one_row.mean(on_one_row(expr.args[0]), [], arrays)
        for part in expr.args:
            if isinstance(part, ex.Observed) and (trouble := run_of_rows(part, here, arrays).trouble):
                result = arrays.apply("select", trouble[0], result, trouble[1])
        return result


def ignores_order(hypotheses: Iterable[Expr], sides: Iterable[Expr]) -> bool:
    """Whether the tallies can decide these hypotheses, and give these sides their values."""
    hypotheses, sides = list(hypotheses), list(sides)
    parts = [x for x in ex.walk(*hypotheses, *sides) if isinstance(x, ex.Mean | ex.Chance | ex.Independence)]
    are_fixed = all(_reading(side) is Reads.NOTHING for side in sides)
    return are_fixed and all(map(_has_value, parts)) and all(map(_is_decided, hypotheses))


class Reads(Enum):
    NOTHING = auto()
    # In a way that ignores their order.
    ALL_ROWS = auto()
    # It is an array, and each of its rows is one and the same function of that row.
    EACH_ROW = auto()


class OneRow(NamedTuple):
    subscript: frozenset[object]
    bound: frozenset[ex.Bound]


def _has_value(expr: ex.Mean | ex.Chance | ex.Independence) -> bool:
    match expr:
        case ex.Independence(groups=groups, given=()):
            return len(groups) == 1 or (not expr.identical and all(map(_is_whole_array, expr.args)))
        case ex.Mean((body,)):
            return _reading(body) is not None
        case ex.Mean((body, *given)):
            # Rows that come before the one that it reads are independent of it.
            row = _reading(body)
            return isinstance(row, OneRow) and all(_ends_before(part, row) for part in given)
    return False


def _is_whole_array(observed: Expr) -> bool:
    array, *ends = observed.parts
    return bool(ends) and _spans(ends[0], ends[1], array)


def _spans(low: Expr, high: Expr, array: Expr) -> bool:
    return low.as_sum == {1: 1} and high.as_sum == ex.Length((array,)).as_sum


def _ends_before(observed: Expr, row: OneRow) -> bool:
    return any(_row_at(ex.Apply((end, ex.ONE), "+")) == row for end in observed.parts[2:])


def _is_decided(condition: Expr) -> bool:
    """Some outcome has each value in each row, so here the rows need not be treated alike."""
    match condition:
        case ex.Apply(parts, "and") | ex.Fold(parts, "all"):
            return all(map(_is_decided, parts))
        case ex.Bind((_, _, body), "all"):
            return _is_decided(body)
        case ex.Compare(sides) if all(_reading(side) in (Reads.NOTHING, Reads.EACH_ROW) for side in sides):
            return True
    return _reading(condition) is not None


@lru_cache(maxsize=2_048)
def _reading(expr: Expr) -> Reads | OneRow | None:
    """How it depends on the rows, if in one of the ways that the tallies allow."""
    if not expr.is_random:
        return Reads.NOTHING
    match expr:
        case ex.Free() if expr.shape:
            return Reads.EACH_ROW
        case ex.Mean() if _has_value(expr):
            return Reads.NOTHING
        case ex.Entry((array, subscript)) if not subscript.is_random:
            return _row_at(subscript) if _reading(array) is Reads.EACH_ROW else _reading(array)
        case ex.Fold((array,), name) if not REDUCTIONS[name].gives_index:
            return Reads.ALL_ROWS if _reading(array) is Reads.EACH_ROW else _reading(array)
        case ex.Apply(parts) | ex.Compare(parts) | ex.Cases(parts) | ex.Law(parts):
            return _together(parts)
        case ex.Use(body=body, requirements=requirements):
            return _together([body, *requirements])
        case ex.Bind(continued=False):
            return _of_loop(expr)
    return None


def _together(parts: Iterable[Expr]) -> Reads | OneRow | None:
    parts = list(parts)
    readings = {_reading(part) for part in parts} - {Reads.NOTHING}
    if len(readings) > 1 or (Reads.EACH_ROW in readings and not all(map(_treats_rows_alike, parts))):
        return None
    return readings.pop() if readings else Reads.NOTHING


def _treats_rows_alike(operand: Expr) -> bool:
    inner = operand.args[0] if isinstance(operand, ex.Mean) else operand
    return not operand.shape or _reading(inner) is Reads.EACH_ROW


def _of_loop(loop: ex.Bind) -> Reads | OneRow | None:
    low, high, *inner = loop.args
    reading, index = _together(inner), loop.variable
    if not isinstance(reading, OneRow) or index not in reading.bound:
        return None if reading is Reads.EACH_ROW else reading
    # The index must do nothing but go through all the rows.
    for user in (expr for expr in ex.walk(*inner) if index in expr.parts):
        array = user.parts[0]
        if not (isinstance(user, ex.Entry) and _reading(array) is Reads.EACH_ROW and _spans(low, high, array)):
            return None
    if loop.kind == "array":
        return Reads.EACH_ROW if len(inner) == 1 else None
    return None if REDUCTIONS[loop.kind].gives_index else Reads.ALL_ROWS


def _row_at(subscript: Expr) -> OneRow:
    return OneRow(frozenset(subscript.as_sum.items()), subscript.bound)

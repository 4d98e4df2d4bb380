"""Instances of a claim's domain: many at once in floats, or one exactly."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.problems import Problems
from lemmata.numerics.core.probability import LAW
from lemmata.numerics.effort import METER
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.terms import Infinity, Real
from lemmata.numerics.formulas.declarations import SHARED_SIZE
from lemmata.numerics.problems.problem import Problem

_BITS_OF_AN_OUTCOME = 20


@dataclass(frozen=True)
class Batch:
    """Instances that share their sizes. Each array of `values` has one row per instance."""

    count: int
    sizes: dict[str, int]
    values: dict[str, np.ndarray]
    problems: Problems | None = None

    def take(self, rows: np.ndarray | Sequence[int]) -> Batch:
        rows = np.asarray(rows, dtype=int)
        values = {name: value[rows] for name, value in self.values.items()}
        return Batch(len(rows), self.sizes, values, self.problems and self.problems.take(rows))

    def with_values(self, values: dict[str, np.ndarray]) -> Batch:
        return replace(self, values={**self.values, **values})

    @staticmethod
    def joined(batches: Sequence[Batch]) -> Batch:
        first = batches[0]
        values = {name: np.concatenate([batch.values[name] for batch in batches]) for name in first.values}
        problems = first.problems and Problems.joined([batch.problems for batch in batches if batch.problems])
        return Batch(sum(batch.count for batch in batches), first.sizes, values, problems)

    def fingerprints(self) -> np.ndarray:
        """Equal for equal instances, so that none is counted twice."""
        prints = np.full(self.count, hash(tuple(self.sizes.values())) % 2**64, dtype=np.uint64)
        for array in self._arrays():
            bits = np.ascontiguousarray(array + 0.0).view(np.uint64)
            odd = (2 * np.arange(bits.shape[1], dtype=np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
            prints = prints * np.uint64(0xD1342543DE82EF95) + ((bits ^ (bits >> np.uint64(31))) * odd).sum(axis=1)
        return prints + np.uint64(self.problems.shape.n if self.problems else 0)

    def awkwardness(self) -> np.ndarray:
        """Low for moderate numbers with small denominators."""
        total = np.zeros(self.count)
        for array in self._arrays():
            size = np.abs(np.log2(np.where(array == 0, 1, np.abs(array))))
            fractions = sum(np.abs(array * k - np.rint(array * k)) > 1e-13 * np.abs(array) for k in (1, 2, 12, 600))
            total += (size + 2 * fractions).mean(axis=1)
        return np.nan_to_num(total, nan=np.inf)

    def _arrays(self) -> list[np.ndarray]:
        problems = self.problems
        tables = [problems.joint, problems.hypotheses, problems.posterior] if problems and not problems.fixed else []
        return [array.reshape(self.count, -1) for array in (*self.values.values(), *tables)]


@dataclass(frozen=True, eq=False)
class Law:
    """A finite law in exact numbers. The first axis of each array runs over its outcomes."""

    probabilities: np.ndarray
    values: dict[str, np.ndarray]
    # If not 0, this is the law of one row, and the arrays have that many rows, drawn independently.
    rows: int = 0

    @property
    def bulk(self) -> int:
        return len(self.probabilities) + self.rows

    @property
    def arrays(self) -> list[np.ndarray]:
        return [self.probabilities, *self.values.values()]


@dataclass(frozen=True, eq=False)
class Point:
    """One instance in exact numbers. A scalar is an array with no axes."""

    sizes: dict[str, int]
    values: dict[str, np.ndarray] = field(default_factory=dict)
    problem: Problem | None = None
    law: Law | None = None

    def with_value(self, name: str, value: Real | np.ndarray) -> Point:
        return replace(self, values={**self.values, name: np.asarray(value, dtype=object)})

    def with_entry(self, name: str, place: int, value: Real) -> Point:
        array = self.values[name].copy()
        array.flat[place] = value
        return self.with_value(name, array)

    @cached_property
    def complexity(self) -> float:
        numbers = self._numbers()
        if problem := self.problem:
            tables = (problem._joint, *problem._hypotheses, tuple(problem._rows.values()))
            numbers += [x for table in tables for row in table for x in row]
        return total_complexity(numbers) + (_BITS_OF_AN_OUTCOME * self.law.bulk if self.law else 0)

    @property
    def is_rational(self) -> bool:
        return all(type(x) is fmpq for x in self._numbers())

    @cached_property
    def key(self) -> tuple[Any, ...]:
        numbers = [formula_text(x) or id(x) for x in self._numbers()]
        return *self.sizes.values(), *numbers, id(self.problem), self.law and self.law.rows

    def witness(self, with_problem: bool) -> dict[str, Any]:
        texts: dict[str, Any] = {name: str(size) for name, size in self.sizes.items() if name != SHARED_SIZE}
        texts |= {name: self.texts(value) for name, value in self.values.items()}
        if law := self.law:
            values = {name: self.texts(value) for name, value in law.values.items()}
            texts[LAW] = {"probabilities": self.texts(law.probabilities), "values": values}
            texts[LAW] |= {"rows": str(law.rows)} if law.rows else {}
        return texts | ({"problem": self.problem.to_dict()} if self.problem and with_problem else {})

    def _numbers(self) -> list[Real]:
        return [x for array in (*self.values.values(), *(self.law.arrays if self.law else ())) for x in array.flat]

    def texts(self, array: np.ndarray) -> Any:
        return np.array([self._text(x) for x in array.flat], dtype=object).reshape(array.shape).tolist()

    def _text(self, x: Real) -> str:
        text = formula_text(x) or ""
        for name, otherwise in (("E", "exp(1)"), ("pi", "(4*atan(1))")):
            if name in (
                *self.values,
                *self.sizes,
                *(self.law.values if self.law else ()),
            ):  # A variable hides the constant.
                text = re.sub(rf"\b{name}\b", otherwise, text)
        return text


def complexity(x: Real) -> float:
    """About the number of bits needed to write x, where a run of zeros is cheap."""
    if type(x) is not fmpq:
        return 6 + 2 * len(formula_text(x) or "?" * 100)
    total = 0.5 * (x < 0)
    for part in (abs(x.p), x.q):
        digits = str(part)
        kept = digits.rstrip("0")
        zeros = len(digits) - len(kept)
        total += math.log2(1 + int(kept or 0)) if len(kept) < 20 else 3.33 * len(kept)
        total += 2.3 * math.log2(1 + zeros) if kept else 0
    return total


def total_complexity(numbers: Collection[Real]) -> float:
    distinct = {id(x): x for x in numbers}
    METER.spend(6 * len(distinct) + 0.2 * len(numbers))
    return sum(complexity(distinct[key]) * repeats for key, repeats in Counter(map(id, numbers)).items())


def to_float(x: Real) -> float:
    return x.sign * math.inf if type(x) is Infinity else float(operand_ball(x))


def to_floats(array: np.ndarray) -> np.ndarray:
    return np.array([to_float(x) for x in array.flat]).reshape(array.shape)

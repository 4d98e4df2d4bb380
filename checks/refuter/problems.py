"""Learning problems to try, in floats: random ones, rare cells, and learners that memorise or seek the worst case."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from itertools import combinations, islice
from typing import Any

import numpy as np

from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.certified import entrywise
from lemmata.numerics.evaluation.spaces import FloatProblems, WholeProblem
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.problems import counts
from lemmata.numerics.problems.problem import Problem

_LEAST = 1e-40
_PER_PROBLEM = ("joint", "hypotheses", "posterior", "rule", "parameter")


class Rule(IntEnum):
    """How the posterior follows from the rest of the problem."""

    TABLE = 0
    ERM = 1
    GIBBS = 2
    LARGEST_GAP = 3
    SMALLEST_GAP = 4
    LARGEST_ERROR_GAP = 5
    # Overfit on the samples where that pays most, and otherwise give the last hypothesis.
    GAP_WHEN_LARGE = 6
    ERROR_GAP_WHEN_LARGE = 7
    ERROR_GAP_WHEN_FITTED = 8


@dataclass(frozen=True)
class Shape:
    """`family` is "random", "one-label" (y is always 0) or "diagonal" (y is x), "peaks", or "subsets"."""

    inputs: int
    labels: int
    size: int
    n: int
    family: str = "random"

    @cached_property
    def support(self) -> np.ndarray:
        if self.family == "diagonal":
            return np.eye(self.inputs, self.labels, dtype=bool)
        columns = np.arange(self.labels) < (1 if self.family in ("one-label", "subsets") else self.labels)
        return np.tile(columns, (self.inputs, 1))

    @cached_property
    def rows(self) -> np.ndarray:
        return _over_all_cells(counts.all_counts(self.n, int(self.support.sum())), self.support)

    @property
    def entries(self) -> int:
        return (counts.how_many(self.n, int(self.support.sum())) + self.inputs * self.labels) * self.size


def _memoriser(inputs: int, n: int, most: int) -> Shape:
    """One hypothesis for each set of at most `most` inputs, and one that is right everywhere."""
    return Shape(inputs, 2, sum(counts.how_many(k, inputs - k + 1) for k in range(1, most + 1)) + 1, n, "subsets")


# The first ones are the most telling, and a small budget takes only those.
SHAPES = (
    *(Shape(1, 2, 1, 1), Shape(1, 2, 2, 1), Shape(1, 3, 3, 1, "peaks"), Shape(2, 2, 2, 1), Shape(1, 2, 2, 2)),
    *(Shape(1, 2, 1, 8), Shape(2, 2, 3, 2), Shape(1, 8, 8, 1, "peaks"), _memoriser(4, 2, 2), Shape(1, 2, 3, 5)),
    *(Shape(1, 2, 1, 40), Shape(2, 2, 2, 1, "diagonal"), Shape(1, 16, 16, 1, "peaks"), _memoriser(8, 1, 1)),
    *(Shape(1, 2, 1, 2), Shape(1, 2, 1, 3), Shape(1, 2, 2, 3), Shape(2, 2, 1, 1), Shape(2, 2, 4, 1), Shape(1, 3, 1, 2)),
    *(Shape(1, 2, 1, 1, "one-label"), Shape(1, 2, 2, 3, "one-label"), Shape(2, 2, 2, 2, "one-label")),
    *(Shape(1, 4, 4, 1, "peaks"), Shape(1, 3, 3, 2, "peaks"), Shape(2, 3, 3, 1), Shape(3, 2, 4, 1), Shape(2, 2, 4, 4)),
    *(Shape(1, 2, 2, 16), Shape(1, 2, 8, 8), Shape(1, 2, 1, 100), Shape(1, 2, 6, 30), _memoriser(3, 1, 1)),
    *(_memoriser(6, 3, 3), _memoriser(24, 1, 1), Shape(1, 32, 32, 1, "peaks"), Shape(1, 64, 64, 1, "peaks")),
    *(_memoriser(4, 4, 3), _memoriser(6, 5, 2), Shape(1, 160, 160, 1, "peaks")),
)


@dataclass(frozen=True)
class Problems:
    """A batch of problems of one shape. A `fixed` one is the single problem that a claim names."""

    shape: Shape
    rows: np.ndarray
    joint: np.ndarray
    hypotheses: np.ndarray
    posterior: np.ndarray
    rule: np.ndarray
    parameter: np.ndarray
    fixed: bool = False

    @staticmethod
    def of(problem: Problem, fixed: bool = False) -> Problems:
        whole = WholeProblem(problem)
        joint, hypotheses, posterior = (
            entrywise(lambda x: float(operand_ball(x)), data).astype(float)
            for data in (whole.joint[0, 0], whole.hypotheses[0, 0], whole.posterior[:, :, 0])
        )
        support = np.isin(np.arange(joint.size), problem._cells)
        shape = Shape(*problem._shape, hypotheses.shape[1], problem.n)
        rule = np.array([{"erm": Rule.ERM, "gibbs": Rule.GIBBS}.get(problem._kind, Rule.TABLE)])
        parameter = np.array([float(problem._gamma)])
        return Problems(
            shape, _over_all_cells(whole.rows, support), joint, hypotheses, posterior, rule, parameter, fixed
        )

    @cached_property
    def space(self) -> FloatProblems:
        return FloatProblems(self.rows, self.joint, self.hypotheses, self.posterior)

    def take(self, rows: np.ndarray) -> Problems:
        return self if self.fixed else replace(self, **{name: getattr(self, name)[rows] for name in _PER_PROBLEM})

    @staticmethod
    def joined(parts: Sequence[Problems]) -> Problems:
        if parts[0].fixed:
            return parts[0]
        arrays: dict[str, Any] = {
            name: np.concatenate([getattr(part, name) for part in parts]) for name in _PER_PROBLEM
        }
        return replace(parts[0], **arrays)


def _over_all_cells(rows: np.ndarray, support: np.ndarray) -> np.ndarray:
    full = np.zeros((len(rows), support.size), dtype=np.int64)
    full[:, support.ravel()] = rows
    return full


def _normalised(weights: np.ndarray, axes: int | tuple[int, ...] = -1) -> np.ndarray:
    weights = np.where(weights > 0, np.maximum(weights / weights.max(axis=axes, keepdims=True), _LEAST), 0)
    return weights / weights.sum(axis=axes, keepdims=True)


def _weights(rng: np.random.Generator, count: int, *shape: int) -> np.ndarray:
    """Positive: equal, small integers, or spread over few or many scales."""
    each = (count, *[1] * len(shape))
    spread = rng.choice([0, 0.03, 0.3, 1, 1, 2, 4, 9], size=each)
    return np.where(
        rng.random(each) < 0.2, rng.integers(1, 5, (count, *shape)), np.exp(spread * rng.normal(size=(count, *shape)))
    )


def draw(shape: Shape, count: int, rng: np.random.Generator, with_textbook_case: bool) -> Problems:
    """The textbook case of a memorising family has a uniform law and hypotheses that are all but certain."""
    inputs, labels, size = shape.inputs, shape.labels, shape.size
    joint, hypotheses = _weights(rng, count, inputs, labels), _weights(rng, count, size, inputs, labels)
    rule = rng.choice(len(Rule), size=count)
    if shape.family in ("peaks", "subsets"):
        # Equally rare cells, beside one that may be heavier.
        equal = np.ones((count, inputs * labels))
        equal[:, -1 if shape.family == "peaks" else -labels] = np.where(
            rng.random(count) < 0.5, 1, size ** rng.uniform(0, 2, count)
        )
        joint = np.where(rng.random((count, 1, 1)) < 0.85, equal.reshape(joint.shape), joint)
        sharpness = 10.0 ** rng.choice([0.5, 1, 2, 2, 3, 4, 6, 9], size=(count, 1, 1, 1))
        hypotheses = np.where(_favoured(shape), sharpness, 1.0)
        rule = rng.choice([Rule.LARGEST_GAP] * 3 + list(Rule)[1:], size=count)
        if with_textbook_case:
            joint[::2], hypotheses[::2] = 1, np.where(_favoured(shape), 1e6, 1)
            rule[::2] = Rule.LARGEST_GAP if shape.family == "peaks" else Rule.ERROR_GAP_WHEN_FITTED
    table = _weights(rng, count, len(shape.rows), size)
    table = np.where(rng.random((count, 1, 1)) < 0.3, table[:, :1], table)  # A learner that ignores the sample.
    table = table * (table >= table.max(axis=-1, keepdims=True) * rng.choice([0, 0, 0.3, 1], size=(count, 1, 1)))
    parameter = np.where(rule == Rule.GIBBS, rng.choice([1, 1, 2, 3, 5, -1], size=count), rng.uniform(0.3, 1, count))
    joint = _normalised(joint * shape.support, (1, 2))
    return _following_rule(
        Problems(shape, shape.rows, joint, _normalised(hypotheses), _normalised(table), rule, parameter)
    )


def _favoured(shape: Shape) -> np.ndarray:
    """[hypothesis, x, y]: the label that each hypothesis prefers."""
    if shape.family == "peaks":
        return np.eye(shape.size, shape.labels, dtype=bool)[:, None]
    sets = islice(
        (chosen for k in range(1, shape.inputs) for chosen in combinations(range(shape.inputs), k)), shape.size - 1
    )
    right = np.array([np.isin(np.arange(shape.inputs), chosen) for chosen in (*sets, range(shape.inputs))])
    return np.stack([right, ~right], axis=-1)


def moved(problems: Problems, step: np.ndarray, rng: np.random.Generator) -> Problems:
    """Nearby problems. Entries that are equal often move together, which keeps a family's structure."""
    count = len(step)

    def jiggled(array: np.ndarray, chance: float, axes: int | tuple[int, ...]) -> np.ndarray:
        each = (count, *[1] * (array.ndim - 1))
        noise = rng.normal(size=array.shape) * (rng.random(array.shape) < rng.choice([0.3, 1], size=each))
        noise = np.where(rng.random(each) < 0.5, noise, shared_noise(array, rng))
        size = np.minimum(step, 3).reshape(each) * (rng.random(each) < chance)
        return _normalised(array * np.exp(size * noise), axes)

    rule = np.where(rng.random(count) < 0.05, rng.choice(len(Rule), size=count), problems.rule)
    parameter = np.where(rule == problems.rule, problems.parameter, 1)
    parameter = np.where((rule > Rule.GIBBS) & (rng.random(count) < 0.2), rng.uniform(0.3, 1, count), parameter)
    softened = problems.posterior + 0.1 * np.minimum(step, 1)[:, None, None] * (rng.random((count, 1, 1)) < 0.1)
    joint, hypotheses = jiggled(problems.joint, 0.6, (1, 2)), jiggled(problems.hypotheses, 0.6, -1)
    return _following_rule(
        Problems(problems.shape, problems.rows, joint, hypotheses, jiggled(softened, 0.5, -1), rule, parameter)
    )


def shared_noise(array: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Noise that is the same for equal entries of an instance."""
    each = (len(array), *[1] * (array.ndim - 1))
    return 1.4 * np.sin(
        np.frexp(array)[0] * rng.uniform(50, 5_000, each) + np.frexp(array)[1] + rng.uniform(0, 7, each)
    )


def _following_rule(problems: Problems) -> Problems:
    count, size = len(problems.rule), problems.shape.size
    METER.spend(600 + 0.2 * count * problems.shape.entries)
    joint, tables = problems.joint.reshape(count, 1, -1), problems.hypotheses.reshape(count, size, -1)
    rule, parameter, n = problems.rule[:, None, None], problems.parameter[:, None, None], problems.shape.n
    rows = problems.rows.astype(float)
    fit = rows @ np.log(tables).swapaxes(1, 2)
    gap = fit / n - np.log((joint * tables).sum(axis=-1))[:, None]
    wrong = np.arange(problems.shape.labels) != problems.hypotheses.argmax(axis=-1)[..., None]
    wrong = wrong.reshape(tables.shape).astype(float)
    error_gap = (joint * wrong).sum(axis=-1)[:, None] - rows @ wrong.swapaxes(1, 2) / n
    by_error = (rule == Rule.LARGEST_ERROR_GAP) | (rule >= Rule.ERROR_GAP_WHEN_LARGE)
    score = np.select([rule == Rule.ERM, rule == Rule.SMALLEST_GAP, by_error], [fit, -gap, error_gap], gap)
    top = score.max(axis=-1, keepdims=True)
    best = (score >= top - 1e-12 * np.abs(top)).astype(float)
    modest = (rule >= Rule.GAP_WHEN_LARGE) & (top < parameter * top.max(axis=1, keepdims=True))
    fitted = ((best > 0) & (rows @ wrong.swapaxes(1, 2) == 0)).any(axis=-1, keepdims=True) & (top > 0)
    modest = np.where(rule == Rule.ERROR_GAP_WHEN_FITTED, ~fitted, modest)
    best = np.where(modest, np.arange(size) == size - 1, best)
    tempered = np.exp(np.maximum(parameter * fit - (parameter * fit).max(axis=-1, keepdims=True), -90))
    posterior = np.select([rule == Rule.TABLE, rule == Rule.GIBBS], [problems.posterior, tempered], best)
    return replace(problems, posterior=posterior / posterior.sum(axis=-1, keepdims=True))

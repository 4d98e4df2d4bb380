"""All the instances of a claim that share a design: in floats as a batch, or one of them exactly."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.instances import Batch, Law, Point
from lemmata.checks.refuter.laws.comparisons import Comparison, Indices, taken_apart
from lemmata.checks.refuter.laws.designs import Design
from lemmata.checks.refuter.sampling import Sampler, inside
from lemmata.numerics.core.expressions import Expr, Independence, Length
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.estimator import Estimator
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.iid_rows import IidRows, tallies
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.laws import FloatLaws
from lemmata.numerics.evaluation.packed import measured, measured_laws
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.formulas.declarations import Simplex, Variable

# A batch holds these tables beside the fixed variables. No user can type their names.
LEVELS, WEIGHTS = "#levels", "#weights"
# The same for one instance, in exact numbers.
Tables = Mapping[str, np.ndarray]
_MOST_UNROLLED = 32


class Family:
    def __init__(self, sampler: Sampler, design: Design) -> None:
        self.sampler, self.goal, self.design = sampler, sampler.goal, design
        # For each random variable: the levels that it takes, and the first of its entries that takes each.
        self.places: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for name, slots in design.slots.items():
            levels, first = np.unique(slots, return_index=True)
            self.places[name] = levels, first % slots[0].size
        self.comparisons: list[Comparison] = []
        self.other_conditions: list[tuple[Expr, Indices]] = []

    def read_hypotheses(self, batch: Batch) -> None:
        """Any batch shows their shapes."""
        value = self.in_floats(batch)
        # An end may move as a parameter is solved for, and entries that share their levels need not share their ends.
        for variable in self.goal.variables if self.design.rows else self.goal.statement.variables:
            ranges = self.goal.statement.in_range(variable)
            moving = [x for x in ranges if x.variables - {variable.name, *batch.sizes} or all(y.shape for y in x.parts)]
            self.other_conditions += [(condition, {}) for condition in moving]
        for hypothesis in (*self.goal.size_conditions, *self.goal.givens):
            if _rests_on_design(hypothesis, batch) and (value(hypothesis).data.real == 1).all():
                continue
            for part in taken_apart(hypothesis, {}, value, batch.sizes, 1 if self.design.rows else _MOST_UNROLLED):
                if isinstance(part, Comparison):
                    self.comparisons.append(part)
                else:
                    self.other_conditions.append(part)

    @cached_property
    def whole_levels(self) -> np.ndarray:
        """Which levels must be integers."""
        is_whole = np.zeros(len(self.design.ranks), dtype=bool)
        for variable in self.goal.random_variables:
            is_whole[self.places[variable.name][0]] |= (
                not isinstance(variable.domain, Simplex) and variable.domain.integer
            )
        return is_whole

    def fixed(self, batch: Batch) -> Batch:
        return Batch(batch.count, batch.sizes, {x.name: batch.values[x.name] for x in self.goal.variables})

    def ends(self, table: str, batch: Batch) -> tuple[np.ndarray, np.ndarray]:
        """Of each number in a table, with a row for each instance."""
        if table == WEIGHTS:
            return np.zeros((1, len(self.design.coins))), np.ones((1, len(self.design.coins)))
        if table != LEVELS:
            variable = next(variable for variable in self.goal.variables if variable.name == table)
            return self._entry_ends(variable, batch, batch.values[table].shape[1:])
        low = np.full((batch.count, len(self.design.ranks)), -np.inf)
        high = -low
        for variable in self.goal.random_variables:
            levels, entries = self.places[variable.name]
            own_low, own_high = self._entry_ends(variable, batch, self.design.slots[variable.name].shape[1:])
            low[:, levels] = np.maximum(low[:, levels], own_low[:, entries])
            high[:, levels] = np.minimum(high[:, levels], own_high[:, entries])
        return low, high

    def levels_inside(self, levels: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
        levels = levels.copy()
        for variable in self.goal.random_variables:
            METER.spend(100 + 0.05 * levels.size)
            own = self.places[variable.name][0]
            if isinstance(variable.domain, Simplex):
                levels[:, own] = np.where(levels[:, own] > 0, levels[:, own], 0.1 * variable.domain.positive)
            else:
                levels[:, own] = inside(variable, levels[:, own], low[:, own], high[:, own])
        return levels

    def in_floats(self, batch: Batch) -> Interpreter:
        levels = batch.values[LEVELS]
        levels = measured(levels[:1] if self.design.rows and (levels == levels[0]).all() else levels)
        METER.spend(80 + 40 * len(batch.values) + 0.02 * len(levels) * self.design.entries)
        values = {name: Value(np.full((1, 1, 1), complex(size)), known=size) for name, size in batch.sizes.items()}
        values |= {x.name: self.goal.float_value(x.name, batch.values[x.name]) for x in self.goal.variables}
        for variable in self.goal.random_variables:
            data = levels.take(self.design.slots[variable.name], axis=1)
            if isinstance(domain := variable.domain, Simplex):
                data = measured_laws(_normalised(data.real, domain.axes), domain.axes)
            values[variable.name] = Value(data[:, :, None])
        return Estimator(Floats(self.goal.statement.extended), values, law=self._float_laws(batch.values[WEIGHTS]))

    def point(self, tables: Tables) -> Point:
        """Outcomes of probability 0 are left out, and equal ones are not yet merged."""
        factors, slots, rows = self.design.factors, self.design.slots, self.design.rows
        if rows:
            constant = tallies(rows, len(self.design.coins)).constant
            factors, slots = factors[constant], {name: own[constant, 0] for name, own in slots.items()}
        METER.spend(60 + factors.size)
        probabilities = tables[WEIGHTS][factors].prod(axis=1)
        kept, values = probabilities != 0, {}
        for variable in self.goal.random_variables:
            array = tables[LEVELS][slots[variable.name][kept]]
            domain = variable.domain
            if isinstance(domain, Simplex) and all(type(x) is fmpq for x in array.flat):
                array = _normalised(array, domain.axes)
            values[variable.name] = array
        return Point(self.design.sizes, self.fixed_tables(tables), law=Law(probabilities[kept], values, rows))

    def fixed_tables(self, tables: Tables) -> dict[str, np.ndarray]:
        return {variable.name: tables[variable.name] for variable in self.goal.variables}

    def _float_laws(self, weights: np.ndarray) -> FloatLaws | IidRows:
        if self.design.rows:
            return IidRows.in_floats(weights, self.design.rows)
        return FloatLaws(weights[:, self.design.factors].prod(axis=-1), 1 + 2 * self.design.factors.shape[1])

    def _entry_ends(self, variable: Variable, batch: Batch, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        METER.spend(30)
        low, high = (
            np.broadcast_to(end, (len(end), *shape)).reshape(len(end), -1)
            for end in self.sampler.ends(variable, self.fixed(batch))
        )
        return low, high


def _rests_on_design(hypothesis: Expr, batch: Batch) -> bool:
    """Then one batch shows it for all. Independence given something is lost where two of its levels meet."""
    if isinstance(hypothesis, Independence) and not hypothesis.given:
        return all(
            end.variables <= batch.sizes.keys()
            for part in hypothesis.args
            for end in part.parts[1:]
            if not isinstance(end, Length)
        )
    return hypothesis.variables <= batch.sizes.keys()


def _normalised(array: np.ndarray, axes: int) -> np.ndarray:
    """Levels that are all 0 stand for the uniform distribution."""
    last = tuple(range(-axes, 0))
    array = np.where(array.sum(axis=last, keepdims=True) == 0, array + 1, array)
    return array / array.sum(axis=last, keepdims=True)

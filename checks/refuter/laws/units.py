"""The parts of the random variables that can be independent of each other, and what the hypotheses say of them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.sampling import Sampler
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.formulas.declarations import Simplex, Variable

_FEW = 8


class Unit(NamedTuple):
    """A random number, a random distribution, or one row of a random array, counted from 0."""

    name: str
    row: int | None
    width: int


class Cast:
    """The units at one choice of sizes."""

    def __init__(self, sampler: Sampler, sizes: dict[str, int]) -> None:
        goal, self.sizes = sampler.goal, sizes
        self._value = goal.in_floats(Batch(1, sizes, {}))
        self.shapes = {x.name: sampler.shape(x, Batch(1, sizes, {})) for x in goal.random_variables}
        self.units: list[Unit] = []
        for variable in goal.random_variables:
            shape = self.shapes[variable.name]
            if len(shape) > (variable.domain.axes if isinstance(variable.domain, Simplex) else 0):
                self.units += [Unit(variable.name, row, math.prod(shape[1:])) for row in range(shape[0])]
            else:
                self.units.append(Unit(variable.name, None, math.prod(shape)))
        # How many values a variable can take, if that is known and few.
        self.choices = {x.name: count for x in goal.random_variables if 1 < (count := self._count(x)) <= _FEW}
        # For each hypothesis of independence, the group that a unit is in.
        self.separations: list[dict[Unit, int]] = []
        # The first of the units that must have one law with this one.
        self.alike: dict[Unit, Unit] = {}
        # For each, all the units that it is about.
        self.mentioned: list[list[Unit]] = []
        self._given: set[Unit] = set()
        METER.spend(200 + 10 * len(self.units))
        for hypothesis in goal.givens:
            if isinstance(hypothesis, ex.Independence):
                self._note(hypothesis)
        means = [expr for expr in ex.walk(goal.left, goal.right, *goal.givens) if isinstance(expr, ex.Mean)]
        self._after_a_bar = {part.name for mean in means for part in mean.args[1:] if isinstance(part, ex.Observed)}

    def separates(self, unit: Unit, other: Unit) -> bool:
        return any(unit in groups and groups.get(other, groups[unit]) != groups[unit] for groups in self.separations)

    def needs_coin(self, unit: Unit) -> bool:
        return unit in self.alike

    def ordered(self, rng: np.random.Generator | None) -> list[Unit]:
        """What is conditioned on comes first, and what may depend on everything last. Rows keep their order."""
        names = list(self.shapes)
        places = dict(zip(names, rng.permutation(len(names)).tolist() if rng else range(len(names))))
        bars_first = rng is None or rng.random() < 0.5

        def rank(unit: Unit) -> tuple[int, ...]:
            is_free = not any(unit in groups for groups in self.separations)
            is_late = bars_first and unit.name not in self._after_a_bar
            return unit not in self._given, is_free, is_late, places[unit.name]

        return sorted(self.units, key=rank)

    def _note(self, hypothesis: ex.Independence) -> None:
        groups = [self._units_of(group) for group in hypothesis.groups]
        groups = groups if len(groups) > 1 else [[unit] for unit in groups[0]]
        self.separations.append({unit: place for place, group in enumerate(groups) for unit in group})
        self._given.update(self._units_of(hypothesis.given))
        self.mentioned += filter(None, [self._units_of(hypothesis.args)])
        if hypothesis.identical:
            members = sorted((unit for group in groups for unit in group), key=self.units.index)
            self.alike |= {unit: self.alike.get(members[0], members[0]) for unit in members}

    def _units_of(self, parts: Iterable[Expr]) -> list[Unit]:
        """An end that the sizes do not fix is taken as far out as it can be."""
        units = []
        for part in parts:
            assert isinstance(part, ex.Observed)
            ends = [self._integer(end) for end in part.args[1:]] or [None, None]
            first, last = ends[0] or 1, math.inf if ends[1] is None else ends[1]
            own = [unit for unit in self.units if unit.name == part.name]
            units += [unit for unit in own if unit.row is None or first <= unit.row + 1 <= last]
        return units

    def _count(self, variable: Variable) -> int:
        domain = variable.domain
        if isinstance(domain, Simplex) or not domain.integer:
            return 0
        low, high = self._integer(domain.low), self._integer(domain.high)
        return 0 if low is None or high is None else high - low - 1 + domain.low_closed + domain.high_closed

    def _integer(self, end: Expr) -> int | None:
        return self._value.arrays.fixed_integer(self._value(end)) if end.variables <= self.sizes.keys() else None

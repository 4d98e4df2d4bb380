"""The sizes of arrays, and the shapes of learning problems, that a search goes through."""

import math
from dataclasses import dataclass, replace
from itertools import cycle, islice, product, takewhile
from types import SimpleNamespace
from typing import cast

import numpy as np

from lemmata.checks.refuter import problems
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point, to_float
from lemmata.numerics.core.builtins import PROBLEM_NAMES, PROBLEM_SIZES
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import Space
from lemmata.numerics.formulas.declarations import Interval, Variable

_EVERY_STEP = (*range(12), 15, 19, 23, 31, 47, 63, 100, 127, 255, 511, 1023, 4095, 16383)
_FEW_STEPS = (0, 1, 2, 3, 5, 11, 31)
# Taken only where it reaches the end of a finite range.
_TO_THE_TOP = 20_000
_SAMPLE_SIZES = (*range(1, 102), 128, 200, 256, 500, 1_000)
_MOST_ENTRIES = 60_000


@dataclass(frozen=True)
class Layout:
    sizes: dict[str, int]
    problem: problems.Shape | None = None

    @property
    def entries(self) -> int:
        """Roughly how many numbers one instance involves."""
        return math.prod(abs(size) or 1 for size in self.sizes.values()) * (self.problem.entries if self.problem else 1)

    def at_least(self, other: "Layout") -> bool:
        if self.problem and other.problem and self.problem.entries < other.problem.entries:
            return False
        return all(self.sizes[name] >= size for name, size in other.sizes.items())


def layouts(goal: Goal, effort: float) -> list[Layout]:
    """From small to large, so that the first witness is a small one."""
    ladder = _EVERY_STEP if effort >= 0.7 else _FEW_STEPS
    if len(goal.sizes) == 1 and not goal.variables and not goal.claim.over:  # Each size is then a single instance.
        ladder = tuple(sorted({*range(round(100 * effort)), *ladder}))
    choices = _size_choices(goal, ladder)
    if not goal.claim.over:
        return [Layout(sizes) for sizes in choices]
    allowed = _allowed_shapes(goal)
    shapes = sorted(allowed[: max(6, round(effort * len(problems.SHAPES)))], key=lambda shape: shape.entries)
    few = choices[:6]
    return [Layout(sizes, shape) for shape, sizes in zip(shapes * min(len(few), 2), cycle(few))]


def _allowed_shapes(goal: Goal) -> list[problems.Shape]:
    """Each shape, with n raised as far as side conditions such as n >= 8 demand."""
    others = PROBLEM_NAMES - {*PROBLEM_SIZES}
    conditions = [given for given in goal.givens if not given.variables and given.uses.isdisjoint(others)]
    used = [name for name in PROBLEM_SIZES if any(name in given.uses for given in conditions)]
    known: dict[tuple[int, ...], bool] = {}

    def meets(shape: problems.Shape) -> bool:
        key = tuple(getattr(shape, name) for name in used)
        if key not in known:
            tables = np.empty((0, 0, 0, shape.size, shape.inputs, shape.labels))
            space = cast(Space, SimpleNamespace(n=shape.n, hypotheses=tables))
            value = Interpreter(Floats(extended=True), {}, space)
            known[key] = all((value(given).data != 0).all() for given in conditions)
        return known[key]

    allowed: list[problems.Shape] = []
    for shape in problems.SHAPES:
        raised = (replace(shape, n=n) for n in _SAMPLE_SIZES if n >= shape.n)
        allowed += islice(filter(meets, takewhile(lambda one: one.entries <= _MOST_ENTRIES, raised)), 1)
    return list(dict.fromkeys(allowed)) or list(problems.SHAPES)


def _size_choices(goal: Goal, ladder: tuple[int, ...]) -> list[dict[str, int]]:
    count = len(goal.sizes)
    steps = set(product(range({1: 1, 2: 3}.get(count, 2)), repeat=min(count, 4)))
    steps = {step + (1,) * (count - len(step)) for step in steps}
    for step in ladder if count == 1 else ladder[:5] + ladder[5::2]:
        steps.add((min(step, 31),) * count)
        steps |= {tuple(step if axis == place else 1 for axis in range(count)) for place in range(count)}
    steps |= {tuple(_TO_THE_TOP if axis == place else 1 for axis in range(count)) for place in range(count)}
    choices: dict[tuple[int, ...], dict[str, int]] = {}
    for chosen in sorted(steps, key=lambda chosen: (math.prod(step + 1 for step in chosen), chosen)):
        sizes: dict[str, int] = {}
        for variable, step in zip(goal.sizes, chosen):
            low, high = _range(goal, variable, sizes)
            if low > high or (step == _TO_THE_TOP and high > low + step):
                break
            sizes[variable.name] = int(min(low + step, high))
        else:
            choices.setdefault(tuple(sizes.values()), sizes)
    return list(choices.values())


def _range(goal: Goal, variable: Variable, sizes: dict[str, int]) -> tuple[float, float]:
    """An end that needs more than the sizes so far is left to `Goal.size_conditions`."""
    domain = variable.domain
    assert isinstance(domain, Interval)
    value = goal.exactly([Point(sizes)])
    low, high = (
        to_float(value(end).data.flat[0]) if end.variables <= sizes.keys() and not end.uses_problem else math.nan
        for end in (domain.low, domain.high)
    )
    high = math.inf if not math.isfinite(high) else math.floor(high) if domain.high_closed else math.ceil(high) - 1
    low = min(0, high - 8) if not math.isfinite(low) else math.ceil(low) if domain.low_closed else math.floor(low) + 1
    return low, high

"""The numbers at which a claim is likely to be tight or to break: simple ones, and those that it mentions."""

from contextlib import suppress

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point, complexity, to_float
from lemmata.numerics.core.expressions import Apply, Constant, Use, walk
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.terms import Real, Term

_MOST_MENTIONED = 24


class Landmarks:
    def __init__(self, goal: Goal) -> None:
        mentioned = _mentioned(goal)
        related = [y for x in mentioned for y in (x, terms.negate(x), simplified(terms.divide(terms.ONE, x)))]
        weighted = [*[(x, 0.08 if place % 3 == 0 else 0.02) for place, x in enumerate(related)], *_simple()]
        self.exact: dict[float, Real] = {}
        for x, _ in weighted:
            self.exact.setdefault(to_float(x), x)
        self.values = np.array([to_float(x) for x, _ in weighted])
        self.weights = np.array([weight for _, weight in weighted])

    def draw(self, rng: np.random.Generator, shape: tuple[int, ...], low: float, high: float) -> np.ndarray:
        weights = self.weights * ((self.values >= low) & (self.values <= high)) + 1e-12
        return rng.choice(self.values, size=shape, p=weights / weights.sum())


def _simple() -> list[tuple[Real, float]]:
    fractions = {fmpq(p, q) for q in range(1, 7) for p in range(13)} | {fmpq(k, 10) for k in range(10)}
    fractions |= {fmpq(10) ** k for k in range(-3, 4)} | {fmpq(1, 8), fmpq(16), fmpq(20), fmpq(50)}
    positive = [(x, 8 * 0.35 ** complexity(x) + 0.004) for x in sorted(fractions)]
    positive += [(x, 0.02) for x in (terms.euler(), terms.function("exp", -terms.ONE), terms.function("log", fmpq(2)))]
    return [*positive, *[(terms.negate(x), weight / 2) for x, weight in positive[1:]]]


def _mentioned(goal: Goal) -> list[Real]:
    value = goal.exactly([Point({})])
    numbers: dict[float, Real] = {}
    for expr in walk(*reversed([goal.left, goal.right, *goal.domain_conditions])):
        is_closed = not (expr.variables or expr.bound or expr.uses_problem)
        if is_closed and expr.source and isinstance(expr, Constant | Apply | Use) and len(numbers) < _MOST_MENTIONED:
            with suppress(InputError), METER.trying(2_000):
                x = value(expr).data.flat[0]
                if type(x) in (fmpq, Term) and 1e-300 < abs(to_float(x)) < 1e300 and formula_text(x, 30):
                    numbers[to_float(x)] = x
    return list(numbers.values())

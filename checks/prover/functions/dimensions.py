"""Dimensional analysis: the ways of rescaling unknowns and parameters that leave some facts as they are."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from functools import cache

import numpy as np

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.functions.points import PLACE
from lemmata.numerics.effort import METER

Degree = dict[Hashable, float]


class Dimensions:
    """The summands of each sum in the given terms have one dimension."""

    def __init__(self, wholes: Iterable[Term]) -> None:
        self._equations: list[Degree] = []
        self._degree = cache(self._degree_of)
        for whole in wholes:
            self._degree(whole)
        self._names = list(dict.fromkeys(name for row in self._equations for name in row))
        rows = np.array([[row.get(name, 0) for name in self._names] for row in self._equations] or [[]], dtype=float)
        sizes, directions = np.linalg.eigh(rows.T @ rows)
        METER.spend(100 + rows.size)
        # One rescaling in general position tells apart what any does.
        free = directions[:, sizes < 1e-9]
        self._exponents = dict(zip(self._names, free @ np.sqrt(np.arange(2, 2 + free.shape[1]) + 0.3)))

    def of(self, term: Term) -> float:
        return float(sum(power * self._exponents.get(name, 0) for name, power in self._degree(term).items()))

    def _degree_of(self, term: Term) -> Degree:
        METER.spend(5)
        match term.op:
            case "+":
                degrees = [self._degree(part) for part in (*term.args, *[terms.ONE] * bool(term.data[0]))]
                self._equations += [_combined([(degrees[0], 1), (other, -1)]) for other in degrees[1:]]
                return degrees[0]
            case "*":
                return _combined([(self._degree(base), float(power)) for base, power in zip(term.args, term.data)])
            case "total" | "vector":
                return self._degree(terms.body_at(term, PLACE))
            case "component" | "cases":
                return self._degree(term.args[0])
            case "call" | "gradient":
                self._equations.append(_combined([(self._degree(term.args[0]), 1), ({(term.data[0], "at"): 1}, -1)]))
                return {(term.data[0], term.op): 1}
        return {term.data[0]: 1} if term.op in ("real", "entry") else {}


def _combined(parts: Iterable[tuple[Degree, float]]) -> Degree:
    found: Counter[Hashable] = Counter()
    for degree, times in parts:
        found.update({name: power * times for name, power in degree.items()})
    return dict(found)

"""Small discrete distributions, and the linear learners trained on counts from them."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from lemmata.checks.cross_validation.subjects import Backend, Implementation
from lemmata.numerics.batched.namespaces import Array, to_numpy
from lemmata.numerics.learners.linear import LinearFits, Samples
from lemmata.numerics.learners.risks import Risks
from lemmata.numerics.problems.counts import all_counts


@dataclass(frozen=True)
class Law:
    """`inputs[x][feature]`, and whole numbers `odds[x][y]` to which the law is proportional."""

    inputs: tuple[tuple[str, ...], ...]
    odds: tuple[tuple[int, ...], ...]

    @property
    def x(self) -> np.ndarray:
        return np.array([[float(Fraction(entry)) for entry in row] for row in self.inputs])

    @property
    def joint(self) -> np.ndarray:
        return np.array(self.odds) / np.sum(self.odds)

    @property
    def exact_joint(self) -> list[list[str]]:
        return [[str(Fraction(entry, int(np.sum(self.odds)))) for entry in row] for row in self.odds]

    def witness(self, counts: np.ndarray) -> dict[str, Any]:
        return {"c": counts.astype(str).tolist(), "x": [list(row) for row in self.inputs]}

    def every_sample(self, m: int) -> np.ndarray:
        return all_counts(m, self.joint.size).reshape(-1, *self.joint.shape)

    def drawn_samples(self, m: int, draws: int) -> np.ndarray:
        """With torch too these are numpy's, so that a verdict is the same on every device."""
        return np.random.default_rng(m).multinomial(m, self.joint.ravel(), draws).reshape(-1, *self.joint.shape)

    def samples(self, counts: np.ndarray, backend: Backend) -> Samples:
        """From `counts[sample, x, y]`."""
        inputs, classes = self.joint.shape
        return Samples(
            backend.array(np.repeat(self.x, classes, axis=0)[None], "float64"),
            backend.array(np.tile(np.arange(classes), inputs)[None], "int64"),
            classes,
            counts=backend.array(counts.reshape(1, len(counts), -1), "float64"),
        )

    def scores(self, fits: LinearFits, backend: Backend) -> Array:
        """[sample, y, x]"""
        return fits.scores(backend.array(self.x, "float64"))[0]

    def risks(self, fits: LinearFits, backend: Backend, implementation: Implementation) -> Risks:
        risks = implementation.risks(self.scores(fits, backend), backend.array(self.joint.T, "float64"))
        return Risks(*map(to_numpy, risks))


ORIGIN = Law((("0",),), ((13, 11, 1),))
ONE_POINT = Law((("3/5", "4/5"),), ((5, 3, 2),))
# In these two, no label is more than 3 times as likely as another at any input.
ONE_BIT = Law((("0",), ("1",)), ((3, 1), (2, 4)))
TWO_BITS = Law((("0", "0"), ("0", "1"), ("1", "0"), ("1", "1")), ((9, 4, 3), (3, 7, 4), (4, 3, 8), (5, 6, 3)))


def as_texts(values: Any) -> Any:
    """Floats as decimals, which a formula reads exactly."""
    return [as_texts(value) for value in values] if np.ndim(values) else repr(float(values))

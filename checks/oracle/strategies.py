"""The oracle's inputs as Hypothesis strategies. They shrink towards plain numbers and short vectors."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from lemmata.checks.oracle import landmarks
from lemmata.checks.oracle.reference import Probe, Reference
from lemmata.checks.oracle.sampling import Sampler
from lemmata.checks.oracle.search import layouts
from lemmata.checks.oracle.space import Point, Space
from lemmata.checks.oracle.specification import Specification, Texts
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, shorten

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

_BYTES = 7


def inputs(
    for_: Texts, *, given: Texts = (), against: Any = "0", dtype: Any = "float64", exact_sums: bool = True
) -> SearchStrategy[dict[str, Any]]:
    """A value for each variable of the ranges, as an audit with numpy would pass it.

    The branch points of the formula `against` are aimed at too. A short vector with an entry such as 1e-300 cannot sum
    to exactly 1; with `exact_sums=False` those are drawn as well, and miss 1 by less than a rounding.
    """
    from hypothesis import reject
    from hypothesis import strategies as st

    with deep_recursion():
        space = Space(Specification(against, for_, given), dtype)
        constants = landmarks.formula_constants(space)
    reference = Reference(space)
    layouts(Sampler(space, np.random.default_rng(0).random))  # Refuses sizes that are empty or past the limit.

    @st.composite
    def drawn(draw: Callable[[Any], Any]) -> dict[str, Any]:
        def chance() -> float:
            # Bytes are drawn evenly, unlike floats and wide integers, and they shrink to zero.
            return (int.from_bytes(draw(st.binary(min_size=_BYTES, max_size=_BYTES))) >> 3) / 2**53

        sampler = Sampler(space, chance, constants)
        for _ in range(5):
            layout = sampler.layout()
            point = None if layout is None else sampler.point(layout)
            if point and exact_sums:
                point = space.with_exact_sums(point)
            if point and reference.admitted([Probe(point)], space.spec.conditions)[0]:
                return _as_arguments(space, point)
        return reject()

    return drawn()


def floats(interval: str = "(-inf, inf)", *, dtype: Any = "float64") -> SearchStrategy[Any]:
    """Numbers of an interval such as "(0, 1]": every scale of it, its ends, zero, subnormals, and those next to 1."""
    return inputs(f"x in {interval}", dtype=dtype).map(lambda drawn: drawn["x"])


def near_pairs(interval: str = "(-inf, inf)", *, dtype: Any = "float64") -> SearchStrategy[tuple[Any, Any]]:
    """Two numbers of an interval, which are often equal in any number of leading bits."""
    return inputs(f"x, y in {interval}", dtype=dtype).map(lambda drawn: (drawn["x"], drawn["y"]))


def logits(size: int | None = None, *, dtype: Any = "float64") -> SearchStrategy[np.ndarray]:
    """Vectors with ties, large shifts, and the gaps at which an exponential is lost, overflows or underflows."""
    return inputs(f"z in reals^{_size(size)}", dtype=dtype).map(lambda drawn: drawn["z"])


def distributions(size: int | None = None, *, dtype: Any = "float64") -> SearchStrategy[np.ndarray]:
    """Probability vectors whose exact sum is 1: even, peaked, and with zeros."""
    return inputs(f"p in simplex({_size(size)})", dtype=dtype).map(lambda drawn: drawn["p"])


def distribution_pairs(size: int | None = None, *, dtype: Any = "float64") -> SearchStrategy[tuple[Any, Any]]:
    """Two of those, of one size, which are often nearly equal."""
    return inputs(f"p, q in simplex({_size(size)})", dtype=dtype).map(lambda drawn: (drawn["p"], drawn["q"]))


def _size(size: int | None) -> str:
    if size is not None and (isinstance(size, bool) or not isinstance(size, int) or size < 1):
        raise InputError(f"the size must be a positive integer, not {shorten(repr(size), 40)}")
    return "K" if size is None else str(size)


def _as_arguments(space: Space, point: Point) -> dict[str, Any]:
    """numpy has no bfloat16, but float32 holds each of its numbers."""
    arguments = {}
    for name, value in space.named(point).items():
        if space.is_integer[space.place[name]]:
            is_index = name in space.spec.indices
            arguments[name] = (np.array(value, np.int64) - is_index)[()] if is_index or np.ndim(value) else value
        else:
            arguments[name] = np.array(value, space.format.name.replace("bfloat16", "float32"))[()]
    return arguments

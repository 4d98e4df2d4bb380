"""Numbers at which something may change: in the format, in the formula, or in the code under test."""

from __future__ import annotations

import functools
import math
import types
from collections.abc import Iterable
from itertools import islice, pairwise
from typing import Any

import numpy as np

from lemmata.checks.oracle.space import Space
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.exact.formats import Format
from lemmata.numerics.exact.terms import Failure, Infinity

_MOST_CONSTANTS = 48
_MOST_OBJECTS = 2_000
_DEEPEST_CALL = 3


def logit_gaps(kind: Format) -> list[float]:
    """Where exp(−gap) is lost beside 1, where exp(gap) overflows, and where exp(−gap) underflows."""
    return [abs(math.log(x)) for x in (kind.roundoff, kind.largest, kind.smallest_normal, kind.smallest)]


def format_landmarks(kind: Format) -> list[float]:
    edges = [kind.smallest, kind.smallest_normal, kind.roundoff, kind.largest]
    return [*edges, *map(math.sqrt, edges), *logit_gaps(kind)]


def formula_constants(space: Space) -> list[float]:
    """The parts of the formula that are numbers, and the branch points of its functions."""
    numbers = []
    for part in ex.walk(space.spec.value, *space.spec.conditions):
        if isinstance(part, ex.Apply) and part.op in ("lambertw", "sin", "cos", "tan"):
            numbers += [math.exp(-1)] if part.op == "lambertw" else [math.pi / 2, math.pi]
        elif isinstance(part, ex.Constant | ex.Apply) and not (part.variables or part.bound or part.uses):
            numbers += _value_of(part, space)
    return _distinct(numbers)


def code_constants(function: Any) -> list[float]:
    """The numbers in a function, in what it refers to, and in the Python functions that it calls: its thresholds."""
    numbers: list[float] = []
    pending, seen = [(function, 0)], set()
    for item, depth in islice(pending, _MOST_OBJECTS):  # It grows as it is read.
        if isinstance(item, int | float | np.floating | np.integer):
            numbers += [] if isinstance(item, int) and item.bit_length() > 1_000 else [float(item)]
        elif id(item) not in seen and depth <= _DEEPEST_CALL:
            seen.add(id(item))
            pending += [(part, depth + callable(item)) for part in _parts(item)]
    return _distinct(numbers)


def around(constants: Iterable[float]) -> list[float]:
    """A threshold is often on x², on 1/x, on log x or on x − 1 rather than on x; and two of them enclose a range."""
    sizes = sorted(constants)
    derived = [(a + b) / 2 for a, b in pairwise(sizes)]
    for c in sizes:
        derived += [1 - c, 1 + c, math.sqrt(c), 1 / c, math.log(c), math.exp(-c), 2 * c, c / 2]
    return [abs(x) for x in derived if math.isfinite(x)]


def _parts(item: Any) -> list[Any]:
    if isinstance(item, tuple | list | frozenset):
        return list(islice(item, _MOST_CONSTANTS))
    if isinstance(item, dict):
        return list(islice(item.values(), _MOST_CONSTANTS))
    if isinstance(item, np.ndarray):
        return item.ravel().tolist() if item.size <= _MOST_CONSTANTS else []
    if isinstance(item, types.CodeType):
        return list(item.co_consts)
    if isinstance(item, functools.partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, types.MethodType):
        return [item.__func__, getattr(item.__self__, "__dict__", None)]
    if isinstance(item, np.vectorize):
        return [item.pyfunc]
    if isinstance(item, types.FunctionType):
        cells = [cell.cell_contents for cell in item.__closure__ or () if cell != types.CellType()]
        named = [item.__globals__.get(name) for name in _names(item.__code__)]
        return [item.__code__, item.__defaults__, item.__kwdefaults__, *cells, *named]
    if callable(item) and not isinstance(item, types.BuiltinFunctionType | np.ufunc):
        kind = item if isinstance(item, type) else type(item)
        attributes = [] if kind is item else [getattr(item, "__dict__", None)]
        return [*attributes, *(vars(kind).get(name) for name in ("forward", "backward", "__call__"))]
    return [item.__func__] if isinstance(item, staticmethod) else []


def _names(code: types.CodeType) -> list[str]:
    inner = [name for part in code.co_consts if isinstance(part, types.CodeType) for name in _names(part)]
    return [*code.co_names, *inner]


def _value_of(node: Expr, space: Space) -> list[float]:
    with METER.trying(2_000):
        try:
            value = space.exact(node, ())
        except InputError:  # An array.
            return []
        return [] if isinstance(value, Failure | Infinity) else [float(ball(value, 128))]
    return []


def _distinct(numbers: Iterable[float]) -> list[float]:
    return list(dict.fromkeys(abs(x) for x in numbers if x and math.isfinite(x)))[:_MOST_CONSTANTS]

"""The function under test: arrays go in, and plain floats come out."""

from __future__ import annotations

import math
import sys
import traceback
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from importlib import import_module
from itertools import count, product
from pathlib import Path
from typing import Any

import numpy as np

from lemmata.checks.oracle.calls import Call
from lemmata.checks.oracle.derivatives import directions
from lemmata.checks.oracle.reference import Reference
from lemmata.checks.oracle.space import Point, Shape
from lemmata.numerics.batched.devices import INSTALL_TORCH, has_torch, resolve_device
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, shorten, suggestion

LIBRARIES = ("numpy", "torch")
# In units of work. A function that is slower still takes longer, rather than be tried too seldom.
_DEAREST_CALL = 1_000


@dataclass(frozen=True)
class Answer:
    """The flat entries of a result, or what was raised instead. `slopes` is laid out as true derivatives are."""

    values: tuple[float, ...] = ()
    raised: str | None = None
    slopes: tuple[float | None, ...] = ()
    # For each slope, the greatest of the numbers that it was computed beside.
    scales: tuple[float, ...] = ()


class Subject:
    def __init__(
        self, call: Call, reference: Reference, array: str | None, device: str, gradient: bool, batch_axis: int | None
    ) -> None:
        self.call, self.reference, self.space = call, reference, reference.space
        self.gradient, self.batch_axis = gradient, batch_axis
        self.libraries, self.device = _libraries(array, device, self.space.format.name, gradient)
        self.library = self.libraries[0]
        self.counts_as_floats = self.numbers_as_arrays = False
        # The variables that all rows of a batch have in common.
        self.shared = frozenset(range(self.space.sizes))
        self.narrower_result: str | None = None
        self.running: Sequence[Point] = ()
        # Formulas are evaluated under a far higher one, which would let a runaway recursion crash the process.
        self._recursion_limit = sys.getrecursionlimit()
        self._cost = 20.0
        self._error: BaseException | None = None

    def mode(self) -> AbstractContextManager[Any]:
        """Autograd is on for a check of gradients, even if the caller has turned it off."""
        return import_module("torch").enable_grad() if self.gradient else nullcontext()

    def adapt(self, batches: Sequence[Sequence[Point]]) -> None:
        """Settle what the user left open, by the first way of calling that the function accepts on plain inputs."""
        space = self.space
        numbers = {place for place, x in enumerate(space.variables) if not x.shape and x.name not in space.spec.indices}
        can_share = self.batch_axis is not None and any(variable.shape for variable in space.variables)
        has_counts = any(space.is_integer[space.place[name]] for name in set(self.call.passed) - space.spec.indices)
        sharing = dict.fromkeys([self.shared, self.shared | numbers] if can_share else [self.shared])
        ways = list(product(self.libraries, (False, True) if has_counts else (False,), sharing, (False, True)))
        errors: list[BaseException] = []
        for self.library, self.counts_as_floats, self.shared, self.numbers_as_arrays in ways:
            for rows in batches:
                try:
                    if not self(self.unified(rows))[0].raised:
                        self._weigh(self.unified(rows))
                        return
                except InputError as error:
                    self._error = error
            errors += filter(None, [self._error])
        # No way works. One that got past the types of the arguments tells the most.
        is_refusal = [isinstance(error, TypeError | AttributeError) for error in errors]
        chosen = is_refusal.index(False) if False in is_refusal else 0
        self.library, self.counts_as_floats, self.shared, self.numbers_as_arrays = ways[chosen]
        for refusal in reversed(errors) if all(is_refusal) else ():
            if "argument" in str(refusal) and not _frames(refusal):
                passed = ", ".join(self.call.passed)
                raise InputError(f"{self.call.name} cannot be called with ({passed}): {_first_line(refusal)}")

    def _weigh(self, rows: Sequence[Point]) -> None:
        """A slow function gets fewer inputs. Its cost is the number of calls that it makes: a clock would vary."""
        events = count()
        if sys.getprofile() is None:
            sys.setprofile(lambda *_: next(events))
            try:
                self(rows)
            finally:
                sys.setprofile(None)
        self._cost = max(self._cost, min(2 ** next(events).bit_length() / 5, _DEAREST_CALL))

    def unified(self, rows: Sequence[Point]) -> list[Point]:
        return [tuple(rows[0][k] if k in self.shared else x for k, x in enumerate(row)) for row in rows]

    def __call__(self, rows: Sequence[Point]) -> list[Answer]:
        """One call of the function. Unless there is a batch axis, there is one row."""
        METER.spend(self._cost + 25 * (self.library == "torch") + 10 * len(rows))
        arguments = {name: self._argument(self.space.place[name], rows) for name in self.call.passed}
        self.running, ours = rows, sys.getrecursionlimit()
        try:
            sys.setrecursionlimit(self._recursion_limit)
            result = self.call(arguments)
        except (Exception, SystemExit) as error:
            self.running = ()
            return [self._raised(error)] * len(rows)
        finally:
            sys.setrecursionlimit(ours)
        self.running = ()
        shape = self.reference.shape(rows[0])
        if not shape and self.batch_axis is None and isinstance(result, float) and not self.gradient:
            return [Answer((float(result),))]
        values = self._by_row(self._numbers(result), shape, rows)
        if np.iscomplexobj(values):
            values = np.where(values.imag == 0, values.real, math.nan)
        if not self.gradient:
            return [Answer(tuple(row)) for row in values.tolist()]
        try:
            return self._with_slopes(result, arguments, values, shape, rows)
        except RuntimeError as error:
            return [self._raised(error, "in the backward pass, ")] * len(rows)

    def _raised(self, error: BaseException, when: str = "") -> Answer:
        self._error = error
        where = "".join(f" ({Path(frame.filename).name}:{frame.lineno})" for frame in _frames(error)[-1:])
        return Answer(raised=f"{when}{type(error).__name__}: {_first_line(error)}".rstrip(": ") + where)

    def _argument(self, place: int, rows: Sequence[Point]) -> Any:
        space = self.space
        name, shape = space.variables[place].name, space.shapes(rows[0])[place]
        is_index = name in space.spec.indices
        is_whole = is_index or (space.is_integer[place] and not self.counts_as_floats)
        dtype = "int64" if is_whole else space.format.name
        is_batched = self.batch_axis is not None and place not in self.shared
        if not (shape or is_batched):
            x = rows[0][place][0] - is_index
            if name in space.spec.array_sizes or (is_whole and not is_index and self.library == "numpy"):
                return x if is_whole else float(x)
            if self.library == "numpy" and not self.numbers_as_arrays:
                return getattr(np, dtype)(x)
        data = np.array([row[place] for row in rows], np.int64 if is_whole else np.float64) - is_index
        data = data.reshape(len(rows), *shape)
        data = np.moveaxis(data, 0, self._axis(shape)) if is_batched else data[0, ...]
        if self.library == "numpy":
            return data.astype(dtype, order="C")
        import torch

        tensor = torch.tensor(data.copy(), dtype=getattr(torch, dtype), device=self.device)
        return tensor.requires_grad_() if self.gradient and place in space.reals else tensor

    def _axis(self, shape: Shape) -> int:
        """Where the batch axis lies among these others: as near to `batch_axis` as there is room."""
        assert self.batch_axis is not None
        return min(self.batch_axis, len(shape)) if self.batch_axis >= 0 else max(len(shape) + 1 + self.batch_axis, 0)

    def _numbers(self, result: Any) -> np.ndarray:
        kind = str(getattr(result, "dtype", "")).removeprefix("torch.")
        if "float" in kind and int(kind.rpartition("float")[2][:3] or 0) < int(self.space.format.name[-2:]):
            self.narrower_result = kind
        with suppress(TypeError, ValueError, OverflowError, RuntimeError):
            array = np.asarray(_on_host(result))
            if array.dtype.kind in "biufc" or (array.dtype.kind == "O" and None not in array.ravel().tolist()):
                return array.astype(complex if array.dtype.kind == "c" else float)
        raise InputError(f"{self.call.name} returned {shorten(repr(result), 60)}, not a number or an array of numbers")

    def _by_row(self, array: np.ndarray, shape: Shape, rows: Sequence[Point]) -> np.ndarray:
        axis = None if self.batch_axis is None else self._axis(shape)
        wanted = shape if axis is None else (*shape[:axis], len(rows), *shape[axis:])
        # Squeezing an axis that happens to have length 1 is no error.
        if array.shape != wanted and not (1 in wanted and array.squeeze().shape == tuple(n for n in wanted if n > 1)):
            given = ", ".join(f"{name} of shape {tuple(np.shape(x))}" for name, x in self._sketch(rows).items())
            batch = "" if axis is None else f", and so a batch of {len(rows)} has {wanted}"
            raise InputError(
                f"{self.call.name} returned an array of shape {array.shape}, but the formula's value has the "
                f"shape {shape}{batch}; it was given {given}"
            )
        return (
            np.moveaxis(array.reshape(wanted), axis, 0).reshape(len(rows), -1) if axis else array.reshape(len(rows), -1)
        )

    def _sketch(self, rows: Sequence[Point]) -> dict[str, Any]:
        return {name: self._argument(self.space.place[name], rows) for name in self.call.passed}

    def _with_slopes(
        self, result: Any, arguments: dict[str, Any], values: np.ndarray, shape: Shape, rows: Sequence[Point]
    ) -> list[Answer]:
        import torch

        space, shapes = self.space, self.space.shapes(rows[0])
        leaves = {space.place[name]: x for name, x in arguments.items() if space.place[name] in space.reals}
        if isinstance(result, list | tuple) and all(map(torch.is_tensor, result)):
            result = torch.stack(list(result))
        is_attached = getattr(result, "requires_grad", False)
        positions = self._by_row(np.arange(values.size).reshape(np.shape(_on_host(result))), shape, rows)
        slopes: list[list[float | None]] = [[] for _ in rows]
        scales: list[list[float]] = [[] for _ in rows]
        ways = [directions(space, row) for row in rows]
        for entry in range(values.shape[1]):
            METER.spend(120 + self._cost)
            by_leaf = [None] * len(leaves)
            if is_attached and leaves:
                total = result.reshape(-1)[positions[:, entry].tolist()].sum()
                by_leaf = torch.autograd.grad(total, list(leaves.values()), retain_graph=True, allow_unused=True)
            gradients = {}
            for (place, leaf), gradient in zip(leaves.items(), by_leaf):
                data = np.zeros(leaf.shape) if gradient is None else _on_host(gradient)
                if len(rows) == 1 or place not in self.shared:  # A shared variable has the sum over the rows.
                    data = data if len(rows) == 1 else np.moveaxis(data, self._axis(shapes[place]), 0)
                    gradients[place] = data.reshape(len(rows), -1).tolist()
            for k, of_row in enumerate(ways):
                for place, which, against in of_row:
                    row = gradients[place][k] if place in gradients else None
                    base = 0.0 if row is None or against is None else row[against]
                    slopes[k].append(None if row is None or math.isinf(base) else row[which] - base)
                    scales[k].append(max(filter(math.isfinite, map(abs, [0.0, values[k, entry], *(row or ())]))))
        return [Answer(tuple(v), None, tuple(g), tuple(s)) for v, g, s in zip(values.tolist(), slopes, scales)]


def _libraries(array: str | None, device: str, dtype: str, gradient: bool) -> tuple[tuple[str, ...], str]:
    """The libraries to try, in order, and torch's device."""
    if array is not None and array not in LIBRARIES:
        raise InputError(f"the array is numpy or torch, not '{shorten(str(array))}'{suggestion(str(array), LIBRARIES)}")
    needs = {"bfloat16": dtype == "bfloat16", "a gradient": gradient, "the device cuda": device == "cuda"}
    reason = next((what for what, is_asked in needs.items() if is_asked), None)
    if reason and array == "numpy":
        raise InputError(f"{reason} needs torch, but the array asked for is numpy")
    if reason or array == "torch":
        if not has_torch():
            raise InputError(f"{reason or 'the array torch'} needs torch, which is not installed; {INSTALL_TORCH}")
        return ("torch",), resolve_device(device)
    if array is None and sys.modules.get("torch") is not None:
        return LIBRARIES, resolve_device(device)
    return ("numpy",), resolve_device("cpu" if device == "auto" else device)


def _on_host(result: Any) -> Any:
    if isinstance(result, list | tuple):
        return [_on_host(item) for item in result]
    if not hasattr(result, "detach"):
        return result
    tensor = result.detach().cpu()
    return (tensor if tensor.is_complex() else tensor.double()).numpy()


def _frames(error: BaseException) -> list[traceback.FrameSummary]:
    """Those inside the function."""
    frames = traceback.StackSummary.extract(traceback.walk_tb(error.__traceback__), lookup_lines=False)
    return list(frames[2:])


def _first_line(error: BaseException) -> str:
    return shorten(str(error).strip().partition("\n")[0], 200)

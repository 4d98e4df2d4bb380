"""Running an experiment's cells on this machine. Each gets one thread, so that its value is the same anywhere."""

from __future__ import annotations

import sys
import threading
import warnings
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

from lemmata.checks.experiments.setting import Cell
from lemmata.numerics.errors import InputError

RESUME = "the finished cells are kept, so the same command resumes"


class _Conditions:
    """Thread counts and TF32 belong to the process, so they are restored only when its last cell ends."""

    def __init__(self) -> None:
        self._lock, self._cells, self._undo = threading.Lock(), 0, ExitStack()

    @contextmanager
    def held(self, device: str | None) -> Iterator[None]:
        import scipy.linalg  # noqa: F401  (It has a BLAS of its own, which must be loaded in order to be limited.)
        from threadpoolctl import threadpool_limits

        from lemmata.numerics.placement import full_precision, require

        with self._lock:
            if device:
                require("torch", "each worker", "torch")
                import torch

                self._undo.callback(torch.set_num_threads, torch.get_num_threads())
                torch.set_num_threads(1)
            self._undo.enter_context(threadpool_limits(1))
            self._undo.enter_context(full_precision(device))
            self._cells += 1
        try:
            yield
        finally:
            with self._lock:
                self._cells -= 1
                if not self._cells:
                    self._undo.close()


_CONDITIONS = _Conditions()


def run_cell(function: Callable[..., Any], arguments: Mapping[str, Any], *data: Any) -> Any:
    try:
        with _CONDITIONS.held(arguments.get("device")):
            return function(*data, **arguments)
    except RuntimeError as error:
        if isinstance(error, getattr(sys.modules.get("torch"), "OutOfMemoryError", ())):
            raise InputError(f"the GPU's memory ran out; free it, or lower --jobs; {RESUME}") from None
        raise


def locally(cells: Sequence[Cell], jobs: int) -> Generator[tuple[int, Any], None, None]:
    """Each cell's place and value, as it finishes. Closing the generator stops the workers."""
    if jobs == 1 or len(cells) <= 1:
        yield from (_numbered(place, cell) for place, cell in enumerate(cells))
        return
    from joblib import Parallel, delayed

    workers = Parallel(jobs, backend="loky", batch_size=1, return_as="generator_unordered")
    # The later cells are the longer ones, so they start first.
    finished = workers(delayed(_numbered)(place, cell) for place, cell in reversed(list(enumerate(cells))))
    try:
        for item in finished:  # noqa: UP028  (yield from would close it, outside the filter below.)
            yield item
    except BrokenExecutor:
        raise InputError(f"a worker died, most likely for lack of memory; lower --jobs; {RESUME}") from None
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib remarks on the cells that are dropped.
            finished.close()


def _numbered(place: int, cell: Cell) -> tuple[int, Any]:
    return place, run_cell(cell.function, cell.arguments, *cell.data)

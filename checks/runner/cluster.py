"""Cells and claims on a Dask cluster. The scheduler runs again whatever a lost worker had."""

from __future__ import annotations

import atexit
import logging
import warnings
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from lemmata.checks.experiments.setting import Cell
from lemmata.checks.results import Result
from lemmata.checks.runner.cells import RESUME, run_cell
from lemmata.checks.runner.pool import Pool
from lemmata.numerics.batched.devices import resolve_device
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.placement import require

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


class Cluster:
    """A connection to a scheduler. For claims it stands in for a Pool."""

    def __init__(self, address: str) -> None:
        require("cluster", "--scheduler", "distributed")
        from distributed import Client

        self.address = shorten(str(address))
        # Given no address, Dask would start a cluster of its own.
        if not isinstance(address, str) or not address.strip():
            raise InputError(f"the scheduler is an address such as tcp://HOST:8786, not {address!r}")
        try:
            with _silenced("distributed.client"):
                self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, TypeError, RuntimeError, AssertionError) as error:
            raise InputError(
                f"no Dask scheduler answers at {self.address}: {shorten(str(error), 160)}; "
                "an address looks like tcp://HOST:8786, and 'dask scheduler' starts one"
            ) from None
        try:
            self._require_workers()
        except BaseException:
            self.close()
            raise

    @property
    def threads(self) -> int:
        return sum(self._client.nthreads().values())

    def device(self, name: str) -> str:
        """It is the workers that need the device, and not this machine."""
        found = set(self._client.run(resolve_device, name).values()) if name != "cpu" else set()
        return "cuda" if found == {"cuda"} else "cpu"

    def cells(self, cells: Sequence[Cell]) -> Generator[tuple[int, Any], None, None]:
        """Each cell's place and value, as it finishes."""
        from distributed import KilledWorker, as_completed

        with self._connected(), warnings.catch_warnings():
            # Data go in as tasks, which the scheduler keeps. Scattered data would die with their worker.
            warnings.filterwarnings("ignore", "Sending large graph")
            distinct = {id(part): part for cell in cells for part in cell.data}
            sent = {key: self._client.submit(_opened, _Parcel(part), pure=False) for key, part in distinct.items()}
            places = {
                self._client.submit(
                    _run_parcel,
                    _Parcel((cell.function, cell.arguments)),
                    *(sent[id(part)] for part in cell.data),
                    pure=False,
                    priority=place,
                ): place
                for place, cell in enumerate(cells)
            }
        try:
            with self._connected():
                for future in as_completed(places, loop=self._client.loop):
                    yield places[future], future.result()
        except KilledWorker:
            raise InputError(f"one cell killed several workers, most likely for lack of memory; {RESUME}") from None
        finally:
            for future in (*places, *sent.values()):
                future.release()

    def run(self, *job: Any) -> Result | tuple[str, str]:
        """As `Pool.run`. The claim still gets a process of its own, which can be killed at the time limit."""
        from distributed import KilledWorker

        try:
            with self._connected():
                return self._client.submit(_check, _Parcel(job), pure=False).result()
        except KilledWorker:
            return "undecided", "several of the cluster's workers died while checking it"
        except InputError as error:
            return "error", str(error)

    def close(self) -> None:
        with suppress(OSError), _silenced("distributed.client"):
            self._client.close()

    def _require_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
            theirs = set(self._client.run(version, "lemmata").values())
        except TimeoutError:
            raise InputError(f"the scheduler has no workers; start some with 'dask worker {self.address}'") from None
        except PackageNotFoundError:
            theirs = {"none"}
        if others := theirs - {version("lemmata")}:
            raise InputError(f"every worker needs lemmata {version('lemmata')}, but one has {min(others)}")

    @contextmanager
    def _connected(self) -> Iterator[None]:
        from distributed.client import ClosedClientError

        try:
            yield
        except (CancelledError, ClosedClientError, ConnectionError, OSError):
            raise InputError(f"the connection to the scheduler at {self.address} was lost") from None


class _Parcel:
    """Keeps Dask from reading the tuples and strings inside as tasks and keys."""

    def __init__(self, contents: Any) -> None:
        self.contents = contents


def _opened(parcel: _Parcel) -> Any:
    return parcel.contents


def _run_parcel(parcel: _Parcel, *data: Any) -> Any:
    function, arguments = parcel.contents
    return run_cell(function, arguments, *data)


def _check(parcel: _Parcel) -> Result | tuple[str, str]:
    return _workers_pool().run(*parcel.contents)


@cache
def _workers_pool() -> Pool:
    pool = Pool()
    atexit.register(pool.close)
    return pool


@contextmanager
def _silenced(name: str) -> Iterator[None]:
    """Dask logs a traceback for what we report in a sentence."""
    logger = logging.getLogger(name)
    before, logger.disabled = logger.disabled, True
    try:
        yield
    finally:
        logger.disabled = before

"""Cells and claims on a Dask cluster. The scheduler runs again whatever a lost worker had."""

from __future__ import annotations

import atexit
import logging
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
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
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.placement import require
from lemmata.theorems.verdicts import Verdict

CONNECT_SECONDS = 10
WORKER_SECONDS = 60


class Cluster:
    """A connection to a scheduler."""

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
        if name not in ("auto", "cuda"):
            return resolve_device(name)
        with located("on a worker"), self._connected():
            return "cuda" if set(self._client.run(resolve_device, name).values()) == {"cuda"} else "cpu"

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

    def result(self, function: Callable[[_Parcel], Any], contents: Any) -> Any:
        with self._connected():
            return self._client.submit(function, _Parcel(contents), pure=False).result()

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


class ClusterPool(Pool):
    """A Pool whose processes are on the cluster's workers, where they can still be killed at the time limit."""

    def __init__(self, address: str, device: str) -> None:
        self._cluster = Cluster(address)
        try:
            if device != "auto":
                self._cluster.device(device)
            # More claims in flight than there are threads, so that no worker waits for the network.
            self.capacity = 2 * max(1, self._cluster.threads)
        except BaseException:
            self.close()
            raise

    def run(self, job: object, seconds: float) -> Result | tuple[str, str]:
        from distributed import KilledWorker

        try:
            return self._cluster.result(_check, (job, seconds))
        except KilledWorker:
            return Verdict.UNDECIDED, "several of the cluster's workers died while checking it"

    def close(self) -> None:
        self._cluster.close()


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

"""Worker processes that are killed at the time limit. Arb and Z3 cannot be interrupted in any gentler way."""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace

from lemmata.checks.results import Result
from lemmata.numerics import limits
from lemmata.numerics.errors import InputError
from lemmata.theorems.verdicts import Verdict

# One thread each: the workers already fill the cores. A fixed hash seed makes every search repeat.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "PYTHONHASHSEED": "0"}


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def require_timeout(seconds: float) -> None:
    if not seconds > 0:
        raise InputError(f"the timeout must be a positive number of seconds, not {seconds}")


class Pool:
    """`run` may be called from many threads; each call has a worker to itself."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[subprocess.Popen[bytes]] = []
        self._all: set[subprocess.Popen[bytes]] = set()
        self._closed = False

    def run(self, job: object, seconds: float) -> Result | tuple[str, str]:
        """A result, or else a verdict and its reason."""
        worker = self._take()
        if worker is None:
            return Verdict.ERROR, "a worker process could not be started"
        assert worker.stdin and worker.stdout
        expired = threading.Event()

        def expire() -> None:
            expired.set()
            worker.kill()

        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), expire)
        timer.start()
        answer = None
        with suppress(EOFError, OSError, ValueError, pickle.UnpicklingError):
            pickle.dump((job, seconds), worker.stdin)
            worker.stdin.flush()
            answer = pickle.load(worker.stdout)
        timer.cancel()
        timer.join()
        if isinstance(answer, Result) and not expired.is_set():
            self._idle.append(worker)
            return answer
        self._end(worker)
        if answer:
            return answer
        if expired.is_set():
            return Verdict.UNDECIDED, f"stopped at the time limit of {seconds:g} s; try a larger --timeout"
        cap = limits.WORKER_BYTES / 2**30
        return Verdict.UNDECIDED, f"its worker died, most likely at the memory cap of {cap:g} GiB"

    def result(self, job: object, seconds: float, blank: Result) -> Result:
        """The worker's result, or else `blank` with the verdict and the reason of its failure."""
        start = time.monotonic()
        answer = self.run(job, seconds)
        if isinstance(answer, Result):
            return answer
        return replace(blank, verdict=answer[0], reason=answer[1], seconds=round(time.monotonic() - start, 3))

    @contextmanager
    def threads(self, count: int) -> Iterator[ThreadPoolExecutor]:
        """To call the pool from. Leaving drops what has not started, and closes the pool."""
        threads = ThreadPoolExecutor(count)
        try:
            yield threads
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
            self.close()
            threads.shutdown()
            self.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
        for worker in list(self._all):
            worker.kill()
        for worker in self._idle:
            self._end(worker)

    def _take(self) -> subprocess.Popen[bytes] | None:
        with self._lock:
            if self._closed:
                return None
            if self._idle:
                return self._idle.pop()
            # The worker imports the parent's lemmata, and with -P nothing from the current folder.
            command = [sys.executable, "-P", "-m", "lemmata.checks.runner.worker", str(limits.WORKER_BYTES)]
            home = os.path.dirname(os.path.dirname(sys.modules["lemmata"].__file__ or ""))
            path = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), home]))
            environment = {**os.environ, **_ENVIRONMENT, "PYTHONPATH": path}
            worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
            self._all.add(worker)
        with suppress(EOFError):
            assert worker.stdout
            pickle.load(worker.stdout)  # Its start-up is not charged to the claim.
            return worker
        self._end(worker)
        return None

    def _end(self, worker: subprocess.Popen[bytes]) -> None:
        worker.kill()
        with suppress(OSError, ValueError):
            worker.__exit__(None, None, None)
        self._all.discard(worker)

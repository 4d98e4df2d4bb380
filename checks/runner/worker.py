"""A worker process: it reads pickled jobs from its parent, and answers each with a Result or why there is none."""

import gc
import os
import pickle
import signal
import sys
import time
from contextlib import suppress
from dataclasses import replace

from lemmata.checks.results import Result
from lemmata.checks.runner.requests import Task, Typed, WithLemmas
from lemmata.numerics.errors import InputError
from lemmata.theorems.claim import Claim
from lemmata.theorems.library import library
from lemmata.theorems.typed import as_claim
from lemmata.theorems.verdicts import Verdict

_ORPHAN_GRACE_SECONDS = 30


def _answer(job: Claim | Typed | WithLemmas | Task, seconds: float) -> Result | tuple[str, str]:
    """A result, or a verdict and a reason for the parent to make one of."""
    try:
        # Each kind of job loads only what it needs, so that a certificate is checked with no search in the process.
        if isinstance(job, Claim | Typed | WithLemmas):
            from lemmata.checks.runner.verdict import check_claim

            if isinstance(job, WithLemmas):
                return check_claim(job.claim, seconds, job.lemmas)
            return check_claim(job if isinstance(job, Claim) else as_claim(*job), seconds)
        start = time.monotonic()
        return replace(job.run(), seconds=round(time.monotonic() - start, 3))
    except InputError as error:
        return Verdict.ERROR, str(error)
    except MemoryError:
        return Verdict.UNDECIDED, "the memory cap was reached; try smaller sizes"
    except RecursionError:
        return Verdict.ERROR, "the definitions recur without end, or too deeply"
    except Exception as error:
        return Verdict.ERROR, f"lemmata itself failed on this claim, which is a bug: {type(error).__name__}: {error}"


def _cap_memory(limit: int) -> None:
    # The data limit leaves out mapped libraries and a GPU's address space, which are large and not ours.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limit, resource.getrlimit(resource.RLIMIT_DATA)[1]))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides what Ctrl-C stops.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Nothing that a library prints may reach the pipe.
    library()
    # A proof makes many small objects, and the collector would keep walking over the modules.
    gc.freeze()
    gc.set_threshold(50_000)
    _cap_memory(int(sys.argv[1]))
    message: object = "ready"
    with suppress(EOFError, BrokenPipeError):
        while True:
            pickle.dump(message, answers)
            answers.flush()
            job, seconds = pickle.load(sys.stdin.buffer)
            # If the parent dies, the alarm ends a computation that nothing else would.
            alarm = getattr(signal, "alarm", lambda seconds: 0)
            alarm(int(min(seconds, 1e8)) + _ORPHAN_GRACE_SECONDS)
            message = _answer(job, seconds)
            alarm(0)


if __name__ == "__main__":
    main()

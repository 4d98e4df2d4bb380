"""Check many claims in parallel."""

from __future__ import annotations

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import replace

from lemmata.checks.results import Result, result_for
from lemmata.checks.runner.derivations import check_derivation
from lemmata.checks.runner.lending import Lending
from lemmata.checks.runner.pool import Pool, require_timeout, usable_cores
from lemmata.checks.runner.proof_steps import with_proof_steps
from lemmata.checks.runner.requests import Lent, Task, WithLemmas
from lemmata.checks.runner.targets import Check, Job, Target, checks_for
from lemmata.checks.runner.true_range_task import with_true_range
from lemmata.numerics.batched.devices import resolve_device
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import Unreadable
from lemmata.theorems.derivation import Derivation
from lemmata.theorems.unmarked.facts import InferredDisplay
from lemmata.theorems.verdicts import Verdict

# Importing torch on a cold disk is no fault of the check that needs it.
_MOST_TIME_LIMITS = 4
_TORCH_IMPORT_SECONDS = 60
_THREADS_FOR_A_WORKER = 3


def check(
    *targets: Target,
    timeout: float = 10,
    jobs: int | None = None,
    device: str = "auto",
    scheduler: str | None = None,
    check_all: bool = False,
) -> list[Result]:
    """One Result for each claim, in order.

    A target is a Claim, a .toml, .py, .tex or .md file, a catalogue id or prefix, or a list of these; with none, the
    whole catalogue is checked. `timeout` is in seconds per claim, and `jobs` is the number of worker processes.
    `scheduler` is the address of a Dask cluster to run on instead. A manuscript with no lemmata comment is checked
    whole; `check_all` asks the same of one that has some.
    """
    return list(results(checks_for(targets, check_all), timeout, jobs, device, scheduler))


def results(
    todo: Sequence[Check], timeout: float, workers: int | None, device: str, scheduler: str | None = None
) -> Generator[Result, None, None]:
    """In input order, each as soon as those before it are known. Closing the generator stops every worker."""
    require_timeout(timeout)
    if workers is not None and workers < 1:
        raise InputError(f"the number of jobs must be at least 1, not {workers}")
    if scheduler is None:
        if device != "auto":
            resolve_device(device)
        cores = usable_cores()
        pool = Pool()
    else:
        from lemmata.checks.runner.cluster import ClusterPool

        pool = ClusterPool(scheduler, device)
        cores = pool.capacity
    # An inferred step may wait for an earlier one. More threads than workers then keep the workers busy.
    count, is_inferring = workers or cores, any(isinstance(job, InferredDisplay) for job in todo)
    free_workers = threading.Semaphore(count)
    with pool.threads(count * (_THREADS_FOR_A_WORKER if is_inferring else 1)) as threads, deep_recursion():
        examine = _examiner(pool, free_workers, timeout) if is_inferring else None

        def run(jobs: Sequence[Check]) -> Iterator[Result]:
            lending = Lending(jobs, lambda claim, lemmas: _of_claim(claim, lemmas, pool, timeout))

            def result(job: Check) -> Result:
                if isinstance(job, InferredDisplay):
                    assert examine
                    return examine(job)
                with free_workers:
                    return lending.result(job) if isinstance(job, Claim) else _result(job, pool, timeout, device)

            return threads.map(result, jobs)

        yield from with_proof_steps(todo, run)


def _examiner(pool: Pool, free_workers: threading.Semaphore, timeout: float) -> Callable[[InferredDisplay], Result]:
    from lemmata.checks.inferred.examiner import Examiner

    def run(task: Task, seconds: float) -> Result:
        with free_workers:
            return pool.result(task, seconds, Result(id="", verdict="", statement="", reason=""))

    return Examiner(run, timeout).result


def _of_claim(claim: Claim, lemmas: Sequence[Lent], pool: Pool, timeout: float) -> Result:
    job = WithLemmas(claim, lemmas) if lemmas else claim
    seconds = time_limit(claim, timeout)
    return with_true_range(pool.result(job, seconds, result_for(claim, "", "")), claim, pool, timeout)


def time_limit(claim: Claim, timeout: float) -> float:
    """A long proof in steps says so by its effort. Its lemmas are checked again within its own time."""
    is_long_proof = claim.expect == Verdict.PROVED and (claim.have or claim.using)
    return timeout * min(max(claim.effort, 1), _MOST_TIME_LIMITS) if is_long_proof else timeout


def _result(job: Job, pool: Pool, timeout: float, device: str) -> Result:
    if isinstance(job, Unreadable):
        unread = Result(id=job.name, verdict=Verdict.ERROR, statement=job.statement, reason=job.reason)
        return replace(unread, location=job.location, expect=job.expect)
    if isinstance(job, Derivation):
        return check_derivation(job, lambda step: _result(step, pool, timeout, device))
    if isinstance(job, Claim):
        return _of_claim(job, (), pool, timeout)
    seconds = timeout + _TORCH_IMPORT_SECONDS if job.uses_torch else timeout
    task = Task("cross_validation.suite", "CrossCheck.run", (job, device))
    return pool.result(task, seconds, Result(id=job.id, verdict="", statement=job.statement, reason=""))

"""Beside a claim that names the steps of its proof, the verdict on each of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from lemmata.checks.results import Result
from lemmata.checks.runner.targets import Check
from lemmata.theorems.catalogue import catalogue
from lemmata.theorems.claim import Claim


def with_proof_steps(todo: Sequence[Check], run: Callable[[Sequence[Check]], Iterator[Result]]) -> Iterator[Result]:
    """A step is looked for among the jobs, and then in the catalogue. One that is only there is checked unseen."""
    places = {job.name: place for place, job in enumerate(todo) if isinstance(job, Claim)}
    missing = {name for job in todo if isinstance(job, Claim) for name in job.proof} - places.keys()
    extra = [claim for claim in catalogue() if claim.name in missing] if missing else []
    places |= {claim.name: len(todo) + place for place, claim in enumerate(extra)}
    verdicts: list[str] = []
    waiting: dict[int, Result] = {}
    stream = run([*todo, *extra])
    for place, job in enumerate(todo):
        steps = [name for name in job.proof if name in places] if isinstance(job, Claim) else []
        while len(verdicts) <= max([place, *[places[name] for name in steps]]):
            waiting[len(verdicts)] = result = next(stream)
            verdicts.append(result.verdict)
        result = waiting.pop(place)
        yield replace(result, proof={name: verdicts[places[name]] for name in steps}) if steps else result

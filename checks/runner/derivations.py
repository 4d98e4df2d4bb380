"""The verdict on a derivation, from the verdicts on its steps."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from lemmata.checks.results import CONCLUSIONS, Result, numbers_with, plural
from lemmata.numerics.errors import InputError
from lemmata.theorems.claim import Claim
from lemmata.theorems.derivation import MIXED, Chain, Derivation, Step, step_claim
from lemmata.theorems.verdicts import FAILURES, Verdict

Check = Callable[[Claim], Result]


def check_derivation(derivation: Derivation, check: Check) -> Result:
    """`check` gives the verdict on one step, which is an ordinary claim."""
    start = time.monotonic()
    pairs = [(chain, step) for chain in derivation.chains for step in chain.steps]
    steps = [
        replace(_of_step(chain, step, check), id=f"{derivation.name}.step-{number}", location=step.location)
        for number, (chain, step) in enumerate(pairs, start=1)
    ]
    result = steps[0] if len(steps) == 1 else _combined(derivation, pairs, steps, check)
    return replace(
        result,
        id=derivation.name,
        location=derivation.location,
        reason="; ".join([result.reason, *derivation.remarks]),
        expect=derivation.expect,
        note=derivation.note,
        seconds=round(time.monotonic() - start, 3),
    )


def _of_step(chain: Chain, step: Step, check: Check) -> Result:
    try:
        claim = step_claim(chain, step)
    except InputError as error:
        reason = step.problem or f"{step.location}: {error}"
        return Result(id="", verdict=Verdict.ERROR, statement=step.text, reason=reason)
    if step.assumed:
        return Result(id="", verdict=Verdict.STATED, statement=claim.statement, reason="an assumption")
    return check(claim)


def _combined(derivation: Derivation, pairs: Sequence[tuple[Chain, Step]], steps: list[Result], check: Check) -> Result:
    verdicts = [step.verdict for step in steps]
    result = Result(id="", verdict=Verdict.ERROR, statement=derivation.statement, reason="", steps=steps)
    worst = next((verdict for verdict in FAILURES if verdict in verdicts), None)
    mixed = [f"{chain.steps[0].location}: {MIXED}" for chain in derivation.chains if chain.is_mixed]
    if worst is None:
        return replace(result, reason=mixed[0]) if mixed else _sound(result, steps)
    # The first step of each kind of failure, so that one that cannot be read does not hide a false one.
    places = sorted(verdicts.index(verdict) for verdict in {worst, Verdict.REFUTED} if verdict in verdicts)
    parts = [*mixed[:1], *[f"{_named(place, pairs[place][1])}: {steps[place].reason}" for place in places]]
    witnessed = next((place for place in places if steps[place].witness is not None), places[0])
    conclusion = _conclusion(pairs[witnessed][0], derivation, check)
    if conclusion:
        parts.append(f"the conclusion {CONCLUSIONS[conclusion.verdict]}")
    verdict = Verdict.ERROR if mixed else worst
    return replace(
        result, verdict=verdict, reason="; ".join(parts), witness=steps[witnessed].witness, conclusion=conclusion
    )


def _named(place: int, step: Step) -> str:
    label = f" {step.label}" if step.label and step.label.startswith("(") else ""
    return f"step {place + 1}{label}" if step.problem else f"step {place + 1}{label}, {step.text}"


def _sound(result: Result, steps: Sequence[Result]) -> Result:
    """No step fails. One that is assumed keeps the whole from being proved."""
    assumed = numbers_with(Verdict.STATED, steps)
    proved = sum(step.verdict == Verdict.PROVED for step in steps)
    if len(assumed) == len(steps):
        return replace(result, verdict=Verdict.STATED, reason=f"all {len(steps)} steps are assumed")
    if proved == len(steps):
        return replace(result, verdict=Verdict.PROVED, reason=f"each of its {len(steps)} steps is proved")
    searched, instances = len(steps) - len(assumed) - proved, sum(step.instances or 0 for step in steps)
    share = f"any of its {searched}" if searched == len(steps) else f"{searched} of its {len(steps)}"
    parts = [f"no counterexample to {share} steps in {instances:,} instances"] if searched else []
    if proved:
        parts.append(f"{proved} of its {len(steps)} steps proved")
    if assumed:
        parts.append(f"it rests on the assumed {plural('step', len(assumed))} {', '.join(assumed)}")
    return replace(result, verdict=Verdict.CHECKED, reason="; ".join(parts), instances=instances or None)


def _conclusion(chain: Chain, derivation: Derivation, check: Check) -> Result | None:
    try:
        claim = chain.conclusion()
    except InputError:
        return None
    if claim is None:
        return None
    return replace(check(claim), id=f"{derivation.name}.conclusion", location=chain.steps[0].location)

"""Derive a constant or an optimum. All the heavy work is in a worker process."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from contextlib import closing
from typing import Any

from lemmata.checks.constants.answer import Best, Question
from lemmata.checks.runner.pool import Pool, require_timeout
from lemmata.checks.runner.requests import Task
from lemmata.numerics.errors import InputError, shorten
from lemmata.theorems.derived_constants import DERIVED_CONSTANTS

MOST_DIGITS = 20


def best(
    claim: Any,
    for_: str | Sequence[str] = (),
    *,
    constant: str | None = None,
    given: str | Sequence[str] = (),
    let: str | Sequence[str] = (),
    maximise: bool = False,
    digits: int = 10,
    timeout: float = 60,
) -> Best:
    """The best `constant` in an inequality, which is text, a Claim, or the id of one of the catalogue's constants.

    Given a quantity instead, its least value over `constant`, or its greatest, as a formula in the other variables.
    """
    if isinstance(digits, bool) or not isinstance(digits, int) or not 1 <= digits <= MOST_DIGITS:
        raise InputError(f"the number of digits must be from 1 to the limit of {MOST_DIGITS}, not {digits}")
    if constant is not None and not isinstance(constant, str):
        raise InputError(f"the constant is given by its name in quotes, not as {constant!r}")
    question = question_for(claim, _texts(for_), _texts(given), _texts(let), constant)
    return answers([question._replace(digits=digits, maximise=maximise)], timeout)[0]


def question_for(
    claim: Any, for_: tuple[str, ...], given: tuple[str, ...], let: tuple[str, ...], constant: str | None
) -> Question:
    if isinstance(claim, str) and claim not in DERIVED_CONSTANTS:
        if re.fullmatch(r"[a-z]+\.[\w.-]+", claim) and not (for_ or let):
            raise InputError(f"the catalogue has no constant {shorten(claim)}; it has {', '.join(DERIVED_CONSTANTS)}")
        return Question(claim, for_, given, let, constant)
    if for_ or given or let:
        raise InputError("only a formula in quotes takes ranges, conditions and definitions; a Claim has its own")
    if isinstance(claim, str):
        return Question(*DERIVED_CONSTANTS[claim], constant="c", name=claim)
    from lemmata.theorems.claim import Claim

    if not isinstance(claim, Claim):
        raise InputError(f"best takes a formula in quotes or a Claim, not {type(claim).__name__}")
    if claim.over or claim.problem or not claim.holds:
        raise InputError(f"{claim.name}: best takes claims about reals, arrays and distributions")
    name = None if claim.name == claim.statement else claim.name
    return Question(claim.holds, claim.for_, claim.given, claim.let, constant, name=name)


def answers(questions: Sequence[Question], timeout: float) -> list[Best]:
    require_timeout(timeout)
    with closing(Pool()) as pool:
        return [_answer(question, pool, timeout) for question in questions]


def _answer(question: Question, pool: Pool, timeout: float) -> Best:
    start = time.monotonic()
    answer = pool.run(Task("constants.solving", "solved", (question, timeout)), timeout)
    facts: dict[str, Any] = {"id": question.name or question.formula, "seconds": round(time.monotonic() - start, 3)}
    if isinstance(answer, tuple):
        verdict, reason = answer
        return Best(verdict=verdict, statement=question.formula, reason=reason, constant=question.constant, **facts)
    return Best.of(answer, **facts)


def _texts(value: Any) -> tuple[str, ...]:
    texts = tuple(value) if isinstance(value, list | tuple) else (value,)
    if not all(isinstance(text, str) for text in texts):
        raise InputError("ranges, conditions and definitions must be text in quotes; put SymPy's in a Claim")
    return texts

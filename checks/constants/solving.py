"""The answer to a question, in this process."""

from __future__ import annotations

import math
import time

import numpy as np

from lemmata.checks.constants.answer import Best, Question
from lemmata.numerics.effort import METER, OutOfTime, deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.theorems.manuscripts.logic import is_condition
from lemmata.theorems.verdicts import Verdict

# The share of the time limit after which the work stops by itself, before its worker is killed.
_PATIENCE = 0.9


def solved(question: Question, seconds: float = math.inf) -> Best:
    deadline = time.monotonic() + _PATIENCE * seconds
    with deep_recursion(), METER.apart(), METER.until(deadline), np.errstate(all="ignore"):
        try:
            return _solved(question)
        except OutOfTime:
            reason = "time ran out before anything was found; try a larger --timeout"
            return Best(id="", verdict=Verdict.UNDECIDED, statement=question.formula, reason=reason)


def _solved(question: Question) -> Best:
    if set(question.formula).isdisjoint("\\${") and not is_condition(parse_formula(question.formula)):
        from lemmata.checks.constants.optima import optimum

        return optimum(question)
    from lemmata.checks.constants.enclosure import best_constant
    from lemmata.checks.constants.family import Family

    if question.maximise:
        raise InputError("only a quantity can be maximised; to choose a side, give the constant a range")
    return best_constant(Family(question), question.digits)

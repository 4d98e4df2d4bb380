"""Guesses at the closed form of a number, by integer relations. Nothing here is evidence."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any, NamedTuple

import mpmath
from flint import fmpq

from lemmata.checks.values import evaluate
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, UndecidedError
from lemmata.numerics.evaluation.evaluate import as_formula
from lemmata.numerics.formulas.printing import to_text

_DIGITS = 50
_BASES = (
    *("log(2)", "pi", "E", "sqrt(2)", "sqrt(3)", "sqrt(5)", "log(3)", "pi^2", "E^2", "sqrt(E)", "sqrt(pi)"),
    *("sqrt(6)", "sqrt(7)", "log(2)^2", "log(5)"),
)
# How many digits of the number may be right. Each is tried in turn.
_TRUSTED = (30, 14, 9, 6)
_TRUSTED_IN_A_SLOW_LIMIT = (4, 3, 2, 1)
# The digits that a form must match beyond those that it spends on its own coefficients.
_SURPLUS, _SURPLUS_FOR_EACH_DIGIT, _SURPLUS_IN_A_SLOW_LIMIT = 4.0, 1.3, 0.7
_OUTER: dict[str, Callable[[Any], Any]] = {
    "log({})": lambda x: mpmath.exp(min(x, 100)),
    "exp({})": mpmath.log,
    "({})^(1/3)": lambda x: x**3,
    "({})^(1/4)": lambda x: x**4,
}


class Guess(NamedTuple):
    text: str
    # Within a relative 1e-49.
    value: fmpq


def guess_of(text: str) -> Guess:
    evaluation = evaluate(text, digits=_DIGITS)
    value = Fraction(evaluation.exact if re.fullmatch(r"[-/0-9]+", evaluation.exact or "") else evaluation.value)
    return Guess(to_text(as_formula(text)), fmpq(value.numerator, value.denominator))


def closed_form(number: fmpq, side: int, slow: bool = False, known: int = 30) -> Guess | None:
    """One that is not beyond `number` on that side, or with side 0 on either.

    At most `known` digits of the number mean anything. A `slow` limit has few digits, and gets a bold guess.
    """
    if not number:
        return Guess("0", number)
    with mpmath.workdps(_DIGITS):
        x = mpmath.mpf(int(number.p)) / int(number.q)
        scored: list[tuple[float, Guess]] = []
        usual = [min(digits, known) for digits in _TRUSTED if digits < known + 6]
        for trusted in _TRUSTED_IN_A_SLOW_LIMIT if slow else usual:
            for text, cost in _candidates(x, trusted):
                with suppress(InputError, UndecidedError):
                    guess = guess_of(text)
                    error = float((number - guess.value) / abs(number))
                    error = side * error if side else abs(error)
                    surplus = -math.log10(max(error, 10.0**-known)) - cost
                    needed = _SURPLUS_IN_A_SLOW_LIMIT if slow else max(_SURPLUS, _SURPLUS_FOR_EACH_DIGIT * cost)
                    if error > -1e-33 and surplus >= needed:
                        if surplus > 12:
                            return guess
                        scored.append((surplus, guess))
            if scored and not slow:
                break
        return max(scored, key=lambda pair: pair[0])[1] if scored else None


def _candidates(x: Any, trusted: int) -> Iterator[tuple[str, float]]:
    """Forms, each with the digits of information that it takes to write it."""
    sign = "-" if x < 0 else ""
    for y, outer, cost in ((x, "{}", 0), (x**2, sign + "sqrt({})", 0.8)):
        if relation := _relation([y, 1], trusted):
            yield outer.format(_sum(relation, [""])), _cost(relation) + cost
    bases = {text: mpmath.mpf(evaluate(text, digits=_DIGITS).value) for text in _BASES}
    shapes = [(y, outer, extra) for extra in (False, True) for y, outer in ((x, "{}"), (x**2, sign + "sqrt({})"))]
    for y, outer, extra in [*shapes, (1 / x, "1/({})", True), (mpmath.log(abs(x)), sign + "exp({})", False)]:
        for place, (text, k) in enumerate(bases.items()):
            parts = {f"*{text}": k, f"/{text}": 1 / k}
            if re.fullmatch(r"sqrt\([0-9]\)", text):  # Its reciprocal is a multiple of it.
                del parts[f"/{text}"]
            for name, part in parts.items():
                if relation := _relation([y, part, 1] if extra else [y, part], trusted):
                    cost = _cost(relation) + math.log10(4 * (place + 2)) + 0.5 * (outer != "{}")
                    yield outer.format(_sum(relation, [name, ""])), cost
    for outer, inverse in _OUTER.items():
        if relation := _relation([inverse(abs(x)), 1], trusted):
            yield sign + outer.format(_sum(relation, [""])), _cost(relation) + 1.5
    for text, k in bases.items():
        relation = _relation([x * k, x, k, 1], trusted) if trusted > 9 else None
        # Otherwise k cancels, and this is a fraction in disguise.
        if relation and relation[0] * relation[3] != relation[1] * relation[2]:
            above, below = (_sum([-1, *pair], [f"*{text}", ""]) for pair in ([-k for k in relation[2:]], relation[:2]))
            yield f"({above})/({below})", _cost(relation) + 2


def _relation(numbers: Sequence[Any], trusted: int) -> list[int] | None:
    METER.spend(300 * len(numbers))
    largest = max(abs(x) for x in numbers)
    if min(abs(x) for x in numbers) < 1e-15 * largest:
        return None
    tolerance = 3 * abs(numbers[0]) * mpmath.mpf(10) ** -trusted
    most = 10 ** min(10, 1 + trusted // len(numbers))
    relation = mpmath.pslq([x / largest for x in numbers], tol=tolerance / largest, maxcoeff=most, maxsteps=200)
    return relation if relation and relation[0] and any(relation[1:]) and _cost(relation) < trusted + 1 else None


def _cost(relation: Sequence[int]) -> float:
    return sum(math.log10(1 + abs(coefficient)) for coefficient in relation)


def _sum(relation: Sequence[int], parts: Sequence[str]) -> str:
    """The first number of the relation, as a sum. A part is '*name', '/name', or '' for 1."""
    summands = [(fmpq(-weight, relation[0]), part) for weight, part in zip(relation[1:], parts) if weight]
    text = ""
    for weight, part in sorted(summands, key=lambda summand: summand[0] < 0):
        top, bottom = abs(weight.p), weight.q
        if part.startswith("/"):
            summand = f"{top}{part}" if bottom == 1 else f"{top}/({bottom}*{part[1:]})"
        else:
            above = part[1:] if part and top == 1 else f"{top}{part}"
            summand = above if bottom == 1 else f"{above}/{bottom}"
        if text:
            text += f" - {summand}" if weight < 0 else f" + {summand}"
        else:
            text = f"-{summand}" if weight < 0 else summand
    return text or "0"

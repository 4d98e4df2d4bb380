"""Derived constants as commands for a paper. Only one with a proof gets the plain name."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from contextlib import closing

from lemmata.checks.constants.answer import Best, Question
from lemmata.checks.constants.asking import answers, question_for
from lemmata.checks.constants.family import Family
from lemmata.checks.output.constants import heading
from lemmata.checks.output.latex.tables import require_digits, rounded
from lemmata.checks.runner.run import results
from lemmata.checks.runner.targets import Target, jobs_for
from lemmata.numerics.errors import InputError, located
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import Unreadable
from lemmata.theorems.derivation import Derivation
from lemmata.theorems.derived_constants import DERIVED_CONSTANTS
from lemmata.theorems.typesetting.numbers import value_box
from lemmata.theorems.verdicts import Verdict

_NUMERALS = ("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine")
_SUFFIXES = ("", "Decimal", "Guess", "DecimalGuess")


def constant_macros(questions: Sequence[Question], digits: int, timeout: float) -> tuple[str, list[Best]]:
    require_digits(digits)
    commands = _commands(questions)
    constants = answers(questions, timeout)
    blocks = [_block(*parts, digits, timeout) for parts in zip(commands, questions, constants)]
    return "\n\n".join(blocks), constants


def constant_questions(targets: Sequence[Target], constant: str) -> list[Question]:
    """With no target, the catalogue's constants."""
    questions = []
    for target in targets or list(DERIVED_CONSTANTS):
        if isinstance(target, str) and target in DERIVED_CONSTANTS:
            questions.append(question_for(target, (), (), (), None))
            continue
        for job in jobs_for([target]):
            if isinstance(job, Unreadable):
                raise InputError(job.reason)
            claims = job.claims() if isinstance(job, Derivation) else [job] if isinstance(job, Claim) else []
            with_it = [claim for claim in claims if claim.holds and claim.meaning.scope.declares(constant)]
            if len(with_it) > 1:
                raise InputError(f"{with_it[0].location}: {constant} is in several steps; give it a display of its own")
            for claim in with_it:
                assert isinstance(job, Claim | Derivation)
                questions.append(question_for(claim, (), (), (), constant)._replace(name=job.name))
    if not questions:
        raise InputError(f"no claim of the targets has a range or a definition for {constant}")
    return questions


def _commands(questions: Sequence[Question]) -> list[str]:
    """TeX allows only letters, so 'lemma-2' gives bestLemmaTwo."""
    commands, taken = [], dict[str, str]()
    for question in questions:
        name = unicodedata.normalize("NFKD", question.name or "")
        words = [_NUMERALS[int(part)] if part.isdigit() else part for part in re.findall(r"[A-Za-z]+|[0-9]", name)]
        commands.append("best" + "".join(word[0].upper() + word[1:] for word in words))
        for command in (commands[-1] + suffix for suffix in _SUFFIXES):
            if command in taken:
                raise InputError(f"{taken[command]} and {question.name} would both define \\{command}; rename one")
            taken[command] = question.name or ""
    return commands


def _block(command: str, question: Question, best: Best, digits: int, timeout: float) -> str:
    lines = [_comment(f"From {best.id}: {best.statement}")]
    value = best.proved_at if best.verdict == Verdict.PROVED else best.exact or (best.direction and best.estimate)
    if not value:
        return "\n".join([*lines, _comment(f"{best.verdict}: {best.reason}")])
    rounding = "down" if best.is_upper else "up"
    with located(best.id):
        decimal = rounded(value, {}, digits, rounding)
    # Rounding to the safe side keeps most bounds true, but a constant may be bounded on both sides.
    with closing(results([Family(question).at(decimal)], timeout, 1, "auto")) as stream:
        verdict = next(stream).verdict
    lines.append(_comment(f"{heading(best)} is in [{best.low or '?'}, {best.high or '?'}]."))
    lines.append(
        _comment(f"The claim is {best.verdict} with {value}, and {verdict} with {decimal}, rounded {rounding}.")
    )
    for suffix, text, outcome in (("", value, best.verdict), ("Decimal", decimal, verdict)):
        if outcome not in (Verdict.REFUTED, Verdict.ERROR):
            name = command + suffix if outcome == Verdict.PROVED else f"{command}{suffix}Guess"
            lines.append(f"\\newcommand{{\\{name}}}{{\\ensuremath{{{value_box(text).text}}}}}")
    return "\n".join(lines)


def _comment(text: str) -> str:
    """One line, in which TeX's ^^ cannot spell a line break."""
    return "% " + "".join(letter if letter.isprintable() else " " for letter in text).replace("^^", "^ ^")

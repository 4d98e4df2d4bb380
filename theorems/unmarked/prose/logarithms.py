"""The base of a manuscript's logarithms, as its words give it."""

from __future__ import annotations

import re

from lemmata.theorems.unmarked.prose.transcript import PLACEHOLDER, Transcript

_BASE = re.compile(r"\b(?:logarithms?|logs?)\b[^.]{0,60}?\bbase[\s~-]+(?:of |is )?(\d+|two|ten|e)\b", re.IGNORECASE)
_BINARY = re.compile(
    r"\bbinary logarithm|\bbase[\s~-]+(2|two) log|\b(measured|expressed) in bits\b|\\log [a-z= ]{1,20} \\log_\{?2",
    re.IGNORECASE,
)
_NATURAL = re.compile(r"natural log|logarithms are natural|\bin nats\b", re.IGNORECASE)
_IN_WORDS = {"two": "2", "ten": "10"}


def bases_named(transcript: Transcript) -> set[str]:
    """Each is "e", or a number in digits."""

    def if_short(placeholder: re.Match[str]) -> str:
        latex = transcript.formulas[int(placeholder["formula"])].latex.strip("$ ")
        return latex if len(latex) <= len("\\log_{2}") else "@"

    text = re.sub(PLACEHOLDER, if_short, transcript.text)
    bases = {_IN_WORDS.get(base.lower(), base.lower()) for base in _BASE.findall(text)}
    if _BINARY.search(text):
        bases.add("2")
    if _NATURAL.search(text):
        bases.add("e")
    return bases

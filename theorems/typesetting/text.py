"""A user's words as LaTeX text. Nothing in them can act as a command."""

import re
import unicodedata
from functools import cache

_ASCII = {
    **{character: f"\\{character}" for character in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
}
# What pylatexenc may use here: commands that pdflatex has with only amsmath and amssymb, in any font encoding.
_ACCENTED = re.compile(
    r"""\\(?:["'`^~=.]|[cuvHr] ?)\{?(?:[a-zA-Z]|\\[ij])\}?|\\(?:ss|[aoAO]|ae|AE|oe|OE|aa|AA|l|L|i)"""
)
_SYMBOLS = "–—‘’“”…×÷±°§©†‡•·¬≤≥≠≈∞∈∉⊂⊆∪∩∑∏∫∂∇√→←↔⇒⇔∀∃ℓ−∼≡∝⟨⟩∅ℝℕℤ"
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩϵϕ"
_LONGEST_UNBROKEN = 16


def escaped(text: str) -> str:
    """A character that pdflatex cannot set is given by its code point. A long word may break anywhere."""
    return " ".join(map(_word, unicodedata.normalize("NFC", text).split()))


def _word(word: str) -> str:
    if len(word) <= _LONGEST_UNBROKEN and word.isascii():
        return "".join(map(character, word)).replace("--", "-{}-")
    parts, run = [], 0
    for letter in word:
        shown = character(letter)
        run += 8 if shown.startswith("{[}U+") else 1
        parts.append(shown)
        if run >= _LONGEST_UNBROKEN or (letter in "-._/," and run > 3 and len(word) > _LONGEST_UNBROKEN):
            parts.append(r"\allowbreak{}")
            run = 0
    return "".join(parts).removesuffix(r"\allowbreak{}").replace("--", "-{}-")


@cache
def character(letter: str) -> str:
    if letter.isascii() and letter.isprintable():
        return _ASCII.get(letter, letter)
    if letter in "⁰¹²³⁴⁵⁶⁷⁸⁹⁻":
        return rf"\textsuperscript{{{unicodedata.normalize('NFKC', letter).replace('−', '-')}}}"
    from pylatexenc.latexencode import unicode_to_latex

    latex = unicode_to_latex(letter, replacement_latex_protection="none", unknown_char_warning=False)
    if latex.isascii() and (letter in _SYMBOLS or letter in _GREEK or _ACCENTED.fullmatch(latex)):
        return f"{{{latex}}}"
    return f"{{[}}U+{ord(letter):04X}{{]}}"

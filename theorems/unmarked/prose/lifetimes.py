"""How long a definition in running text lasts, by its form, its wording and the heading over it."""

from __future__ import annotations

import re

from lemmata.numerics.formulas.tree import Index, Name, Node
from lemmata.theorems.unmarked.facts import Lifetime
from lemmata.theorems.unmarked.forms import Applied, names
from lemmata.theorems.unmarked.prose.outline import Block, Sentence

FOR_GOOD = re.compile(r"\b(throughout|henceforth|in what follows|from now on|in the sequel|always)\b")
_ILLUSTRATES = re.compile(
    r"\b(for (example|instance)|(an|this|the following|a \w+) example|eg|typically|typical (choice|value)s?"
    r"|(special|particular) case|in (the|this|that) (\w+ )?case|to illustrate)\b"
)
_IS_CONDITIONAL = re.compile(r"(if|when|whenever|supposing|(suppose|assum\w+) .* then)\b")
_ANNOUNCES = re.compile(r"defin|denot|writ|introduc")
_PICKS_A_VALUE = re.compile(r"with|given$|tak|plug|substitut|choice|choos|pick|putting|setting|letting")
# What these sections suppose holds to the end of the manuscript.
_SETTINGS_OF_A_PAPER = re.compile(
    r"prelim|notation|setting|set-?up|problem\b|background|model\b|assumption|formulation", re.IGNORECASE
)
# As "Lower bounds in the noisy setting" is.
_ONE_SETTING_OF_MANY = re.compile(r"\b(in|for|under|to) (the|an?) .*(setting|model|problem)", re.IGNORECASE)
_SETTINGS_OF_A_BOOK = re.compile(r"notation|convention", re.IGNORECASE)
_DIGRESSIONS = re.compile(
    r"\b(examples?|exercises?|special cases?|case stud|illustrat|experiment|simulation|numerical|related work)",
    re.IGNORECASE,
)


def lifetime_of(definition: Node, sentence: Sentence, cue: str, has_a_defining_sign: bool) -> Lifetime:
    """`cue` has the words that brought it in."""
    if FOR_GOOD.search(sentence.words):
        return Lifetime.BOOK
    if has_a_defining_sign or _ANNOUNCES.match(cue):
        opening = sentence.words.partition("@")[0]
        return Lifetime.PARAGRAPH if _ILLUSTRATES.search(opening) else Lifetime.CHAPTER
    if _ILLUSTRATES.search(sentence.words):
        return Lifetime.PARAGRAPH
    if _is_a_special_value(definition) or _IS_CONDITIONAL.match(sentence.words):
        return Lifetime.PARAGRAPH
    return Lifetime.SECTION if _PICKS_A_VALUE.match(cue) else Lifetime.PAPER


def _is_a_special_value(definition: Node) -> bool:
    """As n = 2, P(x) = 1 and P(1) = p are. The start of a sequence, x[0] = 0 or x(0) = y, is none."""
    left, right = definition.children
    if not isinstance(left, Index | Applied):
        return not names(right)
    if any(map(names, left.args[1:])):
        return not names(right)
    return isinstance(left, Applied) and not isinstance(left.args[0], Name) and not names(right) & names(left)


def is_a_book(root: Block) -> bool:
    """Its chapters or lectures use the same letters for different things."""
    return sum(block.kind == "section" and block.level == 0 for block in root.blocks()) > 1


def is_a_setting(section: Block, is_in_a_book: bool) -> bool:
    title = _ONE_SETTING_OF_MANY.sub("", section.title)
    return bool((_SETTINGS_OF_A_BOOK if is_in_a_book else _SETTINGS_OF_A_PAPER).search(title))


def is_a_digression(section: Block) -> bool:
    """Nothing that it says holds after it."""
    return bool(_DIGRESSIONS.search(section.title))


def lifetime_that_ends_with(section: Block, is_in_a_book: bool) -> Lifetime:
    """The longest that does."""
    if not is_in_a_book:
        return Lifetime.SECTION
    return Lifetime.PAPER if section.level == 1 else Lifetime.CHAPTER

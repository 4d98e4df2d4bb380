"""The sentences of an explanation, before they are laid out as lines."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node

_LONGEST_FORMULA = 130


class Shown(NamedTuple):
    """A formula, and the words that stand for it if it is too long to read."""

    node: Node
    otherwise: str


Word = str | Node | Shown
Words = list[Word]


@dataclass
class Point:
    """A sentence, and those that support it."""

    words: Words
    reasons: list[Point] = field(default_factory=list)
    # The variables that the sentence introduces.
    names: dict[Term, Term] = field(default_factory=dict)
    is_algebra: bool = False
    # It heads a part of the argument about means. Calculus is folded away before such a part is.
    is_outline: bool = False
    # The goal that the sentence states, and its words for where that goal has just been stated.
    shows: Goal | None = None
    briefly: Words | None = None

    @property
    def size(self) -> int:
        return 1 + sum(reason.size for reason in self.reasons)

    def respelt(self, change: Callable[[Node], Node]) -> Point:
        return replace(
            self,
            words=respelt(self.words, change),
            briefly=self.briefly and respelt(self.briefly, change),
            reasons=[reason.respelt(change) for reason in self.reasons],
        )


def respelt(words: Words, change: Callable[[Node], Node]) -> Words:
    def changed(word: Word) -> Word:
        if isinstance(word, Shown):
            return word._replace(node=change(word.node))
        return word if isinstance(word, str) else change(word)

    return list(map(changed, words))


def formulas_in(words: Words) -> list[Node]:
    return [word.node if isinstance(word, Shown) else word for word in words if not isinstance(word, str)]


def fits(node: Node, longest: int = _LONGEST_FORMULA) -> bool:
    return len(text := to_text(node)) <= longest and "…" not in text


def is_algebra(points: Sequence[Point]) -> bool:
    return len(points) == 1 and points[0].is_algebra


def listed(items: Sequence[Words]) -> Words:
    """A, B and C."""
    words: Words = []
    for place, item in enumerate(items):
        if place:
            words.append(" and " if place == len(items) - 1 else ", ")
        words += item
    return words

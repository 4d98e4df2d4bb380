"""A proof in a few lines of ordinary mathematics. Bookkeeping steps are passed over, and deep ones are counted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lemmata.checks.kernel.certificate import Proof
from lemmata.checks.output.abbreviations import abbreviated
from lemmata.checks.output.means import MeanTeller, briefly
from lemmata.checks.output.points import Point, Shown, Word, Words, fits
from lemmata.checks.output.spellings import Spellings
from lemmata.checks.output.teller import Teller
from lemmata.checks.results import plural
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node, conjuncts

_MOST_LINES, _MOST_LINES_WITH_MEANS, _MOST_LINES_OF_OUTLINE, _DEEPEST = 16, 20, 45, 12
_LONGEST_WITH_MEANS = 260


class Line(NamedTuple):
    depth: int
    words: list[str | Node]

    @property
    def text(self) -> str:
        return "  " * self.depth + "".join(word if isinstance(word, str) else to_text(word) for word in self.words)


def argument(proof: Proof) -> list[Line]:
    read = proof.obligations
    if not any(read.goals(step)[-1].uses_law for step in read.statement.steps):
        rows = _laid_out(_points(proof, Teller(proof)), _MOST_LINES)
        return [Line(depth, [_settled(word) for word in words]) for depth, words in rows]
    teller = MeanTeller(proof)
    points, spellings = _points(proof, teller), Spellings(read)
    rows = _laid_out([point.respelt(spellings) for point in points], _MOST_LINES_WITH_MEANS)
    depths, sentences = [depth for depth, _ in rows], [words for _, words in rows]
    setting = spellings.introduction(sentences)
    opening, sentences = abbreviated(sentences, set(map(spellings, teller.constants)), spellings.names)
    rows = [*[(0, words) for words in (*setting, *opening)], *zip(depths, sentences)]
    return [Line(depth, [_settled(word, _LONGEST_WITH_MEANS) for word in words]) for depth, words in rows]


def explained(proof: Proof) -> list[str]:
    return [line.text for line in argument(proof)]


def _points(proof: Proof, teller: Teller) -> list[Point]:
    statement = proof.obligations.statement
    assert statement.formula
    links = conjuncts(statement.formula)
    points = []
    for link, step in zip(links, statement.steps):
        goal = proof.obligations.goals(step)[-1]
        reasons = briefly(teller.reasons(goal, link), goal) or [Point(["It follows from the signs of its parts."])]
        points += [Point(["Step ", link, ":"], reasons)] if len(links) > 1 else reasons
    return points


def _laid_out(points: Sequence[Point], most: int) -> list[tuple[int, Words]]:
    """As deep as fits in `most` lines. The outline of an argument about means is kept whole, if it is not very long."""
    has_outline = any(point.is_outline for point in points)
    keeps_outline = has_outline and len(list(_rows(points, 0, 0, True))) <= _MOST_LINES_OF_OUTLINE
    levels = 0 if keeps_outline else 1
    while len(list(_rows(points, 0, levels + 1, keeps_outline))) <= most and levels < _DEEPEST:
        levels += 1
    return list(_rows(points, 0, levels, keeps_outline))


def _rows(points: Sequence[Point], depth: int, levels: int, keeps_outline: bool) -> Iterator[tuple[int, Words]]:
    for point in points:
        left = levels if keeps_outline and point.is_outline else levels - 1
        if left < 0 and (hidden := point.size - 1):
            yield depth, [*point.words, f" [{hidden} more {plural('step', hidden)}]"]
        else:
            yield depth, point.words
            yield from _rows(point.reasons, depth + 1, left, keeps_outline)


def _settled(word: Word, *longest: int) -> str | Node:
    if isinstance(word, Shown):
        return word.node if fits(word.node, *longest) else word.otherwise
    return word

"""The pieces of notation that a comment names, such as an expectation, and finding them in a formula."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lemmata.numerics.formulas.tree import Name, Node, substitute
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import SCRIPTS, Item, descendants, texts, without_layout, written
from lemmata.theorems.manuscripts.names import spellings
from lemmata.theorems.manuscripts.tokens import Unclear

if TYPE_CHECKING:
    from lemmata.theorems.manuscripts.expressions import Parser

Captures = dict[str, list[Item]]
_LONGEST_CAPTURE = 30


@dataclass(frozen=True, eq=False)
class Term:
    """`pattern` stands for `meaning`. The `holes`, the meaning's subscripts or arguments, match anything."""

    pattern: list[Item]
    meaning: Node
    holes: tuple[str, ...]

    @property
    def is_open_ended(self) -> bool:
        """Whether a factor after it would belong to it."""
        return any(item.text in commands.BIG_OPERATORS or item.text in commands.FUNCTIONS for item in self.pattern)

    def hole(self, item: Item) -> str | None:
        return next((name for name in spellings(item) if name in self.holes), None) if item.is_letter else None


def make_term(pattern: list[Item], meaning: Node) -> Term:
    pattern = without_layout(pattern)
    mentioned = {name for item in descendants(pattern) if item.is_letter for name in spellings(item)}
    places = meaning.children[int(not hasattr(meaning, "name")) :]
    term = Term(
        pattern, meaning, tuple(node.name for node in places if isinstance(node, Name) and node.name in mentioned)
    )
    loose = {"+", "-", *commands.ALL_RELATIONS, *(() if term.is_open_ended else ("/",))}
    if not pattern or loose.intersection(texts(pattern)):
        raise Unclear(f"a term is one factor, such as \\mathbb{{E}}[X], and '{written(pattern)}' is not")
    return term


def read_term(parser: Parser) -> Node | None:
    """The meaning of the longest term that starts here."""
    for term in parser.setting.terms:
        end, captures = parser.place + len(term.pattern), Captures()
        found = parser.items[parser.place : end]
        if len(found) < len(term.pattern) or not all(_same(term, *pair, captures) for pair in zip(term.pattern, found)):
            continue
        following = parser.items[end].text if end < len(parser.items) else None
        if following in ("_", "'") or (
            term.is_open_ended and following not in (None, "+", "-", ",", *commands.RELATIONS)
        ):
            continue
        is_one_base = term.pattern[-1].is_bracket or set(texts(term.pattern[1:])) <= set(SCRIPTS)
        if following in ("^", "!") and not is_one_base:
            continue
        for item in descendants(term.pattern):
            for name in set(spellings(item) if item.is_letter and not term.hole(item) else ()) & parser.bound.keys():
                raise parser.unclear(
                    f"'{written(found)}' changes with the index {name}, but is named as one number; "
                    f"name it as an array, as in 'term m[{name}] = …'"
                )
        parser.place = end
        meaning = substitute(term.meaning, {hole: parser.number(items) for hole, items in captures.items()})
        parser.reading.missing.update(
            (name, name) for name in term.meaning.free - set(term.holes) if not parser.knows(name, library=True)
        )
        parser.reading.terms[term] = None
        return meaning
    return None


def _same(term: Term, wanted: Item, item: Item, captures: Captures) -> bool:
    if hole := term.hole(wanted):
        return item.is_letter and _captured(hole, [item], captures)
    if (wanted.text, wanted.extra, len(wanted.parts)) != (item.text, item.extra, len(item.parts)):
        return False
    return all(_matches(term, without_layout(a), without_layout(b), captures) for a, b in zip(wanted.parts, item.parts))


def _matches(term: Term, pattern: Sequence[Item], items: Sequence[Item], captures: Captures) -> bool:
    for place, wanted in enumerate(pattern):
        hole = term.hole(wanted)
        # A hole takes a whole formula only where it fills a whole slot: t in x_{t}, but not in x_{2t}.
        if hole and _is_edge(pattern, place - 1) and _is_edge(pattern, place + 1):
            stop = next((k for k in range(place, len(items)) if _is_edge(items, k)), len(items))
            fits = place < stop <= place + _LONGEST_CAPTURE and _captured(hole, list(items[place:stop]), captures)
            return fits and _matches(term, pattern[place + 1 :], items[stop:], captures)
        if place >= len(items) or not _same(term, wanted, items[place], captures):
            return False
    return len(items) == len(pattern)


def _is_edge(items: Sequence[Item], place: int) -> bool:
    return not 0 <= place < len(items) or items[place].text in (",", ";", "\\|", "\\mid", *commands.RELATIONS)


def _captured(hole: str, items: list[Item], captures: Captures) -> bool:
    earlier = captures.setdefault(hole, items)
    return written(earlier, 10_000).replace(" ", "") == written(items, 10_000).replace(" ", "")

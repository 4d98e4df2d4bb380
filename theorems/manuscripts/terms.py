"""The pieces of notation that a comment names, such as an expectation, and finding them in a formula."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from lemmata.numerics.formulas.tree import Name, Node
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import SCRIPTS, Item, names_in, texts, without_layout, written
from lemmata.theorems.manuscripts.tokens import Unclear

Captures = dict[str, list[Item]]
_LONGEST_CAPTURE = 30
# These are often written with no brackets of their own.
_OPERATOR = re.compile(r"E|\\math\w+\{(E|[tT]r)\}")


@dataclass(frozen=True, eq=False)
class NamedTerm:
    """`pattern` stands for `meaning`. The `holes`, the meaning's subscripts or arguments, match anything."""

    pattern: list[Item]
    meaning: Node
    holes: tuple[str, ...]

    @property
    def is_open_ended(self) -> bool:
        """Whether a factor after it would belong to it."""
        return any(item.text in commands.BIG_OPERATORS or item.text in commands.FUNCTIONS for item in self.pattern)

    def may_take(self, following: Item) -> bool:
        r"""Whether what follows may be under its operator: \mathbb{E}(X - \mu)^2 is most often a variance."""
        head, *rest = self.pattern
        operand = [item for item in rest if item.text not in SCRIPTS]
        if not operand or not _OPERATOR.fullmatch(written([head])):
            return False
        if len(operand) > 1 or not operand[0].is_bracket:
            is_factor = following.is_letter and not _OPERATOR.fullmatch(written([following]))
            return is_factor or following.is_bracket or following.text in ("^", "!")
        inside = texts(operand[0].inner)
        if operand[0].text == "[":
            is_closed = not {"+", "-"} & set(inside) or following.text not in ("^", "!", "[")
        else:
            is_closed = operand[0].text == "(" and set(inside[1:]) <= {"_", "'"}
        return not is_closed and (following.text in ("^", "!") or following.text == operand[0].text)

    def hole(self, item: Item) -> str | None:
        return next((name for name in item.spellings if name in self.holes), None) if item.is_letter else None

    def match(self, items: Sequence[Item], start: int) -> Captures | None:
        """What fills each hole, if the term stands at `start` and what follows it is no part of it."""
        end, captures = start + len(self.pattern), Captures()
        if end > len(items) or not all(_same(self, *pair, captures) for pair in zip(self.pattern, items[start:end])):
            return None
        following = items[end].text if end < len(items) else None
        if following in ("_", "'"):
            return None
        if self.is_open_ended and following not in (None, "+", "-", ",", *commands.RELATIONS):
            return None
        is_one_base = self.pattern[-1].is_bracket or set(texts(self.pattern[1:])) <= set(SCRIPTS)
        if following in ("^", "!") and not (is_one_base or self.may_take(items[end])):
            return None
        return captures


def make_term(pattern: list[Item], meaning: Node) -> NamedTerm:
    pattern = without_layout(pattern)
    mentioned = names_in(pattern)
    places = meaning.children[int(not hasattr(meaning, "name")) :]
    holes = tuple(node.name for node in places if isinstance(node, Name) and node.name in mentioned)
    term = NamedTerm(pattern, meaning, holes)
    loose = {"+", "-", *commands.ALL_RELATIONS, *(() if term.is_open_ended else ("/",))}
    if not pattern or loose.intersection(texts(pattern)):
        raise Unclear(f"a term is one factor, such as \\mathbb{{E}}[X], and '{written(pattern)}' is not")
    return term


def _same(term: NamedTerm, wanted: Item, item: Item, captures: Captures) -> bool:
    if hole := term.hole(wanted):
        return item.is_letter and _captured(hole, [item], captures)
    if (wanted.text, wanted.extra, len(wanted.parts)) != (item.text, item.extra, len(item.parts)):
        return False
    return all(_matches(term, without_layout(a), without_layout(b), captures) for a, b in zip(wanted.parts, item.parts))


def _matches(term: NamedTerm, pattern: Sequence[Item], items: Sequence[Item], captures: Captures) -> bool:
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

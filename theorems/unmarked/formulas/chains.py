"""A display with no comment, as chains of links with their side conditions."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from itertools import pairwise

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.displays import vagueness
from lemmata.theorems.manuscripts.dots import DOTS
from lemmata.theorems.manuscripts.items import (
    DEFINES_LEFT,
    DEFINES_RIGHT,
    PROSE,
    Item,
    signs_of,
    split,
    texts,
    written,
)
from lemmata.theorems.manuscripts.layout import statements_of
from lemmata.theorems.manuscripts.statements import Statement
from lemmata.theorems.unmarked.affine import tidied
from lemmata.theorems.unmarked.forms import names, relation
from lemmata.theorems.unmarked.formulas.mentions import Mention, read_mention
from lemmata.theorems.unmarked.formulas.parser import LooseParser
from lemmata.theorems.unmarked.formulas.respelling import with_stops_as_products
from lemmata.theorems.unmarked.prose.transcript import Math


@dataclass(frozen=True)
class Link:
    """A side that has no value is None, and `problem` then says why. `defines` is for := and its like."""

    left: Node | None
    operator: str | None
    right: Node | None
    written: str
    location: str
    problem: str | None = None
    defines: bool = False

    @property
    def relation(self) -> Node | None:
        if self.problem or not (self.left and self.operator and self.right):
            return None
        return relation(self.left, self.operator, self.right)


@dataclass
class Chain:
    """`arrow` ties it to the chain before. `whole` is what it says if it is a hypothesis, such as a membership."""

    links: list[Link]
    whole: Mention
    arrow: str | None = None
    row: int = 0
    conditions: list[Mention] = field(default_factory=list)
    reasons: list[Mention] = field(default_factory=list)
    # Words beside it that may restrict it.
    unread_words: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    last_side: Node | None = None


def chains_of(math: Math, parser: LooseParser, side_before: Node | None) -> list[Chain]:
    """`side_before` ends the display before, from which this one may go on. Raises InputError if it has no layout."""
    if math.problem:
        raise InputError(math.problem)
    is_one_formula = "\\begin{multline" in math.expanded or "\\begin{dmath" in math.expanded
    statements = statements_of(with_stops_as_products(math.items), is_one_formula)
    for statement, later in reversed(list(pairwise(statements))):
        if statement.row == later.row and not statement.conditions:
            statement.conditions = later.conditions
    return [
        _chain(statement, math, parser, None if place else side_before) for place, statement in enumerate(statements)
    ]


def _chain(statement: Statement, math: Math, parser: LooseParser, side_before: Node | None) -> Chain:
    items = statement.items
    signs = [place for place, item in enumerate(items) if item.text in commands.ALL_RELATIONS]
    sides = split(items, commands.ALL_RELATIONS)
    read = []
    for side, start, end in zip(sides, [-1, *signs], [*signs, len(items)]):
        flaw = next((flaw for place, flaw in statement.flaws.items() if start <= place < end), None)
        read.append((None, str(flaw)) if flaw else _side(parser, side))
    if not sides[0] and side_before:
        read[0] = side_before, None
    elif texts(sides[0]) == [DOTS] and signs and side_before:
        read[0] = _resumed(side_before, read[1][0], statement)
    links = [
        _link(math, items[place], sides[number : number + 2], read[number], read[number + 1])
        for number, place in enumerate(signs)
    ]
    chain = Chain(links, read_mention(parser, items), statement.arrow, statement.row, last_side=read[-1][0])
    chain.remarks = statement.remarks
    is_one_row = len(statement.rows) < 2
    for condition in [*statement.conditions, *(statement.asides if is_one_row else ())]:
        mention = read_mention(parser, condition)
        chain.conditions.append(mention)
        if mention.unread or not (mention.conditions or mention.general or mention.subjects):
            chain.unread_words.append(written(condition))
    for reason in statement.reasons:
        formulas = [part for part in split(reason, [PROSE]) if signs_of(part)]
        chain.reasons += [read_mention(parser, formula) for formula in formulas]
    chain.unread_words += [written(note) for note in statement.notes if not signs_of(note)]
    if any(item.text == PROSE and item.extra in ("or", "not") for item in items):
        chain.links = [replace(link, problem="it is one of several alternatives") for link in links]
    return chain


def _resumed(side_before: Node, following: Node | None, statement: Statement) -> tuple[Node | None, str | None]:
    """Dots often pick a chain up after an aside. One with symbols that do not recur is taken for such an aside."""
    if not (following and names(side_before) and names(side_before) <= names(following)):
        return None, "\\dots may stand for the end of the display before, or of an earlier one"
    statement.remarks.append("\\dots is taken for the last side of the display before")
    return side_before, None


def _side(parser: LooseParser, items: list[Item]) -> tuple[Node | None, str | None]:
    if not items:
        return None, "the relation has nothing on one side"
    if {"\\forall", "\\exists", *commands.ARROWS} & set(texts(items)):
        return None, "a quantifier or an arrow stands inside the relation"
    if texts(items).count("\\llbracket") != texts(items).count("\\rrbracket"):
        return None, "the relation stands inside \\llbracket … \\rrbracket"
    try:
        return tidied(parser.number(items)), None
    except InputError as error:
        return None, str(error)


def _link(
    math: Math,
    sign: Item,
    sides: list[list[Item]],
    left: tuple[Node | None, str | None],
    right: tuple[Node | None, str | None],
) -> Link:
    set_off = [replace(item, spaced=True) for item in (sign, *sides[1][:1])]
    text = written([*sides[0], *set_off, *sides[1][1:]], 400)
    vague = vagueness(sign)
    problem = (vague and f"{sign.text} {vague}") or left[1] or right[1]
    ends = (right[0], left[0]) if sign.extra == DEFINES_RIGHT else (left[0], right[0])
    defines = sign.extra in (DEFINES_LEFT, DEFINES_RIGHT)
    return Link(ends[0], commands.RELATIONS.get(sign.text), ends[1], text, f"{math.path}:{sign.line}", problem, defines)

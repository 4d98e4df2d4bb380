r"""What an inline formula or a side condition says: x, y \in [0, 1]; f : X \to Y; X_1, \dots, X_n."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Index, Name, Node, Number, Operation, Region, Relation
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.dots import DOTS, filled
from lemmata.theorems.manuscripts.items import (
    DEFINES_LEFT,
    DEFINES_RIGHT,
    GAP,
    GROUP,
    PROSE,
    Item,
    names_in,
    signs_of,
    split,
    texts,
    without_layout,
)
from lemmata.theorems.unmarked.affine import tidied
from lemmata.theorems.unmarked.facts import is_definition
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    ONE,
    Applied,
    Over,
    Property,
    Span,
    Unknown,
    head_name,
    is_atom,
    names,
    relation,
)
from lemmata.theorems.unmarked.formulas.parser import LooseParser
from lemmata.theorems.unmarked.formulas.sets import membership, read_set
from lemmata.theorems.unmarked.formulas.symbols import lone_symbol

_FILLERS = frozenset((*commands.CONDITION_WORDS, "and", "all", "any", "every", "and all", "and any", "and for all", ""))
_ASSIGNS = ("\\gets", "\\leftarrow", "\\longleftarrow")
_ARROWS = ("\\to", "\\rightarrow", "\\longrightarrow", "\\mapsto", "\\leftrightarrow")


@dataclass
class Mention:
    """`subjects` are the symbols that words nearby may describe. `unread` has the symbols of what was not read."""

    conditions: list[Node] = field(default_factory=list)
    subjects: list[Node] = field(default_factory=list)
    # Its own "for all": the names, and the conditions on them.
    general: list[str] = field(default_factory=list)
    guards: list[Node] = field(default_factory=list)
    definitions: list[Node] = field(default_factory=list)
    unread: set[str] = field(default_factory=set)
    # The formula, if it is no relation; and the set, if it may be one.
    value: Node | None = None
    where: Node | None = None

    @property
    def is_range(self) -> bool:
        """Whether it only names symbols, or confines them."""
        return bool(self.subjects) and all(map(is_range, self.conditions))

    @property
    def subject_names(self) -> list[str]:
        return [name for subject in self.subjects if (name := head_name(subject))]


def is_range(condition: Node) -> bool:
    if isinstance(condition, Over):
        return is_range(condition.args[1])
    if not isinstance(condition, Relation):
        return isinstance(condition, Property)
    return condition.operators != ("==",) and any(isinstance(side, Name | Index) for side in condition.args)


def assigned_in(parser: LooseParser, items: Sequence[Item]) -> Node | None:
    """The x of x ← … and of x = …, in a line of an algorithm."""
    left, *rest = split(items, ("=", *_ASSIGNS))
    try:
        return tidied(parser.number(left)) if left and rest else None
    except InputError:
        return None


def read_mention(parser: LooseParser, items: Sequence[Item]) -> Mention:
    mention, is_quantified = Mention(), False
    if not set(_ASSIGNS).isdisjoint(texts(items)):
        return _read_assignment(parser, items)
    try:
        for piece, opens_quantifier in _pieces(items):
            is_quantified |= opens_quantifier
            part = Mention() if is_quantified else mention
            _read_piece(parser, piece, part)
            if is_quantified and not part.is_range:
                mention.conditions += part.conditions
            elif is_quantified:
                mention.general += part.subject_names
                mention.guards += part.conditions
            mention.unread |= part.unread
    except InputError:
        return Mention(unread=names_in(items))
    return mention


def _read_assignment(parser: LooseParser, items: Sequence[Item]) -> Mention:
    """x[t + 1] ← x[t] - g[t] is a definition. x ← x - g is none."""
    mention = read_mention(parser, [Item("=", item.line) if item.text in _ASSIGNS else item for item in items])
    if mention.conditions and all(map(is_definition, mention.conditions)):
        return replace(mention, definitions=mention.conditions)
    return Mention(unread=names_in(split(items, _ASSIGNS)[0]))


def _pieces(items: Sequence[Item]) -> Iterator[tuple[list[Item], bool]]:
    """Each relation with its lists, and whether a "for all" stands before it."""
    run: list[Item] = []
    is_quantified = False
    for item in [*items, Item(GAP, 0)]:
        words = item.extra.lower().strip(" ,.:;()") if item.text == PROSE else None
        if (words is not None and words not in _FILLERS) or item.text in ("\\exists", *commands.ARROWS):
            raise InputError("the condition is in words")
        is_colon = item.text == ":" and is_quantified
        if words is None and item.text not in (GAP, "&", ";", "\\forall") and not is_colon:
            run.append(item)
            continue
        for piece in _between_commas(run):
            yield piece, is_quantified
        run = []
        is_quantified |= item.text == "\\forall" or bool(words and words.split()[-1] in ("all", "any", "every", "each"))


def _between_commas(items: list[Item]) -> list[list[Item]]:
    """'a, b > 0', '0 < p, q < 1' and 'i = 1, …, K' are each one."""
    items = without_layout(items)
    while items and items[-1].text in ".,":
        items = items[:-1]
    if len(items) == 1 and items[0].is_bracket_of("(") and signs_of(items[0].inner):
        items = items[0].inner
    pieces: list[list[Item]] = []
    for piece in filter(None, split(items)):
        signs, before = signs_of(piece), signs_of(pieces[-1]) if pieces else []
        both_ascend = len(before) == len(signs) == 1 and {*before, *signs} <= {"<", "\\le"}
        if pieces and (not before or not signs or (both_ascend and piece[0].is_letter and not pieces[-1][0].is_letter)):
            pieces[-1] += [Item(",", piece[0].line), *piece]
        else:
            pieces.append(piece)
    return pieces


def _read_piece(parser: LooseParser, items: list[Item], mention: Mention) -> None:
    kinds, signs = texts(items), signs_of(items)
    sides = split(items, commands.ALL_RELATIONS)
    arrows = [kind for kind in kinds if kind in _ARROWS]
    if arrows and ":" in kinds:
        _read_mapping(parser, items, mention)
    elif len(arrows) == 2 and all(chain := [lone_symbol(parser, part) for part in split(items, _ARROWS)]):
        mention.conditions.append(Property(tuple(filter(None, chain)), "markov_chain"))
    elif not signs and isinstance(where := read_set(parser, items), Span | Region):
        mention.where = where
    elif not signs:
        members = _members(parser, items)
        mention.subjects += [member for member, _ in members if is_atom(member) and not isinstance(member, Unknown)]
        mention.value, mention.where = members[0][0] if len(members) == 1 else None, read_set(parser, items)
    elif not all(sides):
        mention.unread |= names_in(items)
    elif signs == ["\\in"] or (signs == ["="] and DOTS in texts(sides[1]) and "," in texts(sides[1])):
        listed = sides[1] if signs == ["\\in"] else [Item("\\{", 0, parts=(sides[1],), extra="\\}")]
        _read_membership(parser, sides[0], read_set(parser, listed), mention)
    elif len(signs) == 2 and signs[0] == "=" and signs[1] == "\\in":
        _read_piece(parser, [*sides[0], items[len(sides[0])], *sides[1]], mention)
        _read_membership(parser, sides[0], read_set(parser, sides[2]), mention)
    elif signs == ["\\sim"]:
        _read_law(parser, sides, mention)
    elif [DOTS] in map(texts, sides):
        _read_ordering(parser, items, mention)
    elif set(signs) <= commands.RELATIONS.keys():
        _read_chain(parser, items, mention)
    else:
        mention.unread |= names_in(sides[0])


def _members(parser: LooseParser, items: list[Item]) -> list[tuple[Node, tuple[str, Node] | None]]:
    """The formulas of a list. One that stands for a run of them comes with its index and the set of that."""
    if items[0].is_bracket_of("(", "\\{") and set(texts(items[1:])) <= {"_", "^"}:
        inner = items[0].inner
        if DOTS in texts(inner) or (len(inner) == 2 and inner[1].text == "_" and (items[1:] or items[0].text == "\\{")):
            items = inner
    parts = [part for part in split(items) if part]
    if [DOTS] not in map(texts, parts):
        return [(tidied(parser.number(part)), None) for part in parts]
    cut = [texts(part) for part in parts].index([DOTS])
    before, after = [parser.number(part) for part in parts[:cut]], [parser.number(part) for part in parts[cut + 1 :]]
    if not before or len(after) > 1:
        raise InputError("\\dots leaves the terms to be guessed")
    if not after and isinstance(before[0], Index) and len(before[0].args) == 2:
        return [(Index((before[0].args[0], Name("i"))), ("i", ANY_SET))]
    count, loop = filled(parser, before, after[0] if after else before[-1])
    return [*[(node, None) for node in before[:-count]], (loop.args[2], (loop.variable, Span(loop.args[:2])))]


def _for_each(condition: Node, run: tuple[str, Node] | None) -> Node:
    return Over((run[1], condition), run[0], "all") if run else condition


def _read_membership(parser: LooseParser, items: list[Item], where: Node, mention: Mention) -> None:
    for member, run in _members(parser, items):
        mention.subjects.append(member)
        if isinstance(member, Unknown):
            mention.unread |= names(member)
        elif isinstance(where, Over) and where.kind in ("argmin", "argmax"):
            mention.conditions.append(relation(member, "==", where))
        else:
            mention.conditions += [_for_each(condition, run) for condition in membership(member, where)]


def _read_mapping(parser: LooseParser, items: list[Item], mention: Mention) -> None:
    cut = texts(items).index(":")
    head, rest = items[:cut], items[cut + 1 :]
    source, *targets = split(rest, _ARROWS)
    if not (head and source and len(targets) == 1 and targets[0]):
        raise InputError("this is no mapping")
    domain, target = read_set(parser, source), read_set(parser, targets[0])
    for function, run in _members(parser, head):
        mention.subjects.append(function)
        mention.conditions.append(_for_each(Property((function, domain, target), "function"), run))
        if isinstance(target, Region) and len(target.args) == 2 and "\\times" not in texts(source):
            point = "z" if "z" not in names(function) | names(target) else "z'"
            for bound in membership(Applied((function, Name(point))), target)[1:]:
                mention.conditions.append(_for_each(Over((domain, bound), point, "all"), run))


def _read_law(parser: LooseParser, sides: list[list[Item]], mention: Mention) -> None:
    for member, run in _members(parser, sides[0]):
        mention.subjects.append(member)
        mention.conditions.append(_for_each(Property((member,), "random"), run))
    mention.unread |= names_in(sides[0])


def _read_chain(parser: LooseParser, items: list[Item], mention: Mention) -> None:
    sides = [
        _members(parser, side) if _is_list(side) else [(tidied(parser.number(side)), None)]
        for side in split(items, commands.ALL_RELATIONS)
    ]
    signs = [item for item in items if item.text in commands.ALL_RELATIONS]
    if sum(len(side) > 1 for side in sides) > 1 or any(
        sign.extra not in ("", DEFINES_LEFT, DEFINES_RIGHT) for sign in signs
    ):
        raise InputError("this relation may mean something else")
    for sign, (lefts, rights) in zip(signs, pairwise(sides)):
        for (left, left_run), (right, right_run) in [(left, right) for left in lefts for right in rights]:
            left, right = (right, left) if sign.extra == DEFINES_RIGHT else (left, right)
            link = relation(left, commands.RELATIONS[sign.text], right)
            mention.conditions.append(_for_each(link, left_run or right_run))
            if sign.extra:
                mention.definitions.append(link)
    middle = sides[1] if len(sides) > 2 or isinstance(sides[0][0][0], Number) else sides[0]
    mention.subjects += [member for member, _ in middle if isinstance(member, Name | Index)]


def _read_ordering(parser: LooseParser, items: list[Item], mention: Mention) -> None:
    """x[1] ≤ … ≤ x[n], and whatever stands before and after it."""
    cut, signs = texts(items).index(DOTS), set(signs_of(items))
    before, after = items[: max(0, cut - 1)], items[cut + 2 :]
    if not (before and after and signs <= commands.RELATIONS.keys() and items[cut - 1].text == items[cut + 1].text):
        raise InputError("\\dots leaves the terms to be guessed")
    first = parser.number(split(before, commands.ALL_RELATIONS)[-1])
    last = parser.number(split(after, commands.ALL_RELATIONS)[0])
    if not (isinstance(first, Index) and isinstance(last, Index) and first.args[:-1] == last.args[:-1]):
        raise InputError("the terms round \\dots are of no one sequence")
    if "i" in names(last) or names(first.args[-1]):
        raise InputError("the terms round \\dots do not count up from a number")
    term, following = [Index((*first.args[:-1], index)) for index in (Name("i"), Operation((Name("i"), ONE), "+"))]
    span = Span((first.args[-1], tidied(Operation((last.args[-1], ONE), "-"))))
    link = relation(term, commands.RELATIONS[items[cut - 1].text], following)
    mention.conditions.append(_for_each(link, ("i", span)))
    for rest in filter(signs_of, (before, after)):
        _read_piece(parser, rest, mention)


def _is_list(side: list[Item]) -> bool:
    if "," in texts(side) and not all(
        part and (part[0].is_letter or part[0].text in (DOTS, GROUP)) for part in split(side)
    ):
        raise InputError("this is no list of symbols")
    return "," in texts(side)

r"""Events, and the means, probabilities, indicators and entropies of undeclared symbols."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lemmata.numerics.formulas.tree import Array, Call, Grouped, Name, Node, Operation, Region, Relation, number
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.dots import DOTS
from lemmata.theorems.manuscripts.items import (
    GROUP,
    PROSE,
    WORD,
    Item,
    descendants,
    names_in,
    signs_of,
    split,
    texts,
    without_layout,
    written,
)
from lemmata.theorems.manuscripts.operators import WrittenMean, mean_ahead, take_information, take_mean
from lemmata.theorems.manuscripts.tokens import Unclear
from lemmata.theorems.unmarked.forms import EVENT, RUN, Applied, Mean, Unknown, is_member, joined, names, shown
from lemmata.theorems.unmarked.formulas.binders import COUNTERS, binding, nested, over, read_indices, variable_in
from lemmata.theorems.unmarked.formulas.sets import bounds, read_set
from lemmata.theorems.unmarked.formulas.unknowns import unknown

if TYPE_CHECKING:
    from lemmata.theorems.unmarked.formulas.parser import LooseParser

_CONNECTIVES = {"\\cup": "or", "\\vee": "or", "or": "or", "\\cap": "and", "\\wedge": "and", "and": "and", ",": "and"}
_QUANTIFIERS = {"\\exists": "any", "\\bigcup": "any", "\\forall": "all", "\\bigcap": "all"}
_QUANTIFIERS |= {"\\cup": "any", "\\cap": "all"}
_COMPLEMENTS = ("c", "C", "\\complement", "\\mathrm{c}")
_INDICATORS = ("\\mathbf{1}", "\\mathbb{1}", "\\mathbb{I}", "\\mathbf{I}", "\\mathrm{1}")


def read_condition(parser: LooseParser, items: Sequence[Item]) -> Node:
    """What is not read is an event of its own."""
    items = without_layout(items)
    while len(items) == 1 and (items[0].is_bracket_of("\\{", "(", "[") or items[0].text == GROUP) and items[0].inner:
        items = without_layout(items[0].inner)
    try:
        return _condition(parser, items)
    except Unclear:
        return Call((unknown(parser, items),), EVENT)


def _condition(parser: LooseParser, items: list[Item]) -> Node:
    kinds = [item.extra if item.text == PROSE else item.text for item in items]
    if not items:
        raise parser.unclear("a condition is missing")
    if kinds[0] in _QUANTIFIERS:
        return _quantified(parser, items)
    connectives = {_CONNECTIVES[kind] for kind in kinds if kind in _CONNECTIVES}
    if connectives:
        parts = split([Item(",", 0) if kind in _CONNECTIVES else item for kind, item in zip(kinds, items)])
        is_list = "," in kinds and any(map(signs_of, parts)) and not all(map(signs_of, parts))
        are_numbers = {"\\wedge", "\\vee"} & set(kinds) and not all(map(signs_of, parts))
        if len(connectives) > 1 or is_list or {"\\forall", DOTS} & set(kinds) or not all(parts):
            raise parser.unclear("the parts of this event may be grouped in two ways")
        if not are_numbers:
            return joined(connectives.pop(), [read_condition(parser, part) for part in parts])
    if {PROSE, ":", "\\forall", "\\exists", *commands.ARROWS} & set(texts(items)):
        raise parser.unclear("this event is in words")
    sides, signs = split(items, commands.ALL_RELATIONS), signs_of(items)
    if not signs:
        return _named_event(parser, items)
    if signs == ["\\in"]:
        return _membership(parser.number(sides[0]), read_set(parser, sides[1]))
    if signs == ["\\notin"]:
        return Operation((read_condition(parser, [*sides[0], Item("\\in", 0), *sides[1]]),), "not")
    if not set(signs) <= commands.RELATIONS.keys():
        raise parser.unclear("this relation is not read")
    return Relation(tuple(map(parser.number, sides)), tuple(commands.RELATIONS[sign] for sign in signs))


def _membership(member: Node, where: Node) -> Node:
    limits = bounds(member, where) if isinstance(where, Region) and len(where.args) == 2 else []
    return joined("and", limits) if limits else is_member(member, where)


def _named_event(parser: LooseParser, items: list[Item]) -> Node:
    is_complement = items[-1].text == "^" and written(items[-1].inner) in _COMPLEMENTS
    if is_complement or items[0].text in ("\\neg", "\\lnot"):
        return Operation((read_condition(parser, items[:-1] if is_complement else items[1:]),), "not")
    return Call((parser.number(items),), EVENT)


def _quantified(parser: LooseParser, items: list[Item]) -> Node:
    kinds = texts(items)
    if kinds[0] in ("\\exists", "\\forall"):
        cut = _end_of_quantifier(items)
        is_followed_by_another = kinds[cut : cut + 1] in (["\\exists"], ["\\forall"])
        below, above, body = items[1:cut], [], items[cut if is_followed_by_another else cut + 1 :]
    else:
        scripts = {item.text: item.inner for item in items[1:3] if item.text in ("_", "^")}
        below, above, body = scripts.get("_", []), scripts.get("^", []), items[1 + len(scripts) :]
    if not body or {"\\cup", "\\cap"} & set(texts(body)):
        raise parser.unclear("it is not clear how far the quantifier reaches")
    indices = read_indices(parser, below, above, counts=False)
    with binding(parser, list(indices.sets)):
        return nested(parser, _QUANTIFIERS[kinds[0]], indices, read_condition(parser, body))


def _end_of_quantifier(items: list[Item]) -> int:
    """At a colon, words or the next quantifier; or else at the comma after its range, or after its last letter."""
    kinds = texts(items)
    ends = [place for place, kind in enumerate(kinds) if place and kind in (":", PROSE, "\\exists", "\\forall")]
    commas = [place for place, kind in enumerate(kinds) if kind == ","]
    if ends and kinds[ends[0]] in (":", PROSE):
        return ends[0]
    if ends:
        is_only_a_range = "," not in kinds[: ends[0] - 1]
        return ends[0] if is_only_a_range else len(items)
    return next((place for place in commas if signs_of(items[:place])), commas[-1] if commas else len(items))


def read_chance(parser: LooseParser) -> Node | None:
    if square := _squared_mean(parser):
        return square
    if mean := _under_a_law_above(parser) or take_mean(parser):
        return _mean(parser, mean)
    return _indicator(parser) or _information(parser)


def _squared_mean(parser: LooseParser) -> Node | None:
    """E²[X] is the square of E[X]."""
    script, bracket = parser.peek(1), parser.peek(2)
    if not (script and bracket and script.text == "^" and texts(script.inner) == ["2"]):
        return None
    if not bracket.is_bracket_of("(", "[") or mean_ahead(parser) != ("E", 1):
        return None
    letter = parser.items[parser.place]
    if letter.text == "E" and bracket.text == "(":
        return None  # It may be any function.
    parser.place += 3
    parser.reading.remarks["E^2[…] is read as the square of the mean"] = None
    return Operation((parser.number([letter, bracket]), number(2)), "^")


def _under_a_law_above(parser: LooseParser) -> WrittenMean | None:
    r"""In \mathbb{E}^\pi, the superscript names a law, as a subscript would. A number or a counter may be a power."""
    start = parser.place
    above = start + (2 if texts(parser.items[start + 1 : start + 2]) == ["_"] else 1)
    if texts(parser.items[above : above + 1]) != ["^"] or parser.items[start].text not in ("\\mathbb", "\\Pr"):
        return None
    script = parser.items[above]
    if all(name in COUNTERS or name in ("p", "q", "N", "T") for name in names_in(script.inner)):
        return None
    plain = parser.inside([*parser.items[start:above], *parser.items[above + 1 :]])
    if (mean := take_mean(plain)) is None:
        return None
    parser.place += plain.place + 1
    return mean._replace(below=[*mean.below, Item(",", 0), script])


def _mean(parser: LooseParser, mean: WrittenMean) -> Node:
    draws = _draws(parser, mean.below)
    with binding(parser, list(draws)):
        body = _body(parser, mean)
        given = _given(parser, mean.given)
    if not given and mean.kind in ("E", "P") and not names(body).isdisjoint(",".join(draws).split(",")):
        body = Call((body,), "indicator") if mean.kind == "P" else body
        for variable, law in reversed(draws.items()):
            body = over("E", variable, law, body)
        return body
    subscript = [Array(tuple(parser.entry(part) for part in split(mean.below) if part))] if mean.below else []
    return Mean((body, *subscript, *given), mean.kind, bool(subscript))


def _body(parser: LooseParser, mean: WrittenMean) -> Node:
    if mean.body is None:
        return parser.term(ends_at_a_mean=True)
    if mean.kind == "Cov":
        return Array(tuple(map(parser.number, split(mean.body))))
    return read_condition(parser, mean.body) if mean.kind == "P" else parser.number(mean.body)


def _given(parser: LooseParser, items: list[Item]) -> list[Node]:
    parts = [part for part in split(items) if part]
    if [DOTS] in map(texts, parts):
        return [read_condition(parser, items) if signs_of(items) else unknown(parser, items)]
    return [read_condition(parser, part) if _is_an_event(part) else parser.number(part) for part in parts]


def _is_an_event(items: list[Item]) -> bool:
    is_complement = items[-1].text == "^" and written(items[-1].inner) in _COMPLEMENTS
    is_braced = len(items) == 1 and items[0].is_bracket_of("\\{") and signs_of(items[0].inner)
    return bool(signs_of(items) or is_complement or is_braced or {"\\cap", "\\cup", "\\neg"} & set(texts(items)))


def _draws(parser: LooseParser, below: list[Item]) -> dict[str, Node]:
    r"""Each x \sim P of a subscript, if that is all there is."""
    draws: dict[str, Node] = {}
    for piece in split(below) if below else ():
        sides = split(piece, ["\\sim"])
        variable = variable_in(parser, sides[0]) if len(sides) == 2 and sides[1] else None
        if variable is None:
            return {}
        draws[variable] = parser.number(sides[1])
    return draws


def _indicator(parser: LooseParser) -> Node | None:
    item, event = parser.items[parser.place], parser.peek(1)
    if not (event and (event.text == "_" or event.is_bracket_of("(", "[", "\\{"))):
        return None
    glyph = written([item]).replace(" ", "")
    has_relation = signs_of(event.inner) or (len(event.inner) == 1 and event.inner[0].is_bracket)
    is_certain = glyph in ("\\mathbb{1}", "\\mathbb{I}") and not (event.text == "_" and written(event.inner).islower())
    if not (is_certain or (has_relation and (glyph in _INDICATORS or glyph in ("I", "\\mathrm{I}")))):
        return None
    parser.place += 2
    if event.text == "_" and parser.at("("):
        if signs_of(descendants(event.inner)):
            parser.take()
            return unknown(parser, parser.items[parser.place - 3 : parser.place])
        return Call((_membership(parser.number(parser.take().inner), read_set(parser, event.inner)),), "indicator")
    return Call((read_condition(parser, event.inner),), "indicator")


def _information(parser: LooseParser) -> Node | None:
    """H(p) of a law and H(t) of a matrix look the same, so entropy is read only of capitals."""
    start = parser.place
    if (information := take_information(parser)) is None:
        return None
    letter, groups, given = information
    values = [part for part in given if signs_of(part) == ["="]]
    symbols = [_listed_variables(parser, group) for group in [*groups, [one for one in given if one not in values]]]
    if None in [symbol for group in symbols for symbol in group] or (values and [DOTS] in map(texts, given)):
        parser.place = start
        return None
    if values:
        *variables, conditions = [list(filter(None, group)) for group in symbols]
        return _at_values(letter, variables, [*conditions, *[unknown(parser, value) for value in values]])
    args = tuple(symbol for group in symbols for symbol in group if symbol)
    nats, base = Grouped(args, letter, tuple(map(len, symbols[:-1]))), parser.setting.log_base
    return nats if base is None else Operation((nats, Call((base,), "log")), "/")


def _at_values(letter: str, groups: list[list[Node]], conditions: list[Node]) -> Node:
    """H(X | Y = y, Z) is an unknown, the same in any order of its conditions."""
    args: list[Node] = []
    separators: list[str] = []
    for opener, group in zip([*[";"] * len(groups), "|"], [*groups, conditions]):
        args += sorted(group, key=shown)
        separators += [opener, *[","] * (len(group) - 1)]
    return Applied((Name(letter), *args), tuple(separators[1:]))


def _listed_variables(parser: LooseParser, group: list[list[Item]]) -> list[Node | None]:
    """X_1, …, X_n is one variable."""
    symbols: list[Node | None] = []
    follows_dots = False
    for items in group:
        if texts(items) == [DOTS]:
            follows_dots = True
            continue
        more: list[Node | None] = [None] if DOTS in texts(items) else _variables(parser, items)
        if follows_dots:
            first = symbols.pop() if symbols else None
            more[0] = first and more[0] and Unknown((first, more[0]), RUN)
        symbols += more
        follows_dots = False
    return [None] if follows_dots else symbols


def _variables(parser: LooseParser, items: list[Item]) -> list[Node | None]:
    """XY is the pair."""
    starts = [place for place, item in enumerate(items) if item.is_letter]
    parts = [items[start:end] for start, end in zip(starts, [*starts[1:], len(items)])]
    return [
        parser.number(part) if _is_capital(part[0]) and set(texts(part[1:])) <= {"_", "^", "'"} else None
        for part in parts
    ]


def _is_capital(item: Item) -> bool:
    return (
        item.text != WORD
        and bool(item.spellings)
        and item.spellings[0][0].isupper()
        and item.spellings[0][0] not in "PQ"
    )

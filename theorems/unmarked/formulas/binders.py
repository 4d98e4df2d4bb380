r"""Sums, extrema, integrals and limits over undeclared symbols: what they bind, and how far they reach."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from lemmata.numerics.formulas.tree import (
    Binder,
    Call,
    Index,
    Limit,
    Name,
    Node,
    Operation,
    Region,
    number,
    substitute,
    walk,
)
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.dots import DOTS, filled
from lemmata.theorems.manuscripts.items import (
    GROUP,
    PROSE,
    ROW,
    WORD,
    Item,
    descendants,
    names_in,
    signs_of,
    split,
    texts,
)
from lemmata.theorems.manuscripts.operators import take_limit
from lemmata.theorems.manuscripts.tokens import Unclear
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.forms import ANY_SET, ONE, OTHER_NORM, Over, Span, Unknown, joined, names
from lemmata.theorems.unmarked.formulas.sets import INFINITY, MINUS_INFINITY, read_set
from lemmata.theorems.unmarked.formulas.symbols import lone_symbol, plain_name
from lemmata.theorems.unmarked.formulas.unknowns import unknown

if TYPE_CHECKING:
    from lemmata.theorems.unmarked.formulas.parser import LooseParser

COUNTERS = frozenset(("i", "j", "k", "l", "m", "n", "r", "s", "t", "ell", "tau"))
_MAY_BE_REAL = ("r", "s", "t", "tau")
_KINDS = {"\\sup": "max", "\\inf": "min"}
# Under a sum, i < j may run over both letters.
_PAIRS = (["i", "j"], ["j", "k"], ["k", "l"], ["k", "ell"], ["i", "k"])


class Indices(NamedTuple):
    """Each variable with its set, outermost first; and the conditions on them, which are not yet read."""

    sets: dict[str, Node]
    tests: list[list[Item]]
    # Then a variable i stands for all of i_1, …, i_K.
    are_tuples: bool = False

    @property
    def letters(self) -> set[str]:
        return {letter for variable in self.sets for letter in variable.split(",")}


@contextmanager
def binding(parser: LooseParser, variables: Sequence[str]) -> Iterator[None]:
    letters = [letter for variable in variables for letter in variable.split(",")]
    outer, parser.bound = parser.bound, {**parser.bound, **dict.fromkeys(letters, 0)}
    try:
        yield
    finally:
        parser.bound = outer


def nested(parser: LooseParser, kind: str, indices: Indices, body: Node) -> Node:
    """To be called while the indices are bound."""
    tests = [joined("and", map(parser.formula, indices.tests))] if indices.tests else []
    for variable, where in reversed(indices.sets.items()):
        body, tests = over(kind, variable, where, body, *tests), []
    return body


def over(kind: str, variable: str, where: Node, *inner: Node) -> Node:
    """A variable "x,y" is a pair. It becomes one variable z, with x[z] and y[z] for its parts."""
    if "," not in variable:
        return Over((where, *inner), variable, kind)
    whole = "_".join(variable.replace("'", "").split(",")) + "'" * variable.count("'")
    parts: dict[str, Node] = {}
    for place, letter in enumerate(variable.split(","), 1):
        # v is another part of (u, v) than of (v, w). The parts of a draw keep their letters throughout.
        position = () if kind == "E" else (number(place),)
        parts[letter] = Index((Name(letter.rstrip("'")), *position, Name(whole)))
    return Over((where, *[substitute(part, parts) for part in inner]), whole, kind)


def variable_in(parser: LooseParser, items: Sequence[Item]) -> str | None:
    """The name of one symbol, or the names of a tuple with commas between them."""
    is_tuple = len(items) == 1 and items[0].is_bracket_of("(") and "," in texts(items[0].inner)
    symbols = [lone_symbol(parser, part) for part in (split(items[0].inner) if is_tuple else [items])]
    name = ",".join(plain_name(symbol) if symbol else "?" for symbol in symbols)
    return None if "?" in name else name


def read_big_operator(parser: LooseParser) -> Node:
    before, command = parser.items[: parser.place], parser.take().text
    if command == "\\arg" and parser.at("\\max", "\\min"):
        command += parser.take().text[1:]
    kind = _KINDS.get(command, command[1:])
    if kind not in ("sum", "prod", "max", "min", "argmax", "argmin"):
        raise parser.unclear(f"{command} is not read")
    below, above = (parser.take().inner if parser.at(script) else [] for script in "_^")
    if not below:
        return _of_list(parser, kind)
    is_a_total = kind in ("sum", "prod")
    try:
        indices = read_indices(parser, below, above, counts=is_a_total)
    except Unclear:
        if not is_a_total:
            raise
        indices = _of_an_unread_set(parser, below, above)
    may_reach_on = not is_a_total or (kind == "sum" and _is_only_binder(parser, before, indices.letters))
    with binding(parser, list(indices.sets)):
        node = _with_body(parser, kind, indices, may_reach_on)
    if indices.are_tuples and _has_another_part(node, indices.letters):
        raise parser.unclear("a part of the tuple may stand under another name")
    parser.loose_indices |= indices.letters - parser.bound.keys()
    return node


def _of_an_unread_set(parser: LooseParser, below: list[Item], above: list[Item]) -> Indices:
    r"""{w : …}, (i_1, …, i_K) or (x^n, y^n) \in A. The same scripts give the same set."""
    where = unknown(parser, [*below, Item("^", 0, parts=(above,))] if above else below)
    if len(below) == 1 and below[0].is_bracket_of("\\{"):
        head, *tests = split(below[0].inner, (":", "\\mid", "|"))
        if not tests:
            raise parser.unclear("no index is named")
        variable = _variable(parser, split(head, ["\\in"])[0])
        return Indices({variable: _without_letters(where, variable.split(","))}, [])
    members, *sets = split(below, ["\\in"])
    if len(members) == 1 and members[0].is_bracket_of("("):
        members = members[0].inner
    symbols = [part for part in split(members) if texts(part) != [DOTS]]
    are_symbols = all(part and part[0].is_letter and set(texts(part[1:])) <= {"_", "^"} for part in symbols)
    has_more = any(signs_of(part) or "," in texts(part) for part in sets) or len(sets) > 1
    if not (symbols and are_symbols and all(part[0].spellings for part in symbols)) or has_more:
        raise parser.unclear("it is not clear which letters are bound")
    letters = list(dict.fromkeys(part[0].spellings[0] for part in symbols))
    if any(_is_of(name, letter) for name in parser.bound for letter in letters):
        raise parser.unclear("an outer operator binds a part of the same tuple")
    return Indices({",".join(letters): _without_letters(where, letters)}, [], are_tuples=True)


def _without_letters(where: Node, letters: Sequence[str]) -> Node:
    """A set does not depend on the letters that run over it."""
    return substitute(where, {letter: Unknown((), letter) for letter in letters})


def _is_of(name: str, letter: str) -> bool:
    return name == letter or name.startswith(f"{letter}_")


def _has_another_part(total: Node, letters: set[str]) -> bool:
    """Whether an inner operator binds x_n, or x* occurs, where x is the tuple."""
    inner = {node.variable for node in walk(total) if isinstance(node, Binder) and node is not total}
    return any(_is_of(name, letter) for name in inner | (names(total) - letters) for letter in letters)


def _is_only_binder(parser: LooseParser, before: Sequence[Item], letters: set[str]) -> bool:
    """Whether nothing before a sum gives its index another meaning, or would act on the later terms too."""
    last_term = split(before, ["+", "-"])[-1] if before else []
    if any(text in commands.FUNCTIONS or text == "/" for text in texts(last_term)):
        return False
    signs = [text for text in texts(before) if text in ("+", "-")]
    free = [term for term in split(before, ["+", "-"]) if set(commands.BIG_OPERATORS).isdisjoint(texts(term))]
    return signs[-1:] != ["-"] and letters.isdisjoint(
        [*parser.bound, *[name for term in free for name in names_in(term)]]
    )


def _with_body(parser: LooseParser, kind: str, indices: Indices, may_reach_on: bool) -> Node:
    factors: list[Node] = []
    body = parser.term(factors)
    variables = indices.letters
    if may_reach_on and (end := _end_of_terms_with(parser, variables, kind)):
        # Nothing else binds the variable, so the terms that have it belong to the body.
        rest = parser.number([Item("0", 0), *parser.items[parser.place : end]])
        if isinstance(rest, Operation) and rest.args[-1] == body:
            raise parser.unclear("the same term follows, so its variable may also be free")
        parser.place = end
        return nested(parser, kind, indices, _with_first_term(rest, body))
    if kind == "sum" or variables & names(factors[-1]) or not variables & names(body):
        return nested(parser, kind, indices, body)
    last = max(place for place, factor in enumerate(factors) if variables & names(factor))
    inside, outside = factors[: last + 1], factors[last + 1 :]
    if kind == "prod":
        # A product that takes the same letter anew is not within this one.
        is_outside = isinstance(outside[0], Over) and outside[0].kind == "prod" and outside[0].variable in variables
    else:
        is_outside = all(map(_is_a_size, outside))
    if not is_outside or body != joined("*", factors):
        raise parser.unclear("a factor may be inside or outside")
    return joined("*", [nested(parser, kind, indices, joined("*", inside)), *outside])


def _with_first_term(terms: Node, first: Node) -> Node:
    if isinstance(terms, Operation) and terms.operator in "+-":
        return Operation((_with_first_term(terms.args[0], first), terms.args[1]), terms.operator)
    if names(terms):
        raise Unclear("the terms of an extremum are not read")
    return first


def _end_of_terms_with(parser: LooseParser, variables: set[str], kind: str) -> int | None:
    """The end of the last of the following terms that has one of the variables, before any other big operator."""
    end, has_variable = None, False
    operators = commands.BIG_OPERATORS if kind == "sum" else ("\\sup", "\\inf", "\\max", "\\min")
    for place in range(parser.place, len(parser.items) + 1):
        item = parser.items[place] if place < len(parser.items) else None
        if item is None or item.text in ("+", "-", ",", *commands.ALL_RELATIONS):
            end, has_variable = place if has_variable else end, False
            if item is None or item.text not in "+-":
                break
        elif any(inner.text in operators for inner in descendants([item])):
            break
        else:
            has_variable |= bool(variables & names_in([item]))
    return end


def _is_a_size(node: Node) -> bool:
    """Then it may be taken out of an extremum."""
    if isinstance(node, Over):
        return node.kind in ("sum", "max") and _is_a_size(node.args[1])
    if isinstance(node, Operation):
        return node.operator == "^" and _is_a_size(node.args[0])
    return isinstance(node, Call) and node.name in ("abs", "norm", "frobenius", "sqrt", OTHER_NORM)


def _of_list(parser: LooseParser, kind: str) -> Node:
    bracket = parser.peek()
    while bracket and bracket.text == GROUP and len(bracket.inner) == 1:
        bracket = bracket.inner[0]
    parts = split(bracket.inner) if bracket and bracket.parts else []
    if kind not in ("max", "min") or len(parts) < 2 or any(map(signs_of, parts)):
        raise parser.unclear(f"\\{kind} does not say what it runs over")
    parser.take()
    if [DOTS] not in map(texts, parts):
        return Call(tuple(map(parser.number, parts)), kind)
    count, loop = filled(parser, [parser.number(part) for part in parts[:-2]], parser.number(parts[-1]))
    if count != len(parts) - 2:
        raise parser.unclear("\\dots leaves the terms to be guessed")
    return Over((Span(loop.args[:2]), loop.args[2]), loop.variable, kind)


def read_indices(parser: LooseParser, below: list[Item], above: list[Item], counts: bool) -> Indices:
    """With `counts`, as under a sum, a variable between two ends is an integer."""
    if texts(below) == ["\\substack"]:
        below = [Item(",", item.line) if item.text == ROW else item for item in below[0].inner]
    below = [Item(":", item.line) if _says_such_that(item) else item for item in below]
    if signs_of(above) == ["="]:
        above = split(above, ["="])[1]
    head, *tests = split(below, (":", ";", "\\mid"))
    indices, waiting = Indices({}, [test for test in tests if test]), []
    for piece in filter(None, [head] if DOTS in texts(head) else split(head)):
        with binding(parser, list(indices.sets)):
            if not signs_of(piece):
                waiting.append(_variable(parser, piece))
            elif waiting and set(waiting) <= names_in(piece):
                indices.tests.append(piece)
            elif ranged := _ranged(parser, piece, above, counts, indices):
                indices.sets.update(dict.fromkeys([*waiting, *ranged[0]], ranged[1]))
                waiting = []
            else:
                indices.tests.append(piece)
    indices.sets.update(dict.fromkeys(waiting, Span((ONE, parser.number(above))) if above else ANY_SET))
    if not indices.sets:
        raise parser.unclear("no index is named")
    return indices


def _says_such_that(item: Item) -> bool:
    return item.text == PROSE and re.sub(r"\\xspace|\W", "", item.extra) in ("st", "suchthat")


def _variable(parser: LooseParser, items: Sequence[Item]) -> str:
    variable = variable_in(parser, items)
    if variable is None:
        raise parser.unclear("this is no index")
    return variable


def _ranged(
    parser: LooseParser, piece: list[Item], above: list[Item], counts: bool, indices: Indices
) -> tuple[list[str], Node] | None:
    """The variables that a relation under an operator brings in, and their set. None if it is only a test."""
    sides, signs = split(piece, commands.ALL_RELATIONS), signs_of(piece)
    lone = [variable_in(parser, side) for side in sides]
    if len(sides) == 4 and lone[1] and lone[2] and signs[0] == signs[2] == "\\le":
        indices.tests.append([*sides[1], Item(signs[1], 0), *sides[2]])
        return [lone[1], lone[2]], Span((parser.number(sides[0]), parser.number(sides[3])))
    place = len(sides) // 3
    if len(sides) == 2 and lone[0] in parser.bound and lone[1] and lone[1] not in parser.bound and signs != ["="]:
        place = int(signs != ["\\in"])
    variable = lone[place]
    if variable in indices.sets or (indices.sets and variable is None):
        return None
    if variable is None:
        return _under_a_condition(parser, piece)
    if signs == ["\\in"]:
        return [variable], read_set(parser, sides[1])
    if signs == ["="]:
        if DOTS in texts(piece):
            return [variable], read_set(parser, [Item("\\{", 0, parts=(sides[1],), extra="\\}")])
        return [variable], Span((parser.number(sides[1]), parser.number(above)))
    is_pair = lone in _PAIRS and parser.bound.keys().isdisjoint(lone)
    if signs in (["\\ne"], ["\\notin"]) or is_pair:
        indices.tests.append(piece)
        return [name for name in lone if name] if is_pair else [variable], Span(
            (ONE, parser.number(above))
        ) if above else ANY_SET
    return [variable], _between(
        parser, sides, signs, place, above, counts or _is_counter(parser, variable, sides, place)
    )


def _is_counter(parser: LooseParser, variable: str, sides: list[list[Item]], place: int) -> bool:
    """t > 0 under an infimum is real. So is 0 ≤ t ≤ T, unless t is a subscript."""
    is_limited = len(sides) == 3 or (place == 0 and any(item.is_letter for item in sides[1]))
    if variable not in COUNTERS or not is_limited:
        return False
    subscripts = [item.inner for item in descendants(parser.items[parser.place :]) if item.text == "_"]
    starts_at_one = texts(sides[0]) == ["1"] and bool(names_in(sides[-1]))
    return variable not in _MAY_BE_REAL or starts_at_one or any(variable in names_in(part) for part in subscripts)


def _between(
    parser: LooseParser, sides: list[list[Item]], signs: list[str], place: int, above: list[Item], counts: bool
) -> Node:
    if set(signs) <= {">", "\\ge"}:
        sides, signs, place = sides[::-1], signs[::-1], len(signs) - place
    elif not set(signs) <= {"<", "\\le"} or len(sides) > 3:
        raise parser.unclear("this is no range")
    low, high = parser.number(sides[0]) if place else None, parser.number(sides[-1]) if place < len(signs) else None
    low_open, high_open = bool(low) and signs[0] in "<>", bool(high) and signs[-1] in "<>"
    if not counts:
        return Region(
            (low or MINUS_INFINITY, high or INFINITY), bool(low) and not low_open, bool(high) and not high_open
        )
    if low is None:
        parser.reading.remarks["an index with no lower end starts at 1"] = None
    high = high or (parser.number(above) if above else INFINITY)
    return Span(((affine(low or ONE) + low_open).node, (affine(high) + -high_open).node))


def _under_a_condition(parser: LooseParser, piece: list[Item]) -> tuple[list[str], Node]:
    """As in ‖w‖ ≤ B. The variable is the one letter on the left."""
    left = split(piece, commands.ALL_RELATIONS)[0]
    letters = [item for item in left if item.is_letter] or [item for item in descendants(left[:1]) if item.is_letter]
    if len(letters) != 1 or letters[0].text == WORD or not letters[0].spellings or "'" in texts(descendants(left)):
        raise parser.unclear("it is not clear which letter is bound")
    variable = letters[0].spellings[0]
    blank = Item("\\cdot", 0)
    return [variable], unknown(parser, _replaced(piece, letters[0], blank))


def _replaced(items: Sequence[Item], old: Item, new: Item) -> list[Item]:
    return [
        new
        if item is old
        else Item(item.text, item.line, False, tuple(_replaced(part, old, new) for part in item.parts), item.extra)
        for item in items
    ]


def read_limit(parser: LooseParser) -> Node:
    limit = take_limit(parser)
    variable = _variable(parser, limit.variable)
    with binding(parser, [variable]):
        body = parser.term()
    if variable not in names(body):
        raise parser.unclear("the limit's variable is hidden")
    parser.loose_indices.add(variable)
    return Limit((parser.number(limit.point), body), variable, limit.side)

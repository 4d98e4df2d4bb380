"""Side conditions in LaTeX. One on a name that has no range yet gives it its range."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lemmata.numerics.formulas.declarations import Definition, Interval, Simplex, Variable
from lemmata.numerics.formulas.parse import INFINITE_ENDS, NO_HIGH_END
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, Relation, number
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.definitions import definitions_in, with_definition
from lemmata.theorems.manuscripts.expressions import Parser
from lemmata.theorems.manuscripts.items import GAP, PROSE, Item, signs_of, split, texts, without_layout, written
from lemmata.theorems.manuscripts.logic import is_condition
from lemmata.theorems.manuscripts.names import lone_name
from lemmata.theorems.manuscripts.quantifiers import Force, remark_on_limits, widened, without_implied_ends
from lemmata.theorems.manuscripts.sets import REALS, read_range
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.tokens import Unclear

_FILLERS = frozenset((*commands.CONDITION_WORDS, "and", "and all", "and for", "and for all", "all", "any", "every"))
_INTEGERS = ("integer", "integers")


@dataclass(frozen=True)
class _Piece:
    """One condition. `is_worded` unless only a space or a comma ties it to the claim."""

    items: list[Item]
    force: Force = Force.FOR
    integer: bool = False
    is_worded: bool = False
    is_real: bool = False


@dataclass
class Stated:
    """For conditions that a display states: its comment's setting, its ranges, and those that no word announced."""

    comment: Setting
    bare_force: Force = Force.FOR
    ranges: list[Variable] = field(default_factory=list)
    unworded: list[tuple[list[Item], frozenset[str]]] = field(default_factory=list)


def with_conditions(
    setting: Setting, items: Sequence[Item], reading: Reading, redeclare: bool = False, stated: Stated | None = None
) -> Setting:
    """With `redeclare`, a range replaces an earlier one. Otherwise it narrows it, or with `stated` may widen it."""
    pending = _pieces(items, _Piece([], stated.bare_force if stated else Force.FOR))
    # A condition may use a name that a later one declares.
    while pending:
        failures = []
        for piece in pending:
            try:
                setting = _with_condition(setting, piece, reading, redeclare, stated)
            except Unclear as error:
                failures.append((piece, error))
        if len(failures) == len(pending):
            raise failures[0][1]
        pending = [piece for piece, _ in failures]
    return setting


def _pieces(items: Sequence[Item], manner: _Piece) -> list[_Piece]:
    """One for each condition. 'a, b > 0', '0 < p, q < 1' and 'i = 1, …, K' are each one."""
    pieces: list[_Piece] = []
    current: list[Item] = []
    for item in items:
        words = item.extra.lower().strip(" ,.:;()") if item.text == PROSE else None
        if words is not None and words != "or":
            counted = words.rpartition(" ")[2] in _INTEGERS
            real = re.search(r" (reals?|real numbers?)$", words)
            words = words.rpartition(" ")[0] if counted else words[: real.start() if real else None]
            if words not in (*_FILLERS, ""):
                raise Unclear(
                    f"the condition '{written(items)}' is in words; put it in the comment, or assume the step",
                    item.line,
                )
            pieces += _between_commas(current, manner)
            manner = replace(manner, integer=manner.integer or counted, is_real=bool(real))
            if words not in ("", "and"):
                manner = replace(manner, force=_force(words), is_worded=True)
            current = []
        elif item.text in (GAP, "&", ";", ":", "\\forall") and not signs_of(current[-1:]):
            pieces += _between_commas(current, manner)
            if item.text in (":", "\\forall"):
                manner = replace(manner, force=Force.IF if item.text == ":" else Force.ALL, is_worded=True)
            elif signs_of(current):
                manner = replace(manner, is_worded=False)
            current = []
        else:
            current.append(item)
    return [*pieces, *_between_commas(current, manner)]


def _force(words: str) -> Force:
    last = words.rpartition(" ")[2]
    return (
        Force.ALL if last in ("all", "any", "every", "each", "arbitrary") else Force.FOR if last == "for" else Force.IF
    )


def _between_commas(items: list[Item], manner: _Piece) -> list[_Piece]:
    items = without_layout(items)
    while items and items[-1].text in ".,":
        items = items[:-1]
    if len(items) == 1 and items[0].is_bracket_of("("):
        return _pieces(items[0].inner, manner)
    pieces: list[list[Item]] = []
    for piece in filter(None, split(items)):
        signs = signs_of(piece)
        before = signs_of(pieces[-1]) if pieces else []
        both_ascend = len(before) == len(signs) == 1 and {*before, *signs} <= {"<", "\\le"}
        both_bounded = both_ascend and piece[0].is_letter and not pieces[-1][0].is_letter
        if pieces and (not before or not signs or both_bounded):
            pieces[-1] += [Item(",", piece[0].line), *piece]
        else:
            pieces.append(piece)
    return [replace(manner, items=piece) for piece in pieces]


def _subject(parser: Parser, items: Sequence[Item]) -> tuple[int, list[str]] | None:
    """The side of a relation that is only a list of symbols, and their names. An undeclared one is preferred."""
    sides = split(items, commands.ALL_RELATIONS)
    options = []
    for place in (0,) if signs_of(items) == ["\\in"] else {2: (0, 1), 3: (1,)}.get(len(sides), ()):
        names = [lone_name(parser.inside(symbol)) for symbol in split(sides[place])]
        if all(names) and not (place and len(sides) == 2 and names[0] in ("e", "pi") and not parser.knows(names[0])):
            options.append((place, list(filter(None, names))))
    return min(options, key=lambda option: all(map(parser.knows, option[1])), default=None)


def _with_condition(
    setting: Setting, piece: _Piece, reading: Reading, redeclare: bool, stated: Stated | None
) -> Setting:
    if stated and (definitions := definitions_in(piece.items, setting, stated.comment)):
        for definition in definitions.values():
            setting = with_definition(setting, definition, reading)
        if len(signs_of(piece.items)) == 1:
            return setting
    after = _with_piece(setting, piece, reading, redeclare, stated)
    if stated and not piece.is_worded:
        added = [given for given in after.givens if given not in setting.givens]
        names = after.ranges.keys() - setting.ranges.keys() or {name for given in added for name in given.free}
        if subject := _subject(Parser(piece.items, setting, reading), piece.items) if names else None:
            names = set(subject[1])
        if names:
            stated.unworded.append((piece.items, frozenset(filter(after.is_users, names))))
    return after


def _with_piece(setting: Setting, piece: _Piece, reading: Reading, redeclare: bool, stated: Stated | None) -> Setting:
    items, integer = piece.items, piece.integer
    reading = replace(reading, missing={})
    parser = Parser(items, setting, reading)
    if not signs_of(items):
        listed = [lone_name(parser.inside(symbol)) for symbol in split(items)]
        if all(name and parser.knows(name) for name in listed):
            for name in filter(None, listed):
                if stated and (piece.is_real or integer):
                    everywhere = Variable(name, replace(REALS, integer=integer))
                    setting = _with_stated_range(setting, everywhere, piece, reading, stated)
            return setting
    place, names = _subject(parser, items) or (0, [])
    are_integers = names and all(_is_integer(setting, name) for name in names)
    if written(items).endswith("\\mathbb{N}") and are_integers and not redeclare:
        # Whether or not it holds 0, it holds these.
        positive = Interval(number(1), NO_HIGH_END, True, False, integer=True)
        for name in names:
            if stated and name in setting.ranges:
                setting = widened(setting, stated.comment, Variable(name, positive), piece.force, True, reading)
        return setting
    domain: Interval | Simplex | None = None
    if names:
        domain, shape = _simplex(parser, items) or read_range(parser, items, place)
    if domain:
        domain = replace(domain, integer=True) if integer and isinstance(domain, Interval) else domain
        reading.missing = {name: shown for name, shown in reading.missing.items() if Name(name) not in shape}
        require_declared(reading, items[0].line)
        for name in names:
            variable = Variable(name, domain, shape)
            if stated:
                setting = _with_stated_range(setting, variable, piece, reading, stated)
            else:
                setting = _with_range(setting, variable, redeclare, items)
        return setting
    condition = parser.whole()
    if not is_condition(condition):
        raise Unclear(f"'{written(items)}' is neither a range nor a condition", items[0].line)
    match condition:
        case Relation((Name(name), value), ("==",)) if list(reading.missing) == [name] and name not in value.free:
            return setting.with_let(Definition(name, None, value))
    if len(reading.missing) == 1:
        setting = setting.with_ranges([Variable(reading.missing.popitem()[0], REALS)])
    require_declared(reading, items[0].line)
    match condition:
        case Relation((Call((Name(name),), "abs"), size), ("<" | "<=" as sign,)) if stated and not setting.rank(
            Name(name)
        ):
            where = Interval(Operation((size,), "neg"), size, sign == "<=", sign == "<=")
            setting = widened(setting, stated.comment, Variable(name, where), piece.force, False, reading)
        case _ if stated and piece.force is not Force.IF:
            for name in sorted(condition.free & stated.comment.variables.keys()):
                if stated.comment.variables[name].domain != REALS and (
                    name in names or len(list(filter(setting.is_users, condition.free))) == 1
                ):
                    remark_on_limits(name, reading)
    return setting.with_given(condition)


def _with_stated_range(
    setting: Setting, variable: Variable, piece: _Piece, reading: Reading, stated: Stated
) -> Setting:
    name, items = variable.name, piece.items
    is_set = signs_of(items) in ([], ["\\in"], ["="])
    if name in setting.lets and piece.force is Force.ALL:
        advice = "declare it with 'for', or write \\text{if}"
        raise Unclear(f"'{written(items)}' gives a range to {name}, which is defined; {advice}", items[0].line)
    before, setting = setting, widened(setting, stated.comment, variable, piece.force, is_set, reading)
    stated.ranges.append(variable)
    # What the display said of this name before still holds, if the range has just been widened.
    for each in [variable] if setting is before else [each for each in stated.ranges if each.name == name]:
        setting = _with_range(setting, without_implied_ends(each, setting.variables.get(name)), False, items)
    return setting


def _simplex(parser: Parser, items: list[Item]) -> tuple[Simplex, tuple[Node, ...]] | None:
    r"""\Delta_K or \Delta([K]). With a superscript it may have K entries or K + 1."""
    kinds = texts(items)
    if kinds[-3:-1] != ["\\in", "\\Delta"] or kinds[-1] not in ("_", "("):
        return None
    size = items[-1].inner
    if texts(size) == ["["]:
        size = size[0].inner
    return (Simplex(1, False), (parser.number(size),)) if len(size) == 1 else None


def _is_integer(setting: Setting, name: str) -> bool:
    domain = setting.variables[name].domain if name in setting.variables else None
    return isinstance(domain, Interval) and domain.integer


def _with_range(setting: Setting, variable: Variable, redeclare: bool, items: list[Item]) -> Setting:
    name, where = variable.name, variable.domain
    if redeclare or not setting.declares(name):
        return setting.with_ranges([variable])
    earlier, x = setting.variables.get(name), Name(name)
    if earlier == variable:
        return setting
    if not isinstance(where, Interval) or (variable.shape and (not earlier or earlier.shape != variable.shape)):
        raise Unclear(f"'{written(items)}' is not the range that the comment gives {name}", items[0].line)
    if where.integer and earlier and isinstance(earlier.domain, Interval) and not earlier.domain.integer:
        setting = setting.with_ranges([replace(earlier, domain=replace(earlier.domain, integer=True))])
    elif where.integer and not _is_integer(setting, name):
        setting = setting.with_given(Relation((Call((x,), "floor"), x), ("==",)))
    for end, sign in ((where.low, ">=" if where.low_closed else ">"), (where.high, "<=" if where.high_closed else "<")):
        if end not in INFINITE_ENDS:
            condition: Node = Relation((x, end), (sign,))
            setting = setting.with_given(Call((condition,), "all") if setting.rank(x) else condition)
    return setting


def require_declared(reading: Reading, line: int) -> None:
    if reading.missing:
        shown, names = ", ".join(reading.missing.values()), ", ".join(reading.missing)
        verb = "has" if len(reading.missing) == 1 else "have"
        raise Unclear(f"{shown} {verb} no range; declare it in the comment, as in 'for {names} in reals'", line)

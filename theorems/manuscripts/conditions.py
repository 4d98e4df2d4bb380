"""Side conditions in LaTeX. One on a name that has no range yet gives it its range."""

from collections.abc import Sequence
from dataclasses import replace

from lemmata.numerics.formulas.declarations import Definition, Interval, Simplex, Variable
from lemmata.numerics.formulas.parse import INFINITE_ENDS
from lemmata.numerics.formulas.tree import Call, Name, Node, Relation
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.expressions import Parser, is_condition
from lemmata.theorems.manuscripts.items import GAP, PROSE, Item, signs_of, split, texts, without_layout, written
from lemmata.theorems.manuscripts.names import lone_name
from lemmata.theorems.manuscripts.sets import REALS, read_range
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.tokens import Unclear

_FILLERS = frozenset((*commands.CONDITION_WORDS, "and", "and all", "and for", "and for all", "all", "any", "every"))
_INTEGERS = ("integer", "integers")


def with_conditions(setting: Setting, items: Sequence[Item], reading: Reading, redeclare: bool = False) -> Setting:
    """With `redeclare`, a range replaces an earlier one; otherwise it narrows it."""
    pending, integer = [], False
    for piece in _pieces(items):
        if piece[0].text == PROSE:
            integer = True
        else:
            pending.append((piece, integer))
    # A condition may use a name that a later one declares.
    while pending:
        failures = []
        for piece, integer in pending:
            try:
                setting = _with_condition(setting, piece, reading, redeclare, integer)
            except Unclear as error:
                failures.append(((piece, integer), error))
        if len(failures) == len(pending):
            raise failures[0][1]
        pending = [entry for entry, _ in failures]
    return setting


def _pieces(items: Sequence[Item]) -> list[list[Item]]:
    """One for each condition. 'a, b > 0', '0 < p, q < 1' and 'i = 1, …, K' are each one."""
    pieces: list[list[Item]] = []
    current: list[Item] = []
    for item in items:
        words = item.extra.lower().strip(" ,.:;()") if item.text == PROSE else None
        if words is not None and words != "or":
            counted = words.rpartition(" ")[2] in _INTEGERS
            if (words.rpartition(" ")[0] if counted else words) not in (*_FILLERS, ""):
                raise Unclear(
                    f"the condition '{written(items)}' is in words; put it in the comment, or assume the step",
                    item.line,
                )
            pieces += _between_commas(current)
            if counted:
                pieces.append([item])
            current = []
        elif item.text in (GAP, "&", ";", ":", "\\forall") and not signs_of(current[-1:]):
            pieces += _between_commas(current)
            current = []
        else:
            current.append(item)
    return [*pieces, *_between_commas(current)]


def _between_commas(items: list[Item]) -> list[list[Item]]:
    items = without_layout(items)
    while items and items[-1].text in ".,":
        items = items[:-1]
    if len(items) == 1 and items[0].is_bracket_of("("):
        return _pieces(items[0].inner)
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
    return pieces


def _subject(parser: Parser, items: Sequence[Item]) -> tuple[int, list[str]] | None:
    """The side of a relation that is only a list of symbols, and their names. An undeclared one is preferred."""
    sides = split(items, commands.ALL_RELATIONS)
    options = []
    for place in (0,) if signs_of(items) == ["\\in"] else {2: (0, 1), 3: (1,)}.get(len(sides), ()):
        names = [lone_name(parser.inside(symbol)) for symbol in split(sides[place])]
        if all(names) and not (place and len(sides) == 2 and names[0] in ("e", "pi") and not parser.knows(names[0])):
            options.append((place, list(filter(None, names))))
    return min(options, key=lambda option: all(map(parser.knows, option[1])), default=None)


def _with_condition(setting: Setting, items: list[Item], reading: Reading, redeclare: bool, integer: bool) -> Setting:
    reading = replace(reading, missing={})
    parser = Parser(items, setting, reading)
    if not signs_of(items):
        listed = [lone_name(parser.inside(symbol)) for symbol in split(items)]
        if all(name and parser.knows(name) for name in listed):
            return setting
    place, names = _subject(parser, items) or (0, [])
    are_integers = names and all(_is_integer(setting, name) for name in names)
    if "\\mathbb{N}" in written(items) and are_integers and not redeclare:
        return setting
    domain: Interval | Simplex | None = None
    if names:
        domain, shape = _simplex(parser, items) or read_range(parser, items, place)
    if domain:
        domain = replace(domain, integer=True) if integer and isinstance(domain, Interval) else domain
        reading.missing = {name: shown for name, shown in reading.missing.items() if Name(name) not in shape}
        require_declared(reading, items[0].line)
        for name in names:
            setting = _with_range(setting, Variable(name, domain, shape), redeclare, items)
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
    return setting.with_given(condition)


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
        raise Unclear(f"{shown} {verb} no range; declare it in the comment, as in 'for {names} > 0'", line)

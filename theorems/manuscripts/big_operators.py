r"""\sum, \prod, \max and their like: the indices, their ranges, and how far the body reaches."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce

from lemmata.numerics.formulas.declarations import SHARED_SIZE, Definition, Interval, Recurrence
from lemmata.numerics.formulas.parse import INFINITE_ENDS, INFINITY, MINUS_INFINITY, NO_HIGH_END, NO_LOW_END
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import (
    Binder,
    Call,
    Index,
    Loop,
    Name,
    Node,
    Number,
    Operation,
    Solve,
    call,
    number,
    substitute,
)
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.dots import DOTS, listed_with_dots
from lemmata.theorems.manuscripts.items import GROUP, ROW, Item, descendants, signs_of, split, texts, written
from lemmata.theorems.manuscripts.names import lone_name
from lemmata.theorems.manuscripts.sets import read_range
from lemmata.theorems.manuscripts.symbols import usual_name

_NAMES = {"\\sup": "max", "\\inf": "min", "\\bigwedge": "all", "\\bigvee": "any", "\\bigcap": "all", "\\bigcup": "any"}
# A subscript with one of these declares a variable of its own.
_BINDING_SIGNS = frozenset(("=", "\\sim", "\\to", "\\downarrow", "\\uparrow"))


@dataclass
class _Indices:
    """An index whose range is None, or lacks an end, takes it from the arrays that it subscripts."""

    ranges: dict[str, Interval | None] = field(default_factory=dict)
    tests: list[Node] = field(default_factory=list)
    # Those that run over a set with only a name, and so over whole arrays.
    in_named_sets: set[str] = field(default_factory=set)


def read_big_operator(parser: Cursor) -> Node:
    start, command = parser.place, parser.take().text
    if command == "\\arg":
        if not parser.at("\\max", "\\min"):
            raise parser.unclear("\\arg is read only before \\max or \\min")
        command += parser.take().text[1:]
    name = _NAMES.get(command, command[1:])
    below, above = (parser.take().inner if parser.at(script) else None for script in "_^")
    shown = written(parser.items[start : parser.place])
    if below is None and above is None:
        below = _unnamed_index(parser) if name in ("sum", "prod") else None
        if below is None:
            return _of_array(parser, name, shown)
    outer = parser.bound
    indices = _read_indices(parser, below or [], above, shown)
    body = _body(parser, name, set(indices.ranges), start)
    try:
        return _reduced(parser, name, indices, body, shown)
    finally:
        parser.bound = outer
        parser.loose_indices |= indices.ranges.keys() - outer.keys()


def read_sequence(parser: Cursor) -> Node | None:
    """(x_i^2)_{i=1}^K is an array."""
    bracket, below, above = parser.items[parser.place], parser.peek(1), parser.peek(2)
    if not (below and below.text == "_" and {"=", "\\substack"} & set(texts(below.inner))):
        return None
    high = above.inner if above and above.text == "^" else None
    parser.place += 2 if high is None else 3
    outer, shown = parser.bound, written([bracket, below])
    indices = _read_indices(parser, below.inner, high, shown)
    try:
        return _reduced(parser, "sum", indices, parser.formula(bracket.inner), shown).children[0]
    finally:
        parser.bound = outer


def _unnamed_index(parser: Cursor) -> list[Item] | None:
    r"""In \sum p_i, the one subscript that has no meaning yet."""
    end = next((k for k in range(parser.place, len(parser.items)) if parser.items[k].text in ("+", "-")), None)
    scripts = [item.inner for item in descendants(parser.items[parser.place : end]) if item.text == "_"]
    scripts = [script for script in scripts if _BINDING_SIGNS.isdisjoint(texts(script))]
    letters = {item.text: item for script in scripts for item in script if len(item.text) == 1 and item.is_letter}
    free = [item for text, item in letters.items() if not parser.knows(text) and text in "ijklmnstu"]
    declared = (*parser.setting.variables, *parser.setting.lets)
    named = any(name.endswith(f"_{item.text}") for item in free for name in declared)
    bound = any(item.text in commands.BIG_OPERATORS for item in descendants(parser.items[parser.place : end]))
    return free if len(free) == 1 and not named and not bound else None


def _of_array(parser: Cursor, name: str, shown: str) -> Node:
    item = parser.peek()
    while item and item.text == GROUP and len(item.inner) == 1:
        item = item.inner[0]
    if name not in ("sum", "prod") and item and item.parts and item.text in ("(", "[", "\\{", GROUP):
        parser.take()
        if DOTS in texts(item.inner) and "," in texts(item.inner) and name in ("max", "min"):
            parts = [Call((node,), name) if is_run else node for node, is_run in listed_with_dots(parser, item.inner)]
            return parts[0] if len(parts) == 1 else Call(tuple(map(parser.quantity, parts)), name)
        args = [parser.quantity(arg) for arg in parser.listed(item.inner, entrywise="," not in texts(item.inner))]
    else:
        was, parser.entrywise = parser.entrywise, True
        factors: list[Node] = []
        args = [parser.quantity(parser.term(factors))]
        parser.entrywise = was
        if name != "sum" and len(factors) > 1 and not parser.rank(factors[-1]):
            raise parser.unclear(f"{shown} may take all of '{to_text(args[0])}' or only its start; add brackets")
    if len(args) == 1 and parser.rank(args[0]) == 0 and not parser.reading.missing:
        raise parser.unclear(f"{shown} does not say what it runs over in '{to_text(args[0])}'; write {shown}_i")
    return call(name, tuple(args))


def _read_indices(parser: Cursor, below: list[Item], above: list[Item] | None, shown: str) -> _Indices:
    """Also brings the indices into force."""
    if texts(below) == ["\\substack"]:
        below = [Item(",", item.line) if item.text == ROW else item for item in below[0].inner]
    below = below[0].inner if texts(below) == ["\\{"] and below[0].is_bracket else below
    below = [Item(":", item.line) if item.extra.strip(".") == "s.t" else item for item in below]
    head, *tests = split(below, (":", ";", "\\mid"))
    indices, pending = _Indices(), []
    for piece in filter(None, _pieces(head)):
        if not signs_of(piece):
            pending.append(index_name(parser, piece, shown))
        elif not _declare(parser, piece, above, pending, indices, shown):
            tests.append(piece)
        else:
            pending, above = [], None
        parser.bound = {**parser.bound, **dict.fromkeys([*indices.ranges, *pending], 0)}
    high = NO_HIGH_END if above is None else parser.number(above)
    indices.ranges |= dict.fromkeys(pending, Interval(NO_LOW_END, high, False, True, True) if above else None)
    if not indices.ranges:
        raise parser.unclear(f"'{shown}' names no index")
    indices.tests += [node for test in tests for node in parser.listed(test[texts(test[:1]) == [","] :])]
    return indices


def _pieces(items: list[Item]) -> list[list[Item]]:
    """Between commas, but i = 1, …, K stays whole."""
    pieces: list[list[Item]] = []
    for piece in split(items):
        counts = bool(pieces) and "=" in texts(pieces[-1]) and not signs_of(piece)
        if counts and "\\dots" in texts(items):
            pieces[-1] += [Item(",", items[0].line), *piece]
        else:
            pieces.append(piece)
    return pieces


def index_name(parser: Cursor, items: Sequence[Item], shown: str) -> str:
    """An index is a new name, whatever its letter is outside."""
    if len(items) == 1 and items[0].is_letter and (names := items[0].spellings):
        return next(filter(parser.knows, names), usual_name(names))
    name = lone_name(parser.inside(items))
    if name is None:
        raise parser.unclear(f"'{written(items)}' in '{shown}' is not an index; write one as in i=1, or i \\in [K]")
    return name


def _declare(
    parser: Cursor, piece: list[Item], above: list[Item] | None, pending: list[str], indices: _Indices, shown: str
) -> bool:
    """Take `piece` as the range of an index, unless it is a test on those that have one."""
    sides, signs = split(piece, commands.ALL_RELATIONS), signs_of(piece)
    lone = [lone_name(parser.inside(side)) for side in sides]
    place = len(sides) // 3
    subject = lone[place]
    is_one_sided = len(sides) == 2 and signs[0] not in ("=", "\\in")
    if subject in (*indices.ranges, *pending):
        return False
    if (indices.ranges or pending) and (subject is None or (is_one_sided and parser.knows(subject))):
        return False
    if len(sides) == 4:  # 1 \le i < j \le K
        inner = [index_name(parser, side, shown) for side in sides[1:3]]
        ends = [*sides[0], Item(signs[0], 0), *sides[1], Item(signs[2], 0), *sides[3]]
        indices.ranges |= dict.fromkeys(inner, read_range(parser, ends, 1)[0])
        parser.bound = {**parser.bound, **dict.fromkeys(inner, 0)}
        indices.tests.append(parser.formula([*sides[1], Item(signs[1], 0), *sides[2]]))
        return True
    index = index_name(parser, sides[place], shown)
    new_index = lone[1] if lone[1] and not parser.knows(lone[1]) else None
    if signs == ["="] and "\\dots" not in texts(piece):
        if above is None:
            raise parser.unclear(f"'{shown}' has no upper end")
        where: Interval | None = Interval(parser.number(sides[1]), parser.number(above), True, True, True)
    elif len(sides) == 2 and signs != ["\\in"] and (signs == ["\\ne"] or new_index not in (None, "e", "pi")):
        indices.ranges |= dict.fromkeys(filter(None, [*pending, index, new_index]))
        parser.bound = {**parser.bound, **dict.fromkeys(indices.ranges, 0)}
        indices.tests.append(parser.formula(piece))
        return True
    elif signs == ["\\in"] and _is_set_of(parser, sides[0], sides[1]):
        where = None
        indices.in_named_sets |= {*pending, index}
        parser.reading.remarks[f"{written(sides[1])} is read as all the subscripts of the arrays"] = None
    else:
        where, shape = read_range(parser, piece, place)
        if shape or where is None:
            raise parser.unclear(
                f"in '{shown}', {written(sides[-1])} is no interval or range of integers; write the ends, with any "
                "condition after a colon, or name the whole with a term"
            )
        if above is not None and where.high == NO_HIGH_END:
            where = Interval(where.low, parser.number(above), where.low_closed, True, True)
    indices.ranges |= dict.fromkeys([*pending, index], where)
    return True


def _is_set_of(parser: Cursor, index: list[Item], name: list[Item]) -> bool:
    r"""x \in \mathcal{X}. A set with another letter, as in i \in S, may be only a part."""
    if len(name) != 1 or not (name[0].is_letter and index and index[0].is_letter) or name[0].text == "\\mathbb":
        return False
    capitals = {spelling.capitalize() for spelling in index[0].spellings if spelling.islower()}
    return not capitals.isdisjoint(name[0].spellings) and not any(
        parser.knows(spelling) and spelling not in parser.setting.random_names for spelling in name[0].spellings
    )


def _body(parser: Cursor, name: str, indices: set[str], start: int) -> Node:
    """The product that follows. Only a sum is the same whether or not it takes in a factor that has no index."""
    factors: list[Node] = []
    body = parser.term(factors)
    last_has_no_index = len(factors) > 1 and indices.isdisjoint(factors[-1].free)
    if name != "sum" and last_has_no_index and not indices.isdisjoint(body.free):
        raise parser.unclear(
            f"in '{written(parser.items[start : parser.place])}', {to_text(factors[-1])} may be inside or outside "
            f"the {name}; add brackets"
        )
    return body if name in ("all", "any", "root") else parser.quantity(body)


def _reduced(parser: Cursor, name: str, indices: _Indices, body: Node, shown: str) -> Node:
    tests = [reduce(lambda a, b: Operation((a, b), "and"), indices.tests)] if indices.tests else []
    inner: tuple[Node, ...] = (body, *tests)
    for place, (index, where) in enumerate(reversed(indices.ranges.items())):
        extents = _extents(parser, index, [body, *tests])
        declared = None if index in indices.in_named_sets else parser.setting.variables.get(index)
        known = declared.domain if declared and isinstance(declared.domain, Interval) and not declared.shape else None
        counts = bool(extents) or bool(known and known.integer) or bool(where and where.integer)
        over = (where or known) if len(indices.ranges) == 1 and not tests else None
        if name == "root":
            if over is None or over.low_closed or over.high_closed:
                raise parser.unclear(f"'{shown}' needs an open interval, as in t \\in (0, 1)")
            return Solve((over.low, over.high, body), index, name)
        if name in ("max", "min") and not counts and over:
            if not known and _may_count(parser, index, over):
                raise parser.unclear(
                    f"{index} in '{shown}' may run over integers or reals; declare {index} in the comment"
                )
            return _over_reals(name, index, over, body)
        is_open_above = where is not None and where.high == NO_HIGH_END and isinstance(where.low, Number) and not known
        is_series = name == "sum" and where is not None and (where.high == INFINITY or is_open_above) and not extents
        start = _closed(where)[0] if is_series else None
        low, high = (start, INFINITY) if start else _ends(parser, index, where, known, extents, shown)
        inner = (Loop((low, high, *inner), index, continued=place > 0),)
    return Call(inner, name)


def _may_count(parser: Cursor, index: str, where: Interval) -> bool:
    """Whether a range looks like one of integers, by its letter or by an end that is a declared integer."""
    ends = [parser.setting.variables.get(name) for end in (where.low, where.high) for name in end.free]
    whole = any(end and isinstance(end.domain, Interval) and end.domain.integer for end in ends)
    starts_at_one = where.low_closed and where.high_closed and where.low == number(1)
    return index in ("i", "j", "k", "m", "n") or (whole and starts_at_one)


def _over_reals(name: str, variable: str, where: Interval, body: Node) -> Node:
    """The language's extrema are over an open interval, so a closed end is a candidate of its own."""
    low, high = ({NO_LOW_END: MINUS_INFINITY, NO_HIGH_END: INFINITY}.get(end, end) for end in (where.low, where.high))
    inside = Solve((low, high, body), variable, "supremum" if name == "max" else "infimum")
    candidates = (low, where.low_closed), (high, where.high_closed)
    ends = [end for end, closed in candidates if closed and end not in INFINITE_ENDS]
    return Call((inside, *[substitute(body, {variable: end}) for end in ends]), name) if ends else inside


def _ends(
    parser: Cursor, index: str, where: Interval | None, known: Interval | None, extents: set[Node], shown: str
) -> tuple[Node, Node]:
    low, high = _closed(where)
    has_no_end = high is None and not extents and not known
    if where and (where.high == INFINITY or where.low == MINUS_INFINITY or has_no_end):
        raise parser.unclear(
            f"'{shown}' has infinitely many terms, as only a sum from an integer to \\infty may; name it with a term"
        )
    if low and high:
        return low, high
    options = {(number(1), extent) for extent in extents}
    if known and known.integer and all(_closed(known)):
        options.add(_closed(known))  # type: ignore[arg-type]
    choices = {(low or first, high or last) for first, last in options}
    if len(choices) != 1:
        cause = "subscripts no declared array"
        if choices:
            cause = "may run over " + " or ".join(sorted(f"{to_text(a)}..{to_text(b)}" for a, b in choices))
        elif parser.reading.missing:
            cause += f" ({', '.join(parser.reading.missing.values())} has no range)"
        raise parser.unclear(f"{index} in '{shown}' {cause}; give both its ends")
    return choices.pop()


def _closed(where: Interval | None) -> tuple[Node | None, Node | None]:
    if where is None:
        return None, None
    low = where.low if where.low_closed else Operation((where.low, number(1)), "+")
    high = where.high if where.high_closed else Operation((where.high, number(1)), "-")
    return None if where.low in INFINITE_ENDS else low, None if where.high in INFINITE_ENDS else high


def _extents(parser: Cursor, index: str, nodes: Sequence[Node]) -> set[Node]:
    """The lengths of the axes that `index` subscripts: declared sizes, or else one that is measured."""
    lengths = [length for node in nodes for length in _lengths(parser, index, node, frozenset())]
    return {length for length in lengths if not isinstance(length, Call)} or set(lengths[:1])


def _lengths(parser: Cursor, index: str, node: Node, visiting: frozenset[tuple[str, int]]) -> Iterator[Node]:
    if index not in node.free:
        return
    for child in node.args[:2] if isinstance(node, Binder) and node.variable == index else node.children:
        yield from _lengths(parser, index, child, visiting)
    match node:
        case Index((Name(name), *places)) | Call([*places], name):
            variable, definition = parser.setting.variables.get(name), parser.setting.definitions.get(name)
        case _:
            return
    for axis in [axis for axis, place in enumerate(places) if place == Name(index) and (name, axis) not in visiting]:
        deeper = visiting | {(name, axis)}
        if variable and axis < len(variable.shape) and variable.shape[axis] != Name(SHARED_SIZE):
            yield variable.shape[axis]
        elif isinstance(definition, Recurrence):
            # An axis that the definition steps along, as t in w[t+1], has no length of its own.
            if axis < definition.rank and not any(clause.subscripts[axis].offset for clause in definition.clauses):
                for clause in definition.clauses:
                    yield from _lengths(parser, clause.subscripts[axis].index or "", clause.body, deeper)
        elif isinstance(definition, Definition) and definition.parameters:
            for length in _lengths(parser, definition.parameters[axis], definition.body, deeper):
                if length.free.isdisjoint(definition.parameters):
                    yield length
        elif isinstance(node, Index):
            yield Call((Index((Name(name), *[number(1)] * axis)) if axis else Name(name),), "len")

r"""What \dots leaves out, where the terms around it admit one reading: x_1 + \dots + x_n."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from lemmata.numerics.formulas.tree import Binder, Index, Loop, Name, Node, Number, Operation, number, substitute, walk
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.items import Item, split, texts
from lemmata.theorems.manuscripts.tokens import Unclear

DOTS = "\\dots"


def unclear_dots(parser: Cursor) -> Unclear:
    return parser.unclear("\\dots leaves the terms to be guessed; write a \\sum, \\prod or \\max with an index")


def filled(parser: Cursor, before: Sequence[Node], last: Node) -> tuple[int, Loop]:
    """The terms that end in `last`, and how many of those `before` the dots are among them."""
    differences = list(_differences(before[-1], last, False)) if before else []
    ends = {(start, end) for start, end, _ in differences}
    if len(ends) != 1:
        raise unclear_dots(parser)
    start, end = ends.pop()
    taken = {part.variable for part in walk(last) if isinstance(part, Binder)} | last.free | before[-1].free
    index = parser.fresh("ijk", taken)
    term, count = _with_index(before[-1], last, Name(index)), 1
    while count < len(before) and (earlier := _value_of(index, term, before[-count - 1], start)):
        if not _are_neighbours(earlier, start):
            raise unclear_dots(parser)
        start, count = earlier, count + 1
    # Only a subscript is known to count in ones. Anything else needs two terms that show it.
    is_shown = count > 1
    if not (is_shown or all(is_subscript for _, _, is_subscript in differences)):
        raise unclear_dots(parser)
    inner = {part.variable for part in walk(term) if isinstance(part, Binder)}
    is_plain = _is_count(start) and _is_count(end) and inner.isdisjoint(start.free | end.free)
    if not (is_plain and _ascends(parser, start, end, is_shown)):
        raise unclear_dots(parser)
    return count, Loop((start, end, term), index)


def listed_with_dots(parser: Cursor, items: Sequence[Item]) -> list[tuple[Node, bool]]:
    """The formulas between commas. Each comes with whether it is a Loop that stands for several."""
    pieces = split(items)
    singles: list[Node] = []
    done: list[tuple[Node, bool]] = []
    while pieces:
        piece = pieces.pop(0)
        if texts(piece) != [DOTS]:
            singles.append(parser.formula(piece))
            continue
        if not pieces:
            raise unclear_dots(parser)
        count, loop = filled(parser, singles, parser.formula(pieces.pop(0)))
        done += [*[(node, False) for node in singles[:-count]], (loop, True)]
        singles = []
    return [*done, *[(node, False) for node in singles]]


def _have_one_head(a: Node, b: Node) -> bool:
    if not a.children or type(a) is not type(b) or len(a.children) != len(b.children):
        return False
    return replace(a, args=b.children) == b  # type: ignore[call-arg]


def _differences(a: Node, b: Node, in_subscript: bool) -> Iterator[tuple[Node, Node, bool]]:
    if a == b:
        return
    if not _have_one_head(a, b):
        yield a, b, in_subscript
        return
    for place, (left, right) in enumerate(zip(a.children, b.children)):
        yield from _differences(left, right, place > 0 if isinstance(a, Index) else in_subscript)


def _with_index(a: Node, b: Node, index: Node) -> Node:
    if a == b or not _have_one_head(a, b):
        return a if a == b else index
    parts = tuple(_with_index(left, right, index) for left, right in zip(a.children, b.children))
    return replace(a, args=parts)  # type: ignore[call-arg]


def _value_of(index: str, term: Node, other: Node, start: Node) -> Node | None:
    """The value of the index at which `term` is `other`. Just before `start`, that may be written more simply."""
    if isinstance(start, Number) and start.value in (1, 2):
        earlier = number(start.value - 1)
        if _simplified(substitute(term, {index: earlier})) == _simplified(other):
            return earlier
    values = [value for part, value, _ in _differences(term, other, False) if part == Name(index)]
    return values[0] if values and substitute(term, {index: values[0]}) == other else None


def _simplified(node: Node) -> Node:
    match node := node.rebuilt(_simplified):
        case Operation((base, Number(1)), "^" | "/") | Operation((Number(1), base), "*"):
            return base
        case Operation((_, Number(0)), "^") | Operation((Number(1), _), "^"):
            return number(1)
    return node


def _base_and_offset(node: Node) -> tuple[Node | None, int]:
    match node:
        case Number(value) if value.denominator == 1:
            return None, int(value)
        case Operation((base, Number(value)), "+" | "-" as sign) if value.denominator == 1:
            return base, int(value) if sign == "+" else -int(value)
    return node, 0


def _are_neighbours(first: Node, second: Node) -> bool:
    base, offset = _base_and_offset(first)
    return _base_and_offset(second) == (base, offset + 1)


def _is_count(end: Node) -> bool:
    """An end such as 2n or 2^n suggests other steps than ones."""
    base, _ = _base_and_offset(end)
    return base is None or isinstance(base, Name)


def _ascends(parser: Cursor, start: Node, end: Node, is_shown: bool) -> bool:
    (first, low), (last, high) = _base_and_offset(start), _base_and_offset(end)
    if first == last:
        return low < high
    sizes = [size for variable in parser.setting.variables.values() for size in variable.shape]
    return is_shown or start in (number(0), number(1), number(2)) or end in sizes

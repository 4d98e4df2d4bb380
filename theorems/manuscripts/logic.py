r"""Events, as in \{X > 0, Y > 0\} or A \cap B, and conditions that start with a quantifier."""

from collections.abc import Sequence
from functools import reduce

from lemmata.numerics.formulas.declarations import Interval
from lemmata.numerics.formulas.parse import INFINITE_ENDS
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Index, Loop, Name, Node, Operation, Quantified, Region, Relation
from lemmata.numerics.primitives.binders import REDUCTIONS
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.dots import DOTS, listed_with_dots
from lemmata.theorems.manuscripts.items import WORD, Item, signs_of, split, texts, without_layout, written
from lemmata.theorems.manuscripts.names import lone_name
from lemmata.theorems.manuscripts.sets import read_range, read_set

QUANTIFIERS = {"\\forall": "all", "\\exists": "any"}
_SET_OPERATIONS = {"\\cap": "and", "\\cup": "or"}


def is_condition(node: Node) -> bool:
    if isinstance(node, Call):
        is_reduction = node.name in REDUCTIONS and REDUCTIONS[node.name].of_conditions and bool(node.comprehension)
        return is_reduction or node.name == "psd"
    is_connective = isinstance(node, Operation) and node.operator in ("and", "or", "not")
    return is_connective or isinstance(node, Relation | Quantified)


def joined(conditions: Sequence[Node], connective: str = "and") -> Node:
    return reduce(lambda a, b: Operation((a, b), connective), conditions)


def read_event(parser: Cursor, items: Sequence[Item]) -> Node:
    """A comma between two conditions is 'and'."""
    items = without_layout(items)
    kinds = texts(items)
    if len(items) == 1 and items[0].is_bracket_of("\\{"):
        return read_event(parser, items[0].inner)
    if kinds[:1] and kinds[0] in QUANTIFIERS:
        return parser.formula(items)
    operations = _SET_OPERATIONS.keys() & set(kinds)
    if len(operations) + ("," in kinds) > 1:
        raise parser.unclear(f"in '{written(items)}', either 'and' or 'or' may bind first; add brackets")
    if operations:
        return joined(
            [read_event(parser, part) for part in split(items, operations)], _SET_OPERATIONS[operations.pop()]
        )
    if "," not in kinds:
        return _membership(parser, items) or parser.formula(items)
    parts = [Call((node,), "all") if is_run else node for node, is_run in listed_with_dots(parser, items)]
    pieces = [piece for piece in split(items) if texts(piece) != [DOTS]]
    is_listed = all(signs_of(piece) or is_condition(parser.formula(piece)) for piece in pieces)
    if not is_listed or any(map(_may_share_ends, parts, parts[1:])):
        raise parser.unclear(f"in '{written(items)}', a comma may list names or part conditions; write each in full")
    if any(item.extra == "or" for item in items):
        raise parser.unclear(f"in '{written(items)}', either the comma or 'or' may bind first; add brackets")
    return joined(parts)


def _membership(parser: Cursor, items: list[Item]) -> Node | None:
    r"""X \in [a, b], or its contrary."""
    signs = signs_of(items)
    if signs not in (["\\in"], ["\\notin"]):
        return None
    subject, interval = split(items, signs)
    where, shape = read_set(parser, interval)
    if where is None or where.integer or shape or not interval[0].is_bracket:
        return None
    operators = tuple("<=" if closed else "<" for closed in (where.low_closed, where.high_closed))
    sides = where.low, parser.number(subject), where.high
    links = [link for link in Relation(sides, operators).links() if set(link.args).isdisjoint(INFINITE_ENDS)]
    inside = joined(links) if links else None
    return Operation((inside,), "not") if inside and signs == ["\\notin"] else inside


def _may_share_ends(first: Node, second: Node) -> bool:
    """0 < X, Y < 1 may put both between the ends."""
    match first, second:
        case Relation((_, Name() | Index() as left), (one,)), Relation((Name() | Index() as right, _), (other,)):
            is_one_way = {one[0], other[0]} in ({"<"}, {">"})
            return is_one_way and left != right and first.children[0] != right and not first.children[0].free
    return False


def read_quantified(parser: Cursor) -> Node:
    r"""\forall z \in [0, 1], z \ne x : …, to the end of its bracket."""
    rest = parser.items[parser.place :]
    parser.place = len(parser.items)
    kind, kinds = QUANTIFIERS[rest[0].text], texts(rest)
    cut = kinds.index(":") if ":" in kinds else 0
    head, *tests = split(rest[1:cut])
    sides = split(head, commands.ALL_RELATIONS)
    place = len(sides) // 3
    name = lone_name(parser.inside(sides[place])) if len(sides) > 1 else None
    if name is None:
        raise parser.unclear(f"'{written(rest)}' needs one variable with its range and a colon, as in i \\in [n] : …")
    region, rank = _region(parser, head, place, name)
    outer, parser.bound = parser.bound, {**parser.bound, name: rank}
    try:
        inner = [read_event(parser, rest[cut + 1 :])]
        inner += [joined([parser.formula(test) for test in tests])] if tests else []
    finally:
        parser.bound = outer
    if isinstance(region, Interval):
        return Call((Loop((region.low, region.high, *inner), name),), kind)
    return Quantified((region, *inner), name, kind)


def _region(parser: Cursor, head: list[Item], place: int, name: str) -> tuple[Node | Interval, int]:
    """Where a variable runs, and its rank. An Interval holds the integers between two ends."""
    after = split(head, ["\\in"])[-1]
    if after and after[0].text == WORD and after[0].extra == "dom":
        function = parser.setting.functions.get(lone_name(parser.inside(after[1:])) or "")
        if function:
            return Call((Name(function.name),), "domain"), len(function.source.shape)
    where, shape = read_range(parser, head, place)
    if where is None:
        raise parser.unclear(f"'{written(head)}' gives {name} no interval")
    if where.integer and not shape and where.low not in INFINITE_ENDS and where.high not in INFINITE_ENDS:
        return where, 0
    declared = parser.setting.variables.get(name)
    is_integer = declared is not None and isinstance(declared.domain, Interval) and declared.domain.integer
    is_interval = signs_of(head) == ["\\in"]
    if where.integer or (not is_interval and (is_integer or name in ("i", "j", "k", "m", "n", "s", "t"))):
        raise parser.unclear(
            f"{name} in '{written(head)}' may run over integers or reals; write an interval, or [{_end(where)}]"
        )
    return Region((where.low, where.high, *shape), where.low_closed, where.high_closed), len(shape)


def _end(where: Interval) -> str:
    return "n" if where.high in INFINITE_ENDS else to_text(where.high)

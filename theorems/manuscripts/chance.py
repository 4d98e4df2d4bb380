"""Means, probabilities and entropies of the random variables that are declared."""

from collections.abc import Sequence
from functools import partial

from lemmata.numerics.formulas.declarations import SHARED_SIZE, Simplex
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import (
    Call,
    Grouped,
    Index,
    Loop,
    Name,
    Node,
    Operation,
    Relation,
    Slice,
    number,
    walk,
)
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.dots import listed_with_dots
from lemmata.theorems.manuscripts.functions import note_nats
from lemmata.theorems.manuscripts.items import Item, signs_of, split, texts, written
from lemmata.theorems.manuscripts.logic import read_event
from lemmata.theorems.manuscripts.names import lone_name
from lemmata.theorems.manuscripts.operators import WrittenMean, mean_ahead, take_information, take_mean
from lemmata.theorems.manuscripts.tokens import Unclear


def read_mean(parser: Cursor) -> Node | None:
    start = parser.place
    mean = None if parser.setting.over_problems else take_mean(parser)
    if mean is None:
        return None
    shown = written(parser.items[start : parser.place if mean.body is not None else None])
    if weighted := _weighted(parser, mean, shown):
        return weighted
    if not parser.setting.random_names:
        raise _nothing_random(parser, shown)
    args = _arguments(parser, mean, shown) if mean.body is not None else (_random_product(parser),)
    free = frozenset().union(*[arg.free for arg in args])
    random = parser.setting.random_among(free - parser.bound.keys())
    has_parameter = any(parser.bound.get(name, 0) is None for name in free)
    if not (random or has_parameter):
        raise _nothing_random(parser, shown)
    if mean.below:
        _require_whole_mean(parser, mean.below, random, shown)
    if signs_of(mean.given) or texts(mean.given) == ["\\{"]:
        return _given_event(parser, mean.kind, args[0], read_event(parser, mean.given), shown)
    return _mean(parser, mean.kind, args, _observed(parser, mean.given) if mean.given else ())


def read_information(parser: Cursor) -> Node | None:
    start = parser.place
    taken = take_information(parser) if parser.setting.random_names else None
    if taken is None:
        return None
    letter, groups, given = taken
    shown = written(parser.items[start : parser.place])
    if letter == "H" and len(groups[0]) == 1 and not given and ":" not in written(groups[0][0]):
        only = parser.number(groups[0][0]) if "<" not in written(groups[0][0]) else None
        if only and (parser.setting.is_law(only, parser.bound) or not parser.setting.random_among(only.free)):
            parser.place = start  # The entropy of a distribution.
            return None
    note_nats(parser, shown)
    parts = [_observed(parser, _joined(group)) for group in groups]
    after = _observed(parser, _joined(given)) if given else ()
    if letter == "H" and not after:
        return Call(parts[0], letter)
    return Grouped((*[part for group in parts for part in group], *after), letter, tuple(map(len, parts)))


def _joined(pieces: Sequence[list[Item]]) -> list[Item]:
    return [item for piece in pieces for item in (Item(",", piece[0].line), *piece)][1:]


def _nothing_random(parser: Cursor, shown: str) -> Unclear:
    name = next(iter(parser.reading.missing), "X")
    return parser.unclear(
        f"nothing in '{shown}' is declared random; declare what is, as in 'for random {name} in reals', "
        f"or {parser.naming(shown)}"
    )


def _arguments(parser: Cursor, mean: WrittenMean, shown: str) -> tuple[Node, ...]:
    body = mean.body or []
    if mean.kind == "P":
        return (read_event(parser, body),)
    args = tuple(map(parser.quantity, parser.listed(body)))
    if len(args) != (2 if mean.kind == "Cov" else 1):
        raise parser.unclear(f"'{shown}' needs {'two arguments' if mean.kind == 'Cov' else 'one argument'}")
    if mean.kind != "E" and any(map(parser.rank, args)):
        raise parser.unclear(f"'{shown}' is taken of an array, so it may be a matrix, a number or go entry by entry")
    return args


def _random_product(parser: Cursor) -> Node:
    """What a mean with no bracket takes: the product that follows, up to its last random factor or another mean."""

    def is_random(node: Node) -> bool:
        return bool(parser.setting.random_among(node.free - parser.bound.keys()))

    start, product = parser.place, parser.quantity(parser.factor())
    body, end = product, parser.place
    while parser.at(*commands.PRODUCTS, "/") or parser.at_factor():
        sign = "" if parser.at_factor() else parser.take().text
        if is_random(product) and mean_ahead(parser):
            break
        factor = parser.quantity(parser.factor())
        product = parser.multiplied(product, sign, factor, start)
        if is_random(factor):
            body, end = product, parser.place
        if sign == "/":
            break
    parser.place = end
    return body


def _mean(parser: Cursor, kind: str, args: tuple[Node, ...], given: tuple[Node, ...] = ()) -> Node:
    if kind == "P" and parser.knows("P"):
        kind, args = "E", (parser.built_in("indicator", *args),)
    plain = parser.built_in(kind, *args)
    return Grouped((*args, *given), kind, (len(args),)) if given else plain


def _given_event(parser: Cursor, kind: str, body: Node, event: Node, shown: str) -> Node:
    """It is undefined where the event has probability 0."""
    if kind not in ("E", "P"):
        raise parser.unclear(f"only a mean or a probability is read given an event; for '{shown}', write it in means")
    if not parser.setting.random_among(event.free):
        raise _nothing_random(parser, to_text(event))
    parser.reading.remarks["a condition that is an event divides by its probability, which must not be 0"] = None
    if kind == "P":
        on_event = Operation((body, event), "and")
    else:
        on_event = Operation((body, parser.built_in("indicator", event)), "*")
    return Operation((_mean(parser, kind, (on_event,)), _mean(parser, "P", (event,))), "/")


def _observed(parser: Cursor, items: list[Item]) -> tuple[Node, ...]:
    r"""Random variables and their rows: Y, X_i, X_{1:i}, X_{<i}, or X_1, \dots, X_i."""
    nodes: list[Node] = []
    if "\\dots" in texts(items):
        for node, is_run in listed_with_dots(parser, items):
            match node:
                case Loop((low, high, Index((array, Name(place)))), index) if is_run and place == index:
                    node = Index((array, Slice((low, high))))
            nodes.append(node)
    else:
        nodes = [_slice(parser, piece) or parser.number(piece) for piece in split(items)]
    for node in nodes:
        array = node.args[0] if isinstance(node, Index) else node
        is_parameter = isinstance(array, Name) and parser.bound.get(array.name, 0) is None
        if not is_parameter and not (isinstance(array, Name) and array.name in parser.setting.random_names):
            raise parser.unclear(
                f"in '{written(items)}', {to_text(node)} is not a declared random variable or a row of one; "
                "list what is observed, as in X_1, \\dots, X_{t-1}"
            )
    return tuple(nodes)


def _slice(parser: Cursor, items: list[Item]) -> Node | None:
    below = items[-1].inner if len(items) > 1 and items[-1].text == "_" else []
    ends = split(below, [":"])
    if len(ends) == 2:
        low, high = map(parser.number, ends)
    elif texts(below[:1]) in (["<"], ["\\le"]):
        low, high = number(1), parser.number(below[1:])
        high = Operation((high, number(1)), "-") if below[0].text == "<" else high
    else:
        return None
    return Index((parser.number(items[:-1]), Slice((low, high))))


def _drawn(below: list[Item]) -> list[tuple[list[Item], list[Item]]]:
    r"""Each symbol of a subscript such as i, j \sim p, with its law if it has one."""
    pairs: list[tuple[list[Item], list[Item]]] = []
    law: list[Item] = []
    for piece in reversed(split(below)):
        symbol, *rest = split(piece, ["\\sim"])
        law = rest[0] if len(rest) == 1 else law
        pairs.insert(0, (symbol if len(rest) < 2 else piece, law))
    return pairs


def _require_whole_mean(parser: Cursor, below: list[Item], random: frozenset[str], shown: str) -> None:
    """A subscript may name all that is random in the mean, and their laws. Any other would change its meaning."""
    named = set()
    for symbol, law in _drawn(below):
        name = lone_name(parser.inside(symbol))
        if name is None or name not in parser.setting.random_names:
            raise parser.unclear(
                f"the subscript of '{shown}' may name a law, a condition or what is averaged, and is no declared "
                f"random variable or simplex; write a condition after a bar, or {parser.naming(shown)}"
            )
        named.add(name)
        if law:
            _require_declared_law(parser, name, law, shown)
    if others := sorted(random - named):
        raise parser.unclear(
            f"'{shown}' may average over {', '.join(others)} too, or not; drop the subscript, "
            "and write what is held still after a bar"
        )


def _require_declared_law(parser: Cursor, name: str, law: list[Item], shown: str) -> None:
    text = written(law).replace(" ", "")
    is_label = law[0].is_letter and set(texts(law[1:])) <= {"_", "^", "'"}
    if not ((is_label and not any(map(parser.knows, law[0].spellings))) or _is_declared_normal(parser, name, law)):
        raise parser.unclear(
            f"in '{shown}', {text} may differ from the law that is declared for {name}; drop the subscript"
        )
    other = parser.reading.glyphs.setdefault(f"the law of {name}", text)
    if other != text:
        raise parser.unclear(f"{name} is drawn from both {other} and {text}; declare a random variable for each")
    parser.reading.remarks[f"{text} is read as the law of {name}, of which only what is declared is known"] = None


def _is_declared_normal(parser: Cursor, name: str, law: list[Item]) -> bool:
    declared = parser.setting.laws.get(name)
    if not declared or declared.law != "Normal" or len(declared.formulas) != 2:
        return False
    if "N" not in law[0].spellings or len(law) != 2 or not law[1].is_bracket_of("("):
        return False
    centre, deviation = declared.formulas
    variance = deviation if deviation == number(1) else Operation((deviation, number(2)), "^")
    return parser.listed(law[1].inner) == [centre, variance]


def _weighted(parser: Cursor, mean: WrittenMean, shown: str) -> Node | None:
    """Under a distribution that is an array, a mean is a sum."""
    drawn = _drawn(mean.below) if mean.below else []
    laws = [law for symbol, items in drawn if (law := _distribution(parser, items or symbol))]
    if not laws or len(laws) < len(drawn):
        return None
    if mean.given:
        raise parser.unclear(f"'{shown}' has both a distribution and a condition; write it as a quotient of sums")
    if not all(items for _, items in drawn):
        return _of_entries(parser, mean, laws, shown)
    indices = [name for symbol, _ in drawn if (name := lone_name(parser.inside(symbol)))]
    if len(set(indices)) < len(drawn) or any(not law.free.isdisjoint(indices) for law in laws):
        raise parser.unclear(f"the subscript of '{shown}' needs a new index for each distribution, as in i \\sim p")
    outer, parser.bound = parser.bound, {**parser.bound, **dict.fromkeys(indices, 0)}
    try:
        args = _arguments(parser, mean, shown) if mean.body is not None else (parser.quantity(parser.term()),)
    finally:
        parser.bound = outer
    if mean.body is None:
        parser.loose_indices |= set(indices) - outer.keys()
    if parser.setting.random_among(frozenset().union(*[arg.free for arg in args]) - {*indices, *outer}):
        parser.reading.remarks[f"{shown} averages over {', '.join(indices)} only"] = None
    average = partial(_average, parser, list(zip(indices, laws)))
    if mean.kind in ("E", "P"):
        return average(args[0] if mean.kind == "E" else parser.built_in("indicator", *args))
    deviations = tuple(Operation((arg, average(arg)), "-") for arg in args)
    return average(Operation(deviations, "*") if mean.kind == "Cov" else Operation((*deviations, number(2)), "^"))


def _distribution(parser: Cursor, items: list[Item]) -> Node | None:
    if not (items and any(map(parser.knows, items[0].spellings))) and not parser.knows(
        lone_name(parser.inside(items)) or ""
    ):
        return None
    node = parser.number(items)
    return node if parser.rank(node) == 1 and parser.setting.is_law(node, parser.bound) else None


def _of_entries(parser: Cursor, mean: WrittenMean, laws: list[Node], shown: str) -> Node | None:
    r"""\mathbb{E}_p[\ell], for two vectors."""
    if any(parser.setting.random_among(law.free) for law in laws):
        return None
    values = parser.number(mean.body, entrywise=True) if mean.body and mean.kind == "E" else None
    if values is None or len(laws) > 1 or parser.rank(values) != 1:
        raise parser.unclear(f"'{shown}' does not say what is drawn; name an index, as in i \\sim {to_text(laws[0])}")
    return parser.built_in("sum", Operation((laws[0], values), "*"))


def _average(parser: Cursor, drawn: list[tuple[str, Node]], body: Node) -> Node:
    for index, law in reversed(drawn):
        array, *places = law.args if isinstance(law, Index) else (law,)
        variable = parser.setting.variables.get(array.name) if isinstance(array, Name) else None
        has_size = variable is not None and variable.shape[-1] != Name(SHARED_SIZE)
        size = variable.shape[-1] if variable and has_size else parser.built_in("len", law)
        weight = Index((array, *places, Name(index)))
        is_positive = variable is not None and isinstance(variable.domain, Simplex) and variable.domain.positive
        # What has weight 0 does not count, even where it is infinite or undefined.
        tests = [] if is_positive or not _may_be_undefined(body, index) else [Relation((weight, number(0)), (">",))]
        body = Call((Loop((number(1), size, Operation((weight, body), "*"), *tests), index),), "sum")
    return body


def _may_be_undefined(body: Node, index: str) -> bool:
    def is_partial(node: Node) -> bool:
        match node:
            case Operation((_, divisor), "/"):
                return index in divisor.free
            case Operation((base, Operation(operator="neg")), "^") | Call((base,), "log" | "log2" | "log10"):
                return index in base.free
        return False

    return any(map(is_partial, walk(body)))

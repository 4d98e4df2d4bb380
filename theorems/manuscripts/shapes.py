"""What a relation looks like before any name is known: a range, a bound on a symbol, or one about a list."""

from collections.abc import Sequence

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import (
    GAP,
    PROSE,
    Item,
    descendants,
    signs_of,
    split,
    texts,
    without_layout,
    written,
)

# Its parts are the symbols that share one side of a relation.
LIST = "#list"
_ASCENDING, _DESCENDING = {"<", "\\le"}, {">", "\\ge"}


def has_relation(items: Sequence[Item]) -> bool:
    return any(item.text in commands.ALL_RELATIONS for item in items)


def is_connective(item: Item) -> bool:
    return item.text == PROSE and item.extra in ("or", "not")


def joins(item: Item) -> bool:
    return item.text in commands.ALL_RELATIONS or item.text in commands.OPERATORS or is_connective(item)


def is_symbols(side: Sequence[Item]) -> bool:
    return all(part and part[0].is_letter and set(texts(part[1:])) <= {"_", "'"} for part in split(side))


def is_constant(side: Sequence[Item]) -> bool:
    return not any(item.is_letter and item.text not in ("e", "\\pi") for item in descendants(side))


def goes_one_way(signs: Sequence[str]) -> bool:
    return bool(signs) and (set(signs) <= _ASCENDING or set(signs) <= _DESCENDING)


def first_relation(items: Sequence[Item]) -> tuple[list[list[Item]], list[str]]:
    """Its sides and signs. It ends at the first comma or gap that comes after a sign."""
    kinds = texts(items)
    first = next(place for place, kind in enumerate(kinds) if kind in commands.ALL_RELATIONS)
    end = next((k for k in range(first + 2, len(kinds)) if kinds[k] in (",", ";", GAP, PROSE)), len(kinds))
    part = without_layout(items[:end])
    return split(part, commands.ALL_RELATIONS), signs_of(part)


def is_range(items: Sequence[Item]) -> bool:
    r"""x \in …, i = 1, …, K, or a symbol or its size between constants."""
    sides, signs = first_relation(items)
    if signs == ["\\in"] or (signs == ["="] and "\\dots" in texts(items) and is_symbols(sides[0])):
        return True
    varying = [side for side in sides if not is_constant(side)]
    if "=" in signs or "&" in texts(items[: len(sides[0]) + 1]):
        return False
    if len(sides) > 2 and is_constant(sides[0]) and all(map(is_symbols, varying)):
        return True
    if len(varying) != 1:
        return False
    side = varying[0]
    if texts(side) == ["\\lvert"]:
        return is_symbols(side[0].inner)
    return is_symbols(side[1:-1] if side[0].text == side[-1].text == "|" else side)


def is_bound_on_a_symbol(items: Sequence[Item]) -> bool:
    if not has_relation(items):
        return False
    sides, signs = first_relation(items)
    return "=" not in signs and any(map(is_symbols, sides))


def with_list(items: list[Item]) -> list[Item]:
    r"""The list in 'a, b > 0' or '0 \le a, b \le 1' as one item, if the items start with such a relation."""
    end = next(
        (k for k, item in enumerate(items) if item.text in (GAP, PROSE, ";", "\\forall", *commands.ARROWS)), None
    )
    formula = without_layout(items[:end])
    while formula and formula[-1].text in (",", "."):
        formula.pop()
    sides = split(formula, commands.ALL_RELATIONS)
    listed = [place for place, side in enumerate(sides) if "," in texts(side)]
    if len(listed) != 1 or not all(sides) or not goes_one_way(signs_of(formula)):
        return items
    side = sides[listed[0]]
    members = split(side)
    if not is_symbols(side) or len({written(member) for member in members}) < len(members):
        return items
    if 0 < listed[0] < len(sides) - 1 and not (is_constant(sides[0]) and is_constant(sides[-1])):
        return items
    first, last = (next(k for k, item in enumerate(items) if item is edge) for edge in (side[0], side[-1]))
    if "&" in texts(items[first:last]):
        return items
    return [*items[:first], Item(LIST, side[0].line, True, tuple(members)), *items[last + 1 :]]

r"""Conditions that come before their claim, as in \forall x > 0: …"""

from itertools import pairwise

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import GAP, PROSE, Item, signs_of, split, texts, without_layout
from lemmata.theorems.manuscripts.prose import is_then, opens_a_condition
from lemmata.theorems.manuscripts.shapes import (
    LIST,
    first_relation,
    has_relation,
    is_range,
    is_symbols,
    joins,
    with_list,
)
from lemmata.theorems.manuscripts.statements import Statement


def end_of_preface(items: list[Item]) -> tuple[int, list[Item]]:
    """Where the conditions that start the items end, and any relation before that which may be a claim."""
    last_sign = max((k for k, item in enumerate(items) if item.text in commands.ALL_RELATIONS), default=0)
    for place, item in enumerate(items[:last_sign]):
        is_full_stop = item.text == "." and not items[place + 1].is_digit
        if item.text == ":" or is_full_stop or is_then(item):
            return place, []
        if place and item.text == GAP and has_relation(items[:place]) and not is_range(items[1:]):
            break
    cuts = [place for place in range(2, last_sign) if _separates(items, place)]
    doubtful: list[Item] = []
    for cut, next_cut in pairwise([*cuts, len(items)]):
        piece = items[cut + 1 : next_cut]
        if items[cut].text == GAP or (piece and opens_a_condition(piece[0])):
            return cut, doubtful
        if has_relation(piece):
            rest = split(items[cut + 1 :], (PROSE, "\\forall", "\\because", *commands.ARROWS))[0]
            is_list = LIST in texts(with_list(rest)) and has_relation(items[:cut])
            if is_list or len(signs_of(rest)) <= len(signs_of(piece)):
                return cut, doubtful
            if not is_range(piece) and not all(map(is_symbols, first_relation(piece)[0])):
                doubtful = doubtful or piece
    return (cuts or [len(items)])[-1], doubtful


def _separates(items: list[Item], place: int) -> bool:
    if items[place].text not in (GAP, ",", ";", "&") or joins(items[place - 1]):
        return False
    following = next(item for item in items[place + 1 :] if item.text not in (GAP, "&"))
    return following.text == "-" or not joins(following)


def prefaces_a_claim(items: list[Item], last: Statement, starts_a_row: bool) -> bool:
    r"""Whether \forall x > 0: … makes a claim of its own, and is no condition on the statement before."""
    cut, _ = end_of_preface(items)
    claim = without_layout(items[cut + 1 :])
    if not has_relation(claim) or last.dangles:
        return False
    if opens_a_condition(claim[0]):
        return prefaces_a_claim(
            items[next(k for k, item in enumerate(items) if item is claim[0]) :], last, starts_a_row
        )
    if is_then(items[cut]) or (last.is_prefaced and (items[cut].text == ":" or not is_range(claim))):
        return True
    is_set_off = items[cut].text in (":", GAP) or texts(items[cut + 1 : cut + 2]) == [GAP]
    is_quantifier = items[0].text == "\\forall" or items[0].extra.lower().startswith("for")
    return starts_a_row and is_quantifier and is_set_off and has_relation(items[:cut]) and not is_range(claim)

"""What is not read stands for an unknown: the same one wherever it recurs with the same letters."""

from collections.abc import Sequence
from dataclasses import replace

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Name, Node
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.items import WORD, Item, descendants, texts, written
from lemmata.theorems.unmarked.forms import Unknown
from lemmata.theorems.unmarked.formulas.respelling import UNCLEAR_STOP

# Each may join the terms on both sides of a plus sign into one formula.
_REACHING = frozenset(
    f"\\{name}"
    for name in (
        *("dots", "vdots", "cup", "cap", "setminus", "oplus", "otimes", "ominus", "mod", "bmod", "pmod", "over"),
        *("atop", "choose", "mapsto", "gets", "leftarrow", "mid", "wedge", "vee", "forall", "exists", "not"),
    )
) | {"|", "\\|", "{}", *commands.DELIMITERS, *commands.ARROWS}
_OPEN_ENDED = frozenset(
    (*commands.BIG_OPERATORS, "\\int", "\\iint", "\\oint", "\\lim", "\\limsup", "\\liminf", "\\bigcup", "\\bigcap")
)
_GROWTH = ("O", "O_cal", "O_tilde", "O_cal_tilde", "o", "Theta", "Omega", "Omega_tilde", "Theta_tilde")


class NoValue(InputError):
    """A formula that stands for several values, so that not even an unknown can stand for it."""


def unknown(parser: Cursor, items: Sequence[Item]) -> Node:
    require_one_value(items)
    letters: dict[str, str] = {}
    form = written(_with_holes(items, letters), 10_000)
    # x' or x_1 may be bound, and its letter is all that is seen here.
    bound = [name for name in parser.bound if name.rstrip("'").partition("_")[0] in letters and name not in letters]
    return Unknown(tuple(map(Name, [*letters, *bound])), form.strip(), tuple(letters.items()))


def _with_holes(items: Sequence[Item], letters: dict[str, str]) -> list[Item]:
    """`letters` gathers the LaTeX of each name. Typed spaces do not show, so they are set by one rule."""
    result = []
    for place, item in enumerate(items):
        follows_a_sign = place > 0 and items[place - 1].text in (*commands.ALL_RELATIONS, ",", ":")
        spaced = follows_a_sign or item.text in commands.ALL_RELATIONS
        if item.is_letter and item.spellings and item.text != WORD:
            letters.setdefault(item.spellings[0], written([item]))
            result.append(Item(f"#{list(letters).index(item.spellings[0])};", item.line, spaced))
        else:
            result.append(replace(item, spaced=spaced, parts=tuple(_with_holes(part, letters) for part in item.parts)))
    return result


def require_clear_stops(items: Sequence[Item]) -> None:
    if any(item.text == "\\cdot" and item.extra == UNCLEAR_STOP for item in items):
        raise NoValue("a full stop may be a product, a decimal point or the end of a sentence; write \\cdot or \\quad")


def require_one_value(items: Sequence[Item]) -> None:
    require_clear_stops(list(descendants(items)))
    for part in [items, *[part for item in descendants(items) for part in item.parts]]:
        for place, item in enumerate(part):
            if item.text in ("\\pm", "\\mp") and texts(part) != [item.text, "1"]:
                raise NoValue(f"{item.text} may be + or −; write the two cases out")
            if is_growth(part, place):
                raise NoValue(f"{written([item])}(…) states no constant and no limit; write the bound out")


def is_growth(items: Sequence[Item], place: int) -> bool:
    """O(…) and its like. Θ(i, j) and Ω(w) are the paper's own functions."""
    item = items[place]
    name = item.spellings[0] if item.is_letter and item.spellings else None
    bracket = next((later for later in items[place + 1 : place + 3] if later.text != "_"), None)
    if name not in _GROWTH or bracket is None or not bracket.is_bracket_of("(") or "," in texts(bracket.inner):
        return False
    is_one_symbol = len(bracket.inner) == 1 and bracket.inner[0].is_letter
    return name.startswith(("O_", "o")) or name == "O" or not is_one_symbol or written(bracket.inner) in "nmdTk"


def is_self_contained(term: Sequence[Item], rest: Sequence[Item]) -> bool:
    """Whether an unread term ends where it seems to. `rest` is what follows it in its sum."""
    if any(item.text in _REACHING and not item.parts for item in term):
        return False
    if not rest:
        return True
    # An undefined macro such as \lp may open a bracket.
    macros = [text for text in texts(term) if text.startswith(("\\l", "\\L")) and text not in commands.FUNCTIONS]
    may_open = any(text not in commands.CLOSERS and not Item(text, 0).is_letter for text in macros)
    return not may_open and _OPEN_ENDED.isdisjoint(texts(term))

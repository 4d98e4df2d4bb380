"""Names in the claim language for a paper's atoms: grad_f_x_t for ∇f(x_t)."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import chain, count

from lemmata.numerics.formulas.tree import Array, Call, Index, Name, Node, walk
from lemmata.theorems.unmarked.forms import OTHER_NORM, Applied, Measured, Position, Unknown, is_bare, is_call, shown

_KEYWORDS = "for in if and or not given random integer reals simplex open inf all any domain"
_WORDS = {"∇": " grad ", "+": " plus ", "-": " minus ", "'": " prime ", "‖": " from ", "|": " given "}
_LONGEST = 24


class Namer:
    """`taken` has the built-in names that the claim needs."""

    def __init__(self, taken: Iterable[str]) -> None:
        self.taken = {*_KEYWORDS.split(), *taken}
        self.made_up: set[str] = set()

    def name(self, pattern: Node, avoided: Iterable[str] = ()) -> str:
        wish, avoided = _wish(pattern), set(avoided)
        numbered = (f"{wish.rstrip(chr(39)) or 'u'}_{number}" for number in count(1 if not wish else 2))
        name = next(name for name in chain([wish], numbered) if name and name not in self.taken | avoided)
        self.taken.add(name)
        has_unknowns = any(isinstance(part, Unknown) and not is_bare(part) for part in walk(pattern))
        if wish in ("", "past", "weight", "value") or has_unknowns or is_call(pattern, OTHER_NORM, "norm"):
            self.made_up.add(name)
        return name


def _wish(pattern: Node) -> str:
    """Empty for one that has no short name."""
    if isinstance(pattern, Name):
        if pattern.name.startswith("#"):
            return "d" if pattern.name == "#dimension" else "n"
        return _plain(pattern.name.rstrip("'")) + "'" * pattern.name.count("'")
    if isinstance(pattern, Position):
        return _wish(pattern.args[0])
    if isinstance(pattern, Array):
        return "past"
    if is_call(pattern, OTHER_NORM, "norm") and (inside := _wish(pattern.args[0])):
        return f"norm_{inside}"
    if isinstance(pattern, Call) and pattern.name == "abs":
        if is_bare(pattern.args[0]):
            return f"size_{_plain(shown(pattern.args[0]).split()[-1])}"
        return f"size_{_wish(pattern.args[0])}".strip("_")
    if isinstance(pattern, Applied) and isinstance(pattern.args[0], Unknown):
        return "weight" if any(isinstance(part, Measured) for part in walk(pattern)) else ""
    if isinstance(pattern, Applied) and pattern.args[0] == Name("#0"):
        return "value"
    if not isinstance(pattern, Index | Applied) or "\\" in shown(pattern):
        return ""
    wish = _plain(re.sub(r"#\d+", "", shown(pattern)))
    return wish if len(wish) <= _LONGEST else ""


def _plain(text: str) -> str:
    words = "_".join(re.findall(r"[^\W_]+", text.translate(str.maketrans(_WORDS))))
    return words if words[:1].isalpha() else ""

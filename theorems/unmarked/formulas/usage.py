"""How a manuscript uses each letter. That decides between f(x + y) and c(x + y), and between an index and a power."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import SCRIPTS, Item, texts, written

# A letter's name, and whether it has a subscript.
Letter = tuple[str, bool]
USUAL_FUNCTIONS = frozenset(("f", "g", "h", "F", "G", "ell", "phi", "varphi", "psi", "Phi", "Psi", "sigma", "Pi"))
_USUAL_COUNTERS = frozenset(("i", "j", "k", "n", "s", "t"))


@dataclass
class Usage:
    """Of a theorem with its proof, or of a whole manuscript. The latter is the `wider` usage of the former."""

    wider: Usage | None = None
    applied: set[Letter] = field(default_factory=set)
    in_arithmetic: set[Letter] = field(default_factory=set)
    alone: set[Letter] = field(default_factory=set)
    indexed_above: set[str] = field(default_factory=set)
    starred: set[str] = field(default_factory=set)
    stepped_above: set[str] = field(default_factory=set)
    # Letters seen as x^{(t)} with no subscript, and as x_i with no such superscript.
    bracketed_above: set[str] = field(default_factory=set)
    only_below: set[str] = field(default_factory=set)
    has_top: bool = False
    # With a dual norm in sight, a plain one may be any.
    has_other_norm: bool = False

    @property
    def whole(self) -> Usage:
        return self.wider or self

    def is_factor(self, letter: Letter) -> bool:
        """Before a bracket. Where this is not sure, reading it as a function loses proofs, but adds no false one."""
        whole = self.whole
        if letter in self.applied or (letter in whole.applied and letter[0] in USUAL_FUNCTIONS):
            return False
        if letter in self.in_arithmetic:
            return True
        is_mentioned = letter in whole.in_arithmetic or letter in whole.alone
        return is_mentioned and letter not in whole.applied and letter[0] not in USUAL_FUNCTIONS

    def is_function(self, letter: Letter) -> bool:
        return letter in self.applied or (letter in self.whole.applied and letter not in self.in_arithmetic)

    def is_mentioned(self, name: str) -> bool:
        """Whether it ever stands by itself, and not only in a run of letters."""
        whole = self.whole
        return (name, False) in whole.alone or (name, True) in whole.in_arithmetic

    def has_index_above(self, name: str) -> bool:
        whole = self.whole
        return name in whole.indexed_above or (name in whole.starred and name in whole.stepped_above)

    def has_two_sequences(self, name: str) -> bool:
        """Whether x^{(i)} and x_i both occur, as an iterate and a coordinate may."""
        return name in self.whole.bracketed_above and name in self.whole.only_below

    def is_number(self, name: str) -> bool:
        return (name, False) in self.in_arithmetic

    def stands_alone(self, name: str) -> bool:
        """Whether it is applied, or named by itself. Then e or π is the paper's own symbol."""
        return (name, False) in self.applied | self.alone

    def note(self, items: Sequence[Item], is_argument: bool = False) -> None:
        """Take in a formula, or a part of one."""
        if len(items) == 1 and items[0].is_letter and items[0].spellings and is_argument:
            self.alone.add((items[0].spellings[0], False))
            return
        follows_a_letter = False
        for place, item in enumerate(items):
            if item.is_letter and item.spellings:
                self._note_letter(items, place)
            elif item.text == "\\top":
                self.has_top = True
            else:
                is_dual = item.text in ("\\|", "\\lVert") and written(items[place + 1 : place + 2]) in ("_*", "^*")
                self.has_other_norm |= is_dual
                is_script = item.text in SCRIPTS
                is_end = is_script and any(
                    text in commands.BIG_OPERATORS for text in texts(items[max(0, place - 2) : place])
                )
                for part in item.parts:
                    self.note(part, (is_script and not is_end) or (follows_a_letter and item.is_bracket))
            follows_a_letter = item.is_letter or (follows_a_letter and item.text in SCRIPTS)

    def note_formula(self, items: Sequence[Item]) -> None:
        self.note(items, is_argument=True)

    def _note_letter(self, items: Sequence[Item], place: int) -> None:
        end = next((k for k in range(place + 1, len(items)) if items[k].text not in SCRIPTS), len(items))
        scripts = {item.text: item.inner for item in items[place + 1 : end] if item.parts}
        name = items[place].spellings[0]
        letter, following = (name, "_" in scripts), items[end] if end < len(items) else None
        neighbours = texts([*items[max(0, place - 1) : place], *items[end : end + 1]])
        if following and following.is_bracket_of("(", "["):
            if is_argument_list(following.inner):
                self.applied.add(letter)
        elif following and following.text == ":" and not place:
            self.applied.add(letter)
        elif {"\\sim", "\\|", "\\mid"} & set(neighbours) or neighbours in (["\\in"], []):
            self.alone.add(letter)
        elif not {",", ";", "\\nabla", "\\circ"} & set(neighbours):
            self.in_arithmetic.add(letter)
        above = written(scripts.get("^", [])).replace(" ", "")
        if above.startswith("(") != ("_" in scripts):
            (self.only_below if "_" in scripts else self.bracketed_above).add(name)
        if above in ("*", "0"):
            self.starred.add(name)
        elif re.fullmatch(r"[a-z][+-]1", above) and above[0] in _USUAL_COUNTERS and name != "e":
            self.stepped_above.add(name)
            if not place and neighbours == ["="]:
                self.indexed_above.add(name)


def with_double_bar(items: Sequence[Item]) -> list[Item]:
    """The || of D(P||Q) as one sign."""
    bars = [place for place, item in enumerate(items) if item.text == "|"]
    if len(bars) != 2 or bars[0] + 1 != bars[1] or bars[0] == 0 or bars[1] == len(items) - 1:
        return list(items)
    return [*items[: bars[0]], Item("\\|", items[bars[0]].line), *items[bars[1] + 1 :]]


def is_argument_list(items: Sequence[Item]) -> bool:
    """Nobody brackets one symbol, or a list, to multiply by it."""
    kinds = texts(with_double_bar(items))
    if {",", ";", "\\mid", "\\cdot"} & set(kinds if len(kinds) == 1 else set(kinds) - {"\\cdot"}):
        return True
    if kinds.count("|") % 2 or kinds.count("\\|") % 2:
        return True
    is_symbol = bool(items) and items[0].is_letter and set(kinds[1:]) <= set(SCRIPTS)
    return is_symbol or (bool(items) and all(item.is_digit for item in items))


def usage_of(formulas: Iterable[Sequence[Item]], wider: Usage | None = None) -> Usage:
    usage = Usage(wider)
    for items in formulas:
        usage.note_formula(items)
    return usage

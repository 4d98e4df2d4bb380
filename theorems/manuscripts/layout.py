"""The rows of a display, sorted into statements, side conditions, and reasons in the margin."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from lemmata.numerics import limits
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import (
    GAP,
    PROSE,
    ROW,
    WORD,
    Item,
    descendants,
    signs_of,
    split,
    texts,
    without_layout,
    written,
)
from lemmata.theorems.manuscripts.tokens import Unclear

_DELIMITERS = ("$", "\\[", "\\]", "\\(", "\\)")
_STOPS = (",", ".", ";")
_MARKS = ("\\square", "\\blacksquare", "\\Box", "\\checkmark", "\\dagger", "\\ddagger", "\\eqref", "\\ref", "∎", "□")
_LABEL = re.compile(r"[(\[]([0-9][0-9.a-z]*|[ivx]+|[a-hA-H]\.?[0-9]*|\*+|(\\dagger)+)[)\]]")
_NOT_ALWAYS = re.compile(
    r"w\.?h\.?p|w\.?p\b|with (high )?prob|eventually|asymptotically"
    r"|in (expectation|law|distribution|probability)|up to|otherwise"
)


def _opening(words: Sequence[str], unless: str = "") -> re.Pattern[str]:
    return re.compile(rf"[\s,;(\[]*({'|'.join(map(re.escape, words))})(?![a-z]){unless}", re.IGNORECASE)


_CONDITION = _opening(commands.CONDITION_WORDS, unless=r"(?! (we|equality|the (first|second|last))\b)")
_REASON, _STATEMENT = _opening(commands.REASON_WORDS), _opening(commands.STATEMENT_WORDS)


@dataclass
class Statement:
    """A chain. `arrow` ties it to the statement before; `flaws` says what is unclear at places in `items`."""

    items: list[Item] = field(default_factory=list)
    row: int = 0
    arrow: str | None = None
    conditions: list[list[Item]] = field(default_factory=list)
    # Relations in the margin with no word before them: hypotheses beside one row, reasons beside several.
    asides: list[list[Item]] = field(default_factory=list)
    # Words and relations in the margin that may have been meant as more than a reason.
    notes: list[list[Item]] = field(default_factory=list)
    flaws: dict[int, Unclear] = field(default_factory=dict)
    rows: set[int] = field(default_factory=set)
    finished: bool = False

    @property
    def has_relation(self) -> bool:
        return bool(self.rows)

    @property
    def dangles(self) -> bool:
        return bool(self.items) and _joins(self.items[-1])

    def add(self, items: Sequence[Item], row: int) -> None:
        self.items += without_layout(items)
        if _has_relation(items):
            self.rows.add(row)

    def flaw(self, message: str, line: int) -> None:
        self.flaws.setdefault(len(self.items) - 1, Unclear(message, line))


def statements_of(items: Sequence[Item], is_one_formula: bool = False) -> list[Statement]:
    """With `is_one_formula`, as in multline, every row goes on from the last."""
    breaks = (*commands.ALL_RELATIONS, *commands.ARROWS, *_STOPS, "&", ROW, GAP, PROSE)
    if sum(item.text in breaks for item in items) > limits.DISPLAY_PARTS:
        raise Unclear(f"the display has more than the limit of {limits.DISPLAY_PARTS:,} relations and separators")
    statements: list[Statement] = []
    for number, row in enumerate(split([item for item in items if item.text not in _DELIMITERS], [ROW])):
        if without_layout(row):
            _read_row(row, number, statements, is_one_formula)
    return [statement for statement in statements if statement.items]


def _has_relation(items: Sequence[Item]) -> bool:
    return any(item.text in commands.ALL_RELATIONS for item in items)


def _joins(item: Item) -> bool:
    return item.text in commands.ALL_RELATIONS or item.text in commands.OPERATORS or _is_connective(item)


def _is_connective(item: Item) -> bool:
    return item.text == PROSE and item.extra in ("or", "not")


def _opens_a_condition(item: Item) -> bool:
    return item.text == "\\forall" or (item.text == PROSE and bool(_CONDITION.match(item.extra)))


def _read_row(row: list[Item], number: int, statements: list[Statement], is_one_formula: bool) -> None:
    start = next(place for place, item in enumerate(row) if item.text not in ("&", GAP))
    lead, rest = texts(row[:start]), row[start:]
    is_labelled = _LABEL.fullmatch(_compact(rest[:1])) and texts(rest[1:2]) in ([GAP], [":"])
    if is_labelled and not any(map(_joins, without_layout(rest[2:])[:1])):
        rest = rest[2:]
    last = statements[-1] if statements else None
    if last and (rest[0].text in commands.ARROWS or (not last.dangles and _is_note(rest))):
        _read_margin(row, number, statements)
        return
    if last is None and (rest[0].text in (*commands.ARROWS, "\\therefore", "\\forall") or _is_note(rest)):
        statements.append(Statement(row=number))
        _read_preface(rest, number, statements)
        return
    formula, margin = _cut(rest)
    goes_on = last is not None and _goes_on(last, formula, lead, is_one_formula)
    if last and goes_on is None:
        last.flaw(
            f"the row '{written(without_layout(formula))}' may go on from the row before or start a new statement; "
            "start it with its operator after a \\quad, or end the row before with a comma",
            formula[0].line,
        )
    if not (last and goes_on) and not (goes_on is None and not _has_relation(formula)):
        statements.append(Statement(row=number))
    statements[-1].add(formula, number)
    statements[-1].finished = False
    _read_margin(margin, number, statements)


def _goes_on(last: Statement, formula: list[Item], lead: list[str], is_one_formula: bool) -> bool | None:
    """Whether a row belongs to the statement before; None if it may or may not."""
    if not formula or not last.items or last.dangles or (_joins(formula[0]) and formula[0].text != "-"):
        return True
    if last.finished:
        return False
    if is_one_formula:
        return True
    if formula[0].text != "-":
        return False if last.has_relation and _has_relation(formula) else None
    if not (last.has_relation and _has_relation(formula)) or GAP in lead:
        return True
    return False if not lead and "&" in texts(formula) else None


def _is_note(items: Sequence[Item]) -> bool:
    first = items[0]
    if first.text == PROSE and _has_relation(without_layout(items[1:])[:1]) and not _STATEMENT.match(first.extra):
        return False  # The words are one side of a relation.
    if first.is_bracket_of("(", "["):
        rest = [item for item in without_layout(items[1:]) if item.text not in _STOPS]
        has_words = any(
            item.text in (PROSE, "\\because", *_MARKS) and not _is_connective(item) and item.extra != "and"
            for item in first.inner
        )
        return not rest and (has_words or texts(first.inner) == [WORD])
    return first.text in (PROSE, "\\because", "\\forall", "\\therefore", *_MARKS) and not _is_connective(first)


def _compact(items: Sequence[Item]) -> str:
    return written(without_layout(items)).replace(" ", "")


def _cut(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """The formula that starts a row, and the rest."""
    shown = [place for place, item in enumerate(items) if item.text not in ("&", GAP)]
    for before, place in zip([None, *shown], shown):
        item, may_end = items[place], before is not None and not _joins(items[before])
        cut = 0 if before is None else before + 1
        if item.text == "." and place + 1 < len(items) and items[place + 1].is_digit and (cut == place or not may_end):
            continue
        if item.text in _STOPS or item.text in commands.ARROWS:
            return items[:cut], items[cut:]
        if may_end and cut < place:
            if not _joins(item) or (item.text == "-" and _starts_anew(items[:cut], items[place:])):
                return items[:cut], items[cut:]
        elif may_end and (item.is_bracket or _is_note([item])) and _ends_a_formula(items[place:]):
            return items[:place], items[place:]
    return items, []


def _ends_a_formula(items: Sequence[Item]) -> bool:
    """Words in a bracket that no space sets off may be a factor, unless they begin as a reason or a condition does."""
    if not items[0].is_bracket:
        return _is_note(items[:1])
    words = items[0].inner[0].extra if texts(items[0].inner[:1]) == [PROSE] else ""
    return bool(_REASON.match(words) or _CONDITION.match(words)) and _is_note(items)


def _starts_anew(before: list[Item], after: list[Item]) -> bool:
    r"""In f \le g \quad -1 < x, the minus is a sign."""
    ends = next((place for place, item in enumerate(after) if item.text in (*_STOPS, PROSE, "\\forall")), len(after))
    return _has_relation(before) and _has_relation(after[:ends])


def _read_preface(items: list[Item], number: int, statements: list[Statement]) -> None:
    r"""What comes before the first formula: \forall x > 0, or a word."""
    first, rest = items[0], items[1:]
    if _opens_a_condition(first):
        cuts = [k for k, item in enumerate(items) if item.text in (GAP, ":", ",", "&") and _has_relation(items[k:])]
        wide = [k for k in cuts if items[k].text in (GAP, ":")]
        cut = (wide or cuts[-1:] or [len(items)])[0]
        statements[-1].conditions.append(items[:cut])
        rest = items[cut + 1 :]
    elif first.text == PROSE and _NOT_ALWAYS.search(first.extra.lower()):
        statements[-1].conditions.append([first])
    if without_layout(rest):
        _read_row(rest, number, statements, False)


def _read_margin(items: list[Item], number: int, statements: list[Statement]) -> None:
    start = next((k for k, item in enumerate(items) if item.text not in ("&", GAP, *_STOPS)), len(items))
    lead, rest, last = texts(items[:start]), items[start:], statements[-1]
    last.finished |= any(stop in lead for stop in _STOPS)
    if not rest:
        return
    first = rest[0]
    inside = first.inner if first.is_bracket_of("(", "[") and _is_alone(rest) else None
    opener = (inside or rest)[0]
    words = opener.extra if opener.text in (PROSE, WORD) else ""
    if first.text in (*commands.ARROWS, "\\therefore") or (_STATEMENT.fullmatch(words.rstrip(", ")) and not inside):
        statements.append(Statement(row=number, arrow=first.text if first.text in commands.ARROWS else None))
        if without_layout(rest[1:]):
            _read_row(rest[1:], number, statements, False)
    elif opener.text == "\\forall" or _NOT_ALWAYS.search(words.lower()) or _CONDITION.match(words):
        _add_condition(last, inside or rest)
    elif first.text == PROSE and not (lead or words.startswith(("(", "[")) or _REASON.match(words)):
        last.flaw(f"the words '{words}' stand inside the formula; set a reason off with \\quad", first.line)
    elif (words and not _starts_with_a_name(rest)) or opener.text in ("\\because", *_MARKS) or _is_note(rest):
        _keep_trailing_condition(last, rest)
        if _has_relation(rest) and not (_REASON.match(words) or opener.text == "\\because" or last.conditions):
            last.notes.append(rest)
    elif inside and _has_relation(inside):
        last.asides.append(inside)
    elif not (inside and _LABEL.fullmatch(_compact(rest[:1]))):
        _read_formula_in_margin(rest, lead, number, statements)


def _read_formula_in_margin(items: list[Item], lead: list[str], number: int, statements: list[Statement]) -> None:
    """With no word before it, it is a range, a reason in a column of its own, or another statement."""
    last, line = statements[-1], items[0].line
    if not _has_relation(items):
        shown = written(without_layout(items))
        last.flaw(f"'{shown}' may be a factor or a note in the margin; write \\cdot or \\text", line)
    elif _is_range(items):
        _add_condition(last, items)
    elif lead.count("&") > 1 and "&" not in texts(items):
        last.asides.append(items)
    else:
        statements.append(Statement(row=number))
        formula, margin = _cut(items)
        statements[-1].add(formula, number)
        if _is_bound_on_a_symbol(formula) and "&" not in texts(formula):
            advice = "write \\text{for} or \\text{and}"
            statements[-1].flaw(f"'{written(formula)}' may be a side condition or a second claim; {advice}", line)
        _read_margin(margin, number, statements)


def _starts_with_a_name(items: Sequence[Item]) -> bool:
    """Whether an upright word is a name in a relation, not the start of a reason."""
    return items[0].text == WORD and _has_relation(items) and items[1].text in ("_", "(", *commands.ALL_RELATIONS)


def _is_alone(items: Sequence[Item]) -> bool:
    return all(item.text in ("&", GAP, *_STOPS, *_MARKS) for item in items[1:])


def _add_condition(statement: Statement, items: list[Item]) -> None:
    """Up to a reason or an equation's number."""
    for place, item in enumerate(items):
        is_set_off = place and items[place - 1].text in (GAP, "&")
        words = item.extra if item.text == PROSE and not _opens_a_condition(item) else ""
        is_reason = item.text == "\\because" or _REASON.match(words)
        is_note = item.text in _MARKS or _LABEL.fullmatch(_compact([item])) or (item.is_bracket and _is_note([item]))
        if place and (is_reason or (is_set_off and (is_note or words.startswith("(")))):
            items = items[:place]
            break
    statement.conditions.append(items)


def _keep_trailing_condition(statement: Statement, reason: list[Item]) -> None:
    r"""After a reason that is bracketed or set off, \forall x > 0 is about the statement again."""
    for place, item in enumerate(reason[1:], start=1):
        if reason[place - 1].text == GAP and _opens_a_condition(item):
            if not _has_relation(reason[:place]):
                _add_condition(statement, reason[place:])
            return


def _is_symbols(side: Sequence[Item]) -> bool:
    return all(part and part[0].is_letter and set(texts(part[1:])) <= {"_", "'"} for part in split(side))


def _is_constant(side: Sequence[Item]) -> bool:
    return not any(item.is_letter and item.text not in ("e", "\\pi") for item in descendants(side))


def _first_relation(items: Sequence[Item]) -> tuple[list[list[Item]], list[str]]:
    """Its sides and signs. It ends at the first comma or gap that comes after a sign."""
    kinds = texts(items)
    first = next(place for place, kind in enumerate(kinds) if kind in commands.ALL_RELATIONS)
    end = next((k for k in range(first + 2, len(kinds)) if kinds[k] in (",", ";", GAP, PROSE)), len(kinds))
    part = without_layout(items[:end])
    return split(part, commands.ALL_RELATIONS), signs_of(part)


def _is_range(items: Sequence[Item]) -> bool:
    r"""x \in …, i = 1, …, K, or a symbol or its size between constants."""
    sides, signs = _first_relation(items)
    if signs == ["\\in"] or (signs == ["="] and "\\dots" in texts(items) and _is_symbols(sides[0])):
        return True
    varying = [side for side in sides if not _is_constant(side)]
    if "=" in signs or "&" in texts(items[: len(sides[0]) + 1]):
        return False
    if len(sides) > 2 and _is_constant(sides[0]) and all(map(_is_symbols, varying)):
        return True
    if len(varying) != 1:
        return False
    side = varying[0]
    if texts(side) == ["\\lvert"]:
        return _is_symbols(side[0].inner)
    return _is_symbols(side[1:-1] if side[0].text == side[-1].text == "|" else side)


def _is_bound_on_a_symbol(items: Sequence[Item]) -> bool:
    if not _has_relation(items):
        return False
    sides, signs = _first_relation(items)
    return "=" not in signs and any(map(_is_symbols, sides))

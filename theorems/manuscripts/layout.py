"""The rows of a display, sorted into statements, side conditions, and reasons in the margin."""

import re
from collections.abc import Sequence

from lemmata.numerics import limits
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import (
    GAP,
    PROSE,
    ROW,
    WORD,
    Item,
    descendants,
    names_in,
    signs_of,
    split,
    texts,
    without_layout,
    written,
)
from lemmata.theorems.manuscripts.prefaces import end_of_preface, prefaces_a_claim
from lemmata.theorems.manuscripts.prose import (
    CONDITION,
    EXISTENCE,
    NOT_ALWAYS,
    REASON,
    STATEMENT,
    is_then,
    may_matter,
    opens_a_condition,
    supposition,
)
from lemmata.theorems.manuscripts.shapes import (
    first_relation,
    goes_one_way,
    has_relation,
    is_bound_on_a_symbol,
    is_connective,
    is_constant,
    is_range,
    joins,
    with_list,
)
from lemmata.theorems.manuscripts.statements import Statement, by_member, by_supposition, without_empty
from lemmata.theorems.manuscripts.tokens import Unclear

__all__ = ["Statement", "statements_of"]

_DELIMITERS = ("$", "\\[", "\\]", "\\(", "\\)")
_STOPS = (",", ".", ";")
_MARKS = ("\\square", "\\blacksquare", "\\Box", "\\checkmark", "\\dagger", "\\ddagger", "∎", "□", *commands.REFERENCES)
_LABEL = re.compile(r"[(\[]([0-9][0-9.a-z]*|[ivx]+|[a-hA-H]\.?[0-9]*|\*+|(\\dagger)+)[)\]]")


def statements_of(items: Sequence[Item], is_one_formula: bool = False) -> list[Statement]:
    """With `is_one_formula`, as in multline, every row goes on from the last."""
    breaks = (*commands.ALL_RELATIONS, *commands.ARROWS, *_STOPS, "&", ROW, GAP, PROSE)
    if sum(item.text in breaks for item in items) > limits.DISPLAY_PARTS:
        raise Unclear(f"the display has more than the limit of {limits.DISPLAY_PARTS:,} relations and separators")
    statements: list[Statement] = []
    texts_before = [(), *[item.annotations for item in items if item.text == ROW]]
    waiting: list[list[Item]] = []
    for number, (whole_row, text_before) in enumerate(zip(split(items, [ROW]), texts_before)):
        waiting += text_before
        row = [item for item in whole_row if item.text not in _DELIMITERS]
        if without_layout(row):
            last = statements[-1] if statements else Statement()
            count, length = len(statements), len(last.items)
            _read_row(row, number, statements, is_one_formula)
            for text in waiting:
                if len(last.items) == length and len(statements) > count:
                    _read_text_between_rows(text, statements[count], 0, number)
                else:
                    _read_text_between_rows(text, last, len(signs_of(last.items[:length])), number)
            waiting = []
        for annotation in [annotation for item in descendants(whole_row) for annotation in item.annotations]:
            if statements:
                statements[-1].add_reason(annotation)
    statements = without_empty(statements)
    for statement in statements:
        _remark_on_conditions_of_rows(statement)
    for text in waiting if statements else ():
        statements[-1].add_reason(text)
    statements = [part for statement in statements for part in by_supposition(statement)]
    arrows = [statement.arrow for statement in statements[1:]]
    return [one for statement, arrow in zip(statements, [*arrows, None]) for one in by_member(statement, arrow)]


def _remark_on_conditions_of_rows(statement: Statement) -> None:
    """A condition may have been meant for its own row only, unless it is the chain's one quantifier."""
    beside = statement.conditions[1:] if statement.is_prefaced else statement.conditions
    for condition in beside if len(statement.rows) > 1 else ():
        if len(beside) > 1 or not (condition[0].text == "\\forall" or condition[0].extra.startswith("for")):
            statement.remarks.append(f"'{written(without_layout(condition), 40)}' is taken to be about every step")


def _read_text_between_rows(text: list[Item], statement: Statement, step: int, row: int) -> None:
    """It stands before step number `step`."""
    if condition := supposition(text):
        statement.suppositions[step] = row, condition
        statement.remarks.append(f"'{written(condition[1:], 40)}' is taken as a hypothesis for the rest of its chain")
        return
    statement.add_reason(text, step)
    if may_matter(text):
        statement.notes.append(text)
        if statement.suppositions:
            statement.suppositions[step] = row, []


def _read_row(row: list[Item], number: int, statements: list[Statement], is_one_formula: bool) -> None:
    start = next(place for place, item in enumerate(row) if item.text not in ("&", GAP))
    lead, rest = texts(row[:start]), row[start:]
    is_labelled = _LABEL.fullmatch(_compact(rest[:1])) and texts(rest[1:2]) in ([GAP], [":"])
    if is_labelled and not any(map(joins, without_layout(rest[2:])[:1])):
        rest = rest[2:]
    last = statements[-1] if statements else None
    if last and opens_a_condition(rest[0]) and (not last.items or prefaces_a_claim(rest, last, starts_a_row=True)):
        if last.items:
            statements.append(Statement(row=number))
        _read_preface(rest, number, statements)
        return
    if last and (rest[0].text in commands.ARROWS or (not last.dangles and _is_note(rest))):
        _read_margin(row, number, statements)
        return
    if last is None and (rest[0].text in (*commands.ARROWS, "\\therefore", "\\forall") or _is_note(rest)):
        statements.append(Statement(row=number))
        _read_preface(rest, number, statements)
        return
    formula, margin = _cut(with_list(rest))
    goes_on = last is not None and _goes_on(last, formula, lead, is_one_formula)
    if last and goes_on is None:
        last.flaw(
            f"the row '{written(without_layout(formula))}' may go on from the row before or start a new statement; "
            "start it with its operator after a \\quad, or end the row before with a comma",
            formula[0].line,
        )
    if not (last and goes_on) and not (goes_on is None and not has_relation(formula)):
        statements.append(Statement(row=number))
    statements[-1].add(formula, number)
    statements[-1].finished = False
    _weigh_comma(statements[-1], formula, margin)
    _read_margin(margin, number, statements)


def _weigh_comma(statement: Statement, formula: list[Item], margin: list[Item]) -> None:
    """A comma between two relations, with no wide space after it, may be a decimal one or belong to a list."""
    after = split(margin[1:], (GAP, "&", PROSE, ";", "\\forall", *commands.ARROWS))[0]
    if texts(margin[:1]) != [","] or not has_relation(formula) or not has_relation(after):
        return
    before = split(without_layout(formula), commands.ALL_RELATIONS)
    sides, signs = first_relation(after)
    shown, line = written([*without_layout(formula), margin[0], *after]), margin[0].line
    if formula[-1].is_digit and after[0].is_digit and not after[0].spaced:
        statement.flaw(
            f"the comma in '{shown}' may be a decimal point or end a relation; write a point or \\quad", line
        )
    elif goes_one_way([signs_of(formula)[-1], signs[0]]) and not (is_constant(before[-1]) or is_constant(sides[0])):
        is_side_condition = is_range(after) and names_in(sides[0]) <= names_in(formula)
        if is_constant(before[0]) and is_constant(sides[-1]) and not is_side_condition:
            statement.flaw(
                f"'{shown}' may put both sides of the comma between the two ends, or be two relations; "
                "write each chain out, or put \\quad after the comma",
                line,
            )
        elif not is_range(after):
            statement.remarks.append(f"'{shown}' is taken as two relations, not as one about a list")


def _goes_on(last: Statement, formula: list[Item], lead: list[str], is_one_formula: bool) -> bool | None:
    """Whether a row belongs to the statement before; None if it may or may not."""
    if not formula or not last.items or last.dangles or (joins(formula[0]) and formula[0].text != "-"):
        return True
    if last.finished:
        return False
    if is_one_formula:
        return True
    if formula[0].text != "-":
        return False if last.has_relation and has_relation(formula) else None
    if not (last.has_relation and has_relation(formula)) or GAP in lead:
        return True
    return False if not lead and "&" in texts(formula) else None


def _is_note(items: Sequence[Item]) -> bool:
    first = items[0]
    if first.text == PROSE and has_relation(without_layout(items[1:])[:1]) and not STATEMENT.match(first.extra):
        return False  # The words are one side of a relation.
    if first.is_bracket_of("(", "["):
        rest = [item for item in without_layout(items[1:]) if item.text not in _STOPS]
        has_words = any(
            item.text in (PROSE, "\\because", *_MARKS) and not is_connective(item) and item.extra != "and"
            for item in first.inner
        )
        return not rest and (has_words or texts(first.inner) == [WORD])
    return first.text in (PROSE, "\\because", "\\forall", "\\therefore", *_MARKS) and not is_connective(first)


def _compact(items: Sequence[Item]) -> str:
    return written(without_layout(items)).replace(" ", "")


def _cut(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """The formula that starts a row, and the rest."""
    shown = [place for place, item in enumerate(items) if item.text not in ("&", GAP)]
    for before, place in zip([None, *shown], shown):
        item, may_end = items[place], before is not None and not joins(items[before])
        cut = 0 if before is None else before + 1
        if item.text == "." and place + 1 < len(items) and items[place + 1].is_digit and (cut == place or not may_end):
            continue
        if item.text in _STOPS or item.text in commands.ARROWS:
            return items[:cut], items[cut:]
        if may_end and cut < place:
            if not joins(item) or (item.text == "-" and _starts_anew(items[:cut], items[place:])):
                return items[:cut], items[cut:]
        elif may_end and (item.is_bracket or _is_note([item])) and _ends_a_formula(items[place:]):
            return items[:place], items[place:]
    return items, []


def _ends_a_formula(items: Sequence[Item]) -> bool:
    """Words in a bracket that no space sets off may be a factor, unless they begin as a reason or a condition does."""
    if not items[0].is_bracket:
        return _is_note(items[:1])
    words = items[0].inner[0].extra if texts(items[0].inner[:1]) == [PROSE] else ""
    return bool(REASON.match(words) or CONDITION.match(words)) and _is_note(items)


def _starts_anew(before: list[Item], after: list[Item]) -> bool:
    r"""In f \le g \quad -1 < x, the minus is a sign."""
    ends = next((place for place, item in enumerate(after) if item.text in (*_STOPS, PROSE, "\\forall")), len(after))
    return has_relation(before) and has_relation(after[:ends])


def _read_preface(items: list[Item], number: int, statements: list[Statement]) -> None:
    r"""What comes before the first formula: \forall x > 0, or a word."""
    first, rest = items[0], items[1:]
    statement = statements[-1]
    if opens_a_condition(first):
        cut, doubtful = end_of_preface(items)
        statement.conditions.append(items[:cut])
        statement.is_prefaced, rest = True, items[cut + 1 :]
        while rest and (rest[0].text in (*_STOPS, ":", GAP) or is_then(rest[0])):
            rest = rest[1:]
        if doubtful:
            advice = "put a colon after the conditions"
            statement.flaw(f"'{written(doubtful)}' may be a side condition or a claim; {advice}", first.line)
    elif first.text == PROSE and (NOT_ALWAYS.search(first.extra.lower()) or EXISTENCE.search(first.extra)):
        statement.conditions.append([first])
    elif first.text not in (*commands.ARROWS, "\\therefore"):
        statement.add_reason([first])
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
    if first.text in (*commands.ARROWS, "\\therefore") or (STATEMENT.fullmatch(words.rstrip(", ")) and not inside):
        statements.append(Statement(row=number, arrow=first.text if first.text in commands.ARROWS else None))
        if first.text in commands.ARROWS and first.extra:
            statements[-1].add_reason([Item(PROSE, first.line, extra=first.extra)])
        if without_layout(rest[1:]):
            _read_row(rest[1:], number, statements, False)
    elif opens_a_condition(first) and last.items and prefaces_a_claim(rest, last, starts_a_row=False):
        statements.append(Statement(row=number))
        _read_preface(rest, number, statements)
    elif opener.text == "\\forall" or NOT_ALWAYS.search(words.lower()) or CONDITION.match(words):
        _read_conditions(inside or rest, number, statements)
    elif first.text == PROSE and not (lead or words.startswith(("(", "[")) or REASON.match(words)):
        last.flaw(f"the words '{words}' stand inside the formula; set a reason off with \\quad", first.line)
    elif (words and not _starts_with_a_name(rest)) or opener.text in ("\\because", *_MARKS) or _is_note(rest):
        last.add_reason(rest[: _keep_trailing_condition(last, rest)])
        if has_relation(rest) and not (REASON.match(words) or opener.text == "\\because" or last.conditions):
            last.notes.append(rest)
    elif inside and has_relation(inside):
        last.add_aside(inside)
    elif not (inside and _LABEL.fullmatch(_compact(rest[:1]))):
        _read_formula_in_margin(rest, lead, number, statements)


def _read_formula_in_margin(items: list[Item], lead: list[str], number: int, statements: list[Statement]) -> None:
    """With no word before it, it is a range, a reason in a column of its own, or another statement."""
    last, line = statements[-1], items[0].line
    if not has_relation(items):
        shown = written(without_layout(items))
        last.flaw(f"'{shown}' may be a factor or a note in the margin; write \\cdot or \\text", line)
    elif is_range(items):
        _read_conditions(items, number, statements)
    elif lead.count("&") > 1 and "&" not in texts(items):
        last.add_aside(items)
    else:
        statements.append(Statement(row=number))
        formula, margin = _cut(with_list(items))
        statements[-1].add(formula, number)
        _weigh_comma(statements[-1], formula, margin)
        if is_bound_on_a_symbol(formula) and "&" not in texts(formula):
            advice = "write \\text{for} or \\text{and}"
            statements[-1].flaw(f"'{written(formula)}' may be a side condition or a second claim; {advice}", line)
        _read_margin(margin, number, statements)


def _starts_with_a_name(items: Sequence[Item]) -> bool:
    """Whether an upright word is a name in a relation, not the start of a reason."""
    return items[0].text == WORD and has_relation(items) and items[1].text in ("_", "(", *commands.ALL_RELATIONS)


def _is_alone(items: Sequence[Item]) -> bool:
    return all(item.text in ("&", GAP, *_STOPS, *_MARKS) for item in items[1:])


def _read_conditions(items: list[Item], number: int, statements: list[Statement]) -> None:
    r"""In 'A for x < 1, \quad B for x > 1', B is a second claim."""
    for place in range(2, len(items)):
        is_and = items[place].text == PROSE and STATEMENT.fullmatch(items[place].extra.rstrip(", "))
        if not (is_and or items[place].text in (GAP, "&", ";", ",")) or not has_relation(items[:place]):
            continue
        formula, margin = _cut(items[place + 1 :])
        opener = next((item for item in margin if item.text not in (GAP, "&", ",")), None)
        is_claim = has_relation(formula) and formula[0].text != "\\forall" and PROSE not in texts(formula)
        if is_claim and opener and _has_own_condition(opener) and not is_range(without_layout(formula)):
            _add_condition(statements[-1], items[:place])
            statements.append(Statement(row=number))
            _read_row(items[place + 1 :], number, statements, False)
            return
    _add_condition(statements[-1], items)


def _has_own_condition(opener: Item) -> bool:
    return opener.text == "\\forall" or (opener.text == PROSE and bool(re.match(r"(for|if|when)", opener.extra)))


def _add_condition(statement: Statement, items: list[Item]) -> None:
    """Up to a reason or an equation's number."""
    for place, item in enumerate(items):
        is_set_off = place and items[place - 1].text in (GAP, "&")
        words = item.extra if item.text == PROSE and not opens_a_condition(item) else ""
        is_reason = item.text == "\\because" or REASON.match(words)
        is_note = item.text in _MARKS or _LABEL.fullmatch(_compact([item])) or (item.is_bracket and _is_note([item]))
        if place and (is_reason or (is_set_off and (is_note or words.startswith("(")))):
            statement.add_reason(items[place:])
            items = items[:place]
            break
    statement.conditions.append(items)


def _keep_trailing_condition(statement: Statement, reason: list[Item]) -> int:
    r"""Where a reason ends: after one that is bracketed or set off, \forall x > 0 is about the statement again."""
    for place, item in enumerate(reason[1:], start=1):
        if reason[place - 1].text == GAP and opens_a_condition(item):
            if has_relation(reason[:place]):
                break
            _add_condition(statement, reason[place:])
            return place
    return len(reason)

"""A statement of a display with all that stands round it, and cutting one that is really several."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import Item, signs_of, texts, without_layout, written
from lemmata.theorems.manuscripts.shapes import (
    LIST,
    has_relation,
    joins,
)
from lemmata.theorems.manuscripts.tokens import Unclear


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
    # Every aside and reason in the margin, a tag, a brace's label or the text between rows; and its step, from 0.
    reasons: list[list[Item]] = field(default_factory=list)
    reason_steps: list[int] = field(default_factory=list)
    # How the layout was understood, where it might have been meant otherwise.
    remarks: list[str] = field(default_factory=list)
    # Whether its conditions come before it.
    is_prefaced: bool = False
    # By step: its row, and the condition that the text before that row supposes from there on, if any.
    suppositions: dict[int, tuple[int, list[Item]]] = field(default_factory=dict)

    @property
    def has_relation(self) -> bool:
        return bool(self.rows)

    @property
    def dangles(self) -> bool:
        return bool(self.items) and joins(self.items[-1])

    def add(self, items: Sequence[Item], row: int) -> None:
        self.items += without_layout(items)
        if has_relation(items):
            self.rows.add(row)

    def add_aside(self, aside: list[Item]) -> None:
        self.asides.append(aside)
        self.add_reason(aside)

    def add_reason(self, reason: list[Item], step: int | None = None) -> None:
        """It is for the latest step, unless `step` says otherwise."""
        self.reasons.append(reason)
        self.reason_steps.append(max(0, len(signs_of(self.items)) - 1) if step is None else step)

    def flaw(self, message: str, line: int) -> None:
        self.flaws.setdefault(len(self.items) - 1, Unclear(message, line))


def without_empty(statements: list[Statement]) -> list[Statement]:
    """What stood beside no formula is kept as a reason of its neighbour."""
    kept = [statement for statement in statements if statement.items]
    for statement in statements:
        if kept and not statement.items:
            neighbour = next((other for other in reversed(kept) if other.row <= statement.row), kept[0])
            neighbour.notes += statement.conditions
            for reason in [*statement.conditions, *statement.reasons]:
                neighbour.add_reason(reason)
    return kept


def by_supposition(statement: Statement) -> list[Statement]:
    """The chain is cut where the text between its rows changes what is supposed."""
    if not statement.suppositions:
        return [statement]
    signs = [place for place, item in enumerate(statement.items) if item.text in commands.ALL_RELATIONS]
    starts = sorted({0, *[step for step in statement.suppositions if step < len(signs)]})
    edges = [-1, *signs, len(statement.items)]
    parts = []
    for first, stop in zip(starts, [*starts[1:], len(signs)]):
        start, end = edges[first] + 1, edges[stop + 1]
        row, supposed = statement.suppositions.get(first, (statement.row, []))
        cited = [pair for pair in zip(statement.reasons, statement.reason_steps) if first <= pair[1] < stop]
        parts.append(
            replace(
                statement,
                items=statement.items[start:end],
                arrow=None if first else statement.arrow,
                conditions=[*statement.conditions, supposed] if supposed else statement.conditions,
                flaws={place - start: flaw for place, flaw in statement.flaws.items() if start - 1 <= place < end},
                reasons=[reason for reason, _ in cited],
                reason_steps=[step - first for _, step in cited],
                row=row,
            )
        )
    return parts


def by_member(statement: Statement, next_arrow: str | None) -> list[Statement]:
    r"""0 \le a, b \le 1 is a statement about a and one about b."""
    items = statement.items
    if LIST not in texts(items):
        return [statement]
    place = texts(items).index(LIST)
    members = items[place].parts
    shown = ", ".join(map(written, members))
    if statement.arrow or next_arrow or texts(items).count(LIST) > 1:
        error = Unclear(f"the list '{shown}' is not read here; write a relation for each member", items[place].line)
        plain = [part for item in items for part in (item.inner if item.text == LIST else [item])]
        return [replace(statement, items=plain, flaws=dict.fromkeys(range(len(plain)), error))]
    statement.remarks.append(f"'{shown}' is taken as a list, and the relation is claimed of each member")
    return [
        replace(
            statement,
            items=[*items[:place], *member, *items[place + 1 :]],
            flaws={k if k < place else k + len(member) - 1: flaw for k, flaw in statement.flaws.items()},
        )
        for member in members
    ]

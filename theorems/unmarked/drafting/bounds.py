"""The range of one variable, from the bounds by numbers that the facts put on it."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from lemmata.numerics.formulas.declarations import Interval
from lemmata.numerics.formulas.parse import NO_HIGH_END, NO_LOW_END
from lemmata.numerics.formulas.tree import Node, Relation, number
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.choosing.instances import Instance
from lemmata.theorems.unmarked.forms import is_atom, relation

_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


class End(NamedTuple):
    """`source` is None for one that no fact gave."""

    value: Fraction
    is_open: bool
    source: Instance | None


@dataclass
class Bounds:
    low: End | None = field(default=None)
    high: End | None = field(default=None)

    def add(self, operator: str, value: Fraction, source: Instance | None) -> None:
        end = End(value, operator in "<>", source)
        if operator[0] == ">" and (self.low is None or end[:2] > self.low[:2]):
            self.low = end
        elif operator[0] == "<" and (
            self.high is None or (-value, end.is_open) > (-self.high.value, self.high.is_open)
        ):
            self.high = end

    @property
    def sources(self) -> list[Instance]:
        return [end.source for end in (self.low, self.high) if end and end.source]

    @property
    def least_integer(self) -> Fraction:
        assert self.low
        return Fraction(floor(self.low.value) + 1 if self.low.is_open else ceil(self.low.value))

    def shows(self, sign: str) -> bool:
        """Whether the variable is surely > 0, or >= 0."""
        low = self.low
        return low is not None and (low.value > 0 or (low.value == 0 and (low.is_open or sign == ">=")))

    def interval(self, is_integer: bool) -> Interval[Node]:
        low, high = self.low, self.high
        ends = number(low.value) if low else NO_LOW_END, number(high.value) if high else NO_HIGH_END
        return Interval(*ends, bool(low and not low.is_open), bool(high and not high.is_open), is_integer)

    def conditions(self, subject: Node) -> list[Node]:
        ends = [(self.low, ">"), (self.high, "<")]
        return [relation(subject, sign if end.is_open else f"{sign}=", number(end.value)) for end, sign in ends if end]


def as_bound(condition: Node) -> tuple[Node, str, Fraction] | None:
    """An atom, a relation and a number, if the condition is no more than that."""
    if not (isinstance(condition, Relation) and len(condition.args) == 2 and condition.operators[0] in _FLIPPED):
        return None
    (left, right), operator = condition.args, condition.operators[0]
    if is_atom(left) and (value := affine(right).value) is not None:
        return left, operator, value
    if is_atom(right) and (value := affine(left).value) is not None:
        return right, _FLIPPED[operator], value
    return None

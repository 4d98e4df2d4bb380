"""A range that a display states, against the one in its comment. The display is what is checked, so it prevails."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum
from fractions import Fraction
from itertools import pairwise

from lemmata.numerics.formulas.declarations import Interval, Variable
from lemmata.numerics.formulas.parse import INFINITE_ENDS, NO_HIGH_END, NO_LOW_END
from lemmata.numerics.formulas.printing import range_text, to_text
from lemmata.numerics.formulas.tree import Name, Node, Number, Operation, Relation, conjuncts
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.setting import Setting


class Force(Enum):
    """What the word before a condition makes of it."""

    IF = "a hypothesis, on top of the comment's"
    ASIDE = "in brackets: where the claim holds, or only why"
    FOR = "where the claim holds"
    ALL = "a quantifier"


@dataclass(frozen=True)
class _End:
    is_low: bool
    at: Node
    closed: bool

    def height(self, integer: bool) -> tuple[Fraction | float, bool] | None:
        """Of two ends on one side, the higher lets in more. None unless it is a plain number."""
        if self.at in INFINITE_ENDS:
            return math.inf, False
        if (value := _value(self.at)) is None:
            return None
        value = -value if self.is_low else value
        if integer:
            return (math.floor(value) if self.closed else math.ceil(value) - 1), True
        return value, self.closed

    def exceeds(self, other: "_End", integer: bool) -> bool | None:
        """Whether it lets in more than another on its side; None if that is not plain."""
        if other.at in INFINITE_ENDS:
            return False
        if self.at in INFINITE_ENDS:
            return True
        mine, theirs = self.height(integer), other.height(integer)
        if mine and theirs:
            return mine > theirs
        return (self.closed and not other.closed) if self.at == other.at else None


def _value(node: Node) -> Fraction | None:
    match node:
        case Number():
            return node.value
        case Operation((operand,), "neg") if (value := _value(operand)) is not None:
            return -value
        case Operation((top, bottom), "/") if (above := _value(top)) is not None and (below := _value(bottom)):
            return above / below
    return None


def _ends(interval: Interval) -> tuple[_End, _End]:
    return _End(True, interval.low, interval.low_closed), _End(False, interval.high, interval.high_closed)


def _ends_given(condition: Node, name: str) -> Iterator[_End]:
    """The constant bounds that a condition puts on a name."""
    for part in conjuncts(condition):
        if isinstance(part, Relation):
            for (left, right), sign in zip(pairwise(part.args), part.operators):
                if sign[0] in "<>" and Name(name) in (left, right):
                    other = right if left == Name(name) else left
                    if not other.free - {"pi", "E"}:
                        yield _End((sign[0] == ">") == (left == Name(name)), other, sign.endswith("="))


def widened(
    setting: Setting, comment: Setting, stated: Variable, force: Force, is_set: bool, reading: Reading
) -> Setting:
    """Without the bounds of the comment that would leave a part of the stated range unchecked.

    `is_set` if it is written as a set. A hypothesis such as 'if t < 1' widens nothing.
    """
    name, where = stated.name, stated.domain
    if name not in comment.ranges or name not in setting.ranges:
        return setting
    earlier = setting.ranges[name].variable
    if (
        not isinstance(earlier, Variable)
        or earlier.is_random
        or earlier.shape != stated.shape
        or not isinstance(where, Interval)
    ):
        if earlier != stated:
            remark_on_limits(name, reading)
        return setting
    if not isinstance(earlier.domain, Interval):
        return _replaced(setting, earlier, stated, [], reading)
    givens = [given for given in setting.givens if given in comment.givens and name in given.free]
    bounds = [*_ends(earlier.domain), *[end for given in givens for end in _ends_given(given, name)]]
    is_real_line = is_set and not where.integer and where.low in INFINITE_ENDS and where.high in INFINITE_ENDS
    integer = where.integer or (earlier.domain.integer and not is_real_line)
    if force is Force.IF and not is_set:
        written_ends = [end for end in _ends(where) if end.at not in INFINITE_ENDS]
        if any(end.exceeds(bound, integer) for end in written_ends for bound in bounds if bound.is_low == end.is_low):
            remark_on_limits(name, reading)
        return setting
    loose = _exceeded(where, bounds, integer, is_set, force)
    if name in setting.reached(free for node in stated.formulas for free in node.free):
        loose = []  # Its ends depend on it.
    dropped = [
        given for given in givens if given.free <= {name, "pi", "E"} and set(_ends_given(given, name)) & set(loose)
    ]
    if loose or (is_real_line and earlier.domain.integer):
        low, high = (new if old in loose else old for new, old in zip(_ends(where), _ends(earlier.domain)))
        domain = Interval(low.at, high.at, low.closed, high.closed, integer)
        kept = [end for given in dropped for end in _ends_given(given, name) if end not in loose]
        setting = _replaced(setting, earlier, replace(earlier, domain=domain), dropped, reading)
        for end in kept:
            setting = setting.with_given(
                Relation((Name(name), end.at), ("<>"[end.is_low] + ("=" if end.closed else ""),))
            )
    is_cut = any(_ends(where)[not end.is_low].exceeds(end, integer) is not False for end in bounds if end not in loose)
    is_tied = force is Force.ALL and any(not any(_ends_given(given, name)) for given in givens)
    if is_cut or is_tied or (is_set and integer and not where.integer):
        remark_on_limits(name, reading)
    return setting


def without_implied_ends(stated: Variable, earlier: Variable | None) -> Variable:
    """An end that cuts nothing from the earlier range is no hypothesis."""
    if not (earlier and isinstance(earlier.domain, Interval) and isinstance(stated.domain, Interval)):
        return stated
    where, integer = stated.domain, earlier.domain.integer
    (low, high), (earlier_low, earlier_high) = _ends(where), _ends(earlier.domain)
    if earlier_low.exceeds(low, integer) is False:
        where = replace(where, low=NO_LOW_END, low_closed=False)
    if earlier_high.exceeds(high, integer) is False:
        where = replace(where, high=NO_HIGH_END, high_closed=False)
    return replace(stated, domain=where)


def _exceeded(where: Interval, bounds: list[_End], integer: bool, is_set: bool, force: Force) -> list[_End]:
    """The bounds that give way. 'for x < 1' leaves 'x > 0' unsaid, and 'for t > 1' the last round T."""
    low, high = _ends(where)
    is_whole = is_set or not (low.at in INFINITE_ENDS or high.at in INFINITE_ENDS)
    exceeded = []
    for bound in bounds:
        end, opposite = (low, high) if bound.is_low else (high, low)
        exceeds = end.exceeds(bound, integer)
        if is_whole or end.at not in INFINITE_ENDS:
            gives_way = exceeds or (exceeds is None and is_whole and not integer)
        elif not exceeds or (integer and bound.at.free):
            gives_way = False
        elif _are_apart(bound, opposite):
            gives_way = True
        else:
            # A lower bound that adds nothing to the comment's claims all that lies above it.
            lows = [other for other in bounds if other.is_low]
            adds_nothing = any(other.exceeds(low, integer) is False for other in lows)
            gives_way = adds_nothing and not bound.is_low and force is not Force.ASIDE
        if gives_way:
            exceeded.append(bound)
    return exceeded


def _are_apart(first: _End, second: _End) -> bool:
    """Whether a low end and a high one leave at most a point between them."""
    heights = first.height(False), second.height(False)
    return bool(heights[0] and heights[1] and heights[0][0] + heights[1][0] <= 0)


def _replaced(setting: Setting, earlier: Variable, wider: Variable, dropped: list[Node], reading: Reading) -> Setting:
    shown = "; ".join([range_text(earlier), *map(to_text, dropped)])
    reading.remarks[f"{earlier.name} has the range that the display states, not the comment's '{shown}'"] = None
    givens = tuple(given for given in setting.givens if given not in dropped)
    return replace(setting.with_ranges([wider]), givens=givens)


def remark_on_limits(name: str, reading: Reading) -> None:
    reading.remarks[f"the display's range of {name} is checked only as far as the comment allows"] = None

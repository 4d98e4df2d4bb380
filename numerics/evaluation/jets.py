"""Ball arithmetic that also carries derivatives, in any number of directions."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from flint import arb

from lemmata.numerics.evaluation.enclosures import Enclosures
from lemmata.numerics.evaluation.values import Data
from lemmata.numerics.primitives.balls import FALSE, NO_INFORMATION, OPERATIONS, TRUE, calculate, difference, holds
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.record import Function

_NOWHERE: frozenset[int] = frozenset()


class Jet:
    """A direction that `slopes` lacks has slope 0. Along those in `rough` the rules of calculus do not apply.

    That is so wherever a condition is tied or an operand is at the edge of its domain. A derivative may still exist.
    """

    __slots__ = ("rough", "slopes", "value")

    def __init__(self, value: arb, slopes: dict[int, arb], rough: frozenset[int] = _NOWHERE) -> None:
        self.value, self.slopes, self.rough = value, slopes, rough


class _Rule(NamedTuple):
    """Each takes the operands and then the result. A partial is None if small moves of its operand change nothing."""

    partials: tuple[Callable[..., arb] | None, ...]
    is_rough: Callable[..., bool] = lambda *_: False


def _power_slope(base: arb, exponent: arb, _: arb) -> arb:
    return FALSE if exponent.is_zero() else exponent * OPERATIONS["^"](base, exponent - 1)


def _tied(a: arb, b: arb, _: arb) -> bool:
    return difference(a, b).contains(0)


def _one(*_: arb) -> arb:
    return TRUE


def _minus_one(*_: arb) -> arb:
    return -TRUE


def _rule_of(record: Function) -> _Rule:
    def partial_by(formula: str | None) -> Callable[..., arb]:
        return lambda *args: calculate(formula, record.named(args) | {"value": args[-1]}) if formula else NO_INFORMATION

    partials = tuple(None if formula == "0" else partial_by(formula) for formula in record.derivative)
    return _Rule(partials, lambda *args: not holds(record.smooth, record, args))


_RULES = {
    "+": _Rule((_one, _one)),
    "-": _Rule((_one, _minus_one)),
    "neg": _Rule((_minus_one,)),
    "*": _Rule((lambda a, b, y: b, lambda a, b, y: a)),
    "/": _Rule((lambda a, b, y: 1 / b, lambda a, b, y: -y / b)),
    "^": _Rule((_power_slope, lambda a, b, y: y * a.log()), lambda a, b, y: a.is_zero() and not b.is_integer()),
    **{name: _rule_of(record) for name, record in PRIMITIVES.items()},
    **dict.fromkeys(("<", "<=", "=="), _Rule((), _tied)),
    "max": _Rule((lambda a, b, y: OPERATIONS["<"](b, a), lambda a, b, y: OPERATIONS["<"](a, b)), _tied),
    "min": _Rule((lambda a, b, y: OPERATIONS["<"](a, b), lambda a, b, y: OPERATIONS["<"](b, a)), _tied),
}


def _chained(op: str, *args: Jet) -> Jet:
    values = [arg.value for arg in args]
    result, rule = OPERATIONS[op](*values), _RULES[op]
    rough = _NOWHERE.union(*[arg.rough for arg in args])
    if not result.is_finite():
        return Jet(result, {})
    if rule.is_rough(*values, result):
        return Jet(result, {}, rough.union(*[arg.slopes for arg in args]))
    slopes: dict[int, arb] = {}
    for arg, rate in zip(args, rule.partials):
        if arg.slopes and rate:
            factor = rate(*values, result)
            for direction, slope in arg.slopes.items():
                slopes[direction] = slopes.get(direction, FALSE) + factor * slope
    return Jet(result, slopes, rough)


def _select(condition: Jet, yes: Jet, no: Jet) -> Jet:
    chosen = OPERATIONS["select"](condition.value, yes, no)
    if not isinstance(chosen, Jet):
        return Jet(NO_INFORMATION, {})
    return Jet(chosen.value, chosen.slopes, chosen.rough | condition.rough) if condition.rough else chosen


class Jets(Enclosures):
    def __init__(self, directions: int) -> None:
        self.operations = {op: partial(_chained, op) for op in _RULES} | {"select": _select}
        self.weight = 5 + directions / 4

    def entry(self, x: arb) -> Jet:
        return Jet(x, {})

    def ball(self, entry: Jet) -> arb:
        return entry.value

    def as_integers(self, data: Data) -> tuple[Data, Data]:
        """A subscript that may jump is not known to be any integer."""
        places, valid = super().as_integers(data)
        for place, x in enumerate(data.flat):
            valid.flat[place] &= not (x.rough or x.slopes)
        return places, valid

    def decided(self, condition: Data) -> bool | None:
        return None if any(x.rough for x in condition.flat) else super().decided(condition)

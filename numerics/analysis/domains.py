"""Proofs that a term is undefined at every point of a stretch. One point would not make an integral undefined."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from lemmata.numerics.exact.terms import Real, Term, Undefined, is_free
from lemmata.numerics.primitives import ranges
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.interval import Interval, NotEnclosed

# A part's interval on the stretch, if it has one; and its strict sign there, or 0.
Enclosure = Callable[[Real], Interval | None]
Sign = Callable[[Real], int]


def why_undefined(order: Sequence[Term], interval: Enclosure, sign: Sign, extended: bool) -> str:
    """Why the last term of `order` is undefined throughout, or "" if that is not shown."""
    found: dict[Term, str] = {}

    def reason(x: Real) -> str:
        return found[x] if is_free(x) else x.reason if isinstance(x, Undefined) else ""

    for term in order:
        if term.op == "select":
            condition, yes, no = term.args
            truth = interval(condition)
            taken = [yes] if truth and truth.sign else [no] if truth and truth.is_zero else [yes, no]
            found[term] = reason(condition) or (reason(taken[0]) if all(map(reason, taken)) else "")
        else:
            found[term] = next(filter(None, map(reason, term.args)), "") or _outside(term, interval, sign, extended)
    return found[order[-1]]


def _outside(term: Term, interval: Enclosure, sign: Sign, extended: bool) -> str:
    args = [own for arg in term.args if (own := interval(arg))]
    if len(args) < len(term.args):
        return ""
    if term.op == "log" and sign(term.args[0]) < 0:
        return "the logarithm of a negative number"
    if term.op in ("log", "/") and args[-1].is_zero and not extended:
        return "division by zero" if term.op == "/" else "the logarithm of zero"
    if term.op == "^" and sign(term.args[0]) < 0 and args[1].bounded and not args[1].ball().contains_integer():
        return "a root or fractional power of a negative number"
    if (record := PRIMITIVES.get(term.op)) and record.domain:
        with suppress(NotEnclosed):
            if ranges.calculate(record.domain, record.named(args)).is_zero:
                return f"{record.name} needs {record.domain}"
    return ""

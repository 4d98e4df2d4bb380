"""Arrays of any size, as functions from an index to a value, and their reductions."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, reduce
from typing import TypeAlias

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import Value, both, negation, select, test

REDUCTIONS = ("sum", "prod", "max", "min", "argmax", "argmin", "all", "any")


class Vector:
    """`at` gives the entry at an integer from 1 to `size`."""

    def __init__(self, size: Term, at: Callable[[Term], Tensor]) -> None:
        self.size, self.at = size, cache(at)


Tensor: TypeAlias = Value | Vector


def scalar(x: Tensor) -> Value:
    if isinstance(x, Vector):
        raise Rejected("an array stands where a number is needed")
    return x


def entrywise(operation: Callable[..., Value], *args: Tensor) -> Tensor:
    """Between arrays of one shape, and numbers."""
    shapes = {shape(arg) for arg in args} - {()}
    require(len(shapes) < 2, "arrays are not evidently of one shape")
    if not shapes:
        return operation(*args)
    return Vector(
        shapes.pop()[0],
        lambda i: entrywise(operation, *[arg.at(i) if isinstance(arg, Vector) else arg for arg in args]),
    )


def shape(x: Tensor) -> tuple[Term, ...]:
    return (x.size, *shape(x.at(ONE))) if isinstance(x, Vector) else ()


def needing(x: Tensor, condition: Value) -> Tensor:
    """Undefined unless the condition holds."""
    return entrywise(lambda entry: entry.after(condition.needing(condition.holds)), x)


def listed(items: Sequence[Tensor]) -> Vector:
    require(len({shape(item) for item in items}) == 1, "the entries of an array are not evidently of one shape")

    def at(i: Term) -> Tensor:
        if i.op == "number" and 1 <= i.data[0] <= len(items):
            return items[int(i.data[0].p) - 1]
        result = items[-1]
        for place in range(len(items) - 1, 0, -1):
            result = entrywise(values.chosen, Value(test(i - place, sg.NULL)), items[place - 1], result)
        return result

    return Vector(terms.number(len(items)), at)


def subscripted(array: Tensor, subscript: Value) -> Tensor:
    subscript = subscript.real()
    i = subscript.finite
    if not isinstance(array, Vector) or not terms.is_integral(i):
        raise Rejected("a subscript is not evidently an integer into an array")
    inside = both(test(i - 1, sg.NONNEGATIVE), test(array.size - i, sg.NONNEGATIVE))
    return needing(array.at(i), Value(inside, subscript.needs))


def reduced(name: str, low: Term, high: Term, at: Callable[[Term], Tensor], indices: Iterator[Term]) -> Tensor:
    """One of REDUCTIONS over a range. `indices` gives variables that occur nowhere."""
    require(terms.is_integral(low) and terms.is_integral(high), "the ends of a range are not evidently integers")
    span = high - low
    if span.op == "number" and 0 <= span.data[0] < terms.LONGEST_UNROLLED and not name.startswith("arg"):
        items = [at(low + step) for step in range(int(span.data[0].p) + 1)]
        return entrywise(lambda *entries: _folded(name, entries), *items)
    i = next(indices)
    if isinstance(row := at(i), Vector):
        require(not name.startswith("arg") and not any(i in size.free for size in shape(row)), "a ragged reduction")
        return Vector(row.size, lambda j: reduced(name, low, high, lambda k: subscripted_freely(at(k), j), indices))
    return _over_range(name, i, low, high, row)


def subscripted_freely(array: Tensor, i: Term) -> Tensor:
    if not isinstance(array, Vector):
        raise Rejected("a ragged reduction")
    return array.at(i)


def of_all_entries(name: str, x: Tensor, indices: Iterator[Term]) -> Value:
    if isinstance(x, Value):
        require(not name.startswith("arg"), f"{name} takes a vector")
        return x
    if name.startswith("arg"):
        return scalar(reduced(name, ONE, x.size, x.at, indices))
    return scalar(reduced(name, ONE, x.size, lambda i: of_all_entries(name, x.at(i), indices), indices))


def _folded(name: str, entries: Sequence[Value]) -> Value:
    if name in ("all", "any"):
        return Value((both if name == "all" else values.either)(*[entry.holds for entry in entries])).after(*entries)
    operation = {"sum": values.plus, "prod": values.times}.get(name, lambda a, b: values.extreme(name, a, b))
    return reduce(operation, entries)


def _over_range(name: str, i: Term, low: Term, high: Term, each: Value) -> Value:
    def always(truth: Term) -> Term:
        return terms.binder("all", i, low, high, truth)

    def ever(truth: Term) -> Term:
        return negation(always(negation(truth)))

    if name not in ("sum", "all", "any"):
        each = each.real()
    if name == "prod":
        each = each.needing(test(each.finite, sg.NONNEGATIVE))
    needs = tuple(always(need) for need in each.needs)
    match name:
        case "all" | "any":
            return Value((always if name == "all" else ever)(each.holds), needs)
        case "sum":
            result = Value(terms.binder("total", i, low, high, each.finite), needs, ever(each.plus), ever(each.minus))
            return result.needing(negation(both(result.plus, result.minus)))
        case "prod":
            logarithm = terms.binder("total", i, low, high, terms.log(each.finite))
            return Value(select(always(test(each.finite, sg.POSITIVE)), terms.exp(logarithm), ZERO), needs)
    place = terms.binder("argmax", i, low, high, each.finite if name.endswith("max") else -each.finite)
    # A sum of one term is that term, unless a random subscript would have to be put into a mean.
    found = place if name.startswith("arg") else terms.binder("total", i, place, place, each.finite)
    return Value(found, needs).needing(test(high - low, sg.NONNEGATIVE))

"""The values of a formula on a batch, and the operations on them that need no scope.

A condition is a float, 1 or 0, so that nan can mark what is undefined there too.
"""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce

from lemmata.numerics.batched.namespaces import Array, cast, common_shape, namespace
from lemmata.numerics.errors import InputError

RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
# What an entry that a comprehension leaves out counts as.
NEUTRAL = {"sum": 0.0, "prod": 1.0, "all": 1.0, "any": 0.0} | dict.fromkeys(("max", "argmax"), -math.inf)
NEUTRAL |= dict.fromkeys(("min", "argmin"), math.inf)


@dataclass(frozen=True)
class Term:
    """The last `rank` axes of `data` are the value's own; those before them belong to the batch."""

    data: Array
    rank: int = 0
    # The value, if it is a rational that the host knows, so that a range or a subscript need not wait for the device.
    exact: Fraction | None = None
    # Whether it depends on the variable of a search.
    searched: bool = False

    @property
    def batch(self) -> tuple[int, ...]:
        return tuple(self.data.shape[: self.data.ndim - self.rank])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.data.shape[self.data.ndim - self.rank :])

    @property
    def flat(self) -> Array:
        """All its entries along one last axis."""
        return namespace(self.data).reshape(self.data, (*self.batch, math.prod(self.shape)))

    def number(self, what: str) -> Array:
        if self.rank:
            raise InputError(f"{what} must be a number, not an array of shape {self.shape}")
        return self.data


def derived(data: Array, rank: int, sources: Sequence[Term]) -> Term:
    return Term(data, rank, searched=any(source.searched for source in sources))


def entrywise(function: Callable[..., Array], *args: Term) -> Term:
    rank = max(arg.rank for arg in args)
    if rank:
        shapes = {arg.shape for arg in args if math.prod(arg.shape) != 1}
        if len(shapes) > 1 or any(len(shape) != rank for shape in shapes):
            raise InputError(
                f"arrays of shapes {' and '.join(str(x.shape) for x in args if x.rank)} cannot be combined"
            )
    return derived(function(*[arg.data[(..., *[None] * (rank - arg.rank))] for arg in args]), rank, args)


def compared(relation: str, a: Array, b: Array) -> Array:
    xp = namespace(a)
    return xp.where(xp.isnan(a) | xp.isnan(b), math.nan, cast(RELATIONS[relation](a, b), xp.float64))


def selected(condition: Array, yes: Array, no: Array) -> Array:
    xp = namespace(condition)
    return xp.where(xp.isnan(condition), math.nan, xp.where(condition != 0, yes, no))


def extended_product(a: Array, b: Array) -> Array:
    """With 0·∞ = 0."""
    xp = namespace(a)
    return xp.where((b == 0) & xp.isinf(a), 0.0, a) * xp.where((a == 0) & xp.isinf(b), 0.0, b)


def stacked(items: Sequence[Term]) -> Term:
    if not items or len({item.shape for item in items}) > 1:
        raise InputError("an array needs at least one entry, and entries of one shape")
    xp, rank = namespace(items[0].data), items[0].rank
    shape = (*common_shape(*(item.batch for item in items)), *items[0].shape)
    return derived(xp.stack([xp.broadcast_to(item.data, shape) for item in items], axis=-1 - rank), rank + 1, items)


def along(name: str, data: Array, axis: int) -> Array:
    """One of the language's reductions."""
    xp = namespace(data)
    if name in ("argmax", "argmin"):
        place = cast(getattr(xp, name)(data, axis=axis), xp.float64) + 1
        return xp.where(xp.any(xp.isnan(data), axis=axis), math.nan, place)
    return getattr(xp, {"all": "min", "any": "max"}.get(name, name))(data, axis=axis)


def entry(array: Term, subscript: Term) -> Term:
    """nan if the subscript is out of range."""
    if not array.rank:
        raise InputError("only an array can be subscripted")

    def at(place: int) -> Term:
        return derived(array.data[(..., place - 1, *[slice(None)] * (array.rank - 1))], array.rank - 1, [array])

    places, xp = range(1, array.shape[0] + 1), namespace(array.data)
    if subscript.exact is not None and subscript.exact.denominator == 1 and int(subscript.exact) in places:
        return at(int(subscript.exact))
    subscript.number("a subscript")

    def pick(otherwise: Term, place: int) -> Term:
        return entrywise(lambda i, a, b: xp.where(i == place, a, b), subscript, at(place), otherwise)

    return reduce(pick, places, Term(xp.full_like(subscript.data, math.nan)))

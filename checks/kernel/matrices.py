"""det, inv and psd, written out at a small size."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values, vectors
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import Value
from lemmata.checks.kernel.vectors import Tensor, scalar, subscripted_freely

_MOST_ROWS = 6
Places = tuple[int, ...]


def written_out(name: str, matrix: Tensor) -> Tensor:
    size, width = vectors.shape(matrix)
    require(size is width, f"the argument of {name} is not evidently square")
    is_small = size.op == "number" and 1 <= size.data[0] <= _MOST_ROWS and terms.is_integral(size)
    require(is_small, f"no rule covers {name} unless its matrix has a fixed size, of at most {_MOST_ROWS} rows")
    places = tuple(range(1, int(size.data[0].p) + 1))
    entries = {(i, j): entry(matrix, terms.number(i), terms.number(j)) for i in places for j in places}
    minor = _minors({place: value.finite for place, value in entries.items()})
    determinant = Value(minor(places, places)).after(*entries.values())
    if name == "det":
        return determinant
    if name == "inv":

        def by_cramers_rule(i: int, j: int) -> Value:
            cofactor = minor(_without(places, j), _without(places, i)) * (-1) ** (i + j)
            return values.over(Value(cofactor), determinant, extended=False)

        return vectors.listed([vectors.listed([by_cramers_rule(i, j) for j in places]) for i in places])
    # A symmetric matrix is positive semidefinite just if no principal minor is negative.
    mirrored = [values.test(entries[i, j].finite - entries[j, i].finite, sg.NULL) for i, j in combinations(places, 2)]
    signs = [values.test(minor(own, own), sg.NONNEGATIVE) for count in places for own in combinations(places, count)]
    return Value(values.both(*mirrored, *signs), determinant.needs)


def entry(matrix: Tensor, i: Term, j: Term) -> Value:
    return scalar(subscripted_freely(subscripted_freely(matrix, i), j)).real()


def _minors(entries: dict[tuple[int, int], Term]) -> Callable[[Places, Places], Term]:
    """The determinant of some rows and columns, by Laplace's expansion along the first row."""

    @cache
    def minor(rows: Places, columns: Places) -> Term:
        if not rows:
            return ONE
        parts = [entries[rows[0], j] * minor(rows[1:], _without(columns, j)) for j in columns]
        return terms.added(part * (-1) ** place for place, part in enumerate(parts))

    return minor


def _without(places: Places, left_out: int) -> Places:
    return tuple(place for place in places if place != left_out)

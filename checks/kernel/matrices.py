"""det, inv and psd. At a small fixed size they are written out, and at any other they are terms of their own.

With the codes of mappings.py, a matrix is the code of its rows' codes. `det(z, n)` is the determinant of the n × n
matrix that z codes, and `inverse(z, n)` codes its inverse, or zeros if there is none. Both are defined for n ≥ 1.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import combinations

from lemmata.checks.kernel import mappings, terms, vectors
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.reading_functions import decoded, encoded
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import Value, both, test
from lemmata.checks.kernel.vectors import Tensor

_MOST_ROWS = 6
# Neither a claim nor a certificate can have these names, so they capture nothing.
ROW, COLUMN, BETWEEN = (terms.variable(f"#{name}", integer=True) for name in ("row", "column", "between"))
Places = tuple[int, ...]


def read(name: str, matrix: Tensor, indices: Iterator[Term]) -> Tensor:
    size, width = vectors.shape(matrix)
    require(size is width, f"the argument of {name} is not evidently square")
    code = encoded(matrix, indices).needing(test(size, sg.POSITIVE))
    small, determinant = Small.of(code.finite, size), terms.opaque("det", [code.finite, size])
    if name == "psd":
        return Value(small.is_semidefinite() if small else semidefinite(code.finite, size), code.needs)
    if name == "det":
        return Value(small.determinant if small else determinant, code.needs)
    inverse = small.inverse(guarded=False) if small else terms.opaque("inverse", [code.finite, size])
    is_regular = test(small.determinant if small else determinant, sg.NONZERO)
    return decoded(Value(inverse, code.needs).needing(is_regular), [Value(size)] * 2)


def entry(code: Term, size: Term, i: Term, j: Term) -> Term:
    return mappings.component(mappings.component(code, i, size), j, size)


def semidefinite(code: Term, size: Term) -> Term:
    """The definition."""
    i, j, x, at = ROW, COLUMN, terms.variable("#vector"), partial(entry, code, size)

    def over(op: str, index: Term, body: Term) -> Term:
        return terms.binder(op, index, ONE, size, body)

    is_symmetric = over("all", i, over("all", j, test(at(i, j) - at(j, i), sg.NULL)))
    image = over("total", j, at(i, j) * mappings.component(x, j, size))
    form = over("total", i, mappings.component(x, i, size) * image)
    return both(is_symmetric, mappings.forall(x, test(form, sg.NONNEGATIVE)))


class Small:
    """A matrix with so few rows that its minors can be written out."""

    def __init__(self, code: Term, count: int) -> None:
        self.places = tuple(range(1, count + 1))
        self.at = cache(lambda i, j: entry(code, *map(terms.number, (count, i, j))))
        self.minor: Callable[[Places, Places], Term] = cache(self._minor)

    @staticmethod
    def of(code: Term, size: Term) -> Small | None:
        is_small = size.op == "number" and terms.is_integral(size) and 1 <= size.data[0] <= _MOST_ROWS
        return Small(code, int(size.data[0].p)) if is_small else None

    @property
    def determinant(self) -> Term:
        return self.minor(self.places, self.places)

    def inverse(self, guarded: bool) -> Term:
        """Its code, by Cramer's rule. Unless it is `guarded`, it needs a determinant other than 0."""

        def at(i: int, j: int) -> Term:
            quotient = self.minor(_without(self.places, j), _without(self.places, i)) / self.determinant
            return terms.cases(self.determinant, sg.NONZERO if guarded else sg.ANY, quotient * (-1) ** (i + j), ZERO)

        rows = vectors.listed([vectors.listed([Value(at(i, j)) for j in self.places]) for i in self.places])
        return encoded(rows, iter((ROW, COLUMN))).finite

    def is_semidefinite(self) -> Term:
        """A symmetric matrix is so just if no principal minor is negative."""
        mirrored = [test(self.at(i, j) - self.at(j, i), sg.NULL) for i, j in combinations(self.places, 2)]
        subsets = [own for count in self.places for own in combinations(self.places, count)]
        return both(*mirrored, *[test(self.minor(own, own), sg.NONNEGATIVE) for own in subsets])

    def _minor(self, rows: Places, columns: Places) -> Term:
        """By Laplace's expansion along the first row."""
        if not rows:
            return ONE
        parts = [self.at(rows[0], j) * self.minor(rows[1:], _without(columns, j)) for j in columns]
        return terms.added(part * (-1) ** place for place, part in enumerate(parts))


def written_out(term: Term) -> Term:
    """Refines a term in which the size of a `det` or an `inverse` has become a small number."""
    found = {}
    for part in terms.subterms(term) if term.height else ():
        if part.op in terms.OF_A_MATRIX and (small := Small.of(*part.args)):
            found[part] = small.determinant if part.op == "det" else small.inverse(guarded=True)
    return terms.substitute(term, found) if found else term


def _without(places: Places, left_out: int) -> Places:
    return tuple(place for place in places if place != left_out)

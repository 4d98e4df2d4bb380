"""A vector as a sum of multiples of others, where the multiples may have letters in them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mat

from lemmata.numerics.formulas.tree import Node, Operation
from lemmata.theorems.unmarked.affine import Affine, affine
from lemmata.theorems.unmarked.drafting.sorts import Sorts, written_factors
from lemmata.theorems.unmarked.forms import ONE, joined, shown

# A product of numbers, in one order.
Monomial = tuple[Node, ...]
# The weight of each monomial times a vector that is no sum.
Expansion = dict[tuple[Monomial, Node], Fraction]
_MOST_TERMS = 24


def combinations_for(target: Node, vectors: Sequence[Node], sorts: Sorts) -> Iterator[dict[int, Node]]:
    """Each has the multiples of some vectors, by their places. After the first, each does without one of those."""
    wanted = _expanded(target, sorts)
    if len(wanted) > _MOST_TERMS:
        return
    monomials = dict.fromkeys([(), *[monomial for monomial, _ in wanted]])
    columns = {
        (place, monomial): _times(_expanded(vector, sorts), monomial, Fraction(1))
        for monomial in monomials
        for place, vector in enumerate(vectors)
    }
    first = _solved(wanted, columns)
    for dropped in [None, *first]:
        if multiples := _solved(wanted, {key: column for key, column in columns.items() if key[0] != dropped}):
            yield multiples


def split_product(term: Node, sorts: Sorts) -> tuple[list[Node], Node]:
    """The numbers that multiply a vector, and the vector."""
    if isinstance(term, Operation) and term.operator == "/" and sorts.is_a_number(term.args[1]):
        return [Operation((ONE, term.args[1]), "/")], term.args[0]
    numbers = [factor for factor in written_factors(term) if sorts.is_a_number(factor)]
    rest = [factor for factor in written_factors(term) if factor not in numbers]
    return (numbers, joined("*", rest)) if numbers and rest else ([], term)


def _expanded(vector: Node, sorts: Sorts) -> Expansion:
    terms = affine(vector)
    parts: list[Expansion] = [{((), ONE): terms.constant}]
    for term, weight in terms.weights.items():
        numbers, rest = split_product(term, sorts)
        part = _times(_expanded(rest, sorts) if numbers else {((), term): Fraction(1)}, (), weight)
        for factor in map(affine, numbers):
            products = [_times(part, tuple(written_factors(one)), size) for one, size in factor.weights.items()]
            part = _added([_times(part, (), factor.constant), *products])
        parts.append(part)
    return _added(parts)


def _times(vector: Expansion, monomial: Monomial, factor: Fraction) -> Expansion:
    return {
        (tuple(sorted((*numbers, *monomial), key=shown)), core): weight * factor
        for (numbers, core), weight in vector.items()
    }


def _added(parts: Sequence[Expansion]) -> Expansion:
    total: Expansion = defaultdict(Fraction)
    for part in parts:
        for key, weight in part.items():
            total[key] += weight
    return {key: weight for key, weight in total.items() if weight}


def _solved(wanted: Expansion, columns: dict[tuple[int, Monomial], Expansion]) -> dict[int, Node]:
    """Empty if there is no solution."""
    keys, vectors = list(columns), [*columns.values(), wanted]
    rows = [[vector.get(term, 0) for vector in vectors] for term in {term: 0 for one in vectors for term in one}]
    if not rows:
        return {}
    reduced, rank = fmpq_mat([[fmpq(entry.numerator, entry.denominator) for entry in row] for row in rows]).rref()
    multiples: dict[int, Affine] = {}
    for row in reduced.tolist()[:rank]:
        pivot = next(place for place, entry in enumerate(row) if entry)
        if pivot == len(keys):
            return {}
        if row[-1]:
            place, monomial = keys[pivot]
            term = affine(joined("*", monomial or [ONE])) * Fraction(int(row[-1].p), int(row[-1].q))
            multiples[place] = multiples.get(place, Affine({})) + term
    return {place: multiple.node for place, multiple in multiples.items()}

"""A product of nested sums, flattened to a list of indices and a list of factors."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from flint import fmpq

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.sums import Range, span_of

Indices = Mapping[Term, Range]
_HIGHEST_POWER = 6


class Network(NamedTuple):
    """The sum, over all the indices, of the product of the factors. A whole power is listed as so many factors."""

    indices: Indices
    factors: list[Term]


def is_whole(power: fmpq) -> bool:
    return power.q == 1 and 0 < power <= _HIGHEST_POWER


def flattened(monomial: Term, taken: frozenset[Term] = frozenset()) -> Network:
    """Without its rational coefficient. A sum whose ends move with another index stays a factor."""
    indices: dict[Term, Range] = {}
    found, pending = [], [monomial]
    while pending:
        for base, power in terms.factors(pending.pop())[1]:
            for part in [base] * int(power.p) if is_whole(power) else [base**power]:
                if part.op == "total" and all(end.free.isdisjoint(indices) for end in span_of(part)):
                    index, body = terms.opened(part, taken.union(monomial.free, indices))
                    indices[index] = span_of(part)
                    pending.append(body)
                else:
                    found.append(part)
    return Network(indices, found)


def component_sizes(network: Network) -> list[int]:
    """The number of indices in each part that shares none with the others, the greatest first."""
    groups = [{index} for index in network.indices]
    for factor in network.factors:
        if met := [group for group in groups if not group.isdisjoint(factor.free)]:
            groups = [*[group for group in groups if group not in met], set().union(*met)]
    return sorted(map(len, groups), reverse=True)


def summed(indices: Indices, cell: Term) -> Term:
    """The first index is the outermost."""
    for index, span in reversed(list(indices.items())):
        cell = terms.binder("total", index, *span, cell)
    return cell


def cell_of(binder: Term, taken: Iterable[Term] = ()) -> tuple[Indices, Term]:
    """The indices of binders of one kind that are directly nested, over a rectangle, and what stands under them all."""
    indices: dict[Term, Range] = {}
    cell, used = binder, binder.free.union(taken)
    while cell.op == binder.op and all(end.free.isdisjoint(indices) for end in span_of(cell)):
        span = span_of(cell)
        index, cell = terms.opened(cell, used.union(indices))
        indices[index] = span
    return indices, cell

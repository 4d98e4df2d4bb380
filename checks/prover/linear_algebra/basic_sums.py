"""A normal form for polynomials in nested sums. `rearranging` finds the kernel's steps that lead to it.

Every sum becomes a polynomial in *basic* sums. The term of a basic sum is one product, each of whose factors uses the
index, and its outermost index is the most central. So x·(AᵀA)x and ‖Ax‖² are both Σᵢ (Σⱼ Aᵢⱼxⱼ)².
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.linear_algebra.networks import component_sizes, flattened, is_whole
from lemmata.checks.prover.solving import grouped, linear_parts
from lemmata.checks.prover.sums import span_of

_MOST_INDICES = 8


@cached
def plain_sums(term: Term) -> list[Term]:
    """Those in which the term is a polynomial. One under a root or in a denominator is left alone."""
    if term.op == "+":
        parts = list(term.args)
    elif term.op == "*":
        parts = [base for base, power in zip(term.args, term.data) if is_whole(power)]
    else:
        return [term] if term.op == "total" else []
    return list(dict.fromkeys(total for part in parts if part.height for total in plain_sums(part)))


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """With values for some of its plain sums."""
    if values.keys().isdisjoint(plain_sums(term)):
        return term
    if term.op == "+":
        return terms.rebuilt(term, [replaced(arg, values) for arg in term.args])
    if term.op == "*":
        pairs = zip(term.args, term.data)
        return terms.product((replaced(base, values) if is_whole(power) else base, power) for base, power in pairs)
    return values[term]


def in_basic_sums(term: Term) -> Term:
    return replaced(term, {total: _normal_sum(total) for total in plain_sums(term)})


@cached
def _normal_sum(total: Term) -> Term:
    count, pieces = multiplied_out(total)
    if total not in pieces:
        parts = [weight * _normal_sum(piece) for piece, weight in pieces.items()]
        return expanded(terms.added([count * length(total), *parts]))
    if place := only_place(total):
        return in_basic_sums(terms.body_at(total, place))
    return centred(total)[1]


def length(total: Term) -> Term:
    return total.args[1] - total.args[0] + 1


@cached
def multiplied_out(total: Term) -> tuple[Term, dict[Term, Term]]:
    """The part of its term that is free of the index, and the sums of single products with their weights."""
    index, body = terms.opened(total)
    groups = grouped(expanded(in_basic_sums(body)), lambda base: index in base.free)
    constant = groups.pop(ONE, ZERO)
    return constant, {terms.binder("total", index, *span_of(total), key): weight for key, weight in groups.items()}


def only_place(total: Term) -> Term | None:
    """The one index at which a product is not 0, if a factor is an entry of a diagonal matrix."""
    index, body = terms.opened(total)
    for base, power in terms.factors(body)[1]:
        is_diagonal = base.op == "cases" and power > 0 and (base.data[0], base.args[1]) == (sg.NONZERO, ZERO)
        if is_diagonal and (parts := linear_parts(base.args[0], index)) and parts[0] in (ONE, -ONE):
            place = -parts[1] / parts[0]
            if place.op in ("integer", "number") and terms.is_integral(place):
                return place
    return None


@cached
def centred(total: Term) -> tuple[Term, Term]:
    """For the sum of a product: the same with its most central index outermost, and that as a basic sum."""
    if total.height == 1 or not (others := turnings(total)):
        return total, total
    require(len(flattened(total).indices) <= _MOST_INDICES, "a product has too many indices")
    parts = {option: component_sizes(flattened(terms.opened(option)[1])) for option in (total, *others)}
    options = [(option, _tidied(option)) for option, sizes in parts.items() if sizes == min(parts.values())]
    return min(options, key=lambda pair: (pair[1].size, pair[1].key))


def from_each_index(total: Term) -> list[Term]:
    """A basic sum with each other index outermost, and its term in normal form."""
    return list(map(_tidied, turnings(total)))


def _tidied(total: Term) -> Term:
    index, body = terms.opened(total)
    return terms.binder("total", index, *span_of(total), in_basic_sums(body))


@cached
def turnings(total: Term) -> list[Term]:
    """The sum of a product, with each of its inner indices outermost."""
    return list(dict.fromkeys(turned for *_, turned in ways_to_turn(total, terms.opened(total)[0])))


def ways_to_turn(total: Term, index: Term) -> Iterator[tuple[Term, Term, Term, Term]]:
    """An inner sum at `index`; that turned; the whole with all its factors under that; and with the two swapped."""
    body = terms.body_at(total, index)
    for inner in [base for base, power in terms.factors(body)[1] if base.op == "total" and is_whole(power)]:
        for option in (inner, *turnings(inner)):
            if all(index not in end.free for end in span_of(option)):
                other, cell = terms.opened(option, total.free | {index})
                cell *= body / inner
                by_rows = terms.binder("total", other, *span_of(option), cell)
                by_columns = terms.binder("total", index, *span_of(total), cell)
                yield (
                    inner,
                    option,
                    terms.binder("total", index, *span_of(total), by_rows),
                    terms.binder("total", other, *span_of(option), by_columns),
                )

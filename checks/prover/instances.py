"""The values at which a known result bears on a term."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Symbol, symbol_of, symbols_in
from lemmata.checks.kernel.context import Context, goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.known_results import KnownResult
from lemmata.checks.prover.matching import Values, put, unknowns_in
from lemmata.checks.prover.solving import solutions
from lemmata.numerics.effort import METER

_MOST_ANCHORS, _MOST_CANDIDATES, _MOST_INSTANCES = 8, 40, 5
_MATCHING = 40_000
_WHOLES = ("mean", "total", "infimum", "chance")


class Instance(NamedTuple):
    values: Values
    # The part of the term that the result speaks of at these values, if there is one.
    site: Term | None
    # The sizes of its anchors that are found in the term, and in the hypotheses.
    shared: int
    nearby: int
    # The number of its hypotheses that are not evident, and the size of its values.
    unmet: int
    size: int


@cached
def instances(known: KnownResult, where: Context, term: Term) -> list[Instance]:
    """The best few. At each site, those are the one that shares most with the term, and the simplest."""
    mine, beside = _parts([term]), _parts(fact for fact in where.facts if fact.op not in ("surely", "integrable"))
    by_site: dict[Term | None, list[Instance]] = {}
    for values, matched in _candidates(known, where, term, [*mine, *beside]):
        with suppress(Rejected):
            fact = known.at(values)
            anchors = {anchor: _core(put(anchor, values)) for anchor in _anchors(known)}
            shared, nearby = [sum(a.size for a, own in anchors.items() if own in parts) for parts in (mine, beside)]
            site = next((own for own in anchors.values() if own in mine), None)
            if matched and matched in mine and matched.op in _WHOLES and matched not in anchors.values():
                # An event may be the same and be written otherwise.
                site, shared = matched, shared + matched.size // 2
            if terms.primitive(fact)[1] is terms.primitive(term)[1]:
                site, shared = site or term, shared + known.pattern.size
            needed = [goal(where, put(own, values), signs) for own, signs in known.hypotheses]
            unmet = [own for own in needed if not own.is_evident]
            if fact.args and not any(where.shows(own.term, sg.other(own.signs)) for own in unmet):
                size = sum(value.size for value in values.values())
                by_site.setdefault(site, []).append(Instance(values, site, shared, nearby, len(unmet), size))
    best = [min(own, key=order) for own in by_site.values() for order in (_by_fit, _by_simplicity)]
    distinct = {known.at(own.values): own for own in sorted(best, key=_by_fit, reverse=True)}
    return sorted(distinct.values(), key=_by_fit)[:_MOST_INSTANCES]


def _by_fit(own: Instance) -> tuple[int, ...]:
    return -own.shared, own.unmet, -own.nearby, own.size


def _by_simplicity(own: Instance) -> tuple[int, ...]:
    return own.unmet, own.size


@cached
def _anchors(known: KnownResult) -> list[Term]:
    """The parts by which it is recognised. A mean or a sum says most, and a monomial least."""
    parts = [part for part in terms.subterms(known.pattern) if part.op != "+" and part.args]
    parts.sort(key=lambda part: (part.op not in _WHOLES, _is_monomial(part), terms.is_truth(part), -part.size))
    return parts[:_MOST_ANCHORS]


def _candidates(
    known: KnownResult, where: Context, term: Term, parts: Sequence[Term]
) -> list[tuple[Values, Term | None]]:
    """Each with the part that was matched first."""
    anchors = _anchors(known)
    if not known.unknowns:
        # With values from the user, the result is about whatever the term has of its kind.
        alike = [part for part in _parts([term]) if known.given and anchors and part.op == anchors[0].op]
        return [({}, alike[0] if alike else None)]
    in_sight = frozenset[Symbol]().union(*map(symbols_in, (term, *where.facts)))
    # A step of a proof is mostly stated in the names of its theorem.
    by_name = {unknown: leaf for leaf, unknown in known.unknowns.items() if symbol_of(leaf) in in_sight}
    found: list[tuple[Values, Term | None]] = [(by_name, None)] if len(by_name) == len(known.unknowns) else []
    with METER.trying(_MATCHING * (1 + known.is_asked_for)):
        for values, part in islice(_by_anchors(known, anchors, parts, {}), _MOST_CANDIDATES):
            if values or known.given or len(known.unknowns) == 1:
                found += [(own, part) for own in islice(_completed(known, where, values, by_name), 2)]
        if term.size < 40 and not term.height:
            for values in islice(known.matcher.matches_fact((known.pattern, sg.POSITIVE), (term, sg.POSITIVE), {}), 3):
                found += [(own, None) for own in islice(_completed(known, where, values, by_name), 2)]
    return found


def _is_monomial(term: Term) -> bool:
    return all(not atom.args for atom in terms.atoms(term))


def _core(term: Term) -> Term:
    """Without a rational factor."""
    return terms.product(terms.factors(term)[1])


def _parts(wholes: Iterable[Term]) -> dict[Term, None]:
    """The largest first. A product's exponentials and powers count by themselves too."""
    found = [part for whole in wholes for part in terms.subterms(whole) if part.op != "+" and part.args]
    for product in [part for part in found if part.op == "*" and len(part.args) > 1]:
        pairs = list(zip(product.args, product.data))
        found += [terms.product(pair for pair in pairs if pair[0].op == "exp")]
        found += [base**power for base, power in pairs if base.op != "exp" and power != 1]
    return dict.fromkeys(sorted((part for part in found if part.args), key=lambda part: -part.size))


def _head(term: Term) -> str:
    return "*" if term.op == "exp" else "entry" if "entry" in term.op else term.op


def _open_in(pattern: Term, values: Values) -> frozenset[Symbol]:
    return unknowns_in(pattern) - set(map(symbol_of, values))


def _by_anchors(
    known: KnownResult, anchors: Sequence[Term], parts: Sequence[Term], values: Values
) -> Iterator[tuple[Values, Term | None]]:
    """Each anchor is matched with some part, or left out."""
    anchors = [anchor for anchor in anchors if _open_in(anchor, values)]
    # A monomial fits almost anything, so it leads only in a result that has nothing else.
    if not anchors or (not values and _is_monomial(anchors[0]) and not _is_monomial(_anchors(known)[0])):
        yield values, None
        return
    for part in parts:
        if _head(part) == _head(anchors[0]):
            for more in islice(known.matcher.matches(anchors[0], part, values), 3):
                yield from ((own, part) for own, _ in islice(_by_anchors(known, anchors[1:], parts, more), 6))
    yield from _by_anchors(known, anchors[1:], parts, values)


def _completed(known: KnownResult, where: Context, values: Values, by_name: Values) -> Iterator[Values]:
    """What the conclusion leaves open has its own name, comes from matching hypotheses, or is chosen best."""
    missing = [unknown for unknown in known.unknowns.values() if unknown not in values]
    if all(unknown in by_name for unknown in missing):
        yield {**by_name, **values}
    # A hypothesis that ties an open unknown to something settled says most.
    tied = [own for own in known.hypotheses if frozenset() < _open_in(own[0], values) < symbols_in(own[0])]
    for pattern, signs in sorted(tied, key=lambda own: (len(_open_in(own[0], values)), -own[0].size))[:3]:
        settled = symbols_in(put(pattern, values)) - unknowns_in(pattern)
        for fact in [fact for fact in where.facts.items() if settled <= symbols_in(fact[0])]:
            for more in islice(known.matcher.matches_fact((pattern, signs), fact, values), 1):
                if len(more) > len(values):
                    yield from islice(_completed(known, where, more, by_name), 1)
    if len(missing) == 1 and missing[0].op == "real":
        yield from ({**values, missing[0]: best} for best in _stationary(put(known.pattern, values), missing[0]))


@cached
def _stationary(bound: Term, x: Term) -> list[Term]:
    """Where its derivative vanishes, as at the best rate in Chernoff's bound."""
    moving = terms.combination(pair for pair in terms.summands(bound)[1] if x in pair[0].free)
    with suppress(Rejected):
        return solutions(derivative(moving, x), x)
    return []

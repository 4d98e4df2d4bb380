"""Ever larger sets of bounds on the sums in a goal, from which it may follow as a goal about numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import test
from lemmata.checks.prover.linear_algebra import other_norms, squares
from lemmata.checks.prover.linear_algebra.basic_sums import from_each_index, in_basic_sums
from lemmata.checks.prover.linear_algebra.consequences import entrywise_hypotheses
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.networks import cell_of, summed
from lemmata.checks.prover.linear_algebra.quadratic_forms import PLACE, forms, instances
from lemmata.checks.prover.linear_algebra.relations import basic_sums_in, basis_for, sums_in_sight, with_relations
from lemmata.checks.prover.linear_algebra.squares import Pairing
from lemmata.checks.prover.linear_algebra.unknowns import under_roots
from lemmata.checks.prover.sums import arrays, lies_in, subscripts, totals

_MOST_SQUARES, _MOST_VECTORS, _MOST_PAIRINGS = 9, 3, 4


def arguments(goal: Goal) -> Iterator[list[Fact]]:
    """No bounds; those from quadratic forms; those between the norms in sight; and with the norms of factors too."""
    where, present = goal.context, sums_in_sight(goal)
    yield []
    zeros = basis_for(where, present)[0].zeros
    seen = basic_sums_in([*present, *zeros])
    of_forms = list(_from_forms(goal, present, seen))
    yield from of_forms
    if goal.signs == sg.NULL and not totals(goal.term):
        return
    others = [*other_norms.by_maxima(goal, present), *other_norms.by_sums(where, present)]
    others += of_forms[0] if of_forms else []
    yield others
    written = [*present, *[total for fact in others for total in totals(fact.term)]]
    norms = _norms(where, written)
    yield from _among(goal, norms, [*present, *seen], others)
    yield from _in_linear_relations(goal, norms)
    # With a hypothesis such as QᵀQ = I, the vector that helps may be a longer product than any that is written.
    has_equations = any(own.signs == sg.NULL and own.term.height for own in entrywise_hypotheses(where))
    turned = [own for total in basic_sums_in(present) for own in from_each_index(total)] if has_equations else []
    factors = [square for total in (*present, *turned) for square in squares.squares_of_factors(where, total)]
    ones = [summed(cell_of(total)[0], ONE) for total in present if not where.shows(total, sg.NONNEGATIVE)]
    yield from _among(goal, _norms(where, [*written, *seen]), [*present, *seen], others)
    yield from _among(goal, _norms(where, [*written, *factors, *ones]), [*present, *seen], others)


def _norms(where: Context, sums: Iterable[Term]) -> list[Term]:
    """The first few that are not negative, and one of those that are equal."""
    found: dict[Term, Term] = {}
    for total in sums:
        if len(found) < _MOST_SQUARES and where.shows(total, sg.NONNEGATIVE):
            found.setdefault(terms.primitive(in_basic_sums(total))[1], total)
    return list(found.values())


def _among(goal: Goal, norms: list[Term], seen: list[Term], others: list[Fact]) -> Iterator[list[Fact]]:
    """First only the pairings that bring in no new unknown."""
    where, rooted = goal.context, _has_roots(goal)
    known = list(dict.fromkeys([*sums_in_sight(goal), *norms, *[own for fact in others for own in totals(fact.term)]]))
    basis = basis_for(where, known)[0]
    basis.extend(known)
    basics = set(basic_sums_in([*known, *basis.zeros]))
    pairings = [own for pair in combinations_with_replacement(norms, 2) for own in _pairings(where, *pair, seen)]
    tight = [own for own in pairings if basis.spans(own.bounded)]
    loose = [own for own in pairings if own in tight or basics.issuperset(basic_sums_in([own.bounded]))]
    others = [*others, *other_norms.by_contraction(where, norms)]
    # The sum of the norms is of use only if the goal or a hypothesis has norms under a sum.
    cells = [cell_of(total)[1] for total in sums_in_sight(goal)]
    if under_roots([*cells, *[own.term for own in entrywise_hypotheses(where)]]):
        others += [fact for square in norms if (fact := squares.norm_of_a_sum(where, square))]
    for chosen in (tight, loose):
        yield [*_bounds(chosen, rooted), *others]


def _in_linear_relations(goal: Goal, norms: list[Term]) -> Iterator[list[Fact]]:
    """New inner products, if they add up to sums in sight. Of many, those of one vector with the others come first."""
    where, rooted = goal.context, _has_roots(goal)
    pairings = [own for pair in combinations(norms, 2) for own in squares.pairings(where, *pair) if not own.others]
    relations = [fact.term for fact in with_relations(goal, _bounds(pairings, rooted)) if fact.signs == sg.NULL]
    related = Counter(total for relation in relations for total in totals(relation))
    pairings = [own for own in pairings if related[own.mixed]]
    for norm in norms if len(pairings) > _MOST_PAIRINGS else ():
        yield _bounds([own for own in pairings if norm in own.whole], rooted)
    yield _bounds(pairings, rooted)


def _has_roots(goal: Goal) -> bool:
    return bool(under_roots([goal.term, *goal.context.facts]))


def _bounds(pairings: Iterable[Pairing], with_roots: bool) -> list[Fact]:
    return [fact for own in pairings for fact in own.facts(with_roots)]


def _pairings(where: Context, first: Term, second: Term, seen: Sequence[Term]) -> Iterator[Pairing]:
    """None, of arrays that meet in no sum; and none that is nested more deeply than those."""
    if not arrays(second) or any(arrays(first) & arrays(total) and arrays(second) & arrays(total) for total in seen):
        deepest = max(total.height for total in seen)
        for pairing in squares.pairings(where, first, second):
            if pairing.mixed is not first and pairing.bounded.height <= deepest + (not pairing.others):
                yield pairing


def _from_forms(goal: Goal, present: list[Term], seen: list[Term]) -> Iterator[list[Fact]]:
    """Instances at the vectors in sight; then at their sums and differences; then those for Cauchy and Schwarz."""
    where = goal.context
    if not forms(where):
        return
    single, paired, weighted = list[Fact](), list[Fact](), list[Fact]()
    cells = [cell_of(square) for total in present for square in squares.squares_of_factors(where, total)]
    for form in forms(where):
        vectors, facts = instances(where, form, seen)
        written = [
            terms.substitute(cell.args[0], dict.fromkeys(indices, PLACE))
            for indices, cell in cells
            if list(indices.values()) == [(ONE, form.size)] and cell.op == "*" and cell.data == (2,)
        ]
        single += [form.fact(u) for u in dict.fromkeys(written) if set(basic_sums_in([form.at(u)])) <= set(seen)]
        # Unit vectors, for a goal about single entries.
        vectors += [test(PLACE - i, sg.NULL) for i in subscripts([goal.term]) if lies_in(where, i, (ONE, form.size))]
        vectors = sorted(dict.fromkeys(vectors), key=lambda vector: vector.size)
        single += [*facts, *map(form.fact, vectors)]
        for u, v in combinations(vectors[:_MOST_VECTORS], 2):
            paired += [form.fact(u + v), form.fact(u - v)]
            weighted.append(form.cauchy_schwarz(u, v))
    single = list({fact.term: fact for fact in single}.values())
    yield single
    if paired:
        yield [*single, *paired]
        for fact in weighted if len(weighted) <= _MOST_VECTORS else ():
            yield [*single, fact]
        yield [*single, *weighted]

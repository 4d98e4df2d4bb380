"""Ever larger sets of facts about the sums in a goal, from which it may follow as a goal about numbers."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import combinations, combinations_with_replacement

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import test
from lemmata.checks.prover.linear_algebra import squares
from lemmata.checks.prover.linear_algebra.consequences import consequences, entrywise_hypotheses
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.networks import cell_of, flattened, summed
from lemmata.checks.prover.linear_algebra.quadratic_forms import PLACE, forms, instances
from lemmata.checks.prover.linear_algebra.relations import Basis, basic_sums_in, coordinates
from lemmata.checks.prover.linear_algebra.unknowns import is_about_numbers, under_roots
from lemmata.checks.prover.sums import arrays, lies_in, subscripts, totals

_MOST_CONSEQUENCES, _MOST_SQUARES, _MOST_VECTORS = 24, 9, 3


def sums_in_sight(goal: Goal) -> list[Term]:
    """Those of the goal's term and of its hypotheses."""
    return _sums_in([goal.term, *filter(is_about_numbers, goal.context.facts)])


def _sums_in(parts: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(total for part in parts for total in totals(part)))


def arguments(goal: Goal) -> Iterator[list[Fact]]:
    """No bounds; those from quadratic forms; those between the norms in sight; and with the norms of factors too."""
    where, present = goal.context, sums_in_sight(goal)
    yield []
    yield from _from_forms(goal, present)
    if goal.signs == sg.NULL and not totals(goal.term):
        return
    norms = [total for total in present if where.shows(total, sg.NONNEGATIVE)]
    factors = [square for total in present for square in squares.squares_of_factors(where, total)]
    ones = [summed(cell_of(total)[0], ONE) for total in present if total not in norms]
    norms += [own for own in basic_sums_in(_basis(where, present)[0].zeros) if where.shows(own, sg.NONNEGATIVE)]
    for pool in (norms, [*norms, *factors, *ones]):
        pool = list(dict.fromkeys(pool))[:_MOST_SQUARES]
        sums = [fact for square in pool if (fact := squares.norm_of_a_sum(where, square))]
        rooted = under_roots([goal.term, *where.facts])
        sums = sums if rooted or any(fact.op == "all" and fact.height > 1 for fact in where.facts) else []
        known = list(dict.fromkeys([*present, *pool]))
        basis = _basis(where, known)[0]
        basis.extend(known)
        pairings = list(_pairings(where, pool, [*present, *norms]))
        seen = set(basic_sums_in([*known, *basis.zeros]))
        tight = [own for own in pairings if basis.spans(own.bounded)]
        loose = [own for own in pairings if own in tight or seen.issuperset(basic_sums_in([own.bounded]))]
        for chosen in (tight, loose):
            bounds = [fact for own in chosen for fact in own.facts(bool(rooted))]
            yield [*bounds, *sums]


def _from_forms(goal: Goal, present: list[Term]) -> Iterator[list[Fact]]:
    """Instances at the vectors in sight; then at their sums and differences; then those for Cauchy and Schwarz."""
    where = goal.context
    if not forms(where):
        return
    single, paired, weighted = list[Fact](), list[Fact](), list[Fact]()
    seen = basic_sums_in([*present, *_basis(where, present)[0].zeros])
    cells = [cell_of(square) for total in present for square in squares.squares_of_factors(where, total)]
    for form in forms(where):
        vectors, facts = instances(where, form, seen)
        written = [
            terms.substitute(cell.args[0], dict.fromkeys(indices, PLACE))
            for indices, cell in cells
            if list(indices.values()) == [(ONE, form.size)] and cell.op == "*" and cell.data == (2,)
        ]
        single += facts
        single += [form.fact(u) for u in dict.fromkeys(written) if set(basic_sums_in([form.at(u)])) <= set(seen)]
        # Those on the diagonal, for a goal about single entries.
        vectors += [test(PLACE - i, sg.NULL) for i in subscripts([goal.term]) if lies_in(where, i, (ONE, form.size))]
        for u, v in combinations(vectors[:_MOST_VECTORS], 2):
            paired += [form.fact(u + v), form.fact(u - v)]
            weighted += form.for_cauchy_schwarz(u, v)
        single += map(form.fact, vectors)
    single = list({fact.term: fact for fact in single}.values())
    yield single
    if paired:
        yield [*single, *paired]
        yield [*single, *weighted]


def _pairings(where: Context, pool: list[Term], present: list[Term]) -> Iterator[squares.Pairing]:
    """Leaving out those of arrays that meet in no sum of the goal."""
    for first, second in combinations_with_replacement(pool, 2):
        if any(arrays(first) & arrays(total) and arrays(second) & arrays(total) for total in present) or not arrays(
            second
        ):
            for pairing in squares.pairings(where, first, second):
                is_deep = any(total.height >= pairing.bounded.height for total in present)
                if pairing.mixed is not first and is_deep:
                    yield pairing


def _basis(where: Context, sums: list[Term]) -> tuple[Basis, list[Fact]]:
    """One that knows the equations which the hypotheses give about these sums, and the inequalities that they give."""
    found: dict[Term, Fact] = {}
    pending = basic_sums_in(sums) if entrywise_hypotheses(where) else []
    # Each factor may be written as a sum, and so bring in one more index.
    longest = max([len(own.indices) + max(1, len(own.factors) // 2 + 1) for own in map(flattened, pending)], default=0)
    for total in pending:
        for fact in consequences(where, total) if len(found) < _MOST_CONSEQUENCES else ():
            more = [own for own in basic_sums_in([fact.term]) if own not in pending]
            if all(len(flattened(own).indices) <= longest for own in more):
                found.setdefault(fact.term, fact)
                pending += more if fact.signs == sg.NULL else []
    zeros = [fact for fact in found.values() if fact.signs == sg.NULL]
    return Basis(where, zeros), [fact for fact in found.values() if fact.signs != sg.NULL]


def with_relations(goal: Goal, bounds: list[Fact]) -> list[Fact]:
    """The bounds, and each sum that they or the goal speak of in terms of a few, of which norms are the first choice."""
    where, present = goal.context, sums_in_sight(goal)
    basis, more = _basis(where, _sums_in([*present, *[fact.term for fact in bounds]]))
    facts = [*bounds, *more]
    sums = _sums_in([*present, *[fact.term for fact in facts]])
    rooted = under_roots([goal.term, *where.facts, *[fact.term for fact in facts]])
    signed = [total for total in basic_sums_in([*sums, *basis.zeros]) if where.shows(total, sg.NONNEGATIVE)]
    linear = [total for total in sums if all(key.op != "*" for key in coordinates(total))]
    basis.extend(sorted(linear, key=lambda own: (own not in rooted, not where.shows(own, sg.NONNEGATIVE), own.size)))
    # The sign of a basic sum says something of those that it is a combination of.
    sums += [total for total in signed if total not in sums and basis.spans(total)]
    products = dict.fromkeys(key for total in sums for key in coordinates(total))
    basis.extend([*signed, *sorted(products, key=lambda key: key.op != "total")])
    for total in sums:
        if relation := basis.relation(total):
            facts.append(relation)
            sums += [own for own in totals(relation.term) if own not in sums]
    return facts

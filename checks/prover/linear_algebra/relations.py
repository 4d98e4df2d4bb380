"""Linear relations between sums, by elimination on their normal forms and on what the hypotheses give."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.polynomials import expanded, factored, monomials
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.linear_algebra.basic_sums import in_basic_sums, plain_sums
from lemmata.checks.prover.linear_algebra.consequences import consequences, entrywise_hypotheses
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.networks import flattened, is_whole
from lemmata.checks.prover.linear_algebra.rearranging import show_zero
from lemmata.checks.prover.linear_algebra.unknowns import is_about_numbers, under_roots
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import totals

Row = Mapping[Term, Term]
# The work on a basic sum grows about as the square of its number of indices.
_MOST_BULK = 100


@cached
def coordinates(term: Term) -> Row:
    """The coefficient of each product of basic sums in the normal form. The part without any has the key 1."""
    found: dict[Term, Term] = {}
    for monomial in monomials(expanded(in_basic_sums(term))):
        key = terms.product(part for part in terms.factors(monomial)[1] if part[0].op == "total" and is_whole(part[1]))
        found[key] = found.get(key, ZERO) + monomial / key
    return found


def basic_sums_in(parts: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(total for part in parts for key in coordinates(part) for total in plain_sums(key)))


def _less(row: Row, ratio: Term, other: Row) -> Row:
    found = dict(row)
    for key, value in other.items():
        found[key] = factored(found.get(key, ZERO) - ratio * value)
    return {key: value for key, value in found.items() if value is not ZERO}


class Basis:
    """Independent terms. Those of `zeros` are known to be 0, so they cost no unknown."""

    def __init__(self, where: Context, zeros: Sequence[Fact]) -> None:
        self.where, self.zeros = where, {fact.term: fact for fact in zeros}
        # The pivot, the coordinates, and the combination of members that has them.
        self._rows: list[tuple[Term, Row, Row]] = [(ONE, {ONE: ONE}, {ONE: ONE})]
        self.members: list[Term] = []
        self.extend(self.zeros)

    def extend(self, candidates: Iterable[Term], may_divide: bool = True) -> None:
        """Unless it `may_divide` by variables, only those are taken by which the others are polynomials."""
        for term in candidates:
            left, combination = self._reduced(term)
            pivots = [key for key, value in left.items() if may_divide or value.op == "number"]
            pivots = [key for key in pivots if self.where.shows(left[key], sg.NONZERO)]
            if pivots:
                pivot = min(pivots, key=lambda key: (left[key].size, -key.size, key.key))
                self._rows.append((pivot, left, {**combination, term: ONE}))
                self.members.append(term)

    def _reduced(self, term: Term) -> tuple[Row, Row]:
        """The coordinates of the term plus a combination of members, and that combination."""
        left, combination = coordinates(term), dict[Term, Term]()
        for pivot, row, members in self._rows:
            if pivot in left:
                ratio = left[pivot] / row[pivot]
                left, combination = _less(left, ratio, row), dict(_less(combination, ratio, members))
        return left, combination

    def spans(self, term: Term) -> bool:
        return not self._reduced(term)[0]

    def relation(self, term: Term) -> Fact | None:
        """That a term which is no member is a combination of members."""
        left, combination = self._reduced(term)
        if left or term in self.members:
            return None
        multiples = [(self.zeros[member], weight) for member, weight in combination.items() if member in self.zeros]
        rest = terms.added(member * weight for member, weight in combination.items() if member not in self.zeros)
        return Fact(term + rest, sg.NULL, partial(_show, multiples))


def _show(multiples: list[tuple[Fact, Term]], plan: Plan, goal: Goal) -> None:
    parts = [-weight * fact.term for fact, weight in multiples]
    rest = goal.term - terms.added(parts)
    goals = [goal, goal._replace(term=rest)] if parts == [goal.term] else [goal]
    if parts and len(goals) == 1:
        goals = plan.apply(goal, "addition", parts=[*parts, rest], signs=[sg.NULL] * (len(parts) + 1))
    for part, (fact, weight) in zip(goals, multiples):
        if weight is not -ONE:
            part = plan.apply(part, "product", factors=[fact.term, -weight], signs=[sg.NULL, sg.ANY])[0]
        fact.show(plan, part)
    show_zero(plan, goals[-1])


def sums_in_sight(goal: Goal) -> list[Term]:
    """Those of the goal's term and of its hypotheses."""
    return _sums_in([goal.term, *filter(is_about_numbers, goal.context.facts)])


def _sums_in(parts: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(total for part in parts for total in totals(part)))


def basis_for(where: Context, sums: Iterable[Term]) -> tuple[Basis, list[Fact]]:
    """One that knows the equations which the hypotheses give about these sums, and the inequalities that they give."""
    found = all_consequences(where, tuple(basic_sums_in(sums))) if entrywise_hypotheses(where) else []
    zeros = [fact for fact in found if fact.signs == sg.NULL]
    return Basis(where, zeros), [fact for fact in found if fact.signs != sg.NULL]


@cached
def all_consequences(where: Context, basics: tuple[Term, ...]) -> list[Fact]:
    """Of the hypotheses, for some basic sums and then for those that the equations bring in."""
    found: dict[Term, Fact] = {}
    # Each factor may be written as a sum, and so bring in one more index.
    longest = max([len(own.indices) + len(own.factors) // 2 + 1 for own in map(flattened, basics)], default=0)
    pending, bulk = list(basics), 0
    for total in pending:
        if total not in basics and bulk > _MOST_BULK:
            break
        for fact in consequences(where, total):
            more = {own: len(flattened(own).indices) for own in basic_sums_in([fact.term]) if own not in pending}
            if fact.term not in found and max(more.values(), default=0) <= longest:
                found[fact.term] = fact
                bulk += 1 + sum(count**2 for count in more.values())
                pending += more if fact.signs == sg.NULL else []
    return list(found.values())


def with_relations(goal: Goal, bounds: Sequence[Fact]) -> list[Fact]:
    """The bounds, and each sum that they or the goal speak of in terms of a few. Norms are the first choice."""
    where, present = goal.context, sums_in_sight(goal)
    basis, more = basis_for(where, _sums_in([*present, *[fact.term for fact in bounds]]))
    facts = [*bounds, *more]
    sums = _sums_in([*present, *[fact.term for fact in facts]])
    rooted = under_roots([goal.term, *where.facts, *[fact.term for fact in facts]])
    signed = [total for total in basic_sums_in([*sums, *basis.zeros]) if where.shows(total, sg.NONNEGATIVE)]
    linear = [total for total in sums if all(key.op != "*" for key in coordinates(total))]
    linear.sort(key=lambda own: (own not in rooted, not where.shows(own, sg.NONNEGATIVE), own.size))
    basis.extend([*linear, *(signed if bounds else ())], may_divide=False)
    basis.extend(linear)
    if not bounds:  # The sign of a basic sum says something of those that it is a combination of.
        sums += [total for total in signed if total not in sums and basis.spans(total)]
    products = dict.fromkeys(key for total in sums for key in coordinates(total))
    basis.extend([*signed, *sorted(products, key=lambda key: key.op != "total")])
    for total in sums:
        if relation := basis.relation(total):
            facts.append(relation)
            sums += [own for own in totals(relation.term) if own not in sums]
    return facts

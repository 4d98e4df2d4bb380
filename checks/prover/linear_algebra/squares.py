"""Inequalities between sums of squares: Cauchy and Schwarz's, also along some indices only, and Minkowski's."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import NamedTuple

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import HALF, ONE, Term
from lemmata.checks.prover.linear_algebra.basic_sums import plain_sums
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.networks import Indices, cell_of, summed
from lemmata.checks.prover.linear_algebra.rearranging import cellwise, less_zero, termwise
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import span_of


class Pairing(NamedTuple):
    """Two sums P and Q, with cells p, q ≥ 0, some of whose indices are taken as one. Under those, b² = pq.

    `first`, `second` and `mixed` are the sums of p, q and b over the `depth` shared indices.
    """

    whole: tuple[Term, Term]
    others: Indices
    depth: int
    first: Term
    second: Term
    mixed: Term

    @property
    def bounded(self) -> Term:
        """The inner product, or the squared norm of the product of two arrays."""
        return summed(self.others, self.mixed**2) if self.others else self.mixed

    def facts(self, with_roots: bool) -> list[Fact]:
        product = self.whole[0] * self.whole[1]
        if self.others:
            return [Fact(product - self.bounded, sg.NONNEGATIVE, self._show_squared)]
        if not with_roots:
            return [Fact(product - self.mixed**2, sg.NONNEGATIVE, self._show_squared)]
        return [self.with_roots(1), self.with_roots(-1)]

    def with_roots(self, sign: int) -> Fact:
        bound, product = self.whole[0] ** HALF * self.whole[1] ** HALF, self.mixed * sign

        def show(plan: Plan, goal: Goal) -> None:
            goal = plan.apply(goal, "split", on=product, signs=sg.NONNEGATIVE)[0]
            self._show_squared(plan, *plan.apply(goal, "compare", left=bound, right=product, through="power", power=2))

        return Fact(bound - product, sg.NONNEGATIVE, show)

    def _show_squared(self, plan: Plan, goal: Goal) -> None:
        sums = [self.first, self.second, self.mixed]
        bound = summed(self.others, self.first * self.second)
        goal = less_zero(plan, goal, self.whole[0] * self.whole[1] - bound)
        if self.others:
            goal, indices, _ = cellwise(plan, goal, [(bound, ONE), (self.bounded, -ONE)], len(self.others))
            sums = [terms.substitute(total, dict(zip(self.others, indices))) for total in sums]
        # Lagrange's identity: 2(PQ − B²) = Σᵢ Σⱼ (pᵢqⱼ + qᵢpⱼ − 2bᵢbⱼ), whose terms are squares.
        cells = sums
        for _ in range(2):
            goal, _, cells = cellwise(plan, goal, zip(sums, (cells[1] / 2, cells[0] / 2, -cells[2])), self.depth)
        plan.easier.add(plan.rewrite(goal, factored(goal.term)))


def pairings(where: Context, first: Term, second: Term) -> Iterator[Pairing]:
    """Both sums are evidently not negative."""
    taken = where.free | first.free | second.free
    left, p = cell_of(first, taken)
    right, q = cell_of(second, taken.union(left))
    for depth in range(min(len(left), len(right)), 0, -1):
        for own in combinations(left, depth):
            for other in permutations(right, depth):
                if [left[i] for i in own] != [right[j] for j in other]:
                    continue
                shared, renamed = {i: left[i] for i in own}, terms.substitute(q, dict(zip(other, own)))
                others = {i: span for i, span in {**left, **right}.items() if i not in (*own, *other)}
                if b := _root(where, p * renamed, {*left, *right}):
                    sums = [summed(shared, cell) for cell in (p, renamed, b)]
                    yield Pairing((first, second), others, depth, *sums)


def _root(where: Context, square: Term, indices: set[Term]) -> Term | None:
    """A term with that square, in which no index stands under a new root."""
    scale, parts = terms.factors(square)
    powers: dict[Term, fmpq] = {}
    for base, power in parts:
        base = terms.primitive(base)[1] if power.q == 1 else base
        powers[base] = powers.get(base, fmpq(0)) + power
    odd = [base for base, power in powers.items() if (power / 2).q != 1]
    if all(base.free.isdisjoint(indices) and where.shows(base, sg.NONNEGATIVE) for base in odd):
        return terms.product([(terms.number(abs(scale)), HALF), *[(base, power / 2) for base, power in powers.items()]])
    return None


def squares_of_factors(where: Context, total: Term, outer: Indices | None = None) -> Iterator[Term]:
    """The squared norm of each array that a sum multiplies together, also in the sums inside it."""
    own, cell = cell_of(total, where.free.union(outer or ()))
    indices = {**(outer or {}), **own}
    if any(end.free & indices.keys() for span in indices.values() for end in span):
        return
    bases = [base for base, _ in terms.factors(cell)[1] if not base.free.isdisjoint(indices)]
    bases += [part.args[0] for base in bases for part in terms.subterms(base) if part.op == "cases" and part.height]
    inner = [total for base in bases for total in plain_sums(base)]
    for base in [*bases, *inner]:
        if spans := {i: span for i, span in indices.items() if i in base.free}:
            yield summed(spans, terms.primitive(base)[1] ** 2)
    for total in inner:
        yield from squares_of_factors(where, total, indices)


def norm_of_a_sum(where: Context, square: Term) -> Fact | None:
    """‖Σₜ cₜ·gₜ‖ ≤ Σₜ cₜ·‖gₜ‖, for weights that are not negative."""
    indices, cell = cell_of(square, where.free)
    if not (cell.op == "*" and cell.data == (2,) and (total := cell.args[0]).op == "total"):
        return None
    if any(end.free & indices.keys() for end in span_of(total)):
        return None
    inside, t, term = where.inside(total, square.free.union(indices))
    scale, parts = terms.factors(term)
    weight = terms.product(part for part in parts if part[0].free.isdisjoint(indices)) * scale
    weight = weight if inside.shows(weight, sg.NONNEGATIVE) else ONE
    own, mixed = summed(indices, (term / weight) ** 2), summed(indices, term / weight * total)
    bound, projected = [summed({t: span_of(total)}, weight * each) for each in (own**HALF, mixed)]
    norm = square**HALF

    def show(plan: Plan, goal: Goal) -> None:
        """With s for the sum, ‖s‖² = Σₜ cₜ·⟨gₜ, s⟩."""
        goal = plan.apply(goal, "split", on=square, signs=sg.POSITIVE)[0]
        factors = [norm * bound - square, ONE / norm]
        goal = plan.apply(goal, "product", factors=factors, signs=[sg.NONNEGATIVE, sg.POSITIVE])[0]
        goal, index = termwise(plan, less_zero(plan, goal, projected - square), [(bound, norm), (projected, -ONE)])
        c, length, product = [terms.substitute(part, {t: index}) for part in (weight, own, mixed)]
        fact = Pairing((length, square), {}, len(indices), length, square, product).with_roots(1)
        if c is not ONE:
            goal = plan.apply(goal, "product", factors=[fact.term, c], signs=[sg.NONNEGATIVE] * 2)[0]
        fact.show(plan, goal)

    return Fact(bound - norm, sg.NONNEGATIVE, show)

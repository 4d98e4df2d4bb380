"""Instances of a hypothesis that a quadratic form is not negative, as in psd(A), at the vectors that a goal has."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from lemmata.checks.kernel import mappings, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.matrices import COLUMN, ROW
from lemmata.checks.kernel.polynomials import expanded, monomials
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import test
from lemmata.checks.prover.linear_algebra.basic_sums import in_basic_sums, plain_sums
from lemmata.checks.prover.linear_algebra.consequences import matches
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.linear_algebra.networks import Indices, Network, flattened, summed
from lemmata.checks.prover.linear_algebra.rearranging import cellwise, less_zero
from lemmata.checks.prover.linear_algebra.unknowns import as_numbers
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import arrays, everything_in

# A vector is written as its entry at this index.
PLACE = terms.variable("#entry", integer=True)


class Form(NamedTuple):
    """`hypothesis` says that `term` is not negative, whichever vector of that size `code` stands for."""

    hypothesis: Term
    code: Term
    size: Term
    term: Term

    @property
    def matrix(self) -> Term | None:
        """Its code, if the form is written as the definition of psd is."""
        if self.term.op != "total":
            return None
        row = terms.body_at(self.term, ROW) / mappings.component(self.code, ROW, self.size)
        entry = (
            terms.body_at(row, COLUMN) / mappings.component(self.code, COLUMN, self.size) if row.op == "total" else row
        )
        if self.code in entry.free:
            return None
        return terms.binder("vector", ROW, ONE, self.size, terms.binder("vector", COLUMN, ONE, self.size, entry))

    def at(self, vector: Term) -> Term:
        return terms.substitute(self.term, {self.code: self._coded(vector)})

    def fact(self, vector: Term, indices: Indices | None = None, weight: Term = ONE) -> Fact:
        """The vector may move with some indices, over which the instances are added up."""
        whole = summed(indices or {}, weight * self.at(vector))
        return Fact(whole, sg.NONNEGATIVE, partial(self._show, vector, indices or {}, weight))

    def cauchy_schwarz(self, u: Term, v: Term) -> Fact:
        """Q(u)·Q(v) ≥ B(u, v)², where Q(su + tv) = s²·Q(u) + 2st·B(u, v) + t²·Q(v)."""
        first, second = self.at(u), self.at(v)
        mixed = (self.at(u + v) - first - second) / 2

        def show(plan: Plan, goal: Goal) -> None:
            """The second instance serves where Q(v) > 0, and the third where Q(v) = 0."""
            facts = []
            for s, t in ((ZERO, ONE), (second, -mixed), (mixed, -first - 1)):
                term = s**2 * first + s * t * mixed * 2 + t**2 * second
                facts.append(Fact(term, sg.NONNEGATIVE, partial(self._show_expanded, u * s + v * t)))
            as_numbers(goal, [*facts, self.fact(u)], True, plan)

        return Fact(first * second - mixed**2, sg.NONNEGATIVE, show)

    def _show_expanded(self, vector: Term, plan: Plan, goal: Goal) -> None:
        self._show(vector, {}, ONE, plan, less_zero(plan, goal, goal.term - self.at(vector)))

    def _coded(self, vector: Term) -> Term:
        return terms.binder("vector", PLACE, ONE, self.size, vector)

    def _show(self, vector: Term, indices: Indices, weight: Term, plan: Plan, goal: Goal) -> None:
        goal, names, _ = cellwise(plan, goal, [(goal.term, ONE)], len(indices))
        vector, weight = [terms.substitute(part, dict(zip(indices, names))) for part in (vector, weight)]
        if weight is not ONE:
            goal = plan.apply(goal, "product", factors=[self.at(vector), weight], signs=[sg.NONNEGATIVE] * 2)[0]
        plan.easier.update(plan.apply(goal, "instantiate", hypothesis=self.hypothesis, at=[self._coded(vector)]))


@cached
def forms(where: Context) -> list[Form]:
    found = []
    for fact in [fact for fact, signs in where.facts.items() if fact.op == "forall" and signs == sg.POSITIVE]:
        code, truth = terms.opened(fact, where.free)
        sizes = mappings.sizes_of(code, truth)
        if len(sizes) == 1 and not any(part.op in (*terms.OF_A_FUNCTION, "forall") for part in everything_in(truth)):
            for term, signs in context([(truth, sg.POSITIVE)]).facts.items():
                if signs in (sg.NONNEGATIVE, sg.NONPOSITIVE) and plain_sums(term):
                    found.append(Form(fact, code, sizes[0], term if signs == sg.NONNEGATIVE else -term))
    return found


def is_only_about_matrices(goal: Goal) -> bool:
    """It has a determinant, an inverse or a semidefinite matrix, and no arbitrary function."""
    operations = {part.op for whole in (goal.term, *goal.context.facts) for part in everything_in(whole)}
    if not operations.isdisjoint(terms.OF_A_FUNCTION):
        return False
    return not operations.isdisjoint(terms.OF_A_MATRIX) or any(form.matrix for form in forms(goal.context))


def instances(where: Context, form: Form, sums: Sequence[Term]) -> tuple[list[Term], list[Fact]]:
    """The vectors on either side of the form's matrix in some basic sums; and sums of instances, as for a trace."""
    # Ax and Aᵀx are one vector if A is symmetric, so one of those that look alike is kept.
    vectors: dict[object, Term] = {}
    facts: dict[Term, Fact] = {}
    for ends, pattern in _matrices(where, form):
        for total in sums:
            for places, rest in matches(where, ends, pattern, flattened(total, where.free)):
                for shared, (u, v), weight in _sides(list(places.values()), rest):
                    if not shared:
                        for own in (u, v):
                            vectors.setdefault((own.size, own.free, frozenset(arrays(own))), own)
                    elif u is v and where.shows(summed(shared, weight), sg.NONNEGATIVE):
                        facts.setdefault((fact := form.fact(u, shared, weight)).term, fact)
    return list(vectors.values()), list(facts.values())


def _matrices(where: Context, form: Form) -> Iterator[tuple[Indices, Network]]:
    """Each product in the form, without its two entries of the vector, and the indices at which those stood."""
    for monomial in monomials(expanded(in_basic_sums(form.term))):
        indices, factors = flattened(monomial, where.free)
        entries = [factor for factor in factors if factor.op == "component" and factor.args[0] is form.code]
        ends = {entry.args[1]: indices[entry.args[1]] for entry in entries if entry.args[1] in indices}
        if len(entries) == len(ends) == 2:
            others = [factor for factor in factors if factor not in entries and factor.free & indices.keys()]
            yield ends, Network({i: span for i, span in indices.items() if i not in ends}, others)


def _sides(ends: list[Term], rest: Network) -> Iterator[tuple[Indices, list[Term], Term]]:
    """The fewest indices that, once fixed, leave a vector at each end. With those vectors, and the other factors."""
    for count in range(3):
        for fixed in combinations(rest.indices, count):
            moving = {i: span for i, span in rest.indices.items() if i not in fixed}
            left, right = [_reached(end, moving, rest.factors) for end in ends]
            if left.isdisjoint(right) and left | right == moving.keys():
                weight = terms.multiplied(factor for factor in rest.factors if factor.free.isdisjoint(moving))
                vectors = [_vector(end, own, rest) for end, own in zip(ends, (left, right))]
                yield {i: rest.indices[i] for i in fixed}, vectors, weight
                if not fixed:
                    return


def _reached(start: Term, moving: Indices, factors: list[Term]) -> set[Term]:
    found = {start} & moving.keys()
    while more := {i for factor in factors if factor.free & found for i in factor.free & moving.keys()} - found:
        found |= more
    return found


def _vector(end: Term, own: set[Term], rest: Network) -> Term:
    """At an end that does not move, it is a unit vector."""
    if not own:
        return test(PLACE - end, sg.NULL)
    inner = {i: span for i, span in rest.indices.items() if i in own and i is not end}
    whole = summed(inner, terms.multiplied(factor for factor in rest.factors if factor.free & own))
    return in_basic_sums(terms.substitute(whole, {end: PLACE}))

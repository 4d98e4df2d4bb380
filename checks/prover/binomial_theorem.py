"""The steps that prove the binomial theorem, and its first derivatives, by two inductions."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.inducting import increase, inducted
from lemmata.checks.prover.plans import Plan

N, Z = terms.variable("n", integer=True), terms.variable("z")
_K, _M = terms.variable("k", integer=True), terms.variable("m", integer=True)


def binomial(n: Term, k: Term) -> Term:
    top, first, second = [terms.function("lgamma", own + 1) for own in (n, k, n - k)]
    return terms.exp(top - first - second)


def falling(x: Term, order: int) -> Term:
    """x·(x − 1)···, with that many factors."""
    return terms.multiplied(x - step for step in range(order))


def expansion(order: int, n: Term = N, last: Term = N) -> Term:
    return terms.binder("total", _K, ZERO, last, _term(order, n, _K))


def value(order: int) -> Term:
    return falling(N, order) * (Z / (Z + 1)) ** order * terms.exp(N * terms.log(Z + 1))


def theorem(plan: Plan, order: int) -> Goal:
    """Σ k(k − 1)···C(n, k)·zᵏ is its `value`, for z > 0 and n from `order` on."""
    start = terms.number(order)
    lemma = Goal(context([(Z, sg.POSITIVE), (N - start, sg.NONNEGATIVE)]), expansion(order) - value(order), sg.NULL)
    _, step = inducted(plan, lemma, N, start)
    partial_sums = _pascal(plan, order)
    whole, before = terms.substitute(partial_sums.term, {_M: N - 1}), terms.substitute(lemma.term, {N: N - 1})
    fact, step = plan.apply(step, "have", term=whole, signs=sg.NULL)
    plan.generalise(fact, partial_sums, {_M: N - 1})
    parts = [whole / (N - order), before * (N * (Z + 1) / (N - order))]
    plan.apply(step, "addition", parts=parts, signs=[sg.NULL] * 2)
    return lemma


def _term(order: int, n: Term, k: Term) -> Term:
    return falling(k, order) * binomial(n, k) * terms.exp(k * terms.log(Z))


def _pascal(plan: Plan, order: int) -> Goal:
    """Pascal's rule, added up over the first terms of rows n and n − 1."""
    earlier = expansion(order, N - 1, _M) * (Z + 1) - _term(order, N - 1, _M) * Z
    where = context([(Z, sg.POSITIVE), *[(own, sg.NONNEGATIVE) for own in (_M, N - 1 - _M, N - 1 - order)]])
    lemma = Goal(where, expansion(order, N, _M) * (N - order) - earlier * N, sg.NULL)
    increase(plan, lemma, inducted(plan, lemma, _M, ZERO)[1], _M, ZERO)
    return lemma

"""Proofs and counterexamples about vectors and matrices."""

import random

import numpy as np
import pytest

from lemmata import Claim
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.output.explanations import explained
from lemmata.checks.prover.linear_algebra.basic_sums import in_basic_sums
from lemmata.checks.prover.linear_algebra.networks import summed
from lemmata.checks.prover.linear_algebra.rearranging import show_zero
from lemmata.checks.prover.plans import Plan
from lemmata.checks.refuter.goal import Goal as Relation
from lemmata.checks.refuter.search import CounterexampleSearch

from .test_prover import proof_of

VECTORS, SQUARE = "x, y, z in reals^d", "A, B in reals^(d, d)"
ORTHOGONAL = "transpose(A) @ A == identity(d)"
# A true claim, the method that it needs, its hypotheses, and the same with a slip planted in it.
CLAIMS = [
    ("norm(x - z) <= norm(x - y) + norm(y - z){}", "inner products", [], " - 1e-30"),
    ("norm(A @ x) <= norm(A)*norm(x){}", "inner products", [], "/2"),
    ("norm(sum(A[i] for i in 1..d)) <= sum(norm(A[i]) for i in 1..d){}", "inner products", [], "/d"),
    ("dot(x, y + z) >= dot(x, y) - norm(x, 1){}", "inner products", ["norm(z, inf) <= 1"], "/2"),
    ("norm(A @ x) == norm(x){}", "inner products", [ORTHOGONAL], "*2"),
    ("psd(A + B{})", "inner products", ["psd(A)", "psd(B)"], "*(-1)"),
    ("trace(A @ B) >= 0{}", "Gram matrices", ["psd(A)", "psd(B)"], " + 1e-30"),
    ("A @ (inv(A) @ x) == x{}", "inverses of matrices", ["det(A) != 0"], "*2"),
    ("det(transpose(A) @ A + identity(d){}) != 0", "inverses of matrices", [], "*0"),
    ("norm(x + y, inf) <= norm(x, inf) + norm(y, inf){}", "greatest entries", [], "/2"),
]


@pytest.mark.parametrize(("text", "method", "given", "slip"), CLAIMS, ids=[row[0][:30] for row in CLAIMS])
def test_each_kind_is_proved_and_not_a_slip(text, method, given, slip):
    proof, prover = proof_of(Claim(text.format(""), [VECTORS, SQUARE], given=given))
    assert proof and method in prover.search.tried
    assert not proof_of(Claim(text.format(slip), [VECTORS, SQUARE], given=given), work=5e4)[0]


def test_sherman_and_morrisons_formula_is_written_out():
    keys = {"for_": ["A in reals^(2, 2)", "u, v in reals^2"], "given": ["det(A) != 0", "1 + dot(v, inv(A) @ u) != 0"]}
    text = "inv(A + outer(u, v)) == inv(A) - inv(A) @ outer({}) @ inv(A)/(1 + dot(v, inv(A) @ u))"
    proof, prover = proof_of(Claim(text.format("u, v"), **keys))
    assert proof and "factors that are not 0" in prover.search.tried
    assert not proof_of(Claim(text.format("v, u"), **keys), work=1e5)[0]


def test_the_norm_of_a_mean_is_at_most_a_bound_on_the_norm():
    keys = {"for_": ["random Z in reals^d"], "given": "norm(Z) <= 1"}
    proof, prover = proof_of(Claim("norm(E(Z)) <= 1", **keys))
    assert proof and "the norm of a mean" in prover.search.tried
    assert not proof_of(Claim("norm(E(Z)) < 1", **keys), work=5e4)[0]


def test_the_explanation_has_a_line_for_cauchy_schwarz():
    proof, _ = proof_of(Claim("norm(x + y) <= norm(x) + norm(y)", VECTORS))
    assert sum("By Cauchy–Schwarz" in line for line in explained(proof)) == 1


def test_the_order_of_summation_does_not_change_the_normal_form_and_the_kernel_follows():
    rng, d = random.Random(0), terms.variable("d", integer=True)
    indices, where = [terms.variable(name, integer=True) for name in "ijk"], context([(d, sg.POSITIVE)])
    forms = set()
    for _ in range(4):
        factors = [terms.entry(name, rng.sample(indices, rank)) for name, rank in zip("AAxy", (2, 2, 1, 1))]
        cell = terms.multiplied(factors[:3]) * (factors[3] + 1)
        first, second = [summed(dict.fromkeys(rng.sample(indices, 3), (terms.ONE, d)), cell) for _ in range(2)]
        assert in_basic_sums(first) is in_basic_sums(second)
        forms.add(in_basic_sums(first))
        show_zero(plan := Plan(), target := Goal(where, first - in_basic_sums(first), sg.NULL))
        assert plan.unfolded(target)[1] == []
    assert len(forms) > 2


@pytest.mark.parametrize(
    ("text", "given", "size"),
    [
        ("norm(A @ x, 1) == norm(x, 1)", [ORTHOGONAL], 2),
        ("psd(B @ B - A @ A)", ["psd(A)", "psd(B - A)"], 2),
        ("psd(A)", ["A == transpose(A)", "det(A) > 0", "trace(A) > 0"], 3),
    ],
)
def test_a_counterexample_meets_rare_hypotheses_at_the_least_size(text, given, size):
    claim = Claim(text, ["x in reals^d", SQUARE], given=given)
    search = CounterexampleSearch(Relation(claim, claim.meaning.formula), effort=1)
    with np.errstate(all="ignore"):
        search.sample()
    assert (search.evidence.broken.kind, search.evidence.broken.point.sizes) == ("violated", {"d": size})

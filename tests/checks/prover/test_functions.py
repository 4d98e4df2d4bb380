"""Claims about arbitrary functions, their false neighbours, and the wording of their proofs."""

import pytest

from lemmata import Claim
from lemmata.checks.kernel.certificate import unchecked_lemma, written
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.output.explanations import explained
from lemmata.checks.prover.engine import ProofSearch
from lemmata.checks.prover.lemma_values import Offer, given_values
from lemmata.checks.prover.proving import Prover
from lemmata.numerics.core.expressions import FunctionName
from lemmata.numerics.effort import deep_recursion

VECTORS, NUMBERS = ["f: reals^d -> reals", "x, y in reals^d", "L > 0"], ["f: reals -> reals", "a, b in reals"]
LEAST, RISE = "all(f(z) >= f(y) for z in reals^d)", "(grad(f, x) - grad(f, y))"
UNIT = ["f: [0, 1] -> reals", "random X in [0, 1]"]
# What holds, its ranges and its hypotheses.
TRUE = {
    "self-bounding": ("norm(grad(f, x))^2 <= 2*L*f(x)", ["f: reals^d -> [0, inf)", *VECTORS[1:]], "smooth(f, L)"),
    "growth": ("f(x) - f(y) >= L/2*norm(x - y)^2", VECTORS, "strongly_convex(f, L)", LEAST),
    "bounded gradient": ("norm(grad(f, x)) <= L", VECTORS, "lipschitz(f, L)", "differentiable(f)"),
    "fermat": ("grad(f, y) == 0", VECTORS, "differentiable(f)", LEAST),
    "subadditive": ("f(a + b) <= f(a) + f(b)", ["f: [0, inf) -> reals", "a, b >= 0"], "concave(f)", "f(0) >= 0"),
    "rising": ("increasing(f)", NUMBERS, "differentiable(f)", "all(grad(f, z) >= 0 for z in reals)"),
    "divergence": (
        "sum(q*f(p/q)) >= 0",
        ["f: [0, inf) -> reals", "p in simplex(K)", "q in open simplex(K)"],
        *("convex(f)", "f(1) == 0"),
    ),
    "jensen up to the ends": ("E(f(X)) <= f(E(X))", UNIT, "concave(f)"),
    "a noisy step": (
        "E(f(x - g/L)) <= f(x) - norm(grad(f, x))^2/L + E(norm(g)^2)/(2*L)",
        [*VECTORS, "random g in reals^d"],
        *("smooth(f, L)", "E(g) == grad(f, x)"),
    ),
    "sub-gaussian": (
        "P(X >= t) <= exp(-t^2/2)",
        ["random X in reals", "t > 0"],
        "all(E(exp(lam*X)) <= exp(lam^2/2) for lam in reals)",
    ),
}
FALSE = {
    "without convexity": (f"dot({RISE}, x - y) >= 0", VECTORS, "smooth(f, L)"),
    "too steep a growth": ("f(x) - f(y) >= L*norm(x - y)^2", VECTORS, "strongly_convex(f, L)", LEAST),
    "a minimum at an end": (
        "grad(f, a) == 0",
        ["f: [0, 1] -> reals", "a in [0, 1]"],
        *("differentiable(f)", "all(f(z) >= f(a) for z in [0, 1])"),
    ),
    "a jump at an end": ("f(0) <= max(f(1/2), f(1))", UNIT[:1], "convex(f)"),
    "continuity": ("limit(f(t), t, a) == f(a)", NUMBERS, "increasing(f)"),
    "no such function": ("f(a) >= 1", NUMBERS, "strongly_convex(f, 1)", "concave(f)"),
}


def proof_of(holds, ranges, *given, work=500_000):
    """One that the kernel has accepted, or None."""
    with deep_recursion():
        prover = Prover(Claim(holds, ranges, given=list(given)).meaning)
        assert not prover.obstacles
        return prover.certificate([0], "claim")[1] if prover.attempt(0, work) else None


@pytest.mark.parametrize("name", TRUE)
def test_it_is_proved_from_the_definitions(name):
    proof = proof_of(*TRUE[name])
    assert proof and not proof.uses_z3 and explained(proof)


@pytest.mark.parametrize("name", FALSE)
def test_a_false_or_empty_neighbour_is_not_proved(name):
    assert proof_of(*FALSE[name], work=100_000) is None


def test_a_general_fact_is_proved_once_and_told_in_vectors():
    proof = proof_of(f"dot({RISE}, x - y) >= 0", VECTORS, "convex(f)", "differentiable(f)")
    rules = [step.rule for step in proof.steps]
    assert (rules.count("tangent"), rules.count("recall")) == (1, 2)
    assert "f(v) >= dot(grad(f, u), v - u) + f(u)" in explained(proof)[0]


@pytest.mark.parametrize(
    ("declared", "values", "is_proved"),
    [
        ({"for_": ["h: reals -> reals", "a, b in reals"], "given": "convex(h)"}, {}, True),
        ({"for_": "a, b in reals", "let": "h(t) = t^2"}, {"f": FunctionName("h")}, True),
        ({"for_": "a, b in reals", "let": "h(t) = -t^2"}, {"f": FunctionName("h")}, False),
    ],
)
def test_a_lemma_is_cited_at_another_function_only_if_that_has_the_property(declared, values, is_proved):
    lemma = written(proof_of("f((a + b)/2) <= (f(a) + f(b))/2", NUMBERS, "convex(f)"), "midpoint")
    claim = Claim("h((a + b)/2) <= (h(a) + h(b))/2", **declared).meaning
    with deep_recursion():
        cited = unchecked_lemma(lemma, claim.scope.library)
        read, search = Obligations(claim), ProofSearch()
        at = given_values(Offer(lemma, values, True), cited.obligations, read)
        main, side = premises(Step(read.all_goals()[-1], "cite", {"lemma": cited, "link": 0, "at": at}))
        assert all(search.solve(goal, 1) for goal in (*side, *main)) is is_proved

"""A definition that stands as a function is refused where it could mean two things."""

import pytest

from lemmata import Claim, InputError

RANGES = ["a in reals^d", "F: reals -> reals^d"]
RANDOM = ["random X in [0, 1]", "random X ~ Normal(0, 1)"]


@pytest.mark.parametrize("holds", ["grad(h, a) == 2*a", "lipschitz(h, 1)"])
@pytest.mark.parametrize("formula", ["sum(x)^2", "logsumexp(x)", "norm(x - a)", "dot(x, x)", "x/max(1, norm(x))"])
def test_a_formula_that_combines_entries_needs_its_domain(holds, formula):
    with pytest.raises(InputError, match="h may be meant for vectors; declare its domain"):
        _ = Claim(holds, RANGES, let=f"h(x) = {formula}").meaning
    assert Claim(holds, [*RANGES, "h: reals -> reals"], let=f"h(x) = {formula}").meaning.steps


@pytest.mark.parametrize(
    "formula", ["x*sum(a)", "logsumexp([x, 0])", "entropy(bernoulli(x))", "sum(F(x))", "max(x*a[i] for i in 1..d)"]
)
def test_a_formula_in_one_number_needs_no_domain(formula):
    assert Claim("convex(h)", RANGES, let=f"h(x) = {formula}").meaning.steps


@pytest.mark.parametrize("variable", RANDOM)
@pytest.mark.parametrize("formula", ["E((w - X)^2)", "Var(w*X)", "P(X > w)"])
def test_a_function_does_not_average_over_its_argument(variable, formula):
    with pytest.raises(InputError, match="would average over this argument"):
        _ = Claim("E(h(X)) == 0", ["h: reals -> reals", variable], let=f"h(w) = {formula}").meaning
    assert Claim("h(E(X)) >= 0", ["h: reals -> reals", variable], let=f"h(w) = {formula}").meaning.steps


@pytest.mark.parametrize("variable", RANDOM)
def test_a_mean_that_does_not_read_the_argument_is_a_constant(variable):
    assert Claim("E(h(X)) >= 0", ["h: reals -> reals", variable], let="h(w) = (w - E(X))^2").meaning.steps


def test_a_function_does_not_average_over_a_quantity_of_a_problem():
    parts = {"for_": "h: reals -> reals", "let": "h(w) = mean(w*error)", "over": "learning problems"}
    with pytest.raises(InputError, match="would average over this argument"):
        _ = Claim("h(train_error) >= 0", **parts).meaning

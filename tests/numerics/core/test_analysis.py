"""What the elaborator makes of calculus, named laws and functions, and what it refuses."""

import mpmath as mp
import pytest
import sympy

from lemmata import Claim, InputError, check
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.named_laws import LAWS
from lemmata.numerics.formulas.parse import parse_declarations, parse_formula
from lemmata.numerics.formulas.printing import range_text, to_text


@pytest.mark.parametrize(
    "text",
    [
        "integral(integral(s*t, s, 0, t), t, -inf, 1)",
        "limit(1/t, t, 0, -1) < limit(t, t, 1) + derivative(x^2, x)",
        "A @ B @ (x*y) + 2*A @ x",
        "all(any(z[1] > t for t in (0, 1] if t < 1) for z in reals^d)",
        "all(f(z) > 0 for z in [0, 1)^3) and all(z > 0 for z in domain(f))",
    ],
)
def test_a_formula_prints_as_it_was_written(text):
    assert to_text(parse_formula(text)) == text


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("f : ℝ^d → ℝ", "f: reals^d -> reals"),
        ("f:(0,1]->[0,inf)^k", "f: (0, 1] -> [0, inf)^k"),
        ("X ∼ Normal(0,2s)", "random X ~ Normal(0, 2*s)"),
    ],
)
def test_a_declaration_as_typed_reads_like_a_clean_one(typed, clean):
    assert list(map(range_text, parse_declarations(typed))) == [clean]


def left_side(*args, **kwargs):
    return Claim(*args, **kwargs).to_sympy(expand=True).lhs


def test_a_derivative_moves_the_definitions_that_read_its_variable():
    x = sympy.Symbol("x")
    assert left_side("derivative(derivative(g, x), x) > 0", "x > 0", let="g = x^3").doit() == 6 * x


def test_a_derivative_by_a_parameter_leaves_the_argument_s_other_uses_alone():
    x = sympy.Symbol("x")
    assert left_side("h(x) > 0", "x > 0", let="h(u) = derivative(u*x, u)").doit() == x


def test_a_user_s_own_integral_binds_nothing():
    claim = Claim("sum(integral(1, i, 2, 3) for i in 1..2) > 0", let="integral(a, b, c, d) = a*b + c*d")
    assert claim.to_sympy().lhs.doit() == 15


@pytest.mark.parametrize(
    ("law", "mean", "variance"),
    [
        ("Bernoulli(1/4)", 1 / 4, 3 / 16),
        ("Binomial(5, 1/4)", 5 / 4, 15 / 16),
        ("Poisson(3)", 3, 3),
        ("Normal(1, 2)", 1, 4),
        ("Uniform(1, 4)", 5 / 2, 3 / 4),
        ("Exponential(4)", 1 / 4, 1 / 16),
        ("Laplace(0, 3)", 0, 18),
        ("Gamma(3, 2)", 3 / 2, 3 / 4),
        ("Beta(2, 3)", 2 / 5, 1 / 25),
        ("ChiSquared(4)", 4, 8),
    ],
)
def test_each_named_law_has_its_textbook_moments(law, mean, variance):
    assert law.partition("(")[0] in LAWS
    for power, wanted in enumerate([1, mean, variance + mean**2]):
        whole = left_side(f"E(X^{power}) > 0", f"random X ~ {law}")
        ((x, low, high),) = whole.limits
        term = sympy.lambdify(x, whole.function, "mpmath")
        if isinstance(whole, sympy.Sum):
            found = mp.fsum(term(k) for k in range(low, min(high, 60) + 1))
        else:
            found = mp.quad(term, sorted({float(low), max(float(low), 0), float(high)}))
        assert float(found) == pytest.approx(wanted, abs=1e-9)


def test_independence_of_named_laws_goes_into_the_mean_and_leaves_the_rest():
    ranges = ["random X ~ Normal(0, 1)", "random Y, Z in [0, 1]"]
    statement = Claim("E(X*Y*Z) == 0", ranges, given="independent(X, Y, Z)").meaning
    assert [variable.name for variable in statement.random_variables] == ["Y", "Z"]
    assert [hypothesis.variables for hypothesis in statement.hypotheses] == [{"Y", "Z"}]


def test_a_finite_sum_cannot_cancel_a_mean_that_diverges():
    ranges = ["random A ~ Normal(0, 1)", "random B ~ Bernoulli(1/2)"]
    (result,) = check(Claim("E((2*B - 1)*exp(A^2)) == 0", ranges, given="independent(A, B)"), timeout=600)
    assert result.verdict == "error"


def test_a_law_has_no_infinite_parameter():
    (result,) = check(Claim("E(X) == 0", ["random X ~ Uniform(0, inf)", "p in simplex(2)"]), timeout=600)
    assert result.verdict == "error"


def test_a_derivative_by_a_random_variable_leaves_its_mean_alone():
    (step,) = Claim("E(derivative(X*E(X), X)) == E(X)", "random X in [0, 1]").meaning.steps
    means = [part for part in ex.walk(step) if isinstance(part, ex.Mean)]
    assert len(means) > 1
    assert not any(mean.bound for mean in means)


_PAIR = "random X, Y ~ Normal(0, 1)"


@pytest.mark.parametrize(
    ("holds", "others", "message"),
    [
        ("integral(g, x, 0, 1) > 0", {"for_": "x > 0", "let": "g = x^3"}, "g depends on the declared x"),
        ("limit(E(X), m, 0) > 0", {"for_": ["m > 0", "random X ~ Normal(m, 1)"]}, "X depends on the declared m"),
        ("integral(t, 0, 1) > 0", {}, r"write integral\(f, t, low, high\)"),
        ("limit(1/t, t, inf, 1) > 0", {}, "from one side only"),
        ("derivative(sum(x), x) > 0", {"for_": "x in reals^d"}, "must be a number"),
        ("derivative(c^2, c) > 0", {"for_": "x > 0", "let": "c = 2*x"}, "by a variable"),
        ("prod(k for k in 1..inf) > 0", {}, "only a sum runs to inf"),
        ("sum(t for t in [0, 1]) > 0", {}, "only all and any range over real numbers"),
        ("E(X*Y) == 0", {"for_": _PAIR}, r"add independent\(X, Y\)"),
        ("E(X*Y) == 0", {"for_": [_PAIR, "random Z in 0..1"], "given": "independent(X, Y; Z)"}, "joint law"),
        ("E(X*Y) == 0", {"for_": [_PAIR, "random Z in 0..1"], "given": "independent(X, Y | Z)"}, "named law"),
        ("independent(X, Y)", {"for_": _PAIR}, "named law"),
        ("E(X | Y) == 0", {"for_": _PAIR}, "named law"),
        ("X > 0", {"for_": _PAIR}, r"as in P\(X > 0\) == 1"),
        ("E(X) > 0", {"for_": "random X ~ Gaussian(0, 1)"}, "did you mean 'Normal'"),
        ("E(X) > 0", {"for_": "random X ~ Gamma(1)"}, r"write Gamma\(shape, rate\)"),
        ("E(Z) > 0", {"for_": [_PAIR, "random Z ~ Normal(X, 1)"]}, "depend on no random variable"),
        ("1 > 2", {"for_": _PAIR, "given": "independent(X + Y, X - Y)"}, "not a random variable as declared"),
        ("E(s[2]) == 0", {"for_": _PAIR, "let": ["s[0] = 0", "s[k] = s[k-1] + X"]}, "s depends on X"),
        ("supremum(E(X), p, 0, 1) == 1", {"for_": ["p in [0, 1]", "random X ~ Bernoulli(p)"]}, "the declared p"),
        ("g(t) == 2*t", {"for_": "t in reals", "let": "g(u) = derivative(u*t, t)"}, "u is given a value that"),
        ("g(t) == 2*t", {"let": ["t = 1", "g(u) = derivative(u*t, t)"]}, "u is given a value that"),
        ("derivative(len(p), K) == 0", {"for_": "p in [0, 1]^K"}, "the length of p depends on it"),
        ("derivative(len(p), n) == 0", {"for_": "p in [0, 1]^n", "let": "n = 3"}, "the length of p depends on it"),
        ("E(X) == 0", {"for_": "random X ~ Normal(E(X), 1)"}, "the law is circular"),
        ("m == 0", {"for_": ["random X ~ Normal(E(Y), 1)", "random Y ~ Normal(m, 1)"], "let": "m = E(X)"}, "circular"),
        (
            "f(A, A)",
            {"for_": [_PAIR, "random A in 0..1"], "given": "independent(X, Y)", "let": "f(X, Y) = independent(X, Y)"},
            "a condition of its own, in given",
        ),
        (
            "all(independent(X, A[i]) for i in 1..2)",
            {"for_": [_PAIR, "random A in [0, 1]^2"], "given": "independent(X, A[i])", "let": "i = 1"},
            "named law",
        ),
        ("f(1) > 0", {"for_": "f: reals^d -> reals"}, "f takes an array of size d, not a number"),
        ("f > 0", {"for_": "f: reals -> reals"}, "f is a function"),
        ("convex(x)", {"for_": "x > 0"}, "not the name of a function"),
        ("grad(f, 0) == 0", {"for_": "f: reals -> reals^2"}, "no gradient"),
        ("dot(A, A) > 0", {"for_": "A in reals^(2, 2)"}, "dot takes vectors"),
        ("norm(A, 2) > 0", {"for_": "A in reals^(2, 2)"}, "several meanings"),
        ("A @ A > 0", {"for_": "A in reals^(2, 3)"}, "cannot be multiplied"),
    ],
)
def test_what_has_no_one_meaning_is_refused(holds, others, message):
    with pytest.raises(InputError, match=message):
        Claim(holds, **others)


def test_sympy_s_calculus_goes_in_and_comes_back():
    x, t = sympy.symbols("x t")
    left = sympy.Integral(t * x, (t, 0, sympy.oo)) + sympy.Limit(t, t, 0, "-") + sympy.Derivative(x**3, x, 2)
    assert Claim(left > 0, "x > 0").to_sympy().lhs.doit(deep=False) == left

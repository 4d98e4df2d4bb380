"""How the formulas of a manuscript with no comments are read. Nothing is proved."""

import pytest

from lemmata.theorems.unmarked.forms import atoms
from lemmata.theorems.unmarked.reading import read_manuscript


@pytest.fixture
def steps_of(tmp_path):
    """Those of the last display."""

    def steps(*displays):
        path = tmp_path / "paper.tex"
        text = " Then ".join(rf"\[ {display} \]" for display in displays)
        path.write_text(rf"\begin{{proof}} We have {text} \end{{proof}}")
        return read_manuscript(path)[-1].steps

    return steps


@pytest.mark.parametrize(
    ("latex", "meaning"),
    [
        (r"R \le \sum_{i=1}^K \Delta_i . P_i", "R <= sum(Delta[i]*P[i] for i in 1..K)"),
        (r"R \le 16.\frac{a}{2} + (b.c).", "R <= 16*(a/2) + b*c"),
        (r"R \le a.b \le c", "R <= a*b"),
        (r"R \le 2.5 a.", "R <= 2.5*a"),
        (r"R \le a. (3)", "R <= a"),
        (r"R \le E[y^2] - E^2[y]", "R <= E(y^2) - E(y)^2"),
        (r"R \le \Pr(\exists i, \forall j, X_{ij} > t)", "R <= P(any(all(X[i, j] > t for j) for i))"),
        (r"R \le g^2(z)", "R <= g(z)^2"),
        (r"R \le \ln_+(a) b + \ln^+ c", "R <= log(max(a, 1))*b + log(max(c, 1))"),
        (r"R \le ({1 \over d})^{\alpha \wedge 1}", "R <= (1/d)^min(alpha, 1)"),
        (r"R \le {\mathbb{V}\text{ar}}[X]", "R <= Var(X)"),
        (r"R \le {\mathbf{{Pr}}}(X > 0)", "R <= P(X > 0)"),
        (r"R \le \mathbf{P}\mathbf{r}", "R <= P_bf*r_bf"),
        (r"R \le \prod_{i=1}^n a_i \prod_{i=1}^m b_i", "R <= prod(a[i] for i in 1..n)*prod(b[i] for i in 1..m)"),
        (
            r"R \le \prod_{\substack{i \in [n] \\ \text{s.t. } y_i = 0}} a_i",
            "R <= prod(a[i] for i in 1..n if y[i] == 0)",
        ),
    ],
)
def test_what_a_formula_means(steps_of, latex, meaning):
    assert steps_of(latex)[0].text == meaning


@pytest.mark.parametrize("latex", [r"R \le a . b \le c", r"R \le a.5", r"R \le a \; a.s."])
def test_a_full_stop_that_may_be_no_product_leaves_the_step_unread(steps_of, latex):
    assert all(step.relation is None for step in steps_of(latex))


def test_the_argument_of_an_undefined_macro_is_not_split(steps_of):
    (step,) = steps_of(r"\Pr\Set{a | b \ge c} \le d")
    assert step.text == r"\Pr\Set\{a|b \ge c\} <= d"


def test_a_subscript_with_an_equals_sign_is_no_inner_relation(steps_of):
    assert steps_of(r"\norm{\sum_{i=1}^n a_i} \le d")[0].text == r"\norm{\sum_{i = 1}^na_i} <= d"


def test_dots_go_on_from_the_display_before(steps_of):
    assert steps_of(r"R \le a + b", r"\cdots \le 2 a + b")[0].text == "a + b <= 2*a + b"


def test_dots_do_not_go_on_from_an_aside(steps_of):
    assert steps_of(r"R \le a + b", r"u \le e^u", r"\dots \le 2 a + b")[0].relation is None


@pytest.mark.parametrize(
    "latex", [r"\langle y\rangle", r"\eta\gamma\otimes\hat{x}_i", r"\lVert e(0)\rVert\oplus\mathcal{H}"]
)
def test_an_unknown_is_shown_as_it_was_written(steps_of, latex):
    assert steps_of(rf"R \le {latex}")[0].text == f"R <= {latex}"


@pytest.mark.parametrize(
    "latex",
    [
        r"X_{(1)} = X_1",
        r"X_{[i]} = X_i",
        r"x^{(k)} = x_k",
        r"n!! = (n!)!",
        r"a \circ b = a (\circ b)",
        r"\frac{d(a + b)}{d(a - b)} = \frac{d \cdot (a + b)}{(a - b) d}",
    ],
)
def test_notations_that_mean_different_things_are_read_apart(steps_of, latex):
    (step,) = steps_of(latex)
    left, right = step.relation.children
    assert {place.node for place in atoms(left)} != {place.node for place in atoms(right)}


@pytest.mark.parametrize(
    ("latex", "meaning"),
    [
        (r"R \le \epsilon_{i,t}^j", "R <= epsilon[j, i, t]"),
        (r"R \le \lambda_i^k", "R <= lambda[i]^k"),
        (r"R \le n^{(1 - \alpha)}", "R <= n^(1 - alpha)"),
        (r"R \le x^{(t - 1)}", "R <= x[t - 1]"),
        (r"R \le a \stepcounter{equation}", "R <= a"),
    ],
)
def test_a_superscript_is_a_power_only_where_no_index_is_likely(steps_of, latex, meaning):
    assert [step.text for step in steps_of(latex)] == [meaning]

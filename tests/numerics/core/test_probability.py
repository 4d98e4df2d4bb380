"""How random variables are written, and what is refused."""

import pytest

from lemmata import Claim, InputError
from lemmata.numerics.formulas.parse import parse_formula, parse_range
from lemmata.numerics.formulas.printing import range_text, to_text

RANGES = ["t > 0", "random X, Y in reals", "random A in [0, 1]^n", "random J in 1..n", "random M in reals^(n, 2)"]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("E(X|Y,A[1..i-1])", "E(X | Y, A[1..i - 1])"),
        ("I(X,Y;J|A)", "I(X, Y; J | A)"),
        ("P(|X - E(X | Y)| ≥ 2t)", "P(abs(X - E(X | Y)) >= 2*t)"),
        ("E(|X| | Y)", "E(abs(X) | Y)"),
        ("E(2|X|)", "E(2*abs(X))"),
        ("|E(X | Y)|", "abs(E(X | Y))"),
    ],
)
def test_a_bar_is_read_as_it_is_meant(typed, plain):
    assert to_text(parse_formula(typed)) == plain


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("random X ∈ ℝ", "random X in reals"),
        ("random -1 <= X <= 1", "random X in [-1, 1]"),
        ("random in [0, 1]", "random in [0, 1]"),
        ("random > 0", "random > 0"),
    ],
)
def test_random_is_a_name_unless_a_range_follows(typed, plain):
    assert [range_text(variable) for variable in parse_range(typed)] == [plain]


@pytest.mark.parametrize(
    ("holds", "cause"),
    [
        ("E(X | Y > 0) > 0", "is an event"),
        ("E(X | t) > 0", "not a random variable"),
        ("E(X | 2*Y) > 0", "not a random variable"),
        ("E(X | A[J]) > 0", "must not depend on a random variable"),
        ("E(X | M[1, 2]) > 0", "only whole rows"),
        ("E(sum(A[1..2])) > 0", "stands only after a bar"),
        ("E(sum(A[i] for i in 1..J)) > 0", "must not be random"),
        ("E(X) < inf", "cannot compare one with inf"),
        ("infimum(E((X - c)^2), c, 0, 1) >= 0", "cannot be taken of a random variable"),
        ("P(X) > 0", "is not a condition"),
        ("P(A > 0) > 0", "all"),
        ("H(X) >= 0", "finite ranges"),
        ("I(J, J) >= 0", r"write I\(X; Y\)"),
        ("independent(X, Y)", "in given"),
        ("Pr(X > 0) >= 0", "did you mean 'P'"),
        ("E[X] > 0", "round brackets"),
        ("E(|X|Y) > 0", "bars are not clear"),
    ],
)
def test_what_has_no_one_meaning_is_refused(holds, cause):
    with pytest.raises(InputError, match=cause):
        Claim(holds, RANGES)


@pytest.mark.parametrize(
    ("holds", "ranges", "cause"),
    [
        ("E(x) > 0", ["x > 0"], "declared as in 'random X"),
        ("P(x > 0) > 0", ["x > 0"], "declared as in 'random X"),
        ("E(X) > 0", ["random X in {-1, 1}"], "an interval and a condition"),
        ("E(Y) > 0", ["random X > 0", "random Y > X"], "put that condition in given"),
        ("P(X > 0 | X) > 0", ["random X > 0", "P > 0"], "hides the built-in"),
    ],
)
def test_a_declaration_that_does_not_fit_is_named(holds, ranges, cause):
    with pytest.raises(InputError, match=cause):
        Claim(holds, ranges)

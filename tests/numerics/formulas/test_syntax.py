from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lemmata import Claim, InputError, evaluate
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import (
    Array,
    Call,
    Index,
    Loop,
    Name,
    Operation,
    Relation,
    Solve,
    number,
    substitute,
)


def _compound(parts):
    pair, triple = st.tuples(parts, parts), st.tuples(parts, parts, parts)
    return st.one_of(
        st.builds(Operation, pair, st.sampled_from(["+", "-", "*", "/", "^", "and", "or"])),
        st.builds(Operation, st.tuples(parts), st.sampled_from(["neg", "not"])),
        st.builds(Relation, triple, st.just(("<=", "!="))),
        st.builds(Call, pair, st.just("f")),
        st.builds(Array, pair),
        st.builds(Index, pair),
        st.builds(Loop, triple, st.just("i")),
        st.builds(Solve, triple, st.just("t"), st.just("infimum")),
    )


TREES = st.recursive(st.integers(0, 99).map(number) | st.sampled_from(["x", "δ", "a.b"]).map(Name), _compound)


@given(TREES)
def test_what_is_printed_reads_back(tree):
    assert parse_formula(to_text(tree)) == tree


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-2^2", "-4"),
        ("2^3^2", "512"),
        ("2**-1", "1/2"),
        ("1 - 2 - 3", "-4"),
        ("8/4/2", "1"),
        ("0.1 + 0.2", "3/10"),
        ("1e-3 + .5 + 2.", "2501/1000"),
        ("0^0", "1"),
        ("3² − 2×4", "1"),
        ("sum(i*j for i in 1..3, j in 1..i if i != j)", "11"),
    ],
)
def test_precedence_and_exact_literals(text, value):
    assert evaluate(text).exact == value


def test_a_literal_is_not_a_float():
    assert parse_formula("1e-300").value == Fraction(1, 10**300)


@pytest.mark.parametrize(
    ("spelling", "meaning"),
    [
        ("x > 0", "x in (0, inf)"),
        ("0 < x", "x in (0, inf)"),
        ("a, b >= 1", "a, b in [1, inf)"),
        ("1 >= p > 0", "p in (0, 1]"),
        ("x ∈ [0, ∞]", "x in [0, inf)"),
        ("n in 1..5", "n in [1, 5] integer"),
        ("n >= 1 integer", "n in [1, inf) integer"),
        ("x in reals^K", "x in (-inf, inf)^K"),
    ],
)
def test_spellings_of_a_range(spelling, meaning):
    assert Claim("0 < 1", spelling).sympy_hypotheses() == Claim("0 < 1", meaning).sympy_hypotheses()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2 3", r"column 3: unexpected '3'.*write \*"),
        ("log(1 + 2", "never closed"),
        ("1 +", "ends too early"),
        ("1 + lgo(2)", "column 5: unknown function 'lgo'"),
        ("exp(y)", "column 5: the variable 'y' is not declared"),
        ("e^2", "Euler's number is E"),
        ("log(2, 3)", "log takes 1 argument, not 2"),
        ("pi(2)", "pi is not a function"),
        ("mean(gap)", "only for learning problems"),
        ("cases(1, 2, 3)", "not a condition"),
        ("_law([1, 1])", "unknown function"),
        ("__import__('os')", "unexpected"),
        ("1e999999999", "limit"),
        ("9^9^9^9", "limit"),
        ("-" * 2000 + "1", "nested deeper"),
        ("sum(1 for i in 1..10^7)", "limit"),
        ("sum(sum(i*j for i in 1..10^5) for j in 1..10^5)", "limit"),
    ],
)
def test_bad_formulas_name_their_cause(text, message):
    with pytest.raises(InputError, match=message):
        evaluate(text)


def test_a_declared_name_hides_a_built_in_but_not_from_the_library():
    assert evaluate("lambda*E + log", at={"lambda": 2, "E": 3, "log": 1}).exact == "7"
    assert evaluate("entropy([1/2, 1/2])", at={"xlogy": 0, "p": 5}).exact == "log(2)"


def test_substitution_does_not_capture():
    replaced = substitute(parse_formula("sum(i*x for i in 1..3)"), {"x": Name("i")})
    assert evaluate(to_text(replaced), at={"i": 10}).exact == "60"

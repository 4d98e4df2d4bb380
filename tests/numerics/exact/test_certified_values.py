import json
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import mpmath
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from lemmata import InputError, UndecidedError, evaluate

REFERENCE = json.loads((Path(__file__).parents[2] / "cases" / "values.json").read_text())


@pytest.mark.parametrize("case", REFERENCE, ids=lambda case: case["formula"])
def test_reference_values_to_all_their_digits(case):
    if "." in case["value"]:
        digits = len(Decimal(case["value"]).as_tuple().digits)
        assert evaluate(case["formula"], digits=digits).value == case["value"]
    else:
        assert evaluate(case["formula"]).exact == case["value"]


_UNARY = {
    **{name: getattr(mpmath, name) for name in ("sin", "cos", "atan", "tanh", "erf", "erfc", "floor")},
    "exp(-({})^2)": lambda x: mpmath.exp(-(x**2)),
    "log(1 + ({})^2)": lambda x: mpmath.log(1 + x**2),
    "sqrt(abs({}))": lambda x: mpmath.sqrt(abs(x)),
    "lgamma(1/3 + abs({}))": lambda x: mpmath.loggamma(mpmath.mpf(1) / 3 + abs(x)),
    "lambertw(({})^2)": lambda x: mpmath.lambertw(x**2),
}
_BINARY = {
    "({}) + ({})": lambda a, b: a + b,
    "({}) - ({})": lambda a, b: a - b,
    "({})*({})": lambda a, b: a * b,
    "({})/(1 + ({})^2)": lambda a, b: a / (1 + b**2),
    "(2 + sin({}))^atan({})": lambda a, b: (2 + mpmath.sin(a)) ** mpmath.atan(b),
    "max({}, {})": max,
}
FORMULAS = st.recursive(
    st.fractions(-9, 9, max_denominator=12),
    lambda parts: (
        st.tuples(st.sampled_from(list(_UNARY)), parts) | st.tuples(st.sampled_from(list(_BINARY)), parts, parts)
    ),
    max_leaves=8,
)


def _text(formula):
    if isinstance(formula, Fraction):
        return str(formula)
    pattern = formula[0] if "{" in formula[0] else formula[0] + "({})"
    return pattern.format(*map(_text, formula[1:]))


def _by_mpmath(formula):
    if isinstance(formula, Fraction):
        return mpmath.mpf(formula.numerator) / formula.denominator
    return (_UNARY | _BINARY)[formula[0]](*map(_by_mpmath, formula[1:]))


@settings(max_examples=300)
@given(FORMULAS)
def test_mpmath_agrees_with_the_digits_and_the_closed_form(formula):
    with mpmath.workdps(150):
        expected = _by_mpmath(formula)
        assume(abs(expected) > 1e-40)
        found = evaluate(_text(formula), digits=60)
        slack = abs(expected) * mpmath.mpf(10) ** -100
        assert mpmath.mpf(found.low) - slack <= expected <= mpmath.mpf(found.high) + slack
        assert abs(mpmath.mpf(found.value) / expected - 1) < 1e-59
    assert found.exact is None or evaluate(found.exact, digits=60).value == found.value


@pytest.mark.parametrize(
    "zero",
    [
        "log(6) - log(2) - log(3)",
        "log(1001*1009) - log(1001*1013) + log(1013/1009)",
        "sqrt(8) - 2*sqrt(2)",
        "7^(2/3)*49^(1/6) - 7",
        "exp(3*log(2) - log(4)) - 2",
        "log(E^2)/2 - 1",
        "1/(1 + sqrt(2)) + 1 - sqrt(2)",
        "sin(1)^2 + cos(1)^2 - 1",
        "cosh(2)^2 - sinh(2)^2 - 1",
        "tanh(1)*cosh(1) - sinh(1)",
        "cos(pi/6) - sqrt(3)/2",
        "sin(7*pi/6) + 1/2",
        "atan(2) + atan(1/2) - pi/2",
        "erf(-1) + 1 - erfc(1)",
        "lambertw(-1/E, -1) + 1",
        "floor(log(8)/log(2)) - 3",
        "binomial(10, 3) - factorial(10)/(6*factorial(7))",
    ],
)
def test_algebra_finds_zeros_and_is_not_fooled_by_near_ones(zero):
    assert evaluate(zero).value == "0"
    assert evaluate(f"{zero} + 1e-400", digits=3).value == "1.00e-400"


def test_a_ball_around_zero_is_not_zero():
    with pytest.raises(UndecidedError, match="precision ran out"):
        evaluate("sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2)")
    with pytest.raises(UndecidedError):
        evaluate("indicator(sqrt(3 + 2*sqrt(2)) == 1 + sqrt(2))")
    with pytest.raises(UndecidedError):
        evaluate("0/(sqrt(3 + 2*sqrt(2)) - 1 - sqrt(2))")


@pytest.mark.parametrize(
    ("formula", "digits", "expected"),
    [
        ("1/8", 2, ("0.12", "0.12", "0.13")),
        ("log(E^3)/8", 2, ("0.38", "0.37", "0.38")),
        ("-2/3", 3, ("-0.667", "-0.667", "-0.666")),
        ("0.99996", 4, ("1.000", "0.9999", "1.000")),
        ("123456", 3, ("1.23e+5", "1.23e+5", "1.24e+5")),
        ("log(1 + exp(-10^6))", 4, ("3.297e-434295", "3.296e-434295", "3.297e-434295")),
        ("(exp(1e-500) - 1 - 1e-500)*1e1000 - 1/3", 3, ("0.167", "0.166", "0.167")),
    ],
)
def test_rounding(formula, digits, expected):
    found = evaluate(formula, digits=digits)
    assert (found.value, found.low, found.high) == expected


def test_more_digits_than_python_will_print():
    with mpmath.workdps(6_100):
        assert evaluate("pi", digits=6_000).value[-40:-1] in mpmath.nstr(+mpmath.pi, 6_050)


@pytest.mark.parametrize(
    "formula",
    [
        "1/0",
        "log(0)",
        "0*log(0)",
        "sqrt(-1)^2",
        "(-8)^(1/3)",
        "1/(log(4) - 2*log(2))",
        "tan(pi/2)",
        "(1/0)^0",
        "inf - 1",
    ],
)
def test_nothing_hides_an_undefined_part(formula):
    with pytest.raises(InputError, match="undefined"):
        evaluate(formula)

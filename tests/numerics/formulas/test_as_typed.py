import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmata import Claim, InputError, evaluate
from lemmata.numerics.formulas.parse import parse_formula, parse_range


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("2x + 3(x + 1)(x − 1)", "2*x + 3*(x + 1)*(x - 1)"),
        ("(1+u)ln(1+u) ≥ u²/(2 + 2u/3)", "(1+u)*ln(1+u) >= u^2/(2 + 2*u/3)"),
        ("2x²y + x⁻¹(1 - x)", "2*x^2*y + x^-1*(1 - x)"),
        ("-2x^2", "-2*x^2"),
        ("a/b*2x + 1/(2x)", "a/b*2*x + 1/(2*x)"),
        ("p log(p/q) <= 2 q.", "p*log(p/q) <= 2*q"),
        ("sum(2i p[i] q[i] for i in 1..2K)", "sum(2*i*p[i]*q[i] for i in 1..2*K)"),
        ("||x| - |y|| ≦ 2|x - y|", "abs(abs(x) - abs(y)) <= 2*abs(x - y)"),
        ("1/√n + 2√(1 + x)", "1/sqrt(n) + 2*sqrt(1 + x)"),
        ("⌊x⌋ ≤ ⌈x⌉ ∧ ¬ x ≠ 1", "floor(x) <= ceil(x) and not x != 1"),
        ("x^{n+1} ÷ ２\u00a0—\u200b y", "x^(n+1)/2 - y"),
        ("2e3x", "2000*x"),
    ],
)
def test_a_formula_reads_as_its_clean_form(typed, clean):
    assert parse_formula(typed) == parse_formula(clean)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("∀ x ∈ ]0, 1[", "x in (0, 1)"),
        ("for all δ ∈ (0, 2π]", "δ in (0, 2*π]"),
        ("x ∈ ℝ^K", "x in reals^K"),
        ("k ∈ ℤ", "k in (-inf, inf) integer"),
        ("i ∈ {1, 2, …, K}", "i in 1..K"),
        ("i in 1..R", "i in [1, R] integer"),
    ],
)
def test_a_range_reads_as_its_clean_form(typed, clean):
    assert parse_range(typed) == parse_range(clean)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("1/2x", r"column 4: .*1/\(2\*x\) or 1/2\*x"),
        ("1/-(a)(b)", "after / is ambiguous"),
        ("1/x²y", "after / is ambiguous"),
        ("E^-2x", r"after \^ is ambiguous"),
        ("2^x²y", r"after \^ is ambiguous"),
        ("x < 1 y < 2", "a product or a new condition"),
        ("x < y\ny + 1", "line break"),
        ("max(0 x)", r"write \* or a comma"),
        ("[1 x]", r"write \* or a comma"),
        ("√2x", "how far the √ reaches"),
        ("√x/2", "how far the √ reaches"),
        ("||x||", "bars are not clear"),
        ("|2|x| - 1|", "bars are not clear"),
        ("|2|-x|+1|", "bars are not clear"),
        ("kl(p|q) + kl(q|p)", "takes no bar.*kl\\(p, q\\)"),
        ("x ≤ 0,5", "column 6: .*decimal point"),
        ("1 000", "separator of thousands"),
        ("x!", "factorial"),
        ("x > 0 => y > 0", "implication"),
        ("x ≈ y", "exact"),
        ("\\log x", "LaTeX"),
        ("log x", r"write log\(…\)"),
        ("x < 1 for x > 0", "goes in for"),
        ("x ≤ y ≤ ☃", r"column 9: .*U\+2603 SNOWMAN"),
        ("x² − y² ≤ z", "column 11: the variable 'z'"),
        ("xy", r"write x\*y"),
        ("delta", "did you mean 'δ'"),
        ("np.arctan(x)", "did you mean 'atan'"),
        ("Log(x)", "did you mean 'log'"),
        ("½x", r"\(1/2\)"),
        ("2ˣ", r"power with \^"),
    ],
)
def test_what_has_two_readings_or_none_names_the_cause(typed, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(typed, at={"x": 1, "y": 2, "δ": 3})


def test_pi_is_the_constant_unless_declared():
    assert evaluate("2π", digits=5).value == "6.2832"
    assert evaluate("2π", at={"π": 3}).exact == "6"
    assert Claim("x ≤ π", "x < 3").to_sympy().rhs == sympy.pi


def test_one_string_may_hold_a_list():
    claim = Claim(
        "f(a) < b", "a, b > 0, n in 1..3; c ∈ [0, 1] and d < 1", given="a < 1, b > a", let="f(u) = k u; k = 2"
    )
    assert claim.for_ == ("a, b > 0", "n in 1..3", "c ∈ [0, 1]", "d < 1")
    assert (claim.given, claim.let) == (("a < 1", "b > a"), ("f(u) = k u", "k = 2"))
    assert Claim("x < y", "0 < x, y < 1").for_ == ("0 < x, y < 1",)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"for_": "0 < x, y < 1, z > 0"}, "ambiguous"),
        ({"for_": "x, y > 0", "given": "1 < x, y < 2"}, "ambiguous"),
        ({"for_": "x ∈ ℕ"}, "may start at 0 or at 1"),
        ({"for_": "x in {1, 3, ..., 9}"}, "unexpected '{'"),
    ],
)
def test_an_ambiguous_domain_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Claim("x > 0", **arguments)


def _joined(parts):
    """Pairs of a clean text and the same as typed."""
    forms = [(f"{{}} {sign} {{}}",) * 2 for sign in "+-/^"] + [("{}*{}", "{} {}"), ("{}*({})", "{} ({})")]
    forms += [("abs({})*{}", "|{}|*{}"), ("{}*abs({})", "{}|{}|"), ("({} - {})^2", "({} − {})²")]
    forms += [("sqrt({})*{}", "√({}){}"), ("{}*abs(-{})", "{}|-{}|")]
    return st.builds(
        lambda form, a, b: (form[0].format(a[0], b[0]), form[1].format(a[1], b[1])),
        st.sampled_from(forms),
        parts,
        parts,
    )


@settings(max_examples=300)
@given(st.recursive(st.sampled_from([("x", "x"), ("2", "2"), ("y", "y")]), _joined, max_leaves=7))
def test_a_loose_formula_is_read_rightly_or_not_at_all(texts):
    clean, typed = texts
    try:
        read = Claim(f"{typed} > 0", "x, y > 0")
    except InputError:
        return
    assert read.meaning.formula == parse_formula(f"{clean} > 0")

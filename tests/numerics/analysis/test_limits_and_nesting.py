import pytest

from lemmata import InputError, UndecidedError, evaluate
from lemmata.numerics.primitives.functions import PRIMITIVES


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("limit((1 + 3/n)^n, n, inf)", "exp(3)"),
        ("limit((1 - cos(t) - t^2/2)/t^4, t, 0)", "-1/24"),
        ("limit(t*log(t), t, 0, 1)", "0"),
        ("limit(t*sin(1/t), t, 0)", "0"),
        ("limit(floor(t), t, 1, -1)", "0"),
        ("limit(cases(t == 0, 7, t), t, 0)", "0"),
        ("limit((2^p/2 + 8^p/2)^(1/p), p, 0)", "4"),
        ("limit(factorial(n)^2/(n/E)^(2*n)/n/pi, n, inf)", "2"),
        ("limit(t*gamma(t), t, 0, 1)", "1"),
        ("limit(gammaincc(3/2, t)*exp(t/2), t, inf)", "0"),
        ("limit(kl([1/2 + t, 1/2 - t], [1/2, 1/2])/t^2, t, 0)", "2"),
        ("derivative(derivative(g, x), x)", "6"),
        ("derivative(abs(x)^3, x)", "0"),
        ("derivative(sqrt(x^4), x)", "0"),
        ("derivative(cases(x == 0, 0, x + x^2*sin(1/x)), x)", "1"),
        ("derivative(max(x, 2*x - 1), x)", "1"),
        ("integral(integral(u*v, v, 0, u), u, 0, 1)", "1/8"),
        ("integral(integral(abs(u - v), v, 0, 1), u, -1, 2)", "7/3"),
        ("integral(integral(v, v, 1, u), u, 0, 2)", "1/3"),
        ("infimum(exp(-3*s)*integral(exp(s*t - t^2/2)/sqrt(2*pi), t, -inf, inf), s, 0, inf)", "exp(-9/2)"),
        ("infimum(supremum(u*v - v^2 + (u - 1)^2, v, -inf, inf), u, -inf, inf)", "1/5"),
        ("root(root(v^3 + v == u, v, -10, 10) == 1, u, 0, 5)", "2"),
        ("derivative(root(v^3 + v == x + 2, v, -10, 10), x)", "1/4"),
    ],
)
def test_exact_values(formula, exact):
    assert evaluate(formula, at={"x": 0, "g": "(x + 1)^3"}, digits=5).exact == exact


@pytest.mark.parametrize(
    ("formula", "closed_form"),
    [
        ("integral(integral(sin(u*v), v, 0, u), u, 0, 1)", "integral((1 - cos(u^2))/u, u, 0, 1)"),
        ("integral(integral(max(u, v)*exp(-u^2 - v^2), v, -inf, inf), u, -inf, inf)", "sqrt(pi/2)"),
        ("integral(integral((u + cos(v))*exp(-u - v^2), v, -inf, inf), u, 0, inf)", "sqrt(pi)*(1 + exp(-1/4))"),
        ("integral(integral((v^2 > u)*exp(-v^2/2), v, -inf, inf), u, 0, inf)", "sqrt(2*pi)"),
        ("integral(integral(u^2 + v^2 < 1, v, -1/2, 2), u, -1, 1)", "2*pi/3 + sqrt(3)/4"),
        ("derivative(integral(t^x*exp(-2*t), t, 0, inf), x)", "(digamma(2) - log(2))/4"),
        ("derivative(integral(cos(x*t)*exp(-t^2), t, 0, inf), x)", "-sqrt(pi)/4*exp(-1/4)"),
        ("derivative(integral(exp(-t^3), t, 0, x), x)", "1/E"),
        ("derivative(sum(1/(k^2 + x) for k in 0..inf), x)", "-sum(1/(k^2 + 1)^2 for k in 0..inf)"),
        ("derivative(zeta(2*x), x)", "-2*sum(log(k)/k^2 for k in 1..inf)"),
        ("derivative(infimum(2*x*v + exp(-v), v, -inf, inf), x)", "-2*log(2)"),
        ("infimum(exp(-5*s)*sum(exp(s*k - 2)*2^k/factorial(k) for k in 0..inf), s, 0, inf)", "exp(3)*0.4^5"),
        ("infimum(root(v^3 + v == u, v, -10, 10) - u/2, u, -2, 0)", "-1/sqrt(27)"),
        ("integral(root(v^3 + v == u, v, -10, 10), u, 0, 2)", "5/4"),
        ("sum(sum(2^(-j*k) for j in 1..inf) for k in 1..inf)", "sum(1/(2^k - 1) for k in 1..inf)"),
    ],
)
def test_an_inner_binder_uses_the_outer_variable(formula, closed_form):
    assert evaluate(formula, at={"x": 1}, digits=8).value == evaluate(closed_form, digits=8).value


@pytest.mark.parametrize("name", [name for name, own in PRIMITIVES.items() if not own.formula and own.derivative[-1]])
def test_a_primitive_s_derivative_is_its_slope(name):
    first = {"lambertw": "lambertw(x)", "polygamma": "polygamma(1, x)", "zeta": "zeta(3, x)"}
    call = first.get(name, f"{name}({'1/4, ' * (len(PRIMITIVES[name].parameters) - 1)}x)")
    quotient = evaluate("(f(0.3 + 1e-12) - f(0.3 - 1e-12))/2e-12", at={"f(x)": call}, digits=8)
    assert evaluate(f"derivative({call}, x)", at={"x": "0.3"}, digits=8).value == quotient.value


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("limit(abs(t)/t, t, 0)", "-1 from below and 1 from above"),
        ("limit(sin(1/t), t, 0)", "oscillating"),
        ("limit(1/t^2, t, 0)", "no finite limit"),
        ("limit(t*log(t), t, 0)", "negative number"),
        ("derivative(abs(x), x)", "-1 from below and 1 from above"),
        ("derivative(x^1.5, x)", "negative number"),
        ("derivative(indicator(x == 0), x)", "no finite limit"),
        ("derivative(x/x, x)", "zero"),
        ("infimum(integral(exp(s*t - t), t, 0, inf), s, 0, 2)", "does not converge"),
        ("integral(integral(0*log(u) + v, v, 0, 1), u, -1, 1)", "negative number"),
    ],
)
def test_what_does_not_exist_is_undefined(formula, reason):
    with pytest.raises(InputError, match=reason):
        evaluate(formula, at={"x": 0}, digits=5)


def test_a_branch_that_is_not_taken_need_not_be_defined():
    assert evaluate("integral(integral(cases(u > 0, v > log(u), 1), v, 0, 1), u, -1, 1)", digits=5).value == "2.0000"


def test_a_jump_that_moves_is_not_differentiated_away():
    """The integrand's derivative is 0 almost everywhere, and the integral's is not."""
    with pytest.raises(UndecidedError):
        evaluate("derivative(integral((t < x)*atan(t), t, 0, 2), x)", at={"x": 1}, digits=5)


@pytest.mark.parametrize("formula", ["integral(g, x, 0, 1)", "limit(g, x, 0)", "integral(derivative(g, x), x, 0, 1)"])
def test_a_name_with_a_value_is_not_the_bound_one(formula):
    with pytest.raises(InputError, match="g depends on the declared x"):
        evaluate(formula, at={"x": 2, "g": "x^3"})


@pytest.mark.parametrize(
    "inner",
    [
        "integral(v < cases(x > 0, inf, 1/2), v, 0, 1)",
        "integral(v > min(x, -inf), v, 0, 1)",
        "infimum(v^2, v, 1, cases(x > 0, inf, 2))",
    ],
)
def test_a_part_that_is_infinite_for_some_outer_values_is_no_error(inner):
    assert evaluate(f"integral({inner}, x, 1, 2)", digits=3).value == "1.00"


def test_nor_is_the_derivative_of_a_comparison_with_one():
    with pytest.raises(UndecidedError):
        evaluate("integral(derivative(x*(x < cases(x > 0, inf, 1)), x), x, 1, 2)", digits=3)

"""Integrals, series, limits and derivatives in floats, and in all that uses them."""

import math

import numpy as np
import pytest
from scipy import special

from lemmata import Claim, array_function, audit
from lemmata.checks.constants.answer import Question
from lemmata.checks.constants.family import Family
from lemmata.checks.constants.probes import Probes
from lemmata.checks.oracle.possible import possible_values
from lemmata.checks.oracle.specification import Specification
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.results import point_text
from lemmata.checks.runner.searches import searched
from lemmata.numerics.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
X = np.array([0.25, 3.0, 20.0])


def estimated(formula, *ranges):
    claim = Claim(f"{formula} <= 0", ["x > 0", *ranges])
    goal = Goal(claim, claim.meaning.formula)
    return goal.in_floats(Batch(len(X), {}, {"x": X}))(goal.left).data.ravel()


def search(claim):
    return searched(claim, claim.meaning.formula, 0.1)[0]


@pytest.mark.parametrize(
    ("formula", "ranges", "true"),
    [
        ("integral(t^(x - 1)*exp(-t), t, 0, inf)", [], special.gamma(X)),
        ("integral(1/t, t, x, 1)", [], -np.log(X)),
        ("integral(sum(indicator(i*x > t) for i in 1..4), t, 0, inf)", [], 10 * X),
        ("E(Z^2)", ["random Z ~ Normal(100*x, 1/100)"], 1e4 * X**2 + 1e-4),
        ("P(abs(Z) > x)", ["random Z ~ Normal(0, 1)"], 2 * special.ndtr(-X)),
        ("E(Z)", ["random Z ~ Poisson(x)"], X),
        ("sum(1/k^(1 + x) for k in 1..inf)", [], special.zeta(1 + X)),
        ("sum((-1)^k/(k + 1) for k in 0..inf)", [], math.log(2)),
        ("limit((1 + x/n)^n, n, inf)", [], np.exp(X)),
        ("derivative(derivative(log(x), x), x)", [], -1 / X**2),
        ("derivative(integral(x*t, t, 0, x), x)", [], 1.5 * X**2),
    ],
)
def test_an_estimate_is_within_its_own_small_error(formula, ranges, true):
    found = estimated(formula, *ranges)
    assert (np.abs(found.real - true) <= 2 * found.imag + 1e-14 * np.abs(true)).all()
    assert (found.imag < 1e-5 * np.abs(true)).all()


@pytest.mark.parametrize(
    "formula", ["integral(1/t, t, -1, x)", "sum(x/k for k in 1..inf)", "limit(x*abs(h)/h, h, 0)", "limit(x*n, n, inf)"]
)
def test_what_diverges_has_no_estimate(formula):
    assert np.isnan(estimated(formula).real).all()


@pytest.mark.parametrize(
    ("holds", "ranges", "verdict"),
    [
        ("integral(exp(-t^2/2), t, x, inf) >= exp(-x^2/2)/x", "x > 0", "refuted"),
        ("E(X^2) == integral(t*P(X > t), t, 0, inf)", "random X >= 0", "refuted"),
        ("sum(r^k for k in 0..inf) >= 1", "r in (0, 1]", "error"),
        ("derivative(abs(x), x) <= 1", "x in reals", "error"),
        ("E(exp(lam*X)) >= 1", ["lam > 0", "random X ~ Exponential(1)"], "error"),
    ],
)
def test_verdicts(holds, ranges, verdict):
    assert search(Claim(holds, ranges)).verdict == verdict


def test_a_named_law_is_in_the_witness_and_is_taken_back():
    holds, ranges = "E(X^2) <= s", ["s > 0", "random X ~ Normal(0, s)"]
    witness = search(Claim(holds, ranges, witness={"X": "Normal(0, 7/2)"})).witness
    assert point_text(witness, 80) == "s = 7/2, X ~ Normal(0, 7/2)"
    clash = search(Claim(holds, ranges, witness={"s": "3", "X": "Normal(0, 2)"}))
    assert (clash.verdict, clash.reason) == ("error", "witness: at its values X is Normal(0, 3), not Normal(0, 2)")
    with pytest.raises(InputError, match=r'write "Normal\(m, s\)"'):
        Claim(holds, ranges, witness={"X": "Poisson(1)"})


@pytest.mark.parametrize(
    ("formula", "true"),
    [
        ("integral(exp(-t^2/2), t, x, inf)/sqrt(2*pi)", special.ndtr(-X)),
        ("sum(x^k/factorial(k) for k in 0..inf)", np.exp(X)),
        ("integral(t^(-x), t, 0, 1)", [4 / 3, np.nan, np.nan]),
        ("derivative(abs(x - 3), x)", [-1, np.nan, 1]),
    ],
)
def test_array_functions(formula, true):
    np.testing.assert_allclose(array_function(formula, "x")(X), true, rtol=1e-11)


def test_array_functions_tell_matrices_from_vectors():
    quadratic = array_function("x @ A @ x/norm(x)^2", "A", "x")
    np.testing.assert_allclose(quadratic(np.diag([1.0, 3.0]), [[2, 0], [1, 1]]), [1, 2])


def test_an_array_function_refuses_a_limit():
    with pytest.raises(InputError, match="write its closed form"):
        array_function("limit(sin(x*h)/h, h, 0)", "x")(1.0)


def test_an_audit_catches_a_wrong_moment():
    ranges, at = ["s > 0", "random X ~ Normal(1, s)"], {"s": 0.5}
    assert audit(lambda s: 1 + s * s, "E(X^2)", ranges, at=at).verdict == "checked"
    assert audit(lambda s: 1 + s, "E(X^2)", ranges, at=at).verdict == "refuted"


def test_a_series_or_an_integral_may_pass_the_bounds_of_its_body():
    assert possible_values(Specification("sum(1/k^s for k in 1..inf)", "s > 1")) == (0, math.inf)
    assert possible_values(Specification("integral(exp(-t^2), t, 0, x)", "x in reals")) == (-math.inf, math.inf)


def test_best_takes_a_named_law_and_refuses_an_arbitrary_function():
    family = Family(Question("E(X^4) <= c*s^4", ("s > 0", "random X ~ Normal(0, s)"), (), (), "c"))
    failure = Probes(family).at(2)
    assert family.witness(2, failure.outcome.point)["X"].startswith("Normal(0, ")
    with pytest.raises(InputError, match="no arbitrary function"):
        Family(Question("f(1) <= c", ("f: reals -> [0, 1]",), (), (), "c"))

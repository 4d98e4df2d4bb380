import mpmath
import numpy as np
import pytest
from flint import arb, ctx, fmpq
from hypothesis import given, settings
from hypothesis import strategies as st

from lemmata import InputError, UndecidedError, evaluate
from lemmata.numerics.core.standard import standard_library
from lemmata.numerics.core.statement import Wording, elaborated
from lemmata.numerics.evaluation.certified import Certified, single
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.primitives.interval import NotEnclosed
from lemmata.numerics.ranges.pieces import Box, Curve, EndPiece, Stopped


@pytest.mark.parametrize(
    ("formula", "closed_form"),
    [
        ("infimum(x*log(x), x, 0, 1)", "-1/E"),
        ("infimum(x^x, x, 0, inf)", "exp(-1/E)"),
        ("supremum(x*exp(-x^2), x, -inf, inf)", "1/sqrt(2*E)"),
        ("infimum(cos(x)*cos(6*x), x, 0, 7)", "-1"),
        ("infimum(abs(x^2 - 2) + 1, x, 0, inf)", "1"),
        ("infimum((x - 1/3)^2, x, 0, 1)", "0"),
        ("infimum(cases(x > 1, x, 3 - x/2), x, 0, 2)", "1"),
        ("infimum(sin(x), x, 0, inf)", "-1"),
        ("infimum(kl([t, 1 - t], [1/3, 2/3]), t, 0, 1)", "0"),
        ("infimum(cosh(x) - 1 - x^2/2, x, -1, 2)", "0"),
        ("infimum(abs(3*x - 1) + x - 1/3, x, -inf, inf)", "0"),
        # Not attained.
        ("infimum(exp(-t), t, 0, inf)", "0"),
        ("infimum(infimum((x - y)^2 + y, y, 0, 1), x, 0, 1)", "0"),
        ("supremum(sin(x)/x, x, 0, inf)", "1"),
        ("supremum((1 + 1/x)^x, x, 0, inf)", "E"),
        ("supremum(x*exp(x^2)*erfc(x), x, 0, inf)", "1/sqrt(pi)"),
        ("supremum(log(exp(t) + exp(2*t))/t - 1/t, t, 0, inf)", "2"),
        ("infimum(log(x), x, 0, pi)", "-inf"),
        ("pacman.g(1, 3)", "3/2"),
        # The optimum is far out in a tail.
        ("infimum(log(x) + 1e100/x, x, 1, inf)", "1 + log(1e100)"),
        ("supremum(log(x)/x^(1/200), x, 1, inf)", "200/E"),
        ("root(t^2 == 2, t, 0, inf)", "sqrt(2)"),
        ("root(x^3 + x, x, -1, 2)", "0"),
        ("1 - root(kl([0, 1], [q, 1 - q]) == 200, q, 0, 1)", "exp(-200)"),
    ],
)
def test_against_closed_forms(formula, closed_form):
    assert evaluate(formula, digits=45).value == evaluate(closed_form, digits=45).value


def test_two_wells_one_a_billionth_wide():
    found = evaluate("infimum(x^2 - 2*exp(-((x - 0.7)/1e-9)^2), x, -inf, inf)", digits=40)
    with mpmath.workdps(80):
        centre, width = mpmath.mpf("0.7"), mpmath.mpf("1e-9")
        u = mpmath.findroot(lambda u: width * (centre + width * u) + 2 * u * mpmath.exp(-(u**2)), 0)
        assert mpmath.mpf(found.low) <= (centre + width * u) ** 2 - 2 * mpmath.exp(-(u**2)) <= mpmath.mpf(found.high)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("infimum(log(x), x, -1, 1)", "logarithm of a negative"),
        ("infimum(x^2 + 0/(x - 5), x, 0, 9)", "x = 5"),
        ("infimum(x, x, 1, 1)", "empty"),
        ("root(t^2 == 2, t, -inf, inf)", "not unique"),
        ("root(t*(t - 1e-12), t, -1, 1)", "not unique"),
        ("root(exp(t), t, -inf, inf)", "no root"),
    ],
)
def test_errors(formula, message):
    with pytest.raises(InputError, match=message):
        evaluate(formula)


def test_what_cannot_be_covered_is_undecided():
    with pytest.raises(UndecidedError):
        evaluate("infimum(1/(x^2 - 2)^2, x, 0, 2)")


_SHAPES = ["exp({})", "log({})", "sqrt({})", "sin({})", "atan({})", "tanh({})", "erfc({})", "abs({})", "({})^(-2/3)"]
_JOINS = ["({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "max({}, {})"]
FUNCTIONS = st.recursive(
    st.sampled_from(["x", "x", "1/x", "1 + x", "2", "x/3"]),
    lambda parts: (
        st.builds(str.format, st.sampled_from(_SHAPES), parts)
        | st.builds(str.format, st.sampled_from(_JOINS), parts, parts)
    ),
    max_leaves=5,
)


def _curve(text):
    unknown = {"x": Value(single(terms.variable("x")))}
    expr = elaborated(Wording(text, ("x in reals",)), standard_library(), is_quantity=True).steps[0]
    body = Interpreter(Certified(False), unknown)(expr)
    return Curve(body.data.item(), "x", fmpq(0), terms.INFINITY, False) if terms.is_free(body.data.item()) else None


def _assert_inside(curve, interval, points):
    for point in points:
        try:
            value = ball(curve.exactly_at(point), 600)
        except Stopped as stop:
            assert not isinstance(stop.value, terms.Undefined)
        else:
            assert not value < interval.low and not value > interval.high


@settings(max_examples=250)
@given(FUNCTIONS, st.integers(0, 1), st.sampled_from([5, 9]))
def test_a_tail_encloses_the_function(text, side, closeness):
    if curve := _curve(text):
        piece = EndPiece(curve.ends[side], closeness)
        with ctx.workprec(100):
            try:
                expansion, tail = curve.on_tail(piece)
            except NotEnclosed:
                return
            _assert_inside(curve, tail.range(expansion), [piece.end.point(closeness + k) for k in (0, 1, 3, 7)])


@settings(max_examples=250)
@given(FUNCTIONS, st.integers(1, 40), st.sampled_from([2, 20, 200]), st.sampled_from([8, 100]))
def test_a_box_encloses_the_function(text, start, fineness, precision):
    if curve := _curve(text):
        box = Box(fmpq(start, 10), fmpq(start, 10) + fmpq(1, fineness))
        points = [box.low + (box.high - box.low) * fmpq(k, 6) for k in range(7)]
        with ctx.workprec(precision):
            try:
                plain, smooth = curve.on_box(box)
                _assert_inside(curve, plain, points)
                value, slope, _ = smooth.derivatives(4)
            except NotEnclosed:
                return
        _assert_inside(curve, value, points)
        with ctx.workprec(600):
            chord = (curve.ball_at(box.high) - curve.ball_at(box.low)) / arb(box.high - box.low)
        assert not chord < slope.low and not chord > slope.high


@pytest.mark.parametrize("order", [0.25, 0.5, 2, 10])
def test_augustin_against_a_grid(order):
    joint = np.array([[1, 3], [2, 0], [1, 1]]) / 8
    weights, r = joint.sum(axis=1), np.linspace(1e-6, 1 - 1e-6, 200_001)
    powers = (joint / weights[:, None]) ** order
    values = weights @ np.log(powers @ np.stack([r, 1 - r]) ** (1 - order)) / (order - 1)
    assert float(evaluate("augustin_information(a, P)", at={"a": order, "P": joint})) == pytest.approx(
        values.min(), abs=1e-9
    )

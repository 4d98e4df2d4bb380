"""The fast ball arithmetic and its derivatives, against the certified evaluator."""

import random
from fractions import Fraction

import numpy as np
import pytest
from flint import arb, ctx

from lemmata import InputError, evaluate
from lemmata.numerics.core.standard import standard_library
from lemmata.numerics.core.statement import Wording, elaborated
from lemmata.numerics.evaluation.enclosures import Enclosures
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.jets import Jet, Jets
from lemmata.numerics.evaluation.values import Value

FORMULAS = [
    *(
        "x/y",
        "x^y",
        "x^3",
        "0*log(x)",
        "log(x)^0",
        "0/x",
        "sin(1/x)",
        "xlogy(x, y)",
        "binomial(x, y)",
        "binomial(x + 3, 2)",
    ),
    *("lambertw(x/4)", "lambertw(x/4, -1)", "max(x, y)", "min(x, y)", "cases(x < y, log(x), -y)", "argmax([x, y, 1])"),
    *("cases(x == inf, 1, x)", "max(i*x for i in 1..3 if i*x < y)", "min(-inf, x)", "[x, y][floor(x) + 1]"),
]


def computed(formula, arithmetic, x, y):
    values = {name: Value(np.array([[[entry]]], dtype=object)) for name, entry in (("x", x), ("y", y))}
    expr = elaborated(Wording(formula, ("x, y in reals",)), standard_library(), is_quantity=True).steps[0]
    return Interpreter(arithmetic, values)(expr).data.item()


def certified(formula, x, y):
    """None where there is no finite value."""
    try:
        found = evaluate(formula, at={"x": x, "y": y}, digits=45)
    except InputError:
        return None
    return None if "inf" in found.value else arb(found.low).union(arb(found.high))


@pytest.mark.parametrize("formula", FORMULAS)
def test_a_finite_ball_holds_the_true_value_at_any_precision(formula):
    chance = random.Random(formula)
    points = [
        (0, 0),
        (0, 1),
        (-1, 0.5),
        (1, 1),
        (-1, 2),
        *((chance.uniform(-2, 3), chance.uniform(-2, 3)) for _ in range(4)),
    ]
    for x, y in points:
        with ctx.workprec(200):
            true = certified(formula, Fraction(x), Fraction(y))
        for precision in (2, 9, 100):
            with ctx.workprec(precision):
                ball = computed(formula, Enclosures(), arb(x), arb(y))
            assert not ball.is_finite() or (true is not None and ball.overlaps(true))
        assert true is None or ball.rad() < 1e-25 or formula.startswith("binomial")


@pytest.mark.parametrize("formula", FORMULAS)
def test_slopes_agree_with_difference_quotients(formula):
    step = Fraction(1, 10**15)
    with ctx.workprec(200):
        for x, y in ((Fraction(5, 8), Fraction(7, 8)), (Fraction(-3, 4), Fraction(5, 4))):
            seeds = (Jet(arb(float(value)), {way: arb(1)}) for way, value in enumerate((x, y)))
            jet = computed(formula, Jets(2), *seeds)
            for way, (dx, dy) in enumerate(((step, 0), (0, step)) if jet.value.is_finite() else ()):
                quotient = (certified(formula, x + dx, y + dy) - certified(formula, x - dx, y - dy)) * 10**15 / 2
                assert not jet.rough and abs(jet.slopes.get(way, arb(0)) - quotient) < 1e-20


@pytest.mark.parametrize("formula", ["abs(x)", "max(x, 0)", "cases(x == 0, 1, sin(x)/x)", "sqrt(x^2)", "floor(x)"])
def test_a_kink_or_a_seam_is_marked_in_its_own_direction_only(formula):
    assert computed(f"y + {formula}", Jets(2), Jet(arb(0), {0: arb(1)}), Jet(arb(2), {1: arb(1)})).rough == {0}


@pytest.mark.parametrize(
    ("radicand", "has_root"),
    [
        ("Z^2/2 + 3*Z^4", True),
        ("0 + Z^2*Z^2", True),
        ("-Z^2", False),
        ("Z^2 - Z^4", False),
        ("Z^2/y", False),
        ("Z^3", False),
    ],
)
def test_only_what_cannot_be_negative_has_a_root_at_zero(radicand, has_root):
    ball = computed(f"sqrt({radicand})".replace("Z", "(sqrt(x) - exp(log(x)/2))"), Enclosures(), arb(2), arb(-1))
    assert (ball.is_finite() and ball.contains(0)) == has_root

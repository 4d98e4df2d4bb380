"""Every function's record, in every arithmetic, against mpmath. A new record is tested as soon as it is added."""

import itertools
import math
import random
from fractions import Fraction

import mpmath as mp
import numpy as np
import pytest
import sympy
from flint import arb, arb_series, ctx, fmpq

from lemmata import Claim, InputError, array_function, evaluate
from lemmata.checks.kernel import functions as kernel
from lemmata.checks.kernel import ranges as kernel_ranges
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.reading import Reader
from lemmata.checks.kernel.terms import number
from lemmata.checks.kernel.values import Value as KernelValue
from lemmata.numerics.core.standard import standard_library
from lemmata.numerics.core.statement import Wording, elaborated
from lemmata.numerics.evaluation.enclosures import Enclosures
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.jets import Jet, Jets
from lemmata.numerics.evaluation.packed import measured
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.formulas.from_sympy import from_sympy
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.primitives import ranges, series
from lemmata.numerics.primitives.binders import REDUCTIONS, SOLVERS
from lemmata.numerics.primitives.functions import FUNCTIONS, PRIMITIVES
from lemmata.numerics.primitives.interval import Interval, NotEnclosed
from lemmata.theorems.manuscripts.relation import claim_from_latex
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.presentation import presented

from .mpmath_models import MODELS

# Each is a float, so that all arithmetics get the same number.
NUMBERS = [Fraction(x) for x in (-2.5, -2, -1, -0.25, 0, 2**-10, 0.25, 0.5, 0.875, 1, 1.5, 2, 3, 7.25)]
DIGITS = 40


@pytest.fixture(autouse=True)
def digits():
    with mp.workdps(DIGITS + 20):
        yield


def real(x):
    if isinstance(x, arb):
        mantissa, exponent = x.mid().man_exp() if x.is_finite() else (mp.inf if x > 0 else -mp.inf, 0)
        return mp.ldexp(int(mantissa), int(exponent)) if x.is_finite() else mantissa
    return mp.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else mp.mpf(x)


def true_value(name, point):
    """None where it has no finite value."""
    try:
        value = (MODELS.get(name) or getattr(mp, name))(*map(real, point))
    except (AssertionError, ValueError, ZeroDivisionError):
        return None
    return mp.mpf(value.real) if not value.imag and mp.isfinite(value) else None


def true_slope(name, point, place):
    step = mp.mpf(10) ** -20
    values = [true_value(name, [real(x) + k * step * (i == place) for i, x in enumerate(point)]) for k in (-1, 0, 1)]
    if None in values or abs(values[0] - 2 * values[1] + values[2]) > 1e-28 * (1 + abs(values[2] - values[0]) / step):
        return None
    return (values[2] - values[0]) / (2 * step)


_SAMPLES = {}


def samples(name):
    """Some points with a value, and some without."""
    if name not in _SAMPLES:
        points = list(itertools.product(NUMBERS, repeat=len(FUNCTIONS[name].parameters)))
        random.Random(name).shuffle(points)
        inside, outside = [], []
        for point in points:
            if len(inside) < 14:
                value = true_value(name, point)
                (outside if value is None else inside).append((point, value))
        assert len(inside) >= 3
        _SAMPLES[name] = inside, [point for point, _ in outside[:14]]
    return _SAMPLES[name]


def computed(record, arithmetic, entries):
    ranges_text = (f"{', '.join(record.parameters)} in reals",)
    (expr,) = elaborated(Wording(record.signature, ranges_text), standard_library(), is_quantity=True).steps
    values = {name: Value(np.array([[[x]]])) for name, x in record.named(entries).items()}
    return Interpreter(arithmetic, values)(expr).data.item()


def encloses(ball, value, slack=1e-36):
    return ball.is_finite() and abs(real(ball) - value) <= real(ball.rad()) + slack * (1 + abs(value))


each_function = pytest.mark.parametrize("record", FUNCTIONS.values(), ids=FUNCTIONS)
each_primitive = pytest.mark.parametrize("record", PRIMITIVES.values(), ids=PRIMITIVES)


@each_function
def test_certified_digits_and_the_domain(record):
    inside, outside = samples(record.name)
    for point, value in inside:
        digits = evaluate(record.signature, at=record.named(point), digits=30)
        assert (
            mp.mpf(digits.low) - abs(value) * 1e-35 - 1e-50 <= value <= mp.mpf(digits.high) + abs(value) * 1e-35 + 1e-50
        )
        assert record.image[0] <= value <= record.image[1]
    for point in outside:
        with pytest.raises(InputError, match="undefined"):
            evaluate(record.signature, at=record.named(point))


@each_function
def test_balls_hold_the_value_at_any_precision_and_are_not_finite_outside(record):
    inside, outside = samples(record.name)
    tight = 0
    for precision in (2, 9, 100):
        with ctx.workprec(precision):
            for point, value in inside:
                ball = computed(record, Enclosures(), [arb(float(x)) for x in point])
                assert not ball.is_finite() or encloses(ball, value)
                tight += precision == 100 and ball.is_finite() and ball.rad() < 1e-20 * (1 + abs(ball))
            assert not any(
                computed(record, Enclosures(), [arb(float(x)) for x in point]).is_finite() for point in outside
            )
    assert tight >= 0.7 * len(inside)


@each_function
def test_floats_are_within_their_own_error(record):
    inside, _ = samples(record.name)
    found = [(computed(record, Floats(False), [measured(np.array(float(x))) for x in point]), y) for point, y in inside]
    assert sum(not np.isnan(packed.real) for packed, _ in found) >= 0.7 * len(inside)
    assert not any(abs(packed.real - value) > 20 * packed.imag + 1e-15 for packed, value in found)


@each_function
def test_slopes_of_balls(record):
    for point, _ in samples(record.name)[0][:6]:
        with ctx.workprec(128):
            seeds = [Jet(arb(float(x)), {place: arb(1)}) for place, x in enumerate(point)]
            jet = computed(record, Jets(len(point)), seeds)
        for place in set(range(len(point))) - jet.rough if jet.value.is_finite() else ():
            slope, wanted = jet.slopes.get(place, arb(0)), true_slope(record.name, point, place)
            assert wanted is None or not slope.is_finite() or encloses(slope, wanted, 1e-18)


@each_function
@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_array_values_and_gradients(record, library):
    xp = pytest.importorskip(library)
    inside, outside = samples(record.name)
    inside = [pair for pair in inside if record.name != "binomial" or min(*pair[0], pair[0][0] - pair[0][1]) > -1]
    function = array_function(record.signature, *record.parameters)
    columns = [xp.asarray(np.array(column, dtype=float)) for column in zip(*[point for point, _ in inside])]
    np.testing.assert_allclose(function(*columns), [float(value) for _, value in inside], rtol=2e-13, atol=1e-300)
    assert not any(math.isfinite(function(*[xp.asarray(float(x)) for x in point])) for point in outside)
    if library == "torch":
        function(*[column.requires_grad_() for column in columns]).sum().backward()
        for (row, (point, _)), place in itertools.product(enumerate(inside[:6]), range(len(columns))):
            if (wanted := true_slope(record.name, point, place)) is not None:
                slope = 0 if columns[place].grad is None else columns[place].grad[row].item()
                assert slope == pytest.approx(float(wanted), rel=1e-7, abs=1e-9)


@each_primitive
def test_ranges_hold_the_values_between_two_points(record):
    inside, outside = samples(record.name)
    points, enclosed = [*[point for point, _ in inside], *outside], 0
    nearby = [tuple(x + Fraction(1, 64) * (place == len(a) - 1) for place, x in enumerate(a)) for a in points]
    for a, b in [*itertools.pairwise(points), *zip(points, nearby), *zip(points, points)]:
        box = [Interval(arb(float(min(pair))), arb(float(max(pair)))) for pair in zip(a, b)]
        try:
            with ctx.workprec(64):
                interval = ranges.function(record.name, *box)
        except NotEnclosed:
            continue
        enclosed += 1
        for point in (a, b, [(x + y) / 2 for x, y in zip(a, b)])[:: 2 if record.is_costly else 1]:
            value = true_value(record.name, point)
            assert value is not None and real(interval.low) - 1e-45 <= value <= real(interval.high) + 1e-45
    assert enclosed >= 3


@each_primitive
def test_series_have_the_slope_and_the_curvature(record):
    for (point, _), place in itertools.product(samples(record.name)[0][:4], range(len(record.parameters))):
        step = Fraction(1, 10**8)
        moved = [[x + k * step * (i == place) for i, x in enumerate(point)] for k in (-1, 0, 1)]
        before, value, after = (true_value(record.name, own) for own in moved)
        args = [arb_series([arb(float(x)), int(i == place)], prec=3) for i, x in enumerate(point)]
        try:
            with ctx.workprec(128):
                coefficients = series.apply(record.name, *args)
        except NotEnclosed:
            continue
        if before is not None and after is not None:
            wanted = value, (after - before) / (2 * real(step)), (after - 2 * value + before) / (2 * real(step) ** 2)
            assert all(encloses(coefficients[k], wanted[k], 1e-4) for k in range(3))


@each_function
def test_sympy_both_ways(record):
    claim = Claim(f"{record.signature} > 0", f"{', '.join(record.parameters)} in reals")
    expression = claim.to_sympy().lhs
    for point, value in samples(record.name)[0][:4]:
        back = evaluate(f"1 + {to_text(from_sympy(expression))}", at=record.named(point), digits=20)
        assert mp.mpf(back.value) == pytest.approx(1 + value, rel=1e-18, abs=1e-18)
        if not expression.atoms(sympy.core.function.AppliedUndef) and all(point):
            theirs = expression.subs(dict(zip(sympy.symbols(record.parameters), map(sympy.Rational, point))))
            assert complex(theirs.doit().evalf(30)) == pytest.approx(float(value), rel=1e-12, abs=1e-25)


@each_function
def test_latex_both_ways(record):
    ranges_text = f"{', '.join(record.parameters)} in reals"
    claim = Claim(f"{record.signature} > 0", ranges_text)
    latex = Printer(presented(claim.meaning).setting).formula(claim.meaning.formula).text
    assert claim_from_latex(latex, ranges_text).holds == claim.holds.replace("ln(x)", "log(x)", record.name == "ln")


@each_function
def test_the_kernel_reads_the_same_value_and_no_wider_domain(record):
    claim = Claim(f"{record.signature} > 0", f"{', '.join(record.parameters)} in reals")
    assert record.name == "lambertw" or Obligations(claim.meaning).all_goals()
    inside, outside = samples(record.name)
    defined = 0
    for point, value in (*inside, *[(point, None) for point in outside]):
        numbers = [KernelValue(number(fmpq(x.numerator, x.denominator))) for x in point]
        if record.name == "lambertw" and point[1] not in (0, -1):
            continue
        read, box = Reader(record.named(numbers), False)(claim.meaning.steps[0].args[0]), kernel_ranges.Box({})
        with ctx.workprec(128):
            if all(kernel_ranges.signs_in(box[need]) == sg.POSITIVE for need in read.needs):
                defined += 1
                interval = box[read.finite]
                assert value is not None and real(interval.low) - 1e-45 <= value <= real(interval.high) + 1e-45
    assert defined >= 2


def _kernel_value(term):
    with ctx.workprec(128):
        interval = kernel_ranges.Box({})[term]
    return real(interval.low), real(interval.high)


def _refutes(term, signs):
    low, high = _kernel_value(term)
    return not signs & (sg.NEGATIVE * (low < 0) | sg.NULL * (low <= 0 <= high) | sg.POSITIVE * (high > 0))


def _points_where(condition, entry):
    for point in itertools.product(
        [x for x in NUMBERS if x > -2] + [Fraction(4)], repeat=entry.parameters.count(",") + 1
    ):
        args = [number(fmpq(x.numerator, x.denominator)) for x in point]
        facts = [fact for text in (entry.domain, condition) for fact in kernel.facts(text, entry.named(args))]
        if not any(_refutes(*fact) for fact in facts):
            yield args


@pytest.mark.parametrize("name", kernel.FUNCTIONS)
def test_the_kernels_facts_and_derivatives_are_true(name):
    entry, chance = kernel.FUNCTIONS[name], random.Random(name)
    for condition, fact in entry.known:
        points = list(_points_where(condition, entry))
        for args in chance.sample(points, min(len(points), 10)):
            names = entry.named(args) | {"value": kernel.applied(name, *args)}
            assert not any(_refutes(*own) for own in kernel.facts(fact, names)), (fact, args)
        assert points
    step = number(fmpq(1, 10**12))
    inner = [args for args in _points_where("", entry) if args[-1].data[0] not in (0, 1)] if entry.derivative else []
    for *fixed, x in chance.sample(inner, min(len(inner), 6)):
        names = entry.named([*fixed, x]) | {"value": kernel.applied(name, *fixed, x)}
        rise = kernel.applied(name, *fixed, x + step) - kernel.applied(name, *fixed, x - step)
        wanted = _kernel_value(rise / step / 2)[0]
        assert _kernel_value(kernel.calculate(entry.derivative, names))[0] == pytest.approx(wanted, rel=1e-9, abs=1e-12)


def test_a_planted_error_in_a_record_is_caught():
    wrong = kernel.facts("value <= log(x) - 1/x", kernel.names_in(kernel.applied("digamma", number(2))))
    assert _refutes(*wrong[0])
    assert not encloses(arb(2).digamma(), true_value("digamma", [Fraction(2)]) + 1e-12)


@pytest.mark.parametrize("name", REDUCTIONS)
def test_each_reduction_in_each_form(name):
    entries = [3, -1, 4, -1, 2]
    term = "x[i] > 0" if REDUCTIONS[name].of_conditions else "x[i]"
    terms = [x > 0 for x in entries] if REDUCTIONS[name].of_conditions else entries
    plain = {"sum": sum, "prod": math.prod, "max": max, "min": min, "all": all, "any": any}
    wanted = plain[name](terms) if name in plain else 1 + terms.index(plain[name.removeprefix("arg")](terms))
    for formula in (
        f"{name}({term} for i in 1..5)",
        f"{name}([{term} for i in 1..5])",
        f"{name}({term.replace('[i]', '')})",
    ):
        assert evaluate(formula, at={"x": entries}).exact == str(int(wanted))
        assert array_function(formula, "x[]")(entries) == wanted


@pytest.mark.parametrize("name", SOLVERS)
def test_each_solver(name):
    formula = f"{name}(t^3 - x*t, t, 1/2, 3)"
    wanted = {"infimum": -2, "supremum": 18, "root": math.sqrt(3), "integral": 455 / 64}[name]
    assert float(evaluate(formula, at={"x": 3})) == pytest.approx(wanted) == array_function(formula, "x")(3.0)

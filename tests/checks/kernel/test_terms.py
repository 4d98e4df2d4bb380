"""The kernel's arithmetic on random terms, against mpmath."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from flint import arb, fmpq

from lemmata.checks.kernel import enclosures, ranges, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.definedness import defined, defined_at
from lemmata.checks.kernel.derivatives import derivative, smoothness
from lemmata.checks.kernel.limits import limit
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import Rejected
from lemmata.numerics.primitives.interval import ABOVE_ALL, BELOW_ALL, Interval, NotEnclosed

from . import oracle
from .oracle import Undefined, Unsure, X, Y, close, fails, mp, random_point, random_term, real, sign, term_of, value


@pytest.fixture
def rng():
    return random.Random(1)


def _assert_refines(result, wanted, point, digits=50):
    try:
        assert close(wanted, value(result, point), digits)
    except Undefined:
        pytest.fail("the result is undefined where the original is defined")


def _context_around(rng, point, term):
    """Hypotheses that hold at the point, many of them about parts of the term."""
    parts, facts = terms.subterms(term), []
    for _ in range(rng.randint(0, 5)):
        with suppress(Undefined, Unsure):
            fact = rng.choice(parts) if rng.random() < 0.6 else random_term(rng, rng.randint(0, 2))
            fact -= rng.choice((0, 0, 1, -1, 2, X, Y, rng.choice(parts)))
            facts.append((fact, sign(value(fact, point)) | rng.choice((0, 0, sg.NULL, rng.randint(0, 7)))))
    return context(facts)


def _exactly(x):
    mantissa, exponent = x.man_exp()
    return mp.ldexp(int(mantissa), int(exponent))


def _assert_encloses(interval, x):
    slack = 0 if isinstance(x, Fraction) and x.denominator == 1 else mp.mpf(10) ** -70
    assert interval.low == BELOW_ALL or _exactly(interval.low) <= real(x) + slack
    assert interval.high == ABOVE_ALL or _exactly(interval.high) >= real(x) - slack


def _interval_around(rng, x, bounded=False):
    reach = [0, fmpq(1, 1024), fmpq(1, 8), fmpq(1, 2), 1, 4]
    low, high = [arb(fmpq(x.numerator, x.denominator) + side * rng.choice(reach)) for side in (-1, 1)]
    low, high = [end if bounded or rng.random() < 0.85 else arb("nan") for end in (low, high)]
    return Interval.between(low, high)


def test_the_arithmetic_of_signs():
    def members(signs):
        return [x for x in map(fmpq, (-2, -1, 0, 1, 2)) if sg.sign_of(x) & signs]

    for a, b in product(range(8), repeat=2):
        for x, y in product(members(a), members(b)):
            assert sg.sign_of(x + y) & sg.of_sum(a, b)
            assert sg.sign_of(x * y) & sg.of_product(a, b)
            assert sg.sign_of(-x) & sg.opposite(a)
            assert not y or (not x and y < 0) or sg.sign_of(x ** int(y.p)) & sg.of_power(a, y)


def test_constructors_refine(rng):
    compared = 0
    for _ in range(800):
        tree = oracle.random_tree(rng, rng.randint(1, 4))
        for point in (random_point(rng), random_point(rng)):
            with suppress(Undefined, Unsure, Rejected):
                _assert_refines(oracle.built(tree), value(tree, point), point)
                compared += 1
    assert compared > 600


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_whole_turns_come_out_of_an_angle(name):
    point = {"x": Fraction(3, 7)}
    for twelfths, rest in product(range(-26, 27), (terms.ZERO, terms.ONE, X, -X)):
        angle = terms.PI * fmpq(twelfths, 12) + rest
        assert close(value(terms.function(name, angle), point), getattr(mp, name)(real(value(angle, point))))


def test_substitution_captures_no_variable(rng):
    i, j = [terms.variable(name, integer=True) for name in "ij"]
    compared = 0
    for _ in range(250):
        with suppress(Undefined, Unsure, Rejected):
            body = oracle.built(oracle.random_tree(rng, 3, indices=("i", "j")))
            term = terms.binder(rng.choice(("total", "all", "argmax")), rng.choice((i, j)), terms.ONE, oracle.N, body)
            sum_to_j = terms.binder("total", i, terms.ONE, j, i - j)
            new = {x: rng.choice((i, j, oracle.N + i, sum_to_j)) for x in rng.sample((X, oracle.N, i, j), 2)}
            point = random_point(rng) | {name: Fraction(rng.randint(0, 3)) for name in "ij"}
            wanted = value(term, point | {x.data[0]: value(own, point) for x, own in new.items()})
            _assert_refines(terms.substitute(term, new), wanted, point)
            compared += 1
    assert compared > 80


def test_normal_forms_refine(rng):
    changed = 0
    for _ in range(600):
        with suppress(Undefined, Unsure, Rejected):
            term, point = random_term(rng, rng.randint(2, 3)), random_point(rng)
            wanted, where = value(term, point), _context_around(rng, point, term)
            for form in {factored(term), expanded(term), simplified(where, term), normal(where, term)} - {term}:
                _assert_refines(form, wanted, point)
                changed += 1
    assert changed > 100


def test_evident_signs_hold(rng):
    informative = 0
    for _ in range(450):
        with suppress(Undefined, Unsure, Rejected):
            term, point = random_term(rng, rng.randint(1, 3)), random_point(rng)
            where = _context_around(rng, point, term)
            assert not where.is_absurd
            assert fails(Goal(where, terms.ZERO, sg.POSITIVE), point), "the context has lost a point"
            for part in (*terms.subterms(term), *[term - fact for fact in where.facts]):
                with suppress(Undefined, Unsure):
                    assert sign(value(part, point)) & where.signs(part)
                    _assert_encloses(where.box[part], value(part, point))
                    informative += bool(part.free) and where.signs(part) != sg.ANY
    assert informative > 400


def test_an_undefined_term_leaves_a_condition_that_fails(rng):
    undefined = 0
    for _ in range(700):
        with suppress(Unsure, Rejected):
            term, point = random_term(rng, rng.randint(1, 3)), random_point(rng)
            where, moved = _context_around(rng, point, term), rng.random() < 0.5
            try:
                value(term, point | ({"x": point["y"]} if moved else {}))
            except Undefined:
                left = defined_at(where, term, {X: Y}) if moved else defined(where, term)
                assert any(fails(own, point | more) for own in left for more in _indices_for(own, point))
                undefined += 1
    assert undefined > 100


def _indices_for(target, point):
    names = sorted({x.data[0] for x in target.context.free | target.term.free} - point.keys())
    return [dict(zip(names, map(Fraction, places))) for places in product(range(-3, 11), repeat=len(names))]


def test_derivatives_match_difference_quotients(rng):
    compared, step = 0, Fraction(1, 10**30)
    for _ in range(400):
        with suppress(Undefined, Unsure, Rejected):
            term, point = random_term(rng, rng.randint(1, 3), smooth=True), random_point(rng)
            value(term, point)
            if X in term.free and all(sign(value(operand, point)) & signs for operand, signs in smoothness(term, X)):
                below, above = [real(value(term, point | {"x": point["x"] + h})) for h in (-step, step)]
                _assert_refines(derivative(term, X), (above - below) / real(2 * step), point, digits=25)
                compared += 1
    assert compared > 100


def _far_value(term, point):
    """With no limit on sizes, and with so many digits that nothing cancels."""
    args = [_far_value(arg, point) for arg in term.args]
    match term.op:
        case "+" | "number":
            weights = [real(oracle.fraction(weight)) for weight in term.data]
            return weights[0] + mp.fdot(args, weights[1:])
        case "*":
            return mp.fprod(map(_far_power, args, term.data))
        case "real":
            return point[term.data[0]]
        case "pi":
            return +mp.pi
    if term.op in ("exp", "sin", "cos", "erfc") and abs(args[0]) > 10**140:
        raise Unsure
    if term.op.startswith("lambertw"):
        found = mp.lambertw(args[0], int(term.op.removeprefix("lambertw")))
    else:
        found = getattr(mp, {"lgamma": "loggamma"}.get(term.op, term.op))(args[0])
    if found.imag or not mp.isfinite(found):
        raise Undefined
    return found.real


def _far_power(x, power):
    if (x < 0 and power.q != 1) or (not x and power < 0):
        raise Undefined
    return x ** (int(power.p) if power.q == 1 else real(oracle.fraction(power)))


def test_limits_are_approached(rng):
    """Logarithms converge slowly, so all that is asked is to be near the limit, or to be getting nearer."""
    compared = 0
    for _ in range(450):
        with suppress(Undefined, Unsure, Rejected), mp.workdps(400):
            term, y = random_term(rng, rng.randint(2, 3), smooth=True), rng.choice(oracle.SPECIAL)
            end, side = rng.choice(("0", "0", "1", "y", "inf", "inf", "-inf")), rng.choice((1, -1))
            if end in ("inf", "-inf"):
                side, places = (
                    (-1 if end == "inf" else 1),
                    [mp.mpf(10) ** k * (1 if end == "inf" else -1) for k in (20, 60)],
                )
            else:
                places = [real(value(term_of(end), {"y": y})) + side * mp.mpf(10) ** -k for k in (20, 60)]
            for part in terms.subterms(term):
                if X not in part.free:  # Rounding would hide a constant that is undefined.
                    value(part, {"y": y})
            near, nearer = [_far_value(term, {"x": place, "y": real(y)}) for place in places]
            where = context([(Y, sign(y) | rng.choice((0, 0, 7))), (Y - 1, sign(y - 1) | rng.choice((0, 7)))])
            try:
                found = real(value(limit(where, term, X, term_of(end), side > 0), {"y": y}))
            except Undefined:
                pytest.fail("the limit is undefined")
            grows = abs(found) == 1 and nearer * found > near * found + 1e-3
            assert close(found, nearer, digits=6) or abs(nearer - found) < 0.93 * abs(near - found) or grows
            compared += X in term.free
    assert compared > 100


@pytest.mark.parametrize(
    ("text", "end", "wanted"),
    [
        ("(exp(x) - 1 - x)/x^2", "0", "1/2"),
        ("(sin(x) - atan(x))/x^3", "0", "1/6"),
        ("x*log(x)", "0", "0"),
        ("(lambertw(x) - x)/x^2", "0", "-1"),
        ("exp(x*log(1 + y/x))", "inf", "exp(y)"),
        ("x*(pi/2 - atan(x))", "inf", "1"),
        ("x^2*(1 - sqrt(pi)*x*exp(x^2)*erfc(x))", "inf", "1/2"),
        ("erfc(x)", "-inf", "2"),
        ("lgamma(x) - (x - 1/2)*log(x) + x", "inf", "(log(2) + log(pi))/2"),
        ("digamma(2*x + 1) - log(x)", "inf", "log(2)"),
        ("sqrt(x)*polygamma(1, x)", "inf", "0"),
        ("sqrt(x^2 + x) + x", "-inf", "-1/2"),
    ],
)
def test_limits_in_which_terms_cancel(text, end, wanted):
    assert (
        normal(context(), limit(context(), term_of(text), X, term_of(end), end != "inf") - term_of(wanted))
        is terms.ZERO
    )


@pytest.mark.parametrize("text", ["exp(y*x) - exp(x)", "(y*x + 1)/(y*x + 2)", "sin(x)", "x*sin(x)", "x*(y - 1)"])
def test_a_limit_that_depends_on_a_sign_or_does_not_exist_is_refused(text):
    with pytest.raises(Rejected):
        limit(context([(Y, sg.NONNEGATIVE)]), term_of(text), X, terms.HIGHEST, False)


@pytest.mark.parametrize(
    "text", ["x*(digamma(x) - log(x))", "x*polygamma(1, x)", "polygamma(n, x)", "zeta(x, 2)", "gammainc(x, x)"]
)
def test_a_limit_that_needs_more_of_a_special_function_is_refused(text):
    with pytest.raises(Rejected):
        limit(context([(term_of("n"), sg.NONNEGATIVE)]), term_of(text), X, terms.HIGHEST, False)


def test_intervals_enclose(rng):
    bounded = 0
    for _ in range(1200):
        with suppress(Undefined, Unsure, Rejected), enclosures.working_at(rng.choice((2, 5, 30, 128)), 1):
            term, point = random_term(rng, rng.randint(1, 3)), random_point(rng)
            box = ranges.Box({x: _interval_around(rng, point[x.data[0]]) for x in (X, Y, oracle.N)})
            _assert_encloses(box[term], value(term, point))
            bounded += box[term].bounded
    assert bounded > 300


def test_taylor_models_enclose(rng):
    compared = 0
    for _ in range(600):
        order = rng.choice((1, 2, 3, 6, 12, 15))
        with suppress(NotEnclosed, Unsure, Rejected), enclosures.working_at(rng.choice((4, 30, 128)), order):
            term = terms.substitute(random_term(rng, rng.randint(1, 3), smooth=rng.random() < 0.8), {Y: X + 1})
            point = random_point(rng)
            if term.free == {X}:
                found = enclosures._taylor_model(term, X, _interval_around(rng, point["x"], bounded=True), order)
                _assert_encloses(found, value(term, point))
                compared += 1
    assert compared > 120


def test_the_mean_value_bound_is_below_the_values(rng):
    compared = 0
    for _ in range(500):
        with suppress(NotEnclosed, Unsure, Rejected), enclosures.working_at(rng.choice((4, 30, 128)), 1):
            term, point = random_term(rng, rng.randint(2, 3), smooth=True), random_point(rng)
            cell = {x: _interval_around(rng, point[x.data[0]], bounded=True) for x in (X, Y)}
            if term.free:
                least = enclosures._least_value(term, cell, ranges.Box(cell))
                _assert_encloses(Interval(least, ABOVE_ALL), value(term, point))
                compared += 1
    assert compared > 100

"""The rules for integrals, series and limits, on families whose values are known, and against misuses."""

import random
from contextlib import suppress
from fractions import Fraction

import mpmath
import pytest
from flint import ctx as precision

from lemmata.checks.kernel import classical, outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, ZERO, converged, convergence
from lemmata.checks.prover.engine import ProofSearch
from lemmata.numerics.effort import METER

from .oracle import INDEX, Unsure, X, Y, term_of, value

RANDOM = terms.variable("~X")
_WORK = 30_000


def _of(op, body, low="0", high="inf"):
    """In x, or for a series in i."""
    x, ends = INDEX if op in terms.SERIES else X, (term_of(low), term_of(high))
    inner = (context().with_index if op in terms.SERIES else context().between)(x, *ends)
    return terms.binder(op, x, *ends, simplified(inner, term_of(body)))


def _is(term, text, signs=sg.NULL, *facts):
    return Goal(context(facts), term - term_of(text), signs)


def _converges(of):
    return Goal(context(), convergence(of), sg.POSITIVE)


def is_shown(rule, target, arguments):
    """Whether the kernel accepts the step, and a short search proves all that it rests on."""
    search = ProofSearch()
    with suppress(Rejected), METER.apart(), METER.trying(_WORK), precision.workprec(256):
        return all(search.solve(own, 0) for group in premises(Step(target, rule, arguments)) for own in group)
    return False


# Each gives a goal, the rule's arguments, and whether the goal is true.
def _decaying(rng):
    p = Fraction(rng.randint(-4, 0), 2)
    op, body, ends, holds = rng.choice([
        ("integral", f"x^({p})", ("0", "1"), p > -1),
        ("integral", f"x^({p})", ("1", "inf"), p < -1),
        ("series", f"i^({p})", ("1", "inf"), p < -1),
    ])  # fmt: skip
    return _converges(_of(op, body, *ends)), {}, holds


def _majorant(rng):
    p, q = rng.choice((1, 2, 3)), rng.choice((1, 2))
    by = _of("converges", f"x^-{q}", "1")
    return _converges(_of("integral", f"{rng.choice('+-')}1/x^{p}", "1")), {"by": by}, p > 1


def _linear(rng):
    p, q, signs = rng.randint(1, 2), rng.randint(1, 2), rng.choice((sg.NONNEGATIVE, sg.NONPOSITIVE))
    of, part = _of("integral", f"x^{p}", "0", "1"), _of("integral", f"x^{q}", "0", "1")
    arguments = {"of": of, "parts": [part], "weights": [ONE], "signs": signs}
    return Goal(context(), of - part, signs), arguments, bool(sg.sign_of(q - p) & signs)


def _cut_range(rng):
    of, at, claimed = _of("integral", "abs(x)", "-1", "2"), rng.choice(("0", "0", "3")), rng.choice(("5/2", "3/2"))
    return _is(of, claimed), {"of": of, "at": term_of(at)}, claimed == "5/2"


def _telescope(rng):
    low, claimed = rng.randint(1, 2), rng.randint(1, 2)
    of = _of("series", "1/(i*(i + 1))", str(low))
    return _is(of, f"1/{claimed}"), {"of": of, "x": INDEX, "partial": term_of("-1/i")}, low == claimed


def _tabulated(rng):
    skipped, less = rng.randint(0, 1), rng.randint(0, 1)
    arguments = {"name": "exp", "at": [ONE], "low": term_of(str(rng.randint(0, 2))), "skipped": term_of(str(skipped))}
    return _is(classical.instance(**arguments)[0], f"E - {less}"), arguments, skipped == less


def _staircase(rng):
    start, signs = rng.randint(1, 2), rng.choice((sg.NONNEGATIVE, sg.NONPOSITIVE))
    total, integral = _of("series", "1/i^2", "2"), _of("integral", "1/x^2", str(start))
    holds = (start == 1) == (signs == sg.NONPOSITIVE)
    return Goal(context(), total - integral, signs), {"total": total, "integral": integral, "signs": signs}, holds


def _rewrite_body(rng):
    low = rng.choice(("0", "-1"))
    of = terms.binder("integral", X, term_of(low), ONE, term_of("abs(x)"))
    return _is(of - _of("integral", "x", low, "1"), "0"), {"of": of, "x": X, "body": X}, low == "0"


def _antiderivative(rng):
    p, q = rng.randint(2, 3), rng.randint(2, 3)
    of = _of("integral", f"x^-{p}", "1")
    arguments = {"of": of, "x": X, "primitive": term_of(f"x^(1 - {q})/(1 - {q})"), "signs": sg.NONNEGATIVE}
    return _is(of, f"1/({q} - 1)"), arguments, p == q


def _change_variable(rng):
    of, scale = _of("integral", "x", "0", "2"), rng.randint(1, 2)
    arguments = {"of": of, "x": X, "low": ZERO, "high": ONE, "point": X * scale, "rising": True}
    return _is(of, f"{scale}^2/2"), arguments, scale == 2


def _tends(rng):
    of, form = _of("limit", "cases(x > 1, 1/x, 2)", "-inf"), rng.choice(("1/x", "2"))
    arguments = {"of": of, "x": X, "near": term_of(rng.choice(("1", "3"))), "form": term_of(form)}
    return _is(of, "2" if form == "2" else "0"), arguments, form != "2"


def _quadrature(rng):
    of, least = _of("integral", "exp(x^2)", "0", "1"), rng.choice(("1.4626", "1.4627"))
    arguments = {"of": of, "cuts": "a..", "bits": 64, "order": 10, "least": term_of(least), "most": term_of("2")}
    return _is(of, least, sg.POSITIVE), arguments, least == "1.4626"


def _layers(lowest, body, op="integral"):
    """That ∫ E(body) over x > 0 is E(X), for X between `lowest` and 1."""
    where = context([(outcomes.integrable(RANDOM), sg.POSITIVE)])
    for margin in (RANDOM - lowest, ONE - RANDOM):
        where = outcomes.with_sure(where, terms.cases(margin, sg.NONNEGATIVE, ONE, ZERO))
    of = terms.binder(op, X, ZERO, HIGHEST, outcomes.mean(body))
    return Goal(where.assume(convergence(of), sg.POSITIVE), of - outcomes.mean(RANDOM), sg.NULL), of


def _exchange(rng):
    body, times = terms.cases(RANDOM - X, sg.POSITIVE, ONE, ZERO), rng.choice((1, 2))
    (where, _, signs), of = _layers(0, body * times)
    whole = terms.binder("integral", X, ZERO, HIGHEST, body)
    target = Goal(where.assume(outcomes.integrable(whole), sg.POSITIVE), of - outcomes.mean(whole), signs)
    return target, {"of": of, "x": X, "body": body}, times == 1


INSTANCES = {
    own.__name__.removeprefix("_"): own
    for own in (
        *(_decaying, _majorant, _linear, _cut_range, _telescope, _tabulated, _staircase, _rewrite_body),
        *(_antiderivative, _change_variable, _tends, _quadrature, _exchange),
    )
}


@pytest.mark.parametrize("rule", INSTANCES)
def test_only_true_instances_are_shown(rule):
    rng = random.Random(3)
    drawn = [INSTANCES[rule](rng) for _ in range(24)]
    distinct = {(target, repr(arguments)): (target, arguments, holds) for target, arguments, holds in drawn}
    seen = {(holds, is_shown(rule, target, arguments)) for target, arguments, holds in distinct.values()}
    assert (False, True) not in seen
    assert {(True, True), (False, False)} <= seen


def _by_primitive(of, claimed, primitive, signs=sg.NONNEGATIVE, shows=sg.NULL):
    target = _converges(of) if claimed is None else _is(of, claimed, shows)
    return "antiderivative", target, {"of": of, "x": X, "primitive": term_of(primitive), "signs": signs}


def _by_steps(of, claimed, partial):
    target = _converges(of) if claimed is None else _is(of, claimed)
    return "telescope", target, {"of": of, "x": INDEX, "partial": term_of(partial)}


def _in_table(claimed, name, at, skipped="0"):
    arguments = {"name": name, "at": [*map(term_of, at)], "low": ZERO, "skipped": term_of(skipped)}
    of = classical.instance(**arguments)[0]
    return "tabulated", _converges(of) if claimed is None else _is(of, claimed), arguments


def _changed(of, claimed, low, high, point):
    ends = {"low": term_of(low), "high": term_of(high)}
    return "change_variable", _is(of, claimed), {"of": of, "x": X, **ends, "point": term_of(point), "rising": True}


def _limit(of, claimed, near, form):
    target = _converges(of) if claimed is None else _is(of, claimed)
    return "tends", target, {"of": of, "x": X, "near": term_of(near), "form": term_of(form)}


def _enclosed(of, most, cuts):
    arguments = {"of": of, "cuts": cuts, "bits": 64, "order": 2, "least": -ONE, "most": term_of(most)}
    return "quadrature", _is(of, most, sg.NEGATIVE), arguments


_UNIT, _EMPTY = _of("integral", "1", "0", "1"), terms.binder("integral", X, ONE, ZERO, ONE)
_MAYBE_EMPTY, _HARMONIC = terms.binder("integral", X, ZERO, Y, ONE), _of("series", "1/i", "1")
_STEP, _TWO_SIDED = _of("limit", "cases(x > 0, 1, 0)"), _of("integral", "cases(x > 0, 1/x, 0)", "-1", "1")
_THREE = term_of("sum(1 for j in 1..n)")
_SIGNED, _OF_SIGNED = _layers(-1, terms.cases(RANDOM - X, sg.POSITIVE, ONE, ZERO))
# Each goal is false, and each step is all but right.
MISUSES = [
    ("decaying", _converges(_of("integral", "1/(x*log(x))", "2")), {}),
    ("decaying", _converges(_of("integral", "-1/(x*log(x))", "0", "1/2")), {}),
    ("decaying", _converges(_of("series", "1/(i*log(i)*log(log(i)))", "3")), {}),
    ("decaying", _converges(_of("integral", "sin(x)/x", "1")), {}),
    ("decaying", _converges(_of("integral", "1/x^2", "-1", "1")), {}),
    ("decaying", _converges(_TWO_SIDED), {}),
    ("decaying", _converges(_of("series", "exp(y*i)")), {}),
    ("majorant", _converges(_of("series", "-1/i", "1")), {"by": _of("summable", "1/i^2", "1")}),
    ("majorant", _converges(_of("integral", "1/x^2")), {"by": _of("converges", "1/x^2", "1")}),
    ("linear", _converges(_HARMONIC), {"of": _HARMONIC, "parts": [_HARMONIC], "weights": [ONE], "signs": sg.NULL}),
    ("linear", _converges(_HARMONIC), {"of": _HARMONIC, "parts": [], "weights": [], "signs": sg.POSITIVE}),
    (
        "linear",
        _is(_MAYBE_EMPTY, "0", sg.POSITIVE),
        {"of": _MAYBE_EMPTY, "parts": [], "weights": [], "signs": sg.POSITIVE},
    ),
    ("cut_range", _is(_UNIT, "2"), {"of": _UNIT, "at": term_of("2")}),
    ("cut_range", _converges(_TWO_SIDED), {"of": _TWO_SIDED, "at": ZERO}),
    _by_steps(_of("series", "1"), None, "i"),
    _by_steps(_of("series", "(-1)^i"), "1/2", "-(-1)^i/2"),
    _by_steps(_of("series", "1/((i - 1)*i)", "0"), "-1", "-1/(i - 1)"),
    _in_table(None, "log", ["1"]),
    _in_table(None, "zeta", ["1", "1"]),
    _in_table("zeta(2, 2)", "zeta", ["2", "2"], skipped="-1"),
    (
        "staircase",
        Goal(context([(term_of("n - 2"), sg.NONNEGATIVE)]), _THREE - _UNIT, sg.NONPOSITIVE),
        {"total": _THREE, "integral": _UNIT, "signs": sg.NONPOSITIVE},
    ),
    ("rewrite_body", _is(_UNIT, "2", sg.NULL, (X - 2, sg.NULL)), {"of": _UNIT, "x": X, "body": term_of("2")}),
    _by_primitive(_of("integral", "1/x^2", "-1", "1"), "-2", "-1/x"),
    _by_primitive(_of("integral", "1", "0"), None, "x"),
    _by_primitive(_of("integral", "cos(x)/x - sin(x)/x^2", "1"), None, "sin(x)/x"),
    _by_primitive(_of("integral", "cos(x)/x - sin(x)/x^2", "1"), None, "sin(x)/x", sg.ANY),
    _by_primitive(_of("integral", "1/(1 + x^2)", "-1", "1"), "-pi/2", "-atan(1/x)"),
    _by_primitive(_EMPTY, "-1", "x"),
    _changed(_UNIT, "0", "-1", "1", "x^2"),
    _changed(_of("integral", "exp(-x)"), "1 - exp(-1)", "0", "1", "x"),
    _changed(_UNIT, "0", "1", "0", "1 - x"),
    _limit(_of("limit", "x", "-inf"), "1", "-inf", "x"),
    _limit(_of("limit", "sin(x)", "-inf"), None, "-inf", "sin(x)"),
    _limit(_STEP, "0", "0", "0"),
    _limit(terms.binder("limit", X, LOWEST, ZERO, term_of("cases(x >= 0, 1, 0)")), "1", "-inf", "cases(x >= 0, 1, 0)"),
    _enclosed(_UNIT, "3/4", "a."),
    _enclosed(_of("integral", "x^2", "-1", "1"), "1/2", "."),
    _enclosed(_of("integral", "exp(-x)"), "1/2", "."),
    ("exchange", _SIGNED, {"of": _OF_SIGNED, "x": X, "body": _OF_SIGNED.args[2].args[1]}),
    ("exchange", _SIGNED, {"of": _OF_SIGNED, "x": X, "body": RANDOM * terms.exp(-X)}),
]


@pytest.mark.parametrize(("rule", "target", "arguments"), MISUSES, ids=[own[0] for own in MISUSES])
def test_a_misuse_is_refused_or_rests_on_something_not_shown(rule, target, arguments):
    assert not is_shown(rule, target, arguments)


@pytest.mark.parametrize("op", [op for op in terms.OVER_INDICES if op not in ("total", "all", "argmax")])
def test_no_other_binder_is_calculated_as_a_maximum(op):
    # Both bodies are greatest at one index, and the goal is false of every such binder.
    high = HIGHEST if op in terms.SERIES else term_of("2")
    first, second = [terms.binder(op, INDEX, ONE, high, term_of(body)) for body in ("1/i", "1/i^2")]
    with pytest.raises(Rejected, match="not certain"):
        premises(Step(Goal(context(), first - second, sg.NULL), "calculate", {"bits": 64}))


def test_a_value_is_not_defined_until_it_is_shown_to_converge():
    assert not ProofSearch().solve(Goal(context(), converged(_HARMONIC), sg.POSITIVE), 0)


@pytest.mark.parametrize("name", classical.TABLE)
def test_a_classical_value_agrees_with_mpmath(name):
    row = classical.TABLE[name]
    at = [term_of(own) for own in ("3/2", "2", "5/4", "1/3")[: len(row.parameters.split(", "))]]
    of, expected, _ = classical.instance(name, [term_of("1/2")] if row.parameters == "z" else at, ONE, term_of("2"))
    x, body = terms.opened(of)

    def integrand(place):
        with suppress(Unsure):  # Far out, where it is all but 0.
            return mpmath.mpf(float(value(body, {x.data[0]: Fraction(float(place))})))
        return 0

    with mpmath.workdps(8):
        if row.ends:
            places = {(LOWEST, HIGHEST): [-2, 2, 6], (ZERO, HIGHEST): [1e-12, 3, 20], (ZERO, ONE): [1e-12, 1 - 1e-12]}
            found = mpmath.quad(integrand, places[row.ends])
        else:
            found = mpmath.nsum(integrand, [1, 400 if name == "zeta" else 25]) + (name == "zeta") * 2 / 403.5**0.5
    assert abs(found - float(value(expected, {}))) < 1e-5

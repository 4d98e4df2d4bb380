"""Each rule against random instances, and against a misuse of it."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from itertools import product

import pytest
from flint import arb

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.rules import RULES, Step, premises
from lemmata.checks.kernel.support import Rejected
from lemmata.numerics.primitives.balls import OPERATIONS

from . import (
    reorderings,
    roots_and_ranges,
    test_chances,
    test_rules_about_means,
    test_rules_of_calculus,
    test_rules_of_functions,
    test_rules_of_matrices,
    test_traps,
)
from .oracle import INDEX, N, Undefined, Unsure, X, Y, fails, goal_of, random_point, random_term, term_of, value

SOME = range(1, 7)
USUAL = (sg.POSITIVE, sg.NONNEGATIVE, sg.POSITIVE, sg.NONNEGATIVE, *SOME)
# The instances below change sign, turn and are undefined only at or between these.
QUARTERS = [Fraction(k, 4) for k in sorted(range(-16, 17), key=abs)]
FINE = [
    *QUARTERS,
    *[k + side * Fraction(1, 10**9) for k in QUARTERS[:17] for side in (-1, 1)],
    Fraction(10**9),
    Fraction(-(10**9)),
]
CURVES = (
    *("x + {c}", "{c} - x", "(x - {c})^2 + {d}", "{d} - (x - {c})^2", "{c} + 1/x", "{c} - 1/x", "sqrt(x) + {d}"),
    *("1/(x - {c})^2 + {d}", "x*y + {c}", "sqrt(x^2) + {d}", "x^3 - 3*x + {c}", "{c} + 0*x", "y + 1/x", "abs(x) + {d}"),
)
SUMMANDS = ("a[i]", "a[i]^2", "i", "1", "x*i", "a[i] - x", "i - n", "1/i", "-a[i]^2", "y")


@pytest.fixture
def rng():
    return random.Random(1)


def _one_of(rng, *texts):
    c, d = rng.choice(("0", "1", "(-1)", "(1/2)", "2")), rng.choice(("0", "0", "1", "(-1)", "(-1/4)"))
    return term_of(rng.choice(texts).format(c=c, d=d))


def _small(rng):
    if rng.random() < 0.2:
        return random_term(rng, 1)
    return _one_of(rng, "x", "y", "n", "x - {c}", "x - y", "x*y", "x^2", "1/x", "sqrt(x)", "{c}", "x - n", "abs(y) - x")


def _goal(rng, term, *facts):
    given = [*facts, *[(_small(rng), rng.choice(USUAL)) for _ in range(rng.choice((0, 0, 1, 2)))]]
    return Goal(context(given), term, rng.choice(USUAL))


def _mostly(rng, term):
    return term if rng.random() < 0.85 else term + _small(rng)


def _range(rng):
    return _one_of(rng, "1", "1", "0", "2"), _one_of(rng, "n", "n", "n + 1", "n - 1")


def _over(rng, op, ends=None):
    return terms.binder(op, INDEX, *(ends or _range(rng)), _one_of(rng, *SUMMANDS))


def _index(rng):
    return _one_of(rng, "1", "2", "0", "n", "n", "n + 1", "floor(x)", "x", "argmax(a)")


def _ends(rng):
    return _one_of(rng, "0", "0", "-1", "-inf", "1/2", "y"), _one_of(rng, "1", "1", "2", "inf", "0")


def _on_segment(rng, **more):
    low, high = _ends(rng)
    sides = [X - low] * (low is not terms.LOWEST) + [high - X] * (high is not terms.HIGHEST)
    facts = [(side, rng.choice((sg.POSITIVE, sg.NONNEGATIVE))) for side in sides if rng.random() < 0.9]
    closed = [name for name, end in (("low", low), ("high", high)) if end.op[0] in "nr" and rng.random() < 0.5]
    return _goal(rng, _one_of(rng, *CURVES), *facts), {"x": X, "low": low, "high": high, "closed": closed, **more}


def _extremum(rng, op):
    body = _one_of(rng, "x + {c}", "(x - {c})^2 + {d}", "{c} - x", "1/x + {d}", "1/(1 + x^2)", "x*y")
    return terms.binder(op, X, _one_of(rng, "0", "-1", "-inf"), _one_of(rng, "1", "2", "inf"), body)


def _simplify(rng):
    return _goal(rng, random_term(rng, 2), (random_term(rng, 2), rng.choice(SOME))), {}


def _split(rng):
    return _goal(rng, _small(rng)), {"on": _small(rng), "signs": rng.randrange(8)}


def _have(rng):
    return _goal(rng, _small(rng)), {"term": _small(rng), "signs": rng.randrange(8)}


def _contradiction(rng):
    target = _goal(rng, _small(rng), (_small(rng), rng.choice(SOME)), (_small(rng), rng.choice(SOME)))
    return target, {"hypothesis": rng.choice([X, *target.context.facts])}


def _replace(rng):
    old, new = rng.choice((X, N, _small(rng))), _small(rng)
    target = _goal(
        rng, rng.choice((_small(rng), _over(rng, "total"))), (old - new, rng.choice((sg.NULL, sg.NONNEGATIVE)))
    )
    return target, {"old": old, "new": new, "in_hypotheses": rng.random() < 0.5}


def _instance(rng):
    general = _goal(rng, _one_of(rng, "x^2", "x*y", "n^2 - n", "x - y", "x + 1"), (_small(rng), rng.choice(SOME)))
    values = {x: _one_of(rng, "y", "x", "0", "n", "x - 1", "1/x", "1/2") for x in rng.sample((X, Y, N), 2)}
    return _goal(rng, _mostly(rng, terms.substitute(general.term, values))), {"general": general, "values": values}


def _product(rng):
    parts = [_small(rng), _small(rng)]
    return _goal(rng, _mostly(rng, terms.multiplied(parts))), {"factors": parts, "signs": rng.choices(USUAL, k=2)}


def _addition(rng):
    parts = [_small(rng), _small(rng)]
    return _goal(rng, _mostly(rng, terms.added(parts))), {"parts": parts, "signs": rng.choices(USUAL, k=2)}


def _compare(rng):
    left, right, through = _small(rng), _small(rng), rng.choice(("log", "exp", "power", "power", "sin"))
    arguments = {"left": left, "right": right, "through": through, "power": rng.randint(-1, 3)}
    return _goal(rng, _mostly(rng, left - right)), arguments


def _floor(rng):
    term = _one_of(rng, "x - floor(x)", "floor(x) - x + 1", "floor(x) - x + 1/2", "floor(x)")
    return _goal(rng, term), {"of": _one_of(rng, "x", "x", "1/x", "-x")}


def _sturm(rng):
    target, arguments = _on_segment(rng)
    term = terms.multiplied(
        _one_of(rng, "x - {c}", "x^2 + {d}", "{c} - x", "x^2 + 1") for _ in range(rng.randint(1, 3))
    )
    return target._replace(term=term), {name: arguments[name] for name in ("x", "low", "high")}


def _z3(rng):
    return _goal(rng, _small(rng) * _small(rng) + _small(rng) ** 2, (_small(rng), rng.choice(SOME))), {}


def _monotone(rng):
    start = rng.choice(("low", "high"))
    slope = rng.choice(USUAL)
    return _on_segment(rng, start=start, value=rng.choice(USUAL), slope=slope if start == "low" else sg.opposite(slope))


def _descent(rng):
    low = _one_of(rng, "0", "1", "-1", "y")
    term = _one_of(rng, "1/x + {d}", "{d} - 1/x", "y/x", "{d}", "x + {d}", "1/x^2", "1/(x - {c})")
    return _goal(rng, term, (X - low, rng.choice(USUAL))), {"x": X, "low": low}


def _approach(rng):
    term = _one_of(rng, "y + x", "y - x", "y + {d}", "x*y", "1/x + y", "y^2 + x", "y - 1/x")
    return _goal(rng, _one_of(rng, "y", "y + {d}", "x")), {"x": X, "term": term}


def _subdivide(rng):
    def cuts(depth):
        return "." if not depth else rng.choice("aaab") + cuts(depth - 1) + cuts(rng.randint(0, depth - 1))

    sides = [(side, sg.NONNEGATIVE) for x in (X, Y) for side in (x - rng.choice((-1, 0)), -x + rng.choice((1, 2)))]
    term = _one_of(rng, *CURVES, "exp(x) - x - {c}", "x^2 - x*y + y^2 + {d}", "cos(x) + x*y + {c}")
    arguments = {"cuts": cuts(rng.randint(0, 3)), "bits": rng.choice((2, 8, 64)), "order": rng.randint(1, 6)}
    return _goal(rng, term, *sides), arguments


def _every(rng):
    return _goal(rng, _over(rng, "all"), (_over(rng, "all"), sg.POSITIVE)), {}


def _exception(rng):
    hypothesis, taken = _over(rng, "all"), rng.choice((terms.ZERO, INDEX - N))
    target = _goal(
        rng, rng.choice((_small(rng), N, -INDEX + N)) + taken, (hypothesis, rng.choice((sg.NULL, sg.NULL, sg.POSITIVE)))
    )
    return target, {"hypothesis": hypothesis}


def _specialise(rng):
    hypothesis, index, (low, high) = _over(rng, "all"), _index(rng), _range(rng)
    target = _goal(
        rng,
        terms.body_at(hypothesis, index) if hypothesis.op == "all" else X,
        (hypothesis, sg.POSITIVE),
        (N - 2, sg.NONNEGATIVE),
    )
    return target, {"index": index, "low": low, "high": high}


def _greatest(rng):
    place, index = _over(rng, "argmax"), _index(rng)
    term = terms.body_at(place, place) - terms.body_at(place, index)
    return _goal(rng, term, (N - 2, sg.NONNEGATIVE)), {"place": place, "index": index}


def _termwise(rng):
    ends = _range(rng)
    totals = [_over(rng, "total", ends if rng.random() < 0.9 else None) for _ in range(rng.randint(1, 2))]
    weights, share = [_one_of(rng, "1", "1", "x", "-1") for _ in totals], _one_of(rng, "0", "0", "1", "-1")
    apart = [_index(rng) for _ in range(rng.choice((0, 0, 1, 2)))]
    term = share * (ends[1] - ends[0] + 1 - len(apart))
    for total, weight in zip(totals, weights):
        term += weight * (total - terms.added(terms.body_at(total, place) for place in apart))
    arguments = {"totals": totals, "weights": weights, "share": share, "apart": apart, "signs": rng.choice((0, *USUAL))}
    return _goal(rng, _mostly(rng, term), (N - rng.randint(-1, 2), sg.NONNEGATIVE)), arguments


def _peel(rng):
    total = _over(rng, "total")
    return _goal(rng, total + rng.choice((0, 1, -1)), (N - rng.randint(-1, 2), sg.NONNEGATIVE)), {"total": total}


def _induction(rng):
    n, start = rng.choice((N, N, X)), _one_of(rng, "0", "1", "2", "y")
    term = terms.substitute(_one_of(rng, "x - {c}", "x^2 - x", "2 - x", "(x - 2)^2", "x*y", "1/(x - 2)^2"), {X: n})
    facts = [(n - start, rng.choice(USUAL)), (n - 2, rng.choice((sg.ANY, sg.NONZERO, sg.NONNEGATIVE)))]
    return _goal(rng, term, *facts), {"n": n, "start": start}


def _bounded(rng):
    return _goal(rng, _extremum(rng, "bounded")), {"by": _one_of(rng, "{d}", "-4", "x", "-1/y^2")}


def _known(rng):
    of = _one_of(rng, "digamma(x)", "polygamma(n, x)", "zeta(2, x)", "erfinv(x)", "gammainc(1, x)", "lgamma(x)")
    return _goal(rng, of - _one_of(rng, "{c}", "0", "log(x)"), (X, rng.choice(USUAL))), {"of": of}


def _infimum_above(rng):
    infimum, bound = _extremum(rng, "infimum"), _one_of(rng, "{d}", "{c}", "x")
    return _goal(rng, _mostly(rng, infimum - bound)), {"infimum": infimum, "bound": bound}


def _infimum_below(rng):
    infimum, bound = _extremum(rng, "infimum"), _one_of(rng, "{d}", "{c}", "x")
    at = rng.choice((*infimum.args[:2], _one_of(rng, "{c}", "x", "inf")))
    return _goal(rng, _mostly(rng, bound - infimum)), {"infimum": infimum, "bound": bound, "at": at}


INSTANCES = {
    **{name.removeprefix("_"): own for name, own in globals().items() if name.removeprefix("_") in RULES},
    "concave": lambda rng: _on_segment(rng, strictly=rng.random() < 0.5),
    "critical": _on_segment,
    **reorderings.INSTANCES,
    **roots_and_ranges.INSTANCES,
}


def _is_refuted(premise, point):
    """Near a point at which the rule's goal fails: with new variables anywhere, and one old variable moved."""
    free = sorted(premise.context.free | premise.term.free, key=terms.by_key)
    options = {x.data[0]: [Fraction(k) for k in range(-2, 8)] if x.op == "integer" else FINE for x in free}
    new = [name for name in options if name not in point]
    for places in product(*[options[name] for name in new]):
        start = point | dict(zip(new, places))
        moves = [{name: own} for name in options if name in point for own in options[name]]
        moves += [{"x": point["x"] + step} for step in range(-5, 6) if X in free]
        for move in [{}, *moves[: None if not new else 0]]:
            try:
                if fails(premise, start | move):
                    return True
            except Unsure:  # Such as exp(1) − exp(1), which mpmath cannot tell from a small number.
                if not move and not new:
                    return True
    return False


def _points(rng, count):
    found = [
        random_point(rng) | {x: rng.choice(QUARTERS[: rng.choice((5, 9, 17))]) for x in "xy"} for _ in range(count)
    ]
    return [point | {"i": Fraction(rng.randint(-1, 5))} for point in found]


def _counterexample(target, points):
    for point in points:
        with suppress(Unsure):
            if fails(target, point):
                names = {x.data[0] for x in target.context.free | target.term.free}
                return {name: own for name, own in point.items() if name != "i" or name in names}
    return None


def _moved(point, arguments):
    """The point, and that which the values of an instance make of it."""
    yield point
    with suppress(Undefined, Unsure):
        yield point | {x.data[0]: value(own, point) for x, own in arguments.get("values", {}).items()}


def _all_premises(target, rule, arguments):
    return [own for group in premises(Step(target, rule, arguments)) for own in group]


@pytest.mark.parametrize("rule", INSTANCES)
def test_a_goal_that_fails_has_a_premise_that_fails(rule, rng):
    outcomes, points = Counter(), _points(rng, 16)
    for _ in range(100):
        try:
            target, arguments = INSTANCES[rule](rng)
        except (Rejected, IndexError):  # The term has collapsed, or is no binder.
            continue
        point = _counterexample(target, points)
        try:
            found = _all_premises(target, rule, arguments)
        except Rejected:
            outcomes["false"] += point is not None
            continue
        outcomes["accepted"] += 1
        outcomes["false"] += point is not None
        assert point is None or any(_is_refuted(premise, at) for at in _moved(point, arguments) for premise in found)
    accepted, false = outcomes["accepted"], outcomes["false"]
    assert accepted >= 4
    assert false >= 4


def _segment(low, high, *closed, **more):
    return {"x": X, "low": term_of(low), "high": term_of(high), "closed": closed, **more}


def _binder(op, low, high, body):
    return terms.binder(op, X, term_of(low), term_of(high), term_of(body))


def _terms(**texts):
    return {name: term_of(text) for name, text in texts.items()}


ALL_POSITIVE, SUM = term_of("all(a > 0)"), term_of("sum(a)")
SUM_OF_INDICES = term_of("sum(i for i in 1..n)")
RISING = {"start": "low", "value": sg.NONNEGATIVE, "slope": sg.POSITIVE}
EACH = {"totals": [SUM], "weights": [terms.ONE], "share": terms.ZERO, "signs": sg.POSITIVE}
OPEN_INFIMUM = _binder("infimum", "0", "1", "x")
# Each goal is false, and each step is all but right.
MISUSES = [
    *reorderings.MISUSES,
    *roots_and_ranges.MISUSES,
    ("split", goal_of("x != 0"), {"on": term_of("1/x"), "signs": sg.POSITIVE}),
    ("have", goal_of("x > 0"), {"term": X, "signs": sg.POSITIVE}),
    ("contradiction", goal_of("x > 1", "x > 0"), {"hypothesis": X}),
    ("replace", goal_of("x == 0", "x >= 0"), {"old": X, "new": terms.ZERO, "in_hypotheses": True}),
    ("instance", goal_of("x^2 >= x"), {"general": goal_of("n^2 >= n"), "values": {N: X}}),
    ("instance", goal_of("y^2 > 0"), {"general": goal_of("x^2 > 0", "y/x > 0"), "values": {X: Y}}),
    ("simplify", goal_of("sqrt(x^2) == x"), {}),
    ("simplify", goal_of("log(x^2) == 2*log(x)", "x != 0"), {}),
    ("product", goal_of("x*y > 0", "x > 0", "y >= 0"), {"factors": [X, Y], "signs": [sg.POSITIVE, sg.NONNEGATIVE]}),
    ("product", goal_of("x*y > 0", "x > 0"), {"factors": [X, Y], "signs": [sg.POSITIVE]}),
    ("addition", goal_of("x + y != 0", "x != 0", "y != 0"), {"parts": [X, Y], "signs": [sg.NONZERO, sg.NONZERO]}),
    ("compare", goal_of("x >= y", "x^2 >= y^2"), {"left": X, "right": Y, "through": "power", "power": 2}),
    ("compare", goal_of("x >= y", "x > 0", "y > 0"), {"left": X, "right": Y, "through": "power", "power": 0}),
    ("floor", goal_of("x > floor(x)"), {"of": X}),
    ("sturm", goal_of("(x - 1)^2 > 0"), {"x": X, **_terms(low="-inf", high="inf")}),
    ("sturm", goal_of("x > 0", "x >= 0"), {"x": X, **_terms(low="0", high="inf")}),
    ("z3", goal_of("sqrt(x) >= 0"), {}),
    ("z3", goal_of("x^2 >= x"), {}),
    ("monotone", goal_of("-1/x > 0", "x != 0"), _segment("-inf", "inf", **RISING)),
    ("monotone", goal_of("x > 0", "x >= 0"), _segment("0", "inf", "low", **RISING)),
    ("concave", goal_of("sqrt(x^2) >= 1", "x >= -1", "x <= 1"), _segment("-1", "1", "low", "high", strictly=False)),
    ("concave", goal_of("x*(1 - x) > 0", "x >= 0", "x <= 1"), _segment("0", "1", "low", "high", strictly=True)),
    ("critical", goal_of("sqrt(x^2) >= 1/2"), _segment("-inf", "inf")),
    *[
        ("critical", goal_of(corner, "x >= -1/2", "x <= 1/2"), _segment("-1/2", "1/2", "low", "high"))
        for corner in ("betainc(1/2, 1, x^2) >= 1/4", "betainc(1, 1/2, 1 - x^2) <= 3/4", "gammainc(1/2, x^2) >= 1/4")
    ],
    ("descent", goal_of("1/x >= 2/3", "x >= 1"), {"x": X, "low": terms.ONE}),
    ("approach", goal_of("y > 0", "y >= 0"), {"x": X, "term": X + Y}),
    ("approach", goal_of("y >= 0", "x + y >= 0"), {"x": X, "term": X + Y}),
    ("subdivide", goal_of("x < 3/4", "x >= 0", "x <= 1"), {"cuts": "a.", "bits": 64, "order": 2}),
    ("subdivide", goal_of("x^3 < 1/2", "x >= -1", "x <= 1"), {"cuts": ".", "bits": 64, "order": 2}),
    ("known", goal_of("digamma(x) < log(abs(x))", "x != 0"), _terms(of="digamma(x)")),
    (
        "known",
        goal_of("gammainc(1, x) <= gammainc(2, x + 1/8)", "x >= 0"),
        _terms(of="gammainc(1, x)"),
    ),
    (
        "known",
        goal_of("cases(y >= 0, gammainc(1, x + y), 0) >= gammainc(1, x)", "x >= 0"),
        _terms(of="gammainc(1, x)"),
    ),
    ("every", goal_of("all(a > 0)", "all(a[i] > 0 for i in 2..n)"), {}),
    ("exception", goal_of("n > 0", "all(a > 0)"), {"hypothesis": ALL_POSITIVE}),
    ("specialise", goal_of("a[1] > 0", "all(a > 0)"), _terms(index="1", low="1", high="n")),
    ("greatest", goal_of("max(a) >= a[0]", "n >= 1"), _terms(place="argmax(a)", index="0")),
    ("termwise", goal_of("sum(a) > 0", "all(a > 0)"), {**EACH, "apart": []}),
    ("termwise", goal_of("sum(a) >= 2*a[1]", "all(a > 0)", "n >= 2"), {**EACH, "apart": [terms.ONE, terms.ONE]}),
    ("termwise", goal_of("sum(a) + n >= 0", "all(a > 0)"), {**EACH, "share": terms.ONE, "apart": []}),
    ("peel", goal_of("sum(i for i in 1..n) == sum(i for i in 1..n - 1) + n"), {"total": SUM_OF_INDICES}),
    ("induction", goal_of("n < 3", "n >= 0", "n != 2"), {"n": N, "start": terms.ZERO}),
    ("bounded", Goal(context(), _binder("bounded", "-inf", "1", "x"), sg.POSITIVE), {"by": X}),
    ("infimum_above", Goal(context(), OPEN_INFIMUM, sg.POSITIVE), {"infimum": OPEN_INFIMUM, "bound": terms.ZERO}),
    (
        "infimum_below",
        Goal(context(), -OPEN_INFIMUM - 1, sg.NONNEGATIVE),
        {"infimum": OPEN_INFIMUM, **_terms(bound="-1", at="-1")},
    ),
]


@pytest.mark.parametrize(("rule", "target", "arguments"), MISUSES, ids=[rule for rule, _, _ in MISUSES])
def test_a_misuse_is_refused_or_rests_on_something_false(rule, target, arguments, rng):
    point = _counterexample(target, _points(rng, 400))
    assert point
    with suppress(Rejected):
        assert any(_is_refuted(premise, point) for premise in _all_premises(target, rule, arguments))


def test_every_rule_has_instances_and_a_misuse():
    tried = {*INSTANCES, *test_rules_about_means.INSTANCES, *test_chances.INSTANCES}
    misused = {rule for rule, _, _ in (*MISUSES, *test_chances.MISUSES.values())}
    misused |= {build(*parts)[0] for build, parts, _ in test_traps.MISUSES.values()}
    of_calculus = test_rules_of_calculus.INSTANCES.keys() & {own[0] for own in test_rules_of_calculus.MISUSES}
    tried |= test_rules_of_functions.INSTANCES.keys()
    misused |= {own[0] for own in test_rules_of_functions.MISUSES}
    tried |= test_rules_of_matrices.INSTANCES.keys()
    misused |= {own[0] for own in test_rules_of_matrices.MISUSES}
    assert tried | of_calculus == misused | of_calculus == RULES.keys()


@pytest.mark.parametrize("name", [name for name, entry in FUNCTIONS.items() if entry.directions])
def test_a_function_moves_in_the_directions_that_the_table_gives(name, rng):
    directions = FUNCTIONS[name].directions
    for _ in range(10):
        point = [arb(rng.uniform(0.1, 0.8)) for _ in directions]
        for place, direction in enumerate(directions):
            moved = [x + 0.125 * (own == place) for own, x in enumerate(point)]
            assert (OPERATIONS[name](*moved) - OPERATIONS[name](*point)) * direction > 0

"""The rules about all reals and about gradients, on a model with formulas for functions and tuples for codes."""

import random
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

import pytest

from lemmata import Claim
from lemmata.checks.kernel import mappings, outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Goal, context, goal
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.rules import Step, left_to_show, premises
from lemmata.checks.kernel.rules.quantifiers import unknown
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ONE, ZERO
from lemmata.numerics.formulas.parse import parse_formula

from .oracle import Undefined, fraction

RANGES = ["f: reals -> reals", "g: reals^d -> reals", "h: [0, 1] -> reals", "a, b, t in reals", "x, y in reals^d"]
CLAIM = Claim("a <= a", RANGES).meaning
# The model's quantifiers run over these. The conditions below change only there.
GRID = [Fraction(k, 2) for k in range(-4, 5)]
ENTRIES = [Fraction(k) for k in (-1, 0, 1)]
NEW = [*GRID, Fraction(1, 1000), Fraction(1, 3)]
# Each formula with its slope. Between two of the values that a test takes, the corner is no point's own.
FORMULAS = {
    "square": (lambda t: t * t, lambda t: 2 * t),
    "hill": (lambda t: t - t * t, lambda t: 1 - 2 * t),
    "line": (lambda t: 3 * t, lambda t: Fraction(3)),
    "corner": (lambda t: abs(t - Fraction(1, 4)), lambda t: Fraction(1 if t > 0.25 else -1)),
}


@cache
def _obligations():
    return Obligations(CLAIM)


def term_of(text):
    return _obligations().value(CLAIM.read(parse_formula(text))).finite


def code_of(text):
    return term_of(f"g({text})").args[0]


def goal_of(shows, *given):
    return goal(context((term_of(text), sg.POSITIVE) for text in ("d >= 1", *given)), term_of(shows), sg.POSITIVE)


def _sign(number):
    return sg.sign_of(number) if isinstance(number, Fraction) else sg.POSITIVE


def value(term, point):
    """A function of a vector is its formula summed over the entries. h is that formula only on [0, 1]."""
    op, data = term.op, term.data
    if op == "cases":
        return value(term.args[1 if _sign(value(term.args[0], point)) & data[0] else 2], point)
    if op in terms.BINDERS:
        return _over(term, point)
    args = [value(arg, point) for arg in term.args]
    if op in terms.OF_A_FUNCTION:
        formula, slope = FORMULAS[point[data[0]]]
        if op == "differentiable":
            return Fraction(point[data[0]] != "corner")
        if isinstance(args[0], tuple):
            return sum(map(formula, args[0])) if op == "call" else tuple(map(slope, args[0]))
        is_outside = data[0] == "h" and not 0 <= args[0] <= 1
        return Fraction(-100) if is_outside else (formula if op == "call" else slope)(args[0])
    if op in ("entry", "component"):
        entries, index = (point[data[0]], args[0]) if op == "entry" else args[:2]
        if op == "component" and not 1 <= index <= args[2]:
            raise Undefined
        return entries[int(index) - 1] if 1 <= index <= len(entries) else Fraction(0)
    if op == "+":
        return fraction(data[0]) + sum(_as_number(x) * fraction(weight) for x, weight in zip(args, data[1:]))
    if op == "*" and not any(x == 0 and power < 0 for x, power in zip(args, data)):
        return prod(x ** int(power) for x, power in zip(args, data))
    if op in ("number", "real", "integer"):
        return fraction(data[0]) if op == "number" else point[data[0]]
    raise Undefined


def _as_number(x):
    return sum(entry * 1000**place for place, entry in enumerate(x)) if isinstance(x, tuple) else x


def _over(term, point):
    name, body = f"#{term.args[2].height}", term.args[2]
    if term.op == "forall":
        sizes = mappings.sizes_of(*terms.opened(term))
        places = product(ENTRIES, repeat=int(value(sizes[0], point))) if sizes else GRID
    else:
        places = map(Fraction, range(int(value(term.args[0], point)), int(value(term.args[1], point)) + 1))
    found = [value(body, point | {name: place}) for place in places]
    return {"vector": tuple(found), "total": Fraction(sum(found))}.get(term.op, Fraction(all(x > 0 for x in found)))


def fails(target, point):
    with suppress(Undefined):
        if not all(_sign(value(term, point)) & signs for term, signs in target.context.facts.items()):
            return False
        with suppress(Undefined):
            return not _sign(value(target.term, point)) & target.signs
        return True
    return False


def _is_refuted(premise, point, moving):
    """With any values for the names that are new, or that the step gives values to."""
    symbols = {own for term in (premise.term, *premise.context.facts) for own in symbols_in(term)}
    free = sorted(own for own in symbols if own[0][0] != "#" and (own[0] not in point or own[0] in moving))
    options = {"entry": list(product(ENTRIES, repeat=int(point["d"]))), "call": FORMULAS}
    rows = product(
        *[options.get(kind, NEW) if kind != "integer" else [Fraction(1), Fraction(2)] for _, kind, _ in free]
    )
    return any(fails(premise, point | {own[0]: x for own, x in zip(free, row)}) for row in rows)


def _point(rng):
    d = rng.choice((1, 2))
    vectors = {name: tuple(rng.choices(ENTRIES, k=d)) for name in "xy"}
    numbers = {name: rng.choice(GRID[2:7]) for name in "abt"}
    return {"d": Fraction(d), **vectors, **numbers, **{name: rng.choice([*FORMULAS]) for name in "fgh"}}


def _is_caught(rule, target, arguments, point):
    old = {own[0] for term in (target.term, *target.context.facts) for own in symbols_in(term)}
    new = {arguments.get("name"), arguments.get("t", ZERO).data[0]} - old
    valued = {key.data[0] for key in arguments["at"]} if rule == "recall" else ()
    try:
        main, side = premises(Step(target, rule, arguments))
    except Rejected:
        return True
    general = arguments.get("general")
    return any(_is_refuted(own, point, valued if own is general else new) for own in (*main, *side))


CONDITIONS = (
    *("all(f(z) >= f(a) for z in reals)", "all(z*a <= b for z in [0, 1])", "all(z > a for z in (b, inf))"),
    *("all(g(z) >= g(y) for z in reals^d)", "all(dot(z, x) >= 0 for z in [0, 1]^d)", "increasing(f)"),
)
RELATIONS = ("f(a) <= f(b)", "a <= b", "g(x) >= g(y)", "a*t <= b", "sum(x) >= 0", "f(b) >= 0", "b > a", "a < 0")
LINES = {"f": ("a", "b"), "g": ("x", "y"), "h": ("a", "b")}


def _new_point(rng, truth):
    return {"name": rng.choice("zzzax"), "sizes": mappings.sizes_of(*terms.opened(truth))}


def _arbitrary(rng):
    target = goal_of(rng.choice(CONDITIONS), *rng.sample(RELATIONS, 1))
    return target, _new_point(rng, target.term)


def _witness(rng):
    text = rng.choice(CONDITIONS)
    target = goal_of(rng.choice(RELATIONS), rng.choice(("not ", "not ", "")) + text)
    return target, {"hypothesis": term_of(text), **_new_point(rng, term_of(text))}


def _instantiate(rng):
    text = rng.choice(CONDITIONS)
    options = [code_of(own) for own in ("x", "y", "-x")] if "^d" in text else [*map(term_of, ("a", "b", "t", "-b"))]
    target = goal_of(rng.choice(RELATIONS), rng.choice(("not ", "", "", "")) + text)
    return target, {"hypothesis": term_of(text), "at": rng.sample(options, rng.choice((1, 2)))}


def _entrywise(rng):
    left, right = map(code_of, rng.sample(("x", "y", "a*x", "x*y", "x^3", "[x[1] for i in 1..d]"), 2))
    return Goal(goal_of("a < b", rng.choice(RELATIONS)).context, left - right, sg.NULL), {"left": left, "right": right}


def _line(rng, **more):
    name = rng.choice("fgh")
    points = [(code_of if name == "g" else term_of)(own) for own in rng.sample(LINES[name], 2)]
    function = term_of(f"differentiable({name})")
    return {"function": function, "start": points[0], "end": points[1], "t": terms.variable(rng.choice("ssst")), **more}


def _about_slopes(rng):
    shows = ("grad(f, a)*(b - a) >= 0", "dot(grad(g, x), y - x) >= 0", "grad(h, a) >= 0", "h(a) <= h(b)", *RELATIONS)
    return goal_of(rng.choice(shows), *rng.sample(RELATIONS, rng.choice((0, 1))))


def _small(rng):
    return term_of(rng.choice(("0", "1", "-1", "a", "1/b")))


def _recall(rng):
    general = goal_of(*rng.sample(("a^2 >= a", "a >= 1", "f(a) >= 0", "f(b) >= 1", "a/b >= 0", "b > 0"), 2))
    at = {term_of(rng.choice("ab")): term_of(rng.choice(("b", "-a", "t")))}
    at |= {term_of("f(t)"): term_of("h(t)")} if rng.random() < 0.3 else {}
    return goal_of(rng.choice(RELATIONS), "0 <= a <= 1 and 0 <= b <= 1 and 0 <= t <= 1"), {"general": general, "at": at}


INSTANCES = {
    "arbitrary": _arbitrary,
    "witness": _witness,
    "instantiate": _instantiate,
    "entrywise": _entrywise,
    "mean_value": lambda rng: (_about_slopes(rng), _line(rng, bend=_small(rng))),
    "tangent": lambda rng: (_about_slopes(rng), _line(rng, **{key: _small(rng) for key in ("weight", "rate", "bend")})),
    "recall": _recall,
}


@pytest.mark.parametrize("rule", INSTANCES)
def test_where_a_goal_fails_so_does_a_premise(rule):
    rng, applied = random.Random(rule), 0
    for _ in range(60):
        target, arguments = INSTANCES[rule](rng)
        with suppress(Rejected):
            premises(Step(target, rule, arguments))
            for point in [point for point in (_point(rng) for _ in range(3)) if fails(target, point)]:
                applied += 1
                assert _is_caught(rule, target, arguments, point), (target, arguments, point)
    assert applied >= 5


def _misuses():
    a, b, s, t = [terms.variable(name) for name in "abst"]
    x, y, below = code_of("x"), code_of("y"), term_of("all(z <= a for z in reals)")
    of_f, of_h = [{"function": term_of(f"differentiable({name})"), "start": a, "end": b, "t": s} for name in "fh"]
    flat = {"weight": ONE, "rate": ZERO, "bend": ZERO}
    return [
        ("arbitrary", goal_of("all(z <= a for z in reals)"), {"name": "a", "sizes": []}),
        ("arbitrary", goal_of("all(dot(z, x) >= 0 for z in reals^d)"), {"name": "x", "sizes": [term_of("d")]}),
        ("arbitrary", goal_of("all(z <= a for z in reals)"), {"name": "z", "sizes": [ZERO]}),
        ("witness", goal_of("b > a", "any(z > a for z in reals)"), {"hypothesis": below, "name": "b", "sizes": []}),
        ("instantiate", goal_of("b <= a", "any(z > a for z in reals)"), {"hypothesis": below, "at": [b]}),
        (
            "instantiate",
            goal_of("b > 0", "all(z > 0 for z in (0, 1])"),
            {"hypothesis": term_of("all(z > 0 for z in (0, 1])"), "at": [b]},
        ),
        ("entrywise", Goal(goal_of("a < b", "x[1] == y[1]").context, x - y, sg.NULL), {"left": x, "right": y}),
        ("mean_value", goal_of("t < 1", "differentiable(f)", "t >= 1"), {**of_f, "t": t, "bend": ZERO}),
        ("mean_value", goal_of("f(a) != f(b)", "a == 0", "b == 1/2"), {**of_f, "bend": ZERO}),
        ("mean_value", goal_of("h(b) > -50", "differentiable(h)", "a == 0"), {**of_h, "bend": ZERO}),
        ("tangent", goal_of("grad(f, a)*(b - a) >= 0", "differentiable(f)", "f(b) >= f(a)"), of_f | flat),
        (
            "tangent",
            goal_of("grad(h, a) >= 0", "differentiable(h)", "a == 1", "b == 2"),
            of_h | flat | {"weight": -ONE},
        ),
        ("recall", goal_of("a >= 1"), {"general": goal_of("b >= 1", "b >= 2"), "at": {b: a}}),
        (
            "recall",
            goal_of("grad(f, a) >= 0", "f(0) == 0"),
            {"general": goal_of("grad(f, a) >= 0", "differentiable(f)", "increasing(f)"), "at": {term_of("f(t)"): t}},
        ),
    ]


MISUSES = _misuses()


@pytest.mark.parametrize(("rule", "target", "arguments"), MISUSES, ids=[own[0] for own in MISUSES])
def test_a_misuse_is_refused_or_rests_on_something_false(rule, target, arguments):
    rng = random.Random(1)
    points = (_point(rng) | {"b": rng.choice(GRID)} for _ in range(3000))
    assert _is_caught(rule, target, arguments, next(point for point in points if fails(target, point)))


def test_the_normal_form_keeps_the_value_of_a_call():
    rng, where = random.Random(2), context([(term_of("d"), sg.POSITIVE)])
    for text in ("g(t*x + (1 - t)*y) - g(y + t*(x - y))", "f((a^2 - 1)/(a^2 + 1)) - f(1 - 2/(a^2 + 1))"):
        assert normal(where, term_of(text)) is ZERO
    for text in ("g(x*(y + a)) - g(y)", "dot(grad(g, x - grad(g, y)), x)", "f(a*(b + f(t))) - f(a)"):
        for point in (_point(rng) for _ in range(10)):
            assert value(normal(where, term_of(text)), point) == value(term_of(text), point)


@pytest.mark.parametrize(
    ("rule", "arguments"),
    [
        ("monotone", {"start": "low", "value": sg.NULL, "slope": sg.NULL}),
        ("concave", {"strictly": False}),
        ("critical", {}),
    ],
)
def test_calculus_does_not_see_through_a_function(rule, arguments):
    segment = {"x": term_of("a"), "low": ZERO, "high": ONE, "closed": ["low", "high"]}
    with pytest.raises(Rejected):
        premises(Step(goal_of("f(a) >= f(0)", "0 <= a <= 1"), rule, segment | arguments))
    assert not terms.is_constant(term_of("f(0)"))


def test_a_null_set_for_each_real_is_no_null_set():
    """X differs from each number almost surely, and surely equals some number."""
    x, z = terms.variable("~X"), terms.variable("z")
    no_atoms = mappings.forall(
        z, terms.cases(outcomes.mean(terms.cases(x - z, sg.NULL, ONE, ZERO)), sg.NULL, ONE, ZERO)
    )
    differs = mappings.forall(z, terms.cases(x - z, sg.NONZERO, ONE, ZERO))
    target = goal(context([(no_atoms, sg.POSITIVE)]), differs, sg.POSITIVE)
    (each,), _ = premises(Step(target, "arbitrary", {"name": "w", "sizes": []}))
    assert not each.uses_law
    for rule, arguments in (
        ("instantiate", {"hypothesis": no_atoms, "at": [x]}),
        ("arbitrary", {"name": "~W", "sizes": []}),
        ("mean_value", {"function": term_of("differentiable(f)"), "start": x, "end": ZERO, "t": z, "bend": ZERO}),
    ):
        with pytest.raises(Rejected):
            premises(Step(target, rule, arguments))


@pytest.mark.parametrize(
    ("given", "formula", "is_met"),
    [
        ("differentiable(f) and grad(f, 1) == 2 and f(3) == 9", "t^2", True),
        ("differentiable(f) and grad(f, 1) == 1", "t^2", False),
        ("differentiable(f)", "abs(t)", False),
        ("f(1) == 0", "log(t)", False),
        ("f(1) == a", "a", False),
    ],
)
def test_a_point_gives_a_function_that_meets_the_hypotheses(given, formula, is_met):
    read = Obligations(Claim("a <= a", [RANGES[0], "a in reals"], given=given).meaning)
    left = [ZERO]
    with suppress(Rejected):
        point = {term_of("a"): ZERO, term_of("f(t)"): term_of(formula)}
        left = [own for needed in read.inhabited(point) for own in left_to_show(needed)]
    assert (not left) is is_met


def test_an_array_takes_a_value_only_at_integers():
    """No entry of an array of integers is 1/2, though i is 1/2 at that subscript."""
    i, half = terms.variable("i", integer=True), terms.number(terms.HALF)
    general = goal(context(), terms.entry("n", [half], integer=True) - half, sg.NONZERO)
    with pytest.raises(Rejected, match="must be an integer"):
        premises(Step(goal_of("a < a"), "recall", {"general": general, "at": {terms.entry("n", [i], True): i}}))


@pytest.mark.parametrize("all_finite", [False, True])
def test_a_range_that_holds_an_infinity_is_not_read_as_one_of_reals(all_finite):
    read = Obligations(Claim("all(z*p[1] < inf for z in [0, inf])", "p in simplex(2)").meaning, all_finite=all_finite)
    with pytest.raises(Rejected, match="may be infinite"):
        read.all_goals()


def test_a_function_gives_no_vector_without_entries():
    read = Obligations(Claim("sum(f(0)) == sum(f(0))", ["n in 1..3", "f: reals -> reals^(n - 1)"]).meaning)
    assert any(map(left_to_show, read.well_posed))


def test_an_array_is_the_code_of_its_entries():
    assert unknown("x", [term_of("d")]) is code_of("x")

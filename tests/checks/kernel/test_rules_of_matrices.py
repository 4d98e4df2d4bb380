"""The rules about matrices, and the kernel's reading of det, inv and psd, against a model in fractions."""

import random
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

import numpy as np
import pytest

from lemmata import Claim
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Goal, context, goal
from lemmata.checks.kernel.obligations import Obligations, at_point
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.support import Rejected
from lemmata.numerics.formulas.parse import parse_formula
from tests.numerics.core.model import UNDEFINED, Model, filled

from .oracle import Undefined, fraction

D = terms.variable("d", integer=True)
_SMALL, _WIDE = [*map(Fraction, (-1, 0, 1))], [*map(Fraction, range(-2, 3))]
_MODEL = Model({}, extended=False)


@cache
def read(text, size="d"):
    claim = Claim("0 <= 1", [f"A in reals^({size}, {size})", f"random M in reals^({size}, {size})"])
    return Obligations(claim.meaning).value(claim.meaning.read(parse_formula(text)))


def term_of(text):
    return read(text).finite


def code_of(matrix):
    return term_of(f"det({matrix})").args[0]


def goal_of(shows, *given):
    return goal(context((term_of(text), sg.POSITIVE) for text in ("d >= 1", *given)), term_of(shows), sg.POSITIVE)


def value(term, point):
    """A code is the list that it codes."""
    op, data = term.op, term.data
    if op == "cases":
        return value(term.args[1 if sg.sign_of(value(term.args[0], point)) & data[0] else 2], point)
    if op in terms.BINDERS:
        places = map(list, product(_WIDE, repeat=int(point["d"]))) if op == "forall" else _range(term, point)
        found = [value(term.args[2], point | {f"#{term.args[2].height}": place}) for place in places]
        return found if op == "vector" else sum(found) if op == "total" else Fraction(all(x > 0 for x in found))
    args = [value(arg, point) for arg in term.args]
    match op:
        case "entry":
            return np.array(point[data[0]], dtype=object)[tuple(int(index) - 1 for index in args)]
        case "component":
            return args[0][int(args[1]) - 1]
        case "det":
            return _MODEL.call("det", args[0])
        case "inverse":
            return _MODEL.call("inv", args[0]) if _MODEL.call("det", args[0]) else filled([len(args[0])] * 2, 0)
        case "+" | "number":
            return fraction(data[0]) + sum(x * fraction(weight) for x, weight in zip(args, data[1:]))
        case "*" if all(x or power > 0 for x, power in zip(args, data)):
            return prod(x ** int(power) for x, power in zip(args, data))
        case "integer" | "real":
            return point[data[0]]
    raise Undefined


def _range(term, point):
    return map(Fraction, range(int(value(term.args[0], point)), int(value(term.args[1], point)) + 1))


def fails(target, point):
    is_inside = all(sg.sign_of(value(term, point)) & signs for term, signs in target.context.facts.items())
    return is_inside and not sg.sign_of(value(target.term, point)) & target.signs


def _is_refuted(premise, point):
    """With any small values for an array that is new."""
    symbols = {own for term in (premise.term, *premise.context.facts) for own in symbols_in(term)}
    d = int(point["d"])
    for name, _, rank in [own for own in symbols if own[1] == "entry" and own[0] not in point]:
        arrays = (np.reshape(own, (d,) * rank) for own in product(_WIDE if rank == 1 else _SMALL, repeat=d**rank))
        return any(fails(premise, point | {name: array}) for array in arrays)
    return fails(premise, point)


def _point(rng, d=None):
    """A semidefinite matrix among these has a factor with entries −1, 0 and 1."""
    d = d or rng.choice((1, 2, 2))
    matrix = np.reshape(rng.choices(_SMALL, k=d * d), (d, d))
    return {"d": Fraction(d), "A": (matrix.T @ matrix if rng.random() < 0.4 else matrix).tolist()}


def _inverse(rng):
    matrix = rng.choice(("A", "transpose(A)", "A + identity(d)"))
    shows = rng.choice(("trace(A @ inv({0})) == d", "inv({0})[1, 1] > 0", "sum(inv({0})*({0})) == d")).format(matrix)
    given = [f"det({rng.choice((matrix, 'A'))}) != 0"] * (rng.random() < 0.8)
    return goal_of(shows, *given), {"of": terms.opaque("inverse", [code_of(matrix), D])}


def _regular(rng):
    shows = f"det({rng.choice(('A', 'transpose(A)', 'A @ A'))}) {rng.choice(('!=', '!=', '>'))} 0"
    return goal_of(shows, *rng.sample(("psd(A)", "trace(A) != 0", "d == 1"), 1)), {"name": rng.choice("vvvA")}


def _gram(rng):
    shows = rng.choice(("trace(A) > 0", "sum(A) >= trace(A)", "A[1, d] >= 0"))
    given = rng.sample(("psd(A)", "psd(A)", "psd(-A)", "trace(A) >= 0"), 1)
    return goal_of(shows, *given), {"matrix": code_of(rng.choice(("A", "A", "-A"))), "size": D, "name": "R"}


INSTANCES = {"inverse": _inverse, "regular": _regular, "gram": _gram}
_OF_A = {"matrix": code_of("A"), "size": D}
MISUSES = [
    ("inverse", goal_of("trace(A @ inv(A)) == d"), {"of": terms.opaque("inverse", [code_of("A"), D])}),
    ("regular", goal_of("det(A) != 0", "trace(A) > 0"), {"name": "v"}),
    ("regular", goal_of("det(A) > 0", "det(A) != 0"), {"name": "v"}),
    ("gram", goal_of("trace(A) >= 0"), {**_OF_A, "name": "R"}),
    ("gram", goal_of("trace(A) <= d", "psd(A)"), {**_OF_A, "name": "A"}),
]


def _rests_on_something_false(rule, target, arguments, point):
    main, side = premises(Step(target, rule, arguments))
    return any(_is_refuted(premise, point) for premise in (*side, *main))


@pytest.mark.parametrize("rule", INSTANCES)
def test_a_goal_that_fails_has_a_premise_that_fails(rule):
    rng, tried = random.Random(rule), 0
    for _ in range(40):
        (target, arguments), point = INSTANCES[rule](rng), _point(rng)
        with suppress(Rejected):
            if fails(target, point):
                assert _rests_on_something_false(rule, target, arguments, point)
                tried += 1
    assert tried >= 3


@pytest.mark.parametrize(("rule", "target", "arguments"), MISUSES, ids=[own[0] for own in MISUSES])
def test_a_misuse_is_refused_or_rests_on_something_false(rule, target, arguments):
    rng = random.Random(0)
    point = next(own for own in (_point(rng) for _ in range(200)) if fails(target, own))
    with suppress(Rejected):
        assert _rests_on_something_false(rule, target, arguments, point)


def test_a_random_matrix_has_no_fixed_factor_or_null_vector():
    with pytest.raises(Rejected, match="may be random"):
        premises(Step(goal_of("trace(M) >= 0", "psd(M)"), "gram", {"matrix": code_of("M"), "size": D, "name": "R"}))
    with pytest.raises(Rejected, match="may be random"):
        premises(Step(Goal(context(), term_of("det(M)"), sg.NONZERO), "regular", {"name": "v"}))


@pytest.mark.parametrize("name", ["det", "inv", "psd"])
def test_each_reading_agrees_with_the_model(name):
    """At a fixed size, at any size, and at any size that then becomes a number."""
    rng = random.Random(name)
    for d in (1, 2, 2, 2, 2, 2, 3, 3):
        point = _point(rng, d)
        wanted, written = _MODEL.call(name, point["A"]), f"{name}(A)" + "[1, len(A)]" * (name == "inv")
        wanted = wanted[0][-1] if name == "inv" else wanted
        any_size = read(written)
        at_d = any_size._replace(finite=at_point({D: terms.number(d)}, any_size.finite))
        for found in [read(written, d), *[any_size, at_d] * (d < 3 or name != "psd")]:
            is_defined = all(value(need, point) for need in found.needs)
            assert (value(found.finite, point) if is_defined else UNDEFINED) == wanted

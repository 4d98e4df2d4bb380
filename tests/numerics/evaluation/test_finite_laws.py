"""Means, conditioning and independence, against plain Python on fractions."""

import math
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from flint import fmpq

from lemmata.numerics.core.statement import Wording, elaborated
from lemmata.numerics.evaluation.certified import Certified, single
from lemmata.numerics.evaluation.floats import Floats
from lemmata.numerics.evaluation.iid_rows import IidRows, ignores_order, tallies
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.laws import ExactLaw, FloatLaws
from lemmata.numerics.evaluation.packed import measured
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.exact import terms
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.theorems.library import library

READ = elaborated(Wording("", ("random X in [-9, 9]^3 integer",)), library()).read
ROWS = elaborated(Wording("", ("random X in reals^n", "c in reals^n")), library()).read
HALF, THIRD = Fraction(1, 2), Fraction(1, 3)


def _rationals(numbers):
    return np.frompyfunc(lambda x: terms.rational(Fraction(x)), 1, 1)(np.array(numbers, dtype=object))


def exactly(formula, law, read=READ):
    """A law maps each value of X to its probability. The result has an entry for each outcome."""
    values = {"X": Value(_rationals(list(law))[None, :, None]), "n": Value(single(fmpq(3)))}
    value = Interpreter(Certified(False), values, law=ExactLaw(_rationals(list(law.values()))))
    entries = np.broadcast_to(value(read(parse_formula(formula))).data[0, :, 0], len(law))
    return [terms.fraction(x) if type(x) is fmpq else x for x in entries]


def in_floats(formula, law):
    values = {"X": Value(measured(np.array(list(law), dtype=float))[None, :, None])}
    value = Interpreter(Floats(False), values, law=FloatLaws(np.array([list(law.values())], dtype=float), 1))
    return np.broadcast_to(value(READ(parse_formula(formula))).data.real[0, :, 0], len(law)).tolist()


def mean(law, function, given=lambda x: 0, at=None):
    alike = [x for x in law if at is None or given(x) == given(at)]
    return sum(law[x] * function(x) for x in alike) / sum(law[x] for x in alike)


def random_law(seed):
    rng = random.Random(seed)
    weights = {x: rng.randint(1, 4) for x in rng.sample(list(product((-1, 0, 2), repeat=3)), rng.randint(1, 12))}
    return {x: Fraction(weight, sum(weights.values())) for x, weight in weights.items()}


def chain(first, step):
    """The law of three values, each of which is drawn in view of those before it."""
    law = {(x,): p for x, p in first.items()}
    for _ in range(2):
        law = {(*past, x): p * q for past, p in law.items() for x, q in step(past).items()}
    return law


PLAIN = {
    "E(X[1]*X[2])": lambda law, at: mean(law, lambda x: x[0] * x[1]),
    "P(sum(X) > 0 | X[2])": lambda law, at: mean(law, lambda x: sum(x) > 0, lambda x: x[1], at),
    "Var(X[3] | X[1..2])": lambda law, at: (
        mean(law, lambda x: x[2] ** 2, lambda x: x[:2], at) - mean(law, lambda x: x[2], lambda x: x[:2], at) ** 2
    ),
    "E(E(X[1] | X[2])^2 | X[3])": lambda law, at: mean(
        law, lambda y: mean(law, lambda x: x[0], lambda x: x[1], y) ** 2, lambda x: x[2], at
    ),
    "sum(i*E(X[i] | X[1..i - 1]) for i in 1..3)": lambda law, at: sum(
        (i + 1) * mean(law, lambda x, i=i: x[i], lambda x, i=i: x[:i], at) for i in range(3)
    ),
    "E(X | X[1], X[3])[2]": lambda law, at: mean(law, lambda x: x[1], lambda x: x[::2], at),
    "E(X[1] | X[7..5])": lambda law, at: mean(law, lambda x: x[0]),
    "E(cases(X[1] != 0, 1/X[1], 0))": lambda law, at: mean(law, lambda x: x[0] and Fraction(1, x[0])),
}


@pytest.mark.parametrize("formula", PLAIN)
def test_means_agree_with_plain_sums(formula):
    for law in map(random_law, range(10)):
        expected = [PLAIN[formula](law, at) for at in law]
        assert exactly(formula, law) == expected
        assert in_floats(formula, law) == pytest.approx(expected, abs=1e-12)


def test_entropy_agrees_with_a_plain_sum():
    for law in map(random_law, range(10)):
        chances = {at: mean(law, lambda x, at=at: x[0] == at[0], lambda x: x[1], at) for at in law}
        expected = -sum(law[at] * math.log(chances[at]) for at in law)
        assert in_floats("H(X[1] | X[2])", law)[0] == pytest.approx(expected, abs=1e-12)


COIN = {0: THIRD, 1: 2 * THIRD}
IID = chain(COIN, lambda past: COIN)
UNLIKE = chain({0: HALF, 1: HALF}, lambda past: COIN)
MARKOV = chain(COIN, lambda past: {past[-1]: 2 * THIRD, 1 - past[-1]: THIRD})
PARITY = {(a, b, a ^ b): HALF**2 for a in (0, 1) for b in (0, 1)}
NEARLY = IID | {(0, 0, 0): IID[0, 0, 0] + HALF**80, (1, 1, 1): IID[1, 1, 1] - HALF**80}


@pytest.mark.parametrize(
    ("formula", "holds_for"),
    [
        ("iid(X)", [IID]),
        ("independent(X)", [IID, UNLIKE]),
        ("iid(X[2..3])", [IID, UNLIKE, PARITY]),
        ("independent(X[1], X[3])", [IID, UNLIKE, PARITY]),
        ("independent(X[1], X[3] | X[2])", [IID, UNLIKE, MARKOV]),
        ("independent(X[1], X[2]; X[3])", [IID, UNLIKE]),
        ("iid(X[2..3] | X[1])", [IID, UNLIKE]),
        ("iid(X[3..2])", [IID, UNLIKE, MARKOV, PARITY, NEARLY]),
    ],
)
def test_independence_is_decided_exactly(formula, holds_for):
    for law in (IID, UNLIKE, MARKOV, PARITY, NEARLY):
        assert exactly(formula, law)[0] == (law in holds_for)
        assert law is NEARLY or in_floats(formula, law)[0] == (law in holds_for)


@pytest.mark.parametrize(
    "formula", ["E(1/X[1])", "E(cases(X[1] > 0, inf, 0))", "E(X[1] | X[0..1])", "E(X[1] | X[4])", "E(X[1] | X[3/2])"]
)
def test_what_has_no_value(formula):
    assert isinstance(exactly(formula, IID)[0], terms.Undefined)
    assert math.isnan(in_floats(formula, IID)[0])


def test_conditioning_joins_equal_values_that_are_written_differently():
    root = terms.power(fmpq(2), terms.HALF)
    column = [terms.multiply(fmpq(2), root), terms.power(fmpq(8), terms.HALF), root]
    rows = np.array([[x, fmpq(place), fmpq(0)] for place, x in enumerate(column)], dtype=object)
    value = Interpreter(Certified(False), {"X": Value(rows[None, :, None])}, law=ExactLaw(_rationals([THIRD] * 3)))
    assert value(READ(parse_formula("E(X[2] | X[1])"))).data.ravel().tolist() == [terms.HALF, terms.HALF, 2]


@pytest.mark.parametrize(
    "formula",
    [
        "P(sum(X)/n - E(X[1]) >= 1/3)",
        "Var(max(X)) + E(prod(1 + X[i]^2 for i in 1..n))",
        "sum(i*E(X[i]^2 | X[1..i - 1]) for i in 1..n)",
        "E(sum(X - E(X))^2)",
    ],
)
def test_tallies_agree_with_all_the_sequences(formula):
    row, expr = {-1: HALF, 0: THIRD, 2: HALF * THIRD}, ROWS(parse_formula(formula))
    values = {"X": Value(_rationals(list(row))[tallies(3, 3).choices][None, :, None]), "n": Value(single(fmpq(3)))}
    value = Interpreter(Certified(False), values, law=IidRows.exact(_rationals(list(row.values())), 3))
    assert ignores_order([], [expr])
    assert {terms.fraction(value(expr).data.item())} == set(exactly(formula, chain(row, lambda past: row), ROWS))


@pytest.mark.parametrize(
    "formula",
    [
        "E(X[1]*X[2])",
        "E(X[1]*sum(X))",
        "E(sum(c*X)^2)",
        "E(sum(i*X[i] for i in 1..n)^2)",
        "E(sum(X[i] for i in 2..n)^2)",
        "E(sum(X[n + 1 - i]*X[i] for i in 1..n))",
        "E(argmax(X))",
        "E(E(X[1] | X[1..1])^2)",
        "E(E(sum(X) | X[1])^2)",
    ],
)
def test_tallies_refuse_what_reads_the_order(formula):
    assert not ignores_order([], [ROWS(parse_formula(formula))])

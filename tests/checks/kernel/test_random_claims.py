"""The kernel's reading of random formulas, and its verdicts on random claims, against the certified interpreter."""

import random
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
from flint import fmpq

from lemmata import Claim, load_claims
from lemmata.checks.benchmarks.prover import CLAIMS
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.vectors import scalar
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.numerics.evaluation.certified import Certified
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.exact import terms as exact
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Relation

from .oracle import SPECIAL, Undefined, Unsure, close, mp, sign, value
from .searching import certificate_of

NUMBERS = ("x", "x", "x", "y", "n", "0", "1", "2", "(1/2)", "(-1)")
OPERATIONS = (
    *("({s} + {s})", "({s} - {s})", "({s}*{s})", "({s}/{s})") * 2,
    *(
        "({s})^2",
        "({s})^n",
        "({s})^({s})",
        "({s})^(-1)",
        "({s})^0",
        "({s})^(-1/2)",
        "sqrt({s})",
        "log({s})",
        "exp({s})",
    ),
    *("abs({s})", "min({s}, {s})", "max({s}, {s}, {s})", "xlogy({s}, {s})", "cases({c}, {s}, {s})", "indicator({c})"),
)
RARER = (
    *[f"{name}({{s}})" for name in ("floor", "ceil", "sin", "cos", "tan", "atan", "tanh", "sinh", "erf", "lgamma")],
    *("lambertw({s})", "lambertw({s}, -1)", "binomial({s}, 2)", "binomial({s}, {s})", "factorial(n)", "inf", "(-inf)"),
)
REDUCTIONS = (
    *[f"{name}({{v}})" for name in ("sum", "sum", "prod", "max", "min", "argmax", "argmin", "len")],
    *[f"{name}({{s}} for i in {{k}}..{{k}})" for name in ("sum", "sum", "prod", "max", "argmin")],
    *("({v})[{k}]", "({v})[{k}]", "sum({s} for i in 1..K if {c})", "sum({s} for n in 1..K for i in 1..n)"),
    *("[{s}, {s}][{k}]", "sum(outer({v}, {v})[{k}])", "sum(sum({v} for i in 1..n))", "indicator(is_distribution({v}))"),
)
DIVERGENCES = (
    *[f"{name}({{l}}, {{l}})" for name in ("kl", "kl", "chi2", "tv", "js", "hellinger2")],
    *("entropy({l})", "renyi({s}, {l}, {l})", "renyi(inf, {l}, {l})", "inf"),
)
VECTORS = (
    *("({v} + {v})", "({v}*{v})", "({v}/{v})", "({v} - {s})", "log({v})", "exp({v})", "abs({v})", "({v})^({s})"),
    *(
        "[{s} for i in 1..K]",
        "[{s} for i in 0..K - 1]",
        "cases({v} > {s}, {v}, {s})",
        "cases({c}, {v}, {v})",
        "max({v}, {s})",
    ),
)
CONDITIONS = (*[f"{{s}} {operator} {{s}}" for operator in ("<", "<=", "==", "!=", ">", ">=")], "{s} < {s} <= {s}")
CONNECTIVES = ("({c} and {c})", "({c} or {c})", "(not ({c}))")
KINDS = {
    "numbers": [],
    "extended reals": ["p, q in simplex(2)"],
    "recurrences": [],
    "arrays": ["p, q in [0, 1]^K"],
    "distributions": ["p, q in simplex(K)"],
}


@pytest.fixture
def rng():
    return random.Random(1)


def _formula(rng, kind, slot, depth, bound=False):
    """The slots are s, a number; c, a condition; v, a vector; l, a law; and k, an integer."""
    arrays, laws = kind in ("arrays", "distributions"), "simplex" in "".join(KINDS[kind])
    options = {
        "s": (*OPERATIONS, *rng.sample(RARER, 5), *REDUCTIONS * (2 * arrays), *DIVERGENCES * laws),
        "c": (*CONDITIONS, *CONNECTIVES, *("all({v} >= {s})", "any({v} > {s})") * arrays),
        "v": VECTORS,
    }
    leaves = {
        "s": (
            *NUMBERS,
            *("w[n]", "w[n + 1]", "w[2]", "sum(w[i] for i in 1..n)") * (2 * (kind == "recurrences")),
            *("p[1]", "q[1]", "(1/p[1])", "log(q[1])") * laws,
            *("i", "p[i]") * (3 * bound),
        ),
        "c": CONDITIONS,
        "v": ("p", "q"),
        "l": ("p", "q", "p", "q", "softmax(p)" if arrays else "bernoulli(x)"),
        "k": ("1", "1", "2", "0", "K", "K", "n", "K + 1"),
    }
    first, *parts = rng.choice(options[slot] if depth > 0 and slot in options else leaves[slot]).split("{")
    inside = bound or any(" for i " in part for part in parts)
    return first + "".join(
        _formula(rng, kind, part[0], depth - rng.choice((1, 1, 2)), inside and part[0] != "k") + part[2:]
        for part in parts
    )


def _lines(rng, kind):
    if kind != "recurrences":
        return []
    first, later = _formula(rng, "numbers", "s", 0), _formula(rng, "numbers", "s", 1)
    earlier = rng.choice(("w[t]", "w[t]", "w[t]", "t", "w[1]", "w[t - 1]", "w[t + 1]", "sum(w[s] for s in 1..t)"))
    return [f"w[{rng.choice('011')}] = {first}", f"w[t+1] = {earlier} {rng.choice('+*/')} {later}"]


def _point(rng, kind):
    size = 2 if kind == "extended reals" else rng.randint(1, 3)

    def vector():
        weights = [rng.choice((0, 0, 1, 1, 2)) for _ in range(size)]
        weights[rng.randrange(size)] += not any(weights)
        return [Fraction(weight, 2 if kind == "arrays" else sum(weights)) for weight in weights]

    x, y = [rng.choice(SPECIAL[: rng.choice((3, 5, 12))]) for _ in range(2)]
    return {"x": x, "y": y, "n": Fraction(rng.randint(-1, 3)), "K": Fraction(size), "p": vector(), "q": vector()}


def _interpreted(claim, text, point):
    """Of a formula, or a condition on every entry."""

    def data(own):
        rationals = np.frompyfunc(lambda x: fmpq(x.numerator, x.denominator), 1, 1)
        return Value(rationals(np.array([[[own]]], dtype=object)))

    values = {name: data(own) for name, own in point.items() if name in claim.meaning.scope.variables}
    found = exact.Unknown("too much work")
    with METER.trying(100_000):
        try:
            found = Interpreter(Certified(claim.meaning.extended), values)(
                claim.meaning.read(parse_formula(text))
            ).data.item()
        except InputError as error:
            found = exact.Undefined(str(error))
    return found


def _for_the_oracle(point):
    def entries(own):
        return lambda i: own[int(i) - 1] if 1 <= i <= len(own) else Fraction(-7)

    return {name: entries(own) if isinstance(own, list) else own for name, own in point.items()}


def _is_true(truth, point):
    return sign(value(truth, point)) == sg.POSITIVE


def test_a_formula_whose_needs_are_met_has_the_interpreters_value(rng):
    finite = infinite = 0
    for kind in ["numbers", "extended reals", "arrays", "distributions"] * 90:
        text = _formula(rng, kind, "s", rng.randint(1, 3))
        claim, read = None, None
        with suppress(InputError, Rejected), deep_recursion(), METER.trying(15_000):
            claim = Claim(f"{text} == 0", ["x, y in reals", "n in (-inf, inf) integer", *KINDS[kind]])
            reader = Obligations(claim.meaning)._read
            read = scalar(reader(claim.meaning.read(parse_formula(text))))
        # What an array inside a sum needs is asked at every integer, and no one point can show that.
        if read and any(x.data[0].startswith("%") for need in reader.everywhere for x in need.free):
            continue
        for point in [_point(rng, kind) for _ in range(4)] if read else ():
            at = _for_the_oracle(point)
            with suppress(Unsure, Undefined):
                if not all(_is_true(need, at) for need in (*reader.everywhere, *read.needs)):
                    continue
                wanted, direction = _interpreted(claim, text, point), _is_true(read.plus, at) - _is_true(read.minus, at)
                assert not isinstance(wanted, exact.Undefined)
                if isinstance(wanted, exact.Failure):
                    continue
                assert direction == (wanted.sign if isinstance(wanted, exact.Infinity) else 0)
                infinite += bool(direction)
                if not direction and (enclosure := ball(wanted, 300)).rad() < 1e-40:
                    assert close(mp.mpf(enclosure.mid().str(60, radius=False)), value(read.finite, at), digits=30)
                    finite += 1
    assert finite > 250
    assert infinite > 10


def _near_misses(rng, kind):
    """Claims that hold at some points of their domain, which are given with them, and often at all."""
    while True:
        low, high = rng.choice(
            (("[0", "1]"), ("(0", "1)"), ("[0", "inf)"), ("(0", "inf)"), ("[-1", "1]"), ("[1", "2]"))
        )
        ranges = [f"x in {low}, {high}", "y in [1/2, 2]", "n in [0, 3] integer", *KINDS[kind]]
        inside = [f"x {'>=' if low[0] == '[' else '>'} {low[1:]}", f"x {'<=' if high[-1] == ']' else '<'} {high[:-1]}"]
        given = [_formula(rng, kind, "c", 1)] * (rng.random() < 0.25)
        left, right = _formula(rng, kind, "s", rng.randint(1, 2)), _formula(rng, kind, "s", rng.randint(0, 1))
        holds = f"{left} {rng.choice(('>=', '>=', '<=', '<=', '>', '<', '==', '!='))} {right}"
        with suppress(InputError):
            claim = Claim(holds, ranges, given=given, let=_lines(rng, kind))
            text = f"cases({' and '.join([*inside, '1/2 <= y <= 2', 'n >= 0', *given])}, indicator({holds}), 2)"
            points = (_point(rng, kind) for _ in range(40))
            outcomes = ((point, _interpreted(claim, text, point)) for point in points)
            outcomes = (pair for pair in outcomes if type(pair[1]) is not fmpq or pair[1] != 2)
            if [own for _, own in islice(outcomes, 2)] == [1, 1]:
                yield claim, outcomes


def test_what_is_proved_holds(rng):
    proved = 0
    for kind in KINDS:
        for claim, outcomes in islice(_near_misses(rng, kind), 18):
            if certificate_of(claim, work=20_000, reading_work=15_000):
                proved += 1
                for point, outcome in outcomes:
                    assert outcome == 1 or isinstance(outcome, exact.Unknown | exact.Term), (claim, point)
    assert proved >= 18


@pytest.mark.parametrize(
    ("holds", "ranges", "given"),
    [
        ("x/x == 1", "x in [0, 1]", ()),
        ("0*log(x) == 0", "x in [0, 1]", ()),
        ("sqrt(x)^2 == x", "x in [-1, 1]", ()),
        ("x^0*(1/x)^0 == 1", "x in reals", ()),
        ("x^n <= 0", ["x in [0, 0]", "n in 0..3"], ()),
        ("1/(x - 1)^2 > 0", "x > 0", ()),
        ("1 < 0", "x in reals", "x^2 < 0"),
        ("1 < 0", "n in (0, 1) integer", ()),
        ("1 < 0", "p in simplex", "all(p > 1)"),
        ("x != 0", "x in reals", "1/x > 0 or 1/x < 0"),
        ("kl(p, q) < inf", "p, q in simplex", ()),
        ("kl(p, q) - kl(p, q) == 0", "p, q in simplex", ()),
        ("sum(1 for i in 1..n) == n", "n in [-3, 3] integer", ()),
        ("argmax(0*p) == K", "p in [0, 1]^K", ()),
        ("p[2] >= 0", "p in simplex", ()),
        ("sum(sum(i for i in 1..i) for i in 1..n) == n", "n >= 0 integer", ()),
        ("infimum(t, t, 0, x) >= 0", "x >= 0", ()),
        ("infimum(t^2/t^2, t, -1, 1) >= 0", (), ()),
    ],
)
def test_a_claim_that_fails_only_at_an_edge_is_not_proved(holds, ranges, given):
    assert not certificate_of(Claim(holds, ranges, given=given), work=25_000)


def _tightened(claim):
    left, right = map(to_text, claim.meaning.formula.args)
    operator = claim.meaning.formula.operators[0]
    holds = f"{left} {operator} {right} {'-' if '<' in operator else '+'} 1e-30"
    return Claim(holds, claim.for_, given=claim.given, let=claim.let, name=claim.name)


CASES = Path(__file__).parents[2] / "cases"
SHARP = [
    claim
    for path in (CLAIMS, CASES / "arrays.toml", CASES / "distributions.toml")
    for claim in load_claims(path)
    if claim.expect == "proved" and isinstance(claim.meaning.formula, Relation)
]


@pytest.mark.parametrize("claim", SHARP, ids=lambda claim: claim.name)
def test_a_sharp_claim_is_not_proved_once_it_is_tightened(claim):
    assert not certificate_of(_tightened(claim), work=40_000)

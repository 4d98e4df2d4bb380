"""Claims about means that get proved: random ones against random laws, and known bounds against tighter copies."""

import random
import tomllib
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod
from pathlib import Path
from typing import NamedTuple

import pytest

from lemmata import Claim

from .searching import certificate_of
from .spaces import weights


class Formula(NamedTuple):
    """`at` takes a law, which maps each triple (X, Y, Z) to its probability, and one of its triples."""

    text: str
    at: object


def _combined(pattern, operation, *parts):
    text = pattern.format(*[part.text for part in parts])
    return Formula(text, lambda law, point: operation(*[part.at(law, point) for part in parts]))


def mean(body, bar=""):
    def at(law, point):
        alike = [other for other in law if all(other["XYZ".index(x)] == point["XYZ".index(x)] for x in bar)]
        return sum(law[other] * body.at(law, other) for other in alike) / sum(law[other] for other in alike)

    return Formula(f"E({body.text}{' | ' * bool(bar)}{', '.join(bar)})", at)


def variance(body, bar=""):
    deviation = _combined("", lambda x, m: (x - m) ** 2, body, mean(body, bar))
    return Formula(f"Var({body.text}{' | ' * bool(bar)}{', '.join(bar)})", mean(deviation, bar).at)


def times(a, b):
    return _combined("({})*({})", lambda x, y: x * y, a, b)


def plus(a, b):
    return _combined("{} + {}", lambda x, y: x + y, a, b)


def size(a):
    return _combined("abs({})", abs, a)


def above(a, b):
    return _combined("indicator({} > {})", lambda x, y: Fraction(x > y), a, b)


def greater(a, b):
    return _combined("max({}, {})", max, a, b)


X, Y, Z = [Formula(name, lambda _, point, place=place: point[place]) for place, name in enumerate("XYZ")]
HALF = Formula("1/2", lambda *_: Fraction(1, 2))


def _sides(rng):
    a, b = [rng.choice((X, X, Y, Y, Z, times(X, X), above(Y, HALF), plus(X, Z))) for _ in range(2)]
    bar, other = [rng.choice(("", "", "", "Y", "Z", "YZ", "X")) for _ in range(2)]
    second = rng.choice((bar, bar, other))
    options = [
        (mean(times(a, b), bar), times(mean(a, second), mean(b, bar))),
        (mean(times(a, b), bar), times(b, mean(a, second))),
        (mean(plus(a, b), bar), plus(mean(a, second), mean(b, bar))),
        (mean(mean(a, other), bar), mean(a, second)),
        (mean(a, bar), mean(a, other)),
        (mean(a, bar), mean(b, bar)),
        (mean(size(a), bar), size(mean(a, second))),
        (mean(greater(a, b), bar), greater(mean(a, second), mean(b, bar))),
        (variance(plus(a, b), bar), plus(variance(a, bar), variance(b, second))),
        (variance(a), mean(variance(a, other))),
        (mean(a, bar), times(HALF, mean(above(a, HALF), second))),
        (mean(times(a, mean(b, other))), mean(times(mean(a, rng.choice((other, bar))), b))),
    ]
    return rng.choice(options)


# For each hypothesis: the places that are independent, whether they have one law, and whether that is given Z.
HYPOTHESES = {
    "": ((), False, False),
    "independent(X, Y)": ((0, 1), False, False),
    "independent(X, Y, Z)": ((0, 1, 2), False, False),
    "independent(X, Y | Z)": ((0, 1), False, True),
    "iid(X, Y)": ((0, 1), True, False),
    "iid(X, Y | Z)": ((0, 1), True, True),
}
RANGES = {"reals": (-2, -1, 0, 1, 3), "[0, inf)": (0, 1, 2, 5), "[0, 1]": (0, Fraction(1, 3), Fraction(1, 2), 1)}
RELATIONS = {"==": lambda a, b: a == b, ">=": lambda a, b: a >= b, "<=": lambda a, b: a <= b, ">": lambda a, b: a > b}


def _law(rng, numbers, places, are_alike, is_given):
    if not places:
        return weights(rng, sorted({tuple(rng.choices(numbers, k=3)) for _ in range(rng.randint(1, 5))}))
    law = Counter()
    for z, share in weights(rng, rng.sample(numbers, 1 + is_given)).items():
        marginals = [weights(rng, rng.sample(numbers, 2)) for _ in places]
        marginals = marginals[:1] * 2 if are_alike else marginals
        for point in product(*marginals):
            whole = (*point, z if is_given else rng.choice(numbers[:2]))[:3]
            law[whole] += share * prod(own[x] for own, x in zip(marginals, point))
    return law


@pytest.mark.parametrize("seed", range(3))
def test_a_random_claim_that_a_law_breaks_is_not_proved(seed):
    rng, tally = random.Random(seed), Counter()
    for _ in range(35):
        (left, right), hypothesis, span = _sides(rng), rng.choice([*HYPOTHESES]), rng.choice([*RANGES])
        relation = rng.choice([*RELATIONS, "==", ">="])
        claim = Claim(f"{left.text} {relation} {right.text}", f"random X, Y, Z in {span}", given=hypothesis or ())
        laws = [_law(rng, RANGES[span], *HYPOTHESES[hypothesis]) for _ in range(12)]
        holds = all(RELATIONS[relation](left.at(law, at), right.at(law, at)) for law in laws for at in law)
        is_proved = bool(certificate_of(claim, 40_000))
        assert holds or not is_proved, claim
        tally.update(proved=is_proved, false=not holds)
    assert tally["proved"] >= 8 and tally["false"] >= 8


_FILE = Path(__file__).parents[2] / "cases" / "probability.toml"
KNOWN = {claim["name"]: claim for claim in tomllib.loads(_FILE.read_text())["claim"]}
# Each bound is sharp, so its copy is false. The number is the work in which the bound itself is proved.
TIGHTENED = {
    "markov": ("E(X)/t", "0.99*E(X)/t", 100_000),
    "jensen-exp": ("<=", "<", 100_000),
    "cantelli": ("+ t^2", "+ 1.01*t^2", 600_000),
    "hoeffding-lemma": ("/8", "/8.1", 600_000),
    "union-bound": ("in 1..n", "in 2..n", 100_000),
    "donsker-varadhan": ("+ log", "+ 0.99*log", 100_000),
    "variances-add": ("a^2*Var(X)", "0.99*a^2*Var(X)", 100_000),
    "hoeffding": ("-2*n", "-2.1*n", 600_000),
    "azuma": ("2*sum", "1.9*sum", 600_000),
    "markov-at-a-random-level": ("<= delta", "<= 0.99*delta", 600_000),
    "han-three": ("2*H", "2.01*H", 100_000),
    "pacman-example-4.1": ("<= delta", "<= 0.99*delta", 600_000),
}


@pytest.mark.parametrize("name", TIGHTENED)
def test_a_tighter_copy_is_not_proved_where_the_bound_is(name):
    known, (old, new, work) = KNOWN[name], TIGHTENED[name]
    bound, tighter = [
        Claim(holds, known["for"], given=known.get("given", ()), let=known.get("let", ()))
        for holds in (known["holds"], known["holds"].replace(old, new))
    ]
    assert certificate_of(bound, work) and not certificate_of(tighter, work)

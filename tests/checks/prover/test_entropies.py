"""Exercises of information theory, their false neighbours, and the wording of their proofs."""

import random
from itertools import combinations, product
from math import log

import pytest
from flint import fmpq

from lemmata import Claim
from lemmata.checks.output.explanations import explained
from lemmata.checks.prover.information.programme import Programme
from lemmata.checks.prover.proving import Prover
from lemmata.numerics.effort import deep_recursion


def among(names, least=1):
    return [f"K >= {least} integer", f"random {names} in 1..K"]


def han(names):
    others = [f"H({', '.join(own)})" for own in combinations(names, len(names) - 1)]
    return f"{len(names) - 1}*H({', '.join(names)}) <= {' + '.join(others)}", among(", ".join(names))


PAIR, TRIPLE, GUESS = among("X, Y"), among("X, Y, Z"), among("X, Y", 2)
ROWS = ["K >= 1 integer", "random X, Y in [1, K]^n integer"]
MARKOV, ERROR, UNIFORM = "independent(X, Z | Y)", "P(X != Y)", "all(P(X == x) == 1/K for x in 1..K)"
FANO = f"H(X | Y) <= entropy(bernoulli({ERROR})) + {ERROR}*log(K - 1)"
SUM = [*PAIR, "random Z in 2..2*K"]
# What holds, its ranges and its hypotheses.
TRUE = {
    "conditioning": ("0 <= H(X | Y) <= H(X) <= log(K)", PAIR),
    "han for four": han("ABCD"),
    "han for six": han("ABCDFG"),
    "data processing": ("I(X; Z) <= I(X; Y)", TRIPLE, MARKOV),
    "bottleneck": ("I(X; Z) <= min(log(K), log(3))", [*among("X, Z"), "random Y in 1..3"], MARKOV),
    "iid": ("H(X, Y) == 2*H(X)", PAIR, "iid(X, Y)"),
    "perfect secrecy": ("H(S) >= H(M)", among("M, S, C"), "I(M; C) == 0", "H(M | C, S) == 0"),
    "strict": ("H(X) > 0", PAIR, "I(X; Y) > 0"),
    "bits": ("H(X, Y)/log(2) <= 5", ["random X in 0..3", "random Y in 1..7"]),
    "a function": ("H(Y) <= H(X)", ["random X in -3..3", "random Y in 0..9"], "Y == X^2"),
    "a sum": ("max(H(X), H(Y)) <= H(Z)", SUM, "Z == X + Y", "independent(X, Y)"),
    "ruzsa": (
        "H(S) + H(Y) <= H(U) + H(V)",
        ["random X, Y, Z in 1..5", "random S, U, V in -4..4"],
        *("independent(X, Y, Z)", "S == X - Z", "U == X - Y", "V == Y - Z"),
    ),
    "perplexity": ("exp(H(X | Y)) <= K", PAIR),
    "a mixture": ("t*H(X) + (1 - t)*H(Y) <= H(X, Y)", [*PAIR, "t in [0, 1]"]),
    "fano": (FANO, GUESS),
    "weak fano": (f"H(X | Y) <= log(2) + {ERROR}*log(K - 1)", GUESS),
    "fano's method": ("P(X == Z) <= (I(X; Y) + log(2))/log(K)", among("X, Y, Z", 2), MARKOV, UNIFORM),
    "cross-entropy": ("H(X) <= E(-log(q[X]))", ["q in simplex(K)", "random X in 1..K"], "all(q > 0)"),
    "kraft": ("H(X)/log(2) <= E(l[X])", ["l in [0, inf)^K", "random X in 1..K"], "sum(2^(-l)) <= 1"),
    "a random range": ("H(X | Y) <= E(log(Y))", PAIR, "X <= Y"),
    "a coin": ("H(X) == entropy(bernoulli(P(X == 1)))", ["random X in 0..1"]),
    "chain rule": ("H(X) == sum(H(X[i] | X[1..i - 1]) for i in 1..n)", ROWS),
    "iid rows": ("H(X) == n*H(X[1])", ROWS, "iid(X)"),
    "a long word": ("H(X) <= 10*log(2)", ["random X in [0, 1]^10 integer"]),
    "a memoryless channel": (
        "I(X; Y) <= sum(I(X[i]; Y[i]) for i in 1..n)",
        ROWS,
        "H(Y | X) == sum(H(Y[i] | X[i]) for i in 1..n)",
    ),
}
FALSE = {
    "ingleton": ("I(A; B) <= I(A; B | C) + I(A; B | D) + I(C; D)", among("A, B, C, D")),
    "conditioning reduces information": ("I(X; Y | Z) <= I(X; Y)", TRIPLE),
    "the wrong order": ("I(X; Z) <= I(X; Y)", TRIPLE, "independent(X, Y | Z)"),
    "pairwise": (
        "H(X, Y, Z) == H(X) + H(Y) + H(Z)",
        TRIPLE,
        *[f"independent({own})" for own in ("X, Y", "Y, Z", "X, Z")],
    ),
    "strictly": ("H(X | Y) < H(X)", PAIR),
    "one value too few": ("H(X) <= log(K - 1)", GUESS),
    "a dependent sum": ("H(X) <= H(Z)", SUM, "Z == X + Y"),
    "fano for an erasure": (f"H(X | Y) <= log(2)/2 + {ERROR}*log(K - 1)", [*among("X", 2), "random Y in 0..K"]),
    "not a law": ("H(X) <= E(-log(q[X]))", ["q in (0, 1]^K", "random X in 1..K"]),
    "rows not alike": ("H(X) == n*H(X[1])", ROWS, "independent(X)"),
}


def proof_of(holds, ranges, *given, work=400_000):
    """One that the kernel has accepted, or None."""
    with deep_recursion():
        prover = Prover(Claim(holds, ranges, given=list(given)).meaning)
        places = list(range(len(prover.statement.steps)))
        assert not prover.obstacles
        return prover.certificate(places, "claim")[1] if all(prover.attempt(place, work) for place in places) else None


@pytest.mark.parametrize("name", TRUE)
def test_an_exercise_is_proved_with_its_entropies_shown_finite(name):
    proof = proof_of(*TRUE[name])
    assert proof and not proof.taken_as_finite and explained(proof)


@pytest.mark.parametrize("name", FALSE)
def test_a_false_neighbour_is_not_proved(name):
    assert proof_of(*FALSE[name], work=120_000) is None


def test_three_variables_are_decided_as_the_extreme_laws_decide_them():
    """These eight laws span the Shannon cone of three variables, so a form that holds on them is a theorem."""
    bits = list(product((0, 1), repeat=2))
    laws = [[tuple(a * own for own in shared) for a, _ in bits] for shared in product((0, 1), repeat=3) if any(shared)]
    laws.append([(a, b, a ^ b) for a, b in bits])
    groups = [group for size in (1, 2, 3) for group in combinations(range(3), size)]

    def entropy(law, group):
        return log(len({tuple(point[place] for place in group) for point in law}), 2)

    rng, wanted = random.Random(1), [True, False] * 5
    while wanted:
        weights = {group: rng.randint(-2, 3) for group in groups}
        least = min(sum(weight * entropy(law, group) for group, weight in weights.items()) for law in laws)
        if least == (0 if wanted[-1] else -1):
            form = " + ".join(f"({w})*H({', '.join('XYZ'[place] for place in group)})" for group, w in weights.items())
            assert bool(proof_of(f"{form} >= 0", TRIPLE, work=60_000)) == wanted.pop(), form


def test_multipliers_are_exact_and_cheapest():
    programme = Programme([{"a": 3, "b": 1}, {"b": 7}, {"a": 1}, {"a": 3, "b": 2}])
    assert programme.cheapest({"a": 1, "b": 1}, {0: 1, 1: 1, 2: 9, 3: 9}) == {0: fmpq(1, 3), 1: fmpq(2, 21)}
    assert programme.cheapest({"a": -1}, dict.fromkeys(range(4), 1)) is None


def test_a_sum_of_inequalities_reads_as_in_a_textbook():
    assert explained(proof_of(*TRUE["data processing"])) == [
        "I(X; Y | Z) >= 0 and I(X; Z | Y) == 0, so I(X; Z) <= I(X; Y):",
        "  I(X; Y | Z) >= 0, by averaging log(u) <= u - 1 at u = p(X | Z)/p(X | Y, Z), whose mean is at most 1.",
        "  I(X; Z | Y) == 0, as independent(X, Z | Y) makes the probabilities multiply.",
    ]


def test_fanos_inequality_is_named_with_its_law():
    (line,) = explained(proof_of(*TRUE["weak fano"]))
    assert "Fano's inequality" in line and line.endswith("1/2 where X == Y, and 1/(2*(K - 1)) elsewhere.")

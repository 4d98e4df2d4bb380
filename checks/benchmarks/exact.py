"""Certified enumeration, against the loop over Fractions that one would write first."""

import math
import sys
import time
from fractions import Fraction
from typing import Any

from lemmata.checks.values import evaluate
from lemmata.numerics.problems.problem import Problem

FORMULA = "prob(gap > log(2)/n)"
DIGITS = 12
_JOINT = [[Fraction(3, 10), Fraction(1, 5)], [Fraction(1, 5), Fraction(3, 10)]]
# P(label 0) at each input. Mirror images tie exactly on many samples, which is the costly case.
_FIRST_LABEL = [(1, 1), (1, 2), (2, 1), (2, 2), (3, 2), (2, 3), (3, 3), (3, 1)]
_HYPOTHESES = [[[Fraction(k, 5), 1 - Fraction(k, 5)] for k in pair] for pair in _FIRST_LABEL]


def plain_loop(n: int) -> Fraction:
    masses = [mass for row in _JOINT for mass in row]
    tables = [[entry for row in table for entry in row] for table in _HYPOTHESES]
    # gap > log(2)/n says that the likelihood is above 2·accuracy^n.
    thresholds = [2 * sum(mass * entry for mass, entry in zip(masses, table)) ** n for table in tables]
    total = Fraction(0)
    for a in range(n + 1):
        for b in range(n + 1 - a):
            for c in range(n + 1 - a - b):
                counts = (a, b, c, n - a - b - c)
                likelihoods = [math.prod(entry**count for entry, count in zip(table, counts)) for table in tables]
                best = max(likelihoods)
                events = [best > threshold for value, threshold in zip(likelihoods, thresholds) if value == best]
                if any(events):
                    sequences = math.comb(n, a) * math.comb(n - a, b) * math.comb(n - a - b, c)
                    chance = sequences * math.prod(mass**count for mass, count in zip(masses, counts))
                    total += chance * Fraction(sum(events), len(events))
    return total


def run(n: int = 200, peer_n: int = 60) -> dict[str, Any]:
    problem, small = (Problem(_JOINT, _HYPOTHESES, size) for size in (n, peer_n))
    on_small = evaluate(FORMULA, problem=small, digits=DIGITS)
    start = time.perf_counter()
    value = evaluate(FORMULA, problem=problem, digits=DIGITS).value
    middle = time.perf_counter()
    exact = plain_loop(peer_n)
    seconds, peer_seconds = middle - start, time.perf_counter() - middle
    rate, peer_rate = problem.count_matrices / seconds, small.count_matrices / peer_seconds
    return {
        "id": "exact",
        "formula": FORMULA,
        "value": value,
        "n": n,
        "count_matrices": problem.count_matrices,
        "seconds": round(seconds, 3),
        "per_second": round(rate),
        "peer_n": peer_n,
        "peer_seconds": round(peer_seconds, 3),
        "peer_per_second": round(peer_rate),
        "agrees_with_peer": Fraction(on_small.low) <= exact <= Fraction(on_small.high),
        "ratio": round(rate / peer_rate, 1),
        "peak_megabytes": _peak_megabytes(),
    }


def lines(figures: dict[str, Any]) -> list[str]:
    return [
        line.format(**figures)
        for line in (
            "{formula} = {value} at n = {n}, on 2×2 cells with 8 hypotheses and ERM",
            "lemmata        {per_second:>12,} count matrices a second ({count_matrices:,} in {seconds} s)",
            "Fraction loop  {peer_per_second:>12,} count matrices a second (n = {peer_n}, in {peer_seconds} s)",
            "ratio {ratio}×, peak memory {peak_megabytes} MB, agrees with the loop at n = {peer_n}: {agrees_with_peer}",
        )
    ]


def _peak_megabytes() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) // 10**6

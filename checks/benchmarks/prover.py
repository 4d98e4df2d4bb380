"""Verdicts on 60 sharp inequalities, against SymPy's and Z3's; then random variables, calculus and functions."""

import statistics
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lemmata.checks.benchmarks import _prover_analysis, _prover_means
from lemmata.checks.benchmarks._prover_peers import PEERS, within
from lemmata.checks.runner.run import check
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import load_claims
from lemmata.theorems.verdicts import Verdict

CLAIMS = Path(__file__).with_name("inequalities.toml")


def run(claims: Sequence[Claim] | None = None, timeout: float = 10) -> dict[str, Any]:
    """Nobody is given the witnesses. Each tool has one process, and `timeout` seconds a claim."""
    about_means = [] if claims else list(_prover_means.CLAIMS)
    of_analysis = [] if claims else list(_prover_analysis.CLAIMS)
    claims = [
        Claim(claim.holds, claim.for_, given=claim.given, name=claim.name, expect=claim.expect)
        for claim in claims or load_claims(CLAIMS)
    ]
    start = time.perf_counter()
    answers = {"lemmata": [(result.verdict, result.seconds) for result in check(claims, jobs=1, timeout=timeout)]}
    wall = time.perf_counter() - start
    answers |= {name: [within(timeout, peer, claim) for claim in claims] for name, peer in PEERS.items()}
    expects = Counter(claim.expect for claim in claims)
    figures: dict[str, Any] = {"id": "prover", "timeout": timeout}
    figures |= {"true": expects[Verdict.PROVED], "false": expects[Verdict.REFUTED]}
    figures |= {name: _tally(claims, verdicts) for name, verdicts in answers.items()}
    figures["lemmata"]["seconds"] = round(wall, 2)
    return figures | {
        "random_variables": [_prover_means.timed(name, timeout) for name in about_means],
        "analysis": [_prover_analysis.timed(name, timeout) for name in of_analysis],
        "ratio": round(figures["sympy"]["seconds"] / wall, 1),
        "agrees_with_peer": not figures["lemmata"]["wrong"],
    }


def _tally(claims: Sequence[Claim], answers: Sequence[tuple[str, float]]) -> dict[str, Any]:
    decided = [
        (verdict, claim.expect, seconds)
        for claim, (verdict, seconds) in zip(claims, answers)
        if verdict in (Verdict.PROVED, Verdict.REFUTED)
    ]
    right = Counter(verdict for verdict, expected, _ in decided if verdict == expected)
    return {
        "proved": right[Verdict.PROVED],
        "refuted": right[Verdict.REFUTED],
        "wrong": len(decided) - right.total(),
        "median_seconds": round(statistics.median(seconds for _, seconds in answers), 3),
        "seconds": round(sum(seconds for _, seconds in answers), 2),
        "seconds_on_decided": round(sum(seconds for *_, seconds in decided), 2),
    }


def lines(figures: dict[str, Any]) -> list[str]:
    row = (
        "{name:<8} {proved:>3} proved {refuted:>3} refuted {wrong:>2} wrong   median {median_seconds:>6.3f} s   "
        "all {seconds:>7.2f} s   those decided {seconds_on_decided:>6.2f} s"
    )
    return [
        "{true} true and {false} false inequalities, with {timeout:g} s for each".format(**figures),
        *[row.format(name=name, **figures[name]) for name in ("lemmata", *PEERS)],
        f"SymPy takes {figures['ratio']}× as long as lemmata",
        *map(_prover_means.line, figures["random_variables"]),
        *map(_prover_analysis.line, figures["analysis"]),
    ]

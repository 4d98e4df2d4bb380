"""The CPU time of three proofs about random variables. No peer states these, so SymPy gets each one's main step."""

import time
from typing import Any

from lemmata.checks.benchmarks._prover_peers import by_sympy, within
from lemmata.checks.runner.verdict import check_claim
from lemmata.theorems.claim import Claim

# Each claim, and the inequality between numbers that a textbook's proof of it comes down to.
CLAIMS = {
    "markov": (
        Claim("P(X >= t) <= E(X)/t", ["random X >= 0", "t > 0"]),
        Claim("indicator(x >= t) <= x/t", ["x >= 0", "t > 0"]),
    ),
    "cantelli": (
        Claim("P(X - E(X) >= t) <= Var(X)/(Var(X) + t^2)", ["random X in reals", "t > 0"]),
        Claim("indicator(x >= t) <= (t*x + v)^2/(t^2 + v)^2", ["x in reals", "v >= 0", "t > 0"]),
    ),
    "hoeffding": (
        Claim("P(sum(X)/n - E(X[1]) >= t) <= exp(-2*n*t^2)", ["random X in [0, 1]^n", "t > 0"], given="iid(X)"),
        Claim("1 - p + p*exp(u) <= exp(p*u + u^2/8)", ["p in [0, 1]", "u in reals"]),
    ),
}


def timed(name: str, timeout: float) -> dict[str, Any]:
    """The time includes the search, the kernel's check and the explanation."""
    claim, step = CLAIMS[name]
    start = time.process_time()
    verdict = check_claim(claim).verdict
    seconds = time.process_time() - start
    peer_verdict, peer_seconds = within(timeout, by_sympy, step, time.process_time)
    return {
        "claim": name,
        "verdict": verdict,
        "cpu_seconds": round(seconds, 2),
        "sympy_verdict": peer_verdict,
        "sympy_seconds": round(peer_seconds, 2),
        "ratio": round(peer_seconds / seconds, 1),
    }


def line(row: dict[str, Any]) -> str:
    return (
        "{claim:<10} {verdict} in {cpu_seconds:.2f} s of CPU   "
        "SymPy on its main step alone: {sympy_verdict} in {sympy_seconds:.2f} s, {ratio}× as long"
    ).format(**row)

"""The CPU time of proofs about integrals and series beside SymPy, and about functions beside PEPit."""

import time
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import sympy

from lemmata.checks.benchmarks._prover_peers import Peer, within
from lemmata.checks.benchmarks._prover_pepit import by_pepit
from lemmata.checks.runner.verdict import check_claim
from lemmata.theorems.claim import Claim
from lemmata.theorems.verdicts import Verdict

_F = ["f: reals^d -> reals", "x, y in reals^d", "L > 0"]
_GRADIENTS = "grad(f, x) - grad(f, y)"
CLAIMS = {
    "mills": Claim("integral(exp(-t^2/2), t, x, inf) <= exp(-x^2/2)/x", "x > 0"),
    "arctangent": Claim("integral(s^2/(s^2 + t^2), t, 0, inf) == pi*s/2", "s > 0"),
    "geometric": Claim("sum(r^k for k in 0..inf) == 1/(1 - r)", "r in (0, 1)"),
    "telescoping": Claim("sum(1/(k*(k + 1)) for k in 1..inf) == 1"),
    "normal": Claim("E(exp(a*X)) == exp(a^2*s^2/2)", ["s > 0", "a in reals", "random X ~ Normal(0, s)"]),
    "chi-squared": Claim("E(exp(a*X/2)) == (1 - a)^(-nu/2)", ["nu > 0", "a in (0, 1)", "random X ~ ChiSquared(nu)"]),
    "descent": Claim("f(x - grad(f, x)/L) <= f(x) - norm(grad(f, x))^2/(2*L)", _F, given="smooth(f, L)"),
    "cocoercive": Claim(f"norm({_GRADIENTS})^2/L <= dot({_GRADIENTS}, x - y)", _F, given=["convex(f)", "smooth(f, L)"]),
    "contraction": Claim(
        "norm(x - eta*grad(f, x) - y)^2 <= (1 - eta*mu)*norm(x - y)^2",
        [*_F, "mu in (0, L]", "eta in (0, 1/L]"],
        given=["strongly_convex(f, mu)", "smooth(f, L)", "norm(grad(f, y)) == 0"],
    ),
}
# PEPit solves one programme, so it needs a value for each constant.
_CONSTANTS = {"L": 1.0, "mu": 0.1, "eta": 0.5}


def timed(name: str, timeout: float) -> dict[str, Any]:
    """No time includes an import of the peer."""
    claim = CLAIMS[name]
    start = time.process_time()
    verdict = check_claim(claim).verdict
    seconds = time.process_time() - start
    row = {"claim": name, "verdict": verdict, "cpu_seconds": round(seconds, 2)}
    peer: Peer = partial(by_pepit, constants=_CONSTANTS) if claim.meaning.functions else by_sympy
    row["peer"] = "PEPit" if claim.meaning.functions else "SymPy"
    if claim.meaning.functions:
        if not find_spec("PEPit"):
            return row
        import_module("PEPit")
    peer_verdict, peer_seconds = within(timeout, peer, claim, time.process_time)
    row |= {"peer_agrees": peer_verdict == Verdict.PROVED, "peer_seconds": round(peer_seconds, 2)}
    return row | {"ratio": round(peer_seconds / seconds, 2)}


def by_sympy(claim: Claim) -> Verdict:
    """`doit` and `simplify`. A range (0, 1) is written as 1/(1 + u) for u > 0, which its assumptions can express."""
    relation = claim.to_sympy(expand=True)
    symbols = {sympy.Symbol(variable.name): _in_range(variable) for variable in claim.meaning.scope.variables.values()}
    is_equation = isinstance(relation, sympy.Eq)
    margin = relation.lhs - relation.rhs if is_equation else relation.gts - relation.lts
    simple = sympy.simplify(margin.subs(symbols).doit())
    return Verdict.PROVED if (simple.is_zero if is_equation else simple.is_nonnegative) else Verdict.UNDECIDED


def _in_range(variable: Any) -> Any:
    positive = sympy.Symbol(variable.name, positive=True)
    if variable.domain.low.free:
        return sympy.Symbol(variable.name, real=True)
    return positive if variable.domain.high.free else 1 / (1 + positive)


def line(row: Mapping[str, Any]) -> str:
    ours = "{claim:<12} {verdict} in {cpu_seconds:.2f} s of CPU   {peer}".format(**row)
    if "ratio" not in row:
        return f"{ours} is not installed"
    answer = "agrees" if row["peer_agrees"] else "does not decide it"
    return f"{ours} {answer} in {row['peer_seconds']:.2f} s, {row['ratio']}× as long"

"""What one would ask of SymPy and of Z3 to decide an inequality. Their answers are taken at their word."""

import multiprocessing
import time
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
import z3

from lemmata.theorems.claim import Claim
from lemmata.theorems.verdicts import Verdict

Peer = Callable[[Claim], Verdict]
Clock = Callable[[], float]


def within(seconds: float, peer: Peer, claim: Claim, clock: Clock = time.perf_counter) -> tuple[str, float]:
    """A verdict and its time. Both tools can hang, so each claim has a process."""
    method = "fork" if "fork" in multiprocessing.get_all_start_methods() else "spawn"
    processes: Any = multiprocessing.get_context(method)
    ours, theirs = processes.Pipe()
    process = processes.Process(target=_answer, args=(peer, claim, theirs, clock), daemon=True)
    process.start()
    try:
        return ours.recv() if ours.poll(seconds) else (Verdict.UNDECIDED, seconds)
    finally:
        process.kill()
        process.join()


def _answer(peer: Peer, claim: Claim, pipe: Any, clock: Clock) -> None:
    start, verdict = clock(), Verdict.UNDECIDED
    with suppress(Exception):
        verdict = peer(claim)
    pipe.send((verdict, clock() - start))


def by_sympy(claim: Claim) -> Verdict:
    """Assumptions and `simplify`; then, in one variable, `solveset` and `minimum`."""
    relation, hypotheses = claim.to_sympy(), claim.sympy_hypotheses()
    domains = {
        x: sympy.Intersection(sympy.S.Reals, *[fact.doit().as_set() for fact in hypotheses if fact.free_symbols == {x}])
        for x in relation.free_symbols
    }
    symbols = {x: _with_its_sign(x.name, domain) for x, domain in domains.items()}
    equation = isinstance(relation, sympy.Eq)
    margin = (relation.lhs - relation.rhs if equation else relation.gts - relation.lts).doit()
    strict = isinstance(relation, sympy.StrictLessThan | sympy.StrictGreaterThan)
    simple = sympy.simplify(margin.subs(symbols))
    if simple.is_zero if equation else simple.is_positive if strict else simple.is_nonnegative:
        return Verdict.PROVED
    if len(domains) > 1 or equation:
        return Verdict.UNDECIDED
    ((x, domain),) = domains.items()
    margin = margin.subs(x, x := sympy.Symbol(x.name, real=True))
    with suppress(Exception):
        failing = sympy.solveset(margin <= 0 if strict else margin < 0, x, domain)
        if not failing.has(sympy.ConditionSet):
            return Verdict.PROVED if failing.is_empty else Verdict.REFUTED
    least = sympy.minimum(margin, x, domain)
    return Verdict.REFUTED if least < 0 else Verdict.UNDECIDED if strict and least == 0 else Verdict.PROVED


def _with_its_sign(name: str, domain: Any) -> Any:
    if domain.inf >= 0:
        return sympy.Symbol(name, nonnegative=True) if 0 in domain else sympy.Symbol(name, positive=True)
    return sympy.Symbol(name, real=True)


def by_z3(claim: Claim) -> Verdict:
    """Z3 has no exp or log, so each is an unknown, and a model with one in it refutes nothing."""
    solver = z3.Solver()
    unknowns: dict[Any, Any] = {}

    def encoded(x: Any) -> Any:
        if x.is_Rational:
            return z3.RealVal(str(x))
        if x.is_Symbol:
            return z3.Real(x.name)
        if x.is_Add or x.is_Mul:
            return reduce(add if x.is_Add else mul, map(encoded, x.args))
        if x.is_Relational:
            return getattr(encoded(x.lhs), f"__{_RELATIONS[x.rel_op]}__")(encoded(x.rhs))
        if x.is_Pow and x.exp.is_Rational and x.exp.q <= 4:
            root = encoded(x.base) if x.exp.q == 1 else z3.Real(f"root of {x.base} of order {x.exp.q}")
            solver.add([root >= 0, root**x.exp.q == encoded(x.base)] if x.exp.q > 1 else [])
            return root**x.exp.p if x.exp > 0 else 1 / root**-x.exp.p
        if isinstance(x, sympy.Abs | sympy.Max | sympy.Min):
            parts = [encoded(arg) for arg in (x.args if len(x.args) > 1 else (x.args[0], -x.args[0]))]
            return reduce(lambda a, b: z3.If(a <= b if isinstance(x, sympy.Min) else a >= b, a, b), parts)
        return unknowns.setdefault(x, z3.Real(str(x)))

    solver.add(*map(encoded, claim.sympy_hypotheses()), z3.Not(encoded(claim.to_sympy())))
    answer = solver.check()
    if answer == z3.unsat:
        return Verdict.PROVED
    return Verdict.REFUTED if answer == z3.sat and not unknowns else Verdict.UNDECIDED


_RELATIONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
PEERS: dict[str, Peer] = {"sympy": by_sympy, "z3": by_z3}

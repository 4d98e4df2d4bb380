"""A goal as a question about real polynomials, for Z3. Whatever is not algebraic becomes an unknown."""

import time
from functools import reduce
from operator import mul
from typing import Any

from flint import arb, fmpq
from flint import ctx as precision

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.effort import METER

_HIGHEST_DEGREE = 64
_LONGEST_MILLISECONDS = 600_000


def has_no_counterexample(goal: Goal, resources: int, milliseconds: float = _LONGEST_MILLISECONDS) -> bool:
    """The hypotheses and the goal's term are defined, so their true values would satisfy every side constraint."""
    import z3

    session = z3.Context()
    solver = z3.Tactic("qfnra-nlsat" if _is_curved(goal) else "smt", session).solver()
    solver.set("rlimit", resources)
    solver.set("timeout", int(max(1, min(milliseconds, 1000 * (METER.deadline - time.monotonic())))))
    found: dict[tuple[Term, int], Any] = {}

    def rational(value: fmpq) -> Any:
        return z3.RealVal(str(value), session)

    def has(value: Any, signs: Signs) -> Any:
        options = {sg.NEGATIVE: value < 0, sg.NULL: value == 0, sg.POSITIVE: value > 0}
        return z3.And([z3.Not(test) for sign, test in options.items() if not sign & signs], session)

    def raised(value: Any, power: int) -> Any:
        require(power <= _HIGHEST_DEGREE, "a degree is too high for Z3")
        return reduce(mul, [value] * power)

    def root(term: Term, order: int) -> Any:
        """term^(1/order), where a negative order gives the reciprocal."""
        if (term, order) not in found:
            METER.spend(150)
            if order == 1 and term.op in ("number", "+", "*"):
                found[term, order] = algebraic(term)
                return found[term, order]
            if order == 1 and term.op == "cases" and _is_piecewise_polynomial(term):
                test, yes, no = [root(arg, 1) for arg in term.args]
                found[term, order] = z3.If(has(test, term.data[0]), yes, no)
                return found[term, order]
            found[term, order] = value = z3.Real(f"x{len(found)}", session)
            if order < 0:
                solver.add(value * root(term, -order) == 1)
            elif order > 1:
                solver.add(value >= 0, raised(value, order) == root(term, 1))
            elif term.op not in ("real", "integer"):
                solver.add(has(value, goal.context.signs(term)))
                with precision.workprec(128):
                    interval = goal.context.box[term]
                for end, side in ((interval.low, 1), (interval.high, -1)):
                    if end.is_finite() and abs(end) < 2**64:
                        solver.add((value - rational(_rounded_down(end * side) * side)) * side >= 0)
        return found[term, order]

    def algebraic(term: Term) -> Any:
        if term.op == "*":
            pairs = zip(term.args, term.data)
            return reduce(mul, [raised(root(b, int(r.q) * (1 if r > 0 else -1)), abs(int(r.p))) for b, r in pairs])
        constant, parts = terms.summands(term)
        return z3.Sum(rational(constant), *[rational(weight) * root(part, 1) for part, weight in parts])

    try:
        for term, signs in (*goal.context.facts.items(), (goal.term, sg.other(goal.signs))):
            solver.add(has(root(term, 1), signs))
        return bool(solver.check() == z3.unsat)
    except z3.Z3Exception:
        return False


def _rounded_down(x: arb) -> fmpq:
    with precision.workprec(256):
        return fmpq((x * 2**40).lower().floor().unique_fmpz(), 2**40)


def _is_piecewise_polynomial(term: Term) -> bool:
    """Then each branch is defined even where it is not taken."""
    parts = terms.subterms(term)
    return all(
        part.op in ("number", "real", "integer", "+", "*", "cases") and not own_conditions(part) for part in parts
    )


def _is_curved(goal: Goal) -> bool:
    return any(part.op == "*" for term in (goal.term, *goal.context.facts) for part in terms.subterms(term))

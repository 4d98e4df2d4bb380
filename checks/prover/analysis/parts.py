"""The integrals, series and limits of a goal, and the signs on which their values depend."""

from __future__ import annotations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.limits import SignNeeded
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.sampling import seen
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import grouped

KINDS = (*terms.INTEGRALS, *terms.SERIES, *terms.LIMITS)


class Fork(Rejected):
    """The next step depends on whether `on` has one of `signs`."""

    def __init__(self, on: Term, signs: Signs) -> None:
        super().__init__("there are two cases")
        self.on, self.signs = on, signs


@cached
def has_calculus(term: Term) -> bool:
    return bool(term.height) and (term.op in KINDS or any(map(has_calculus, term.args)))


def sums_in(term: Term) -> list[Term]:
    """Its integrals and series, outside any binder."""
    return [part for part in terms.subterms(term) if part.op in ("integral", "series")] if has_calculus(term) else []


def opened_in(goal: Goal, of: Term) -> tuple[Context, Term, Term]:
    return goal.context.inside(of, goal.term.free)


@cached
def sampled(where: Context) -> Context:
    return where.without(fact for fact in where.facts if not is_scalar(fact))


def likely(where: Context, term: Term) -> Signs:
    """The signs that a term seems to take. Any, if sampling cannot tell."""
    evident = where.signs(term)
    if evident in (sg.NEGATIVE, sg.NULL, sg.POSITIVE) or not is_scalar(term):
        return evident
    return seen(sampled(where), term) & evident or evident


def strict_sign(where: Context, term: Term) -> int:
    """Of a parameter. It is asked for if it is not evident."""
    signs = where.signs(term := factored(term))
    if signs not in (sg.POSITIVE, sg.NEGATIVE):
        raise SignNeeded(term)
    return 1 if signs == sg.POSITIVE else -1


def nonzero(where: Context, term: Term) -> Term:
    if not where.shows(term := factored(term), sg.NONZERO):
        raise SignNeeded(term)
    return term


@cached
def by_moving_parts(term: Term, x: Term) -> dict[Term, Term]:
    """As Σ key·coefficient, where no coefficient depends on x or is zero."""
    groups = {key: factored(own) for key, own in grouped(expanded(term), lambda base: x in base.free).items()}
    return {key: own for key, own in groups.items() if own is not ZERO}


def natural(term: Term) -> int | None:
    """Its value, if it is one of 0, 1, 2, …"""
    return int(term.data[0].p) if term.op == "number" and term.data[0].q == 1 and 0 <= term.data[0] < 60 else None


@cached
def coefficients(term: Term, x: Term) -> tuple[Term, ...] | None:
    """Of a polynomial in x, from the constant upwards."""
    found: dict[int, Term] = {}
    for key, own in by_moving_parts(term, x).items():
        powers = dict(terms.factors(key)[1])
        degree = natural(terms.number(powers.pop(x, 0)))
        if powers or degree is None:
            return None
        found[degree] = own
    return tuple(found.get(degree, ZERO) for degree in range(max(found, default=-1) + 1))


def power(base: Term, exponent: Term) -> Term:
    return base ** exponent.data[0] if exponent.op == "number" else terms.exp(exponent * terms.log(base))


@cached
def as_powers(key: Term, x: Term) -> tuple[dict[Term, Term], Term]:
    """A product as the exponent of each base, which may be any parameter, and what stands in exp."""
    exponents: dict[Term, Term] = {}
    rest = ZERO
    for base, times in terms.factors(key)[1]:
        for part, weight in by_moving_parts(base.args[0], x).items() if base.op == "exp" else [(None, ONE)]:
            if part is None or part.op == "log":
                own = part.args[0] if part else base
                exponents[own] = factored(exponents.get(own, ZERO) + weight * times)
            else:
                rest += part * weight * times
    return {base: own for base, own in exponents.items() if own is not ZERO}, rest

"""A series, enclosed as its first terms and a remainder."""

from functools import partial

from flint import arb, ctx, fmpq

from lemmata.numerics.analysis.far import UndefinedFarOut
from lemmata.numerics.analysis.monomials import polynomial
from lemmata.numerics.analysis.refinable import Allowance, Estimate, refinable
from lemmata.numerics.analysis.remainders import Diverges, Remainder
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.operations import replaced
from lemmata.numerics.exact.signs import sign
from lemmata.numerics.exact.terms import INFINITY, Failure, Infinity, Real, Term, Undefined, Unknown, is_free
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.ranges.pieces import Curve, Stopped

_FIRST_START, _MOST_TERMS, _FARTHEST = 32, 2**19, 2**400


def enclosed_series(body: Term, name: str, first: int, extended: bool, accuracy: int) -> Real:
    curve = Curve(body, name, fmpq(first), INFINITY, extended)
    return refinable(partial(_estimate, curve, first), accuracy)


def _estimate(curve: Curve, first: int, accuracy: int) -> Estimate | Failure:
    try:
        with ctx.workprec(accuracy + (24 if curve.body.costly else 64) + 2 * first.bit_length()):
            return _summed(curve, first, accuracy)
    except Stopped as stop:
        return stop.value
    except Diverges:
        return Undefined("the series does not converge")
    except UndefinedFarOut as why:
        return Undefined(f"{why} in all the later terms")


def _summed(curve: Curve, first: int, accuracy: int) -> Estimate | Failure:
    smooth = replaced(curve.body, partial(_with_a_wave, curve.name), curve.extended)
    remainder, allowance = (
        Remainder(smooth, accuracy, curve.extended, is_discrete=True),
        Allowance([curve.body], accuracy),
    )
    start, index, head, mass, best = max(first, _FIRST_START), first, arb(0), arb(0), NO_INFORMATION
    while start - first <= _MOST_TERMS and not allowance.is_spent:
        rest = remainder.beyond(fmpq(start))
        # Until it is known to converge, only the first terms are looked at, for one that is undefined.
        while index < start and (rest.is_finite() or index < first + _FIRST_START) and not allowance.is_spent:
            term = _term(curve, index)
            head, mass, index = head + term, mass + term.abs_lower(), index + 1
        if index == start and rest.is_finite():
            if rest.rad() <= (mass + rest.abs_lower()) * arb(2) ** (-accuracy - 2):
                return Estimate(head + rest, True)
            best = best if best.rad() < (head + rest).rad() else head + rest
        start += min(start, max(_FIRST_START, start - first))
    if best.is_finite():
        return Estimate(best, False)
    while start < _FARTHEST:  # It is too far to sum, but it may yet be seen to diverge.
        if remainder.beyond(fmpq(start)).is_finite():
            return Unknown("the series needs too many terms")
        start = start**2
    return Unknown("no bound on the rest of the series was found; it may not converge")


def _term(curve: Curve, index: int) -> arb:
    found = curve.ball_on(arb(index))
    if not found.is_finite() or not (curve.body.costly or found.rel_accuracy_bits() > 8):
        found = curve.ball_at(fmpq(index))
    if not found.is_finite():
        is_infinite = type(curve.exactly_at(fmpq(index))) is Infinity
        raise Stopped(
            Unknown(f"the term at {curve.where(fmpq(index))} is {'infinite' if is_infinite else 'not known'}")
        )
    return found


def _with_a_wave(name: str, term: Term) -> Real | None:
    """At an integer n, (−c)ⁿ = cⁿ·cos(π·n), and that has a meaning between the integers too."""
    if term.op != "^" or is_free(term.args[0]) or type(term.args[0]) is Infinity or sign(term.args[0]) != -1:
        return None
    base, exponent = term.args
    coefficients = polynomial(exponent, name)
    if coefficients is None or not all(map(terms.is_integer, coefficients)):
        return None
    # Every power of an integer has the parity of that integer.
    parity = terms.add(coefficients[0], terms.multiply(terms.total(coefficients[1:]), terms.variable(name)))
    wave = Term("cos", (terms.multiply(terms.pi(), parity),))
    return (
        wave if type(base) is fmpq and base == -1 else terms.multiply(wave, Term("^", (terms.negate(base), exponent)))
    )

"""Guesses at a G for which G(t) − G(t − 1) is a given term, or is close to it."""

from __future__ import annotations

from contextlib import suppress

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, context
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.analysis.antiderivatives import antiderivative
from lemmata.checks.prover.analysis.fractions import partial_fractions, polynomial
from lemmata.checks.prover.analysis.parts import as_powers, power

_LONGEST_SHIFT = 20


def exact(where: Context, body: Term, t: Term) -> Term | None:
    """Of a rational function with linear factors, of a falling power, or of a term of the exponential series."""
    for way in (_of_fractions, _of_power, _of_exponential_series):
        with suppress(Rejected):
            return way(where, body, t)
    return None


def approximate(where: Context, body: Term, t: Term) -> list[Term]:
    """The integral up to t, t + 1 and t + 1/2; and tails as multiples of a term, as in the ratio test."""
    x, found = terms.variable("%x"), []
    reals = context((terms.substitute(fact, {t: x}), signs) for fact, signs in where.facts.items() if not fact.height)
    with suppress(Rejected):
        if area := antiderivative(reals, terms.substitute(body, {t: x}), x):
            found += [terms.substitute(area, {x: t + shift}) for shift in (0, 1, HALF)]
    return [*found, -body, body * -2, -body * t, body * t * -2]


def _of_fractions(where: Context, body: Term, t: Term) -> Term:
    """Fractions whose poles differ by integers telescope to the first. What is left of that one needs zeta."""
    whole, fractions = partial_fractions(body, t)
    require(whole is ZERO and all(len(polynomial(own.base, t)) == 2 for own in fractions), "another form")
    poles = []
    for constant, _, base, order in fractions:
        offset, rate = polynomial(base, t)
        poles.append((t + offset / rate, order, constant / rate**order))
    # With a pole just before the first index, zeta is taken at 1, where its values are known.
    first = where.box[t].low.ceil().unique_fmpz()
    poles += [(t + 1 - int(first), order, ZERO) for _, order, _ in poles if order > 1 and first is not None]
    found, left = ZERO, dict[tuple[Term, int], Term]()
    for base, order, weight in sorted(poles, key=lambda pole: terms.summands(pole[0])[0]):
        steps = next((k for k in range(_LONGEST_SHIFT) if (base - k, order) in left), 0)
        left[base - steps, order] = left.get((base - steps, order), ZERO) + weight
        found += terms.added(weight / (base - k) ** order for k in range(steps))
    for (base, order), weight in left.items():
        tail = (
            terms.function("zeta", terms.number(order), base + 1) if order > 1 else -terms.function("digamma", base + 1)
        )
        found -= factored(weight) * tail
    return found


def _of_power(where: Context, body: Term, t: Term) -> Term:
    exponents, _ = as_powers(body, t)
    moving = [(base, exponent) for base, exponent in exponents.items() if t in base.free]
    require(len(moving) == 1 and t not in (moving[0][0] - t).free, "another form")
    base, exponent = moving[0]
    weight = normal(where, body / power(base, exponent))
    require(t not in weight.free and where.shows(-exponent - 1, sg.POSITIVE), "another form")
    return -weight * terms.function("zeta", -exponent, base + 1)


def _of_exponential_series(where: Context, body: Term, t: Term) -> Term:
    """The terms xᵗ/t! after t add up to eˣ·gammainc(t + 1, x)."""
    gammas = [part.args[0] for part in terms.subterms(body) if part.op == "lgamma" and t in part.free]
    require(len(gammas) == 1, "another form")
    (a,) = gammas
    x = normal(where, terms.substitute(body, {t: t + 1}) / body * a)
    require(t not in x.free | (a - t).free and where.shows(x, sg.POSITIVE), "another form")
    weight = normal(where, body * terms.exp(terms.function("lgamma", a)) / power(x, a - ONE))
    return -weight * terms.exp(x) * terms.function("gammainc", a, x)

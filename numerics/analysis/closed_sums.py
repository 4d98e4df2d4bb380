"""Closed forms for geometric series, Poisson's and zeta's, under the terms of `closed_forms`."""

from flint import fmpq, fmpz

from lemmata.numerics.analysis.closed_forms import given, guarded, with_domain
from lemmata.numerics.analysis.monomials import Monomial, NoClosedForm, Reader, calculate, is_natural
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.terms import Real

_MOST_LEFT_OUT = 50


def closed_series(body: Real, name: str, first: int) -> Real:
    reader = Reader(name, is_discrete=True)
    monomials = reader.read(body)
    if not reader.needs_positive <= first <= _MOST_LEFT_OUT or reader.needs_below_one:
        raise NoClosedForm

    def total() -> Real:
        parts = [calculate("factor*exp(offset)*x", own._asdict() | {"x": _series(own, first)}) for own in monomials]
        return apply("+", parts, extended=False)

    return with_domain(guarded(reader.needs, total), body, name)


def _series(own: Monomial, first: int) -> Real:
    """Without its factor and its offset. With Stirling's numbers, a power of k is a sum of falling powers."""
    if own.has_only("power", "offset") and first > 0:
        names = {"s": terms.negate(own.power), "first": fmpq(first)}
        return given("s > 1", names, lambda: calculate("zeta(s, first)", names))
    is_poisson = type(own.factorials) is fmpq and own.factorials == -1
    if not is_natural(own.power) or not own.has_only("ratio", "power", "offset", "rate", *["factorials"] * is_poisson):
        raise NoClosedForm
    power, z = int(own.power.p), calculate("ratio*exp(rate)", own._asdict())

    def value() -> Real:
        falling = "S*z^j*exp(z)" if is_poisson else "S*F*z^j/(1 - z)^(j + 1)"
        parts = [
            calculate(falling, {"z": z, "j": fmpq(j), "S": fmpq(fmpz.stirling_s2(power, j)), "F": fmpq(fmpz.fac_ui(j))})
            for j in range(bool(power), power + 1)
        ]
        for k in range(first):
            weight = fmpq(k**power, fmpz.fac_ui(k) if is_poisson else 1)
            parts.append(calculate("-w*z^k", {"z": z, "w": weight, "k": fmpq(k)}))
        return apply("+", parts, extended=False)

    return value() if is_poisson else given("-1 < z < 1", {"z": z}, value)

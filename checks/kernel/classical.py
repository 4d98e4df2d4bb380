"""Classical series and integrals that neither telescope nor have an antiderivative in the table of functions.

Texts are as in functions.py. A series runs over k from 0, and an integral over t.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lemmata.checks.kernel import functions, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.functions import Fact
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, ZERO, Term


class Row(NamedTuple):
    parameters: str
    condition: str
    body: str
    value: str
    # The ends of an integral. A series has none.
    ends: tuple[Term, ...] = ()


_GAMMA, _GAMMA_MASS = "t^(a - 1)*exp(-r*t)", "exp(lgamma(a))/r^a"
_BETA, _BETA_MASS = "t^(a - 1)*(1 - t)^(b - 1)", "exp(lgamma(a) + lgamma(b) - lgamma(a + b))"
_POSITIVE, _UNIT = (ZERO, HIGHEST), (ZERO, ONE)

TABLE = {
    # Taylor series; at z = 1 by Abel's theorem.
    "exp": Row("z", "z > 0", "z^k*exp(-lgamma(k + 1))", "exp(z)"),
    "alternating exp": Row("z", "z > 0", "cos(pi*k)*z^k*exp(-lgamma(k + 1))", "exp(-z)"),
    "log": Row("z", "0 < z < 1", "z^(k + 1)/(k + 1)", "-log(1 - z)"),
    "alternating log": Row("z", "0 < z <= 1", "cos(pi*k)*z^(k + 1)/(k + 1)", "log(1 + z)"),
    "cosh": Row("z", "z > 0", "z^(2*k)*exp(-lgamma(2*k + 1))", "(exp(z) + exp(-z))/2"),
    "sinh": Row("z", "z > 0", "z^(2*k + 1)*exp(-lgamma(2*k + 2))", "(exp(z) - exp(-z))/2"),
    "atan": Row("z", "0 < z <= 1", "cos(pi*k)*z^(2*k + 1)/(2*k + 1)", "atan(z)"),
    "atanh": Row("z", "0 < z < 1", "z^(2*k + 1)/(2*k + 1)", "(log(1 + z) - log(1 - z))/2"),
    "zeta": Row("s, q", "s > 1 and q > 0", "(k + q)^-s", "zeta(s, q)"),
    # Euler's two integrals, differentiated by an exponent.
    "gamma": Row("a, r", "a > 0 and r > 0", f"log(t)*{_GAMMA}", f"{_GAMMA_MASS}*(digamma(a) - log(r))", _POSITIVE),
    "gamma twice": Row(
        "a, r",
        "a > 0 and r > 0",
        f"log(t)^2*{_GAMMA}",
        f"{_GAMMA_MASS}*((digamma(a) - log(r))^2 + polygamma(1, a))",
        _POSITIVE,
    ),
    "beta": Row("a, b", "a > 0 and b > 0", f"log(t)*{_BETA}", f"{_BETA_MASS}*(digamma(a) - digamma(a + b))", _UNIT),
    "beta reversed": Row(
        "a, b", "a > 0 and b > 0", f"log(1 - t)*{_BETA}", f"{_BETA_MASS}*(digamma(b) - digamma(a + b))", _UNIT
    ),
    # The Fourier transform of a Gaussian.
    "wave": Row(
        "a, m, b, c",
        "a > 0",
        "exp(-a*(t - m)^2)*cos(b*t + c)",
        "(pi/a)^(1/2)*exp(-b^2/(4*a))*cos(b*m + c)",
        (LOWEST, HIGHEST),
    ),
    # The sum of two independent Gaussians is one.
    "erfc": Row(
        "a, m, b, c",
        "a > 0",
        "exp(-a*(t - m)^2)*erfc(b*t + c)",
        "(pi/a)^(1/2)*erfc((b*m + c)/(1 + b^2/a)^(1/2))",
        (LOWEST, HIGHEST),
    ),
}


def instance(name: str, at: Sequence[Term], low: Term, skipped: Term) -> tuple[Term, Term, list[Fact]]:
    """A row at some parameters, its value and its conditions. A series skips some terms, and counts from `low`."""
    require(name in TABLE, "there is no such series or integral")
    row = TABLE[name]
    names = functions.Function(row.parameters, row.condition).named(at)
    x = terms.fresh(low.free.union(*[term.free for term in (skipped, *at)]), integer=not row.ends)
    body, value = functions.calculate(row.body, names | {"k": x, "t": x}), functions.calculate(row.value, names)
    conditions = functions.facts(row.condition, names)
    if row.ends:
        return terms.binder("integral", x, row.ends[0], row.ends[1], body), value, conditions
    left_out = terms.binder("total", x, ZERO, skipped - 1, body)
    series = terms.binder("series", x, low, HIGHEST, terms.substitute(body, {x: x - low + skipped}))
    return series, value - left_out, [*conditions, (skipped, sg.NONNEGATIVE)]

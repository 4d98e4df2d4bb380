"""The gamma function and its kin, with the arguments of scipy.special."""

import math
from collections.abc import Callable

from flint import acb, arb, arb_series, fmpq, fmpz

from lemmata.numerics.primitives.interval import Interval, NotEnclosed, by_ball, monotone
from lemmata.numerics.primitives.record import Array, Exact, Function, Namespace, scipy

_LARGEST_FACTORIAL = 20_000
_LARGEST_BERNOULLI = 100
_OFF_THE_POLES = "x > 0 or x != floor(x)"
_ONE = Interval(arb(1), arb(1))


def _lgamma_range(ball: Callable[[arb], arb], x: Interval) -> Interval:
    """It rises from 2 on, and Γ(x) = Γ(x + 1)/x."""
    if not x.low > 0:
        raise NotEnclosed
    if x.low < 1:
        return _lgamma_range(ball, x + _ONE) - x.increasing(arb.log)
    return x.increasing(ball) if x.low >= 2 else by_ball(ball, x)


def _exact_lgamma(x: fmpq) -> Exact:
    if x.q == 1 and x <= _LARGEST_FACTORIAL:
        return "log(r)", fmpq(fmpz.fac_ui(int(x.p) - 1))
    if x.q == 2 and x <= _LARGEST_BERNOULLI:  # Γ(k + 1/2) = (2k)!/(4ᵏ·k!)·√π
        k = int(x.floor())
        return "log(r*sqrt(pi))", fmpq(fmpz.fac_ui(2 * k), 4**k * fmpz.fac_ui(k))
    return None


def _binomial(n: arb, k: arb) -> arb:
    if n.is_integer() and k.is_integer() and n >= 0 and (k < 0 or k > n):
        return arb(0)
    if k.is_integer() and 0 <= k <= 200:
        return n.bin(int(k.unique_fmpz()))
    if n > -1 and k > -1 and n - k > -1:
        return ((n + 1).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()).exp()
    return arb("nan")


def _binomial_range(_: object, n: Interval, k: Interval) -> Interval:
    top, first, second = (_lgamma_range(arb.lgamma, x + _ONE) for x in (n, k, n - k))
    return (top - first - second).increasing(arb.exp, arb(0))


def _array_binomial(xp: Namespace, n: Array, k: Array) -> Array:
    """For −1 < k < n + 1, and for all integers with n ≥ 0; otherwise nan."""
    whole = (n == xp.floor(n)) & (k == xp.floor(k)) & (n >= 0)
    top, first, second = (xp.where(x > -1, xp.special("gammaln", x + 1), math.nan) for x in (n, k, n - k))
    value = xp.exp(top - first - second)
    return xp.where(whole, xp.where((k < 0) | (k > n), 0.0, xp.round(value)), value)


def _polygamma(n: arb, x: arb) -> arb:
    """Left of 0, by ψₙ(x) = ψₙ(x − ⌊x⌋) − (−1)ⁿ·(ψₙ(⌈x⌉ − x) − ψₙ(1 − x)), which needs no step for each integer."""
    if not x < 0:
        return acb(x).polygamma(n).real
    above, below, mirrored = (acb(y).polygamma(n).real for y in (x - x.floor(), x.ceil() - x, 1 - x))
    return above - (below - mirrored) * (1 if (n / 2).is_integer() else -1)


def _array_polygamma(xp: Namespace, n: Array, x: Array) -> Array:
    points = xp.where(x < 0, x - xp.floor(x), x), xp.ceil(x) - x, 1 + xp.abs(x)
    above, below, mirrored = (xp.special("polygamma", n, y) for y in points)
    return xp.where(x < 0, above - (below - mirrored) * (1 - 2 * (n % 2)), above)


def _polygamma_range(ball: Callable[..., arb], n: Interval, x: Interval) -> Interval:
    """Right of 0, its derivative has the sign of (−1)ⁿ. The domain makes n one integer."""
    return monotone(1, 1 if (n.low / 2).is_integer() else -1)(ball, n, x) if x.low > 0 else by_ball(ball, n, x)


def _exact_polygamma(n: fmpq, x: fmpq) -> Exact:
    if not n:
        return "digamma(x)"
    return "(-1)^(n + 1)*exp(lgamma(n + 1))*zeta(n + 1, 1)" if x == 1 else None


def _zeta_range(ball: Callable[..., arb], s: Interval, q: Interval) -> Interval:
    """Each term (q + k)⁻ˢ falls in q, and in s too if q ≥ 1."""
    if s.low > 1 and (q.low >= 1 or s.low == s.high):
        return monotone(-1, -1)(ball, s, q).meet(Interval(arb(0), arb("inf")))
    return by_ball(ball, s, q)


def _exact_zeta(s: fmpq, q: fmpq) -> Exact:
    """Euler's values, at even and at negative integers."""
    if q != 1 or s.q != 1 or abs(s) > _LARGEST_BERNOULLI:
        return None
    k = int(s.p)
    if k <= 0:
        return (-1) ** -k * fmpq.bernoulli(1 - k) / (1 - k)
    return None if k % 2 else ("r*pi^s", abs(fmpq.bernoulli(k)) * 2 ** (k - 1) / fmpz.fac_ui(k))


def _array_zeta(xp: Namespace, s: Array, q: Array) -> Array:
    # Below 1, scipy has only Riemann's function, which it takes a lone argument to mean.
    return xp.where(q == 1, xp.special("zeta", s), xp.special("zeta", s, q))


GAMMAS = (
    Function(
        "lgamma(x)",
        domain="x > 0",
        ball=arb.lgamma,
        range=_lgamma_range,
        edges={"x == inf": "inf"},
        exact=_exact_lgamma,
        derivative=("digamma(x)",),
        series=arb_series.lgamma,
        array=scipy("gammaln"),
        sympy="loggamma(x)",
        aliases=("gammaln", "loggamma", "lngamma"),
    ),
    Function("factorial(k)", "exp(lgamma(k + 1))", sympy="factorial(k)"),
    Function(
        "binomial(n, k)",
        ball=_binomial,
        range=_binomial_range,
        derivative=("value*(digamma(n + 1) - digamma(n - k + 1))", "value*(digamma(n - k + 1) - digamma(k + 1))"),
        smooth="n > -1 and k > -1 and n - k > -1",
        array=_array_binomial,
        sympy="binomial(n, k)",
        aliases=("binom", "comb", "choose", "ncr"),
    ),
    Function(
        "gamma(x)",
        # Left of 0, by Euler's reflection formula.
        "cases(x > 0, exp(lgamma(x)), pi/sin(pi*x)*exp(-lgamma(1 - x)))",
        domain=_OFF_THE_POLES,
        derivative=("value*digamma(x)",),
        array=scipy("gamma"),
        sympy="gamma(x)",
        latex="\\Gamma",
    ),
    Function(
        "betaln(a, b)",
        "lgamma(a) + lgamma(b) - lgamma(a + b)",
        domain="a > 0 and b > 0",
        derivative=("digamma(a) - digamma(a + b)", "digamma(b) - digamma(a + b)"),
        array=scipy("betaln"),
        aliases=("lbeta", "logbeta"),
    ),
    Function(
        "beta(a, b)",
        "exp(betaln(a, b))",
        domain="a > 0 and b > 0",
        derivative=("value*(digamma(a) - digamma(a + b))", "value*(digamma(b) - digamma(a + b))"),
        array=scipy("beta"),
        sympy="beta(a, b)",
        latex="\\mathrm{B}",
    ),
    Function(
        "digamma(x)",
        domain=_OFF_THE_POLES,
        ball=arb.digamma,
        cost=5,
        range=lambda ball, x: x.increasing(ball),  # Its derivative is a sum of squares.
        edges={"x == inf": "inf"},
        derivative=("polygamma(1, x)",),
        array=scipy("digamma"),
        sympy="polygamma(0, x)",
        from_sympy={"digamma(x)": "digamma(x)"},
        aliases=("psi",),
    ),
    Function(
        "polygamma(n, x)",
        domain=f"n >= 0 and n == floor(n) and ({_OFF_THE_POLES})",
        ball=_polygamma,
        cost=30,
        range=_polygamma_range,
        edges={"x == inf and n == 0": "inf", "x == inf": "0"},
        exact=_exact_polygamma,
        derivative=("0", "polygamma(n + 1, x)"),
        array=_array_polygamma,
        sympy="polygamma(n, x)",
        from_sympy={"trigamma(x)": "polygamma(1, x)"},
        aliases=("trigamma",),
    ),
    Function(
        "zeta(s, q)",
        defaults={"q": 1},
        domain="s > 1 and q > 0 or q == 1 and s != 1",
        ball=lambda s, q: s.zeta() if q == 1 else s.zeta(q),
        cost=30,
        range=_zeta_range,
        edges={"s == inf and q == 1": "1"},
        exact=_exact_zeta,
        derivative=(None, "-s*zeta(s + 1, q)"),
        array=_array_zeta,
        sympy="zeta(s, q)",
        from_sympy={"zeta(s)": "zeta(s)"},
        latex="\\zeta",
    ),
)

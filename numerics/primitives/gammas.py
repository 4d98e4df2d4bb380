"""The gamma function and its kin, with the arguments of scipy.special."""

import math
from collections.abc import Callable

from flint import arb, arb_series, ctx, fmpq, fmpz

from lemmata.numerics.effort import METER
from lemmata.numerics.primitives.interval import Interval, NotEnclosed, by_ball, monotone
from lemmata.numerics.primitives.record import Array, Exact, Function, Namespace, scipy

_LARGEST_FACTORIAL = 20_000
_LARGEST_BERNOULLI = 100
# Of polygamma and zeta: past these, scipy's and Arb's own are not used.
_LARGE_ORDER, _HUGE_ORDER = 10, 2**40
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


def _hurwitz(s: arb, q: arb) -> arb:
    """For s > 1. Arb takes minutes over a huge s, and there the terms after the first are compared with an integral."""
    METER.spend(ctx.prec**2 / 400)
    if s < _HUGE_ORDER:
        return s.zeta() if q == 1 else s.zeta(q)
    return q**-s + (q + 1) ** -s * ((q + 1) / (s - 1) + arb(0.5).union(arb(1)))


def _polygamma(n: arb, x: arb) -> arb:
    """Left of 0, by ψₙ(x) = ψₙ(x − ⌊x⌋) − (−1)ⁿ·(ψₙ(⌈x⌉ − x) − ψₙ(1 − x)), which needs no step for each integer."""
    if n.is_zero():
        return x.digamma()
    parity = n.cos_pi()
    scale = -parity * (n + 1).gamma()
    if x > 0:
        return scale * _hurwitz(n + 1, x)
    above, below, mirrored = (_hurwitz(n + 1, y) for y in (x - x.floor(), x.ceil() - x, 1 - x))
    return scale * (above - parity * (below - mirrored))


def _array_hurwitz(xp: Namespace, s: Array, q: Array, scale: Array) -> Array:
    """scaleˢ·ζ(s, q) by Euler and Maclaurin, for an s so large that scipy's factors leave the range of floats."""
    *first, last = (xp.exp(-s * xp.log1p(k / q)) for k in range(1, 41))
    end = q + 40
    rest, slope = end / (s - 1) + 0.5, s / end
    for k, divisor in enumerate((12, -720, 30_240, -1_209_600)):
        rest, slope = rest + slope / divisor, slope * (s + 2 * k + 1) / end * (s + 2 * k + 2) / end
    root = (scale / q) ** (s / 2)
    return root * (1 + sum(first) + xp.where(last > 0, last * rest, 0.0)) * root


def _array_polygamma(xp: Namespace, n: Array, x: Array) -> Array:
    parity = 1 - 2 * (n % 2)

    def right_of_zero(y: Array) -> Array:
        value = xp.special("polygamma", n, y)
        if not xp.any(n > _LARGE_ORDER):
            return value
        scale = xp.exp(xp.special("gammaln", n + 1) / (n + 1))
        return xp.where(n > _LARGE_ORDER, -parity * _array_hurwitz(xp, n + 1, y, scale), value)

    above, below, mirrored = map(right_of_zero, (xp.where(x < 0, x - xp.floor(x), x), xp.ceil(x) - x, 1 + xp.abs(x)))
    return xp.where(x < 0, above - parity * (below - mirrored), above)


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


def _zeta_series(s: arb_series, q: arb) -> arb_series:
    if not abs(s[0]) < _HUGE_ORDER:
        raise NotEnclosed
    METER.spend(s.prec * ctx.prec**2 / 400)
    return s.zeta(q)


def _exact_zeta(s: fmpq, q: fmpq) -> Exact:
    """Euler's values, at even and at negative integers."""
    if q != 1 or s.q != 1 or abs(s) > _LARGEST_BERNOULLI:
        return None
    k = int(s.p)
    if k <= 0:
        return (-1) ** -k * fmpq.bernoulli(1 - k) / (1 - k)
    return None if k % 2 else ("r*pi^s", abs(fmpq.bernoulli(k)) * 2 ** (k - 1) / fmpz.fac_ui(k))


def _array_zeta(xp: Namespace, s: Array, q: Array) -> Array:
    hurwitz = xp.special("zeta", s, q)
    if xp.any(s > _LARGE_ORDER):
        hurwitz = xp.where(s > _LARGE_ORDER, _array_hurwitz(xp, s, q, 1.0), hurwitz)
    # Below 1, scipy has only Riemann's function, which it takes a lone argument to mean.
    return xp.where(q == 1, xp.special("zeta", s), hurwitz)


def _stirling_rest(x: Array) -> Array:
    """lgamma(x) − (x − 1/2)·log x + x − log(2π)/2, for x ≥ 15."""
    return sum(x ** (-1.0 - 2 * k) / divisor for k, divisor in enumerate((12, -360, 1260, -1680, 1188)))


def _array_betaln(xp: Namespace, a: Array, b: Array) -> Array:
    """scipy subtracts three values of lgamma. Here their large parts are cancelled by hand."""
    small, large = xp.minimum(a, b), xp.maximum(a, b)
    shared = _stirling_rest(large) - _stirling_rest(a + b) - (large + small - 0.5) * xp.log1p(small / large)
    one_large = xp.special("gammaln", small) + small * (1 - xp.log(large))
    both_large = small * xp.log(small / large) + xp.log(2 * math.pi / small) / 2 + _stirling_rest(small)
    return xp.where(large < 15, xp.special("betaln", a, b), shared + xp.where(small < 15, one_large, both_large))


def _array_beta(xp: Namespace, a: Array, b: Array) -> Array:
    return xp.where(xp.maximum(a, b) < 15, xp.special("beta", a, b), xp.exp(_array_betaln(xp, a, b)))


GAMMAS = (
    Function(
        "lgamma(x)",
        domain="x > 0",
        ball=arb.lgamma,
        most_bits=16_384,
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
        array=_array_betaln,
        aliases=("lbeta", "logbeta"),
    ),
    Function(
        "beta(a, b)",
        "exp(betaln(a, b))",
        domain="a > 0 and b > 0",
        derivative=("value*(digamma(a) - digamma(a + b))", "value*(digamma(b) - digamma(a + b))"),
        array=_array_beta,
        sympy="beta(a, b)",
        latex="\\mathrm{B}",
    ),
    Function(
        "digamma(x)",
        domain=_OFF_THE_POLES,
        ball=arb.digamma,
        cost=5,
        most_bits=16_384,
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
        most_bits=4_096,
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
        ball=lambda s, q: _hurwitz(s, q) if s > 1 else s.zeta(),
        cost=30,
        most_bits=4_096,
        range=_zeta_range,
        edges={"s == inf and q == 1": "1"},
        exact=_exact_zeta,
        derivative=(None, "-s*zeta(s + 1, q)"),
        series=_zeta_series,
        array=_array_zeta,
        room="min(1, abs(x - 1))",
        sympy="zeta(s, q)",
        from_sympy={"zeta(s)": "zeta(s)"},
        latex="\\zeta",
    ),
)

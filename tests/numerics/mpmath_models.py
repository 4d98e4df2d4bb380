"""The functions of numbers in mpmath. Outside its domain, a model raises or gives no finite real number."""

import mpmath as mp


def _increasing_root(f, low, high):
    for _ in range(160):
        middle = (low + high) / 2
        low, high = (middle, high) if f(middle) < 0 else (low, middle)
    return mp.findroot(f, (low, high), verify=False) if f(low) and f(low) != f(high) else low


def _kl_inverse(q, c):
    assert 0 <= q <= 1 and c >= 0
    if q == 1 or not c:
        return q
    # In u = −log(1 − p), which keeps the digits of 1 − p.
    u = _increasing_root(
        lambda u: (q and q * mp.log(q / -mp.expm1(-u))) + (1 - q) * (mp.log(1 - q) + u) - c, -mp.log(1 - q), mp.mpf(1e5)
    )
    return -mp.expm1(-u)


def _kl_inverse_lower(q, c):
    assert 0 <= q <= 1 and c >= 0
    if q == 0 or not c:
        return q
    return mp.exp(
        -_increasing_root(
            lambda u: q * (mp.log(q) + u) + ((1 - q) and (1 - q) * mp.log((1 - q) / -mp.expm1(-u))) - c,
            -mp.log(q),
            mp.mpf(1e5),
        )
    )


def _betainc(a, b, x):
    assert a > 0 and b > 0 and 0 <= x <= 1
    return mp.betainc(a, b, 0, x, regularized=True)


def _betaincinv(a, b, p):
    assert a > 0 and b > 0 and 0 <= p <= 1
    if p in (0, 1):
        return p
    if p > _betainc(a, b, mp.mpf(0.5)):
        return 1 - _betaincinv(b, a, 1 - p)
    return mp.exp(_increasing_root(lambda u: _betainc(a, b, mp.exp(u)) - p, mp.mpf(-1e4), mp.log(0.5)))


def _only(condition, value):
    assert condition
    return value()


# Where mpmath has no function of that name, or one with a wider domain.
MODELS = {
    "abs": abs,
    "log2": lambda x: mp.log(x, 2),
    "xlogy": lambda x, y: _only(y >= 0, lambda: x and x * mp.log(y)),
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "lgamma": lambda x: _only(x > 0, lambda: mp.loggamma(x)),
    "factorial": lambda k: _only(k > -1, lambda: mp.factorial(k)),
    "binomial": lambda n, k: _only(
        (mp.isint(k) and (k >= 0 or (mp.isint(n) and n >= 0))) or min(n, k, n - k) > -1, lambda: mp.binomial(n, k)
    ),
    "beta": lambda a, b: _only(a > 0 and b > 0, lambda: mp.beta(a, b)),
    "betaln": lambda a, b: _only(a > 0 and b > 0, lambda: mp.log(mp.beta(a, b))),
    "polygamma": lambda n, x: _only(mp.isint(n) and n >= 0 and (x > 0 or not mp.isint(x)), lambda: mp.psi(n, x)),
    "zeta": lambda s, q: _only((s > 1 and q > 0) or q == 1, lambda: mp.zeta(s, q)),
    "ndtr": mp.ncdf,
    "ndtri": lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1),
    "gammainc": lambda a, x: _only(a > 0 and x >= 0, lambda: mp.gammainc(a, 0, x, regularized=True)),
    "gammaincc": lambda a, x: _only(a > 0 and x >= 0, lambda: mp.gammainc(a, x, regularized=True)),
    "betainc": _betainc,
    "betaincinv": _betaincinv,
    "lambertw": lambda x, k: _only(k in (0, -1), lambda: mp.lambertw(x, int(k))),
    "kl_inverse": _kl_inverse,
    "kl_inverse_lower": _kl_inverse_lower,
}

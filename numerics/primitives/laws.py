"""The distribution functions of the normal, gamma and beta laws, and their quantiles, as in scipy.special."""

from functools import partial

from flint import arb, arb_series, ctx, fmpq, fmpz

from lemmata.numerics.primitives.incomplete import Beta, Gamma, tail
from lemmata.numerics.primitives.interval import at_corners, monotone
from lemmata.numerics.primitives.inverses import crossing, sigmoid
from lemmata.numerics.primitives.record import Array, Exact, Function, Namespace, limits, one_value, scipy

_UNIT = (0, 1)
_BELL = "2/sqrt(pi)*exp(-x^2)"
_GAMMA_DENSITY = "exp(xlogy(a - 1, x) - x - lgamma(a))"
_LOG_BETA_DENSITY = "xlogy(a - 1, {0}) + xlogy(b - 1, 1 - {0}) + lgamma(a + b) - lgamma(a) - lgamma(b)"
_LONGEST_EXACT_SUM = 200
_INCOMPLETE_COST, _INCOMPLETE_BITS = 1_000, 2_048


def _erfc(x: arb) -> arb:
    """Far out, Arb's bound on the effect of a radius is too loose at any precision."""
    return at_corners(arb.erfc, (-1,), x) if x > 1_000 else x.erfc()


def _gamma_tail(is_upper: bool, a: arb, x: arb) -> arb:
    def at_point(a: arb, x: arb) -> arb:
        return tail(Gamma(a), x, is_upper) if x > 0 else arb(int(is_upper))

    return at_corners(at_point, (-1, 1), a, x)


def _beta_tail(is_upper: bool, a: arb, b: arb, x: arb) -> arb:
    def at_point(a: arb, b: arb, x: arb) -> arb:
        return tail(Beta(a, b), x, is_upper) if 0 < x < 1 else arb(int((x > 0) != is_upper))

    return at_corners(at_point, (-1, 1, 1), a, b, x)


def _poisson_tail(formula: str, a: fmpq, x: fmpq) -> Exact:
    if a.q != 1 or a > _LONGEST_EXACT_SUM or x.height_bits() > 64:
        return None
    return formula, sum(x**k / fmpz.fac_ui(k) for k in range(int(a.p)))


def _exact_betainc(a: fmpq, b: fmpq, x: fmpq) -> fmpq | None:
    if a == b and 2 * x == 1:
        return x
    n = a + b - 1
    if a.q != 1 or b.q != 1 or n > _LONGEST_EXACT_SUM or x.height_bits() > 64:
        return None
    trials = int(n.p)  # A tail of the binomial law.
    return sum(fmpz.bin_uiui(trials, k) * x**k * (1 - x) ** (trials - k) for k in range(int(a.p), trials + 1))


def _betaincinv(a: arb, b: arb, p: arb) -> arb:
    if not 0 < p < 1:
        return p if p.is_exact() else arb(0).union(arb(1))
    is_upper = p > 0.5

    def excess(u: arb) -> arb:
        """In the logarithm of the smaller tail, which is nearly linear in u = log(x/(1 − x))."""
        small = _beta_tail(is_upper, a, b, sigmoid(u)) if u < 0 else _beta_tail(not is_upper, b, a, sigmoid(-u))
        return (1 - p).log() - small.log() if is_upper else small.log() - p.log()

    # A p near 1 takes many bits to hold, and gives the answer only those of 1 − p.
    with ctx.workprec(min(ctx.prec, max(20, (1 - p).rel_accuracy_bits() + 20))):
        return arb.union(*map(sigmoid, crossing(excess, (a.log() - b.log()).mid(), (1 / a + 1 / b).sqrt().mid())))


def _array_betaincinv(xp: Namespace, a: Array, b: Array, p: Array) -> Array:
    """scipy's often fails near 0, where p·a·B(a, b) = xᵃ·(1 − a·(b − 1)·x/(a + 1) + …) is easily solved."""
    first = p ** (1 / a) * xp.exp((xp.log(a) + xp.function("betaln", a, b)) / a)
    near_zero = first * (1 + (b - 1) * first / (a + 1))
    return xp.where(first * (1 + b) < 1e-9, near_zero, xp.special("betaincinv", a, b, p))


def _exact_betaincinv(a: fmpq, b: fmpq, p: fmpq) -> Exact:
    if a == b and 2 * p == 1:
        return p
    return "p^(1/a)" if b == 1 else "1 - (1 - p)^(1/b)" if a == 1 else None


LAWS = (
    Function(
        "erf(x)",
        ball=arb.erf,
        range=monotone(1),
        image=(-1, 1),
        edges=limits("-1", "1"),
        exact=one_value(0, 0),
        derivative=(_BELL,),
        series=arb_series.erf,
        array=scipy("erf"),
        sympy="erf(x)",
    ),
    Function(
        "erfc(x)",
        ball=_erfc,
        range=monotone(-1),
        image=(0, 2),
        edges=limits("2", "0"),
        exact=one_value(0, 1),
        derivative=(f"-{_BELL}",),
        series=arb_series.erfc,
        array=scipy("erfc"),
        sympy="erfc(x)",
    ),
    Function(
        "ndtr(x)",
        "erfc(-x/sqrt(2))/2",
        derivative=("exp(-x^2/2)/sqrt(2*pi)",),
        array=lambda xp, x: xp.special("erfc", -x * 0.5**0.5) / 2,
        image=_UNIT,
        aliases=("normcdf", "normalcdf", "pnorm"),
    ),
    Function(
        "erfinv(x)",
        domain="-1 <= x <= 1",
        ball=arb.erfinv,
        cost=20,
        most_bits=65_536,
        range=monotone(1),
        edges={"x^2 == 1": "x/0"},
        exact=one_value(0, 0),
        derivative=("sqrt(pi)/2*exp(value^2)",),
        array=scipy("erfinv"),
        sympy="erfinv(x)",
        from_sympy={"erfcinv(x)": "-ndtri(x/2)/sqrt(2)"},
    ),
    Function(
        "ndtri(p)",
        domain="0 <= p <= 1",
        ball=lambda p: -arb(2).sqrt() * (2 * p).erfcinv(),
        cost=20,
        most_bits=65_536,
        range=monotone(1),
        edges={"p == 0": "-1/0", "p == 1": "1/0"},
        exact=lambda p: 0 if 2 * p == 1 else None,
        derivative=("sqrt(2*pi)*exp(value^2/2)",),
        array=scipy("ndtri"),
        sympy="sqrt(2)*erfinv(2*p - 1)",
        aliases=("probit", "norminv", "qnorm"),
    ),
    Function(
        "gammainc(a, x)",
        domain="a > 0 and x >= 0",
        ball=partial(_gamma_tail, False),
        cost=_INCOMPLETE_COST,
        most_bits=_INCOMPLETE_BITS,
        range=monotone(-1, 1),
        image=_UNIT,
        edges={"x == 0": "0", "x == inf and a < inf": "1"},
        exact=partial(_poisson_tail, "1 - r*exp(-x)"),
        derivative=(None, _GAMMA_DENSITY),
        smooth="x > 0",
        array=scipy("gammainc"),
        sympy="lowergamma(a, x)/gamma(a)",
        from_sympy={"lowergamma(a, x)": "gammainc(a, x)*gamma(a)"},
        aliases=("igamma",),
    ),
    Function(
        "gammaincc(a, x)",
        domain="a > 0 and x >= 0",
        ball=partial(_gamma_tail, True),
        cost=_INCOMPLETE_COST,
        most_bits=_INCOMPLETE_BITS,
        range=monotone(1, -1),
        image=_UNIT,
        edges={"x == 0": "1", "x == inf and a < inf": "0"},
        exact=partial(_poisson_tail, "r*exp(-x)"),
        derivative=(None, f"-{_GAMMA_DENSITY}"),
        smooth="x > 0",
        array=scipy("gammaincc"),
        sympy="uppergamma(a, x)/gamma(a)",
        from_sympy={"uppergamma(a, x)": "gammaincc(a, x)*gamma(a)"},
        aliases=("igammac",),
    ),
    Function(
        "betainc(a, b, x)",
        domain="a > 0 and b > 0 and 0 <= x <= 1",
        ball=partial(_beta_tail, False),
        cost=_INCOMPLETE_COST,
        most_bits=_INCOMPLETE_BITS,
        range=monotone(-1, 1, 1),
        image=_UNIT,
        edges={"x == 0": "0", "x == 1": "1"},
        exact=_exact_betainc,
        derivative=(None, None, f"exp({_LOG_BETA_DENSITY.format('x')})"),
        smooth="0 < x < 1",
        array=scipy("betainc"),
        sympy="betainc_regularized(a, b, 0, x)",
        from_sympy={
            "betainc_regularized(a, b, x, y)": "betainc(a, b, y) - betainc(a, b, x)",
            "betainc(a, b, x, y)": "(betainc(a, b, y) - betainc(a, b, x))*beta(a, b)",
        },
    ),
    Function(
        "betaincinv(a, b, p)",
        domain="a > 0 and b > 0 and 0 <= p <= 1",
        ball=_betaincinv,
        cost=_INCOMPLETE_COST,
        most_bits=_INCOMPLETE_BITS,
        range=monotone(1, -1, 1),
        image=_UNIT,
        edges={"p == 0": "0", "p == 1": "1"},
        exact=_exact_betaincinv,
        derivative=(None, None, f"exp(-({_LOG_BETA_DENSITY.format('value')}))"),
        smooth="0 < p < 1",
        array=_array_betaincinv,
    ),
)

"""Functions that solve an equation: Lambert's W, and the inverses of kl between Bernoulli laws."""

import math
from collections.abc import Callable

from flint import arb, ctx

from lemmata.numerics.effort import METER
from lemmata.numerics.primitives.interval import ABOVE_ALL, BELOW_ALL, Interval, monotone
from lemmata.numerics.primitives.record import Array, Function, Namespace

_MOST_STEPS, _FIRST_BITS = 400, 200
# Past this, exp(−u) is no float.
_FARTHEST_LOGIT = 744.0
_BISECTIONS, _NEWTON_STEPS = 16, 4


def sigmoid(u: arb) -> arb:
    return 1 / (1 + (-u).exp()) if u.is_finite() else arb(int(u > 0))


def crossing(rising: Callable[[arb], arb], start: arb, step: arb) -> tuple[arb, arb]:
    """Two points, perhaps infinite, between which an increasing function is zero.

    An end only moves to a point where the sign is certain, so a poor guess costs time and nothing else.
    """
    if ctx.prec > _FIRST_BITS:  # One secant step doubles the digits, and those at half the precision are cheap.
        with ctx.workprec(ctx.prec // 2):
            low, high = crossing(rising, start, step)
        if low.is_finite() and high.is_finite():
            start, step = ((low + high) / 2).mid(), (high - low).mid()
    low, high = BELOW_ALL, ABOVE_ALL
    heights: dict[arb, arb] = {}

    def probe(u: arb) -> arb:
        nonlocal low, high
        heights[u] = height = rising(u)
        low, high = max(low, u) if height < 0 else low, min(high, u) if height > 0 else high
        return height

    def surround(centre: arb, radius: arb, is_done: Callable[[arb], bool]) -> None:
        for turn in range(40):
            for u in ((centre - radius).mid(), (centre + radius).mid()):
                if low < u < high:
                    probe(u)
            if is_done(radius):
                return
            radius *= 2 ** (1 + turn * turn // 8)

    surround(start, step, lambda _: low.is_finite() and high.is_finite())
    if not (low.is_finite() and high.is_finite()):
        return low, high
    # Secant steps, or a bisection where one leaves the bracket or fails to shrink.
    before, u, height_before, height = low, high, heights[low], heights[high]
    allowed = 2 * (high - low)
    for _ in range(_MOST_STEPS):
        guess = (u - height * (u - before) / (height - height_before)).mid()
        if not (low < guess < high and abs(guess - u) < allowed):
            guess = ((low + high) / 2).mid()
        allowed = abs(u - before) / 2
        before, height_before, u, height = u, height, guess, probe(guess)
        if not (height < 0 or height > 0) or not low < ((low + high) / 2).mid() < high:
            break
    least = (abs(u) + 1) * arb(2) ** (4 - ctx.prec)
    if (blur := (2 * height.rad() * abs((u - before) / (height - height_before))).mid()) > least:
        least = blur  # No sign is certain any nearer than this.
    surround(u, least, lambda radius: high - low < 3 * radius)
    return low, high


def _kl_logit(q: arb, rest: arb, c: arb) -> tuple[arb, arb]:
    """The u at which kl(q, p) = c, for p = q + rest·sigmoid(u) and rest = 1 − q. The divergence rises with u."""

    def excess(u: arb) -> arb:
        METER.spend(10 + ctx.prec / 16)
        return rest * u.exp().log1p() - (q if q.is_zero() else q * (rest * sigmoid(u) / q).log1p()) - c

    return (BELOW_ALL, BELOW_ALL) if c.is_zero() or rest.is_zero() else crossing(excess, arb(0), arb(1))


def _kl_inverse(q: arb, c: arb) -> arb:
    return q + (1 - q) * arb.union(*map(sigmoid, _kl_logit(q, 1 - q, c)))


def _kl_inverse_lower(q: arb, c: arb) -> arb:
    return q * arb.union(*[sigmoid(-u) for u in _kl_logit(1 - q, q, c)])


def _array_kl_logit(xp: Namespace, q: Array, rest: Array, c: Array) -> Array:
    """The same as the two shares sigmoid(u) and sigmoid(−u). It moves exp(−|u|), which has more digits than u."""

    def excess(share: Array, softplus: Array) -> Array:
        ratio = rest * share / q
        return rest * softplus - q * xp.log1p(xp.where(ratio < 1e300, ratio, 1e300)) - c

    is_positive, reach = excess(0.5, math.log(2)) < 0, _FARTHEST_LOGIT / 2
    small = xp.zeros_like(q + c) + math.exp(-reach)
    METER.spend(1_000 + math.prod(small.shape))
    for turn in range(_BISECTIONS + _NEWTON_STEPS):
        share = xp.where(is_positive, 1.0, small) / (1 + small)
        height = excess(share, xp.log1p(small) - xp.where(is_positive, xp.log(small), 0.0))
        if turn < _BISECTIONS:
            reach /= 2
            step = -reach * xp.sign(height)
        else:
            step = -height / (rest * share) * (q / share + rest)
            step = xp.where(xp.abs(step) < 2 * reach, step, 0.0)  # A longer one is rounding noise.
        small = small * xp.exp(xp.where(is_positive, -step, step))
    small = xp.where((c == 0) | (small < 2e-323), 0.0, small)
    return [xp.where(is_small, small, 1.0) / (1 + small) for is_small in (~is_positive, is_positive)]


def _array_lambertw(xp: Namespace, x: Array, branch: Array) -> Array:
    """The real solution of w·eʷ = x that is at least −1 (branch 0) or at most −1 (branch −1)."""
    is_lower, square = branch != 0, 2 * (math.e * x + 1)
    is_near, is_trivial = square < 0.6, ~is_lower & ((xp.abs(x) < 1e-17) | (x == math.inf))
    root = (1 + 2 * branch) * xp.sqrt(xp.where(is_near & (square > 0), square, 0.0))
    series = -1 + root * (1 + root * (-1 / 3 + root * (11 / 72 - root * 43 / 540)))
    w = xp.where(is_near, series, xp.where(is_lower, xp.log(-x) - xp.log(-xp.log(-x)), xp.log1p(x)))
    for _ in range(6):
        # Newton's step for w = log(x/w), which cannot overflow. On branch −1, x/w could underflow.
        w = w + (xp.where(is_lower, xp.log(-x) - xp.log(-w), xp.log(x / w)) - w) * (w / (1 + w))
    # The iteration divides by 1 + w, so right at the branch point the series stands alone.
    return xp.where(is_trivial, x, xp.where(square > 1e-7, w, series))


def _lambertw_range(ball: Callable[..., arb], x: Interval, branch: Interval) -> Interval:
    if branch.is_zero:
        return monotone(1, 1)(ball, x, branch).meet(Interval(arb(-1), ABOVE_ALL))
    return monotone(-1, 1)(ball, x, branch)


_KL_DOMAIN = "0 <= q <= 1 and c >= 0"
# By implicit differentiation of kl(q, value) = c.
_KL_DERIVATIVE = (
    "cases(c == 0, 1, (xlogy(value*(1 - value), value/q) - xlogy(value*(1 - value), (1 - value)/(1 - q)))/(value - q))",
    "value*(1 - value)/(value - q)",
)


def _kl_array_derivative(side: int) -> tuple[str, ...]:
    """For a tiny c, floats lose value − q. It is side·sqrt(2c·q(1 − q)) + 2c·(1 − 2q)/3 + O(c^(3/2))."""
    by_q = f"1 + {side}*(1 - 2*q)*sqrt(c)/sqrt(2*q*(1 - q))"
    by_c = f"{side}*sqrt(q*(1 - q)/2)/sqrt(c) + 2*(1 - 2*q)/3"
    return tuple(f"cases(c < 2e-11*q*(1 - q), {near}, {far})" for near, far in zip((by_q, by_c), _KL_DERIVATIVE))


INVERSES = (
    Function(
        "lambertw(x, branch)",
        defaults={"branch": 0},
        domain="x >= -exp(-1) and (branch == 0 or branch == -1 and x < 0)",
        ball=lambda x, branch: x.lambertw(int(branch.unique_fmpz())),
        range=_lambertw_range,
        edges={"x == inf": "inf", "x == -exp(-1)": "-1"},
        exact=lambda x, _: None if x else 0,
        derivative=("exp(-value)/(1 + value)", "0"),
        series=lambda x, branch: x.lambertw(int(branch.unique_fmpz())),
        array=_array_lambertw,
        sympy="LambertW(x, branch)",
        from_sympy={"LambertW(x)": "lambertw(x)"},
        aliases=("productlog",),
    ),
    Function(
        "kl_inverse(q, c)",
        domain=_KL_DOMAIN,
        ball=_kl_inverse,
        cost=100,
        most_bits=16_384,
        range=monotone(1, 1),
        image=(0, 1),
        edges={"q == 1 or c == inf": "1", "c == 0": "q", "q == 0": "1 - exp(-c)"},
        derivative=_KL_DERIVATIVE,
        smooth="q < 1",
        array=lambda xp, q, c: q + (1 - q) * _array_kl_logit(xp, q, 1 - q, c)[0],
        array_derivative=_kl_array_derivative(1),
        latex="\\mathrm{kl}^{-1}",
        aliases=("klinv", "invkl", "kl_inverse_upper"),
    ),
    Function(
        "kl_inverse_lower(q, c)",
        domain=_KL_DOMAIN,
        ball=_kl_inverse_lower,
        cost=100,
        most_bits=16_384,
        range=monotone(1, -1),
        image=(0, 1),
        edges={"q == 0 or c == inf": "0", "c == 0": "q", "q == 1": "exp(-c)"},
        derivative=_KL_DERIVATIVE,
        smooth="q > 0",
        array=lambda xp, q, c: q * _array_kl_logit(xp, 1 - q, q, c)[1],
        array_derivative=_kl_array_derivative(-1),
    ),
)

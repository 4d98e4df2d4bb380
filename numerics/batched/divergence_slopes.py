"""The derivatives of the divergences. They agree with the textbook's along the simplex, so up to a constant a law.

At an entry that is 0, a slope that would be infinite is kept finite, so that it does not become nan behind a softmax.
"""

import math

from lemmata.numerics.batched.laws import EXP_TAIL, LARGEST_ORDER, Pair, as_laws, at_most, exponent, paired
from lemmata.numerics.batched.namespaces import Array, cast, detached, namespace, polynomial

_LOG_2 = math.log(2)


def entropy(_: Array, p: Array) -> tuple[Array]:
    xp = namespace(p)
    p, _, valid = as_laws(p, p)
    return (-xp.log(xp.where((p > 0) & valid[..., None], p, 1.0)),)


def kl(_: Array, p: Array, q: Array) -> tuple[Array, Array]:
    xp, pair = namespace(p), paired(*as_laws(p, q)[:2])
    return xp.where(pair.both, pair.logs, 0.0), xp.where(pair.both, -pair.gap / pair.y, 1.0)


def chi2(_: Array, p: Array, q: Array) -> tuple[Array, Array]:
    xp, pair = namespace(p), paired(*as_laws(p, q)[:2])
    excess = xp.where(pair.both, pair.gap / pair.y, -1.0)
    return 2 * excess, -excess * (excess + 2)


def js(_: Array, p: Array, q: Array) -> tuple[Array, Array]:
    xp, (both, _, x, y, gap) = namespace(p), paired(*as_laws(p, q)[:2])
    is_near = xp.abs(gap) <= (x + y) / 2
    v, middle = xp.where(is_near, gap / (x + y), 0.0), xp.log((x + y) / 2)
    by_p, by_q = (xp.where(is_near, xp.log1p(u), xp.log(mass) - middle) for u, mass in ((v, x), (-v, y)))
    return xp.where(both, by_p, _LOG_2) / 2, xp.where(both, by_q, _LOG_2) / 2


def tv(_: Array, p: Array, q: Array) -> tuple[Array, Array]:
    p, q, _ = as_laws(p, q)
    xp, pair = namespace(p), paired(p, q)
    half = xp.sign(xp.where(pair.both, pair.gap, p - q)) / 2
    return half, -half


def hellinger2(_: Array, p: Array, q: Array) -> tuple[Array, Array]:
    xp, (both, _, x, y, gap) = namespace(p), paired(*as_laws(p, q)[:2])
    between = gap / (xp.sqrt(x) + xp.sqrt(y))
    return xp.where(both, between / xp.sqrt(x), 1.0), xp.where(both, -between / xp.sqrt(y), 1.0)


def renyi(value: Array, a: Array, p: Array, q: Array) -> tuple[Array, Array, Array]:
    """With t = a − 1 and the tilted law w ∝ p (p/q)ᵗ, they are kl(w, p)/t², a(w/p − 1)/t and 1 − w/q."""
    xp, usable = namespace(p), namespace(p).isfinite(value)[..., None]
    p, q = (xp.where(usable, law, 1 / p.shape[-1]) for law in (p, q))
    value, a = xp.where(usable, value[..., None], 0.0), at_most(xp.where(usable, a[..., None], 2.0), LARGEST_ORDER)
    t, pair = a - 1, paired(p, q)
    both, logs, tilt = pair.both, pair.logs, _Tilt(a, p, q, pair)
    # log(w/p) is t·(logs − value), unless the value is so large that it has rounded away what that difference needs.
    is_far = xp.abs(t * value) > 1
    z, u = (
        xp.where(is_far, tilt.log_over(p), t * (logs - value)),
        xp.where(is_far, tilt.log_over(q), a * logs - t * value),
    )
    is_small, is_mild = xp.abs(z) <= 1, xp.abs(u) <= 1
    divisor = xp.where(t == 0, 1.0, t)
    small, spread = xp.where(is_small, z, 0.0), xp.where(is_far, z / divisor, logs - value)
    tail = polynomial(small, EXP_TAIL)
    by_p = xp.where(
        is_small, a * spread * (1 + small * tail), tilt.over(p, a / xp.abs(divisor)) * xp.sign(t) - a / divisor
    )
    by_q = xp.where(is_mild, -xp.expm1(xp.where(is_mild, u, 0.0)), 1 - tilt.over(q, xp.ones_like(a)))
    by_a = xp.where(is_small, p * spread**2 * (1 + (small - 1) * tail), (tilt.law * (z - 1) + p) / divisor**2)
    by_a = xp.sum(xp.where(both, by_a, p / divisor**2), axis=-1)
    return by_a, xp.where(both, by_p, xp.where(t == 0, 0.0, -a / divisor)), xp.where(both, by_q, 1.0)


class _Tilt:
    """The law w ∝ pᵃ q¹⁻ᵃ. Powers of two are kept apart, since an exponential would magnify their rounding."""

    def __init__(self, a: Array, p: Array, q: Array, pair: Pair) -> None:
        self.xp = xp = namespace(p)
        self.both, is_near = pair.both, pair.is_near
        (p_part, p_power), (q_part, q_power) = self._split(p), self._split(q)
        # log(p/q) = rest + power·log 2, and w ∝ base·(p/q)^order with an order of at least −1/2.
        rest, power = xp.where(is_near, pair.logs, xp.log(p_part / q_part)), xp.where(is_near, 0.0, p_power - q_power)
        base, order = xp.where(a < 0.5, q, p), xp.where(a < 0.5, a, a - 1)
        part, scale = self._split(base)
        logs = rest + power * _LOG_2
        lead = logs - xp.max(xp.where(self.both, logs, -1e4), axis=-1, keepdims=True)
        heights = xp.where(self.both, scale * _LOG_2 + order * lead, -math.inf)
        is_top = xp.arange(p.shape[-1], device=p.device) == xp.argmax(detached(heights), axis=-1, keepdims=True)

        def top(x: Array) -> Array:
            return xp.sum(cast(is_top, xp.float64) * x, axis=-1, keepdims=True)

        # w = part·2^power·exp(growth).
        self.growth = xp.where(self.both, order * ((rest - top(rest)) + (power - top(power)) * _LOG_2), 0.0)
        self.power = scale - top(scale)
        weights = xp.where(self.both, self._grown(part, self.power), 0.0)
        total = xp.sum(weights, axis=-1, keepdims=True)
        self.part, self.law = part / total, weights / total

    def over(self, x: Array, factor: Array) -> Array:
        """factor·w/x."""
        xp, (part, power) = self.xp, self._split(x)
        shift = exponent(xp.where(factor > 0, factor, 1.0))
        return self._grown(
            self.part / part * (factor / 2.0**shift), xp.where(factor > 0, self.power - power + shift, -1e4)
        )

    def log_over(self, x: Array) -> Array:
        part, power = self._split(x)
        return self.xp.log(self.part / part) + ((self.power - power) * _LOG_2 + self.growth)

    def _split(self, x: Array) -> tuple[Array, Array]:
        x = self.xp.where(self.both, x, 1.0)
        return x / 2.0 ** exponent(x), exponent(x)

    def _grown(self, part: Array, power: Array) -> Array:
        """part·2^power·exp(growth), which overflows only if it must."""
        xp = self.xp
        growth = xp.clip(self.growth, -4_000.0, 4_000.0)
        steps = xp.round(detached(growth) / _LOG_2)
        half = xp.floor(xp.clip(power + steps, -2_000.0, 2_000.0) / 2)
        return (
            part
            * xp.exp(growth - steps * _LOG_2)
            * 2.0**half
            * 2.0 ** (xp.clip(power + steps, -2_000.0, 2_000.0) - half)
        )

"""The transform that bounds the excess zero-one risk by the excess logistic risk."""

import math

from lemmata.numerics.batched.gradients import with_slopes
from lemmata.numerics.batched.namespaces import Array, in_double, namespace


def _slopes(value: Array, t: Array) -> tuple[Array]:
    xp = namespace(t)
    return (xp.where(xp.isnan(value), 0.0, xp.atanh(t)),)


@in_double
@with_slopes(_slopes)
def J(t: Array) -> Array:
    """((1 + t) log(1 + t) + (1 − t) log(1 − t))/2; nan unless 0 ≤ t ≤ 1."""
    xp = namespace(t)
    is_small = t <= 0.5
    small, large = xp.where(is_small, t, 0.0), xp.where(is_small, 0.5, t)
    # As written, two terms of the size of t cancel down to t²/2.
    near = small * xp.atanh(small) + xp.log1p(-small * small) / 2
    far = ((1 + large) * xp.log1p(large) + (1 - large) * xp.log1p(-xp.where(large < 1, large, 0.0))) / 2
    return xp.where((t >= 0) & (t <= 1), xp.where(is_small, near, far), math.nan)

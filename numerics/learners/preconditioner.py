"""An approximate inverse of the Hessian of the logistic loss plus ‖θ‖²/2.

Parameters are [repeat, sample, contrast, axis]. The K − 1 contrasts span the scores that sum to 0, and the axes are
the principal axes of the features, the widest first.
"""

from __future__ import annotations

import math

import numpy as np
from array_api_compat import is_torch_array

from lemmata.numerics.batched.namespaces import Array, cast
from lemmata.numerics.placement import beside, device_of, library, working_bytes

_LARGEST_INVERSE = 2_304
# An axis on which the data's curvature is not this many times the penalty's gains nothing from the full inverse.
_STEEP = 2.0
# Smaller probabilities add nothing, and their products would be subnormal, which is slow.
NEGLIGIBLE = 1e-12


class Preconditioner:
    """Inverts one sample's Hessian in full on the widest axes, and axis by axis on the others."""

    def __init__(self, x: Array, p: Array, copies: Array, contrasts: Array, *, cheap: bool) -> None:
        """From `x[repeat, row, axis]`, whose dtype it keeps, `p[repeat, class, row]` and `copies[repeat, 1, row]`."""
        xp = library(x)
        (repeats, rows, _), (classes, free) = x.shape, contrasts.shape
        mass = copies * p
        spread = xp.sum(mass * (1 - p), axis=1, keepdims=True)
        coupling = xp.sum(mass, axis=-1)[..., None] * beside(x, np.eye(classes)) - mass @ p.mT
        shares, turn = xp.linalg.eigh(contrasts.mT @ coupling @ contrasts)
        shares = xp.clip(shares / (xp.sum(spread, axis=-1) + NEGLIGIBLE), 0.0, 1.0)
        curvature = cast(shares[..., None], x.dtype) * (cast(spread + NEGLIGIBLE, x.dtype) @ (x * x))
        steep = int(xp.sum(xp.any(curvature[:, -1] > _STEEP, axis=0)))
        largest = min(_LARGEST_INVERSE, math.isqrt(working_bytes(device_of(x)) // (8 * repeats)))
        self.head = head = 1 if cheap else max(1, min(steep, largest // free))
        self.turn = cast(turn, x.dtype)[:, None]
        self.tail = 1 / (curvature[:, None, :, head:] + 1)
        self.inverse = _inverse(_hessian(x[..., :head], p, copies, contrasts))
        # In multiplications, to be weighed against the steps that a fresh one would save.
        self.cost = repeats * (rows * (classes * head) ** 2 / 2 + (free * head) ** 3)

    def __call__(self, r: Array) -> Array:
        repeats, samples, free, _ = r.shape
        head = r[..., : self.head].reshape(repeats, samples, -1) @ self.inverse
        tail = self.turn @ (self.tail * (self.turn.mT @ r[..., self.head :]))
        return library(r).concat([head.reshape(repeats, samples, free, -1), tail], axis=-1)


def _hessian(x: Array, p: Array, copies: Array, contrasts: Array) -> Array:
    xp = library(x)
    (repeats, rows, head), (classes, free) = x.shape, contrasts.shape
    roots = cast(p * (p > NEGLIGIBLE) * xp.sqrt(copies), x.dtype).mT
    step = max(1, working_bytes(device_of(x)) // (16 * repeats * classes * head))
    total: Array = 0
    for start in range(0, rows, step):
        z = (roots[:, start : start + step, :, None] * x[:, start : start + step, None]).reshape(
            repeats, -1, classes * head
        )
        total = total + z.mT @ z
    # This is minus the Hessian, but for its diagonal blocks. Those follow from the others without cancellation.
    blocks = total.reshape(repeats, classes, head, classes, head)
    for k in range(classes):
        blocks[:, k, :, k] *= 0
        blocks[:, k, :, k] -= xp.sum(blocks[:, k], axis=2)
    q = cast(contrasts, x.dtype).mT
    half = (-q @ blocks.reshape(repeats, classes, -1)).reshape(repeats, free * head, classes, head)
    return (q @ half).reshape(repeats, free * head, free * head)


def _inverse(hessian: Array) -> Array:
    """Of hessian + 1, with as little more on the diagonal as rounding allows."""
    xp = library(hessian)
    index = xp.arange(hessian.shape[-1], device=hessian.device)
    diagonal = xp.abs(hessian[:, index, index])
    for extra in (100 * xp.finfo(hessian.dtype).eps, 1e-3, 1.0):
        hessian[:, index, index] = diagonal * (1 + float(extra)) + 1
        if (inverse := _by_cholesky(hessian)) is not None:
            return inverse
    hessian = xp.zeros_like(hessian)
    hessian[:, index, index] = 1 / (diagonal + 1)
    return hessian


def _by_cholesky(matrices: Array) -> Array | None:
    """The array API has no inverse from a Cholesky factor, and its general one takes several times as long."""
    if is_torch_array(matrices):
        import torch

        factors, failed = torch.linalg.cholesky_ex(matrices)
        return None if failed.any() else torch.cholesky_inverse(factors)
    from scipy.linalg.lapack import get_lapack_funcs

    factorise, invert = get_lapack_funcs(("potrf", "potri"), (matrices,))
    inverses = np.empty_like(matrices)
    for inverse, matrix in zip(inverses, matrices):
        factor, failed = factorise(matrix.T)
        if failed:
            return None
        upper, _ = invert(factor, overwrite_c=True)
        np.add(upper, upper.T, out=inverse)
        np.fill_diagonal(inverse, upper.diagonal())
    return inverses

"""det, inv and psd of a batch of float matrices, by the array library's own factorisations."""

import math

from lemmata.numerics.batched.namespaces import Array, cast, detached, namespace

# psd forgives this much, against the greatest entry and for each row: rounding moves an eigenvalue 0 either way.
_SLACK = 1e-14


def of_matrix(name: str, matrices: Array) -> Array:
    """A matrix with an entry that is not finite gives nan, as does the inverse of a singular one."""
    xp, size = namespace(matrices), matrices.shape[-1]
    identity = xp.eye(size, dtype=matrices.dtype, device=matrices.device)
    is_usable = xp.all(xp.isfinite(matrices), axis=(-2, -1))
    matrices = xp.where(is_usable[..., None, None], matrices, identity)
    if name == "det":
        return xp.where(is_usable, xp.linalg.det(matrices), math.nan)
    if name == "inv":
        is_regular = (is_usable & (xp.linalg.slogdet(detached(matrices))[0] != 0))[..., None, None]
        return xp.where(is_regular, xp.linalg.inv(xp.where(is_regular, matrices, identity)), math.nan)
    matrices = detached(matrices)
    slack = _SLACK * size * xp.max(xp.abs(matrices), axis=(-2, -1))
    is_symmetric = xp.max(xp.abs(matrices - matrices.mT), axis=(-2, -1)) <= slack
    has_signs = xp.linalg.eigvalsh(matrices)[..., 0] >= -slack
    return xp.where(is_usable, cast(is_symmetric & has_signs, xp.float64), math.nan)

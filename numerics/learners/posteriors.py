"""The posteriors of ERM and of Gibbs learners.

`counts[..., x, y]` is a numpy array or torch tensor, and the result `[..., j]` is of the same kind, on the same device.
`hypotheses[j][x][y]` holds positive numbers, read as in a problem file: "1/3", a Fraction, or a float as it prints.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from lemmata.numerics.batched.namespaces import Array, as_doubles, cast, like, namespace, to_numpy
from lemmata.numerics.errors import InputError, shorten


def erm_posterior(counts: Array, hypotheses: Any) -> Array:
    """Uniform on the hypotheses of greatest likelihood, which are found exactly.

    Floats settle the samples with one clear winner. The others go to the host, each distinct one once.
    """
    tables = _exact_tables(hypotheses)
    rows, batch, dtype = _rows(counts, tables)
    xp, logs = namespace(rows), _logs(tables)
    scores = rows @ like(rows, logs.T)
    # A dot product of m terms errs by at most about m·2⁻⁵³ times the sum of their sizes, in any order of summation.
    errors = rows @ like(rows, (np.abs(logs.T) + 1e-290) * (logs.shape[1] + 4) * 2.0**-52)
    winners = scores + errors >= xp.max(scores - errors, axis=-1, keepdims=True)
    close = xp.sum(winners, axis=-1) > 1
    if xp.any(close):
        exact = _exact_winners(to_numpy(rows[close]), to_numpy(winners[close]), tables)
        winners[close] = xp.asarray(exact, device=rows.device)
    return _normalised(cast(winners, xp.float64), batch, dtype)


def gibbs_posterior(counts: Array, hypotheses: Any, gamma: Any) -> Array:
    """Proportional to likelihood^gamma."""
    tables = _exact_tables(hypotheses)
    rows, batch, dtype = _rows(counts, tables)
    xp = namespace(rows)
    # Ratios to the best entry of each cell keep out of the scores what all hypotheses share, and its rounding.
    scores = float(_exact(gamma, "gamma")) * (rows @ like(rows, _logs(tables / tables.max(axis=0)).T))
    return _normalised(xp.exp(scores - xp.max(scores, axis=-1, keepdims=True)), batch, dtype)


def _exact(value: Any, what: str) -> fmpq:
    try:
        return fmpq(*Fraction(str(value.tolist() if hasattr(value, "tolist") else value)).as_integer_ratio())
    except (ValueError, ZeroDivisionError):
        raise InputError(f'{what} is {shorten(repr(value), 40)}, not a number such as "1/3" or 0.25') from None


def _exact_tables(hypotheses: Any) -> np.ndarray:
    entries = np.array(hypotheses.tolist() if hasattr(hypotheses, "tolist") else hypotheses, dtype=object)
    if entries.ndim != 3 or not entries.size:
        raise InputError("hypotheses must be a list of tables h[x][y] of one shape")
    tables = np.frompyfunc(lambda entry: _exact(entry, "an entry of a hypothesis"), 1, 1)(entries)
    if not (tables > 0).all():
        raise InputError("a hypothesis must give every label a positive probability")
    return tables


def _logs(tables: np.ndarray) -> np.ndarray:
    """One row per hypothesis, good to the last bit also for entries next to 1."""
    with ctx.workprec(128 + max(entry.height_bits() for entry in tables.flat)):
        return np.array([[float(arb(entry).log()) for entry in table.flat] for table in tables])


def _rows(counts: Array, tables: np.ndarray) -> tuple[Array, tuple[int, ...], Any]:
    """One row per sample, the shape of the batch, and the dtype of the result."""
    (counts,), dtype = as_doubles(counts)
    if tuple(counts.shape[-2:]) != tables.shape[1:]:
        raise InputError(f"counts has shape {tuple(counts.shape)}, which must end in a hypothesis's {tables.shape[1:]}")
    xp, batch = namespace(counts), tuple(counts.shape[:-2])
    rows = xp.reshape(counts, (math.prod(batch), tables[0].size))
    # A sample that is not made of counts gets nan; raising an error instead would make every call wait for the device.
    return xp.where((rows >= 0) & (rows < math.inf) & (rows == xp.floor(rows)), rows, math.nan), batch, dtype


def _normalised(weights: Array, batch: tuple[int, ...], dtype: Any) -> Array:
    xp = namespace(weights)
    with np.errstate(invalid="ignore"):
        laws = weights / xp.sum(weights, axis=-1, keepdims=True)
    return cast(xp.reshape(laws, (*batch, weights.shape[-1])), dtype)


def _exact_winners(rows: np.ndarray, candidates: np.ndarray, tables: np.ndarray) -> np.ndarray:
    rows = np.ascontiguousarray(rows, dtype=np.int64)
    _, first, which = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), return_index=True, return_inverse=True)
    winners = np.zeros((len(first), len(tables)), dtype=bool)
    for won, row, rivals in zip(winners, rows[first].tolist(), map(np.flatnonzero, candidates[first])):
        likelihoods = [math.prod(h**count for h, count in zip(tables[j].flat, row) if count) for j in rivals]
        greatest = max(likelihoods)
        won[rivals] = [likelihood == greatest for likelihood in likelihoods]
    return winners[which]

"""det, inv and psd in any arithmetic, by whichever of three exact methods is the cheapest that applies."""

from fractions import Fraction
from functools import partial, reduce

import numpy as np
from flint import fmpq, fmpq_mat

from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import Arrays, ShapeError
from lemmata.numerics.evaluation.values import CONTEXT, Value

_MOST_ROWS_EXPANDED = 3
_SINGULAR = "inv needs a matrix whose determinant is not 0"


def of_matrix(name: str, matrix: Value, arrays: Arrays) -> Value:
    rows, columns = matrix.shape
    if rows != columns or matrix.sequences:
        raise ShapeError(f"{name} takes a square matrix, not {matrix.describe()}")
    if getattr(arrays.arithmetic, "extended", False):
        is_finite = arrays.compare("<", arrays.apply("abs", matrix), arrays.number("inf"))
        matrix = arrays.require(is_finite, matrix, f"{name} needs finite entries")
    if matrix.data.size == rows * rows and all(type(x) is fmpq for x in matrix.data.flat):
        return _of_rationals(name, fmpq_mat(matrix.data[0, 0, 0].tolist()), arrays)
    # Without a choice of pivots, elimination would lose the digits of floats.
    is_long = rows > _MOST_ROWS_EXPANDED and not arrays.arithmetic.approximate
    return (_by_elimination(name, matrix, arrays) if is_long else None) or _by_expansion(name, matrix, arrays)


def _by_elimination(name: str, matrix: Value, arrays: Arrays) -> Value | None:
    """Gauss and Jordan's, with the identity alongside for inv. None unless every pivot is certainly other than 0."""
    size, apply, pivots = matrix.shape[0], arrays.arithmetic.apply, []
    alongside = [np.broadcast_to(_identity(size, arrays).data, matrix.data.shape)] if name == "inv" else []
    rest = np.concatenate([matrix.data, *alongside], axis=-1)
    for place in range(size):
        pivots.append(Value(rest[..., place, 0]))
        if not arrays.decided(arrays.compare("!=", pivots[-1], arrays.false)):
            return None
        row = apply("/", rest[..., [place], 1:], rest[..., [place], :1])
        rest = apply("-", rest[..., 1:], apply("*", rest[..., :1], row))
        rest[..., [place], :] = row
    if name == "psd":
        return _is_symmetric_with_signs(matrix, pivots, arrays)
    return Value(rest) if name == "inv" else arrays.fold("prod", arrays.stack(pivots))


def _by_expansion(name: str, matrix: Value, arrays: Arrays) -> Value:
    """No step needs a sign, so the entries may be unknowns."""
    minors, adjugate = _expanded(matrix, arrays)
    if name == "det":
        return minors[-1]
    if name == "inv":
        is_regular = arrays.compare("!=", minors[-1], arrays.false)
        return arrays.require(is_regular, arrays.apply("/", adjugate, minors[-1]), _SINGULAR)
    # The eigenvalues of a symmetric matrix are real, so none is negative just if none of these sums is.
    return _is_symmetric_with_signs(matrix, minors, arrays)


def _is_symmetric_with_signs(matrix: Value, numbers: list[Value], arrays: Arrays) -> Value:
    is_symmetric = arrays.fold("all", arrays.compare("==", matrix, Value(matrix.data.swapaxes(-1, -2))))
    signs = [arrays.compare(">=", x, arrays.false) for x in numbers]
    return arrays.both(is_symmetric, reduce(partial(arrays.apply, "min"), signs))


def _expanded(matrix: Value, arrays: Arrays) -> tuple[list[Value], Value]:
    """The sums of the principal minors of each order, and the adjugate, by Faddeev and LeVerrier's recurrence."""
    arithmetic, size = arrays.arithmetic, matrix.shape[0]
    identity = _identity(size, arrays)
    adjugate, product, minors = identity, matrix, []
    for order in range(1, size + 1):
        trace = arrays.fold("sum", Value(product.data.diagonal(axis1=-2, axis2=-1)))
        minors.append(arrays.apply("/", trace, arrays.number(order)))
        if order < size:
            adjugate = arrays.apply("-", arrays.apply("select", identity, minors[-1], arrays.false), product)
            pairs = matrix.data[..., :, None, :], adjugate.data.swapaxes(-1, -2)[..., None, :, :]
            product = Value(arithmetic.reduce("+", arithmetic.apply("*", *pairs)))
    return minors, adjugate


def _identity(size: int, arrays: Arrays) -> Value:
    return Value(arrays.arithmetic.integers(np.eye(size, dtype=int).reshape((1,) * CONTEXT + (size, size))))


def _of_rationals(name: str, matrix: fmpq_mat, arrays: Arrays) -> Value:
    size = matrix.nrows()
    METER.spend(20 + size**3 * (1 + size * max(x.height_bits() for x in matrix.entries()) / 1_000))
    if name == "psd":
        has_signs = all(coefficient >= 0 for coefficient in (-matrix).charpoly().coeffs())
        return arrays.true if has_signs and matrix == matrix.transpose() else arrays.false
    determinant = matrix.det()
    if name == "det":
        return arrays.number(Fraction(int(determinant.p), int(determinant.q)))
    entries = np.empty((1,) * CONTEXT + (size, size), dtype=object)
    entries.flat[:] = matrix.inv().entries() if determinant else [arrays.arithmetic.undefined(_SINGULAR).item()]
    return Value(entries)

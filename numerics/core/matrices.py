"""The forms that depend on whether an argument is a number, a vector or a matrix."""

from collections.abc import Callable
from fractions import Fraction

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.scope import Misuse
from lemmata.numerics.formulas import tree


def _dot(x: Expr, y: Expr) -> Expr:
    if len(x.shape) > 1 or len(y.shape) > 1:
        raise Misuse("dot takes vectors; for matrices write A @ B, or sum(A*B)")
    if ex.differ(x.shape, y.shape):
        raise Misuse(f"{ex.describe(x.shape)} does not match {ex.describe(y.shape)}")
    return _summed(ex.Apply((x, y), "*"))


def _norm(x: Expr) -> Expr:
    if not x.shape:
        return ex.Apply((x,), "abs")
    return ex.Apply((_summed(ex.Apply((x, ex.Constant(Fraction(2))), "^")),), "sqrt")


def _summed(x: Expr) -> Expr:
    total = ex.Fold((x,), "sum") if x.shape else x
    if total.sort.misfit:
        raise Misuse(total.sort.misfit)
    return total


def _vector(x: Expr) -> Expr:
    if len(x.shape) > 1:
        raise Misuse("the p-norm of a matrix has several meanings; write the one that you mean as a sum or a maximum")
    return x


def _powers(x: Expr, p: Expr) -> Expr:
    """A square needs no abs, so that norm(x, 2) is read as norm(x) is."""
    if p.shape:
        raise Misuse("the order of a norm must be a number")
    return ex.Apply((x if p.as_sum == {1: 2} else ex.Apply((x,), "abs"), p), "^")


def _square(matrix: Expr) -> Expr:
    if misfit := ex.unless_square("trace", matrix.shape):
        raise Misuse(misfit)
    return matrix


def _size(n: Expr) -> Expr:
    literal = n.as_sum.get(1, Fraction(0)) if n.as_sum.keys() <= {1} else Fraction(1)
    if n.shape or literal < 1 or literal.denominator != 1:
        raise Misuse("identity takes its number of rows, a positive integer")
    return n


def _matmul(left: Expr, right: Expr) -> Expr:
    """Unequal inner lengths that only an evaluation can tell are refused there, by the product of row and column."""
    if not (0 < len(left.shape) < 3 and 0 < len(right.shape) < 3):
        raise Misuse("@ takes matrices and vectors; multiply by a number with *")
    if ex.differ(left.shape[-1:], right.shape[:1]):
        raise Misuse(f"{ex.describe(left.shape)} cannot be multiplied by {ex.describe(right.shape)}")
    if len(left.shape) == 2:
        return _array(left, 0, "i", lambda i: _matmul(ex.Entry((left, i)), right))
    if len(right.shape) == 2:
        return _array(right, 1, "j", lambda j: _matmul(left, _column(right, j)))
    return _dot(left, right)


def _column(matrix: Expr, j: Expr) -> Expr:
    return _array(matrix, 0, "k", lambda k: ex.Entry((ex.Entry((matrix, k)), j)))


def _array(like: Expr, axis: int, name: str, entry: Callable[[Expr], Expr]) -> Expr:
    index = ex.Bound(name, source=tree.Name(name))
    size = like.shape[axis]
    # The kernel may read a fixed size as any size, which it can only follow through len.
    size = ex.length(like, axis) if not size or isinstance(size, ex.Constant) else size
    return ex.Bind((ex.ONE, size, entry(index)), "array", index)


FORMS: dict[str, Callable[..., Expr]] = {"_dot": _dot, "_norm": _norm, "_vector": _vector, "_matmul": _matmul}
FORMS |= {"_square": _square, "_size": _size, "_powers": _powers}

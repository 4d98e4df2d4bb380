"""Whether an expression depends on the sample, and on the hypothesis drawn."""

from lemmata.checks.kernel.support import cached
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr

SAMPLE, HYPOTHESIS = frozenset({"sample"}), frozenset({"hypothesis"})
_NONE: frozenset[str] = frozenset()
_BRINGS = {
    **dict.fromkeys(("counts", "posterior", "train_mean", "train_product"), SAMPLE),
    **dict.fromkeys(("drawn", "mean_given_h"), HYPOTHESIS),
}
_BINDS = {"mean": SAMPLE | HYPOTHESIS, "mean_given_h": SAMPLE, "by_sample": SAMPLE, "by_hypothesis": HYPOTHESIS}


@cached
def axes(expr: Expr) -> frozenset[str]:
    """Apart from what its bound variables stand for."""
    parts = (expr.body, *expr.requirements) if isinstance(expr, ex.Use) else expr.parts
    found = _NONE.union(*map(axes, parts))
    if isinstance(expr, ex.Quantity):
        return found - _BINDS.get(expr.name, _NONE) | _BRINGS.get(expr.name, _NONE)
    return found

"""How far a subscript may range, under the sums round it."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.numerics.formulas.tree import Binder, Name
from lemmata.theorems.unmarked.affine import Affine, affine
from lemmata.theorems.unmarked.forms import Span


def extremes(index: Affine, binders: Sequence[Binder]) -> tuple[Affine, Affine]:
    """Its least and greatest value, in terms of what the binders do not count."""
    least = greatest = index
    for binder in reversed(binders):
        if isinstance(span := binder.args[0], Span):
            low, high = map(affine, span.args)
            least, greatest = _at_end(least, binder, low, high), _at_end(greatest, binder, high, low)
    return least, greatest


def _at_end(index: Affine, binder: Binder, if_rising: Affine, if_falling: Affine) -> Affine:
    variable = Name(binder.variable)
    weight = index.weights.get(variable, 0)
    return index + ((if_rising if weight > 0 else if_falling) - affine(variable)) * weight

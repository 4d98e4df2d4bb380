"""What goes without saying of a matrix's square roots and of its extreme eigenvalues."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from lemmata.numerics.formulas.tree import Call, Node, Operation, number
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.drafting.norms import inner_product
from lemmata.theorems.unmarked.drafting.sorts import MATRIX, Sorts
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.forms import TRANSPOSE, Applied, Place, head_name, places, relation, shown

_EXTREMES = {"lambda_min": ">=", "lambda_max": "<="}


def add_spectra(formulas: Sequence[Node], sorts: Sorts, supplement: Supplement) -> None:
    parts = [place for formula in formulas for place in places(formula)]
    for place in parts:
        node = place.node
        if isinstance(node, Operation) and node.operator == "^" and sorts.of_atom(node.args[0]) is MATRIX:
            _add_root(node, place, supplement)
        elif isinstance(node, Applied) and head_name(node) in _EXTREMES and len(node.args) == 2:
            _add_rayleigh(node, parts, sorts, supplement)


def _add_root(root: Operation, place: Place, supplement: Supplement) -> None:
    matrix, exponent = root.args[0], affine(root.args[1]).value
    if exponent is None or abs(exponent) != Fraction(1, 2):
        return
    square = matrix if exponent > 0 else Operation((matrix, number(-1)), "^")
    sentence = f"{shown(root)} is the symmetric square root of {shown(square)}"
    supplement.add(relation(Operation((root, root), "*"), "==", square), sentence, place.binders)
    supplement.add(relation(Call((root,), TRANSPOSE), "==", root), sentence, place.binders)


def _add_rayleigh(eigenvalue: Applied, parts: Sequence[Place], sorts: Sorts, supplement: Supplement) -> None:
    """For each xᵀAx that occurs."""
    matrix, sign = eigenvalue.args[1], _EXTREMES[head_name(eigenvalue) or ""]
    for place in parts:
        pair = inner_product(place.node, sorts)
        for vector, image in (pair, pair[::-1]) if pair else ():
            if image == Operation((matrix, vector), "*"):
                bound = Operation((eigenvalue, Call((vector, vector), "dot")), "*")
                fact = relation(Call((vector, image), "dot"), sign, bound)
                supplement.add(fact, f"{shown(matrix)} is symmetric", place.binders)

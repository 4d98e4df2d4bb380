"""Symbols that a draft takes for numbers, though they stand as a vector, a matrix or an operator would."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lemmata.numerics.formulas.tree import Index, Name, Node, Operation, Relation, walk
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.drafting.sorts import NUMBER, VECTOR, Sorts, looks_like_a_matrix, written_factors
from lemmata.theorems.unmarked.forms import RATES, Applied, atoms, head_name, is_call, places, words

_VECTORS = words("theta u v w x y z")
_OPERANDS = words("f g h u v w x y z phi psi X Y Z W V Q")
_OPERATORS = words("P Pi Phi Psi")
_DIFFERENCES = words("d Delta D")
_TRANSPOSES = (Name("T"), Name("t"), Name("H"))


def doubtful_numbers(formulas: Sequence[Node], sorts: Sorts) -> list[Node]:
    """Those on which a proof of the step may rest. The step is the first formula."""
    parts = [place.node for place in places(formulas[0])]
    return [*_unless_known([*_only_in_pairs(parts)], formulas, sorts), *misread_numbers(formulas, sorts)]


def misread_numbers(formulas: Sequence[Node], sorts: Sorts) -> list[Node]:
    """Those on which a counterexample may rest too. One to a product of numbers is one to an inner product."""
    parts = [place.node for place in places(formulas[0])]
    return _unless_known([*_in_bold(formulas[0]), *_in_bars(parts), *_acting(parts, sorts)], formulas, sorts)


def _unless_known(suspects: Sequence[Node], formulas: Sequence[Node], sorts: Sorts) -> list[Node]:
    """What a fact puts in an order is a number."""
    orders = [node for fact in formulas[1:] for node in walk(fact) if isinstance(node, Relation)]
    ordered = {head_name(side) for order in orders if "==" not in order.operators for side in order.args}
    return [
        symbol
        for symbol in dict.fromkeys(suspects)
        if isinstance(symbol, Name | Index) and sorts.of_atom(symbol) is NUMBER
        if not sorts.is_declared(symbol) and head_name(symbol) not in ordered
    ]


def _letter(node: Node) -> str:
    """Without its accents and primes."""
    return (head_name(node) or "").rstrip("'").partition("_")[0]


def _in_bold(step: Node) -> Iterator[Node]:
    """With a subscript it may be an entry."""
    for place in atoms(step):
        if isinstance(place.node, Name) and {"bf", "vec"} & set(place.node.name.split("_")[1:]):
            yield place.node


def _only_in_pairs(parts: Sequence[Node]) -> Iterator[Node]:
    """θ · u may be an inner product, if neither stands anywhere but in such a product or between bars."""
    paired: Counter[Node] = Counter()
    for node in parts:
        pair = written_factors(node)[-2:]
        if len(pair) == 2 and all(map(_is_like_a_vector, pair)):
            paired.update(place.node for factor in pair for place in atoms(factor))
    measured = Counter(node.args[0] for node in parts if is_call(node, "abs"))
    counts = Counter(parts)
    yield from (symbol for symbol in paired if counts[symbol] <= paired[symbol] + measured[symbol])


def _is_like_a_vector(node: Node) -> bool:
    terms = affine(node)
    are_letters = all(_letter(term) in _VECTORS and not isinstance(term, Applied) for term in terms.weights)
    return bool(terms.weights) and not terms.constant and are_letters


def _in_bars(parts: Sequence[Node]) -> Iterator[Node]:
    """|A + B| and |cΣ| may be determinants, or the sizes of sets."""
    for inside in [node.args[0] for node in parts if is_call(node, "abs") and isinstance(node.args[0], Operation)]:
        lasts = [written_factors(term)[-1] for term in affine(inside).weights]
        if all(looks_like_a_matrix(last) or _letter(last) in ("S", "T") for last in lasts):
            yield from lasts


def _acting(parts: Sequence[Node], sorts: Sorts) -> Iterator[Node]:
    """The first symbol of x^T y, x'y, Δx, Pf and Lx, where x is a vector."""
    for first, second in [pair for node in parts for pair in pairwise(written_factors(node))]:
        operand = written_factors(second)[0]
        operand = operand.args[0] if isinstance(operand, Operation) else operand
        if isinstance(first, Operation) and first.operator == "^":
            may_be_transposed = first.args[1] in _TRANSPOSES and _letter(first.args[0]) not in RATES
            if may_be_transposed and (_letter(operand) in _OPERANDS or looks_like_a_matrix(operand)):
                yield first.args[0]
            continue
        name = head_name(first) or ""
        may_be_a_row = name.endswith("'") and _letter(first) in _VECTORS | {"X", "beta"}
        may_be_a_matrix = name[:1].isupper() and sorts.of_atom(second) is VECTOR
        if may_be_a_row or may_be_a_matrix or (_is_like_an_operator(first) and _letter(operand) in _OPERANDS):
            yield first


def _is_like_an_operator(symbol: Node) -> bool:
    """Δ_i is a gap, and no difference."""
    name = head_name(symbol) or ""
    return name in _OPERATORS or name.endswith("_cal") or (isinstance(symbol, Name) and name in _DIFFERENCES)

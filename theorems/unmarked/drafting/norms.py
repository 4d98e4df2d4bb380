"""Norms and inner products that the claim language lacks: as those it has, or as unknowns with the laws of norms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Operation, number, walk
from lemmata.theorems.unmarked.affine import Affine, affine
from lemmata.theorems.unmarked.choosing.matching import blanked
from lemmata.theorems.unmarked.drafting.combinations import combinations_for, split_product
from lemmata.theorems.unmarked.drafting.sorts import MATRIX, NUMBER, ROW, VECTOR, Sorts, written_factors
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.forms import (
    GRADIENT,
    OTHER_DOT,
    OTHER_NORM,
    TRANSPOSE,
    Over,
    Place,
    Property,
    atoms,
    head_name,
    is_atom,
    is_call,
    joined,
    places,
    relation,
    shown,
)

_DUAL, _OPERATOR = Name("*"), Name("op")
_MOST_COMBINED = 7
_PRODUCT_RULE = "‖Ax‖ <= ‖A‖‖x‖"


def with_plain_products(formulas: Sequence[Node], sorts: Sorts, supplement: Supplement) -> list[Node]:
    """‖x‖_A is √(xᵀAx) for a matrix A. A space with an inner product of its own is Euclidean in a suitable basis."""
    parts = [place for formula in formulas for place in places(formula)]
    scripted = [place for place in parts if _space_of(place.node)]
    if not scripted:
        return list(formulas)
    factors = {part for place in parts if isinstance(place.node, Operation) for part in _factors(place.node)}
    matrices, spaces = set(), set()
    for place in scripted:
        space = _space_of(place.node)
        assert space
        if space in factors and sorts.of_atom(space) is MATRIX:
            matrices.add(space)
            supplement.add(Property((space,), "psd"), f"{shown(space)} is positive semidefinite", place.binders)
        elif is_call(place.node, OTHER_DOT) and _stands_apart(space, parts, sorts):
            spaces.add(space)
            supplement.assumptions.append(f"⟨·, ·⟩[{shown(space)}] is a real inner product")

    def rewritten(node: Node) -> Node:
        node = node if is_atom(node) else node.rebuilt(rewritten)
        space, is_a_norm = _space_of(node), is_call(node, OTHER_NORM)
        if space in spaces:
            return Call(node.children[:-1], "norm" if is_a_norm else "dot")
        if space and space in matrices:
            form = Call((node.children[0], Operation((space, node.children[-2]), "*")), "dot")
            return Call((form,), "sqrt") if is_a_norm else form
        return node

    return [rewritten(formula) for formula in formulas]


def may_rest_on_euclid(formulas: Sequence[Node], sorts: Sorts) -> bool:
    """Whether a plain ‖x‖ meets what tells norms apart: a product of two, or another way to measure vectors."""
    parts = [node for formula in formulas for node in walk(formula)]
    plain = {one for one in parts if is_call(one, "norm") and not one.args[1:] and sorts.of_atom(one.args[0]) is VECTOR}
    vectors = {place.node for norm in plain for place in atoms(norm) if sorts.of_atom(place.node) is VECTOR}

    def has_one(node: Node) -> bool:
        return not plain.isdisjoint(walk(node))

    def tells_apart(node: Node) -> bool:
        match node:
            case Operation((base, _), "^"):
                return has_one(base)
            case Operation(factors, "*"):
                return all(map(has_one, factors)) or all(sorts.of_atom(one) is not NUMBER for one in factors)
            case Index((symbol, *_)):
                return symbol in vectors or Index(node.args[:-1]) in vectors
            case Property(name=name):
                return name in ("smooth", "strongly_convex", "lipschitz")
        return is_call(node, "dot", "norm", "frobenius", TRANSPOSE, GRADIENT) and node not in plain

    return bool(plain) and any(map(tells_apart, parts))


def _factors(node: Operation) -> Sequence[Node]:
    return node.args if node.operator == "*" else ()


def _space_of(node: Node) -> Node | None:
    return node.args[-1] if is_call(node, OTHER_NORM, OTHER_DOT) and len(node.args) > 1 else None


def _stands_apart(space: Node, parts: Sequence[Place], sorts: Sorts) -> bool:
    """Whether its vectors are measured in no other way."""
    inside: set[str | None] = set()
    outside: set[str | None] = set()
    for node in [place.node for place in parts]:
        if is_call(node, TRANSPOSE, "trace"):
            return False
        if is_call(node, OTHER_NORM, OTHER_DOT, "norm", "dot"):
            vectors = {head_name(one.node) for one in atoms(node) if sorts.of_atom(one.node) is VECTOR}
            (inside if _space_of(node) == space else outside).update(vectors)
    return inside.isdisjoint(outside)


class Norms:
    """`formulas` have each unknown norm in one form, with signs and numbers taken out of it."""

    def __init__(self, formulas: Sequence[Node], sorts: Sorts, supplement: Supplement) -> None:
        self.sorts, self.supplement = sorts, supplement
        self.formulas = [self._normalised(formula) for formula in formulas]
        parts = [place for formula in self.formulas for place in places(formula)]
        self.unknown = list({place.node: place for place in parts if self._is_unknown(place.node)}.values())
        if not self.unknown:
            return
        self._occurring = {blanked(place.node, place.bound) for place in parts if _is_a_norm(place.node)}
        for place in self.unknown:
            self._add_triangles(place)
        for place in parts:
            self._add_termwise(place)
            self._add_products(place)
            self._add_hoelder(place)

    def _is_unknown(self, node: Node) -> bool:
        if is_call(node, OTHER_NORM):
            order = affine(node.args[1]).value if node.args[1:] else None
            return order is None or order >= 1
        return is_call(node, "norm") and self.sorts.of_atom(node.args[0]) is MATRIX

    def _normalised(self, node: Node) -> Node:
        node = node if is_atom(node) else node.rebuilt(self._normalised)
        if not (isinstance(node, Call) and self._is_unknown(node)):
            return node
        scales, core = self._split(node.args[0])
        if core != node.args[0]:
            self.supplement.assumptions.append(_sentence(node))
        return joined("*", [*scales, _of(node, core)])

    def _split(self, vector: Node) -> tuple[list[Node], Node]:
        """The sizes of the numbers that multiply it, and the rest, up to its sign."""
        terms = affine(vector)
        if not terms.weights:
            return [], vector
        if len(terms.weights) > 1 or terms.constant:
            return [], _up_to_sign(terms).node
        ((term, weight),) = terms.weights.items()
        scales = [] if abs(weight) == 1 else [number(abs(weight))]
        numbers, rest = split_product(term, self.sorts)
        if not numbers:
            return scales, term
        inner, core = self._split(rest)
        return [*scales, *[Call((factor,), "abs") for factor in numbers], *inner], core

    def _add_triangles(self, place: Place) -> None:
        """Where its vector is a sum of multiples of others."""
        norm = place.node
        assert isinstance(norm, Call)
        others = [
            other
            for other in self.unknown
            if other is not place and _of(norm, other.node.children[0]) == other.node and _can_meet(place, other)
        ][:_MOST_COMBINED]
        for multiples in combinations_for(norm.args[0], [other.node.children[0] for other in others], self.sorts):
            terms = [_scaled(multiple, others[number].node) for number, multiple in multiples.items()]
            binders = max((one.binders for one in (place, *[others[number] for number in multiples])), key=len)
            if all(_can_meet(Place(norm, binders), others[number]) for number in multiples):
                self.supplement.add(
                    relation(norm, "<=", joined("+", sorted(terms, key=shown))), _sentence(norm), binders
                )

    def _add_termwise(self, place: Place) -> None:
        """The prover has the triangle inequality of the Euclidean norm, but not with the norms of matrices in it."""
        norm = place.node
        if not (isinstance(norm, Call) and (self._is_unknown(norm) or _is_euclidean(norm))):
            return
        bound = self._opened(norm, norm.args[0], frozenset(binder.variable for binder in place.binders))
        if bound and any(map(self._is_unknown, walk(bound))):
            has_products = any(
                _is_a_norm(part) and self._is_unknown(part) != self._is_unknown(norm) for part in walk(bound)
            )
            sentence = _PRODUCT_RULE if has_products or len(written_factors(norm.args[0])) > 1 else _sentence(norm)
            self.supplement.add(relation(norm, "<=", bound), sentence, place.binders)

    def _bound(self, kind: Call, vector: Node, bound: frozenset[str]) -> Node | None:
        """On its norm of that kind, by norms that occur."""
        scales, core = self._split(vector)
        candidates = [_of(kind, core), _of(kind, Operation((core,), "neg")), _of(kind, (affine(core) * -1).node)]
        if _is_euclidean(kind):
            candidates += [Call((core,), "norm"), Call((core, number(2)), "norm")]
            if self.sorts.of_atom(core) is MATRIX:
                candidates += [Call((core, _OPERATOR), OTHER_NORM), Call((core,), "frobenius")]
        occurring = (one for one in candidates if blanked(one, bound) in self._occurring)
        rest = next(occurring, None) or self._opened(kind, core, bound)
        return rest and joined("*", [*scales, rest])

    def _opened(self, kind: Call, vector: Node, bound: frozenset[str]) -> Node | None:
        """The same, by the norms of its terms or factors."""
        terms, factors = affine(vector), written_factors(vector)
        if len(terms.weights) > 1 and not terms.constant:
            parts = [self._bound(kind, Affine({term: weight}).node, bound) for term, weight in terms.weights.items()]
            return joined("+", sorted(filter(None, parts), key=shown)) if all(parts) else None
        if isinstance(vector, Over) and vector.kind == "sum":
            body = self._bound(kind, vector.args[1], bound | {vector.variable})
            return body and replace(vector, args=(vector.args[0], body, *vector.args[2:]))
        if self._split(vector)[0]:
            return self._bound(kind, vector, bound)
        for cut in range(1, len(factors) if _bounds_products(kind) else 0):
            first, second = joined("*", factors[:cut]), joined("*", factors[cut:])
            if self.sorts.of_atom(first) is MATRIX:
                left, right = self._bound(kind, first, bound), self._bound(kind, second, bound)
                if left and right:
                    return Operation((left, right), "*")
        return None

    def _add_products(self, place: Place) -> None:
        """‖Ay‖ for the Ay of xᵀAy, or of an inner product. Cauchy–Schwarz does the rest."""
        pair = inner_product(place.node, self.sorts)
        bound = frozenset(binder.variable for binder in place.binders)
        for vector in pair or ():
            norm = Call((vector,), "norm")
            above = self._opened(norm, vector, bound)
            if above and any(map(self._is_unknown, walk(above))):
                self.supplement.add(relation(norm, "<=", above), _PRODUCT_RULE, place.binders)

    def _add_hoelder(self, place: Place) -> None:
        pair = inner_product(place.node, self.sorts)
        if pair is None:
            return
        bound = frozenset(binder.variable for binder in place.binders)
        for first, second in self._dual_pairs():
            left, right = self._bound(first, pair[0], bound), self._bound(second, pair[1], bound)
            if left and right:
                fact = relation(Call((Call(pair, "dot"),), "abs"), "<=", Operation((left, right), "*"))
                self.supplement.add(
                    fact, " and ".join(sorted(map(_name, (first, second)))) + " are dual", place.binders
                )

    def _dual_pairs(self) -> Iterator[tuple[Call, Call]]:
        kinds = dict.fromkeys(_of(one.node, _DUAL) for one in self.unknown if is_call(one.node, OTHER_NORM))
        for first, second in combinations(kinds, 2):
            if _is_dual(first, second) or _is_dual(second, first):
                yield from ((first, second), (second, first))


def inner_product(node: Node, sorts: Sorts) -> tuple[Node, Node] | None:
    """Its two vectors. Of c xᵀAy they are x and Ay."""
    if is_call(node, "dot"):
        return node.args[0], node.args[1]
    factors = written_factors(node)
    for place, factor in enumerate(factors[:-1]):
        rest = joined("*", factors[place + 1 :])
        if is_call(factor, TRANSPOSE) and sorts.of_atom(factor) is ROW and sorts.of_atom(rest) is VECTOR:
            return factor.children[0], rest
    return None


def _scaled(multiple: Node, norm: Node) -> Node:
    value = affine(multiple).value
    size = Call((multiple,), "abs") if value is None else number(abs(value))
    return norm if size == number(1) else Operation((size, norm), "*")


def _of(kind: Call, vector: Node) -> Call:
    return replace(kind, args=(vector, *kind.args[1:]))


def _is_a_norm(node: Node) -> bool:
    return is_call(node, OTHER_NORM, "norm", "frobenius")


def _is_euclidean(norm: Call) -> bool:
    return norm.name == "norm" and norm.args[1:] in ((), (number(2),))


def _bounds_products(norm: Call) -> bool:
    return _is_euclidean(norm) or (norm.name == OTHER_NORM and norm.args[1:] in ((), (_OPERATOR,)))


def _is_dual(norm: Call, other: Call) -> bool:
    if not norm.args[1:]:
        return other.args[1:] == (_DUAL,)
    return other.args[1:] == (Operation((norm.args[1], number(-1)), "^"),)


def _up_to_sign(vector: Affine) -> Affine:
    first = min(vector.weights, key=shown)
    return vector if vector.weights[first] > 0 else vector * -1


def _can_meet(place: Place, other: Place) -> bool:
    """Whether one stands within the sums of the other, but for their bodies."""
    pairs = zip(place.binders, other.binders)
    return all((one.variable, one.args[0]) == (two.variable, two.args[0]) for one, two in pairs)


def _name(norm: Call) -> str:
    return shown(Call((Name("·"), *norm.args[1:]), OTHER_NORM))


def _sentence(norm: Call) -> str:
    return f"{_name(norm)} is a norm"

"""Sorts from use: what stands under a norm is a vector, and what stands in an exponent is a number."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from enum import Enum, IntEnum

from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Number, Operation, Region, Relation, walk
from lemmata.theorems.unmarked.forms import (
    GRADIENT,
    OTHER_DOT,
    OTHER_NORM,
    TRANSPOSE,
    ZERO,
    Applied,
    Mean,
    Over,
    Property,
    Unknown,
    factors_of,
    head_name,
    is_atom,
    is_call,
    words,
)


class Sort(Enum):
    NUMBER = 0
    VECTOR = 1
    MATRIX = 2
    ROW = 3

    @property
    def transposed(self) -> Sort:
        return {Sort.VECTOR: Sort.ROW, Sort.ROW: Sort.VECTOR}.get(self, self)


NUMBER, VECTOR, MATRIX, ROW = Sort
PRODUCTS = {
    (ROW, VECTOR): NUMBER,
    (VECTOR, VECTOR): NUMBER,
    (VECTOR, ROW): MATRIX,
    (ROW, MATRIX): ROW,
    (MATRIX, VECTOR): VECTOR,
    (MATRIX, MATRIX): MATRIX,
}
_DECLARED = {"real": NUMBER, "integer": NUMBER, "vector": VECTOR, "matrix": MATRIX, "psd": MATRIX, "symmetric": MATRIX}
_USUAL_NUMBERS = words("alpha beta gamma eta lambda tau epsilon varepsilon rho sigma delta kappa c n t L")
_USUAL_MATRICES = words("A B D H I M P Q U V W X Sigma Lambda Pi")


class _Stage(IntEnum):
    """How much is taken for granted. Each stage fills in only what those before it left open."""

    CERTAIN, LIKELY, GUESSED = range(3)


def written_factors(node: Node) -> list[Node]:
    """A product in brackets stays one factor, as a (b · c) is not (a · b) c."""
    if isinstance(node, Operation) and node.operator == "*":
        return [*written_factors(node.args[0]), node.args[1]]
    return [node]


def _key(atom: Node) -> Hashable:
    """x[t] and x[1] have one sort, and so have f(x) and f(y)."""
    if isinstance(atom, Index | Applied):
        return isinstance(atom, Index), _key(atom.args[0]), len(atom.args)
    if isinstance(atom, Call):
        return atom.name, _key(atom.args[0])
    return atom.form if isinstance(atom, Unknown) else atom


def _is_usually_a_number(key: Hashable) -> bool:
    """So is f(x), whatever another formula makes of f."""
    return key == (False, Name("f"), 2) or (isinstance(key, Name) and key.name in _USUAL_NUMBERS)


class Sorts:
    """`background` is asked only about what the formulas themselves leave open."""

    def __init__(self, formulas: Sequence[Node], background: Sorts | None = None) -> None:
        self.known: dict[Hashable, Sort] = {}
        self._declared: set[Hashable] = set(background._declared) if background else set()
        self._guessed: set[Hashable] = set()
        self._stage = _Stage.CERTAIN
        nodes = [node for formula in formulas for node in walk(formula) if node.children]
        for node in nodes:
            if isinstance(node, Property):
                self._take_declaration(node)
        for node in nodes:
            if is_call(node, "frobenius"):
                self._look_at(node)
        self._settle(nodes, _Stage.CERTAIN)
        if background:
            self._guessed = background._guessed - self.known.keys()
            is_firm = {key: key not in self._guessed and not _is_usually_a_number(key) for key in background.known}
            self.known = {key: sort for key, sort in background.known.items() if is_firm[key]} | self.known
        self._settle(nodes, _Stage.LIKELY)
        if background:
            self._guessed -= self.known.keys()
            self.known = background.known | self.known
        before = set(self.known)
        self._settle(nodes, _Stage.GUESSED)
        self._guessed |= self.known.keys() - before

    def of_atom(self, atom: Node) -> Sort:
        return self._sort(atom) or NUMBER

    def is_declared(self, atom: Node) -> bool:
        return _key(atom) in self._declared

    def is_guessed(self, atom: Node) -> bool:
        """Whether only its letter speaks for its sort."""
        return _key(atom) in self._guessed - self._declared or _key(atom) not in self.known

    def is_a_number(self, node: Node) -> bool:
        """By more than a guess."""
        is_in_doubt = is_atom(node) and self.is_guessed(node) and head_name(node) not in _USUAL_NUMBERS
        may_be_random = is_atom(node) and head_name(node) in ("X", "Y", "Z") and not self.is_declared(node)
        return self.of_atom(node) is NUMBER and not (is_in_doubt or may_be_random)

    def of_argument(self, function: Node) -> Sort:
        return self.known.get(("argument", _key(function)), NUMBER)

    def _take_declaration(self, declared: Property) -> None:
        subject, *parameters = declared.args
        if declared.name in _DECLARED:
            self.known[_key(subject)] = _DECLARED[declared.name]
            self._declared.add(_key(subject))
        elif declared.name == "function":
            for key, where in zip([("argument", _key(subject)), _key(Applied((subject, subject)))], parameters):
                if isinstance(where, Region) and len(where.args) <= 4:
                    self.known[key] = Sort(len(where.args) - 2)

    def _settle(self, nodes: Sequence[Node], stage: _Stage) -> None:
        self._stage, count = stage, -1
        while count != len(self.known):
            count = len(self.known)
            for node in nodes:
                self._look_at(node)

    def _look_at(self, node: Node) -> None:
        match node:
            case Call(args, "dot"):
                self._look_at_inner_product(args)
            case Call(args, name) if name == OTHER_DOT:
                self._demand_all(args[:2], VECTOR)
            case Call((inside, *_), name) if name in ("norm", OTHER_NORM):
                if looks_like_a_matrix(inside):
                    self._demand(inside, MATRIX)
                elif self._stage is _Stage.GUESSED or not _is_a_capital(inside):
                    self._demand(inside, VECTOR)
            case Call((inside,), "frobenius" | "trace" | "det"):
                self._demand(inside, MATRIX)
            case Call((inside,), name) if name == TRANSPOSE:
                if self._stage > _Stage.CERTAIN or not looks_like_a_matrix(inside):
                    self._demand(inside, MATRIX if looks_like_a_matrix(inside) else VECTOR)
            case Call(args, name) if name != GRADIENT and (name != "abs" or self._stage > _Stage.CERTAIN):
                self._demand_all(args, NUMBER)
            case Operation((_, below), "/" | "^"):
                self._demand(below, NUMBER)
                self._demand_all(
                    [factor for factor in factors_of(below) if head_name(factor) in _USUAL_NUMBERS], NUMBER
                )
            case Relation(sides, operators) if set(operators) != {"=="} and self._stage > _Stage.CERTAIN:
                self._demand_all(sides, NUMBER)
            case Relation(parts) | Operation(parts, "+" | "-"):
                self._unify(parts)
            case Applied((function, argument)):
                self._look_at_argument(node, function, argument)
            case Operation(_, "*") if sort := self._sort(node):
                self._demand(node, sort)
            case Operation(_, "*") if self._stage is _Stage.GUESSED:
                self._guess_factors(factors_of(node))

    def _look_at_inner_product(self, sides: Sequence[Node]) -> None:
        if MATRIX in map(self._sort, sides) and VECTOR not in map(self._sort, sides):
            self._demand_all(sides, MATRIX)
        elif self._stage > _Stage.CERTAIN or not all(map(looks_like_a_matrix, sides)):
            self._demand_all(sides, VECTOR)

    def _guess_factors(self, factors: list[Node]) -> None:
        """Of a product whose own sort nothing shows."""
        sorts = [self._sort(factor) for factor in factors]
        if ROW in sorts[:-1]:
            self._demand_of_factors(factors, NUMBER)
        elif MATRIX in sorts:
            self._demand_all(filter(may_be_a_matrix, factors), MATRIX)

    def _look_at_argument(self, value: Node, function: Node, argument: Node) -> None:
        is_gradient = isinstance(function, Call) and function.name == GRADIENT
        key = ("argument", _key(function.children[0] if is_gradient else function))
        sort = self.known.get(key) or (self.known.get(_key(value)) if is_gradient else None) or self._sort(argument)
        if sort and not isinstance(argument, Number):
            self.known.setdefault(key, sort)
            self._demand_all([argument, value] if is_gradient else [argument], sort)

    def _unify(self, parts: Sequence[Node]) -> None:
        if sort := next(filter(None, map(self._sort, parts)), None):
            self._demand_all(parts, sort)

    def _demand_all(self, nodes: Iterable[Node], sort: Sort) -> None:
        for node in nodes:
            self._demand(node, sort)

    def _demand(self, node: Node, sort: Sort) -> None:
        match node:
            case _ if is_atom(node):
                if sort is not ROW:
                    self.known.setdefault(_key(node), sort)
            case Operation(parts, "+" | "-" | "neg"):
                self._demand_all(parts, sort)
            case Operation((top, _), "/") | Mean((top, *_), "E") | Over((_, top, *_), _, "sum" | "E" | "integral"):
                self._demand(top, sort)
            case Operation((base, _), "^") if sort is not VECTOR:
                self._demand(base, sort)
            case Call((inside,), name) if name == TRANSPOSE:
                self._demand(inside, sort.transposed)
            case Operation(_, "*"):
                self._demand_of_factors(factors_of(node), sort)

    def _demand_of_factors(self, factors: list[Node], sort: Sort) -> None:
        sorts = [self._sort(factor) for factor in factors]
        open_ = [factor for factor, known in zip(factors, sorts) if known is None]
        shaped = [known for known in sorts if known and known is not NUMBER]
        if not open_:
            return
        if sort is NUMBER and not shaped:
            if self._stage > _Stage.CERTAIN and not any(map(_is_transposed, factors)):
                self._demand_all(open_, NUMBER)
            return
        matrices = [one for one in open_ if looks_like_a_matrix(one.children[0] if _is_transposed(one) else one)]
        if sort is MATRIX and len(matrices) == len(factors):
            self._demand_all(matrices, MATRIX)
            return
        unusual = [factor for factor in open_ if head_name(factor) not in _USUAL_NUMBERS]
        if sort is MATRIX and not shaped and len(unusual) == 1 and self._stage is _Stage.LIKELY:
            self._demand(unusual[0], MATRIX)
            return
        lacks_a_vector = (sort is VECTOR and VECTOR not in shaped) or (sort is NUMBER and shaped[-1] is not VECTOR)
        if lacks_a_vector and (len(open_) == 1 or self._stage is _Stage.GUESSED):
            self._demand((unusual or open_)[-1], VECTOR)
        elif self._stage is _Stage.GUESSED or (sort is MATRIX and not shaped and len(open_) == 1):
            # A matrix may be a multiple of the identity, so that is the safer guess.
            for factor in open_:
                is_last = sort is MATRIX and not shaped and factor is open_[-1]
                is_matrix = may_be_a_matrix(factor) or is_last or _is_between(factor, factors)
                self._demand(factor, MATRIX if is_matrix else NUMBER)

    def _sort(self, node: Node) -> Sort | None:
        match node:
            case _ if is_atom(node):
                return self.known.get(_key(node))
            case _ if node == ZERO:
                return None
            case Operation(parts, "+" | "-" | "neg"):
                return next(filter(None, map(self._sort, parts)), None)
            case Operation((top, _), "/" | "^") | Mean((top, *_), "E"):
                return self._sort(top)
            case Over((_, top, *_), _, "sum" | "E" | "integral"):
                return self._sort(top)
            case Over(kind="argmin" | "argmax"):
                return None
            case Call((inside,), name) if name == TRANSPOSE:
                return (sort := self._sort(inside)) and sort.transposed
            case Operation(_, "*"):
                return _of_product([self._sort(factor) for factor in factors_of(node)])
        return NUMBER


def _of_product(sorts: Sequence[Sort | None]) -> Sort | None:
    """A factor that is not known before a last vector is a number or a matrix, and either way leaves a vector."""
    if sorts[-1] is VECTOR and not {ROW, VECTOR} & set(sorts[:-1]):
        return VECTOR
    product: Sort | None = NUMBER
    for sort in sorts:
        if product is None or sort is None:
            return None
        product = sort if product is NUMBER else product if sort is NUMBER else PRODUCTS.get((product, sort))
    return product


def _is_between(factor: Node, factors: Sequence[Node]) -> bool:
    """As the middle factor of xᵀ g y is."""
    follows_a_row = any(map(_is_transposed, factors[: factors.index(factor)]))
    return follows_a_row and factor is not factors[-1] and head_name(factor) not in _USUAL_NUMBERS


def may_be_a_matrix(node: Node) -> bool:
    name = head_name(node) or ""
    return looks_like_a_matrix(node) or (name[:1].isupper() and name not in _USUAL_NUMBERS)


def _is_a_capital(node: Node) -> bool:
    """Or a sum that starts with one."""
    if isinstance(node, Operation) and node.operator in ("+", "-"):
        return _is_a_capital(node.args[0])
    return may_be_a_matrix(node) and head_name(node) not in ("X", "Y", "Z")


def _is_transposed(node: Node) -> bool:
    return isinstance(node, Call) and node.name == TRANSPOSE


def looks_like_a_matrix(node: Node) -> bool:
    if isinstance(node, Operation) and node.operator in ("^", "+", "-"):
        has_identity = node.operator != "^" and head_name(factors_of(node.args[1])[-1]) == "I"
        return has_identity or looks_like_a_matrix(node.args[0])
    if isinstance(node, Operation) and node.operator == "*":
        return looks_like_a_matrix(node.args[1])
    if isinstance(node, Applied) and isinstance(node.args[0], Unknown):
        return node.args[0].form.count("^2") == 1
    name = head_name(node) or ""
    return name.partition("_")[0] in _USUAL_MATRICES - {"X"} or name in ("X_bf",)

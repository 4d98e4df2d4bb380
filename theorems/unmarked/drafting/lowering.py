"""A formula of undeclared symbols in the claim language, with a Use wherever an atom stood.

What does not fit, such as a sum of a number and a vector, becomes one atom. The result is then more general than the
formula: a proof of it is a proof, and a counterexample to it is none.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from lemmata.numerics.formulas.tree import (
    Array,
    Binder,
    Call,
    Compound,
    Derivative,
    Grouped,
    Limit,
    Loop,
    Name,
    Node,
    Number,
    Operation,
    Quantified,
    Region,
    Relation,
    Solve,
    number,
    walk,
)
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.drafting.sorts import MATRIX, NUMBER, PRODUCTS, ROW, VECTOR, Sort, Sorts, written_factors
from lemmata.theorems.unmarked.forms import (
    EVENT,
    GRADIENT,
    ONE,
    OTHER_DOT,
    OTHER_NORM,
    TRANSPOSE,
    ZERO,
    Applied,
    Constant,
    Mean,
    Over,
    Span,
    factors_of,
    head_name,
    is_atom,
    is_bare,
    is_call,
    names,
    names_of,
    relation,
)
from lemmata.theorems.unmarked.formulas.sets import INFINITY, MINUS_INFINITY

# What a Use is for, beyond a value.
SIZE, OUTCOME, FUNCTION = "size", "outcome", "function"
DIMENSION = Name("#dimension")
_IDENTITIES = ("I", "I_bf", "I_bb", "Id")


@dataclass(frozen=True, eq=False)
class Use(Node):
    """An atom under the `binders` that it mentions. Each binder has only its set."""

    atom: Node
    sort: Sort
    binders: tuple[Binder, ...] = ()
    purpose: str = ""


@dataclass(frozen=True, eq=False)
class Averaged(Compound):
    """A mean of args[0], whose bar is still to be settled. The other args are as those of a Mean."""

    kind: str
    has_subscript: bool


@dataclass(frozen=True, eq=False)
class Valued(Compound):
    """The function args[0] at args[1], or its gradient there."""

    is_gradient: bool


class Misfit(Exception):
    pass


@dataclass(frozen=True)
class _Where:
    """The binders round a formula. Those whose variables are `real` cannot index an array."""

    binders: tuple[Binder, ...] = ()
    real: frozenset[str] = frozenset()

    def under(self, where: Node, variable: str) -> _Where:
        return _Where((*self.binders, Over((where, ZERO), variable, "all")), self.real - {variable})

    def with_real(self, variable: str) -> _Where:
        return _Where(tuple(one for one in self.binders if one.variable != variable), self.real | {variable})

    def captures(self, free: frozenset[str]) -> bool:
        return not free.isdisjoint({*self.real, *[binder.variable for binder in self.binders]})

    def binder_of(self, name: str) -> Binder | None:
        return next((binder for binder in reversed(self.binders) if binder.variable == name), None)


def loop_variable(binder: Binder) -> str:
    """A loop over a set counts its members, by their letter unless that would hide a mean."""
    return f"i_{binder.variable}" if binder.variable in ("E", "P", "H", "I") else binder.variable


def size_of(where: Node) -> Use:
    return Use(Call((where,), "abs"), NUMBER, (), SIZE)


@dataclass
class Lowering:
    """`functions` are applied as such. `inlined` has the atoms that a definition replaces. `sets` are summed over.

    The `random` names can be no end of a sum. With `is_square`, all matrices are of one size, so I is the identity.
    """

    sorts: Sorts
    functions: Collection[Node]
    inlined: Mapping[Node, Node]
    sets: Collection[Node]
    random: frozenset[str]
    is_square: bool
    # Whether I may be read as the identity even so.
    reads_identity: bool

    def condition(self, node: Node, where: _Where = _Where()) -> Node:
        match node:
            case Relation(sides, operators):
                lowered = [self.value(side, where) for side in sides]
                if len({sort for (_, sort), side in zip(lowered, sides) if side != ZERO}) > 1:
                    raise Misfit
                if any(sort is not NUMBER for _, sort in lowered) and set(operators) != {"=="}:
                    raise Misfit
                return Relation(tuple(side for side, _ in lowered), operators)
            case Operation(parts, "and" | "or" | "not" as connective):
                return Operation(tuple(self.condition(part, where) for part in parts), connective)
            case Over(kind="everywhere"):
                return self._everywhere(node, where)
            case Over(kind="all" | "any"):
                return self._loop(node, where)[0]
            case Call((_,), name) if name == EVENT:
                return relation(self._use(node, NUMBER, where), ">", ZERO)
        raise Misfit

    def _event(self, node: Node, where: _Where) -> Node:
        try:
            return self.condition(node, where)
        except Misfit:
            return self.condition(Call((node,), EVENT), where)

    def number(self, node: Node, where: _Where = _Where()) -> Node:
        lowered, sort = self.value(node, where)
        if sort is not NUMBER:
            raise Misfit
        return lowered

    def value(self, node: Node, where: _Where) -> tuple[Node, Sort]:
        try:
            return self._value(node, where)
        except Misfit:
            if is_atom(node):
                raise
            sort = self.sorts.of_atom(node)
            return self._use(node, VECTOR if sort is ROW else sort, where), sort

    def _use(self, atom: Node, sort: Sort, where: _Where, purpose: str = "") -> Use:
        mentioned = names(atom)
        if mentioned & where.real:
            raise Misfit
        needed: list[Binder] = []
        for binder in reversed(where.binders):
            if binder.variable in mentioned:
                mentioned = (mentioned - {binder.variable}) | names(binder.args[0])
                needed.insert(0, binder)
        return Use(atom, sort, tuple(needed), purpose)

    def _value(self, node: Node, where: _Where) -> tuple[Node, Sort]:
        match node:
            case Number() | Constant():
                return node, NUMBER
            case Name(name) if name in where.real:
                return node, self.sorts.of_atom(node)
            case Name(name) if (binder := where.binder_of(name)) and isinstance(binder.args[0], Span):
                return node, NUMBER
            case _ if self.reads_identity and is_identity(node) and self.sorts.of_atom(node) is MATRIX:
                return Call((Use(DIMENSION, NUMBER, (), SIZE),), "identity"), MATRIX
            case _ if node in self.inlined and not where.captures(names(self.inlined[node]) - names(node)):
                return self.value(self.inlined[node], where)
            case Applied((function, argument)) if (function in self.functions) or _gradient_of(
                function
            ) in self.functions:
                return self._valued(node, function, argument, where)
            case _ if is_atom(node):
                return self._use(node, self.sorts.of_atom(node), where), self.sorts.of_atom(node)
            case Operation():
                return self._operation(node, where)
            case Call():
                return self._call(node, where)
            case Over():
                return self._over(node, where)
            case Mean():
                return self._mean(node, where)
            case Grouped(args, "H" | "I"):
                return replace(node, args=tuple(self._use(arg, NUMBER, where, OUTCOME) for arg in args)), NUMBER
            case Solve() | Limit() | Derivative():
                outer = [self.number(part, where) for part in node.args[: node.outer]]
                return replace(node, args=(*outer, self.number(node.args[-1], where.with_real(node.variable)))), NUMBER
        raise Misfit

    def _valued(self, node: Node, function: Node, argument: Node, where: _Where) -> tuple[Node, Sort]:
        plain = _gradient_of(function) or function
        point, sort = self.value(argument, where)
        if sort is not self.sorts.of_argument(plain):
            raise Misfit
        use = Use(plain, self.sorts.of_atom(Applied((plain, argument))), (), FUNCTION)
        return Valued((use, point), plain is not function), use.sort if plain is function else sort

    def _operation(self, node: Operation, where: _Where) -> tuple[Node, Sort]:
        if node.operator == "*":
            return self._product(written_factors(node), where)
        parts, sorts = zip(*[self.value(part, where) for part in node.args])
        if node.operator == "^" and sorts[0] is MATRIX and node.args[1] == number(2):
            return Operation((parts[0], parts[0]), "@"), MATRIX
        if node.operator == "^" and sorts[0] is MATRIX and node.args[1] == number(-1) and self.is_square:
            return Call(parts[:1], "inv"), MATRIX
        fits = {"/": sorts[-1] is NUMBER, "^": set(sorts) == {NUMBER}}.get(node.operator, len(set(sorts)) == 1)
        if not fits or node.operator in ("and", "or", "not"):
            raise Misfit
        return Operation(parts, node.operator), sorts[0]

    def _product(self, factors: list[Node], where: _Where) -> tuple[Node, Sort]:
        """In x xᵀ y, the number xᵀ y is found first. A row is kept as the vector that it transposes."""
        stack: list[tuple[Node, Sort]] = []
        for factor in factors:
            stack.append(self.value(factor, where))
            while len(stack) > 1 and (stack[-2][1], stack[-1][1]) != (VECTOR, ROW):
                stack[-2:] = [_times(*stack[-2:])]
        while len(stack) > 1:
            stack[:2] = [_times(*stack[:2])]
        return stack[0]

    def _call(self, node: Call, where: _Where) -> tuple[Node, Sort]:
        name, first = node.name, node.args[0]
        if name == "indicator":
            return Call((self._event(first, where),), name), NUMBER
        if name == "cases":
            return Call((self._event(first, where), *[self.number(arg, where) for arg in node.args[1:]]), name), NUMBER
        if name == "abs" and first in self.sets and not names(first) & self.random and not where.captures(names(first)):
            return size_of(first), NUMBER
        if name == "exp" and Name("i") in factors_of(_unsigned(first)) and not where.captures(frozenset("i")):
            raise Misfit  # It may be complex.
        if name in (OTHER_NORM, OTHER_DOT, EVENT, GRADIENT, "simplex"):
            raise Misfit
        args, sorts = zip(*[self.value(arg, where) for arg in node.args])
        if name == TRANSPOSE:
            return Call(args, "transpose") if sorts[0] is MATRIX else args[0], sorts[0].transposed
        if name == "norm" and sorts[0] is NUMBER and any(is_call(part, "dot") for part in walk(args[0])):
            raise Misfit  # In ‖fg‖, the product is no inner product.
        if set(sorts) == {NUMBER} and name in ("norm", "dot", "frobenius"):
            return Operation(args, "*") if name == "dot" else Call(args[:1], "abs"), NUMBER
        if name in ("norm", "abs") and sorts[0] in (VECTOR, ROW):
            return Call(args[:1] if args[-1] == number(2) else args, "norm"), NUMBER
        if (name, *sorts) in (("dot", VECTOR, VECTOR), ("trace", MATRIX), ("frobenius", MATRIX), ("frobenius", VECTOR)):
            return Call(args, name.replace("frobenius", "norm")), NUMBER
        if (name, *sorts) == ("dot", MATRIX, MATRIX):
            return Call((Operation((Call(args[:1], "transpose"), args[1]), "@"),), "trace"), NUMBER
        if (name, *sorts) == ("det", MATRIX) and self.is_square:
            return Call(args, name), NUMBER
        if set(sorts) != {NUMBER} or name in ("trace", "det"):
            raise Misfit
        return Call(args, name), NUMBER

    def _over(self, node: Over, where: _Where) -> tuple[Node, Sort]:
        region = node.args[0]
        if node.kind not in ("sum", "prod", "max", "min"):
            raise Misfit
        if isinstance(region, Region) and node.kind in ("max", "min") and len(region.args) == len(node.args) == 2:
            try:
                return self._over_reals(node, region, where), NUMBER
            except Misfit:
                pass
        if isinstance(region, Span) and region.args[1] == INFINITY and node.kind == "sum" and len(node.args) == 2:
            body = self.number(node.args[1], where.with_real(node.variable))
            return Call((Loop((self.number(region.args[0], where), INFINITY, body), node.variable),), "sum"), NUMBER
        return self._loop(node, where)

    def _over_reals(self, node: Over, region: Region, where: _Where) -> Node:
        """The language's extrema are over an open interval. Its ends add nothing where the body is continuous."""
        body = self.number(node.args[1], where.with_real(node.variable))
        jumps = any(
            isinstance(part, Call) and part.name in ("indicator", "cases", "floor", "ceil", "sign")
            for part in walk(body)
        )
        if jumps or any(isinstance(part, Averaged) for part in walk(body)):
            raise Misfit
        ends = [self.number(end, where) for end in region.args]
        return Solve((*ends, body), node.variable, "supremum" if node.kind == "max" else "infimum")

    def _loop(self, node: Over, where: _Where) -> tuple[Node, Sort]:
        region, body, *tests = node.args
        inner = where.under(region, node.variable)
        if names(region) & where.real or (node.kind in ("sum", "prod") and isinstance(region, Region)):
            raise Misfit
        ends = self._ends(region, where)
        is_condition = node.kind in ("all", "any")
        may_hide = is_bare(region) or node.kind in ("max", "min")
        if may_hide and not is_condition and names(body) and node.variable not in names_of(node.args[1:]):
            raise Misfit  # The body hides its variable, as in a sum over x of p log p.
        lowered, sort = (self._event(body, inner), NUMBER) if is_condition else self.value(body, inner)
        if sort is not NUMBER and node.kind != "sum":
            raise Misfit
        conditions = [self._event(test, inner) for test in tests]
        return Call((Loop((*ends, lowered, *conditions), loop_variable(inner.binders[-1])),), node.kind), sort

    def _ends(self, region: Node, where: _Where) -> tuple[Node, ...]:
        bound = {binder.variable for binder in where.binders}
        if names(region) & (self.random - bound):
            raise Misfit
        if not isinstance(region, Span):
            if names(region) & bound:
                raise Misfit
            return ONE, size_of(region)
        for end in map(affine, region.args):
            is_plain = all(
                _is_counter(term, where) or (is_atom(term) and not names(term) & bound) for term in end.weights
            )
            if not (end.is_whole and is_plain) or {INFINITY, MINUS_INFINITY} & set(region.args):
                raise Misfit
        return tuple(_as_sizes(self.number(end, where)) for end in region.args)

    def _everywhere(self, node: Over, where: _Where) -> Node:
        sort = self.sorts.of_atom(Name(node.variable))
        region = Region((MINUS_INFINITY, INFINITY, *[Use(DIMENSION, NUMBER, (), SIZE)] * sort.value), False, False)
        return Quantified((region, self.condition(node.args[1], where.with_real(node.variable))), node.variable, "all")

    def _mean(self, node: Mean, where: _Where) -> tuple[Node, Sort]:
        body, *observed = node.args
        if not all(map(is_atom, observed[node.has_subscript :])):
            raise Misfit
        if node.kind == "P":
            lowered, sort = self._event(body, where), NUMBER
        elif node.kind == "Cov":
            lowered, sort = Array(tuple(self.number(part, where) for part in body.children)), NUMBER
        else:
            lowered, sort = self.value(body, where)
        if sort is not NUMBER and node.kind != "E":
            raise Misfit
        if node.kind == "E" and not names(body):
            return lowered, sort
        bar = [self._use(part, self.sorts.of_atom(part), where) for part in observed]
        return Averaged((lowered, *bar), node.kind, node.has_subscript), sort


def is_identity(node: Node) -> bool:
    return head_name(node) in _IDENTITIES and not isinstance(node, Applied)


def _unsigned(node: Node) -> Node:
    """Without its sign or its denominator."""
    return _unsigned(node.args[0]) if isinstance(node, Operation) and node.operator in ("neg", "/") else node


def _gradient_of(function: Node) -> Node | None:
    return function.args[0] if isinstance(function, Call) and function.name == GRADIENT else None


def _is_counter(term: Node, where: _Where) -> bool:
    binder = where.binder_of(term.name) if isinstance(term, Name) else None
    return binder is not None and isinstance(binder.args[0], Span)


def _as_sizes(end: Node) -> Node:
    return replace(end, purpose=SIZE) if isinstance(end, Use) else end.rebuilt(_as_sizes)


def _times(left: tuple[Node, Sort], right: tuple[Node, Sort]) -> tuple[Node, Sort]:
    parts, sorts = (left[0], right[0]), (left[1], right[1])
    if NUMBER in sorts:
        return Operation(parts, "*"), right[1] if left[1] is NUMBER else left[1]
    if sorts not in PRODUCTS:
        raise Misfit
    if PRODUCTS[sorts] is NUMBER:
        return Call(parts, "dot"), NUMBER
    return Call(parts, "outer") if sorts == (VECTOR, ROW) else Operation(parts, "@"), PRODUCTS[sorts]

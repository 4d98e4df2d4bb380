"""Trees to SymPy expressions, left unevaluated so that x/x keeps its pole."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from lemmata.numerics.formulas.declarations import UNBOUNDED
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import (
    Array,
    Binder,
    Call,
    Derivative,
    Grouped,
    Index,
    Limit,
    Loop,
    Name,
    Node,
    Number,
    Operation,
    Quantified,
    Region,
    Relation,
    Slice,
    Solve,
)
from lemmata.numerics.primitives.binders import REDUCTIONS
from lemmata.numerics.primitives.functions import FUNCTIONS

_CONSTANTS = {"π": sympy.pi, "pi": sympy.pi, "E": sympy.E, "inf": sympy.oo, UNBOUNDED: sympy.oo}
_RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge, "==": sympy.Eq, "!=": sympy.Ne}
_CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}


def to_sympy(node: Node, symbols: Mapping[str, Any]) -> Any:
    """`symbols` gives the declared names. What SymPy has no word for becomes an undefined Function of that name."""
    return _Converter(symbols)(node)


class Cases(sympy.Function):
    """Where a Piecewise will not do: SymPy moves one out of a condition, and out of the scope of an inner index."""

    is_commutative = True

    @classmethod
    def eval(cls, condition: Any, yes: Any, no: Any) -> Any:
        return {sympy.true: yes, sympy.false: no}.get(condition)

    def _eval_derivative(self, x: Any) -> Any:
        return Cases(self.args[0], self.args[1].diff(x), self.args[2].diff(x))


@dataclass(frozen=True)
class _Converter:
    symbols: Mapping[str, Any]
    binders: int = 0
    in_sympys_names: bool = False

    def __call__(self, node: Node) -> Any:
        match node:
            case Number(value):
                return sympy.Rational(value.numerator, value.denominator)
            case Name(name):
                return self.symbols[name] if name in self.symbols else _CONSTANTS.get(name, sympy.Symbol(name))
            case Operation(args, operator) if operator in _CONNECTIVES:
                return _CONNECTIVES[operator](*map(self.condition, args), evaluate=False)
            case Operation(args, "@"):
                return sympy.Function("matmul")(*map(self, args))
            case Operation(args, operator):
                return _operation(operator, *map(self.number, args))
            case Relation(args, operators):
                sides = list(map(self.number, args))
                links = [_RELATIONS[op](a, b, evaluate=False) for op, a, b in zip(operators, sides, sides[1:])]
                return links[0] if len(links) == 1 else sympy.And(*links, evaluate=False)
            case Array(items):
                return sympy.Tuple(*map(self, items))
            case Index((array, Slice(ends))):
                return sympy.Function("rows")(self(array), *map(self, ends))
            case Grouped(name=name, groups=groups, given=given):
                parts = [sympy.Tuple(*map(self, group)) for group in groups] if groups[1:] else map(self, groups[0])
                return sympy.Function(name)(*parts, *[sympy.Function("given")(*map(self, given))] if given else [])
            case Index((Name(name), *subscripts)):
                return sympy.IndexedBase(name)[tuple(map(self, subscripts))]
            case Index(args):
                return sympy.Function("entry")(*map(self, args))
            case Call((Loop(bracketed=False) as loop,), name) if name in REDUCTIONS and REDUCTIONS[name].sympy:
                return self._series(name, loop)
            case Call(args, name):
                return self._call(name, args)
            case Solve(kind="integral") | Limit() | Derivative():
                return self._of_calculus(node.as_written if isinstance(node, Derivative) else node)
            case Quantified((region, *parts), variable, kind):
                conditions = map(self._binding(bound := sympy.Symbol(variable)).condition, parts)
                return sympy.Function(f"{kind}_in")(bound, self(region), *conditions)
            case Region(args, low_closed, high_closed):
                return sympy.Function("region")(int(low_closed), int(high_closed), *map(self, args))
            case Loop((low, high, *parts), variable) | Solve((low, high, *parts), variable):
                body, *condition = map(self._binding(bound := sympy.Symbol(variable)), parts)
                kind = node.kind if isinstance(node, Solve) else "array"
                return sympy.Function(kind)(body, bound, self(low), self(high), *condition)
        raise TypeError(node)

    def number(self, node: Node) -> Any:
        """A condition counts as 1 or 0. SymPy has no arithmetic of tuples."""
        x = self(node)
        if isinstance(x, sympy.Tuple):
            return sympy.Function("vector")(*x)
        return self._cases(x, 1, 0) if x.is_Relational or x.is_Boolean else x

    def condition(self, node: Node) -> Any:
        x = self(node)
        return x if x.is_Relational or x.is_Boolean else sympy.Eq(x, 1, evaluate=False)

    def _of_calculus(self, node: Binder) -> Any:
        t, places = sympy.Symbol(node.variable), list(map(self.number, node.args[:-1]))
        if isinstance(node, Derivative):
            return sympy.Derivative(self.number(node.args[-1]), *places)
        body = self._binding(t).number(node.args[-1])
        if isinstance(node, Limit):
            return sympy.Limit(body, t, *places, {0: "+-", 1: "+", -1: "-"}[node.side])
        return sympy.Integral(body, (t, *places))

    def _binding(self, symbol: Any) -> "_Converter":
        return _Converter({**self.symbols, symbol.name: symbol}, self.binders + 1)

    def _cases(self, condition: Any, yes: Any, no: Any) -> Any:
        if self.binders > 1 or condition.has(sympy.Piecewise):
            return Cases(condition, yes, no)
        return sympy.Piecewise((yes, condition), (no, True), evaluate=False)

    def _call(self, name: str, args: tuple[Node, ...]) -> Any:
        if name == "cases":
            return self._cases(self.condition(args[0]), *map(self.number, args[1:]))
        if self.in_sympys_names:
            # A parameter that the call left to its default is left out here too.
            given = [arg for arg in args if not isinstance(arg, Name) or arg.name in self.symbols]
            return getattr(sympy, name)(*map(self, given), **{} if "betainc" in name else {"evaluate": False})
        if name in ("max", "min") and len(args) > 1:
            numbers = list(map(self.number, args))
            if any(x.has(sympy.Sum) and x.has(AppliedUndef) for x in numbers):  # Max would take minutes to order them.
                return sympy.Function(name)(*numbers)
            return getattr(sympy, name.title())(*numbers, evaluate=False)
        if (record := FUNCTIONS.get(name)) and (record.sympy or record.formula):
            inner = _Converter(record.named(list(map(self.number, args))), self.binders, bool(record.sympy))
            return inner(parse_formula(record.sympy or record.formula))
        return sympy.Function(name)(*map(self, args))

    def _series(self, name: str, loop: Loop) -> Any:
        low, high, body, *condition = loop.args
        inner = self._binding(index := sympy.Symbol(loop.variable, integer=True))
        term = inner._series(name, body) if loop.continued and isinstance(body, Loop) else inner.number(body)
        if condition:
            term = inner._cases(inner.condition(condition[0]), term, REDUCTIONS[name].neutral)
        kind, limits = getattr(sympy, REDUCTIONS[name].sympy), sympy.Tuple(index, self(low), self(high))
        if not term.has(sympy.Piecewise):
            return kind(term, limits)
        # The constructor would multiply the branches out, and evaluate each, whether it can be taken or not.
        unevaluated = sympy.Expr.__new__(kind, term, limits)
        unevaluated.is_commutative = True
        return unevaluated


def _operation(operator: str, *args: Any) -> Any:
    a, b = args[0], args[-1]
    if operator == "neg":
        return -a if a.is_Atom else sympy.Mul(-1, a, evaluate=False)
    if operator == "/" and a.is_Rational and b.is_Rational and b != 0:
        return a / b
    if operator in "+-":
        return sympy.Add(a, b if operator == "+" else _operation("neg", b), evaluate=False)
    if operator in "*/":
        return sympy.Mul(a, b if operator == "*" else sympy.Pow(b, -1, evaluate=False), evaluate=False)
    return sympy.Pow(a, b, evaluate=False)

"""SymPy expressions to trees, by walking them: no text is ever handed to SymPy."""

import re
from fractions import Fraction
from functools import cache, reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.formulas.parse import INFINITY, MINUS_INFINITY, parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.to_sympy import Cases
from lemmata.numerics.formulas.tree import (
    Array,
    Call,
    Derivative,
    Index,
    Limit,
    Loop,
    Name,
    Node,
    Operation,
    Relation,
    Solve,
    number,
    substitute,
)
from lemmata.numerics.primitives.binders import SOLVERS
from lemmata.numerics.primitives.functions import FUNCTIONS

_CONSTANTS = {sympy.pi: Name("pi"), sympy.E: Name("E"), sympy.oo: INFINITY, -sympy.oo: MINUS_INFINITY}
_CONNECTIVES = {sympy.And: "and", sympy.Or: "or"}


def from_sympy(expression: Any) -> Node:
    if isinstance(expression, sympy.MatrixBase):
        rows = [Array(tuple(map(from_sympy, row))) for row in expression.tolist()]
        return Array(tuple(map(from_sympy, expression))) if 1 in expression.shape else Array(tuple(rows))
    if isinstance(expression, sympy.logic.boolalg.BooleanAtom):
        raise InputError(f"SymPy has already reduced this to {expression}; build it with evaluate=False, or as text")
    names = [symbol.name for symbol in expression.free_symbols if isinstance(symbol, sympy.Symbol)]
    for symbol in expression.free_symbols:
        if isinstance(symbol, sympy.Symbol) and names.count(symbol.name) > 1:
            raise InputError(f"two different symbols are both called {symbol.name}")
        if symbol.is_Symbol and symbol.name in ("pi", "E", "inf") and expression.has(*_CONSTANTS):
            raise InputError(f"the symbol {symbol.name} would be confused with the constant; rename it")
    return _tree(expression)


def range_text(symbol: Any, where: Any = None) -> str:
    """The range of a symbol, from a SymPy interval, or else from the symbol's own assumptions."""
    if where is None or where in (sympy.S.Reals, sympy.S.Integers):
        low, high = (0 if symbol.is_nonnegative else -sympy.oo), (0 if symbol.is_nonpositive else sympy.oo)
        integer, where = (
            where == sympy.S.Integers,
            sympy.Interval(low, high, symbol.is_positive is True, symbol.is_negative is True),
        )
    elif where in (sympy.S.Naturals, sympy.S.Naturals0):
        integer, where = True, sympy.Interval(where.inf, sympy.oo)
    elif isinstance(where, sympy.Interval):
        integer = False
    else:
        raise InputError(f"the range of {symbol} must be an interval, not {shorten(str(where))}")
    ends = f"{to_text(_tree(where.start))}, {to_text(_tree(where.end))}"
    brackets = "(" if where.left_open else "[", ")" if where.right_open else "]"
    return f"{_name(symbol)} in {brackets[0]}{ends}{brackets[1]}" + " integer" * bool(integer or symbol.is_integer)


def _name(symbol: Any) -> str:
    if not re.fullmatch(r"[^\W\d]\w*(\.[^\W\d]\w*)*'*", str(symbol.name)):
        raise InputError(f"'{shorten(str(symbol.name))}' cannot be a name: use letters, digits and underscores")
    return str(symbol.name)


def _tree(x: Any) -> Node:
    if x.is_Atom and x in _CONSTANTS:
        return _CONSTANTS[x]
    if x.is_Rational:
        return number(Fraction(int(x.p), int(x.q)))
    if x.is_Float:
        return parse_formula(repr(float(x)) if x._prec == 53 and 1e-300 < abs(float(x)) < 1e300 else str(x))
    if isinstance(x, sympy.Indexed):
        return Index((Name(_name(x.base)), *map(_tree, x.indices)))
    if isinstance(x, sympy.Symbol | sympy.IndexedBase):
        return Name(_name(x))
    if x.is_Add:
        return reduce(_plus, map(_tree, x.args))
    if x.is_Mul:
        return _product(x)
    if x.is_Pow:
        return (
            Call((_tree(x.base),), "sqrt") if x.exp is sympy.S.Half else Operation((_tree(x.base), _tree(x.exp)), "^")
        )
    if x.is_Relational:
        return Relation((_tree(x.lhs), _tree(x.rhs)), (x.rel_op,))
    if x.func in _CONNECTIVES:
        return reduce(lambda a, b: Operation((a, b), _CONNECTIVES[x.func]), map(_tree, x.args))
    if isinstance(x, sympy.Not):
        return Operation((_tree(x.args[0]),), "not")
    if isinstance(x, sympy.Tuple):
        return Array(tuple(map(_tree, x.args)))
    if isinstance(x, sympy.Piecewise):
        if x.args[-1].cond is not sympy.true:
            raise InputError("a Piecewise needs a last branch whose condition is True")
        pieces = reversed(x.args[:-1])
        return reduce(
            lambda rest, a: Call((_tree(a.cond), _tree(a.expr), rest), "cases"), pieces, _tree(x.args[-1].expr)
        )
    if isinstance(x, sympy.Sum | sympy.Product):
        result = _tree(x.function)
        for index, low, high in x.limits:
            loop = Loop((_tree(low), _tree(high), result), _name(index))
            result = Call((loop,), "sum" if isinstance(x, sympy.Sum) else "prod")
        return result
    return _of_calculus(x) if isinstance(x, sympy.Integral | sympy.Limit | sympy.Derivative) else _call(x)


def _of_calculus(x: Any) -> Node:
    result = _tree(x.args[0])
    if isinstance(x, sympy.Limit):
        _, t, point, direction = x.args
        side = 0 if point.is_infinite else {"+": 1, "-": -1, "+-": 0}[str(direction)]
        return Limit((_tree(point), result), _name(t), side)
    for t, *numbers in x.args[1:]:
        if not t.is_Symbol:
            raise InputError(f"a derivative or an integral is by a symbol, not by {shorten(str(t))}")
        if isinstance(x, sympy.Derivative) and numbers[0].is_Integer:
            for _ in range(numbers[0]):
                result = Derivative((Name(_name(t)), result), _name(t))
        elif len(numbers) == 2:
            result = Solve((*map(_tree, numbers), result), _name(t), "integral")
        else:
            raise InputError(f"{shorten(str(x))} needs both ends of an integral, or a number as a derivative's order")
    return result


def _call(x: Any) -> Node:
    if isinstance(x, Cases):
        return Call(tuple(map(_tree, x.args)), "cases")
    if not isinstance(x, AppliedUndef):
        return _counterpart(x)
    name, args = _name(x), tuple(map(_tree, x.args))
    if name in (*SOLVERS, "array") and len(args) >= 4 and isinstance(args[1], Name):
        if name == "array":
            return Loop((*args[2:4], args[0], *args[4:]), args[1].name)
        return Solve((args[2], args[3], args[0]), args[1].name, name)
    return Array(args) if name == "vector" else Call(args, name)


def _counterpart(x: Any) -> Node:
    name = type(x).__name__
    if name in ("Max", "Min"):
        return Call(tuple(map(_tree, x.args)), name.lower())
    for pattern, formula in _counterparts().get(name, ()):
        args = dict(zip(pattern, map(_tree, x.args)))
        if len(pattern) == len(x.args) and all(isinstance(part, Name) or part == arg for part, arg in args.items()):
            return substitute(formula, {part.name: arg for part, arg in args.items() if isinstance(part, Name)})
    raise InputError(f"{shorten(str(x))} has no counterpart in the claim language")


@cache
def _counterparts() -> dict[str, list[tuple[tuple[Node, ...], Node]]]:
    """For each of SymPy's functions, patterns of arguments with their formulas."""
    pairs = [(record.sympy, record.signature) for record in FUNCTIONS.values() if record.sympy]
    pairs += [pair for record in FUNCTIONS.values() for pair in record.from_sympy.items()]
    table: dict[str, list[tuple[tuple[Node, ...], Node]]] = {}
    for theirs, ours in pairs:
        if isinstance(call := parse_formula(theirs), Call):
            table.setdefault(call.name, []).append((call.args, parse_formula(ours)))
    return table


def _plus(total: Node, summand: Node) -> Node:
    opposite = _without_sign(summand)
    return Operation((total, opposite), "-") if opposite else Operation((total, summand), "+")


def _without_sign(node: Node) -> Node | None:
    if isinstance(node, Operation) and node.operator == "neg":
        return node.args[0]
    if isinstance(node, Operation) and node.operator in "*/" and (first := _without_sign(node.args[0])):
        return Operation((first, node.args[1]), node.operator)
    return None


def _product(x: Any) -> Node:
    above, below, negative = [], [], False
    for factor in x.args:
        if factor.is_Rational:
            negative ^= factor.p < 0
            above += [number(abs(int(factor.p)))] * (abs(factor.p) != 1)
            below += [number(int(factor.q))] * (factor.q != 1)
        elif factor.is_Pow and factor.exp is sympy.S.NegativeOne:
            below.append(_tree(factor.base))
        else:
            above.append(_tree(factor))
    above = above or [number(1)]
    above[0] = Operation((above[0],), "neg") if negative else above[0]
    top, *bottom = [reduce(lambda a, b: Operation((a, b), "*"), part) for part in (above, below) if part]
    return Operation((top, *bottom), "/") if bottom else top

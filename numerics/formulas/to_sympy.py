"""Trees to SymPy expressions, left unevaluated so that x/x keeps its pole."""

from collections.abc import Mapping
from typing import Any

import sympy

from lemmata.numerics.formulas.from_sympy import FUNCTIONS
from lemmata.numerics.formulas.tree import Array, Call, Index, Loop, Name, Node, Number, Operation, Relation, Solve

_CONSTANTS = {"π": sympy.pi, "pi": sympy.pi, "E": sympy.E, "inf": sympy.oo}
_RELATIONS = {"<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge, "==": sympy.Eq, "!=": sympy.Ne}
_CONNECTIVES = {"and": sympy.And, "or": sympy.Or, "not": sympy.Not}


def to_sympy(node: Node, symbols: Mapping[str, Any]) -> Any:
    """`symbols` gives the declared names. What SymPy has no word for becomes an undefined Function of that name."""

    def convert(child: Node) -> Any:
        return to_sympy(child, symbols)

    match node:
        case Number(value):
            return sympy.Rational(value.numerator, value.denominator)
        case Name(name):
            return symbols[name] if name in symbols else _CONSTANTS.get(name, sympy.Symbol(name))
        case Operation(args, operator):
            return _operation(operator, *map(convert, args))
        case Relation():
            links = [_RELATIONS[link.operators[0]](*map(convert, link.args), evaluate=False) for link in node.links()]
            return links[0] if len(links) == 1 else sympy.And(*links, evaluate=False)
        case Array(items):
            return sympy.Tuple(*map(convert, items))
        case Index((Name(name), *subscripts)):
            return sympy.IndexedBase(name)[tuple(map(convert, subscripts))]
        case Index(args):
            return sympy.Function("entry")(*map(convert, args))
        case Call((Loop() as loop,), "sum" | "prod" as name):
            return _series(name, loop, symbols)
        case Call(args, name):
            return _call(name, *map(convert, args))
        case Loop((low, high, *inner), variable) | Solve((low, high, *inner), variable):
            bound = sympy.Symbol(variable)
            body, *condition = [to_sympy(part, {**symbols, variable: bound}) for part in inner]
            kind = node.kind if isinstance(node, Solve) else "array"
            return sympy.Function(kind)(body, bound, convert(low), convert(high), *condition)
    raise TypeError(node)


def _operation(operator: str, *args: Any) -> Any:
    a, b = args[0], args[-1]
    if operator in _CONNECTIVES:
        return _CONNECTIVES[operator](*args, evaluate=False)
    if operator == "neg":
        return -a if a.is_Atom else sympy.Mul(-1, a, evaluate=False)
    if operator == "/" and a.is_Rational and b.is_Rational and b != 0:
        return a / b
    if operator in "+-":
        return sympy.Add(a, b if operator == "+" else _operation("neg", b), evaluate=False)
    if operator in "*/":
        return sympy.Mul(a, b if operator == "*" else sympy.Pow(b, -1, evaluate=False), evaluate=False)
    return sympy.Pow(a, b, evaluate=False)


def _call(name: str, *args: Any) -> Any:
    match name:
        case "sqrt":
            return sympy.Pow(args[0], sympy.S.Half, evaluate=False)
        case "ln":
            return _call("log", *args)
        case "log2" | "log10":
            return _operation("/", _call("log", *args), sympy.log(int(name[3:])))
        case "xlogy":
            product = _operation("*", args[0], _call("log", args[1]))
            return _call("cases", sympy.Eq(args[0], 0, evaluate=False), sympy.S.Zero, product)
        case "cases":
            return sympy.Piecewise((args[1], args[0]), (args[2], True), evaluate=False)
    if name in FUNCTIONS and (name not in ("max", "min") or len(args) > 1):
        return FUNCTIONS[name](*args, evaluate=False)
    return sympy.Function(name)(*args)


def _series(name: str, loop: Loop, symbols: Mapping[str, Any]) -> Any:
    low, high, body, *condition = loop.args
    index = sympy.Symbol(loop.variable, integer=True)
    inner = {**symbols, loop.variable: index}
    term = _series(name, body, inner) if loop.continued and isinstance(body, Loop) else to_sympy(body, inner)
    if condition:
        term = _call("cases", to_sympy(condition[0], inner), term, sympy.Integer(name == "prod"))
    return (sympy.Sum if name == "sum" else sympy.Product)(
        term, (index, to_sympy(low, symbols), to_sympy(high, symbols))
    )

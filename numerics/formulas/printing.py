"""Trees to text that parses back to the same tree."""

from lemmata.numerics.formulas.declarations import (
    SHARED_SIZE,
    UNBOUNDED,
    Clause,
    Declaration,
    Definition,
    Distributed,
    Function,
    Interval,
    Simplex,
    Variable,
)
from lemmata.numerics.formulas.tree import (
    Array,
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

_BINDING = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "@": 6, "neg": 7, "^": 8}
_RELATION, _SUM, _ATOM = 4, 5, 9


def to_text(node: Node) -> str:
    match node:
        case Number(_, text):
            return text
        case Name(name):
            return name
        case Operation((operand,), operator):
            return ("-" if operator == "neg" else "not ") + _within(operand, _BINDING[operator])
        case Operation((base, exponent), "^"):
            return f"{_within(base, _ATOM)}^{_within(exponent, _BINDING['^'])}"
        case Operation((left, right), operator):
            level, sign = _BINDING[operator], operator if operator in "*/" else f" {operator} "
            return f"{_within(left, level)}{sign}{_within(right, level + 1)}"
        case Relation(sides, operators):
            rest = [f" {operator} {_within(side, _SUM)}" for operator, side in zip(operators, sides[1:])]
            return _within(sides[0], _SUM) + "".join(rest)
        case Call((Loop(bracketed=False) as loop,), name):
            return f"{name}({_comprehension(loop)})"
        case Call(args, name):
            return f"{name}({_listed(args)})"
        case Grouped(name=name, groups=groups, given=given):
            return f"{name}({'; '.join(map(_listed, groups))}{f' | {_listed(given)}' if given else ''})"
        case Slice((low, high)):
            return f"{_within(low, _SUM)}..{_within(high, _SUM)}"
        case Array(items):
            return f"[{_listed(items)}]"
        case Index(args):
            return f"{_within(args[0], _ATOM)}[{_listed(args[1:])}]"
        case Loop():
            return f"[{_comprehension(node)}]"
        case Solve() | Limit() | Derivative():
            return to_text(node.as_call)
        case Region((low, high, *sizes), low_closed, high_closed):
            return _box(Interval(low, high, low_closed, high_closed), tuple(sizes))
        case Quantified((region, body, *condition), variable, kind):
            tests = "".join(f" if {to_text(test)}" for test in condition)
            return f"{kind}({to_text(body)} for {variable} in {to_text(region)}{tests})"
    raise TypeError(node)


def range_text(declared: Declaration) -> str:
    match declared:
        case Distributed(name, law, args):
            return f"random {name} ~ {law}({_listed(args)})"
        case Function(name, Variable(_, Interval() as source, sizes), Variable(_, Interval() as target, shape)):
            return f"{name}: {_box(source, sizes)} -> {_box(target, shape)}"
        case Variable():
            return "random " * declared.is_random + _plain_range(declared)
    raise TypeError(declared)


def _box(interval: Interval[Node], sizes: tuple[Node, ...]) -> str:
    low, high = (_within(end, _SUM).replace(UNBOUNDED, "inf") for end in (interval.low, interval.high))
    written = f"{'(['[interval.low_closed]}{low}, {high}{')]'[interval.high_closed]}"
    power = f"^{to_text(sizes[0])}" if len(sizes) == 1 and isinstance(sizes[0], Name | Number) else _shape(sizes)
    return ("reals" if written == "(-inf, inf)" else written) + power


def _plain_range(variable: Variable) -> str:
    name, domain, shape = variable.name, variable.domain, variable.shape
    if isinstance(domain, Simplex):
        rows, sizes = shape[: -domain.axes], shape[-domain.axes :]
        written = "" if sizes == (Name(SHARED_SIZE),) else f"({_listed(sizes)})"
        return f"{name} in {'open ' * domain.positive}simplex{written}{_shape(rows)}"
    low, high = (_within(end, _SUM).replace(UNBOUNDED, "inf") for end in (domain.low, domain.high))
    if domain.integer and domain.low_closed and domain.high_closed and not shape:
        return f"{name} in {low}..{high}"
    if not shape and not domain.integer and (low == "-inf" or high == "inf"):
        if low != "-inf":
            return f"{name} {'>=' if domain.low_closed else '>'} {low}"
        return f"{name} in reals" if high == "inf" else f"{name} {'<=' if domain.high_closed else '<'} {high}"
    interval = f"{'(['[domain.low_closed]}{low}, {high}{')]'[domain.high_closed]}"
    return f"{name} in {interval}{_shape(shape)}{' integer' * domain.integer}"


def let_text(let: Definition | Clause) -> str:
    if isinstance(let, Clause):
        places = [
            f"{place.index}+{place.offset}".removesuffix("+0") if place.index else str(place.offset)
            for place in let.subscripts
        ]
        return f"{let.name}[{', '.join(places)}] = {to_text(let.body)}"
    parameters = "" if let.parameters is None else f"({', '.join(let.parameters)})"
    given = f" given {_listed(let.requirements)}" if let.requirements else ""
    return f"{let.name}{parameters} = {to_text(let.body)}{given}"


def _shape(sizes: tuple[Node, ...]) -> str:
    return f"^({_listed(sizes)})" if sizes else ""


def _within(node: Node, level: int) -> str:
    own = _RELATION if isinstance(node, Relation) else _ATOM
    if isinstance(node, Operation):
        own = _BINDING[node.operator]
    return to_text(node) if own >= level else f"({to_text(node)})"


def _listed(nodes: tuple[Node, ...]) -> str:
    return ", ".join([to_text(node) for node in nodes])


def _comprehension(loop: Loop) -> str:
    ranges = ""
    while True:
        low, high, body, *condition = loop.args
        ranges += f" for {loop.variable} in {_within(low, _SUM)}..{_within(high, _SUM)}"
        if not (loop.continued and isinstance(body, Loop)):
            return to_text(body) + ranges + "".join(f" if {to_text(test)}" for test in condition)
        loop = body

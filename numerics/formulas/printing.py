"""Trees to text that parses back to the same tree."""

from lemmata.numerics.formulas.tree import Array, Call, Index, Loop, Name, Node, Number, Operation, Relation, Solve

_BINDING = {"or": 1, "and": 2, "not": 3, "+": 5, "-": 5, "*": 6, "/": 6, "neg": 7, "^": 8}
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
        case Call((Loop() as loop,), name):
            return f"{name}({_comprehension(loop)})"
        case Call(args, name):
            return f"{name}({_listed(args)})"
        case Array(items):
            return f"[{_listed(items)}]"
        case Index(args):
            return f"{_within(args[0], _ATOM)}[{_listed(args[1:])}]"
        case Loop():
            return f"[{_comprehension(node)}]"
        case Solve((low, high, body), variable, kind):
            return f"{kind}({to_text(body)}, {variable}, {to_text(low)}, {to_text(high)})"
    raise TypeError(node)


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

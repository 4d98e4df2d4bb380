"""What context comments declare, as facts. They take the place of whatever the prose says of the same names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lemmata.numerics.formulas.declarations import Clause, Definition, Function, Interval, Variable
from lemmata.numerics.formulas.parse import INFINITE_ENDS
from lemmata.numerics.formulas.tree import Call, Grouped, Index, Loop, Name, Node, Operation, Region, number
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.unmarked.affine import tidied
from lemmata.theorems.unmarked.facts import Fact, Kind, Scope, subject_of
from lemmata.theorems.unmarked.forms import (
    ANY_SET,
    GRADIENT,
    ONE,
    Applied,
    Constant,
    Mean,
    Over,
    Property,
    Span,
    head_name,
    relation,
)
from lemmata.theorems.unmarked.formulas.sets import INFINITY, MINUS_INFINITY, bounds

_PROPERTIES = ("convex", "concave", "strongly_convex", "smooth", "lipschitz", "differentiable", "increasing")
_PROPERTIES_TOO = (*_PROPERTIES, "decreasing", "psd", "independent", "iid")


def with_comments(scope: Scope, setting: Setting, location: str) -> Scope:
    declared = [*setting.ranges, *setting.lets]
    if not (declared or setting.givens):
        return scope
    overridden = [fact for fact in scope.facts if any(_confines(fact, name) for name in declared)]
    facts = [
        Fact(tidied(_loosened(condition, setting)), location, kind, frozenset(general), is_from_a_comment=True)
        for condition, kind, general in _conditions(setting)
    ]
    scope = scope.without(lambda fact: fact in overridden or _is_stale(fact, overridden, facts))
    doubts = [doubt for doubt in scope.doubts if doubt.names is None or not doubt.names <= set(declared)]
    return Scope((*scope.facts, *facts), tuple(doubts), scope.arbitrary)


def _is_stale(result: Fact, overridden: Sequence[Fact], declared: Sequence[Fact]) -> bool:
    """Whether it was derived under something on its symbols that no longer holds."""
    if not result.steps:
        return False
    earlier = [fact for fact in result.steps[0].scope.facts if fact.is_from_a_comment or fact in overridden]
    conditions = {fact.condition for fact in declared}
    return any(fact.names & result.names and fact.condition not in conditions for fact in earlier)


def _confines(fact: Fact, name: str) -> bool:
    is_property = isinstance(fact.condition, Property) and fact.condition.name in _PROPERTIES_TOO
    is_about_it = head_name(fact.defined or subject_of(fact.condition)) == name
    return is_about_it and fact.kind is not Kind.RESULT and not is_property


def _conditions(setting: Setting) -> Iterator[tuple[Node, Kind, tuple[str, ...]]]:
    for declaration in [range_.variable for range_ in setting.ranges.values()]:
        if isinstance(declaration, Variable):
            yield from [(condition, Kind.HYPOTHESIS, ("i", "j")) for condition in _of_range(declaration)]
        elif isinstance(declaration, Function):
            sets = [_region(side) for side in (declaration.source, declaration.target)]
            yield Property((Name(declaration.name), *sets), "function"), Kind.HYPOTHESIS, ()
        else:
            yield Property((Name(declaration.name),), "random"), Kind.HYPOTHESIS, ()
    for line in [line for lines in setting.lets.values() for line in lines]:
        yield _of_definition(line)
    yield from [(given, Kind.HYPOTHESIS, ()) for given in setting.givens]


def _region(variable: Variable) -> Region:
    where = variable.domain
    assert isinstance(where, Interval)
    low = MINUS_INFINITY if where.low in INFINITE_ENDS else where.low
    high = INFINITY if where.high in INFINITE_ENDS else where.high
    return Region((low, high, *variable.shape), where.low_closed, where.high_closed)


def _of_range(variable: Variable) -> Iterator[Node]:
    symbol, shape = Name(variable.name), variable.shape
    if variable.is_random:
        yield Property((symbol,), "random")
    if not isinstance(variable.domain, Interval):
        support = ANY_SET if shape[-1].free == {"#size"} else Span((ONE, shape[-1]))
        if variable.domain.axes == 1 and len(shape) <= 2:
            yield Property((Index((symbol, Name("i"))) if shape[1:] else symbol, support), "distribution")
        if variable.domain.positive:
            yield relation(Index((symbol, *map(Name, "ij"[: len(shape)]))), ">", number(0))
        return
    entry = Index((symbol, *map(Name, "ij"[: len(shape)]))) if shape else symbol
    yield Property((symbol, *shape), ("real", "vector", "matrix")[min(len(shape), 2)])
    if variable.domain.integer:
        yield Property((entry,), "integer")
    yield from bounds(entry, _region(variable))


def _of_definition(line: Definition | Clause) -> tuple[Node, Kind, tuple[str, ...]]:
    if isinstance(line, Definition):
        parameters = line.parameters or ()
        commas = (",",) * (len(parameters) - 1)
        left = Applied((Name(line.name), *map(Name, parameters)), commas) if parameters else Name(line.name)
        return relation(left, "==", line.body), Kind.DEFINITION, parameters
    subscripts = [
        Operation((Name(part.index), number(part.offset)), "+") if part.index else number(part.offset)
        for part in line.subscripts
    ]
    return relation(Index((Name(line.name), *subscripts)), "==", line.body), Kind.DEFINITION, tuple(line.indices)


def _loosened(node: Node, setting: Setting) -> Node:
    """A formula of the claim language, as it would have been read from LaTeX."""
    if isinstance(node, Call) and (loop := node.comprehension) and not loop.continued:
        parts = [_loosened(part, setting) for part in loop.args]
        return Over((Span(tuple(parts[:2])), *parts[2:]), loop.variable, node.name)
    if not isinstance(node, Loop):
        node = node.rebuilt(lambda child: _loosened(child, setting))
    match node:
        case Name("E" | "pi" | "inf" as name) if not setting.is_users(name):
            return Constant(name)
        case Call(args, name) if setting.is_users(name):
            return Applied((Name(name), *args), (",",) * (len(args) - 1))
        case Call((function, point), "grad"):
            return Applied((Call((function,), GRADIENT), point))
        case Call((body,), "E" | "P" | "Var" as kind):
            return Mean((body,), kind)
        case Call(args, name) if name in _PROPERTIES_TOO:
            return Property(args, name)
        case Grouped(args, "E" | "P" | "Var" as kind):
            return Mean(args, kind)
    return node

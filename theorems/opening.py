"""A condition on all reals, as conditions on further variables. It fails just where one of those does."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.elaborator import Elaborator
from lemmata.numerics.core.functions import REALS
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.core.standard import PROPERTY_NAMES
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition, Interval, Variable
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, Quantified, Relation


class Case(NamedTuple):
    """`condition`, for the `variables` that meet the `tests`."""

    variables: tuple[Variable[Node], ...]
    tests: tuple[Node, ...]
    condition: Node
    # The function, if the condition only asks that its gradient be defined.
    differentiated: str | None = None
    # Conditions on all reals that stand before it in an `and`. It need only be defined where they hold.
    guards: tuple[Node, ...] = ()


def cases_of(node: Node, scope: Scope, taken: Collection[str] = ()) -> Iterator[Case]:
    """The new variables avoid the names that are `taken`. A quantifier that cannot be opened stays in its case."""
    return _cases(node, scope, taken, ())


def _cases(node: Node, scope: Scope, taken: Collection[str], opened: tuple[Variable[Node], ...]) -> Iterator[Case]:
    if not is_quantified(node, scope):
        yield from (Case((), (), link) for link in tree.conjuncts(node))
        return
    match node := unfolded(node, scope):
        case Operation((a, b), "and"):
            yield from _cases(a, scope, taken, opened)
            later = _cases(b, scope, taken, opened)
            if is_quantified(a, scope):
                yield from (case._replace(guards=(a, *case.guards)) for case in later)
            else:
                yield from _where((a,), later)
        case Operation((a, b), "or") if not is_quantified(a, scope) and _is_single(a, scope, opened):
            yield from _where((Operation((a,), "not"),), _cases(b, scope, taken, opened))
        case Operation((Quantified((region, body, *tests), kind="any") as some,), "not"):
            every = replace(some, args=(region, Operation((body,), "not"), *tests), kind="all")
            yield from _cases(every, scope, taken, opened)
        case Quantified((region, *inner), name, "all"):
            variable = replace(box_of(region, scope), name=unused(name, scope, taken))
            body, *tests = [tree.substitute(part, {name: Name(variable.name)}) for part in inner]
            for case in _where(tuple(tests), _cases(body, scope, {*taken, variable.name}, (*opened, variable))):
                yield case._replace(variables=(variable, *case.variables))
        case Call((Name(name),), "differentiable") if not scope.declares("grad"):
            variable = replace(source_of(name, scope), name=unused("x", scope, taken))
            slope = Call((Name(name), Name(variable.name)), "grad")
            yield Case((variable,), (), Relation((slope, slope), ("==",)), name)
        case _:
            yield Case((), (), node)


def _is_single(condition: Node, scope: Scope, opened: tuple[Variable[Node], ...]) -> bool:
    """A condition on an array may fail in some entries only, and then neither it nor its negation holds."""
    read = Elaborator(scope)
    with suppress(InputError):
        names: dict[str, ex.Expr] = {}
        for variable in opened:
            names[variable.name] = ex.Bound(variable.name, tuple(read(size, names) for size in variable.shape))
        meaning = read(condition, names)
        return not meaning.shape and not ex.is_mixed(meaning)
    return False


def _where(tests: tuple[Node, ...], cases: Iterator[Case]) -> Iterator[Case]:
    return (case._replace(tests=(*tests, *case.tests)) for case in cases)


def is_quantified(node: Node, scope: Scope) -> bool:
    """Also through the user's definitions."""
    formulas = [node, *[body for name in scope_names(node, scope) for body in _formulas_of(name, scope)]]
    return any(isinstance(x, Quantified) or is_property(x, scope) for own in formulas for x in tree.walk(own))


def is_property(node: Node, scope: Scope) -> bool:
    return isinstance(node, Call) and node.name in {*PROPERTY_NAMES, "differentiable"} and not scope.declares(node.name)


def scope_names(node: Node, scope: Scope) -> set[str]:
    """The names that a formula leads to, through the user's definitions."""
    reached, pending = set(node.free), list(node.free)
    while pending:
        if definition := scope.definitions.get(pending.pop()):
            pending += definition.mentioned - reached
            reached |= definition.mentioned
    return reached


def _formulas_of(name: str, scope: Scope) -> list[Node]:
    definition = scope.definitions.get(name)
    if isinstance(definition, Definition):
        return [definition.body, *definition.requirements]
    return [clause.body for clause in definition.clauses] if definition else []


def unfolded(node: Node, scope: Scope) -> Node:
    """A property, or a definition of the user's, with its own formula in its place."""
    if not isinstance(node, Call | Name):
        return node
    definition = scope.definitions.get(node.name)
    if isinstance(definition, Definition) and not definition.requirements and node.name not in scope.functions:
        arguments = dict(zip(definition.parameters or (), node.children))
        named = {name for name, x in arguments.items() if isinstance(x, Name) and scope.arity(x.name) is not None}
        return unfolded(tree.substitute(_with_limits(definition.body, named), arguments), scope)
    if not is_property(node, scope) or node.name not in PROPERTY_NAMES:
        return node
    definition, function = scope.library[node.name], node.children[0]
    if any(map(scope.declares, definition.mentioned)):  # The user's norm, say, is not the one that is meant.
        return node
    assert definition.parameters
    assert isinstance(function, Name)
    body = _with_callee(definition.body, definition.parameters[0], function.name)
    return tree.substitute(body, dict(zip(definition.parameters, node.children)))


def _with_limits(node: Node, parameters: Collection[str]) -> Node:
    """For the derivatives by those parameters. One by the argument's name would move the definitions that read it."""
    node = node.rebuilt(lambda child: _with_limits(child, parameters))
    return node.as_limit if isinstance(node, tree.Derivative) and not node.args[0].free.isdisjoint(parameters) else node


def _with_callee(node: Node, old: str, new: str) -> Node:
    node = node.rebuilt(lambda child: _with_callee(child, old, new))
    return replace(node, name=new) if isinstance(node, Call) and node.name == old else node


def box_of(region: Node, scope: Scope) -> Variable[Node]:
    """Where a quantifier's variable goes."""
    if isinstance(region, tree.Region):
        low, high, *sizes = region.args
        return Variable("", Interval(low, high, region.low_closed, region.high_closed), tuple(sizes))
    (function,) = region.children
    assert isinstance(function, Name)
    return source_of(function.name, scope)


def source_of(function: str, scope: Scope) -> Variable[Node]:
    return scope.functions[function].source if function in scope.functions else Variable(function, REALS)


def unused(name: str, scope: Scope, taken: Collection[str]) -> str:
    """A name that hides nothing when it is declared."""
    stem = name.replace("'", "")  # A prime must end its name.
    options = (f"{stem}{count}" if count else name for count in range(1_000_000))
    return next(option for option in options if scope.arity(option) is None and option not in taken)

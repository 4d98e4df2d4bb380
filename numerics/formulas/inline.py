"""A formula with the user's definitions written out."""

from dataclasses import replace

from lemmata.numerics.effort import METER
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.scope import Scope, mentioned_by
from lemmata.numerics.formulas.tree import Binder, Call, Name, Node, substitute


def inlined(node: Node, scope: Scope) -> Node:
    """Indexed definitions stay as they are, and the `given` part of a definition is dropped."""
    METER.spend(10)
    if node.free.isdisjoint(scope.definitions):
        return node
    if isinstance(node, Binder):
        # The index must hide no name that a definition brings in.
        taken = node.free.union(scope.definitions, *map(mentioned_by, scope.definitions.values()))
        index = node.variable
        while index in taken:
            index += "_"
        inner = [substitute(arg, {node.variable: Name(index)}) for arg in node.args[2:]]
        node = replace(node, args=(*node.args[:2], *inner), variable=index)
    node = node.rebuilt(lambda child: inlined(child, scope))
    definition = scope.definitions.get(node.name) if isinstance(node, Name | Call) else None
    if not isinstance(definition, Definition):
        return node
    holders = {name: Name(f"#{name}") for name in definition.parameters or ()}
    body = inlined(substitute(definition.body, holders), scope)
    return substitute(body, {holder.name: arg for holder, arg in zip(holders.values(), node.children)})

"""The parts of a witness that are no numbers: functions, as formulas, and named laws."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.named_laws import LAWS
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.core.statement import Statement, elaborator, is_extended
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.parse import parse_definition, parse_formula
from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.verdicts import is_function


def read_function(name: str, text: Any) -> Definition:
    """A bare formula is one in x."""
    if not isinstance(text, str):
        raise InputError(f'it must be a formula in quotes, such as "{name}(x) = x^2"')
    definition = parse_definition(text if is_function(name, text) else f"{name}(x) = {text}")
    if not isinstance(definition, Definition) or len(definition.parameters or ()) != 1 or definition.requirements:
        raise InputError(f'it takes one argument and no "given", as in "{name}(x) = x^2"')
    return definition


def read_law(name: str, text: Any, scope: Scope) -> tuple[Node, ...]:
    """Its parameters."""
    law = scope.laws[name].law
    call = parse_formula(text) if isinstance(text, str) else None
    if not (isinstance(call, tree.Call) and call.name == law and len(call.args) == len(LAWS[law].parameters)):
        raise InputError(f'write "{law}({", ".join(LAWS[law].parameters)})", with numbers for its parameters')
    return call.args


def function_in(witness: Mapping[str, Any], name: str, statement: Statement) -> Definition:
    """With numbers for any variables in its formula, so that it is one fixed function."""
    if name not in witness:
        raise InputError(f"witness: it gives no formula for {name}")
    scope = statement.scope
    with located(f"witness: {name}"):
        written = read_function(name, witness[name])
        (x,) = written.parameters or ()
        mentioned = [own for own in written.mentioned if own in scope.variables and own in witness]
        body = tree.substitute(written.body, {own: value_in(witness, own, scope) for own in mentioned})
        _require_unhidden(body.free - {x}, scope)
        sizes = (None,) * len(scope.functions[name].source.shape)
        if is_extended(elaborator(scope.library)(body, {x: ex.Bound(x, sizes)})):
            raise InputError("it cannot use a function of distributions, which may be infinite")
    return Definition(name, (x,), body)


def value_in(witness: Mapping[str, Any], name: str, scope: Scope) -> Node:
    """A variable's value, as a formula that means the same inside the claim."""

    def read(value: Any) -> Node:
        return tree.Array(tuple(map(read, value))) if isinstance(value, list) else parse_formula(value)

    node = read(witness[name])
    _require_unhidden(node.free, scope)
    return node


def _require_unhidden(names: frozenset[str], scope: Scope) -> None:
    for name in sorted(filter(scope.declares, names)):
        raise InputError(f"it cannot use {shorten(name)}, to which the claim gives a meaning of its own")

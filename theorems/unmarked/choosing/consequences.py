"""What "convex", "smooth" and their like say of a function at two points. As facts, these serve under a sum too."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, number
from lemmata.theorems.unmarked.facts import Fact
from lemmata.theorems.unmarked.forms import GRADIENT, Applied, Property, relation

_X, _Y = Name("x''"), Name("y''")


def at_two_points(fact: Fact) -> list[Fact]:
    if not isinstance(fact.condition, Property):
        return []
    general = fact.general | {_X.name, _Y.name}
    return [replace(fact, condition=condition, general=general) for condition in _conditions(fact.condition)]


def _conditions(said: Property) -> Iterator[Node]:
    function, *constant = said.args
    f_x, f_y = (Applied((function, point)) for point in (_X, _Y))
    slope_x, slope_y = (Applied((Call((function,), GRADIENT), point)) for point in (_X, _Y))
    tangent = Operation((f_x, Call((slope_x, _minus(_Y, _X)), "dot")), "+")
    distance = Call((_minus(_Y, _X),), "norm")
    if said.name in ("convex", "concave"):
        yield relation(f_y, ">=" if said.name == "convex" else "<=", tangent)
    elif said.name in ("strongly_convex", "smooth"):
        bend = Operation((Operation((*constant, number(2)), "/"), Operation((distance, number(2)), "^")), "*")
        yield relation(f_y, "<=" if said.name == "smooth" else ">=", Operation((tangent, bend), "+"))
    if said.name == "smooth":
        yield relation(Call((_minus(slope_y, slope_x),), "norm"), "<=", Operation((*constant, distance), "*"))
    elif said.name == "lipschitz":
        yield relation(Call((_minus(f_y, f_x),), "abs"), "<=", Operation((*constant, distance), "*"))
        yield relation(Call((slope_x,), "norm"), "<=", *constant)


def _minus(left: Node, right: Node) -> Node:
    return Operation((left, right), "-")

"""What the hypotheses say of an arbitrary function, where that is a bound on one of its derivatives."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

from lemmata.checks.refuter.quantified.drafts import Draft, filled, finite_ends
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.tree import Call, Name, Node, Number, Operation, Quantified, Relation
from lemmata.theorems.opening import box_of, is_property

# The order of the derivative, and its bounds in terms of the property's constant.
_BOUNDS = {
    "increasing": (1, "0", None),
    "decreasing": (1, None, "0"),
    "lipschitz": (1, "-k", "k"),
    "convex": (2, "0", None),
    "concave": (2, None, "0"),
    "strongly_convex": (2, "k", None),
    "smooth": (2, "-k", "k"),
    "differentiable": (2, None, None),
}


@dataclass
class Assumptions:
    # By the order of the derivative.
    lows: dict[int, list[Node]] = field(default_factory=lambda: defaultdict(list))
    highs: dict[int, list[Node]] = field(default_factory=lambda: defaultdict(list))
    # The hypotheses that these bounds stand for, by the name of the property.
    properties: dict[str, list[Call]] = field(default_factory=lambda: defaultdict(list))
    # A point at which it is said to be least, greatest or level. Drawing at random would seldom find that.
    centre: Node | None = None
    # The hypothesis that its gradient is 0 there; and whether that follows, if it has one.
    level: Node | None = None
    is_level: bool = False

    @property
    def is_differentiable(self) -> bool:
        return self.has("smooth") or self.has("differentiable")

    def has(self, name: str) -> bool:
        return name in self.properties

    def constants(self, name: str) -> list[Node]:
        return [call.args[1] for call in self.properties.get(name, ())]


def assumed(draft: Draft, function: str) -> Assumptions:
    found, scope = Assumptions(), draft.original.meaning.scope
    found.lows[0], found.highs[0] = ([end] if end else [] for end in finite_ends(scope.functions[function].target))
    for node in draft.quantified:
        if isinstance(node, Call) and is_property(node, scope) and node.args[0] == Name(function):
            order, *ends = _BOUNDS[node.name]
            found.properties[node.name].append(node)
            for bounds, end in zip((found.lows, found.highs), ends):
                bounds[order] += [filled(end, {"k": node.args[-1]})] if end else []
        if not found.centre and isinstance(node, Quantified) and (point := _extreme_point(node, function)):
            found.centre, found.is_level = point, not (any(finite_ends(box_of(node.args[0], scope))) or node.args[2:])
    for node in draft.plain:
        if not found.level and (point := _level_point(node, function)):
            found.centre, found.level, found.is_level = point, node, True
    return found


def _extreme_point(node: Node, function: str) -> Node | None:
    """y, of all(f(y) <= f(z) for z in …)."""
    match node:
        case Quantified((_, Relation((Call((a,), f), Call((b,), g))), *_), z) if f == g == function:
            point = a if b == Name(z) else b
            return point if Name(z) in (a, b) and z not in point.free else None
    return None


def _level_point(node: Node, function: str) -> Node | None:
    """y, of grad(f, y) == 0, or of the same about its norm."""
    if isinstance(node, Call) and node.name == "all":
        node = node.args[0]
    if not (isinstance(node, Relation) and node.operators == ("==",) and tree.number(0) in node.args):
        return None
    side = node.args[node.args[0] == tree.number(0)]
    while True:
        match side:
            case Call((Name(name), point), "grad") if name == function:
                return point
            case Call((side, *_), "norm" | "abs") | Operation((side, Number()), "^"):
                continue
        return None

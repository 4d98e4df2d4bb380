"""A condition on all reals, asked only at some points. That guides a search, and settles nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from lemmata.checks.refuter.quantified.drafts import TRUE, filled, finite_ends, inside, joined
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Variable
from lemmata.numerics.formulas.tree import Call, Name, Node
from lemmata.theorems.opening import box_of, is_property, is_quantified, unfolded, unused

# By which ends are finite. The first few are enough beside another quantifier.
_PLACES = {
    (True, True): ("a", "b", "(a + b)/2", "a + (b - a)/64", "b - (b - a)/64", "(3*a + b)/4", "(a + 3*b)/4"),
    (True, False): ("a", "a + 1", "a + far", "a + 1/64", "a + 1/2", "a + 2", "a + 16"),
    (False, True): ("b", "b - 1", "b - far", "b - 1/64", "b - 1/2", "b - 2", "b - 16"),
    (False, False): ("0", "1", "-1", "far", "-far", "1/8", "-1/8", "1/2", "-1/2", "3", "-3"),
}
_FEW_PLACES, _FEW_LANDMARKS = 5, 4
# A vector with its first entry at one of the places, and the others at another.
_MIXED = ((0, 1), (1, 0), (1, 2), (2, 1))


class Landmark(NamedTuple):
    point: Node
    rank: int


@dataclass
class Samples:
    """`landmarks` are tried too, the first ones first."""

    scope: Scope
    landmarks: Sequence[Landmark]
    taken: set[str]
    # The sizes that are fixed.
    sizes: Mapping[str, Node]

    def __call__(self, node: Node, is_nested: bool = False) -> Node:
        if not is_quantified(node, self.scope):
            return node
        node = unfolded(node, self.scope)
        if is_property(node, self.scope):
            return TRUE
        if not isinstance(node, tree.Quantified):
            return node.rebuilt(lambda child: self(child, is_nested))
        region, *inner = node.args
        is_nested |= is_quantified(inner[0], self.scope)
        box, index = box_of(region, self.scope), self._index()
        points = self._points(box, is_nested)
        point = tree.Index((tree.Array(tuple(points)), Name(index)))
        body, *tests = [self(tree.substitute(part, {node.variable: point}), is_nested) for part in inner]
        tests = [*inside(point, box, bool(box.shape)), *tests]
        body = Call((body,), node.kind) if box.shape else body
        args = tree.number(1), tree.number(len(points)), body, *([joined("and", tests)] if tests else [])
        return Call((tree.Loop(args, index),), node.kind)

    def _points(self, box: Variable[Node], are_few: bool) -> list[Node]:
        low, high = finite_ends(box)
        places = _PLACES[bool(low), bool(high)][: _FEW_PLACES if are_few else None]
        # The search for a law wants its hypotheses to hold to within a small rounding error.
        is_random = any(variable.is_random for variable in self.scope.variables.values())
        far = tree.number(1_000_000 if not is_random else 30 if self.scope.functions else 4)
        numbers = [filled(place, {"a": low or TRUE, "b": high or TRUE, "far": far}) for place in places]
        known = [own.point for own in self.landmarks if own.rank == len(box.shape)][
            : _FEW_LANDMARKS if are_few else None
        ]
        if not box.shape:
            return list(dict.fromkeys([*known, *numbers]))
        j, sizes = Name(self._index()), [tree.substitute(size, self.sizes) for size in box.shape]
        entries = [filled("v[min(j, len(v))]", {"v": point, "j": j}) for point in known if len(sizes) == 1]
        if sizes != [tree.number(1)]:
            entries, numbers = entries[: 2 if are_few else None], numbers[: 3 if are_few else 5]
            mixed = [{"j": j, "a": numbers[a], "b": numbers[b]} for a, b in _MIXED[: 2 if are_few else None]]
            entries += [filled("cases(j == 1, a, b)", names) for names in mixed]
        entries += numbers
        for size in reversed(sizes):
            entries = [tree.Loop((tree.number(1), size, entry), j.name) for entry in entries]
        return entries

    def _index(self) -> str:
        self.taken.add(name := unused("i", self.scope, self.taken))
        return name

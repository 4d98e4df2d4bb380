"""A family in the place of one arbitrary function: its formula, its parameters, and what the hypotheses ask of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import cycle, pairwise

from lemmata.checks.refuter.quantified.assumptions import Assumptions
from lemmata.checks.refuter.quantified.drafts import filled, finite_ends, joined
from lemmata.checks.refuter.quantified.families import Family
from lemmata.numerics.core.functions import REALS
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Function, Interval, Variable
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, Relation
from lemmata.theorems.opening import unused

_ZERO = tree.number(0)
# Two directions of length 1 at a right angle, which are not the axes.
_TURNED = (("3/5", "4/5"), ("4/5", "-3/5"))


class Unfit(Exception):
    """No member of the family is worth trying."""


class Member:
    """Of a vector, it is a sum of one term for each entry, or for each of two `turned` directions.

    A function with vectors as values has one such term in each entry instead.
    """

    def __init__(
        self, function: Function[Node], family: Family, assumed: Assumptions, scope: Scope, taken: set[str]
    ) -> None:
        """The names of its parameters are added to those that are `taken`."""
        self.function, self.family, self.assumed, self.scope, self.taken = function, family, assumed, scope, taken
        self.ranges: list[Variable[Node]] = []
        self.conditions: list[Node] = []
        # Where the formula changes, and just beside that. A hypothesis that fails is likely to fail at one of them.
        self.landmarks: list[Node] = []
        self.parameter = self._unused("x")
        self.formula: Node = _ZERO
        self.gradient: Node | None = None
        # A kink is strongly convex only on top of a parabola.
        self._bowl = assumed.constants("strongly_convex")[:1] if family.degree == 1 and family.knots else []
        self._steepest: list[Node] = []
        self._is_on_all_reals = not any(finite_ends(function.source))
        # Whether the ranges of its parameters already keep its values in the target.
        self.meets_target = False
        is_unbounded = family.is_steep or (family.degree == 2 and "b" in parse_formula(family.formula).free)
        if self._is_on_all_reals and all(finite_ends(function.target)) and is_unbounded:
            raise Unfit
        if assumed.is_differentiable and not family.gradient:
            raise Unfit
        if (assumed.is_level and not family.is_level) or any(map(assumed.has, family.lacks)):
            raise Unfit
        if family.is_steep and any(map(assumed.has, ("lipschitz", "smooth", "strongly_convex"))):
            raise Unfit

    def build(self, inputs: int | None, outputs: int | None, turned: bool) -> None:
        """The lengths of an argument and of a value are None for a number."""
        x, count = Name(self.parameter), inputs or 1
        centres = [self._centre(place if inputs else None) for place in range(count)]
        offsets = [Operation((_entry(x, k) if inputs else x, centres[k]), "-") for k in range(count)]
        axes = [[tree.number(int(j == k)) for j in range(count)] for k in range(count)]
        if turned and outputs:
            axes = [*axes[1:], axes[0]]
        elif turned:
            is_monotone = self.assumed.has("increasing") or self.assumed.has("decreasing")
            axes = [[*map(parse_formula, row), *[_ZERO] * (count - 2)] for row in _TURNED[: 2 - is_monotone]] + axes[2:]
        axes = [axes[k % len(axes)] for k in range(outputs)] if outputs else axes
        heights = [self._height() for _ in range(outputs or 1)]
        terms = [
            self._term(_combined(axis, offsets), _combined(axis, centres), height)
            for axis, height in zip(axes, cycle(heights))
        ]
        if outputs:
            self.formula = tree.Array(tuple(Operation((value, c), "+") for (value, _), c in zip(terms, heights)))
        else:
            self.formula = joined("+", [*[value for value, _ in terms], *heights])
        self.meets_target = len(terms) == len(heights) and self._is_bounded_by_its_knots()
        if self.family.gradient and not outputs:
            partials = [_combined(column, [slope for _, slope in terms]) for column in zip(*axes)]
            self.gradient = tree.Array(tuple(partials)) if inputs else partials[0]
        if len(terms) > 1 and (not outputs or outputs > count):
            for bound in self.assumed.constants("lipschitz"):
                self.conditions.append(filled("s <= G^2", {"s": joined("+", self._steepest), "G": bound}))
        if inputs:
            self.landmarks = [tree.Array(tuple(centres)), *[tree.Array((x, *centres[1:])) for x in self.landmarks[:5]]]

    def _is_bounded_by_its_knots(self) -> bool:
        family, target = self.family, self.function.target
        assert isinstance(target.domain, Interval)
        low, high = finite_ends(target)
        is_closed = (not low or target.domain.low_closed) and (not high or target.domain.high_closed)
        is_plain = bool(family.rises) or family.name in ("linear", "quadratic", "hinge")
        return self._is_on_all_reals and is_closed and is_plain and not self._bowl

    def _term(self, u: Node, centre: Node, height: Node) -> tuple[Node, Node]:
        """Its value and its slope."""
        family = self.family
        own = sorted(parse_formula(family.formula).free & {"a", "b", "k", "p", "q", "w"})
        names = {"c": height, "s": centre}
        for name in sorted(own, key=lambda name: name not in "bw"):  # The ranges of the others depend on those.
            names[name] = self._parameter(name, names)
        if family.name != "linear" and all(names[name] == _ZERO for name in own if name in "apq"):
            raise Unfit  # The bounds leave only a line.
        knots = [filled(knot, names) for knot in family.knots]
        ends = [Operation((end, centre), "-") for end in finite_ends(self.function.source) if end]
        slopes = [filled(piece, names) for piece in family.pieces]
        if family.degree == 2:
            slopes = [filled(family.gradient or "0", names | {"u": place}) for place in (*knots, *ends)] or [_ZERO]
            slopes = [filled(slope, names) for slope in family.slopes] or slopes
            for slope in slopes:
                self._bound(slope, self.assumed.lows[1], self.assumed.highs[1])
        self._steepest.append(_extreme("max", [filled("s^2", {"s": slope}) for slope in slopes]))
        self._bound_pieces(names)
        for knot in knots or [_ZERO]:
            self.landmarks += [filled(text, {"k": Operation((centre, knot), "+")}) for text in ("k", "k + 1/8")]
        value = filled(family.formula, names | {"u": u})
        for curvature in self._bowl:
            value = filled("mu*u^2/2 + g", {"mu": curvature, "u": u, "g": value})
        return value, filled(family.gradient or "0", names | {"u": u})

    def _bound_pieces(self, names: dict[str, Node]) -> None:
        """What the ranges of the parameters leave out."""
        family, assumed = self.family, self.assumed
        pieces = [filled(piece, names) for piece in family.pieces]
        for text, piece in zip(family.pieces, pieces):
            if text not in names and family.degree:
                self._bound(piece, assumed.lows[family.degree], assumed.highs[family.degree])
        for order in range(family.degree + 1, 3):
            lows, highs = assumed.lows[order], assumed.highs[order]
            if family.knots and ((lows and highs) or ((lows or highs) and order > family.degree + 1)):
                raise Unfit
            self._bound(_ZERO, [] if self._bowl else lows, highs)
            if lows or highs:
                self.conditions += [Relation(pair, ("<=" if lows else ">=",)) for pair in pairwise(pieces)]

    def _parameter(self, name: str, known: Mapping[str, Node]) -> Node:
        """Its bounds are the ends of its range, where the search likes to look."""
        family, assumed = self.family, self.assumed
        if name == "w":
            return self._declared(name, Interval(_ZERO, REALS.high, False, False))
        # A function that is bounded on all reals may as well be centred where it is least, or greatest.
        if name == "b" and (assumed.is_level or (self._is_on_all_reals and any(finite_ends(self.function.target)))):
            return _ZERO
        if name != "b" and name not in family.pieces:
            return self._declared(name, REALS)
        order = family.degree if name in family.pieces else 1
        lows, highs = list(assumed.lows[order] if order else ()), list(assumed.highs[order] if order else ())
        for base, rise, sign in self._extreme_values(name, known):
            for bounds, end in zip((lows, highs)[::sign], finite_ends(self.function.target)):
                bounds += [filled("(end - base)/rise", {"end": end, "base": base, "rise": rise})] if end else []
        for side, piece, end in zip((-1, 1), (family.pieces[0], family.pieces[-1]), finite_ends(self.function.source)):
            # On the way to infinity, a lower derivative stays within a bound only if this one has the right sign.
            for lower in range(order) if name == piece and not end else ():
                rising, falling = (lows, highs)[:: side ** (order - lower)]
                rising += [_ZERO] * bool(assumed.lows[lower])
                falling += [_ZERO] * bool(assumed.highs[lower])
        if _ZERO in lows and _ZERO in highs:
            self._bound(_ZERO, lows, highs)
            return _ZERO
        low, high = _extreme("max", lows or [REALS.low]), _extreme("min", highs or [REALS.high])
        return self._declared(name, Interval(low, high, bool(lows), bool(highs)))

    def _extreme_values(self, name: str, known: Mapping[str, Node]) -> list[tuple[Node, Node, int]]:
        """Values that must lie in the target, each as base + rise·parameter, with the sign of that rise."""
        family, source = self.family, self.function.source
        if name == "a":
            return [(known["c"], filled(rise, known), -1 if rise.startswith("-") else 1) for rise in family.rises]
        end = finite_ends(source)[name == "q"]
        if not end or family.knots != ("0",) or source.shape or self.assumed.centre:
            return []
        names = {"b": _ZERO, **known, "end": end}
        rise = "end - s" if family.degree == 1 else "(end - s)^2/2"
        return [(filled("c + b*(end - s)", names), filled(rise, names), -1 if (name, family.degree) == ("p", 1) else 1)]

    def _centre(self, place: int | None) -> Node:
        if self.family.starts_at_the_end:
            if not (low := finite_ends(self.function.source)[0]):
                raise Unfit
            return low
        if centre := self.assumed.centre:
            return centre if place is None or isinstance(centre, tree.Number) else _entry(centre, place)
        domain = self.function.source.domain
        assert isinstance(domain, Interval)
        if self.family.name in ("linear", "exponential"):
            return _ZERO
        return self._declared("s", Interval(domain.low, domain.high, False, False) if self.family.knots else REALS)

    def _height(self) -> Node:
        """Its value at the centre."""
        target = self.scope.functions[self.function.name].target.domain
        assert isinstance(target, Interval)
        is_in_domain = self.family.knots or self.assumed.centre or not any(finite_ends(self.function.source))
        return self._declared("c", target if is_in_domain else REALS)

    def _bound(self, value: Node, lows: Sequence[Node], highs: Sequence[Node]) -> None:
        pairs = [*[(low, value) for low in lows], *[(value, high) for high in highs]]
        self.conditions += [Relation((a, b), ("<=",)) for a, b in dict.fromkeys(pairs) if a != b]

    def _declared(self, name: str, interval: Interval[Node]) -> Node:
        self.ranges.append(Variable(self._unused(f"{name}_{self.function.name}"), interval))
        return Name(self.ranges[-1].name)

    def _unused(self, name: str) -> str:
        self.taken.add(name := unused(name, self.scope, self.taken))
        return name


def _entry(array: Node, place: int) -> Node:
    return tree.Index((array, tree.number(place + 1)))


def _combined(weights: Sequence[Node], nodes: Sequence[Node]) -> Node:
    pairs = [(weight, node) for weight, node in zip(weights, nodes) if weight != _ZERO]
    return joined(
        "+", [x if weight == tree.number(1) else Operation((weight, x), "*") for weight, x in pairs] or [_ZERO]
    )


def _extreme(name: str, nodes: Sequence[Node]) -> Node:
    distinct = tuple(dict.fromkeys(nodes))
    return distinct[0] if len(distinct) == 1 else Call(distinct, name)

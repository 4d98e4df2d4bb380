"""The claim with a family in the place of each arbitrary function, and cheap conditions for its hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any, NamedTuple

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch, Point
from lemmata.checks.refuter.quantified.assumptions import assumed
from lemmata.checks.refuter.quantified.drafts import TRUE, Draft, finite_ends, in_target
from lemmata.checks.refuter.quantified.families import FAMILIES, Family
from lemmata.checks.refuter.quantified.members import Member
from lemmata.checks.refuter.quantified.samples import Landmark, Samples
from lemmata.checks.refuter.quantified.tidying import tidied
from lemmata.checks.refuter.shapes import layouts
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition, Interval, Variable
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.printing import let_text
from lemmata.numerics.formulas.tree import Name, Node

_MOST_PAIRINGS = 24


class Setting(NamedTuple):
    """The sizes that the functions' shapes need, and whether the families are turned off the axes."""

    sizes: dict[str, int]
    # Of each function's argument and value; None for a number.
    lengths: dict[str, tuple[int | None, ...]]
    turned: bool = False

    @property
    def dimension(self) -> int:
        return max((lengths[0] or 1 for lengths in self.lengths.values()), default=1)


def settings(draft: Draft) -> list[Setting]:
    """The least sizes that the claim allows, and the next ones."""
    goal = Goal(draft.original, TRUE)
    functions = goal.statement.functions
    names = {name for function in functions for size in function.shape for name in size.variables}
    on_sizes = [x for x in goal.givens if x.variables <= names and x.uses <= {"sqrt", "log"} and not x.uses_problem]
    found: dict[tuple[int, ...], Setting] = {}
    for layout in layouts(goal, 0.1) if names else ():
        sizes = {name: size for name, size in layout.sizes.items() if name in names}
        if all((goal.in_floats(Batch(1, layout.sizes, {}))(given).data != 0).all() for given in on_sizes):
            found.setdefault(tuple(sizes.values()), _setting(goal, sizes))
    plain = list(islice(found.values(), 1 + len(names))) if names else [_setting(goal, {})]
    is_whole = not any(any(finite_ends(own.source)) for own in goal.statement.scope.functions.values())
    return [*plain, *[own._replace(turned=True) for own in plain[-1:] if own.dimension > 1 and is_whole]]


def _setting(goal: Goal, sizes: dict[str, int]) -> Setting:
    value = goal.in_floats(Batch(1, sizes, {}))
    boxes = {own.name: (own.source, own.target) for own in goal.statement.functions}
    lengths = {
        name: tuple(int(value(box.shape[0]).data.real.item()) if box.shape else None for box in pair)
        for name, pair in boxes.items()
    }
    return Setting(sizes, lengths)


def pairings(count: int, kinks_first: bool) -> Iterator[tuple[Family, ...]]:
    """A family for each function: the same for all, and then unlike ones, simple ones first."""
    families = sorted(FAMILIES, key=lambda family: kinks_first and family.name != "hinge")
    alike = [(family,) * count for family in families]
    few = sorted(product(range(4), repeat=2), key=max)
    unlike = [tuple(families[places[k % 2]] for k in range(count)) for places in few] if count > 1 else []
    return islice(dict.fromkeys([*alike[:3], *unlike[:9], *alike[3:], *unlike[9:]]), _MOST_PAIRINGS)


@dataclass
class Specimen:
    goal: Goal
    members: list[Member]

    @staticmethod
    def of(draft: Draft, setting: Setting, families: Sequence[Family], failures: Sequence[Any]) -> Specimen:
        """`failures` are values at which the hypotheses have failed before. Raises Unfit."""
        statement, taken, members = draft.original.meaning, draft.words, []
        scope, met = statement.scope, set[Node]()
        for function, family in zip(statement.functions, families):
            assumptions = assumed(draft, function.name)
            members.append(member := Member(scope.functions[function.name], family, assumptions, scope, taken))
            inputs, outputs = setting.lengths[function.name]
            member.build(inputs, outputs, setting.turned and (inputs or 1) > 1)
            met |= {call for calls in assumptions.properties.values() for call in calls}
            met |= set(in_target(member.function, draft.original) if member.meets_target else ())
            met |= {assumptions.level} if assumptions.level and family.gradient else set()
        landmarks = [Landmark(_node(value), _rank(value)) for value in reversed(failures)]
        landmarks += [Landmark(x, len(own.function.source.shape)) for own in members for x in own.landmarks]
        fixed = [own for own in draft.ranges if isinstance(own, Variable) and not own.is_random]
        landmarks += [Landmark(Name(own.name), len(own.shape)) for own in fixed if own.name not in setting.sizes]
        sampled = Samples(scope, landmarks, taken, {name: tree.number(size) for name, size in setting.sizes.items()})
        plain = [*draft.plain, *draft.quantified, *[x for member in members for x in member.conditions]]
        draft, sizes = (
            draft.at_sizes(setting.sizes),
            [Variable(name, _just(size)) for name, size in setting.sizes.items()],
        )
        ranges = [*sizes, *[own for own in draft.ranges if own.name not in setting.sizes]]
        draft = replace(
            draft,
            ranges=(*ranges, *[own for member in members for own in member.ranges]),
            plain=tuple(dict.fromkeys(sampled(node) for node in plain if node not in met)),
            quantified=(),
            holds=sampled(draft.holds),
        )
        for member in members:
            draft = draft.defining(Definition(member.function.name, (member.parameter,), member.formula))
            if member.gradient and not scope.declares("grad"):
                draft = draft.with_gradient(member.function.name, member.parameter, member.gradient)
        return Specimen(draft.goal(), members)

    def witness(self, point: Point) -> dict[str, Any]:
        """In the terms of the claim itself, with the functions first."""
        values, functions = self.goal.witness(point), {}
        own = {variable.name for member in self.members for variable in member.ranges}
        for member in self.members:
            x = "x" if member.function.name != "x" else "u"
            formula = self._with_numbers(member.formula, member.parameter, point)
            formula = tidied(tree.substitute(formula, {member.parameter: Name(x)}))
            functions[member.function.name] = let_text(Definition(member.function.name, (x,), formula))
        return functions | {name: value for name, value in values.items() if name not in own}

    def _with_numbers(self, node: Node, parameter: str, point: Point) -> Node:
        if parameter in node.free:
            return node.rebuilt(lambda child: self._with_numbers(child, parameter, point))
        value = self.goal.exactly([point])(self.goal.statement.read(node)).data
        return _node(point.texts(value[0, 0, 0, ...]))


def _just(size: int) -> Interval[Node]:
    return Interval(tree.number(size), tree.number(size), True, True, integer=True)


def _node(value: Any) -> Node:
    return tree.Array(tuple(map(_node, value))) if isinstance(value, list) else parse_formula(value)


def _rank(value: Any) -> int:
    return 1 + _rank(value[0]) if isinstance(value, list) else 0

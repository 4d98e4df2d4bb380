"""A claim as syntax trees, from which claims about particular functions and points are made."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial

from lemmata.checks.refuter.goal import Goal
from lemmata.numerics.core.functions import REALS
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import (
    UNBOUNDED,
    Clause,
    Declaration,
    Definition,
    Distributed,
    Function,
    Interval,
    Variable,
)
from lemmata.numerics.formulas.parse import parse_declarations, parse_definition, parse_formula
from lemmata.numerics.formulas.printing import let_text, range_text, to_text
from lemmata.numerics.formulas.tree import Call, Name, Node, Relation
from lemmata.theorems.claim import Claim
from lemmata.theorems.opening import Case, is_quantified, unused

TRUE = parse_formula("0 <= 1")


@dataclass(frozen=True)
class Draft:
    original: Claim
    ranges: tuple[Declaration, ...]
    lets: tuple[Definition | Clause, ...]
    # The hypotheses that can be evaluated at a point, and those that cannot.
    plain: tuple[Node, ...]
    quantified: tuple[Node, ...]
    holds: Node

    @staticmethod
    def of(claim: Claim, case: Case) -> Draft:
        """That a function's values lie in its target becomes a hypothesis like others."""
        scope = claim.meaning.scope
        ranges = [own for text in claim.for_ for own in parse_declarations(text)]
        hypotheses = [own for function in scope.functions.values() for own in in_target(function, claim)]
        hypotheses += [part for node in (*claim.meaning.given, *case.tests) for part in _parts(node)]
        return Draft(
            claim,
            (*map(_untargeted, ranges), *case.variables),
            tuple(map(parse_definition, claim.let)),
            tuple(node for node in hypotheses if not is_quantified(node, scope)),
            tuple(node for node in hypotheses if is_quantified(node, scope)),
            case.condition,
        )

    def goal(self) -> Goal:
        """Without the quantified hypotheses."""
        claim = Claim(
            to_text(self.holds),
            list(map(range_text, self.ranges)),
            given=list(map(to_text, self.plain)),
            let=list(map(let_text, self.lets)),
            over=self.original.over,
            problem=self.original.problem,
        )
        if claim.meaning.is_quantified or not claim.meaning.formula:
            raise InputError("a condition on all reals stands where the search cannot take it apart")
        return Goal(claim, claim.meaning.formula)

    def at_sizes(self, sizes: Mapping[str, int]) -> Draft:
        """With those numbers in the shapes of its functions."""
        put = partial(tree.substitute, values={name: tree.number(size) for name, size in sizes.items()})
        return replace(self, ranges=tuple(own.mapped(put) if isinstance(own, Function) else own for own in self.ranges))

    def defining(self, *lets: Definition) -> Draft:
        return replace(self, lets=(*self.lets, *lets))

    def with_gradient(self, function: str, parameter: str, formula: Node) -> Draft:
        """For a function that is differentiable, with that gradient."""
        name = unused(f"grad_{function}", self.original.meaning.scope, self.words)
        # Adding 0·f(x) keeps the function's domain.
        value = tree.Operation((tree.number(0), Call((Name(parameter),), function)), "*")
        gradient = Definition(name, (parameter,), tree.Operation((formula, value), "+"))

        def change(node: Node) -> Node:
            match node := node.rebuilt(change):
                case Call((Name(own), point), "grad") if own == function:
                    return Call((point,), name)
                case Call((Name(own),), "differentiable") if own == function:
                    return TRUE
            return node

        (source,) = [own.source for own in self.ranges if isinstance(own, Function) and own.name == function]
        box = Variable(name, REALS, source.shape)
        changed = self.mapped(change)
        return replace(changed, ranges=(*changed.ranges, Function(name, box, box))).defining(gradient)

    def mapped(self, change: Callable[[Node], Node]) -> Draft:
        def of_range(declared: Declaration) -> Declaration:
            if isinstance(declared, Distributed):
                return replace(declared, formulas=tuple(map(change, declared.formulas)))
            return declared.mapped(change)

        def of_let(let: Definition | Clause) -> Definition | Clause:
            if isinstance(let, Clause):
                return replace(let, body=change(let.body))
            return replace(let, body=change(let.body), requirements=tuple(map(change, let.requirements)))

        return replace(
            self,
            ranges=tuple(map(of_range, self.ranges)),
            lets=tuple(map(of_let, self.lets)),
            plain=tuple(map(change, self.plain)),
            quantified=tuple(map(change, self.quantified)),
            holds=change(self.holds),
        )

    @property
    def formulas(self) -> list[Node]:
        in_lets = [let.body for let in self.lets]
        in_lets += [need for let in self.lets if isinstance(let, Definition) for need in let.requirements]
        in_ranges = [node for declared in self.ranges for node in declared.formulas]
        return [self.holds, *self.plain, *self.quantified, *in_lets, *in_ranges]

    @property
    def words(self) -> set[str]:
        """Every name in it, bound or free."""
        nodes = self.formulas
        parts = [part for node in nodes for part in tree.walk(node)]
        bound = {part.variable for part in parts if isinstance(part, tree.Binder)}
        return bound.union(*[node.free for node in nodes], [own.name for own in (*self.ranges, *self.lets)])


def filled(template: str, names: Mapping[str, Node]) -> Node:
    return tree.substitute(parse_formula(template), names)


def joined(operator: str, nodes: Iterable[Node]) -> Node:
    first, *others = nodes
    for other in others:
        first = tree.Operation((first, other), operator)
    return first


def finite_ends(box: Variable[Node]) -> tuple[Node | None, Node | None]:
    assert isinstance(box.domain, Interval)
    low, high = (
        None if to_text(end).lstrip("-") in ("inf", UNBOUNDED) else end for end in (box.domain.low, box.domain.high)
    )
    return low, high


def inside(x: Node, box: Variable[Node], is_array: bool) -> list[Node]:
    """The conditions for lying between the ends of a box."""
    assert isinstance(box.domain, Interval)
    low, high = finite_ends(box)
    sides = [((low, x), box.domain.low_closed)] if low else []
    sides += [((x, high), box.domain.high_closed)] if high else []
    conditions: list[Node] = [Relation(pair, ("<=" if is_closed else "<",)) for pair, is_closed in sides]
    return [Call((condition,), "all") for condition in conditions] if is_array else conditions


def in_target(function: Function[Node], claim: Claim) -> list[Node]:
    box, x = function.source, unused("x", claim.meaning.scope, ())
    assert isinstance(box.domain, Interval)
    region = tree.Region((box.domain.low, box.domain.high, *box.shape), box.domain.low_closed, box.domain.high_closed)
    conditions = inside(Call((Name(x),), function.name), function.target, is_array=False)
    return [tree.Quantified((region, condition), x, "all") for condition in conditions]


def _untargeted(own: Declaration) -> Declaration:
    return replace(own, target=replace(own.target, domain=REALS)) if isinstance(own, Function) else own


def _parts(node: Node) -> list[Node]:
    is_both = isinstance(node, tree.Operation) and node.operator == "and"
    return [part for arg in node.children for part in _parts(arg)] if is_both else [node]

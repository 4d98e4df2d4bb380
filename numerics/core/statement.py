"""A statement: variables with their ranges, hypotheses, and a conclusion, all resolved."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmata.numerics.core import probability
from lemmata.numerics.core.domain import in_order, with_implied_sizes
from lemmata.numerics.core.elaborator import Checks, Elaborator
from lemmata.numerics.core.expressions import Compare, Expr
from lemmata.numerics.core.scope import Scope, gathered
from lemmata.numerics.core.standard import Library
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, located
from lemmata.numerics.formulas.declarations import SHARED_SIZE, Clause, Definition, Simplex, Variable
from lemmata.numerics.formulas.lists import separate_conditions, separate_definitions, separate_ranges
from lemmata.numerics.formulas.parse import parse_definition, parse_formula, parse_range
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Name, Node, Relation, conjuncts

ALL_PROBLEMS = "learning problems"
_SEPARATORS = (separate_ranges, separate_conditions, separate_definitions)


class Wording(NamedTuple):
    """A statement as text, with one range, condition or definition in each string."""

    holds: str
    for_: tuple[str, ...] = ()
    given: tuple[str, ...] = ()
    let: tuple[str, ...] = ()

    def separated(self) -> Wording:
        """From strings that may each hold several."""
        lists = []
        for key, texts, separate in zip(("for", "given", "let"), self[1:], _SEPARATORS):
            with located(key):
                lists.append(tuple(part for text in texts for part in separate(text)))
        return Wording(self.holds, *lists)

    @property
    def line(self) -> str:
        parts = {"for": self.for_, "given": self.given, "where": self.let}
        text = self.holds + "".join(f" {key} {'; '.join(part)}" for key, part in parts.items() if part)
        return " ".join(text.split())


@dataclass(frozen=True, eq=False)
class Statement:
    """What the kernel, the evaluators, the searches and the oracle all read."""

    wording: Wording
    scope: Scope
    # The syntax trees of `wording`, for the printers.
    formula: Node | None
    given: tuple[Node, ...]
    # In an order in which they can be given values. `sizes` fix the shape of a computation, so a batch shares them.
    sizes: tuple[Variable[Expr], ...]
    variables: tuple[Variable[Expr], ...]
    # The links of each chain, and the parts of each `and`. A quantity is its own one step.
    hypotheses: tuple[Expr, ...]
    steps: tuple[Expr, ...]
    # Whether arithmetic may involve infinities.
    extended: bool
    # The meaning of another formula in the same names.
    read: Elaborator = field(repr=False)

    @property
    def line(self) -> str:
        """As a certificate names it. With a problem, that is about all of them."""
        ranges = (*self.wording.for_, f"all {ALL_PROBLEMS}") if self.scope.has_problem else self.wording.for_
        return self.wording._replace(for_=ranges).line

    @property
    def declared(self) -> tuple[Variable[Expr], ...]:
        return *self.sizes, *self.variables

    @property
    def random_variables(self) -> list[Variable[Expr]]:
        return [variable for variable in self.variables if variable.is_random]

    @property
    def names(self) -> list[str]:
        """What a witness shows."""
        fixed = [variable.name for variable in self.declared if not variable.is_random and variable.name != SHARED_SIZE]
        return [*fixed, probability.LAW] if self.random_variables else fixed

    @property
    def definitions(self) -> list[Definition]:
        """Those of the library on which its meaning rests."""
        ranges = [part for variable in self.declared for part in variable.formulas]
        used = frozenset().union(*[expr.uses for expr in (*ranges, *self.hypotheses, *self.steps)])
        return [self.scope.library[name] for name in sorted(used) if name in self.scope.library]

    def in_range(self, variable: Variable[Expr]) -> list[Expr]:
        """That a variable lies between the ends of its range."""
        x, domain = self.read(Name(variable.name)), variable.domain
        if isinstance(domain, Simplex):
            return []
        sides = ((domain.low, x), domain.low_closed), ((x, domain.high), domain.high_closed)
        return [Compare(pair, ("<=" if closed else "<",), source=x.source) for pair, closed in sides]

    def concluding(self, relation: Node) -> Statement:
        """Another relation on the same domain."""
        return elaborated(self.wording._replace(holds=to_text(relation)), self.scope.library, self.scope.has_problem)


@deep_recursion()
def elaborated(
    wording: Wording,
    library: Library,
    has_problem: bool = False,
    *,
    is_quantity: bool = False,
    trees: Mapping[str, Node] | None = None,
) -> Statement:
    """Raises InputError at the first fault. `trees` has the texts that a reader has parsed already."""
    with located("for"):
        declared = [variable for text in wording.for_ for variable in parse_range(text)]
    with located("let"):
        lets = [parse_definition(text) for text in wording.let]
    declared = with_implied_sizes(declared, [let.name for let in lets], has_problem)
    read = elaborator(library, declared, lets, has_problem)
    resolved = {}
    for variable in declared:
        with located(f"the range of {variable.name}", once=True):
            resolved[variable.name] = variable.mapped(read)
            probability.require_usable(resolved[variable.name], read.scope)

    def parts(key: str, text: str) -> tuple[Node, list[Expr]]:
        with located(key, once=True):
            node = (trees or {}).get(text) or parse_formula(text)
            return node, [read(node)] if key == "the formula" else list(map(read.condition, conjuncts(node)))

    given = [parts("given", text) for text in wording.given]
    formula, steps = parts("the formula" if is_quantity else "holds", wording.holds) if wording.holds else (None, [])
    if isinstance(formula, Relation) and len(formula.operators) > 1 and not is_quantity:
        directions = {operator[0] for operator in formula.operators}
        if {"<", ">"} <= directions or "!" in directions:
            raise InputError("holds: a chain that mixes directions, or has !=, concludes nothing; join it with 'and'")
    conditions, hypotheses = tuple(node for node, _ in given), tuple(part for _, own in given for part in own)
    if read.scope.has_random_variables:
        probability.require_independence_given(hypotheses, steps)
    sizes, others = in_order(read.scope, [*conditions, *filter(None, [formula])])
    about_laws = any(isinstance(variable.domain, Simplex) for variable in declared)
    return Statement(
        wording,
        read.scope,
        formula,
        conditions,
        tuple(resolved[name] for name in sizes),
        tuple(resolved[name] for name in others),
        hypotheses,
        tuple(steps),
        has_problem or about_laws or any(map(is_extended, (*hypotheses, *steps))),
        read,
    )


def is_extended(expr: Expr) -> bool:
    """Whether it is read in the extended reals on its own account."""
    return "is_distribution" in expr.uses or expr.uses_problem


def elaborator(
    library: Library,
    variables: Sequence[Variable[Node]] = (),
    lets: Iterable[Definition | Clause] = (),
    has_problem: bool = False,
) -> Elaborator:
    """The names in every definition are checked now. Its shapes are checked where it is used."""
    scope = Scope(library, {variable.name: variable for variable in variables}, gathered(lets), has_problem)
    lenient = Elaborator(scope, Checks.NAMES)
    for name, let in scope.definitions.items():
        if name in scope.variables:
            raise InputError(f"{name} is both a variable and a definition")
        lenient.check(let)
    return Elaborator(scope)

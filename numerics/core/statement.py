"""A statement: variables with their ranges, hypotheses, and a conclusion, all resolved."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

from lemmata.numerics.core import named_laws, probability
from lemmata.numerics.core.domain import in_order, with_implied_sizes
from lemmata.numerics.core.elaborator import Checks, Elaborator
from lemmata.numerics.core.expressions import Compare, Expr
from lemmata.numerics.core.scope import Scope, gathered
from lemmata.numerics.core.standard import Library
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, located
from lemmata.numerics.formulas.declarations import (
    SHARED_SIZE,
    Clause,
    Declaration,
    Definition,
    Distributed,
    Function,
    Simplex,
    Variable,
)
from lemmata.numerics.formulas.lists import separate_conditions, separate_definitions, separate_ranges
from lemmata.numerics.formulas.parse import parse_declarations, parse_definition, parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Name, Node, Relation, conjuncts, with_calls_of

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
    # The arbitrary ones. That their values lie in their targets is among the hypotheses.
    functions: tuple[Function[Expr], ...] = ()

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
    def is_quantified(self) -> bool:
        """Whether it has an arbitrary function, or a condition on all reals. Values alone then do not settle it."""
        return bool(self.functions) or any("every" in expr.uses for expr in (*self.hypotheses, *self.steps))

    @property
    def names(self) -> list[str]:
        """What a witness shows."""
        fixed = [variable.name for variable in self.declared if not variable.is_random and variable.name != SHARED_SIZE]
        fixed += [*[function.name for function in self.functions], *self.scope.laws]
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
        written = [variable for text in wording.for_ for variable in parse_declarations(text)]
    with located("let"):
        lets = [parse_definition(text) for text in wording.let]
    written = with_implied_sizes(written, [let.name for let in lets], has_problem)
    as_meant = partial(with_calls_of, frozenset(own.name for own in (*written, *lets)))

    def parsed(key: str, text: str) -> Node:
        with located(key):
            return as_meant((trees or {}).get(text) or parse_formula(text))

    written = [own if isinstance(own, Distributed) else own.mapped(as_meant) for own in written]
    declared = [variable for variable in written if isinstance(variable, Variable)]
    conditions = tuple(parsed("given", text) for text in wording.given)
    read = elaborator(library, written, [_changed(let, as_meant) for let in lets], has_problem, conditions)
    resolved = {}
    for variable in declared:
        with located(f"the range of {variable.name}", once=True):
            resolved[variable.name] = variable.mapped(read)
            probability.require_usable(resolved[variable.name], read.scope)

    for name in read.scope.laws:
        with located(f"the law of {name}", once=True):
            read.named_laws.check(name)
    hypotheses: list[Expr] = []
    for name in read.scope.functions:
        with located(f"the function {name}", once=True):
            hypotheses += read.functions.in_target(name)

    def parts(key: str, node: Node) -> list[Expr]:
        with located(key, once=True):
            found = [read(node)] if key == "the formula" else list(map(read.condition, conjuncts(node)))
            named_laws.require_in_means(found, read.scope)
            return found

    hypotheses += [part for node in conditions for part in parts("given", node)]
    key = "the formula" if is_quantity else "holds"
    formula = parsed(key, wording.holds) if wording.holds else None
    steps = parts(key, formula) if formula else []
    if isinstance(formula, Relation) and len(formula.operators) > 1 and not is_quantity:
        directions = {operator[0] for operator in formula.operators}
        if {"<", ">"} <= directions or "!" in directions:
            raise InputError("holds: a chain that mixes directions, or has !=, concludes nothing; join it with 'and'")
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
        tuple(hypotheses),
        tuple(steps),
        has_problem or about_laws or any(map(is_extended, (*hypotheses, *steps))),
        read,
        tuple(read.functions.signature(name) for name in read.scope.functions if name not in read.scope.definitions),
    )


def _changed(let: Definition | Clause, change: Callable[[Node], Node]) -> Definition | Clause:
    if isinstance(let, Clause):
        return replace(let, body=change(let.body))
    return replace(let, body=change(let.body), requirements=tuple(map(change, let.requirements)))


def is_extended(expr: Expr) -> bool:
    """Whether it is read in the extended reals on its own account."""
    return "is_distribution" in expr.uses or expr.uses_problem


def elaborator(
    library: Library,
    declared: Sequence[Declaration] = (),
    lets: Iterable[Definition | Clause] = (),
    has_problem: bool = False,
    given: Sequence[Node] = (),
) -> Elaborator:
    """The names in every definition are checked now. Its shapes are checked where it is used."""
    scope = Scope(
        library,
        {own.name: own for own in declared if isinstance(own, Variable)},
        gathered(lets),
        has_problem,
        {own.name: own for own in declared if isinstance(own, Function)},
        {own.name: own for own in declared if isinstance(own, Distributed)},
        named_laws.independences(given),
    )
    if has_problem and scope.laws:
        raise InputError("a claim about learning problems cannot have random variables too")
    lenient = Elaborator(scope, Checks.NAMES)
    for name, let in scope.definitions.items():
        if name in scope.variables or name in scope.laws:
            raise InputError(f"{name} is both a variable and a definition")
        lenient.check(let)
    return Elaborator(scope)

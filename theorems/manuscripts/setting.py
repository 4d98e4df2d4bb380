"""What is declared where a display stands, and the claim that a formula makes there."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lemmata.numerics.core import builtins
from lemmata.numerics.core.domain import with_implied_sizes
from lemmata.numerics.core.elaborator import Checks, Elaborator
from lemmata.numerics.core.expressions import Expr, Free, Sort, are_same_size
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.declarations import (
    Clause,
    Declaration,
    Definition,
    Distributed,
    Function,
    Interval,
    Recurrence,
    Simplex,
    Variable,
)
from lemmata.numerics.formulas.parse import INFINITE_ENDS
from lemmata.numerics.formulas.printing import let_text, range_text
from lemmata.numerics.formulas.tree import Call, Grouped, Index, Name, Node, number
from lemmata.theorems.claim import ALL_PROBLEMS, Claim
from lemmata.theorems.library import library
from lemmata.theorems.manuscripts.terms import NamedTerm

# A number of axes. That of a parameter is not known, nor of what takes its shape from one.
Rank = int | None
Bound = Mapping[str, Rank]
# Some function or law has these whatever the numbers are, so they bear only on what they are about.
_ALWAYS_POSSIBLE = ("independent", "iid", "convex", "concave", "increasing", "decreasing", "differentiable")


@dataclass(frozen=True)
class Range:
    """`text` declares all of `together`."""

    variable: Declaration
    text: str = ""
    together: tuple[str, ...] = ()


@dataclass(frozen=True)
class Setting:
    """`local` holds the names and conditions of the display itself. The rest is context, used where it matters."""

    ranges: dict[str, Range] = field(default_factory=dict)
    lets: dict[str, tuple[Definition | Clause, ...]] = field(default_factory=dict)
    givens: tuple[Node, ...] = ()
    terms: tuple[NamedTerm, ...] = ()
    local: frozenset[str | Node] = frozenset()
    log_base: Node | None = None
    over_problems: bool = False

    def with_ranges(self, variables: Sequence[Declaration], text: str = "") -> Setting:
        names = tuple(variable.name for variable in variables)
        ranges = self.ranges | {variable.name: Range(variable, text, names) for variable in variables}
        lets = {name: let for name, let in self.lets.items() if name not in names}
        return replace(self, ranges=ranges, lets=lets, local=self.local.union(names))

    def with_let(self, let: Definition | Clause) -> Setting:
        """It replaces an earlier meaning of its name, but not its other lines, nor a domain in the same comment."""
        kept = [
            line
            for line in self.lets.get(let.name, ())
            if isinstance(line, Clause) and isinstance(let, Clause)
            if len(line.fixed) == len(let.fixed) and line.fixed != let.fixed
        ]
        has_domain = let.name in self.local and let.name in self.functions
        ranges = {name: range_ for name, range_ in self.ranges.items() if name != let.name or has_domain}
        return replace(self, ranges=ranges, lets=self.lets | {let.name: (*kept, let)})

    def with_given(self, condition: Node) -> Setting:
        return replace(self, givens=tuple(dict.fromkeys([*self.givens, condition])), local=self.local | {condition})

    @cached_property
    def variables(self) -> dict[str, Variable]:
        declared = [range_.variable for range_ in self.ranges.values()]
        with_sizes = with_implied_sizes(declared, self.lets, self.over_problems)
        return {variable.name: variable for variable in with_sizes if isinstance(variable, Variable)}

    @cached_property
    def functions(self) -> dict[str, Function]:
        return {name: range_.variable for name, range_ in self.ranges.items() if isinstance(range_.variable, Function)}

    @cached_property
    def laws(self) -> dict[str, Distributed]:
        return {
            name: range_.variable for name, range_ in self.ranges.items() if isinstance(range_.variable, Distributed)
        }

    @cached_property
    def random_names(self) -> frozenset[str]:
        return frozenset(self.laws).union(name for name, variable in self.variables.items() if variable.is_random)

    def random_among(self, names: Iterable[str]) -> frozenset[str]:
        """The random variables that these names lead to."""
        return self.random_names & self.reached(names)

    @cached_property
    def definitions(self) -> dict[str, Definition | Recurrence]:
        return {
            name: lines[0]
            if isinstance(lines[0], Definition)
            else Recurrence(name, tuple(line for line in lines if isinstance(line, Clause)))
            for name, lines in self.lets.items()
        }

    @cached_property
    def _sketch(self) -> Elaborator:
        scope = Scope(library(), self.variables, self.definitions, self.over_problems, self.functions, self.laws)
        return Elaborator(scope, Checks.NOTHING)

    def rank(self, node: Node, bound: Bound | None = None) -> Rank:
        """The number of axes of a formula that may be unfinished. What has no meaning yet counts as a number."""
        used = {name: rank for name, rank in (bound or {}).items() if name in node.free}

        def supposing(unknown: int) -> int:
            return len(self._sketched(node, used, unknown).shape)

        try:
            return supposing(0) if None not in used.values() or supposing(0) == supposing(3) else None
        except InputError:  # Its claim will say why.
            return 0

    def _sketched(self, node: Node, bound: Bound, unknown_rank: int = 0) -> Expr:
        sorts = {name: Sort((None,) * (unknown_rank if rank is None else rank)) for name, rank in bound.items()}
        return self._sketch(node, {name: Free(name, sort) for name, sort in sorts.items()})

    def is_square(self, node: Node, bound: Bound) -> bool:
        shape = self._sketched(node, bound).shape if self.rank(node, bound) == 2 else ()
        return len(shape) == 2 and are_same_size(*shape)

    def is_law(self, node: Node, bound: Bound) -> bool:
        """Whether it is a distribution by its declaration or definition."""
        array, *places = node.args if isinstance(node, Index) else (node,)
        variable = self.variables.get(array.name) if isinstance(array, Name) and array.name not in bound else None
        if variable:
            return isinstance(variable.domain, Simplex) and len(variable.shape) - len(places) == variable.domain.axes
        return bool(self.rank(node, bound)) and self._sketched(node, bound).sort.is_law

    def declares(self, name: str) -> bool:
        return self.is_users(name) or (self.over_problems and self._is_quantity(name))

    def is_users(self, name: str) -> bool:
        return name in self.variables or name in self.lets or name in self.ranges

    def parameters(self, name: str) -> int:
        if name in self.functions:
            return 1
        definition = self.definitions.get(name)
        return len(definition.parameters or ()) if isinstance(definition, Definition) else 0

    def claim(self, formula: Node, hypotheses: Sequence[Node] = (), effort: float = 1) -> Claim:
        pinned = [*hypotheses, *[given for given in self.givens if given in self.local]]
        mentioned = formula.free.union(*[node.free for node in pinned])
        mentioned |= {name for name in self.ranges if name in self.local}
        names = self._with_constraints(self.reached(mentioned))
        givens = [given for given in self.givens if given in self.local or self._bears_on(given, names)]
        with deep_recursion():
            return Claim(
                formula,
                self._range_texts(names),
                given=list(dict.fromkeys([*givens, *hypotheses])),
                let=[let_text(line) for name, lines in self.lets.items() if name in names for line in lines],
                over=ALL_PROBLEMS if self.over_problems else None,
                effort=effort,
            )

    def _is_quantity(self, name: str) -> bool:
        return name in builtins.PROBLEM_CONSTANTS or (name in library() and library()[name].parameters is None)

    def reached(self, start: Iterable[str]) -> set[str]:
        """These names, and those that their ranges and definitions use."""
        names, pending = set(), list(start)
        while pending:
            name = pending.pop()
            if name not in names:
                names.add(name)
                if name in self.ranges:
                    pending += [other for node in self.ranges[name].variable.formulas for other in node.free]
                if name in self.lets:
                    pending += self.definitions[name].mentioned
        return names

    def _bears_on(self, link: Node, names: set[str]) -> bool:
        shared = self.reached(link.free) & names
        is_property = isinstance(link, Call | Grouped) and link.name in _ALWAYS_POSSIBLE
        if is_property and link.free.isdisjoint(self.lets):
            return any(name in self.random_names or name in self.functions for name in shared)
        return self.over_problems or any(name in self.variables or name in self.ranges for name in shared)

    def _with_constraints(self, names: set[str]) -> set[str]:
        """Add what limits these names: a condition on one, or a range such as q in (p, 1), which needs p < 1."""
        links = [*self.givens, *[Name(name) for name in self.ranges if self._may_be_empty(name)]]
        while touching := [link for link in links if not link.free <= names and self._bears_on(link, names)]:
            names = names | self.reached(name for link in touching for name in link.free)
        return names

    def _may_be_empty(self, name: str) -> bool:
        domain = self.variables[name].domain if name in self.variables else None
        if not isinstance(domain, Interval) or domain.low in INFINITE_ENDS or domain.high in INFINITE_ENDS:
            return False
        sizes = [size for variable in self.variables.values() for size in variable.shape]
        is_subscript = domain.low_closed and domain.high_closed and domain.low == number(1) and domain.high in sizes
        return bool(domain.low.free or domain.high.free) and not is_subscript

    def _range_texts(self, names: set[str]) -> list[str]:
        # A size whose array is not needed is still a positive integer.
        shaped = [self.variables.get(key) or self.functions.get(key) for key in names & self.ranges.keys()]
        sizes = {name for declared in shaped if declared for size in declared.shape for name in size.free}
        implied = (names & self.variables.keys()) - self.ranges.keys() - sizes
        texts = [range_text(self.variables[name]) for name in sorted(implied)]
        for name, range_ in self.ranges.items():
            intact = all(
                other in names and other in self.ranges and self.ranges[other].text == range_.text
                for other in range_.together
            )
            if name in names:
                texts.append(range_.text if range_.text and intact else range_text(range_.variable))
        return list(dict.fromkeys(texts))

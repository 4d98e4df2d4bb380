"""What a function is meant to compute, and on which inputs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lemmata.numerics.errors import InputError, located, shorten, suggestion
from lemmata.numerics.evaluation.evaluate import as_formula
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition, Interval, Simplex, Variable
from lemmata.numerics.formulas.domain import Domain, with_implied_sizes
from lemmata.numerics.formulas.parse import parse_definition, parse_formula, parse_range
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.scope import Scope, mentioned_by
from lemmata.numerics.formulas.tree import Call, Name, Node, Relation
from lemmata.theorems.claim import Claim, conjuncts
from lemmata.theorems.library import library

Texts = str | Sequence[str]
_OF_AN_ORDER = ("renyi", "pacman.renyi", "sibson_information", "augustin_information")


class Specification:
    """`against` is a formula, the name of a defined function, or a claim, which stands for its right side."""

    def __init__(self, against: Any, for_: Texts = (), given: Texts = (), let: Texts = (), waive: Texts = ()) -> None:
        self.ranges, self.given, self.let = _texts("for", for_), _texts("given", given), _texts("let", let)
        self.waive = _texts("waive", waive)
        # A claim's ranges may declare more than its right side uses.
        self.ranges_are_borrowed = False
        self._required: list[Node] = []
        self.formula = self._resolved(against)
        with located("for"):
            self.declared = [variable for text in self.ranges for variable in parse_range(text)]
        with located("let"):
            self.lets = [parse_definition(text) for text in self.let]
        variables = with_implied_sizes(self.declared, [let.name for let in self.lets], has_problem=False)
        self.scope = Scope([variable.name for variable in variables], self.lets, library(), has_problem=False)
        for variable in variables:
            with located(f"the range of {variable.name}"):
                for node in variable.formulas:
                    self.scope.validate(node)
        with located("the formula"):
            self.node = parse_formula(self.formula)
            self.scope.validate(self.node)
        if not self.declared:
            raise InputError("no range is given; declare each argument, as in 'x in (0, 1]' or 'p, q in simplex'")
        self.conditions = [self._condition("given", text) for text in self.given] + self._required
        self.waivers = [self._condition("waive", text) for text in self.waive]
        formulas = [self.node, *self.conditions]
        self.domain = Domain(variables, self.scope, formulas)
        self.has_laws = any(isinstance(variable.domain, Simplex) for variable in variables)
        self.extended = self.has_laws or any(self.scope.calls(node, "is_distribution") for node in formulas)
        self.array_sizes = {name for x in variables for size in x.shape for name in self.scope.variables_in(size)}
        self.indices = {variable.name for variable in self.declared if self._is_index(variable)}
        calls = [node for node in tree.walk(self.node) if isinstance(node, Call) and node.name in _OF_AN_ORDER]
        self.orders = {node.args[0].name for node in calls if isinstance(node.args[0], Name)}
        self.is_costly = self.scope.calls(self.node, "_augustin") or any(
            isinstance(node, tree.Solve) for body in self.bodies() for node in tree.walk(body)
        )

    @property
    def statement(self) -> str:
        parts = {"for": self.ranges, "given": self.given, "where": self.let, "unless": self.waive}
        text = self.formula + "".join(f" {key} {'; '.join(part)}" for key, part in parts.items() if part)
        return " ".join(text.split())

    def bodies(self) -> list[Node]:
        """The formula, and every definition that it leads to."""
        bodies, pending, seen = [self.node], sorted(self.node.free), set(self.scope.variables)
        while pending:
            name = pending.pop()
            definition = self.scope.definitions.get(name) or self.scope.library.get(name)
            if definition and name not in seen:
                seen.add(name)
                clauses = [definition] if isinstance(definition, Definition) else definition.clauses
                bodies += [clause.body for clause in clauses]
                pending += sorted(mentioned_by(definition))
        return bodies

    def _resolved(self, against: Any) -> str:
        if isinstance(against, Claim):
            return self._right_side(against)
        if not isinstance(against, str):
            with located("the formula"):
                return to_text(as_formula(against))
        name = against.strip()
        with located("for"):
            declared = [variable.name for text in self.ranges for variable in parse_range(text)]
        if name in library() and library()[name].parameters and name not in declared and not name.startswith("_"):
            return self._call_of(library()[name])
        if name.partition(".")[0] in ("pacman", "disgen", "classic") and "(" not in name:
            from lemmata.theorems.catalogue import catalogue

            claims = {claim.name: claim for claim in catalogue()}
            if name not in claims:
                raise InputError(f"the catalogue has no '{shorten(name)}'{suggestion(name, [*claims, *library()])}")
            return self._right_side(claims[name])
        return against

    def _call_of(self, definition: Definition) -> str:
        """The definition on the declared variables, where its own conditions hold."""
        parameters = list(definition.parameters or ())
        self.ranges = self.ranges or _default_ranges(definition)
        variables = [variable for text in self.ranges for variable in parse_range(text)]
        sizes = {name for variable in variables for size in variable.shape for name in size.free}
        names = [variable.name for variable in variables]
        if not set(parameters) <= set(names):
            names = names if len(names) == len(parameters) else [name for name in names if name not in sizes]
            if len(names) != len(parameters):
                raise InputError(
                    f"{definition.name} takes ({', '.join(parameters)}), but the ranges declare ({', '.join(names)})"
                )
        renamed = dict(zip(parameters, map(Name, parameters if set(parameters) <= set(names) else names)))
        needs = [node for node in definition.requirements if "is_distribution" not in node.free]
        self._required = [tree.substitute(node, renamed) for node in needs]
        return to_text(Call(tuple(renamed.values()), definition.name))

    def _right_side(self, claim: Claim) -> str:
        last = conjuncts(claim._holds)[-1] if claim._holds else None
        if claim.over or claim.problem or not isinstance(last, Relation):
            used = [
                name for name in library() if "." in name and claim._holds and claim._scope.calls(claim._holds, name)
            ]
            hint = f"; audit against a function that it uses: {', '.join(used)}" if used else ""
            raise InputError(f"{shorten(claim.name)} has no right side that is a function of numbers{hint}")
        self.let = (*claim.let, *self.let)
        if not self.ranges:
            self.ranges, self.given, self.ranges_are_borrowed = claim.for_, (*claim.given, *self.given), True
        return to_text(last.args[-1])

    def _condition(self, key: str, text: str) -> Node:
        with located(key):
            node = parse_formula(text)
            self.scope.validate(node)
            self.scope.require_condition(node)
        return node

    def _is_index(self, variable: Variable) -> bool:
        """An integer from 1 that runs up to the size of an array, or that the formula uses as a subscript."""
        domain = variable.domain
        if not (isinstance(domain, Interval) and domain.integer and domain.low == tree.number(1)):
            return False
        own = [self.node, *(let.body for let in self.lets)]
        subscripts = [x for body in own for n in tree.walk(body) if isinstance(n, tree.Index) for x in n.args[1:]]
        return variable.name not in self.array_sizes and (
            any(domain.high in other.shape for other in self.declared)
            or any(
                Name(variable.name) in (node, *node.children[:1] * isinstance(node, tree.Index)) for node in subscripts
            )
        )


def _default_ranges(definition: Definition) -> tuple[str, ...]:
    """Ranges read from a definition's conditions, as far as they bound one parameter by a constant."""
    ranges = []
    links = [link for node in definition.requirements for link in conjuncts(node)]
    for name in definition.parameters or ():
        low, high, kind = "(-inf", "inf)", ""
        for link in links:
            if isinstance(link, Relation) and link.free <= {name, "floor"} and Name(name) in link.args:
                operator, is_left = link.operators[0], link.args[0] == Name(name)
                end, is_closed = link.args[is_left], "=" in operator
                if end == Call((Name(name),), "floor"):
                    kind = " integer"
                elif not end.free and operator[0] in "<>" and (operator[0] == ">") == is_left:
                    low = "(["[is_closed] + to_text(end)
                elif not end.free and operator[0] in "<>":
                    high = to_text(end) + ")]"[is_closed]
        if Call((Name(name),), "is_distribution") in links:
            ranges.append(f"{name} in simplex")
        elif (low, high) != ("(-inf", "inf)"):
            ranges.append(f"{name} in {low}, {high}{kind}")
        else:
            raise InputError(f"{definition.name} does not bound {name}; give a range for each of its arguments")
    return tuple(ranges)


def _texts(key: str, value: Texts) -> tuple[str, ...]:
    items = tuple(value) if isinstance(value, list | tuple) else (value,)
    for item in items:
        if not isinstance(item, str):
            raise InputError(f"{key} must be text in quotes, not {shorten(repr(item), 40)}")
    return items

"""What a function is meant to compute, and on which inputs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.statement import Wording, elaborated
from lemmata.numerics.errors import InputError, located, shorten, suggestion
from lemmata.numerics.evaluation.evaluate import as_formula
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition, Interval, Simplex, Variable
from lemmata.numerics.formulas.parse import parse_declarations, parse_definition, parse_formula
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Name, Node, Relation, conjuncts
from lemmata.numerics.primitives.binders import SOLVERS
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.theorems.claim import Claim
from lemmata.theorems.library import library

Texts = str | Sequence[str]


class Specification:
    """`against` is a formula, the name of a defined function, or a claim, which stands for its right side."""

    def __init__(self, against: Any, for_: Texts = (), given: Texts = (), let: Texts = (), waive: Texts = ()) -> None:
        typed = Wording("", _texts("for", for_), _texts("given", given), _texts("let", let))
        _, self.ranges, self.given, self.let = typed.separated()
        self.waive = _texts("waive", waive)
        # A claim's ranges may declare more than its right side uses.
        self.ranges_are_borrowed = False
        self._required: list[Node] = []
        self.formula = self._resolved(against)
        conditions = (*self.given, *map(to_text, self._required))
        self.meaning = elaborated(Wording(self.formula, self.ranges, conditions, self.let), library(), is_quantity=True)
        self.declared = [variable for text in self.ranges for variable in _arguments_in(text)]
        if random := self.meaning.random_variables:
            raise InputError(
                f"{random[0].name} is random, which no argument is; write a mean as a sum over 'p in simplex'"
            )
        if self.meaning.is_quantified:
            raise InputError("an arbitrary function, or a condition on all reals, has no value to compare with")
        if not self.declared:
            raise InputError("no range is given; declare each argument, as in 'x in (0, 1]' or 'p, q in simplex'")
        (self.value,), self.conditions = self.meaning.steps, self.meaning.hypotheses
        with located("waive"):
            self.waivers = [self.meaning.read.condition(parse_formula(text)) for text in self.waive]
        self.has_laws = any(isinstance(variable.domain, Simplex) for variable in self.declared)
        self.array_sizes = {name for x in self.meaning.declared for size in x.shape for name in size.variables}
        self.indices = {variable.name for variable in self.declared if self._is_index(variable)}
        # The first argument of a function of distributions, if it is a number, is the order of a divergence.
        uses = [part for part in ex.walk(self.value) if isinstance(part, ex.Use) and part.source and part.args[1:]]
        firsts = [use.args[0] for use in uses if use.in_library and use.args[1].sort.is_law]
        self.orders = {first.name for first in firsts if isinstance(first, ex.Free) and not first.shape}
        self.is_costly = not self.value.uses.isdisjoint({"_augustin", "series", "limit", "derivative", *SOLVERS})

    @property
    def statement(self) -> str:
        line = Wording(self.formula, self.ranges, self.given, self.let).line
        return " ".join(f"{line} unless {'; '.join(self.waive)}".split()) if self.waive else line

    def _resolved(self, against: Any) -> str:
        if isinstance(against, Claim):
            return self._right_side(against)
        if not isinstance(against, str):
            with located("the formula"):
                return to_text(as_formula(against))
        name = against.strip()
        with located("for"):
            declared = [variable.name for text in self.ranges for variable in _arguments_in(text)]
        record = PRIMITIVES.get(name)
        definition = parse_definition(record.defined_as(record.signature)) if record else library().get(name)
        if isinstance(definition, Definition) and definition.parameters and name not in declared and name[0] != "_":
            return self._call_of(definition)
        if "(" not in name and any(known.startswith(name.partition(".")[0] + ".") for known in library()):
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
        variables = [variable for text in self.ranges for variable in _arguments_in(text)]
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
        last = conjuncts(claim.meaning.formula)[-1] if claim.meaning.formula else None
        if claim.over or claim.problem or not isinstance(last, Relation):
            used = [definition.name for definition in claim.meaning.definitions if "." in definition.name]
            hint = f"; audit against a function that it uses: {', '.join(used)}" if used else ""
            raise InputError(f"{shorten(claim.name)} has no right side that is a function of numbers{hint}")
        self.let = (*claim.let, *self.let)
        if not self.ranges:
            self.ranges, self.given, self.ranges_are_borrowed = claim.for_, (*claim.given, *self.given), True
        return to_text(last.args[-1])

    def _is_index(self, variable: Variable) -> bool:
        """An integer from 1 that runs up to the size of an array, or that the formula uses as a subscript."""
        domain = variable.domain
        if not (isinstance(domain, Interval) and domain.integer and domain.low == tree.number(1)):
            return False
        subscripts = [part.args[1] for part in ex.walk(self.value) if isinstance(part, ex.Entry)]
        arrays = [subscript.args[0] if isinstance(subscript, ex.Entry) else subscript for subscript in subscripts]
        is_subscript = any(isinstance(x, ex.Free) and x.name == variable.name for x in arrays)
        runs_to_a_size = any(domain.high in other.shape for other in self.declared)
        return variable.name not in self.array_sizes and (runs_to_a_size or is_subscript)


def _arguments_in(text: str) -> list[Variable]:
    """A variable with a named law, or a function, is none."""
    return [own for own in parse_declarations(text) if isinstance(own, Variable)]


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

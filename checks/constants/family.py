"""A claim with a constant left open: one ordinary claim for each value of it."""

from __future__ import annotations

import math
import re

from flint import fmpq

from lemmata.checks.constants.answer import Question
from lemmata.checks.refuter.goal import Goal, range_conditions
from lemmata.checks.refuter.instances import Point, to_float
from lemmata.checks.refuter.outcomes import in_domain
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.exact.simple import of_float, simplest_between
from lemmata.numerics.formulas.declarations import Interval
from lemmata.numerics.formulas.parse import parse_definition, parse_range
from lemmata.numerics.formulas.printing import range_text
from lemmata.numerics.formulas.tree import Node, Relation
from lemmata.theorems.claim import Claim, conjuncts
from lemmata.theorems.typed import as_claim


class Family:
    """In `open`, the constant is a variable like any other. A value that a `let` gave it is dropped."""

    def __init__(self, question: Question) -> None:
        if question.constant is None:
            raise InputError("name the constant to derive, as in --constant c")
        self.name = name = checked_name(question.constant)
        lets = [text for text in question.let if _defined_by(text) != name]
        declared = any(name in _declared_by(text) for text in question.for_)
        ranges = [*[f"{name} in reals"] * (not declared), *question.for_]
        self.open = claim = as_claim(question.formula, ranges, question.given, lets)
        assert claim._holds
        variable = next((own for own in claim._declared if own.name == name), None)
        links = conjuncts(claim._holds)
        hypotheses = [*claim._given, *[c for own in claim._declared if own is not variable for c in own.formulas]]
        in_hypotheses = any(map(self.occurs_in, hypotheses))
        self.links = [link for link in links if in_hypotheses or self.occurs_in(link)]
        if variable is None or not self.links:
            raise InputError(f"the constant {name} does not occur in the claim")
        if variable.shape or not isinstance(variable.domain, Interval):
            raise InputError(f"the constant {name} must be one number, not an array")
        if any(claim._scope.variables_in(end) for end in variable.formulas):
            raise InputError(f"the range of the constant {name} depends on a variable")
        if any(isinstance(link, Relation) and link.operators[0] in ("==", "!=") for link in self.links):
            raise InputError(f"{name} is in an equation, and only an inequality has a best constant")
        self.is_integer = variable.domain.integer
        self._range = Goal(Claim("0 <= 1", range_text(variable), let=_constants(claim)), range_conditions(variable)[0])
        self._ranges = [text for own in claim.for_ for text in ranges_without(own, name)]

    def occurs_in(self, node: Node) -> bool:
        return self.name in self.open._scope.variables_in(node)

    def allows(self, value: fmpq) -> bool:
        return in_domain(self._range, Point({}).with_value(self.name, value))

    def landmarks(self) -> list[fmpq]:
        """Values in the constant's own range, at its finite ends and between them."""
        value = self._range.exactly([Point({}).with_value(self.name, fmpq(0))])
        ends = [to_float(value(end).data.item()) for end in self._range.variables[0].formulas]
        finite = [of_float(end) for end in ends if math.isfinite(end)]
        values = [end + step for end in finite for step in (0, 1, -1, fmpq(1, 1000), fmpq(-1, 1000))]
        if len(finite) == 2:
            values += [finite[0] + (finite[1] - finite[0]) * fmpq(part, 1000) for part in (500, 1, 999)]
        rounded = [simplest_between(own - abs(own) / 10**9, own + abs(own) / 10**9) for own in values]
        return [own for own in dict.fromkeys(rounded) if self.allows(own)]

    def at(self, value: object, effort: float = 1) -> Claim:
        lets = [f"{self.name} = {value}", *self.open.let]
        claim = Claim(self.open.holds, self._ranges, given=self.open.given, let=lets, effort=effort)
        claim.note = self.open.note
        return claim

    def spelled(self, formula: str) -> str | None:
        """The same number in names that the claim does not hide, if it can be."""
        for hidden, otherwise in (("E", "exp(1)"), ("pi", "(4*atan(1))")):
            formula = re.sub(rf"\b{hidden}\b", otherwise, formula) if self.open._scope.declares(hidden) else formula
        return None if any(map(self.open._scope.declares, re.findall(r"\b[A-Za-z]\w*", formula))) else formula


def checked_name(name: str) -> str:
    name = name.strip().removeprefix("\\")
    if not re.fullmatch(r"[^\W\d]\w*'*", name):
        raise InputError(f"the constant must be one name, such as c, not '{shorten(name, 40)}'")
    return name


def ranges_without(text: str, name: str) -> list[str]:
    with located("for"):
        variables = parse_range(text)
    others = [variable for variable in variables if variable.name != name]
    return [text] if len(others) == len(variables) else [range_text(variable) for variable in others]


def _constants(claim: Claim) -> list[str]:
    """The definitions that need no variable."""
    plain = {text: parse_definition(text) for text in claim.let}
    return [text for text, let in plain.items() if not claim._scope.variables_in(let.body)]


def _declared_by(text: str) -> list[str]:
    try:
        return [variable.name for variable in parse_range(text)]
    except InputError:  # It may be LaTeX. If it is malformed, the claim says so.
        return re.findall(r"[^\W\d]\w*", re.split(r"\\in\b|[<>]|\\[lg]eq?\b", text)[0])


def _defined_by(text: str) -> str:
    return text.partition("=")[0].strip().removeprefix("\\")

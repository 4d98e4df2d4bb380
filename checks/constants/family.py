"""A claim with a constant left open: one ordinary claim for each value of it."""

from __future__ import annotations

import math
import re
from typing import Any

from flint import fmpq

from lemmata.checks.constants.answer import Question
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point, to_float
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.statement import Statement
from lemmata.numerics.core.writing import Writer, hidden_constants
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.evaluation.certified import Certified, single
from lemmata.numerics.evaluation.evaluate import as_formula
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.simple import of_float, simplest_between
from lemmata.numerics.formulas.declarations import Interval
from lemmata.numerics.formulas.parse import parse_declarations, parse_formula
from lemmata.numerics.formulas.printing import range_text, to_text
from lemmata.numerics.formulas.tree import Node, Relation, conjuncts, substitute
from lemmata.theorems.claim import Claim
from lemmata.theorems.typed import as_claim


class Family:
    """In `open`, the constant is a variable like any other. A value that a `let` gave it is dropped."""

    def __init__(self, question: Question) -> None:
        if question.constant is None:
            raise InputError("name the constant to derive, as in --constant c")
        self.name = name = checked_name(question.constant)
        lets = [text for text in question.let if _defined_by(text) != name]
        declared = any(name in _declared_by(text) for text in question.for_)
        ranges = question.for_ if declared else (f"{name} in reals", *question.for_)
        self.open = claim = as_claim(question.formula, ranges, question.given, lets)
        meaning = claim.meaning
        assert meaning.formula
        require_unquantified(meaning)
        variable = next((other for other in meaning.declared if other.name == name), None)
        links = conjuncts(meaning.formula)
        ends = [end for other in meaning.declared if other is not variable for end in other.formulas]
        in_hypotheses = any(map(self.occurs_in, (*meaning.hypotheses, *ends)))
        self.links = [link for link, step in zip(links, meaning.steps) if in_hypotheses or self.occurs_in(step)]
        if variable is None or not self.links:
            raise InputError(f"the constant {name} does not occur in the claim")
        if variable.is_random:
            raise InputError(f"the constant {name} must not be random")
        if variable.shape or not isinstance(variable.domain, Interval):
            raise InputError(f"the constant {name} must be one number, not an array")
        if any(end.variables for end in variable.formulas):
            raise InputError(f"the range of the constant {name} depends on a variable")
        if any(isinstance(link, Relation) and link.operators[0] in ("==", "!=") for link in self.links):
            raise InputError(f"{name} is in an equation, and only an inequality has a best constant")
        self.is_integer = variable.domain.integer
        self.variable = variable
        self._ranges = [text for written in claim.for_ for text in ranges_without(written, name)]

    def occurs_in(self, expr: Expr) -> bool:
        return self.name in expr.variables

    def allows(self, value: fmpq) -> bool:
        at = Interpreter(Certified(extended=False), {self.name: Value(single(value))})
        truths = [at(condition).data.item() for condition in self.open.meaning.in_range(self.variable)]
        return (value.q == 1 or not self.is_integer) and all(type(truth) is fmpq and truth for truth in truths)

    def landmarks(self) -> list[fmpq]:
        """Values in the constant's own range, at its finite ends and between them."""
        value = Interpreter(Certified(extended=False), {})
        ends = [to_float(value(end).data.item()) for end in self.variable.formulas]
        finite = [of_float(end) for end in ends if math.isfinite(end)]
        values = [end + step for end in finite for step in (0, 1, -1, fmpq(1, 1000), fmpq(-1, 1000))]
        if len(finite) == 2:
            values += [finite[0] + (finite[1] - finite[0]) * fmpq(part, 1000) for part in (500, 1, 999)]
        rounded = [simplest_between(x - abs(x) / 10**9, x + abs(x) / 10**9) for x in values]
        return [x for x in dict.fromkeys(rounded) if self.allows(x)]

    def at(self, value: object, effort: float = 1) -> Claim:
        lets = [f"{self.name} = {value}", *self.open.let]
        claim = Claim(self.open.holds, self._ranges, given=self.open.given, let=lets, effort=effort)
        claim.note = self.open.note
        return claim

    def witness(self, value: fmpq, point: Point) -> dict[str, Any]:
        """With any named laws, at that value of the constant."""
        return Goal(self.at(value), self.links[0]).witness(point)

    def spelled(self, formula: str) -> str | None:
        """The same number in names that the claim does not hide, if it can be."""
        scope, node = self.open.meaning.scope, parse_formula(formula)
        if any(map(scope.declares, node.free)):
            node = substitute(node, hidden_constants(scope))
            return None if any(map(scope.declares, node.free)) else to_text(node)
        return formula

    def fails_beyond(self, side: int, value: str, link: Node, point: Point) -> Claim | None:
        """That the point is in the domain and breaks the link, for that value of the constant and all past it."""
        meaning, beyond = self.open.meaning, f"{self.name} {'>=' if side > 0 else '<='} {value}"
        own_range = range_text(meaning.scope.variables[self.name])
        others = [variable for variable in meaning.declared if variable.name != self.name]
        moving = [x for variable in others for x in meaning.in_range(variable) if self.occurs_in(x)]
        if point.law:
            is_in_domain = not moving and not any(map(self.occurs_in, meaning.hypotheses))
            relation = self._on_a_law(link, point) if is_in_domain else None
            return Claim(f"not ({relation})", own_range, given=beyond) if relation else None
        assigned = [f"{name} = {to_text(as_formula(x))}" for name, x in point.witness(False).items()]
        hypotheses = [
            to_text(Writer(meaning.scope, guarded=True)(x))
            for x in (*moving, *filter(self.occurs_in, meaning.hypotheses))
        ]
        holds = " and ".join([*[f"all({text})" for text in hypotheses], f"not all({to_text(link)})"])
        scope = meaning.scope
        ranges = [own_range, *map(range_text, scope.laws.values()), *map(range_text, scope.functions.values())]
        given = [beyond, *map(to_text, scope.independences)]
        return Claim(holds, ranges, given=given, let=[*assigned, *self.open.let])

    def _on_a_law(self, link: Node, point: Point) -> str | None:
        """The link with its means worked out, as a relation in the constant alone."""
        goal = Goal(self.open, link)
        value = goal.exactly([point.with_value(self.name, terms.variable(self.name))])
        sides = [value(side).data for side in (goal.left, goal.right)]
        texts = [formula_text(x) for side in sides for x in side.flat if type(x) in (fmpq, terms.Term)]
        is_one_relation = goal.is_relation and len(texts) == 2 == sum(side.size for side in sides) and all(texts)
        return f"{texts[0]} {goal.operator} {texts[1]}" if is_one_relation else None


def require_unquantified(statement: Statement) -> None:
    if statement.is_quantified:
        advice = "define the function in --let, and declare a quantified variable in --for"
        raise InputError(f"best takes no arbitrary function, property or condition on all reals; {advice}")


def checked_name(name: str) -> str:
    name = name.strip().removeprefix("\\")
    if not re.fullmatch(r"[^\W\d]\w*'*", name):
        raise InputError(f"the constant must be one name, such as c, not '{shorten(name, 40)}'")
    return name


def ranges_without(text: str, name: str) -> list[str]:
    with located("for"):
        variables = parse_declarations(text)
    others = [variable for variable in variables if variable.name != name]
    return [text] if len(others) == len(variables) else [range_text(variable) for variable in others]


def _declared_by(text: str) -> list[str]:
    try:
        return [variable.name for variable in parse_declarations(text)]
    except InputError:  # It may be LaTeX. If it is malformed, the claim says so.
        return re.findall(r"[^\W\d]\w*", re.split(r"\\in\b|[<>]|\\[lg]eq?\b", text)[0])


def _defined_by(text: str) -> str:
    return text.partition("=")[0].strip().removeprefix("\\")

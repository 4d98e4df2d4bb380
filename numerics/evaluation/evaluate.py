"""The value of a formula, to any number of certain digits."""

from __future__ import annotations

import numbers
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import fmpq

from lemmata.numerics import limits
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.core.standard import Library
from lemmata.numerics.core.statement import elaborator, is_extended
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.errors import InputError, UndecidedError, located
from lemmata.numerics.evaluation.certified import Certified, NeedsWholeProblem
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.spaces import StreamedProblem, WholeProblem
from lemmata.numerics.evaluation.values import Space, Value
from lemmata.numerics.exact.digits import bits_for, certain_digits
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.terms import Failure, PastLimit, Real, Term, Undefined, is_free
from lemmata.numerics.formulas.declarations import Clause, Definition
from lemmata.numerics.formulas.parse import parse_definition, parse_formula
from lemmata.numerics.formulas.tree import Array, Name, Node, number
from lemmata.numerics.problems.problem import Problem
from lemmata.numerics.problems.stream import Progress

# Up to this many pairs (S, h), a problem is held whole, which also yields exact fractions.
_SMALL_PAIRS = 20_000
_LONGEST_CLOSED_FORM = 40
_CLOSED_FORM_WORK = 400_000


@dataclass(frozen=True)
class Evaluation:
    """`value` is correctly rounded, `low` and `high` enclose the number, and `exact` is its closed form if known.

    All are strings; for an array, lists of them.
    """

    value: Any
    low: Any
    high: Any
    exact: Any = None

    def __float__(self) -> float:
        return float(self.value)

    def __str__(self) -> str:
        return str(self.value).replace("'", "")


def is_sympy(value: Any) -> bool:
    sympy = sys.modules.get("sympy")  # Slow to import, and whoever has an expression has done so.
    return sympy is not None and isinstance(value, sympy.Basic | sympy.MatrixBase)


def as_formula(value: Any) -> Node:
    """Text, a number, a list or array of them, or a SymPy expression. A float is the decimal that it prints as."""
    if isinstance(value, Node):
        return value
    if isinstance(value, str):
        return parse_formula(value)
    if is_sympy(value):
        from lemmata.numerics.formulas.from_sympy import from_sympy

        return from_sympy(value)
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple) and value:
        return Array(tuple(map(as_formula, value)))
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return number(value)  # type: ignore[arg-type]
    if isinstance(value, numbers.Number) and not isinstance(value, bool | complex) and value == value:
        return parse_formula(str(value))
    raise InputError(f"{value!r} is neither a number nor a formula")


def constant_value(value: Any, library: Library) -> Value:
    """Of a formula in the library's names alone, or of a list of them."""
    return Interpreter(Certified(extended=False), {})(elaborator(library)(as_formula(value)))


def evaluate_formula(
    formula: Any,
    at: Mapping[str, Any],
    problem: Problem | None,
    digits: int,
    library: Library,
    progress: Progress | None,
) -> Evaluation:
    if isinstance(digits, bool) or not isinstance(digits, int) or not 1 <= digits <= limits.DIGITS:
        raise InputError(f"the number of digits must be from 1 to the limit of {limits.DIGITS:,}, not {digits}")
    with deep_recursion():
        node = as_formula(formula)
        read = elaborator(library, (), [_assigned(name, value) for name, value in at.items()], problem is not None)
        expr = read(node)

        def within(space: Space | None) -> Evaluation:
            return _evaluation(Interpreter(Certified(is_extended(expr)), {}, space)(expr), digits, read.scope)

        if problem is None or not expr.uses_problem:
            return within(None)
        pairs = problem.count_matrices * len(problem._hypotheses)
        if pairs > _SMALL_PAIRS:
            try:
                return within(StreamedProblem(problem, bits_for(digits), progress))
            except UndecidedError:
                if pairs > limits.HELD_PAIRS:
                    raise
            except NeedsWholeProblem:
                require_whole(problem)
        return within(WholeProblem(problem))


def require_whole(problem: Problem) -> None:
    pairs = problem.count_matrices * len(problem._hypotheses)
    if pairs > limits.HELD_PAIRS:
        raise InputError(
            f"too large to enumerate: this needs all {pairs:,} pairs of a count matrix and a hypothesis in memory, "
            f"and the limit is {limits.HELD_PAIRS:,}"
        )


def _assigned(name: str, value: Any) -> Definition | Clause:
    with located(f"the value of {name}"):
        body = as_formula(value)
        target = parse_definition(f"{name} = 0")
    if isinstance(target, Clause):
        return Clause(target.name, target.subscripts, body)
    if body == Name(target.name):
        raise InputError(f"{name} is given as its own value")
    return Definition(target.name, target.parameters, body)


def _evaluation(value: Value, digits: int, scope: Scope) -> Evaluation:
    if value.data.shape[1:3] != (1, 1) or value.sequences or any(map(is_free, value.data.flat)):
        raise InputError("the value depends on the sample or the hypothesis drawn; put it inside mean(…) or prob(…)")
    failures = [x for x in value.data.flat if isinstance(x, Failure)]
    for failure in failures:
        if isinstance(failure, Undefined | PastLimit):
            raise InputError(f"{'undefined: ' * isinstance(failure, Undefined)}{failure}")
    if failures:
        raise UndecidedError(str(failures[0]))
    found = [certain_digits(x, digits) for x in value.data.flat]
    exact = [_closed_form(x, scope) for x in value.data.flat]

    def shaped(part: Callable[[int], str | None]) -> Any:
        return np.array([part(place) for place in range(len(found))], dtype=object).reshape(value.shape).tolist()

    closed = shaped(exact.__getitem__) if all(exact) else None
    return Evaluation(
        shaped(lambda i: found[i].value), shaped(lambda i: found[i].low), shaped(lambda i: found[i].high), closed
    )


def _closed_form(x: Real, scope: Scope) -> str | None:
    if type(x) is Term and x.costly:
        return None
    simpler = x
    with METER.trying(_CLOSED_FORM_WORK):
        simpler = simplified(x)
    if type(simpler) is fmpq:
        return str(simpler)
    texts = [text for form in (simpler, x) if (text := formula_text(form, _LONGEST_CLOSED_FORM)) and len(text) < 300]
    # A closed form must mean the same in the user's names.
    return min(
        (text for text in texts if not any(map(scope.declares, parse_formula(text).free))), key=len, default=None
    )

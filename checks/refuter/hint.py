"""A witness in words, such as the one that a claim itself proposes, as an exact point."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from flint import fmpq

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Law, Point
from lemmata.checks.refuter.outcomes import is_law
from lemmata.numerics.core.expressions import Free
from lemmata.numerics.core.probability import LAW
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.errors import InputError, located
from lemmata.numerics.evaluation.evaluate import constant_value, require_whole
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.signs import as_integer, compare
from lemmata.numerics.exact.terms import Term, named
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Name, Node
from lemmata.numerics.problems.counts import how_many
from lemmata.numerics.problems.problem import Problem
from lemmata.theorems.witnesses import read_law

_MOST_TALLIED = 1_000_000


def proposed_point(goal: Goal, witness: Mapping[str, Any] | None) -> Point | None:
    if witness is None:
        return None
    scope = goal.statement.scope
    with located("witness"):
        laws = {name: read_law(name, witness[name], scope) for name in scope.laws if name in witness}
        witness = {**_in_parameters(scope, laws), **witness}
        missing = [variable.name for variable in goal.variables if variable.name not in witness]
        missing += [LAW] if goal.random_variables and LAW not in witness else []
        if missing or (goal.claim.over and "problem" not in witness):
            raise InputError(f"it gives no value for {', '.join(missing) or 'problem'}")
        problem = Problem.from_dict(witness["problem"]) if goal.claim.over else goal.claim.problem
        if problem:
            require_whole(problem)
        fixed = [variable.name for variable in (*goal.sizes, *goal.variables) if variable.name in witness]
        values = {name: _numbers(goal, name, witness[name]) for name in fixed}
        law = _law(goal, witness[LAW]) if goal.random_variables else None
        values |= _first_outcome(law) if law else {}
        point = Point(
            _sizes(goal, values), {variable.name: values[variable.name] for variable in goal.variables}, problem, law
        )
        value = goal.exactly([point])
        for variable in goal.statement.variables:
            shape = tuple(as_integer(value(size).data.flat[0]) for size in variable.shape)
            if values[variable.name].shape != shape:
                raise InputError(f"{variable.name} has the shape {values[variable.name].shape}, and its range {shape}")
        for name, stated in laws.items():
            pairs = zip(stated, goal.parameters(name, point))
            if any(compare(constant_value(node, scope.library).data.item(), x.item()) for node, x in pairs):
                raise InputError(f"at its values {name} is {goal.witness(point)[name]}, not {witness[name]}")
    return point


def _in_parameters(scope: Scope, laws: Mapping[str, tuple[Node, ...]]) -> dict[str, str]:
    """The values of the variables that are themselves parameters of named laws."""
    pairs = [pair for name, stated in laws.items() for pair in zip(scope.laws[name].formulas, stated)]
    return {own.name: to_text(value) for own, value in pairs if isinstance(own, Name)}


def _law(goal: Goal, table: Mapping[str, Any]) -> Law:
    probabilities = _numbers(goal, "probabilities", table["probabilities"])
    if probabilities.ndim != 1 or not is_law(probabilities):
        raise InputError("the probabilities must be a list of positive rationals that sum to exactly 1")
    names = [variable.name for variable in goal.random_variables]
    law = Law(
        probabilities, {name: _numbers(goal, name, table["values"][name]) for name in names}, int(table.get("rows", 0))
    )
    if law.rows and not goal.suits_iid_rows:
        raise InputError("'rows' is for arrays whose order the claim ignores; list all the outcomes")
    if law.rows and law.rows * how_many(law.rows, len(probabilities)) > _MOST_TALLIED:
        raise InputError(f"its rows times the ways to tally them are past the limit of {_MOST_TALLIED:,}")
    return law


def _first_outcome(law: Law) -> dict[str, np.ndarray]:
    return {name: array[[0] * law.rows] if law.rows else array[0, ...] for name, array in law.values.items()}


def _numbers(goal: Goal, name: str, texts: object) -> np.ndarray:
    array = constant_value(texts, goal.statement.scope.library).data[0, 0, 0, ...]
    if not all(type(x) in (fmpq, Term) for x in array.flat):
        raise InputError(f"{name} must be made of finite numbers")
    written = np.array(texts, dtype=object)
    if written.shape == array.shape:
        return np.array(
            [x if formula_text(x) else named(x, text) for x, text in zip(array.flat, written.flat)], dtype=object
        ).reshape(array.shape)
    if not all(map(formula_text, array.flat)):
        raise InputError(f"write {name} as a list, with a formula for each entry")
    return array


def _sizes(goal: Goal, values: dict[str, np.ndarray]) -> dict[str, int]:
    """Those that the witness leaves out are read off its arrays."""
    lengths = {
        size.name: length
        for variable in goal.statement.variables
        for size, length in zip(variable.shape, values[variable.name].shape)
        if isinstance(size, Free)
    }
    sizes = {}
    for variable in goal.sizes:
        name = variable.name
        size = as_integer(values[name].flat[0]) if name in values else lengths.get(name)
        if size is None:
            raise InputError(f"it gives no integer for {name.lstrip('#')}")
        sizes[name] = size
    return sizes

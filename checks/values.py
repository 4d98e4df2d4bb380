"""Certified values of formulas, with the papers' functions at hand."""

from collections.abc import Callable, Mapping
from os import PathLike
from typing import Any

from lemmata.numerics.evaluation.evaluate import Evaluation, evaluate_formula
from lemmata.numerics.placement import array_device
from lemmata.numerics.problems.problem import Problem, as_problem
from lemmata.numerics.problems.stream import floats_on
from lemmata.theorems.library import library


def evaluate(
    formula: Any,
    *,
    at: Mapping[Any, Any] | None = None,
    problem: Problem | Mapping[str, Any] | str | PathLike[str] | None = None,
    digits: int = 50,
    progress: Callable[[int, int], None] | None = None,
    device: str = "cpu",
) -> Evaluation:
    """The value of a formula to `digits` significant digits, all of them certain.

    Raises InputError if it is malformed or undefined, and UndecidedError if the digits cannot be certified.
    `progress` is told how many count matrices of a large problem are done, and how many there are. `device` is where
    such a problem is enumerated in floats.

    >>> evaluate("log(1 + x)", at={"x": "1e-30"}, digits=5).value
    '1.0000e-30'
    """
    values = {str(name): value for name, value in (at or {}).items()}
    with floats_on(array_device(device)):
        return evaluate_formula(
            formula, values, None if problem is None else as_problem(problem), digits, library(), progress
        )

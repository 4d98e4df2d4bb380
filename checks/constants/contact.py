"""Where the worst point is a simple one, the constant solves the equation of the two sides there."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from flint import fmpq

from lemmata.checks.constants.charts import applied
from lemmata.checks.constants.closed_forms import Guess, guess_of
from lemmata.checks.constants.edge import Edge
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, UndecidedError
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.operations import substitute
from lemmata.numerics.exact.terms import ONE, ZERO, Real, Term, is_free

_WORK = 500_000
_LONGEST = 70


def at_contact(edge: Edge) -> Guess | None:
    family = edge.probes.family
    goal = Goal(family.open, edge.failure.link)
    with METER.trying(_WORK):
        for point in islice(edge.descent.worst_points(), 6) if edge.descent else ():
            for text in _solutions(goal, point, family.name):
                with suppress(InputError, UndecidedError):
                    guess = guess_of(text)
                    if abs(guess.value - edge.estimate) <= abs(edge.estimate) / fmpq(10) ** 25:
                        return guess
    return None


def _solutions(goal: Goal, point: Point, name: str) -> Iterator[str]:
    value = goal.exactly([point.with_value(name, terms.variable(name))])
    for left in value(goal.left).data.flat[:4]:
        for right in value(goal.right).data.flat[:4]:
            root = _inverted(applied("-", left, right), ZERO, name)
            if type(root) in (fmpq, Term):
                texts = filter(None, map(formula_text, (simplified(root), root)))
                yield from sorted((text for text in texts if len(text) <= _LONGEST), key=len)


def _inverted(term: Real, target: Real, name: str) -> Real:
    """The value of the variable at which `term` is `target`: its operations are undone, as far as a linear one."""
    if not is_free(term):
        return None
    moving, fixed = ([arg for arg in term.args if is_free(arg) == flag] for flag in (True, False))
    if term.op == "variable":
        return target
    if len(moving) > 1:
        start, end = (substitute(term, {name: x}, extended=False) for x in (ZERO, ONE))
        return applied("/", applied("-", target, start), applied("-", end, start))
    is_first = term.args[0] is moving[0]
    match term.op:
        case "+":
            target = applied("-", target, applied("+", *fixed))
        case "*":
            target = applied("/", target, fixed[0])
        case "/":
            target = applied("*", target, fixed[0]) if is_first else applied("/", fixed[0], target)
        case "^" if is_first:
            target = applied("^", target, applied("/", ONE, fixed[0]))
        case "^":
            target = applied("/", applied("log", target), applied("log", fixed[0]))
        case "exp" | "log":
            target = applied("log" if term.op == "exp" else "exp", target)
        case _:
            return None
    return _inverted(moving[0], target, name)

"""Each rule takes a goal and its own arguments, and gives the goals from which that one follows, or raises Rejected.

A rule may assume that the goal's term is defined throughout its context: `premises` asks for that on every step.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.rules import (
    algebra,
    calculus,
    chances,
    citing,
    convergent,
    enumeration,
    exchanging,
    gradients,
    independence,
    indices,
    infima,
    integration,
    linear_algebra,
    logic,
    means,
    naming,
    quantifiers,
    reordering,
    roots,
)
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term

_ABOUT_NUMBERS: tuple[ModuleType, ...] = (logic, algebra, calculus, indices, reordering, enumeration, infima, roots)
_ABOUT_NUMBERS += (convergent, integration, quantifiers, gradients, linear_algebra)
RULES: dict[str, Callable[..., Premises]] = {
    rule.__name__: rule
    for module in (*_ABOUT_NUMBERS, means, independence, chances, naming, citing, exchanging)
    for rule in module.RULES
}

# A fact about means may fail on a null set for each value of a real variable, and those can add up to everything.
_MOVING_A_REAL = {rule.__name__ for module in (calculus, infima, roots) for rule in module.RULES}
_MOVING_A_REAL |= {rule.__name__ for module in (convergent, integration, gradients) for rule in module.RULES}
_MOVING_A_REAL -= {"linear", "majorant"}  # These see to it themselves.


class Step(NamedTuple):
    goal: Goal
    rule: str
    arguments: Mapping[str, Any]


def premises(step: Step) -> Premises:
    """The goals that carry the argument, and the conditions on the side."""
    if step.rule in _MOVING_A_REAL:
        lists = [value if isinstance(value, list | tuple) else [value] for value in step.arguments.values()]
        written = [value for own in lists for value in own if isinstance(value, Term)]
        require(not (step.goal.uses_law or any(term.uses_law for term in written)), "this rule is not for means")
    main, side = RULES[step.rule](step.goal, **step.arguments)
    return Premises(main, [*defined(step.goal.context, step.goal.term), *side])


def left_to_show(goal: Goal) -> tuple[Goal, ...]:
    """An evident goal needs no step, once its term is defined."""
    if goal.context.is_absurd:
        return ()
    return defined(goal.context, goal.term) if goal.is_evident else (goal,)

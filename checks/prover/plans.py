"""What a method offers: a few kernel steps that reduce a goal to others."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.limits import SignNeeded
from lemmata.checks.kernel.rules import RULES, Step, left_to_show, premises
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.sampling import is_sampled, plausible, seen
from lemmata.checks.prover.small_cases import is_scalar

_MOST_SIGNS_FOR_A_LIMIT = 4


class Move(NamedTuple):
    """`build` adds steps to a plan, or raises Rejected.

    After a `final` move, no other is tried on that goal. Below a move, none with the same `once` is tried.
    A `long` one leaves many goals about arrays. They are not sampled, and may take more work.
    """

    build: Callable[[Plan], object]
    cost: int = 0
    final: bool = False
    once: object = None
    long: bool = False


# A method that has seen the goal fail ends the search for it with this.
HOPELESS = Move(lambda plan: None)


class Progress(NamedTuple):
    """What a method may know of the search: the greatest cost worth offering, what is proved, and how to try more."""

    allowance: int
    proved_about: Mapping[Term, Sequence[Goal]]
    solves: Callable[[Goal], bool]
    solves_at_once: Callable[[Goal], bool]


class Plan:
    def __init__(self) -> None:
        self.steps: dict[Goal, tuple[Step, tuple[Goal, ...]]] = {}
        # Goals that are no harder than the one being reduced, so that the move's cost is not charged to them.
        self.easier: set[Goal] = set()

    def apply(self, goal: Goal, rule: str, **arguments: Any) -> list[Goal]:
        """Gives the step's main premises, to which more steps may be applied."""
        step = Step(goal, rule, arguments)
        main, side = premises(step)
        needs = tuple(dict.fromkeys(left for premise in (*main, *side) for left in left_to_show(premise)))
        self.steps[goal] = step, needs
        self.easier.update(set(needs) - set(main))
        return list(main)

    def extend(self, other: Plan) -> None:
        """With the steps that several moves begin with."""
        self.steps |= other.steps
        self.easier |= other.easier

    def take(self, goal: Goal, rule: str, **arguments: Any) -> None:
        """A step with no premises that the method has in effect just checked, so that it is not done twice."""
        self.steps[goal] = Step(goal, rule, arguments), defined(goal.context, goal.term)
        self.easier.update(self.steps[goal][1])

    def attempt(self, goal: Goal, rule: str, **arguments: Any) -> bool:
        """Apply a rule only if what it leaves seems true. The signs that its limits need are shown first."""
        start = goal
        for _ in range(_MOST_SIGNS_FOR_A_LIMIT):
            try:
                self.apply(goal, rule, **arguments)
            except SignNeeded as needed:
                if goal.context.shows(needed.term, sg.NULL) or not needed.term.free:
                    break
                signs = seen(goal.context, needed.term)
                side = sg.POSITIVE if signs & sg.POSITIVE else sg.NEGATIVE
                goal, other = self.apply(goal, "split", on=needed.term, signs=side)
                if signs & sg.NONZERO != sg.NONZERO:
                    self.easier.add(other)
                continue
            except Rejected:
                break
            if all(map(plausible, self.steps[goal][1])):
                return True
            break
        self.steps.pop(start, None)
        return False

    def have(self, goal: Goal, term: Term, signs: Signs) -> Goal:
        """The same goal with one more hypothesis, which is left to be shown."""
        if goal.context.assume(term, signs) == goal.context:
            return goal
        fact, rest = self.apply(goal, "have", term=term, signs=signs)
        self.easier.add(fact)
        return rest

    def generalise(self, goal: Goal, general: Goal, values: Mapping[Term, Term] | None = None) -> Goal:
        if general != goal:
            needs = defined(general.context, general.term) if is_sampled(general.context) else ()
            require(all(map(plausible, needs)), "the general goal is undefined somewhere")
            self.apply(goal, "instance", general=general, values=values or {})
        return general

    def rewrite(self, goal: Goal, term: Term) -> Goal:
        return goal if term is goal.term else self.apply(goal, "product", factors=[term], signs=[goal.signs])[0]

    def unfolded(self, root: Goal) -> tuple[list[Goal], list[Goal]]:
        """The goals that the plan's steps prove, premises first, and those that it leaves open."""
        proved: dict[Goal, None] = {}
        left: dict[Goal, None] = {}

        def visit(goal: Goal, path: frozenset[Goal]) -> None:
            if goal in path or goal not in self.steps:
                left[goal] = None
            elif goal not in proved:
                for need in self.steps[goal][1]:
                    visit(need, path | {goal})
                proved[goal] = None

        visit(root, frozenset())
        return list(proved), list(left)


class Sketch(Plan):
    """Only to see where some steps would lead."""

    def apply(self, goal: Goal, rule: str, **arguments: Any) -> list[Goal]:
        return list(RULES[rule](goal, **arguments).main)


def one_step(goal: Goal, rule: str, cost: int = 0, final: bool = False, **arguments: Any) -> Move:
    return Move(lambda plan: plan.apply(goal, rule, **arguments), cost, final)


def is_over_reals(goal: Goal) -> bool:
    """Neither its term nor a hypothesis has an array, a sum or an infimum."""
    return is_sampled(goal.context) and is_scalar(goal.term)


def variables(term: Term) -> list[Term]:
    return sorted(term.free, key=lambda x: (x.data[0], x.op))


def new_variable(goal: Goal, name: str, also_taken: tuple[Term, ...] = (), integer: bool = False) -> Term:
    return terms.fresh([*goal.term.free, *goal.context.free, *also_taken], integer, name)

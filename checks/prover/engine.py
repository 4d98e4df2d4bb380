"""Iterative deepening over the moves that the methods offer."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial
from importlib import import_module
from itertools import filterfalse
from pkgutil import iter_modules
from typing import Any

from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.rules import Step, left_to_show
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.plans import HOPELESS, Move, Plan, Progress, is_over_reals
from lemmata.checks.prover.sampling import plausible
from lemmata.numerics.effort import METER
from lemmata.numerics.primitives.interval import NotEnclosed

_DEEPEST_ALLOWANCE = 9
_LONGEST_PATH = 90
# A guess that does not fit a goal, or whose numbers are out of range, only loses that move.
_MISFITS = (Rejected, NotEnclosed, ArithmeticError, ValueError)
# The work that one move may take, with all that it leads to, is this times _GROWTH ** allowance.
_WORK, _GROWTH = 120_000, 2.2
# A move about means leads to several goals about numbers.
_FOR_MEANS = 7


@cache
def _methods(for_means: bool) -> list[Any]:
    package = import_module("lemmata.checks.prover.mean_methods" if for_means else "lemmata.checks.prover.methods")
    modules = [import_module(f"{package.__name__}.{module.name}") for module in iter_modules(package.__path__)]
    return sorted(modules, key=lambda method: method.RANK)


def _worth_trying(goal: Goal) -> bool:
    """Arrays are slow to sample, so a goal about them that is only a restatement is let through."""
    return not is_over_reals(goal) or plausible(goal)


@contextmanager
def _inside(path: set[Any], item: object) -> Iterator[None]:
    path.add(item)
    try:
        yield
    finally:
        path.discard(item)


class ProofSearch:
    """An allowance bounds the total cost of the moves on any path. What has been proved is kept."""

    def __init__(self) -> None:
        self.proved: dict[Goal, tuple[Step, tuple[Goal, ...]]] = {}
        self.proved_about: dict[Term, list[Goal]] = {}
        self.tried: dict[str, None] = {}
        self._failed: dict[Goal, int] = {}
        self._blamed: dict[Goal, Goal] = {}
        self._path: set[Goal] = set()
        # Those that a search below them came back to.
        self._circled: set[Goal] = set()
        self._under_way: set[object] = set()

    def prove(self, goal: Goal) -> bool:
        return any(self.solve(goal, allowance) for allowance in range(_DEEPEST_ALLOWANCE + 1))

    def solve(self, goal: Goal, allowance: int) -> bool:
        return all(_worth_trying(left) and self._solve(left, allowance) for left in left_to_show(goal))

    def steps_for(self, goals: Iterable[Goal]) -> list[Step]:
        """Premises first."""
        steps: dict[Goal, Step] = {}

        def visit(goal: Goal) -> None:
            if goal not in steps:
                step, needs = self.proved[goal]
                for need in needs:
                    visit(need)
                steps[goal] = step

        for left in (left for goal in goals for left in left_to_show(goal)):
            visit(left)
        return list(steps.values())

    def resisting(self, goal: Goal) -> Goal:
        """The narrowest part of an unproved goal that is known to be in the way."""
        visited = {goal}
        while (part := self._blamed.get(goal)) and part not in self.proved and part not in visited:
            visited.add(goal := part)
        return goal

    def _solve(self, goal: Goal, allowance: int) -> bool:
        if goal in self.proved:
            return True
        if goal in self._path:
            self._circled.add(goal)
        if self._failed.get(goal, -1) >= allowance or goal in self._path or len(self._path) > _LONGEST_PATH:
            return False
        self._circled.discard(goal)
        with _inside(self._path, goal):
            for name, move in self._moves(goal, allowance):
                if move is HOPELESS:
                    break
                plan = Plan()
                with suppress(*_MISFITS):
                    move.build(plan)
                    if goal in plan.steps:
                        self.tried[name] = None
                        with _inside(self._under_way, move.once):
                            if self._follow(goal, plan, move, allowance):
                                return True
                        if move.final:
                            break
        METER.spend(1)  # An allowance of work that ran out inside must not pass for a failure.
        # Whether one mean is finite often turns on another, which may yet be shown in another way.
        if goal.term.op != "integrable" or not any(own.term.op == "integrable" for own in self._circled & self._path):
            self._failed[goal] = allowance
        return False

    def _moves(self, goal: Goal, allowance: int) -> Iterator[tuple[str, Move]]:
        """The free ones as they are found, and then the others by cost."""
        later = []
        solvers = [partial(self.solve, allowance=own) for own in (allowance, 0)]
        progress = Progress(allowance, self.proved_about, *solvers)
        for method in _methods(goal.uses_law):
            with suppress(*_MISFITS):
                for move in method.moves(goal, progress):
                    if move.cost > allowance or (move.once is not None and move.once in self._under_way):
                        continue
                    if move.cost:
                        later.append((method.NAME, move))
                    else:
                        yield method.NAME, move
        yield from sorted(later, key=lambda pair: pair[1].cost)

    def _follow(self, goal: Goal, plan: Plan, move: Move, allowance: int) -> bool:
        inner, left = plan.unfolded(goal)
        if culprit := next(filterfalse(_worth_trying if move.final or move.long else plausible, left), None):
            if move.final:
                self._blamed[goal] = culprit
            return False
        work = _WORK * (_FOR_MEANS if goal.term.uses_law or move.long else 1)
        with METER.trying(float("inf") if move.final else work * _GROWTH**allowance):
            # Lower dimensions first: they are cheap, and often where a wrong guess shows.
            for premise in sorted(left, key=lambda premise: len(premise.term.free)):
                free = premise in plan.easier or len(premise.term.free) < len(goal.term.free)
                if move.final:
                    self._blamed[goal] = premise
                # The way from means to numbers is long, so it is not gone again for the next allowance.
                bonus = goal.uses_law and not premise.uses_law
                if not self._solve(premise, bonus + (allowance if free else allowance - move.cost)):
                    return False
            for premise in inner:
                if premise not in self.proved:
                    self.proved[premise] = plan.steps[premise]
                    self.proved_about.setdefault(premise.term, []).append(premise)
            return True
        return False

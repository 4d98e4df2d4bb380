"""The search for a proof, with lemmas and proved hints at hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.rules import left_to_show
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import LEAVES, Term
from lemmata.checks.prover import applying
from lemmata.checks.prover.adding_up import add_up
from lemmata.checks.prover.engine import ProofSearch
from lemmata.checks.prover.instances import instances
from lemmata.checks.prover.known_results import KnownResult, ProvedHint
from lemmata.checks.prover.matching import Values
from lemmata.checks.prover.methods.entries import specialised
from lemmata.checks.prover.plans import Move, Plan, one_step
from lemmata.checks.prover.restating import supplied
from lemmata.checks.prover.sampling import plausible
from lemmata.numerics.effort import METER

_NAME = "hints and lemmas"
# Shares of the work: for the hypotheses of one lemma, for each way of using what is known, and for matching subgoals.
_FOR_A_LEMMA, _FOR_A_WAY, _FOR_MATCHING = 0.15, 0.6, 0.15
_ALLOWANCES = (range(3), range(3, 10))


class GuidedSearch(ProofSearch):
    def __init__(self) -> None:
        super().__init__()
        self._known: Sequence[KnownResult] = ()
        self._failed_knowing: dict[tuple[KnownResult, ...], dict[Goal, int]] = {}
        self._matching_left = 0.0

    def prove_with(self, goal: Goal, known: Sequence[KnownResult], work: float) -> bool:
        """Facts help some methods and hinder others. So the goal is tried with all of them, and with one at a time."""
        if self.has_proved(goal):
            return True
        with self._knowing(known):
            return self._by_any_way(goal, work)

    @contextmanager
    def _knowing(self, known: Sequence[KnownResult]) -> Iterator[None]:
        """What failed with less at hand may now succeed, so failures are kept apart."""
        before = self._known, self._failed
        self._known, self._failed = known, self._failed_knowing.setdefault(tuple(known), {}) if known else self._failed
        try:
            yield
        finally:
            self._known, self._failed = before

    def _by_any_way(self, goal: Goal, work: float) -> bool:
        self._matching_left = work * _FOR_MATCHING
        lean = self._with_needs(goal)
        has_chosen_values = not goal.uses_law and any(known.given for known in self._known)
        with METER.trying(work * _FOR_A_LEMMA):
            if not has_chosen_values and self.solve(lean[1], 0) and self.adopt(goal, lean[0]):
                return True
        rich = self._with_facts(goal, work)
        if not goal.uses_law and all(known.is_asked_for for known in self._known):
            # What a user asks for often adds up to the goal, which any rewriting would hide.
            with METER.trying(work * _FOR_A_LEMMA):
                if not rich[1].is_evident and self._adds_up(goal, *rich):
                    return True
                if self.solve(rich[1], 0) and self.adopt(goal, rich[0]):
                    return True
        ways = [lean] if rich[1] == lean[1] else [rich, lean]
        for allowances in _ALLOWANCES:
            for plan, rest in ways:
                with METER.trying(work * _FOR_A_WAY if len(ways) > 1 else work):
                    if any(self.solve(rest, allowance) for allowance in allowances) and self.adopt(goal, plan):
                        return True
        return False

    def _adds_up(self, goal: Goal, plan: Plan, enriched: Goal) -> bool:
        steps = Plan()
        steps.extend(plan)
        with suppress(Rejected):
            add_up(steps, enriched, [fact for fact in enriched.context.facts if fact not in goal.context.facts])
            return self.adopt(goal, steps)
        return False

    def has_proved(self, goal: Goal) -> bool:
        return all(left in self.proved for left in left_to_show(goal))

    def adopt(self, goal: Goal, plan: Plan) -> bool:
        """Keeps a plan's steps, if what it leaves open can be shown."""
        if goal not in plan.steps:
            return all(map(self._is_easy, left_to_show(goal)))
        inner, left = plan.unfolded(goal)
        if not all(map(self._is_easy, left)):
            return False
        for premise in inner:
            self.proved.setdefault(premise, plan.steps[premise])
        return all(map(self._is_easy, left_to_show(goal)))

    def _is_easy(self, goal: Goal) -> bool:
        return goal in self.proved or any(self.solve(goal, allowance) for allowance in range(4))

    def _with_needs(self, goal: Goal) -> tuple[Plan, Goal]:
        """With the means that the hints write known to be finite."""
        plan = Plan()
        for known in self._known:
            if isinstance(known, ProvedHint) and not known.unknowns:
                goal = known.supply_needs(plan, goal)
        return plan, goal

    def _with_facts(self, goal: Goal, work: float) -> tuple[Plan, Goal]:
        """With each result at the values that fit each site best, among those that meet its hypotheses."""
        plan = Plan()
        # Once, and not again for each hypothesis of each lemma.
        goal = goal if goal.uses_law or not self._known else specialised(goal, plan)
        # Hints come first, since a lemma's hypotheses may rest on them.
        for known in sorted(self._known, key=lambda known: not isinstance(known, ProvedHint)):
            if isinstance(known, ProvedHint) and not known.unknowns:
                goal = known.supply(plan, goal, {})
                continue
            sites: set[Term | None] = set()
            with suppress(Rejected), METER.trying(work * (_FOR_A_WAY if known.given else _FOR_A_LEMMA)):
                for values, site, *_ in instances(known, goal.context, goal.term):
                    # Away from the goal's own terms, only a result about its very variables is likely to help.
                    is_apt = site or (not sites and all(value.op in LEAVES for value in values.values()))
                    if is_apt and site not in sites and (rest := self._supplied(plan, goal, known, values)):
                        goal = rest
                        sites.add(site)
        return plan, goal

    def _supplied(self, plan: Plan, goal: Goal, known: KnownResult, values: Values) -> Goal | None:
        """The goal with that fact, if its hypotheses can be shown."""
        steps = Plan()
        try:
            rest = supplied(steps, goal, known, values)
        except Rejected:
            return None
        needed = [left for left in steps.unfolded(goal)[1] if left != rest]
        if known.given and not goal.uses_law:
            for need in [need for need in needed if need.context == goal.context and not plausible(need)][:1]:
                return self._supplied_in_one_case(plan, goal, known, values, need)
        if not all(map(self._is_easy, needed)):
            return None
        plan.extend(steps)
        return rest

    def _supplied_in_one_case(
        self, plan: Plan, goal: Goal, known: KnownResult, values: Values, need: Goal
    ) -> Goal | None:
        """At values that a user chose, a hypothesis may fail in a case that is easy without the lemma."""
        steps = Plan()
        met, unmet = steps.apply(goal, "split", on=need.term, signs=need.signs)
        if goal in (met, unmet):
            return None
        with self._knowing(()):
            is_easy = all(map(self._is_easy, left_to_show(unmet)))
        if is_easy and (rest := self._supplied(steps, met, known, values)):
            plan.extend(steps)
            return rest
        return None

    def _moves(self, goal: Goal, allowance: int) -> Iterator[tuple[str, Move]]:
        """These come first, since a method that rewrites a goal for good may hide what a lemma would match."""
        is_about_all = goal.term.op == "all" and goal.signs == sg.POSITIVE and self._known and not goal.uses_law
        own = [one_step(goal, "every", final=True)] if is_about_all else []
        for known in self._known if self._matching_left > 0 or len(self._path) <= 2 else ():
            start = METER.spent
            with suppress(Rejected, ArithmeticError, ValueError):
                own += applying.moves(goal, known)
            self._matching_left -= METER.spent - start
        for move in sorted(own, key=lambda move: (move.cost, move.final)):
            if move.cost <= allowance and move.once not in self._under_way:
                yield _NAME, move
        yield from super()._moves(goal, allowance)

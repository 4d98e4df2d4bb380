"""The search for a proof, with lemmas and proved hints at hand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.rules import left_to_show
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover import applying
from lemmata.checks.prover.engine import ProofSearch
from lemmata.checks.prover.known_results import KnownResult, ProvedHint, instances
from lemmata.checks.prover.matching import Values
from lemmata.checks.prover.methods.entries import specialised
from lemmata.checks.prover.plans import Move, Plan
from lemmata.numerics.effort import METER

_NAME = "hints and lemmas"
# The share of the work that goes to the hypotheses of one lemma, and then to each way of using what is known.
_FOR_A_LEMMA, _FOR_A_WAY = 0.15, 0.5
_ALLOWANCES = (range(1), range(1, 3), range(3, 10))


class GuidedSearch(ProofSearch):
    def __init__(self) -> None:
        super().__init__()
        self._known: Sequence[KnownResult] = ()
        self._failed_knowing: dict[tuple[KnownResult, ...], dict[Goal, int]] = {}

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
        ways = [self._with_needs(goal)]
        # What a user asks for often adds up to the goal, which any rewriting would hide.
        may_add_up = not goal.uses_law and all(known.is_asked_for for known in self._known)
        # Among means a search without the facts is long, and a hint that stands as it is was written to be used.
        is_hinted = goal.term.uses_law and any(isinstance(own, ProvedHint) and not own.unknowns for own in self._known)
        if may_add_up or is_hinted:
            plan, rest = self._with_facts(goal, work)
            with METER.trying(work * (_FOR_A_WAY if is_hinted else _FOR_A_LEMMA)):
                if (rest.is_evident or self.solve(rest, 0)) and self.adopt(goal, plan):
                    return True
        for allowances in _ALLOWANCES:
            for plan, rest in ways:
                with METER.trying(work * _FOR_A_WAY if len(ways) > 1 else work):
                    if any(self.solve(rest, allowance) for allowance in allowances) and self.adopt(goal, plan):
                        return True
            if allowances is _ALLOWANCES[0] and (enriched := self._with_facts(goal, work))[1] != ways[0][1]:
                ways.insert(0, enriched)
                with METER.trying(work * _FOR_A_WAY):
                    if self.solve(enriched[1], 0) and self.adopt(goal, enriched[0]):
                        return True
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
            with suppress(Rejected), METER.trying(work * _FOR_A_LEMMA):
                for values, site, *_ in instances(known, goal.context, goal.term):
                    if (
                        site not in sites
                        and (site or not sites)
                        and (rest := self._supplied(plan, goal, known, values))
                    ):
                        goal = rest
                        sites.add(site)
        return plan, goal

    def _supplied(self, plan: Plan, goal: Goal, known: KnownResult, values: Values) -> Goal | None:
        """The goal with that fact, if its hypotheses can be shown."""
        steps = Plan()
        try:
            rest = known.supply(steps, goal, values)
        except Rejected:
            return None
        if not all(self._is_easy(left) for left in steps.unfolded(goal)[1] if left != rest):
            return None
        plan.extend(steps)
        return rest

    def _moves(self, goal: Goal, allowance: int) -> Iterator[tuple[str, Move]]:
        """These come first, since a method that rewrites a goal for good may hide what a lemma would match."""
        own: list[Move] = []
        for known in self._known:
            with suppress(Rejected, ArithmeticError, ValueError):
                own += applying.moves(goal, known)
        for move in sorted(own, key=lambda move: move.cost):
            if move.cost <= allowance and move.once not in self._under_way:
                yield _NAME, move
        yield from super()._moves(goal, allowance)

"""The wording of the rules about conditions on all reals, and about gradients."""

from __future__ import annotations

from abc import ABC, abstractmethod

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment, symbols_in
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.terms import Term
from lemmata.checks.output.notation import formula, relation
from lemmata.checks.output.points import Point, Shown, Words, listed
from lemmata.numerics.formulas.tree import Node


def has_functions(term: Term) -> bool:
    return any(kind == "call" for _, kind, _ in symbols_in(term))


def _points(points: list[Term]) -> Words:
    return listed([[Shown(formula(point), "a long point")] for point in points])


def _learnt(step: Step, rest: Goal) -> Words:
    before = step.goal.context.facts
    new = [fact for fact in rest.context.facts.items() if before.get(fact[0]) != fact[1] and fact[0].height]
    new = [(min(term, simplified(step.goal.context, term), key=lambda own: own.size), signs) for term, signs in new]
    return listed([[Shown(relation(*fact), "a long relation")] for fact in new]) or ["what is needed"]


class FunctionWording(ABC):
    """A part of the `Teller`, whose methods are named after rules."""

    steps: dict[Goal, Step]
    told: set[Goal]

    @abstractmethod
    def reasons(self, goal: Goal, as_written: Node | None = None) -> list[Point]: ...

    @abstractmethod
    def claimed(self, words: Words, goal: Goal) -> Point: ...

    @abstractmethod
    def _stated(self, goal: Goal) -> Words: ...

    def _arbitrary(self, step: Step, each: Goal) -> list[Point]:
        names = [step.arguments["name"]]
        while each in self.steps and self.steps[each].rule == "arbitrary":
            names.append(self.steps[each].arguments["name"])
            each = premises(self.steps[each]).main[0]
        return [Point(["Take any ", *listed([[name] for name in names]), "."]), *self.reasons(each)]

    def _witness(self, step: Step, rest: Goal) -> list[Point]:
        return [Point([f"By hypothesis there is such a point. Call it {step.arguments['name']}."]), *self.reasons(rest)]

    def _instantiate(self, step: Step, rest: Goal) -> list[Point]:
        words: Words = ["At ", *_points(step.arguments["at"]), ", a hypothesis gives ", *_learnt(step, rest), "."]
        return [Point(words), *self.reasons(rest)]

    def _entrywise(self, step: Step, each: Goal) -> list[Point]:
        return self.reasons(each)

    def _recall(self, step: Step, general: Goal, rest: Goal) -> list[Point]:
        at = step.arguments["at"]
        for key, value in at.items():
            if key.op == "call":
                words: Words = ["Let ", formula(key), " = ", Shown(formula(value), "the least slope"), "."]
                line = " By the chords on either side, that is the slope of a supporting line."
                return [Point([*words, line * (value.op == "infimum")]), *self.reasons(general)]
        own = self._stated(general._replace(term=Assignment(at)(general.term)))
        if general in self.told:
            return [Point(["Likewise, ", *own, "."]), *self.reasons(rest)]
        first = self.claimed(["In general, " if at else "First, ", *self._stated(general)], general)
        return [first, *[Point(["So ", *own, "."])] * bool(at), *self.reasons(rest)]

    def _mean_value(self, step: Step, rest: Goal) -> list[Point]:
        words: Words = ["By the mean value theorem, for some ", formula(step.arguments["t"]), " in (0, 1), "]
        return [Point([*words, *_learnt(step, rest), "."]), *self.reasons(rest)]

    def _tangent(self, step: Step, near: Goal, rest: Goal) -> list[Point]:
        words: Words = ["Divide by ", formula(step.arguments["t"]), ", and let it tend to 0, in ", *self._stated(near)]
        return [self.claimed(words, near), *self.reasons(rest)]

    def _added_up(self, step: Step, *parts: Goal) -> list[Point] | None:
        """If it adds multiples of facts about functions and of squares. What is 0 by linearity goes without saying."""
        facts = [fact for fact in step.goal.context.facts if fact.height]
        used = [part for part in parts if any(_is_multiple(part.term, fact) for fact in facts)]
        rest = [part for part in parts if part not in used and part.signs != sg.NULL]
        if not used or not all(self._is_plain(part) for part in (*used, *rest)):
            return None
        if len(used) == 1 and not rest:
            return []
        how = "Add up multiples of these" if len(used) > 1 else "Take a multiple of this"
        return [Point([how, ". What is left is a sum of squares and other terms of one sign." if rest else "."])]

    def _is_plain(self, part: Goal) -> bool:
        """Evident, apart from the sign of a weight."""
        step = self.steps.get(part)
        return not step or (step.rule == "product" and all(own.is_evident for own in premises(step).main[1:]))


def _is_multiple(term: Term, fact: Term) -> bool:
    bases = [base for base, power in terms.factors(term)[1] if power == 1]
    return any(terms.primitive(own)[1] is fact for own in (term, *bases))

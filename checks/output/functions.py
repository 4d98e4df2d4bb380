"""The wording of the rules about conditions on all reals, and about gradients."""

from __future__ import annotations

from abc import ABC, abstractmethod

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment, symbols_in
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.terms import ONE, Term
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
        where, weights, squares = step.goal.context, list[Term](), 0
        for part in parts:
            own = self.steps.get(part)
            fact = next((fact for fact in where.facts if _is_multiple(part.term, fact)), None)
            if fact and fact.height:
                weights.append(factored(part.term / fact))
            elif part.signs != sg.NULL and (part.is_evident or (own and own.rule == "product")):
                squares += 1
            elif part.signs != sg.NULL:
                return None
        if not weights:
            return None
        sizes = [-weight if where.shows(weight, sg.NONPOSITIVE) else weight for weight in weights]
        times = [] if {*sizes} == {ONE} else [", with the weights ", *_points(sizes)]
        left = "What is left has the right sign, by completing squares." if squares else "Nothing is left."
        return [Point(["Add these up" if len(weights) > 1 else "Use this", *times, f". {left}"])]


def _is_multiple(term: Term, fact: Term) -> bool:
    return terms.primitive(term)[1] is fact or (fact, 1) in terms.factors(term)[1]

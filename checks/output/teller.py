"""The wording of each rule about numbers, sums and limits."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment
from lemmata.checks.kernel.certificate import Proof
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.output import entropies, vector_bounds
from lemmata.checks.output.calculus import CalculusWording
from lemmata.checks.output.functions import FunctionWording, has_functions
from lemmata.checks.output.notation import formula, relation
from lemmata.checks.output.points import Point, Shown, Words, fits, is_algebra
from lemmata.numerics.formulas.tree import Node, Relation

_SIGN_WORDS = ("impossible", "negative", "zero", "at most 0", "positive", "not zero", "at least 0", "defined")


def _needs_introducing(x: Term, value: Term) -> bool:
    """p_i for p[i] speaks for itself."""
    if "entry" in value.op:
        return any(index.args for index in value.args) or not x.data[0].startswith(f"{value.data[0]}_")
    return value.op != "argmax" and value.data != x.data


def meanings(names: dict[Term, Term]) -> Words:
    equations: list[Words] = [
        [", ", formula(x), " = ", Shown(formula(value), "a long term")] for x, value in names.items()
    ]
    return [word for equation in equations for word in equation][1:]


def _without_algebra(point: Point) -> Point:
    """For a sentence that already shows its term in normal form."""
    return Point([*point.words[:-1], "."]) if is_algebra(point.reasons) else point


class Teller(CalculusWording, FunctionWording):
    """A method that is named after a rule words that rule's steps. Any other step is passed over."""

    # What a sentence calls the term whose sign is to be shown.
    subject = "It"

    def __init__(self, proof: Proof) -> None:
        self.steps = {step.goal: step for step in proof.steps}
        self.told: set[Goal] = set()

    def reasons(self, goal: Goal, as_written: Node | None = None) -> list[Point]:
        """Nothing, for a goal that is evident."""
        step = self.steps.get(goal)
        if step is None or goal.is_evident:
            return []
        if goal in self.told:
            return [Point(["As above."])]
        self.told.add(goal)
        if account := entropies.account(step, self.steps, as_written):
            return self._retold(account)
        if folded := vector_bounds.account(step, self.steps):
            return [*folded[0], *(self.reasons(folded[1]) if folded[1] else ())]
        tell: Callable[..., list[Point]] = getattr(self, f"_{step.rule}", self._passed_over)
        main = () if step.rule in ("z3", "subdivide") else premises(step).main
        return tell(step, *main)

    def _retold(self, account: Sequence[entropies.Sentence | Goal]) -> list[Point]:
        points: list[Point] = []
        for own in account:
            points += self.reasons(own) if isinstance(own, Goal) else [Point([*own.words], self._retold(own.support))]
        return points

    def claimed(self, words: Words, goal: Goal) -> Point:
        reasons = self.reasons(goal)
        return Point([*words, ":" if reasons else "."], reasons)

    def _stated(self, goal: Goal) -> Words:
        return [Shown(relation(goal.term, goal.signs), "a long inequality")]

    def _passed_over(self, step: Step, *main: Goal) -> list[Point]:
        return self.reasons(main[-1]) if main else []

    def _split(self, step: Step, *main: Goal) -> list[Point]:
        on, signs = step.arguments["on"], step.arguments["signs"]
        possible = step.goal.context.signs(on)
        cases = [(case & possible, goal) for case, goal in zip((signs, sg.other(signs)), main) if case & possible]
        edges = [case for case, _ in cases if case == sg.NULL and not terms.is_truth(on)]
        if len(cases) == 2 and edges:
            inner = next(goal for case, goal in cases if case != sg.NULL)
            points = self.reasons(inner)
            edge = self.claimed(
                ["The case ", Shown(relation(on, sg.NULL), "of equality"), " is settled apart"], main[main[0] is inner]
            )
            return [*points, Point([*edge.words[:-1], "."])] if points else [edge]
        points = [self.claimed(["For ", Shown(relation(on, case), "one case")], goal) for case, goal in cases]
        for point in points:
            point.words[-1:] = [", it is evident."] if not point.reasons else [":"]
        return points if len(points) > 1 else [reason for point in points for reason in point.reasons]

    def _have(self, step: Step, fact: Goal, rest: Goal) -> list[Point]:
        first, then = self.reasons(fact), self.reasons(rest)
        if not then:
            return (
                first
                if fact.term is step.goal.term or step.goal.term.op == "cases"
                else [Point(["It suffices that ", *self._stated(fact), ":" if first else "."], first)]
            )
        return (
            [Point(["First, ", *self._stated(fact), ":"], first), *then]
            if sum(point.size for point in first) > 1
            else then
        )

    def _contradiction(self, step: Step, denial: Goal) -> list[Point]:
        return [self.claimed(["That cannot be, since the other hypotheses give ", *self._stated(denial)], denial)]

    def _replace(self, step: Step, equation: Goal, rest: Goal) -> list[Point]:
        old, new = step.arguments["old"], step.arguments["new"]
        if not old.height or old.op == "vector":
            return self.reasons(rest)
        words = [Shown(Relation((formula(old), formula(new)), ("==",)), "one sum is a combination of the others")]
        rule = self.steps[equation].rule if equation in self.steps else ""
        is_linear = old.op == "total" and rule not in ("have", "instance", "induction")
        return [Point(["By linearity, " if is_linear else "We have ", *words, "."]), *self.reasons(rest)]

    def _instance(self, step: Step, general: Goal) -> list[Point]:
        named = {x: value for x, value in step.arguments["values"].items() if _needs_introducing(x, value)}
        reasons = self.reasons(general)
        if not named or (not reasons and any(value.height for value in named.values())):
            return reasons
        return [Point(["With ", *meanings(named), ", this is ", *self._stated(general), "."], names=named), *reasons]

    def _cite(self, step: Step, rest: Goal) -> list[Point]:
        lemma = step.arguments["lemma"]
        general = lemma.conclusions[step.arguments["link"]]
        instance = general._replace(term=Assignment(step.arguments["at"])(general.term))
        return [Point([f"By {lemma.name}: ", *self._stated(instance), "."]), *self.reasons(rest)]

    def _product(self, step: Step, *factors: Goal) -> list[Point]:
        doubtful = [goal for goal in factors if not goal.is_evident]
        if len(doubtful) > 1:
            return [Point(["Factor it:"], [self.claimed(self._stated(goal), goal) for goal in doubtful])]
        if doubtful:
            return self.reasons(doubtful[0])
        whole = terms.multiplied(step.arguments["factors"])
        if whole is ZERO:
            return [Point(["Everything cancels, by algebra."], is_algebra=True)]
        sign = f", which is {_SIGN_WORDS[step.goal.signs]}."
        return [Point([f"{self.subject} equals ", Shown(formula(whole), "a product"), sign], is_algebra=True)]

    def _addition(self, step: Step, *parts: Goal) -> list[Point]:
        if has_functions(step.goal.term) and (added := self._added_up(step, *parts)) is not None:
            return added
        doubtful = [goal for goal in parts if not goal.is_evident]
        if len(doubtful) < 2:
            return self.reasons(doubtful[0]) if doubtful else [Point(["It is a sum of parts of one sign."])]
        summed = [goal for goal in doubtful if self.steps[goal].rule == "termwise"]
        others = [self.claimed(self._stated(goal), goal) for goal in doubtful if goal not in summed]
        return [
            *[point for goal in summed for point in self.reasons(goal)],
            Point(["It remains to add up:" if summed else "Add up:"], others),
        ]

    def _compare(self, step: Step, changed: Goal) -> list[Point]:
        how = {
            "log": "Take logarithms of",
            "exp": "Exponentiate",
            "power": "Square" if step.arguments["power"] == 2 else "Take a power of",
        }
        sides = Relation(
            (formula(step.arguments["left"]), formula(step.arguments["right"])), (sg.RELATIONS[step.goal.signs],)
        )
        return [
            Point([f"{how[step.arguments['through']]} both sides of ", Shown(sides, "the inequality"), "."]),
            *self.reasons(changed),
        ]

    def _sturm(self, step: Step) -> list[Point]:
        return [
            Point(
                [
                    Shown(formula(step.goal.term), "The polynomial"),
                    " has no root there, by Sturm's theorem, and is positive.",
                ]
            )
        ]

    def _z3(self, step: Step) -> list[Point]:
        return [Point(["Z3 decides ", *self._stated(step.goal), ", as a question of real algebra."])]

    def _subdivide(self, step: Step) -> list[Point]:
        cells = step.arguments["cuts"].count(".")
        where = f" on each of {cells:,} cells" if cells > 1 else ""
        return [Point(["Ball arithmetic shows ", *self._stated(step.goal), f"{where}."])]

    def _at_end(self, step: Step, name: str, goal: Goal) -> Point:
        x, end = step.arguments["x"], formula(step.arguments[name])
        if name in step.arguments["closed"]:
            place: Words = ["At ", Relation((formula(x), end), ("==",)), " it is "]
        else:
            place = ["As ", formula(x), " tends to ", end, " it tends to "]
        if goal.term.op == "number" and goal.term is not ZERO and name not in step.arguments["closed"]:
            return Point([*place, "a positive value or to infinity."])
        value = normal(goal.context, goal.term)
        if value.op == "number":
            return Point([*place, formula(value), "."])
        shown = Shown(formula(min(value, goal.term, key=lambda term: term.size)), "a value")
        point = self.claimed([*place, shown, f", which is {_SIGN_WORDS[goal.signs]}"], goal)
        return _without_algebra(point) if value.size <= goal.term.size else point

    def _derivative(self, words: Words, goal: Goal, signs: int, which: str) -> Point:
        rate = normal(goal.context, goal.term * (-1 if goal.signs != signs else 1))
        words = [*words, f", since its {which}"]
        if fits(formula(rate)):
            words += [" ", formula(rate)]
        return _without_algebra(self.claimed([*words, f" is {_SIGN_WORDS[signs]}"], goal))

    def _function(self, step: Step) -> Shown:
        return Shown(formula(step.goal.term), "The difference")

    def _monotone(self, step: Step, slope: Goal, start: Goal) -> list[Point]:
        signs = step.arguments["slope"]
        course = "is constant" if signs == sg.NULL else "rises" if signs & sg.POSITIVE else "falls"
        words: Words = [self._function(step), f" {course} in ", formula(step.arguments["x"])]
        return [self._derivative(words, slope, signs, "derivative"), self._at_end(step, step.arguments["start"], start)]

    def _concave(self, step: Step, bend: Goal, low: Goal, high: Goal) -> list[Point]:
        words: Words = [
            self._function(step),
            f" is {'linear' if bend.term is ZERO else 'concave'} in ",
            formula(step.arguments["x"]),
        ]
        first = (
            Point([*words, "."])
            if bend.term is ZERO
            else self._derivative(words, bend, sg.opposite(bend.signs), "second derivative")
        )
        return [first, self._at_end(step, "low", low), self._at_end(step, "high", high)]

    def _critical(self, step: Step, stationary: Goal, low: Goal, high: Goal) -> list[Point]:
        words: Words = [
            self._function(step),
            f" is {_SIGN_WORDS[step.goal.signs]} where its derivative in ",
            formula(step.arguments["x"]),
            " vanishes",
        ]
        return [self.claimed(words, stationary), self._at_end(step, "low", low), self._at_end(step, "high", high)]

    def _descent(self, step: Step, fall: Goal, far: Goal) -> list[Point]:
        x = formula(step.arguments["x"])
        last = self.claimed(["As ", x, " grows, its limit is at least 0"], far)
        return [self.claimed([self._function(step), " falls when 1 is added to ", x], fall), last]

    def _approach(self, step: Step, near: Goal, rest: Goal) -> list[Point]:
        return [
            self.claimed(["Let ", formula(step.arguments["x"]), " tend to 0 in ", *self._stated(near)], near),
            *self.reasons(rest),
        ]

    def _exception(self, step: Step, rest: Goal) -> list[Point]:
        return [Point(["Take an index at which it fails."]), *self.reasons(rest)]

    def _termwise(self, step: Step, each: Goal) -> list[Point]:
        places = [word for index in step.arguments["apart"] for word in (" and ", formula(index))]
        reasons = self.reasons(each)
        if reasons and any(value.height for value in reasons[0].names.values()):
            naming, *reasons = reasons
            names, inequality = naming.names, naming.words[-2]
        else:
            sums = [part for part in terms.subterms(each.term) if part.op == "total"]
            names = {terms.variable(f"S{place or ''}"): total for place, total in enumerate(sums)}
            term = terms.substitute(each.term, {total: name for name, total in names.items()})
            (inequality,) = self._stated(each._replace(term=term))
        words: Words = ["Sum ", inequality, " over the indices"]
        if places:
            words += [" other than ", *places[1:]]
        if names:
            words += [", where ", *meanings(names)]
        return [Point([*words, ":" if reasons else "."], reasons)]

    def _inverse(self, step: Step, rest: Goal) -> list[Point]:
        inverse = Shown(formula(step.arguments["of"]), "the inverse")
        return [Point(["Use that ", inverse, " times its matrix is the identity."]), *self.reasons(rest)]

    def _regular(self, step: Step, rest: Goal) -> list[Point]:
        name = step.arguments["name"]
        return [self.claimed([f"The determinant is not 0, since only {name} = 0 is taken to 0"], rest)]

    def _gram(self, step: Step, rest: Goal) -> list[Point]:
        matrix, name = Shown(formula(step.arguments["matrix"]), "the matrix"), step.arguments["name"]
        return [Point(["Write ", matrix, f" as transpose({name}) @ {name}."]), *self.reasons(rest)]

    def _swap(self, step: Step, rest: Goal) -> list[Point]:
        return [Point(["Swap the two sums in ", self._sum(step), "."]), *self.reasons(rest)]

    def _shift(self, step: Step, rest: Goal) -> list[Point]:
        how = "Reverse the order of " if step.arguments["backwards"] else "Shift the index of "
        return [Point([how, self._sum(step), "."]), *self.reasons(rest)]

    def _cut(self, step: Step, rest: Goal) -> list[Point]:
        words: Words = ["Cut ", self._sum(step), " after the index ", formula(step.arguments["after"]), "."]
        return [Point(words), *self.reasons(rest)]

    def _sum(self, step: Step) -> Shown:
        return Shown(formula(step.arguments["total"]), "a long sum")

    def _induction(self, step: Step, first: Goal, later: Goal) -> list[Point]:
        n, start = formula(step.arguments["n"]), formula(step.arguments["start"])
        opening = Point(["Use induction on ", n, " from ", start, "."])
        return [
            opening,
            self.claimed(["It holds at the start"], first),
            self.claimed(["It passes from ", n, " - 1 to ", n], later),
        ]

    def _bounded(self, step: Step, each: Goal) -> list[Point]:
        return []

    def _calculate(self, step: Step) -> list[Point]:
        places = [word for x in sorted(step.goal.term.free, key=terms.by_key) for word in (" and ", formula(x))]
        where: Words = [" at each value of ", *places[1:]] if places else []
        return [Point(["Direct calculation shows ", *self._stated(step.goal), *where, "."])]

    def _crossing(self, step: Step, slope: Goal, below: Goal, above: Goal) -> list[Point]:
        course = "rises" if step.arguments["rising"] else "falls"
        once = self.claimed([f"There is at most one solution, since the function {course} through each zero"], slope)
        return [once, Point(["There is one, since it takes both signs."])]

    def _solution(self, step: Step, rest: Goal) -> list[Point]:
        return [Point(["The root lies in its interval, and solves its equation."]), *self.reasons(rest)]

    def _infimum_above(self, step: Step, each: Goal, *ends: Goal) -> list[Point]:
        return [self.claimed(["The infimum is no lower, since everywhere ", *self._stated(each)], each)]

    def _infimum_below(self, step: Step, there: Goal) -> list[Point]:
        return [
            self.claimed(
                ["The infimum is no higher, as the point ", Shown(formula(step.arguments["at"]), "chosen"), " shows"],
                there,
            )
        ]

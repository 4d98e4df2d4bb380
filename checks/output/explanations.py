"""A proof in a few lines of ordinary mathematics. Bookkeeping steps are passed over, and deep ones are counted."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment
from lemmata.checks.kernel.certificate import Proof
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.output import entropies
from lemmata.checks.output.notation import formula, relation
from lemmata.checks.results import plural
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node, Relation, conjuncts

Words = list[str | Node]
_MOST_LINES = 16
_LONGEST_FORMULA = 130
_SIGN_WORDS = ("impossible", "negative", "zero", "at most 0", "positive", "not zero", "at least 0", "defined")


class Line(NamedTuple):
    depth: int
    words: Words

    @property
    def text(self) -> str:
        return "  " * self.depth + "".join(word if isinstance(word, str) else to_text(word) for word in self.words)


@dataclass
class _Point:
    """A sentence, and those that support it."""

    words: Words
    reasons: list[_Point] = field(default_factory=list)
    # The variables that the sentence introduces.
    names: dict[Term, Term] = field(default_factory=dict)

    @property
    def size(self) -> int:
        return 1 + sum(reason.size for reason in self.reasons)


def argument(proof: Proof) -> list[Line]:
    teller = _Teller(proof)
    statement = proof.obligations.statement
    assert statement.formula
    links = conjuncts(statement.formula)
    points = []
    for link, step in zip(links, statement.steps):
        reasons = teller.reasons(proof.obligations.goals(step)[-1], link)
        reasons = reasons or [_Point(["It follows from the signs of its parts."])]
        points += [_Point(["Step ", link, ":"], reasons)] if len(links) > 1 else reasons
    deepest = 0
    while sum(1 for _ in _lines(points, 0, deepest + 1)) <= _MOST_LINES and deepest < 12:
        deepest += 1
    return list(_lines(points, 0, max(deepest, 1)))


def explained(proof: Proof) -> list[str]:
    return [line.text for line in argument(proof)]


def _lines(points: Sequence[_Point], depth: int, deepest: int) -> Iterator[Line]:
    for point in points:
        hidden = point.size - 1 if depth == deepest else 0
        if hidden:
            yield Line(depth, [*point.words, f" [{hidden} more {plural('step', hidden)}]"])
        else:
            yield Line(depth, point.words)
            yield from _lines(point.reasons, depth + 1, deepest)


def _shown(node: Node, otherwise: str) -> str | Node:
    return node if len(text := to_text(node)) <= _LONGEST_FORMULA and "…" not in text else otherwise


def _needs_introducing(value: Term) -> bool:
    """p_i for p[i] speaks for itself."""
    return any(index.args for index in value.args) if "entry" in value.op else bool(value.args) and value.op != "argmax"


def _meanings(names: dict[Term, Term]) -> Words:
    equations = [[", ", formula(x), " = ", _shown(formula(value), "a long term")] for x, value in names.items()]
    return [word for equation in equations for word in equation][1:]


def _without_algebra(point: _Point) -> _Point:
    """For a sentence that already shows its term in normal form."""
    only = point.reasons[0].words[0] if len(point.reasons) == 1 else None
    return _Point([*point.words[:-1], "."]) if only in ("It equals ", "Everything cancels, by algebra.") else point


class _Teller:
    def __init__(self, proof: Proof) -> None:
        self.steps = {step.goal: step for step in proof.steps}
        self.told: set[Goal] = set()

    def reasons(self, goal: Goal, as_written: Node | None = None) -> list[_Point]:
        """Nothing, for a goal that is evident."""
        step = self.steps.get(goal)
        if step is None or goal.is_evident:
            return []
        if goal in self.told:
            return [_Point(["As above."])]
        self.told.add(goal)
        if account := entropies.account(step, self.steps, as_written):
            return self._retold(account)
        tell: Callable[..., list[_Point]] = getattr(self, f"_{step.rule}", self._passed_over)
        main = () if step.rule in ("z3", "subdivide") else premises(step).main
        return tell(step, *main)

    def _retold(self, account: Sequence[entropies.Sentence | Goal]) -> list[_Point]:
        points: list[_Point] = []
        for own in account:
            points += self.reasons(own) if isinstance(own, Goal) else [_Point(own.words, self._retold(own.support))]
        return points

    def claimed(self, words: Words, goal: Goal) -> _Point:
        reasons = self.reasons(goal)
        return _Point([*words, ":" if reasons else "."], reasons)

    def _stated(self, goal: Goal) -> Words:
        return [_shown(relation(goal.term, goal.signs), "a long inequality")]

    def _passed_over(self, step: Step, *main: Goal) -> list[_Point]:
        return self.reasons(main[-1]) if main else []

    def _split(self, step: Step, *main: Goal) -> list[_Point]:
        on, signs = step.arguments["on"], step.arguments["signs"]
        possible = step.goal.context.signs(on)
        cases = [(case & possible, goal) for case, goal in zip((signs, sg.other(signs)), main) if case & possible]
        edges = [case for case, _ in cases if case == sg.NULL and not terms.is_truth(on)]
        if len(cases) == 2 and edges:
            inner = next(goal for case, goal in cases if case != sg.NULL)
            points = self.reasons(inner)
            edge = self.claimed(
                ["The case ", _shown(relation(on, sg.NULL), "of equality"), " is settled apart"], main[main[0] is inner]
            )
            return [*points, _Point([*edge.words[:-1], "."])] if points else [edge]
        points = [self.claimed(["For ", _shown(relation(on, case), "one case")], goal) for case, goal in cases]
        for point in points:
            point.words[-1:] = [", it is evident."] if not point.reasons else [":"]
        return points if len(points) > 1 else [reason for point in points for reason in point.reasons]

    def _have(self, step: Step, fact: Goal, rest: Goal) -> list[_Point]:
        first, then = self.reasons(fact), self.reasons(rest)
        if not then:
            return (
                first
                if fact.term is step.goal.term or step.goal.term.op == "cases"
                else [_Point(["It suffices that ", *self._stated(fact), ":" if first else "."], first)]
            )
        return (
            [_Point(["First, ", *self._stated(fact), ":"], first), *then]
            if sum(point.size for point in first) > 1
            else then
        )

    def _contradiction(self, step: Step, denial: Goal) -> list[_Point]:
        return [self.claimed(["That cannot be, since the other hypotheses give ", *self._stated(denial)], denial)]

    def _replace(self, step: Step, equation: Goal, rest: Goal) -> list[_Point]:
        old, new = step.arguments["old"], step.arguments["new"]
        if not old.height:
            return self.reasons(rest)
        words = [_shown(Relation((formula(old), formula(new)), ("==",)), "one sum is a combination of the others")]
        return [_Point(["By linearity, " if old.op == "total" else "We have ", *words, "."]), *self.reasons(rest)]

    def _instance(self, step: Step, general: Goal) -> list[_Point]:
        named = {x: value for x, value in step.arguments["values"].items() if _needs_introducing(value)}
        reasons = self.reasons(general)
        if not named or (not reasons and any(value.height for value in named.values())):
            return reasons
        return [_Point(["With ", *_meanings(named), ", this is ", *self._stated(general), "."], names=named), *reasons]

    def _cite(self, step: Step, rest: Goal) -> list[_Point]:
        lemma = step.arguments["lemma"]
        general = lemma.conclusions[step.arguments["link"]]
        instance = general._replace(term=Assignment(step.arguments["at"])(general.term))
        return [_Point([f"By {lemma.name}: ", *self._stated(instance), "."]), *self.reasons(rest)]

    def _product(self, step: Step, *factors: Goal) -> list[_Point]:
        doubtful = [goal for goal in factors if not goal.is_evident]
        if len(doubtful) > 1:
            return [_Point(["Factor it:"], [self.claimed(self._stated(goal), goal) for goal in doubtful])]
        if doubtful:
            return self.reasons(doubtful[0])
        whole = terms.multiplied(step.arguments["factors"])
        if whole is ZERO:
            return [_Point(["Everything cancels, by algebra."])]
        return [
            _Point(["It equals ", _shown(formula(whole), "a product"), f", which is {_SIGN_WORDS[step.goal.signs]}."])
        ]

    def _addition(self, step: Step, *parts: Goal) -> list[_Point]:
        doubtful = [goal for goal in parts if not goal.is_evident]
        if len(doubtful) < 2:
            return self.reasons(doubtful[0]) if doubtful else [_Point(["It is a sum of parts of one sign."])]
        summed = [goal for goal in doubtful if self.steps[goal].rule == "termwise"]
        others = [self.claimed(self._stated(goal), goal) for goal in doubtful if goal not in summed]
        return [
            *[point for goal in summed for point in self.reasons(goal)],
            _Point(["It remains to add up:" if summed else "Add up:"], others),
        ]

    def _compare(self, step: Step, changed: Goal) -> list[_Point]:
        how = {
            "log": "Take logarithms of",
            "exp": "Exponentiate",
            "power": "Square" if step.arguments["power"] == 2 else "Take a power of",
        }
        sides = Relation(
            (formula(step.arguments["left"]), formula(step.arguments["right"])), (sg.RELATIONS[step.goal.signs],)
        )
        return [
            _Point([f"{how[step.arguments['through']]} both sides of ", _shown(sides, "the inequality"), "."]),
            *self.reasons(changed),
        ]

    def _sturm(self, step: Step) -> list[_Point]:
        return [
            _Point(
                [
                    _shown(formula(step.goal.term), "The polynomial"),
                    " has no root there, by Sturm's theorem, and is positive.",
                ]
            )
        ]

    def _z3(self, step: Step) -> list[_Point]:
        return [_Point(["Z3 decides ", *self._stated(step.goal), ", as a question of real algebra."])]

    def _subdivide(self, step: Step) -> list[_Point]:
        cells = step.arguments["cuts"].count(".")
        where = f" on each of {cells:,} cells" if cells > 1 else ""
        return [_Point(["Ball arithmetic shows ", *self._stated(step.goal), f"{where}."])]

    def _at_end(self, step: Step, name: str, goal: Goal) -> _Point:
        x, end = step.arguments["x"], formula(step.arguments[name])
        if name in step.arguments["closed"]:
            place: Words = ["At ", Relation((formula(x), end), ("==",)), " it is "]
        else:
            place = ["As ", formula(x), " tends to ", end, " it tends to "]
        if goal.term.op == "number" and goal.term is not ZERO and name not in step.arguments["closed"]:
            return _Point([*place, "a positive value or to infinity."])
        value = normal(goal.context, goal.term)
        if value.op == "number":
            return _Point([*place, formula(value), "."])
        shown = _shown(formula(min(value, goal.term, key=lambda term: term.size)), "a value")
        point = self.claimed([*place, shown, f", which is {_SIGN_WORDS[goal.signs]}"], goal)
        return _without_algebra(point) if value.size <= goal.term.size else point

    def _derivative(self, words: Words, goal: Goal, signs: int, which: str) -> _Point:
        rate = normal(goal.context, goal.term * (-1 if goal.signs != signs else 1))
        words = [*words, f", since its {which}"]
        if shown := _shown(formula(rate), ""):
            words += [" ", shown]
        return _without_algebra(self.claimed([*words, f" is {_SIGN_WORDS[signs]}"], goal))

    def _function(self, step: Step) -> str | Node:
        return _shown(formula(step.goal.term), "The difference")

    def _monotone(self, step: Step, slope: Goal, start: Goal) -> list[_Point]:
        signs = step.arguments["slope"]
        course = "is constant" if signs == sg.NULL else "rises" if signs & sg.POSITIVE else "falls"
        words = [self._function(step), f" {course} in ", formula(step.arguments["x"])]
        return [self._derivative(words, slope, signs, "derivative"), self._at_end(step, step.arguments["start"], start)]

    def _concave(self, step: Step, bend: Goal, low: Goal, high: Goal) -> list[_Point]:
        words = [
            self._function(step),
            f" is {'linear' if bend.term is ZERO else 'concave'} in ",
            formula(step.arguments["x"]),
        ]
        first = (
            _Point([*words, "."])
            if bend.term is ZERO
            else self._derivative(words, bend, sg.opposite(bend.signs), "second derivative")
        )
        return [first, self._at_end(step, "low", low), self._at_end(step, "high", high)]

    def _critical(self, step: Step, stationary: Goal, low: Goal, high: Goal) -> list[_Point]:
        words = [
            self._function(step),
            f" is {_SIGN_WORDS[step.goal.signs]} where its derivative in ",
            formula(step.arguments["x"]),
            " vanishes",
        ]
        return [self.claimed(words, stationary), self._at_end(step, "low", low), self._at_end(step, "high", high)]

    def _descent(self, step: Step, fall: Goal, far: Goal) -> list[_Point]:
        x = formula(step.arguments["x"])
        last = self.claimed(["As ", x, " grows, its limit is at least 0"], far)
        return [self.claimed([self._function(step), " falls when 1 is added to ", x], fall), last]

    def _approach(self, step: Step, near: Goal, rest: Goal) -> list[_Point]:
        return [
            self.claimed(["Let ", formula(step.arguments["x"]), " tend to 0 in ", *self._stated(near)], near),
            *self.reasons(rest),
        ]

    def _exception(self, step: Step, rest: Goal) -> list[_Point]:
        return [_Point(["Take an index at which it fails."]), *self.reasons(rest)]

    def _termwise(self, step: Step, each: Goal) -> list[_Point]:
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
            words += [", where ", *_meanings(names)]
        return [_Point([*words, ":" if reasons else "."], reasons)]

    def _induction(self, step: Step, first: Goal, later: Goal) -> list[_Point]:
        n, start = formula(step.arguments["n"]), formula(step.arguments["start"])
        opening = _Point(["Use induction on ", n, " from ", start, "."])
        return [
            opening,
            self.claimed(["It holds at the start"], first),
            self.claimed(["It passes from ", n, " - 1 to ", n], later),
        ]

    def _bounded(self, step: Step, each: Goal) -> list[_Point]:
        return []

    def _infimum_above(self, step: Step, each: Goal, *ends: Goal) -> list[_Point]:
        return [self.claimed(["The infimum is no lower, since everywhere ", *self._stated(each)], each)]

    def _infimum_below(self, step: Step, there: Goal) -> list[_Point]:
        return [
            self.claimed(
                ["The infimum is no higher, as the point ", _shown(formula(step.arguments["at"]), "chosen"), " shows"],
                there,
            )
        ]

"""The wording of proofs about means. The steps that show a mean to be finite are left out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment
from lemmata.checks.kernel.certificate import Proof
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.outcomes import mean
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.rules.independence import relabelled
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.output.notation import formula, is_finiteness, relation
from lemmata.checks.output.points import Point, Shown, Words, is_algebra, listed
from lemmata.checks.output.teller import Teller, meanings
from lemmata.numerics.formulas.tree import Index, Name, Node, Relation, substitute

_LINEAR = {"average", "termwise", "name", "instance", "replace", "product", "simplify", "peel", "have", "specialise"}
_IN_EACH_CASE = "It is evident in each case of whether "
_FIRST, _NEXT, _WE_HAVE, _WITH, _THIS_IS = "First, ", "Next, ", "We have ", "With ", ", this is "


class MeanTeller(Teller):
    """What holds at one outcome is stated and then proved. What follows from it for the means comes after."""

    subject = "The difference"

    def __init__(self, proof: Proof) -> None:
        super().__init__(proof)
        # The means that stand as numbers in an inequality at one outcome.
        self.constants: set[Node] = set()
        self._lemmas: list[Goal] = []

    def reasons(self, goal: Goal, as_written: Node | None = None) -> list[Point]:
        if _without_finiteness(goal).term is ONE:
            return []
        if goal in self.told and self._is_linear(goal):
            return [self._by_linearity(goal)]
        return super().reasons(goal, as_written)

    def claimed(self, words: Words, goal: Goal) -> Point:
        point = super().claimed(words, goal)
        is_outline = any(reason.shows or reason.is_outline for reason in point.reasons)
        return replace(point, reasons=briefly(point.reasons, goal), is_outline=is_outline)

    def _stated(self, goal: Goal) -> Words:
        return [Shown(_statement(goal), "a long inequality" if goal.signs != sg.NULL else "a long equation")]

    def _established(self, goal: Goal, opening: str = _WE_HAVE, is_headed: bool = False) -> list[Point]:
        """Sentences that state a goal: its reasons, if they are few and end in it, or else a heading above them."""
        reasons = [self._by_linearity(goal)] if self._is_linear(goal) else self.reasons(goal)
        is_short = len(reasons) <= 2 or sum(reason.size for reason in reasons) <= 3
        if reasons and is_short and not is_headed and _is_same(reasons[-1].shows, goal):
            return reasons
        if is_algebra(reasons) and len(reasons[0].words) == 1:
            return []
        words = [opening, *self._stated(goal), ":" if reasons else "."]
        return [Point(words, briefly(reasons, goal), is_outline=True, shows=goal)]

    def _leaves(self, goal: Goal) -> Iterator[Step | Goal]:
        """The steps that carry the argument for a goal, and the evident goals at which it ends."""
        seen, pending = {goal}, [goal]
        while pending:
            own = pending.pop()
            step = None if own.is_evident else self.steps.get(own)
            yield step or own
            below = premises(step).main if step and step.rule not in ("z3", "subdivide") else ()
            pending += [each for each in below if each not in seen and _without_finiteness(each).term is not ONE]
            seen.update(below)

    def _is_linear(self, goal: Goal) -> bool:
        """Whether it is an equation that rests on no hypothesis, but only on algebra and on linearity."""
        if goal.signs != sg.NULL or not goal.term.uses_law:
            return False
        return all(own.rule in _LINEAR if isinstance(own, Step) else own.term is ZERO for own in self._leaves(goal))

    def _by_linearity(self, goal: Goal) -> Point:
        return Point([self._kind_of_linearity(goal), *self._stated(goal), "."], shows=goal)

    def _kind_of_linearity(self, goal: Goal) -> str:
        steps = [own for own in self._leaves(goal) if isinstance(own, Step)]
        if any(own.rule == "average" and own.arguments["known"].args for own in steps):
            return "Taking out what is known, "
        return "Splitting off the last term, " if any(own.rule == "peel" for own in steps) else "By linearity, "

    def _average(self, step: Step, inner: Goal) -> list[Point]:
        if self._is_linear(step.goal):
            return [self._by_linearity(step.goal)]
        known = step.arguments["known"]
        taking: Words = ["Take expectations"]
        if known.args:
            taking += [" given ", *listed([[formula(part)] for part in known.args])]
        facts, inner = self._facts_about_means(inner)
        if inner.is_evident:
            reasons, taking = [], [*taking, " in ", *self._stated(inner)]
        elif not (reasons := self._at_an_outcome(inner)):
            return [*facts, Point(["By linearity, ", *self._stated(step.goal), "."], shows=step.goal)]
        words: Words = [*taking, ": ", *self._stated(step.goal), "."]
        return [*facts, *reasons, Point(words, shows=step.goal, briefly=[*taking, "."])]

    def _facts_about_means(self, inner: Goal) -> tuple[list[Point], Goal]:
        """Those that a goal at one outcome starts with, which read better before it; and the goal with them."""
        points: list[Point] = []
        while not inner.is_evident and (step := self.steps[inner]).rule == "have":
            fact, rest = premises(step).main
            if fact.term.is_random or not fact.term.uses_law:
                break
            points += [] if self._goes_without_saying(fact) else self._lemma(fact, _WE_HAVE)
            inner = rest
        return points, inner

    def _at_an_outcome(self, inner: Goal) -> list[Point]:
        """Nothing, for an identity."""
        means = [part for part in terms.subterms(inner.term) if part.op == "mean"]
        steps = [own for own in self._leaves(inner) if isinstance(own, Step)]
        is_sure = any(part.is_random for part in means) or any(own.rule == "null" for own in steps)
        is_last = not any(own.rule in ("average", "tower") and own.goal.term is inner.term for own in steps)
        points = self._established(inner, "Almost surely, " if is_sure else "At every outcome, ", is_headed=is_last)
        if points and is_last and inner.signs != sg.NULL:
            self.constants.update(map(formula, means))
            points[0].words[1] = Shown(_statement_of_event(inner), "a long inequality")
        return points

    def _tower(self, step: Step, rest: Goal) -> list[Point]:
        body, outer, inner = [step.arguments[name] for name in ("body", "outer", "inner")]
        return self._equated(step, "By the tower property, ", mean(body, outer), mean(mean(body, inner), outer), rest)

    def _forget(self, step: Step, rest: Goal) -> list[Point]:
        body, more, less = [step.arguments[name] for name in ("body", "more", "less")]
        return self._equated(step, "By independence, ", mean(body, more), mean(body, less), rest)

    def _relabel(self, step: Step, rest: Goal) -> list[Point]:
        body, known = step.arguments["body"], step.arguments["hypothesis"].args[0]
        moved = relabelled(step.goal.context, body, known, step.arguments["moves"])
        return self._equated(step, "As the variables are i.i.d., ", mean(body, known), mean(moved, known), rest)

    def _equated(self, step: Step, why: str, old: Term, new: Term, rest: Goal) -> list[Point]:
        equation = Goal(step.goal.context, old - new, sg.NULL)
        if equation.is_evident:
            return self.reasons(rest)
        return [Point([why, _equation(old, new), "."], shows=equation), *self.reasons(rest)]

    def _null(self, step: Step, rest: Goal) -> list[Point]:
        body = step.arguments["body"]
        whole = mean(body, step.arguments["known"])
        if not step.goal.context.shows(whole, sg.NULL) and not _divides_by(step.goal.term, whole):
            return self.reasons(rest)
        vanishing = [_equation(term, ZERO) for term in (body, whole)]
        return [Point(["Almost surely ", vanishing[0], " wherever ", vanishing[1], "."]), *self.reasons(rest)]

    def _cite(self, step: Step, rest: Goal) -> list[Point]:
        first, *others = super()._cite(step, rest)
        general = step.arguments["lemma"].conclusions[step.arguments["link"]]
        return [replace(first, shows=general._replace(term=Assignment(step.arguments["at"])(general.term))), *others]

    def _name(self, step: Step, rest: Goal) -> list[Point]:
        return _with_values(self.reasons(rest), step.arguments["meanings"])

    def _always(self, step: Step, fact: Goal, rest: Goal) -> list[Point]:
        return self._have(step, fact, rest)

    def _have(self, step: Step, fact: Goal, rest: Goal) -> list[Point]:
        if fact.is_evident or _without_finiteness(fact).term is ONE:
            return self.reasons(rest)
        if rest.is_evident:
            return self.reasons(fact) if _is_same(fact, step.goal) else self._lemma(fact, _WE_HAVE)
        if self._goes_without_saying(fact):
            return self.reasons(rest)
        if not fact.term.uses_law:
            return super()._have(step, fact, rest)
        first, then = self._lemma(fact, _FIRST), self.reasons(rest)
        if first:
            then = [replace(own, words=[_NEXT, *own.words[1:]]) if own.words[0] == _FIRST else own for own in then]
        return [*first, *then]

    def _lemma(self, fact: Goal, opening: str) -> list[Point]:
        self._lemmas.append(fact)
        if fact.term.op == "cases" and (step := self.steps[fact]).rule == "instance":
            return self.reasons(step.goal)
        return self._established(fact, opening)

    def _goes_without_saying(self, fact: Goal) -> bool:
        if fact.is_evident or _without_finiteness(fact).term is ONE or self._is_inherited(fact):
            return True
        return any(_is_same(own, fact) and own.signs == fact.signs and _holds_in(own, fact) for own in self._lemmas)

    def _is_inherited(self, fact: Goal) -> bool:
        """That a mean is within the range of its body goes without saying."""
        steps = [own for own in self._leaves(fact) if isinstance(own, Step)]
        averages = [own.goal.term for own in steps if own.rule == "average"]
        is_plain = all(own.rule in ("every", "average", "specialise", "instance", "name") for own in steps)
        return is_plain and len(averages) == 1 and sum(part.op == "mean" for part in terms.subterms(averages[0])) == 1

    def _replace(self, step: Step, equation: Goal, rest: Goal) -> list[Point]:
        old, new = step.arguments["old"], step.arguments["new"]
        if not old.uses_law:
            return super()._replace(step, equation, rest)
        if equation.is_evident:
            return self.reasons(rest)
        if self._is_linear(equation):
            points, rest = self._linear_run(step)
        elif (points := self._established(equation)) and points[-1].words[0] == _WE_HAVE:
            points[-1].words[1] = _equation(old, new)
        then = self.reasons(rest)
        if rest.term is ZERO or (is_algebra(then) and len(then[0].words) == 1):
            return points if step.goal.term.is_random else [*points, Point(["Substitute, and everything cancels."])]
        if rest.is_evident:
            return [*points, Point(["Substituting leaves ", *self._stated(rest), ", which is known."])]
        if is_algebra(then):
            then = [replace(then[0], words=["After substituting, the difference equals ", *then[0].words[1:]])]
        return [*points, *then]

    def _linear_run(self, step: Step) -> tuple[list[Point], Goal]:
        """Several uses of linearity in a row, with each put into those before it; and the goal that is then left."""
        written, rest = terms.subterms(step.goal.term), step.goal
        values: dict[Term, Term] = {}
        kinds: dict[Term, str] = {}
        while not rest.is_evident and (own := self.steps[rest]).rule in ("replace", "have"):
            first, later = premises(own).main
            if own.rule == "replace" and self._is_linear(first):
                old, new = own.arguments["old"], own.arguments["new"]
                changed = {key: terms.substitute(value, {old: new}) for key, value in values.items()}
                if changed == values or old in written:
                    changed[old], kinds[old] = new, self._kind_of_linearity(first)
                values = changed
            elif _without_finiteness(first).term is not ONE:
                break
            rest = later
        return [
            Point([kinds[old], _equation(old, _smallest(new, expanded(new))), "."]) for old, new in values.items()
        ], rest

    def _split(self, step: Step, *main: Goal) -> list[Point]:
        points = super()._split(step, *main)
        if len(points) == 2 and points[0].is_outline and _shape(points[0]) == _shape(points[1]):
            return [points[0], Point([*points[1].words[:-1], ", likewise."])]
        splits = [own for own in self._leaves(step.goal) if isinstance(own, Step) and own.rule == "split"]
        if len(splits) < 2 or not all(map(_is_only_cases, points)):
            return points
        tests = dict.fromkeys(relation(own.arguments["on"], own.arguments["signs"]) for own in splits)
        shown: list[Words] = [[Shown(test, "a long condition")] for test in tests]
        return [Point([_IN_EACH_CASE, *listed(shown), "."])]

    def _addition(self, step: Step, *parts: Goal) -> list[Point]:
        if not step.goal.term.uses_law or not any(part.term.uses_law for part in parts):
            return super()._addition(step, *parts)
        cores = list(self._summands(parts))
        known = [core for core in cores if core.is_evident and core.term.uses_law and not _is_tower(core.term)]
        shown: list[list[Point]] = []
        for core in cores:
            if not core.is_evident and (points := self._established(core, "Also " if shown else _WE_HAVE)):
                shown.append(points)
        if len(shown) == 1 and not known:
            return shown[0]
        words: Words = ["Together these give "]
        brief: Words = ["Together these prove it."]
        if known:
            words = ["As ", *listed([self._stated(_strongest(own)) for own in known])]
            words, brief = [*words, ", this gives " if shown else ", we have "], [*words, ", this proves it."]
        last = Point([*words, *self._stated(step.goal), "."], shows=step.goal, briefly=brief)
        return [*[point for points in shown for point in points], last]

    def _summands(self, parts: Sequence[Goal]) -> Iterator[Goal]:
        """A sum of sums is told as one."""
        for core in map(self._without_factors, parts):
            if not core.is_evident and core.term.uses_law and (step := self.steps[core]).rule == "addition":
                yield from self._summands(premises(step).main)
            else:
                yield core

    def _without_factors(self, part: Goal) -> Goal:
        """What a goal comes down to, once the factors that are evidently not negative are taken off."""
        if part.is_evident:
            bases = [base for base, _ in terms.factors(part.term)[1] if base.uses_law and base.op == "+"]
            stated = [part._replace(term=base * sign) for base in bases for sign in (1, -1)]
            known = [own for own in stated if terms.primitive(own.term)[1] in part.context.facts and own.is_evident]
            vanishing = [own for own in known if own.context.shows(own.term, sg.NULL)]
            return known[0] if len(known) == 1 else next(iter(vanishing), part)
        step = self.steps[part]
        doubtful = [own for own in premises(step).main if not own.is_evident] if step.rule == "product" else []
        return self._without_factors(doubtful[0]) if len(doubtful) == 1 else part

    def _product(self, step: Step, *factors: Goal) -> list[Point]:
        doubtful = [own for own in factors if not own.is_evident]
        if len(doubtful) != 1 or all(own.term.op == "number" for own in factors if own.is_evident):
            return super()._product(step, *factors)
        reasons = self.reasons(doubtful[0])
        if reasons and reasons[0].names and _THIS_IS in reasons[0].words:
            words = [", this comes down to " if word == _THIS_IS else word for word in reasons[0].words]
            return [replace(reasons[0], words=words), *reasons[1:]]
        if not reasons or not (reasons[0].is_algebra or reasons[0].words[0] == "For "):
            return reasons
        return [Point(["After taking out a factor, it remains that ", *self._stated(doubtful[0]), "."]), *reasons]

    def _instance(self, step: Step, general: Goal) -> list[Point]:
        values = {x: value for x, value in step.arguments["values"].items() if value is not x}
        later = None if general.is_evident else self.steps.get(general)
        if later and later.rule == "induction" and later.arguments["n"] in values and general.uses_law:
            return self._up_to(step, later, values)
        if found := _chernoff_variables(general):
            return [_chernoff(general, *found, values)]
        reasons = self.reasons(general)
        entries = {x: value for x, value in values.items() if _is_named_after(x, value)}
        if is_algebra(reasons) or not reasons or len(entries) == len(values):
            return _with_values(reasons, values)
        named = {x: value for x, value in values.items() if x not in entries}
        words: Words = [_WITH, *meanings(named), _THIS_IS, *self._stated(general)]
        if _is_chord(general):
            words.append(", which says that exp lies below its chord")
        if reasons[0].words == ["As above."]:
            point = Point([*words, ", as above."])
        else:
            point = Point([*words, ":"], briefly(reasons, general))
        return [replace(own, names=named) for own in _with_values([point], entries)]

    def _up_to(self, step: Step, induction: Step, values: Mapping[Term, Term]) -> list[Point]:
        """A goal about n, as the last of those about k = start, …, n."""
        k, start = induction.arguments["n"], formula(induction.arguments["start"])
        first, later = premises(induction).main
        others = {x: value for x, value in values.items() if x is not k}
        opening: Words = ["We show ", *self._stated(induction.goal), " by induction on ", formula(k)]
        opening += [" from ", start, " to ", formula(values[k])]
        if others:
            opening += [", for ", *meanings(others)]
        reasons = [self.claimed(["It holds at ", Relation((formula(k), start), ("==",))], first)]
        reasons += self.reasons(later)
        reasons.append(Point(["So it passes from ", formula(k), " - 1 to ", formula(k), "."]))
        return [Point([*opening, ":"], reasons, names=dict(values), is_outline=True, shows=step.goal)]

    def _termwise(self, step: Step, each: Goal) -> list[Point]:
        if self._is_linear(step.goal) or (each.term is ZERO and step.goal.signs == sg.NULL):
            return [self._by_linearity(step.goal)]
        if not each.term.uses_law and not step.goal.term.uses_law:
            return super()._termwise(step, each)
        return self._summed(step, each, step.arguments["apart"], "At each index, ")

    def _others(self, step: Step, each: Goal) -> list[Point]:
        return self._summed(step, each, [step.arguments["apart"]], "At each of the other indices, ")

    def _summed(self, step: Step, each: Goal, apart: Sequence[Term], opening: str) -> list[Point]:
        indices = list(each.context.free - step.goal.context.free - step.goal.term.free)
        summing: Words = ["Sum over ", formula(indices[0]) if len(indices) == 1 else "the indices"]
        if apart:
            summing += [" other than ", *listed([[formula(place)] for place in apart])]
        last = Point([*summing, ": ", *self._stated(step.goal), "."], shows=step.goal, briefly=[*summing, "."])
        return [*self._established(each, opening), last]


def briefly(points: list[Point], stated: Goal) -> list[Point]:
    """For sentences under one that states their goal, which the last of them then need not repeat."""
    if not points or points[-1].briefly is None or not _is_same(points[-1].shows, stated):
        return points
    return [*points[:-1], replace(points[-1], words=points[-1].briefly)]


def _is_same(first: Goal | None, second: Goal) -> bool:
    """Apart from their hypotheses, and from what they say of finiteness."""
    if first is None:
        return False
    (a, b) = [terms.primitive(_without_finiteness(own).term) for own in (first, second)]
    return a[1] is b[1] and (first.signs == second.signs == sg.NULL or (a[0] > 0) == (b[0] > 0))


def _without_finiteness(stated: Goal) -> Goal:
    """Its term is 1 if it says only that some means are finite."""
    term = stated.term
    if stated.signs != sg.POSITIVE or not term.uses_law:
        return stated
    if is_finiteness(term):
        return stated._replace(term=ONE)
    if term.op == "surely":
        return _without_finiteness(goal(stated.context, term.args[0], sg.POSITIVE))
    if term.op == "cases" and is_finiteness(term.args[0]) and term.args[2] is ZERO:
        return _without_finiteness(goal(stated.context, term.args[1], sg.POSITIVE))
    return stated


def _statement(stated: Goal) -> Node:
    """With the smaller side first, as a bound is usually written."""
    node = relation(*_without_finiteness(stated)[1:])
    if isinstance(node, Relation) and node.operators in ((">=",), (">",)) and node.args[1].free:
        return Relation(node.args[::-1], (node.operators[0].replace(">", "<"),))
    return node


def _equation(old: Term, new: Term) -> Shown:
    return Shown(Relation((formula(old), formula(new)), ("==",)), "a long equation holds")


def _is_tower(term: Term) -> bool:
    """Whether it compares a mean with the mean of a conditional mean of the same thing."""
    bodies = [part.args[1] for part in terms.subterms(term) if part.op == "mean"]
    return any(body.op == "mean" and body.args[1] in bodies for body in bodies)


def _shape(point: Point) -> list[object]:
    """Its wording, without the formulas."""
    return [*[word for word in point.words if isinstance(word, str)], *map(_shape, point.reasons)]


def _is_only_cases(point: Point) -> bool:
    return point.words[0] in ("For ", _IN_EACH_CASE) and all(map(_is_only_cases, point.reasons))


def _smallest(*forms: Term) -> Term:
    return min(forms, key=lambda form: form.size)


def _strongest(known: Goal) -> Goal:
    return known._replace(signs=sg.NULL) if known.context.shows(known.term, sg.NULL) else known


def _holds_in(fact: Goal, other: Goal) -> bool:
    """Whether the other goal has all its hypotheses about the parameters and the law."""
    return all(other.context.shows(*own) for own in fact.context.facts.items() if not own[0].is_random)


def _divides_by(term: Term, part: Term) -> bool:
    products = [own for own in terms.subterms(term) if own.op == "*"]
    return any(base is part and power < 0 for own in products for base, power in zip(own.args, own.data))


def _statement_of_event(inner: Goal) -> Node:
    """With its one indicator alone on a side, and the other side factorised where that is shorter."""
    events = [pair for pair in terms.summands(inner.term)[1] if terms.is_truth(pair[0]) and pair[0].is_random]
    if len(events) != 1 or inner.signs not in (sg.POSITIVE, sg.NONNEGATIVE):
        return _statement(inner)
    ((event, weight),) = events
    bound = event - inner.term * (1 / weight)
    sides = formula(event), formula(_smallest(bound, factored(bound), ONE - factored(ONE - bound)))
    return Relation(sides if weight < 0 else sides[::-1], (sg.RELATIONS[sg.opposite(inner.signs)],))


def _chernoff_variables(general: Goal) -> tuple[Term, Term] | None:
    """r and u, if the goal is that the indicator of u ≥ 0 is at most exp(r·u)."""
    for rate, excess in permutations(general.term.free) if len(general.term.free) == 2 else ():
        events = [terms.cases(excess, signs, ONE, ZERO) for signs in (sg.POSITIVE, sg.NONNEGATIVE)]
        if terms.exp(rate * excess) - general.term in events:
            return rate, excess
    return None


def _chernoff(general: Goal, rate: Term, excess: Term, values: Mapping[Term, Term]) -> Point:
    taken = frozenset().union(*[value.free for value in values.values()])
    names = {x: terms.fresh(taken, False, letter) for x, letter in ((rate, "lambda"), (excess, "u"))}
    bound = _statement(general._replace(term=terms.substitute(general.term, names)))
    named = {name: values.get(x, x) for x, name in names.items()}
    return Point(["This is Chernoff's step ", bound, ", with ", *meanings(named), "."], names=named)


def _is_chord(general: Goal) -> bool:
    pairs = permutations(general.term.free) if len(general.term.free) == 2 else ()
    return any(general.term is ONE - p + p * terms.exp(u) - terms.exp(p * u) for p, u in pairs)


def _is_named_after(x: Term, value: Term) -> bool:
    """As L is after the random L, and A_k after A[k]."""
    if value.op not in terms.LEAVES:
        return False
    new, old = [own.data[0].removeprefix(terms.RANDOM) for own in (x, value)]
    return new.startswith(f"{old}_") if value.args else new == old


def _with_values(points: list[Point], values: Mapping[Term, Term]) -> list[Point]:
    """With what some new variables stand for in their place. An entry m[i] stands for its value at any subscript."""
    if any(_introduces(point, values) for point in points):
        return [Point(["Write ", *meanings(dict(values)), "."], names=dict(values)), *points]
    spelt = [(formula(x), formula(value)) for x, value in values.items()]
    numbers = {x.name: value for x, value in spelt if isinstance(x, Name)}
    arrays = {x.args[0]: (x.args[1:], value) for x, value in spelt if isinstance(x, Index)}

    def with_entries(node: Node) -> Node:
        if isinstance(node, Index) and node.args[0] in arrays:
            indices, value = arrays[node.args[0]]
            return substitute(value, {own.name: at for own, at in zip(indices, node.args[1:]) if isinstance(own, Name)})
        return node.rebuilt(with_entries)

    return [point.respelt(lambda node: with_entries(substitute(node, numbers))) for point in points]


def _introduces(point: Point, values: Mapping[Term, Term]) -> bool:
    """Whether it gives another meaning to one of the variables, or to a variable in their values."""
    used = {*values}.union(*[value.free for value in values.values()])
    return not used.isdisjoint(point.names) or any(_introduces(reason, values) for reason in point.reasons)

"""The definition of convexity for a function with cases, from its tangents."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import HALF, ONE, ZERO, Term
from lemmata.checks.prover.methods.branches import condition_of, first_case
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, new_variable, variables
from lemmata.checks.prover.sampling import has_points, plausible, seen, side
from lemmata.checks.prover.segments import monotonically
from lemmata.checks.prover.solving import linear_parts, without_variable
from lemmata.checks.prover.sums import has_cases

# Before the normal form, which would hide that the three values are of one function.
NAME, RANK = "tangents of a convex function", -3


class _Chord(NamedTuple):
    """weight·g(s) + (1 − weight)·g(t) − g(weight·s + (1 − weight)·t), where g(s) is `function`."""

    function: Term
    s: Term
    t: Term
    weight: Term

    def at(self, x: Term) -> Term:
        return terms.substitute(self.function, {self.s: x})

    def mixed(self, first: Term, second: Term) -> Term:
        return self.weight * first + (ONE - self.weight) * second

    def gap(self, middle: Term) -> Term:
        return self.mixed(self.function, self.at(self.t)) - self.at(middle)


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if signs != sg.NONNEGATIVE or term.op != "+" or len(term.free) < 2 or not is_over_reals(goal):
        return
    for s, t in combinations([x for x in variables(term) if x.op == "real"], 2) if has_cases(term) else ():
        chord = _chord(term, s, t)
        if not (chord and has_cases(chord.function) and seen(where, term - chord.gap(chord.mixed(s, t))) == sg.NULL):
            continue
        plain = where.without(fact for fact in where.facts if has_cases(fact) or {s, t} <= fact.free)
        forms = (chord.function, simplified(plain, chord.function))
        chord = chord._replace(function=min(forms, key=lambda form: len(defined(plain, form))))
        m = new_variable(goal, "m")
        tangent, slope = _tangent(plain, chord, m)
        if _share_an_interval(plain, s, t) and plausible(tangent):
            # With a free weight, the goal is convexity itself, and its cases are too many for any other method.
            yield Move(partial(_by_tangents, goal, plain, chord, m, tangent, slope), final=bool(chord.weight.free))


def _share_an_interval(where: Context, s: Term, t: Term) -> bool:
    swapped = context((terms.substitute(fact, {s: t, t: s}), signs) for fact, signs in where.facts.items())
    bounds = [fact for fact in where.facts if s in fact.free]
    return swapped == where and all(linear_parts(fact, s) and where.facts[fact] != sg.NONZERO for fact in bounds)


def _chord(term: Term, s: Term, t: Term) -> _Chord | None:
    """Read off the summands that hold both points, if others hold only one."""
    parts = terms.summands(term)[1]
    if not {frozenset({s}), frozenset({t}), frozenset({s, t})} <= {part.free & {s, t} for part, _ in parts}:
        return None
    middle = terms.combination(pair for pair in parts if {s, t} <= pair[0].free)
    inner = next(part for part in terms.subterms(middle) if {s, t} <= part.free)
    first, second = linear_parts(inner, s), linear_parts(inner, t)
    if inner.op != "+" or not first or not second or (total := factored(first[0] + second[0])) is ZERO:
        return None
    weight = factored(first[0] / total)
    if weight.free & {s, t} or (weight.op == "number" and not 0 < weight.data[0] < 1):
        return None
    return _Chord(-terms.substitute(middle, {t: s} | dict.fromkeys(weight.free, terms.number(HALF))), s, t, weight)


def _by_tangents(goal: Goal, plain: Context, chord: _Chord, m: Term, tangent: Goal, slope: Term, plan: Plan) -> None:
    """The tangent at the middle lies below both ends. Where the middle is one of them, there may be no tangent."""
    _, s, t, weight = chord
    offset = chord.mixed(s, t) - m
    ranges = [(terms.substitute(fact, {s: m}), signs) for fact, signs in plain.facts.items() if s in fact.free]
    general = Goal(context([*plain.facts.items(), *ranges, (offset, sg.NULL)]), chord.gap(m), goal.signs)
    goal = plan.generalise(goal, general, {m: chord.mixed(s, t)})
    for edge, end in ((s - t, s), (weight, t), (ONE - weight, s)):
        if goal.context.signs(edge) & sg.NULL:
            goal, trivial = plan.apply(goal, "split", on=edge, signs=sg.NONZERO)
            plan.apply(trivial, "replace", old=m, new=end, in_hypotheses=True)
    ends = [(share, terms.substitute(tangent.term, {s: x}), x) for share, x in ((weight, s), (ONE - weight, t))]
    for _, above, x in ends:
        fact, goal = plan.apply(goal, "have", term=above, signs=sg.NONNEGATIVE)
        plan.generalise(fact, tangent, {s: x})
    parts = [*[share * above for share, above, _ in ends], slope * offset]
    plan.apply(goal, "addition", parts=parts, signs=[sg.NONNEGATIVE, sg.NONNEGATIVE, sg.NULL])
    _piece_by_piece(plan, tangent, s, m)


def _piece_by_piece(plan: Plan, goal: Goal, s: Term, m: Term) -> None:
    """The tangent's value at s only rises as m moves towards s, until it meets s or the end of its own piece."""
    where = goal.context
    if not has_points(where) or goal.is_evident:
        return
    goal = plan.rewrite(goal, simplified(where, goal.term))
    if case := first_case(goal.term):
        # A sum is kept as it is written, which is solved for its variable more often than when multiplied out.
        test, signs = (case.args[0], case.data[0]) if case.args[0].op == "+" else condition_of(where, case)
        for part in plan.apply(goal, "split", on=test, signs=signs):
            if part != goal and not any(own == sg.NULL for own in part.context.facts.values()):
                _piece_by_piece(plan, part, s, m)
    elif m not in factored(goal.term).free:
        goal = plan.rewrite(goal, factored(goal.term))
        plan.generalise(goal, goal._replace(context=without_variable(where, m)))
    elif direction := side(where, s - m):
        monotonically(plan, plan.have(goal, (s - m) * direction, sg.NONNEGATIVE), m)
    else:
        for part in plan.apply(goal, "split", on=s - m, signs=sg.NONNEGATIVE):
            monotonically(plan, part, m, preferred=s)


def _tangent(where: Context, chord: _Chord, m: Term) -> tuple[Goal, Term]:
    """That the function lies above its tangent at any m inside its interval; and the slope there."""
    kept = where.without(fact for fact in where.facts if fact.free & {chord.t, *chord.weight.free})
    own = [(fact, signs) for fact, signs in kept.facts.items() if chord.s in fact.free]
    inside = [(terms.substitute(fact, {chord.s: m}), signs & sg.NONZERO) for fact, signs in own]
    kept = context([*kept.facts.items(), *inside])
    slope = _slope(simplified(kept, chord.at(m)), m)
    return Goal(kept, chord.function - chord.at(m) - slope * (chord.s - m), sg.NONNEGATIVE), slope


def _slope(term: Term, x: Term) -> Term:
    """Of whichever branch is taken."""
    case = next((part for part in reversed(terms.subterms(term)) if part.op == "cases" and x in part.free), None)
    if case is None:
        return derivative(term, x)
    yes, no = [_slope(terms.substitute(term, {case: branch}), x) for branch in case.args[1:]]
    return terms.cases(case.args[0], case.data[0], yes, no)

"""Goals with arbitrary functions, or with conditions on all reals: take instances of these, and add them up."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import Any

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same, simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.functions.averages import by_jensen
from lemmata.checks.prover.functions.combining import Combination, Combiner, add_up, forms_for
from lemmata.checks.prover.functions.gathering import Gatherer, specialised
from lemmata.checks.prover.functions.known import Known, by_numbers, has_size, sides, square
from lemmata.checks.prover.functions.points import (
    calls_in,
    is_about_functions,
    is_quantified,
    new_names,
    without_functions,
)
from lemmata.checks.prover.functions.properties import parts_of, stated, values_for
from lemmata.checks.prover.functions.quantifiers import taken_apart
from lemmata.checks.prover.linear_algebra.quadratic_forms import is_only_about_matrices
from lemmata.checks.prover.means.steps import learn, lemma
from lemmata.checks.prover.methods.tidying import equations
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Move, Plan, Progress, is_over_reals, one_step
from lemmata.checks.prover.questions import confirmed_by_z3
from lemmata.checks.prover.sampling import has_points, plausible, side
from lemmata.checks.prover.small_cases import is_scalar

NAME, RANK = "properties of functions", -5
_MOST_INSTANCES = 30


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    if not (is_about_functions(term) or any(map(is_about_functions, where.facts))):
        return
    yield from taken_apart(goal)
    if is_only_about_matrices(goal):
        return
    if not is_about_functions(term) and plausible(plain := goal._replace(context=without_functions(where))):
        is_sure = is_over_reals(plain) and has_points(plain.context)
        yield Move(partial(Plan.generalise, goal=goal, general=plain), final=is_sure)
    if term.op == "all" and signs & sg.POSITIVE:
        yield one_step(goal, "every", final=True)
    yield from equations(goal)
    yield from _conditions(goal)
    yield from _equal_points(goal)
    if terms.is_truth(term) and term is not ZERO:
        return
    start, rest, gatherer = _prepared(goal)
    for fact in [own for function in gatherer.functions for own in function.ordered_curvatures()]:
        if not where.shows(fact.term, fact.signs) and all(where.shows(*guard) for guard in fact.guards):
            yield Move(partial(_supplied, fact, goal), final=True)
    if signs == sg.NULL:
        yield Move(partial(_both_ways, goal), final=any(own.op == "gradient" for own in calls_in(term)))
    doubtful: list[Combination] = []
    for before, target in _restatements(start, rest) if signs in (sg.POSITIVE, sg.NONNEGATIVE) else ():
        for found in _combinations(target, gatherer, search):
            doubtful += [found] * bool(found.doubts)
            if not found.doubts:
                build = partial(_continued, before, partial(add_up, target=target, found=found))
                yield Move(build, final=signs == sg.NONNEGATIVE)
    cases = [own for own in terms.subterms(simplified(where, term)) if own.op == "cases" and is_about_functions(own)]
    splits = [(own.args[0], own.data[0]) for own in cases[:1]] + [_split_for(rest, own) for own in doubtful]
    if len(cases) > 1 or not splits or splits[0][1] != sg.NULL:
        yield from _by_z3(start, rest, gatherer, search.allowance)
    for on, part in sorted(splits[:1] if cases else splits, key=lambda split: (split[1] != sg.NULL, split[0].size))[:1]:
        split = partial(Plan.apply, goal=rest, rule="split", on=on, signs=part)
        yield Move(partial(_continued, start, split), final=True)
    if any(map(is_quantified, where.facts)):
        yield Move(partial(_continued, start, lambda plan: plan.extend(_grounded(rest, gatherer)[0])), 2)
    yield from _mean_values(goal, gatherer)
    for fact in gatherer.averages if signs == sg.NONNEGATIVE else ():
        yield from by_jensen(goal, fact)
    for fact in gatherer.instances(stated(where), gatherer.points):
        for case in [own for own in terms.subterms(fact.term) if own.op == "cases" and own.args[0].height]:
            if simplified(where, case).op == "cases" and not is_about_functions(case):
                yield one_step(goal, "split", 1, on=case.args[0], signs=case.data[0])


@cached
def _prepared(goal: Goal) -> tuple[Plan, Goal, Gatherer]:
    start = Plan()
    rest = specialised(start, goal)
    return start, rest, Gatherer(rest)


def _supplied(fact: Known, goal: Goal, plan: Plan) -> None:
    fact.supply(plan, goal)


def _conditions(goal: Goal) -> Iterator[Move]:
    if goal.term.op == "cases" and (term := simplified(goal.context, goal.term)) is not goal.term:
        yield Move(lambda plan: plan.rewrite(goal, term), final=True)
    elif goal.term.op == "cases" and terms.is_truth(goal.term):
        yield one_step(goal, "split", final=True, on=goal.term.args[0], signs=goal.term.data[0])


def _equal_points(goal: Goal) -> Iterator[Move]:
    """Of two vectors whose entries are evidently equal, the simpler is kept."""
    points = dict.fromkeys(call.args[0] for call in calls_in(goal.term) if call.args[0].op == "vector")
    for new, old in combinations(sorted(points, key=lambda point: point.size), 2):
        inner, index, entry = goal.context.inside(old, new.free)
        if old.args[1] is new.args[1] and inner.shows(entry - terms.body_at(new, index), sg.NULL):
            yield Move(partial(_replace_point, goal, old, new), final=True)


def _replace_point(goal: Goal, old: Term, new: Term, plan: Plan) -> None:
    equation, _ = plan.apply(goal, "replace", old=old, new=new, in_hypotheses=True)
    plan.apply(equation, "entrywise", left=old, right=new)


def _restatements(start: Plan, goal: Goal) -> Iterator[tuple[Plan, Goal]]:
    """A norm is below a bound that is not negative if its square is."""
    where, (larger, smaller) = goal.context, sides(goal.term)
    is_curved = any(own.op in ("total", "gradient") for own in terms.subterms(goal.term))
    if goal.signs == sg.NONNEGATIVE and is_curved and has_size(smaller) and _seems_not_negative(where, larger):
        plan, squares = Plan(), square(larger) - square(smaller)
        plan.extend(start)
        if same(where, squares, larger**2 - smaller**2) and where.shows(smaller, sg.NONNEGATIVE):
            yield plan, plan.apply(goal, "compare", left=larger, right=smaller, through="power", power=2)[0]
        else:
            fact, rest = lemma(plan, goal, squares, sg.NONNEGATIVE)
            by_numbers(plan, rest, [(squares, sg.NONNEGATIVE)])
            yield plan, fact
    if goal.term.op != "number":
        yield start, goal


def _seems_not_negative(where: Context, term: Term) -> bool:
    scale, parts = terms.factors(factored(term))
    plain = terms.product(pair for pair in parts if is_scalar(pair[0]) or not where.shows(pair[0], sg.NONNEGATIVE))
    return where.shows(term, sg.NONNEGATIVE) or (is_scalar(plain) and side(without_functions(where), plain * scale) > 0)


def _both_ways(goal: Goal, plan: Plan) -> None:
    plan.have(plan.have(goal, goal.term, sg.NONNEGATIVE), goal.term, sg.NONPOSITIVE)


@cached
def _tried(goal: Goal) -> dict[tuple[int, bool], Combination | None]:
    """By the stage, and whether numbers are squared. Each allowance would otherwise solve the same programmes."""
    return {}


def _combinations(goal: Goal, gatherer: Gatherer, search: Progress) -> Iterator[Combination]:
    """Once one is found, new vectors are not worth their cost."""
    tried = _tried(goal)
    for stage, (facts, is_costly) in enumerate(gatherer.stages()):
        if is_costly and any(found and found.forms.sizes for found in tried.values()):
            return
        known = facts()
        for forms in forms_for(goal.context, [goal.term, *[fact.term for fact in known]]):
            if (key := (stage, forms.squaring)) not in tried:
                constants = gatherer.constants if stage else ()
                tried[key] = Combiner(forms, goal.term, known, search.solves_at_once, constants).best()
            yield from filter(None, [tried[key]])


def _split_for(goal: Goal, found: Combination) -> tuple[Term, sg.Signs]:
    """The place where a divisor is 0, or else the sign that a multiplier or a guard needs."""
    term, signs = min(found.doubts, key=lambda doubt: doubt[1] != sg.NONZERO)
    zeros = [base for base, _ in terms.factors(factored(term))[1] if goal.context.signs(base) & sg.NULL]
    is_edge = signs == sg.NONZERO or goal.context.shows(term, signs | sg.NULL)
    return (zeros[0], sg.NULL) if is_edge and zeros else (term, signs)


def _continued(start: Plan, build: Callable[[Plan], object], plan: Plan) -> None:
    plan.extend(start)
    build(plan)


def _by_z3(start: Plan, goal: Goal, gatherer: Gatherer, allowance: int) -> Iterator[Move]:
    """It knows nothing of inner products, so where there are gradients of vectors it comes late."""
    has_vectors = any(own.op == "gradient" and own.args[0].op == "vector" for own in calls_in(goal.term))
    if any(map(is_quantified, goal.context.facts)) and allowance >= 2 * has_vectors:
        steps, rest = _grounded(goal, gatherer)
        general, values = with_names(rest)
        if rest.is_evident or (is_over_reals(general) and confirmed_by_z3(general, min(allowance, 4) // 2)):

            def build(plan: Plan) -> None:
                plan.extend(steps)
                if not rest.is_evident:
                    plan.take(plan.generalise(rest, general, values), "z3")

            yield Move(partial(_continued, start, build), final=True)


@cached
def _grounded(goal: Goal, gatherer: Gatherer) -> tuple[Plan, Goal]:
    """With instances, each under its conditions, in place of what holds at all points."""
    plan, where = Plan(), goal.context
    points = gatherer.more_points if sum(map(len, gatherer.more_points.values())) <= 4 else gatherer.points
    for hypothesis in [fact for fact, signs in where.facts.items() if fact.op == "forall" and signs == sg.POSITIVE]:
        options = [values for own in parts_of(hypothesis)[:1] for values in values_for(own, points, gatherer.stock)]
        for values in [own for own in options if not any(defined(where, value) for value in own)][:_MOST_INSTANCES]:
            if not goal.is_evident:
                goal = learn(plan, goal, "instantiate", hypothesis=hypothesis, at=list(values))
    if goal.is_evident:
        return plan, goal
    general = [own for function in gatherer.functions for own in function.first]
    facts: list[Known] = [
        fact for fact in gatherer.instances(general, gatherer.points) if not terms.is_truth(fact.term)
    ]
    for fact in [fact for fact in facts if all(where.shows(*guard) for guard in fact.guards)][:_MOST_INSTANCES]:
        goal = fact.supply(plan, goal)
    goal = plan.generalise(goal, goal._replace(context=goal.context.without(filter(is_quantified, where.facts))))
    return plan, learn(plan, goal, "simplify")


def _mean_values(goal: Goal, gatherer: Gatherer) -> Iterator[Move]:
    """Where the hypotheses speak of the gradient alone, a difference of two values is a slope in between."""
    t = terms.variable(next(new_names([goal.term, *goal.context.facts], "ts")))
    for function in gatherer.functions:
        kinds = {call.op for own in function.stated for call in own.calls}
        points = [call.args[0] for call in calls_in(goal.term) if call.op == "call" and call.data[0] == function.name]
        if function.differentiable and kinds == {"gradient"} and not function.parabolas:
            for start, end in combinations(points[:3], 2):
                line: dict[str, Any] = {"function": function.differentiable, "start": start, "end": end, "t": t}
                yield one_step(goal, "mean_value", 1, **line, bend=ZERO)._replace(once=(NAME, start, end))

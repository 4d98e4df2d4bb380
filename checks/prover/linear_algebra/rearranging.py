"""The kernel's steps that take nested sums to their normal form."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.linear_algebra import basic_sums
from lemmata.checks.prover.linear_algebra.basic_sums import in_basic_sums, plain_sums, replaced
from lemmata.checks.prover.linear_algebra.networks import is_whole
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import everything_in

Weights = Iterable[tuple[Term, Term]]


def termwise(plan: Plan, goal: Goal, weights: Weights, share: Term = ZERO) -> tuple[Goal, Term]:
    """The goal's term is Σ weight·total. Gives the goal about one term, and its index."""
    totals, factors = map(list, zip(*weights))
    (each,) = plan.apply(goal, "termwise", totals=totals, weights=factors, share=share, apart=[], signs=goal.signs)
    return each, terms.fresh(goal.context.free.union(*[part.free for part in (*totals, *factors, share)]), True)


def cellwise(plan: Plan, goal: Goal, weights: Weights, depth: int) -> tuple[Goal, list[Term], list[Term]]:
    """The same through several sums that are directly nested. Gives the goal, the indices, and each total's cell."""
    cells, factors = map(list, zip(*weights))
    indices = []
    for _ in range(depth):
        goal, index = termwise(plan, goal, zip(cells, factors))
        cells = [terms.body_at(total, index) for total in cells]
        indices.append(index)
    return goal, indices, cells


def without(plan: Plan, goal: Goal, is_idle: Callable[[Term], object]) -> Goal:
    """Each step works through all hypotheses, so a long argument first drops those that it does not need."""
    lean = goal.context.without(filter(is_idle, goal.context.facts))
    if lean == goal.context or defined(lean, goal.term):
        return goal
    return plan.apply(goal, "instance", general=goal._replace(context=lean), values={})[0]


def less_zero(plan: Plan, goal: Goal, zero: Term) -> Goal:
    """The goal without a part of its term whose normal form is 0."""
    if zero is ZERO:
        return goal
    rest, vanishing = plan.apply(goal, "addition", parts=[goal.term - zero, zero], signs=[goal.signs, sg.NULL])
    show_zero(plan, vanishing)
    return rest


def show_zero(plan: Plan, goal: Goal) -> None:
    """Of a term whose normal form is 0."""
    _by_values(plan, goal, {total: in_basic_sums(total) for total in plain_sums(goal.term)})


def _by_values(plan: Plan, goal: Goal, forms: Mapping[Term, Term]) -> None:
    """The term is 0 once these sums are in their normal forms."""
    forms = {total: form for total, form in forms.items() if form is not total}
    if goal in plan.steps or goal.term is ZERO:
        return
    rest, cofactors = replaced(goal.term, forms), _cofactors(goal.term, forms)
    if not cofactors:
        plan.easier.add(plan.rewrite(goal, factored(rest)))
        return
    parts = [cofactor * (total - forms[total]) for total, cofactor in cofactors.items()]
    left = [] if factored(rest) is ZERO else [rest]
    goals = _as_sum(plan, goal, [*parts, *left])
    plan.easier.update(goals[len(parts) :])
    for part, (total, cofactor) in zip(goals, cofactors.items()):
        _show_normal(plan, _as_multiple(plan, part, cofactor, total - forms[total]), total)


def _cofactors(term: Term, values: Mapping[Term, Term]) -> dict[Term, Term]:
    """The term, less the same with the values, is Σ cofactor·(total − value)."""
    found: dict[Term, Term] = {}

    def visit(part: Term, scale: Term) -> None:
        if part in values:
            found[part] = found.get(part, ZERO) + scale
        elif values.keys().isdisjoint(plain_sums(part)):
            return
        elif part.op == "+":
            for arg, weight in terms.summands(part)[1]:
                visit(arg, scale * weight)
        else:
            for base, power in zip(part.args, part.data):
                for _ in range(int(power.p) if is_whole(power) else 0):
                    part /= base
                    visit(base, scale * part)
                    scale *= replaced(base, values)

    visit(term, ONE)
    return {total: cofactor for total, cofactor in found.items() if cofactor is not ZERO}


def _as_sum(plan: Plan, goal: Goal, parts: list[Term]) -> list[Goal]:
    """A goal that each part is 0. No step is taken if one part is all there is."""
    if [part for part in parts if part is not ZERO] == [goal.term]:
        return [goal._replace(term=part) for part in parts]
    return plan.apply(goal, "addition", parts=parts, signs=[sg.NULL] * len(parts))


def _as_multiple(plan: Plan, goal: Goal, cofactor: Term, zero: Term) -> Goal:
    if goal.term is zero:
        return goal
    return plan.apply(goal, "product", factors=[zero, cofactor], signs=[sg.NULL, sg.ANY])[0]


def _show_normal(plan: Plan, goal: Goal, total: Term) -> None:
    """The goal says that a sum is its normal form."""
    goal = without(plan, goal, lambda fact: fact.height and (fact is total or fact not in everything_in(total)))
    if goal in plan.steps:
        return
    form, (share, pieces) = in_basic_sums(total), basic_sums.multiplied_out(total)
    if total not in pieces:
        halfway = share * basic_sums.length(total) + terms.added(piece * weight for piece, weight in pieces.items())
        first, second = _as_sum(plan, goal, [total - halfway, halfway - form])
        weights = [(total, ONE), *[(piece, -weight) for piece, weight in pieces.items()]]
        show_zero(plan, termwise(plan, first, weights, -share)[0])
        show_zero(plan, second)
    elif place := basic_sums.only_place(total):
        halfway = terms.body_at(total, place)
        first, second = _as_sum(plan, goal, [total - halfway, halfway - form])
        plan.easier.update(plan.apply(first, "others", totals=[total], weights=[ONE], apart=place))
        show_zero(plan, second)
    else:
        halfway = basic_sums.centred(total)[0]
        first, second = _as_sum(plan, goal, [total - halfway, halfway - form])
        _show_turned(plan, first, total, halfway)
        if halfway is not form:
            show_zero(plan, termwise(plan, second, [(halfway, ONE), (form, -ONE)])[0])


def _show_turned(plan: Plan, goal: Goal, total: Term, turned: Term) -> None:
    """The goal says that a sum is the same with an inner index outermost."""
    if total is turned:
        return
    index = terms.fresh(goal.context.free | total.free, integer=True)
    inner, option, by_rows, _ = next(way for way in basic_sums.ways_to_turn(total, index) if way[3] is turned)
    gathering, swapping = _as_sum(plan, goal, [total - by_rows, by_rows - turned])
    if by_rows is not turned:
        plan.apply(swapping, "swap", total=by_rows, other=turned)
    if by_rows is not total:
        row = termwise(plan, gathering, [(total, ONE), (by_rows, -ONE)])[0]
        cofactor, gathered = terms.body_at(total, index) / inner, terms.body_at(by_rows, index)
        turning, inwards = _as_sum(plan, row, [cofactor * (inner - option), cofactor * option - gathered])
        if inner is not option:
            _show_turned(plan, _as_multiple(plan, turning, cofactor, inner - option), inner, option)
        if inwards.term is not ZERO:
            show_zero(plan, termwise(plan, inwards, [(option, cofactor), (gathered, -ONE)])[0])

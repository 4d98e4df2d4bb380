"""Show that a mean is finite."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.boundedness import is_bounded
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.outcomes import includes, is_fixed_by, mean
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.means.equalities import by_independence, values_of, with_independence
from lemmata.checks.prover.means.numbers import seems_true
from lemmata.checks.prover.means.parts import in_order, marked, polynomial, random_names, size
from lemmata.checks.prover.means.ranges import everywhere
from lemmata.checks.prover.means.reductions import conditional_value, splittings
from lemmata.checks.prover.means.steps import finite
from lemmata.checks.prover.plans import HOPELESS, Move, Plan, Progress, Sketch, one_step
from lemmata.checks.prover.sums import span_of

NAME, RANK = "finiteness", 4


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.term.op != "integrable":
        return
    where, (known, body) = goal.context, goal.term.args
    inner = everywhere(where, known, body)
    if is_bounded(outcomes.given(where, known), body, known):
        yield one_step(goal, "scaled", final=True, factor=body, rest=ONE)
    stated = in_order(fact for fact, signs in where.facts.items() if fact.op == "integrable" and signs == sg.POSITIVE)
    for fact in stated:
        if fact.args[1] is body and includes(where, known, fact.args[0]):
            yield one_step(goal, "tower", final=True, body=body, outer=fact.args[0], inner=known)
    if body.op == "mean" and includes(where, body.args[0], known):
        yield one_step(goal, "tower", body=body.args[1], outer=known, inner=body.args[0])
    if reduction := by_independence(where, mean(body, known)):
        yield Move(partial(_as_another, goal, reduction.new))
    bodies = [fact.args[1] for fact in stated if includes(where, known, fact.args[0]) and fact.args[1] is not body]
    bodies = [other for other in bodies if random_names(other) & random_names(body)]
    yield from _by_parts(goal, inner, bodies)
    squares = [base**2 for base, power in terms.factors(body)[1] if power == 1]
    if len(squares) == 2 == len(terms.factors(body)[1]) and all(
        search.solves_at_once(finite(where, own, known)) for own in squares
    ):
        yield one_step(goal, "dominated", form=terms.added(map(marked, squares)), exactly=False)
    yield from _by_conditioning(goal, inner)
    for fact in stated if inner.shows(body, sg.NONNEGATIVE) else ():
        if fact.args[1] is body and includes(where, fact.args[0], known):
            for bound in values_of(where, mean(body, fact.args[0]), sg.NONPOSITIVE):
                yield Move(partial(_by_a_bound, goal, fact.args[0], bound))
    yield from _by_larger(goal, bodies)
    yield HOPELESS


def _as_another(goal: Goal, other: Term, plan: Plan) -> None:
    goal = (
        plan.have(goal, outcomes.integrable(other.args[1], other.args[0]), sg.POSITIVE) if other.op == "mean" else goal
    )
    with_independence(plan, goal, mean(goal.term.args[1], goal.term.args[0]))


def _by_parts(goal: Goal, inner: Context, bodies: list[Term]) -> Iterator[Move]:
    where, (known, body) = goal.context, goal.term.args
    if body.op == "+":
        yield _exactly(goal, terms.rebuilt(body, [_marked(where, part, known) for part in body.args]))
    for total, power in terms.factors(body)[1]:
        if total.op == "total" and total.is_random and power in (1, 2):
            index, term = terms.opened(total, where.free | known.free | body.free)
            yield _exactly(goal, terms.binder("total", index, *span_of(total), marked(term * (body / total))))
            break
    bounded = terms.product(pair for pair in terms.factors(body)[1] if is_bounded(inner, pair[0] ** pair[1], known))
    if bounded is not ONE:
        yield one_step(goal, "scaled", factor=bounded, rest=body / bounded)
    if body.op == "cases" and not any(defined(inner, branch) for branch in body.args[1:]):
        sizes = terms.added(
            marked(size(branch)) if not branch.is_random else marked(branch) for branch in body.args[1:]
        )
        yield one_step(goal, "dominated", form=sizes, exactly=False)
    if "entry" in body.op and body.args[0].op == "argmax":
        index = terms.fresh(where.free | body.free, integer=True)
        each = marked(terms.rebuilt(body, [index, *body.args[1:]]))
        yield one_step(
            goal, "dominated", form=terms.binder("total", index, *span_of(body.args[0]), each), exactly=False
        )
    parts = polynomial(where, body, known)
    if parts != {body: ONE}:
        yield _exactly(goal, terms.added(weight * marked(key) for key, weight in parts.items()))
    for other in bodies if len(parts) == 1 else ():
        # The body is one part of something finite, whose other parts are simpler.
        own = dict(polynomial(where, other, known))
        if (weight := own.pop(body, None)) and where.shows(weight, sg.NONZERO):
            form = (marked(other) - terms.added(value * marked(key) for key, value in own.items())) / weight
            yield _exactly(goal, form)


def _exactly(goal: Goal, form: Term) -> Move:
    return one_step(goal, "dominated", form=form, exactly=True)


def _marked(where: Context, part: Term, known: Term) -> Term:
    return part if is_fixed_by(where, part, known) else marked(part)


def _by_conditioning(goal: Goal, inner: Context) -> Iterator[Move]:
    """A product whose factors are independent."""
    where, (known, body) = goal.context, goal.term.args
    for outer, factor, finer in splittings(where, body, known):
        if inner.shows(outer, sg.NONNEGATIVE) and inner.shows(factor, sg.NONNEGATIVE):
            yield Move(partial(_by_tonelli, goal, outer, factor, finer))
        elif by_independence(where, mean(factor, finer)):
            sizes = [part if inner.shows(part, sg.NONNEGATIVE) else size(part) for part in (outer, factor)]
            yield one_step(goal, "dominated", form=marked(sizes[0] * sizes[1]), exactly=False)
        break


def _by_tonelli(goal: Goal, outer: Term, factor: Term, finer: Term, plan: Plan) -> None:
    conditional, whole = plan.apply(goal, "tonelli", inner=finer)
    plan.apply(conditional, "scaled", factor=outer, rest=factor)
    plan.apply(whole, "dominated", form=marked(outer * conditional_value(goal.context, factor, finer)), exactly=True)


def _by_a_bound(goal: Goal, finer: Term, bound: Term, plan: Plan) -> None:
    """A hypothesis bounds its mean given more."""
    whole = plan.apply(goal, "tonelli", inner=finer)[1]
    plan.apply(whole, "dominated", form=marked(bound) if bound.is_random else size(bound), exactly=False)


def _by_larger(goal: Goal, bodies: list[Term]) -> Iterator[Move]:
    """|x| ≤ 1 + x², and |x·y| ≤ x² + y²."""
    where, (known, body) = goal.context, goal.term.args
    guesses = [marked(other) + 1 for other in bodies]
    guesses += [marked(first) + marked(second) for first, second in combinations(bodies[:4], 2)]
    for other in bodies:
        # (x − m)² bounds x too.
        base = other.args[0] if other.op == "*" and other.data == (2,) else ONE
        if base.op == "+" and polynomial(where, base, known).keys() - {ONE} == {body}:
            yield Move(partial(_through, goal, base))
    for form in guesses:
        if all(map(seems_true, Sketch().apply(goal, "dominated", form=form, exactly=False))):
            yield one_step(goal, "dominated", form=form, exactly=False)


def _through(goal: Goal, other: Term, plan: Plan) -> None:
    known = goal.term.args[0]
    fact, _ = plan.apply(goal, "have", term=outcomes.integrable(other, known), signs=sg.POSITIVE)
    plan.apply(fact, "dominated", form=marked(other**2) + 1, exactly=False)

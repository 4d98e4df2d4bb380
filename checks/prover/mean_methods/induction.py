"""Induction on a length or a subscript that stands inside a mean, and the invariant of a stopped process."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.outcomes import integrable, mean
from lemmata.checks.kernel.rules.indices import peeled
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.events import event_in, upper_bound
from lemmata.checks.prover.means.parts import all_parts, in_order, is_open, is_random_leaf, marked, means, put_outside
from lemmata.checks.prover.means.ranges import specialised
from lemmata.checks.prover.means.steps import averaged, bounding, learn, lemma
from lemmata.checks.prover.plans import Move, Plan, Progress, new_variable
from lemmata.checks.prover.sums import span_of

NAME, RANK = "induction", 54


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.signs not in (sg.NONNEGATIVE, sg.NULL):
        return
    for target in means(goal.term):
        if (stopping := _stopping(goal, target)) is not None:
            yield Move(stopping, once="stopping")
    parts = [
        part for own in means(goal.term) for part in all_parts(own.args[1]) if part.is_random and not is_open(part)
    ]
    ends = [part.args[1] for part in parts if part.op in ("total", "all")]
    ends += [part.args[0] for part in parts if is_random_leaf(part) and part.args and _has_steps(goal)]
    is_apt = _has_steps(goal) or goal.signs == sg.NULL or any(part.op == "all" for part in parts)
    for n in in_order(x for end in ends for x in end.free if x.op == "integer" and not x.is_random):
        if (start := goal.context.box[n].low.ceil().unique_fmpz()) is not None:
            for is_scaled in (False, True):
                yield Move(partial(_induct, goal, n, terms.number(start), is_scaled), 1 if is_apt else 4, once=NAME)


def _has_steps(goal: Goal) -> bool:
    """Whether a hypothesis on every index is about a mean given something."""
    ranges = [fact for fact in goal.context.facts if fact.op == "all"]
    return any(part.op == "mean" and part.is_random for fact in ranges for part in all_parts(fact))


def _induct(goal: Goal, n: Term, start: Term, is_scaled: bool, plan: Plan) -> None:
    """On a new k ≤ n, so that the hypotheses stay as they are. That the means are finite is carried along."""
    k = new_variable(goal, "k", integer=True)
    term = terms.substitute(goal.term, {n: k})
    finite = [integrable(own.args[1], own.args[0]) for own in means(term) if k in own.free]
    claim = values.both(*finite, values.test(term, goal.signs))
    general = Goal(goal.context.assume(k - start, sg.NONNEGATIVE).assume(n - k, sg.NONNEGATIVE), claim, sg.POSITIVE)
    plan.apply(
        lemma(plan, goal, terms.substitute(claim, {k: n}), sg.POSITIVE)[0], "instance", general=general, values={k: n}
    )
    first, later = plan.apply(general, "induction", n=k, start=start)
    plan.apply(first, "replace", old=k, new=start, in_hypotheses=False)
    later = specialised(plan, later)
    for truth in finite:
        later = plan.have(later, truth, sg.POSITIVE)
    step, earlier = lemma(plan, later, term, goal.signs)[0], terms.substitute(term, {k: k - 1})
    rest = put_outside(term, {own: ZERO for own in means(term) if k in own.free})
    ratio = normal(step.context, rest / terms.substitute(rest, {k: k - 1})) if is_scaled else ONE
    if is_scaled and ratio in (ONE, terms.UNDEFINED):
        plan.steps.clear()
        return
    step = plan.apply(step, "addition", parts=[ratio * earlier, term - ratio * earlier], signs=[goal.signs] * 2)[1]
    _peel(plan, step, k)


def _peel(plan: Plan, goal: Goal, k: Term) -> None:
    """Take the last term off each sum that ends at k, inside means too."""

    def ending(whole: Term) -> list[Term]:
        return [part for part in terms.subterms(whole) if part.op in ("total", "all") and part.args[1] is k]

    for old in means(goal.term):
        known, body = old.args
        if sums := ending(body):
            longer = put_outside(body, {total: peeled(total) for total in sums})
            fact, goal = lemma(plan, goal, integrable(longer, known), sg.POSITIVE)
            equation, goal = plan.apply(goal, "replace", old=old, new=mean(longer, known), in_hypotheses=False)
            pointwise = [averaged(plan, equation, known, marked(body) - marked(longer))]
            pointwise += plan.apply(fact, "dominated", form=marked(body), exactly=True)
            for own in pointwise:
                for total in sums:
                    (own,) = plan.apply(own, "peel", total=total)
    for total in ending(goal.term):
        (goal,) = plan.apply(goal, "peel", total=total)


def _stopping(goal: Goal, target: Term) -> partial[None] | None:
    """For the event that some term of a process that is never negative reaches a level."""
    body, index = target.args[1], new_variable(goal, "j", integer=True)
    if body.op == "cases" and body.args[0].op == "all" and body.args[1:] == (ZERO, ONE):
        span, event = span_of(body.args[0]), event_in(values.negation(terms.body_at(body.args[0], index)))
    else:
        places = [part for part in terms.subterms(body) if part.op == "argmax"]
        if len(places) != 1 or not terms.is_truth(body):
            return None
        span, event = span_of(places[0]), event_in(put_outside(body, {places[0]: index}))
    if event is None or upper_bound(goal, target) is None or not _has_steps(goal):
        return None
    constant, parts = terms.summands(event.excess)
    level = -terms.combination([pair for pair in parts if not pair[0].is_random], constant)
    return partial(_stop, goal, target, index, span, event.excess + level, level)


def _stop(
    goal: Goal, target: Term, index: Term, span: tuple[Term, Term], process: Term, level: Term, plan: Plan
) -> None:
    """The process, held at the level once it gets there, has a mean that never rises."""
    (known, body), (low, high) = target.args, span
    below = terms.binder("all", index, low, high, values.test(process - level, sg.NEGATIVE))
    stopped = values.select(below, terms.substitute(process, {index: high}), level)
    first = mean(terms.substitute(process, {index: low}), known)
    goal = plan.have(goal, integrable(stopped, known), sg.POSITIVE)
    gap, _ = bounding(plan, goal, target, first / level, 1)
    parts = [(first - mean(stopped, known)) / level, mean(stopped, known) / level - target]
    invariant, pointwise = plan.apply(gap, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 2)
    pointwise = averaged(plan, pointwise, known, marked(stopped) / level - marked(body))
    never, reached = plan.apply(pointwise, "split", on=below, signs=sg.POSITIVE)
    plan.rewrite(reached, ONE - body)
    for place in [part for part in terms.subterms(body) if part.op == "argmax"]:
        never = learn(plan, never, "specialise", index=place, low=low, high=high)
    factors = [ONE / level, first - mean(stopped, known)]
    invariant = plan.apply(invariant, "product", factors=factors, signs=[sg.NONNEGATIVE] * 2)[1]
    _induct(invariant, high, low, False, plan)

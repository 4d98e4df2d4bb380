"""A mean with an arbitrary function in it, less the multiples of hypotheses that make it hold at each outcome."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.outcomes import given, is_fixed_by, mean
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.functions.combining import Combiner, forms_for
from lemmata.checks.prover.functions.gathering import Gatherer
from lemmata.checks.prover.functions.known import Known, hypotheses_of
from lemmata.checks.prover.functions.points import PLACE, calls_in, closed_parts, is_about_functions
from lemmata.checks.prover.means.numbers import as_numbers
from lemmata.checks.prover.means.parts import closed, marked, means, opened, polynomial, put_outside, slope, with_marks
from lemmata.checks.prover.means.steps import averaged, by_average
from lemmata.checks.prover.plans import Move, Plan, Progress
from lemmata.checks.prover.sums import span_of

NAME, RANK = "means of arbitrary functions", 3.25


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    if goal.signs != sg.NONNEGATIVE or not is_about_functions(goal.term):
        return
    for known in dict.fromkeys(own.args[0] for own in means(goal.term)):
        for form, signs in _bounds(goal, known):
            yield Move(partial(_averaged_bound, goal, known, form, signs), once=(NAME, form))
        if parts := _multiples(goal, known):
            yield Move(partial(_subtracted, goal, known, parts))
        if flattened := _about_the_graph(goal, known):
            yield Move(partial(_at_each_outcome, goal, known, flattened))


def _bounds(goal: Goal, known: Term) -> Iterator[tuple[Term, sg.Signs]]:
    """What holds at each outcome of a value whose mean the goal has, with each random part marked."""
    where, values = goal.context, {own.args[1] for own in means(goal.term) if own.args[1].op == "call"}
    for fact in hypotheses_of(given(where, known)):
        if not values.isdisjoint(terms.atoms(fact.term)):
            parts = polynomial(where, fact.term, known)
            form = terms.added(weight * marked(key) for key, weight in parts.items())
            if not where.shows(closed(form, known), fact.signs):
                yield form, fact.signs


def _averaged_bound(goal: Goal, known: Term, form: Term, signs: sg.Signs, plan: Plan) -> None:
    as_numbers(plan, by_average(plan, goal, known, form, signs)[1])


def _at_outcome(term: Term, known: Term) -> Term:
    return with_marks(opened(term, known), lambda body: body)


@cached
def _multiples(goal: Goal, known: Term) -> list[tuple[Term, Known]]:
    """The programmes take each hypothesis as if it held at each outcome."""
    anywhere, body = given(goal.context, known), _at_outcome(goal.term, known)
    plain = Goal(anywhere.without(fact for fact in anywhere.facts if fact.uses_law), body, goal.signs)
    by_term = {_at_outcome(fact.term, known): fact for fact in _about_means(goal.context, known, body)}
    offered = [fact._replace(term=term) for term, fact in by_term.items() if not term.uses_law]
    for facts, is_costly in Gatherer(plain).stages() if offered and not body.uses_law else ():
        if is_costly:
            break
        own = facts()
        forms = next(forms_for(plain.context, [body, *[fact.term for fact in own]]))
        if found := Combiner(forms, body, own, lambda need: False, alone=offered).best():
            pairs = [(weight * sign, fact.term * sign) for weight, fact in found.parts for sign in (1, -1)]
            return [(weight, by_term[term]) for weight, term in pairs if term in by_term]
    return []


def _about_means(where: Context, known: Term, body: Term) -> Iterator[Known]:
    """The mean of a vector counts in its product with each vector that the bar fixes."""
    for fact in [fact for fact in hypotheses_of(where) if fact.term.uses_law]:
        if fact.term.op != "all":
            yield fact
            continue
        for entry in hypotheses_of(context([(terms.body_at(fact.term, PLACE), sg.POSITIVE)])):
            sums = [own for own in closed_parts(body) if own.op in ("total", "vector")]
            sums = [own for own in sums if span_of(own) == span_of(fact.term)]
            parts = [part for own in (*sums, fact.term) for part in terms.subterms(terms.body_at(own, PLACE))]
            vectors = [own for own in dict.fromkeys(parts) if own.op in ("entry", "component") and PLACE in own.free]
            for vector in [own for own in vectors if is_fixed_by(where, own, known) and entry.signs == sg.NULL]:
                yield Known(terms.binder("total", PLACE, *span_of(fact.term), entry.term * vector), sg.NULL)


def _subtracted(goal: Goal, known: Term, parts: list[tuple[Term, Known]], plan: Plan) -> None:
    multiples = [weight * fact.term for weight, fact in parts]
    rest = goal.term - terms.added(multiples)
    signs = [sg.NULL if fact.signs == sg.NULL else sg.NONNEGATIVE for _, fact in parts]
    left, *_ = plan.apply(goal, "addition", parts=[rest, *multiples], signs=[sg.NONNEGATIVE, *signs])
    _at_each_outcome(left, known, opened(rest, known), plan)


def _at_each_outcome(goal: Goal, known: Term, form: Term, plan: Plan) -> None:
    as_numbers(plan, averaged(plan, goal, known, form))


def _about_the_graph(goal: Goal, known: Term) -> Term | None:
    """For means of X and f(X): the goal less its tangent plane at the mean of X, and at f of that."""
    written = means(*[own.args[1] for own in means(goal.term)], goal.term)
    bodies = [own.args[1] for own in written]
    values = [body for body in bodies if body.op == "call" and body.args[0] in bodies]
    if len(values) != 1 or len(calls_in(*bodies)) != 1:
        return None
    (value,), x = values, values[0].args[0]
    centres = {value: terms.rebuilt(value, [mean(x, known)]), x: mean(x, known)}
    curved = {own: own.args[1] for own in means(goal.term) if own.args[1] not in centres}
    body, form = put_outside(goal.term, curved), put_outside(goal.term, {own: marked(own.args[1]) for own in curved})
    names = {value: terms.variable("%value")}
    rates = {value: slope(body, value), x: put_outside(slope(put_outside(body, names), x), {names[value]: value})}
    plane = terms.added(put_outside(rates[own], centres) * (marked(own) - mean(own, known)) for own in centres)
    return form - plane if curved and plane is not ZERO else None

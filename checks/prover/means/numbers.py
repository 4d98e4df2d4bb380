"""A goal about means as one about numbers, with what is plainly known of those means."""

from __future__ import annotations

from contextlib import suppress

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.rules.naming import leaves, names_of
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.means.bounds import with_bounds
from lemmata.checks.prover.means.parts import in_order, is_random_leaf, means, random_names
from lemmata.checks.prover.means.ranges import everywhere, is_plainly_finite, specialised
from lemmata.checks.prover.means.relevance import linked, local_facts
from lemmata.checks.prover.means.steps import learn, lemma
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Plan, Sketch
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.solving import linear_parts
from lemmata.checks.prover.sums import arrays

_LETTERS = {"mean": "m", "chance": "p"}


def as_numbers(plan: Plan, goal: Goal) -> Goal:
    goal = with_nulls(plan, with_bounds(plan, specialised(plan, goal)))
    return _named(plan, goal)


def _named(plan: Plan, goal: Goal) -> Goal:
    """Entries get names too, unless a sum or a maximum relates them."""
    goal = plan.apply(goal, "name", meanings=_meanings(goal))[0] if goal.uses_law else goal
    guards = [
        fact
        for fact in goal.context.facts
        if (fact.op != "all" and fact.free & goal.term.free) or arrays(fact) & arrays(goal.term)
    ]
    if goal.is_evident or goal.term.height or any(fact.height for fact in guards if fact.op != "all"):
        return goal
    if any(index.is_random for part in terms.subterms(goal.term) if "entry" in part.op for index in part.args):
        return goal  # What is known of a whole array has yet to be said of such an entry.
    general, names = with_names(goal)
    return plan.generalise(goal, general, names)


@cached
def seems_true(goal: Goal) -> bool:
    """False only if it was seen to fail with each mean as a number that the hypotheses allow."""
    with suppress(Rejected):
        return plausible(without_equations(as_numbers(Sketch(), goal)))
    return True


def without_equations(goal: Goal) -> Goal:
    """No sample would meet them."""
    for fact, signs in goal.context.facts.items():
        for x in in_order(fact.free) if signs == sg.NULL and not fact.height else ():
            if x.op == "real" and (parts := linear_parts(fact, x)) and goal.context.shows(parts[0], sg.NONZERO):
                value = {x: -parts[1] / parts[0]}
                facts = [
                    (terms.substitute(term, value), own) for term, own in goal.context.facts.items() if term is not fact
                ]
                return without_equations(Goal(context(facts), terms.substitute(goal.term, value), goal.signs))
    return goal


def with_nulls(plan: Plan, goal: Goal) -> Goal:
    """Where a mean may be 0 and the goal reads its body, so is that."""
    where = goal.context
    read = _read_directly(goal)
    for mean in means(goal.term, *where.facts) if read else ():
        known, body = mean.args
        matters = where.shows(mean, sg.NULL) or (mean.is_random and where.signs(mean) & sg.NULL)
        if matters and random_names(body) & read and _is_usable(where, mean):
            goal = learn(plan, goal, "null", body=body, known=known)
            bases = [base for base, _ in terms.factors(body)[1]]
            if where.shows(mean, sg.NULL) and len(bases) == 1 and not goal.context.shows(bases[0], sg.NULL):
                vanishes, goal = lemma(plan, goal, bases[0], sg.NULL)
                _named(plan, vanishes)
    return goal


def _is_usable(where: Context, mean: Term) -> bool:
    known, body = mean.args
    return everywhere(where, known, body).shows(body, sg.NONNEGATIVE) and is_plainly_finite(where, mean)


def _read_directly(goal: Goal) -> set[str]:
    guards = local_facts(goal.context)
    return {part.data[0] for whole in (goal.term, *guards) for part in terms.subterms(whole) if is_random_leaf(part)}


def _meanings(goal: Goal) -> dict[Term, Term]:
    """A name for each mean, and an array for those that stand under a sum."""
    wholes = linked(goal)
    taken = {terms.variable(leaf.data[0]) for whole in (goal.term, *goal.context.facts) for leaf in leaves(whole)}
    found: dict[Term, Term] = {}

    def visit(whole: Term, indices: tuple[Term, ...], is_wanted: bool) -> None:
        for part in terms.subterms(whole):
            own = [index for index in indices if index in part.free]
            if part.op in _LETTERS and bool(own) == is_wanted and not any(names_of(part, found)):
                taken.add(name := terms.fresh(taken, False, _LETTERS[part.op]))
                found[terms.entry(name.data[0], own) if own else name] = part
            elif part.op in terms.BINDERS and part.uses_law:
                index, body = terms.opened(part, goal.context.free | goal.term.free | frozenset(indices))
                visit(body, (*indices, index), is_wanted)

    for is_indexed in (True, False):
        for whole in wholes:
            visit(whole, (), is_indexed)
    return found

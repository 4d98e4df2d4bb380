"""Facts that a goal can be given, and what follows from one of them alone."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Fact, Goal, context
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.steps import learn
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import lies_in, span_of

Supply = Callable[[Plan, Goal], Goal]


def as_it_is(plan: Plan, goal: Goal) -> Goal:
    return goal


class Known(NamedTuple):
    """A term that is positive, not negative or 0 where `guards` hold. `supply` makes that evident in a goal."""

    term: Term
    signs: Signs
    supply: Supply = as_it_is
    guards: Sequence[Fact] = ()


def known(term: Term, signs: Signs, supply: Supply = as_it_is, guards: Sequence[Fact] = ()) -> Known:
    if signs in (sg.NEGATIVE, sg.NONPOSITIVE):
        return Known(-term, sg.opposite(signs), supply, guards)
    return Known(term, signs, supply, guards)


def by_numbers(plan: Plan, goal: Goal, facts: Sequence[Fact]) -> None:
    """From some facts, and those about numbers, with a variable for each sum and each value of a function."""
    if not goal.is_evident:
        plain = [fact for fact in goal.context.facts.items() if not fact[0].height]
        general, values = with_names(goal._replace(context=context([*plain, *facts])))
        plan.easier.add(plan.generalise(goal, general, values))


def proving(plan: Plan, goal: Goal, term: Term, signs: Signs, prove: Callable[[Goal], object]) -> Goal:
    """The goal with a fact, whose own goal goes to `prove`."""
    if goal.context.shows(term, signs):
        return goal
    fact, rest = plan.apply(goal, "have", term=term, signs=signs)
    plan.easier.add(fact)
    prove(fact)
    return rest


def following(source: Known, term: Term, signs: Signs, cofactor: Term | None = None) -> Known:
    """What follows from a fact by the algebra of numbers. It may be the fact times a `cofactor`."""

    def prove(plan: Plan, goal: Goal) -> None:
        factors = [source.term, cofactor or ZERO]
        if cofactor and same(goal.context, goal.term, source.term * cofactor):
            plan.easier.update(plan.apply(goal, "product", factors=factors, signs=[source.signs, sg.NONNEGATIVE]))
        else:
            by_numbers(plan, goal, [(source.term, source.signs)])

    def supply(plan: Plan, goal: Goal) -> Goal:
        return proving(plan, source.supply(plan, goal), term, signs, partial(prove, plan))

    return Known(term, signs, supply, source.guards)


def without_sizes(where: Context, fact: Known) -> Iterator[Known]:
    """From a bound on a norm, its square. From one on an absolute value, also a bound on each side."""
    larger, smaller = sides(fact.term)
    if fact.signs == sg.NULL and has_size(larger):
        larger, smaller = smaller, larger
    is_one_term = len(terms.summands(smaller)[1]) == 1
    if not (is_one_term and has_size(smaller) and where.shows(smaller, sg.NONNEGATIVE)):
        return
    for size in filter(_is_absolute_value, terms.atoms(smaller)):
        for branch in size.args[1:]:
            yield following(fact, larger - terms.substitute(smaller, {size: branch}), sg.NONNEGATIVE)
    squares = (square(larger) - square(smaller)) * (1 if larger - smaller is fact.term else -1)
    yield following(fact, squares, fact.signs | sg.NULL, larger + smaller)


def sides(term: Term) -> tuple[Term, Term]:
    """It is the first less the second."""
    constant, parts = terms.summands(term)
    larger = terms.combination([pair for pair in parts if pair[1] > 0], max(constant, constant * 0))
    return larger, larger - term


def has_size(term: Term) -> bool:
    """Whether a summand has a norm or an absolute value as a factor."""
    pairs = [pair for part, _ in terms.summands(term)[1] for pair in terms.factors(part)[1]]
    return any(_is_absolute_value(base) or (base.height and power.q == 2) for base, power in pairs)


def square(term: Term) -> Term:
    scale, parts = terms.factors(term)
    return terms.product((x.args[1] if _is_absolute_value(x) else x, power * 2) for x, power in parts) * scale**2


def _is_absolute_value(term: Term) -> bool:
    return term.op == "cases" and term.args[1] + term.args[2] is ZERO and term.args[0] is term.args[1]


def vanishing_entries(fact: Known) -> Known | None:
    """That each entry of a vector is 0, if the fact says that its square is at most 0."""
    scale, total = terms.primitive(fact.term)
    if total.op != "total" or not (scale < 0 or fact.signs == sg.NULL):
        return None
    index, body = terms.opened(total)
    times, parts = terms.factors(body)
    if times < 0 or [power for _, power in parts] != [2]:
        return None
    truth = terms.binder("all", index, *span_of(total), terms.cases(parts[0][0], sg.NULL, ONE, ZERO))

    def prove(plan: Plan, goal: Goal) -> None:
        (each,) = plan.apply(goal, "every")
        place = goal.context.inside(truth)[1]
        others = total - terms.body_at(total, place)
        summed = partial(plan.apply, rule="termwise", totals=[total], weights=[ONE], share=ZERO, apart=[place])
        each = proving(plan, each, others, sg.NONNEGATIVE, partial(summed, signs=sg.NONNEGATIVE))
        each = plan.have(each, terms.body_at(total, place), sg.NULL)
        plan.apply(each, "split", on=each.term, signs=sg.NULL)

    def supply(plan: Plan, goal: Goal) -> Goal:
        return proving(plan, fact.supply(plan, goal), truth, sg.POSITIVE, partial(prove, plan))

    return Known(truth, sg.POSITIVE, supply, fact.guards)


def at_index(where: Context, fact: Known, index: Term) -> list[Known]:
    """If it holds at every index of a range that has this one."""
    if fact.term.op != "all" or not lies_in(where, index, span := span_of(fact.term)):
        return []

    def supply(plan: Plan, goal: Goal) -> Goal:
        return learn(plan, fact.supply(plan, goal), "specialise", index=index, low=span[0], high=span[1])

    found = context([(terms.body_at(fact.term, index), sg.POSITIVE)])
    return [own._replace(supply=supply, guards=fact.guards) for own in hypotheses_of(found)]


def with_consequences(where: Context, fact: Known) -> list[Known]:
    found = [fact, *without_sizes(where, fact)]
    return [*found, *filter(None, map(vanishing_entries, found))]


def hypotheses_of(where: Context) -> list[Known]:
    """Those that compare numbers, or that hold at each index."""
    facts = [fact for fact in where.facts.items() if not terms.is_truth(fact[0]) or fact[0].op == "all"]
    return [known(term, signs) for term, signs in facts if signs != sg.NONZERO and (term.op, signs) != ("all", sg.NULL)]

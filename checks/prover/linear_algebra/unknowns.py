"""A goal and some facts about sums, as a goal about numbers. A sum under a root is the square of an unknown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.terms import HALF, Term
from lemmata.checks.prover.linear_algebra.facts import Fact
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.small_cases import is_scalar


def is_about_numbers(fact: Term) -> bool:
    """It does not speak of a whole range."""
    return not any(part.height and part.op != "cases" and terms.is_truth(part) for part in terms.subterms(fact))


def under_roots(parts: Iterable[Term]) -> set[Term]:
    powers = [own for part in parts for own in terms.subterms(part) if own.op == "*" and own.height]
    return {base for own in powers for base, power in zip(own.args, own.data) if base.op == "total" and power.q == 2}


def with_unknowns(goal: Goal, facts: Sequence[Fact]) -> tuple[Goal, dict[Term, Term]]:
    """The general goal, and the value of each new variable."""
    where = goal.context
    known = [fact for fact in where.facts.items() if is_about_numbers(fact[0])]
    known += [(fact.term, fact.signs) for fact in facts]
    norms = under_roots([goal.term, *dict(known)])
    norms = {total for total in norms if where.shows(total, sg.NONNEGATIVE)}
    names: dict[Term, Term] = {}

    def name(part: Term) -> Term:
        if part not in names:
            letter = "N" if part in norms else "S" if part.height else "v"
            names[part] = terms.fresh([*where.free, *goal.term.free, *names.values()], False, letter)
        return names[part]

    def renamed(part: Term) -> Term:
        if is_scalar(part):
            return part
        if part.op == "*":
            pairs = zip(part.args, part.data)
            return terms.product((name(x), 2 * power) if x in norms else (renamed(x), power) for x, power in pairs)
        if part.op in ("+", "cases") or part.op in FUNCTIONS:
            return terms.rebuilt(part, list(map(renamed, part.args)))
        return name(part) ** (2 if part in norms else 1)

    term = renamed(goal.term)
    known = [(renamed(fact), signs) for fact, signs in known]
    known += [(own, where.signs(part)) for part, own in names.items()]
    linked = set(term.free or names.values())
    while more := {x for fact, _ in known if fact.free & linked for x in fact.free} - linked:
        linked |= more
    values = {own: part**HALF if part in norms else part for part, own in names.items() if own in linked}
    return Goal(context(fact for fact in known if fact[0].free & linked), term, goal.signs), values


def as_numbers(goal: Goal, facts: Sequence[Fact], by_z3: bool, plan: Plan) -> None:
    start, (general, values) = goal, with_unknowns(goal, facts)
    for fact in facts:
        goal = fact.added_to(plan, goal, start)
    plan.apply(goal, "instance", general=general, values=values)
    if by_z3:
        plan.take(general, "z3")


def new_array(goal: Goal, letter: str) -> str:
    used = {symbol[0] for term in (goal.term, *goal.context.facts) for symbol in symbols_in(term)}
    return terms.fresh(map(terms.variable, used), False, letter).data[0]

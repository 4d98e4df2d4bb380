"""The iterates of a method that takes an arbitrary function at each step: induction on the time, with a potential."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import expanded, factored, monomials
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.functions.averages import by_jensen
from lemmata.checks.prover.functions.gathering import Gatherer, rows_in
from lemmata.checks.prover.functions.known import hypotheses_of, without_sizes
from lemmata.checks.prover.functions.points import (
    is_about_functions,
    is_quantified,
    is_unbounded,
    new_names,
    without_functions,
)
from lemmata.checks.prover.inducting import increase, inducted
from lemmata.checks.prover.linear_algebra.quadratic_forms import is_only_about_matrices
from lemmata.checks.prover.means.parts import all_parts, changed_outside, is_open
from lemmata.checks.prover.plans import HOPELESS, Move, Plan, Progress, one_step, variables
from lemmata.checks.prover.relevance import without_known_factors
from lemmata.checks.prover.sampling import side
from lemmata.checks.prover.small_cases import is_scalar
from lemmata.checks.prover.solving import grouped
from lemmata.checks.prover.sums import span_of, totals

NAME, RANK = "iterates and potentials", -6


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    has_functions = any(map(is_about_functions, (term, *where.facts)))
    if has_functions and is_only_about_matrices(goal):
        return
    if has_functions and is_unbounded(goal):
        yield HOPELESS
    for fact in [fact for fact in where.facts if fact.op == "all" and not is_scalar(term)]:
        if is_quantified(fact):  # A line of a recurrence still asks for a gradient to exist.
            yield one_step(goal, "simplify", final=True)
        swapped = _by_rows(fact) if where.facts[fact] == sg.POSITIVE else None
        if swapped and swapped is not fact and (has_functions or _tied(swapped)):
            yield Move(partial(_swap, goal, fact, swapped), final=True)
    for n, name in _times(goal) if signs == sg.NONNEGATIVE and has_functions else ():
        powers = [own for own in terms.subterms(term) if own.op == "cases" and n in own.free and not own.height]
        if powers and (simple := simplified(where, term)).size < term.size:
            yield Move(partial(Plan.rewrite, goal=goal, term=simple), final=True)
        for power in powers[-1:]:
            yield Move(partial(_by_sign, goal, power.args[0]), final=True)
        if any(own.op == "call" and n in own.free for own in terms.atoms(term)):
            yield from [move for fact in Gatherer(goal).averages for move in by_jensen(goal, fact)]
        yield from _inductions(goal, n, name)


def _by_sign(goal: Goal, rate: Term, plan: Plan) -> None:
    """A power of a rate is read by cases. The rate is mostly known to keep to one side of 0."""
    rate = without_known_factors(goal.context, rate)
    if direction := side(without_functions(goal.context), rate):
        goal = plan.have(goal, rate * direction, sg.NONNEGATIVE)
    is_open = goal.context.signs(rate) & sg.NULL
    plan.apply(goal, "split", on=rate, signs=sg.NULL if is_open else sg.POSITIVE)


def _inductions(goal: Goal, n: Term, name: str) -> Iterator[Move]:
    """A geometric bound is scaled at each step. Any other, less a potential, only grows."""
    where, term, _ = goal
    if any(own.op == "exp" and n in own.free for own in terms.subterms(term)):
        yield Move(partial(_induct, goal, n, ONE, ZERO, True), once=NAME, long=True)
        return
    scale = _divisor(goal, n)
    potential = _potential(where, term * scale, n, name)
    is_one_step = potential is ZERO and len({own.args[0] for own in rows_in(term) if own.data[0] == name}) == 1
    is_one_step &= all(n not in total.args[1].free for total in totals(term))
    for cost, own in enumerate(dict.fromkeys([potential, ZERO]), start=int(is_one_step)):
        yield Move(partial(_induct, goal, n, scale, own, False), cost, once=NAME, long=True)


@cached
def _by_rows(fact: Term) -> Term | None:
    """An equation between the vectors of each step is read with the step as the inner index."""
    if fact.args[2].op != "all":
        return None
    column, inner = terms.opened(fact)
    row, body = terms.opened(inner, frozenset([column]))
    is_inside_out = any(row in entry.args[0].free and entry.args[1:] == (column,) for entry in rows_in(body))
    if not is_inside_out or column in inner.args[0].free | inner.args[1].free:
        return None
    return terms.binder("all", row, *span_of(inner), terms.binder("all", column, *span_of(fact), body))


def _swap(goal: Goal, fact: Term, swapped: Term, plan: Plan) -> None:
    shown, rest = plan.apply(goal, "have", term=swapped, signs=sg.POSITIVE)
    row = shown.context.inside(swapped)[1]
    (shown,) = plan.apply(shown, "every")
    (shown,) = plan.apply(shown, "every")
    plan.apply(shown, "specialise", index=row, low=swapped.args[0], high=swapped.args[1])
    plan.generalise(rest, rest._replace(context=rest.context.without([fact])))


def _times(goal: Goal) -> list[tuple[Term, str]]:
    """Each integer up to which a hypothesis ties one row of an array to the next, and that array."""
    found = []
    for fact in [fact for fact in goal.context.facts if fact.op == "all"]:
        for name in _tied(fact):
            found += [(n, name) for n in variables(fact.args[1]) if _runs_to(goal.term, name, n)]
    return [(n, name) for n, name in dict.fromkeys(found) if abs(goal.context.box[n].low) < 1e9]


def _tied(fact: Term) -> list[str]:
    """The arrays of which a fact about all indices reads a row and the next."""
    index, body = terms.opened(fact)
    rows = {(entry.data[0], entry.args[0]) for entry in rows_in(body) if index in entry.args[0].free}
    return sorted({name for name, row in rows if (name, row + 1) in rows})


def _runs_to(term: Term, name: str, n: Term) -> bool:
    def reads(whole: Term) -> list[Term]:
        return [own.args[0] for own in all_parts(whole) if "entry" in own.op and own.data[0] == name]

    sums = [own for own in all_parts(term) if own.op == "total" and n in own.args[1].free]
    sums = [own for own in sums if any(map(is_open, reads(own)))]
    rows = {row for row in reads(term) if n in row.free}
    return bool(sums or rows) and not any(row + 1 in rows for row in rows)


def _divisor(goal: Goal, n: Term) -> Term:
    """The positive factors with n by which the term is divided."""
    parts = [(base, -power) for base, power in terms.factors(factored(goal.term))[1] if power < 0 and n in base.free]
    return terms.product(pair for pair in parts if goal.context.shows(pair[0], sg.POSITIVE))


def _potential(where: Context, term: Term, n: Term, name: str) -> Term:
    """The part of a bound that measures the first iterate, or a bound on that, taken at the last iterate instead."""
    initial = terms.added(own for own in monomials(expanded(factored(term))) if n not in own.free)
    for fact in [own for given in hypotheses_of(where) for own in (*without_sizes(where, given), given)]:
        bounds = [own for own in terms.summands(fact.term)[1] if not own[0].height and not rows_in(own[0])]
        if len(bounds) == 1 and any(entry.data[0] == name for entry in rows_in(fact.term)):
            ((bound, weight),) = bounds
            times = grouped(initial, bound.free.__contains__).get(bound, ZERO)
            initial = expanded(initial - times * fact.term / weight)

    starts = _starts(where, name)

    def moved(part: Term) -> Term | None:
        if "entry" not in part.op:
            return None
        if part.data[0] in starts:
            return terms.entry(name, [starts[part.data[0]] + n, *part.args])
        is_first = part.data[0] == name and part.args[0].op == "number"
        return terms.rebuilt(part, [part.args[0] + n, *part.args[1:]]) if is_first else None

    last = changed_outside(initial, moved)
    is_taken_off = any(n in own.free for own in {*terms.atoms(last)} & {*terms.atoms(term)})
    return ZERO if last is initial or is_taken_off else last


def _starts(where: Context, name: str) -> dict[str, Term]:
    """The vectors that a hypothesis makes a row of the array, each with its subscript."""
    found = {}
    for fact in [fact for fact in where.facts if fact.op == "all"]:
        entries = sorted(rows_in(terms.opened(fact)[1]), key=lambda entry: len(entry.args))
        if [len(entry.args) for entry in entries] == [1, 2] and entries[1].data[0] == name:
            found[entries[0].data[0]] = entries[1].args[0]
    return found


def _induct(goal: Goal, n: Term, scale: Term, potential: Term, is_geometric: bool, plan: Plan) -> None:
    """On a new variable up to n, so that the hypotheses stay as they are."""
    scaled = expanded(factored(goal.term * scale)) if scale is not ONE else goal.term
    if scale is not ONE:
        goal = plan.apply(goal, "product", factors=[ONE / scale, scaled], signs=[sg.POSITIVE, sg.NONNEGATIVE])[1]
    if potential is not ZERO:
        goal, rest = plan.apply(goal, "addition", parts=[scaled - potential, potential], signs=[sg.NONNEGATIVE] * 2)
        plan.easier.add(rest)
    m = terms.variable(next(new_names([goal.term, *goal.context.facts], "tk")), integer=True)
    least = terms.number(goal.context.box[n].low.ceil().unique_fmpz())
    general = terms.substitute(goal.term, {n: m})
    for start in (least - 1, least):
        up_to = goal.context.assume(m - start, sg.NONNEGATIVE).assume(n - m, sg.NONNEGATIVE)
        rows = [own.args[0] for own in rows_in(terms.substitute(general, {m: start}))]
        if not defined(up_to, general) and ZERO not in rows:
            break
    goal = plan.generalise(goal, Goal(up_to, general, sg.NONNEGATIVE), {m: n})
    _, step = inducted(plan, goal, m, start)
    if not is_geometric:
        increase(plan, goal, step, m, start)
        return
    power = next(own for own in terms.subterms(general) if own.op == "exp" and m in own.free)
    powers = next(own for own in monomials(expanded(general)) if power in terms.atoms(own))
    powers = terms.product(pair for pair in terms.factors(powers)[1] if pair[0].op == "exp")
    rate, before = normal(up_to, powers / terms.substitute(powers, {m: m - 1})), terms.substitute(general, {m: m - 1})
    parts = [rate * before, expanded(normal(up_to, general - rate * before))]
    scaled_hypothesis, left = plan.apply(step, "addition", parts=parts, signs=[sg.NONNEGATIVE] * 2)
    later = left._replace(context=up_to.assume(m - start - 1, sg.NONNEGATIVE))
    plan.easier.update((scaled_hypothesis, plan.generalise(left, later)))

"""A goal about means as one about numbers, with what is plainly known of those means."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from lemmata.checks.kernel import outcomes, terms, values
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.boundedness import is_bounded
from lemmata.checks.kernel.context import Context, Fact, Goal, context
from lemmata.checks.kernel.rules.naming import leaves, names_of
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.means.parts import (
    all_parts,
    hypotheses,
    in_order,
    is_open,
    is_random_leaf,
    marked,
    means,
    opened,
    random_names,
)
from lemmata.checks.prover.means.steps import averaged, by_average, finite, learn, lemma
from lemmata.checks.prover.naming import with_names
from lemmata.checks.prover.plans import Plan, Sketch
from lemmata.checks.prover.sampling import plausible
from lemmata.checks.prover.solving import linear_parts
from lemmata.checks.prover.sums import arrays, span_of
from lemmata.numerics.exact.balls import exact_rational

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


def specialised(plan: Plan, goal: Goal, *also: Term) -> Goal:
    """With the hypotheses about whole ranges at each subscript that occurs, inside means too."""
    parts = [part for whole in (goal.term, *also, *hypotheses(goal.context)) for part in all_parts(whole)]
    entries = [part for part in parts if "entry" in part.op and not is_open(part)]
    for axis in range(max((len(entry.args) for entry in entries), default=0)):
        for index in in_order(index for entry in entries for index in entry.args[axis : axis + 1]):
            if not index.is_random and _with_index(goal.context, index, index, index) != goal.context:
                (goal,) = plan.apply(goal, "specialise", index=index, low=index, high=index)
    return goal


_with_index = cached(Context.with_index)


@cached
def everywhere(where: Context, known: Term, body: Term) -> Context:
    """What holds at the outcomes that a mean runs over, at the subscripts in its body too."""
    return specialised(Sketch(), Goal(outcomes.given(where, known), body, sg.ANY)).context


def ends_of(where: Context, x: Term, known: Term) -> Iterator[tuple[Term, int]]:
    """What the hypotheses put x below (1) or above (−1) at every outcome, as far as the bar fixes it."""
    for fact, signs in everywhere(where, known, x).facts.items():
        if (weight := dict(terms.summands(fact)[1]).get(x)) and signs != sg.NONZERO:
            end = x - fact * (1 / weight)
            if outcomes.is_fixed_by(where, end, known):
                possible = sg.of_product(signs, sg.sign_of(weight))
                yield from [
                    (end, side) for side, banned in ((1, sg.POSITIVE), (-1, sg.NEGATIVE)) if not possible & banned
                ]


def is_plainly_finite(where: Context, mean: Term) -> bool:
    known, body = mean.args
    return finite(where, body, known).is_evident or is_bounded(everywhere(where, known, body), body, known)


@cached
def _bounds(where: Context, mean: Term) -> list[Fact]:
    """What a mean inherits from its body."""
    (known, body), found = mean.args, list[Fact]()
    if is_plainly_finite(where, mean):
        inner = everywhere(where, known, body)
        ends = [*ends_of(where, body, known)] if is_random_leaf(body) else []
        box = inner.box[body]
        for end, side in ((box.high, 1), (box.low, -1)):
            if end.is_finite() and (value := exact_rational(end)).height_bits() < 20:
                ends.append((terms.number(value), side))
        for end, side in dict.fromkeys([*ends, (ZERO, 1), (ZERO, -1)]):
            if inner.signs((end - body) * side) in (sg.POSITIVE, sg.NONNEGATIVE, sg.NULL):
                found.append(((end - mean) * side, inner.signs((end - body) * side) | sg.POSITIVE))
    return found


def relevant_means(goal: Goal) -> list[Term]:
    """Those of the term, and of the hypotheses that share a random variable or a real number with it."""
    names, reals = random_names(goal.term), {x for x in goal.term.free if x.op == "real"}
    return means(
        goal.term, *[fact for fact in hypotheses(goal.context) if random_names(fact) & names or fact.free & reals]
    )


@cached
def _linked(goal: Goal) -> list[Term]:
    """The term, and the hypotheses that a chain of shared unknowns leads to. A lone number may need any."""

    def unknowns(whole: Term) -> set[Term]:
        return {
            part
            for part in terms.subterms(whole)
            if part.op in ("real", "entry", "integer entry") or part.height or is_random_leaf(part)
            if part.op not in ("+", "*", "cases")
        }

    facts = [
        fact for fact in goal.context.facts if fact.op != "all" and (fact.op == "cases" or not terms.is_truth(fact))
    ]
    reached, found = unknowns(goal.term), {goal.term: None}
    while more := [fact for fact in facts if fact not in found and (not reached or unknowns(fact) & reached)]:
        found |= dict.fromkeys(more)
        reached = reached.union(*map(unknowns, more))
    guards = [fact for fact in _guards(goal.context) if fact in facts]
    return list({**found, **dict.fromkeys(guards)})


def with_bounds(plan: Plan, goal: Goal) -> Goal:
    where, present = goal.context, means(*_linked(goal))
    for mean in present:
        known = mean.args[0]
        for term, signs in [*_bounds(where, mean), (mean, where.signs(mean))]:
            if where.shows(term, signs):
                goal = plan.have(goal, term, signs)
            elif term is not goal.term:
                goal = by_average(plan, goal, known, opened(term, known), signs)[1]
    for first, second in product(present, repeat=2):
        goal = _with_cauchy_schwarz(plan, goal, present, first, second)
    for total in [part for part in terms.subterms(goal.term) if part.op == "total" and part.uses_law]:
        goal = _with_bounds_of_terms(plan, goal, total)
    return goal


def _with_cauchy_schwarz(plan: Plan, goal: Goal, present: list[Term], first: Term, second: Term) -> Goal:
    """E(x)² ≤ E(x²), and E(x·y)² ≤ E(x²)·E(y²), where the goal has those means."""
    (known, body), where = first.args, goal.context
    if second.args[0] is not known or not all(is_plainly_finite(where, mean) for mean in (first, second)):
        return goal
    if second.args[1] is body**2 and not where.shows(second - first**2, sg.NONNEGATIVE):
        form = marked(body**2) - first * marked(body) * 2 + first**2
        pointwise, goal = by_average(plan, goal, known, form, sg.NONNEGATIVE)
        plan.rewrite(pointwise, (body - first) ** 2)
    for third in present if goal.term.uses_law and not goal.term.is_random else ():
        gap = second * third - first**2
        is_triple = third.args[0] is known and third.key < second.key and second.args[1] * third.args[1] is body**2
        if is_triple and is_plainly_finite(where, third) and _has_roots(goal.term):
            goal = plan.have(goal, gap, sg.NONNEGATIVE)
    return goal


def _has_roots(term: Term) -> bool:
    """Without any, the inequality is found by averaging where it is needed."""
    return any(power.q != 1 for part in terms.subterms(term) if part.op == "*" for power in part.data)


def _with_bounds_of_terms(plan: Plan, goal: Goal, total: Term) -> Goal:
    inner, index, body = goal.context.inside(total, goal.term.free)
    for mean in [mean for mean in means(body) if index in mean.free]:
        for term, signs in _bounds(inner, mean):
            truth = terms.binder("all", index, *span_of(total), values.test(term, signs))
            fact, rest = lemma(plan, goal, truth, sg.POSITIVE)
            if rest != goal and not fact.is_evident:
                (each,) = plan.apply(fact, "every")
                averaged(plan, each, mean.args[0], opened(each.term, means(each.term)[0].args[0]))
            goal = rest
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


def _guards(where: Context) -> list[Term]:
    """The hypotheses that do not hold at every outcome."""
    return [fact for fact, signs in where.facts.items() if where.elsewhere.facts.get(fact) != signs]


def _read_directly(goal: Goal) -> set[str]:
    guards = _guards(goal.context)
    return {part.data[0] for whole in (goal.term, *guards) for part in terms.subterms(whole) if is_random_leaf(part)}


def _meanings(goal: Goal) -> dict[Term, Term]:
    """A name for each mean, and an array for those that stand under a sum."""
    wholes = _linked(goal)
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

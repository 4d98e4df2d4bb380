"""Guesses at the rate of Chernoff's exponential, and at the bound that it will give."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.outcomes import is_fixed_by, mean
from lemmata.checks.kernel.polynomials import expanded, factored, monomials
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.means.equalities import settled, with_independence
from lemmata.checks.prover.means.events import Event
from lemmata.checks.prover.means.numbers import seems_true
from lemmata.checks.prover.means.parts import in_order, moving, put_outside, roots, slope
from lemmata.checks.prover.means.products import NO_NAMES, Naming
from lemmata.checks.prover.means.ranges import ends_of
from lemmata.checks.prover.means.steps import coefficient
from lemmata.checks.prover.plans import Progress, Sketch, new_variable
from lemmata.checks.prover.solving import grouped
from lemmata.checks.prover.sums import span_of, totals


def for_bounded_terms(goal: Goal, search: Progress, event: Event, known: Term) -> Term | None:
    """exp(−2·s²/Σ width²), where s is how far the excess is below 0 on average. The claim may only imply it."""
    where, sums = goal.context, [total for total in totals(event.excess) if total.is_random]
    if not search.allowance or len(sums) != 1 or not (rate := coefficient(event.excess, sums[0])):
        return None
    inner, index, body = where.inside(sums[0], goal.term.free)
    unknowns = moving(inner, body, known)
    ends = {side: end for end, side in ends_of(inner, unknowns[0], known)} if len(unknowns) == 1 else {}
    if len(ends) < 2:
        return None
    average = mean(unknowns[0], known)
    centre = settled(with_independence(Sketch(), Goal(inner, body, sg.ANY), average).context, average)

    def summed(term: Term) -> Term:
        low, high = span_of(sums[0])
        return terms.binder("total", index, low, high, term) if index in term.free else term * (high - low + 1)

    distance = factored(put_outside(event.excess, {sums[0]: summed(put_outside(body, {unknowns[0]: centre}))}))
    width = rate * slope(body, unknowns[0]) * (ends[1] - ends[-1])
    return None if width.is_random else terms.exp(factored(distance**2 * -2 / summed(width**2)))


def likely_rates(goal: Goal, excess: Term, decay: Term, known: Term) -> list[Term]:
    """If exp(−decay) is the best Chernoff bound, its rate is the slope of the decay by the level. Else a chord's."""
    where = goal.context
    shared = [x for x in in_order(decay.free & excess.free) if x.op == "real" and not x.is_random]
    guesses = [-slope(decay, x) / slope(excess, x) for x in shared if slope(excess, x) is not ZERO]
    level = -terms.added(
        part for part in monomials(excess) if not part.is_random and not part.uses_law and part.free & decay.free
    )
    guesses += [decay * 2 / level, decay / level] if level is not ZERO else []
    rates = dict.fromkeys(normal(where, guess) for guess in guesses)
    usable = [rate for rate in rates if rate not in (ZERO, terms.UNDEFINED) and is_fixed_by(where, rate, known)]
    return [rate for rate in usable if seems_true(Goal(where, rate, sg.NONNEGATIVE))]


def by_its_rate(goal: Goal, rate: Term, total: Term) -> Iterator[tuple[Term, Naming]]:
    """The sum, first in terms of a name for its rate, if that is more than a product of variables."""
    parts, name = terms.subterms(rate), new_variable(goal, "lambda")
    powers = [pair for part in parts if part.op == "*" for pair in zip(part.args, part.data)]
    has_root = any(power.q != 1 for _, power in powers)
    awkward = [part for part in parts if part.op == "log"]
    awkward += [base for base, power in powers if base.op == "+" or power.q != 1]
    # What the hypotheses say of the random variables would be lost with the variables that they use.
    tied = frozenset().union(*[fact.free for fact in goal.context.facts if fact.uses_law and fact.op != "integrable"])
    unknowns = [x for part in awkward for x in in_order(part.free - tied) if x.op == "real"]
    if unknowns and not rate.is_random:
        equation = factored(rate**2) - name**2 if has_root else rate - name
        options = [
            _named(goal, total, x, value, {name: rate}) for x in dict.fromkeys(unknowns) for value in roots(equation, x)
        ]
        yield from sorted(options, key=lambda option: option[0].size)[:1]
    yield total, NO_NAMES


def _named(goal: Goal, total: Term, x: Term, value: Term, names: dict[Term, Term]) -> tuple[Term, Naming]:
    """With `value` for x. A divisor in it keeps the sign that it has at the rate itself."""
    facts = [(name, sg.POSITIVE) for name in names]
    for base, power in terms.factors(factored(value))[1]:
        if power < 0 and base.op == "+":
            is_positive = seems_true(Goal(goal.context, terms.substitute(base, names), sg.POSITIVE))
            facts.append((base, sg.POSITIVE if is_positive else sg.NEGATIVE))
    inner, index, body = context([*goal.context.facts.items(), *facts]).inside(total)
    parts = grouped(expanded(normal(inner, terms.substitute(body, {x: value}))), lambda base: base.is_random)
    each = terms.added(key * factored(weight) for key, weight in parts.items())
    return terms.binder("total", index, *span_of(total), each), Naming(names, tuple(facts))

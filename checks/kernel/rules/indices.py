"""Rules about ranges of integers of any length."""

from collections.abc import Sequence
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.rules.logic import meets
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term


def every(target: Goal) -> Premises:
    """What holds at an arbitrary index holds at all."""
    require(target.term.op == "all" and target.signs & sg.POSITIVE, "the goal is not about every index")
    inner, _, body = target.context.inside(target.term)
    return Premises([goal(inner, body, sg.POSITIVE)])


def exception(target: Goal, hypothesis: Term) -> Premises:
    """What does not hold at all indices fails at one."""
    where = target.context
    require(hypothesis.op == "all" and where.facts.get(hypothesis) == sg.NULL, "no hypothesis says that this fails")
    inner, _, body = where.inside(hypothesis, target.term.free)
    return Premises([target._replace(context=inner.without([hypothesis]).assume(body, sg.NONPOSITIVE))])


def specialise(target: Goal, index: Term, low: Term, high: Term) -> Premises:
    """Hypotheses about a whole range hold at an index in it."""
    where = target.context
    return Premises([target._replace(context=where.with_index(index, low, high))], _in_range(where, index, low, high))


def _in_range(where: Context, index: Term, low: Term, high: Term) -> list[Goal]:
    require(terms.is_integral(index), "an index must be an integer")
    found = [condition for term in (index, low, high) for condition in defined(where, term)]
    if index.op == "argmax" and index.args[:2] == (low, high):
        return found
    return [*found, goal(where, index - low, sg.NONNEGATIVE), goal(where, high - index, sg.NONNEGATIVE)]


def greatest(target: Goal, place: Term, index: Term) -> Premises:
    """The value at `place`, an argmax, is at least that at any index."""
    require(place.op == "argmax", "that is not the place of a maximum")
    where = target.context
    known = where.assume(terms.body_at(place, place) - terms.body_at(place, index), sg.NONNEGATIVE)
    side = [*defined(where, place), *_in_range(where, index, *place.args[:2])]
    return Premises([target._replace(context=known)], side)


def termwise(
    target: Goal, totals: Sequence[Term], weights: Sequence[Term], share: Term, apart: Sequence[Term], signs: Signs
) -> Premises:
    """The term is Σ b(i) over a range less the indices in `apart`, where b(i) = share + Σ weight·(a total's body)."""
    where = target.context
    require(totals and len(totals) == len(weights), "each total needs a weight")
    require(all(total.op == "total" and total.args[:2] == totals[0].args[:2] for total in totals), "ranges differ")
    low, high = totals[0].args[:2]

    def body(place: Term) -> Term:
        return share + terms.added(weight * terms.body_at(total, place) for total, weight in zip(totals, weights))

    count = high - low + 1
    whole = share * count + terms.added(total * weight for total, weight in zip(totals, weights))
    require(same(where, target.term, whole - terms.added(map(body, apart))), "the term is not that sum")
    side = [condition for term in (*totals, *weights, share) for condition in defined(where, term)]
    side += [condition for place in apart for condition in _in_range(where, place, low, high)]
    side += [goal(where, a - b, sg.NONZERO) for a, b in combinations(apart, 2)]
    if share is not terms.ZERO:
        side.append(goal(where, count, sg.NONNEGATIVE))
    require(sg.within(sg.of_sum(signs, signs), target.signs), "those signs do not give the goal's")
    if not target.signs & sg.NULL:
        side.append(goal(where, count - len(apart), sg.POSITIVE))
    index = terms.fresh(where.free.union(*[term.free for term in (*totals, *weights, share, *apart)]), integer=True)
    return Premises([goal(where.with_index(index, low, high), body(index), signs)], side)


def others(target: Goal, totals: Sequence[Term], weights: Sequence[Term], apart: Term) -> Premises:
    """The term is a sum less its term at one index, and each of the other terms is 0."""
    (each,), side = termwise(target, totals, weights, terms.ZERO, [apart], sg.NULL)
    taken = target.context.free.union(*[term.free for term in (*totals, *weights, apart)])
    index = terms.fresh(taken, integer=True)
    return Premises([each._replace(context=each.context.assume(index - apart, sg.NONZERO))], side)


def peel(target: Goal, total: Term) -> Premises:
    """A sum is its last term plus the sum of the others; and likewise for what holds at all indices."""
    require(total.op in ("total", "all"), "that is not a sum")
    where, (low, high) = target.context, total.args[:2]
    values = {total: peeled(total)}
    side = [*defined(where, total), goal(where, high - low, sg.NONNEGATIVE)]
    return Premises([goal(where, terms.substitute(target.term, values), target.signs)], side)


def peeled(total: Term) -> Term:
    (index, body), (low, high) = terms.opened(total), total.args[:2]
    earlier, last = terms.binder(total.op, index, low, high - 1, body), terms.body_at(total, high)
    if total.op == "total":
        return earlier + last
    return terms.cases(earlier, sg.POSITIVE, terms.cases(last, sg.POSITIVE, terms.ONE, terms.ZERO), terms.ZERO)


def induction(target: Goal, n: Term, start: Term) -> Premises:
    """From `start` upwards in steps of 1, for an integer or a real. The hypotheses must pass from n to n − 1."""
    where = target.context
    require(n.op in ("integer", "real") and n not in start.free, "induction is on a variable, from a fixed start")
    is_counting = n.op == "integer" and not n.is_random
    require(is_counting or not (target.uses_law or start.uses_law), "with means, induction is on a fixed integer")
    first, later = [where.assume(n - start - 1, signs) for signs in (sg.NEGATIVE, sg.NONNEGATIVE)]
    assumed = later.assume(terms.substitute(target.term, {n: n - 1}), target.signs)
    side = [*defined(where, start), goal(where, n - start, sg.NONNEGATIVE), *meets(later, where, {n: n - 1})]
    return Premises([target._replace(context=first), target._replace(context=assumed)], side)


RULES = (every, exception, specialise, greatest, termwise, others, peel, induction)

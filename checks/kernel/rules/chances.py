"""Rules about `chance`. Each shows that its bars take finitely many values, and is then a fact about finite sums.

In the comments p(A) is chance(A), and p(A | G) is p(A, G)/p(G).
"""

from __future__ import annotations

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.boundedness import is_bounded
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.outcomes import NOTHING, includes, is_fixed_by, joined, mean
from lemmata.checks.kernel.rules.independence import is_member, separates
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term


def chance(*bars: Term) -> Term:
    return terms.over_outcomes("chance", [joined(*bars)])


def chance_given(seen: Term, known: Term) -> Term:
    return chance(seen, known) / chance(known)


def entropy(*bars: Term) -> Term:
    return mean(-terms.log(chance(*bars)))


@cached
def entropy_bar(term: Term) -> Term | None:
    """The bar whose entropy the term is."""
    chances = [part for part in terms.subterms(term.args[1]) if part.op == "chance"] if term.op == "mean" else []
    return next((own.args[0] for own in chances if entropy(own.args[0]) is term), None)


def has_finite_range(where: Context, known: Term) -> bool:
    """True only if the bar almost surely takes one of finitely many values."""
    return terms.is_discrete(known) and all(_is_bounded_part(where.elsewhere, part) for part in known.args)


@cached
def _is_bounded_part(anywhere: Context, part: Term) -> bool:
    if not part.args:
        return is_bounded(anywhere, terms.variable(part.data[0], integer=True), NOTHING)
    index = terms.fresh(anywhere.free | part.free, integer=True)
    row = terms.entry(part.data[0], [index], integer=True)
    if is_bounded(anywhere.with_index(index, *part.args), row, NOTHING):
        return True
    # The hypotheses about a short array are written out, and so is this sum.
    return is_bounded(anywhere, terms.binder("total", index, part.args[0], part.args[1], row**2), NOTHING)


def _finite(where: Context, *bars: Term) -> list[Goal]:
    require(all(own.op == "bar" and has_finite_range(where, own) for own in bars), "that is no bar of finite range")
    return [condition for own in bars for condition in defined(where, own)]


def bar_of(leaf: Term) -> Term:
    require(leaf.op in terms.LEAVES and len(leaf.args) <= 1, "that is not a random variable or an entry")
    return outcomes.bar([outcomes.observed(leaf)])


def _is_the_fact(target: Goal, term: Term, signs: Signs, side: list[Goal]) -> Premises:
    require(sg.within(signs, target.signs) and same(target.context, target.term, term), "the goal is not that fact")
    return Premises((), side)


def finitely_many(target: Goal, known: Term) -> Premises:
    """A function of a bar of finite range takes finitely many values, so it is integrable given anything."""
    require(target.term.op == "integrable" and target.signs & sg.POSITIVE, "the goal is not that a mean is finite")
    where, body = target.context, target.term.args[1]
    side = _finite(where, known)
    require(is_fixed_by(where, body, known), "the term reads something else")
    return Premises((), [*side, *defined(where.elsewhere, body)])


def point_mass(target: Goal, leaf: Term, value: Term) -> Premises:
    """p(X) = P(X = c) at an outcome where X = c, for c that is not random."""
    where, seen = target.context, bar_of(leaf)
    require(not value.is_random, "the value is random")
    side = [*_finite(where, seen), *defined(where, value), goal(where, leaf - value, sg.NULL)]
    return _is_the_fact(target, chance(seen) - mean(terms.cases(leaf - value, sg.NULL, ONE, ZERO)), sg.NULL, side)


def rarer(target: Goal, more: Term, less: Term) -> Premises:
    """p(more) ≤ p(less), if `more` observes all that `less` does."""
    side = _finite(target.context, more, less)
    require(includes(target.context, more, less), "the bars are not nested")
    return _is_the_fact(target, chance(less) - chance(more), sg.NONNEGATIVE, side)


def determined(target: Goal, leaf: Term, value: Term, known: Term) -> Premises:
    """p(X, G) = p(G), if X is almost surely a function of G."""
    where, seen = target.context, bar_of(leaf)
    side = _finite(where, seen, known)
    require(is_fixed_by(where, value, known), "the value reads something else")
    side += [*defined(where.elsewhere, value), goal(where.elsewhere, leaf - value, sg.NULL)]
    return _is_the_fact(target, chance(known) - chance(seen, known), sg.NULL, side)


def factorise(target: Goal, hypothesis: Term, near: Term, far: Term) -> Premises:
    """p(near, far | C) = p(near | C)·p(far | C), if the hypothesis makes the two independent given C."""
    where = target.context
    side = _finite(where, near, far)
    require(separates(where, hypothesis, near, far), "the hypothesis does not make those independent")
    common = hypothesis.args[0]
    difference = chance(near, far, common) * chance(common) - chance(near, common) * chance(far, common)
    return _is_the_fact(target, difference, sg.NULL, [*side, *_finite(where, common)])


def same_law(target: Goal, hypothesis: Term, first: Term, second: Term) -> Premises:
    """Two members of an `iid` given C have one law together with C, and so one entropy."""
    where = target.context
    require(hypothesis.op == "iid" and where.facts.get(hypothesis) == sg.POSITIVE, "that is no hypothesis of iid")
    common, *groups = hypothesis.args
    side = _finite(where, first, second, common)
    require(all(is_member(where, own, groups) for own in (first, second)), "that is not one of the iid variables")
    return _is_the_fact(target, entropy(first, common) - entropy(second, common), sg.NULL, side)


def fewer_values(target: Goal, body: Term, seen: Term, more: Term, less: Term) -> Premises:
    """E(t/p(A | more)) ≤ E(t/p(A | less)), for t ≥ 0 that reads only A and `less`.

    Each is the mean of the sum of t over the values of A that are possible given the bar, and `more` leaves fewer.
    """
    where = target.context
    side = _finite(where, seen, more, less)
    require(includes(where, more, less), "the bars are not nested")
    require(is_fixed_by(where, body, joined(seen, less)), "the term reads something else")
    difference = mean(body / chance_given(seen, less)) - mean(body / chance_given(seen, more))
    return _is_the_fact(target, difference, sg.NONNEGATIVE, [*side, goal(where.elsewhere, body, sg.NONNEGATIVE)])


def count_values(target: Goal, leaf: Term, known: Term, index: Term, low: Term, high: Term, body: Term) -> Premises:
    """E([low ≤ X ≤ high]·t(X)/p(X | G)) ≤ E(Σ t(index) over low..high), for t ≥ 0 that otherwise reads only G.

    The left side is the mean of the same sum over just those values that are possible given G.
    """
    where, anywhere = target.context, target.context.elsewhere
    side = _finite(where, bar_of(leaf), known)
    total = terms.binder("total", index, low, high, body)
    require(index not in where.free.union(leaf.free, known.free, low.free, high.free), "the index is not new")
    require(all(is_fixed_by(where, own, known) for own in (low, high, body)), "the term reads something else")
    side += [*defined(anywhere, low), *defined(anywhere, high)]
    side.append(goal(anywhere.with_index(index, low, high), body, sg.NONNEGATIVE))
    difference = mean(total) - mean(counted(leaf, known, index, low, high, body))
    return _is_the_fact(target, difference, sg.NONNEGATIVE, side)


def counted(leaf: Term, known: Term, index: Term, low: Term, high: Term, body: Term) -> Term:
    """The integrand on the left of `count_values`."""
    share = terms.substitute(body, {index: leaf}) / chance_given(bar_of(leaf), known)
    return terms.cases(leaf - low, sg.NONNEGATIVE, terms.cases(high - leaf, sg.NONNEGATIVE, share, ZERO), ZERO)


RULES = (finitely_many, point_mass, rarer, determined, factorise, same_law, fewer_values, count_values)

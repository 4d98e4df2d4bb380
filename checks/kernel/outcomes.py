"""Terms about all the outcomes of a probability space, and what is known at an outcome once a bar's values are.

A random variable is a variable or array whose name starts with terms.RANDOM, read at the present outcome. A *bar* lists
what is observed: random variables, and runs of rows of random arrays. Given a bar G:

- `integrable(t, G)` is 1 if E(|t| | G) is finite, and else 0;
- `mean(t, G)` is E(t | G) where that is so, and else 0;
- both are defined where, given G, t is almost surely defined.

`surely(c)` is 1 if c is almost surely positive, and is defined if c almost surely is. `chance(G)` is the probability
that G's values are the present ones. `independent` and `iid` are truths about the law: see rules/independence.py.
"""

from __future__ import annotations

from collections.abc import Iterable

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, context, sure_facts
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term


def bar(observed: Iterable[Term]) -> Term:
    return terms.over_outcomes("bar", observed)


NOTHING = bar(())
# It means NOTHING too. In the argument of a rule, it marks the means that the rule takes apart.
OPEN = terms.over_outcomes("bar", (), ("open",))


def joined(*bars: Term) -> Term:
    return bar(part for own in bars for part in own.args)


def observed(leaf: Term, low: Term | None = None, high: Term | None = None) -> Term:
    """A random variable, or the rows from low to high of the array of which `leaf` is an entry; by default its own."""
    ends = (low or leaf.args[0], high or leaf.args[0]) if leaf.args else ()
    return terms.over_outcomes("observed", ends, _identity(leaf))


def _identity(leaf: Term) -> tuple[str, str, int]:
    return leaf.data[0], leaf.op, len(leaf.args)


def mean(body: Term, known: Term = NOTHING) -> Term:
    return terms.over_outcomes("mean", (known, body))


def integrable(body: Term, known: Term = NOTHING) -> Term:
    return terms.over_outcomes("integrable", (known, body))


def surely(truth: Term) -> Term:
    return terms.over_outcomes("surely", (truth,)) if truth.is_random else truth


def with_sure(where: Context, truth: Term) -> Context:
    """With a truth that holds at almost every outcome."""
    sure = context([(surely(truth), sg.POSITIVE)]).facts
    return context([*where.facts.items(), *sure.items(), *sure_facts(sure)])


@cached
def given(where: Context, known: Term) -> Context:
    """What holds at almost every outcome at which a bar has the values that it has at a point of `where`."""
    kept = [fact for fact in where.facts.items() if is_fixed_by(where, fact[0], known)]
    return context([*kept, *sure_facts(where.facts)])


def is_fixed_by(where: Context, term: Term, known: Term) -> bool:
    """True only if the term is a function of the bar's values."""
    return not term.is_random or (bool(known.args) and _is_fixed(where.elsewhere, term, known))


@cached
def _is_fixed(anywhere: Context, term: Term, known: Term) -> bool:
    if not term.is_random:
        return True
    if term.op in terms.OVER_OUTCOMES:
        return _includes(anywhere, known, term.args[0])
    if term.op in terms.BINDERS:
        inner, _, body = anywhere.inside(term, known.free)
        return all(_is_fixed(anywhere, end, known) for end in term.args[:2]) and _is_fixed(inner, body, known)
    if not all(_is_fixed(anywhere, arg, known) for arg in term.args):
        return False
    if term.op not in terms.LEAVES or not term.data[0].startswith(terms.RANDOM):
        return True
    row = term.args[:1]
    ends = row[0].args[:2] if row and row[0].op == "argmax" else row * 2
    return _covers(anywhere, [part for part in known.args if part.data == _identity(term)], ends)


def includes(where: Context, outer: Term, inner: Term) -> bool:
    """True only if one bar observes all that another does."""
    return inner is outer or not inner.args or _includes(where.elsewhere, outer, inner)


def _includes(anywhere: Context, outer: Term, inner: Term) -> bool:
    return all(
        _covers(anywhere, [other for other in outer.args if other.data == part.data], part.args) for part in inner.args
    )


def _covers(anywhere: Context, runs: list[Term], ends: tuple[Term, ...]) -> bool:
    """Whether runs of one array, end to end, hold the rows between two ends. A variable has no ends."""
    if not ends:
        return bool(runs)
    low, high = ends
    if anywhere.shows(low - high, sg.POSITIVE):
        return True
    return any(
        anywhere.shows(low - run.args[0], sg.NONNEGATIVE)
        and _covers(anywhere, [other for other in runs if other is not run], (run.args[1] + 1, high))
        for run in runs
    )


def are_disjoint(where: Context, first: Term, second: Term) -> bool:
    """True only if two bars observe nothing in common."""

    def is_before(a: Term, b: Term) -> bool:
        return where.elsewhere.shows(b.args[0] - a.args[1], sg.POSITIVE)

    pairs = [(a, b) for a in first.args for b in second.args if a.data == b.data]
    return all(a.args and (is_before(a, b) or is_before(b, a) or is_before(a, a) or is_before(b, b)) for a, b in pairs)

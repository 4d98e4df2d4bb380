"""An inequality that is linear in entropies, as a sum of Shannon's inequalities, hypotheses and bounds."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.outcomes import NOTHING
from lemmata.checks.kernel.rules.chances import has_finite_range
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.information import coding
from lemmata.checks.prover.information.arrays import about_runs
from lemmata.checks.prover.information.cells import leaf_of
from lemmata.checks.prover.information.forms import entropies_in, entropy_part, flat, has_entropy, unit_of, without_unit
from lemmata.checks.prover.information.lemmas import Lemma, both_ways
from lemmata.checks.prover.information.shannon import Shannon
from lemmata.checks.prover.means.numbers import seems_true
from lemmata.checks.prover.means.parts import hypotheses, marked, means, reads
from lemmata.checks.prover.plans import Move, Progress, one_step

NAME, RANK = "Shannon's inequalities", 6


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, signs = goal
    is_relevant = has_entropy(term) or (not term.is_random and any(map(has_entropy, hypotheses(where))))
    if not is_relevant or terms.is_truth(term) or signs == sg.NONZERO:
        return
    if (unit := unit_of(where, term)) is not ONE:
        yield one_step(
            goal, "product", final=True, factors=[unit, without_unit(where, term)], signs=[sg.POSITIVE, signs]
        )
    shannon = Shannon(where, term)
    yield from _exactly(shannon, goal)
    # A corner, as of min or max, may have another proof on each side.
    for case in terms.subterms(term):
        if case.op == "cases" and not case.is_random:
            yield one_step(goal, "split", final=True, on=case.args[0], signs=case.data[0])
    if more := about_runs(where, term):
        shannon = Shannon(where, term, more)
        yield from _exactly(shannon, goal)
    if signs == sg.NULL:
        yield Move(partial(both_ways, goal=goal))
        return
    for guess in _cross_entropies(where, term):
        yield from _exactly(Shannon(where, term, [guess]), goal)
    for multiples in shannon.roughly(term):
        if multiples and seems_true(goal._replace(term=shannon.remainder(term, multiples)[1])):
            yield Move(partial(shannon.add_up, goal, multiples), once=NAME)


def _exactly(shannon: Shannon, goal: Goal) -> Iterator[Move]:
    if (multiples := shannon.exactly(goal.term, goal.signs)) is not None:
        yield Move(partial(shannon.add_up, goal, multiples))


def _cross_entropies(where: Context, term: Term) -> Iterator[Lemma]:
    """All that is no entropy is taken as the mean of −log q(X), for each X, given the other variables that it reads."""
    term = flat(where, term)
    rest, weights = term - entropy_part(term), [weight for _, weight in entropies_in(term) if weight < 0]
    read = outcomes.joined(*[reads(own.args[1]) for own in means(rest) if own.args[0] is NOTHING])
    if not (weights and read.args) or has_entropy(rest) or not has_finite_range(where, read):
        return
    constant, parts = terms.summands(rest * (-1 / min(weights)))
    loss = terms.combination([(_with_mark(part), weight) for part, weight in parts], constant)
    for part in outcomes.joined(read, *[own for own, weight in entropies_in(term) if weight < 0]).args:
        known = outcomes.bar(other for other in read.args if other is not part)
        if leaf := leaf_of(part):
            for low, high in coding.ranges_of(where, leaf, known):
                yield coding.by_cross_entropy(leaf, known, low, high, loss)


def _with_mark(monomial: Term) -> Term:
    for base, power in terms.factors(monomial)[1]:
        if base.op == "mean" and base.args[0] is NOTHING and power == 1:
            return monomial / base * marked(base.args[1])
    return monomial

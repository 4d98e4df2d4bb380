"""Facts that relate the entropy of a run of any length to those of its rows. The search proves most by induction."""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.rules.chances import bar_of, entropy, entropy_bar
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.information.cells import MOST_SINGLE_ROWS
from lemmata.checks.prover.information.coding import ranges_of
from lemmata.checks.prover.information.forms import entropies_in, entropy_part, has_entropy
from lemmata.checks.prover.information.lemmas import Lemma
from lemmata.checks.prover.means.parts import hypotheses, independences
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.sums import span_of


def about_runs(where: Context, term: Term) -> list[Lemma]:
    parts = {part: None for whole in (term, *hypotheses(where)) for part in terms.subterms(whole)}
    runs = {run: None for part in parts if (own := entropy_bar(part)) for run in own.args if run.args}
    found = [lemma for part in parts if part.op == "total" and has_entropy(part) for lemma in _of_sum(where, part)]
    return found + [lemma for run in runs for own in _smaller_problems(run) for lemma in _of_run(where, own)]


def _smaller_problems(run: Term) -> list[Term]:
    """A run of any length is left to induction, and a long one of a fixed length is halved."""
    low, high = run.args
    if (span := high - low).op != "number":
        return [run]
    middle = low + int(span.data[0]) // 2
    halves = [(low, middle), (middle + 1, high)] if span.data[0] >= MOST_SINGLE_ROWS else []
    return [terms.over_outcomes("observed", ends, run.data) for ends in halves]


def _of_sum(where: Context, total: Term) -> Iterator[Lemma]:
    """It is linear, and a sum of the entropies of rows is at least their joint entropy."""
    index, body = terms.opened(total, where.free)
    span, rows = span_of(total), entropies_in(body)
    if entropy_part(body) is not body:
        return
    totals = [terms.binder("total", index, *span, entropy(known)) for known, _ in rows]
    weights = [terms.number(-weight) for _, weight in rows]

    def by_linearity(plan: Plan, goal: Goal) -> None:
        plan.apply(
            goal, "termwise", totals=[total, *totals], weights=[ONE, *weights], share=ZERO, apart=[], signs=sg.NULL
        )

    if totals != [total]:
        yield Lemma(total + terms.added(own * weight for own, weight in zip(totals, weights)), sg.NULL, by_linearity)
    for (known, _), own in zip(rows, totals):
        if all(part.args == (index, index) for part in known.args):
            whole = outcomes.bar(terms.over_outcomes("observed", span, part.data) for part in known.args)
            yield Lemma(own - entropy(whole), sg.NULL if _kinds(where, whole) else sg.NONNEGATIVE)


def _of_run(where: Context, run: Term) -> Iterator[Lemma]:
    whole, (low, high) = outcomes.bar([run]), run.args
    first, count = terms.entry(run.data[0], [low], integer=True), high - low + 1
    for least, most in ranges_of(where, first):
        yield Lemma(count * terms.log(most - least + 1) - entropy(whole), sg.NONNEGATIVE)
    if "iid" in _kinds(where, whole):
        yield Lemma(count * entropy(bar_of(first)) - entropy(whole), sg.NULL)


def _kinds(where: Context, whole: Term) -> set[str]:
    """Which of `independent` and `iid` the hypotheses say of its rows, given nothing."""
    plain = [fact for fact in independences(where) if len(fact.args) == 2 and not fact.args[0].args]
    return {fact.op for fact in plain if outcomes.includes(where, fact.args[1], whole)}

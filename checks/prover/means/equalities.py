"""What a mean equals, by a hypothesis, by independence or by symmetry."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.outcomes import includes, is_fixed_by, joined, mean
from lemmata.checks.kernel.rules.independence import forget, relabel, relabelled
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.prover.means.parts import hypotheses, in_order, independences, means, reads
from lemmata.checks.prover.means.steps import learn
from lemmata.checks.prover.plans import Plan


class Symmetry(NamedTuple):
    """A rule that makes a mean equal to `new`."""

    new: Term
    rule: str
    arguments: dict[str, Any]


@cached
def by_independence(where: Context, old: Term) -> Symmetry | None:
    """Forget what is independent of the body, or else move the body to the first rows. Neither needs finiteness."""
    if old.op != "mean":
        return None
    known, body = old.args
    nothing = Goal(where, ZERO, sg.ANY)
    for hypothesis in independences(where):
        for arguments in _forgettable(where, body, known, hypothesis):
            with suppress(Rejected):
                forget(nothing, **arguments)
                return Symmetry(mean(body, arguments["less"]), "forget", arguments)
    for hypothesis in independences(where):
        if hypothesis.op == "iid" and hypothesis.args[0] is known:
            with suppress(Rejected):
                moves = _to_the_front(where, body, hypothesis)
                relabel(nothing, body, hypothesis, moves)
                if (new := mean(relabelled(where, body, known, moves), known)) is not old:
                    return Symmetry(new, "relabel", {"body": body, "hypothesis": hypothesis, "moves": moves})
    return None


def _forgettable(where: Context, body: Term, known: Term, hypothesis: Term) -> Iterator[dict[str, Term]]:
    common, *groups = hypothesis.args
    if not known.args or not includes(where, known, common):
        return
    own = outcomes.bar(part for part in reads(body).args if not includes(where, known, outcomes.bar([part])))
    near = own if len(groups) == 1 else joined(*[g for g in groups if not outcomes.are_disjoint(where, g, own)])
    needed = joined(near, common, reads(body))
    far = outcomes.bar(part for part in known.args if outcomes.are_disjoint(where, outcomes.bar([part]), needed))
    if far.args:
        less = joined(common, outcomes.bar(part for part in known.args if part not in far.args))
        rest = [part for part in less.args if not includes(where, joined(common, near), outcomes.bar([part]))]
        far = joined(far, outcomes.bar(rest))
        yield {"body": body, "more": known, "less": less, "hypothesis": hypothesis, "near": near, "far": far}


def _to_the_front(where: Context, body: Term, hypothesis: Term) -> dict[Term, Term]:
    known, *groups = hypothesis.args
    used = [part for part in reads(body).args if not includes(where, known, outcomes.bar([part]))]
    if len(groups) > 1:
        members = [part for group in groups for part in group.args]
        return dict(zip([member for member in members if member in used], members))
    used.sort(key=lambda part: (terms.summands(part.args[0])[0] if part.args else 0, part.key))
    rows = [(run.args[0] + k, run.data) for run in groups[0].args for k in range(len(used))]
    return {part: terms.over_outcomes("observed", [row, row], data) for part, (row, data) in zip(used, rows)}


def values_of(where: Context, old: Term, signs: Signs) -> Iterator[Term]:
    """Simpler terms v of which the hypotheses say that old − v has these signs."""
    for fact in in_order(hypotheses(where)):
        if weight := dict(terms.summands(fact)[1]).get(old):
            value = old - fact * (1 / weight)
            is_simpler = all((other.size, other.key) < (old.size, old.key) for other in means(value))
            has_signs = sg.within(sg.of_product(where.facts[fact], sg.sign_of(weight)), signs)
            if has_signs and is_simpler and is_fixed_by(where, value, old.args[0]):
                yield value


def value_of(where: Context, old: Term) -> Term | None:
    return next(values_of(where, old, sg.NULL), None)


def settled(where: Context, old: Term) -> Term:
    """The simplest term that the hypotheses make equal to a mean."""
    value = value_of(where, old)
    return old if value is None else settled(where, value) if value.op == "mean" else value


def with_independence(plan: Plan, goal: Goal, old: Term) -> Goal:
    """With the equations that independence and symmetry give of a mean."""
    while symmetry := by_independence(goal.context, old):
        goal, old = learn(plan, goal, symmetry.rule, **symmetry.arguments), symmetry.new
    return goal

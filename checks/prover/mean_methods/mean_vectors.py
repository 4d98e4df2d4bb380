"""The norm of a mean is at most the mean of the norm: average Cauchy and Schwarz's inequality with that mean."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal
from lemmata.checks.kernel.outcomes import integrable, mean
from lemmata.checks.kernel.terms import HALF, ONE, Term
from lemmata.checks.prover.linear_algebra.networks import cell_of, summed
from lemmata.checks.prover.linear_algebra.squares import Pairing
from lemmata.checks.prover.linear_algebra.unknowns import under_roots
from lemmata.checks.prover.means.parts import marked, means, put_outside
from lemmata.checks.prover.plans import Move, Plan, Progress

NAME, RANK = "the norm of a mean", 19.7


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    for square in sorted(under_roots([goal.term]), key=terms.by_key):
        cell = cell_of(square, goal.context.free)[1]
        if cell.op == "*" and cell.data == (2,) and len({own.args[0] for own in means(cell)}) == 1:
            yield Move(partial(_have_bound, goal, square), once=(NAME, square))


def _have_bound(goal: Goal, square: Term, plan: Plan) -> None:
    """With m = E(Z), ‖m‖² = E(⟨m, Z⟩) ≤ ‖m‖·E(‖Z‖)."""
    indices, cell = cell_of(square, goal.context.free)
    entry, found = cell.args[0], means(cell)
    bar, norm = found[0].args[0], square**HALF
    random = put_outside(entry, {own: own.args[1] for own in found})
    length = summed(indices, random**2)
    bound = mean(length**HALF, bar)
    if not goal.context.shows(integrable(length**HALF, bar), sg.POSITIVE):
        goal = plan.have(goal, integrable(length**HALF, bar), sg.POSITIVE)
    fact, rest = plan.apply(goal, "have", term=bound - norm, signs=sg.NONNEGATIVE)
    # A term that falls with the norm of the mean is then shown with the mean of the norm in its place.
    if (weight := dict(terms.summands(goal.term)[1]).get(norm, 0)) < 0 and bound not in means(goal.term):
        gain = (norm - bound) * weight
        plan.apply(rest, "addition", parts=[goal.term - gain, gain], signs=[goal.signs, sg.NONNEGATIVE])
    fact = plan.apply(fact, "split", on=square, signs=sg.POSITIVE)[0]
    factors = [norm * bound - square, ONE / norm]
    fact = plan.apply(fact, "product", factors=factors, signs=[sg.NONNEGATIVE, sg.POSITIVE])[0]
    projected = summed(indices, entry * put_outside(entry, {own: marked(own.args[1]) for own in found}))
    (each,) = plan.apply(fact, "average", known=bar, form=norm * marked(length**HALF) - projected)
    pairing = Pairing((length, square), {}, len(indices), length, square, summed(indices, entry * random))
    pairing.with_roots(1).show(plan, each)

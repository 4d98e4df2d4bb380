"""One variable: cut where the term touches zero, differentiate near each such end, and enclose the rest."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import arb

from lemmata.checks.kernel import enclosures, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.contact import grid, simple_between, touches, value_of
from lemmata.checks.prover.forms import Form, brought_into, difficulty, forms, is_transcendental, slope
from lemmata.checks.prover.plans import HOPELESS, Move, Plan, Progress, one_step
from lemmata.checks.prover.sampling import BITS, Points, is_smooth_goal
from lemmata.checks.prover.segments import monotonically
from lemmata.checks.prover.solving import ends, linear_bounds
from lemmata.checks.prover.subdivision import subdivide
from lemmata.numerics.primitives.interval import Interval

NAME, RANK = "signs of derivatives", 40
_MOST_FORMS = 4


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    if len(term.free | where.free) != 1 or not term.free or not is_smooth_goal(goal):
        return
    (x,) = term.free
    (low, *_), (high, *_) = ends(where, x)
    points = grid(x, low.end, high.end)
    # What the grid shows is final only if the bounds on x are all the hypotheses.
    exhaustive = sum(map(len, linear_bounds(where, x))) == len(where.facts) and sum(map(len, ends(where, x))) == 2
    if sg.NEGATIVE in points.signs(term):
        if exhaustive:
            yield HOPELESS
        return
    yield Move(partial(_by_sturm, goal, x, low.end, high.end), final=True)
    if (contact := touches(where, term, x, points)) is not None:
        if exhaustive and goal.signs == sg.POSITIVE:
            yield HOPELESS
        yield one_step(goal, "split", final=True, on=x - contact, signs=sg.NONNEGATIVE)
    tight = [end for end in (0, -1) if not _has_room(goal, x, end)]
    if not tight:
        yield Move(lambda plan: subdivide(plan, goal, 60))
        yield Move(lambda plan: subdivide(plan, goal, 100_000, order=16))
    options = [
        (form, _steady_run(form, where, x, points, tight[0] if tight else 0))
        for form in forms(where, term, x)[:_MOST_FORMS]
    ]
    easiest = min((difficulty(where, slope(where, form.term, x))[0] for form, _ in options), default=0)

    # The signs of sin and cos follow from each other's, so a cut has to break the circle.
    waves = any(part.op in ("sin", "cos") for part in terms.subterms(term))

    def rank(option: tuple[Form, int]) -> tuple[bool, bool]:
        return difficulty(where, slope(where, option[0].term, x))[0] > easiest, option[1] < points.count

    for place, (form, run) in enumerate(sorted(options, key=rank)):
        if run == points.count:
            yield Move(lambda plan, form=form: monotonically(plan, brought_into(plan, goal, form), x), min(place, 2))  # type: ignore[misc]
        if tight and run > 2 and (run < points.count or place == 0):
            places = points[x] if tight[0] == 0 else points[x][::-1]
            cut = _cut_within(places[:run], value_of((low.end, high.end)[tight[0]]))
            yield Move(
                partial(_near_end, goal, form, x, (cut - x) * (1 if tight[0] == 0 else -1)),
                min(place, 2) + (run == points.count and not waves),
            )


def _by_sturm(goal: Goal, x: Term, low: Term, high: Term, plan: Plan) -> None:
    require(not is_transcendental(goal.term), "not a polynomial")
    outside = [
        end
        if end.op in ("number", "lowest", "highest")
        else simple_between(value_of(end) + step, value_of(end) + 2 * step)
        for end, step in ((low, -1e-12), (high, 1e-12))
    ]
    plan.apply(goal, "sturm", x=x, low=outside[0], high=outside[1])


def _has_room(goal: Goal, x: Term, end: int) -> bool:
    """Whether enclosures settle the goal close to the first end, or to the last."""
    whole = enclosures.whole_cell(goal)[x]
    edge, other, inwards = (whole.low, whole.high, 1) if end == 0 else (whole.high, whole.low, -1)
    with enclosures.working_at(BITS, 4):
        if edge.is_finite():
            inner = edge + inwards * 2.0**-60 * (abs(other - edge).min(arb(1)) if whole.bounded else 1)
        else:
            inner = -inwards * (2**20 + 2 * (abs(other) if other.is_finite() else arb(0)))
        return enclosures.settles(goal, {x: Interval(*sorted([edge, inner.mid()]))}, 4)


def _steady_run(form: Form, where: Context, x: Term, points: Points, end: int) -> int:
    """For how many points from an end the form is monotone, with no change of sign in what it was divided by."""
    watched = [base for condition in form.conditions for base, _ in terms.factors(condition)[1]]
    run = points.count
    for term in (*watched, slope(where, form.term, x)):
        signs = points.signs(term)[:: 1 if end == 0 else -1]
        first = next((sign for sign in signs if sign & sg.NONZERO), sg.POSITIVE)
        run = min(run, next((k for k, sign in enumerate(signs) if sign == sg.opposite(first)), run))
    if form.sides and len({points.signs(half)[2 if end == 0 else -3] for half in form.sides}) > 1:
        return 0
    return run


def _cut_within(places: list[arb], edge: arb) -> Term:
    """A simple number well inside a run of points, but not close to the end that it starts from."""
    last = places[-1]
    if edge.is_finite():
        return simple_between(edge + (last - edge) * 0.45, edge + (last - edge) * 0.95)
    return simple_between(places[-2], places[max(0, len(places) - 5)])


def _near_end(goal: Goal, form: Form, x: Term, distance: Term, plan: Plan) -> None:
    near, far = plan.apply(goal, "split", on=distance, signs=sg.NONNEGATIVE)
    plan.easier.add(far)
    monotonically(plan, brought_into(plan, near, form), x)

"""Rules about the one zero of a function in an open interval."""

from collections.abc import Sequence

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.rules.calculus import Segment
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term


def crossing(target: Goal, below: Term, above: Term, rising: bool, vanishing: Sequence[str]) -> Premises:
    """A smooth function that takes both signs has a zero, and only one if it passes through each in the same direction.

    `below` and `above` are points of the interval, or ends at which the limit is taken. The function is first
    divided by the distance from each end named in `vanishing`, which changes no sign inside.
    """
    where, truth = target.context, target.term
    require(truth.op == "solvable" and target.signs & sg.POSITIVE, "the goal is not that an equation has one solution")
    inner, x, body = where.inside(truth, below.free | above.free)
    low, high = truth.args[:2]
    for name in vanishing:
        require(name in ("low", "high") and truth.args[name == "high"].op not in ("lowest", "highest"), "a bad end")
        body /= x - low if name == "low" else high - x
    segment = Segment(inner, body, x, low, high, ())
    main = [goal(segment.inside.assume(body, sg.NULL), segment.slope, sg.POSITIVE if rising else sg.NEGATIVE)]
    side = [*segment.side]
    for place, sign in ((below, sg.NEGATIVE), (above, sg.POSITIVE)):
        if place in (low, high):
            main.append(goal(segment.base, segment.value_at("low" if place is low else "high"), sign))
        else:
            main.append(goal(where, terms.body_at(truth, place), sign | sg.NULL))
            side += [*defined(where, place), *[goal(where, own, sg.POSITIVE) for own in _distances(truth, place)]]
    return Premises(main, side)


def solution(target: Goal, root: Term) -> Premises:
    """Where an equation has one solution in an interval, `root` lies there and solves it."""
    require(root.op == "root", "that term is no root")
    known = target.context.assume(terms.body_at(root, root), sg.NULL)
    for distance in _distances(root, root):
        known = known.assume(distance, sg.POSITIVE)
    side = [*defined(target.context, root), goal(target.context, solvable(root), sg.POSITIVE)]
    return Premises([target._replace(context=known)], side)


def solvable(root: Term) -> Term:
    x, body = terms.opened(root)
    return terms.binder("solvable", x, root.args[0], root.args[1], body)


def _distances(binder: Term, place: Term) -> list[Term]:
    low, high = binder.args[:2]
    return [place - low] * (low is not terms.LOWEST) + [high - place] * (high is not terms.HIGHEST)


RULES = (crossing, solution)

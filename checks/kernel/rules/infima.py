"""Rules about the infimum of a function over an open interval."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.rules.calculus import Segment
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term


def bounded(target: Goal, by: Term) -> Premises:
    require(target.term.op == "bounded" and target.signs & sg.POSITIVE, "the goal is not that a function is bounded")
    inner, _, body = target.context.inside(target.term, by.free)
    return Premises([goal(inner, body - by, sg.NONNEGATIVE)], defined(target.context, by))


def infimum_above(target: Goal, infimum: Term, bound: Term) -> Premises:
    """The term is infimum − bound. It is positive if a continuous function stays above the bound even at its ends."""
    where = _difference(target, infimum, bound, 1)
    inner, x, body = target.context.inside(infimum, bound.free)
    main = [goal(inner, body - bound, target.signs)]
    if target.signs == sg.NONNEGATIVE:
        return Premises(main, where)
    segment = Segment(inner, body - bound, x, infimum.args[0], infimum.args[1], ())
    return Premises([*main, *segment.both_ends(sg.POSITIVE, strict_inside=False)], [*where, *segment.side])


def infimum_below(target: Goal, infimum: Term, bound: Term, at: Term) -> Premises:
    """The term is bound − infimum. The function comes down to the bound at a point, or in the limit at an end."""
    where, (low, high) = target.context, infimum.args[:2] if infimum.op == "infimum" else (at, at)
    side = _difference(target, infimum, bound, -1)
    inner, x, body = where.inside(infimum, bound.free | at.free)
    side.append(goal(where, terms.binder("bounded", x, low, high, body), sg.POSITIVE))
    if at in (low, high):
        segment = Segment(inner, bound - body, x, low, high, ())
        value = segment.value_at("low" if at is low else "high")
        return Premises([goal(segment.base, value, target.signs)], [*side, *segment.side])
    inside = [at - low] * (low is not terms.LOWEST) + [high - at] * (high is not terms.HIGHEST)
    side += [*defined(where, at), *[goal(where, distance, sg.POSITIVE) for distance in inside]]
    return Premises([goal(where, bound - terms.body_at(infimum, at), target.signs)], side)


def _difference(target: Goal, infimum: Term, bound: Term, direction: int) -> list[Goal]:
    require(infimum.op == "infimum" and target.signs in (sg.POSITIVE, sg.NONNEGATIVE), "this rule bounds an infimum")
    require(same(target.context, target.term, (infimum - bound) * direction), "the term is not that difference")
    return [*defined(target.context, infimum), *defined(target.context, bound)]


RULES = (bounded, infimum_above, infimum_below)

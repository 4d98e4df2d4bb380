"""Rules about means. None holds for finite spaces only, and none assumes a named inequality."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.boundedness import is_bounded
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.outcomes import OPEN, integrable, mean
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, Term


def average(target: Goal, known: Term, form: Term) -> Premises:
    """The term is linear in some means given a bar, so it keeps the sign that it has with their bodies in their place.

    `form` is the term with OPEN as the bar of those means.
    """
    require(target.signs not in (sg.NEVER, sg.NONZERO), "a mean keeps to one side only")
    where, linear = target.context, _Linear(target.context, known, form)
    require(same(where, target.term, linear.with_(lambda body: mean(body, known))), "the term is not that combination")
    return Premises([goal(outcomes.given(where, known), linear.with_(lambda body: body), target.signs)], linear.side)


def dominated(target: Goal, form: Term, exactly: bool) -> Premises:
    """A term is integrable if it is exactly a combination of integrable ones, or within one of their sizes."""
    require(target.term.op == "integrable" and target.signs & sg.POSITIVE, "the goal is not that a mean is finite")
    known, body = target.term.args
    linear, inner = _Linear(target.context, known, form), outcomes.given(target.context, known)
    if exactly:
        return Premises([goal(inner, linear.with_(lambda own: own) - body, sg.NULL)], linear.side)
    bound = linear.with_(lambda own: terms.cases(own, sg.NONNEGATIVE, own, -own))
    return Premises([goal(inner, bound - body, sg.NONNEGATIVE), goal(inner, bound + body, sg.NONNEGATIVE)], linear.side)


def scaled(target: Goal, factor: Term, rest: Term) -> Premises:
    """An evidently bounded term times an integrable one is integrable."""
    require(target.term.op == "integrable" and target.signs & sg.POSITIVE, "the goal is not that a mean is finite")
    known, body = target.term.args
    inner = outcomes.given(target.context, known)
    require(is_bounded(inner, factor, known), "the factor is not evidently bounded")
    side = [*defined(inner, factor), goal(inner, factor * rest - body, sg.NULL)]
    return Premises([goal(target.context, integrable(rest, known), sg.POSITIVE)], side)


class _Linear:
    """A combination of the means that are marked OPEN, through sums and cases, with weights that a bar fixes."""

    def __init__(self, where: Context, known: Term, form: Term) -> None:
        require(known.op == "bar", "that is no bar")
        self.known, self.side = known, [*defined(where, known)]
        self.with_ = self._read(where, form)

    def _read(self, where: Context, part: Term) -> Callable[[Callable[[Term], Term]], Term]:
        """The part, as a function of what stands for the mean of each body."""
        if not _has_open_mean(part):
            self._require_fixed(where, part)
            return lambda put: part
        if part.op == "mean":
            self.side.append(goal(where, integrable(part.args[1], self.known), sg.POSITIVE))
            return lambda put: put(part.args[1])
        if part.op == "+":
            args = [self._read(where, arg) for arg in part.args]
            return lambda put: terms.rebuilt(part, [arg(put) for arg in args])
        if part.op == "*":
            (base, power), *others = [pair for pair in zip(part.args, part.data) if _has_open_mean(pair[0])]
            require(power == 1 and not others, "the term is not linear in its means")
            weight, inner = part / base, self._read(where, base)
            self._require_fixed(where, weight)
            return lambda put: weight * inner(put)
        if part.op == "cases":
            test, signs = part.args[0], part.data[0]
            self._require_fixed(where, test)
            guards = (signs, sg.other(signs))
            yes, no = [self._read(where.assume(test, guard), arg) for guard, arg in zip(guards, part.args[1:])]
            return lambda put: terms.cases(test, signs, yes(put), no(put))
        low, high = part.args[:2]
        for end in (low, high):
            self._require_fixed(where, end)
        inside, index, body = where.inside(part, self.known.free)
        each = self._read(inside, body)
        return lambda put: terms.binder("total", index, low, high, each(put))

    def _require_fixed(self, where: Context, weight: Term) -> None:
        require(outcomes.is_fixed_by(where, weight, self.known), "a weight is not fixed by what is given")
        self.side += defined(where, weight)


@cached
def _has_open_mean(term: Term) -> bool:
    if term.op in ("+", "*", "cases", "total"):
        return term.uses_law and any(map(_has_open_mean, term.args[{"cases": 1, "total": 2}.get(term.op, 0) :]))
    return term.op == "mean" and term.args[0] is OPEN


def tower(target: Goal, body: Term, outer: Term, inner: Term) -> Premises:
    """E(E(t | inner) | outer) = E(t | outer), where the right side is finite and `inner` observes no less."""
    where = target.context
    side = [*_nested(where, outer, inner), goal(where, integrable(body, outer), sg.POSITIVE)]
    middle = mean(body, inner)
    for truth in (integrable(body, inner), integrable(middle, outer)):
        where = where.assume(truth, sg.POSITIVE)
    return Premises([target._replace(context=where.assume(mean(middle, outer) - mean(body, outer), sg.NULL))], side)


def tonelli(target: Goal, inner: Term) -> Premises:
    """A term that is not negative is integrable if its mean given more is finite and integrable."""
    require(target.term.op == "integrable" and target.signs & sg.POSITIVE, "the goal is not that a mean is finite")
    where, (outer, body) = target.context, target.term.args
    anywhere = outcomes.given(where, outer)
    main = [goal(anywhere, integrable(body, inner), sg.POSITIVE)]
    main.append(goal(where, integrable(mean(body, inner), outer), sg.POSITIVE))
    return Premises(main, [*_nested(where, outer, inner), goal(anywhere, body, sg.NONNEGATIVE)])


def _nested(where: Context, outer: Term, inner: Term) -> list[Goal]:
    require(outer.op == inner.op == "bar" and outcomes.includes(where, inner, outer), "the bars are not nested")
    return [*defined(where, outer), *defined(where, inner)]


def null(target: Goal, body: Term, known: Term) -> Premises:
    """A term that is never negative is almost surely 0 wherever its mean is."""
    where = target.context
    side = [goal(where, integrable(body, known), sg.POSITIVE)]
    side += [goal(outcomes.given(where, known), body, sg.NONNEGATIVE)]
    fact = terms.cases(body, sg.POSITIVE, mean(body, known), ONE)
    return Premises([target._replace(context=where.assume(fact, sg.POSITIVE))], side)


def always(target: Goal, truth: Term) -> Premises:
    """What is shown with no fact about the present outcome holds at almost every one."""
    shown = goal(target.context.elsewhere, truth, sg.POSITIVE)
    return Premises([shown, target._replace(context=outcomes.with_sure(target.context, truth))])


RULES = (average, dominated, scaled, tower, tonelli, null, always)

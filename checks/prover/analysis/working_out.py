"""One step towards a goal without integrals, series or limits: a case, a cut, or a closed form."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import reduce

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.limits import SignNeeded, limit
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.rules.convergent import length
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, ZERO, Term, convergence
from lemmata.checks.prover.analysis.antiderivatives import antiderivative
from lemmata.checks.prover.analysis.decomposing import Classical, Series, classical_integrals
from lemmata.checks.prover.analysis.parts import Fork, has_calculus, likely, opened_in
from lemmata.checks.prover.plans import Plan, Sketch, variables
from lemmata.checks.prover.solving import solutions

_MOST_SIGNS, _MOST_STEPS = 8, 40
_HARD = ("total", "gammainc", "betainc", "lgamma")


def pending(term: Term) -> Iterator[Term]:
    """The outermost parts that hold an integral, a series or a limit: binders, and cases that guard one."""
    if not has_calculus(term):
        return
    if term.op in terms.BINDERS:
        yield from [own for end in term.args[:2] for own in pending(end)] or [term]
    elif term.op == "cases":
        yield from pending(term.args[0]) if has_calculus(term.args[0]) else [term]
    else:
        for arg in term.args:
            yield from pending(arg)


def advanced(plan: Plan, goal: Goal, of: Term) -> Goal:
    """The goal after a step on one of its pending parts. Raises Fork if there are cases to tell apart first."""
    for _ in range(_MOST_SIGNS):
        try:
            return _step(plan, goal, of)
        except SignNeeded as needed:
            term, where = needed.term, goal.context
            require(term.free <= where.free | goal.term.free, "a sign is unclear")
            if where.shows(term, sg.NULL):
                return _with_equation_solved(plan, goal, term)
            signs = likely(where, term)
            if signs not in (sg.POSITIVE, sg.NEGATIVE) or where.shows(term, signs):
                raise Fork(term, sg.POSITIVE if where.signs(term) & sg.POSITIVE else sg.NEGATIVE) from None
            if _may_vanish(where, term):
                raise Fork(term, signs) from None
            goal = plan.have(goal, term, signs)
    raise Rejected("too many signs are needed")


def _with_equation_solved(plan: Plan, goal: Goal, zero: Term) -> Goal:
    """An expansion does not use that log p = log q, so p is replaced by q."""
    for x in [x for x in variables(zero) if x.op == "real"]:
        if len(roots := solutions(zero, x)) == 1:
            return plan.apply(goal, "replace", old=x, new=simplified(goal.context, roots[0]), in_hypotheses=True)[1]
    raise Rejected("a limit turns on a term that is zero")


def _may_vanish(where: Context, term: Term) -> bool:
    """Sampling misses an edge such as that of λ ≥ 0 now and then."""
    bases = [base for base, _ in terms.factors(term)[1]] if where.signs(term) & sg.NULL else []
    return any(where.signs(base) in (sg.NONNEGATIVE, sg.NONPOSITIVE) for base in bases)


def closed_form(where: Context, term: Term) -> Term:
    """What the steps would make of a term."""
    if (found := _closed_form(where, term)) is None:
        raise Rejected("no closed form was found")
    return found


@cached
def _closed_form(where: Context, term: Term) -> Term | None:
    for _ in range(_MOST_STEPS):
        if not has_calculus(term := simplified(where, term)):
            return term
        try:
            where, term, _ = advanced(Sketch(), Goal(where, term, sg.ANY), next(pending(term)))
        except Fork as fork:
            yes, no = [_closed_form(where.assume(fork.on, own), term) for own in (fork.signs, sg.other(fork.signs))]
            return yes and no and terms.cases(fork.on, fork.signs, yes, no)
        except Rejected:
            break
    return None


def _step(plan: Plan, goal: Goal, of: Term) -> Goal:
    if of.op == "cases":
        raise Fork(of.args[0], of.data[0])
    inner, x, body = opened_in(goal, of)
    if fixed := next(_fixed_parts(body, x), None):
        return _step(plan, goal, fixed)
    if of.op in terms.LIMITS:
        near, form = _near_the_end(goal.context, of, inner, x) if has_calculus(body) else (_far_end(of), body)
        return plan.apply(goal, "tends", of=of, x=x, near=near, form=form)[1]
    if has_calculus(body):
        return plan.apply(goal, "rewrite_body", of=of, x=x, body=closed_form(inner, body))[1]
    if terms.is_truth(of):
        with suppress(_NotSmall):
            return _by_size(plan, goal, of, body, x)
    if case := _moving_case(body, x):
        return _without_case(plan, goal, of, case)
    return _summed(plan, goal, of) if of.op in terms.SERIES else _integrated(plan, goal, of)


def _fixed_parts(body: Term, x: Term) -> Iterator[Term]:
    """What can be settled outside the binder: a case, or another integral, that does not depend on its variable."""
    for part in pending(body):
        if x not in part.free or (part.op == "cases" and x not in part.args[0].free):
            yield part
        elif part.op in terms.BINDERS:
            y, inner = terms.opened(part)
            yield from (
                own for own in _fixed_parts(inner, y) if x not in (own.args[0] if own.op == "cases" else own).free
            )
    for part in reversed(terms.subterms(body)):
        if part.op == "cases" and x in part.free and x not in part.args[0].free and _is_top(body, part):
            yield next(pending(part.args[0]), part)


def _is_top(body: Term, case: Term) -> bool:
    """A test under another case need not be defined outside that."""
    return not any(
        own.op == "cases" and own is not case and case in terms.subterms(own) for own in terms.subterms(body)
    )


def _moving_case(term: Term, x: Term) -> Term | None:
    """An outermost one whose test holds no other."""
    case = next((own for own in reversed(terms.subterms(term)) if own.op == "cases" and x in own.free), None)
    return case and (_moving_case(case.args[0], x) or case)


class _NotSmall(Exception):
    pass


def _by_size(plan: Plan, goal: Goal, truth: Term, body: Term, x: Term) -> Goal:
    if truth.op == "converges" and _moving_case(body, x):
        raise _NotSmall
    alone = Goal(goal.context, truth, sg.POSITIVE)
    try:
        plan.apply(alone, "decaying")
    except SignNeeded:
        raise
    except Rejected:
        raise _NotSmall from None
    return goal._replace(term=ONE) if goal == alone else plan.have(goal, truth, sg.POSITIVE)


def _without_case(plan: Plan, goal: Goal, of: Term, case: Term) -> Goal:
    """Cut the range where the test changes its sign; where it keeps one, take that branch."""
    (inner, x, body), test, where = opened_in(goal, of), case.args[0], goal.context
    if x not in test.free:
        raise Fork(test, case.data[0])
    for root in [simplified(where, own) for own in solutions(test, x)]:
        for point in _points_of_change(inner, case, x, root) if of.op in terms.SERIES else [root]:
            if point is not terms.UNDEFINED and _is_inside(where, of, point):
                return plan.apply(goal, "cut_range", of=of, at=point)[0]
    signs = likely(inner, test)
    require(sg.within(signs, case.data[0]) or not signs & case.data[0], "a test changes its sign")
    taken = terms.substitute(body, {case: case.args[1 if signs & case.data[0] else 2]})
    return plan.apply(goal, "rewrite_body", of=of, x=x, body=taken)[1]


def _points_of_change(inner: Context, case: Term, k: Term, root: Term) -> list[Term]:
    """The first integer at or after a root, the first one after it, or both."""
    at, after = -terms.function("floor", -root), terms.function("floor", root) + 1
    if case.data[0] == sg.NONZERO:
        return [at, after]
    rises = likely(inner, terms.substitute(case.args[0], {k: k + 1}) - case.args[0]) & sg.POSITIVE
    return [at] if bool(rises) == (case.data[0] == sg.NONNEGATIVE) else [after]


def _is_inside(where: Context, of: Term, point: Term) -> bool:
    """Whether it seems to be defined and strictly inside the range. Raises Fork if that depends on the parameters."""
    needs = [need for part in terms.subterms(point) for need in own_conditions(part)]
    low, high = of.args[:2]
    margins = [point - low] * (low is not LOWEST) + [high - point] * (high is not HIGHEST)
    for term, signs in [*needs, *[(margin, sg.POSITIVE) for margin in margins]]:
        if not (found := _likely_with_edges(where, term)) & signs:
            return False
        if not sg.within(found, signs):
            raise Fork(term, signs)
    return True


def _likely_with_edges(where: Context, term: Term) -> Signs:
    return likely(where, term) | (sg.NULL if _may_vanish(where, term) else sg.NEVER)


def _integrated(plan: Plan, goal: Goal, of: Term) -> Goal:
    inner, x, body = opened_in(goal, of)
    if not goal.context.shows(length(of), sg.POSITIVE):
        raise Fork(length(of), sg.POSITIVE)
    if (primitive := antiderivative(inner, body, x)) is None:
        weights, rest = classical_integrals(inner, of, x)
        require(weights, "no antiderivative was found")
        return _combined(plan, goal, of, weights, terms.binder("integral", x, of.args[0], of.args[1], rest))
    signs = sg.ANY
    if not goal.context.shows(convergence(of), sg.POSITIVE):
        signs = next((own for own in (sg.NONNEGATIVE, sg.NONPOSITIVE) if sg.within(likely(inner, body), own)), sg.ANY)
        require(signs != sg.ANY or of.op == "integral", "the body changes its sign")
    return plan.apply(goal, "antiderivative", of=of, x=x, primitive=expanded(primitive), signs=signs)[1]


def _summed(plan: Plan, goal: Goal, of: Term) -> Goal:
    inner, k, _ = opened_in(goal, of)
    found = Series(inner, of, k)
    rest, partial = of, expanded(found.partial)
    if found.weights:
        difference = terms.substitute(partial, {k: k + 1}) - partial
        rest = terms.binder("series", k, of.args[0], HIGHEST, difference)
        if rest is not ZERO:  # The limit may still ask for a sign, and then nothing must have been planned.
            Sketch().apply(goal, "telescope", of=rest, x=k, partial=partial)
            _show_convergent(plan, goal, rest, "telescope", of=rest, x=k, partial=partial)
        goal = _combined(plan, goal, of, found.weights, rest)
    return goal if rest is ZERO else plan.apply(goal, "telescope", of=rest, x=k, partial=partial)[1]


def _show_convergent(plan: Plan, goal: Goal, part: Term, rule: str, /, **arguments: object) -> None:
    plan.apply(Goal(goal.context, convergence(part), sg.POSITIVE), rule, **arguments)


def _combined(plan: Plan, goal: Goal, of: Term, weights: Mapping[Classical, Term], rest: Term) -> Goal:
    parts = {row.term: weight for row, weight in weights.items()} | ({} if rest is ZERO else {rest: ONE})
    if terms.converged(of) not in parts:
        for row in weights:
            _show_convergent(plan, goal, row.term, "tabulated", **row._asdict())
        goal = plan.apply(goal, "linear", of=of, parts=[*parts], weights=[*parts.values()], signs=sg.NULL)[1]
    for row in weights:
        (goal,) = plan.apply(goal, "tabulated", **row._asdict())
    return goal


def _far_end(of: Term) -> Term:
    return LOWEST if of.args[0] is LOWEST else HIGHEST


def _near_the_end(where: Context, of: Term, inner: Context, x: Term) -> tuple[Term, Term]:
    """A bound, and the closed form that the body of a limit has between that and the end."""
    from_above = of.args[0] is not LOWEST
    end, direction = (of.args[0], 1) if from_above else (of.args[1], -1)
    term, bounds = terms.body_at(of, x), list[Term]()
    for _ in range(_MOST_STEPS):
        if not has_calculus(term := simplified(inner, term)):
            break
        try:
            inner, term, _ = advanced(Sketch(), Goal(inner, term, sg.ANY), next(pending(term)))
        except Fork as fork:
            if x not in fork.on.free:
                raise
            holds = limit(where, terms.cases(fork.on, fork.signs, ONE, ZERO), x, end, from_above) is ONE
            inner = inner.assume(fork.on, fork.signs if holds else sg.other(fork.signs))
            roots = [normal(where, root) for root in solutions(fork.on, x)]
            bounds += [own for own in roots if end is HIGHEST or likely(where, (own - end) * direction) == sg.POSITIVE]
    if not bounds:
        return _far_end(of), term
    return reduce(lambda a, b: terms.cases((a - b) * direction, sg.POSITIVE, b, a), dict.fromkeys(bounds)), term


@cached
def value_of(where: Context, term: Term) -> Term | None:
    """Its closed form, if there is one that holds no finite sum and no special function."""
    with suppress(Rejected):
        found = closed_form(where, term)
        return None if any(part.op in _HARD for part in terms.subterms(found) if part.free) else found
    return None

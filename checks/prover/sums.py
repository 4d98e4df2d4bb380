"""What the methods for arrays share: a goal's sums, indices and constraints, and the plan that goes term by term."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.solving import linear_parts

Range = tuple[Term, Term]
_MOST_LISTED = 4


class Constraint(NamedTuple):
    """A sum whose value is known. The count of a range has no `total`."""

    total: Term | None
    value: Term

    def body(self, index: Term) -> Term:
        return terms.body_at(self.total, index) if self.total else ONE


def span_of(binder: Term) -> Range:
    return binder.args[0], binder.args[1]


def lies_in(where: Context, index: Term, span: Range) -> bool:
    if index.op == "argmax" and span_of(index) == span:
        return True
    return where.shows(index - span[0], sg.NONNEGATIVE) and where.shows(span[1] - index, sg.NONNEGATIVE)


def may_coincide(where: Context, a: Term, b: Term) -> bool:
    """Two indices that are known neither to be equal nor to differ."""
    return bool(where.signs(a - b) & sg.NULL) and not where.shows(a - b, sg.NULL)


def has_cases(term: Term) -> bool:
    return any(part.op == "cases" for part in terms.subterms(term))


def totals(term: Term) -> list[Term]:
    return [part for part in terms.subterms(term) if part.op == "total"]


@cached
def everything_in(term: Term) -> tuple[Term, ...]:
    """All subterms, those under binders too."""
    parts = dict.fromkeys(terms.subterms(term))
    for part in terms.subterms(term):
        parts |= dict.fromkeys(everything_in(terms.opened(part)[1]) if part.op in terms.BINDERS else ())
    return tuple(parts)


def arrays(*parts: Term) -> set[str]:
    return {subterm.data[0] for part in parts for subterm in everything_in(part) if "entry" in subterm.op}


def subscripts(parts: Iterable[Term]) -> list[Term]:
    """Of the entries that stand outside any sum."""
    entries = [subterm for part in parts for subterm in terms.subterms(part) if "entry" in subterm.op]
    return list(dict.fromkeys(i for entry in entries for i in entry.args))


def listed_places(where: Context, binder: Term) -> list[Term]:
    """The indices in its range that its body singles out: by i == a, or as the first few by i <= 2."""
    (i, body), low, places = terms.opened(binder, where.free), binder.args[0], []
    for case in terms.subterms(body):
        if case.op == "cases" and (parts := linear_parts(case.args[0], i)) and parts[0] in (ONE, -ONE):
            place = -parts[1] / parts[0]
            if case.data[0] in (sg.NULL, sg.NONZERO):
                places.append(place)
            elif (count := place - low).op == "number" and 0 <= count.data[0] < _MOST_LISTED:
                places += [low + step for step in range(int(count.data[0].floor()) + 1)]
    inside = [own for own in dict.fromkeys(places) if terms.is_integral(own) and lies_in(where, own, span_of(binder))]
    return sorted(inside, key=lambda place: terms.summands(place)[0])


def constraints(where: Context, span: Range, about: set[str]) -> list[Constraint]:
    known = []
    for fact, signs in where.facts.items():
        sums = totals(fact) if signs == sg.NULL and arrays(fact) <= about else []
        parts = linear_parts(fact, sums[0]) if len(sums) == 1 and span_of(sums[0]) == span else None
        if parts and parts[0].op == "number" and parts[1] is not ZERO:
            known.append(Constraint(sums[0], -parts[1] / parts[0]))
    return [*known, Constraint(None, span[1] - span[0] + 1)]


def generic(goal: Goal, span: Range) -> tuple[Context, Term]:
    index = terms.fresh(goal.context.free | goal.term.free, integer=True)
    return goal.context.with_index(index, *span), index


def interior(where: Context, body: Term, index: Term) -> Term:
    """The body where no entry is on the edge of its range."""
    for fact, signs in where.facts.items():
        if index in fact.free and signs in (sg.NONNEGATIVE, sg.NONPOSITIVE) and arrays(fact):
            where = where.assume(fact, signs & sg.NONZERO)
    return simplified(where, body)


def by_terms(
    plan: Plan,
    goal: Goal,
    weights: Mapping[Term, Term],
    multipliers: Mapping[Constraint, Term],
    signs: Signs,
    apart: Sequence[Term] = (),
) -> Goal:
    """The goal's term is a sum whose terms have `signs`, plus a rest. Gives the goal about one term."""
    combined, share, vanishing, rest = dict(weights), ZERO, [], goal.term
    rest -= terms.added(total * weight for total, weight in weights.items())
    whole = goal.term - rest
    for (total, value), multiplier in multipliers.items():
        rest -= multiplier * value
        whole += multiplier * (total or value)
        if total:
            combined[total] = combined.get(total, ZERO) + multiplier
            vanishing.append(multiplier * (value - total))
        else:
            share += multiplier
    for place in apart:
        taken = share + terms.added(weight * terms.body_at(total, place) for total, weight in combined.items())
        whole, rest = whole - taken, rest + taken
    rest = ZERO if normal(goal.context, rest) is ZERO else rest
    others = [part for part in (*vanishing, rest) if part is not ZERO]
    if others:
        last = [] if rest is ZERO else [goal.signs if signs & sg.NULL else sg.NONNEGATIVE]
        wanted = [signs, *[sg.NULL] * (len(others) - len(last)), *last]
        goal = plan.apply(goal, "addition", parts=[whole, *others], signs=wanted)[0]
    arguments = {"totals": list(combined), "weights": list(combined.values()), "share": share, "apart": list(apart)}
    return plan.apply(goal, "termwise", **arguments, signs=signs)[0]

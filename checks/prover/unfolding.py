"""The lines of a recurrence among the hypotheses, and the steps that put one in place of an entry."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.means.parts import put_outside
from lemmata.checks.prover.plans import Plan
from lemmata.checks.prover.solving import linear_parts
from lemmata.checks.prover.sums import Range, by_terms, lies_in, span_of


class Line(NamedTuple):
    """`entry` is `value` wherever each index lies in its range. The subscript on `axis` is the one that recurs."""

    entry: Term
    value: Term
    ranges: dict[Term, Range]
    axis: int

    @property
    def name(self) -> str:
        return str(self.entry.data[0])

    def indices_for(self, entry: Term) -> dict[Term, Term]:
        pairs = [(own, i, at) for own, at in zip(self.entry.args, entry.args) for i in self.ranges if i in own.free]
        return {index: at - own + index for own, index, at in pairs}

    def covers(self, where: Context, place: Term) -> bool:
        own = self.entry.args[self.axis]
        if own.op == "number":
            return own is place
        (index,) = own.free
        return lies_in(where, place - own + index, self.ranges[index])


@cached
def lines(where: Context) -> list[Line]:
    """First those that give an entry by earlier ones, and then the first values of the same arrays."""
    if not any(fact.op == "all" for fact in where.facts):
        return []
    equations = [own for fact, signs in where.facts.items() if (own := _equation(fact, signs))]
    found = [line for own in equations if own[1] and (line := _general_line(*own))]
    axes = {line.name: line.axis for line in found}
    for difference, ranges in equations:
        heads = [own for own in terms.atoms(difference) if "entry" in own.op and own.data[0] in axes]
        for head in heads if len(heads) == 1 else ():
            axis = axes[head.data[0]]
            is_first = head.args[axis].op == "number" and {*head.args} - {head.args[axis]} == ranges.keys()
            if is_first and (value := _solved(difference, head)):
                found.append(Line(head, value, ranges, axis))
    return found


@cached
def _equation(fact: Term, signs: sg.Signs) -> tuple[Term, dict[Term, Range]] | None:
    """A term that the fact says is 0 on some ranges, under whatever conditions."""
    ranges: dict[Term, Range] = {}
    if signs == sg.NULL and not terms.is_truth(fact):
        return fact, {}
    while signs == sg.POSITIVE and fact.op in ("all", "cases"):
        if fact.op == "all":
            index = terms.variable(f"@{len(ranges)}", integer=True)
            ranges[index], fact = span_of(fact), terms.body_at(fact, index)
        elif (fact.data[0], *fact.args[1:]) == (sg.NONZERO, ZERO, ONE):
            return fact.args[0], ranges
        elif ONE in fact.args[1:]:
            fact = fact.args[2 if fact.args[1] is ONE else 1]
        else:
            break
    return None


def _general_line(difference: Term, ranges: dict[Term, Range]) -> Line | None:
    time = next(iter(ranges))
    for head in [own for own in terms.atoms(difference) if "entry" in own.op]:
        axes = [axis for axis, own in enumerate(head.args) if (own - time).op == "number"]
        if len(axes) == 1 and {*head.args} - {head.args[axes[0]]} == ranges.keys() - {time}:
            others = [own for own in entries_of(difference, head.data[0]) if own is not head]
            gaps = [head.args[axes[0]] - own.args[axes[0]] for own in others]
            is_latest = gaps and all(gap.op != "number" or gap.data[0] > 0 for gap in gaps)
            # A[i, j] == A[j, i] is no recurrence.
            is_latest = is_latest and all(gap.free.isdisjoint(ranges.keys() - {time}) for gap in gaps)
            if is_latest and (value := _solved(difference, head)):
                return Line(head, value, ranges, axes[0])
    return None


def _solved(difference: Term, entry: Term) -> Term | None:
    parts = linear_parts(difference, entry)
    return -parts[1] / parts[0] if parts and parts[0].op == "number" else None


@cached
def entries_of(term: Term, name: str, depth: int = 0) -> list[Term]:
    """Those under binders too, at indices that occur nowhere else."""
    found = []
    for part in terms.subterms(term):
        if part.op in terms.OVER_INDICES:
            found += entries_of(terms.body_at(part, terms.variable(f"@@{depth}", integer=True)), name, depth + 1)
        elif "entry" in part.op and part.data[0] == name:
            found.append(part)
    return found


def with_entries(term: Term, change: Callable[[Term], Term], taken: frozenset[Term]) -> Term:
    """With each entry changed, also under sums. The new ones may use the variables in `taken`."""
    values = {}
    for part in terms.subterms(term):
        if part.op == "total":
            index, body = terms.opened(part, taken)
            values[part] = terms.binder("total", index, *span_of(part), with_entries(body, change, taken | {index}))
        elif "entry" in part.op:
            values[part] = change(part)
    return put_outside(term, values)


def unfolded(plan: Plan, goal: Goal, line: Line, place: Term) -> Goal:
    """The goal with the line's value for each entry at that place."""

    def value_of(entry: Term) -> Term:
        is_meant = entry.data[0] == line.name and entry.args[line.axis] is place
        return terms.substitute(line.value, line.indices_for(entry)) if is_meant else entry

    parts = [part for part in terms.subterms(goal.term) if part.op == "total" or "entry" in part.op]
    for old in sorted(parts, key=lambda part: -part.size):
        new = with_entries(old, value_of, goal.context.free | goal.term.free)
        if new is old or old not in terms.subterms(goal.term):
            continue
        equation, goal = plan.apply(goal, "replace", old=old, new=new, in_hypotheses=False)
        if old.op == "total":
            weights = {old: ONE} if new is ZERO else {old: ONE, new: -ONE}
            each = unfolded(plan, by_terms(plan, equation, weights, {}, sg.NULL), line, place)
        else:
            each = at_indices(plan, equation, [(at, line.ranges[i]) for i, at in _in_order(line, old)])
        plan.easier.add(each)
    return goal


def _in_order(line: Line, entry: Term) -> list[tuple[Term, Term]]:
    values = line.indices_for(entry)
    require(values.keys() == line.ranges.keys(), "the line does not give that entry")
    return [(index, values[index]) for index in line.ranges]


def at_indices(plan: Plan, goal: Goal, indices: Sequence[tuple[Term, Range]]) -> Goal:
    """With what the hypotheses about each range say of its index."""
    for index, (low, high) in indices:
        if goal.context.with_index(index, low, high) != goal.context:
            (goal,) = plan.apply(goal, "specialise", index=index, low=low, high=high)
    return goal

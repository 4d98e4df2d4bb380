"""Functions of independent random variables are independent, and one function of iid rows gives iid rows."""

from __future__ import annotations

from contextlib import suppress
from itertools import combinations

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.assignments import Assignment, symbol_of
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.outcomes import are_disjoint, includes, is_fixed_by, joined
from lemmata.checks.kernel.rules.independence import relabelled
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import Term


def is_inherited(where: Context, wanted: Term, at: Assignment) -> bool:
    """True only if `wanted`, an `independent` or an `iid`, holds at those values by one hypothesis of `where`."""
    known = at(wanted.args[0])
    for fact, signs in where.facts.items():
        if fact.op in (wanted.op, "iid") and signs == sg.POSITIVE:
            has_that_bar = includes(where, known, fact.args[0]) and includes(where, fact.args[0], known)
            with suppress(Rejected):
                if has_that_bar and (_of_rows if len(wanted.args) == 2 else _of_groups)(where, wanted, at, fact):
                    return True
    return False


def _run_of(truth: Term) -> Term | None:
    """The rows that it is about, if it is about one array."""
    groups = truth.args[1:]
    return groups[0].args[0] if len(groups) == 1 and len(groups[0].args) == 1 and groups[0].args[0].args else None


def _subscripts(count: int, *taken: frozenset[Term]) -> list[Term]:
    found: list[Term] = []
    for _ in range(count):
        found.append(terms.fresh(frozenset(found).union(*taken), integer=True))
    return found


def _of_rows(where: Context, wanted: Term, at: Assignment, fact: Term) -> bool:
    """Row i is a function of the bar and of row i of the hypothesis' array."""
    run, source, known = _run_of(wanted), _run_of(fact), fact.args[0]
    if run is None or source is None:
        return False

    def rows(low: Term, high: Term) -> Term:
        return terms.over_outcomes("observed", [low, high], source.data)

    low, high = map(at, run.args)
    i, j, *columns = _subscripts(run.data[2] + 1, where.free, at.taken, wanted.free)
    inner, row = where.with_index(i, low, high), at.value(run.data, [i, *columns])
    if not includes(where, fact.args[1], outcomes.bar([rows(low, high)])):
        return False
    if wanted.op == "iid":
        return relabelled(inner, row, known, {rows(i, i): rows(j, j)}) is at.value(run.data, [j, *columns])
    return is_fixed_by(inner, row, joined(known, outcomes.bar([rows(i, i)])))


def _of_groups(where: Context, wanted: Term, at: Assignment, fact: Term) -> bool:
    """Each group is a function of the bar and of members of the hypothesis that no other group reads."""
    if wanted.op == "iid":
        return False
    known, *members = fact.args
    groups = [[_typical(where, part, at, wanted) for part in group.args] for group in wanted.args[1:]]

    def is_function_of(group: list[tuple[Context, Term]], bars: list[Term]) -> bool:
        return all(is_fixed_by(here, value, joined(known, *bars)) for here, value in group)

    if run := _run_of(fact):
        bars = [_rows_read([value for _, value in group], run) for group in groups]
        is_plain = all(bar.free <= where.free for bar in bars) and includes(where, members[0], joined(*bars))
        are_apart = all(are_disjoint(where, a, b) for a, b in combinations(bars, 2))
        return is_plain and are_apart and all(is_function_of(group, [bar]) for group, bar in zip(groups, bars))
    needed = [
        [place for place in range(len(members)) if not is_function_of(group, members[:place] + members[place + 1 :])]
        for group in groups
    ]
    are_apart = all(set(a).isdisjoint(b) for a, b in combinations(needed, 2))
    return are_apart and all(is_function_of(group, [members[k] for k in own]) for group, own in zip(groups, needed))


def _rows_read(values: list[Term], run: Term) -> Term:
    """A guess, which is checked."""
    entries = [part for value in values for part in terms.subterms(value) if "entry" in part.op]
    return outcomes.bar(outcomes.observed(entry) for entry in entries if symbol_of(entry) == run.data)


def _typical(where: Context, part: Term, at: Assignment, whole: Term) -> tuple[Context, Term]:
    """The value of a variable, or of any entry of a run."""
    subscripts = _subscripts(part.data[2], where.free, at.taken, whole.free)
    inner = where.with_index(subscripts[0], *map(at, part.args)) if subscripts else where
    return inner, at.value(part.data, subscripts)

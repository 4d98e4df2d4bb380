"""Recurrences of arrays: the sign that all entries keep, one line in place of an entry, and induction on the time."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import test
from lemmata.checks.prover.inducting import increase, inducted
from lemmata.checks.prover.plans import Move, Plan, Progress, Sketch, new_variable, variables
from lemmata.checks.prover.sampling import plausible, seen
from lemmata.checks.prover.solving import grouped, linear_parts, without_variable
from lemmata.checks.prover.sums import Range, arrays, everything_in, lies_in, span_of, totals
from lemmata.checks.prover.unfolding import Line, at_indices, entries_of, lines, unfolded, with_entries

NAME, RANK = "recurrences of arrays", 0.75
_MOST_UNFOLDED = 12


def moves(goal: Goal, search: Progress) -> Iterator[Move]:
    where, term, _ = goal
    # `telescoping` has recurrences of numbers.
    known = [line for line in lines(where) if len(line.entry.args) > 1 and entries_of(term, line.name)]
    general = [line for line in known if line.entry.args[line.axis].free]
    for line in general if goal.signs != sg.NULL or _divides_by_a_sum(term) or defined(where, term) else ():
        if (kept := _kept_sign(where, line.name, line.entry, line.value)) and not where.shows(kept, sg.POSITIVE):
            yield Move(partial(_have_sign, goal, kept, line), once=(NAME, line.name), final=True)
    if rounds := _rounds(goal, general):
        yield Move(partial(at_indices, goal=goal, indices=rounds), final=True, once=(NAME, *rounds))
    # Where a line mixes the entries, the induction must be about all of them at once.
    if terms.is_truth(term) and not (term.op == "all" and any(line.value.height for line in general)):
        return
    for line in known if term.op != "all" else ():
        if (place := _to_unfold(goal, line)) is not None:
            yield Move(partial(_unfold, goal, line, place), final=place.op == "number", long=True)
    if general and all(_is_at_one_round(goal, line) for line in general):
        lean = _without_other_rounds(goal, general, Sketch())
        if plausible(lean):
            was_sampled = seen(lean.context, lean.term) != sg.NEVER
            yield Move(partial(_without_other_rounds, goal, general), final=was_sampled, long=True)
    for n in _times(goal, general):
        for cost, start in enumerate(_starts(goal, known, n), 2 * _is_hinted(goal, general)):
            for potential, ratio in _ways(goal, known, n):
                yield Move(partial(_induct, goal, n, start, potential, ratio), cost, once=NAME, long=True)


def _ways(goal: Goal, known: list[Line], n: Term) -> list[tuple[Term, Term | None]]:
    """What to take off the goal's term, and the multiple of the induction hypothesis to subtract, if one is chosen."""
    term = goal.term
    if term.op == "all":
        return [(ZERO, None)]
    steady = [(potential, ONE) for potential in (ZERO, *_potentials(goal, known, n))]
    if any(n in total.args[1].free and linear_parts(term, total) for total in totals(term)):
        return [*steady, (ZERO, None)]
    powers = grouped(expanded(term), lambda base: base.op == "exp" and n in base.free and not base.height)
    ratios = [normal(goal.context, own / terms.substitute(own, {n: n - 1})) for own in powers if own is not ONE]
    return [*[(ZERO, ratio) for ratio in ratios[:1] if n not in ratio.free], (ZERO, None), *steady]


def _is_hinted(goal: Goal, known: list[Line]) -> bool:
    """Whether a fact about sums, as from a hint or a lemma, already speaks of the goal's round."""
    others = [fact for fact in goal.context.facts if totals(fact) and fact.op == "+"]
    return any({*_places(goal, fact, line)} & {*_places(goal, goal.term, line)} for fact in others for line in known)


def _places(goal: Goal, term: Term, line: Line) -> list[Term]:
    places = [entry.args[line.axis] for entry in entries_of(term, line.name)]
    return [place for place in dict.fromkeys(places) if place.free <= goal.context.free | goal.term.free]


def _rounds(goal: Goal, known: list[Line]) -> list[tuple[Term, Range]]:
    """The places in the term at which a sign that all entries keep has yet to be taken."""
    where, found = goal.context, []
    for line in known:
        kept = _kept_sign(where, line.name, line.entry, line.value)
        if kept is None or kept not in where.facts:
            continue
        for place in _places(goal, goal.term, line):
            if lies_in(where, place, span_of(kept)) and not where.shows(terms.body_at(kept, place), sg.POSITIVE):
                found.append((place, span_of(kept)))
    return found


def _to_unfold(goal: Goal, line: Line) -> Term | None:
    """The latest place, if it is a small number, or if the one before it is in the term or in a fact about sums."""
    where, places = goal.context, _places(goal, goal.term, line)
    facts = [fact for fact in where.facts if fact.op == "+" and (where.facts[fact] != sg.NULL or totals(fact))]
    earlier = {*places, *[place for fact in facts for place in _places(goal, fact, line)]}
    for place in places:
        is_small = place.op == "number" and place.data[0] <= _MOST_UNFOLDED
        if place + 1 not in places and (is_small or place - 1 in earlier) and line.covers(where, place):
            return place
    return None


def _unfold(goal: Goal, line: Line, place: Term, plan: Plan) -> None:
    plan.easier.add(unfolded(plan, goal, line, place))


def _is_at_one_round(goal: Goal, line: Line) -> bool:
    places = {entry.args[line.axis] for entry in entries_of(goal.term, line.name)}
    return len(places) == 1 and bool(_places(goal, goal.term, line)) and all(place.free for place in places)


def _without_other_rounds(goal: Goal, known: list[Line], plan: Plan) -> Goal:
    """What is known of this round may be enough, and is far less to carry."""
    horizons = frozenset().union(*[next(iter(line.ranges.values()))[1].free for line in known])
    spans = dict.fromkeys(
        span_of(fact) for fact in goal.context.facts if fact.op == "all" and fact.args[1].free & horizons
    )
    entries = [part for part in everything_in(goal.term) if "entry" in part.op]
    places = dict.fromkeys(own.args[0] for own in entries if own.args[0].free and own.args[0].free <= goal.term.free)
    goal = at_indices(plan, goal, [(own, span) for own in places for span in spans if lies_in(goal.context, own, span)])

    def is_idle(fact: Term) -> bool:
        others = [entry.args[line.axis] not in places for line in known for entry in entries_of(fact, line.name)]
        return any(others) or (fact.op == "all" and span_of(fact) in spans)

    lean = goal._replace(context=goal.context.without(filter(is_idle, goal.context.facts)))
    return plan.generalise(goal, lean)


def _times(goal: Goal, known: list[Line]) -> list[Term]:
    """The integers on which it depends how far the recurrence is followed."""
    ends = [place for line in known for place in _places(goal, goal.term, line)]
    for total in totals(goal.term):
        index, body = terms.opened(total)
        if any(index in entry.args[line.axis].free for line in known for entry in entries_of(body, line.name)):
            ends.append(total.args[1])
    found = dict.fromkeys(n for end in ends for n in variables(end) if (end - n).op == "number")
    return [n for n in found if abs(goal.context.box[n].low) < 1e9]


def _starts(goal: Goal, known: list[Line], n: Term) -> list[Term]:
    """Before the first round the sums are empty, so that the start does not repeat the work of the step."""
    least = terms.number(goal.context.box[n].low.ceil().unique_fmpz())
    before, others = terms.substitute(goal.term, {n: least - 1}), without_variable(goal.context, n)
    firsts = {(line.name, line.entry.args[line.axis]) for line in known}
    is_given = all((line.name, place) in firsts for line in known for place in _places(goal, before, line))
    return [least - 1, least] if is_given and not defined(others, before) else [least]


def _potentials(goal: Goal, known: list[Line], n: Term) -> Iterator[Term]:
    """A part of the bound that measures the start, such as ‖x₁ − u‖²/η, taken at the last entry instead."""
    where, term, signs = goal
    for line in [line for line in known if len(line.ranges) == 1 and not line.axis and signs != sg.NULL]:
        if line.entry.args[0].op != "number":
            continue
        parts = [part * weight for part, weight in terms.summands(expanded(term))[1] if part.height == 1]
        fixed = terms.added(own for own in parts if not any(n in total.free for total in totals(own)))
        names = {line.name, *arrays(line.value)} & arrays(fixed)

        def moved(entry: Term, line: Line = line, names: set[str] = names) -> Term:
            last = terms.entry(line.name, [n + line.entry.args[0], entry.args[-1]])
            return last if entry.data[0] in names else entry if names else entry - last

        if fixed is not ZERO and (names or line.value is ZERO):
            potential = with_entries(fixed, moved, where.free | term.free)
            if where.shows(potential, sg.NONNEGATIVE):
                yield potential


def _induct(goal: Goal, n: Term, start: Term, potential: Term, ratio: Term | None, plan: Plan) -> None:
    """On a new variable up to n, so that the hypotheses stay as they are."""
    if potential is not ZERO:
        goal, _ = plan.apply(
            goal, "addition", parts=[goal.term - potential, potential], signs=[goal.signs, sg.NONNEGATIVE]
        )
    m = new_variable(goal, "t", integer=True)
    up_to = goal.context.assume(m - start, sg.NONNEGATIVE).assume(n - m, sg.NONNEGATIVE)
    goal = plan.generalise(goal, Goal(up_to, terms.substitute(goal.term, {n: m}), goal.signs), {m: n})
    _, step = inducted(plan, goal, m, start)
    if ratio:
        step = increase(plan, goal, step, m, start, ratio)
    spans = dict.fromkeys(span_of(fact) for fact in step.context.facts if fact.op == "all" and n in fact.free)
    plan.easier.add(at_indices(plan, step, [(m, span) for span in spans if lies_in(step.context, m, span)]))


def _for_all(line: Line, time: Term, truth: Term) -> Term:
    for index, span in reversed(line.ranges.items()):
        truth = truth if index is time else terms.binder("all", index, *span, truth)
    return truth


@cached
def _kept_sign(where: Context, name: str, entry: Term, value: Term) -> Term | None:
    """That all entries are positive, or not negative, if the first are and a line evidently passes that on."""
    own = [line for line in lines(where) if line.name == name]
    line = next(line for line in own if line.entry is entry and line.value is value)
    (time, (low, high)), *_ = line.ranges.items()
    offset = entry.args[line.axis] - time
    starts = [start for start in own if start.entry.args[line.axis] is low + offset - 1]
    for signs in (sg.POSITIVE, sg.NONNEGATIVE) if starts else ():
        now = _for_all(line, time, test(entry, signs))
        before = where.assume(terms.substitute(now, {time: time - 1}), sg.POSITIVE)
        if _has_sign(where, starts[0], signs) and _has_sign(before, line, signs):
            return terms.binder("all", time, low - 1, high, now)
    return None


def _has_sign(where: Context, line: Line, signs: Signs) -> bool:
    for index, span in line.ranges.items():
        where = where.with_index(index, *span)
    for index in [own for part in terms.subterms(line.value) if "entry" in part.op for own in part.args]:
        for span in dict.fromkeys(span_of(fact) for fact in where.facts if fact.op == "all"):
            where = where.with_index(index, *span) if lies_in(where, index, span) else where
    return where.shows(line.value, signs)


def _divides_by_a_sum(term: Term) -> bool:
    return any(base.height and power < 0 for part in everything_in(term) for base, power in terms.factors(part)[1])


def _has_sums(term: Term) -> bool:
    return any(part.op == "total" for part in everything_in(term))


def _have_sign(goal: Goal, kept: Term, line: Line, plan: Plan) -> None:
    fact, rest = plan.apply(goal, "have", term=kept, signs=sg.POSITIVE)
    # Without what is idle it is the same goal wherever it is needed, and is proved once.
    free = kept.free | line.value.free
    idle = [own for own in fact.context.facts if not own.free <= free or (_has_sums(own) and not line.value.height)]
    fact = plan.generalise(fact, fact._replace(context=fact.context.without(idle)))
    t = fact.context.inside(kept)[1]
    (each,) = plan.apply(fact, "every")
    lean = fact.context.assume(t - kept.args[0], sg.NONNEGATIVE).assume(kept.args[1] - t, sg.NONNEGATIVE)
    each = plan.generalise(each, each._replace(context=lean))
    _, step = inducted(plan, each, t, kept.args[0])
    while step.term.op == "all":
        (step,) = plan.apply(step, "every")
    (entry,) = entries_of(step.term, line.name)
    plan.easier.add(unfolded(plan, step, line, entry.args[line.axis]))
    plan.easier.add(rest)

"""The hypotheses that a goal about real variables may need."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.sampling import has_points, plausible
from lemmata.checks.prover.solving import linear_bounds

# In nodes. A term past this mostly comes from a definition, of which one short case matters.
LONG_TERM = 500


@cached
def needed_by(goal: Goal) -> Context:
    """Without hypotheses that others evidently imply, or that only concern other variables."""
    where = goal.context
    for fact in sorted(where.facts, key=lambda fact: -fact.size):
        others = where.without([fact])
        if fact in where.facts and others.shows(fact, where.facts[fact]):
            where = others
    linked = set(goal.term.free)
    while more := {x for fact in where.facts if fact.free & linked for x in fact.free} - linked:
        linked |= more
    if not has_points(where):
        return where
    where = where.without(fact for fact in where.facts if not fact.free & linked)
    for x in sorted(where.free - goal.term.free, key=terms.by_key):
        where = _projected(where, x)
    return where


def _projected(where: Context, x: Term) -> Context:
    """Without a variable that only has bounds: each lower one is then below each upper one."""
    about, (lows, highs) = [fact for fact in where.facts if x in fact.free], linear_bounds(where, x)
    if (
        len(lows) + len(highs) != sum(1 + (where.facts[fact] == sg.NULL) for fact in about)
        or len(lows) * len(highs) > 4
        or (x.op == "integer" and lows and highs)
    ):
        return where
    gaps = [
        (high.end - low.end, sg.NONNEGATIVE if low.closed and high.closed else sg.POSITIVE)
        for low in lows
        for high in highs
    ]
    if not all(where.shows(*gap) for gap in context(gaps).facts.items()):
        return where
    return context([*where.without(about).facts.items(), *gaps])


@cached
def without_known_factors(where: Context, term: Term) -> Term:
    """A term of the same sign, without the factors that are evidently positive or negative."""
    scale, parts = terms.factors(factored(term))
    kept = []
    for base, power in parts:
        signs = sg.of_power(where.signs(base), power)
        scale *= -1 if signs == sg.NEGATIVE else 1
        kept += [] if signs in (sg.POSITIVE, sg.NEGATIVE) else [(base, power)]
    return term if len(kept) == len(parts) else terms.product(kept) * scale


@cached
def leanest(goal: Goal) -> Goal:
    """Without the hypotheses on several variables that sampling finds no need of."""
    for fact in sorted((fact for fact in goal.context.facts if len(fact.free) > 1), key=lambda fact: -fact.size):
        bolder = goal._replace(context=goal.context.without([fact]))
        signs = [(x, goal.context.signs(x)) for x in sorted(fact.free, key=terms.by_key)]
        bolder = bolder._replace(context=context([*bolder.context.facts.items(), *signs]))
        if has_points(goal.context) and all(map(plausible, [bolder, *defined(bolder.context, goal.term)])):
            goal = bolder
    return goal._replace(context=needed_by(goal))

"""Rules that only move hypotheses and values about."""

from collections.abc import Mapping

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal, context, goal
from lemmata.checks.kernel.definedness import defined, defined_at
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term


def split(target: Goal, on: Term, signs: Signs) -> Premises:
    """The sign of a term is among `signs`, or is not."""
    where, possible = target.context, target.context.signs(on)
    branches = [target._replace(context=where.assume(on, part & possible)) for part in (signs, sg.other(signs))]
    return Premises(branches, defined(where, on))


def have(target: Goal, term: Term, signs: Signs) -> Premises:
    """What has been shown may be assumed."""
    return Premises([goal(target.context, term, signs), target._replace(context=target.context.assume(term, signs))])


def contradiction(target: Goal, hypothesis: Term) -> Premises:
    """The other hypotheses rule one out, so the context is empty."""
    where = target.context
    require(hypothesis in where.facts, "that is not a hypothesis")
    return Premises([goal(where.without([hypothesis]), hypothesis, sg.other(where.facts[hypothesis]))])


def replace(target: Goal, old: Term, new: Term, in_hypotheses: bool) -> Premises:
    """Equals for equals."""
    where, values = target.context, {old: new}
    changed = context((terms.substitute(t, values), s) for t, s in where.facts.items()) if in_hypotheses else where
    return Premises(
        [goal(where, old - new, sg.NULL), goal(changed, terms.substitute(target.term, values), target.signs)],
        [*defined(where, old), *defined(where, new)],
    )


def instance(target: Goal, general: Goal, values: Mapping[Term, Term]) -> Premises:
    """A more general goal, at values of its variables that meet its hypotheses. Other variables keep theirs."""
    where = target.context
    require(sg.within(general.signs, target.signs), "the general goal is too weak")
    is_random = any(term.is_random for pair in values.items() for term in pair)
    require(not (general.uses_law and is_random), "a goal about means has instances only at values that are not random")
    require(same(where, target.term, terms.substitute(general.term, values)), "the goal is not that instance")
    return Premises([general], meets(where, general.context, values))


def meets(where: Context, hypotheses: Context, values: Mapping[Term, Term]) -> list[Goal]:
    """Goals which show that `values`, at each point of `where`, give a point of `hypotheses`."""
    found: list[Goal] = []
    for x, value in values.items():
        require(x.op == "real" or (x.op == "integer" and terms.is_integral(value)), "a variable cannot take that value")
        found += defined(where, value)
    for term, signs in hypotheses.facts.items():
        if term.free.isdisjoint(values):
            found.append(goal(where, term, signs))
        else:
            found += [*defined_at(where, term, values), goal(where, terms.substitute(term, values), signs)]
    return found


RULES = (split, have, contradiction, replace, instance)

"""Tonelli's theorem, between a mean and an integral or a series."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.outcomes import integrable, mean
from lemmata.checks.kernel.rules.convergent import inside, settled
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term


def exchange(target: Goal, of: Term, x: Term, body: Term) -> Premises:
    """∫ E(g) dx = E(∫ g dx), if g = `body` is never negative, and the right side is finite.

    g has no mean in it, nor has the context in which it is shown defined and not negative. That therefore holds for
    all x at once, outside one null set.
    """
    where = target.context.elsewhere
    inner, own, side = inside(where, of, (*terms.INTEGRALS, *terms.SERIES), x)
    require(not of.is_random and not body.uses_law, "only a term without means goes under a mean that is not random")
    require(x not in target.context.free, "the variable is not new")
    whole = terms.binder(terms.converged(of).op, x, of.args[0], of.args[1], body)
    pointwise = inner.without(fact for fact in inner.facts if fact.uses_law)
    side += [*defined(pointwise, body), goal(pointwise, body, sg.NONNEGATIVE)]
    side += [goal(inner, integrable(body), sg.POSITIVE), *defined(where, whole)]
    side.append(goal(where, integrable(whole), sg.POSITIVE))
    return Premises([goal(inner, own - mean(body), sg.NULL), settled(target, of, mean(whole))], side)


RULES = (exchange,)

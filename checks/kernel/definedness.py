"""The conditions under which a term is defined."""

from collections.abc import Iterator, Mapping

from lemmata.checks.kernel import functions, outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Fact, Goal, absurdity, goal
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term

_NEEDING_NOTHING = {"number", "pi", "real", "integer", "entry", "integer entry", "+", "cases", "total", "all"}
_NEEDING_NOTHING |= {"forall", "vector", *terms.OF_A_FUNCTION}
_NEEDING_NOTHING |= {"undefined", "lowest", "highest"}  # Which `defined_at` refuses.
_NEEDING_NOTHING |= {*terms.CONVERGENCE.values()}


@cached
def own_conditions(term: Term) -> list[Fact]:
    """What the outermost operation needs of its operands."""
    if term.op in _NEEDING_NOTHING or term.op in terms.OVER_OUTCOMES:
        return []
    match term.op:
        case "*":
            return [
                (base, (sg.ANY if power.q == 1 else sg.NONNEGATIVE) & (sg.ANY if power > 0 else sg.NONZERO))
                for base, power in zip(term.args, term.data)
                if power.q != 1 or power < 0
            ]
        case "integral" | "series" | "limit":
            return [(terms.convergence(term), sg.POSITIVE)]
        case "det" | "inverse":
            return [(term.args[1], sg.POSITIVE)]
        case "component":
            return [(term.args[1] - 1, sg.NONNEGATIVE), (term.args[2] - term.args[1], sg.NONNEGATIVE)]
        case "argmax":
            return [(term.args[1] - term.args[0], sg.NONNEGATIVE)]
        case "bounded" | "infimum" | "solvable" | "root":
            is_unbounded = term.args[0] is terms.LOWEST or term.args[1] is terms.HIGHEST
            return [] if is_unbounded else [(term.args[1] - term.args[0], sg.POSITIVE)]
    return functions.facts(functions.FUNCTIONS[term.op].domain, functions.names_in(term))


@cached
def defined(where: Context, term: Term) -> tuple[Goal, ...]:
    """Goals that together show `term` to be defined throughout a context. Evident ones are left out."""
    return defined_at(where, term, {})


def defined_at(where: Context, term: Term, values: Mapping[Term, Term]) -> tuple[Goal, ...]:
    """The same for `term` at given values of its variables, which must themselves be defined.

    The conditions are taken from the term as it is, and only then given the values: p/x at p = x = 0 is not 0.
    """
    taken = frozenset().union(*[part.free for part in (term, *values, *values.values())])
    seen: set[tuple[Context, Term]] = set()

    def at(part: Term) -> Term:
        return terms.substitute(part, values) if values else part

    def visit(here: Context, part: Term) -> Iterator[Goal]:
        if (here, part) in seen or (not values and part in here.facts):
            return
        seen.add((here, part))
        if part.op in ("undefined", "lowest", "highest"):
            yield absurdity(here)
        elif part.op == "cases":
            test, yes, no = part.args
            yield from visit(here, test)
            for guard, branch in ((part.data[0], yes), (sg.other(part.data[0]), no)):
                if branch.op != "number" and here.signs(at(test)) & guard:
                    yield from visit(here.assume(at(test), guard), branch)
        elif part.op in ("mean", "integrable"):
            bar, body = part.args
            yield from visit(here, bar)
            if values or all(outcomes.integrable(body, own) not in here.facts for own in (bar, outcomes.NOTHING)):
                yield from visit(outcomes.given(here, at(bar)), body)
        elif part.op == "surely":
            yield from visit(here.elsewhere, part.args[0])
        elif part.op in terms.BINDERS:
            for end, unbounded in zip(part.args, (terms.LOWEST, terms.HIGHEST)):
                yield from () if end is unbounded else visit(here, end)
            x, body = terms.opened(part, here.free | taken)
            enter = here.with_index if part.op in terms.OVER_INDICES else here.between
            yield from visit(enter(x, at(part.args[0]), at(part.args[1])), body)
        else:
            for arg in part.args:
                yield from visit(here, arg)
        for needed, signs in own_conditions(part):
            yield goal(here, at(needed), signs)

    return tuple(dict.fromkeys(found for found in visit(where, term) if not found.is_evident))

"""Derivatives, and the conditions under which they are derivatives."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Fact
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.support import Rejected, remembered
from lemmata.checks.kernel.terms import HALF, ONE, PI, ZERO, Term


@remembered
def derivative(term: Term, x: Term) -> Term:
    """Valid where `smoothness` holds. Each operation that it accepts is continuous wherever it is defined."""
    if x not in term.free:
        return ZERO
    match term.op:
        case "real":
            return ONE
        case "+":
            return terms.combination((derivative(arg, x), weight) for arg, weight in zip(term.args, term.data[1:]))
        case "*":
            pairs = list(zip(term.args, term.data))
            return terms.combination(
                (terms.product([*pairs[:k], (base, power - 1), *pairs[k + 1 :]]) * derivative(base, x), power)
                for k, (base, power) in enumerate(pairs)
                if x in base.free
            )
    return _outer_derivative(term) * derivative(term.args[0], x)


def _outer_derivative(term: Term) -> Term:
    match term.op, term.args:
        case "exp", _:
            return term
        case "log", (u,):
            return ONE / u
        case "sin", (u,):
            return terms.function("cos", u)
        case "cos", (u,):
            return -terms.function("sin", u)
        case "atan", (u,):
            return ONE / (u**2 + 1)
        case "erfc", (u,):
            return terms.exp(-(u**2)) / PI**HALF * -2
        case "lambertw0" | "lambertw-1", _:
            return terms.exp(-term) / (term + 1)
    raise Rejected(f"{term.op} has no derivative here")


def smoothness(term: Term, x: Term) -> list[Fact]:
    """What a term that is defined needs in order to be analytic in x: no operand on the edge of its domain."""
    return [
        (operand, sg.POSITIVE)
        for part in terms.subterms(term)
        for operand, signs in own_conditions(part)
        if signs == sg.NONNEGATIVE and x in operand.free
    ]

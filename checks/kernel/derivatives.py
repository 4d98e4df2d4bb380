"""Derivatives, and the conditions under which they are derivatives."""

from collections.abc import Callable

from lemmata.checks.kernel import functions, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Fact
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term


@cached
def derivative(term: Term, x: Term) -> Term:
    """Valid where `smoothness` holds. Each operation that it accepts is continuous wherever it is defined."""
    return by_chain_rule(term, x, derivative)


def by_chain_rule(term: Term, x: Term, of_operand: Callable[[Term, Term], Term]) -> Term:
    """Of a variable, a sum, a product or a function, from the derivatives of its operands."""
    if x not in term.free:
        return ZERO
    match term.op:
        case "real":
            return ONE
        case "+":
            return terms.combination((of_operand(arg, x), weight) for arg, weight in zip(term.args, term.data[1:]))
        case "*":
            pairs = list(zip(term.args, term.data))
            return terms.combination(
                (terms.product([*pairs[:k], (base, power - 1), *pairs[k + 1 :]]) * of_operand(base, x), power)
                for k, (base, power) in enumerate(pairs)
                if x in base.free
            )
    require(is_differentiable(term, x), f"{term.op} has no derivative here")
    outer = functions.calculate(functions.FUNCTIONS[term.op].derivative, functions.names_in(term))
    return outer * of_operand(term.args[-1], x)


def is_differentiable(term: Term, x: Term) -> bool:
    """Whether it is a function with a derivative, of whose arguments only the last moves with x."""
    entry = functions.FUNCTIONS.get(term.op)
    return bool(entry and entry.derivative) and not any(x in arg.free for arg in term.args[:-1])


def smoothness(term: Term, x: Term) -> list[Fact]:
    """What a term that is defined needs in order to be analytic in x: no operand on the edge of its domain."""
    return [
        (operand, signs & sg.NONZERO)
        for part in terms.subterms(term)
        for operand, signs in own_conditions(part)
        if signs & sg.NULL and x in operand.free
    ]

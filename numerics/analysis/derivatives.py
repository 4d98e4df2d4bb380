"""Exact derivatives: by the rules of calculus where they apply, and else as the limit of a difference quotient."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from flint import arb, fmpq

from lemmata.numerics.analysis.limits import coefficients_near, exact_limit, is_smooth_at
from lemmata.numerics.analysis.monomials import calculate
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball
from lemmata.numerics.exact.operations import apply, rebuilt, substitute
from lemmata.numerics.exact.terms import (
    ONE,
    ZERO,
    Failure,
    Infinity,
    Real,
    Term,
    Undefined,
    Unknown,
    depends_on,
    is_free,
)
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import Node, Operation, Relation
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.primitives.functions import PRIMITIVES
from lemmata.numerics.primitives.interval import NotEnclosed

ROUGH = Unknown("the rules of calculus do not give the derivative there")
_select = partial(calculate.apply, "select")


def exact_derivative(body: Term, name: str, point: Real, extended: bool) -> Real:
    """The point is finite. It and the body may depend on other variables."""
    found = substitute(slope(body, name), {name: point}, extended)
    if not isinstance(found, Failure) or is_free(point) or body.free != {name}:
        return found
    if is_smooth_at(body, name, point):  # No formula is known, as for zeta, but a power series is.
        return terms.leaf(_FromSeries(body, name, point))
    value = substitute(body, {name: point}, extended)
    if isinstance(value, Failure | Infinity):
        return value if isinstance(value, Failure) else Undefined("what is infinite has no derivative")
    quotient = terms.divide(terms.subtract(body, value), terms.subtract(terms.variable(name), point))
    found = exact_limit(quotient, name, point, 0, extended)
    return type(found)(f"of the difference quotient, {found.reason}") if isinstance(found, Failure) else found


class _FromSeries(NamedTuple):
    body: Term
    name: str
    point: Real

    def ball(self, precision: int) -> arb:
        with suppress(NotEnclosed):
            return coefficients_near(self.body, self.name, ball(self.point, precision))[1]
        return NO_INFORMATION


def slope(body: Real, name: str) -> Real:
    """A term that is the derivative wherever it has a value, and is Undefined only where the body is."""
    slopes: dict[Term, Real] = {}
    # Parts that are constant near each point at which their slope has a value. So are conditions.
    steps: set[Term] = set()
    for term in terms.in_order([body]):
        if name in term.free:
            METER.spend(40)
            values = term.args[term.op == "select" :]
            if term.op == "test" or (
                term.op in ("select", "max", "min") and all(not depends_on(x, name) or x in steps for x in values)
            ):
                steps.add(term)
            rates = [slopes[arg] if depends_on(arg, name) else None for arg in term.args]
            slopes[term] = _chained(term, rates, steps)
    if isinstance(body, Failure | Infinity):
        return body if isinstance(body, Failure) else ROUGH
    return calculate("rate + 0*f", {"rate": slopes[body] if depends_on(body, name) else ZERO, "f": body})


def _chained(term: Term, rates: list[Real | None], steps: set[Term]) -> Real:
    """`rates` are the slopes of the operands that move. Each rule is guarded by a condition that is open."""
    args = term.args
    if term.op == "variable":
        return ONE
    if term.op == "select":
        yes, no = [ROUGH if isinstance(x, Infinity) else x if isinstance(x, Failure) else ZERO for x in args[1:]]
        chosen = _select(args[0], yes if rates[1] is None else rates[1], no if rates[2] is None else rates[2])
        if rates[0] is None:
            return chosen
        steady = rates[0] if args[0] in steps else _where("c != 0", "0*rate", {"c": args[0], "rate": rates[0]})
        return calculate("steady + chosen", {"steady": steady, "chosen": chosen})
    if term.op == "test":
        # A side may be infinite, so the two are compared and not subtracted.
        return _where("a != b", "0*rate", {"a": args[1], "b": args[2], "rate": ZERO if rates[0] is None else rates[0]})
    if term.op == "+" or term in steps:
        is_finite = term in steps or Infinity not in map(type, args)
        return apply("+", [rate for rate in rates if rate is not None], extended=False) if is_finite else ROUGH
    if Infinity in map(type, args):
        return ROUGH
    if term.op == "nested":
        partials = [None if rate is None else _partial(term, place) for place, rate in enumerate(rates)]
        return _sum_of_products(partials, rates)
    smooth, formulas, names = _rule(term)
    if any(formula is None and rate is not None for formula, rate in zip(formulas, rates)):
        return ROUGH
    total = _sum_of_products(
        [None if rate is None else calculate(formula or "0", names) for formula, rate in zip(formulas, rates)], rates
    )
    if not smooth:
        return total
    moving = {name for name, rate in zip(names, rates) if rate is not None}
    return _select(calculate.value(_opened(parse_formula(smooth), moving), names), total, ROUGH)


def _rule(term: Term) -> tuple[str, tuple[str | None, ...], dict[str, Real]]:
    """Where the operation is smooth, its partial derivatives, and what their names stand for."""
    names = dict(zip("ab", term.args), value=term)
    match term.op:
        case "*":
            return "", ("b", "a"), names
        case "/":
            return "b != 0", ("1/b", "-value/b"), names
        case "max":
            return "a != b", ("a > b", "b > a"), names
        case "min":
            return "a != b", ("a < b", "b < a"), names
        case "^" if type(power := term.args[1]) is fmpq and power.q == 1:
            return "a != 0" * (power < 0), ("b*a^(b - 1)" if power else "0", None), names
        case "^":
            return "a > 0", ("b*a^(b - 1)", "value*log(a)"), names
    record = PRIMITIVES[term.op]
    smooth = " and ".join(f"({condition})" for condition in (record.domain, record.smooth) if condition)
    return smooth, record.derivative, record.named(term.args) | {"value": term}


def _opened(condition: Node, moving: set[str]) -> Node:
    """It implies that the condition holds nearby too. On the edge of a domain, an operand may leave it at once."""
    if isinstance(condition, Relation) and not moving.isdisjoint(condition.free):
        if "==" in condition.operators:
            return parse_formula("0 > 1")
        return replace(condition, operators=tuple({"<=": "<", ">=": ">"}.get(op, op) for op in condition.operators))
    if isinstance(condition, Operation):
        assert condition.operator in ("and", "or")
        return replace(condition, args=tuple(_opened(part, moving) for part in condition.args))
    return condition


def _partial(term: Term, place: int) -> Real:
    return rebuilt(Term("nested", term.args, term.detail.slope(place)), term.args, extended=False)


def _sum_of_products(partials: list[Real], rates: list[Real | None]) -> Real:
    """A formula for a partial derivative may fail where the function does not."""
    products = [
        apply("*", (ROUGH if isinstance(own, Failure) else own, rate), extended=False)
        for own, rate in zip(partials, rates)
        if rate is not None
    ]
    return apply("+", products, extended=False)


def _where(condition: str, formula: str, names: dict[str, Real]) -> Real:
    return _select(calculate(condition, names), calculate(formula, names), ROUGH)

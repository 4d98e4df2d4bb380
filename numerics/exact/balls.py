"""Arb balls that contain a term. A ball that is not finite carries no information."""

from collections.abc import Mapping, Sequence

from flint import arb, ctx, fmpq

from lemmata.numerics.effort import METER
from lemmata.numerics.exact.terms import Real, Term, is_free
from lemmata.numerics.primitives.balls import NO_INFORMATION, OPERATIONS, integer_power, truth

_EITHER = arb(0).union(arb(1))


def ball(x: Real, precision: int) -> arb:
    """Enclose a finite number without free variables, working at `precision` bits."""
    if type(x) is Term and x.precision >= precision:
        return x.ball
    previous, ctx.prec = ctx.prec, precision
    try:
        return _ball(x, precision)
    finally:
        ctx.prec = previous


def operand_ball(x: Real) -> arb:
    """An operand without free variables, at the current precision."""
    return _ball(x, ctx.prec) if type(x) in (fmpq, Term) else NO_INFORMATION


def ball_on(x: Real, order: Sequence[Term], variables: Mapping[str, arb]) -> arb:
    """At the current precision, with a ball for each variable. `order` is `in_order([x])`."""
    found: dict[Term, arb] = {}
    METER.spend(len(order) * (3 + ctx.prec // 128))
    for term in order:
        args = [found[arg] if is_free(arg) else operand_ball(arg) for arg in term.args]
        found[term] = variables[term.detail] if term.op == "variable" else combine(term, args)
    return found[x] if order else operand_ball(x)


def exact_rational(x: arb) -> fmpq:
    """The value of a ball of radius zero."""
    mantissa, exponent = x.man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def combine(term: Term, args: list[arb]) -> arb:
    """The operation of `term` on balls. Sound for every point of them, and not finite if one is outside the domain."""
    op = term.op
    if op in ("+", "named"):
        return sum(args[1:], args[0])
    if op == "select":
        condition, yes, no = args
        if not condition.is_finite():
            return NO_INFORMATION
        return yes if condition > 0 else no if condition.is_zero() else yes.union(no)
    if op == "test":
        holds = truth(term.detail, args[0])
        return NO_INFORMATION if not args[0].is_finite() else _EITHER if holds is None else arb(int(holds))
    for arg in args:
        if not arg.is_finite():  # Arb makes nan^0 and sin(nan) finite.
            return NO_INFORMATION
    if op == "nested":
        return term.detail.ball(args)
    if op == "*":
        return args[0] * args[1]
    if op == "/":
        return args[0] / args[1]
    if op == "^":
        return _power(args[0], term.args[1], args[1])
    if op in ("max", "min"):
        return args[0].max(args[1]) if op == "max" else args[0].min(args[1])
    return OPERATIONS[op](*args)


def _power(base: arb, exponent: Real, exponent_ball: arb) -> arb:
    if type(exponent) is fmpq and exponent.q == 1:
        return integer_power(base, int(exponent.p))
    if base < 0 and exponent_ball.is_integer():
        return OPERATIONS["^"](base, exponent_ball)
    if base > 0:
        return base.sqrt() if type(exponent) is fmpq and 2 * exponent == 1 else base**exponent_ball
    return arb(0) if base.is_zero() and exponent_ball > 0 else NO_INFORMATION


def _ball(x: Real, precision: int) -> arb:
    if type(x) is fmpq:
        return arb(x)
    if x.precision >= precision:
        return x.ball
    METER.spend(2 + len(x.args) + precision // 64 + precision * precision // 100_000)
    if x.simpler is not None:
        result = _ball(x.simpler, precision)
    elif x.op == "pi":
        result = arb.pi()
    elif x.op == "leaf":
        result = x.detail.ball(precision)
    elif x.op == "log" and (rest := _beyond_one(x.args[0])):
        result = sum([_ball(part, precision) for part in rest], arb(0)).log1p()
    else:
        result = combine(x, [_ball(arg, precision) for arg in x.args])
    x.ball, x.precision = result, precision
    return result


def _beyond_one(x: Real) -> tuple[Real, ...]:
    """The other summands of 1 + …, whose logarithm then keeps its digits however small they are."""
    if type(x) is Term and x.op == "+" and x.simpler is None and type(x.args[0]) is fmpq and x.args[0] == 1:
        return x.args[1:]
    return ()

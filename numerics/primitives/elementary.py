"""The elementary functions. Those whose exact value needs a sign or a floor get it from exact/operations.py."""

import math
from collections.abc import Callable

from flint import arb, arb_series

from lemmata.numerics.primitives.interval import EVERYTHING, Interval, NotEnclosed, monotone
from lemmata.numerics.primitives.record import Array, Function, Namespace, limits, one_value

_NOT_NEGATIVE = (0, math.inf)


def _wave(name: str, at_zero: int, derivative: str) -> Function:
    def enclose(ball: Callable[[arb], arb], x: Interval) -> Interval:
        """The values at the ends, and ±1 wherever a crest or a trough may lie between them."""
        if not x.bounded:
            return EVERYTHING
        found = Interval.around(ball(x.low)).hull(Interval.around(ball(x.high)))
        for extreme, phase in ((arb(1), 0), (arb(-1), 2)):
            low, high = [(end / arb.pi() * 2 - phase - (name == "sin")) / 4 for end in (x.low, x.high)]
            if not high.upper().floor() < low.lower():
                found = found.hull(Interval(extreme, extreme))
        return found

    return Function(
        f"{name}(x)",
        ball=getattr(arb, name),
        range=enclose,
        image=(-1, 1),
        exact=one_value(0, at_zero),
        derivative=(derivative,),
        series=getattr(arb_series, name),
        array=name,
        sympy=f"{name}(x)",
        latex=f"\\{name}",
    )


def _tanh_series(x: arb_series) -> arb_series:
    side = -1 if x[0] < 0 else 1
    denominator = 1 + (-2 * side * x).exp()
    if not denominator[0] > 0:
        raise NotEnclosed
    return side * (2 * denominator.inv() - 1)


def _xlogy(xp: Namespace, x: Array, y: Array) -> Array:
    return x * xp.log(xp.where((x == 0) & (y == 0), 1.0, y))


ELEMENTARY = (
    Function(
        "exp(x)",
        ball=arb.exp,
        range=monotone(1),
        image=_NOT_NEGATIVE,
        edges=limits("0", "inf"),
        exact=one_value(0, 1),
        derivative=("value",),
        series=arb_series.exp,
        array="exp",
        sympy="exp(x)",
        latex="\\exp",
    ),
    Function(
        "log(x)",
        domain="x >= 0",
        ball=arb.log,
        range=monotone(1),
        exact=one_value(1, 0),
        derivative=("1/x",),
        series=arb_series.log,
        array="log",
        sympy="log(x)",
        from_sympy={"log(x, b)": "log(x)/log(b)"},
        latex="\\ln",
    ),
    Function(
        "sqrt(x)",
        domain="x >= 0",
        ball=arb.sqrt,
        range=monotone(1),
        image=_NOT_NEGATIVE,
        derivative=("1/(2*value)",),
        smooth="x > 0",
        array="sqrt",
        sympy="x^(1/2)",
    ),
    Function(
        "abs(x)",
        ball=abs,
        range=lambda _, x: abs(x),
        image=_NOT_NEGATIVE,
        derivative=("(x > 0) - (x < 0)",),
        smooth="x != 0",
        array="abs",
        sympy="Abs(x)",
    ),
    Function(
        "floor(x)",
        ball=arb.floor,
        range=monotone(1),
        derivative=("0",),
        smooth="x != floor(x)",
        array="floor",
        sympy="floor(x)",
    ),
    Function(
        "ceil(x)",
        ball=arb.ceil,
        range=monotone(1),
        derivative=("0",),
        smooth="x != floor(x)",
        array="ceil",
        sympy="ceiling(x)",
        aliases=("ceiling",),
    ),
    Function(
        "xlogy(x, y)",
        domain="y >= 0",
        ball=lambda x, y: x if x.is_zero() else x * y.log(),
        derivative=("log(y)", "x/y"),
        smooth="y > 0",
        array=_xlogy,
        sympy="cases(x == 0, 0, x*log(y))",
    ),
    _wave("sin", 0, "cos(x)"),
    _wave("cos", 1, "-sin(x)"),
    Function(
        "tan(x)",
        domain="cos(x) != 0",
        ball=arb.tan,
        exact=one_value(0, 0),
        derivative=("1 + value^2",),
        series=arb_series.tan,
        array="tan",
        sympy="tan(x)",
        latex="\\tan",
    ),
    Function(
        "atan(x)",
        ball=arb.atan,
        range=lambda ball, x: x.increasing(ball, (-arb.pi() / 2).lower(), (arb.pi() / 2).upper()),
        edges=limits("-pi/2", "pi/2"),
        exact=one_value(0, 0),
        derivative=("1/(1 + x^2)",),
        series=arb_series.atan,
        array="atan",
        sympy="atan(x)",
        latex="\\arctan",
        aliases=("arctan",),
    ),
    Function(
        "sinh(x)",
        ball=arb.sinh,
        range=monotone(1),
        edges=limits("-inf", "inf"),
        exact=one_value(0, 0),
        derivative=("cosh(x)",),
        series=lambda x: (x.exp() - (-x).exp()) * arb(0.5),
        array="sinh",
        sympy="sinh(x)",
        latex="\\sinh",
    ),
    Function(
        "cosh(x)",
        ball=arb.cosh,
        range=lambda ball, x: abs(x).increasing(ball),
        image=(1, math.inf),
        edges=limits("inf", "inf"),
        exact=one_value(0, 1),
        derivative=("sinh(x)",),
        series=lambda x: (x.exp() + (-x).exp()) * arb(0.5),
        array="cosh",
        sympy="cosh(x)",
        latex="\\cosh",
    ),
    Function(
        "tanh(x)",
        ball=arb.tanh,
        range=monotone(1),
        image=(-1, 1),
        edges=limits("-1", "1"),
        exact=one_value(0, 0),
        derivative=("cosh(x)^-2",),
        series=_tanh_series,
        array="tanh",
        sympy="tanh(x)",
        latex="\\tanh",
    ),
    Function("ln(x)", "log(x)", latex="\\ln"),
    Function("log2(x)", "log(x)/log(2)", latex="\\log_2"),
    Function("log10(x)", "log(x)/log(10)", latex="\\log_{10}"),
)

"""Functions that a formula defines. Their array code keeps the digits that the formula would lose in floats."""

import math

from lemmata.numerics.primitives.record import Array, Function, Namespace


def _sigmoid(xp: Namespace, x: Array) -> Array:
    small = xp.exp(-xp.abs(x))
    return xp.where(x < 0, small, 1.0) / (1 + small)


def _softplus(xp: Namespace, x: Array) -> Array:
    return xp.where(x > 0, x, 0.0) + xp.log1p(xp.exp(-xp.abs(x)))


EVERYDAY = (
    Function("log1p(x)", "log(1 + x)", derivative=("1/(1 + x)",), array="log1p", from_sympy={"log1p(x)": "log1p(x)"}),
    Function("expm1(x)", "exp(x) - 1", derivative=("exp(x)",), array="expm1", from_sympy={"expm1(x)": "expm1(x)"}),
    Function(
        "sigmoid(x)",
        "1/(1 + exp(-x))",
        derivative=("value*sigmoid(-x)",),
        array=_sigmoid,
        image=(0, 1),
        aliases=("expit", "logistic"),
    ),
    Function(
        "softplus(x)",
        "log(1 + exp(x))",
        derivative=("sigmoid(x)",),
        array=_softplus,
        image=(0, math.inf),
        aliases=("log1pexp",),
    ),
    Function(
        "sign(x)",
        "cases(x > 0, 1, cases(x < 0, -1, 0))",
        derivative=("0",),
        array="sign",
        image=(-1, 1),
        sympy="sign(x)",
        aliases=("sgn", "signum"),
    ),
    Function(
        "asin(x)",
        "cases(x^2 == 1, x*pi/2, atan(x/sqrt(1 - x^2)))",
        domain="-1 <= x <= 1",
        derivative=("1/sqrt((1 - x)*(1 + x))",),
        array="asin",
        sympy="asin(x)",
        latex="\\arcsin",
        aliases=("arcsin",),
    ),
    Function(
        "acos(x)",
        "pi/2 - asin(x)",
        domain="-1 <= x <= 1",
        derivative=("-1/sqrt((1 - x)*(1 + x))",),
        array="acos",
        sympy="acos(x)",
        latex="\\arccos",
        aliases=("arccos",),
    ),
    Function(
        "asinh(x)",
        "log(x + sqrt(1 + x^2))",
        derivative=("1/max(1, abs(x))/sqrt(1 + min(x^2, x^-2))",),
        array="asinh",
        sympy="asinh(x)",
        aliases=("arsinh", "arcsinh"),
    ),
    Function(
        "acosh(x)",
        "log(x + sqrt(x^2 - 1))",
        domain="x >= 1",
        derivative=("1/sqrt(x - 1)/sqrt(x + 1)",),
        array="acosh",
        sympy="acosh(x)",
        aliases=("arcosh", "arccosh"),
    ),
    Function(
        "atanh(x)",
        "(log(1 + x) - log(1 - x))/2",
        domain="-1 <= x <= 1",
        derivative=("1/((1 - x)*(1 + x))",),
        array="atanh",
        sympy="atanh(x)",
        aliases=("artanh", "arctanh"),
    ),
)

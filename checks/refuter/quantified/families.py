"""Families of functions of one number.

Most are made of pieces of polynomials. Those can match a convex, smooth, Lipschitz or monotone function at any finitely
many points, and the kernel can prove much of them. The others differ from all such at infinity, or at an end.
"""

from typing import NamedTuple


class Family(NamedTuple):
    """Formulas in u, which is the distance from a centre, and in parameters. Each is 0 at the centre.

    b is a slope at the centre, w is a positive width, and a, k, p and q are any numbers.
    """

    name: str
    formula: str
    # The derivative of this order is constant on each piece, and has those values from left to right.
    degree: int
    pieces: tuple[str, ...]
    knots: tuple[str, ...] = ()
    # Only where it is differentiable.
    gradient: str = ""
    # Of one that is no polynomial: its extreme slopes, with its extreme curvatures in `pieces`.
    slopes: tuple[str, ...] = ()
    # Its slopes and curvatures grow without bound, so that those two give only their signs.
    is_steep: bool = False
    # Its centre must be the lower end of the domain.
    starts_at_the_end: bool = False
    # Where b is 0, its slope at the centre is.
    is_level: bool = True
    # Its values at the outer knots, in units of a. Where its outer pieces are level, those are its extremes.
    rises: tuple[str, ...] = ()
    # The properties that only its constant members have.
    lacks: tuple[str, ...] = ()


_CURVED = ("convex", "concave", "strongly_convex")
_CURVED_OR_MONOTONE = (*_CURVED, "increasing", "decreasing")
FAMILIES = (
    Family("linear", "b*u", 1, ("b",), gradient="b"),
    Family("quadratic", "a*u^2/2", 2, ("a",), gradient="a*u"),
    Family("hinge", "p*min(u, 0) + q*max(u, 0)", 1, ("p", "q"), ("0",)),
    Family(
        "two-parabola",
        "b*u + p*min(u, 0)^2/2 + q*max(u, 0)^2/2",
        2,
        ("p", "q"),
        ("0",),
        "b + p*min(u, 0) + q*max(u, 0)",
    ),
    Family("ramp", "p*min(u, 0) + a*clip(u, 0, w) + q*max(u - w, 0)", 1, ("p", "a", "q"), ("0", "w"), rises=("w",)),
    Family(
        "Huber",
        "b*u + a*cases(abs(u) <= w, u^2/2, w*(abs(u) - w/2)) + p*min(u + w, 0)^2/2 + q*max(u - w, 0)^2/2",
        2,
        ("p", "a", "q"),
        ("-w", "w"),
        "b + a*clip(u, -w, w) + p*min(u + w, 0) + q*max(u - w, 0)",
    ),
    Family("step", "a*indicator(u > 0)", 0, ("0", "a"), ("0",), rises=("1",)),
    Family(
        "smooth step",
        "a*clip(u, -w, w)*(w - min(abs(u), w)/2)",
        2,
        ("0", "a", "-a", "0"),
        ("-w", "0", "w"),
        "a*max(w - abs(u), 0)",
        is_level=False,
        rises=("w^2/2", "-w^2/2"),
        lacks=_CURVED,
    ),
    Family(
        "notch", "a*min(abs(u), w)", 1, ("0", "-a", "a", "0"), ("-w", "0", "w"), rises=("w",), lacks=_CURVED_OR_MONOTONE
    ),
    Family("exponential", "a*(exp(k*u) - 1)", 2, ("a*k^2",), (), "a*k*exp(k*u)", ("a*k",), True, is_level=False),
    Family("root", "a*sqrt(u)", 2, ("-a",), slopes=("a",), is_steep=True, starts_at_the_end=True, is_level=False),
    Family(
        "cosine",
        "a*(cos(k*u) - 1)",
        2,
        ("a*k^2", "-a*k^2"),
        (),
        "-a*k*sin(k*u)",
        ("a*k", "-a*k"),
        lacks=_CURVED_OR_MONOTONE,
    ),
    Family(
        "softplus",
        "b*u + a*(log(1 + exp(u)) - log(2) - u/2)",
        2,
        ("0", "a/4"),
        gradient="b + a*(1/(1 + exp(-u)) - 1/2)",
        slopes=("b - a/2", "b + a/2"),
    ),
)

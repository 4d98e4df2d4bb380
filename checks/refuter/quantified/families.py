"""Families of functions of one number. Their pieces are polynomials, of which the kernel can prove much.

Finitely many values and gradients of a convex, smooth, Lipschitz or monotone function of a number are always those of
such a function too, so little is lost but by the number of pieces.
"""

from typing import NamedTuple


class Family(NamedTuple):
    """Formulas in u, which is the distance from a centre, and in parameters. Each is 0 at the centre.

    b is a slope at the centre, w is a positive width, and the other parameters are among `pieces`.
    """

    name: str
    formula: str
    # The derivative of this order is constant on each piece, and has those values from left to right.
    degree: int
    pieces: tuple[str, ...]
    knots: tuple[str, ...] = ()
    # Only where it is differentiable.
    gradient: str = ""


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
    Family("ramp", "p*min(u, 0) + a*clip(u, 0, w) + q*max(u - w, 0)", 1, ("p", "a", "q"), ("0", "w")),
    Family(
        "Huber",
        "b*u + a*cases(abs(u) <= w, u^2/2, w*(abs(u) - w/2)) + p*min(u + w, 0)^2/2 + q*max(u - w, 0)^2/2",
        2,
        ("p", "a", "q"),
        ("-w", "w"),
        "b + a*clip(u, -w, w) + p*min(u + w, 0) + q*max(u - w, 0)",
    ),
    Family("step", "a*indicator(u > 0)", 0, ("0", "a"), ("0",)),
    Family(
        "smooth step",
        "a*clip(u, -w, w)*(w - min(abs(u), w)/2)",
        2,
        ("0", "a", "-a", "0"),
        ("-w", "0", "w"),
        "a*max(w - abs(u), 0)",
    ),
)

"""The inequalities whose best constant c the papers' bounds use. `lemmata best` derives each value."""

# For each id: the inequality, its ranges, its side conditions, and its definitions.
DERIVED_CONSTANTS: dict[str, tuple[str, tuple[str, ...], tuple[str, ...], tuple[str, ...]]] = {
    # The excess 0-1 risk t against the least excess logistic risk that goes with it.
    "disgen.constant-nats": ("t <= c*sqrt(disgen.J(t))", ("t in [0, 1]",), (), ()),
    "disgen.constant-bits": ("t <= c*sqrt(disgen.J(t)/log(2))", ("t in [0, 1]",), (), ()),
    # In units of nu/2, g is u and log(1/delta) is x. So c is the weight of log(1/delta) in a bound on g.
    "pacman.constant-g-lower": ("1 + sqrt(2*x) + c*x < u", ("u > 1",), (), ("x = u - 1 - log(u)",)),
    "pacman.constant-g-upper": ("u < 1 + sqrt(2*x) + c*x", ("u > 1",), (), ("x = u - 1 - log(u)",)),
    "classic.constant-pinsker": ("kl(p, q) >= c*tv(p, q)^2", ("p, q in simplex",), (), ()),
}

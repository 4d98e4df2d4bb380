"""How the poster is cited, and the ranges and definitions that its statements share. Logarithms are natural.

At one input, `p` holds the probabilities of the K classes and `w` the exponentials of a hypothesis's scores. Scores in
[-B, B] are, after a shift that the softmax ignores, weights in [1, e2B] with e2B = exp(2B).
"""

POSTER = "Zheng, Wu, Bao, Cao, Li and Zhu, ICML 2023 poster (the full paper was not read)"
_DERIVED = "Derived here, for the poster of Zheng, Wu, Bao, Cao, Li and Zhu (ICML 2023)"

CLASSES = "K in [2, inf) integer"
# The same, as the condition of a function.
WHOLE_K = "K >= 2, K == floor(K)"
# Scores in [-B, B], as weights in [1, e2B]: at one input, and at M inputs with probabilities `mass`.
ONE_INPUT = (CLASSES, "e2B >= 1", "p in simplex(K)", "w in [1, e2B]^K")
MANY_INPUTS = (CLASSES, "e2B >= 1", "mass in simplex(M)", "p in simplex(K)^M", "w in [1, e2B]^(M, K)")
# X = R(h) - R* + M, which is the mean excess of the conditional risk: see disgen.defs-excess.
EXCESSES = (
    "X_01 = sum(mass[i]*disgen.zero_one_excess(p[i], w[i]) for i in 1..M)",
    "X_log = sum(mass[i]*disgen.logistic_excess(p[i], w[i], e2B) for i in 1..M)",
)
EXCESSES_AT_ONE_INPUT = ("X_01 = disgen.zero_one_excess(p, w)", "X_log = disgen.logistic_excess(p, w, e2B)")


def cite(name: str, place: str | None) -> str:
    """A statement with no place on the poster is derived here."""
    return f"{POSTER}, {place}" if place else _DERIVED

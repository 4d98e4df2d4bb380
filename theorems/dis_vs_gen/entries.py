"""The kinds of entry in this part of the catalogue, and the wording that they share."""

from functools import partial

from lemmata.theorems.claim import Claim

POSTER = "Zheng, Wu, Bao, Cao, Li and Zhu, ICML 2023 poster (the full paper was not read)"
DERIVED = "Derived here, for the poster of Zheng, Wu, Bao, Cao, Li and Zhu (ICML 2023)"

# The efforts keep the whole catalogue within two minutes.
theorem = partial(Claim, source=DERIVED, expect="checked", effort=0.3)
step = partial(Claim, source=DERIVED, expect="checked", effort=0.1)
refuted = partial(Claim, source=DERIVED, expect="refuted")
stated = partial(Claim, source=POSTER, expect="stated")

CLASSES = "K in [2, inf) integer"
# Scores in [-B, B], as weights in [1, e2B]: at one input, and at M inputs with probabilities `mass`.
ONE_INPUT = (CLASSES, "e2B >= 1", "p in simplex(K)", "w in [1, e2B]^K")
MANY_INPUTS = (CLASSES, "e2B >= 1", "mass in simplex(M)", "p in simplex(K)^M", "w in [1, e2B]^(M, K)")
# X = R(h) - R* + M, which is the mean excess of the conditional risk: see disgen.defs-excess.
EXCESSES = (
    "X_01 = sum(mass[i]*disgen.zero_one_excess(p[i], w[i]) for i in 1..M)",
    "X_log = sum(mass[i]*disgen.logistic_excess(p[i], w[i], e2B) for i in 1..M)",
)
EXCESSES_AT_ONE_INPUT = ("X_01 = disgen.zero_one_excess(p, w)", "X_log = disgen.logistic_excess(p, w, e2B)")

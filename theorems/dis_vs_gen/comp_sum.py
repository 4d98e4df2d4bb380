"""The transforms of the comp-sum losses, a family that holds the logistic loss."""

from lemmata.theorems.dis_vs_gen.poster import CLASSES, WHOLE_K, cite
from lemmata.theorems.sections import Section

section = Section(cite)

_SOURCE = "Mao, Mohri and Zhong (ICML 2023); recalled, the paper was not opened"
# The least conditional risk on H_all: below s = 2 the best q is proportional to p^(1/(2 - s)), and from there on it
# puts all its mass on the likeliest class.
_EXCESS = (
    "best = max(p)*cases(s < 2, sum((p/max(p))^(1/(2 - s)))^(2 - s), 1)",
    "excess = cases(s == 1, kl(p, q), (sum(p*q^(s - 1)) - best)/(1 - s))",
)

# The power mean of 1 + t and 1 - t, with the larger taken out so that a high order does not overflow.
section.define("_disgen_mean(t, s) = (1 + t)*((1 + ((1 - t)/(1 + t))^(1/(2 - s)))/2)^(2 - s)")
section.define(
    "disgen.comp_sum_transform(t, K, s) = cases(s == 1, disgen.J(t),"
    " cases(s < 1, 2^(1 - s)*(1 - _disgen_mean(t, s))/(1 - s),"
    " cases(s < 2, _disgen_mean(t, s) - 1, t)/((s - 1)*K^(s - 1))))",
    given=f"0 <= t <= 1, {WHOLE_K}, s >= 0",
)
section.theorem(
    "disgen.comp-sum",
    source=_SOURCE,
    says="For the loss (q_y^(s - 1) - 1)/(1 - s) of the softmax q, on H_all, the tabled g is at most the "
    "transform. s = 0 is the sum-exponential loss, 1 the logistic loss and 2 the mean absolute error.",
    for_=(CLASSES, "s >= 0", "p in simplex(K)", "q in open simplex(K)"),
    let=_EXCESS,
    holds="disgen.comp_sum_transform(disgen.zero_one_excess(p, q), K, s) <= excess",
    note="With disgen.comp-sum-convex, Theorem 1 applies. For s > 1, g is in general only a lower bound.",
    effort=0.3,
)
section.proved(
    "disgen.comp-sum-convex",
    source=_SOURCE,
    says="g is convex.",
    for_=(CLASSES, "s >= 0", "t, u, a in [0, 1]"),
    let="g(x) = disgen.comp_sum_transform(x, K, s)",
    holds="g(a*t + (1 - a)*u) <= a*g(t) + (1 - a)*g(u)",
)
section.proved(
    "disgen.comp-sum-attained",
    source=_SOURCE,
    says="For two classes and s <= 2, a tie attains g, which is therefore the transform.",
    for_=("s in [0, 2]", "t in [0, 1]"),
    let=("p = [(1 - t)/2, (1 + t)/2]", "q = [1/2, 1/2]", *_EXCESS),
    holds="excess == disgen.comp_sum_transform(t, 2, s)",
)

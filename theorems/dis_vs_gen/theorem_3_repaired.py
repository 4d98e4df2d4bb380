"""Theorem 3 with the ratio of the class probabilities bounded instead of their difference, and its best constant."""

from lemmata.theorems.dis_vs_gen.poster import CLASSES, EXCESSES, MANY_INPUTS, ONE_INPUT, WHOLE_K, cite
from lemmata.theorems.sections import Section

section = Section(cite)

_REACHABLE = "all(max(p[i]) <= e2B*min(p[i]) for i in 1..M)"
_REACHABLE_HERE = "max(p) <= e2B*min(p)"

section.theorem(
    "disgen.thm-3-repaired",
    says="If max p <= e2B min p at every input, then J(X_01) <= X_log, and so X_01 <= sqrt(2 X_log). "
    "Hypothesis (b) is not needed.",
    for_=MANY_INPUTS,
    let=EXCESSES,
    given=_REACHABLE,
    holds="disgen.J(X_01) <= X_log and X_01 <= disgen.sqrt_bound(X_log)",
    proof=[
        "disgen.clip-entropy",
        "disgen.thm-3-repaired-step-kl",
        "disgen.thm-1-unbounded",
        "disgen.j-all-step-quadratic",
    ],
    note="Every input has the same ceiling here; disgen.thm-3-repaired-linear has H_lin itself.",
    expect="proved",
    using=[
        "disgen.defs-zero-one-range with p = p, w = w, mass = mass",
        "disgen.thm-1-step-means with t = [disgen.zero_one_excess(p[i], w[i]) for i in 1..M],"
        " mass = mass, excess = [disgen.logistic_excess(p[i], w[i], e2B) for i in 1..M]",
        "disgen.j-all-step-quadratic with t = X_01",
        "disgen.thm-3-repaired-step-pointwise",
    ],
    effort=4,
)
section.proved(
    "disgen.thm-3-repaired-step-kl",
    says="Under that hypothesis the box costs nothing, and the logistic excess is a divergence.",
    for_=ONE_INPUT,
    given=_REACHABLE_HERE,
    holds="disgen.logistic_excess(p, w, e2B) == kl(p, w/sum(w))",
    using=["disgen.clip-step-fits with p = p"],
    effort=2,
)
section.proved(
    "disgen.thm-3-repaired-step-weights",
    says="The bound at one input, for weights that need not sum to 1.",
    for_=(CLASSES, "p in simplex(K)", "w in (0, inf)^K"),
    holds="disgen.J(disgen.zero_one_excess(p, w)) <= kl(p, w/sum(w))",
    have="kl(p, w/sum(w)) >= 0",
    using="disgen.j-all-step-ranked-rescaled with q = w/sum(w), i = argmax(p), j = argmax(w)",
    effort=2,
)
section.proved(
    "disgen.thm-3-repaired-step-pointwise",
    says="So J of the 0-1 excess is at most the logistic excess, at each input that meets the hypothesis.",
    for_=(CLASSES, "e2B >= 1", "p in simplex(K)^M", "w in [1, e2B]^(M, K)", "i in 1..M"),
    given="max(p[i]) <= e2B*min(p[i])",
    holds="disgen.J(disgen.zero_one_excess(p[i], w[i])) <= disgen.logistic_excess(p[i], w[i], e2B)",
    using=[
        f"{lemma} with p = p[i], w = w[i]"
        for lemma in (
            "disgen.defs-zero-one-at-one-input",
            "disgen.thm-3-repaired-step-weights",
            "disgen.thm-3-repaired-step-kl",
        )
    ],
    effort=4,
)

section.theorem(
    "disgen.thm-3-repaired-linear",
    says="The repair for linear scores, where the hypothesis may use each input's own ceiling exp(2(W|x| + B)).",
    for_=(
        CLASSES,
        "W, B in [0, inf)",
        "mass in simplex(M)",
        "x in [0, 1]^(M, n)",
        "p in simplex(K)^M",
        "a in [-W, W]^(K, n)",
        "b in [-B, B]^K",
    ),
    let=(
        "reach(i) = W*sqrt(sum(x[i]^2)) + B",
        "w(i) = exp([sum(a[y]*x[i]) for y in 1..K] + b + reach(i))",
        "X_01 = sum(mass[i]*disgen.zero_one_excess(p[i], w(i)) for i in 1..M)",
        "X_log = sum(mass[i]*disgen.logistic_excess(p[i], w(i), exp(2*reach(i))) for i in 1..M)",
    ),
    given=("all(sum(a[y]^2) <= W^2 for y in 1..K)", "all(max(p[i]) <= exp(2*reach(i))*min(p[i]) for i in 1..M)"),
    holds="X_01 <= disgen.sqrt_bound(X_log)",
    proof=["disgen.defs-linear", "disgen.thm-3-repaired-step-kl", "disgen.j-all"],
    effort=0.12,
)

section.define(
    "disgen.sharp_bound(X_log, K, e2B) = sqrt(4*e2B/(2*e2B + K - 2)*X_log)",
    given=f"X_log >= 0, {WHOLE_K}, e2B >= 1",
    keywords={"X_log": "excess"},
)
section.theorem(
    "disgen.thm-3-sharp",
    says="Under the repaired hypothesis the constant falls to sqrt(4 e2B/(2 e2B + K - 2)), below √2 for K >= 3.",
    for_=MANY_INPUTS,
    let=EXCESSES,
    given=_REACHABLE,
    holds="X_01 <= disgen.sharp_bound(X_log, K, e2B)",
    proof=[
        "disgen.thm-3-repaired-step-kl",
        "disgen.thm-3-sharp-step-mass",
        "disgen.thm-3-sharp-step-pair",
        "disgen.thm-1-step-jensen",
    ],
    effort=0.3,
)
section.proved(
    "disgen.thm-3-sharp-step-mass",
    says="Any two classes have a mass of at most 2 e2B/(2 e2B + K - 2).",
    for_=(CLASSES, "e2B >= 1", "p in simplex(K)"),
    given=_REACHABLE_HERE,
    holds="p[1] + p[2] <= 2*e2B/(2*e2B + K - 2)",
    have=["p[1] + p[2] + (K - 2)*min(p) <= 1", "p[1] + p[2] <= 2*e2B*min(p)"],
)
section.proved(
    "disgen.thm-3-sharp-step-pair",
    says="If the best and the predicted class have mass s, and differ by t, the divergence is at least t²/(2s).",
    for_=(CLASSES, "p in simplex(K)", "q in open simplex(K)"),
    let=("t = disgen.zero_one_excess(p, q)", "s = 2*max(p) - t"),
    holds="kl(p, q) >= s*disgen.J(t/s) >= t^2/(2*s)",
    effort=2,
    using=[
        "disgen.j-all-step-signs",
        "disgen.j-all-step-ranked with i = argmax(p), j = argmax(q)",
        "disgen.j-all-step-quadratic with t = t/s",
    ],
)
section.fact(
    "disgen.thm-3-sharp-approached",
    says="The constant is the best: two nearly equal classes at the ceiling come within a factor 1 - eps of it.",
    for_=(CLASSES, "e2B > 1", "eps in (0, 1)"),
    let=(
        "small = eps*(e2B - 1)",
        "odds = [cases(y == 1, e2B - small, cases(y == 2, e2B, 1)) for y in 1..K]",
        "p = odds/sum(odds)",
        "w = [cases(y <= 2, e2B - small/2, 1) for y in 1..K]",
    ),
    holds="disgen.zero_one_excess(p, w) >= (1 - eps)*disgen.sharp_bound(disgen.logistic_excess(p, w, e2B), K, e2B)",
)

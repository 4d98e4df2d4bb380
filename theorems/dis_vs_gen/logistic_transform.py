"""The transform of the logistic loss: J for unbounded scores, and T_box for bounded ones."""

from lemmata.theorems.dis_vs_gen.poster import CLASSES, EXCESSES_AT_ONE_INPUT, ONE_INPUT, WHOLE_K, cite
from lemmata.theorems.sections import Section

section = Section(cite)

# On H_all the softmax q is any positive law, and the logistic excess is kl(p, q).
_SOFTMAX = (CLASSES, "p in simplex(K)", "q in open simplex(K)")
_TERM = "d(a, x) = xlogy(a, a/x) - a + x"
_RANKED = ("p[i] > p[j]", "q[i] <= q[j]")

section.define("disgen.J(t) = (xlogy(1 + t, 1 + t) + xlogy(1 - t, 1 - t))/2", given="0 <= t <= 1")
section.theorem(
    "disgen.j-all",
    says="On H_all, for any number of classes, the excess 0-1 risk is at most sqrt(2 × the excess logistic risk).",
    for_=(CLASSES, "mass in simplex(M)", "p in simplex(K)^M", "q in open simplex(K)^M"),
    let=(
        "X_01 = sum(mass[i]*disgen.zero_one_excess(p[i], q[i]) for i in 1..M)",
        "X_log = sum(mass[i]*kl(p[i], q[i]) for i in 1..M)",
    ),
    holds="X_01 <= disgen.sqrt_bound(X_log)",
    proof=[
        "disgen.j-all-step-two-classes",
        "disgen.j-all-step-rescale",
        "disgen.j-all-step-pointwise",
        "disgen.j-all-step-quadratic",
        "disgen.j-all-step-pointwise-sqrt",
        "disgen.j-all-step-convex",
        "disgen.thm-1-unbounded",
    ],
    note="With the loss in bits, the constant is sqrt(2 log 2). That the transform equals J is "
    "disgen.j-all-step-pointwise together with disgen.thm-2.",
    expect="proved",
    using=[
        "disgen.defs-zero-one-range with w = q",
        "disgen.thm-1-unbounded",
        "disgen.j-all-step-quadratic with t = X_01",
    ],
    effort=2,
)
section.proved(
    "disgen.j-all-step-two-classes",
    says="If two classes are ranked the wrong way round, equal weights cost the least.",
    for_=("a > 0", "b in [0, a]", "y > 0", "x in (0, y]"),
    holds="xlogy(a, a/x) + xlogy(b, b/y) >= (a + b)*(log((a + b)/(x + y)) + disgen.J((a - b)/(a + b)))",
)
section.proved(
    "disgen.j-all-step-rescale",
    says="The cost is least when those two classes have all the mass.",
    for_=("s in (0, 1]", "t in [0, s]"),
    holds="s*disgen.J(t/s) >= disgen.J(t)",
)
section.proved(
    "disgen.j-all-step-two-terms",
    says="The divergence is a sum of terms that are not negative, so it is at least any two of them.",
    for_=(*_SOFTMAX, "i, j in 1..K"),
    given="i != j",
    let=_TERM,
    holds="kl(p, q) >= d(p[i], q[i]) + d(p[j], q[j])",
)
section.proved(
    "disgen.j-all-step-pair",
    says="The two terms of classes that are ranked the wrong way round are at least a rescaled J.",
    for_=("a > 0", "b in [0, a]", "y > 0", "x in (0, y]"),
    let=_TERM,
    holds="d(a, x) + d(b, y) >= (a + b)*disgen.J((a - b)/(a + b))",
)
section.proved(
    "disgen.j-all-step-ranked",
    says="So is the divergence, if q ranks any two classes the wrong way round.",
    for_=(*_SOFTMAX, "i, j in 1..K"),
    given=_RANKED,
    holds="kl(p, q) >= (p[i] + p[j])*disgen.J((p[i] - p[j])/(p[i] + p[j]))",
    using=["disgen.j-all-step-two-terms", "disgen.j-all-step-pair with a = p[i], b = p[j], x = q[i], y = q[j]"],
)
section.proved(
    "disgen.j-all-step-ranked-rescaled",
    says="It is then at least J of the difference of their probabilities.",
    for_=(*_SOFTMAX, "i, j in 1..K"),
    given=_RANKED,
    holds="kl(p, q) >= disgen.J(p[i] - p[j])",
    have="p[i] + p[j] <= 1",
    using=["disgen.j-all-step-ranked", "disgen.j-all-step-rescale with s = p[i] + p[j], t = p[i] - p[j]"],
)
section.proved(
    "disgen.j-all-step-signs",
    says="Where q ranks no two classes wrongly, it is enough that the divergence is not negative.",
    for_=_SOFTMAX,
    holds="kl(p, q) >= 0 and max(p) > 0",
)
section.proved(
    "disgen.j-all-step-pointwise",
    says="At one input, J of the 0-1 excess is at most the logistic excess.",
    for_=_SOFTMAX,
    holds="disgen.J(disgen.zero_one_excess(p, q)) <= kl(p, q)",
    using=["disgen.j-all-step-signs", "disgen.j-all-step-ranked-rescaled with i = argmax(p), j = argmax(q)"],
)
section.proved(
    "disgen.j-all-step-quadratic",
    says="J(t) is at least t²/2.",
    for_="t in [0, 1]",
    holds="disgen.J(t) >= t^2/2",
)
section.proved(
    "disgen.j-all-step-pointwise-sqrt",
    says="The √2 bound at one input, for any number of classes.",
    for_=_SOFTMAX,
    holds="disgen.zero_one_excess(p, q) <= disgen.sqrt_bound(kl(p, q))",
)
section.proved(
    "disgen.j-all-step-convex",
    says="J is convex.",
    for_="s, t, a in [0, 1]",
    holds="disgen.J(a*s + (1 - a)*t) <= a*disgen.J(s) + (1 - a)*disgen.J(t)",
)
section.proved(
    "disgen.j-all-series",
    says="The series of J begins t²/2 + t⁴/12 + t⁶/30.",
    for_="t in [0, 1]",
    let="start = t^2/2 + t^4/12 + t^6/30",
    holds="start <= disgen.J(t) <= start + t^8/13",
)
section.proved(
    "disgen.j-all-best-constant",
    says="No constant c below √2 will do: it fails at t = 1 - c²/2, where disgen.thm-2 all but attains J.",
    for_="c in (0, sqrt(2))",
    let="t = 1 - c^2/2",
    holds="c*sqrt(disgen.J(t)) < t",
)

section.define(
    "_disgen_box(r, q, K, e2B) = cases(r >= q, 0, cases(r >= 1/(e2B + K - 1),"
    " r*log(r/q) + (1 - r)*log((1 - r)/(1 - q)), log((2*e2B + K - 2)/(e2B + K - 1)) - r*log(e2B)))"
)
section.define(
    "disgen.T_box(t, K, e2B) = _disgen_box((1 - t)/2, e2B/(2*e2B + K - 2), K, e2B)",
    given=f"0 <= t <= 1, {WHOLE_K}, e2B >= 1",
)
section.theorem(
    "disgen.j-box",
    says="With scores in [-B, B], T_box of the 0-1 excess is at most the logistic excess, at any one input.",
    for_=ONE_INPUT,
    let=EXCESSES_AT_ONE_INPUT,
    holds="disgen.T_box(X_01, K, e2B) <= X_log",
    note="With disgen.j-box-attained, this says that T_box is the transform. We know no proof of this half.",
    effort=0.3,
)
section.fact(
    "disgen.j-box-attained",
    says="T_box(t) is attained where two classes share all the mass and tie at the ceiling.",
    for_=(CLASSES, "e2B >= 1", "t in [0, 1]"),
    let=(
        "p = [cases(y == 1, (1 - t)/2, cases(y == 2, (1 + t)/2, 0)) for y in 1..K]",
        "w = [cases(y <= 2, e2B, 1) for y in 1..K]",
        *EXCESSES_AT_ONE_INPUT,
    ),
    holds="X_01 == t and X_log == disgen.T_box(t, K, e2B)",
)
section.proved(
    "disgen.j-box-convex",
    says="T_box is convex in t.",
    for_=(CLASSES, "e2B >= 1", "s, t, a in [0, 1]"),
    let="T(u) = disgen.T_box(u, K, e2B)",
    holds="T(a*s + (1 - a)*t) <= a*T(s) + (1 - a)*T(t)",
)
section.proved(
    "disgen.j-box-monotone",
    says="T_box does not fall as the box grows, so on H_lin the origin is the worst input.",
    for_=(CLASSES, "e2B >= 1", "ceiling in [e2B, inf)", "t in [0, 1]"),
    holds="disgen.T_box(t, K, e2B) <= disgen.T_box(t, K, ceiling)",
)
section.proved(
    "disgen.j-box-flat",
    says="With three or more classes T_box starts flat: two classes at the ceiling cannot be ranked.",
    for_=("K in [3, inf) integer", "e2B >= 1", "t in [0, (K - 2)/(2*e2B + K - 2)]"),
    holds="disgen.T_box(t, K, e2B) == 0",
)
section.proved(
    "disgen.j-box-two-classes",
    says="With two classes T_box is the transform of the binary logistic loss, with b = 2B.",
    for_=("b > 0", "t in [0, 1]"),
    holds="disgen.T_box(t, 2, exp(b)) == cases(t <= tanh(b/2), disgen.J(t), t*b/2 - log(cosh(b/2)))",
)

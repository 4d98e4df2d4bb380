"""Risks, the minimizability gap, and the best weights at one input."""

from lemmata.theorems.dis_vs_gen.poster import CLASSES, ONE_INPUT, POSTER, cite
from lemmata.theorems.sections import Section

section = Section(cite)

_AT_ONE_INPUT = "is_distribution(p), len(w) == len(p), min(w) > 0"
_FINITE_CLASS = ("mass in simplex(M)", "risks in [0, inf)^(H, M)")

section.stated(
    "disgen.defs",
    source=POSTER,
    stated="definition",
    says="Inputs lie in [0, 1]^n and labels in 1..K. A hypothesis predicts the class of highest score. H_lin has "
    "the scores <a_y, x> + b_y with |a_y| <= W and |b_y| <= B; H_all has every measurable score. The conditional "
    "risk C is the mean loss at one input, C* its infimum over the class, and the minimizability gap is "
    "M = R* - mean C*. We write X = R(h) - R* + M and e2B = exp(2B).",
    note="A tie goes to the lowest label. The logistic loss is -log softmax, in nats; the poster prints only its "
    "binary form, in bits.",
)
section.define("disgen.logistic_risk(p, w) = sum(p*log(sum(w)/w))", given=_AT_ONE_INPUT)
section.define("disgen.zero_one_risk(p, w) = 1 - p[argmax(w)]", given=_AT_ONE_INPUT)

# risks[h, x] is the conditional risk of hypothesis h at input x, and `mass` the law of the input.
section.define(
    "disgen.minimizability_gap(mass, risks) = min(sum(mass*risks[h]) for h in 1..len(risks))"
    " - sum(mass*min(risks[h] for h in 1..len(risks)))",
    given="is_distribution(mass)",
)
section.proved(
    "disgen.defs-gap",
    says="The minimizability gap of a finite class is not negative.",
    for_=_FINITE_CLASS,
    holds="disgen.minimizability_gap(mass, risks) >= 0",
)
section.proved(
    "disgen.defs-gap-vanishes",
    says="The gap is 0 if one hypothesis is best at every input, as in H_all or when there is only one input.",
    for_=("mass in simplex(M)", "best in [0, inf)^M", "extra in [0, inf)^M"),
    holds="disgen.minimizability_gap(mass, [best + extra, best]) == 0",
)
section.proved(
    "disgen.defs-excess",
    says="R(h) - R* + M is the mean excess of the conditional risk.",
    for_=(*_FINITE_CLASS, "h in 1..H"),
    let="R(j) = sum(mass*risks[j])",
    holds="R(h) - min(R(j) for j in 1..H) + disgen.minimizability_gap(mass, risks)"
    " == sum(mass*(risks[h] - min(risks[j] for j in 1..H)))",
)

section.define("disgen.zero_one_excess(p, w) = max(p) - p[argmax(w)]", given=_AT_ONE_INPUT)
section.proved(
    "disgen.defs-zero-one",
    says="If every label can be predicted, the 0-1 excess is the top probability less the predicted label's.",
    for_=ONE_INPUT,
    holds="disgen.zero_one_risk(p, w) - min(1 - p) == disgen.zero_one_excess(p, w)",
)
section.proved(
    "disgen.defs-zero-one-at-one-input",
    says="Some class is likely, the softmax is a law, it predicts one class, and the 0-1 excess lies in [0, 1].",
    for_=(CLASSES, "p in simplex(K)", "w in (0, inf)^K"),
    holds="max(p) > 0 and sum(w/sum(w)) == 1 and 1 <= argmax(w) <= K and 0 <= disgen.zero_one_excess(p, w) <= 1",
)
section.proved(
    "disgen.defs-zero-one-range",
    says="At each input, the 0-1 excess is defined and lies in [0, 1]. So does its mean.",
    for_=(CLASSES, "mass in simplex(M)", "p in simplex(K)^M", "w in (0, inf)^(M, K)"),
    let="t = [disgen.zero_one_excess(p[i], w[i]) for i in 1..M]",
    holds="all(max(p[i]) > 0 for i in 1..M) and all(1 <= argmax(w[i]) <= K for i in 1..M)"
    " and all(t >= 0) and all(t <= 1) and 0 <= sum(mass*t) <= 1",
    have=["all(max(p[i]) > 0 for i in 1..M)", "all(t >= 0)", "all(t <= 1)"],
)
section.proved(
    "disgen.defs-linear",
    says="A linear score is at most W|x| + B in size, so at x the weights lie in [1, exp(2(W|x| + B))].",
    for_=("x in [0, 1]^n", "a in (-inf, inf)^n", "b in reals"),
    holds="abs(sum(a*x) + b) <= sqrt(sum(a^2))*sqrt(sum(x^2)) + abs(b)",
)

# The best weights are clip(p/u, 1, e2B), where sum(max(u - p, 0)) = sum(max(p - e2B*u, 0)). Each side is a maximum
# of linear functions, one for each breakpoint, so the least solution is a max-min of their crossings. The classes
# at least as likely as class i have mass top[1, i] and number top[2, i]; the others are candidates for the floor.
section.define("_disgen_top(p) = sum([p[j]*(p[j] >= p), p[j] >= p] for j in 1..len(p))")
section.define(
    "_disgen_level(top, K, e2B) = max(min((top[1, i] + (1 - top[1]))/(e2B*top[2, i] + (K - top[2]))) for i in 1..K)"
)
# Where a multiple of p fits in the box, nothing is clipped, and that level is max(p)/e2B.
section.define(
    "disgen.best_weights(p, e2B) = clip("
    "p/cases(max(p) <= e2B*min(p), max(p)/e2B, _disgen_level(_disgen_top(p), len(p), e2B)), 1, e2B)",
    given="is_distribution(p), 1 <= e2B < inf",
)
# One logarithm of a ratio, so that the excess of a minimiser is exactly 0.
section.define("_disgen_excess(p, w, best) = sum(p*log(best*sum(w)/(w*sum(best))))")
section.define(
    "disgen.logistic_excess(p, w, e2B) = _disgen_excess(p, w, disgen.best_weights(p, e2B))",
    given="1 <= min(w), max(w) <= e2B",
)
_BEST = "best = disgen.best_weights(p, e2B)"
_LAW = (CLASSES, "e2B >= 1", "p in simplex(K)")
section.theorem(
    "disgen.clip",
    says="Among weights in [1, e2B], the logistic risk is least at clip(S p, 1, e2B), where S is their sum.",
    for_=ONE_INPUT,
    let=_BEST,
    holds="disgen.logistic_risk(p, best) <= disgen.logistic_risk(p, w)",
    proof=["disgen.clip-step-fixed-point", "disgen.clip-step-slope", "disgen.clip-step-tangent"],
    effort=0.3,
)
section.fact(
    "disgen.clip-step-fixed-point",
    says="The weights found from the breakpoints solve the equation.",
    for_=_LAW,
    let=_BEST,
    holds="best == clip(sum(best)*p, 1, e2B)",
)
section.proved(
    "disgen.clip-step-slope",
    says="At a clipped weight, the slope of the risk in that score points into the interval.",
    for_=("e2B >= 1", "target >= 0", "w in [1, e2B]"),
    holds="(clip(target, 1, e2B) - target)*log(w/clip(target, 1, e2B)) >= 0",
)
section.proved(
    "disgen.clip-step-tangent",
    says="The logistic risk is convex in the scores, so it lies above its tangents.",
    for_=("p in simplex(K)", "v, w in (0, inf)^K"),
    holds="disgen.logistic_risk(p, w) >= disgen.logistic_risk(p, v) + sum((v/sum(v) - p)*log(w/v))",
)
section.proved(
    "disgen.clip-step-fits",
    says="If max p <= e2B min p, no class has probability 0, and a multiple of p fits in the box.",
    for_=_LAW,
    given="max(p) <= e2B*min(p)",
    holds="all(p > 0) and max(p) > 0 and all(e2B*p/max(p) >= 1) and all(e2B*p/max(p) <= e2B)",
    have=["max(p) > 0", "min(p) > 0"],
)
section.proved(
    "disgen.clip-entropy",
    says="If max p <= e2B min p, the least logistic risk is the entropy of p.",
    for_=_LAW,
    let=_BEST,
    given="max(p) <= e2B*min(p)",
    holds="disgen.logistic_risk(p, best) == entropy(p)",
    using=["disgen.clip-step-fits with p = p"],
    effort=2,
)
section.fact(
    "disgen.clip-above-entropy",
    says="If max p > e2B min p, the least logistic risk exceeds the entropy of p.",
    for_=_LAW,
    let=_BEST,
    given="max(p) > e2B*min(p)",
    holds="disgen.logistic_risk(p, best) > entropy(p)",
)

"""Definition 1 and Theorems 1 and 2: a transform gives an H-consistency bound, and the bound is tight."""

from lemmata.theorems.dis_vs_gen.poster import CLASSES, EXCESSES, MANY_INPUTS, cite
from lemmata.theorems.sections import Section

section = Section(cite)

_TANGENT = "tangent(t) = ((1 + t)*log(1 + m) + (1 - t)*log(1 - m))/2"
_BELOW = "all(g(t) <= transform(t) for t in [0, 1])"
_CONTACT = "cases({t} < 1, {t}, cases({c} < log(2), exp({c})/2, 0))"

section.stated(
    "disgen.def-1",
    at="Definition 1",
    stated="definition",
    says="The transform T(t) of a loss, for t in [0, 1], is the infimum of its conditional excess over all inputs, "
    "laws p and hypotheses whose predicted label has probability max p - t.",
    note="For the logistic loss it is disgen.J with unbounded scores and disgen.T_box with bounded ones.",
)

section.theorem(
    "disgen.thm-1",
    at="Theorem 1",
    says="If every label can be predicted at every input, and g is convex with g(0) = 0 and g <= T, then "
    "g(X_01) <= X for the surrogate loss.",
    for_=MANY_INPUTS,
    let=EXCESSES,
    holds="disgen.T_box(X_01, K, e2B) <= X_log",
    proof=["disgen.defs-excess", "disgen.j-box", "disgen.j-box-convex", "disgen.thm-1-step-jensen"],
    note="The theorem ranges over losses and functions. This is the logistic loss on bounded scores, with g = T; "
    "disgen.thm-1-any-loss is the whole theorem.",
    effort=0.3,
)
section.proved(
    "disgen.thm-1-any-loss",
    at="Theorem 1",
    says="Theorem 1 for every convex g and any loss, on any space of inputs.",
    for_=(
        CLASSES,
        "g, transform: [0, 1] -> reals",
        "random p in simplex(K)",
        "random w in (0, inf)^K",
        "random loss in reals^K",
        "random best in reals",
    ),
    let=("dC_01 = disgen.zero_one_excess(p, w)", "dC = sum(p*loss) - best"),
    given=("convex(g)", "g(0) == 0", _BELOW, "transform(dC_01) <= dC"),
    holds="g(E(dC_01)) <= E(dC)",
    using="disgen.thm-1-step-any-g with T = dC_01, C = dC",
    note="At a random input, w is exp of the scores, loss holds the loss at each label, and best is the least "
    "conditional risk in the class. The last hypothesis is all that the proof needs of Definition 1.",
    effort=0.3,
)
section.proved(
    "disgen.thm-1-step-any-g",
    says="A convex g below the transform bounds the means, as the transform bounds the excesses at each input.",
    for_=("g, transform: [0, 1] -> reals", "random T in [0, 1]", "random C in reals"),
    given=("convex(g)", _BELOW, "transform(T) <= C"),
    holds="g(E(T)) <= E(C)",
    effort=0.3,
)
section.proved(
    "disgen.thm-1-step-jensen",
    says="A bound by a convex g that holds at each input holds for the means.",
    for_=("mass in simplex(M)", "t in [0, 1]^M", "slack in [0, inf)^M", "slope, offset in (-inf, inf)^N"),
    let=("g(u) = max(slope*u + offset) - max(offset)", "excess = [g(t[i]) + slack[i] for i in 1..M]"),
    holds="g(sum(mass*t)) <= sum(mass*excess)",
    have=[
        "all(g(t[i]) + max(offset) >= slope[j]*t[i] + offset[j] for i in 1..M) for j in 1..N",
        "sum(mass*excess) + max(offset) >= slope[j]*sum(mass*t) + offset[j] for j in 1..N",
    ],
)
section.proved(
    "disgen.thm-1-step-tangents",
    says="Each tangent of J, at the mean of T, lies below the mean of a bound C on J(T).",
    for_=("random T in [0, 1]", "random C in reals", "m in [0, 1)"),
    given="disgen.J(T) <= C",
    let=_TANGENT,
    holds="tangent(E(T)) <= E(C)",
    have="tangent(t) <= disgen.J(t) for t in [0, 1]",
)
section.proved(
    "disgen.thm-1-step-one-tangent",
    says="One tangent is enough to bound J(t): that at t, or at t = 1, where J has none, one close to it.",
    for_=("t in [0, 1]", "c in reals", "m in [0, 1)"),
    given=(f"m == {_CONTACT.format(t='t', c='c')}", "tangent(t) <= c"),
    let=_TANGENT,
    holds="disgen.J(t) <= c",
)
section.proved(
    "disgen.thm-1-step-any-inputs",
    says="Jensen's step for J, on any space of inputs.",
    for_=("random T in [0, 1]", "random C in reals"),
    given="disgen.J(T) <= C",
    holds="disgen.J(E(T)) <= E(C)",
    using=[
        f"disgen.thm-1-step-tangents with m = {_CONTACT.format(t='E(T)', c='E(C)')}",
        f"disgen.thm-1-step-one-tangent with t = E(T), c = E(C), m = {_CONTACT.format(t='E(T)', c='E(C)')}",
    ],
)
section.proved(
    "disgen.thm-1-step-means",
    says="The same for g = J, which is not piecewise linear.",
    for_=("mass in simplex(M)", "t in [0, 1]^M", "excess in reals^M"),
    given="all(disgen.J(t[i]) <= excess[i] for i in 1..M)",
    holds="disgen.J(sum(mass*t)) <= sum(mass*excess)",
    have="disgen.J(sum(mass*t)) <= sum(mass[i]*disgen.J(t[i]) for i in 1..M) <= sum(mass*excess)",
)
section.proved(
    "disgen.thm-1-unbounded",
    at="Theorem 1",
    says="Theorem 1 for the logistic loss on H_all, with g = J.",
    for_=(CLASSES, "mass in simplex(M)", "p in simplex(K)^M", "q in open simplex(K)^M"),
    let="X_01 = sum(mass[i]*disgen.zero_one_excess(p[i], q[i]) for i in 1..M)",
    holds="disgen.J(X_01) <= sum(mass[i]*kl(p[i], q[i]) for i in 1..M)",
    proof=["disgen.j-all-step-pointwise", "disgen.j-all-step-convex", "disgen.thm-1-step-jensen"],
    using=[
        "disgen.defs-zero-one-range with w = q",
        "disgen.thm-1-step-means with t = [disgen.zero_one_excess(p[i], q[i]) for i in 1..M],"
        " mass = mass, excess = [kl(p[i], q[i]) for i in 1..M]",
        "disgen.j-all-step-pointwise",
    ],
    effort=2,
)
section.proved(
    "disgen.thm-1-any-inputs",
    at="Theorem 1",
    says="Theorem 1 for the logistic loss on H_all, on any space of inputs.",
    for_=(CLASSES, "random p in simplex(K)", "random q in open simplex(K)"),
    holds="disgen.J(E(disgen.zero_one_excess(p, q))) <= E(kl(p, q))",
    using=[
        "disgen.j-all-step-pointwise",
        "disgen.thm-1-step-any-inputs with T = disgen.zero_one_excess(p, q), C = kl(p, q)",
    ],
    effort=2,
)
section.proved(
    "disgen.thm-1-hinge",
    at="Theorem 1",
    says="Theorem 1 for the hinge loss on two classes and scores in [-b, b], with g(t) = min(b, 1) t.",
    for_=("b > 0", "mass in simplex(M)", "eta in [0, 1]^M", "v in [-b, b]^M"),
    let=(
        "t = abs(2*eta - 1)",
        "risk = eta*max(0, 1 - v) + (1 - eta)*max(0, 1 + v)",
        "wrong = (v > 0) != (eta > 1/2)",
    ),
    holds="min(b, 1)*sum(mass*t*wrong) <= sum(mass*(risk - (1 - min(b, 1)*t)))",
    proof=["disgen.binary-hinge", "disgen.thm-1-step-jensen"],
)

section.theorem(
    "disgen.thm-2",
    at="Theorem 2",
    says="If T is convex with T(0) = 0, then for each t and d > 0 some distribution and hypothesis have X_01 = t "
    "and a surrogate excess between T(t) and T(t) + d.",
    for_=(CLASSES, "t in [0, 1]", "d > 0"),
    let=(
        "p = [cases(y == 1, (1 + t)/2, cases(y == 2, (1 - t)/2, 0)) for y in 1..K]",
        "w = [cases(y == 1, 1, cases(y == 2, 1 + d, d/K)) for y in 1..K]",
    ),
    holds="disgen.zero_one_excess(p, w) == t and disgen.J(t) <= kl(p, w/sum(w)) <= disgen.J(t) + d",
    proof=["disgen.j-all-step-pointwise", "disgen.thm-2-step-cost"],
    note="The theorem is existential. This is its construction for the logistic loss on H_all: one input, at which "
    "class 2 barely wins. disgen.j-box-attained does the same for bounded scores, with d = 0.",
    effort=0.1,
    expect="proved",
)
section.proved(
    "disgen.thm-2-step-cost",
    says="Letting class 2 win, and giving the other classes a little weight, costs at most d.",
    for_=("t in [0, 1]", "d > 0", "rest in [0, d]"),
    holds="log(2 + d + rest) - (1 - t)/2*log(1 + d) <= log(2) + d",
)

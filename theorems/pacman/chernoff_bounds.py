"""Section 4.3: the Chernoff bound on the gap, for finite classes and for a sub-Gaussian gap."""

from lemmata.theorems.pacman.likelihood_ratio import P_S, Q_S
from lemmata.theorems.pacman.paper import DELTA, SAMPLE, cite
from lemmata.theorems.pacman.witnesses import coin
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

C_N = "C(t) = mean(exp(t*gap))"
section.define(
    "pacman.chernoff_bound(C_n, t, delta) = log(C_n/delta)/t",
    given="t > 0, 0 < delta <= 1",
    keywords={"C_n": "moment"},
)
section.theorem(
    "pacman.thm-4.3",
    at="(4.23) and (4.24)",
    says="The moment generating function of the gap bounds it, at every t > 0.",
    over=PROBLEMS,
    for_=("t > 0", DELTA),
    let=C_N,
    holds="prob(gap > pacman.chernoff_bound(C(t), t, delta)) <= delta",
    proof=["pacman.thm-4.3-step-moment", "pacman.thm-4.3-step-tail"],
    note="The paper takes the infimum over t, which need not be attained. That is the same statement, "
    "because the bound is not random and the event gap > eps is strict.",
    expect="proved",
)
section.proved(
    "pacman.thm-4.3-step-moment",
    says="The paper's C_n(t), a moment of the likelihood ratio, is that generating function.",
    over=PROBLEMS,
    for_="t > 0",
    let=(P_S, Q_S, C_N),
    holds="mean((q_S/p_S)^(t/n)) == C(t)",
    proof="pacman.eq-4.2",
)
section.proved(
    "pacman.thm-4.3-step-tail",
    says="Markov's inequality for exp(t gap).",
    over=PROBLEMS,
    for_=("t >= 0", "eps in reals"),
    let=C_N,
    holds="prob(gap > eps) <= exp(-t*eps)*C(t)",
)
section.fact(
    "pacman.thm-4.3-infimum",
    says="The bound with its infimum, on four tosses of a fair coin and three hypotheses.",
    problem=coin("1/2", "1/4", "1/2", "3/4", n=4),
    let=(C_N, "delta = 9/10"),
    holds="prob(gap > infimum(pacman.chernoff_bound(C(t), t, delta), t, 0, inf)) <= delta",
)

section.proved(
    "pacman.remark-4.1",
    at="(4.25) to (4.29)",
    says="Up to a constant, n gap is the log-likelihood ratio of a law on pairs (S, h) to their true law, "
    "so a threshold on the gap is a Neyman-Pearson test.",
    over=PROBLEMS,
    let=(P_S, Q_S, C_N, "other = q_S*posterior[drawn]/C(n)", "ratio = other/(p_S*posterior[drawn])"),
    holds="mean(ratio) == 1 and n*gap == log(ratio) + log(C(n))",
    proof="pacman.eq-4.2",
)
section.proved(
    "pacman.remark-4.1-level",
    says="With the threshold log(1/delta)/n, that test has type I error at most delta.",
    over=PROBLEMS,
    for_=DELTA,
    let=C_N,
    holds="prob(gap - log(C(n))/n > log(1/delta)/n) <= delta",
    proof="pacman.thm-4.3",
)

# size is |H|.
section.define("pacman.finite_class_bound(size, n, delta) = log(size/delta)/n", given=f"{SAMPLE}, size >= 1")
section.theorem(
    "pacman.ex-4.1",
    at="(4.30)",
    says="With finitely many hypotheses, the logarithm of their number bounds the gap of any learner.",
    over=PROBLEMS,
    for_=DELTA,
    holds="prob(gap > pacman.finite_class_bound(size, n, delta)) <= delta",
    proof=["pacman.thm-4.3", "pacman.ex-4.1-step-moment"],
    expect="proved",
)
section.proved(
    "pacman.ex-4.1-step-moment",
    says="C_n(n) is at most the number of hypotheses.",
    over=PROBLEMS,
    let=C_N,
    holds="C(n) <= size",
    proof="pacman.eq-4.2-unit-mean",
)

section.define(
    "pacman.subgaussian_bound(I, sigma, n, delta) = (I + sigma*sqrt(2*log(1/delta)))/n",
    given=f"{SAMPLE}, sigma >= 0",
    keywords={"I": "info"},
)
section.theorem(
    "pacman.ex-4.2",
    at="(4.31) to (4.36)",
    says="If n gap is sub-Gaussian with parameter sigma, the information and sigma bound the gap.",
    over=PROBLEMS,
    for_=("sigma > 0", DELTA),
    let=(C_N, "lam = sqrt(2*log(1/delta))/sigma"),
    given="log(C(lam*n)) <= lam*n*mean(gap) + lam^2*sigma^2/2",
    holds="prob(gap > pacman.subgaussian_bound(info, sigma, n, delta)) <= delta",
    have="mean(gap) <= info/n",
    using="pacman.thm-4.3-step-tail with t = lam*n, eps = pacman.subgaussian_bound(info, sigma, n, delta)",
    proof=["pacman.thm-4.3", "pacman.lemma-4.2", "pacman.ex-4.2-step-optimise"],
    note="The paper assumes the condition at every lam. Here it is asked only at the one that the proof uses.",
    expect="proved",
)
section.proved(
    "pacman.ex-4.2-step-optimise",
    says="The least value of u x + v/x, and where it is reached.",
    for_="u, v, x > 0",
    holds="u*x + v/x >= 2*sqrt(u*v) == u*sqrt(v/u) + v/sqrt(v/u)",
)

# For a fixed h: the centred log-moment of n gap, and Hoeffding's sigma for a single draw.
_FIXED_H = (
    "log_moment = log(fresh_mean(exp(lam*n*gap))) - lam*n*fresh_mean(gap)",
    "sigma = log(max(hypothesis)/min(hypothesis))/2",
)
section.refuted(
    "pacman.ex-4.2-rate",
    says="For a fixed h, the sigma of one draw serves for n draws, so that the bound falls as 1/n.",
    over=PROBLEMS,
    for_="lam in reals",
    let=_FIXED_H,
    holds="log_moment <= lam^2*sigma^2/2",
    finding="assumption",
    witness={"lam": "1", "problem": coin("1/2", "3/4", n=2)},
    note="The authors assume sigma and do not say how it depends on n. The rate needs it bounded, "
    "but at the witness's law and hypothesis the variance of n gap is n log(3)^2/4.",
)
section.fact(
    "pacman.ex-4.2-repaired",
    says="For a fixed h, sqrt(n) times that sigma serves, which gives a bound of order 1/sqrt(n).",
    over=PROBLEMS,
    for_="lam in reals",
    let=_FIXED_H,
    holds="log_moment <= lam^2*n*sigma^2/2",
)

section.stated(
    "pacman.text-5-rate",
    stated="informal",
    says="All the bounds fall as 1/n.",
    note="This describes their common factor. The information, the divergences, C_n and sigma depend on n too.",
)

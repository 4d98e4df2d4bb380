"""Example 4.3: classes with nu parameters. Its conclusions are asymptotic, and fail if read at a finite n."""

from lemmata.theorems.pacman.chernoff_bounds import C_N
from lemmata.theorems.pacman.likelihood_ratio import P_S, Q_S
from lemmata.theorems.pacman.paper import DELTA, SAMPLE, cite
from lemmata.theorems.pacman.witnesses import coin
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

section.stated(
    "pacman.ex-4.3",
    stated="assumption",
    says="The class has nu real parameters, holds the uniform table, and meets the conditions of Wilks' theorem. "
    "So W = 2 log(sup_h q(S|h)/p(S)) tends in law to a chi-square variable with nu degrees of freedom.",
)

# Over the listed hypotheses. A larger class has a larger W, so an upper bound in W carries over to it.
_W = (P_S, Q_S, "W = 2*log(max(by_hypothesis(q_S))/p_S)")
section.proved(
    "pacman.eq-4.37",
    says="No hypothesis has a likelihood ratio above the greatest.",
    over=PROBLEMS,
    let=_W,
    holds="2*n*gap <= W",
    proof="pacman.eq-4.2",
)

# Every problem's hypotheses lie in the class of all tables, which is regular when no pair (x, y) is impossible.
_NU = "nu = inputs*(labels - 1)"
_REGULAR = ("labels >= 2", "all(joint > 0)")
_CONFIDENT = coin("1/2", "9/10", "1/10")
section.refuted(
    "pacman.eq-4.38",
    says="C_n(lam n) is at most the generating function of the chi-square limit.",
    over=PROBLEMS,
    for_="lam in (0, 1)",
    let=(C_N, _NU),
    given=_REGULAR,
    holds="C(lam*n) <= (1 - lam)^(-nu/2)",
    finding="asymptotic",
    witness={"lam": "1/4", "problem": _CONFIDENT},
    note="The display is a limit; only the sentence that leads to it omits this. "
    "The limit also needs uniform integrability, which is not among the assumptions.",
)
section.proved(
    "pacman.eq-4.38-repaired",
    says="At a finite n, the generating function of W itself is an upper bound.",
    over=PROBLEMS,
    for_="lam in (0, 1)",
    let=(C_N, *_W),
    holds="C(lam*n) <= mean(exp(lam*W/2))",
    proof="pacman.eq-4.37",
)
_CHI_SQUARED = ("nu > 0", "random W ~ ChiSquared(nu)")
section.proved(
    "pacman.eq-4.38-chi-squared",
    says="The generating function of the chi-square law, which is the limit in (4.38).",
    for_=("lam < 1", *_CHI_SQUARED),
    holds="E(exp(lam*W/2)) == (1 - lam)^(-nu/2)",
)

# A fair coin and the class of all tables: W when k of n tosses are heads, and the chance of that.
_FAIR_COIN = ("W(n, k) = 2*(xlogy(k, 2*k/n) + xlogy(n - k, 2*(n - k)/n))", "chance(n, k) = binomial(n, k)/2^n")
section.proved(
    "pacman.eq-4.38-fair-coin",
    says="For a fair coin and lam = 1/2, that function is above its limit at n = 2, 10 and 100, and nears it.",
    let=(*_FAIR_COIN, "ratio(n) = sum(chance(n, k)*exp(W(n, k)/4) for k in 0..n)/sqrt(2)"),
    holds="ratio(2) > ratio(10) > 1.003 > ratio(100) > 1",
)

_OVER_T = "infimum(log((1 - t/n)^(-nu/2)/delta)/t, t, 0, n)"
_OVER_LAM = "infimum(log((1 - lam)^(-nu/2)/delta)/lam, lam, 0, 1)"
section.proved(
    "pacman.eq-4.39",
    says="The Chernoff bound with the chi-square limit, in terms of lam = t/n.",
    for_=("nu > 0", "n >= 1", DELTA),
    holds=f"{_OVER_T} == {_OVER_LAM}/n",
    proof="pacman.eq-4.39-step-substitute",
)
section.proved(
    "pacman.eq-4.39-step-substitute",
    says="The two objectives agree at t = lam n.",
    for_=("lam in (0, 1)", "nu > 0", "n >= 1", DELTA),
    let="t = lam*n",
    holds="log((1 - t/n)^(-nu/2)/delta)/t == (-(nu/2)*log(1 - lam) + log(1/delta))/lam/n",
)

section.define(
    "pacman.g(delta, nu) = infimum((-(nu/2)*log(1 - lam) + log(1/delta))/lam, lam, 0, 1)",
    given="0 < delta <= 1, nu > 0",
)
section.define("pacman.parametric_bound(nu, n, delta) = pacman.g(delta, nu)/n", given=SAMPLE)
section.proved(
    "pacman.eq-4.40",
    says="That infimum is g(delta, nu)/n.",
    for_=("nu > 0", "n >= 1", DELTA),
    holds=f"{_OVER_LAM}/n == pacman.parametric_bound(nu, n, delta)",
)
section.proved(
    "pacman.eq-4.40-from-the-moment",
    says="If W has the chi-square law, Chernoff's bound with the moments of W/2, at its best lam, is g(delta, nu).",
    for_=(DELTA, *_CHI_SQUARED),
    holds="infimum(pacman.chernoff_bound(E(exp(lam*W/2)), lam, delta), lam, 0, 1) == pacman.g(delta, nu)",
)
section.proved(
    "pacman.eq-4.40-chi-squared",
    says="Then W/2 exceeds g = nu u/2 with probability at most delta, where u - log(u) = 1 + 2 log(1/delta)/nu.",
    for_=("u > 1", *_CHI_SQUARED),
    let="delta = exp(-(nu/2)*(u - 1 - log(u)))",
    holds="P(W/2 > nu*u/2) <= delta",
    note="That g has this form is extra.g-closed-form.",
    effort=0.4,
)
section.refuted(
    "pacman.eq-4.40-finite-n",
    says="g(delta, nu)/n bounds the gap at every n.",
    over=PROBLEMS,
    for_=DELTA,
    let=_NU,
    given=_REGULAR,
    holds="prob(gap > pacman.parametric_bound(nu, n, delta)) <= delta",
    finding="asymptotic",
    witness={"delta": "99/100", "problem": coin("1/2", "99/100", "1/100")},
    note="The authors derive it from the limit (4.38), and claim only the rate.",
)
section.theorem(
    "pacman.eq-4.40-repaired",
    says="With the generating function of W in place of its limit, the bound holds at every n and lam.",
    over=PROBLEMS,
    for_=("lam in (0, 1)", DELTA),
    let=_W,
    holds="prob(gap > pacman.chernoff_bound(mean(exp(lam*W/2)), lam*n, delta)) <= delta",
    proof=["pacman.thm-4.3", "pacman.eq-4.38-repaired"],
    expect="proved",
)

section.proved(
    "pacman.eq-4.41",
    says="The mean of W, which the paper takes to tend to nu, bounds 2 n times the mean gap.",
    over=PROBLEMS,
    let=_W,
    holds="2*n*mean(gap) <= mean(W)",
    proof="pacman.eq-4.37",
)
section.proved(
    "pacman.eq-4.41-chi-squared",
    says="The mean of the chi-square law, which the paper takes as the limit of the mean of W.",
    for_=_CHI_SQUARED,
    holds="E(W) == nu",
)
section.refuted(
    "pacman.eq-4.41-finite-n",
    says="The mean gap is at most nu/(2n) at every n.",
    over=PROBLEMS,
    let=_NU,
    given=_REGULAR,
    holds="2*n*mean(gap) <= nu",
    finding="asymptotic",
    witness={"problem": _CONFIDENT},
    note="The authors mark this inequality as asymptotic.",
)
section.fact(
    "pacman.eq-4.41-repaired",
    says="At a finite n, counting the possible count matrices bounds the mean of W, at the price of a logarithm.",
    over=PROBLEMS,
    let=_W,
    holds="2*n*mean(gap) <= mean(W) <= 2*(inputs*labels - 1)*log(n + 1)",
    proof="pacman.eq-4.41",
)
section.proved(
    "pacman.eq-4.41-fair-coin",
    says="For a fair coin, the mean of W is above nu = 1 at n = 1, 10 and 100, and nears it.",
    let=(*_FAIR_COIN, "mean_W(n) = sum(chance(n, k)*W(n, k) for k in 0..n)"),
    holds="mean_W(1) > mean_W(10) > 1.006 > mean_W(100) > 1",
)

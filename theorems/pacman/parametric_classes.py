"""Example 4.3: classes with nu parameters. Its conclusions are asymptotic, and fail if read at a finite n."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, refuted, stated, theorem
from lemmata.theorems.pacman.notation import C_N, DELTA, P_S, PROBLEMS, Q_S
from lemmata.theorems.pacman.witnesses import coin

# Over the listed hypotheses. A larger class has a larger W, so an upper bound in W carries over to it.
_W = (P_S, Q_S, "W = 2*log(max(by_hypothesis(q_S))/p_S)")

# Every problem's hypotheses lie in the class of all tables, which is regular when no pair (x, y) is impossible.
_NU = "nu = inputs*(labels - 1)"
_REGULAR = ("labels >= 2", "all(joint > 0)")

# A fair coin and the class of all tables: W when k of n tosses are heads, and the chance of that.
_FAIR_COIN = ("W(n, k) = 2*(xlogy(k, 2*k/n) + xlogy(n - k, 2*(n - k)/n))", "chance(n, k) = binomial(n, k)/2^n")

_OVER_T = "infimum(log((1 - t/n)^(-nu/2)/delta)/t, t, 0, n)"
_OVER_LAM = "infimum(log((1 - lam)^(-nu/2)/delta)/lam, lam, 0, 1)"


def claims() -> list[Claim]:
    confident = coin("1/2", "9/10", "1/10")
    return [
        stated(
            "pacman.ex-4.3",
            "assumption",
            "The class has nu real parameters, holds the uniform table, and meets the conditions of Wilks' theorem. "
            "So W = 2 log(sup_h q(S|h)/p(S)) tends in law to a chi-square variable with nu degrees of freedom.",
        ),
        fact(
            "pacman.eq-4.37",
            "No hypothesis has a likelihood ratio above the greatest.",
            "2*n*gap <= W",
            let=_W,
            over=PROBLEMS,
            proof="pacman.eq-4.2",
        ),
        refuted(
            "pacman.eq-4.38",
            "C_n(lam n) is at most the generating function of the chi-square limit.",
            "C(lam*n) <= (1 - lam)^(-nu/2)",
            "lam in (0, 1)",
            given=_REGULAR,
            let=[C_N, _NU],
            over=PROBLEMS,
            finding="asymptotic",
            witness={"lam": "1/4", "problem": confident},
            note="The display is a limit; only the sentence that leads to it omits this. "
            "The limit also needs uniform integrability, which is not among the assumptions.",
        ),
        fact(
            "pacman.eq-4.38-repaired",
            "At a finite n, the generating function of W itself is an upper bound.",
            "C(lam*n) <= mean(exp(lam*W/2))",
            "lam in (0, 1)",
            let=[C_N, *_W],
            over=PROBLEMS,
            proof="pacman.eq-4.37",
        ),
        fact(
            "pacman.eq-4.38-fair-coin",
            "For a fair coin and lam = 1/2, that function is above its limit at n = 2, 10 and 100, and nears it.",
            "ratio(2) > ratio(10) > 1.003 > ratio(100) > 1",
            let=[*_FAIR_COIN, "ratio(n) = sum(chance(n, k)*exp(W(n, k)/4) for k in 0..n)/sqrt(2)"],
            expect="proved",
        ),
        fact(
            "pacman.eq-4.39",
            "The Chernoff bound with the chi-square limit, in terms of lam = t/n.",
            f"{_OVER_T} == {_OVER_LAM}/n",
            "nu > 0",
            "n >= 1",
            DELTA,
            proof="pacman.eq-4.39-step-substitute",
        ),
        fact(
            "pacman.eq-4.39-step-substitute",
            "The two objectives agree at t = lam n.",
            "log((1 - t/n)^(-nu/2)/delta)/t == (-(nu/2)*log(1 - lam) + log(1/delta))/lam/n",
            "lam in (0, 1)",
            "nu > 0",
            "n >= 1",
            DELTA,
            let="t = lam*n",
            expect="proved",
        ),
        fact(
            "pacman.eq-4.40",
            "That infimum is g(delta, nu)/n.",
            f"{_OVER_LAM}/n == pacman.parametric_bound(nu, n, delta)",
            "nu > 0",
            "n >= 1",
            DELTA,
            expect="proved",
        ),
        refuted(
            "pacman.eq-4.40-finite-n",
            "g(delta, nu)/n bounds the gap at every n.",
            "prob(gap > pacman.parametric_bound(nu, n, delta)) <= delta",
            DELTA,
            given=_REGULAR,
            let=_NU,
            over=PROBLEMS,
            finding="asymptotic",
            witness={"delta": "99/100", "problem": coin("1/2", "99/100", "1/100")},
            note="The authors derive it from the limit (4.38), and claim only the rate.",
        ),
        theorem(
            "pacman.eq-4.40-repaired",
            "With the generating function of W in place of its limit, the bound holds at every n and lam.",
            "prob(gap > pacman.chernoff_bound(mean(exp(lam*W/2)), lam*n, delta)) <= delta",
            "lam in (0, 1)",
            DELTA,
            let=_W,
            over=PROBLEMS,
            proof=["pacman.thm-4.3", "pacman.eq-4.38-repaired"],
            effort=0.12,
        ),
        fact(
            "pacman.eq-4.41",
            "The mean of W, which the paper takes to tend to nu, bounds 2 n times the mean gap.",
            "2*n*mean(gap) <= mean(W)",
            let=_W,
            over=PROBLEMS,
            proof="pacman.eq-4.37",
        ),
        refuted(
            "pacman.eq-4.41-finite-n",
            "The mean gap is at most nu/(2n) at every n.",
            "2*n*mean(gap) <= nu",
            given=_REGULAR,
            let=_NU,
            over=PROBLEMS,
            finding="asymptotic",
            witness={"problem": confident},
            note="The authors mark this inequality as asymptotic.",
        ),
        fact(
            "pacman.eq-4.41-repaired",
            "At a finite n, counting the possible count matrices bounds the mean of W, at the price of a logarithm.",
            "2*n*mean(gap) <= mean(W) <= 2*(inputs*labels - 1)*log(n + 1)",
            let=_W,
            over=PROBLEMS,
            proof="pacman.eq-4.41",
        ),
        fact(
            "pacman.eq-4.41-fair-coin",
            "For a fair coin, the mean of W is above nu = 1 at n = 1, 10 and 100, and nears it.",
            "mean_W(1) > mean_W(10) > 1.006 > mean_W(100) > 1",
            let=[*_FAIR_COIN, "mean_W(n) = sum(chance(n, k)*W(n, k) for k in 0..n)"],
            expect="proved",
        ),
    ]

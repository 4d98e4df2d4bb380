"""Section 4.3: the Chernoff bound on the gap, for finite classes and for a sub-Gaussian gap."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, refuted, stated, theorem
from lemmata.theorems.pacman.notation import C_N, DELTA, P_S, PROBLEMS, Q_S
from lemmata.theorems.pacman.witnesses import coin

# For a fixed h: the centred log-moment of n gap, and Hoeffding's sigma for a single draw.
_FIXED_H = (
    "log_moment = log(fresh_mean(exp(lam*n*gap))) - lam*n*fresh_mean(gap)",
    "sigma = log(max(hypothesis)/min(hypothesis))/2",
)


def claims() -> list[Claim]:
    return [
        theorem(
            "pacman.thm-4.3",
            "The moment generating function of the gap bounds it, at every t > 0.",
            "prob(gap > pacman.chernoff_bound(C(t), t, delta)) <= delta",
            "t > 0",
            DELTA,
            let=C_N,
            over=PROBLEMS,
            at="(4.23) and (4.24)",
            proof=["pacman.thm-4.3-step-moment", "pacman.thm-4.3-step-tail"],
            note="The paper takes the infimum over t, which need not be attained. That is the same statement, "
            "because the bound is not random and the event gap > eps is strict.",
        ),
        fact(
            "pacman.thm-4.3-step-moment",
            "The paper's C_n(t), a moment of the likelihood ratio, is that generating function.",
            "mean((q_S/p_S)^(t/n)) == C(t)",
            "t > 0",
            let=[P_S, Q_S, C_N],
            over=PROBLEMS,
            proof="pacman.eq-4.2",
        ),
        fact(
            "pacman.thm-4.3-step-tail",
            "Markov's inequality for exp(t gap).",
            "prob(gap > eps) <= exp(-t*eps)*C(t)",
            "t > 0",
            "eps in reals",
            let=C_N,
            over=PROBLEMS,
        ),
        fact(
            "pacman.thm-4.3-infimum",
            "The bound with its infimum, on four tosses of a fair coin and three hypotheses.",
            "prob(gap > infimum(pacman.chernoff_bound(C(t), t, delta), t, 0, inf)) <= delta",
            let=[C_N, "delta = 9/10"],
            problem=coin("1/2", "1/4", "1/2", "3/4", n=4),
        ),
        fact(
            "pacman.remark-4.1",
            "Up to a constant, n gap is the log-likelihood ratio of a law on pairs (S, h) to their true law, "
            "so a threshold on the gap is a Neyman-Pearson test.",
            "mean(ratio) == 1 and n*gap == log(ratio) + log(C(n))",
            let=[P_S, Q_S, C_N, "other = q_S*posterior[drawn]/C(n)", "ratio = other/(p_S*posterior[drawn])"],
            over=PROBLEMS,
            at="(4.25) to (4.29)",
            proof="pacman.eq-4.2",
        ),
        fact(
            "pacman.remark-4.1-level",
            "With the threshold log(1/delta)/n, that test has type I error at most delta.",
            "prob(gap - log(C(n))/n > log(1/delta)/n) <= delta",
            DELTA,
            let=C_N,
            over=PROBLEMS,
            proof="pacman.thm-4.3",
        ),
        theorem(
            "pacman.ex-4.1",
            "With finitely many hypotheses, the logarithm of their number bounds the gap of any learner.",
            "prob(gap > pacman.finite_class_bound(size, n, delta)) <= delta",
            DELTA,
            over=PROBLEMS,
            at="(4.30)",
            proof=["pacman.thm-4.3", "pacman.ex-4.1-step-moment"],
            effort=0.4,
        ),
        fact(
            "pacman.ex-4.1-step-moment",
            "C_n(n) is at most the number of hypotheses.",
            "C(n) <= size",
            let=C_N,
            over=PROBLEMS,
            proof="pacman.eq-4.2-unit-mean",
        ),
        theorem(
            "pacman.ex-4.2",
            "If n gap is sub-Gaussian with parameter sigma, the information and sigma bound the gap.",
            "prob(gap > pacman.subgaussian_bound(info, sigma, n, delta)) <= delta",
            "sigma > 0",
            DELTA,
            given="log(C(lam*n)) <= lam*n*mean(gap) + lam^2*sigma^2/2",
            let=[C_N, "lam = sqrt(2*log(1/delta))/sigma"],
            over=PROBLEMS,
            at="(4.31) to (4.36)",
            proof=["pacman.thm-4.3", "pacman.lemma-4.2", "pacman.ex-4.2-step-optimise"],
            note="The paper assumes the condition at every lam. Here it is asked only at the one that the proof uses.",
            effort=0.15,
        ),
        fact(
            "pacman.ex-4.2-step-optimise",
            "The least value of u x + v/x, and where it is reached.",
            "u*x + v/x >= 2*sqrt(u*v) == u*sqrt(v/u) + v/sqrt(v/u)",
            "u, v, x > 0",
            expect="proved",
        ),
        refuted(
            "pacman.ex-4.2-rate",
            "For a fixed h, the sigma of one draw serves for n draws, so that the bound falls as 1/n.",
            "log_moment <= lam^2*sigma^2/2",
            "lam in reals",
            let=_FIXED_H,
            over=PROBLEMS,
            finding="assumption",
            witness={"lam": "1", "problem": coin("1/2", "3/4", n=2)},
            note="The authors assume sigma and do not say how it depends on n. The rate needs it bounded, "
            "but at the witness's law and hypothesis the variance of n gap is n log(3)^2/4.",
        ),
        fact(
            "pacman.ex-4.2-repaired",
            "For a fixed h, sqrt(n) times that sigma serves, which gives a bound of order 1/sqrt(n).",
            "log_moment <= lam^2*n*sigma^2/2",
            "lam in reals",
            let=_FIXED_H,
            over=PROBLEMS,
        ),
        stated(
            "pacman.text-5-rate",
            "informal",
            "All the bounds fall as 1/n.",
            note="This describes their common factor. The information, the divergences, C_n and sigma depend on n too.",
        ),
    ]

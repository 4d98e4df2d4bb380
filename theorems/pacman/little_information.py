"""Section 4.2: bounds in the mutual information of the sample and the hypothesis."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, theorem
from lemmata.theorems.pacman.notation import DELTA, PROBLEMS
from lemmata.theorems.pacman.witnesses import coin


def claims() -> list[Claim]:
    return [
        theorem(
            "pacman.lemma-4.1",
            "An event that is rare under q is rare under any p close to q. The event is the first k outcomes.",
            "chance(p) <= (kl(p, q) + 1)/log(1/chance(q))",
            "K in [2, inf) integer",
            "p, q in simplex(K)",
            "k in 1..K - 1",
            given="0 < chance(q) < 1",
            let="chance(law) = sum(law[i] for i in 1..k)",
            proof=["pacman.lemma-4.1-step-coarsen", "pacman.lemma-4.1-step-two-points"],
            effort=0.12,
        ),
        fact(
            "pacman.lemma-4.1-step-coarsen",
            "Recording only whether the event happened does not increase the divergence.",
            "kl([inside(p), outside(p)], [inside(q), outside(q)]) <= kl(p, q)",
            "K in [2, inf) integer",
            "p, q in simplex(K)",
            "k in 1..K - 1",
            let=["inside(law) = sum(law[i] for i in 1..k)", "outside(law) = sum(law[i] for i in k + 1..K)"],
        ),
        fact(
            "pacman.lemma-4.1-step-two-points",
            "On two points the lemma holds with log 2 in place of 1, and therefore it always does.",
            "p*log(1/q) <= xlogy(p, p/q) + xlogy(1 - p, (1 - p)/(1 - q)) + log(2)",
            "p in [0, 1]",
            "q in (0, 1)",
            expect="proved",
        ),
        theorem(
            "pacman.thm-4.2",
            "A learner that keeps little information about its sample has a small gap.",
            "prob(gap > pacman.information_bound(info, n, delta)) <= delta",
            DELTA,
            over=PROBLEMS,
            at="(4.16)",
            proof=[f"pacman.thm-4.2-step-{step}" for step in ("change-of-measure", "markov", "average")],
            effort=0.4,
        ),
        fact(
            "pacman.thm-4.2-step-change-of-measure",
            "Lemma 4.1 for each h, between the law of the sample given h and its own law.",
            "mean_given_h(gap > eps) <= (kl(sample_given_h, sample_law) + 1)/log(1/fresh_mean(gap > eps))",
            "eps > 0",
            given="fresh_mean(gap > eps) > 0",
            over=PROBLEMS,
            at="(4.17)",
            proof="pacman.lemma-4.1",
        ),
        fact(
            "pacman.thm-4.2-step-markov",
            "For a fixed h, a large gap is exponentially rare.",
            "fresh_mean(gap > eps) <= exp(-n*eps)",
            "eps > 0",
            over=PROBLEMS,
            at="(4.18)",
            proof="pacman.eq-4.2-unit-mean",
        ),
        fact(
            "pacman.thm-4.2-step-average",
            "The two together, averaged over h.",
            "prob(gap > eps) <= (info + 1)/(n*eps)",
            "eps > 0",
            over=PROBLEMS,
            at="(4.19)",
        ),
        theorem(
            "pacman.eq-4.20",
            "Theorem 2.1, on one side, with the information of the soft hypothesis.",
            "prob(error - train_error > pacman.information_error_bound(info, n, delta)) <= delta",
            DELTA,
            over=PROBLEMS,
            proof="pacman.thm-2.1",
            effort=0.12,
        ),
        theorem(
            "pacman.lemma-4.2",
            "The mean gap is at most the information per draw.",
            "mean(gap) <= info/n",
            over=PROBLEMS,
            at="(4.21)",
            proof="pacman.lemma-4.2-step-identity",
        ),
        fact(
            "pacman.lemma-4.2-step-identity",
            "Given h, the mean of n gap is a difference of two divergences.",
            "n*mean_given_h(gap) == kl(sample_given_h, sample_law) - kl(sample_given_h, tilted)",
            over=PROBLEMS,
            at="(4.22)",
            proof="pacman.eq-4.3",
        ),
        fact(
            "pacman.lemma-4.2-one-sided",
            "The paper claims no lower bound, and -info/n is none: a fixed hypothesis has a negative mean gap.",
            "mean(gap) < -info/n",
            problem=coin("1/2", "3/4"),
        ),
    ]

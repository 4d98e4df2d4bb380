"""Section 2: three bounds that the paper quotes from earlier work."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, refuted, theorem
from lemmata.theorems.pacman.notation import DELTA, PROBLEMS
from lemmata.theorems.pacman.witnesses import memoriser


def claims() -> list[Claim]:
    return [
        theorem(
            "pacman.thm-2.1",
            "A learner that keeps little information about its sample has a test error near its training error.",
            "prob(abs(error - train_error) > pacman.information_error_bound(info, n, delta)) <= delta",
            DELTA,
            over=PROBLEMS,
            at="(2.7)",
            note="The loss is printed as the indicator of a right answer. The absolute value makes that harmless.",
        ),
        refuted(
            "pacman.thm-2.2",
            "The same with the order-a information of Definition 1.7, and log(1/delta) in place of 1/delta.",
            "prob(abs(error - train_error) > pacman.sibson_error_bound(augustin(a), a, n, delta)) <= delta",
            "a > 1",
            DELTA,
            over=PROBLEMS,
            at="(2.8)",
            finding="error",
            witness={"a": "10", "delta": "1/20", "problem": memoriser()},
            note="The slip is in Definition 1.7. The quoted result is about Sibson's information, for which it holds.",
        ),
        theorem(
            "pacman.thm-2.2-repaired",
            "The bound holds with Sibson's information.",
            "prob(abs(error - train_error) > pacman.sibson_error_bound(sibson(a), a, n, delta)) <= delta",
            "a > 1",
            DELTA,
            over=PROBLEMS,
        ),
        theorem(
            "pacman.thm-2.3",
            "Any positive phi(S, h) is bounded through its mean under a prior r and the divergence from that prior.",
            "sum(p[s]*sum(cases(log(phi[s]) > eps(W[s]), W[s], 0)) for s in 1..A) <= delta",
            "p in simplex(A)",
            "W in simplex(B)^A",
            "r in simplex(B)",
            "phi in (0, inf)^(A, B)",
            "a > 1",
            DELTA,
            let="eps(w) = pacman.functional_bound(renyi(a, w, r), sum(outer(p, r)*phi), a, delta)",
            at="(2.9)",
            note="p is the law of A samples and W a learner with B hypotheses, so that phi can be any table. "
            "The divergence is the standard one.",
        ),
        theorem(
            "pacman.text-2.3-phi",
            "Theorem 2.3 with the suggested phi = exp(2 n a/(a - 1) (error - train_error)^2) is a valid bound.",
            "prob(log_phi > pacman.functional_bound(renyi(a, posterior, r), moment, a, delta)) <= delta",
            "r in simplex(size)",
            "a > 1",
            DELTA,
            let=[
                "log_phi = 2*n*a/(a - 1)*(error - train_error)^2",
                "moment = sum(r*by_hypothesis(fresh_mean(exp(log_phi))))",
            ],
            over=PROBLEMS,
            proof="pacman.thm-2.3",
            effort=0.12,
        ),
        fact(
            "pacman.text-2.3-phi-does-not-vanish",
            "At a = 2 and error 1/2, the mean of that phi grows exponentially, so its term stays away from 0.",
            "sqrt(log(moment)/(4*n)) >= sqrt(1 - log(2))/2",
            "n in 1..100",
            let="moment = sum(binomial(n, k)/2^n*exp(4*n*(1/2 - k/n)^2) for k in 0..n)",
            note="The term k = 0 alone gives the right side, for every n.",
        ),
    ]

"""The end of Section 4.1: the comparison with Theorem 2.2. No one reading of I_a makes all of it true."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, refuted, theorem
from lemmata.theorems.pacman.notation import CS, DELTA, HL, PROBLEMS
from lemmata.theorems.pacman.witnesses import coin, memoriser

_WHICH = "True of Definition 1.7 as printed. False of Sibson's information, which is its name and what (4.11) needs."

# Footnote 5 on one family of problems, in closed form. An input of mass p yields the hypothesis made for it, so
# p(S|h) is a point mass, 1 - Hl/2 is the square root of q(S|h), and 1 + CS is 1/p.
_RARE_INPUTS = (
    "accuracy(p) = 1/4 + p/2",
    "gap(p) = log(3/4/accuracy(p))",
    "mean_term = -(1 - w)*log(1 - w) - w*log(w/m)",
    "eps(p) = log(3/4*p/accuracy(p)) + mean_term + 3*log(2/delta)",
)


def claims() -> list[Claim]:
    biased = coin("1/10", "3/4", "1/4")
    return [
        refuted(
            "pacman.eq-4.11",
            "Theorem 2.2, on one side, with the information of the soft hypothesis as in Definition 1.7.",
            "prob(error - train_error > pacman.sibson_error_bound(augustin(a), a, n, delta)) <= delta",
            "a > 1",
            DELTA,
            over=PROBLEMS,
            finding="error",
            witness={"a": "10", "delta": "1/20", "problem": memoriser()},
            note="It inherits the slip in Definition 1.7 from Theorem 2.2.",
        ),
        theorem(
            "pacman.eq-4.11-repaired",
            "The bound holds with Sibson's information.",
            "prob(error - train_error > pacman.sibson_error_bound(sibson(a), a, n, delta)) <= delta",
            "a > 1",
            DELTA,
            over=PROBLEMS,
            proof="pacman.thm-2.2-repaired",
            effort=0.12,
        ),
        refuted(
            "pacman.eq-4.13",
            "I_2 is the least mean divergence of the posterior from a prior, so no prior gives less.",
            "sibson(2) <= mean(renyi(2, posterior, r))",
            "r in simplex(size)",
            over=PROBLEMS,
            finding="convention",
            witness={"r": ["1/10", "9/10"], "problem": biased},
            note=_WHICH,
        ),
        fact(
            "pacman.eq-4.13-repaired",
            "No prior gives less than the information of Definition 1.7.",
            "augustin(2) <= mean(renyi(2, posterior, r))",
            "r in simplex(size)",
            over=PROBLEMS,
        ),
        refuted(
            "pacman.eq-4.14",
            "The same, with the divergence written as log(1 + chi2).",
            "sibson(2) <= mean(log(1 + chi2(posterior, r)))",
            "r in simplex(size)",
            over=PROBLEMS,
            finding="convention",
            witness={"r": ["1/10", "9/10"], "problem": biased},
            note=_WHICH,
        ),
        fact(
            "pacman.eq-4.14-repaired",
            "It holds for the information of Definition 1.7.",
            "augustin(2) <= mean(log(1 + chi2(posterior, r)))",
            "r in simplex(size)",
            over=PROBLEMS,
            proof=["pacman.eq-4.13-repaired", "pacman.eq-A.33"],
        ),
        refuted(
            "pacman.eq-4.15",
            "I_2 is at most the mean of the chi-square term of Corollary 4.1.",
            "sibson(2) <= mean(log(1 + CS))",
            let=CS,
            over=PROBLEMS,
            finding="convention",
            witness={"problem": biased},
            note=_WHICH,
        ),
        fact(
            "pacman.eq-4.15-augustin",
            "It holds for the information of Definition 1.7.",
            "augustin(2) <= mean(log(1 + CS))",
            let=CS,
            over=PROBLEMS,
            proof="pacman.eq-4.14-repaired",
        ),
        fact(
            "pacman.eq-4.15-repaired",
            "For Sibson's information, the mean goes inside the logarithm.",
            "sibson(2) <= log(1 + mean(CS))",
            let=CS,
            over=PROBLEMS,
            proof=["pacman.def-1.7-repaired", "pacman.eq-A.33"],
            effort=0.12,
        ),
        refuted(
            "pacman.footnote-5",
            "Corollary 4.1 stays true when log(1 + CS) is replaced by its mean.",
            "(1 - w)*indicator(gap(1 - w) > eps(1 - w)) + w*indicator(gap(w/m) > eps(w/m)) <= delta",
            "m in [1, inf) integer",
            "w in (0, 1)",
            DELTA,
            let=_RARE_INPUTS,
            finding="convention",
            witness={"m": "2048", "w": "1/4", "delta": "6/25"},
            note="The footnote gives no formula; this is its plainest reading, with nothing else changed. "
            "The witness has 2049 inputs, so the claim is reduced to a formula for one family: the label is constant, "
            "m inputs share the mass w and one has the rest, hypothesis j gives the label 3/4 at input j and 1/4 "
            "elsewhere, and ERM sees one draw.",
        ),
        theorem(
            "pacman.footnote-5-repaired",
            "The mean can be brought in by Markov's inequality, which costs a factor 2/delta and half of delta.",
            "prob(gap > (2*log(1 - Hl/2) + 2/delta*mean(log(1 + CS)) + 3*log(4/delta))/n) <= delta",
            DELTA,
            let=[HL, CS],
            over=PROBLEMS,
            proof="pacman.cor-4.1",
            effort=0.12,
        ),
    ]

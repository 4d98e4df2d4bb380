"""The opening of Section 4: n times the gap is the logarithm of a likelihood ratio."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, refuted
from lemmata.theorems.pacman.notation import P_S, P_S_GIVEN_H, PROBLEMS, Q_S
from lemmata.theorems.pacman.witnesses import noiseless

_Q = "q = hypothesis*joint/(1 - risk)"


def claims() -> list[Claim]:
    return [
        fact(
            "pacman.eq-4.1",
            "Conditioning on a right guess gives a law q, which has no mass outside the support of the data.",
            "sum(q) == 1 and sum(cases(joint > 0, 0, q)) == 0",
            let=_Q,
            over=PROBLEMS,
        ),
        refuted(
            "pacman.text-4.1-uniform",
            "q is the data law only if h is uniform at every input.",
            "all(hypothesis == 1/labels)",
            given="all(q == joint)",
            let=_Q,
            over=PROBLEMS,
            finding="error",
            witness={"problem": noiseless("3/4")},
            note="A side remark that nothing later uses. It is true when every pair (x, y) has positive probability.",
        ),
        fact(
            "pacman.text-4.1-uniform-if",
            "The other direction holds: the uniform h leaves the data law as it is.",
            "h*P/sum(h*P) == P",
            "P in simplex(A, B)",
            let="h = 1/B",
        ),
        fact(
            "pacman.text-4.1-uniform-repaired",
            "q is the data law just when h is constant on its support: the two sides vanish together.",
            "sum(abs(q - joint)) == test_mean(abs(hypothesis - accuracy))/accuracy",
            let=_Q,
            over=PROBLEMS,
        ),
        fact(
            "pacman.eq-4.2",
            "n times the gap is the log-likelihood ratio of q to the data law at the sample.",
            "n*gap == sum(counts*log(hypothesis/(1 - risk))) == log(q_S/p_S)",
            let=[P_S, Q_S],
            over=PROBLEMS,
        ),
        fact(
            "pacman.eq-4.2-unit-mean",
            "So for a fixed h, exp(n gap) has mean 1.",
            "fresh_mean(exp(n*gap)) == 1",
            over=PROBLEMS,
            proof=["pacman.eq-4.1", "pacman.eq-4.2"],
        ),
        fact(
            "pacman.eq-4.3",
            "The ratio splits at the law of the sample given h.",
            "n*gap == log(q_S/p_S_given_h) + log(p_S_given_h/p_S)",
            let=[P_S, Q_S, P_S_GIVEN_H],
            over=PROBLEMS,
            proof="pacman.eq-4.2",
        ),
        fact(
            "pacman.eq-4.4",
            "By Bayes' rule, the second term is the information density of S and h.",
            "n*gap == log(q_S/p_S_given_h) + log(posterior[drawn]/marginal[drawn])",
            let=[P_S, Q_S, P_S_GIVEN_H],
            over=PROBLEMS,
            proof="pacman.eq-4.3",
        ),
    ]

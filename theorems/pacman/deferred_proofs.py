"""Appendices A.3 and A.4: the proofs of Lemma 3.1, Theorem 4.1 and Corollary 4.1."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, theorem
from lemmata.theorems.pacman.notation import D_A, D_B, DELTA, P_S, P_S_GIVEN_H, PROBLEMS, Q_S

_GAP = "gap = -log(1 - risk) - train_ce"

# Each of the gap's two terms, its moment, and the level that it passes with probability at most delta/2.
_FIRST = (P_S, Q_S, P_S_GIVEN_H, "X1 = log(q_S/p_S_given_h)/n")
_M1 = "M1 = mean_given_h((q_S/p_S_given_h)^a)"
_E1 = "e1 = pacman.chernoff_bound(M1, a*n, delta/2)"
_SECOND = "X2 = log(posterior[drawn]/marginal[drawn])/n"
_M2 = "M2 = posterior_mean((posterior[drawn]/marginal[drawn])^(b - 1))"
_E2 = "e2 = pacman.chernoff_bound(M2, (b - 1)*n, delta/2)"


def claims() -> list[Claim]:
    return [
        fact(
            "pacman.app-A.3",
            "Wherever the gap is at most eps, the risk obeys the bound of Lemma 3.1.",
            "risk <= pacman.risk_bound(train_ce, eps)",
            "risk in [0, 1)",
            "train_ce >= 0",
            "eps in reals",
            given="gap <= eps",
            let=_GAP,
            at="(A.19) and (A.20)",
            proof=["pacman.app-A.3-step-identity", "pacman.app-A.3-step-tangent"],
            expect="proved",
        ),
        fact(
            "pacman.app-A.3-step-identity",
            "The risk in terms of the training loss and the gap.",
            "risk == 1 - exp(-train_ce - gap) == 1 - exp(-train_ce) + exp(-train_ce)*(1 - exp(-gap))",
            "risk in [0, 1)",
            "train_ce >= 0",
            let=_GAP,
            at="(A.16) and (A.17)",
            expect="proved",
        ),
        fact(
            "pacman.app-A.3-step-tangent",
            "1 - exp(-x) lies under its tangent at 0.",
            "1 - exp(-x) <= x",
            "x in reals",
            at="(A.18)",
            expect="proved",
        ),
        theorem(
            "pacman.app-A.4",
            "The gap passes the sum of the Chernoff levels of its two terms with probability at most delta.",
            "prob(gap > e1 + e2) <= delta",
            "a > 0",
            "b > 1",
            DELTA,
            let=[*_FIRST[:3], _M1, _E1, _M2, _E2],
            over=PROBLEMS,
            proof=[f"pacman.app-A.4-step-{step}" for step in ("split", "chernoff", "sample", "posterior", "union")],
            effort=0.12,
        ),
        fact(
            "pacman.app-A.4-step-split",
            "The gap is the sum of two terms.",
            "gap == X1 + X2",
            let=[*_FIRST, _SECOND],
            over=PROBLEMS,
            at="(A.21)",
            proof="pacman.eq-4.4",
        ),
        fact(
            "pacman.app-A.4-step-chernoff",
            "Chernoff's bound for a variable that takes the values x with probabilities p.",
            "sum(cases(x > pacman.chernoff_bound(sum(p*exp(t*x)), t, delta), p, 0)) <= delta",
            "p in simplex(K)",
            "x in reals^K",
            "t > 0",
            DELTA,
            at="(A.22)",
            expect="proved",
        ),
        fact(
            "pacman.app-A.4-step-sample",
            "For each h, the first term passes its level with probability at most delta/2.",
            "mean_given_h(X1 > e1) <= delta/2",
            "a > 0",
            DELTA,
            let=[*_FIRST, _M1, _E1],
            over=PROBLEMS,
            at="(A.23) and (A.24)",
            proof="pacman.app-A.4-step-chernoff",
        ),
        fact(
            "pacman.app-A.4-step-posterior",
            "For each S, so does the second.",
            "posterior_mean(X2 > e2) <= delta/2",
            "b > 1",
            DELTA,
            let=[_SECOND, _M2, _E2],
            over=PROBLEMS,
            at="(A.25) and (A.26)",
            proof="pacman.app-A.4-step-chernoff",
        ),
        fact(
            "pacman.app-A.4-step-union",
            "A sum passes the sum of two levels only if a term passes its own, so the two probabilities add.",
            "max(X1 - e1, X2 - e2) > 0",
            "X1, X2, e1, e2 in reals",
            given="X1 + X2 > e1 + e2",
            at="(A.27) to (A.29)",
            expect="proved",
        ),
        fact(
            "pacman.app-A.4-step-sample-moment",
            "The first moment is the printed divergence between the laws of the sample.",
            "log(M1) == (a - 1)*D_a",
            "a > 0",
            given="a != 1",
            let=[*_FIRST[:3], _M1, D_A],
            over=PROBLEMS,
            at="(A.30)",
        ),
        fact(
            "pacman.app-A.4-step-posterior-moment",
            "The second is the divergence of the posterior from the law of h.",
            "log(M2) == (b - 1)*D_b",
            "b > 1",
            let=[_M2, D_B],
            over=PROBLEMS,
            at="(A.31)",
        ),
        fact(
            "pacman.eq-A.32",
            "The squared Hellinger distance is a function of the divergence of order 1/2.",
            "hellinger2(q, p) == 2*(1 - exp(-pacman.renyi(1/2, q, p)/2)) == 2*(1 - sum(cases(p > 0, p*sqrt(q/p), 0)))",
            "p, q in simplex",
            expect="proved",
        ),
        fact(
            "pacman.eq-A.33",
            "The chi-square divergence is a function of the divergence of order 2.",
            "chi2(p, q) == exp(pacman.renyi(2, p, q)) - 1 == sum(p*(p/q)) - 1",
            "p in simplex(K)",
            "q in open simplex(K)",
            note="In the paper p is the posterior and q the law of h, over the hypotheses that can be drawn.",
            expect="proved",
        ),
    ]

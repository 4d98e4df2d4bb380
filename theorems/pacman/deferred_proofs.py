"""Appendices A.3 and A.4: the proofs of Lemma 3.1, Theorem 4.1 and Corollary 4.1."""

from lemmata.theorems.pacman.likelihood_ratio import P_S, P_S_GIVEN_H, Q_S
from lemmata.theorems.pacman.paper import DELTA, cite
from lemmata.theorems.pacman.renyi_bounds import D_A, D_B
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

_GAP = "gap = -log(1 - risk) - train_ce"

section.proved(
    "pacman.app-A.3",
    at="(A.19) and (A.20)",
    says="Wherever the gap is at most eps, the risk obeys the bound of Lemma 3.1.",
    for_=("risk in [0, 1)", "train_ce >= 0", "eps in reals"),
    let=_GAP,
    given="gap <= eps",
    holds="risk <= pacman.risk_bound(train_ce, eps)",
    proof=["pacman.app-A.3-step-identity", "pacman.app-A.3-step-tangent"],
)
section.proved(
    "pacman.app-A.3-step-identity",
    at="(A.16) and (A.17)",
    says="The risk in terms of the training loss and the gap.",
    for_=("risk in [0, 1)", "train_ce >= 0"),
    let=_GAP,
    holds="risk == 1 - exp(-train_ce - gap) == 1 - exp(-train_ce) + exp(-train_ce)*(1 - exp(-gap))",
)
section.proved(
    "pacman.app-A.3-step-tangent",
    at="(A.18)",
    says="1 - exp(-x) lies under its tangent at 0.",
    for_="x in reals",
    holds="1 - exp(-x) <= x",
)

# Each of the gap's two terms, its moment, and the level that it passes with probability at most delta/2.
_LAWS = (P_S, Q_S, P_S_GIVEN_H)
_X1 = "X1 = log(q_S/p_S_given_h)/n"
_M1 = "M1 = mean_given_h((q_S/p_S_given_h)^a)"
_E1 = "e1 = pacman.chernoff_bound(M1, a*n, delta/2)"
_X2 = "X2 = log(posterior[drawn]/marginal[drawn])/n"
_M2 = "M2 = posterior_mean((posterior[drawn]/marginal[drawn])^(b - 1))"
_E2 = "e2 = pacman.chernoff_bound(M2, (b - 1)*n, delta/2)"
section.theorem(
    "pacman.app-A.4",
    says="The gap passes the sum of the Chernoff levels of its two terms with probability at most delta.",
    over=PROBLEMS,
    for_=("a > 0", "b > 1", DELTA),
    let=(*_LAWS, _M1, _E1, _M2, _E2),
    holds="prob(gap > e1 + e2) <= delta",
    proof=[f"pacman.app-A.4-step-{step}" for step in ("split", "chernoff", "sample", "posterior", "union")],
    expect="proved",
)
section.proved(
    "pacman.app-A.4-step-split",
    at="(A.21)",
    says="The gap is the sum of two terms.",
    over=PROBLEMS,
    let=(*_LAWS, _X1, _X2),
    holds="gap == X1 + X2",
    proof="pacman.eq-4.4",
)
section.proved(
    "pacman.app-A.4-step-chernoff",
    at="(A.22)",
    says="Chernoff's bound for a variable that takes the values x with probabilities p.",
    for_=("p in simplex(K)", "x in reals^K", "t > 0", DELTA),
    holds="sum(cases(x > pacman.chernoff_bound(sum(p*exp(t*x)), t, delta), p, 0)) <= delta",
)
section.proved(
    "pacman.app-A.4-step-sample",
    at="(A.23) and (A.24)",
    says="For each h, the first term passes its level with probability at most delta/2.",
    over=PROBLEMS,
    for_=("a > 0", DELTA),
    let=(*_LAWS, _X1, _M1, _E1),
    holds="mean_given_h(X1 > e1) <= delta/2",
    proof="pacman.app-A.4-step-chernoff",
)
section.proved(
    "pacman.app-A.4-step-posterior",
    at="(A.25) and (A.26)",
    says="For each S, so does the second.",
    over=PROBLEMS,
    for_=("b > 1", DELTA),
    let=(_X2, _M2, _E2),
    holds="posterior_mean(X2 > e2) <= delta/2",
    proof="pacman.app-A.4-step-chernoff",
)
section.proved(
    "pacman.app-A.4-step-union",
    at="(A.27) to (A.29)",
    says="A sum passes the sum of two levels only if a term passes its own, so the two probabilities add.",
    for_="X1, X2, e1, e2 in reals",
    given="X1 + X2 > e1 + e2",
    holds="max(X1 - e1, X2 - e2) > 0",
)
section.proved(
    "pacman.app-A.4-step-sample-moment",
    at="(A.30)",
    says="The first moment is the printed divergence between the laws of the sample.",
    over=PROBLEMS,
    for_="a > 0",
    let=(*_LAWS, _M1, D_A),
    given="a != 1",
    holds="log(M1) == (a - 1)*D_a",
)
section.proved(
    "pacman.app-A.4-step-posterior-moment",
    at="(A.31)",
    says="The second is the divergence of the posterior from the law of h.",
    over=PROBLEMS,
    for_="b > 1",
    let=(_M2, D_B),
    holds="log(M2) == (b - 1)*D_b",
)

section.proved(
    "pacman.eq-A.32",
    says="The squared Hellinger distance is a function of the divergence of order 1/2.",
    for_="p, q in simplex",
    holds="hellinger2(q, p) == 2*(1 - exp(-pacman.renyi(1/2, q, p)/2)) == 2*(1 - sum(cases(p > 0, p*sqrt(q/p), 0)))",
)

section.proved(
    "pacman.eq-A.33",
    says="The chi-square divergence is a function of the divergence of order 2.",
    for_=("p in simplex(K)", "q in open simplex(K)"),
    holds="chi2(p, q) == exp(pacman.renyi(2, p, q)) - 1 == sum(p*(p/q)) - 1",
    note="In the paper p is the posterior and q the law of h, over the hypotheses that can be drawn.",
)

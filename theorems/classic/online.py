"""Prediction with expert advice: the regret of exponential weights."""

from lemmata.theorems.classic.sources import cite
from lemmata.theorems.sections import Section
from lemmata.theorems.verdicts import Verdict

section = Section(cite)

_GAME = ("l in [0, 1]^(T, K)", "eta > 0")
_WEIGHTS = ("w[1, i] = 1", "w[t+1, i] = w[t, i]*exp(-eta*l[t, i])")
_HEDGE = (*_WEIGHTS, "p[t, i] = w[t, i]/sum(w[t])")
_LOSS = "sum(sum(p[t]*l[t]) for t in 1..T)"
_BEST = "argmin(sum(l[t] for t in 1..T))"
_REGRET = f"{_LOSS} - min(sum(l[t] for t in 1..T))"

section.theorem(
    "classic.hedge",
    at="Freund and Schapire (1997), with the bound of Cesa-Bianchi and Lugosi (2006), Theorem 2.2",
    says="Over T rounds, Hedge loses at most log(K)/eta + eta*T/8 more than the best of K experts.",
    for_=_GAME,
    let=_HEDGE,
    holds=f"{_REGRET} <= log(K)/eta + eta*T/8",
    using=[
        "classic.hedge-step-potential with l = l, eta = eta",
        f"classic.hedge-step-weight with l = l, eta = eta, k = {_BEST}",
        f"classic.hedge-step-share with v = w[T + 1], k = {_BEST}",
    ],
    expect=Verdict.PROVED,
    effort=0.05,
)
section.theorem(
    "classic.hedge-tuned",
    at="Cesa-Bianchi and Lugosi (2006), Theorem 2.2",
    says="At the best rate, the regret of Hedge is at most the square root of T*log(K)/2.",
    for_=("K in [2, inf) integer", "l in [0, 1]^(T, K)"),
    let=("eta = sqrt(8*log(K)/T)", *_HEDGE),
    holds=f"{_REGRET} <= sqrt(T*log(K)/2)",
    using="classic.hedge with eta = eta, l = l",
    expect=Verdict.PROVED,
    effort=0.05,
)
section.proved(
    "classic.hedge-step-hoeffding",
    says="Hoeffding's lemma for a law on the experts.",
    for_=("p in simplex(K)", "x in [0, 1]^K", "eta > 0"),
    holds="log(sum(p*exp(-eta*x))) <= -eta*sum(p*x) + eta^2/8",
)
section.proved(
    "classic.hedge-step-round",
    says="In one round, the total weight falls with the learner's loss.",
    for_=("v in (0, inf)^K", "x in [0, 1]^K", "eta > 0"),
    holds="log(sum(v*exp(-eta*x))) <= log(sum(v)) - eta*sum(v/sum(v)*x) + eta^2/8",
    have="log(sum(v*exp(-eta*x))) == log(sum(v)) + log(sum(v/sum(v)*exp(-eta*x)))",
    using="classic.hedge-step-hoeffding with p = v/sum(v), x = x, eta = eta",
)
section.proved(
    "classic.hedge-step-potential",
    says="The rounds add up.",
    for_=_GAME,
    let=_HEDGE,
    holds=f"log(sum(w[T + 1])) <= log(K) - eta*{_LOSS} + eta^2*T/8",
    have="all(log(sum(w[t]*exp(-eta*l[t]))) <= log(sum(w[t])) - eta*sum(p[t]*l[t]) + eta^2/8 for t in 1..T)",
    using="classic.hedge-step-round",
)
section.proved(
    "classic.hedge-step-weight",
    says="An expert's weight records its total loss.",
    for_=(*_GAME, "k in 1..K"),
    let=_WEIGHTS,
    holds="log(w[T + 1, k]) == -eta*sum(l[t, k] for t in 1..T)",
)
section.proved(
    "classic.hedge-step-share",
    says="No weight exceeds the total.",
    for_=("v in (0, inf)^K", "k in 1..K"),
    holds="log(v[k]) <= log(sum(v))",
)

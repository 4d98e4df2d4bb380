"""Prediction with expert advice: the regret of exponential weights."""

from lemmata.theorems.classic.sources import cite
from lemmata.theorems.sections import Section
from lemmata.theorems.verdicts import Verdict

section = Section(cite)

_GAME = ("l in [0, 1]^(T, K)", "eta > 0")
_WEIGHTS = ("w[1, i] = 1", "w[t+1, i] = w[t, i]*exp(-eta*l[t, i])")
_HEDGE = (*_WEIGHTS, "p[t, i] = w[t, i]/sum(w[t])")
_LOSS = "sum(sum(p[t]*l[t]) for t in 1..T)"
_REGRET = f"{_LOSS} - min(sum(l[t] for t in 1..T))"

section.theorem(
    "classic.hedge",
    at="Freund and Schapire (1997), with the bound of Cesa-Bianchi and Lugosi (2006), Theorem 2.2",
    says="Over T rounds, Hedge loses at most log(K)/eta + eta*T/8 more than the best of K experts.",
    for_=_GAME,
    let=_HEDGE,
    holds=f"{_REGRET} <= log(K)/eta + eta*T/8",
    using=["classic.hedge-step-potential", "classic.hedge-step-best"],
    expect=Verdict.PROVED,
    effort=0.1,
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
    effort=0.1,
)
section.proved(
    "classic.hedge-step-round",
    says="Hoeffding's lemma under the weights of one round.",
    for_=("v in (0, inf)^K", "x in [0, 1]^K", "eta > 0"),
    holds="log(sum(v*exp(-eta*x))) <= log(sum(v)) - eta*sum(v/sum(v)*x) + eta^2/8",
)
section.proved(
    "classic.hedge-step-potential",
    says="The total weight falls with the learner's loss.",
    for_=_GAME,
    let=_HEDGE,
    holds=f"log(sum(w[T + 1])) <= log(K) - eta*{_LOSS} + eta^2*T/8",
    using="classic.hedge-step-round",
)
section.proved(
    "classic.hedge-step-best",
    says="The total weight is at least that of the best expert.",
    for_=_GAME,
    let=_WEIGHTS,
    holds="-eta*min(sum(l[t] for t in 1..T)) <= log(sum(w[T + 1]))",
    have="all(w[T + 1, i] == exp(-eta*sum(l[t, i] for t in 1..T)) for i in 1..K)",
)

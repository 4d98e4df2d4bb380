"""The inequalities of probability and information, on every probability space, for other claims to cite."""

from lemmata.theorems.classic.sources import cite
from lemmata.theorems.sections import Section

section = Section(cite)

_TEXTBOOK = "Boucheron, Lugosi and Massart, Concentration Inequalities (2013)"

section.proved(
    "classic.markov",
    at=_TEXTBOOK,
    says="Markov's inequality.",
    for_=("random X >= 0", "t > 0"),
    holds="P(X >= t) <= E(X)/t",
)
section.proved(
    "classic.chebyshev",
    at=_TEXTBOOK,
    says="Chebyshev's inequality.",
    for_=("random X in reals", "t > 0"),
    holds="P(abs(X - E(X)) >= t) <= Var(X)/t^2",
)
section.proved(
    "classic.jensen-exp",
    at="Jensen (1906)",
    says="Jensen's inequality for the exponential.",
    for_="random X in reals",
    holds="exp(E(X)) <= E(exp(X))",
)
section.proved(
    "classic.jensen-log",
    at="Jensen (1906)",
    says="Jensen's inequality for the logarithm.",
    for_="random X > 0",
    holds="E(log(X)) <= log(E(X))",
)
section.proved(
    "classic.jensen-square",
    at="Jensen (1906)",
    says="Jensen's inequality for the square.",
    for_="random X in reals",
    holds="E(X)^2 <= E(X^2)",
)
section.proved(
    "classic.union-bound",
    at=_TEXTBOOK,
    says="The union bound, for the events that one of n variables exceeds t.",
    for_=("random X in reals^n", "t in reals"),
    holds="P(max(X) > t) <= sum(P(X[i] > t) for i in 1..n)",
)
section.proved(
    "classic.hoeffding-lemma",
    at="Hoeffding (1963)",
    says="Hoeffding's lemma: a variable in [0, 1] is sub-Gaussian with variance 1/4.",
    for_=("random X in [0, 1]", "lam in reals"),
    holds="E(exp(lam*(X - E(X)))) <= exp(lam^2/8)",
)
section.proved(
    "classic.hoeffding-inequality",
    at="Hoeffding (1963)",
    says="Hoeffding's inequality for the mean of an i.i.d. sample in [0, 1].",
    for_=("random X in [0, 1]^n", "t > 0"),
    given="iid(X)",
    holds="P(sum(X)/n - E(X[1]) >= t) <= exp(-2*n*t^2)",
)
section.proved(
    "classic.azuma",
    at="Azuma (1967)",
    says="Azuma's inequality for a martingale whose differences are bounded.",
    for_=("c in (0, inf)^n", "random X in [-c, c]^n", "t > 0"),
    given="all(E(X[i] | X[1..i - 1]) == 0 for i in 1..n)",
    holds="P(sum(X) >= t) <= exp(-t^2/(2*sum(c^2)))",
)
section.proved(
    "classic.donsker-varadhan",
    at="Donsker and Varadhan (1975)",
    says="The change of measure: under the density L, the mean of F is at most the divergence plus log E(exp(F)).",
    for_=("random L >= 0", "random F in reals"),
    given="E(L) == 1",
    holds="E(L*F) <= E(xlogy(L, L)) + log(E(exp(F)))",
)
section.proved(
    "classic.fano",
    at="Fano (1961)",
    says="Fano's inequality: if G guesses X from Y, it errs with probability at least (H(X | Y) - log 2)/log K.",
    for_=("K >= 2 integer", "N >= 1 integer", "random X, G in 1..K", "random Y in 1..N"),
    given="independent(X, G | Y)",
    holds="H(X | Y) <= log(2) + P(G != X)*log(K)",
)

"""Total variation against the Kullback–Leibler divergence."""

from lemmata.theorems.classic.sources import cite
from lemmata.theorems.sections import Section
from lemmata.theorems.verdicts import Verdict

section = Section(cite)

_LAWS = "p, q in simplex(K)"

section.define("classic.pinsker(KL) = sqrt(KL/2)", given="KL >= 0", keywords={"KL": "divergence"})
section.theorem(
    "classic.pinsker",
    at="Pinsker (1964), with the constant of Csiszár, Kullback and Kemperman",
    says="Total variation is at most the square root of half the divergence.",
    for_=_LAWS,
    holds="tv(p, q) <= classic.pinsker(kl(p, q))",
    expect=Verdict.PROVED,
    proof=["classic.pinsker-step-merge", "classic.pinsker-step-binary"],
    effort=0.3,
)
section.proved(
    "classic.pinsker-step-merge",
    says="The log-sum inequality: merging outcomes lowers the divergence. Merge those with p > q, and the rest.",
    for_=("a, b in [0, inf)", "x, y in (0, inf)"),
    holds="xlogy(a + b, (a + b)/(x + y)) <= xlogy(a, a/x) + xlogy(b, b/y)",
)
section.proved(
    "classic.pinsker-step-binary",
    says="Pinsker's inequality for two outcomes.",
    for_=("p in [0, 1]", "q in (0, 1)"),
    holds="2*(p - q)^2 <= xlogy(p, p/q) + xlogy(1 - p, (1 - p)/(1 - q))",
)

section.define("classic.bretagnolle_huber(KL) = sqrt(1 - exp(-KL))", given="KL >= 0", keywords={"KL": "divergence"})
section.theorem(
    "classic.bretagnolle-huber",
    at="Bretagnolle and Huber (1979)",
    says="A bound on total variation that stays below 1 however large the divergence is.",
    for_=_LAWS,
    holds="tv(p, q) <= classic.bretagnolle_huber(kl(p, q))",
    expect=Verdict.PROVED,
    proof=["classic.bretagnolle-huber-step-jensen", "classic.bretagnolle-huber-step-overlap"],
    effort=0.3,
)
section.proved(
    "classic.bretagnolle-huber-step-jensen",
    says="By Jensen's inequality, a small divergence means a large overlap.",
    for_=_LAWS,
    holds="exp(-kl(p, q)) <= sum(sqrt(p*q))^2",
)
section.proved(
    "classic.bretagnolle-huber-step-overlap",
    says="By Cauchy–Schwarz on min(p, q) and max(p, q), a large overlap means a small total variation.",
    for_=_LAWS,
    holds="sum(sqrt(p*q))^2 <= 1 - tv(p, q)^2",
)

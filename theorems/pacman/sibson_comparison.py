"""The end of Section 4.1: the comparison with Theorem 2.2. No one reading of I_a makes all of it true."""

from lemmata.theorems.pacman.earlier_bounds import SIBSON_LEVEL, SIBSON_LEVEL_EXISTS
from lemmata.theorems.pacman.paper import DELTA, cite
from lemmata.theorems.pacman.renyi_bounds import CS, HL
from lemmata.theorems.pacman.witnesses import coin, memoriser
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

section.refuted(
    "pacman.eq-4.11",
    says="Theorem 2.2, on one side, with the information of the soft hypothesis as in Definition 1.7.",
    over=PROBLEMS,
    for_=("a > 1", DELTA),
    holds="prob(error - train_error > pacman.sibson_error_bound(augustin(a), a, n, delta)) <= delta",
    finding="error",
    witness={"a": "10", "delta": "1/20", "problem": memoriser()},
    note="It inherits the slip in Definition 1.7 from Theorem 2.2.",
)
section.theorem(
    "pacman.eq-4.11-repaired",
    says="The bound holds with Sibson's information.",
    over=PROBLEMS,
    for_=("a > 1", DELTA),
    holds="prob(error - train_error > pacman.sibson_error_bound(sibson(a), a, n, delta)) <= delta",
    have=[
        *SIBSON_LEVEL_EXISTS,
        f"prob(error - train_error > {SIBSON_LEVEL}) <= prob(abs(error - train_error) > {SIBSON_LEVEL})",
    ],
    using="pacman.thm-2.2-repaired",
    proof="pacman.thm-2.2-repaired",
    expect="proved",
)

_WHICH = "True of Definition 1.7 as printed. False of Sibson's information, which is its name and what (4.11) needs."
_BIASED = coin("1/10", "3/4", "1/4")
section.refuted(
    "pacman.eq-4.13",
    says="I_2 is the least mean divergence of the posterior from a prior, so no prior gives less.",
    over=PROBLEMS,
    for_="r in simplex(size)",
    holds="sibson(2) <= mean(renyi(2, posterior, r))",
    finding="convention",
    witness={"r": ["1/10", "9/10"], "problem": _BIASED},
    note=_WHICH,
)
section.fact(
    "pacman.eq-4.13-repaired",
    says="No prior gives less than the information of Definition 1.7.",
    over=PROBLEMS,
    for_="r in simplex(size)",
    holds="augustin(2) <= mean(renyi(2, posterior, r))",
)

section.refuted(
    "pacman.eq-4.14",
    says="The same, with the divergence written as log(1 + chi2).",
    over=PROBLEMS,
    for_="r in simplex(size)",
    holds="sibson(2) <= mean(log(1 + chi2(posterior, r)))",
    finding="convention",
    witness={"r": ["1/10", "9/10"], "problem": _BIASED},
    note=_WHICH,
)
section.fact(
    "pacman.eq-4.14-repaired",
    says="It holds for the information of Definition 1.7.",
    over=PROBLEMS,
    for_="r in simplex(size)",
    holds="augustin(2) <= mean(log(1 + chi2(posterior, r)))",
    proof=["pacman.eq-4.13-repaired", "pacman.eq-A.33"],
)

section.refuted(
    "pacman.eq-4.15",
    says="I_2 is at most the mean of the chi-square term of Corollary 4.1.",
    over=PROBLEMS,
    let=CS,
    holds="sibson(2) <= mean(log(1 + CS))",
    finding="convention",
    witness={"problem": _BIASED},
    note=_WHICH,
)
section.fact(
    "pacman.eq-4.15-augustin",
    says="It holds for the information of Definition 1.7.",
    over=PROBLEMS,
    let=CS,
    holds="augustin(2) <= mean(log(1 + CS))",
    proof="pacman.eq-4.14-repaired",
)
section.fact(
    "pacman.eq-4.15-repaired",
    says="For Sibson's information, the mean goes inside the logarithm.",
    over=PROBLEMS,
    let=CS,
    holds="sibson(2) <= log(1 + mean(CS))",
    proof=["pacman.def-1.7-repaired", "pacman.eq-A.33"],
    effort=0.12,
)

# Footnote 5 on one family of problems, in closed form. An input of mass p yields the hypothesis made for it, so
# p(S|h) is a point mass, 1 - Hl/2 is the square root of q(S|h), and 1 + CS is 1/p.
_RARE_INPUTS = (
    "accuracy(p) = 1/4 + p/2",
    "gap(p) = log(3/4/accuracy(p))",
    "mean_term = -(1 - w)*log(1 - w) - w*log(w/m)",
    "eps(p) = log(3/4*p/accuracy(p)) + mean_term + 3*log(2/delta)",
)
section.refuted(
    "pacman.footnote-5",
    says="Corollary 4.1 stays true when log(1 + CS) is replaced by its mean.",
    for_=("m in [1, inf) integer", "w in (0, 1)", DELTA),
    let=_RARE_INPUTS,
    holds="(1 - w)*indicator(gap(1 - w) > eps(1 - w)) + w*indicator(gap(w/m) > eps(w/m)) <= delta",
    finding="convention",
    witness={"m": "2048", "w": "1/4", "delta": "6/25"},
    note="The footnote gives no formula; this is its plainest reading, with nothing else changed. "
    "The witness has 2049 inputs, so the claim is reduced to a formula for one family: the label is constant, "
    "m inputs share the mass w and one has the rest, hypothesis j gives the label 3/4 at input j and 1/4 "
    "elsewhere, and ERM sees one draw.",
)
section.theorem(
    "pacman.footnote-5-repaired",
    says="The mean can be brought in by Markov's inequality, which costs a factor 2/delta and half of delta.",
    over=PROBLEMS,
    for_=DELTA,
    let=(HL, CS),
    holds="prob(gap > (2*log(1 - Hl/2) + 2/delta*mean(log(1 + CS)) + 3*log(4/delta))/n) <= delta",
    proof="pacman.cor-4.1",
    effort=0.12,
)

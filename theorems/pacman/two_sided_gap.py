"""Appendix A.2: how far the gap can go on either side."""

from lemmata.theorems.pacman.paper import DELTA, cite
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

section.proved(
    "pacman.app-A.2-jensen",
    says="By Jensen's inequality, -log(1 - risk) is at most the cross-entropy.",
    over=PROBLEMS,
    holds="-log(1 - risk) <= test_ce",
)
section.proved(
    "pacman.app-A.2-jensen-gap",
    says="So the gap is at most that of the cross-entropy, and has no positive limit if that vanishes uniformly. "
    "It is at least minus the training loss.",
    over=PROBLEMS,
    holds="-train_ce <= gap <= test_ce - train_ce",
    proof="pacman.app-A.2-jensen",
)

section.theorem(
    "pacman.lemma-A.1",
    at="(A.12) to (A.15)",
    says="A bound on the gap holds on both sides, unless the training loss exceeds it.",
    over=PROBLEMS,
    for_=("eps in reals", DELTA),
    given="prob(gap > eps) <= delta",
    holds="prob(abs(gap) > eps) <= delta + prob(train_ce > eps)",
    have="prob(abs(gap) > eps) <= prob(gap > eps) + prob(train_ce > eps)",
    proof="pacman.lemma-A.1-step-inclusion",
    expect="proved",
)
section.proved(
    "pacman.lemma-A.1-step-inclusion",
    says="If the gap is below -eps, the training loss is above eps.",
    for_=("risk in [0, 1)", "train_ce >= 0", "eps in reals"),
    let="gap = -log(1 - risk) - train_ce",
    given="-gap > eps",
    holds="train_ce > eps",
)

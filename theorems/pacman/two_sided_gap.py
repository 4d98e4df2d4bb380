"""Appendix A.2: how far the gap can go on either side."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, theorem
from lemmata.theorems.pacman.notation import DELTA, PROBLEMS


def claims() -> list[Claim]:
    return [
        fact(
            "pacman.app-A.2-jensen",
            "By Jensen's inequality, -log(1 - risk) is at most the cross-entropy.",
            "-log(1 - risk) <= test_ce",
            over=PROBLEMS,
            effort=0.12,
        ),
        fact(
            "pacman.app-A.2-jensen-gap",
            "So the gap is at most that of the cross-entropy, and has no positive limit if that vanishes uniformly. "
            "It is at least minus the training loss.",
            "-train_ce <= gap <= test_ce - train_ce",
            over=PROBLEMS,
            proof="pacman.app-A.2-jensen",
        ),
        theorem(
            "pacman.lemma-A.1",
            "A bound on the gap holds on both sides, unless the training loss exceeds it.",
            "prob(abs(gap) > eps) <= delta + prob(train_ce > eps)",
            "eps in reals",
            DELTA,
            given="prob(gap > eps) <= delta",
            over=PROBLEMS,
            at="(A.12) to (A.15)",
            proof="pacman.lemma-A.1-step-inclusion",
            effort=0.12,
        ),
        fact(
            "pacman.lemma-A.1-step-inclusion",
            "If the gap is below -eps, the training loss is above eps.",
            "train_ce > eps",
            "risk in [0, 1)",
            "train_ce >= 0",
            "eps in reals",
            given="-gap > eps",
            let="gap = -log(1 - risk) - train_ce",
            expect="proved",
        ),
    ]

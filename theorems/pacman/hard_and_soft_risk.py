"""Appendix A.1: how the risk of the most likely label compares with that of a label drawn from h."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, theorem
from lemmata.theorems.pacman.notation import PROBLEMS

_CONFIDENCE = ("v = [max(hypothesis[x]) for x in 1..inputs]", "c = sum(first_marginal(joint)*v)")

# Inputs of equal confidence form one level, and each takes an equal share of that level's term.
_CALIBRATION = (
    *_CONFIDENCE,
    "surplus = [sum(joint[x]*(1 - mistakes[x] - v[x])) for x in 1..inputs]",
    "level(x) = [cases(z == x, 1, indicator(v[z] == v[x])) for z in 1..inputs]",
    "ece = sum(abs(sum(level(x)*surplus))/sum(level(x)) for x in 1..inputs)",
)


def claims() -> list[Claim]:
    return [
        theorem(
            "pacman.thm-A.1",
            "The soft risk is at least half the hard risk, and exceeds it by at most 1 minus the mean confidence c.",
            "error/2 <= risk <= 1 - c + error",
            let=_CONFIDENCE,
            over=PROBLEMS,
            at="(A.1) and (A.2)",
            proof=[f"pacman.thm-A.1-step-{step}" for step in ("half", "majority", "top")],
        ),
        fact(
            "pacman.thm-A.1-low-error",
            "If the hard risk is at most 1 - c, it is at most the soft risk.",
            "error <= risk",
            given="error <= 1 - c",
            let=_CONFIDENCE,
            over=PROBLEMS,
            proof="pacman.thm-A.1-step-confidence",
            effort=0.12,
        ),
        fact(
            "pacman.thm-A.1-certain",
            "If c = 1, so that h puts all its mass on one label f[x] at each input, the two risks are equal.",
            "sum(P[x, y] for x in 1..A for y in 1..B if y != argmax(h[x])) == 1 - sum(P*h)",
            "P in simplex(A, B)",
            "f in [1, B]^A integer",
            let="h = [[indicator(y == f[x]) for y in 1..B] for x in 1..A]",
            note="Such an h lies outside the paper's setting, where every entry is positive.",
        ),
        fact(
            "pacman.thm-A.1-step-half",
            "A probability is at most 1/2, or else at most 1.",
            "t <= 1/2 + indicator(t > 1/2)/2",
            "t in [0, 1]",
            at="(A.3)",
            expect="proved",
        ),
        fact(
            "pacman.thm-A.1-step-majority",
            "A label with more than half the mass is the decision.",
            "argmax(h) == y",
            "h in simplex(K)",
            "y in 1..K",
            given="h[y] > 1/2",
            at="(A.4)",
            expect="proved",
        ),
        fact(
            "pacman.thm-A.1-step-top",
            "A label's probability is the confidence if it is the decision, and otherwise within 1 of it.",
            "h[y] >= max(h) - indicator(y != argmax(h))",
            "h in simplex(K)",
            "y in 1..K",
            at="(A.5) to (A.7)",
            expect="proved",
        ),
        fact(
            "pacman.thm-A.1-step-confidence",
            "The mean confidence is at least the chance of a right guess.",
            "c >= 1 - risk",
            let=_CONFIDENCE,
            over=PROBLEMS,
        ),
        fact(
            "pacman.remark-A.1",
            "The hard accuracy is within the expected calibration error of the mean confidence.",
            "abs(1 - error - c) <= ece",
            let=_CALIBRATION,
            over=PROBLEMS,
            at="(A.8) to (A.11)",
            effort=0.12,
        ),
        fact(
            "pacman.remark-A.1-calibrated",
            "So a calibrated hypothesis, for which ece = 0, has a hard risk no greater than its soft risk.",
            "error <= risk + ece",
            let=_CALIBRATION,
            over=PROBLEMS,
            proof=["pacman.remark-A.1", "pacman.thm-A.1-step-confidence"],
        ),
    ]

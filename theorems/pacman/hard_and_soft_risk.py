"""Appendix A.1: how the risk of the most likely label compares with that of a label drawn from h."""

from lemmata.theorems.pacman.paper import cite
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

_CONFIDENCE = ("v = [max(hypothesis[x]) for x in 1..inputs]", "c = sum(first_marginal(joint)*v)")

section.theorem(
    "pacman.thm-A.1",
    at="(A.1) and (A.2)",
    says="The soft risk is at least half the hard risk, and exceeds it by at most 1 minus the mean confidence c.",
    over=PROBLEMS,
    let=_CONFIDENCE,
    holds="error/2 <= risk <= 1 - c + error",
    proof=[f"pacman.thm-A.1-step-{step}" for step in ("half", "majority", "top")],
    expect="proved",
)
section.proved(
    "pacman.thm-A.1-low-error",
    says="If the hard risk is at most 1 - c, it is at most the soft risk.",
    over=PROBLEMS,
    let=_CONFIDENCE,
    given="error <= 1 - c",
    holds="error <= risk",
    using="pacman.thm-A.1-step-confidence",
    proof="pacman.thm-A.1-step-confidence",
)
section.proved(
    "pacman.thm-A.1-certain",
    says="If c = 1, so that h puts all its mass on one label f[x] at each input, the two risks are equal.",
    for_=("P in simplex(A, B)", "f in [1, B]^A integer"),
    let="h = [[indicator(y == f[x]) for y in 1..B] for x in 1..A]",
    holds="sum(P[x, y] for x in 1..A for y in 1..B if y != argmax(h[x])) == 1 - sum(P*h)",
    note="Such an h lies outside the paper's setting, where every entry is positive.",
)
section.proved(
    "pacman.thm-A.1-step-half",
    at="(A.3)",
    says="A probability is at most 1/2, or else at most 1.",
    for_="t in [0, 1]",
    holds="t <= 1/2 + indicator(t > 1/2)/2",
)
section.proved(
    "pacman.thm-A.1-step-majority",
    at="(A.4)",
    says="A label with more than half the mass is the decision.",
    for_=("h in simplex(K)", "y in 1..K"),
    given="h[y] > 1/2",
    holds="argmax(h) == y",
)
section.proved(
    "pacman.thm-A.1-step-top",
    at="(A.5) to (A.7)",
    says="A label's probability is the confidence if it is the decision, and otherwise within 1 of it.",
    for_=("h in simplex(K)", "y in 1..K"),
    holds="h[y] >= max(h) - indicator(y != argmax(h))",
)
section.proved(
    "pacman.thm-A.1-step-confidence",
    says="The mean confidence is at least the chance of a right guess.",
    over=PROBLEMS,
    let=_CONFIDENCE,
    holds="c >= 1 - risk",
)

# Inputs of equal confidence form one level, and each takes an equal share of that level's term.
_CALIBRATION = (
    *_CONFIDENCE,
    "surplus = [sum(joint[x]*(1 - mistakes[x] - v[x])) for x in 1..inputs]",
    "level(x) = [cases(z == x, 1, indicator(v[z] == v[x])) for z in 1..inputs]",
    "ece = sum(abs(sum(level(x)*surplus))/sum(level(x)) for x in 1..inputs)",
)
section.fact(
    "pacman.remark-A.1",
    at="(A.8) to (A.11)",
    says="The hard accuracy is within the expected calibration error of the mean confidence.",
    over=PROBLEMS,
    let=_CALIBRATION,
    holds="abs(1 - error - c) <= ece",
    effort=0.12,
)
section.fact(
    "pacman.remark-A.1-calibrated",
    says="So a calibrated hypothesis, for which ece = 0, has a hard risk no greater than its soft risk.",
    over=PROBLEMS,
    let=_CALIBRATION,
    holds="error <= risk + ece",
    proof=["pacman.remark-A.1", "pacman.thm-A.1-step-confidence"],
)

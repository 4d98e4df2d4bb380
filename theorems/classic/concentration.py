"""How far the mean of n independent losses in [0, 1] falls below its expectation."""

from lemmata.theorems.classic.sources import cite
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

SAMPLE = "n >= 1, 0 < delta <= 1"
_LOSS = "loss in [0, 1]^(inputs, labels)"
_ONE_LOSS = ("delta in (0, 1]", _LOSS)
_RATE = "cases(variance > 0, 3 - 9/(3 + sqrt(2*log(1/delta)/(n*variance))), 3)"
_VARIANCE = "variance = test_mean((loss - test_mean(loss))^2)"

section.define("classic.hoeffding(n, delta) = sqrt(log(1/delta)/(2*n))", given=SAMPLE)
section.theorem(
    "classic.hoeffding",
    at="Hoeffding (1963)",
    says="With probability 1 - delta, the expected loss is at most its sample mean plus sqrt(log(1/delta)/(2n)).",
    over=PROBLEMS,
    for_=_ONE_LOSS,
    holds="prob(test_mean(loss) - train_mean(loss) > classic.hoeffding(n, delta)) <= delta",
    proof=["classic.hoeffding-step-chord", "classic.hoeffding-step-lemma", "classic.hoeffding-step-chernoff"],
    expect="proved",
)
section.proved(
    "classic.hoeffding-step-chord",
    says="The exponential lies below its chord, so a loss in {0, 1} is the worst case.",
    for_=("x in [0, 1]", "lam in reals"),
    holds="exp(lam*x) <= 1 - x + x*exp(lam)",
)
section.proved(
    "classic.hoeffding-step-lemma",
    says="Hoeffding's lemma: a coin is sub-Gaussian with variance 1/4.",
    for_=("p in [0, 1]", "lam in reals"),
    holds="log(1 - p + p*exp(lam)) - lam*p <= lam^2/8",
)
section.proved(
    "classic.hoeffding-step-chernoff",
    says="At lam = 4t, Chernoff's bound on a deviation of t is delta.",
    for_=("n >= 1", "delta in (0, 1]"),
    let=("t = classic.hoeffding(n, delta)", "lam = 4*t"),
    holds="n*(lam*t - lam^2/8) == log(1/delta)",
)

section.define(
    "classic.bernstein(variance, n, delta) = sqrt(2*variance*log(1/delta)/n) + log(1/delta)/(3*n)",
    given=f"variance >= 0, {SAMPLE}",
)
section.theorem(
    "classic.bernstein",
    at="Bernstein (1924), in the form of Boucheron, Lugosi and Massart (2013)",
    says="With probability 1 - delta, the expected loss exceeds its sample mean by at most "
    "sqrt(2 variance log(1/delta)/n) + log(1/delta)/(3n).",
    over=PROBLEMS,
    for_=_ONE_LOSS,
    let=_VARIANCE,
    holds="prob(test_mean(loss) - train_mean(loss) > classic.bernstein(variance, n, delta)) <= delta",
    using=[
        f"classic.bernstein-step-tail with lam = {_RATE}, t = classic.bernstein(variance, n, delta)",
        "classic.bernstein-step-rate with variance = variance, n = n, delta = delta",
    ],
    proof=["classic.bernstein-step-parabola", "classic.bernstein-step-series", "classic.bernstein-step-chernoff"],
    expect="proved",
)
section.proved(
    "classic.bernstein-step-parabola",
    says="Up to 1, the exponential lies below a parabola, so only the variance matters.",
    for_=("x <= 1", "lam >= 0"),
    holds="exp(lam*x) <= 1 + lam*x + x^2*(exp(lam) - 1 - lam)",
)
section.proved(
    "classic.bernstein-step-tail",
    at="Bennett (1962)",
    says="So the variance bounds the exponential moment of one loss, and with it the tail of their mean.",
    over=PROBLEMS,
    for_=(_LOSS, "lam >= 0", "t in reals"),
    let=(
        _VARIANCE,
        "moment = test_mean(exp(lam*(test_mean(loss) - loss)))",
        "growth = variance*(exp(lam) - 1 - lam)",
        "tail = prob(test_mean(loss) - train_mean(loss) > t)",
    ),
    holds="tail <= exp(n*(growth - lam*t))",
    have=["moment <= 1 + growth", "log(moment) <= growth", "tail <= exp(n*(log(moment) - lam*t))"],
)
section.proved(
    "classic.bernstein-step-rate",
    says="At this lam that tail bound is at most delta. With no variance, any lam from 3 on serves.",
    for_=("variance >= 0", "n >= 1", "delta in (0, 1]"),
    let=("t = classic.bernstein(variance, n, delta)", f"lam = {_RATE}"),
    holds="exp(n*(variance*(exp(lam) - 1 - lam) - lam*t)) <= delta",
    using="classic.bernstein-step-series",
)
section.proved(
    "classic.bernstein-step-series",
    says="The parabola's coefficient is at most a geometric series.",
    for_="lam in [0, 3)",
    holds="exp(lam) - 1 - lam <= lam^2/(2*(1 - lam/3))",
)
section.proved(
    "classic.bernstein-step-chernoff",
    says="At this lam, Chernoff's bound on a deviation of t is delta.",
    for_=("variance > 0", "n >= 1", "delta in (0, 1]"),
    let=("t = classic.bernstein(variance, n, delta)", "s = sqrt(2*log(1/delta)/(n*variance))", "lam = s/(1 + s/3)"),
    holds="n*(lam*t - variance*lam^2/(2*(1 - lam/3))) == log(1/delta)",
)

"""Section 2: three bounds that the paper quotes from earlier work."""

from lemmata.theorems.pacman.paper import DELTA, SAMPLE, cite
from lemmata.theorems.pacman.witnesses import memoriser
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

section.define(
    "pacman.information_error_bound(I, n, delta) = sqrt((I + 1 + delta)/(2*n*delta))",
    given=SAMPLE,
    keywords={"I": "info"},
)
section.proved(
    "pacman.thm-2.1-step-hoeffding",
    says="For a fixed h, Hoeffding's inequality bounds the chance that the two errors differ.",
    over=PROBLEMS,
    for_="t >= 0",
    holds="fresh_mean(abs(error - train_error) > t) <= 2*exp(-2*n*t^2)",
)
section.theorem(
    "pacman.thm-2.1",
    at="(2.7)",
    says="A learner that keeps little information about its sample has a test error near its training error.",
    over=PROBLEMS,
    for_=DELTA,
    holds="prob(abs(error - train_error) > pacman.information_error_bound(info, n, delta)) <= delta",
    proof="pacman.thm-2.1-step-hoeffding",
    have="info >= 0",
    using="pacman.thm-2.1-step-hoeffding with t = pacman.information_error_bound(info, n, delta)",
    note="The loss is printed as the indicator of a right answer. The absolute value makes that harmless.",
    expect="proved",
)

section.define(
    "pacman.sibson_error_bound(I_a, a, n, delta) = sqrt((I_a + log(2) + a/(a - 1)*log(1/delta))/(2*n))",
    given=f"{SAMPLE}, a > 1",
    keywords={"I_a": "info"},
)
section.refuted(
    "pacman.thm-2.2",
    at="(2.8)",
    says="The same with the order-a information of Definition 1.7, and log(1/delta) in place of 1/delta.",
    over=PROBLEMS,
    for_=("a > 1", DELTA),
    holds="prob(abs(error - train_error) > pacman.sibson_error_bound(augustin(a), a, n, delta)) <= delta",
    finding="error",
    witness={"a": "10", "delta": "1/20", "problem": memoriser()},
    note="The slip is in Definition 1.7. The quoted result is about Sibson's information, for which it holds.",
)
SIBSON_LEVEL = "pacman.sibson_error_bound(sibson(a), a, n, delta)"
_NORM = "sum(by_hypothesis(fresh_mean(posterior[drawn]^a))^(1/a))"
SIBSON_LEVEL_EXISTS = [f"{_NORM} >= 1", f"a*log({_NORM}) - a*log(delta) + a*log(2) - log(2) >= 0"]
section.theorem(
    "pacman.thm-2.2-repaired",
    says="The bound holds with Sibson's information.",
    over=PROBLEMS,
    for_=("a > 1", DELTA),
    holds="prob(abs(error - train_error) > pacman.sibson_error_bound(sibson(a), a, n, delta)) <= delta",
    have=SIBSON_LEVEL_EXISTS,
    using=f"pacman.thm-2.1-step-hoeffding with t = {SIBSON_LEVEL}",
    expect="proved",
)

section.define(
    "pacman.functional_bound(D_a, E_phi, a, delta) = D_a + log(E_phi) + (1 + a/(a - 1))*log(2/delta)",
    given="a > 1, 0 < delta <= 1",
    keywords={"D_a": "divergence", "E_phi": "moment"},
)
section.theorem(
    "pacman.thm-2.3",
    at="(2.9)",
    says="Any positive phi(S, h) is bounded through its mean under a prior r and the divergence from that prior.",
    for_=("p in simplex(A)", "W in simplex(B)^A", "r in simplex(B)", "phi in (0, inf)^(A, B)", "a > 1", DELTA),
    let="eps(w) = pacman.functional_bound(renyi(a, w, r), sum(outer(p, r)*phi), a, delta)",
    holds="sum(p[s]*sum(cases(log(phi[s]) > eps(W[s]), W[s], 0)) for s in 1..A) <= delta",
    note="p is the law of A samples and W a learner with B hypotheses, so that phi can be any table. "
    "The divergence is the standard one.",
)

section.theorem(
    "pacman.text-2.3-phi",
    says="Theorem 2.3 with the suggested phi = exp(2 n a/(a - 1) (error - train_error)^2) is a valid bound.",
    over=PROBLEMS,
    for_=("r in simplex(size)", "a > 1", DELTA),
    let=(
        "log_phi = 2*n*a/(a - 1)*(error - train_error)^2",
        "moment = sum(r*by_hypothesis(fresh_mean(exp(log_phi))))",
    ),
    holds="prob(log_phi > pacman.functional_bound(renyi(a, posterior, r), moment, a, delta)) <= delta",
    proof="pacman.thm-2.3",
    expect="proved",
)
section.proved(
    "pacman.text-2.3-phi-does-not-vanish",
    says="At a = 2 and error 1/2, the mean of that phi grows exponentially, so its term stays away from 0.",
    for_="n in 1..100",
    let="moment = sum(binomial(n, k)/2^n*exp(4*n*(1/2 - k/n)^2) for k in 0..n)",
    holds="sqrt(log(moment)/(4*n)) >= sqrt(1 - log(2))/2",
    note="The term k = 0 alone gives the right side, for every n.",
)

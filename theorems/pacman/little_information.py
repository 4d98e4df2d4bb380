"""Section 4.2: bounds in the mutual information of the sample and the hypothesis."""

from lemmata.theorems.pacman.paper import DELTA, SAMPLE, cite
from lemmata.theorems.pacman.witnesses import coin
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

section.theorem(
    "pacman.lemma-4.1",
    says="An event that is rare under q is rare under any p close to q. The event is the first k outcomes.",
    for_=("K in [2, inf) integer", "p, q in simplex(K)", "k in 1..K - 1"),
    let="chance(law) = sum(law[i] for i in 1..k)",
    given="0 < chance(q) < 1",
    holds="chance(p) <= (kl(p, q) + 1)/log(1/chance(q))",
    proof=["pacman.lemma-4.1-step-coarsen", "pacman.lemma-4.1-step-two-points"],
    effort=0.12,
)
section.proved(
    "pacman.lemma-4.1-step-coarsen",
    says="Recording only whether the event happened does not increase the divergence.",
    for_=("K in [2, inf) integer", "p, q in simplex(K)", "k in 1..K - 1"),
    let=("inside(law) = sum(law[i] for i in 1..k)", "outside(law) = sum(law[i] for i in k + 1..K)"),
    holds="kl([inside(p), outside(p)], [inside(q), outside(q)]) <= kl(p, q)",
)
section.proved(
    "pacman.lemma-4.1-step-two-points",
    says="On two points the lemma holds with log 2 in place of 1, and therefore it always does.",
    for_=("p in [0, 1]", "q in (0, 1)"),
    holds="p*log(1/q) <= xlogy(p, p/q) + xlogy(1 - p, (1 - p)/(1 - q)) + log(2)",
)

section.define("pacman.information_bound(I, n, delta) = (I + 1)/(n*delta)", given=SAMPLE, keywords={"I": "info"})
section.theorem(
    "pacman.thm-4.2",
    at="(4.16)",
    says="A learner that keeps little information about its sample has a small gap.",
    over=PROBLEMS,
    for_=DELTA,
    holds="prob(gap > pacman.information_bound(info, n, delta)) <= delta",
    proof=[f"pacman.thm-4.2-step-{step}" for step in ("change-of-measure", "markov", "average")],
    expect="proved",
)
section.proved(
    "pacman.thm-4.2-step-change-of-measure",
    at="(4.17)",
    says="Lemma 4.1 for each h, between the law of the sample given h and its own law.",
    over=PROBLEMS,
    for_="eps > 0",
    given="fresh_mean(gap > eps) > 0",
    holds="mean_given_h(gap > eps) <= (kl(sample_given_h, sample_law) + 1)/log(1/fresh_mean(gap > eps))",
    have="kl(sample_given_h, sample_law) >= 0",
    proof="pacman.lemma-4.1",
)
section.proved(
    "pacman.thm-4.2-step-markov",
    at="(4.18)",
    says="For a fixed h, a large gap is exponentially rare.",
    over=PROBLEMS,
    for_="eps > 0",
    holds="fresh_mean(gap > eps) <= exp(-n*eps)",
    proof="pacman.eq-4.2-unit-mean",
)
section.proved(
    "pacman.thm-4.2-step-average",
    at="(4.19)",
    says="The two together, averaged over h.",
    over=PROBLEMS,
    for_="eps > 0",
    holds="prob(gap > eps) <= (info + 1)/(n*eps)",
    using="pacman.thm-4.2-step-markov",
)

_LEVEL = "pacman.information_error_bound(info, n, delta)"
section.theorem(
    "pacman.eq-4.20",
    says="Theorem 2.1, on one side, with the information of the soft hypothesis.",
    over=PROBLEMS,
    for_=DELTA,
    holds="prob(error - train_error > pacman.information_error_bound(info, n, delta)) <= delta",
    have=["info >= 0", f"prob(error - train_error > {_LEVEL}) <= prob(abs(error - train_error) > {_LEVEL})"],
    using="pacman.thm-2.1",
    proof="pacman.thm-2.1",
    expect="proved",
)

section.theorem(
    "pacman.lemma-4.2",
    at="(4.21)",
    says="The mean gap is at most the information per draw.",
    over=PROBLEMS,
    holds="mean(gap) <= info/n",
    proof="pacman.lemma-4.2-step-identity",
    expect="proved",
)
section.proved(
    "pacman.lemma-4.2-step-identity",
    at="(4.22)",
    says="Given h, the mean of n gap is a difference of two divergences.",
    over=PROBLEMS,
    holds="n*mean_given_h(gap) == kl(sample_given_h, sample_law) - kl(sample_given_h, tilted)",
    proof="pacman.eq-4.3",
)
section.fact(
    "pacman.lemma-4.2-one-sided",
    says="The paper claims no lower bound, and -info/n is none: a fixed hypothesis has a negative mean gap.",
    problem=coin("1/2", "3/4"),
    holds="mean(gap) < -info/n",
)

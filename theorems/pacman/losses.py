"""Section 3: the training loss, the two risks, and what a bound on the gap says about them."""

from lemmata.theorems.pacman.paper import DELTA, cite
from lemmata.theorems.pacman.witnesses import coin
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

_IS_A_BOUND = "prob(gap > eps) <= delta"
_FINITE_CLASS = "eps = pacman.finite_class_bound(size, n, delta)"

section.fact(
    "pacman.eq-3.3",
    says="Cross-entropy is conditional entropy plus a mean divergence, so it is least at the true conditional law.",
    over=PROBLEMS,
    let=(
        "mass = first_marginal(joint)",
        "excess = sum(mass[x]*kl(joint[x]/mass[x], hypothesis[x]) for x in 1..inputs if mass[x] > 0)",
    ),
    holds="test_ce == conditional_entropy(joint) + excess >= conditional_entropy(joint)",
)

section.proved(
    "pacman.eq-3.6",
    says="The risk is the probability that a label drawn from h is wrong.",
    over=PROBLEMS,
    holds="sum(joint[x, y]*sum(cases([z for z in 1..labels] != y, hypothesis[x], 0))"
    " for x in 1..inputs for y in 1..labels) == risk",
)
section.proved(
    "pacman.eq-3.6-bayes",
    says="Neither risk goes below the Bayes risk.",
    over=PROBLEMS,
    holds="min(risk, error) >= 1 - sum(max(joint[x]) for x in 1..inputs)",
)

section.proved(
    "pacman.eq-3.8",
    says="A bound s on -log(1 - R) gives R <= 1 - exp(-s) <= s. Here s is the training loss plus any real number.",
    for_=("R in [0, 1)", "s in reals"),
    given="-log(1 - R) <= s",
    holds="R <= 1 - exp(-s) <= s",
    proof=["pacman.eq-3.8-increasing", "pacman.app-A.3-step-tangent"],
)
section.proved(
    "pacman.eq-3.8-increasing",
    says="-log(1 - R) increases with R.",
    for_=("R in [0, 1)", "larger in (R, 1)"),
    holds="-log(1 - R) < -log(1 - larger)",
)
section.proved(
    "pacman.eq-3.8-converse",
    says="R <= 1 - exp(-s) gives back the bound on -log(1 - R).",
    for_=("R in [0, 1)", "s in reals"),
    given="R <= 1 - exp(-s)",
    holds="-log(1 - R) <= s",
)

section.define("pacman.risk_bound(CE_S, eps) = 1 - exp(-CE_S) + exp(-CE_S)*eps", keywords={"CE_S": "train_ce"})
section.theorem(
    "pacman.lemma-3.1",
    at="(3.10) and (3.11)",
    says="A bound on the gap yields a bound on the risk, at the same confidence.",
    over=PROBLEMS,
    for_=("eps in reals", DELTA),
    given=_IS_A_BOUND,
    holds="prob(risk > pacman.risk_bound(train_ce, eps)) <= delta",
    proof="pacman.app-A.3",
    note="The proof is an inclusion of events, so it also covers an eps that depends on S and h.",
    expect="proved",
)

section.refuted(
    "pacman.eq-3.12",
    says="With probability 1 - delta, the hard risk is below the soft one, which is below training loss plus bound.",
    over=PROBLEMS,
    for_=DELTA,
    let=_FINITE_CLASS,
    holds="prob(error <= risk <= train_ce + eps) >= 1 - delta",
    finding="assumption",
    witness={"delta": "1/2", "problem": coin("0", "3/5")},
    note="The authors declare error <= risk as an assumption, and Theorem A.1 says when it holds. "
    "The bound here is that of Example 4.1.",
)
section.refuted(
    "pacman.eq-3.12-end-to-end",
    says="With probability 1 - delta, the hard risk is below training loss plus bound.",
    over=PROBLEMS,
    for_=DELTA,
    let=_FINITE_CLASS,
    holds="prob(error > train_ce + eps) <= delta",
    finding="assumption",
    witness={"delta": "1/2", "problem": coin("0", "51/100", n=3)},
    note="Without the assumption error <= risk, the conclusion fails as well as the step.",
)
section.proved(
    "pacman.eq-3.12-soft",
    says="The half about the soft risk needs no assumption.",
    over=PROBLEMS,
    for_=("eps in reals", DELTA),
    given=_IS_A_BOUND,
    holds="prob(risk > train_ce + eps) <= delta",
    proof="pacman.eq-3.8",
)
section.theorem(
    "pacman.eq-3.12-repaired",
    says="The hard risk obeys twice the bound on the soft one.",
    over=PROBLEMS,
    for_=("eps in reals", DELTA),
    given=_IS_A_BOUND,
    holds="prob(error > 2*(train_ce + eps)) <= delta",
    proof=["pacman.eq-3.12-soft", "pacman.thm-A.1"],
    effort=0.12,
)

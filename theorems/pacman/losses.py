"""Section 3: the training loss, the two risks, and what a bound on the gap says about them."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, refuted, theorem
from lemmata.theorems.pacman.notation import DELTA, PROBLEMS
from lemmata.theorems.pacman.witnesses import coin

_IS_A_BOUND = "prob(gap > eps) <= delta"
_FINITE_CLASS = "eps = pacman.finite_class_bound(size, n, delta)"


def claims() -> list[Claim]:
    return [
        fact(
            "pacman.eq-3.3",
            "Cross-entropy is conditional entropy plus a mean divergence, so it is least at the true conditional law.",
            "test_ce == conditional_entropy(joint) + excess >= conditional_entropy(joint)",
            let=[
                "mass = first_marginal(joint)",
                "excess = sum(mass[x]*kl(joint[x]/mass[x], hypothesis[x]) for x in 1..inputs if mass[x] > 0)",
            ],
            over=PROBLEMS,
        ),
        fact(
            "pacman.eq-3.6",
            "The risk is the probability that a label drawn from h is wrong.",
            "sum(joint[x, y]*sum(cases([z for z in 1..labels] != y, hypothesis[x], 0))"
            " for x in 1..inputs for y in 1..labels) == risk",
            over=PROBLEMS,
        ),
        fact(
            "pacman.eq-3.6-bayes",
            "Neither risk goes below the Bayes risk.",
            "min(risk, error) >= 1 - sum(max(joint[x]) for x in 1..inputs)",
            over=PROBLEMS,
        ),
        fact(
            "pacman.eq-3.8",
            "A bound s on -log(1 - R) gives R <= 1 - exp(-s) <= s. Here s is the training loss plus any real number.",
            "R <= 1 - exp(-s) <= s",
            "R in [0, 1)",
            "s in reals",
            given="-log(1 - R) <= s",
            proof=["pacman.eq-3.8-increasing", "pacman.app-A.3-step-tangent"],
            expect="proved",
        ),
        fact(
            "pacman.eq-3.8-increasing",
            "-log(1 - R) increases with R.",
            "-log(1 - R) < -log(1 - larger)",
            "R in [0, 1)",
            "larger in (R, 1)",
            expect="proved",
        ),
        fact(
            "pacman.eq-3.8-converse",
            "R <= 1 - exp(-s) gives back the bound on -log(1 - R).",
            "-log(1 - R) <= s",
            "R in [0, 1)",
            "s in reals",
            given="R <= 1 - exp(-s)",
            expect="proved",
        ),
        theorem(
            "pacman.lemma-3.1",
            "A bound on the gap yields a bound on the risk, at the same confidence.",
            "prob(risk > pacman.risk_bound(train_ce, eps)) <= delta",
            "eps in reals",
            DELTA,
            given=_IS_A_BOUND,
            over=PROBLEMS,
            at="(3.10) and (3.11)",
            proof="pacman.app-A.3",
            note="The proof is an inclusion of events, so it also covers an eps that depends on S and h.",
        ),
        refuted(
            "pacman.eq-3.12",
            "With probability 1 - delta, the hard risk is below the soft one, which is below training loss plus bound.",
            "prob(error <= risk <= train_ce + eps) >= 1 - delta",
            DELTA,
            let=_FINITE_CLASS,
            over=PROBLEMS,
            finding="assumption",
            witness={"delta": "1/2", "problem": coin("0", "3/5")},
            note="The authors declare error <= risk as an assumption, and Theorem A.1 says when it holds. "
            "The bound here is that of Example 4.1.",
        ),
        refuted(
            "pacman.eq-3.12-end-to-end",
            "With probability 1 - delta, the hard risk is below training loss plus bound.",
            "prob(error > train_ce + eps) <= delta",
            DELTA,
            let=_FINITE_CLASS,
            over=PROBLEMS,
            finding="assumption",
            witness={"delta": "1/2", "problem": coin("0", "51/100", n=3)},
            note="Without the assumption error <= risk, the conclusion fails as well as the step.",
        ),
        fact(
            "pacman.eq-3.12-soft",
            "The half about the soft risk needs no assumption.",
            "prob(risk > train_ce + eps) <= delta",
            "eps in reals",
            DELTA,
            given=_IS_A_BOUND,
            over=PROBLEMS,
            proof="pacman.eq-3.8",
        ),
        theorem(
            "pacman.eq-3.12-repaired",
            "The hard risk obeys twice the bound on the soft one.",
            "prob(error > 2*(train_ce + eps)) <= delta",
            "eps in reals",
            DELTA,
            given=_IS_A_BOUND,
            over=PROBLEMS,
            proof=["pacman.eq-3.12-soft", "pacman.thm-A.1"],
            effort=0.12,
        ),
    ]

"""Section 4.1: the bound in Rényi divergences, its two corollaries, and how they compare."""

from lemmata.theorems.pacman.paper import DELTA, SAMPLE, cite
from lemmata.theorems.pacman.witnesses import coin, noiseless
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

# D_α(q(S|h) ‖ p(S|h)), which depends on h, and D_β(p(h|S) ‖ p(h)), which depends on S.
D_A = "D_a = pacman.renyi(a, tilted, sample_given_h)"
D_B = "D_b = pacman.renyi(b, posterior, marginal)"
section.define(
    "pacman.renyi_bound(D_a, D_b, a, b, n, delta) = ((a - 1)/a*D_a + D_b + (1/a + 1/(b - 1))*log(2/delta))/n",
    given=f"{SAMPLE}, a > 0, b > 1",
    keywords={"D_a": "sample_divergence", "D_b": "posterior_divergence"},
)
section.theorem(
    "pacman.thm-4.1",
    at="(4.5)",
    says="Two divergences bound the gap: D_a between laws of the sample, and D_b between laws of the hypothesis.",
    over=PROBLEMS,
    for_=("a > 0", "b > 1", DELTA),
    let=(D_A, D_B),
    given="a != 1",
    holds="prob(gap > pacman.renyi_bound(D_a, D_b, a, b, n, delta)) <= delta",
    proof=["pacman.app-A.4", "pacman.app-A.4-step-sample-moment", "pacman.app-A.4-step-posterior-moment"],
    note="D_a is as printed. For a > 1 the standard divergence is infinite once some sample never yields h.",
    expect="proved",
)

section.fact(
    "pacman.eq-4.6",
    says="Pinsker's inequality of order a <= 1, for the two laws of the sample.",
    over=PROBLEMS,
    for_="a in (0, 1]",
    let=D_A,
    holds="a/2*pacman.variation(tilted, sample_given_h)^2 <= D_a",
    effort=0.12,
)

# H(h) and CS(S) of (4.8).
HL = "Hl = hellinger2(tilted, sample_given_h)"
CS = "CS = chi2(posterior, marginal)"
# Each is a moment of one factor of exp(n gap): of q(S|h)/p(S|h), and of p(h|S)/p(h).
_RATIO = "(exp(n*gap)*marginal[drawn]/posterior[drawn])"
HL_AS_MOMENT = f"1 - Hl/2 == mean_given_h(sqrt{_RATIO})"
CS_AS_MOMENT = "1 + CS == posterior_mean(posterior[drawn]/marginal[drawn])"
section.define(
    "pacman.hellinger_bound(Hl, CS, n, delta) = (2*log(1 - Hl/2) + log(1 + CS) + 3*log(2/delta))/n",
    given=SAMPLE,
    keywords={"Hl": "hellinger2", "CS": "chi2"},
)
section.theorem(
    "pacman.cor-4.1",
    at="(4.7) and (4.8)",
    says="The gap is bounded by a Hellinger term, which is never positive, and a chi-square term.",
    over=PROBLEMS,
    for_=DELTA,
    let=(HL, CS),
    holds="prob(gap > pacman.hellinger_bound(Hl, CS, n, delta)) <= delta",
    have=[HL_AS_MOMENT, CS_AS_MOMENT],
    proof=["pacman.thm-4.1", "pacman.eq-A.32", "pacman.eq-A.33", "pacman.cor-4.1-step-orders"],
    expect="proved",
)
section.proved(
    "pacman.cor-4.1-step-orders",
    says="This is the bound of Theorem 4.1 at a = 1/2 and b = 2.",
    for_=("Hl in [0, 2)", "CS >= 0", "n >= 1", DELTA),
    holds="pacman.renyi_bound(-2*log(1 - Hl/2), log(1 + CS), 1/2, 2, n, delta)"
    " == pacman.hellinger_bound(Hl, CS, n, delta)",
)

section.define(
    "pacman.prior_bound(D_b, b, n, delta) = (D_b + (1 + b/(b - 1))*log(2/delta))/n",
    given=f"{SAMPLE}, b > 1",
    keywords={"D_b": "divergence"},
)
section.refuted(
    "pacman.cor-4.2",
    at="(4.9)",
    says="The gap is bounded by the divergence of the posterior from any prior r.",
    over=PROBLEMS,
    for_=("r in simplex(size)", "b > 1", DELTA),
    holds="prob(gap > pacman.prior_bound(pacman.renyi(b, posterior, r), b, n, delta)) <= delta",
    finding="convention",
    witness={
        "r": ["1", "0"],
        "b": "2",
        "delta": "1/2",
        "problem": noiseless("3/4", "1/4", learner_picks=("1/100", "99/100")),
    },
    note="It fails only under Definition 1.2 to the letter, for a prior that misses part of the posterior.",
)
section.theorem(
    "pacman.cor-4.2-repaired",
    says="With the standard divergence, the bound holds for every prior.",
    over=PROBLEMS,
    for_=("r in simplex(size)", "b > 1", DELTA),
    holds="prob(gap > pacman.prior_bound(renyi(b, posterior, r), b, n, delta)) <= delta",
    proof=["pacman.thm-2.3", "pacman.eq-4.2-unit-mean"],
    expect="proved",
)

section.define(
    "pacman.chi2_bound(CS, n, delta) = (log(1 + CS) + 3*log(2/delta))/n",
    given=SAMPLE,
    keywords={"CS": "chi2"},
)
section.theorem(
    "pacman.cor-4.2-chi2",
    at="(4.10)",
    says="The case b = 2, with the law of h as the prior.",
    over=PROBLEMS,
    for_=DELTA,
    let=CS,
    holds="prob(gap > pacman.chi2_bound(CS, n, delta)) <= delta",
    have=CS_AS_MOMENT,
    proof=["pacman.cor-4.2-repaired", "pacman.eq-A.33"],
    expect="proved",
)

_BY_THEOREM = "by_theorem = pacman.renyi_bound(D_a, D_b, a, b, n, delta)"
_BY_COROLLARY = "by_corollary = pacman.prior_bound(D_b, b, n, delta)"
section.refuted(
    "pacman.text-4.1-tighter",
    says="For a < 1, Theorem 4.1 is at least as tight as Corollary 4.2 with the law of h as the prior.",
    over=PROBLEMS,
    for_=("a in (0, 1)", "b > 1", DELTA),
    let=(D_A, D_B, _BY_THEOREM, _BY_COROLLARY),
    holds="by_theorem <= by_corollary",
    finding="error",
    witness={"a": "1/4", "b": "2", "delta": "1/2", "problem": coin("1/2", "3/4")},
    note="It holds from a = 1/2 on, which includes the case that the authors point to.",
)
section.refuted(
    "pacman.text-4.1-tighter-any-prior",
    says="At a = 1/2, Theorem 4.1 is at least as tight as Corollary 4.2 with any prior.",
    over=PROBLEMS,
    for_=("r in open simplex(size)", "b > 1", DELTA),
    let=("a = 1/2", D_A, D_B, _BY_THEOREM),
    holds="by_theorem <= pacman.prior_bound(renyi(b, posterior, r), b, n, delta)",
    finding="convention",
    witness={"r": ["1/2", "1/2"], "b": "2", "delta": "1/2", "problem": coin("1/100", "3/4", "1/4")},
    note="The paper does not say which prior it compares with. This is the wider reading.",
)
section.proved(
    "pacman.text-4.1-tighter-repaired",
    says="For 1/2 <= a < 1, and the law of h as the prior, Theorem 4.1 is at least as tight.",
    over=PROBLEMS,
    for_=("a in [1/2, 1)", "b > 1", DELTA),
    let=(D_A, D_B, _BY_THEOREM, _BY_COROLLARY),
    holds="by_theorem <= by_corollary",
    have=[f"mean_given_h{_RATIO} <= 1", f"mean_given_h({_RATIO}^a) <= 1 + a*(mean_given_h{_RATIO} - 1)", "D_a >= 0"],
    proof=["pacman.text-4.1-tighter-step-difference", "pacman.def-1.2-repaired"],
)
section.proved(
    "pacman.text-4.1-tighter-step-difference",
    says="The difference of the two bounds.",
    for_=("D_a, D_b >= 0", "a in (0, 1)", "b > 1", "n >= 1", DELTA),
    let=(_BY_THEOREM, _BY_COROLLARY),
    holds="n*(by_theorem - by_corollary) == (1/a - 2)*log(2/delta) - (1 - a)/a*D_a",
)

"""Section 1: divergences and informations. Three of the printed definitions are not the standard ones."""

from lemmata.theorems.pacman.paper import cite
from lemmata.theorems.pacman.witnesses import coin
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

_LAWS = "is_distribution(p), is_distribution(q)"

section.stated("pacman.def-1.1", stated="definition", says="KL(p||q) = sum p log(p/q), which is kl(p, q).")

section.define(
    "pacman.renyi(a, p, q) = cases(a == 1, kl(p, q), log(sum(cases(q > 0, q*(p/q)^a, 0)))/(a - 1))",
    given=f"{_LAWS}, a > 0",
)
section.stated(
    "pacman.def-1.2",
    stated="definition",
    says="D_a(p||q) = log(E_q (p/q)^a)/(a - 1), and KL at a = 1. This is pacman.renyi(a, p, q).",
    note="A mean under q misses the mass that p has where q = 0. For a > 1, renyi(a, p, q) is then infinite.",
)
section.refuted(
    "pacman.def-1.2-nonnegative",
    says="The divergence in Theorem 4.1 is never negative, as the discussion of that theorem takes for granted.",
    over=PROBLEMS,
    for_="a > 0",
    holds="pacman.renyi(a, tilted, sample_given_h) >= 0",
    finding="convention",
    witness={"a": "2", "problem": coin("1/2", "3/4", "1/4")},
    note="True of the standard divergence, and for a <= 1, the case that the authors go on to discuss.",
)
section.fact(
    "pacman.def-1.2-repaired",
    says="If a <= 1, or q covers the support of p, the printed divergence is the standard one and is not negative.",
    for_=("a > 0", "p, q in simplex"),
    given="a <= 1 or all(cases(q > 0, 0, p) == 0)",
    holds="pacman.renyi(a, p, q) == renyi(a, p, q) >= 0",
)

section.stated("pacman.def-1.3", stated="definition", says="chi2(p||q) = sum p (p - q)/q.")
section.proved(
    "pacman.def-1.3-forms",
    says="The printed chi-square divergence is the usual one.",
    for_=("p in simplex(K)", "q in open simplex(K)"),
    holds="sum(p*(p - q)/q) == sum(p^2/q) - 1 == chi2(p, q)",
)

section.stated("pacman.def-1.4", stated="definition", says="Hel2(p, q) = 2 (1 - sum sqrt(p q)), with no factor 1/2.")
section.proved(
    "pacman.def-1.4-forms",
    says="It is the squared distance between the square roots, and at most 2.",
    for_="p, q in simplex",
    holds="2*(1 - sum(sqrt(p*q))) == hellinger2(p, q) <= 2",
)

section.define("pacman.variation(p, q) = sum(cases(p > 0, abs(p - q), 0))", given=_LAWS)
section.stated(
    "pacman.def-1.5",
    stated="definition",
    says="V(p, q) is the sum of |p - q| over the support of p. This is pacman.variation(p, q).",
)
section.refuted(
    "pacman.def-1.5-distance",
    says="V is the L1 distance.",
    for_="p, q in simplex",
    holds="pacman.variation(p, q) == 2*tv(p, q)",
    finding="convention",
    witness={"p": ["1", "0"], "q": ["1/2", "1/2"]},
    note="Harmless in (4.6), where the first law has full support.",
)
section.proved(
    "pacman.def-1.5-repaired",
    says="V is the L1 distance when p covers the support of q.",
    for_="p, q in simplex",
    given="all(cases(p > 0, 0, q) == 0)",
    holds="pacman.variation(p, q) == 2*tv(p, q)",
)

section.stated(
    "pacman.def-1.6",
    stated="definition",
    says="I(x; y) = E_x KL(p(y|x)||p(y)), which is mutual_information(P). I(S; h) is info.",
)

section.stated(
    "pacman.def-1.7",
    stated="definition",
    says="I_a(x; y) = inf_r E_x D_a(p(y|x)||r), which is augustin_information(a, P).",
    note="The paper names it after Sibson, but it is the information of Augustin and Csiszár. "
    "Theorem 2.2 needs Sibson's, and (4.13) to (4.15) need this one.",
)
section.refuted(
    "pacman.def-1.7-sibson",
    says="The information defined here is Sibson's.",
    for_=("a > 1", "P in simplex(A, B)"),
    holds="augustin_information(a, P) == sibson_information(a, P)",
    finding="error",
    witness={"a": "2", "A": "2", "B": "2", "P": [["1/10", "0"], ["0", "9/10"]]},
)
section.fact(
    "pacman.def-1.7-repaired",
    says="Sibson's information is the least divergence of the joint law from p(x) r(y), reached at r = best.",
    for_=("a > 1", "p in open simplex(A)", "W in simplex(B)^A", "r in simplex(B)"),
    let=(
        "P = joint_law(p, W)",
        "from_product(s) = renyi(a, P, product_law(p, s))",
        "best = sum(p[x]*W[x]^a for x in 1..A)^(1/a)",
    ),
    holds="sibson_information(a, P) == from_product(best/sum(best)) <= from_product(r)",
)
section.fact(
    "pacman.def-1.7-below-sibson",
    says="For a > 1 the printed information is the smaller of the two.",
    for_=("a > 1", "p in open simplex(A)", "W in simplex(B)^A"),
    let="P = joint_law(p, W)",
    holds="augustin_information(a, P) <= sibson_information(a, P)",
)

section.stated(
    "pacman.def-1.8",
    stated="definition",
    says="H(y|x) = -sum P(x, y) log P(y|x), which is conditional_entropy(P).",
)

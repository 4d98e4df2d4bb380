"""Section 1: divergences and informations. Three of the printed definitions are not the standard ones."""

from lemmata.theorems.claim import Claim
from lemmata.theorems.pacman.entries import fact, refuted, stated
from lemmata.theorems.pacman.notation import PROBLEMS
from lemmata.theorems.pacman.witnesses import coin


def claims() -> list[Claim]:
    return [
        stated("pacman.def-1.1", "definition", "KL(p||q) = sum p log(p/q), which is kl(p, q)."),
        stated(
            "pacman.def-1.2",
            "definition",
            "D_a(p||q) = log(E_q (p/q)^a)/(a - 1), and KL at a = 1. This is pacman.renyi(a, p, q).",
            note="A mean under q misses the mass that p has where q = 0. For a > 1, renyi(a, p, q) is then infinite.",
        ),
        refuted(
            "pacman.def-1.2-nonnegative",
            "The divergence in Theorem 4.1 is never negative, as the discussion of that theorem takes for granted.",
            "pacman.renyi(a, tilted, sample_given_h) >= 0",
            "a > 0",
            over=PROBLEMS,
            finding="convention",
            witness={"a": "2", "problem": coin("1/2", "3/4", "1/4")},
            note="True of the standard divergence, and for a <= 1, the case that the authors go on to discuss.",
        ),
        fact(
            "pacman.def-1.2-repaired",
            "If a <= 1, or q covers the support of p, the printed divergence is the standard one and is not negative.",
            "pacman.renyi(a, p, q) == renyi(a, p, q) >= 0",
            "a > 0",
            "p, q in simplex",
            given="a <= 1 or all(cases(q > 0, 0, p) == 0)",
        ),
        stated("pacman.def-1.3", "definition", "chi2(p||q) = sum p (p - q)/q."),
        fact(
            "pacman.def-1.3-forms",
            "The printed chi-square divergence is the usual one.",
            "sum(p*(p - q)/q) == sum(p^2/q) - 1 == chi2(p, q)",
            "p in simplex(K)",
            "q in open simplex(K)",
            expect="proved",
        ),
        stated("pacman.def-1.4", "definition", "Hel2(p, q) = 2 (1 - sum sqrt(p q)), with no factor 1/2."),
        fact(
            "pacman.def-1.4-forms",
            "It is the squared distance between the square roots, and at most 2.",
            "2*(1 - sum(sqrt(p*q))) == hellinger2(p, q) <= 2",
            "p, q in simplex",
            expect="proved",
        ),
        stated(
            "pacman.def-1.5",
            "definition",
            "V(p, q) is the sum of |p - q| over the support of p. This is pacman.variation(p, q).",
        ),
        refuted(
            "pacman.def-1.5-distance",
            "V is the L1 distance.",
            "pacman.variation(p, q) == 2*tv(p, q)",
            "p, q in simplex",
            finding="convention",
            witness={"p": ["1", "0"], "q": ["1/2", "1/2"]},
            note="Harmless in (4.6), where the first law has full support.",
        ),
        fact(
            "pacman.def-1.5-repaired",
            "V is the L1 distance when p covers the support of q.",
            "pacman.variation(p, q) == 2*tv(p, q)",
            "p, q in simplex",
            given="all(cases(p > 0, 0, q) == 0)",
            expect="proved",
        ),
        stated(
            "pacman.def-1.6",
            "definition",
            "I(x; y) = E_x KL(p(y|x)||p(y)), which is mutual_information(P). I(S; h) is info.",
        ),
        stated(
            "pacman.def-1.7",
            "definition",
            "I_a(x; y) = inf_r E_x D_a(p(y|x)||r), which is augustin_information(a, P).",
            note="The paper names it after Sibson, but it is the information of Augustin and Csiszár. "
            "Theorem 2.2 needs Sibson's, and (4.13) to (4.15) need this one.",
        ),
        refuted(
            "pacman.def-1.7-sibson",
            "The information defined here is Sibson's.",
            "augustin_information(a, P) == sibson_information(a, P)",
            "a > 1",
            "P in simplex(A, B)",
            finding="error",
            witness={"a": "2", "A": "2", "B": "2", "P": [["1/10", "0"], ["0", "9/10"]]},
        ),
        fact(
            "pacman.def-1.7-repaired",
            "Sibson's information is the least divergence of the joint law from p(x) r(y), reached at r = best.",
            "sibson_information(a, P) == from_product(best/sum(best)) <= from_product(r)",
            "a > 1",
            "p in open simplex(A)",
            "W in simplex(B)^A",
            "r in simplex(B)",
            let=[
                "P = joint_law(p, W)",
                "from_product(s) = renyi(a, P, product_law(p, s))",
                "best = sum(p[x]*W[x]^a for x in 1..A)^(1/a)",
            ],
        ),
        fact(
            "pacman.def-1.7-below-sibson",
            "For a > 1 the printed information is the smaller of the two.",
            "augustin_information(a, P) <= sibson_information(a, P)",
            "a > 1",
            "p in open simplex(A)",
            "W in simplex(B)^A",
            let="P = joint_law(p, W)",
        ),
        stated("pacman.def-1.8", "definition", "H(y|x) = -sum P(x, y) log P(y|x), which is conditional_entropy(P)."),
    ]

"""The main results as the paper has them: for any input space, any class of hypotheses and any learner.

E draws the sample S and, independently, a hypothesis h from any reference law. The learner is its density L with
respect to that pair of draws, so E(L*x) is a mean over what it learns. A[i] is h(y_i|x_i). A real number can stand for
a sample or a hypothesis from any standard Borel space.
"""

from typing import Any

from lemmata.theorems.pacman.paper import DELTA, cite
from lemmata.theorems.sections import Section

section = Section(cite)

_DRAWS = ("random h in reals", "random A in (0, 1]^n")
_LEARNER = (*_DRAWS, "random L >= 0")
_INDEPENDENT, _DENSITY = "iid(A | h)", "E(L) == 1"
_GAP = "gap = sum(log(A))/n - log(E(A[1] | h))"
_INFO = "info = E(cases(L > 0, L*log(L/E(L | h)), 0))"

section.proved(
    "pacman.lemma-3.1-general",
    at="(3.10) and (3.11)",
    says="For any law of the risk and the training loss, a bound on the gap yields one on the risk.",
    for_=("random risk in [0, 1)", "random train_ce >= 0", "random eps in reals", DELTA),
    given="P(-log(1 - risk) - train_ce > eps) <= delta",
    holds="P(risk > pacman.risk_bound(train_ce, eps)) <= delta",
    note="The bound eps may depend on the sample and the hypothesis.",
)

_RENYI: dict[str, Any] = {
    "for_": ("random h, S in reals", "random T > 0", "random L >= 0", "a > 0", "b > 1", DELTA),
    "given": "E(L | S) == 1",
    "let": (
        "M = E(L | h)",
        "M1 = E(cases(L > 0, L/M*(T*M/L)^a, 0) | h)",
        "M2 = E(cases(L > 0, L*(L/M)^(b - 1), 0) | S)",
        "level(d) = log(M1)/a + log(M2)/(b - 1) + (1/a + 1/(b - 1))*log(1/d)",
    ),
    "note": "T is exp(n gap), log(M1) is (a - 1) D_a, and log(M2) is (b - 1) D_b. Any positive T will do.",
}
section.proved(
    "pacman.thm-4.1-general",
    at="(4.5)",
    says="Theorem 4.1 for any learner that has a density.",
    holds="E(L*indicator(L > 0 and log(T) > level(delta/2))) <= delta",
    **_RENYI,
)
section.proved(
    "extra.thm-4.1-sharp-general",
    says="The same with log(1/delta) for log(2/delta).",
    holds="E(L*indicator(L > 0 and log(T) > level(delta))) <= delta",
    **_RENYI,
)

section.proved(
    "pacman.cor-4.1-general",
    at="(4.7) and (4.8)",
    says="Corollary 4.1 for any learner that has a density.",
    for_=("random h, S in reals", "random T > 0", "random L >= 0", DELTA),
    given="E(L | S) == 1",
    let=("M = E(L | h)", "B = E(cases(L > 0, L/M*sqrt(T*M/L), 0) | h)", "C = E(cases(L > 0, L*(L/M), 0) | S)"),
    holds="E(L*indicator(L > 0 and log(T) > 2*log(B) + log(C) + 3*log(2/delta))) <= delta",
    note="T is exp(n gap), B is 1 minus half the squared Hellinger distance, and C is 1 plus chi-square.",
)

section.proved(
    "pacman.thm-4.2-general",
    at="(4.16)",
    says="Theorem 4.2 for any input space and any learner of finite information.",
    for_=(*_LEARNER, DELTA),
    given=(_INDEPENDENT, _DENSITY),
    let=(_GAP, _INFO),
    holds="E(L*indicator(gap > (info + 1)/(n*delta))) <= delta",
)
section.proved(
    "extra.thm-4.2-sharp-general",
    says="The same with log 2 in place of 1.",
    for_=(*_LEARNER, DELTA),
    given=(_INDEPENDENT, _DENSITY),
    let=(_GAP, _INFO),
    holds="E(L*indicator(gap > (info + log(2))/(n*delta))) <= delta",
)
section.proved(
    "pacman.lemma-4.2-general",
    at="(4.21)",
    says="Lemma 4.2 for any input space and any learner of finite information.",
    for_=_LEARNER,
    given=(_INDEPENDENT, _DENSITY),
    let=(_GAP, _INFO),
    holds="E(L*gap) <= info/n",
)

section.proved(
    "pacman.thm-4.3-general",
    at="(4.23) and (4.24)",
    says="Theorem 4.3 for any law of the gap.",
    for_=("random gap in reals", "t > 0", DELTA),
    holds="P(gap > pacman.chernoff_bound(E(exp(t*gap)), t, delta)) <= delta",
)
section.proved(
    "pacman.ex-4.1-general",
    at="(4.30)",
    says="Example 4.1 for any input space. With a uniform h, the density of any learner is at most the class's size.",
    for_=("size >= 1", *_DRAWS, "random L in [0, size]", DELTA),
    given=_INDEPENDENT,
    let=_GAP,
    holds="E(L*indicator(gap > log(size/delta)/n)) <= delta",
)
_RATE = "lam = sqrt(2*log(1/delta))/sigma"
_SUB_GAUSSIAN = "E(L*exp(lam*n*gap)) <= exp(lam*n*E(L*gap) + lam^2*sigma^2/2)"
_LEVEL = "(info + sigma*sqrt(2*log(1/delta)))/n"
section.proved(
    "pacman.ex-4.2-general-step-tail",
    says="Chernoff's bound under a density, for a sub-Gaussian gap whose mean is at most info/n.",
    for_=("random L >= 0", "random gap in reals", "info in reals", "n >= 1", "sigma > 0", DELTA),
    let=_RATE,
    given=(_DENSITY, "E(L*gap) <= info/n", _SUB_GAUSSIAN),
    holds=f"E(L*indicator(gap > {_LEVEL})) <= delta",
    have=f"E(L*indicator(gap > {_LEVEL})) <= exp(-lam*n*{_LEVEL})*E(L*exp(lam*n*gap))",
)
section.proved(
    "pacman.ex-4.2-general",
    at="(4.31) to (4.36)",
    says="Example 4.2 for any input space and any learner of finite information.",
    for_=(*_LEARNER, "sigma > 0", DELTA),
    let=(_GAP, _INFO, _RATE),
    given=(_INDEPENDENT, _DENSITY, _SUB_GAUSSIAN),
    holds=f"E(L*indicator(gap > {_LEVEL})) <= delta",
    proof=("pacman.lemma-4.2-general", "pacman.ex-4.2-general-step-tail"),
    using=["pacman.lemma-4.2-general", "pacman.ex-4.2-general-step-tail with gap = gap, info = info"],
)

section.proved(
    "pacman.thm-A.1-general",
    at="(A.1) and (A.2)",
    says="Theorem A.1 for any input space. q is the hypothesis at a random input, and y is that input's label.",
    for_=("random q in simplex(K)", "random y in 1..K"),
    let=("error = P(y != argmax(q))", "risk = 1 - E(q[y])"),
    holds="error/2 <= risk <= 1 - E(max(q)) + error",
)

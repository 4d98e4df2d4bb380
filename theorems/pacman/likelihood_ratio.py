"""The opening of Section 4: n times the gap is the logarithm of a likelihood ratio."""

from lemmata.theorems.pacman.paper import cite
from lemmata.theorems.pacman.witnesses import noiseless
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

_Q = "q = hypothesis*joint/(1 - risk)"

section.proved(
    "pacman.eq-4.1",
    says="Conditioning on a right guess gives a law q, which has no mass outside the support of the data.",
    over=PROBLEMS,
    let=_Q,
    holds="sum(q) == 1 and sum(cases(joint > 0, 0, q)) == 0",
)

section.refuted(
    "pacman.text-4.1-uniform",
    says="q is the data law only if h is uniform at every input.",
    over=PROBLEMS,
    let=_Q,
    given="all(q == joint)",
    holds="all(hypothesis == 1/labels)",
    finding="error",
    witness={"problem": noiseless("3/4")},
    note="A side remark that nothing later uses. It is true when every pair (x, y) has positive probability.",
)
section.proved(
    "pacman.text-4.1-uniform-if",
    says="The other direction holds: the uniform h leaves the data law as it is.",
    for_="P in simplex(A, B)",
    let="h = 1/B",
    holds="h*P/sum(h*P) == P",
)
section.proved(
    "pacman.text-4.1-uniform-repaired",
    says="q is the data law just when h is constant on its support: the two sides vanish together.",
    over=PROBLEMS,
    let=_Q,
    holds="sum(abs(q - joint)) == test_mean(abs(hypothesis - accuracy))/accuracy",
)

# p(S) and q(S|h), at the sample that was drawn.
P_S = "p_S = train_product(joint)"
Q_S = "q_S = train_product(joint*hypothesis/accuracy)"
section.proved(
    "pacman.eq-4.2",
    says="n times the gap is the log-likelihood ratio of q to the data law at the sample.",
    over=PROBLEMS,
    let=(P_S, Q_S),
    holds="n*gap == sum(counts*log(hypothesis/(1 - risk))) == log(q_S/p_S)",
)
section.proved(
    "pacman.eq-4.2-unit-mean",
    says="So for a fixed h, exp(n gap) has mean 1.",
    over=PROBLEMS,
    holds="fresh_mean(exp(n*gap)) == 1",
    proof=["pacman.eq-4.1", "pacman.eq-4.2"],
)

P_S_GIVEN_H = "p_S_given_h = p_S*posterior[drawn]/fresh_mean(posterior[drawn])"
section.proved(
    "pacman.eq-4.3",
    says="The ratio splits at the law of the sample given h.",
    over=PROBLEMS,
    let=(P_S, Q_S, P_S_GIVEN_H),
    holds="n*gap == log(q_S/p_S_given_h) + log(p_S_given_h/p_S)",
    proof="pacman.eq-4.2",
)

section.proved(
    "pacman.eq-4.4",
    says="By Bayes' rule, the second term is the information density of S and h.",
    over=PROBLEMS,
    let=(P_S, Q_S, P_S_GIVEN_H),
    holds="n*gap == log(q_S/p_S_given_h) + log(posterior[drawn]/marginal[drawn])",
    proof="pacman.eq-4.3",
)

"""The paper's symbols that are not built in, as `let` lines, and the ranges that most statements share."""

from lemmata.theorems.claim import ALL_PROBLEMS

PROBLEMS = ALL_PROBLEMS
DELTA = "delta in (0, 1]"

# The three laws of the sample, at the sample that was drawn: p(S), q(S|h) and p(S|h).
P_S = "p_S = train_product(joint)"
Q_S = "q_S = train_product(joint*hypothesis/accuracy)"
P_S_GIVEN_H = "p_S_given_h = p_S*posterior[drawn]/fresh_mean(posterior[drawn])"

# The two divergences of Theorem 4.1. The first depends on h, the second on S.
D_A = "D_a = pacman.renyi(a, tilted, sample_given_h)"
D_B = "D_b = pacman.renyi(b, posterior, marginal)"

# Equation (4.8).
HL = "Hl = hellinger2(tilted, sample_given_h)"
CS = "CS = chi2(posterior, marginal)"

# Equation (4.23).
C_N = "C(t) = mean(exp(t*gap))"

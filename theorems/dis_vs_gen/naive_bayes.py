"""Theorem 4, on naive Bayes, and a form of it with every assumption and constant written out."""

from lemmata.theorems.dis_vs_gen.poster import CLASSES, WHOLE_K, cite
from lemmata.theorems.sections import Section

section = Section(cite)

section.stated(
    "disgen.thm-4",
    at="Theorem 4",
    stated="informal",
    says="With high probability, the 0-1 risk of naive Bayes exceeds its limit by at most "
    "K(K - 1)/2 (G(O(sqrt(log(n/delta0)/m))) + delta), so that O(log n) samples are enough.",
    note="The authors mark it as informal. The poster lists no assumptions and does not define G or delta.",
)

# e and tau, for m samples of n features.
section.define(
    "disgen.naive_bayes_radius(m, delta, K, n, rho) = sqrt(log(2*K*(n + 1)/delta)/(rho*m))",
    given=f"m > 0, 0 < delta <= 1, {WHOLE_K}, n >= 1, 0 < rho <= 1/2",
)
section.define(
    "disgen.naive_bayes_margin(m, delta, K, n, rho) = 4*(n + 1)*disgen.naive_bayes_radius(m, delta, K, n, rho)/(n*rho)"
)
_SETTING = (CLASSES, "n in [1, inf) integer", "rho in (0, 1/K]", "delta in (0, 1)")
_RADIUS = ("L = log(2*K*(n + 1)/delta)", "e = disgen.naive_bayes_radius(m, delta, K, n, rho)")
section.theorem(
    "disgen.thm-4-explicit",
    says="Take binary features, which may be dependent, with priors at least rho and feature means in "
    "[rho, 1 - rho]. If m >= 4L/rho³, then with probability 1 - delta all estimates are within e, and the excess "
    "0-1 risk is at most the chance that the top two scores are within tau n, which is at most K(K - 1)/2 G(tau).",
    for_=(
        "K in 2..3",
        "prior in open simplex(K)",
        "law in open simplex(4)^K",
        "m in [1, inf) integer",
        "delta in (0, 1)",
        "shift in [-1, 1]^(3, K)",
    ),
    let=(
        "n = 2",
        "x1 = [0, 0, 1, 1]",
        "x2 = [0, 1, 0, 1]",
        "P = joint_law(prior, law)",
        "truth = [prior, [sum(law[k]*x1) for k in 1..K], [sum(law[k]*x2) for k in 1..K]]",
        "rho = min(min(truth), min(1 - truth))",
        *_RADIUS,
        "tau = disgen.naive_bayes_margin(m, delta, K, n, rho)",
        "feature(x, u) = x*log(u) + (1 - x)*log(1 - u)",
        "scores(u) = [log(u[1]) + feature(x1[x], u[2]) + feature(x2[x], u[3]) for x in 1..4]",
        "a = scores(truth)",
        "R_01(s) = 1 - sum(P[argmax(s[x]), x] for x in 1..4)",
        "chance(event) = sum(second_marginal(P)*event)",
        "close = chance([sum(a[x] >= max(a[x]) - tau*n) >= 2 for x in 1..4])",
        "G = max(chance([abs(a[x, k] - a[x, l]) <= tau*n for x in 1..4]) for k in 2..K for l in 1..k - 1)",
    ),
    given="m >= 4*L/rho^3",
    holds="R_01(scores(truth + e*shift)) - R_01(a) <= close <= K*(K - 1)/2*G",
    proof=[
        "disgen.thm-4-explicit-step-radius",
        "disgen.thm-4-explicit-step-hoeffding",
        "disgen.thm-4-explicit-step-estimates",
        "disgen.thm-4-explicit-step-log",
        "disgen.thm-4-explicit-step-flip",
    ],
    note="Checked for two features and up to three classes, at any m, for all estimates within e of the truth. "
    "That they are within e with probability 1 - delta is disgen.thm-4-explicit-step-estimates. At a sample size "
    "small enough to enumerate, the bound on the risk is above 1.",
    effort=0.15,
)
section.proved(
    "disgen.thm-4-explicit-step-radius",
    says="The radius e is at most rho/2, so a class whose frequency is within e gets at least m rho/2 samples.",
    for_=(*_SETTING, "m in [4*L/rho^3, inf)"),
    let=_RADIUS,
    holds="e <= rho/2",
)
section.fact(
    "disgen.thm-4-explicit-step-hoeffding",
    says="A frequency from N >= m rho/2 samples is off by more than e with probability at most delta/(K(n + 1)).",
    for_=(*_SETTING, "N in 1..100", "m in (0, 2*N/rho]", "u in [0, 1]"),
    let=(*_RADIUS, "k = [j for j in 0..100]"),
    holds="sum(cases(k <= N and abs(k/N - u) > e, binomial(N, k)*u^k*(1 - u)^(N - k), 0)) <= delta/(K*(n + 1))",
    note="Checked for N <= 100, by a sum over all counts.",
)
section.fact(
    "disgen.thm-4-explicit-step-estimates",
    says="With probability 1 - delta, every estimated prior and feature mean is within e of the truth.",
    for_=("rho in [0.48, 1/2]", "delta in [8*exp(-m*rho^3/4), 1)", "prior, u in [rho, 1 - rho]"),
    let=(
        "m = 80",
        "e = disgen.naive_bayes_radius(m, delta, 2, 1, rho)",
        "chance(N, k, p) = cases(N*(p - e) <= k <= N*(p + e), binomial(N, k)*p^k*(1 - p)^(N - k), 0)",
        "within = [sum(chance(N, [k for k in 0..N], u)) for N in 1..m - 1]",
    ),
    holds="sum(chance(m, N, prior)*within[N]*within[m - N] for N in 1..m - 1) >= 1 - delta",
    # A point to evaluate exactly, which a search this short could not afford.
    witness={"rho": "12/25", "delta": "9/10", "prior": "12/25", "u": "12/25"},
    note="Checked for two classes, one feature with means u and 1 - u, and m = 80, by a sum over all counts. The "
    "range of delta is the hypothesis m >= 4L/rho³, which no m below 67 meets.",
    effort=0.03,
)
section.proved(
    "disgen.thm-4-explicit-step-log",
    says="Each of the n + 1 logarithms in a score moves by at most 2e/rho.",
    for_=("rho in (0, 1/2]", "u in [rho, 1]", "e in [0, rho/2]", "shift in [-1, 1]"),
    holds="abs(log(u + e*shift) - log(u)) <= 2*e/rho",
)
section.proved(
    "disgen.thm-4-explicit-step-flip",
    says="If each score moves by at most s, the new winner was within 2s of the old one.",
    for_=("a in (-inf, inf)^K", "s >= 0", "shift in [-1, 1]^K"),
    holds="max(a) - a[argmax(a + s*shift)] <= 2*s",
)
section.proved(
    "disgen.thm-4-explicit-rate",
    says="If within each class every difference of scores has a mean of size at least beta n and a variance of at "
    "most alpha n, then 256 L/(beta² rho³) samples bring the bound down to 2K(K - 1) alpha/(beta² n).",
    for_=(*_SETTING, "alpha, beta in (0, inf)", "m in [max(4, 256/beta^2)*L/rho^3, inf)"),
    let=(_RADIUS[0], "tau = disgen.naive_bayes_margin(m, delta, K, n, rho)"),
    holds="tau <= beta/2 and K*(K - 1)/2*alpha/((beta - tau)^2*n) <= 2*K*(K - 1)*alpha/(beta^2*n)",
    proof=["disgen.thm-4-explicit", "disgen.thm-4-explicit-step-chebyshev"],
    note="That is O(log n) samples, but reaching a given excess in this way also needs n to be large.",
    using=[
        "disgen.thm-4-explicit-rate-step-margin with L = L, n = n, rho = rho, beta = beta, m = m",
        "disgen.thm-4-explicit-rate-step-half with tau = tau, K = K, n = n, alpha = alpha, beta = beta",
    ],
    effort=2,
)
section.proved(
    "disgen.thm-4-explicit-rate-step-margin",
    says="With that many examples, the margin is at most beta/2.",
    for_=("n >= 1", "L, rho, beta, m > 0"),
    given="m >= 256*L/(beta^2*rho^3)",
    holds="4*(n + 1)*sqrt(L/(rho*m))/(n*rho) <= beta/2",
)
section.proved(
    "disgen.thm-4-explicit-rate-step-half",
    says="Such a margin costs a factor of at most 4.",
    for_=("K, n >= 1", "alpha, beta > 0", "tau <= beta/2"),
    holds="K*(K - 1)/2*alpha/((beta - tau)^2*n) <= 2*K*(K - 1)*alpha/(beta^2*n)",
)
section.proved(
    "disgen.thm-4-explicit-step-chebyshev",
    says="A difference of scores is seldom small if its mean is large: this gives G(s) <= alpha/((beta - s)² n).",
    for_=("p in simplex(N)", "d in (-inf, inf)^N", "s in [0, abs(sum(p*d)))"),
    let="mu = sum(p*d)",
    holds="sum(p*(abs(d) <= s)) <= sum(p*(d - mu)^2)/(abs(mu) - s)^2",
    have=[
        "indicator(abs(x) <= s)*(abs(mu) - s)^2 <= (x - mu)^2 for x in reals",
        "sum(p*(abs(d) <= s))*(abs(mu) - s)^2 <= sum(p*(d - mu)^2)",
    ],
)

"""Proposition 1 and Corollary 1, the sample complexity of logistic regression, with their constants written out."""

from lemmata.theorems.dis_vs_gen.poster import CLASSES, WHOLE_K, cite
from lemmata.theorems.sections import Section

section = Section(cite)

# Two classes and the one input x = 0, so that A = B. Class 1 has probability p, and k of the m samples fall in it.
# The array of k has one length for every m, so that the search can move m as freely as the other variables.
_COIN = ("m in 1..128", "p in [0, 1]", "e2B > 1")
_FIT = (
    "B = log(e2B)/2",
    "k = [j for j in 0..128]",
    "chance = cases(k <= m, binomial(m, k)*p^k*(1 - p)^(m - k), 0)",
    "fit(f) = clip(f, 1/(1 + e2B), e2B/(1 + e2B))",
    "R_log(q) = -p*log(q) - (1 - p)*log(1 - q)",
)
_LOGISTIC_EXCESS = "excess = R_log(fit(k/m)) - R_log(fit(p))"
_ZERO_ONE = (
    "R_01(q) = cases(q >= 1/2, 1 - p, p)",
    "excess = R_01(fit(k/m)) - R_01(fit(p))",
    "approximation = R_log(fit(p)) - entropy(bernoulli(p))",
)
_ON_A_COIN = "Checked for two classes, the one input x = 0 and m <= 128, by a sum over all counts."
_LINEAR = (CLASSES, "n in [1, inf) integer", "W, B in [0, inf)", "delta in (0, 1)")

# m samples, failure probability delta, and scores in [-A, A]. The range of the loss is called c below.
section.define(
    "disgen.loss_range(K, A) = log((1 + (K - 1)*exp(2*A))/(1 + (K - 1)*exp(-2*A)))",
    given=f"{WHOLE_K}, A >= 0",
)
section.define(
    "disgen.logistic_bound(m, delta, K, A) = (4*K*A + disgen.loss_range(K, A)*sqrt(2*log(1/delta)))/sqrt(m)",
    given="m > 0, 0 < delta <= 1",
)
section.proved(
    "disgen.prop-1",
    at="Proposition 1",
    says="With probability 1 - delta, the logistic risk of the fit exceeds the best on H_lin by O(sqrt(K³n/m)).",
    for_=(*_LINEAR, "m in [1, inf) integer"),
    let="C = (W + B)*(4 + sqrt(8*log(1/delta)))",
    holds="disgen.logistic_bound(m, delta, K, W*sqrt(n) + B) <= C*sqrt(K^3*n/m)",
    proof="disgen.prop-1-explicit",
    note="What is checked is that the bound of disgen.prop-1-explicit has this order. The constant C depends on W "
    "and B, so these must not grow with n.",
)

section.theorem(
    "disgen.prop-1-explicit",
    says="With probability 1 - delta, that excess is at most (4KA + c sqrt(2 log(1/delta)))/sqrt(m), where "
    "A = W sqrt(n) + B and c is the range of the loss.",
    for_=(*_COIN, "delta in (0, 1)"),
    let=(*_FIT, _LOGISTIC_EXCESS),
    holds="sum(chance*(excess > disgen.logistic_bound(m, delta, 2, B))) <= delta",
    proof=[
        "disgen.prop-1-explicit-step-fit",
        "disgen.prop-1-explicit-step-range",
        "disgen.prop-1-explicit-step-range-size",
        "disgen.prop-1-explicit-step-lipschitz",
        "disgen.prop-1-explicit-step-signs",
        "disgen.prop-1-explicit-step-mean",
        "disgen.prop-1-explicit-step-mcdiarmid",
    ],
    note=_ON_A_COIN,
    effort=0.3,
)
section.proved(
    "disgen.prop-1-explicit-step-fit",
    says="For two classes the fitted probability is the frequency, clipped.",
    for_=("f in [0, 1]", "e2B >= 1"),
    let="w = disgen.best_weights(bernoulli(f), e2B)",
    holds="w[1]/sum(w) == clip(f, 1/(1 + e2B), e2B/(1 + e2B))",
)
section.proved(
    "disgen.prop-1-explicit-step-range",
    says="On scores in [-A, A], two values of the loss differ by at most c.",
    for_=(CLASSES, "A > 0", "u, v in [-A, A]^K"),
    holds="log(softmax(u)[1]/softmax(v)[1]) <= disgen.loss_range(K, A)",
    using=[
        "disgen.prop-1-explicit-step-loss with u = u, A = A, c = max(u)",
        "disgen.prop-1-explicit-step-loss with u = v, A = A, c = max(v)",
    ],
)
section.proved(
    "disgen.prop-1-explicit-step-loss",
    says="The loss, however the scores are shifted, is least and greatest where the other scores lie 2A away.",
    for_=(CLASSES, "A > 0", "u in [-A, A]^K", "c in reals"),
    let=("total = sum(exp(u - c))", "odds(gap) = 1 + (K - 1)*exp(gap)"),
    holds="log(odds(-2*A)) <= log(total) - (u[1] - c) <= log(odds(2*A))",
    have="exp(u[1] - c)*odds(-2*A) <= total <= exp(u[1] - c)*odds(2*A)",
)
section.proved(
    "disgen.prop-1-explicit-step-range-size",
    says="The range c is at most 4A.",
    for_=(CLASSES, "A >= 0"),
    holds="disgen.loss_range(K, A) <= 4*A",
)
section.proved(
    "disgen.prop-1-explicit-step-lipschitz",
    says="The loss is √2-Lipschitz in the scores, as vector contraction needs.",
    for_=(CLASSES, "u, v in (-inf, inf)^K"),
    holds="log(softmax(u)[1]/softmax(v)[1]) <= sqrt(2*sum((u - v)^2))",
    using="disgen.prop-1-explicit-step-shift with u = u, v = v, a = max(u), b = max(v)",
)
section.proved(
    "disgen.prop-1-explicit-step-shift",
    says="The same however the scores are shifted: the logarithm of the sum rises no more than some score does.",
    for_=(CLASSES, "u, v in reals^K", "a, b in reals"),
    let=("loss(x, c) = log(sum(exp(x - c))) - (x[1] - c)", "rise = max(v - u)"),
    holds="loss(v, b) - loss(u, a) <= sqrt(2*sum((u - v)^2))",
    have=[
        "sum(exp(v - b)) <= exp(rise + a - b)*sum(exp(u - a))",
        "loss(v, b) - loss(u, a) <= u[1] - v[1] + rise <= sqrt(2*sum((u - v)^2))",
    ],
)
section.fact(
    "disgen.prop-1-explicit-step-signs",
    says="One linear score has Rademacher complexity at most A/sqrt(m): inputs with random signs mostly cancel.",
    for_=("m in 1..4", "x in [0, 1]^(m, n)"),
    let="signed(s) = sum((-1)^floor(s/2^(i - 1))*x[i] for i in 1..m)",
    holds="sum(sqrt(sum(signed(s)^2)) for s in 1..2^m)/2^m <= sqrt(m*n)",
    note="Checked for m <= 4, by a sum over all signs.",
)
section.fact(
    "disgen.prop-1-explicit-step-mean",
    says="By symmetrisation and contraction, the mean excess is at most 4KA/sqrt(m).",
    for_=_COIN,
    let=(*_FIT, _LOGISTIC_EXCESS),
    holds="sum(chance*excess) <= 8*B/sqrt(m)",
    note=_ON_A_COIN,
)
section.proved(
    "disgen.prop-1-explicit-step-mcdiarmid",
    says="With differences 2c/m, McDiarmid's tail at the remaining term is delta.",
    for_=(CLASSES, "A > 0", "m >= 1", "delta in (0, 1)"),
    let="deviation = disgen.logistic_bound(m, delta, K, A) - 4*K*A/sqrt(m)",
    holds="2*deviation^2/(m*(2*disgen.loss_range(K, A)/m)^2) == log(1/delta)",
)

section.define(
    "disgen.logistic_samples(eps, nu, delta, K, A) = (disgen.logistic_bound(1, delta, K, A)/(disgen.J(eps) - nu))^2",
    given="0 <= nu < disgen.J(eps)",
)
section.proved(
    "disgen.cor-1",
    at="Corollary 1",
    says="Under Assumption 1, for eps from sqrt(2 nu) to theta, O(n) samples bring the 0-1 risk of the fit within "
    "eps of its limit, with probability 1 - delta.",
    for_=(*_LINEAR, "eps in (0, disgen.theta(K, exp(2*B))]", "nu in [0, eps^2/2]"),
    let="C = (48*(W + B)*(K + sqrt(2*log(1/delta)))/eps^4)^2",
    holds="disgen.logistic_samples(eps, nu, delta, K, W*sqrt(n) + B) <= C*n",
    proof=["disgen.cor-1-explicit", "disgen.cor-1-step-endpoint"],
    note="What is checked is that the sample size of disgen.cor-1-explicit has this order. Its proof does not use "
    "Theorem 3, so the corollary stands for every K.",
    using=[
        "disgen.cor-1-step-endpoint with eps = eps, nu = nu",
        "disgen.prop-1-explicit-step-range-size with K = K, A = W*sqrt(n) + B",
        "disgen.cor-1-step-order with K = K, n = n, W = W, B = B, eps = eps, L = sqrt(2*log(1/delta)),"
        " c = disgen.loss_range(K, W*sqrt(n) + B), gap = disgen.J(eps) - nu",
    ],
)
section.proved(
    "disgen.cor-1-step-order",
    says="With a range c of at most 4A, and a gap J(eps) - nu of at least eps⁴/12, the sample size is O(n).",
    for_=("K, n >= 1", "W, B, L >= 0", "eps > 0", "c in [0, 4*A]", "gap in [eps^4/12, inf)"),
    let="A = W*sqrt(n) + B",
    holds="((4*K*A + c*L)/gap)^2 <= (48*(W + B)*(K + L)/eps^4)^2*n",
)
section.proved(
    "disgen.cor-1-step-endpoint",
    says="J(eps) exceeds nu even at the end eps = sqrt(2 nu).",
    for_=("eps in (0, 1]", "nu in [0, eps^2/2]"),
    holds="disgen.J(eps) - nu >= eps^4/12",
)

section.theorem(
    "disgen.cor-1-explicit",
    says="If the approximation error is at most nu < J(eps), then ((4KA + c sqrt(2 log(1/delta)))/(J(eps) - nu))² "
    "samples are enough. Neither theta nor a condition on p is needed.",
    for_=(*_COIN, "delta in (0, 1)", "eps in (0, 1]"),
    let=(*_FIT, *_ZERO_ONE),
    given=("approximation < disgen.J(eps)", "m >= disgen.logistic_samples(eps, approximation, delta, 2, B)"),
    holds="sum(chance*(excess > eps)) <= delta",
    proof=[
        "disgen.prop-1-explicit",
        "disgen.cor-1-explicit-step-samples",
        "disgen.thm-1-unbounded",
        "disgen.cor-1-explicit-step-bayes",
    ],
    note=f"{_ON_A_COIN} nu is the approximation error itself, which asks for the fewest samples.",
    effort=0.3,
)
section.proved(
    "disgen.cor-1-explicit-step-samples",
    says="At that sample size, nu and the bound of Proposition 1 add up to J(eps).",
    for_=(CLASSES, "A > 0", "delta in (0, 1)", "eps in (0, 1]", "nu in [0, disgen.J(eps))"),
    let="m = disgen.logistic_samples(eps, nu, delta, K, A)",
    holds="nu + disgen.logistic_bound(m, delta, K, A) == disgen.J(eps)",
)
section.fact(
    "disgen.cor-1-explicit-step-bayes",
    says="With probability 1 - delta, J of the excess 0-1 risk is at most nu plus the bound of Proposition 1.",
    for_=(*_COIN, "delta in (0, 1)"),
    let=(*_FIT, *_ZERO_ONE),
    holds="sum(chance*(disgen.J(excess) > approximation + disgen.logistic_bound(m, delta, 2, B))) <= delta",
    note=_ON_A_COIN,
)

"""The poster's functions, which any formula may use. Logarithms are natural.

At one input, `p` holds the probabilities of the K classes and `w` the exponentials of a hypothesis's scores. Scores in
[-B, B] are, after a shift that the softmax ignores, weights in [1, e2B] with e2B = exp(2B).
"""

_ONE_INPUT = "given is_distribution(p), len(w) == len(p), min(w) > 0"
_CLASSES = "K >= 2, K == floor(K)"

_RISKS = (
    f"disgen.logistic_risk(p, w) = sum(p*log(sum(w)/w)) {_ONE_INPUT}",
    f"disgen.zero_one_risk(p, w) = 1 - p[argmax(w)] {_ONE_INPUT}",
    # The best weights are clip(p/u, 1, e2B), where sum(max(u - p, 0)) = sum(max(p - e2B*u, 0)). Each side is a maximum
    # of linear functions, one for each breakpoint, so the least solution is a max-min of their crossings. The classes
    # at least as likely as class i have mass top[1, i] and number top[2, i]; the others are candidates for the floor.
    "_disgen_top(p) = sum([p[j]*(p[j] >= p), p[j] >= p] for j in 1..len(p))",
    "_disgen_level(top, K, e2B) = max(min((top[1, i] + (1 - top[1]))/(e2B*top[2, i] + (K - top[2]))) for i in 1..K)",
    "disgen.best_weights(p, e2B) = clip(p/_disgen_level(_disgen_top(p), len(p), e2B), 1, e2B)"
    " given is_distribution(p), 1 <= e2B < inf",
    # One logarithm of a ratio, so that the excess of a minimiser is exactly 0.
    "_disgen_excess(p, w, best) = sum(p*log(best*sum(w)/(w*sum(best))))",
    "disgen.logistic_excess(p, w, e2B) = _disgen_excess(p, w, disgen.best_weights(p, e2B))"
    " given 1 <= min(w), max(w) <= e2B",
    f"disgen.zero_one_excess(p, w) = max(p) - p[argmax(w)] {_ONE_INPUT}",
    # risks[h, x] is the conditional risk of hypothesis h at input x, and `mass` the law of the input.
    "disgen.minimizability_gap(mass, risks) = min(sum(mass*risks[h]) for h in 1..len(risks))"
    " - sum(mass*min(risks[h] for h in 1..len(risks))) given is_distribution(mass)",
)

_TRANSFORMS = (
    "disgen.J(t) = (xlogy(1 + t, 1 + t) + xlogy(1 - t, 1 - t))/2 given 0 <= t <= 1",
    f"disgen.theta(K, e2B) = (e2B - 1)/(e2B + K - 1) given {_CLASSES}, e2B >= 1",
    "_disgen_box(r, q, K, e2B) = cases(r >= q, 0, cases(r >= 1/(e2B + K - 1),"
    " r*log(r/q) + (1 - r)*log((1 - r)/(1 - q)), log((2*e2B + K - 2)/(e2B + K - 1)) - r*log(e2B)))",
    "disgen.T_box(t, K, e2B) = _disgen_box((1 - t)/2, e2B/(2*e2B + K - 2), K, e2B)"
    f" given 0 <= t <= 1, {_CLASSES}, e2B >= 1",
    # The power mean of 1 + t and 1 - t, with the larger taken out so that a high order does not overflow.
    "_disgen_mean(t, s) = (1 + t)*((1 + ((1 - t)/(1 + t))^(1/(2 - s)))/2)^(2 - s)",
    "disgen.comp_sum_transform(t, K, s) = cases(s == 1, disgen.J(t),"
    " cases(s < 1, 2^(1 - s)*(1 - _disgen_mean(t, s))/(1 - s),"
    f" cases(s < 2, _disgen_mean(t, s) - 1, t)/((s - 1)*K^(s - 1)))) given 0 <= t <= 1, {_CLASSES}, s >= 0",
)

# m samples, n features, failure probability delta, and scores in [-A, A].
_BOUNDS = (
    "disgen.sqrt_bound(excess) = sqrt(2*excess) given excess >= 0",
    f"disgen.sharp_bound(excess, K, e2B) = sqrt(4*e2B/(2*e2B + K - 2)*excess) given excess >= 0, {_CLASSES}, e2B >= 1",
    f"disgen.loss_range(K, A) = log((1 + (K - 1)*exp(2*A))/(1 + (K - 1)*exp(-2*A))) given {_CLASSES}, A >= 0",
    "disgen.logistic_bound(m, delta, K, A) = (4*K*A + disgen.loss_range(K, A)*sqrt(2*log(1/delta)))/sqrt(m)"
    " given m > 0, 0 < delta <= 1",
    "disgen.logistic_samples(eps, nu, delta, K, A) = (disgen.logistic_bound(1, delta, K, A)/(disgen.J(eps) - nu))^2"
    " given 0 <= nu < disgen.J(eps)",
    "disgen.naive_bayes_radius(m, delta, K, n, rho) = sqrt(log(2*K*(n + 1)/delta)/(rho*m))"
    f" given m > 0, 0 < delta <= 1, {_CLASSES}, n >= 1, 0 < rho <= 1/2",
    "disgen.naive_bayes_margin(m, delta, K, n, rho) = 4*(n + 1)*disgen.naive_bayes_radius(m, delta, K, n, rho)/(n*rho)",
)

DEFINITIONS: tuple[str, ...] = (*_RISKS, *_TRANSFORMS, *_BOUNDS)

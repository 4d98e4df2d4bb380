"""The paper's functions, which any formula may use. A bound's right side takes plain numbers."""

_LAWS = "given is_distribution(p), is_distribution(q)"
_LEVEL = "given n > 0, 0 < delta <= 1"

DEFINITIONS: tuple[str, ...] = (
    # Definitions 1.2 and 1.5 as printed. Each skips cells that `renyi` and `2*tv` count.
    f"pacman.renyi(a, p, q) = cases(a == 1, kl(p, q), log(sum(cases(q > 0, q*(p/q)^a, 0)))/(a - 1)) {_LAWS}, a > 0",
    f"pacman.variation(p, q) = sum(cases(p > 0, abs(p - q), 0)) {_LAWS}",
    # Theorems 2.1 and 2.2 bound |error - train_error|, and Theorem 2.3 bounds log(phi).
    f"pacman.information_error_bound(info, n, delta) = sqrt((info + 1 + delta)/(2*n*delta)) {_LEVEL}",
    "pacman.sibson_error_bound(info, a, n, delta) ="
    f" sqrt((info + log(2) + a/(a - 1)*log(1/delta))/(2*n)) {_LEVEL}, a > 1",
    "pacman.functional_bound(divergence, moment, a, delta) = divergence + log(moment) + (1 + a/(a - 1))*log(2/delta)"
    " given a > 1, 0 < delta <= 1",
    # Lemma 3.1 turns a bound eps on the gap into one on the risk.
    "pacman.risk_bound(train_ce, eps) = 1 - exp(-train_ce) + exp(-train_ce)*eps",
    # The rest bound the gap. Theorem 4.1, Corollary 4.1, and Corollary 4.2 in its two forms:
    "pacman.renyi_bound(sample_divergence, posterior_divergence, a, b, n, delta) ="
    f" ((a - 1)/a*sample_divergence + posterior_divergence + (1/a + 1/(b - 1))*log(2/delta))/n {_LEVEL}, a > 0, b > 1",
    "pacman.hellinger_bound(hellinger2, chi2, n, delta) ="
    f" (2*log(1 - hellinger2/2) + log(1 + chi2) + 3*log(2/delta))/n {_LEVEL}",
    f"pacman.prior_bound(divergence, b, n, delta) = (divergence + (1 + b/(b - 1))*log(2/delta))/n {_LEVEL}, b > 1",
    f"pacman.chi2_bound(chi2, n, delta) = (log(1 + chi2) + 3*log(2/delta))/n {_LEVEL}",
    # Theorem 4.2, Theorem 4.3 at one t, and Examples 4.1 to 4.3:
    f"pacman.information_bound(info, n, delta) = (info + 1)/(n*delta) {_LEVEL}",
    "pacman.chernoff_bound(moment, t, delta) = log(moment/delta)/t given t > 0, 0 < delta <= 1",
    f"pacman.finite_class_bound(size, n, delta) = log(size/delta)/n {_LEVEL}, size >= 1",
    f"pacman.subgaussian_bound(info, sigma, n, delta) = (info + sigma*sqrt(2*log(1/delta)))/n {_LEVEL}, sigma >= 0",
    f"pacman.parametric_bound(nu, n, delta) = pacman.g(delta, nu)/n {_LEVEL}",
    "pacman.g(delta, nu) = infimum((-(nu/2)*log(1 - lam) + log(1/delta))/lam, lam, 0, 1) given 0 < delta <= 1, nu > 0",
)

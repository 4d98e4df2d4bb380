"""Functions with known faults, and sound ones, for the benchmark of the oracle.

Each has its formula twice: in the claim language, and in mpmath for the peer. The ranges are the function's natural
ones, and give no hint of where a fault lies.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import mpmath as mp
import numpy as np
import scipy.special as sp


@dataclass(frozen=True)
class Case:
    name: str
    function: Callable[..., Any]
    formula: str
    ranges: str
    exact: Callable[..., Any]
    dtype: str = "float64"
    needs: str = "scipy"
    let: tuple[str, ...] = ()
    given: tuple[str, ...] = ()

    @property
    def is_available(self) -> bool:
        return find_spec(self.needs) is not None

    @property
    def arguments(self) -> dict[str, Any]:
        """For `audit`."""
        return {
            "function": self.function,
            "against": self.formula,
            "for_": self.ranges.split("; "),
            "let": self.let,
            "given": self.given,
            "dtype": self.dtype,
            "array": "torch" if self.needs == "torch" else "numpy",
        }


def _late(module: str, name: str) -> Callable[..., Any]:
    """A function of a library that may be missing, and is slow to import."""
    return lambda *args, **named: getattr(import_module(module), name)(*args, **named)


def _functional(name: str) -> Callable[..., Any]:
    return _late("torch.nn.functional", name)


def _torch_kl(family: str, key: str) -> Callable[..., Any]:
    law, divergence = _late("torch.distributions", family), _late("torch.distributions", "kl_divergence")
    return lambda p, q: divergence(law(**{key: p}), law(**{key: q}))


def _torch_beta_kl(a: Any, t: Any) -> Any:
    beta = _late("torch.distributions", "Beta")
    return _late("torch.distributions", "kl_divergence")(beta(a, a), beta(a + t, a - t))


def _naive_bayes(a: Any, b: Any, x: Any, z: Any = None) -> Any:
    """With z, there is a second feature that is 0 in training."""
    rows, point = (np.r_[a, b][:, None], [x]) if z is None else (np.c_[np.r_[a, b], np.zeros(4)], [x, z])
    return _late("sklearn.naive_bayes", "GaussianNB")().fit(rows, [0, 0, 1, 1]).predict_proba([point])[0, 0]


def _opacus(q: Any, s: Any) -> Any:
    compute = _late("opacus.accountants.analysis.rdp", "compute_rdp")
    return compute(q=float(q), noise_multiplier=float(s), steps=1, orders=2.0)


def _kl(p: Any, q: Any) -> Any:
    return mp.fsum(x * mp.log(x / y) if y else mp.inf for x, y in zip(p, q) if x)


def _js_distance(p: Any, q: Any) -> Any:
    middle = [(x + y) / 2 for x, y in zip(p, q)]
    return mp.sqrt(abs(_kl(p, middle) + _kl(q, middle)) / 2)


def _hellinger(p: Any, q: Any) -> Any:
    return mp.sqrt(mp.fsum((mp.sqrt(x) - mp.sqrt(y)) ** 2 for x, y in zip(p, q)) / 2)


def _renyi(p: Any, q: Any, a: Any) -> Any:
    return _kl(p, q) if a == 1 else mp.log(mp.fsum(x**a * y ** (1 - a) for x, y in zip(p, q))) / (a - 1)


def _entropy(p: Any) -> Any:
    return -mp.fsum(x * mp.log(x) for x in p if x)


def _softplus(x: Any) -> Any:
    return mp.log1p(mp.exp(x))


def _logsumexp(z: Any) -> Any:
    return max(z) + mp.log(mp.fsum(mp.exp(x - max(z)) for x in z))


def _kl_of_logits(p: Any, q: Any) -> Any:
    return _kl(*([mp.exp(x - _logsumexp(z)) for x in z] for z in (p, q)))


def _continuous_bernoulli_kl(p: Any, q: Any) -> Any:
    mean = 1 / -mp.expm1(-p) - 1 / p if p else 0.5
    return (p - q) * mean + mp.log((mp.expm1(q) / q if q else 1) / (mp.expm1(p) / p if p else 1))


def _posterior(a: Any, b: Any, x: Any, _: Any = None) -> Any:
    def variance(v: Any) -> Any:
        return mp.fsum((y - mp.fsum(v) / len(v)) ** 2 for y in v) / len(v)

    spreads = [variance(v) + variance([*a, *b]) / 10**9 for v in (a, b)]
    scores = [-mp.log(s) / 2 - (x - mp.fsum(v) / 2) ** 2 / (2 * s) for v, s in zip((a, b), spreads)]
    return 1 / (1 + mp.exp(scores[1] - scores[0]))


def _information(c: Any) -> Any:
    n = sum(map(sum, c))
    cells = [(c[i][j], sum(c[i]) * (c[0][j] + c[1][j])) for i in (0, 1) for j in (0, 1)]
    return mp.fsum(x / n * mp.log(x * n / product) for x, product in cells)


def _series(x: Any, below: float, *coefficients: float) -> Any:
    """(eˣ − 1)/x, by these first terms of its series near 0."""
    return np.polyval(coefficients[::-1], x) if abs(x) < below else np.expm1(x) / x


_LAWS, _LOGITS, _REAL, _WIDE = "p, q in simplex", "x in reals^K", "x in reals", "x in [-700, 700]"
_JS = _late("scipy.spatial.distance", "jensenshannon"), "sqrt(js(p, q))", _LAWS, _js_distance
_KL = "kl(p, q)", _LAWS, _kl
_TORCH_KL = (lambda p, q: _functional("kl_div")(q.log(), p, reduction="sum")), *_KL
_SOFTPLUS = "log(1 + exp(x))", _REAL, _softplus
_LOGSUMEXP = "log(sum(exp(x)))", _LOGITS, _logsumexp
_HELLINGER = "sqrt(hellinger2(p, q)/2)", _LAWS, _hellinger
_EXPREL = "cases(x == 0, 1, (exp(x) - 1)/x)", "x in [-50, 50]", lambda x: mp.expm1(x) / x if x else 1
_LOG_SIGMOID = "-log(1 + exp(-x))", _WIDE, lambda x: -_softplus(-x)
_TORCH32: dict[str, Any] = {"dtype": "float32", "needs": "torch"}
_BAYES: dict[str, Any] = {
    "needs": "sklearn",
    "let": (
        "variance(v) = sum((v - sum(v)/len(v))^2)/len(v)",
        "spread(v) = variance(v) + variance([a[1], a[2], b[1], b[2]])/10^9",
        "score(v) = -log(spread(v))/2 - (x - sum(v)/2)^2/(2*spread(v))",
    ),
    "given": ("variance([a[1], a[2], b[1], b[2]]) > 0",),
}

# fmt: off
PUBLISHED = (
    Case("scipy jensenshannon", *_JS),
    Case("scipy jensenshannon, float32", *_JS, dtype="float32"),
    Case("scipy entropy(p, q)", _late("scipy.stats", "entropy"), *_KL),
    Case("scipy entropy(p)", _late("scipy.stats", "entropy"), "entropy(p)", "p in simplex", _entropy),
    Case("scipy kl_div", sp.kl_div, "x*log(x/y) - x + y", "x, y > 0", lambda x, y: x * mp.log(x / y) - x + y),
    Case("scipy log_softmax", lambda x: sp.log_softmax(x)[0], "log(softmax(x)[1])", _LOGITS,
         lambda x: x[0] - _logsumexp(x)),
    Case("scipy lambertw, branch -1", lambda x: sp.lambertw(x, -1).real, "lambertw(x, -1)", "x in [-1/E, 0)",
         lambda x: mp.lambertw(x, -1).real),
    Case("torch kl_div", *_TORCH_KL, needs="torch"),
    Case("torch kl_div, float32", *_TORCH_KL, **_TORCH32),
    Case("torch binary_cross_entropy", _functional("binary_cross_entropy"), "-y*log(p) - (1 - y)*log(1 - p)",
         "p in (0, 1); y in 0..1", lambda p, y: -mp.log(p if y else 1 - p), needs="torch"),
    Case("torch binary_cross_entropy_with_logits", _functional("binary_cross_entropy_with_logits"),
         "log(1 + exp(x)) - y*x", "x in reals; y in 0..1", lambda x, y: _softplus(-x if y else x), **_TORCH32),
    Case("torch cross_entropy", _functional("cross_entropy"), "log(sum(exp(x))) - x[y]", f"{_LOGITS}; y in 1..K",
         lambda x, y: _logsumexp(x) - x[int(y) - 1], **_TORCH32),
    Case("torch logsumexp", lambda x: x.logsumexp(0), *_LOGSUMEXP, needs="torch"),
    Case("torch softplus", _functional("softplus"), *_SOFTPLUS, needs="torch"),
    Case("torch Bernoulli KL, logits", _torch_kl("Bernoulli", "logits"), "kl(softmax([p, 0]), softmax([q, 0]))",
         "p, q in reals", lambda p, q: _kl_of_logits([p, 0], [q, 0]), **_TORCH32),
    Case("torch Bernoulli KL, probs", _torch_kl("Bernoulli", "probs"), "kl(bernoulli(p), bernoulli(q))",
         "p, q in [0, 1]", lambda p, q: _kl([p, 1 - p], [q, 1 - q]), **_TORCH32),
    Case("torch Categorical KL, logits", _torch_kl("Categorical", "logits"), "kl(softmax(p), softmax(q))",
         "p, q in reals^K", _kl_of_logits, **_TORCH32),
    Case("torch Categorical KL, probs", _torch_kl("Categorical", "probs"), *_KL, **_TORCH32),
    Case("torch ContinuousBernoulli KL", _torch_kl("ContinuousBernoulli", "logits"),
         "(p - q)*cases(p == 0, 1/2, 1/(1 - exp(-p)) - 1/p) + A(q) - A(p)", "p, q in reals", _continuous_bernoulli_kl,
         let=("A(t) = cases(t == 0, 0, log((exp(t) - 1)/t))",), **_TORCH32),
    # The language has no digamma. It cancels between Beta(a, a) and Beta(a + t, a − t), whose parameters are exact.
    Case("torch Beta KL, on a slice", lambda a, t: _torch_beta_kl(a.float(), t.float()),
         "lgamma(a + t) + lgamma(a - t) - 2*lgamma(a)", "a in [2, 10^6] integer; t in [1, a) integer",
         lambda a, t: mp.loggamma(a + t) + mp.loggamma(a - t) - 2 * mp.loggamma(a), **_TORCH32),
    Case("sklearn log_loss", lambda p: _late("sklearn.metrics", "log_loss")([1], [p], labels=[0, 1]), "-log(p)",
         "p in (0, 1]", lambda p: -mp.log(p), needs="sklearn"),
    Case("sklearn GaussianNB", _naive_bayes, "1/(1 + exp(score(b) - score(a)))", "a, b in [-9, 9]^2; x in reals",
         _posterior, **_BAYES),
    Case("sklearn GaussianNB, a constant feature", _naive_bayes, "1/(1 + exp(score(b) - score(a)))",
         "a, b in [-9, 9]^2; x in [-9, 9]; z in reals", _posterior, **_BAYES),
    Case("sklearn mutual_info_score",
         lambda c: _late("sklearn.metrics", "mutual_info_score")(None, None, contingency=c),
         "mutual_information(c/sum(c))", "c in [1, 10^8]^(2, 2) integer", _information, needs="sklearn"),
    Case("opacus compute_rdp", _opacus, "log(1 + q^2*(exp(1/s^2) - 1))", "q in (0, 1); s in [1/2, 100]",
         lambda q, s: mp.log1p(q**2 * mp.expm1(1 / s**2)), needs="opacus"),
    Case("numpy KL", lambda p, q: np.sum(p * np.log(p / q)), *_KL),
    Case("numpy KL with an epsilon", lambda p, q: np.sum(p * np.log((p + 1e-10) / (q + 1e-10))), *_KL),
    Case("numpy logsumexp", lambda x: np.log(np.sum(np.exp(x))), *_LOGSUMEXP),
    Case("numpy softplus", lambda x: np.log(1 + np.exp(x)), *_SOFTPLUS),
    Case("numpy log1mexp", lambda x: np.log(1 - np.exp(-x)), "log(1 - exp(-x))", "x > 0",
         lambda x: mp.log1p(-mp.exp(-x))),
    Case("numpy binary entropy", lambda p: -p * np.log(p) - (1 - p) * np.log(1 - p), "entropy(bernoulli(p))",
         "p in (0, 1)", lambda p: _entropy([p, 1 - p])),
    Case("numpy Hellinger", lambda p, q: np.sqrt(1 - np.sum(np.sqrt(p * q))), *_HELLINGER),
    Case("numpy Hellinger of p and p", lambda p: np.sqrt(1 - np.sum(np.sqrt(p * p))), "sqrt(hellinger2(p, p)/2)",
         "p in simplex", lambda p: 0),
    Case("numpy Renyi", lambda p, q, a: np.log(np.sum(p**a * q ** (1 - a))) / (a - 1), "renyi(a, p, q)",
         "p, q in open simplex; a > 0", _renyi, given=("a != 1",)),
    Case("numpy k3", lambda d: np.exp(d) - d - 1, "exp(d) - d - 1", "d in reals", lambda d: mp.expm1(d) - d,
         dtype="float32"),
)

PLANTED = (
    Case("a constant right to nine digits", lambda x: np.log(x) * 1.44269504, "log2(x)", "x > 0",
         lambda x: mp.log(x, 2)),
    Case("a series used too far out", lambda x: _series(x, 1e-3, 1, 1 / 2, 1 / 6), *_EXPREL),
    Case("a wrong term in a series", lambda x: _series(x, 1e-5, 1, 1 / 2, 1 / 3), *_EXPREL),
    Case("a wrong branch on a narrow range", lambda x: x if 18.25 < x < 18.2501 else np.logaddexp(0, x), *_SOFTPLUS),
    Case("a pass through float32", lambda x: np.tanh(x) if abs(x) < 7 else float(np.tanh(np.float32(x))), "tanh(x)",
         _REAL, mp.tanh),
)

SOUND = (
    Case("scipy log_expit", sp.log_expit, *_LOG_SIGMOID),
    Case("scipy expit", sp.expit, "1/(1 + exp(-x))", _WIDE, lambda x: 1 / (1 + mp.exp(-x))),
    Case("scipy entr", sp.entr, "-x*log(x)", "x in [1e-300, 1)", lambda x: -x * mp.log(x)),
    Case("scipy rel_entr", sp.rel_entr, "x*log(x/y)", "x, y in [1e-100, 1]", lambda x, y: x * mp.log(x / y)),
    Case("numpy logaddexp", lambda x: np.logaddexp(0, x), "log(1 + exp(x))", _WIDE, _softplus),
    Case("numpy expm1", np.expm1, "exp(x) - 1", _WIDE, mp.expm1),
    Case("torch logsigmoid", _functional("logsigmoid"), *_LOG_SIGMOID, needs="torch"),
    # These are ill-conditioned in places, and lose every digit there through no fault of their own.
    Case("scipy logsumexp", sp.logsumexp, *_LOGSUMEXP),
    Case("scipy softmax", lambda x: sp.softmax(x)[0], "softmax(x)[1]", _LOGITS, lambda x: mp.exp(x[0] - _logsumexp(x))),
    Case("scipy lambertw, branch 0", lambda x: sp.lambertw(x).real, "lambertw(x)", "x >= -1/E",
         lambda x: mp.lambertw(x).real),
    Case("Hellinger by squares", lambda p, q: np.sqrt(np.sum((np.sqrt(p) - np.sqrt(q)) ** 2) / 2), *_HELLINGER),
    Case("a sine of a product", lambda x: np.sin(math.pi * x), "sin(pi*x)", "x in [-100, 100]", mp.sinpi),
    Case("a float32 dot product", np.dot, "sum(x*y)", "x, y in [-100, 100]^K", mp.fdot, dtype="float32"),
    Case("a series that is long enough", lambda x: _series(x, 1e-5, 1, 1 / 2, 1 / 6), *_EXPREL),
)
# fmt: on

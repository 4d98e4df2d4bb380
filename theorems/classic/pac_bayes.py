"""Bounds on the loss of any learner, from how far its posterior moves: PAC-Bayes, and mutual information."""

from lemmata.theorems.classic.concentration import SAMPLE
from lemmata.theorems.classic.sources import cite
from lemmata.theorems.sections import PROBLEMS, Section

section = Section(cite)

_LOSSES = "loss in [0, 1]^(size, inputs, labels)"
_ANY_PRIOR = ("delta in (0, 1]", "prior in simplex(size)", _LOSSES)
_MEANS = ("train = posterior_mean(train_mean(loss[drawn]))", "test = posterior_mean(test_mean(loss[drawn]))")
_DIVERGENCE = "divergence = kl(posterior, prior)"
_EXCESS = "(test_mean(loss[drawn]) - train_mean(loss[drawn]))"
_SHORTFALL = ("moment = test_mean(exp(-c*loss[drawn]))", "shortfall = -c*n*train - n*posterior_mean(log(moment))")
_FALLS_SHORT = "shortfall > divergence + log(1/delta)"
_CHANGE_OF_MEASURE = "classic.seeger-maurer-step-change-of-measure"

section.define(
    "classic.mcallester(KL, n, delta) = sqrt(classic.seeger_maurer(KL, n, delta)/2)",
    keywords={"KL": "divergence"},
)
section.theorem(
    "classic.mcallester",
    at="McAllester (1999), with the constant of Maurer (2004)",
    says="With probability 1 - delta, the posterior's expected loss exceeds its training loss by at most "
    "sqrt((KL + log(2 sqrt(n)/delta))/(2n)).",
    over=PROBLEMS,
    for_=_ANY_PRIOR,
    let=(*_MEANS, _DIVERGENCE),
    holds="prob(test - train > classic.mcallester(divergence, n, delta)) <= delta",
    proof=["classic.seeger-maurer", "classic.pinsker-step-binary"],
)

section.define(
    "classic.seeger_maurer(KL, n, delta) = (KL + log(2*sqrt(n)/delta))/n",
    given=f"KL >= 0, {SAMPLE}",
    keywords={"KL": "divergence"},
)
section.theorem(
    "classic.seeger-maurer",
    at="Seeger (2002) and Maurer (2004)",
    says="With probability 1 - delta, the binary divergence of the posterior's training loss from its expected "
    "loss is at most (KL + log(2 sqrt(n)/delta))/n.",
    over=PROBLEMS,
    for_=_ANY_PRIOR,
    let=(*_MEANS, _DIVERGENCE),
    holds="prob(kl(bernoulli(train), bernoulli(test)) > classic.seeger_maurer(divergence, n, delta)) <= delta",
    proof=[
        "classic.seeger-maurer-step-convex",
        _CHANGE_OF_MEASURE,
        "classic.seeger-maurer-step-coin",
        "classic.seeger-maurer-step-moment",
    ],
    note="Maurer assumes n >= 8, which only the bound on the moment uses. That bound holds from n = 1, where it is "
    "an equality, so every n is claimed.",
)
section.proved(
    "classic.seeger-maurer-step-log-sum",
    says="The log-sum inequality: p log(p/q) is jointly convex.",
    for_=("a in [0, 1]", "p, r, u >= 0", "q, s, v > 0"),
    given=("u == a*p + (1 - a)*r", "v == a*q + (1 - a)*s"),
    holds="xlogy(u, u/v) <= a*xlogy(p, p/q) + (1 - a)*xlogy(r, r/s)",
    effort=2,
)
section.proved(
    "classic.seeger-maurer-step-convex",
    says="The binary divergence is jointly convex, so the posterior's mean can be taken outside it.",
    for_=("a, p, r in [0, 1]", "q, s in (0, 1)"),
    let="d(x, y) = xlogy(x, x/y) + xlogy(1 - x, (1 - x)/(1 - y))",
    holds="d(a*p + (1 - a)*r, a*q + (1 - a)*s) <= a*d(p, q) + (1 - a)*d(r, s)",
    have=["0 < a*q + (1 - a)*s < 1"],
    using=[
        "classic.seeger-maurer-step-log-sum with u = a*p + (1 - a)*r, v = a*q + (1 - a)*s,"
        " a = a, p = p, q = q, r = r, s = s",
        "classic.seeger-maurer-step-log-sum with u = 1 - (a*p + (1 - a)*r), v = 1 - (a*q + (1 - a)*s),"
        " a = a, p = 1 - p, q = 1 - q, r = 1 - r, s = 1 - s",
    ],
    effort=2,
)
section.proved(
    _CHANGE_OF_MEASURE,
    at="Donsker and Varadhan (1975)",
    says="A mean under the posterior is at most the divergence plus a log-moment under the prior.",
    for_=("q, prior in simplex(K)", "f in (-inf, inf)^K"),
    holds="sum(q*f) <= kl(q, prior) + log(sum(prior*exp(f)))",
)
section.fact(
    "classic.seeger-maurer-step-coin",
    says="For any loss in [0, 1], the moment is at most that of a coin, which does not depend on its bias.",
    over=PROBLEMS,
    for_="loss in [0, 1]^(inputs, labels)",
    holds="mean(exp(n*kl(bernoulli(train_mean(loss)), bernoulli(test_mean(loss)))))"
    " <= sum(binomial(n, k)*(k/n)^k*(1 - k/n)^(n - k) for k in 0..n)",
)
section.proved(
    "classic.seeger-maurer-step-moment",
    says="The moment of a coin is at most 2 sqrt(n).",
    for_="n in 1..100",
    let="k = [j for j in 0..100]",
    holds="sum(cases(k <= n, binomial(n, k)*(k/n)^k*(1 - k/n)^(n - k), 0)) <= 2*sqrt(n)",
    note="Proved for n <= 100. For large n the moment is about sqrt(pi n/2).",
)

section.define(
    "classic.catoni(train, KL, n, delta, c) = (1 - exp(-c*train - (KL + log(1/delta))/n))/(1 - exp(-c))",
    given=f"0 <= train <= 1, KL >= 0, {SAMPLE}, c > 0",
    keywords={"KL": "divergence"},
)
section.theorem(
    "classic.catoni",
    at="Catoni (2007)",
    says="For c > 0 fixed in advance, with probability 1 - delta, the posterior's expected loss is at most "
    "(1 - exp(-c train - (KL + log(1/delta))/n))/(1 - exp(-c)).",
    over=PROBLEMS,
    for_=(*_ANY_PRIOR, "c > 0"),
    let=(*_MEANS, _DIVERGENCE),
    holds="prob(test > classic.catoni(train, divergence, n, delta, c)) <= delta",
    have=[
        "exp(-c) < 1",
        "prob(test > classic.catoni(train, divergence, n, delta, c))"
        " <= prob(-c*n*train - n*posterior_mean(log(test_mean(exp(-c*loss[drawn])))) > divergence + log(1/delta))",
    ],
    using=["classic.catoni-step-event", "classic.catoni-step-posterior"],
    proof=[
        "classic.hoeffding-step-chord",
        "classic.catoni-step-moment",
        _CHANGE_OF_MEASURE,
        "classic.catoni-step-invert",
    ],
    expect="proved",
)
section.proved(
    "classic.catoni-step-moment",
    says="For one hypothesis, the exponential moment of the training loss is at most that of a coin.",
    over=PROBLEMS,
    for_=("loss in [0, 1]^(inputs, labels)", "c > 0"),
    holds="mean(exp(-c*n*train_mean(loss))) <= (1 - (1 - exp(-c))*test_mean(loss))^n",
)
section.proved(
    "classic.catoni-step-posterior",
    says="By a change of measure and Markov's inequality, that moment bounds the posterior's training loss.",
    over=PROBLEMS,
    for_=(*_ANY_PRIOR, "c > 0"),
    let=(
        _MEANS[0],
        _DIVERGENCE,
        *_SHORTFALL,
        "Z = sum(prior*by_hypothesis(exp(-c*n*train_mean(loss[drawn]))/moment^n))",
    ),
    holds=f"prob({_FALLS_SHORT}) <= delta",
    have=["mean(Z) <= 1", "shortfall <= divergence + log(Z)", f"prob({_FALLS_SHORT}) <= delta*mean(Z)"],
)
section.proved(
    "classic.catoni-step-jensen",
    says="By Jensen's inequality, the posterior's expected loss bounds its mean of the log-moment of one draw.",
    over=PROBLEMS,
    for_=(_LOSSES, "c > 0"),
    let=(_MEANS[1], _SHORTFALL[0]),
    holds="exp(posterior_mean(log(moment))) <= 1 - (1 - exp(-c))*test",
    have=[
        "exp(posterior_mean(log(moment))) <= posterior_mean(moment)",
        "moment <= 1 - (1 - exp(-c))*test_mean(loss[drawn])",
        "posterior_mean(moment) <= 1 - (1 - exp(-c))*test",
    ],
)
section.proved(
    "classic.catoni-step-solve",
    says="Those two bounds on the posterior's mean m of the log-moment bound the expected loss.",
    for_=("train, test, KL, m in reals", "n >= 1", "delta > 0", "k > 0", "c > 0"),
    let="level = -c*train - KL/n + log(delta)/n",
    given=("exp(m) <= 1 - k*test", "-c*n*train - n*m <= KL - log(delta)"),
    holds="test <= (1 - exp(level))/k",
    have=["level <= m", "exp(level) <= exp(m)"],
)
section.proved(
    "classic.catoni-step-event",
    says="So the bound can fail only where the training loss falls short. The condition follows from c > 0.",
    over=PROBLEMS,
    for_=(*_ANY_PRIOR, "c > 0"),
    let=(*_MEANS, _DIVERGENCE, *_SHORTFALL),
    given="exp(-c) < 1",
    holds=f"{_FALLS_SHORT} or test <= (1 - exp(-c*train - (divergence + log(1/delta))/n))/(1 - exp(-c))",
    using=[
        "classic.catoni-step-jensen",
        "classic.catoni-step-solve with train = train, test = test, KL = divergence, m = posterior_mean(log(moment)),"
        " k = 1 - exp(-c), c = c, n = n, delta = delta",
    ],
)
section.proved(
    "classic.catoni-step-invert",
    says="The bound is the expected loss at which Markov's inequality on that moment is an equality.",
    for_=("train in [0, 1]", "divergence >= 0", "n >= 1", "delta in (0, 1]", "c > 0"),
    holds="1 - (1 - exp(-c))*classic.catoni(train, divergence, n, delta, c)"
    " == exp(-c*train - divergence/n)*delta^(1/n)",
)

section.define("classic.xu_raginsky(I, n) = sqrt(I/(2*n))", given="I >= 0, n >= 1", keywords={"I": "information"})
section.theorem(
    "classic.xu-raginsky",
    at="Xu and Raginsky (2017)",
    says="On average, the expected and training losses differ by at most sqrt(I(S; h)/(2n)).",
    over=PROBLEMS,
    for_=_LOSSES,
    holds="abs(mean(test_mean(loss[drawn]) - train_mean(loss[drawn]))) <= classic.xu_raginsky(info, n)",
    have=f"2*n*mean{_EXCESS}^2 <= info",
    proof=[
        "classic.hoeffding-step-lemma",
        "classic.xu-raginsky-step-decoupled",
        _CHANGE_OF_MEASURE,
        "classic.xu-raginsky-step-optimise",
    ],
    note="A loss in [0, 1] is sub-Gaussian with variance 1/4.",
    expect="proved",
)
section.proved(
    "classic.xu-raginsky-step-decoupled",
    says="On a sample that is independent of the hypothesis, the difference is sub-Gaussian with variance 1/(4n).",
    over=PROBLEMS,
    for_=(_LOSSES, "lam in reals"),
    holds="log(mean(fresh_mean(exp(lam*(test_mean(loss[drawn]) - train_mean(loss[drawn])))))) <= lam^2/(8*n)",
    have=[
        f"fresh_mean(exp(lam*{_EXCESS})) <= exp(lam^2/(8*n))",
        f"mean(fresh_mean(exp(lam*{_EXCESS}))) <= exp(lam^2/(8*n))",
    ],
)
section.proved(
    "classic.xu-raginsky-step-optimise",
    says="The change of measure gives I/lam + lam/(8n) for each lam > 0, and the bound is this at the best lam.",
    for_=("information > 0", "n >= 1"),
    let="lam = sqrt(8*n*information)",
    holds="information/lam + lam/(8*n) == classic.xu_raginsky(information, n)",
)

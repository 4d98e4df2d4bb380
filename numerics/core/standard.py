"""The standard functions and the quantities of a learning problem, defined in the claim language itself."""

from collections.abc import Iterable, Mapping
from functools import cache

from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.parse import parse_definition
from lemmata.numerics.primitives.functions import FUNCTIONS

Library = Mapping[str, Definition]

_LAWS = "given is_distribution(p), is_distribution(q)"
_CHANNEL = "given is_distribution(p), len(W) == len(p), all(is_distribution(W[i]) for i in 1..len(W))"

ELEMENTARY = (
    "π = pi",
    "clip(x, low, high) = min(max(x, low), high)",
    "indicator(condition) = cases(condition, 1, 0)",
    "softmax(x) = _law(exp(x - max(x))/sum(exp(x - max(x))))",
    "logsumexp(x) = log(sum(exp(x)))",
    "outer(u, v) = [_outer(u[i], v) for i in 1..len(u)]",
    "transpose(M) = [[M[i, j] for i in 1..len(M)] for j in 1..len(M[1])]",
)

# The forms with a _ choose by the ranks of their arguments: see matrices.py.
MATRICES = (
    "dot(x, y) = _dot(x, y)",
    "norm(x) = _norm(x)",
    "p_norm(x, p) = cases(p == inf, max(abs(_vector(x))), sum(_powers(x, p))^(1/p)) given p >= 1",
    "matmul(A, B) = _matmul(A, B)",
    "trace(A) = sum(A[i, i] for i in 1..len(A)) given len(_square(A)) == len(A[1])",
    "identity(n) = [[indicator(i == j) for j in 1.._size(n)] for i in 1.._size(n)]",
    "det(A) = _det(A)",
    "inv(A) = _inv(A)",
    "psd(A) = _psd(A)",
)

_PAIRS = "for x in domain(f) for y in domain(f)"
_CHORD = "t*f(x) + (1 - t)*f(y)"
# The first argument of each is a function. They apply it only within its domain, which is convex.
PROPERTIES = (
    f"convex(f) = all(f(t*x + (1 - t)*y) <= {_CHORD} {_PAIRS} for t in [0, 1])",
    f"concave(f) = all(f(t*x + (1 - t)*y) >= {_CHORD} {_PAIRS} for t in [0, 1])",
    f"strongly_convex(f, mu) = all(f(t*x + (1 - t)*y) <= {_CHORD} - mu*t*(1 - t)*dot(x - y, x - y)/2 {_PAIRS}"
    " for t in [0, 1])",
    f"increasing(f) = all(f(x) <= f(y) {_PAIRS} if all(x <= y))",
    f"decreasing(f) = all(f(x) >= f(y) {_PAIRS} if all(x <= y))",
    f"lipschitz(f, G) = all(norm(f(x) - f(y)) <= G*norm(x - y) {_PAIRS})",
    f"smooth(f, L) = differentiable(f) and all(norm(grad(f, x) - grad(f, y)) <= L*norm(x - y) {_PAIRS})",
)
PROPERTY_NAMES = frozenset(text.partition("(")[0] for text in PROPERTIES)

# Each is only read at the values that its law takes: see named_laws.py.
DENSITIES = (
    "Bernoulli.mass(k, p) = cases(k == 1, p, 1 - p)",
    "Binomial.mass(k, n, p) = binomial(n, k)*p^k*(1 - p)^(n - k)",
    "Poisson.mass(k, rate) = exp(-rate)*rate^k/factorial(k)",
    "Normal.density(x, m, s) = exp(-(x - m)^2/(2*s^2))/(s*sqrt(2*pi))",
    "Uniform.density(x, a, b) = 1/(b - a)",
    "Exponential.density(x, rate) = rate*exp(-rate*x)",
    "Laplace.density(x, m, b) = exp(-abs(x - m)/b)/(2*b)",
    "Gamma.density(x, shape, rate) = rate^shape*x^(shape - 1)*exp(-rate*x - lgamma(shape))",
    "Beta.density(x, a, b) = x^(a - 1)*(1 - x)^(b - 1)*exp(lgamma(a + b) - lgamma(a) - lgamma(b))",
    "ChiSquared.density(x, nu) = Gamma.density(x, nu/2, 1/2)",
)

# `_law` promises that its argument, whatever the shapes, is a distribution or else undefined in every entry. A function
# that asks `is_distribution` of an argument must use that argument.
DISTRIBUTIONS = (
    "entropy(p) = -sum(xlogy(p, p)) given is_distribution(p)",
    f"kl(p, q) = sum(cases(p > 0, p*log(p/q), 0)) {_LAWS}",
    "renyi(a, p, q) = cases(a == 1, kl(p, q), cases(a == inf, log(max(cases(p > 0, p/q, 0))),"
    f" log(sum(cases(p > 0, cases(a == 0, q, p*(p/q)^(a - 1)), 0)))/(a - 1))) {_LAWS}, a >= 0",
    f"chi2(p, q) = sum(cases(p + q > 0, (p - q)^2/q, 0)) {_LAWS}",
    f"js(p, q) = (kl(p, _law((p + q)/2)) + kl(q, _law((p + q)/2)))/2 {_LAWS}",
    f"tv(p, q) = sum(abs(p - q))/2 {_LAWS}",
    f"hellinger2(p, q) = sum((sqrt(p) - sqrt(q))^2) {_LAWS}",
    "bernoulli(t) = [t, 1 - t] given 0 <= t <= 1",
    # A joint law P[x, y], and a channel W[x, y] whose rows are laws.
    f"product_law(p, q) = _law(outer(p, q)) {_LAWS}",
    f"joint_law(p, W) = _law([_outer(p[i], W[i]) for i in 1..len(p)]) {_CHANNEL}",
    f"output_law(p, W) = _law(sum(sum(p[i])*W[i] for i in 1..len(p))) {_CHANNEL}",
    "first_marginal(P) = _law([sum(P[i]) for i in 1..len(P)]) given is_distribution(P)",
    "second_marginal(P) = _law(sum(P[i] for i in 1..len(P))) given is_distribution(P)",
    "conditional_entropy(P) = entropy(P) - entropy(first_marginal(P))",
    "mutual_information(P) = kl(P, product_law(first_marginal(P), second_marginal(P)))",
    "sibson_information(a, P) = cases(a == 1, mutual_information(P), a/(a - 1)*log(sum(sum("
    "sum(P[i])*(P[i]/sum(P[i]))^a for i in 1..len(P) if sum(P[i]) > 0)^(1/a)))) given a > 0, is_distribution(P)",
    "augustin_information(a, P) = cases(a == 1, mutual_information(P), _augustin(a, first_marginal(P),"
    " [cases(sum(P[i]) > 0, P[i]/sum(P[i]), P[i]) for i in 1..len(P)])) given a > 0, is_distribution(P)",
)

LEARNING = (
    "prob(event) = mean(event)",
    "hypothesis = hypotheses[drawn]",
    "test_mean(table) = sum(joint*table)",
    "posterior_mean(x) = sum(cases(posterior > 0, posterior*by_hypothesis(x), 0))",
    "fresh_mean(x) = sum(sample_law*by_sample(x))",
    "train_ce = -train_mean(log(hypothesis))",
    "test_ce = -test_mean(log(hypothesis))",
    "accuracy = test_mean(hypothesis)",
    "risk = 1 - accuracy",
    "gap = -log(accuracy) - train_ce",
    "mistakes = [[y for y in 1..labels] != argmax(hypothesis[x]) for x in 1..inputs]",
    "error = test_mean(mistakes)",
    "train_error = train_mean(mistakes)",
    "uniform = _law([1/size for j in 1..size])",
    "marginal = _law(mean(posterior))",
    "sample_law = _law(by_sample(train_product(joint)))",
    "sample_given_h = _law(sample_law*by_sample(posterior[drawn])/marginal[drawn])",
    "tilted = _law(by_sample(train_product(joint*hypothesis/accuracy)))",
    "info = mean(log(posterior[drawn]/marginal[drawn]))",
    "sibson(a) = cases(a == 1, info, a/(a - 1)*log(sum(by_hypothesis(fresh_mean(posterior[drawn]^a))^(1/a))))"
    " given a > 0, is_distribution(posterior)",
    "augustin(a) = cases(a == 1, info, _augustin(a, sample_law, by_hypothesis(by_sample(posterior[drawn]))))"
    " given a > 0, is_distribution(posterior)",
)
LEARNING_NAMES = frozenset(text.partition(" ")[0].partition("(")[0] for text in LEARNING)


def library_of(texts: Iterable[str]) -> dict[str, Definition]:
    definitions = [parse_definition(text) for text in texts]
    return {definition.name: definition for definition in definitions if isinstance(definition, Definition)}


@cache
def standard_library() -> Library:
    recorded = [record.defined_as(record.formula) for record in FUNCTIONS.values() if record.formula]
    return library_of((*recorded, *ELEMENTARY, *MATRICES, *PROPERTIES, *DENSITIES, *DISTRIBUTIONS, *LEARNING))

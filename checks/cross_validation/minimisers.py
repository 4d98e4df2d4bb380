"""Cross-checks by distance: the linear learners against certified minimisers, posteriors and mean risks."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import gammaln, xlogy

from lemmata.checks.cross_validation.discrete import ONE_BIT, ONE_POINT, ORIGIN, TWO_BITS, Law, as_texts
from lemmata.checks.cross_validation.subjects import Backend, Implementation, MakeResult
from lemmata.checks.results import Result
from lemmata.checks.values import evaluate
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.learners.linear import LinearFits, Samples, softmax
from lemmata.theorems.verdicts import Verdict

W, B = 0.25, 0.5
_SETTINGS = {"W": W, "B": B}
# The fits are asked for an objective within 1e-12, and a probability errs by about the square root of that.
TIGHT, ITERATIVE, CLOSED_FORM = 1e-12, 1e-5, 1e-12
Fit = Callable[[Samples], LinearFits]


@dataclass(frozen=True)
class Comparison:
    what: str
    witness: dict[str, Any]
    computed: Any
    certified: Any
    tolerance: float
    converged: bool = True

    @property
    def distance(self) -> float:
        return float(np.nan_to_num(np.abs(self.computed - np.array(self.certified, float)).max(), nan=math.inf))


def agreement(result: MakeResult, backend: Backend, comparisons: Iterable[Comparison]) -> Result:
    seen = []
    for one in comparisons:
        if one.distance > one.tolerance or not one.converged:
            reason = (
                f"{one.what}: {backend} gives {np.ravel(one.computed).tolist()}"
                f"{'' if one.converged else ' and did not converge'}, but the certified value is "
                f"{np.ravel(one.certified).astype(float).tolist()}; the tolerance is {one.tolerance:g}"
            )
            return result(verdict=Verdict.REFUTED, reason=reason, witness=one.witness)
        seen.append(one)
    worst = max(seen, key=lambda one: one.distance / one.tolerance)
    values = sum(np.size(one.computed) for one in seen)
    reason = (
        f"{values} values from {backend}; the closest call is off by {worst.distance:.2g}, "
        f"of {worst.tolerance:g} allowed ({worst.what})"
    )
    return result(verdict=Verdict.CHECKED, reason=reason, instances=values)


def logistic_minimisers(backend: Backend, implementation: Implementation) -> Iterator[Comparison]:
    constrained = partial(implementation.fit_constrained, W=W, B=B, tolerance=TIGHT)
    # At one input H_lin reaches the weights in [1, exp(2(W|x| + B))], where the minimiser has a closed form.
    clipped = "[normalised(disgen.best_weights(c[1]/sum(c), exp(2*(W*sqrt(sum(x[1]^2)) + B))))]"
    for law in (ORIGIN, ONE_POINT):
        counts = np.array([law.odds, [[4, 3, 3]], [[9, 1, 0]], [[1, 0, 0]], [[2, 2, 0]], [[1, 30, 3]]])
        yield from _probabilities("constrained fit", constrained, law, counts, clipped, ITERATIVE, backend)
    # With mirrored counts the scores differ by t and −t at the two inputs, where t solves one equation.
    mirrored = np.array([[[k, 7 - k], [7 - k, k]] for k in (0, 2, 6)])
    balance = "[softmax([t, 0]), softmax([0, t])]"
    for C in (0.5, 20):
        t = {"t": f"root(c[1, 1] - 7/(1 + exp(-u)) == 2*u/{C}, u, -10, 10)"}
        penalised = partial(implementation.fit_logistic, C=C, tolerance=TIGHT)
        yield from _probabilities(f"fit with C = {C}", penalised, ONE_BIT, mirrored, balance, ITERATIVE, backend, t)
    # Elsewhere there is no closed form, but convexity certifies a fit: by its duality gap, or its gradient.
    gap = "sum(slope*a) + sum(tilt*b) + W*sum(sqrt(sum(slope[k]^2)) for k in 1..3) + B*sum(abs(tilt))"
    outside = "max(0, max(sqrt(sum(a[k]^2)) for k in 1..3) - W, max(abs(b)) - B)"
    gradient = "sum((slope + a/(2*sum(c)))^2) + sum(tilt^2)"
    yield from _optimality("duality gap of the constrained fit", constrained, f"abs({gap}) + {outside}", backend)
    penalised = partial(implementation.fit_logistic, C=2, tolerance=TIGHT)
    yield from _optimality("squared gradient of the fit with C = 2", penalised, gradient, backend)


def naive_bayes_posteriors(backend: Backend, implementation: Implementation) -> Iterator[Comparison]:
    counts = np.array([TWO_BITS.odds, *TWO_BITS.drawn_samples(200, 2)])
    lets = {"size": "sum(c[i] for i in 1..4)", "ones(j)": "sum(c[i]*x[i, j] for i in 1..4)"}
    for alpha in (0, 1):
        rate = {"u(j)": f"(ones(j) + {alpha})/(size + 2*{alpha})"}
        formula = "[normalised(size*prod(u(j)^x[i, j]*(1 - u(j))^(1 - x[i, j]) for j in 1..2)) for i in 1..4]"
        fit = partial(implementation.fit_discrete, alpha=alpha)
        what = f"discrete, with alpha = {alpha}"
        yield from _probabilities(what, fit, TWO_BITS, counts, formula, CLOSED_FORM, backend, lets | rate)
    lets |= {
        "mu(j)": "ones(j)/size",
        "pooled(j)": "sum(sum(c[i]*(x[i, j] - mu(j))^2) for i in 1..4)/sum(c) + 1e-9",
    }
    formula = "[normalised(size*exp(-sum((x[i, j] - mu(j))^2/(2*pooled(j)) for j in 1..2))) for i in 1..4]"
    fit = partial(implementation.fit_gaussian)
    yield from _probabilities("Gaussian", fit, TWO_BITS, counts, formula, CLOSED_FORM, backend, lets)


def mean_risks(backend: Backend, implementation: Implementation) -> Iterator[Comparison]:
    """Each learner is fitted to every sample. The certified side enumerates the ideal learner's risk."""
    soft = "1 - sum(joint*h)"
    cases: list[tuple[str, Fit, Law, int, dict[str, str], dict[str, str], float]] = [
        (
            "constrained logistic regression",
            partial(implementation.fit_constrained, W=W, B=B, tolerance=TIGHT),
            ONE_POINT,
            5,
            {"h": "[normalised(disgen.best_weights(counts[1]/n, exp(2*(W + B))))]"},
            {"risk": soft, "cross_entropy": "-sum(joint*log(h))"},
            ITERATIVE,
        ),
        (
            # At the one input 0 only the free intercepts act, so the fit is the frequencies.
            "penalised logistic regression",
            partial(implementation.fit_logistic, tolerance=TIGHT),
            ORIGIN,
            6,
            {"h": "counts/n"},
            {"risk": soft, "confidence": "max(h)"},
            ITERATIVE,
        ),
        (
            "discrete naive Bayes",
            partial(implementation.fit_discrete, alpha=1),
            ONE_BIT,
            5,
            {"seen": "counts[1] + counts[2]", "h": "[normalised(seen*(counts[i] + 1)/(seen + 2)) for i in 1..2]"},
            {"risk": soft, "error": "1 - sum(joint[i, argmax(h[i])] for i in 1..2)"},
            CLOSED_FORM,
        ),
        (
            "Gaussian naive Bayes",
            partial(implementation.fit_gaussian, floor=0.125),
            ONE_BIT,
            4,
            {
                "seen": "counts[1] + counts[2]",
                "mu": "counts[2]/max(seen, 1)",
                "h": "[normalised(seen*exp(-(i - 1 - mu)^2/(2*(sum(counts[1]*mu)/n + 1/8)))) for i in 1..2]",
            },
            {"risk": soft},
            CLOSED_FORM,
        ),
    ]
    for name, fit, law, m, lets, formulas, tolerance in cases:
        counts = law.every_sample(m)
        chances = np.exp(gammaln(m + 1) + (xlogy(counts, law.joint) - gammaln(counts + 1)).sum(axis=(1, 2)))
        fits = fit(law.samples(counts, backend))
        risks, uniform = law.risks(fits, backend, implementation), [[f"1/{len(row)}"] * len(row) for row in law.odds]
        problem = {"joint": law.exact_joint, "hypotheses": [uniform], "learner": {"kind": "erm"}, "n": m}
        certified = _certified([f"mean({formula})" for formula in formulas.values()], lets, problem)
        for risk, value in zip(formulas, certified):
            what = f"mean {risk.replace('_', '-')} of {name} over {len(counts)} samples"
            mean = chances @ getattr(risks, risk)
            yield Comparison(what, {"problem": problem}, mean, value, tolerance, bool(fits.converged.all()))


def _probabilities(
    what: str,
    fit: Fit,
    law: Law,
    counts: np.ndarray,
    formula: str,
    tolerance: float,
    backend: Backend,
    lets: dict[str, str] | None = None,
) -> Iterator[Comparison]:
    """The fitted h[x][y] beside a formula in the counts c and the inputs x."""
    fits = fit(law.samples(counts, backend))
    for c, h, converged in zip(counts, to_numpy(softmax(law.scores(fits, backend))[0]), to_numpy(fits.converged)[0]):
        witness = law.witness(c)
        yield Comparison(what, witness, h.T, _certified(formula, witness | (lets or {})), tolerance, converged)


def _optimality(what: str, fit: Fit, formula: str, backend: Backend) -> Iterator[Comparison]:
    """A formula in the gradient of the mean loss at the fitted weights a and intercepts b, which should be 0."""
    counts = np.array([TWO_BITS.odds, [[5, 0, 0], [0, 4, 0], [0, 0, 3], [0, 1, 1]]])
    fits = fit(TWO_BITS.samples(counts, backend))
    weights, intercepts, converged = (to_numpy(part)[0] for part in (fits.weights, fits.intercepts, fits.converged))
    lets = {
        "residual": "[sum(c[i])*softmax([sum(a[k]*x[i]) for k in 1..3] + b) - c[i] for i in 1..4]/sum(c)",
        "slope": "[sum(residual[i, k]*x[i] for i in 1..4) for k in 1..3]",
        "tilt": "sum(residual[i] for i in 1..4)",
    }
    for c, a, b, done in zip(counts, weights, intercepts, converged):
        witness = TWO_BITS.witness(c) | {"a": as_texts(a), "b": as_texts(b)}
        finite = np.isfinite(a).all() and np.isfinite(b).all()
        # Rounded up inside the formula, which spares the evaluator a hopeless hunt for a closed form.
        value = float(_certified(f"ceil(1e16*({formula}))/1e16", witness | lets)) if finite else math.nan
        yield Comparison(what, witness, value, 0, 1e-11, done)


def _certified(formula: Any, at: dict[str, Any], problem: dict[str, Any] | None = None) -> Any:
    return evaluate(formula, at={"normalised(v)": "v/sum(v)", **_SETTINGS, **at}, problem=problem, digits=17).value

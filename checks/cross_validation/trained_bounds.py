"""The papers' bounds at trained hypotheses, with their slack."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from lemmata.checks.array_functions import array_function
from lemmata.checks.cross_validation.discrete import ONE_BIT, TWO_BITS, Law, as_texts
from lemmata.checks.cross_validation.frequencies import FALSE_ALARM_RATE
from lemmata.checks.cross_validation.subjects import Backend, Implementation, MakeResult
from lemmata.checks.experiments.intervals import frequency
from lemmata.checks.results import Result
from lemmata.checks.values import evaluate
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.learners.linear import LinearFits
from lemmata.theorems.verdicts import Verdict

# exp(2B) > 3, so these laws meet the repaired hypothesis: max p ≤ exp(2B) min p at every input.
W, B = 1.0, 0.6
DELTA, DRAWS = 0.05, 1_000
# A law with a near tie, where the √2 bound is nearly attained.
NEAR_TIE = Law((("0",),), ((11, 9),))
_ROUNDING = 1e-9


@dataclass(frozen=True)
class _Trained:
    learner: str
    law: Law
    counts: np.ndarray
    fits: LinearFits

    def witness(self, row: int, backend: Backend) -> dict[str, Any]:
        scores = to_numpy(self.law.scores(self.fits, backend))[row].T
        return {"P": self.law.exact_joint, "c": self.counts[row].astype(str).tolist(), "scores": as_texts(scores)}


def square_root_bound(result: MakeResult, backend: Backend, implementation: Implementation) -> Result:
    """Floats find the closest call among all the fits, and the catalogue's own functions then certify it."""
    bound, calls, total = array_function(implementation.square_root_bound, "X_log"), [], 0
    for trained in _trained(backend, implementation, only_constrained=True):
        weights, intercepts = (to_numpy(part)[0] for part in (trained.fits.weights, trained.fits.intercepts))
        excess = np.maximum(np.linalg.norm(weights, axis=-1) - W, abs(intercepts) - B).max(axis=-1)
        if not (excess <= _ROUNDING).all():
            reason = f"a fit with {backend} lies outside H_lin with W = {W} and B = {B}, by {excess.max():.3g}"
            witness = trained.witness(int(excess.argmax()), backend)
            return result(verdict=Verdict.REFUTED, reason=reason, witness=witness)
        joint, risks = trained.law.joint, trained.law.risks(trained.fits, backend, implementation)
        entropy = -(joint * np.log(joint / joint.sum(axis=1, keepdims=True))).sum()
        ratios = (risks.error - 1 + joint.max(axis=1).sum()) / bound((risks.cross_entropy - entropy).clip(min=1e-12))
        calls.append((float(ratios.max()), trained.witness(int(ratios.argmax()), backend)))
        total += len(ratios)
    ratio, witness = max(calls, key=lambda call: call[0])
    lets = {
        "p(i)": "P[i]/sum(P[i])",
        "w(i)": "exp(scores[i] - min(scores[i]))",
        "ceiling": f"exp(2*({B} + {W}*sqrt(2)))",
        "X_01": "sum(sum(P[i])*disgen.zero_one_excess(p(i), w(i)) for i in 1..len(P))",
        "X_log": "sum(sum(P[i])*disgen.logistic_excess(p(i), w(i), ceiling) for i in 1..len(P))",
    }
    left, right = map(float, evaluate(["X_01", implementation.square_root_bound], at=witness | lets, digits=12).value)
    sides = f"X_01 = {left:.6g} against a bound of {right:.6g}"
    if left > right or not math.isclose(left, ratio * right, rel_tol=1e-6, abs_tol=_ROUNDING):
        reason = f"certified {sides}, where {backend} gives a ratio of {ratio:.6g}"
        return result(verdict=Verdict.REFUTED, reason=reason, witness=witness)
    reason = f"{total:,} fits with {backend}; the closest call is {sides}, a slack of {right - left:.2g}"
    return result(verdict=Verdict.CHECKED, reason=reason, instances=total)


def hard_and_soft_risk(result: MakeResult, backend: Backend, implementation: Implementation) -> Result:
    least, total = np.full(2, math.inf), 0
    for trained in _trained(backend, implementation, only_constrained=False):
        risks = trained.law.risks(trained.fits, backend, implementation)
        slacks = np.stack([risks.risk - risks.error / 2, 1 - risks.confidence + risks.error - risks.risk])
        if not (slacks >= -_ROUNDING).all():
            row = int(slacks.min(axis=0).argmin())
            values = f"R* = {risks.error[row]:.6g}, R = {risks.risk[row]:.6g} and c = {risks.confidence[row]:.6g}"
            reason = f"{trained.learner} with {backend} has {values}"
            return result(verdict=Verdict.REFUTED, reason=reason, witness=trained.witness(row, backend))
        least, total = np.minimum(least, slacks.min(axis=1).clip(min=0)), total + slacks.shape[1]
    reason = (
        f"{total:,} fits of four learners with {backend}; the least slack is {least[0]:.2g} below, "
        f"and {least[1]:.2g} above, where a fit with c = 1 has none"
    )
    return result(verdict=Verdict.CHECKED, reason=reason, instances=total)


def sample_complexity(result: MakeResult, backend: Backend, implementation: Implementation) -> Result:
    """Each bound may fail with probability delta, so it is contradicted only by more failures than that explains."""
    bounds, slacks = list(_explicit_bounds(backend, implementation)), []
    test = (
        f"{DRAWS:,} samples each with {backend}, delta = {DELTA}; Clopper–Pearson intervals with a false-alarm rate of "
        f"{FALSE_ALARM_RATE:g}"
    )
    for name, m, excesses, bound in bounds:
        excesses = np.where(abs(excesses) < 1e-11, 0, excesses)  # The limits are known to 12 digits.
        failures = frequency(int((~(excesses <= bound)).sum()), DRAWS, FALSE_ALARM_RATE / (2 * len(bounds)))
        if failures.low > DELTA:
            reason = (
                f"{name} at m = {m:,}: the excess is above the bound {bound:.3g} with frequency {failures} ({test})"
            )
            return result(verdict=Verdict.NOT_REPRODUCED, reason=reason)
        slacks.append(f"{name} at m = {m:,}, {np.quantile(excesses, 1 - DELTA):.2g} against {bound:.2g}")
    reason = f"the {1 - DELTA:.0%} quantile of the excess risk and its bound: {'; '.join(slacks)} ({test})"
    return result(verdict=Verdict.REPRODUCED, reason=reason, instances=DRAWS * len(bounds))


def _explicit_bounds(backend: Backend, implementation: Implementation) -> Iterator[tuple[str, int, np.ndarray, float]]:
    law = TWO_BITS
    at = {"P": law.exact_joint, "x": law.inputs, "K": 3, "d": 2, "delta": DELTA, "A": f"{W}*sqrt(2) + {B}"}

    def value(formula: str, **more: Any) -> float:
        return float(evaluate(formula, at=at | more, digits=12))

    def risks(fit: Any, m: int) -> Any:
        return law.risks(fit(law.samples(law.drawn_samples(m, DRAWS), backend)), backend, implementation)

    constrained = partial(implementation.fit_constrained, W=W, B=B)
    # The limit is the fit to the law itself. It comes from our own code, which logistic_minimisers certifies.
    trusted = Implementation()
    limit = trusted.fit_constrained(law.samples(np.array([law.odds]), backend), W, B)
    best = float(law.risks(limit, backend, trusted).cross_entropy[0])
    for m in (1_000, 100_000_000):
        excesses = risks(constrained, m).cross_entropy - best
        yield "disgen.prop-1-explicit", m, excesses, value("disgen.logistic_bound(m, delta, K, A)", m=m)
    # As in the corollary's proof, the excess is taken over the Bayes error, which asks more than its statement does.
    nu, eps = best - value("-sum(P[i, y]*log(P[i, y]/sum(P[i])) for i in 1..4 for y in 1..K)") + _ROUNDING, 0.3
    m = math.ceil(value("disgen.logistic_samples(eps, nu, delta, K, A)", eps=eps, nu=nu))
    yield "disgen.cor-1-explicit", m, risks(constrained, m).error - value("1 - sum(max(P[i]) for i in 1..4)"), eps
    lets = {
        "prior": "sum(P[i] for i in 1..4)",
        "u": "[sum(P[i]*x[i, j] for i in 1..4)/prior for j in 1..d]",
        "rho": "min(min(prior), min(u), min(1 - u))",
        "a": "[log(prior) + sum(x[i, j]*log(u[j]) + (1 - x[i, j])*log(1 - u[j]) for j in 1..d) for i in 1..4]",
        "tau": "disgen.naive_bayes_margin(m, delta, K, d, rho)",
    }
    least = value("1 - sum(P[i, argmax(a[i])] for i in 1..4)", **lets, m=1)
    for m in (100_000, 10_000_000):
        close = value("sum(sum(P[i])*(sum(a[i] >= max(a[i]) - tau*d) >= 2) for i in 1..4)", **lets, m=m)
        excesses = risks(partial(implementation.fit_discrete, alpha=0), m).error - least
        yield "disgen.thm-4-explicit", m, excesses, close


def _trained(backend: Backend, implementation: Implementation, only_constrained: bool) -> Iterator[_Trained]:
    learners = {"constrained logistic regression": partial(implementation.fit_constrained, W=W, B=B)}
    if not only_constrained:
        learners["logistic regression"] = partial(implementation.fit_logistic)
        learners["discrete naive Bayes"] = partial(implementation.fit_discrete)
        learners["Gaussian naive Bayes"] = partial(implementation.fit_gaussian)
    drawn = np.concatenate([TWO_BITS.drawn_samples(m, 100) for m in (10, 40, 160)])
    for law, counts in ((NEAR_TIE, NEAR_TIE.every_sample(401)), (ONE_BIT, ONE_BIT.every_sample(7)), (TWO_BITS, drawn)):
        for name, fit in learners.items():
            yield _Trained(name, law, counts, fit(law.samples(counts, backend)))

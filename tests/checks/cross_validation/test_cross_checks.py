import math
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from lemmata import InputError, evaluate
from lemmata.checks.cross_validation.comparison import Instance
from lemmata.checks.cross_validation.frequencies import GAP_LEVELS
from lemmata.checks.cross_validation.problems import PROBLEMS
from lemmata.checks.cross_validation.subjects import Implementation
from lemmata.checks.cross_validation.suite import CROSS_CHECKS
from lemmata.checks.experiments.intervals import frequency
from lemmata.numerics.learners.sampling import Sampler
from lemmata.numerics.problems import stream

CHECKS = {check.id: check for check in CROSS_CHECKS}
GOOD = Implementation()


def planted(subject, **functions):
    return CHECKS[f"cross.numpy.{subject}"].run("cpu", Implementation(**functions))


def assert_passes(result):
    assert result.verdict == ("reproduced" if result.id.endswith(("frequencies", "complexity")) else "checked"), (
        result.reason
    )
    assert result.instances >= (7 if result.id.endswith(("risks", "enumeration")) else 20)


@pytest.mark.parametrize("id", CHECKS)
def test_the_packages_own_code_passes(id):
    if CHECKS[id].uses_torch:
        pytest.importorskip("torch")
    assert_passes(CHECKS[id].run("cpu"))


@pytest.mark.gpu
@pytest.mark.parametrize("id", [id for id, check in CHECKS.items() if check.uses_torch])
def test_it_passes_on_a_gpu(id):
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("no CUDA device")
    result = CHECKS[id].run("cuda")
    assert_passes(result)
    assert "torch on cuda" in result.reason


def test_listing_the_checks_imports_nothing_heavy():
    code = (
        "import sys, lemmata.checks.cross_validation.suite as suite; suite.resolve_device('cpu');"
        "print([name for name in ('torch', 'scipy', 'numpy') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"


def test_without_torch_its_checks_say_that_they_were_not_run(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = CHECKS["cross.torch.g"].run("auto")
    assert result.verdict == "stated"
    assert "not run" in result.reason
    assert "pip install" in result.reason
    with pytest.raises(InputError, match="torch is not installed"):
        CHECKS["cross.torch.g"].run("cuda")


def test_swapped_arguments_are_refuted_with_both_values():
    result = planted("divergences", kl=lambda p, q: GOOD.kl(q, p))
    assert result.verdict == "refuted"
    assert result.witness == {"p": ["1/2", "1/4", "1/4"], "q": ["1/8", "1/8", "3/4"]}
    for formula in ("kl(p, q)", "kl(q, p)"):
        assert evaluate(formula, at=result.witness, digits=20).value[:12] in result.reason


def naive_kl(p, q):
    with np.errstate(all="ignore"):
        return np.where(p > 0, p * np.log(p / q), 0).sum(axis=-1)


@pytest.mark.parametrize(
    ("subject", "functions"),
    [
        ("divergences", {"renyi": lambda a, p, q: GOOD.renyi(a, q, p)}),
        ("divergences", {"kl": naive_kl}),
        ("divergences", {"chi2": lambda p, q: np.nan_to_num(GOOD.chi2(p, q))}),
        ("divergences", {"js": lambda p, q: GOOD.js(p, q) * math.nan}),
        ("g", {"g": lambda delta, nu: nu / 2 + np.sqrt(-nu * np.log(delta)) - np.log(delta)}),
        ("g", {"g": lambda delta, nu: GOOD.g(delta, nu) * (1 + 1e-13)}),
    ],
)
def test_wrong_values_are_refuted(subject, functions):
    assert planted(subject, **functions).verdict == "refuted"


def first_of_the_tied(counts, hypotheses):
    return np.eye(len(hypotheses))[GOOD.erm_posterior(counts, hypotheses).argmax(axis=-1)]


def ties_by_tolerance(counts, hypotheses):
    logs = np.log(np.vectorize(lambda entry: float(Fraction(entry)))(hypotheses))
    scores = np.einsum("sxy,jxy->sj", counts, logs)
    winners = scores > scores.max(axis=-1, keepdims=True) - 1e-9
    return winners / winners.sum(axis=-1, keepdims=True)


def too_cold(counts, hypotheses, gamma):
    return GOOD.gibbs_posterior(counts, hypotheses, Fraction(gamma) * Fraction(5, 4))


@pytest.mark.parametrize(
    ("functions", "problem"),
    [
        ({"erm_posterior": first_of_the_tied}, "mirrored-ties"),
        ({"erm_posterior": ties_by_tolerance}, "near-ties"),
        ({"gibbs_posterior": too_cold}, "gibbs-with-an-empty-cell"),
    ],
)
@pytest.mark.parametrize(("subject", "verdict"), [("posteriors", "refuted"), ("frequencies", "not-reproduced")])
def test_a_wrong_learner_is_caught_both_ways(functions, problem, subject, verdict):
    result = planted(subject, **functions)
    assert (result.verdict, result.witness["problem"]["name"]) == (verdict, problem)


def test_a_sampler_that_drops_a_draw_is_caught():
    class Short(Sampler):
        def counts(self, joint, n, samples):
            return super().counts(joint, n - 1, samples)

    result = planted("frequencies", sampler=Short)
    assert result.verdict == "not-reproduced"
    assert all(words in result.reason for words in ("100,000 draws", "Clopper–Pearson", "1e-06"))


def stopped_early(samples, W, B, **options):
    return GOOD.fit_constrained(samples, W, B, steps=3)


def box_too_wide(samples, W, B, **options):
    return GOOD.fit_constrained(samples, W, 1.5 * B, **options)


def forgets_the_counts(fit):
    return lambda samples, **options: fit(replace(samples, counts=np.sign(samples.counts)), **options)


def risk_of_the_decision(scores, joint):
    found = GOOD.risks(scores, joint)
    return found._replace(risk=found.error / 3)


def loss_in_bits(scores, joint):
    found = GOOD.risks(scores, joint)
    return found._replace(cross_entropy=found.cross_entropy / math.log(2))


@pytest.mark.parametrize(
    ("subject", "functions", "words"),
    [
        ("logistic", {"fit_constrained": stopped_early}, "did not converge"),
        ("logistic", {"fit_constrained": box_too_wide}, "constrained fit"),
        ("logistic", {"fit_logistic": lambda samples, C, **more: GOOD.fit_logistic(samples, 2 * C, **more)}, "C = 0.5"),
        ("naive-bayes", {"fit_discrete": lambda samples, alpha: GOOD.fit_discrete(samples, alpha / 2)}, "alpha = 1"),
        ("naive-bayes", {"fit_gaussian": lambda samples: GOOD.fit_gaussian(samples, 1e-6)}, "Gaussian"),
        ("risks", {"fit_discrete": forgets_the_counts(GOOD.fit_discrete)}, "discrete naive Bayes"),
        ("risks", {"risks": loss_in_bits}, "cross-entropy"),
        ("sqrt-bound", {"square_root_bound": "sqrt(1.8*X_log)"}, "certified X_01 = 0.1"),
        ("sqrt-bound", {"fit_constrained": box_too_wide}, "outside H_lin"),
        ("sqrt-bound", {"risks": loss_in_bits}, "gives a ratio"),
        ("thm-A.1", {"risks": risk_of_the_decision}, "R* = "),
        ("sample-complexity", {"fit_constrained": forgets_the_counts(GOOD.fit_constrained)}, "prop-1-explicit"),
        ("sample-complexity", {"fit_discrete": forgets_the_counts(GOOD.fit_discrete)}, "thm-4-explicit"),
    ],
)
def test_a_wrong_linear_learner_or_bound_is_caught(subject, functions, words):
    result = planted(subject, **functions)
    assert result.verdict == ("not-reproduced" if subject == "sample-complexity" else "refuted")
    assert words in result.reason


def test_an_enumeration_that_rounds_like_float32_is_caught(monkeypatch):
    monkeypatch.setattr(stream, "scaled", lambda x, shift: np.ldexp(x.astype(np.float32).astype(float), shift))
    assert planted("enumeration").verdict == "refuted"


def test_no_gap_is_within_rounding_of_a_level():
    for problem in PROBLEMS:
        near = evaluate([f"prob(abs(gap - ({level})) < 1e-9)" for level in GAP_LEVELS], problem=problem, digits=3)
        assert near.exact == ["0"] * len(GAP_LEVELS)


def test_an_interval_leaves_half_the_rate_in_each_tail():
    def chance(p, hits):
        return sum(math.comb(40, k) * p**k * (1 - p) ** (40 - k) for k in hits)

    low, high = frequency(7, 40, 1e-8)[1:]
    assert (chance(low, range(7, 41)), chance(high, range(8))) == pytest.approx((5e-9, 5e-9), rel=1e-9, abs=0)
    assert frequency(0, 40, 0.1)[1:] == pytest.approx((0, 1 - 0.05 ** (1 / 40)))
    assert frequency(40, 40, 0.1)[1:] == pytest.approx((0.05 ** (1 / 40), 1))


@pytest.mark.parametrize(
    ("dtype", "computed", "certified", "ulps"),
    [
        ("float64", 1 + 2**-50, "1", 4),
        ("float32", 1 + 2**-22, "1", 2),
        ("float64", 5e-324, "0", 1),
        ("float64", -5e-324, "0", math.inf),
        ("float64", 1e308, "inf", math.inf),
        ("float64", math.inf, "1e300", math.inf),
        ("float32", math.inf, "1e300", 0),
    ],
)
def test_errors_are_measured_in_ulps(dtype, computed, certified, ulps):
    assert Instance("x", {}, dtype, computed, certified, certified, 1).ulps == ulps

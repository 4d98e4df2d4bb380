"""Each verdict is given measurements that bear its claim out, and planted ones that do not."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import binom
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler

from lemmata import evaluate
from lemmata.checks.experiments import fashion_mlp, gaussian_mixture, linear_evaluation, resnet_width, wilks
from lemmata.checks.experiments.intervals import errors_of_means, from_draws, mean_of
from lemmata.numerics.datasets.mixture import gaussian_mixture as mixture
from lemmata.numerics.learners.likelihood_ratio import gap, wilks_statistic

NOISE = np.array([-0.02, -0.01, 0, 0.01, 0.02])


def holds(outcome):
    return [finding.holds for finding in outcome.findings]


def test_intervals_cover_at_their_level():
    runs = np.random.default_rng(0).normal(size=(2_000, 5))
    assert np.mean([one.low < 0 < one.high for one in map(mean_of, runs)]) == pytest.approx(0.95, abs=0.015)
    drawn = from_draws(runs[0].mean(), runs[0].mean() + errors_of_means(runs[0], np.random.default_rng(0)))
    assert drawn == pytest.approx(mean_of(runs[0]), abs=0.07)


@pytest.mark.parametrize(
    ("logistic", "bayes", "expected"),
    [
        (lambda n: 4 * n + 300, lambda n: 5 * math.log(n), [True, True, True]),
        (lambda n: 300 * math.log(n), lambda n: 20, [False, True, True]),
        (lambda n: n * n / 20, lambda n: 20, [False, True, True]),
        (lambda n: 5_000 - 4 * n, lambda n: 20, [False, True, True]),
        (lambda n: 4 * n, lambda n: 2 * math.sqrt(n), [True, False, True]),
        (lambda n: 4 * n, lambda n: 500, [True, True, False]),
    ],
)
def test_rates_of_growth(logistic, bayes, expected):
    protocol = gaussian_mixture.SCALES["quick"]
    values = [
        {
            name: {"samples": rate(n) * (1 + noise), "reached": True, "unconverged": 0}
            for name, rate in (("logistic", logistic), ("naive_bayes", bayes))
        }
        for n in protocol.dimensions
        for noise in NOISE
    ]
    assert holds(gaussian_mixture.conclude(protocol, values)) == expected
    values[0]["naive_bayes"]["reached"], values[0]["logistic"]["unconverged"] = False, 2
    outcome = gaussian_mixture.conclude(protocol, values)
    assert holds(outcome) == [expected[0], False, False]
    assert outcome.warnings == ["2 fits of logistic regression did not converge"]


@pytest.mark.parametrize("sampling", ["nested", "fresh"])
def test_the_samples_needed_are_those_that_scikit_learn_needs(sampling, monkeypatch):
    monkeypatch.setattr(gaussian_mixture, "TARGET_ERROR", 0.2)
    monkeypatch.setattr(gaussian_mixture, "_NESTED_SIZES", 3)
    data = mixture(5, 12, np.random.default_rng(0))
    batches = getattr(gaussian_mixture, f"_{sampling}")(data, np.random.default_rng(1), None)
    samples = (rows[repeat, :m] for rows, sizes in batches for (repeat, _), m in np.ndenumerate(sizes))
    peer = LogisticRegression(solver="newton-cholesky", tol=1e-8)
    expected = next(
        len(rows)
        for rows in samples
        if peer.fit(data.train_x[rows].astype(float), data.train_y[rows]).score(data.test_x, data.test_y) > 0.8
    )
    learner = gaussian_mixture.LEARNERS["logistic"]
    found = gaussian_mixture.samples_needed(learner, data, sampling, np.random.default_rng(1), None)
    assert found == {"samples": expected, "reached": True, "unconverged": 0}
    assert expected > 30


def test_features_are_scaled_by_the_subset():
    data = mixture(3, 4, np.random.default_rng(0)).head(30, 400)
    scaler = MinMaxScaler().fit(data.train_x.astype(float))
    peer = LogisticRegression(C=0.2, tol=1e-10).fit(scaler.transform(data.train_x.astype(float)), data.train_y)
    packed = linear_evaluation.base64.b64decode(linear_evaluation.mistakes_at(data, 30, 2, 0.2, 0, None)["mistakes"])
    found = np.unpackbits(np.frombuffer(packed, np.uint8)).reshape(2, 2, 400)
    assert (found[0] == (peer.predict(scaler.transform(data.test_x)) != data.test_y)).all()


@pytest.mark.parametrize(
    ("logistic", "bayes", "answers"),
    [
        ((0.6, 0.4, 0.1), (0.3, 0.25, 0.2), ["yes", "yes"]),
        ((0.6, 0.4, 0.2), (0.2, 0.15, 0.1), ["yes", "no"]),
        ((0.3, 0.2, 0.1), (0.7, 0.5, 0.2), ["no", "no"]),
        ((0.5, 0.3, 0.2), (0.5, 0.3, 0.2), ["unclear", "unclear"]),
    ],
)
def test_faster_and_two_regimes(logistic, bayes, answers):
    mistakes = np.random.default_rng(0).random((2, 3, 5, 400)) < np.array([logistic, bayes])[..., None, None]
    curves = linear_evaluation.Curves("data", "microsoft/resnet-50", 9, 1.0, [20, 50, 100], mistakes)
    outcome = linear_evaluation.conclude([curves], "data")
    assert outcome.tables[0].rows[0][-2:] == answers
    assert holds(outcome) == [answer == "yes" for answer in answers]


@pytest.mark.parametrize(
    ("train_ce", "error", "expected"),
    [
        ((0.5, 0.03), (0.2, 0.1), [True, True]),
        ((0.5, 0.03), (0.2, 0.13), [False, True]),
        ((0.5, 0.3), (0.2, 0.1), [True, False]),
        ((0.1, 0.03), (0.2, 0.1), [True, False]),
        ((0.5, math.nan), (0.2, 0.1), [True, False]),
    ],
)
def test_table_a1(train_ce, error, expected):
    means = {"train_ce": train_ce, "error": error, "risk": (0.28, 0.12)}
    outcome = fashion_mlp.conclude((4, 256), {name: np.outer(row, 1 + NOISE) for name, row in means.items()}, "data")
    assert holds(outcome) == expected
    assert outcome.tables[0].records()[0]["gap"] == pytest.approx(-math.log(0.72) - train_ce[0], abs=1e-4)
    assert outcome.tables[0].records()[1]["paper_gap"] == 0.0836


@pytest.mark.parametrize(
    ("train_ce", "train_error", "expected"),
    [
        ((1, 0.005), (0.3, 0), [True, True]),
        ((1, 0.1), (0.3, 0.09), [False, True]),
        ((0.01, 0.005), (0, 0), [True, False]),
    ],
)
def test_figure_1(train_ce, train_error, expected):
    means = {"train_ce": train_ce, "train_error": train_error, "test_error": (0.4, 0.2)}
    measures = {name: np.outer(row, 1 + NOISE) for name, row in means.items()}
    assert holds(resnet_width.conclude((1, 16), measures, "data")) == expected


@pytest.mark.parametrize("counts", [[[9, 3, 4], [1, 2, 11]], [[3, 0, 0], [0, 1, 1]], [[0, 0, 0], [0, 2, 1]]])
def test_w_is_the_supremum_of_the_gap(counts):
    counts, joint = np.array(counts, float), np.array(wilks.LAWS[4])
    best = minimize(lambda flat: -gap(counts, joint, softmax(flat.reshape(2, 3), axis=1)), np.zeros(6), tol=1e-10)
    assert wilks_statistic(counts, joint)[0] == pytest.approx(-2 * counts.sum() * best.fun, abs=1e-5)


def test_w_and_the_gap_have_their_exact_means():
    counts = np.array([[[k, 10.0 - k]] for k in range(11)])
    coin, chances = np.array(wilks.LAWS[1]), binom.pmf(range(11), 10, 0.5)
    problem = {"joint": [["1/2", "1/2"]], "hypotheses": [[["3/4", "1/4"]]], "learner": {"kind": "erm"}, "n": 10}
    exact = evaluate(["mean(2*n*kl(counts[1]/n, joint[1]))", "mean(gap)"], problem=problem, digits=12).value
    found = chances @ wilks_statistic(counts, coin)[0], chances @ gap(counts, coin, np.array([[0.75, 0.25]]))
    assert found == pytest.approx(list(map(float, exact)))


@pytest.mark.parametrize(
    ("factor", "expected"), [(1, [True] * 4), (0.9, [False, False, False, True]), (2.5, [True, False, False, False])]
)
def test_a_wrong_statistic_is_caught(factor, expected, monkeypatch):
    def planted(counts, joint):
        statistic, best = wilks_statistic(counts, joint)
        return factor * statistic, best

    monkeypatch.setattr(wilks, "wilks_statistic", planted)
    values = {4: [wilks.wilks_draws(4, wilks.LAWS[4], 1_000, 20_000, 0, None)]}
    assert holds(wilks.conclude(wilks.Protocol((1_000,), 20_000), values)) == expected

import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn import linear_model, naive_bayes
from sklearn.datasets import load_wine
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, StandardScaler

from lemmata import (
    ConstrainedLogisticRegression,
    DiscreteNaiveBayes,
    GaussianNaiveBayes,
    InputError,
    LogisticRegression,
)
from lemmata.numerics.learners import linear
from lemmata.numerics.learners.linear import Samples
from lemmata.numerics.learners.logistic import fit_logistic
from lemmata.numerics.learners.naive_bayes import fit_gaussian

LEARNERS = [LogisticRegression, ConstrainedLogisticRegression, GaussianNaiveBayes, DiscreteNaiveBayes]


def blobs(rows=60, n=5, classes=3, seed=0):
    random, y = np.random.default_rng(seed), np.arange(rows) % classes
    return random.normal(size=(rows, n)) + random.normal(size=(classes, n))[y], y


def bits(**options):
    x, y = blobs(**options)
    return (x > 0).astype(float), y


@pytest.mark.parametrize(("rows", "n", "classes"), [(60, 5, 2), (60, 5, 4), (12, 40, 3)])
@pytest.mark.parametrize("C", [0.01, 1, 100])
def test_logistic_regression_agrees_with_scikit_learn(rows, n, classes, C):
    x, y = blobs(rows, n, classes)
    theirs = linear_model.LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12).fit(x, y)
    ours = LogisticRegression(C=C, tol=1e-13).fit(x, y)
    assert ours.converged_
    assert ours.predict_proba(x + 0.5) == pytest.approx(theirs.predict_proba(x + 0.5), abs=1e-6)


@pytest.mark.parametrize("C", [1e-8, 1, 1e8])
def test_unscaled_features_converge_to_a_stationary_point(C):
    x, y = load_wine(return_X_y=True)
    fit = LogisticRegression(C=C, tol=1e-10).fit(x, y)
    residuals = fit.predict_proba(x) - np.eye(3)[y]
    assert C * residuals.T @ (x - x.mean(axis=0)) == pytest.approx(-fit.coef_, abs=1e-4 * abs(fit.coef_).max())


def test_the_constrained_fit_agrees_with_slsqp():
    x, y = blobs(n=2)

    def loss(flat):
        theta = flat.reshape(3, 3)
        return -log_softmax(x @ theta[:, :2].T + theta[:, 2], axis=1)[np.arange(len(y)), y].mean()

    inside = {"type": "ineq", "fun": lambda flat: 0.25 - (flat.reshape(3, 3)[:, :2] ** 2).sum(axis=1)}
    bounds = [(None, None), (None, None), (-0.05, 0.05)] * 3
    theirs = minimize(loss, np.zeros(9), bounds=bounds, constraints=inside, method="SLSQP", tol=1e-14)
    ours = ConstrainedLogisticRegression(W=0.5, B=0.05).fit(x, y)
    assert loss(np.column_stack([ours.coef_, ours.intercept_])) == pytest.approx(theirs.fun, abs=1e-8)
    assert (np.linalg.norm(ours.coef_, axis=1).max(), abs(ours.intercept_).max()) == pytest.approx((0.5, 0.05))


def test_gaussian_naive_bayes_is_scikit_learns_with_pooled_variances():
    x, y = blobs(rows=61)
    theirs = naive_bayes.GaussianNB(var_smoothing=0).fit(x, y)
    unpooled = theirs.predict_proba(x)
    theirs.var_[:] = theirs.class_prior_ @ theirs.var_ + 1e-9
    assert GaussianNaiveBayes().fit(x, y).predict_proba(x) == pytest.approx(theirs.predict_proba(x), abs=1e-12)
    assert abs(unpooled - theirs.predict_proba(x)).max() > 0.01


def test_a_far_origin_and_a_constant_feature_do_not_disturb_naive_bayes():
    x, y = blobs()
    moved = np.column_stack([x + 1e7, np.full(len(x), 1e3)])
    expected = GaussianNaiveBayes().fit(x, y).predict_proba(x)
    assert GaussianNaiveBayes().fit(moved, y).predict_proba(moved) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("alpha", [0.1, 1])
def test_discrete_naive_bayes_agrees_with_scikit_learn(alpha):
    x, y = bits(rows=61)
    expected = naive_bayes.BernoulliNB(alpha=alpha).fit(x, y).predict_proba(x)
    assert DiscreteNaiveBayes(alpha=alpha).fit(x, y).predict_proba(x) == pytest.approx(expected, abs=1e-12)


def test_unsmoothed_frequencies_rule_a_class_out():
    fit = DiscreteNaiveBayes(alpha=0).fit([[0], [0], [1], [0]], ["a", "a", "b", "b"])
    assert fit.predict_proba([[1], [0]]) == pytest.approx(np.array([[0, 1], [2 / 3, 1 / 3]]))
    assert fit.predict([[1], [0]]).tolist() == ["b", "a"]


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("memory", [2**28, 1])
def test_a_batch_is_its_fits_one_by_one(learner, memory, monkeypatch):
    x, y = map(np.stack, zip(bits(seed=1), bits(seed=2)))
    sizes = range(3, 61, 2) if memory > 1 else [3, 30, 30, 60]
    monkeypatch.setattr(linear, "working_bytes", lambda device: memory)
    batch = learner().fit(x, y, sizes=sizes)
    assert batch.coef_.shape == (2, len(sizes), 3, 5)
    for repeat, place in ((0, 0), (1, len(sizes) // 2), (0, -1)):
        alone = learner().fit(x[repeat, : sizes[place]], y[repeat, : sizes[place]])
        assert batch.predict_proba(x)[repeat, place] == pytest.approx(alone.predict_proba(x[repeat]), abs=2e-3)
    assert batch.score(x, y)[0, -1] == alone.score(x[0], y[0])


@pytest.mark.parametrize("fit", [fit_logistic, fit_gaussian])
def test_counts_and_sizes_by_repeat_are_copies_of_rows(fit):
    x, y = blobs(rows=9)
    counts = np.array([2, 1, 3, 0, 1, 1, 4, 0, 0])
    weighted = fit(Samples(x[None], y[None], 3, counts=counts[None, None] * 1.0))
    rows = np.resize(np.repeat(np.arange(9), counts), (2, 15))
    repeated = fit(Samples(x[rows], y[rows], 3, np.array([[15], [12]])))
    assert softmax(repeated.scores(x)[1, 0], axis=0) == pytest.approx(
        softmax(weighted.scores(x)[0, 0], axis=0), abs=1e-3
    )


def test_a_fit_can_start_from_another():
    samples = Samples(*(part[None] for part in blobs()), 3, np.array([[60]]))
    assert fit_logistic(samples, 3, steps=0, start=fit_logistic(samples, 3)).converged.all()
    assert not fit_logistic(samples, 3, steps=0).converged.any()


@pytest.mark.parametrize("learner", [LogisticRegression, GaussianNaiveBayes, DiscreteNaiveBayes])
def test_a_class_that_a_sample_lacks_gets_no_probability(learner):
    x, y = bits()
    fit = learner().fit(x, y, sizes=[1, 2, 60])
    assert fit.converged_.all()
    assert (fit.predict_proba(x).max(axis=1) > 0).tolist() == [[True, False, False], [True, True, False], [True] * 3]


@pytest.mark.parametrize("learner", LEARNERS[:2])
def test_a_fit_that_did_not_converge_says_so(learner):
    with pytest.warns(RuntimeWarning, match="2 of 2 fits did not converge"):
        assert not learner(max_iter=1).fit(*blobs(), sizes=[30, 60]).converged_.any()


@pytest.mark.parametrize(("learner", "grid"), list(zip(LEARNERS, ["C", "W", "variance_floor", "alpha"])))
def test_scikit_learns_tools_accept_them(learner, grid):
    steps = make_pipeline(StandardScaler(), Binarizer(), learner())
    search = GridSearchCV(steps, {f"{learner.__name__.lower()}__{grid}": [0.5, 1]}, cv=2, error_score="raise")
    assert search.fit(*load_wine(return_X_y=True)).best_score_ > 0.8


def test_they_need_neither_torch_nor_scikit_learn():
    code = (
        "import sys, lemmata; fit = lemmata.LogisticRegression().fit([[0], [1]], [5, 7]);"
        "print(fit.predict([[2]]), {'torch', 'sklearn'} & {*sys.modules})"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[7] set()\n"


X, Y = [[0, 1], [1, 0], [1, 1]], [0, 1, 1]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: LogisticRegression().fit([[0, 1], [1, np.nan], [1, 1]], Y), "X[1, 1] is nan"),
        (lambda: LogisticRegression().fit([0, 1, 2], Y), "X has the shape (3,)"),
        (lambda: LogisticRegression().fit([[0], [1, 2]], Y), "dense array of real numbers"),
        (lambda: LogisticRegression().fit([["a"], ["b"], ["c"]], Y), "dense array of real numbers"),
        (lambda: LogisticRegression().fit(X, Y[:2]), "y has the shape (2,)"),
        (lambda: LogisticRegression().fit(X, [0.5, 1, 1]), "fractions or nan"),
        (lambda: LogisticRegression().fit(X, [0, None, 1]), "missing ones"),
        (lambda: LogisticRegression().fit(X, [1, 1, 1]), "only one class"),
        (lambda: LogisticRegression().fit(X, Y, sizes=[3, 2]), "rising order"),
        (lambda: LogisticRegression().fit(X, Y, sizes=[4]), "at most the 3 examples"),
        (lambda: LogisticRegression(C=0).fit(X, Y), "C must be"),
        (lambda: LogisticRegression().predict(X), "call fit first"),
        (lambda: LogisticRegression().fit(X, Y).predict([[1]]), "the fit has 2 features"),
        (lambda: LogisticRegression().set_params(tool=1), "did you mean 'tol'"),
        (lambda: ConstrainedLogisticRegression(W=-1).fit(X, Y), "W must be"),
        (lambda: DiscreteNaiveBayes().fit([[0, 1], [1, 2], [1, 1]], Y), "feature 1 has 2"),
        (lambda: DiscreteNaiveBayes().fit(X, Y).predict([[0.5, 1]]), "feature 0 has 0.5"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=re.escape(words)):
        call()

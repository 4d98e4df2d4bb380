"""The linear learners with scikit-learn's interface. They need neither scikit-learn nor torch."""

from __future__ import annotations

import inspect
import warnings
from typing import Any, Self

import numpy as np

from lemmata.numerics.batched.namespaces import Array, to_numpy
from lemmata.numerics.errors import InputError, suggestion
from lemmata.numerics.learners import constrained, logistic, naive_bayes
from lemmata.numerics.learners.arguments import encoded, features, number, penalty, whole
from lemmata.numerics.learners.linear import LinearFits, Samples, softmax
from lemmata.numerics.placement import beside, library

_LAYOUTS = {2: "[example, feature]", 3: "[repeat, example, feature]"}


class _LinearClassifier:
    """Results have a leading axis for repeats if `X` had one, and then one for sample sizes if `sizes` was given."""

    classes_: np.ndarray
    coef_: Array
    intercept_: Array
    converged_: Array
    n_features_in_: int

    def fit(self, X: Any, y: Any, *, sizes: Any = None) -> Self:
        """Fit to `X[example]` or to each `X[repeat, example]`; with `sizes`, to the first so many examples for each."""
        x, labels = self._features(X), to_numpy(y)
        if labels.shape != tuple(x.shape[:-1]):
            raise InputError(f"y has the shape {labels.shape}, but X needs labels of the shape {tuple(x.shape[:-1])}")
        classes, codes = encoded(labels, "y")
        rows, n = x.shape[-2:]
        grid, stack = _grid([rows] if sizes is None else sizes, rows), x.reshape(-1, rows, n)
        fits = self._fit(
            Samples(stack, beside(x, codes.reshape(-1, rows)), len(classes), np.tile(grid, (len(stack), 1)))
        )
        self._fits, self._repeats = fits, tuple(x.shape[:-2])
        self._batch = self._repeats + (() if sizes is None else (len(grid),))
        self.classes_, self.n_features_in_ = classes, n
        self.coef_, self.intercept_, self.converged_ = map(self._shaped, vars(fits).values())
        if failed := int((~to_numpy(fits.converged)).sum()):
            message = f"{failed} of {len(stack) * len(grid)} fits did not converge; raise max_iter or tol"
            warnings.warn(f"{type(self).__name__}: {message}", RuntimeWarning, stacklevel=2)
        return self

    def predict(self, X: Any) -> Array:
        """The most likely labels, the lowest on a tie. For a tensor they are a tensor, unless they are text."""
        scores = self._scores(X)
        best = self._shaped(library(scores).argmax(scores, axis=-2))
        return (
            beside(best, self.classes_)[best] if self.classes_.dtype.kind in "biuf" else self.classes_[to_numpy(best)]
        )

    def predict_proba(self, X: Any) -> Array:
        """[..., example, class], in the order of `classes_`."""
        return self._shaped(softmax(self._scores(X))[0].mT)

    def score(self, X: Any, y: Any) -> Any:
        """The accuracy of each fit."""
        predicted, labels = to_numpy(self.predict(X)), to_numpy(y)
        if labels.shape not in (predicted.shape[-1:], self._repeats + predicted.shape[-1:]):
            raise InputError(f"y has the shape {labels.shape}, but X has {predicted.shape[-1]} examples")
        if labels.ndim == 2 and predicted.ndim == 3:
            labels = labels[:, None]
        return (predicted == labels).mean(axis=-1)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **values: Any) -> Self:
        for name, value in values.items():
            if name not in self.get_params():
                raise InputError(
                    f"{type(self).__name__} has no parameter '{name}'{suggestion(name, self.get_params())}"
                )
            setattr(self, name, value)
        return self

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.get_params().items())})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, Tags, TargetTags

        return Tags("classifier", TargetTags(required=True), classifier_tags=ClassifierTags())

    def _features(self, X: Any) -> Array:
        return features(X, "X", _LAYOUTS)

    def _fit(self, samples: Samples) -> LinearFits:
        raise NotImplementedError

    def _scores(self, X: Any) -> Array:
        if not hasattr(self, "_fits"):
            raise InputError(f"this {type(self).__name__} has not been fitted; call fit first")
        x, weights = self._features(X), self._fits.weights
        if x.shape[-1] != self.n_features_in_ or tuple(x.shape[:-2]) not in ((), self._repeats):
            repeats = "".join(f" and {count} repeats" for count in self._repeats)
            raise InputError(
                f"X has the shape {tuple(x.shape)}, but the fit has {self.n_features_in_} features{repeats}"
            )
        return self._fits.scores(x if x.device == weights.device else beside(weights, to_numpy(x)))

    def _shaped(self, values: Array) -> Array:
        return values.reshape((*self._batch, *values.shape[2:]))[()]


class LogisticRegression(_LinearClassifier):
    """Minimises the summed loss + ‖w‖²/(2C) with free intercepts, as scikit-learn does, to a relative `tol`."""

    def __init__(
        self, *, C: float = 1.0, tol: float = logistic.TOLERANCE, max_iter: int = logistic.NEWTON_STEPS
    ) -> None:
        self.C, self.tol, self.max_iter = C, tol, max_iter

    def _fit(self, samples: Samples) -> LinearFits:
        return logistic.fit_logistic(
            samples, penalty(self.C), tolerance=number(self.tol, "tol"), steps=whole(self.max_iter, "max_iter")
        )


class ConstrainedLogisticRegression(_LinearClassifier):
    """Minimises the mean loss over H_lin, where each class has ‖w‖₂ ≤ W and |b| ≤ B, to within `tol`."""

    def __init__(
        self, *, W: float = 1.0, B: float = 1.0, tol: float = constrained.TOLERANCE, max_iter: int = constrained.STEPS
    ) -> None:
        self.W, self.B, self.tol, self.max_iter = W, B, tol, max_iter

    def _fit(self, samples: Samples) -> LinearFits:
        W, B = number(self.W, "W", may_be_zero=True), number(self.B, "B", may_be_zero=True)
        return constrained.fit_constrained(
            samples, W, B, tolerance=number(self.tol, "tol"), steps=whole(self.max_iter, "max_iter")
        )


class GaussianNaiveBayes(_LinearClassifier):
    """Each feature has one variance for all classes, to which `variance_floor` is added."""

    def __init__(self, *, variance_floor: float = naive_bayes.VARIANCE_FLOOR) -> None:
        self.variance_floor = variance_floor

    def _fit(self, samples: Samples) -> LinearFits:
        return naive_bayes.fit_gaussian(samples, number(self.variance_floor, "variance_floor"))


class DiscreteNaiveBayes(_LinearClassifier):
    """For features that are 0 or 1, with `alpha` extra counts of each value. 0 gives the plain frequencies."""

    def __init__(self, *, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _features(self, X: Any) -> Array:
        x = super()._features(X)
        xp, other = library(x), (x != 0) & (x != 1)
        if xp.any(other):
            place = tuple(int(axis[0]) for axis in xp.nonzero(other))
            raise InputError(f"X must hold 0s and 1s, but feature {place[-1]} has {float(x[place]):g}")
        return x

    def _fit(self, samples: Samples) -> LinearFits:
        return naive_bayes.fit_discrete(samples, number(self.alpha, "alpha", may_be_zero=True))


def _grid(sizes: Any, rows: int) -> np.ndarray:
    listed = sizes.tolist() if hasattr(sizes, "tolist") else sizes
    if not isinstance(listed, list | tuple | range) or not listed:
        raise InputError("sizes must be a list of sample sizes that is not empty")
    grid = np.array([whole(size, "each of sizes") for size in listed])
    if (np.diff(grid) < 0).any() or grid[-1] > rows:
        raise InputError(f"sizes must be in rising order, and at most the {rows} examples of X")
    return grid

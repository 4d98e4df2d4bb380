"""What a cross-check is run on: an implementation, and the library and device that hold its arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from lemmata.checks.results import Result
from lemmata.numerics.batched import chernoff, divergences
from lemmata.numerics.batched.namespaces import Array
from lemmata.numerics.learners import constrained, linear, logistic, naive_bayes, posteriors, risks, sampling

# Result, with the id and the statement of a cross-check filled in.
MakeResult = Callable[..., Result]


@dataclass(frozen=True, kw_only=True)
class Implementation:
    """The package's own functions, unless others are named."""

    entropy: Callable[..., Array] = divergences.entropy
    kl: Callable[..., Array] = divergences.kl
    renyi: Callable[..., Array] = divergences.renyi
    chi2: Callable[..., Array] = divergences.chi2
    js: Callable[..., Array] = divergences.js
    tv: Callable[..., Array] = divergences.tv
    hellinger2: Callable[..., Array] = divergences.hellinger2
    g: Callable[..., Array] = chernoff.g
    erm_posterior: Callable[..., Array] = posteriors.erm_posterior
    gibbs_posterior: Callable[..., Array] = posteriors.gibbs_posterior
    sampler: Callable[[int], sampling.Sampler] = sampling.Sampler
    fit_logistic: Callable[..., linear.LinearFits] = logistic.fit_logistic
    fit_constrained: Callable[..., linear.LinearFits] = constrained.fit_constrained
    fit_gaussian: Callable[..., linear.LinearFits] = naive_bayes.fit_gaussian
    fit_discrete: Callable[..., linear.LinearFits] = naive_bayes.fit_discrete
    risks: Callable[..., Any] = risks.risks
    square_root_bound: str = "disgen.sqrt_bound(X_log)"


@dataclass(frozen=True)
class Backend:
    """numpy, or torch on the device named."""

    torch_device: str | None = None

    def array(self, values: Any, dtype: str) -> Array:
        array = np.array(values, dtype=dtype)
        if self.torch_device is None:
            return array
        import torch

        return torch.from_numpy(array).to(self.torch_device)

    def __str__(self) -> str:
        return "numpy" if self.torch_device is None else f"torch on {self.torch_device}"

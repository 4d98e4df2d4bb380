"""Stable, batched and differentiable functions of numpy arrays and torch tensors."""

from lemmata.numerics.batched.chernoff import g
from lemmata.numerics.batched.divergences import chi2, entropy, hellinger2, js, kl, renyi, tv
from lemmata.numerics.batched.losses import (
    binary_cross_entropy,
    cross_entropy,
    log_softmax,
    logistic_loss,
    logsumexp,
    zero_one_loss,
)
from lemmata.numerics.batched.transform import J

__all__ = [
    "J",
    "binary_cross_entropy",
    "chi2",
    "cross_entropy",
    "entropy",
    "g",
    "hellinger2",
    "js",
    "kl",
    "log_softmax",
    "logistic_loss",
    "logsumexp",
    "renyi",
    "tv",
    "zero_one_loss",
]

"""Hypothesis strategies for inputs that hurt floating-point code."""

from lemmata.checks.oracle.strategies import distribution_pairs, distributions, floats, inputs, logits, near_pairs

__all__ = ["distribution_pairs", "distributions", "floats", "inputs", "logits", "near_pairs"]

"""Prove, refute and evaluate bounds in learning theory. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lemmata import fast, strategies
    from lemmata.checks.array_functions import array_function
    from lemmata.checks.constants.answer import Best
    from lemmata.checks.constants.asking import best
    from lemmata.checks.oracle.audit import assert_matches, audit
    from lemmata.checks.oracle.learners import assert_learner_matches
    from lemmata.checks.oracle.report import Audit
    from lemmata.checks.oracle.vectors import export_vectors
    from lemmata.checks.output.junit import save_junit
    from lemmata.checks.output.latex.document import latex, latex_constants, latex_table
    from lemmata.checks.proofs import prove, verify
    from lemmata.checks.reports import report
    from lemmata.checks.results import Result
    from lemmata.checks.runner.reproduce import reproduce
    from lemmata.checks.runner.run import check
    from lemmata.checks.values import evaluate
    from lemmata.numerics.datasets.images import load_images
    from lemmata.numerics.errors import InputError, UndecidedError
    from lemmata.numerics.evaluation.evaluate import Evaluation
    from lemmata.numerics.learners.estimators import (
        ConstrainedLogisticRegression,
        DiscreteNaiveBayes,
        GaussianNaiveBayes,
        LogisticRegression,
    )
    from lemmata.numerics.learners.networks import train_mlps, train_resnet18
    from lemmata.numerics.problems.problem import Problem
    from lemmata.theorems.catalogue import catalogue
    from lemmata.theorems.claim import Claim
    from lemmata.theorems.claim_files import load_claims, save_claims
    from lemmata.theorems.dis_vs_gen.margin import margin_transform

__all__ = [
    "Audit",
    "Best",
    "Claim",
    "ConstrainedLogisticRegression",
    "DiscreteNaiveBayes",
    "Evaluation",
    "GaussianNaiveBayes",
    "InputError",
    "LogisticRegression",
    "Problem",
    "Result",
    "UndecidedError",
    "array_function",
    "assert_learner_matches",
    "assert_matches",
    "audit",
    "best",
    "catalogue",
    "check",
    "evaluate",
    "export_vectors",
    "fast",
    "latex",
    "latex_constants",
    "latex_table",
    "load_claims",
    "load_images",
    "margin_transform",
    "prove",
    "report",
    "reproduce",
    "save_claims",
    "save_junit",
    "strategies",
    "train_mlps",
    "train_resnet18",
    "verify",
]

_HOMES = {
    "Audit": "checks.oracle.report",
    "Best": "checks.constants.answer",
    "Claim": "theorems.claim",
    "ConstrainedLogisticRegression": "numerics.learners.estimators",
    "DiscreteNaiveBayes": "numerics.learners.estimators",
    "Evaluation": "numerics.evaluation.evaluate",
    "GaussianNaiveBayes": "numerics.learners.estimators",
    "InputError": "numerics.errors",
    "LogisticRegression": "numerics.learners.estimators",
    "Problem": "numerics.problems.problem",
    "Result": "checks.results",
    "UndecidedError": "numerics.errors",
    "array_function": "checks.array_functions",
    "assert_learner_matches": "checks.oracle.learners",
    "assert_matches": "checks.oracle.audit",
    "audit": "checks.oracle.audit",
    "best": "checks.constants.asking",
    "catalogue": "theorems.catalogue",
    "check": "checks.runner.run",
    "evaluate": "checks.values",
    "latex": "checks.output.latex.document",
    "latex_constants": "checks.output.latex.document",
    "latex_table": "checks.output.latex.document",
    "export_vectors": "checks.oracle.vectors",
    "load_claims": "theorems.claim_files",
    "load_images": "numerics.datasets.images",
    "margin_transform": "theorems.dis_vs_gen.margin",
    "prove": "checks.proofs",
    "verify": "checks.proofs",
    "reproduce": "checks.runner.reproduce",
    "report": "checks.reports",
    "save_claims": "theorems.claim_files",
    "save_junit": "checks.output.junit",
    "train_mlps": "numerics.learners.networks",
    "train_resnet18": "numerics.learners.networks",
}


def __getattr__(name: str) -> Any:
    if name in ("fast", "strategies"):
        return import_module(f"lemmata.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'lemmata' has no attribute '{name}'")
    return getattr(import_module(f"lemmata.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)

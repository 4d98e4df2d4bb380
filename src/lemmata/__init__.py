"""Check, refute and evaluate bounds in learning theory. The names here are the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from lemmata import fast, strategies
    from lemmata.checks.array_functions import array_function
    from lemmata.checks.oracle.audit import assert_matches, audit
    from lemmata.checks.oracle.learners import assert_learner_matches
    from lemmata.checks.oracle.report import Audit
    from lemmata.checks.oracle.vectors import export_vectors
    from lemmata.checks.output.latex.document import latex, latex_table
    from lemmata.checks.proofs import prove, verify
    from lemmata.checks.results import Result
    from lemmata.checks.runner.run import check
    from lemmata.checks.values import evaluate
    from lemmata.numerics.errors import InputError, UndecidedError
    from lemmata.numerics.evaluation.evaluate import Evaluation
    from lemmata.numerics.problems.problem import Problem
    from lemmata.theorems.catalogue import catalogue
    from lemmata.theorems.claim import Claim
    from lemmata.theorems.claim_files import load_claims, save_claims
    from lemmata.theorems.dis_vs_gen.margin import margin_transform

__all__ = [
    "Audit",
    "Claim",
    "Evaluation",
    "InputError",
    "Problem",
    "Result",
    "UndecidedError",
    "array_function",
    "assert_learner_matches",
    "assert_matches",
    "audit",
    "catalogue",
    "check",
    "evaluate",
    "export_vectors",
    "fast",
    "latex",
    "latex_table",
    "load_claims",
    "margin_transform",
    "prove",
    "save_claims",
    "strategies",
    "verify",
]

_HOMES = {
    "Audit": "checks.oracle.report",
    "Claim": "theorems.claim",
    "Evaluation": "numerics.evaluation.evaluate",
    "InputError": "numerics.errors",
    "Problem": "numerics.problems.problem",
    "Result": "checks.results",
    "UndecidedError": "numerics.errors",
    "array_function": "checks.array_functions",
    "assert_learner_matches": "checks.oracle.learners",
    "assert_matches": "checks.oracle.audit",
    "audit": "checks.oracle.audit",
    "catalogue": "theorems.catalogue",
    "check": "checks.runner.run",
    "evaluate": "checks.values",
    "latex": "checks.output.latex.document",
    "latex_table": "checks.output.latex.document",
    "export_vectors": "checks.oracle.vectors",
    "load_claims": "theorems.claim_files",
    "margin_transform": "theorems.dis_vs_gen.margin",
    "prove": "checks.proofs",
    "save_claims": "theorems.claim_files",
    "verify": "checks.proofs",
}


def __getattr__(name: str) -> Any:
    if name in ("fast", "strategies"):
        return import_module(f"lemmata.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'lemmata' has no attribute '{name}'")
    return getattr(import_module(f"lemmata.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return list(__all__)

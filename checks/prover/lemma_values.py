"""Lemmas from their certificates, with the values that a user gave to their variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from lemmata.checks.kernel import terms, vectors
from lemmata.checks.kernel.assignments import symbol_of
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.kernel.vectors import Tensor, Vector
from lemmata.checks.prover.matching import formal_leaf
from lemmata.numerics.core.expressions import Expr


class Offer(NamedTuple):
    """A proved claim that a proof may cite. A user asked for it by `using`, or it is only a step under `proof`."""

    certificate: Mapping[str, Any]
    values: Mapping[str, Expr]
    is_asked_for: bool


def given_values(offer: Offer, lemma: Obligations, claim: Obligations) -> dict[Term, Term]:
    """An array settles its size too."""
    found: dict[Term, Term] = {}
    for name, formula in offer.values.items():
        variable, value = lemma.variables[name], claim.value(formula)
        sizes = vectors.shape(variable)
        require(len(sizes) == len(vectors.shape(value)), f"the value of {name} has another shape than {name}")
        key = formal_leaf(symbol_of(first_entry(variable)))
        found[key] = _entry(value, list(key.args))
        found = {size: own for size, own in zip(sizes, vectors.shape(value)) if size.op == "integer"} | found
    return found


def first_entry(x: Tensor) -> Term:
    return _entry(x, [terms.ONE] * len(vectors.shape(x)))


def _entry(x: Tensor, subscripts: list[Term]) -> Term:
    return _entry(x.at(subscripts[0]), subscripts[1:]) if isinstance(x, Vector) else x.finite

"""Lemmas from their certificates, with the values that a user gave to their variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from lemmata.checks.kernel import terms, vectors
from lemmata.checks.kernel.assignments import symbol_of
from lemmata.checks.kernel.mappings import call
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.reading import Reader
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import Term
from lemmata.checks.kernel.values import Value
from lemmata.checks.kernel.vectors import Tensor, Vector
from lemmata.checks.prover.matching import formal_leaf
from lemmata.numerics.core.expressions import Expr, Free, FunctionName

_POINT = terms.variable("@point")


class Offer(NamedTuple):
    """A proved claim that a proof may cite. A user asked for it by `using`, or it is only a step under `proof`."""

    certificate: Mapping[str, Any]
    values: Mapping[str, Expr]
    is_asked_for: bool


def given_values(offer: Offer, lemma: Obligations, claim: Obligations) -> dict[Term, Term]:
    """An array settles its size too."""
    found = _functions(offer, lemma, claim)
    for name, formula in [pair for pair in offer.values.items() if pair[0] in lemma.variables]:
        require(not isinstance(formula, FunctionName), f"the value of {name} is a function")
        variable, value = lemma.variables[name], claim.value(formula)
        sizes = vectors.shape(variable)
        require(len(sizes) == len(vectors.shape(value)), f"the value of {name} has another shape than {name}")
        key = formal_leaf(symbol_of(first_entry(variable)))
        found[key] = _entry(value, list(key.args))
        found = {size: own for size, own in zip(sizes, vectors.shape(value)) if size.op == "integer"} | found
    return found


def _functions(offer: Offer, lemma: Obligations, claim: Obligations) -> dict[Term, Term]:
    """One that has no value is the claim's of that name, or else the claim's first that is left."""
    theirs, ours = [[f.name for f in own.statement.functions] for own in (lemma, claim)]
    given = {name: value for name, value in offer.values.items() if name in theirs}
    spare = [name for name in ours if name not in theirs or name in given]
    found = {}
    for name in [name for name in theirs if name in given or (name not in ours and spare)]:
        value = given.get(name) or FunctionName(spare.pop(0))
        if not isinstance(value, FunctionName):
            raise Rejected(f"the value of {name} must be the name of a function")
        found[call(name, _POINT)] = call(value.name, _POINT) if value.name in ours else _formula(value.name, claim)
    return found


def _formula(name: str, claim: Obligations) -> Term:
    """Of a function of a number that the claim defines."""
    functions = claim.statement.read.functions
    require(not functions.signature(name).shape, f"{name} is a formula in a vector")
    reader = Reader({**claim.variables, "@point": Value(_POINT)}, False)
    reader.functions = {function.name: function for function in claim.statement.functions}
    return vectors.scalar(reader(functions.at(name, Free("@point"), None))).finite


def first_entry(x: Tensor) -> Term:
    return _entry(x, [terms.ONE] * len(vectors.shape(x)))


def _entry(x: Tensor, subscripts: list[Term]) -> Term:
    return _entry(x.at(subscripts[0]), subscripts[1:]) if isinstance(x, Vector) else x.finite

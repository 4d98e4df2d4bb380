"""The value of a binder on exact terms, or a term in the outer variables that it depends on."""

from collections.abc import Collection
from contextlib import suppress

from lemmata.numerics.analysis.binders import Binder
from lemmata.numerics.analysis.closed_forms import cases, closed_integral, less
from lemmata.numerics.analysis.closed_optima import closed_infimum
from lemmata.numerics.analysis.closed_sums import closed_series
from lemmata.numerics.analysis.derivatives import exact_derivative
from lemmata.numerics.analysis.monomials import NoClosedForm, calculate
from lemmata.numerics.analysis.nested_integrals import OfIntegral
from lemmata.numerics.analysis.nested_solvers import OfOptimum, OfRoot
from lemmata.numerics.analysis.parametric import OfBinder
from lemmata.numerics.analysis.separation import separated
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.terms import (
    INFINITY,
    MINUS_INFINITY,
    ZERO,
    Failure,
    Infinity,
    Real,
    Undefined,
    Unknown,
    in_order,
    is_free,
    is_integer,
)

_NESTED: dict[str, type[OfBinder]] = {
    "integral": OfIntegral,
    "series": OfIntegral,
    "root": OfRoot,
    "infimum": OfOptimum,
    "supremum": OfOptimum,
    "limit": OfBinder,
}


def value_of(binder: Binder, enclosing: Collection[str]) -> Real:
    """`enclosing` are the variables of the binders around it."""
    for x in (*binder.points, *[binder.body] * (binder.kind != "integral")):
        if isinstance(x, Failure):
            return x
    if binder.kind == "derivative":
        if Infinity in map(type, (binder.body, *binder.points)):
            return Undefined("there is no derivative of, or at, an infinity")
        return exact_derivative(binder.body, binder.name, binder.points[0], binder.extended)
    if not (parameters := binder.parameters):
        return binder.value()
    if not all(name in enclosing for name in parameters):
        return Unknown(f"this {binder.kind} depends on a quantity that varies")
    for method in () if _may_be_infinite(binder) else (_closed_form, separated):
        with suppress(NoClosedForm):
            if not isinstance(found := method(binder), Unknown):
                ends = [calculate("0*x", {"x": end}) for end in binder.points if is_free(end)]
                return apply("+", (found, *ends), extended=False)
    return _NESTED[binder.kind](binder).term()


def _may_be_infinite(binder: Binder) -> bool:
    """In a part that depends on a parameter, which no formula allows for."""
    parts = in_order([binder.body, *binder.points])
    return binder.extended or any(
        (term.op in ("select", "max") and INFINITY in term.args)
        or (term.op in ("select", "min") and MINUS_INFINITY in term.args)
        for term in parts
    )


def _closed_form(binder: Binder) -> Real:
    body, name, low, high = binder.body, binder.name, binder.points[0], binder.points[-1]

    def negated(x: Real) -> Real:
        return apply("neg", (x,), extended=False)

    def backwards() -> Real:
        return cases(less(high, low), lambda: negated(closed_integral(body, name, high, low)), lambda: ZERO)

    match binder.kind:
        case "series" if is_integer(low):
            return closed_series(body, name, int(low.p))
        case "integral":
            return cases(less(low, high), lambda: closed_integral(body, name, low, high), backwards)
        case "infimum":
            return closed_infimum(body, name, low, high)
        case "supremum":
            return negated(closed_infimum(negated(body), name, low, high))
    raise NoClosedForm

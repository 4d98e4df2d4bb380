"""The value of a binder on exact terms, or a term in the outer variables that it depends on."""

from collections.abc import Collection
from contextlib import suppress

from lemmata.numerics.analysis.closed_forms import cases, closed_integral, closed_series, less
from lemmata.numerics.analysis.derivatives import exact_derivative
from lemmata.numerics.analysis.monomials import NoClosedForm
from lemmata.numerics.analysis.nested import Binder
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.terms import ZERO, Failure, Infinity, Real, Undefined, Unknown, is_free, is_integer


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
    with suppress(NoClosedForm):
        # In the extended reals a parameter may be infinite, which the formulas do not allow for.
        if not binder.extended and not isinstance(found := _closed_form(binder), Unknown):
            return found
    if not all(name in enclosing for name in parameters):
        return Unknown(f"this {binder.kind} depends on a quantity that varies")
    return binder.term()


def _closed_form(binder: Binder) -> Real:
    body, name, first = binder.body, binder.name, binder.points[0]
    if binder.kind == "series" and is_integer(first):
        return closed_series(body, name, int(first.p))
    if binder.kind != "integral":
        raise NoClosedForm
    low, high = binder.points

    def backwards() -> Real:
        return cases(
            less(high, low), lambda: apply("neg", (closed_integral(body, name, high, low),), False), lambda: ZERO
        )

    found = cases(less(low, high), lambda: closed_integral(body, name, low, high), backwards)
    return apply("+", (found, *[apply("*", (ZERO, end), False) for end in binder.points if is_free(end)]), False)

"""The infimum of a polynomial of degree at most 2, whose coefficients and ends may depend on outer variables."""

from lemmata.numerics.analysis.closed_forms import cases, less, with_domain
from lemmata.numerics.analysis.monomials import NoClosedForm, calculate, polynomial
from lemmata.numerics.exact.terms import ZERO, Infinity, Real, Undefined, Unknown


def closed_infimum(body: Real, name: str, low: Real, high: Real) -> Real:
    coefficients = polynomial(body, name)
    if not coefficients or len(coefficients) > 3:
        raise NoClosedForm
    names = dict(zip("cba", [*coefficients, ZERO, ZERO]))

    def at(t: Real) -> Real:
        return calculate("c + b*t + a*t^2", names | {"t": t})

    def convex() -> Real:
        vertex = calculate("-b/(2*a)", names)

        def not_at_the_low_end() -> Real:
            return cases(less(vertex, high), lambda: calculate("c - b^2/(4*a)", names), lambda: at(high))

        return cases(less(low, vertex), not_at_the_low_end, lambda: at(low))

    def concave() -> Real:
        if Infinity in (type(low), type(high)):
            return Unknown("it may be unbounded there")
        return calculate("min(x, y)", {"x": at(low), "y": at(high)})

    def value() -> Real:
        return with_domain(cases(less(ZERO, names["a"]), convex, concave), body, name)

    return cases(less(low, high), value, lambda: Undefined("the interval is empty"))

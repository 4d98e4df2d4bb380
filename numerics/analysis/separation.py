"""An integral or a series from whose body the outer variables can be taken out as factors."""

from dataclasses import replace

from lemmata.numerics.analysis.binders import Binder
from lemmata.numerics.analysis.monomials import NoClosedForm, calculate
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.signs import compare
from lemmata.numerics.exact.terms import ONE, Failure, Infinity, Real, Term, depends_on, is_free

_MOST_PRODUCTS = 12
# A factor without the binder's variable, and one with no other.
Product = tuple[Real, Real]


def separated(binder: Binder) -> Real:
    """Raises NoClosedForm unless each of the binders that result has a value."""
    if binder.kind not in ("integral", "series") or any(map(is_free, binder.points)):
        raise NoClosedForm
    if not compare(binder.points[0], binder.points[-1]) and binder.kind == "integral":
        raise NoClosedForm  # It is 0, even where an outer factor is undefined.
    parts = []
    for outer, inner in _products(binder.body, binder.name):
        if isinstance(value := replace(binder, body=inner).value(), Failure):
            raise NoClosedForm
        parts.append(calculate("a*b", {"a": outer, "b": value}))
    return apply("+", parts, extended=False)


def _products(body: Real, name: str) -> list[Product]:
    """Their sum is the body, and is defined at the same points."""
    found: dict[Term, list[Product]] = {}

    def of(x: Real) -> list[Product]:
        if isinstance(x, Failure | Infinity):
            raise NoClosedForm
        return [(x, ONE)] if not depends_on(x, name) else [(ONE, x)] if x.free == {name} else found[x]

    for term in terms.in_order([body]):
        if name in term.free and len(term.free) > 1:
            found[term] = _of_operation(term, [of(arg) for arg in term.args])
            if len(found[term]) > _MOST_PRODUCTS:
                raise NoClosedForm
    return of(body)


def _of_operation(term: Term, args: list[list[Product]]) -> list[Product]:
    match term.op:
        case "+":
            return [product for arg in args for product in arg]
        case "*":
            return _times(*args)
        case "^" if terms.is_integer(term.args[1]) and term.args[1] == 2:
            return _times(args[0], args[0])
        case "/" if len(args[1]) == 1:
            ((outer, inner),) = args[1]
            return _times(args[0], [(calculate("1/x", {"x": outer}), calculate("1/x", {"x": inner}))])
        case "exp" if all(not is_free(outer) or not is_free(inner) for outer, inner in args[0]):
            outside = [calculate("a*b", {"a": a, "b": b}) for a, b in args[0] if not is_free(b)]
            inside = [calculate("a*b", {"a": a, "b": b}) for a, b in args[0] if is_free(b)]
            first, second = [calculate("exp(x)", {"x": apply("+", part, False)}) for part in (outside, inside)]
            return [(first, second)]
    raise NoClosedForm


def _times(first: list[Product], second: list[Product]) -> list[Product]:
    return [(apply("*", (a, c), False), apply("*", (b, d), False)) for a, b in first for c, d in second]

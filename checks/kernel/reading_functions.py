"""Arbitrary functions, and conditions on all reals or vectors, as the kernel's values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from lemmata.checks.kernel import mappings, terms, values, vectors
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import Value, both, select, test
from lemmata.checks.kernel.vectors import Tensor, Vector, entrywise, scalar
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.calculus import infinite_sign
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.formulas.declarations import Function, Interval

Read = Callable[[Expr], Tensor]


def decoded(code: Value, sizes: Sequence[Tensor]) -> Tensor:
    """The array of those sizes that a number codes. With no sizes, the number."""
    if not sizes:
        return code
    size = scalar(sizes[0]).real()
    require(terms.is_integral(size.finite), "a size is not evidently an integer")

    def at(i: Term) -> Tensor:
        return decoded(Value(mappings.component(code.finite, i, size.finite)).after(size, code), sizes[1:])

    return Vector(size.finite, at)


def encoded(x: Tensor, indices: Iterator[Term]) -> Value:
    if isinstance(x, Value):
        return x.real()
    i = next(indices)
    each = encoded(x.at(i), indices)
    needs = [terms.binder("all", i, ONE, x.size, need) for need in each.needs]
    return Value(terms.binder("vector", i, ONE, x.size, each.finite)).needing(*needs)


def quantified(every: ex.Every, z: Term, read: Read, indices: Iterator[Term]) -> Value:
    """`read` has z for the variable, or for its code."""
    low, high, *sizes = [scalar(read(part)) for part in (*every.args[:2], *every.args[3:])]
    inside = ONE
    for end, operator in ((low, ">" + "=" * every.low_closed), (high, "<" + "=" * every.high_closed)):
        compare = partial(values.compared, operator)
        within = entrywise(compare, read(every.variable), end)
        inside = both(inside, vectors.of_all_entries("all", within, indices).finite)
    body = scalar(read(every.args[2]))

    def throughout(truth: Term, needs: Sequence[Term]) -> Term:
        # That a mean is finite is assumed, so it must not pass into a need that has to be shown.
        guards = [need for need in needs if not need.uses_law] if defined(context(), truth) else []
        return mappings.forall(z, select(both(inside, *guards), truth, ONE))

    needs = [throughout(need, body.needs[:place]) for place, need in enumerate(body.needs)]
    found = Value(throughout(body.holds, body.needs)).after(low, high, *map(Value.real, sizes))
    return found.needing(*[test(size.finite, sg.POSITIVE) for size in sizes], *needs)


def about_function(
    expr: ex.FunctionName | ex.Applied | ex.Gradient | ex.Differentiable,
    functions: Mapping[str, Function[Expr]],
    read: Read,
    indices: Iterator[Term],
) -> Tensor:
    if isinstance(expr, ex.FunctionName):  # Among the arguments of a property, where it needs nothing.
        return Value(ZERO)
    require(expr.name in functions, "no rule covers an arbitrary function here")
    function = functions[expr.name]
    if isinstance(expr, ex.Differentiable):
        return _differentiable(function, read)
    argument, sizes = read(expr.args[0]), [read(size) for size in function.source.shape]
    is_fitting = vectors.shape(argument) == tuple(scalar(size).finite for size in sizes)
    require(is_fitting, f"an argument of {expr.name} is not evidently of its size")
    point = encoded(argument, indices)
    if isinstance(expr, ex.Applied):
        value = Value(mappings.call(expr.name, point.finite), point.needs)
        return decoded(value, [read(size) for size in function.target.shape])
    exists = _differentiable(function, read)
    return decoded(Value(mappings.gradient(expr.name, point.finite)).after(point, exists).needing(exists.finite), sizes)


def _differentiable(function: Function[Expr], read: Read) -> Value:
    box, sizes = function.source.domain, [scalar(read(size)).real() for size in function.source.shape]
    assert isinstance(box, Interval)
    require(len(sizes) < 2, "no rule covers the gradient of a function of a matrix")
    ends, signs = [], []
    for end, closed, outward in ((box.low, box.low_closed, -1), (box.high, box.high_closed, 1)):
        is_endless = infinite_sign(end) == outward
        ends.append(Value(ZERO) if is_endless else scalar(read(end)).real())
        signs.append(sg.ANY if is_endless else sg.NONNEGATIVE if closed else sg.POSITIVE)
    space = mappings.Space(sizes[0].finite if sizes else None)
    truth = mappings.Differentiable(function.name, space, ends[0].finite, ends[1].finite, *signs).term
    return Value(truth).after(*ends, *sizes)


def reaches_infinity(function: Function[Expr], read: Read) -> bool:
    """Whether an end that belongs to its domain or its target may be infinite."""
    boxes = [box.domain for box in (function.source, function.target) if isinstance(box.domain, Interval)]
    ends = [end for box in boxes for end, closed in ((box.low, box.low_closed), (box.high, box.high_closed)) if closed]
    return any(scalar(read(end)).infinite is not ZERO for end in ends)

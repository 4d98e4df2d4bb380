"""What integrals, series, limits, derivatives and conditions on all reals mean."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.scope import Misuse, Scope
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Interval, Variable
from lemmata.numerics.formulas.tree import Node
from lemmata.numerics.primitives.binders import SOLVERS

# It applies a constructor to operands, and refuses what does not fit.
Checked = Callable[..., Expr]
INFINITY = ex.Constant("inf")


def built(
    node: tree.Binder, outside: Sequence[Expr], variable: ex.Bound, body: Expr, source: Node | None, checked: Checked
) -> Expr:
    """An integral, a limit or a derivative. `outside` are its ends, or its point."""
    kind: Callable[..., Expr] = partial(ex.Bind, kind="integral")
    if isinstance(node, tree.Limit):
        direction = infinite_sign(outside[0])
        if node.side and node.side == direction:
            raise Misuse("a limit at an infinity comes from one side only; leave out the fourth argument")
        kind = partial(ex.Limit, side=0 if direction else node.side)
    elif isinstance(node, tree.Derivative):
        kind = ex.Derivative
    return of_each_entry(lambda entry: checked(partial(kind, variable=variable, source=source), *outside, entry), body)


def infinite_sign(end: Expr) -> int:
    """1 or −1 if it is written as that infinity, and otherwise 0."""
    match end:
        case ex.Apply((inner,), "neg"):
            return -infinite_sign(inner)
        case ex.Use(body=inner, requirements=()):
            return infinite_sign(inner)
    return int(isinstance(end, ex.Constant) and end.value == "inf")


def is_endless(kind: str, low: Expr, high: Expr) -> bool:
    """Whether a range of integers is that of a series."""
    if kind in SOLVERS or not (infinite_sign(low) < 0 or infinite_sign(high) > 0):
        return False
    if kind != "sum":
        raise Misuse(f"only a sum runs to inf, and this is {'an array' if kind == 'array' else kind}; use limit")
    if infinite_sign(low):
        raise Misuse("a series starts at an integer; write one series for each direction")
    return True


def series(
    low: Expr, index: ex.Bound, term: Expr, tests: Sequence[Expr], source: Node | None, checked: Checked
) -> Expr:
    def of(entry: Expr) -> Expr:
        kept = checked(ex.Cases, tests[0], entry, ex.ZERO) if tests else entry
        return checked(partial(ex.Bind, kind="series", variable=index, source=source), low, INFINITY, kept)

    return of_each_entry(of, term)


def is_series(expr: Expr) -> bool:
    """Or the array of those of each entry."""
    return isinstance(expr, ex.Bind) and (expr.kind == "series" or (expr.kind == "array" and is_series(expr.args[2])))


def of_each_entry(operation: Callable[[Expr], Expr], array: Expr) -> Expr:
    """An operation on numbers, made entry by entry."""
    if not array.shape:
        return operation(array)
    if not (size := array.shape[0]) or size.bound:
        raise Misuse("the length of this array is not clear here; take one entry of it")
    index = ex.Bound("i", source=tree.Name("i"))
    return ex.Bind((ex.ONE, size, of_each_entry(operation, ex.Entry((array, index)))), "array", index)


def quantified(
    kind: str, box: Variable[Expr], variable: ex.Bound, body: Expr, tests: Sequence[Expr], source: Node | None
) -> Expr:
    """`all` or `any`. The body need only be defined where the tests hold."""
    assert isinstance(box.domain, Interval)
    if any(test.shape for test in tests):
        raise Misuse("the condition after 'if' is about each entry of an array; write all(…) or any(…)")
    body = ex.Fold((body,), kind) if body.shape else body
    body = ex.Apply((body,), "not") if kind == "any" else body
    for test in tests:
        body = ex.Apply((ex.Apply((test,), "not"), body), "or")
    interval = box.domain
    args = interval.low, interval.high, body, *box.shape
    every = ex.Every(
        args, variable, interval.low_closed, interval.high_closed, source=source if kind == "all" else None
    )
    if every.sort.misfit:
        raise Misuse(every.sort.misfit)
    return every if kind == "all" else ex.Apply((every,), "not", source=source)


def require_one_meaning(name: str, others: Iterable[str], scope: Scope) -> None:
    """A definition does not see a binder's variable, though whoever gave both one name would expect it to."""
    for other in sorted(others):
        if other != name and name in scope.values_in([other]):
            raise Misuse(
                f"{other} depends on the declared {name}, which is not the {name} that is bound here; "
                f"rename one, or make {name} an argument"
            )


def require_unmoved(name: str, point: Expr, arguments: Mapping[str, Expr]) -> None:
    """Written out, g(t) for g(u) = derivative(u*t, t) would move u too, and not be g at the value of t."""
    for parameter, value in sorted(arguments.items()):
        if name in value.variables or any(_is_use_of(point, part) for part in ex.walk(value)):
            raise Misuse(f"{parameter} is given a value that depends on {name}; make {name} an argument too")


def _is_use_of(point: Expr, part: Expr) -> bool:
    return isinstance(point, ex.Use) and isinstance(part, ex.Use) and part.definition is point.definition


def with_moving(body: Expr, name: str, point: Expr, variable: ex.Bound, scope: Scope) -> Expr:
    """For a derivative by a declared variable, or by a name that was given a value, as with `eval --at`."""
    _require_no_length(body, name, point)
    if name in scope.variables or name in scope.laws:
        return with_replaced(body, name, variable)
    if not isinstance(point, ex.Use) or point.in_library or point.args or point.variables or point.shape:
        raise Misuse(f"a derivative is by a variable, and {name} is a definition or a constant")

    is_point = partial(_is_use_of, point)

    @cache
    def visit(part: Expr) -> Expr:
        if is_point(part):
            return variable
        if not any(map(is_point, ex.walk(part))):
            return part
        if isinstance(part, ex.Recur | ex.Observed) or not isinstance(part, ex.Compound):
            raise Misuse(f"{name} cannot vary inside an indexed definition, or after a bar")
        if isinstance(part, ex.Use):
            part = replace(part, body=visit(part.body), requirements=tuple(map(visit, part.requirements)))
        return replace(part, args=tuple([visit(arg) for arg in part.args]))

    return visit(body)


def _require_no_length(body: Expr, name: str, point: Expr) -> None:
    """A declared array would keep its length while that moves, and len(p) have the derivative 0 by K."""
    for array in ex.walk(body):
        if isinstance(array, ex.Free | ex.Applied):
            for part in ex.walk(*filter(None, array.shape)):
                if part is point or _is_use_of(point, part):
                    raise Misuse(f"{name} cannot vary here: the length of {array.name} depends on it")


def _random_names(expr: Expr) -> set[str]:
    return {part.name for part in ex.walk(expr) if isinstance(part, ex.Free) and part.declared_random}


def with_replaced(expr: Expr, name: str, variable: ex.Bound) -> Expr:
    """With a bound variable in place of a declared number."""

    @cache
    def visit(part: Expr) -> Expr:
        if name not in part.variables:
            return part
        match part:
            case ex.Free() if not part.shape:
                return variable
            case ex.Use(args, body=body, requirements=needs):
                return replace(part, args=_all(args), body=visit(body), requirements=_all(needs))
            case ex.Mean((body, *given)) if name in _random_names(body):
                # A mean depends on the variable's law, and not on the value that moves.
                return replace(part, args=(body, *_all(tuple(given))))
            case ex.Recur(sequence=sequence) if name in sequence.variables:
                raise Misuse(f"the indexed definition {sequence.name} depends on {name}, which must vary here")
            case ex.Compound(args) if not isinstance(part, ex.Observed):
                return replace(part, args=_all(args))
        raise Misuse(f"{name} cannot vary here: it must be a number, and stand after no bar")

    def _all(parts: tuple[Expr, ...]) -> tuple[Expr, ...]:
        return tuple([visit(part) for part in parts])

    return visit(expr)

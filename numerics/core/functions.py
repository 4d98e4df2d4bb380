"""Functions with a domain: their values and gradients. One is arbitrary unless `let` defines it."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

from lemmata.numerics.core import calculus
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.builtins import FUNCTION, RANDOM, RANDOM_VARIABLE
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.scope import Misuse, Scope
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition, Function, Interval, Variable
from lemmata.numerics.formulas.parse import NO_HIGH_END, NO_LOW_END
from lemmata.numerics.formulas.printing import range_text
from lemmata.numerics.formulas.respelling import TAKING_A_BAR
from lemmata.numerics.formulas.tree import Node

REALS = Interval(NO_LOW_END, NO_HIGH_END, False, False)
# No user can type this name.
_ARGUMENT = "#argument"
_OF_WHOLE_VECTORS = ("dot", "norm", "outer")


class Functions:
    """`read` gives the meaning of an end or a size, and `call` that of a definition at one argument.

    Where a method has no `source`, the library is asking, which keeps to the domain by itself.
    """

    def __init__(
        self,
        scope: Scope,
        read: Callable[[Node], Expr],
        call: Callable[[str, Expr, Node | None], Expr],
        checked: calculus.Checked,
        knows_shapes: bool,
    ) -> None:
        self.scope, self._read, self._call, self._checked = scope, read, call, checked
        self._knows_shapes = knows_shapes

    def has(self, name: str) -> bool:
        return name in self.scope.functions or (name in self.scope.definitions and self.scope.arity(name) == (1, 1))

    def require_clear_domain(self, name: str) -> None:
        """An undeclared definition is taken on numbers, where sum(x)^2 would have the gradient 2*x."""
        if name in self.scope.functions or not self._knows_shapes:
            return
        x = ex.Free(_ARGUMENT, source=tree.Name("x"))
        if _would_reduce(x, self._call(name, x, None)):
            examples = f"'{name}: reals^d -> reals' or '{name}: reals -> reals'"
            raise Misuse(f"{name} may be meant for vectors; declare its domain, as in {examples}")

    def signature(self, name: str) -> Function[Expr]:
        return self._written(name).mapped(self._read)

    def _written(self, name: str) -> Function[Node]:
        """A definition that `for` does not declare is taken on all real numbers."""
        return self.scope.functions.get(name) or Function(name, Variable(name, REALS), Variable(name, REALS))

    def in_target(self, name: str) -> list[Expr]:
        """That its values lie where they are declared to, unless that says nothing."""
        function, definition = self.signature(name), self.scope.definitions.get(name)
        if any(part.shape or not part.uses.isdisjoint({FUNCTION, RANDOM_VARIABLE}) for part in function.formulas):
            raise InputError("its ends and sizes must be numbers that depend on no function or random variable")
        if definition and not (isinstance(definition, Definition) and len(definition.parameters or ()) == 1):
            raise InputError("it is declared with one argument, so let must define it with one")
        x = ex.Bound("x", function.source.shape, source=tree.Name("x"))
        try:
            conditions = _inside(self._value(function, x, None), function.target)
        except Misuse as misuse:
            raise InputError(str(misuse)) from None
        return [calculus.quantified("all", function.source, x, own, (), None) for own in conditions]

    def at(self, name: str, point: Expr, source: Node | None) -> Expr:
        return self._in_domain(name, point, source, self._value)

    def gradient(self, name: str, point: Expr, source: Node | None) -> Expr:
        if self.signature(name).target.shape:
            raise Misuse(f"{name} gives vectors, so it has no gradient")
        return self._in_domain(name, point, source, self._gradient)

    def differentiable(self, name: str, source: Node | None) -> Expr:
        function = self.signature(name)
        if function.target.shape:
            raise Misuse(f"{name} gives vectors, so it has no gradient")
        if name not in self.scope.definitions:
            return ex.Differentiable(name, source=source)
        if source and function.source.shape:
            # Partial derivatives do not make it so. In `smooth`, the one other caller, they are continuous and do.
            raise Misuse(f"{name} is a formula in a vector; differentiable takes an arbitrary one, or one of a number")
        x = ex.Bound("x", function.source.shape, source=tree.Name("x"))
        slope = self._gradient(function, x, None)
        return calculus.quantified("all", function.source, x, ex.Compare((slope, slope), ("==",)), (), source)

    def _in_domain(self, name: str, point: Expr, source: Node | None, take: Callable[..., Expr]) -> Expr:
        function = self.signature(name)
        sizes = function.source.shape
        if point.shape and not sizes:
            return calculus.of_each_entry(lambda entry: self._in_domain(name, entry, source, take), point)
        # The stand-in is not random, so it serves only for 0 and for what will be refused once shapes are known.
        if not self._knows_shapes and ex.differ(point.shape, sizes):
            return take(function, ex.Bound("x", sizes), source)
        if sizes and not point.shape and not ex.may_stand_for_array(point):
            point = ex.Bind((ex.ONE, sizes[0], point), "array", ex.Bound("i"), source=point.source)
        if ex.differ(point.shape, sizes):
            raise Misuse(f"{name} takes {ex.describe(sizes)}, not {ex.describe(point.shape)}")
        value = take(function, point, source)
        needs = _inside(point, function.source) if source else []
        if not (source and needs):
            return value
        declared = tree.Name(f"a point of its domain, as in '{range_text(self._written(name))}'")
        definition = Definition(name, None, source, (declared,) * len(needs))
        return ex.Use((), definition, value, tuple(needs), False, source=source)

    def _value(self, function: Function[Expr], point: Expr, source: Node | None) -> Expr:
        if function.name not in self.scope.definitions:
            return ex.Applied((point,), function.name, function.target.shape, source=source)
        if self._averages_over(function.name, point):
            raise Misuse(
                f"{function.name} takes a mean, which would average over this argument too; write that mean out, "
                "with a bar for what it holds still"
            )
        value = self._call(function.name, point, source)
        if ex.is_mixed(value) or ex.differ(value.shape, function.target.shape):
            wanted = ex.describe(function.target.shape)
            raise Misuse(f"{function.name} should give {wanted}; declare it as in 'f: reals^d -> reals'")
        return value

    def _averages_over(self, name: str, point: Expr) -> bool:
        """Written out, R(W) for R(w) = E((w − X)²) would not be the function R at the value of W."""
        if not point.is_random and point.uses.isdisjoint(RANDOM - {RANDOM_VARIABLE}):
            return False
        x = ex.Free(_ARGUMENT, ex.Sort(point.shape), declared_random=True, source=tree.Name("x"))
        return any(_ARGUMENT in part.variables and self._is_mean(part) for part in ex.walk(self._call(name, x, None)))

    def _is_mean(self, expr: Expr) -> bool:
        """That of a named law has become an integral or a sum, so only its text shows it."""
        if isinstance(expr.source, tree.Call | tree.Grouped) and expr.source.name in TAKING_A_BAR:
            return not self.scope.declares(expr.source.name)
        return isinstance(expr, ex.Quantity)

    def _gradient(self, function: Function[Expr], point: Expr, source: Node | None) -> Expr:
        """Of a formula, it is the partial derivatives."""
        if function.name not in self.scope.definitions:
            return ex.Gradient((point,), function.name, source=source)
        t, i, j = [ex.Bound(name, source=tree.Name(name)) for name in "tij"]
        derivative = partial(self._checked, partial(ex.Derivative, variable=t, source=source))
        if not point.shape:
            return derivative(point, self._value(function, t, None))
        (size,) = function.source.shape
        step = ex.Bind((ex.ONE, size, ex.Apply((t, ex.Compare((i, j), ("==",))), "*")), "array", j)
        slope = derivative(ex.ZERO, self._value(function, ex.Apply((point, step), "+"), None))
        return ex.Bind((ex.ONE, size, slope), "array", i, source=source)


def _would_reduce(x: Expr, formula: Expr) -> bool:
    """Whether a formula in the number x would combine the entries of a vector in its place, as sum(x) would."""

    @cache
    def has_its_axis(part: Expr) -> bool:
        is_array = isinstance(part, ex.Stack) or (isinstance(part, ex.Bind) and part.kind == "array")
        if is_array or (isinstance(part, ex.Applied) and part.shape):
            return False
        return part is x or any(map(has_its_axis, [part.body] if isinstance(part, ex.Use) else part.parts))

    def takes_whole_vectors(part: Expr) -> bool:
        is_named = isinstance(part, ex.Use) and part.in_library and part.definition.name in _OF_WHOLE_VECTORS
        return is_named or isinstance(part, ex.Fold)

    return any(takes_whole_vectors(part) and any(map(has_its_axis, part.parts)) for part in ex.walk(formula))


def _inside(x: Expr, box: Variable[Expr]) -> list[Expr]:
    """The conditions for lying in a box, apart from those that hold by themselves."""
    interval, found = box.domain, list[Expr]()
    assert isinstance(interval, Interval)
    if box.shape and not ex.are_same_size(x.shape[0], box.shape[0]):
        found.append(ex.Compare((ex.Length((x,)), box.shape[0]), ("==",)))
    for end, closed, outward in ((interval.low, interval.low_closed, -1), (interval.high, interval.high_closed, 1)):
        if calculus.infinite_sign(end) != outward:
            condition = ex.Compare((end, x) if outward < 0 else (x, end), ("<=" if closed else "<",))
            found.append(ex.Fold((condition,), "all") if x.shape else condition)
    return found

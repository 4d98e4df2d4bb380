"""An expression as the kernel's values. It follows the interpreter, or asks for more than that does."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import count

from flint import fmpq

from lemmata.checks.kernel import matrices, reading_calculus, reading_means, terms, values, vectors
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.reading_functions import about_function, decoded, quantified
from lemmata.checks.kernel.sequences import Line, Sequences
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import Value
from lemmata.checks.kernel.vectors import Tensor, Vector, entrywise, scalar
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.effort import METER
from lemmata.numerics.formulas.declarations import Function

_TRUE, _FALSE = Value(ONE), Value(ZERO)
_CONSTANTS = {"pi": Value(terms.PI), "E": Value(terms.exp(ONE)), "inf": values.INFINITY}


@dataclass
class Frame:
    """Bound variables, and the values of the expressions that need these and no later ones."""

    bound: Mapping[ex.Bound, Value]
    parent: Frame | None = None
    # The line of a recurrence that is being read, if any.
    line: Line | None = None
    known: dict[Expr, Tensor] = field(default_factory=dict)

    def inner(self, variable: ex.Bound, value: Term) -> Frame:
        return Frame({variable: Value(value)}, self, self.line)

    def binds_random(self, expr: Expr) -> bool:
        """m[J], for m[i] = E(X[i]) and a random J, is not E(X[J])."""
        return any(value.is_random for value in self.values_in(expr))

    def values_in(self, expr: Expr) -> list[Term]:
        """Of the bound variables that it reads."""
        own = [value.finite for index, value in self.bound.items() if index in expr.bound]
        return own + (self.parent.values_in(expr) if self.parent else [])


class Reader:
    """`variables` gives the declared ones their values. With `extended`, arithmetic may involve infinities."""

    def __init__(self, variables: Mapping[str, Tensor], extended: bool) -> None:
        self.variables, self.extended, self._top = variables, extended, Frame({})
        # Whether an infinite end may belong to a range. To ask that all arithmetic be finite does not change that.
        self.ranges_hold_infinities = extended
        # No user can type these names, and each is bound before a goal is made.
        self.indices = (terms.variable(f"%{place}", integer=True) for place in count())
        # The domain and the target of each arbitrary function.
        self.functions: Mapping[str, Function[Expr]] = {}
        # Truths that must hold at every point: an empty array is an error even where no entry of it is used.
        self.everywhere: list[Term] = []
        self.sequences = Sequences(
            lambda body, bound, line: self._value(body, Frame(bound, None, line)), self.indices, self.everywhere
        )

    def __call__(self, expr: Expr) -> Tensor:
        return self._value(expr, self._top)

    def condition(self, expr: Expr) -> Value:
        """A condition on arrays is claimed of every entry."""
        return vectors.of_all_entries("all", self(expr), self.indices)

    def _value(self, expr: Expr, frame: Frame) -> Tensor:
        while frame.parent and expr.bound.isdisjoint(frame.bound):
            frame = frame.parent
        if expr not in frame.known:
            METER.spend(20)
            frame.known[expr] = self._read(expr, frame)
        return frame.known[expr]

    def _read(self, expr: Expr, frame: Frame) -> Tensor:
        match expr:
            case ex.Constant(str(name)):
                return _CONSTANTS[name]
            case ex.Constant(number) if not isinstance(number, str):
                return Value(terms.number(fmpq(number.numerator, number.denominator)))
            case ex.Free(name):
                require(name in self.variables, "a size's range may only use sizes")
                return self.variables[name]
            case ex.Bound():
                return decoded(frame.bound[expr], [self._value(size, frame) for size in filter(None, expr.sizes)])
            case ex.Every():
                return self._every(expr, frame)
            case ex.FunctionName() | ex.Applied() | ex.Gradient() | ex.Differentiable():
                return about_function(expr, self.functions, lambda part: self._value(part, frame), self.indices)
            case ex.Apply((a, b), "and"):
                return self._cases(expr, (a, b, ex.ZERO), frame)
            case ex.Apply((a, b), "or"):
                return self._cases(expr, (a, ex.ONE, b), frame)
            case ex.Cases(args):
                return self._cases(expr, args, frame)
            case ex.Mean() | ex.Chance() | ex.Independence():
                return self._over_outcomes(expr, frame)
            case ex.Use():
                return self._use(expr, frame)
            case ex.Bind(kind="array"):
                return self._array(expr, frame)
            case ex.Bind(kind="infimum" | "supremum" | "root"):
                return self._extremum(expr, frame)
            case ex.Bind(kind="integral" | "series") | ex.Limit() | ex.Derivative():
                return self._of_calculus(expr, frame)
            case ex.Bind(kind=kind):
                require(kind in vectors.REDUCTIONS, f"no rule covers {kind}")
                return self._reduction(expr, frame)
            case ex.Entry((array, _)) | ex.Length((array,)) if frame.line and "recurrence" in array.uses:
                frame.line.takes_apart = True
            case ex.Binding():
                raise Rejected(f"no rule covers '{expr.text}'")
        return self._combined(expr, [self._value(part, frame) for part in expr.parts], frame)

    def _combined(self, expr: Expr, args: list[Tensor], frame: Frame) -> Tensor:
        match expr, args:
            case ex.Apply(_, "not"), [a]:
                return entrywise(values.chosen, a, _FALSE, _TRUE)
            case ex.Apply(_, "max" | "min" as name), _:
                return reduce(partial(entrywise, partial(values.extreme, name)), args)
            case ex.Apply(_, name), _:
                return self._applied(name, args)
            case ex.Compare(_, operators), _:
                pairs = zip(operators, args, args[1:])
                links = [entrywise(partial(values.compared, operator), a, b) for operator, a, b in pairs]
                return entrywise(lambda *own: Value(values.both(*[link.finite for link in own])).after(*own), *links)
            case ex.Stack(), _:
                return vectors.listed(args)
            case ex.Entry(), [array, subscript]:
                return vectors.subscripted(array, scalar(subscript))
            case ex.Length(), [Vector() as array]:
                return Value(array.size)
            case ex.Law(), [array]:
                return array
            case ex.IsDistribution(), [Vector() as array]:
                signs = entrywise(lambda entry: values.compared(">=", entry.real(), _FALSE), array)
                mass = vectors.of_all_entries("sum", entrywise(Value.real, array), self.indices)
                each = vectors.of_all_entries("all", signs, self.indices)
                return values.chosen(each, values.compared("==", mass, _TRUE), _FALSE)
            case ex.OfMatrix(_, name), [matrix]:
                return matrices.read(name, matrix, self.indices)
            case ex.Fold(_, name), [array] if name in vectors.REDUCTIONS:
                return vectors.of_all_entries(name, self._summable(name, array), self.indices)
            case ex.Recur(), _:
                return self.sequences.at(expr, [scalar(arg) for arg in args[: len(expr.args)]], frame.line)
        raise Rejected(f"no rule covers {getattr(expr, 'name', expr.text)}")

    def _over_outcomes(self, expr: Expr, frame: Frame) -> Tensor:
        require(not frame.line, "no rule covers a mean in a line of a recurrence")
        require(not frame.binds_random(expr), "no rule covers a mean whose subscript is random")
        return reading_means.read(expr, lambda part: self._value(part, frame))

    def _of_calculus(self, expr: ex.Binding, frame: Frame) -> Value:
        x = terms.variable(next(self.indices).data[0], integer=getattr(expr, "kind", "") == "series")
        outside = [scalar(self._value(part, frame)) for part in expr.args[:-1]]
        body = scalar(self._value(expr.args[-1], frame.inner(expr.variable, x))).real()
        return reading_calculus.read(expr, x, outside, body)

    def _use(self, use: ex.Use, frame: Frame) -> Tensor:
        result = [self._value(part, frame) for part in (*use.args, use.body)][-1]
        for requirement in reversed(use.requirements):
            condition = vectors.of_all_entries("all", self._value(requirement, frame), self.indices)
            result = vectors.needing(result, condition)
        return result

    def _cases(self, whole: Expr, args: tuple[Expr, ...], frame: Frame) -> Tensor:
        condition, is_mixed = self._value(args[0], frame), ex.is_mixed(whole)
        if isinstance(condition, Value) and condition.holds in (ONE, ZERO):
            branch = args[1 if condition.holds is ONE else 2]
            if is_mixed or len(branch.shape) == len(whole.shape):
                taken = self._value(branch, frame)
                # An array's length depends on the condition too, and `len` looks at no entry.
                self.everywhere += condition.needs if isinstance(taken, Vector) else ()
                return entrywise(lambda entry: entry.after(condition), taken)
        yes, no = self._value(args[1], frame), self._value(args[2], frame)
        require(not is_mixed or vectors.shape(yes) == vectors.shape(no), "a shape varies")
        return entrywise(values.chosen, condition, yes, no)

    def _summable(self, name: str, x: Tensor) -> Tensor:
        return x if self.extended or name not in ("sum", "prod") else entrywise(Value.real, x)

    def _applied(self, name: str, args: list[Tensor]) -> Tensor:
        operations: dict[str, Callable[..., Value]] = {
            "+": values.plus,
            "-": lambda a, b: values.plus(a, values.negative(b)),
            "neg": values.negative,
            "*": values.times,
            "/": partial(values.over, extended=self.extended),
            "^": partial(values.power, extended=self.extended),
            "sqrt": lambda a: values.power(a, Value(terms.number(terms.HALF)), self.extended),
            "log": partial(values.logarithm, extended=self.extended),
            "xlogy": partial(values.xlogy, extended=self.extended),
            "binomial": values.binomial,
            "lambertw": values.lambertw,
        }
        if not self.extended and name != "neg":
            args = [entrywise(Value.real, arg) for arg in args]
        return entrywise(operations.get(name) or partial(values.function, name), *args)

    def _ends(self, loop: ex.Bind, frame: Frame) -> tuple[Term, Term, Value]:
        low, high = [scalar(self._value(end, frame)).real() for end in loop.args[:2]]
        require(terms.is_integral(low.finite) and terms.is_integral(high.finite), "a range may not end at integers")
        return low.finite, high.finite, _TRUE.after(low, high)

    def _array(self, loop: ex.Bind, frame: Frame) -> Tensor:
        is_plain = len(loop.args) == 3 and not loop.continued
        require(is_plain, "an array with a condition or a second index is not covered")
        low, high, usable = self._ends(loop, frame)
        array = Vector(high - low + 1, lambda i: self._value(loop.args[2], frame.inner(loop.variable, i + low - 1)))
        i = next(self.indices)
        require(vectors.shape(array.at(i)) == vectors.shape(array)[1:], "the rows of an array differ in length")
        self.everywhere += usable.needing(values.test(high - low, sg.NONNEGATIVE)).needs
        return array

    def _reduction(self, loop: ex.Bind, frame: Frame) -> Tensor:
        name, (low, high, usable) = loop.kind, self._ends(loop, frame)
        neutral = {"sum": _FALSE, "any": _FALSE, "prod": _TRUE, "all": _TRUE}.get(name)
        require(not (loop.continued and name.startswith("arg")), f"{name} over two indices is not covered")
        require(neutral or len(loop.args) == 3, f"{name} with a condition is not covered")

        def at(i: Term) -> Tensor:
            inner = frame.inner(loop.variable, i)
            conditions = [scalar(self._value(condition, inner)) for condition in loop.args[3:]]
            term = self._summable(name, self._value(loop.args[2], inner))
            return values.chosen(conditions[0], scalar(term), neutral) if conditions and neutral else term

        result = vectors.reduced(name, low, high, at, self.indices)
        if isinstance(result, Vector):  # The terms of a row have no value to take if there are no rows.
            self.everywhere += usable.needing(values.test(high - low, sg.NONNEGATIVE)).needs
        return vectors.needing(result, usable)

    def _every(self, every: ex.Every, frame: Frame) -> Value:
        z = terms.variable(next(self.indices).data[0])
        inner = frame.inner(every.variable, z)
        for end, closed in zip(every.args, (every.low_closed, every.high_closed)):
            is_reached = closed and scalar(self._value(end, frame)).infinite is not ZERO
            require(not (is_reached and self.ranges_hold_infinities), "no rule covers a variable that may be infinite")
        return quantified(every, z, lambda part: self._value(part, inner), self.indices)

    def _extremum(self, bind: ex.Bind, frame: Frame) -> Value:
        """An infimum, a supremum or a root."""
        t, direction = terms.variable(next(self.indices).data[0]), -1 if bind.kind == "supremum" else 1
        first, last = [scalar(self._value(end, frame)) for end in bind.args[:2]]
        low = terms.LOWEST if first.minus is ONE else (first := first.real()).finite
        high = terms.HIGHEST if last.plus is ONE else (last := last.real()).finite
        body = scalar(self._value(bind.args[2], frame.inner(bind.variable, t))).real()
        # The function is undefined wherever the body's needs fail, so it is bounded only if they never do.
        guarded = values.select(values.both(*body.needs), body.finite * direction, terms.UNDEFINED)
        operations = ("solvable", "root") if bind.kind == "root" else ("bounded", "infimum")
        exists, found = [terms.binder(op, t, low, high, guarded) for op in operations]
        return Value(found * direction).after(first, last).needing(values.compared("<", first, last).finite, exists)

"""A formula as a Python function of numpy arrays or torch tensors."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from lemmata.numerics.batched import divergences, losses
from lemmata.numerics.batched.calculus import Calculus
from lemmata.numerics.batched.doubles import Doubles
from lemmata.numerics.batched.laws import is_distribution
from lemmata.numerics.batched.namespaces import Array, as_doubles, cast, common_shape, namespace
from lemmata.numerics.batched.signature import guessed_ranks
from lemmata.numerics.batched.square_matrices import of_matrix
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.elaborator import Checks, Elaborator
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.core.standard import Library
from lemmata.numerics.core.statement import is_extended
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.evaluation.estimator import depth_of_integrals
from lemmata.numerics.evaluation.interpreter import Frame
from lemmata.numerics.evaluation.values import CONTEXT, Value
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Variable
from lemmata.numerics.formulas.parse import parse_formula, parse_range
from lemmata.numerics.primitives.functions import FUNCTIONS

# Array code that stands in for definitions of the library, entry by entry.
Natives = Mapping[str, Callable[..., Array]]
# These have array code of their own too. Each entry is the number of arguments that come before the vectors.
_OF_VECTORS = {"entropy": 0, "kl": 0, "renyi": 1, "chi2": 0, "js": 0, "tv": 0, "hellinger2": 0, "logsumexp": 0}
_NUMBERS_AT_ONCE, _NODES = 1_000_000, 500
_REALS = parse_range("x in reals")[0].domain


class ArrayFunction:
    """`ranks` gives, for each parameter in order, how many of its argument's last axes are not batch axes."""

    def __init__(
        self, formula: str, parameters: Sequence[str], library: Library, natives: Natives | None = None
    ) -> None:
        self.formula, self._library, self._natives = formula, library, natives or {}
        with deep_recursion():
            self._node = parse_formula(formula)
            if not parameters and isinstance(self._node, tree.Name):
                known = library.get(self._node.name) or FUNCTIONS.get(self._node.name)
                parameters = (known and known.parameters) or ()
                self._node = tree.Call(tuple(map(tree.Name, parameters)), self._node.name) if parameters else self._node
            names = _names(parameters)
            sketch = Elaborator(self._scope(dict.fromkeys(names, ())), Checks.NAMES)(self._node)
            if "_augustin" in sketch.uses:
                raise InputError("augustin_information cannot be computed on arrays")
            if "every" in sketch.uses:
                raise InputError("a condition on all reals cannot be computed on arrays")
            marked = [text.count("[]") for text in parameters]
            self.ranks = dict(zip(names, marked if any(marked) else guessed_ranks(sketch, names, _OF_VECTORS)))
        self._meanings: dict[tuple[tuple[int, ...], ...], Expr] = {}

    def __call__(self, *args: Any, **named: Any) -> Array:
        names = list(self.ranks)
        if sorted([*names[: len(args)], *named]) != sorted(names) or len(args) > len(names):
            raise InputError(f"{shorten(self.formula)} takes one argument for each of ({', '.join(names)})")
        # The last value stands in for the arguments of a formula that has none.
        arrays, dtype = as_doubles(*args, *(named[name] for name in names[len(args) :]), 0)
        xp, splits = namespace(arrays[0]), [max(x.ndim - self.ranks[name], 0) for name, x in zip(names, arrays)]
        batch = common_shape(*(x.shape[:split] for x, split in zip(arrays, splits)))
        shapes = [tuple(x.shape[split:]) for x, split in zip(arrays, splits)]
        # An array of one entry meets every entry of a longer one, as in numpy.
        widest = max(shapes, key=math.prod, default=())
        shapes = [
            () if math.prod(shape) == 1 < math.prod(widest) and not self._fits(shapes) else shape for shape in shapes
        ]
        with deep_recursion(), np.errstate(all="ignore"), located(shorten(self.formula)):
            expr, values = self._meaning(shapes), {}
            for name, x, split, shape in zip(names, arrays, splits, shapes):
                own = batch if math.prod(x.shape[:split]) != 1 else tuple(x.shape[:split])
                data = xp.broadcast_to(x, (*own, *x.shape[split:]))
                values[name] = Value(xp.reshape(data, (math.prod(own), *(1,) * (CONTEXT - 1), *shape)))
            data = self._in_parts(expr, values, math.prod(batch), arrays[0])
            # The product is a new array: never a read-only broadcast, nor the caller's own.
            return cast(1.0 * xp.reshape(data, (*batch, *data.shape[1:])), dtype)

    def __repr__(self) -> str:
        parameters = ", ".join(name + "[]" * rank for name, rank in self.ranks.items())
        return f"<array function of ({parameters}): {self.formula}>"

    def _in_parts(self, expr: Expr, values: Mapping[str, Value], count: int, model: Array) -> Array:
        """A row for each of the batch. An integral takes hundreds of numbers for each, so only some go at a time."""
        xp, depth, parts = namespace(model), depth_of_integrals(expr), []
        step = max(_NUMBERS_AT_ONCE // _NODES**depth, 1) if depth else count
        for start in range(0, count, step) if count else (0,):
            rows = {name: Value(x.data[start : start + step]) if len(x.data) > 1 else x for name, x in values.items()}
            result = _Stable(Doubles(model, is_extended(expr)), rows, self._natives)(expr)
            parts.append(xp.broadcast_to(result.data[:, 0, 0], (min(step, count - start), *result.shape)))
        return xp.concat(parts) if parts[1:] else parts[0]

    def _scope(self, shapes: Mapping[str, tuple[int, ...]]) -> Scope:
        variables = {name: Variable(name, _REALS, tuple(map(tree.number, shape))) for name, shape in shapes.items()}
        return Scope(self._library, variables)

    def _meaning(self, shapes: Sequence[tuple[int, ...]]) -> Expr:
        if (key := tuple(shapes)) not in self._meanings:
            self._meanings[key] = Elaborator(self._scope(dict(zip(self.ranks, shapes))))(self._node)
        return self._meanings[key]

    def _fits(self, shapes: Sequence[tuple[int, ...]]) -> bool:
        try:
            with deep_recursion():
                return bool(self._meaning(shapes))
        except InputError:
            return False


class _Stable(Calculus):
    """Uses array code for whatever has some, and for the forms that lose their digits near 1."""

    def __init__(self, arithmetic: Doubles, values: Mapping[str, Value], natives: Natives) -> None:
        super().__init__(arithmetic, values)
        self.natives = natives

    def compute(self, expr: Expr, frame: Frame) -> Value:
        apply, value = self.arrays.apply, partial(self.value, frame=frame)
        match expr:
            case ex.Use(args, definition) if (name := definition.name) in _OF_VECTORS and args[-1].shape:
                first, function = _OF_VECTORS[name], getattr(losses if name == "logsumexp" else divergences, name)
                numbers, vectors = [value(x).data for x in args[:first]], [value(x).flat for x in args[first:]]
                return Value(function(*numbers, *self.doubles.guarded(vectors)))
            case ex.Use(args, definition) if definition.name in self.natives:
                return self.arrays.entrywise(
                    lambda *x: self.natives[definition.name](*self.doubles.guarded(x)), *map(value, args)
                )
            case ex.Use(args, definition) if definition.name in FUNCTIONS and FUNCTIONS[definition.name].array:
                return apply(definition.name, *map(value, args))
            case ex.OfMatrix((matrix,), name) if len(set(value(matrix).shape)) == 1:
                return Value(of_matrix(name, *self.doubles.guarded([value(matrix).data])))
            case ex.IsDistribution((array,)):
                xp, masses = self.doubles.xp, value(array).flat
                truth = cast(is_distribution(masses), xp.float64)
                return Value(xp.where(xp.any(xp.isnan(masses), axis=-1), math.nan, truth))
            case ex.Apply((ex.Apply((power,), "exp"), ex.Constant(1)), "-"):
                return apply("expm1", value(power))
            case ex.Apply((ex.Constant(1), ex.Apply((power,), "exp")), "-"):
                return apply("-", self.arrays.false, apply("expm1", value(power)))
            case ex.Apply((argument,), "log") if offset := _offset_from_one(argument):
                return apply("log1p", value(offset))
            case ex.Apply((factor, argument), "xlogy") if offset := _offset_from_one(argument):
                is_void = value(ex.Compare((factor, argument, ex.ZERO), ("==", "==")))
                return apply(
                    "*", value(factor), apply("log1p", apply("select", is_void, self.arrays.false, value(offset)))
                )
        return super().compute(expr, frame)


def _offset_from_one(expr: Expr) -> Expr | None:
    match expr:
        case ex.Apply((ex.Constant(1), offset) | (offset, ex.Constant(1)), "+"):
            return offset
        case ex.Apply((ex.Constant(1), offset), "-"):
            return ex.Apply((offset,), "neg")
    return None


def _names(parameters: Sequence[str]) -> list[str]:
    names = []
    for text in parameters:
        with located(f"the parameter {shorten(repr(text))}"):
            node = parse_formula(text.replace("[]", "")) if isinstance(text, str) else None
            if not isinstance(node, tree.Name):
                raise InputError("it must be a name, such as 'x', or 'p[]' for a vector")
            if node.name in names:
                raise InputError("it is given twice")
        names.append(node.name)
    return names

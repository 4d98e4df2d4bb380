"""Which parameters of an array function are vectors or matrices, guessed from how its formula uses them."""

from collections.abc import Collection, Sequence

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.primitives.binders import SOLVERS

# The parameters whose axes a value may have, each with the number of subscripts applied to it.
Axes = frozenset[tuple[str, int]]
_NONE: Axes = frozenset()
# Marks an array that the formula builds, or a part of one: it may have axes whatever the parameters are.
_BUILT = ("", 0)


def guessed_ranks(expr: Expr, parameters: Sequence[str], of_vectors: dict[str, int]) -> list[int]:
    """`expr` takes them all for numbers. `of_vectors` has functions whose arguments from some place on are vectors."""
    reader = _Reader(of_vectors)
    reader.numbers |= reader.axes(expr)
    ranks = dict.fromkeys(("", *parameters), 0)

    def make_arrays(axes: Axes) -> None:
        for name, depth in axes:
            ranks[name] = max(ranks[name], depth + 1)

    for axes in reader.reduced:
        # In p*p[i], the entry is a number.
        reader.numbers |= {(name, depth) for name, depth in axes if (name, depth - 1) in axes}
    make_arrays(frozenset({_BUILT}).union(*(axes for axes in reader.reduced if len(axes) == 1)))
    for axes in reader.reduced:
        make_arrays(axes - reader.numbers)
    for axes in reader.reduced:
        if not any(ranks[name] > depth for name, depth in axes):
            make_arrays(axes)
    return [ranks[name] for name in parameters]


class _Reader:
    def __init__(self, of_vectors: dict[str, int]) -> None:
        self.of_vectors = of_vectors
        # What has to be an array, and what stands where a number would do.
        self.reduced: list[Axes] = []
        self.numbers: set[tuple[str, int]] = set()
        self._known: dict[Expr, Axes] = {}

    def axes(self, expr: Expr) -> Axes:
        if expr not in self._known:
            self._known[expr] = self._axes(expr)
        return self._known[expr]

    def _axes(self, expr: Expr) -> Axes:
        match expr:
            case ex.Free(name):
                return frozenset({(name, 0)})
            case ex.Stack(items):
                self._as_numbers(items)
                return frozenset({_BUILT})
            case ex.Bind((low, high, body, *condition), kind):
                self._as_numbers([low, high, *condition, *([body] if kind == "array" or kind in SOLVERS else ())])
                return _NONE if kind in SOLVERS else self.axes(body) | ({_BUILT} if kind == "array" else _NONE)
            case ex.Entry((array, subscript)):
                self._as_numbers([subscript])
                self.reduced.append(axes := self.axes(array))
                arrays = axes - (self.numbers - {_BUILT}) or axes
                return frozenset((name, depth + 1) if name else _BUILT for name, depth in arrays)
            case ex.Use(args, definition) if definition.name in self.of_vectors:
                self._as_numbers(args[: self.of_vectors[definition.name]])
                self.reduced += map(self.axes, args[self.of_vectors[definition.name] :])
                return _NONE
            case ex.Use((x, y), Definition("dot"), in_library=True):
                self.reduced += [self.axes(x), self.axes(y)]
                return _NONE
            case ex.Use((x,), Definition("norm"), in_library=True):
                self.reduced.append(self.axes(x))
                return _NONE
            case ex.Use((left, right), Definition("matmul"), in_library=True):
                # By custom a capital is a matrix, and a small letter a vector.
                for axes in map(self.axes, (left, right)):
                    rows = [frozenset({(own, depth + 1)}) for own, depth in axes if own[:1].isupper() and not depth]
                    self.reduced += [axes, *rows]
                return frozenset({_BUILT})
            case ex.Limit(args) | ex.Derivative(args):
                self._as_numbers(args)
                return _NONE
            case ex.Use(body=body, requirements=requirements):
                self._as_numbers(requirements)
                return self.axes(body)
            case ex.Fold((array,)) | ex.Length((array,)) | ex.IsDistribution((array,)):
                self.reduced.append(self.axes(array))
                return _NONE
            case ex.OfMatrix((matrix,), name):
                axes = self.axes(matrix)
                self.reduced += [axes, frozenset((own, depth + 1) if own else _BUILT for own, depth in axes)]
                return axes if name == "inv" else _NONE
            case ex.Law((array,)) if len(self.axes(array)) == 1:
                self.reduced.append(self.axes(array))
        return _NONE.union(*map(self.axes, expr.parts))

    def _as_numbers(self, parts: Collection[Expr]) -> None:
        self.numbers.update(*map(self.axes, parts))

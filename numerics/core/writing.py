"""An expression as a syntax tree again, with the user's definitions written out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.builtins import CONSTANTS
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.core.standard import LEARNING_NAMES
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import SHARED_SIZE, UNBOUNDED
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import Node
from lemmata.numerics.primitives.binders import REDUCTIONS, SOLVERS
from lemmata.numerics.primitives.functions import PRIMITIVES

_LONGEST_WRITTEN_OUT = 6
_ONE = tree.number(1)


def hidden_constants(scope: Scope) -> dict[str, Node]:
    """Another spelling for each constant whose name the user has taken."""
    others = {"E": parse_formula("exp(1)"), "pi": parse_formula("4*atan(1)"), "inf": tree.Name(UNBOUNDED)}
    return {name: spelling for name, spelling in others.items() if scope.declares(name)}


@dataclass(frozen=True)
class Writer:
    """With `expand`, the library's functions are written out too, and reductions of arrays get indices.

    The `given` of a definition is dropped, unless `guarded`. Recurrences and a problem's quantities stay as they are.
    """

    scope: Scope
    expand: bool = False
    guarded: bool = False
    bound: Mapping[ex.Bound, Node] = field(default_factory=dict)
    # The names of the indices in scope.
    indices: frozenset[str] = frozenset()

    def __call__(self, expr: Expr, at: tuple[Node, ...] = ()) -> Node:
        """The entry `at` some subscripts, or the whole."""
        METER.spend(10)
        at = at if expr.shape else ()
        if self.expand and len(at) < len(expr.shape) and _model(expr) is not expr:
            index, inner = self.with_new_index("i")
            return tree.Loop((_ONE, self(ex.length(expr, len(at))), inner(expr, (*at, tree.Name(index)))), index)
        match expr:
            case ex.Apply(args, op):
                written = tuple(self(arg, at) for arg in args)
                if op in PRIMITIVES and isinstance(expr.source, tree.Call):
                    written = written[: len(expr.source.args)]  # Without the defaults.
                return tree.Call(written, op) if op in (*PRIMITIVES, *REDUCTIONS) else tree.Operation(written, op)
            case ex.Compare(args, operators):
                return tree.Relation(tuple(self(arg, at) for arg in args), operators)
            case ex.Cases(args):
                return tree.Call(tuple(self(arg, at) for arg in args), "cases")
            case ex.Law((array,)):
                return self(array, at)
            case ex.Use() if not expr.in_library or (self.expand and expr.definition.name not in LEARNING_NAMES):
                return reduce(self._guard, expr.requirements if self.guarded else (), self(expr.body, at))
            case ex.Entry((array, subscript)) if self.expand and len(at) == len(expr.shape):
                return self(array, (self(subscript), *at))
            case ex.Stack(items) if at:
                entries = [self(item, at[1:]) for item in items]
                if isinstance(at[0], tree.Number) and at[0].value in range(1, len(items) + 1):
                    return entries[int(at[0].value) - 1]
                tests = [tree.Relation((at[0], tree.number(k + 1)), ("==",)) for k in range(len(items) - 1)]
                return reduce(lambda rest, a: tree.Call((*a, rest), "cases"), [*zip(tests, entries)][::-1], entries[-1])
            case ex.Bind((low, _, body), "array", variable, False) if at:
                start = self(low)
                place = at[0] if start == _ONE else tree.Operation((tree.Operation((at[0], _ONE), "-"), start), "+")
                return replace(self, bound={**self.bound, variable: place})(body, at[1:])
            case ex.Bind(kind="series"):
                return tree.Call((self._binder(expr, ()),), "sum")
            case ex.Bind(kind=kind) if kind in REDUCTIONS:
                return tree.Call((self._binder(expr, at),), kind)
            case ex.Mean():
                return self._mean(expr, at)
        whole = self._whole(expr)
        return _subscripted(whole, at) if at else whole

    def _whole(self, expr: Expr) -> Node:
        match expr:
            case ex.Constant(str(name)):
                return hidden_constants(self.scope).get(name, tree.Name(name))
            case ex.Constant(value) if not isinstance(value, str):
                return expr.source or tree.number(value)
            case ex.Free(name) if name == SHARED_SIZE:
                law = next(x for x in self.scope.variables.values() if x.shape == (tree.Name(SHARED_SIZE),))
                return tree.Call((tree.Name(law.name),), "len")
            case ex.Free(name):
                return tree.Name(name)
            case ex.Bound():
                return self.bound[expr]
            case ex.Bind():
                return self._binder(expr, ())
            case ex.Limit() | ex.Derivative() | ex.Every():
                return self._over_reals(expr)
            case ex.FunctionName(name):
                return tree.Name(name)
            case ex.Applied((point,), name):
                return tree.Call((self(point),), name)
            case ex.Gradient((point,), name):
                return tree.Call((tree.Name(name), self(point)), "grad")
            case ex.Differentiable(name):
                return tree.Call((tree.Name(name),), "differentiable")
            case ex.Observed((variable, *ends)):
                return self._observed(variable, ends)
            case ex.Independence(groups=groups, given=given):
                written_groups = [list(map(self, group)) for group in groups]
                if all(len(group) == 1 for group in groups):
                    written_groups = [[group[0] for group in written_groups]]
                return self._barred("iid" if expr.identical else "independent", written_groups, given)
            case ex.Fold((array,), name) if self.expand and not REDUCTIONS[name].gives_index:
                return self._over_entries(name, array, ())
            case ex.Length((array,)) if self.expand and (size := array.shape[0]):
                return self(size)
            case ex.Length((array,)) if self.expand:
                return tree.Call((replace(self, expand=False)(_model(array)),), "len")
            case ex.Use(args, definition):
                written = tuple(map(self, args))
                return tree.call(definition.name, written) if args else tree.Name(definition.name)
        written = tuple(map(self, expr.parts))
        match expr:
            case ex.Stack():
                return tree.Array(written)
            case ex.Entry():
                return _subscripted(written[0], written[1:])
            case ex.Recur(sequence=sequence):
                return _subscripted(tree.Name(sequence.name), written) if written else tree.Name(sequence.name)
            case ex.Length() | ex.IsDistribution():
                return tree.Call(written, "len" if isinstance(expr, ex.Length) else "is_distribution")
            case ex.Fold(_, name) | ex.Quantity(_, name) | ex.OfMatrix(_, name):
                return tree.call(name, written) if written else tree.Name(name)
        raise TypeError(expr)

    def _mean(self, mean: ex.Mean, at: tuple[Node, ...]) -> Node:
        """Under the most particular name that the user has not taken."""
        body, given = mean.args[0], mean.args[1:]
        spellings: list[tuple[str, list[list[Expr]]]] = []
        match body:
            case ex.Apply((ex.Apply((ex.Chance(parts),), "log"),), "neg"):
                spellings = [("H", [[*parts]]), ("I", [[*parts], [*parts]])]
            case ex.Apply((base, ex.Constant(2)), "^") if x := _centred(base, given):
                spellings = [("Var", [[x]])]
            case ex.Apply((left, right), "*") if (x := _centred(left, given)) and (y := _centred(right, given)):
                spellings = [("Cov", [[x, y]])]
            case _ if body.sort.is_condition and not body.shape:
                spellings = [("P", [[body]])]
        for name, groups in (*spellings, ("E", [[body]])):
            if not self.scope.declares(name):
                return self._barred(name, [[self(part, at) for part in group] for group in groups], given)
        raise InputError("a mean cannot be written out while E is declared; give yours another name")

    def _barred(self, name: str, groups: list[list[Node]], given: Sequence[Expr]) -> Node:
        args = (*[node for group in groups for node in group], *map(self, given))
        if given or len(groups) > 1:
            return tree.Grouped(args, name, tuple(map(len, groups)))
        return tree.Call(args, name)

    def _observed(self, variable: Expr, ends: list[Expr]) -> Node:
        if not ends or (ends[0] == ex.ONE and _is_length_of(ends[1], variable)):
            return self(variable)
        low, high = map(self, ends)
        return tree.Index((self(variable), low if low == high else tree.Slice((low, high))))

    def _guard(self, body: Node, requirement: Expr) -> Node:
        condition = self(ex.Fold((requirement,), "all") if requirement.shape else requirement)
        return tree.Call((condition, body, parse_formula("0/0")), "cases")

    def with_new_index(self, name: str) -> tuple[str, Writer]:
        while name in self.indices or self.scope.declares(name) or name in CONSTANTS:
            name = {"i": "j", "j": "k"}.get(name, f"{name}_")
        return name, replace(self, indices=self.indices | {name})

    def _inside(self, binding: ex.Binding) -> tuple[str, Writer]:
        name, inner = self.with_new_index(binding.variable.name)
        return name, replace(inner, bound={**self.bound, binding.variable: tree.Name(name)})

    def _over_reals(self, expr: ex.Limit | ex.Derivative | ex.Every) -> Node:
        name, inner = self._inside(expr)
        if isinstance(expr, ex.Every):
            low, high, body, *sizes = expr.args
            region = tree.Region(tuple(map(self, (low, high, *sizes))), expr.low_closed, expr.high_closed)
            return tree.Quantified((region, inner(body)), name, "all")
        args = self(expr.args[0]), inner(expr.args[1])
        if isinstance(expr, ex.Limit):
            return tree.Limit(args, name, expr.side)
        return tree.Derivative(args, name).as_written

    def _binder(self, bind: ex.Bind, at: tuple[Node, ...]) -> tree.Binder:
        low, high, body, *condition = bind.args
        name, inner = self._inside(bind)
        term = inner._binder(body, at) if bind.continued and isinstance(body, ex.Bind) else inner(body, at)
        args = self(low), self(high), term, *map(inner, condition)
        return tree.Solve(args, name, bind.kind) if bind.kind in SOLVERS else tree.Loop(args, name, bind.continued)

    def _over_entries(self, name: str, array: Expr, at: tuple[Node, ...]) -> Node:
        if len(at) == len(array.shape):
            return self(array, at)
        size = self(ex.length(array, len(at)))
        if isinstance(size, tree.Number) and size.value in range(1, _LONGEST_WRITTEN_OUT + 1):
            join = {"all": "and", "any": "or"}.get(name, REDUCTIONS[name].operation)
            entries = [self._over_entries(name, array, (*at, tree.number(k + 1))) for k in range(int(size.value))]
            return reduce(lambda a, b: (tree.Call if join == name else tree.Operation)((a, b), join), entries)
        index, inner = self.with_new_index("i")
        return tree.Call(
            (tree.Loop((_ONE, size, inner._over_entries(name, array, (*at, tree.Name(index)))), index),), name
        )


def _is_length_of(expr: Expr, array: Expr) -> bool:
    return isinstance(expr, ex.Length) and expr.args == (array,)


def _centred(expr: Expr, given: Sequence[Expr]) -> Expr | None:
    """x, if this is x - E(x | given)."""
    match expr:
        case ex.Apply((x, ex.Mean(args)), "-") if args == (x, *given):
            return x
    return None


def _model(array: Expr) -> Expr:
    """An array of the same shape that is not computed entry by entry."""
    match array:
        case ex.Apply(args) | ex.Compare(args) | ex.Cases(args) | ex.Law(args):
            return _model(max(args, key=lambda arg: len(arg.shape)))
        case ex.Mean((body, *_)):
            return _model(body)
        case ex.Use(_, definition, body) if not array.in_library or definition.name not in LEARNING_NAMES:
            return _model(body)
        case ex.Entry((whole, subscript)) if _model(whole) is not whole:
            return ex.Entry((_model(whole), subscript))
    return array


def _subscripted(array: Node, at: tuple[Node, ...]) -> Node:
    return tree.Index((*array.args, *at) if isinstance(array, tree.Index) else (array, *at))

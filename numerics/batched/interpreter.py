"""The value of a validated formula on float64 arrays."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial, reduce

from lemmata.numerics import limits
from lemmata.numerics.batched import divergences, search, special, terms
from lemmata.numerics.batched.namespaces import Array, cast, detached, namespace
from lemmata.numerics.batched.signature import DIVERGENCES
from lemmata.numerics.batched.terms import Term, derived, entrywise, selected
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas import builtins, tree
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.scope import Library

# Array code that stands in for definitions of the library, entry by entry.
Natives = Mapping[str, Callable[..., Array]]

_CONSTANTS = {"pi": math.pi, "E": math.e, "inf": math.inf}
_ARITHMETIC: dict[str, Callable[..., Array]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
}
_SPECIAL = ("erf", "erfc", "lgamma", "xlogy", "binomial")
_ROUNDED = frozenset({"+", "-", "*", "/", "^", "sum", "prod", *builtins.ENTRYWISE, *_SPECIAL}) - {
    "abs",
    "floor",
    "ceil",
}
_ONE = tree.number(1)


@dataclass
class _Frame:
    """Names in scope, and the values of the nodes that need these names and no later ones."""

    names: Mapping[str, Term]
    parent: _Frame | None = None
    known: dict[tree.Node, Term] = field(default_factory=dict)


class Interpreter:
    """Evaluates on the device of `model`, for a batch of the shape given. `extended` makes 0·∞ equal to 0."""

    def __init__(
        self, library: Library, natives: Natives, model: Array, batch: tuple[int, ...], extended: bool
    ) -> None:
        self.natives = natives
        self.library, self.xp, self.device = library, namespace(model), model.device
        self.batch, self.extended = batch, extended
        self.shaking, self.shakes = False, 0
        self.constants: dict[Fraction | float, Term] = {}

    def __call__(self, node: tree.Node, names: Mapping[str, Term]) -> Term:
        return self._value(node, _Frame(names))

    def _value(self, node: tree.Node, frame: _Frame) -> Term:
        while frame.parent and node.free.isdisjoint(frame.names):
            frame = frame.parent
        if node not in frame.known:
            frame.known[node] = self._shaken(node, self._compute(node, frame))
        return frame.known[node]

    def _shaken(self, node: tree.Node, value: Term) -> Term:
        """Move a rounded value by a few ulps, each by a different amount, when a search asks to see the noise."""
        if not (self.shaking and value.searched and getattr(node, "operator", getattr(node, "name", "")) in _ROUNDED):
            return value
        self.shakes += 1
        shaken = value.data * (1 + (-1) ** self.shakes * (3 + self.shakes % 7) * 2.0**-52)
        return replace(value, data=shaken + 4 * math.ulp(0) if getattr(node, "name", "") == "exp" else shaken)

    def _constant(self, value: Fraction | float) -> Term:
        if value not in self.constants:
            try:
                rounded = float(value)
            except OverflowError:
                rounded = math.inf if value > 0 else -math.inf
            data = self.xp.full((), rounded, dtype=self.xp.float64, device=self.device)
            self.constants[value] = Term(data, exact=Fraction(value) if math.isfinite(rounded) else None)
        return self.constants[value]

    def _compute(self, node: tree.Node, frame: _Frame) -> Term:
        value = partial(self._value, frame=frame)
        match node:
            case tree.Number(number):
                return self._constant(number)
            case tree.Name(name) if name in frame.names:
                return frame.names[name]
            case tree.Name(name):
                return (
                    self._defined(self.library[name], []) if name in self.library else self._constant(_CONSTANTS[name])
                )
            case tree.Operation((a, b), "and"):
                return entrywise(selected, value(a), value(b), self._constant(0))
            case tree.Operation((a, b), "or"):
                return entrywise(selected, value(a), self._constant(1), value(b))
            case tree.Operation((a,), "not"):
                return entrywise(lambda x: 1 - x, value(a))
            case tree.Operation((a, b), "-") if _ONE in (a, b) and (
                power := _argument_of_exp(a) or _argument_of_exp(b)
            ):
                return entrywise(lambda x: self.xp.expm1(x) if b == _ONE else 0.0 - self.xp.expm1(x), value(power))
            case tree.Operation(args, symbol):
                return self._operation(symbol, *map(value, args))
            case tree.Relation(args, relations):
                links = zip(relations, args, args[1:])
                found = [entrywise(partial(terms.compared, relation), value(a), value(b)) for relation, a, b in links]
                return reduce(partial(entrywise, operator.mul), found)
            case tree.Array(items):
                return terms.stacked([value(item) for item in items])
            case tree.Index(args):
                return reduce(terms.entry, map(value, args))
            case tree.Loop():
                found_items = list(self._items(node, frame))
                if any(kept for _, _, kept in found_items):
                    raise InputError("an array needs a length that is the same for the whole batch")
                return terms.stacked([item for _, item, _ in found_items])
            case tree.Solve():
                return self._solve(node, frame)
            case tree.Call((condition, yes, no), "cases"):
                test = value(condition)
                return entrywise(selected, test, self._branch(yes, test, 1, frame), self._branch(no, test, 0, frame))
            case tree.Call((tree.Loop() as loop,), name) if name in builtins.REDUCTIONS:
                return self._folded(name, list(self._items(loop, frame)))
            case tree.Call((argument,), "log") if offset := _offset_from_one(argument):
                return entrywise(self.xp.log1p, value(offset))
            case tree.Call((factor, argument), "xlogy") if offset := _offset_from_one(argument):
                return entrywise(special.xlog1py, value(factor), value(offset))
            case tree.Call(args, name):
                return self._call(name, [value(arg) for arg in args])
        raise TypeError(node)

    def _operation(self, symbol: str, *args: Term) -> Term:
        xp, exact = self.xp, [arg.exact for arg in args]
        if symbol == "^":
            # IEEE's pow makes 1 of nan⁰ and of 1^nan.
            return entrywise(lambda a, b: xp.where(xp.isnan(a) | xp.isnan(b), math.nan, (a + 0.0) ** b), *args)
        if None not in exact and not (symbol == "/" and exact[1] == 0):
            return self._constant(_ARITHMETIC[symbol](*exact))
        if symbol == "/":
            return entrywise(lambda a, b: a / (b + 0.0), *args)  # Adding 0.0 turns −0.0 into 0.0.
        if symbol == "*" and self.extended:
            return entrywise(terms.extended_product, *args)
        return entrywise(_ARITHMETIC[symbol], *args)

    def _call(self, name: str, args: list[Term]) -> Term:
        xp, first = self.xp, args[0]
        if name in DIVERGENCES:
            orders, laws = args[: DIVERGENCES[name]], args[DIVERGENCES[name] :]
            if len({law.shape for law in laws}) > 1:
                raise InputError(f"{name} needs laws of one shape, not {laws[0].shape} and {laws[1].shape}")
            inputs = [*(order.number("an order") for order in orders), *(law.flat for law in laws)]
            return derived(getattr(divergences, name)(*inputs), 0, args)
        if name in self.natives:
            return entrywise(self.natives[name], *args)
        if name in self.library:
            return self._defined(self.library[name], args)
        if name in builtins.REDUCTIONS and len(args) == 1:
            return derived(terms.along(name, first.flat, -1), 0, args)
        match name:
            case "max" | "min":
                return reduce(partial(entrywise, getattr(xp, f"{name}imum")), args)
            case "len" if first.rank:
                return self._constant(first.shape[0])
            case "len":
                raise InputError("a number has no length")
            case "is_distribution":
                return derived(cast(divergences.is_distribution(first.flat), xp.float64), 0, args)
            case "_law":
                return first
            case "lambertw":
                branch = args[1].exact if len(args) > 1 else 0
                if branch not in (0, -1):
                    raise InputError("the branch of lambertw must be the constant 0 or -1")
                return entrywise(partial(special.lambertw, branch=int(branch)), first)
        return entrywise(getattr(special if name in _SPECIAL else xp, name), *args)

    def _defined(self, definition: Definition, args: list[Term]) -> Term:
        frame, met = _Frame(dict(zip(definition.parameters or (), args))), self._constant(1)
        if not definition.requirements:
            return self._value(definition.body, frame)
        for requirement in definition.requirements:
            met = entrywise(operator.mul, met, self._call("all", [self._value(requirement, frame)]))
        return entrywise(selected, met, self._branch(definition.body, met, 1, frame), self._constant(math.nan))

    def _branch(self, node: tree.Node, condition: Term, truth: int, frame: _Frame) -> Term:
        """The value of a branch. Where it is not taken its inputs are detached, or their gradients could be nan."""
        inputs = {
            name: x for name in node.free if (x := _lookup(name, frame)) and getattr(x.data, "requires_grad", False)
        }
        if not inputs or (condition.rank and not all(map(_is_entrywise, tree.walk(node)))):
            return self._value(node, frame)

        def gate(x: Array, test: Array) -> Array:
            return self.xp.where(test == truth, x, detached(x))

        return self._value(node, _Frame({name: entrywise(gate, x, condition) for name, x in inputs.items()}, frame))

    def _solve(self, node: tree.Solve, frame: _Frame) -> Term:
        xp, body, sign = self.xp, node.args[2], -1 if node.kind == "supremum" else 1
        if node.kind == "root" and isinstance(body, tree.Relation):
            body = tree.Operation(body.args, "-")
        outer = self.batch, self.shaking

        def function(points: Array, shaking: bool) -> Array:
            self.batch, self.shaking = tuple(points.shape), shaking or self.shaking
            value = self._value(body, _Frame({node.variable: Term(points, searched=True)}, frame))
            self.batch, self.shaking = outer
            return xp.broadcast_to(sign * value.number(f"the body of {node.kind}"), points.shape)

        sources = [x for name in node.free if (x := _lookup(name, frame))]
        # A search that does not depend on an enclosing one must not take on its axis: its value is kept and reused.
        axes = max((len(x.batch) for x in sources), default=0)
        batch = self.batch[len(self.batch) - axes :]
        low, high = (xp.broadcast_to(self._value(end, frame).number("an end"), batch) for end in node.args[:2])
        solver = search.root if node.kind == "root" else search.infimum
        return derived(sign * solver(function, low, high), 0, sources)

    def _items(self, loop: tree.Loop, frame: _Frame) -> Iterator[tuple[int, Term, Term | None]]:
        """Each index with its term and, unless the whole batch keeps that term, the condition under which it counts."""
        low, high = (self._value(end, frame) for end in loop.args[:2])
        is_fixed = all(end.exact is not None and end.exact.denominator == 1 for end in (low, high))
        first, last = self._extreme("min", low), self._extreme("max", high)
        if last - first >= limits.LOOP_LENGTH:
            raise InputError(f"the range is longer than the limit of {limits.LOOP_LENGTH:,} terms")
        for index in range(first, last + 1 if is_fixed else max(first, last) + 1):
            position, body = self._constant(index), loop.args[2]
            inner = _Frame({loop.variable: position}, frame)
            tests = [] if is_fixed else [entrywise(self._within, position, low, high)]
            tests += [self._value(condition, inner) for condition in loop.args[3:]]
            if loop.continued and isinstance(body, tree.Loop):
                for _, item, kept in self._items(body, inner):
                    yield index, item, self._all_of([*tests, kept] if kept else tests)
            else:
                kept = self._all_of(tests)
                yield index, self._branch(body, kept, 1, inner) if kept else self._value(body, inner), kept

    def _extreme(self, name: str, end: Term) -> int:
        if end.exact is not None:
            return int(end.exact)
        values = detached(end.number("an end of a range"))
        values = self.xp.reshape(values, (-1,))
        values = values[self.xp.isfinite(values)]
        return int(terms.along(name, values, 0)) if len(values) else 0

    def _within(self, index: Array, low: Array, high: Array) -> Array:
        inside = cast((low <= index) & (index <= high), self.xp.float64)
        return self.xp.where((low % 1 == 0) & (high % 1 == 0), inside, math.nan)

    def _all_of(self, tests: list[Term]) -> Term | None:
        return reduce(lambda a, b: entrywise(selected, a, b, self._constant(0)), tests) if tests else None

    def _folded(self, name: str, items: list[tuple[int, Term, Term | None]]) -> Term:
        neutral = self._constant(terms.NEUTRAL[name])
        # With no terms a sum is 0, but a maximum is undefined.
        needs_terms = math.isinf(terms.NEUTRAL[name])
        if not items:
            return self._constant(math.nan) if needs_terms else neutral
        stack = terms.stacked([entrywise(selected, kept, item, neutral) if kept else item for _, item, kept in items])
        result = derived(terms.along(name, stack.data, -stack.rank), stack.rank - 1, [stack])
        if name.startswith("arg"):
            result = terms.entry(terms.stacked([self._constant(index) for index, _, _ in items]), result)
        if needs_terms and all(kept for _, _, kept in items):
            some = self._call("any", [terms.stacked([kept for _, _, kept in items if kept])])
            return entrywise(selected, some, result, self._constant(math.nan))
        return result


def _lookup(name: str, frame: _Frame | None) -> Term | None:
    while frame and name not in frame.names:
        frame = frame.parent
    return frame.names[name] if frame else None


def _argument_of_exp(node: tree.Node) -> tree.Node | None:
    return node.args[0] if isinstance(node, tree.Call) and node.name == "exp" else None


def _offset_from_one(node: tree.Node) -> tree.Node | None:
    match node:
        case tree.Operation((a, b), "+") if _ONE in (a, b):
            return b if a == _ONE else a
        case tree.Operation((a, b), "-") if a == _ONE:
            return tree.Operation((b,), "neg")
    return None


def _is_entrywise(node: tree.Node) -> bool:
    if isinstance(node, tree.Call):
        return node.name in (*builtins.ENTRYWISE, *_SPECIAL, "cases") or (
            node.name in ("max", "min") and len(node.args) > 1
        )
    return isinstance(node, tree.Number | tree.Name | tree.Operation | tree.Relation)

"""The meaning of a formula, as the kernel's values. It follows the interpreter, or asks for more than that does."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import count

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values, vectors
from lemmata.checks.kernel.sequences import Sequences
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import Value
from lemmata.checks.kernel.vectors import Tensor, Vector, entrywise, scalar
from lemmata.numerics.effort import METER
from lemmata.numerics.formulas import builtins
from lemmata.numerics.formulas.declarations import Definition, Recurrence
from lemmata.numerics.formulas.scope import Scope
from lemmata.numerics.formulas.tree import Array, Call, Index, Loop, Name, Node, Number, Operation, Relation, Solve

_TRUE, _FALSE = Value(ONE), Value(ZERO)
_CONSTANTS = {"pi": Value(terms.PI), "E": Value(terms.exp(ONE)), "inf": values.INFINITY, "#inf": values.INFINITY}


@dataclass
class _Frame:
    names: Mapping[str, Tensor]
    in_library: bool
    known: dict[Node, Tensor] = field(default_factory=dict)

    def inner(self, names: Mapping[str, Tensor]) -> _Frame:
        return _Frame({**self.names, **names}, self.in_library)


class Reader:
    """`variables` gives the declared ones their values. With `extended`, arithmetic may involve infinities."""

    def __init__(self, scope: Scope, variables: Mapping[str, Tensor], extended: bool) -> None:
        self.scope, self.extended = scope, extended
        self.user, self.library = _Frame(variables, False), _Frame({}, True)
        # No user can type these names, and each is bound before a goal is made.
        self.indices = (terms.variable(f"%{place}", integer=True) for place in count())
        # Truths that must hold at every point: an empty array is an error even where no entry of it is used.
        self.everywhere: list[Term] = []
        self.sequences = Sequences(scope, lambda node, names: self._value(node, self.user.inner(names)), self.indices)

    def __call__(self, node: Node) -> Tensor:
        return self._value(node, self.user)

    def condition(self, node: Node) -> Value:
        """A condition on arrays is claimed of every entry."""
        return vectors.of_all_entries("all", self(node), self.indices)

    def _value(self, node: Node, frame: _Frame) -> Tensor:
        if node not in frame.known:
            METER.spend(20)
            frame.known[node] = self._read(node, frame)
        return frame.known[node]

    def _read(self, node: Node, frame: _Frame) -> Tensor:
        value = partial(self._value, frame=frame)
        match node:
            case Number(number):
                return Value(terms.number(fmpq(number.numerator, number.denominator)))
            case Name(name) if name in frame.names:
                return frame.names[name]
            case Name(name):
                require(frame.in_library or name not in self.scope.variables, "a size's range may only use sizes")
                return self._defined(name, frame, ()) or _CONSTANTS.get(name) or _beyond(name)
            case Operation((a, b), "and"):
                return self._cases(value(a), lambda: value(b), lambda: _FALSE)
            case Operation((a, b), "or"):
                return self._cases(value(a), lambda: _TRUE, lambda: value(b))
            case Operation((a,), "not"):
                return entrywise(values.chosen, value(a), _FALSE, _TRUE)
            case Operation(args, operator):
                return self._applied(operator, [value(arg) for arg in args])
            case Relation(args, operators):
                sides = [value(arg) for arg in args]
                links = [
                    entrywise(partial(values.compared, sign), a, b) for sign, a, b in zip(operators, sides, sides[1:])
                ]
                return entrywise(lambda *own: Value(values.both(*[link.finite for link in own])).after(*own), *links)
            case Array(items):
                return vectors.listed([value(item) for item in items])
            case Index((Name(name), subscript)) if self._is_sequence(name, frame):
                return self.sequences.entry(name, scalar(value(subscript)), frame.names.get(f"#line of {name}"))
            case Index((array, *subscripts)):
                return reduce(vectors.subscripted, [scalar(value(subscript)) for subscript in subscripts], value(array))
            case Loop():
                return self._array(node, frame)
            case Solve(_, _, "infimum" | "supremum"):
                return self._extremum(node, frame)
            case Call():
                return self._call(node, frame)
        return _beyond("root")

    def _is_sequence(self, name: str, frame: _Frame) -> bool:
        definition = None if frame.in_library or name in frame.names else self.scope.definitions.get(name)
        return isinstance(definition, Recurrence) and definition.rank == 1

    def _defined(self, name: str, frame: _Frame, args: tuple[Node, ...]) -> Tensor | None:
        own = not frame.in_library and name in self.scope.definitions
        definition = self.scope.definitions[name] if own else self.scope.library.get(name)
        if definition is None:
            return None
        if not isinstance(definition, Definition):
            return _beyond("an indexed definition that is used whole, or has several subscripts")
        home = self.user if own else self.library
        if args:
            home = home.inner({name: self._value(arg, frame) for name, arg in zip(definition.parameters or (), args)})
        result = self._value(definition.body, home)
        for requirement in reversed(definition.requirements):
            result = vectors.needing(
                result, vectors.of_all_entries("all", self._value(requirement, home), self.indices)
            )
        return result

    def _cases(self, condition: Tensor, yes: Callable[[], Tensor], no: Callable[[], Tensor]) -> Tensor:
        if isinstance(condition, Value) and condition.holds in (ONE, ZERO):
            taken = yes() if condition.holds is ONE else no()
            # An array's length depends on the condition too, and `len` looks at no entry.
            self.everywhere += condition.needs if isinstance(taken, Vector) else ()
            return entrywise(lambda entry: entry.after(condition), taken)
        first, second = yes(), no()
        require(isinstance(condition, Vector) or vectors.shape(first) == vectors.shape(second), "a shape varies")
        return entrywise(values.chosen, condition, first, second)

    def _call(self, node: Call, frame: _Frame) -> Tensor:
        name, first = node.name, node.args[0]
        if (found := self._defined(name, frame, node.args)) is not None:
            return found
        if name == "cases":
            return self._cases(self._value(first, frame), *[partial(self._value, arg, frame) for arg in node.args[1:]])
        if name in builtins.REDUCTIONS and len(node.args) == 1 and isinstance(first, Loop):
            return self._reduction(name, first, frame)
        args = [self._value(arg, frame) for arg in node.args]
        if name in builtins.REDUCTIONS and len(args) == 1:
            return vectors.of_all_entries(name, self._summable(name, args[0]), self.indices)
        match name, args:
            case "max" | "min", _:
                return reduce(partial(entrywise, partial(values.extreme, name)), args)
            case "len", [Vector() as array]:
                return Value(array.size)
            case "is_distribution", [Vector() as array]:
                signs = entrywise(lambda entry: values.compared(">=", entry.real(), _FALSE), array)
                mass = vectors.of_all_entries("sum", entrywise(Value.real, array), self.indices)
                each = vectors.of_all_entries("all", signs, self.indices)
                return values.chosen(each, values.compared("==", mass, _TRUE), _FALSE)
            case "_law", [array]:
                return array
            case "lambertw", [x, *branch]:
                chosen = scalar(branch[0]) if branch else _FALSE
                require(chosen in (_FALSE, Value(-ONE)), "the branch of lambertw must be 0 or -1")
                return self._applied("lambertw0" if chosen == _FALSE else "lambertw-1", [x])
        return self._applied(name, args) if name in (*builtins.ENTRYWISE, "xlogy", "binomial") else _beyond(name)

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
        }
        if not self.extended and name != "neg":
            args = [entrywise(Value.real, arg) for arg in args]
        return entrywise(operations.get(name) or partial(values.function, name), *args)

    def _ends(self, loop: Loop, frame: _Frame) -> tuple[Term, Term, Value]:
        low, high = [scalar(self._value(end, frame)).real() for end in loop.args[:2]]
        require(terms.is_integral(low.finite) and terms.is_integral(high.finite), "a range may not end at integers")
        return low.finite, high.finite, _TRUE.after(low, high)

    def _array(self, loop: Loop, frame: _Frame) -> Tensor:
        require(
            len(loop.args) == 3 and not loop.continued, "an array with a condition or a second index is not covered"
        )
        low, high, usable = self._ends(loop, frame)
        array = Vector(
            high - low + 1, lambda i: self._value(loop.args[2], frame.inner({loop.variable: Value(i + low - 1)}))
        )
        i = next(self.indices)
        require(vectors.shape(array.at(i)) == vectors.shape(array)[1:], "the rows of an array differ in length")
        self.everywhere += usable.needing(values.test(high - low, sg.NONNEGATIVE)).needs
        return array

    def _reduction(self, name: str, loop: Loop, frame: _Frame) -> Tensor:
        low, high, usable = self._ends(loop, frame)
        neutral = {"sum": _FALSE, "any": _FALSE, "prod": _TRUE, "all": _TRUE}.get(name)

        def at(i: Term) -> Tensor:
            inner, body = frame.inner({loop.variable: Value(i)}), loop.args[2]

            def term() -> Tensor:
                if loop.continued and isinstance(body, Loop):
                    require(not name.startswith("arg"), f"{name} over two indices is not covered")
                    return self._reduction(name, body, inner)
                return self._summable(name, self._value(body, inner))

            if len(loop.args) == 3:
                return term()
            require(neutral, f"{name} with a condition is not covered")
            return entrywise(values.chosen, scalar(self._value(loop.args[3], inner)), scalar(term()), neutral or _FALSE)

        result = vectors.reduced(name, low, high, at, self.indices)
        if isinstance(result, Vector):  # A sum of no rows is a number.
            self.everywhere += usable.needing(values.test(high - low, sg.NONNEGATIVE)).needs
        return vectors.needing(result, usable)

    def _extremum(self, node: Solve, frame: _Frame) -> Value:
        t, direction = terms.variable(next(self.indices).data[0]), 1 if node.kind == "infimum" else -1
        first, last = [scalar(self._value(end, frame)) for end in node.args[:2]]
        low = terms.LOWEST if first.minus is ONE else (first := first.real()).finite
        high = terms.HIGHEST if last.plus is ONE else (last := last.real()).finite
        body = scalar(self._value(node.args[2], frame.inner({node.variable: Value(t)}))).real()
        # The function is undefined wherever the body's needs fail, so it is bounded only if they never do.
        guarded = values.select(values.both(*body.needs), body.finite * direction, terms.UNDEFINED)
        bounded, least = [terms.binder(op, t, low, high, guarded) for op in ("bounded", "infimum")]
        return Value(least * direction).after(first, last).needing(values.compared("<", first, last).finite, bounded)


def _beyond(what: str) -> Tensor:
    raise Rejected(f"no rule covers {what}")

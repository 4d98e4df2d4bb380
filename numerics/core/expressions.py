"""The resolved tree. Every name has become what it stands for, and every expression has a sort.

Expressions compare by identity and share their parts, so whoever walks one keeps what it has seen.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

from lemmata.numerics.core.builtins import FUNCTION, MEAN, PROBLEM_CONSTANTS, PROBLEM_NAMES, RANDOM, RANDOM_VARIABLE
from lemmata.numerics.formulas.declarations import SHARED_SIZE, Definition, Subscript
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node
from lemmata.numerics.primitives.binders import REDUCTIONS, SOLVERS

# The length of each axis, or None where only an evaluation can tell.
Shape = tuple["Expr | None", ...]
_NOTHING: frozenset = frozenset()


class Sort(NamedTuple):
    """A number or a condition, which counts as 1 or 0, or an array of either."""

    shape: Shape = ()
    is_condition: bool = False
    # It is a distribution wherever it is defined.
    is_law: bool = False
    # Why its operands do not fit together.
    misfit: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Expr:
    # As the user wrote it. What comes from the library has none.
    source: Node | None = field(default=None, kw_only=True)
    sort: Sort = field(init=False)
    # What its value depends on: declared variables, bound ones, and the names of definitions, binders and quantities.
    variables: frozenset[str] = field(init=False)
    bound: frozenset[Bound] = field(init=False)
    uses: frozenset[str] = field(init=False)
    # Of an array: as written it may be a number, other than 0, that only stands for the array.
    may_be_number: bool = field(init=False)
    # Its value may differ from one outcome to another.
    is_random: bool = field(init=False)

    def __post_init__(self) -> None:
        variables, bound, uses = _own_needs(self)
        for part in self.parts:
            variables, bound, uses = variables | part.variables, bound | part.bound, uses | part.uses
        bound -= {self.variable} if isinstance(self, Binding) else _NOTHING
        self.__dict__.update(variables=variables, bound=bound, uses=uses, sort=self._sort())
        self.__dict__.update(may_be_number=bool(self.shape) and _may_be_number(self), is_random=self._is_random())

    @property
    def parts(self) -> tuple[Expr, ...]:
        return ()

    @property
    def shape(self) -> Shape:
        return self.sort.shape

    @property
    def uses_problem(self) -> bool:
        return not self.uses.isdisjoint(PROBLEM_NAMES)

    @property
    def text(self) -> str:
        return to_text(self.source) if self.source else ""

    @cached_property
    def as_sum(self) -> dict[Expr | str | int, Fraction]:
        """The weights of 1, of names and of other parts. By these, the sizes K and (K − 1) + 1 are seen to agree."""
        match self:
            case Constant(Fraction() as value):
                return {1: value} if value else {}
            case Free(name) | Quantity((), name):
                return {name: Fraction(1)}
            case Length((array,)) if array.shape and array.shape[0]:
                return array.shape[0].as_sum
            case Use(body=body):
                return body.as_sum
            case Apply(args, "+" | "-" | "neg" as op):
                first, second = args[0].as_sum if op != "neg" else {}, args[-1].as_sum
                sign = 1 if op == "+" else -1
                weights = {part: first.get(part, 0) + sign * second.get(part, 0) for part in first | second}
                return {part: Fraction(weight) for part, weight in weights.items() if weight}
        return {self: Fraction(1)}

    def _sort(self) -> Sort:
        return Sort()

    def _is_random(self) -> bool:
        return RANDOM_VARIABLE in _own_needs(self)[2] or any(part.is_random for part in self.parts)


@dataclass(frozen=True, eq=False, repr=False)
class Constant(Expr):
    """A rational, "pi", "E" or "inf"."""

    value: Fraction | str


@dataclass(frozen=True, eq=False, repr=False)
class Free(Expr):
    """A declared variable."""

    name: str
    declared: Sort = field(default_factory=Sort)
    declared_random: bool = False

    def _sort(self) -> Sort:
        return self.declared


@dataclass(frozen=True, eq=False, repr=False)
class Bound(Expr):
    """The variable of one binder, or an index of one line of a recurrence. Its name is only for show."""

    name: str
    sizes: Shape = ()

    def _sort(self) -> Sort:
        return Sort(self.sizes)


@dataclass(frozen=True, eq=False, repr=False)
class Compound(Expr):
    args: tuple[Expr, ...]

    @property
    def parts(self) -> tuple[Expr, ...]:
        return self.args


@dataclass(frozen=True, eq=False, repr=False)
class Apply(Compound):
    """Entry by entry: + - * / ^ neg max min, and or not, or a primitive."""

    op: str

    def _sort(self) -> Sort:
        return _entrywise(self.args)._replace(is_condition=self.op in ("and", "or", "not"))


@dataclass(frozen=True, eq=False, repr=False)
class Compare(Compound):
    """Entry by entry, the chain args[0] operators[0] args[1] …"""

    operators: tuple[str, ...]

    def _sort(self) -> Sort:
        return _entrywise(self.args)._replace(is_condition=True)


@dataclass(frozen=True, eq=False, repr=False)
class Cases(Compound):
    """A condition and two branches. Only the branch that is taken has to be defined."""

    # A branch that is a number stands for an array like the other.
    spreads: bool = False

    @cached_property
    def is_mixed(self) -> bool:
        """Whether its shape depends on the branch. The elaborator then moves what is done with it into the branches."""
        condition, yes, no = self.args
        if self.spreads or condition.shape or not condition.uses.isdisjoint(RANDOM):
            return False
        are_alike = len(yes.shape) == len(no.shape) and all(map(are_same_size, yes.shape, no.shape))
        return is_mixed(yes) or is_mixed(no) or not are_alike

    def _sort(self) -> Sort:
        _, yes, no = self.args
        is_condition = yes.sort.is_condition and no.sort.is_condition
        if self.is_mixed:
            return Sort(shared_shape([yes.shape, no.shape]), is_condition)
        return _entrywise(self.args)._replace(is_condition=is_condition)


@dataclass(frozen=True, eq=False, repr=False)
class Stack(Compound):
    """An array of its arguments."""

    def _sort(self) -> Sort:
        first, count = self.args[0], Constant(Fraction(len(self.args)))
        misfit = next((_mismatch(first, item) for item in self.args if differ(first.shape, item.shape)), "")
        return Sort((count, *_entrywise(self.args).shape), all(x.sort.is_condition for x in self.args), misfit=misfit)


@dataclass(frozen=True, eq=False, repr=False)
class Entry(Compound):
    """An array, and a subscript for its first axis."""

    def _sort(self) -> Sort:
        array, subscript = self.args
        misfit = _numbers("a subscript", subscript) if array.shape else "a number cannot take a subscript"
        return Sort(array.shape[1:], array.sort.is_condition, misfit=misfit)


@dataclass(frozen=True, eq=False, repr=False)
class Length(Compound):
    def _is_random(self) -> bool:
        return False

    def _sort(self) -> Sort:
        return Sort(misfit="" if self.args[0].shape else "a number has no length")


@dataclass(frozen=True, eq=False, repr=False)
class Law(Compound):
    """Its argument, which the library promises to be a distribution. Evaluators believe that; the kernel does not."""

    def _sort(self) -> Sort:
        return Sort(self.args[0].shape, is_law=True)


@dataclass(frozen=True, eq=False, repr=False)
class IsDistribution(Compound):
    def _sort(self) -> Sort:
        misfit = "" if self.args[0].shape else "a distribution is an array such as [1/2, 1/2], not a number"
        return Sort(is_condition=True, misfit=misfit)


@dataclass(frozen=True, eq=False, repr=False)
class Fold(Compound):
    """A reduction of all the entries of its argument."""

    name: str

    def _sort(self) -> Sort:
        (array,), record = self.args, REDUCTIONS[self.name]
        if array.may_be_number and record.operation in ("+", "*"):
            advice = f"{self.name} might take it once or once for each entry; write it as an array"
            return Sort(misfit=f"a number may stand for this array, and {advice}")
        is_misfit = record.gives_index and len(array.shape) != 1
        misfit = f"{self.name} takes a vector, not {describe(array.shape)}" if is_misfit else ""
        return Sort(is_condition=record.of_conditions, misfit=misfit)


@dataclass(frozen=True, eq=False, repr=False)
class OfMatrix(Compound):
    """det, inv or psd of a square matrix. Each needs every entry to be finite, and inv a determinant other than 0.

    psd says that A is symmetric, and that dot(x, A @ x) >= 0 for every x.
    """

    name: str

    def _sort(self) -> Sort:
        shape = self.args[0].shape
        return Sort(shape if self.name == "inv" else (), self.name == "psd", misfit=unless_square(self.name, shape))


class Binding(Compound):
    """Its `variable` has a meaning only inside it."""

    variable: Bound


@dataclass(frozen=True, eq=False, repr=False)
class Bind(Binding):
    """An "array", a reduction, a solver or a "series". args are the two ends, the body, and perhaps a condition.

    With `continued`, the body is the Bind of a further index, and the terms of both are taken together. A series runs
    to inf, has no condition, and is the limit of its partial sums.
    """

    kind: str
    variable: Bound
    continued: bool = False

    def _sort(self) -> Sort:
        low, high, body, *condition = self.args
        misfit = _numbers("an end", low, high) or _numbers("a condition", *condition)
        shape = tuple(None if size is None or self.variable in size.bound else size for size in body.shape)
        if self.kind == "array":
            length = None if condition or self.continued else _count(low, high)
            return Sort((length, *shape[self.continued :]), body.sort.is_condition, misfit=misfit)
        if self.kind in (*SOLVERS, "series") or REDUCTIONS[self.kind].gives_index:
            return Sort(misfit=misfit or _numbers(f"the body of {self.kind}", body))
        return Sort(shape, REDUCTIONS[self.kind].of_conditions, misfit=misfit)


@dataclass(frozen=True, eq=False, repr=False)
class Limit(Binding):
    """args are a point, which may be infinite, and the body. `side` is 1 from above, −1 from below, or 0 for both."""

    variable: Bound
    side: int

    def _sort(self) -> Sort:
        return Sort(misfit=_numbers("the point of a limit", self.args[0]))


@dataclass(frozen=True, eq=False, repr=False)
class Derivative(Binding):
    """args are a point and the body, which must be defined on both sides of it."""

    variable: Bound

    def _sort(self) -> Sort:
        return Sort(misfit=_numbers("the variable of a derivative", self.args[0]))


@dataclass(frozen=True, eq=False, repr=False)
class Every(Binding):
    """A condition holds at each real number between two ends, or at each array of them with the variable's sizes.

    args are the ends, the condition, and those sizes. The condition must be defined at all such points.
    """

    variable: Bound
    low_closed: bool
    high_closed: bool

    def _sort(self) -> Sort:
        return Sort(is_condition=True, misfit=_numbers("an end or a size", *self.args[:2], *self.args[3:]))


@dataclass(frozen=True, eq=False, repr=False)
class FunctionName(Expr):
    """A function as the first argument of a property such as convex. It has no value."""

    name: str


@dataclass(frozen=True, eq=False, repr=False)
class Applied(Compound):
    """An arbitrary function at a point. Whoever builds it sees that the point lies in the function's domain."""

    name: str
    sizes: Shape

    def _sort(self) -> Sort:
        return Sort(self.sizes)


@dataclass(frozen=True, eq=False, repr=False)
class Gradient(Compound):
    """Of an arbitrary function at a point of its domain, where it is differentiable within that domain."""

    name: str

    def _sort(self) -> Sort:
        return Sort(self.args[0].shape)


@dataclass(frozen=True, eq=False, repr=False)
class Differentiable(Expr):
    """An arbitrary function's domain has an interior, and the function has a gradient at each point of the domain."""

    name: str

    def _sort(self) -> Sort:
        return Sort(is_condition=True)


@dataclass(frozen=True, eq=False, repr=False)
class Use(Compound):
    """A definition at its arguments. `body` and `requirements` are its own, with the arguments in place."""

    definition: Definition
    body: Expr
    requirements: tuple[Expr, ...]
    in_library: bool

    @property
    def parts(self) -> tuple[Expr, ...]:
        return *self.args, self.body, *self.requirements

    def _sort(self) -> Sort:
        needs = self.definition.requirements
        if self.in_library and any("is_distribution" in need.free for need in needs):
            # Its entries would be paired with those of the distributions.
            for need, condition in zip(needs, self.requirements):
                if condition.shape:
                    return Sort(misfit=f"{self.definition.name} needs a number in {to_text(need)}, not an array")
        # A requirement on each entry may leave a law undefined in just some, which a divergence need not look at.
        is_whole = not any(condition.shape for condition in self.requirements)
        return self.body.sort._replace(is_law=self.body.sort.is_law and is_whole)


class Line(NamedTuple):
    subscripts: tuple[Subscript, ...]
    indices: dict[str, Bound]
    body: Expr


@dataclass(eq=False)
class Sequence:
    """An indexed definition. Its `lines` may use it, so they are filled in last."""

    name: str
    entry_shape: Shape
    variables: frozenset[str]
    uses: frozenset[str]
    may_be_number: bool
    lines: list[Line] = field(default_factory=list)


@dataclass(frozen=True, eq=False, repr=False)
class Recur(Compound):
    """A sequence at its first subscripts. For each that is left out, `extents` has lengths that must agree."""

    sequence: Sequence
    extents: tuple[tuple[Expr, ...], ...]

    def _sort(self) -> Sort:
        shape = (*[lengths[0] if lengths else None for lengths in self.extents], *self.sequence.entry_shape)
        unclear = f"the length of {self.sequence.name} is not clear here; give all its subscripts"
        return Sort(shape, misfit=_numbers("a subscript", *self.args) if all(self.extents) else unclear)


@dataclass(frozen=True, eq=False, repr=False)
class Quantity(Compound):
    """A built-in quantity of a learning problem, or Augustin's information."""

    name: str

    def _sort(self) -> Sort:
        if self.name in PROBLEM_CONSTANTS:
            sizes = tuple(Quantity((), size) for size in PROBLEM_CONSTANTS[self.name])
            return Sort(sizes, is_law=self.name in ("joint", "posterior"))
        first = self.args[0]
        shapes: dict[str, Shape] = {
            **dict.fromkeys(("mean", "mean_given_h"), first.shape),
            **dict.fromkeys(("train_mean", "train_product", "_augustin"), ()),
            "by_hypothesis": (Quantity((), "size"), *first.shape),
            "by_sample": (None,),
        }
        is_of_number = self.name in ("by_sample", "_augustin")
        return Sort(shapes[self.name], misfit=_numbers(f"the argument of {self.name}", first) if is_of_number else "")


@dataclass(frozen=True, eq=False, repr=False)
class Observed(Compound):
    """What stands after a bar: a random variable, or an array of them and the ends of a run of its rows.

    It has no value. The run may be empty, whatever its ends are; if it is not, it must lie in the array.
    """

    @property
    def name(self) -> str:
        assert isinstance(self.args[0], Free)
        return self.args[0].name

    def _sort(self) -> Sort:
        return Sort(misfit=_numbers("a subscript", *self.args[1:]))


@dataclass(frozen=True, eq=False, repr=False)
class Mean(Compound):
    """The mean of each entry of args[0], given the other args, which are Observed. Var and P are written with it."""

    def _sort(self) -> Sort:
        return Sort(self.args[0].shape)

    def _is_random(self) -> bool:
        return len(self.args) > 1


@dataclass(frozen=True, eq=False, repr=False)
class Chance(Compound):
    """The probability of the values that its Observed args take at this outcome. Entropy is written with it."""


@dataclass(frozen=True, eq=False, repr=False)
class Independence(Compound):
    """Groups of Observed args, with these sizes, are mutually independent given the args that are left.

    A lone group is a run of rows, which are independent of each other. With `identical`, they all have one law.
    """

    sizes: tuple[int, ...]
    identical: bool

    @property
    def groups(self) -> list[tuple[Expr, ...]]:
        return [self.args[start:end] for start, end in pairwise(accumulate(self.sizes, initial=0))]

    @property
    def given(self) -> tuple[Expr, ...]:
        return self.args[sum(self.sizes) :]

    def _sort(self) -> Sort:
        return Sort(is_condition=True)

    def _is_random(self) -> bool:
        return False


def _own_needs(expr: Expr) -> tuple[frozenset[str], frozenset[Bound], frozenset[str]]:
    """Its variables, bound variables and uses, apart from those of its parts."""
    match expr:
        case Free(name):
            return frozenset({name}), _NOTHING, frozenset({RANDOM_VARIABLE}) if expr.declared_random else _NOTHING
        case Mean():
            return _NOTHING, _NOTHING, frozenset({MEAN})
        case Bound():
            return _NOTHING, frozenset({expr}), _NOTHING
        case Bind(kind=name) | Quantity(name=name) | Use(definition=Definition(name), in_library=True):
            return _NOTHING, _NOTHING, frozenset({name})
        case IsDistribution():
            return _NOTHING, _NOTHING, frozenset({"is_distribution"})
        case Limit() | Derivative() | Every():
            return _NOTHING, _NOTHING, frozenset({type(expr).__name__.lower()})
        case Applied() | Gradient() | Differentiable():
            return _NOTHING, _NOTHING, frozenset({FUNCTION})
        case Recur(sequence=sequence):
            return sequence.variables, _NOTHING, sequence.uses | {"recurrence"}
    return _NOTHING, _NOTHING, _NOTHING


def _may_be_number(array: Expr) -> bool:
    match array:
        case Cases((condition, *branches)) if not condition.shape and condition.uses.isdisjoint(RANDOM):
            return any(map(may_stand_for_array, branches))
        case Use(body=body):
            return body.may_be_number
        case Recur(sequence=sequence):
            return sequence.may_be_number
    # With one true array among the operands, a number and the array that it stands for give the same.
    operands = [part for part in array.parts if part.shape]
    return bool(operands) and all(operand.may_be_number for operand in operands)


def may_stand_for_array(expr: Expr) -> bool:
    """Of what is put where an array belongs. A plain 0 is always meant as an array of zeros."""
    return expr.may_be_number if expr.shape else _literal(expr) != 0


ZERO, ONE = Constant(Fraction(0)), Constant(Fraction(1))


def walk(*roots: Expr) -> Iterator[Expr]:
    """Each expression once, before its parts, with the lines of the recurrences that it uses."""
    seen, pending = set(), list(reversed(roots))
    while pending:
        if (expr := pending.pop()) not in seen:
            seen.add(expr)
            yield expr
            pending += [line.body for line in expr.sequence.lines] if isinstance(expr, Recur) else ()
            pending += reversed(expr.parts)


def is_mixed(expr: Expr) -> bool:
    return isinstance(expr, Cases) and expr.is_mixed


def is_one_array(term: Expr, variable: Bound) -> bool:
    """Whether it is an array in every branch, and takes the same branch for every value of the variable."""
    if not is_mixed(term):
        return bool(term.shape)
    condition, *branches = term.parts
    return variable not in condition.bound and all(is_one_array(branch, variable) for branch in branches)


def length(array: Expr, axis: int) -> Expr:
    return length(Entry((array, ONE)), axis - 1) if axis else Length((array,))


def describe(shape: Shape) -> str:
    sizes = [_size_text(size) for size in shape]
    if not all(sizes):
        return "a vector" if len(shape) == 1 else f"an array with {len(shape)} axes"
    return f"an array of size {'×'.join(sizes)}" if shape else "a number"


def differ(first: Shape, second: Shape) -> bool:
    """Whether two shapes are certainly not one. Sizes that are no literals are compared when they have values."""
    pairs = [(_literal(a), _literal(b)) for a, b in zip(first, second)]
    return len(first) != len(second) or any(a != b and None not in (a, b) for a, b in pairs)


def unless_square(name: str, shape: Shape) -> str:
    """Why a function of square matrices cannot take this shape, if it certainly cannot."""
    is_misfit = len(shape) != 2 or differ(shape[:1], shape[1:])
    return f"{name} takes a square matrix, not {describe(shape)}" if is_misfit else ""


def shared_shape(shapes: Iterable[Shape]) -> Shape:
    """That of the widest, with the sizes that those have in common."""
    first, *others = sorted(shapes, key=len, reverse=True)
    rivals = [shape for shape in others if len(shape) == len(first)]
    return tuple(
        size if all(are_same_size(size, shape[axis]) for shape in rivals) else None for axis, size in enumerate(first)
    )


def are_same_size(a: Expr | None, b: Expr | None) -> bool:
    return a is b or (a is not None and b is not None and a.as_sum == b.as_sum)


def _literal(size: Expr | None) -> Fraction | None:
    return size.as_sum.get(1, Fraction(0)) if size and size.as_sum.keys() <= {1} else None


def _size_text(size: Expr | None) -> str:
    """The literal or the declared name that a size is, if any."""
    match list(size.as_sum.items()) if size else None:
        case [(1, literal)]:
            return str(literal)
        case [(str(name), 1)] if name not in (SHARED_SIZE, "size"):
            return name
    return ""


def _count(low: Expr, high: Expr) -> Expr:
    count = high if _literal(low) == 1 else Apply((Apply((high, low), "-"), ONE), "+")
    return count if (literal := _literal(count)) is None else Constant(literal)


def _entrywise(args: tuple[Expr, ...]) -> Sort:
    """Between arrays of one shape, and numbers."""
    arrays = [arg for arg in args if arg.shape]
    if not arrays:
        return Sort()
    first = max(arrays, key=lambda array: len(array.shape))
    rivals = [array.shape for array in arrays if len(array.shape) == len(first.shape)]
    shape = tuple(next(filter(None, sizes), None) for sizes in zip(*rivals))
    return Sort(shape, misfit=next((_mismatch(arrays[0], x) for x in arrays if differ(arrays[0].shape, x.shape)), ""))


def _mismatch(a: Expr, b: Expr) -> str:
    return f"{describe(a.shape)} does not match {describe(b.shape)}, so they cannot be combined"


def _numbers(role: str, *args: Expr) -> str:
    return next((f"{role} must be a number, not {describe(arg.shape)}" for arg in args if arg.shape), "")

"""The declared variables of a claim, in an order in which they can be given values."""

from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas import builtins
from lemmata.numerics.formulas.declarations import SHARED_SIZE, Definition, Interval, Recurrence, Variable
from lemmata.numerics.formulas.parse import NO_HIGH_END
from lemmata.numerics.formulas.scope import Scope
from lemmata.numerics.formulas.tree import Index, Loop, Name, Node, number, walk

_POSITIVE_INTEGERS = Interval(number(1), NO_HIGH_END, True, False, integer=True)


def with_implied_sizes(declared: Sequence[Variable], defined: Iterable[str], has_problem: bool) -> list[Variable]:
    """A name that only appears as the size of an array ranges over the positive integers."""
    names = Counter(variable.name for variable in declared)
    for name, times in names.items():
        if times > 1:
            raise InputError(f"{name} is given two ranges; put the second condition in given")
    known = {*names, *defined, *(builtins.PROBLEM_SIZES if has_problem else ())}
    implied = [
        node.name for variable in declared for size in variable.shape for node in walk(size) if isinstance(node, Name)
    ]
    return [*[Variable(name, _POSITIVE_INTEGERS) for name in dict.fromkeys(implied) if name not in known], *declared]


class Domain:
    """`sizes` fix the shape of a computation, so a batch shares them; `variables` are all the others."""

    def __init__(self, declared: Sequence[Variable], scope: Scope, formulas: Sequence[Node]) -> None:
        by_name = {variable.name: variable for variable in declared}
        needs = {
            name: sorted(frozenset().union(*map(scope.variables_in, variable.formulas)))
            for name, variable in by_name.items()
        }
        try:
            TopologicalSorter(needs).prepare()
        except CycleError as error:
            raise InputError(f"the ranges are circular ({' → '.join(error.args[1])}); move one into given") from None
        ordered: dict[str, Variable] = {}
        while len(ordered) < len(by_name):
            ready = next(name for name in by_name if name not in ordered and ordered.keys() >= set(needs[name]))
            ordered[ready] = by_name[ready]
        shaping = {name for variable in declared for size in variable.shape for name in scope.variables_in(size)}
        for name in sorted(shaping):
            if not _is_integer_scalar(by_name[name]):
                raise InputError(f"{name} is the size of an array, so declare it as in '{name} in [1, inf) integer'")
        counting = {name for node in _counted(scope, formulas) for name in scope.variables_in(node)}
        sizes = shaping | {name for name in counting if _is_integer_scalar(by_name[name])}
        for name in reversed(ordered):
            if name in sizes:
                sizes |= {needed for needed in needs[name] if _is_integer_scalar(by_name[needed])}
        self.sizes = [variable for name, variable in ordered.items() if name in sizes]
        self.variables = [variable for name, variable in ordered.items() if name not in sizes]

    @property
    def names(self) -> list[str]:
        """What a witness shows."""
        return [variable.name for variable in (*self.sizes, *self.variables) if variable.name != SHARED_SIZE]


def _is_integer_scalar(variable: Variable) -> bool:
    return isinstance(variable.domain, Interval) and variable.domain.integer and not variable.shape


def _counted(scope: Scope, formulas: Sequence[Node]) -> Iterable[Node]:
    """The ends of ranges of indices, and the subscripts of recurrences."""
    bodies = list(formulas)
    recurrences = {Name(name) for name, let in scope.definitions.items() if isinstance(let, Recurrence)}
    for definition in scope.definitions.values():
        bodies += [definition.body] if isinstance(definition, Definition) else [c.body for c in definition.clauses]
    for node in (node for body in bodies for node in walk(body)):
        if isinstance(node, Loop):
            yield from node.args[:2]
        elif isinstance(node, Index) and node.args[0] in recurrences:
            yield from node.args[1:]

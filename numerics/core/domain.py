"""The declared variables of a claim, in an order in which they can be given values."""

from collections import Counter
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from lemmata.numerics.core import builtins
from lemmata.numerics.core.scope import Scope
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.declarations import Declaration, Definition, Distributed, Interval, Recurrence, Variable
from lemmata.numerics.formulas.parse import NO_HIGH_END
from lemmata.numerics.formulas.tree import Call, Index, Loop, Name, Node, number, walk

Declared = TypeVar("Declared", bound=Declaration)
_POSITIVE_INTEGERS = Interval(number(1), NO_HIGH_END, True, False, integer=True)


def with_implied_sizes(
    declared: Sequence[Declared], defined: Iterable[str], has_problem: bool
) -> list[Declared | Variable]:
    """A name that only appears as the size of an array ranges over the positive integers."""
    names = Counter(variable.name for variable in declared)
    for name, times in names.items():
        if times > 1:
            raise InputError(f"{name} is given two ranges; put the second condition in given")
    known = {*names, *defined, *(builtins.PROBLEM_SIZES if has_problem else ())}
    shaped = [variable for variable in declared if not isinstance(variable, Distributed)]
    implied = [name for variable in shaped for size in variable.shape for name in _size_names(size)]
    return [*[Variable(name, _POSITIVE_INTEGERS) for name in dict.fromkeys(implied) if name not in known], *declared]


def _size_names(size: Node) -> list[str]:
    """A constant stays itself, except that an E outside any function, which could be no size, is a name like others."""
    in_calls = {part for call in walk(size) if isinstance(call, Call) for part in walk(call)}
    constants = {"pi", "π", "inf", "E"} if Name("E") in in_calls else {"pi", "π", "inf"}
    return [node.name for node in walk(size) if isinstance(node, Name) and node.name in size.free - constants]


def in_order(scope: Scope, formulas: Sequence[Node]) -> tuple[list[str], list[str]]:
    """The integers that fix the shape of a computation, and all the other variables."""
    by_name = scope.variables

    def variables_in(nodes: Iterable[Node]) -> frozenset[str]:
        return scope.variables_in(name for node in nodes for name in node.free)

    needs = {name: sorted(variables_in(variable.formulas)) for name, variable in by_name.items()}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise InputError(f"the ranges are circular ({' → '.join(error.args[1])}); move one into given") from None
    ordered: dict[str, None] = {}
    while len(ordered) < len(by_name):
        ordered[next(name for name in by_name if name not in ordered and ordered.keys() >= set(needs[name]))] = None
    shapes = [variable.shape for variable in by_name.values()] + [own.shape for own in scope.functions.values()]
    sizes = set(variables_in(size for shape in shapes for size in shape))
    for name in sorted(sizes):
        if not _is_integer_scalar(by_name[name]):
            raise InputError(f"{name} is the size of an array, so declare it as in '{name} in [1, inf) integer'")
    sizes |= {name for name in variables_in(_counted(scope, formulas)) if _is_integer_scalar(by_name[name])}
    for name in reversed(ordered):
        if name in sizes:
            sizes |= {needed for needed in needs[name] if _is_integer_scalar(by_name[needed])}
    return [name for name in ordered if name in sizes], [name for name in ordered if name not in sizes]


def _is_integer_scalar(variable: Variable) -> bool:
    return (
        isinstance(variable.domain, Interval)
        and variable.domain.integer
        and not variable.shape
        and not variable.is_random
    )


def _counted(scope: Scope, formulas: Sequence[Node]) -> Iterable[Node]:
    """The ends of ranges of indices, the subscripts of recurrences, and the parameters of named laws."""
    bodies = list(formulas)
    recurrences = {Name(name) for name, let in scope.definitions.items() if isinstance(let, Recurrence)}
    for definition in scope.definitions.values():
        bodies += [definition.body] if isinstance(definition, Definition) else [c.body for c in definition.clauses]
    yield from (node for law in scope.laws.values() for node in law.formulas)
    for node in (node for body in bodies for node in walk(body)):
        if isinstance(node, Loop):
            yield from node.args[:2]
        elif isinstance(node, Call) and node.name == "identity":
            yield from node.args
        elif isinstance(node, Index) and node.args[0] in recurrences:
            yield from node.args[1:]

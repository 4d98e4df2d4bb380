"""Thin sets that sampling misses: where a side condition is just met, and where a denominator vanishes."""

from collections.abc import Iterator

import numpy as np

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.sampling import Sampler
from lemmata.numerics.effort import METER
from lemmata.numerics.formulas.inline import inlined
from lemmata.numerics.formulas.tree import Binder, Call, Node, Number, Operation, Relation


def differences(goal: Goal, only_equations: bool = False) -> list[Node]:
    """left − right, for each side condition that is a relation."""
    relations = [given for given in goal.givens if isinstance(given, Relation)]
    return [Operation(given.args, "-") for given in relations if given.operators == ("==",) or not only_equations]


def critical_operands(goal: Goal) -> list[tuple[Node, bool]]:
    """Formulas at whose zeros, or below them, a side is undefined; and whether a zero itself is certainly fatal."""
    found: dict[Node, bool] = {}
    with METER.trying(20_000):
        pending = [inlined(side, goal.scope) for side in (goal.left, goal.right)]
        while pending:
            node = pending.pop()
            match node:
                case Binder() | Call(_, "cases") | Operation(_, "and" | "or"):
                    continue
                case Operation((_, operand), "/") | Call((operand,), "log" | "ln" | "log2" | "log10"):
                    found |= dict.fromkeys(_factors(operand), not goal.claim._extended)
                case Call((operand,), "tan") if not goal.scope.declares("cos"):
                    found[Call((operand,), "cos")] = True
                case Call((operand,), "sqrt"):
                    found.setdefault(operand, False)
                case Operation((operand, exponent), "^") if not (
                    isinstance(exponent, Number) and exponent.value.denominator == 1
                ):
                    found.setdefault(operand, False)
            pending += node.children
    return [(node, fatal) for node, fatal in found.items() if goal.scope.variables_in(node)]


def _factors(node: Node) -> Iterator[Node]:
    match node:
        case Operation(args, "*" | "neg") | Call(args, "abs" | "sqrt"):
            yield from (factor for arg in args for factor in _factors(arg))
        case Operation((first, _), "/"):
            yield from _factors(first)
        case Operation((first, Number(value)), "^") if value:
            yield from _factors(first)
        case _:
            yield node


def heights(goal: Goal, node: Node, batch: Batch) -> np.ndarray:
    """A formula's first entry at each instance, packed with its error."""
    data = goal.in_floats(batch)(node).data
    return np.broadcast_to(data.reshape(len(data), -1)[:, 0], batch.count)


def crossings(sampler: Sampler, node: Node, batch: Batch) -> tuple[str, Batch] | None:
    """A variable, and instances at which `node` is about to change sign as that variable moves."""
    goal, rng = sampler.goal, sampler.rng
    movable = [variable for variable in goal.variables if variable.name in goal.scope.variables_in(node)]
    if not movable:
        return None
    scalars = [variable for variable in movable if variable in goal.real_scalars]
    name = (scalars or movable)[rng.integers(len(scalars or movable))].name
    other = sampler.filled(
        batch,
        lambda variable, *facts: (
            sampler.fresh(variable, *facts) if variable.name == name else batch.values[variable.name]
        ),
    )
    here, there = heights(goal, node, batch), heights(goal, node, other)
    clear = (np.abs(here.real) > here.imag) & (np.abs(there.real) > there.imag)
    rows = np.flatnonzero(clear & (np.sign(here.real) == -np.sign(there.real)))
    if not len(rows):
        return None
    batch, side = batch.take(rows), np.sign(here.real[rows])
    near, far = batch.values[name], other.values[name][rows]
    for _ in range(60):
        middle = _between(near, far)
        same = np.sign(heights(goal, node, batch.with_values({name: middle})).real) == side
        same = same.reshape(-1, *[1] * (near.ndim - 1))
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return name, batch.with_values({name: near})


def _between(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """For scalars of unlike size the middle of their scales, so that bisection reaches any float."""
    if a.ndim > 1:
        return a / 2 + b / 2
    small, large = np.maximum(np.minimum(np.abs(a), np.abs(b)), 1e-300), np.maximum(np.abs(a), np.abs(b))
    scale = np.sqrt(small) * np.sqrt(large) * np.sign(a + b)
    return np.where(np.sign(a) * np.sign(b) < 0, 0, np.where(large > 4 * small, scale, a / 2 + b / 2))


def with_boundary(sampler: Sampler, edge: Node, batch: Batch) -> Batch:
    """The batch, and some of its instances moved to where a side condition is just met."""
    equation = edge in differences(sampler.goal, only_equations=True)
    some = batch if equation else batch.take(np.arange(max(1, batch.count // 4)))
    on_edge = _on_boundary(sampler, edge, some, exactly=equation)
    return Batch.joined([batch, on_edge]) if on_edge else batch


def _on_boundary(sampler: Sampler, node: Node, batch: Batch, exactly: bool) -> Batch | None:
    """Instances moved onto the zeros of `node`, or to within a small random step of them."""
    found = crossings(sampler, node, batch)
    if found is None:
        return None
    name, near = found
    rng, x = sampler.rng, near.values[name]
    step = 10.0 ** -rng.uniform(2, 13, x.shape) * rng.choice([0] if exactly else [-1, 0, 1], size=x.shape)
    return sampler.filled(
        near, lambda variable, *_: x * (1 + step) if variable.name == name else near.values[variable.name]
    )

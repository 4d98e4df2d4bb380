"""Thin sets that sampling misses: where a side condition is just met, and where a denominator vanishes."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.sampling import Sampler
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.statement import is_extended
from lemmata.numerics.evaluation.arrays import ShapeVaries


def differences(goal: Goal, only_equations: bool = False) -> list[Expr]:
    return [gap for gap, operator in goal.gaps if operator == "==" or not only_equations]


def critical_operands(goal: Goal) -> list[tuple[Expr, bool]]:
    """Expressions at whose zeros, or below them, a side is undefined; and whether a zero itself is certainly fatal."""
    operands: dict[Expr, bool] = {}
    seen, pending = set(), [goal.left, goal.right]
    while pending:
        if (expr := pending.pop()) in seen:
            continue
        seen.add(expr)
        match expr:
            case ex.Apply((_, operand), "/") | ex.Apply((operand,), "log"):
                operands |= dict.fromkeys(_factors(operand), not goal.statement.extended)
            case ex.Apply((operand,), "tan"):
                operands[ex.Apply((operand,), "cos")] = True
            case ex.Apply((_, ex.Constant(Fraction(denominator=1))), "^"):
                pass
            case ex.Apply((operand, *_), "sqrt" | "^"):
                operands.setdefault(operand, False)
        # Only through what is undefined wherever a part is.
        if isinstance(expr, ex.Use) and not (expr.in_library and is_extended(expr)):
            pending.append(expr.body)
        elif isinstance(expr, ex.Compare | ex.Fold) or (isinstance(expr, ex.Apply) and expr.op not in ("and", "or")):
            pending += expr.parts
    return [(operand, fatal) for operand, fatal in operands.items() if operand.variables]


def _factors(expr: Expr) -> Iterator[Expr]:
    match expr:
        case ex.Apply(args, "*" | "neg" | "abs" | "sqrt"):
            yield from (factor for arg in args for factor in _factors(arg))
        case ex.Apply((first, _), "/") | ex.Use(body=first):
            yield from _factors(first)
        case ex.Apply((first, ex.Constant(Fraction() as power)), "^") if power > 0:
            yield from _factors(first)
        case _:
            yield expr


def heights(goal: Goal, node: Expr, batch: Batch) -> np.ndarray:
    """A formula's first entry at each instance, packed with its error."""
    try:
        data = goal.in_floats(batch)(node).data
    except ShapeVaries:
        return np.full(batch.count, complex(np.nan))
    return np.broadcast_to(data.reshape(len(data), -1)[:, 0], batch.count)


def crossings(sampler: Sampler, node: Expr, batch: Batch) -> tuple[str, Batch] | None:
    """A variable, and instances at which `node` is about to change sign as that variable moves."""
    goal, rng = sampler.goal, sampler.rng
    movable = [variable for variable in goal.variables if variable.name in node.variables]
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


def with_boundary(sampler: Sampler, edge: Expr, batch: Batch) -> Batch:
    """The batch, and some of its instances moved to where a side condition is just met."""
    equation = edge in differences(sampler.goal, only_equations=True)
    some = batch if equation else batch.take(np.arange(max(1, batch.count // 4)))
    on_edge = _on_boundary(sampler, edge, some, exactly=equation)
    return Batch.joined([batch, on_edge]) if on_edge else batch


def _on_boundary(sampler: Sampler, node: Expr, batch: Batch, exactly: bool) -> Batch | None:
    """Instances moved onto the zeros of `node`, or to within a small random step of them."""
    crossing = crossings(sampler, node, batch)
    if crossing is None:
        return None
    name, near = crossing
    rng, x = sampler.rng, near.values[name]
    step = 10.0 ** -rng.uniform(2, 13, x.shape) * rng.choice([0] if exactly else [-1, 0, 1], size=x.shape)
    return sampler.filled(
        near, lambda variable, *_: x * (1 + step) if variable.name == name else near.values[variable.name]
    )

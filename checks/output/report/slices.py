"""The sides of a claim along one variable, through its witness or through a plain point of its domain."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from lemmata.checks.output.report.curves import Slice
from lemmata.checks.output.report.examples import SAMPLE_SIZES, at_size, described, plain_values
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.hint import proposed_point
from lemmata.checks.refuter.instances import Batch, to_floats
from lemmata.checks.refuter.margins import margins
from lemmata.checks.refuter.problems import Problems, Shape
from lemmata.checks.refuter.sampling import NoSuchShape, Sampler, inside
from lemmata.checks.refuter.shapes import Layout, layouts
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.errors import shorten
from lemmata.numerics.evaluation.values import CONTEXT, with_rank
from lemmata.numerics.formulas.declarations import SHARED_SIZE, Interval, Simplex, Variable
from lemmata.numerics.formulas.tree import Relation
from lemmata.numerics.problems.problem import Problem
from lemmata.theorems.claim import Claim

_POINTS = 121
_CANDIDATES = 64
_VARIABLES_TRIED = 6
_SIZES_SHOWN = 24
_EXAMPLE_N = 8
# A value whose rounding error may be more than this share of it is left out.
_NOISE = 1e-3
# The interest of sides that do not move.
_FLAT = 0.1
_DRAWN_PROBLEMS = Shape(inputs=2, labels=2, size=3, n=4)


def slice_of(claim: Claim, relation: Relation, witness: Mapping[str, Any] | None, example: Problem) -> Slice | None:
    """None if nothing can vary, or floats cannot follow it."""
    goal = Goal(claim, relation.links()[0])
    sampler = Sampler(goal, np.random.default_rng(0))
    base = _at_witness(goal, witness) if witness else _plain_point(sampler, example)
    if base is None:
        return None
    slices = [
        _along(sampler, relation, base, variable, bool(witness)) for variable in goal.variables[:_VARIABLES_TRIED]
    ]
    is_flat = max(map(_interest, slices), default=0) <= _FLAT
    if is_flat and not any(variable.shape for variable in goal.variables):
        slices += [_along_size(goal, relation, base, size.name, bool(witness)) for size in goal.sizes[-1:]]
    if is_flat and claim.over:
        problem = Problem.from_dict(witness["problem"]) if witness else example
        slices.append(_along_n(goal, relation, base, problem, bool(witness)))
    if claim.over and not witness and max(map(_interest, slices)) <= _FLAT:
        return _over_problems(sampler, relation, base.sizes)
    best = max(slices, key=_interest, default=None)
    if not best or not _interest(best):
        return None
    if claim.over and not witness:
        where = described(example) if best.variable == "n" else f"{described(example)} with n = {_EXAMPLE_N}"
        return replace(best, fixed=", on ".join(filter(None, [best.fixed, where])))
    return best


def _interest(curves: Slice | None) -> float:
    """Best is a variable that moves every side, and most of whose range can be drawn. A failure must show."""
    if curves is None or (drawn := np.isfinite(curves.sides).all(axis=0)).sum() < 2:
        return 0
    if (
        curves.mark is not None
        and not (curves.slacks < 0).any()
        and not (curves.slacks[:, curves.x == curves.mark] == 0).all()
    ):
        return 0
    sides = curves.sides[:, drawn]
    moving = np.ptp(sides, axis=1) > 1e-9 * np.abs(sides).max(axis=1)
    if not moving.any():
        return _FLAT
    return 1 + moving.mean() + drawn.mean() - 0.1 * curves.is_discrete - 0.1 * ("[" in curves.variable)


def _at_witness(goal: Goal, witness: Mapping[str, Any]) -> Batch | None:
    point = proposed_point(goal, witness)
    if point is None:
        return None
    values = {name: to_floats(value)[None] for name, value in point.values.items()}
    return Batch(1, point.sizes, values, Problems.of(point.problem, fixed=True) if point.problem else None)


def _plain_point(sampler: Sampler, example: Problem) -> Batch | None:
    """Round numbers away from the ends where the side conditions allow them, and else the search's own draws."""
    goal = sampler.goal
    if goal.claim.over:
        sampler.fixed = at_size(example, _EXAMPLE_N)
    sizes = [layout.sizes for layout in layouts(goal, 0.1)]
    for chosen in sorted(sizes, key=lambda chosen: sum(abs(size - 3) for size in chosen.values()))[:4]:
        with suppress(NoSuchShape):
            empty = Batch(_CANDIDATES, chosen, {}, sampler.fixed)
            for batch in (
                sampler.filled(empty, plain_values(sampler.rng)),
                sampler.draw(Layout(chosen), _CANDIDATES, True),
            ):
                scored = margins(goal, batch)
                for usable in (scored.counted, scored.feasible & ~scored.undefined):
                    if usable.any():
                        return batch.take([int(usable.argmax())])
    return None


def _along(sampler: Sampler, relation: Relation, base: Batch, variable: Variable, marked: bool) -> Slice | None:
    """An array moves by its first entry, and the rest of a distribution makes room."""
    value, domain = base.values[variable.name][0], variable.domain
    now = float(value.flat[0])
    low, high = (
        (0.0, 1.0) if isinstance(domain, Simplex) else (float(end.flat[0]) for end in sampler.ends(variable, base))
    )
    if not np.isfinite(now) or not low < high:
        return None
    x, is_logarithmic = _grid(low, high, now, marked)
    if isinstance(domain, Interval) and domain.integer:
        x = np.unique(np.rint(x if is_logarithmic else np.r_[x, np.linspace(now, min(high, now + 20), 21)]))
    if isinstance(domain, Interval):
        x = x[inside(variable, x, np.array(low), np.array(high)) == x]
    elif domain.positive:
        x = x[(x > 0) & (x < 1)]
    x = np.unique(np.r_[x, now])
    values = np.repeat(value.reshape(1, -1), len(x), axis=0)
    if isinstance(domain, Simplex):
        length = int(np.prod(value.shape[-domain.axes :]))
        if length < 2:
            return None
        rest = value.flat[1:length] if value.flat[1:length].any() else np.ones(length - 1)
        values[:, 1:length] = np.outer(1 - x, rest / rest.sum())
    values[:, 0] = x
    batch = base.take([0] * len(x)).with_values({variable.name: values.reshape(len(x), *value.shape)})
    sides, slacks, is_worst = _sides(sampler.goal, relation, batch)
    name = f"{variable.name}[{', '.join('1' * value.ndim)}]" if value.ndim else variable.name
    is_discrete = isinstance(domain, Interval) and domain.integer
    fixed, mark = _fixed(base, None if value.ndim else name), now if marked else None
    return Slice(name, x, sides, slacks, relation.operators, fixed, is_discrete, is_logarithmic, is_worst, mark)


def _grid(low: float, high: float, now: float, marked: bool) -> tuple[np.ndarray, bool]:
    """A window that holds `now`, and whether it is evenly spaced in scale."""
    if marked and low >= 0 and now > 0 and (now < 0.01 * min(high, 1) or (now > 300 and now > 10 * low)):
        ends = max(low, min(now / 100, 1), 1e-300), min(high, max(now * 100, 1), 1e300)
        return np.geomspace(*ends, _POINTS), True
    if not np.isfinite(high - low):
        anchor = next((end for end in (low, high) if np.isfinite(end)), 0)
        reach = max(4, 2 * abs(now - anchor))
        low, high = max(low, anchor - reach), min(high, anchor + reach)
    return np.linspace(low, high, _POINTS), False


def _along_size(goal: Goal, relation: Relation, base: Batch, name: str, marked: bool) -> Slice:
    now = base.sizes[name]
    sizes = range(start := max(min(now, 0), now - _SIZES_SHOWN // 2), start + _SIZES_SHOWN)
    batches = {size: replace(base, sizes={**base.sizes, name: size}) for size in sizes}
    allowed = {size: batch for size, batch in batches.items() if _allowed(goal, batch, goal.size_conditions).all()}
    return _one_by_one(goal, relation, name, allowed or {now: base}, now if marked else None)


def _along_n(goal: Goal, relation: Relation, base: Batch, problem: Problem, marked: bool) -> Slice | None:
    batches = {n: replace(base, problems=problems) for n in SAMPLE_SIZES[:-2] if (problems := at_size(problem, n))}
    if not batches:
        return None
    batches |= {problem.n: base} if marked else {}
    return _one_by_one(goal, relation, "n", dict(sorted(batches.items())), problem.n if marked else None)


def _over_problems(sampler: Sampler, relation: Relation, sizes: dict[str, int]) -> Slice | None:
    """Some of the problems that the search draws, in the order of the first side."""
    batch = sampler.draw(Layout(sizes, _DRAWN_PROBLEMS), _CANDIDATES, plain=True)
    sides, slacks, is_worst = _sides(sampler.goal, relation, batch)
    order = [place for place in np.lexsort(sides[::-1]) if np.isfinite(sides[:, place]).all()]
    x, name = np.arange(1.0, len(order) + 1), "random problems, sorted"
    curves = Slice(name, x, sides[:, order], slacks[:, order], relation.operators, "", True, False, is_worst)
    return curves if _interest(curves) else None


def _one_by_one(goal: Goal, relation: Relation, name: str, batches: Mapping[int, Batch], mark: int | None) -> Slice:
    sides, slacks, worst = zip(*[_sides(goal, relation, batch) for batch in batches.values()])
    x, fixed = np.array(list(batches), dtype=float), _fixed(next(iter(batches.values())), name)
    return Slice(name, x, np.hstack(sides), np.hstack(slacks), relation.operators, fixed, True, False, any(worst), mark)


def _allowed(goal: Goal, batch: Batch, conditions: list[Expr]) -> np.ndarray:
    value, allowed = goal.in_floats(batch), np.ones((batch.count, 1, 1), dtype=bool)
    for condition in conditions:
        allowed = allowed & (value.arrays.fold("all", value(condition)).data.real == 1)
    return allowed


def _sides(goal: Goal, relation: Relation, batch: Batch) -> tuple[np.ndarray, np.ndarray, bool]:
    """With a column for each instance, and nan outside the domain."""
    value, allowed = goal.in_floats(batch), _allowed(goal, batch, goal.domain_conditions)
    parts = [value(goal.statement.read(side)).data for side in relation.args]
    if batch.problems and any(data.shape[1:CONTEXT] != (1, 1) for data in (*parts, allowed)):
        allowed = allowed & batch.problems.space.possible
    rank = max(part.ndim for part in parts) - CONTEXT
    spread = np.broadcast_arrays(*[with_rank(data, rank) for data in (allowed, *parts)])
    packed = np.where(spread[0], np.stack(spread[1:]), np.nan).reshape(len(parts), batch.count, -1)
    slacks = np.stack(list(_slacks(packed, relation.operators)))
    shortfall = np.stack([-np.abs(slack) if sign == "==" else slack for slack, sign in zip(slacks, relation.operators)])
    worst = np.nan_to_num(shortfall, nan=np.inf, posinf=1e308).min(axis=0).argmin(axis=-1)[None, :, None]
    chosen = np.take_along_axis(packed, worst, axis=-1)[..., 0]
    sides = np.where(chosen.imag <= _NOISE * np.abs(chosen.real) + 1e-12, chosen.real, np.nan)
    return sides, np.take_along_axis(shortfall, worst, axis=-1)[..., 0], packed.shape[-1] > 1


def _slacks(packed: np.ndarray, operators: tuple[str, ...]) -> Iterator[np.ndarray]:
    """Rounding alone must never draw a failure."""
    for left, right, operator in zip(packed, packed[1:], operators):
        slack, noise = (right.real - left.real) * (-1 if operator[0] == ">" else 1), 4 * (left.imag + right.imag)
        slack = np.abs(slack) if operator == "!=" else slack
        yield np.where(np.abs(slack) > noise, slack, np.where((noise < 1e-6) & np.isfinite(slack), 0, np.nan))


def _fixed(base: Batch, moving: str | None) -> str:
    values = {**base.sizes, **{name: value[0] for name, value in base.values.items()}}
    shown = (f"{name} = {_short(value)}" for name, value in values.items() if name not in (moving, SHARED_SIZE))
    return shorten(", ".join(islice(shown, 20)), 300)


def _short(value: Any) -> str:
    return f"[{', '.join(map(_short, value[:50]))}]" if np.ndim(value) else f"{value:.4g}"

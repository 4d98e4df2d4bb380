"""Steps between exact points, for what floats cannot see: equations, tiny offsets, and numbers past their range."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from flint import arb, ctx, fmpq

from lemmata.checks.refuter.boundaries import differences
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Point, complexity, to_floats
from lemmata.checks.refuter.outcomes import Outcome, outcomes
from lemmata.checks.refuter.rounding import TOLERANCES, Rounder, tidy, tidy_laws
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import ball, exact_rational
from lemmata.numerics.exact.formula import formula_text
from lemmata.numerics.exact.normal_form import simplified
from lemmata.numerics.exact.operations import apply
from lemmata.numerics.exact.signs import sign
from lemmata.numerics.exact.terms import ONE, ZERO, Real, Term
from lemmata.numerics.formulas.declarations import Interval, Simplex

_TEN = fmpq(10)
_DIGITS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 26, 32, 40, 60, 110)
_FAR_DIGITS = (20, 50, 120, 330, 450, 600, 1_500, 5_000, 20_000)


def meeting_equations(goal: Goal, point: Point) -> Point:
    """Solve each equation among the side conditions for one entry that it is linear in, or linear in the square of."""
    equations, used = differences(goal, only_equations=True), set()
    for equation in equations:
        if sign(_finite(goal, equation, point) or ZERO) == 0:
            continue
        entries = [
            (variable.name, place)
            for variable in reversed(goal.variables)
            if isinstance(variable.domain, Interval) and variable.name in equation.variables
            for place in range(min(point.values[variable.name].size, 3))
        ]
        for entry in entries:
            if entry not in used and (solved := _solved(goal, equation, point, *entry)):
                point = solved
                used.add(entry)
                break
    return point


def _finite(goal: Goal, node: Expr, point: Point) -> Real:
    x = goal.exactly([point])(node).data.flat[0]
    return x if type(x) in (fmpq, Term) else None


def _solved(goal: Goal, equation: Expr, point: Point, name: str, place: int) -> Point | None:
    start = point.values[name].flat[place]
    other = terms.multiply(start, fmpq(3, 4)) if sign(start) else terms.HALF
    heights = [_finite(goal, equation, point.with_entry(name, place, x)) for x in (start, other)]
    if any(height is None for height in heights) or not sign(rise := terms.subtract(heights[1], heights[0])):
        return None
    for degree in (1, 2):
        first, second = (terms.power(x, fmpq(degree)) for x in (start, other))
        x = simplified(
            terms.subtract(first, terms.divide(terms.multiply(heights[0], terms.subtract(second, first)), rise))
        )
        if degree == 2:
            x = apply("*", (fmpq(sign(other) or 1), apply("sqrt", (x,), False)), False)
        if type(x) in (fmpq, Term) and formula_text(x):
            solved = point.with_entry(name, place, x)
            if (height := _finite(goal, equation, solved)) is not None and sign(height) == 0:
                return solved
    return None


def along_axes(goal: Goal, point: Point) -> list[Point]:
    """So close to a point of contact that the first term of the slack's series decides."""
    steps = (_TEN**-24, -(_TEN**-24))
    names = [variable.name for variable in goal.real_scalars]
    return [point.with_value(name, terms.add(point.values[name].item(), step)) for name in names for step in steps]


def nudged(rounder: Rounder, point: Point, rng: np.random.Generator) -> Point:
    """Some entries moved by a power of ten, or sent far out, or very close to an end."""
    variables = rounder.goal.variables
    digits, chosen = _DIGITS[rng.integers(len(_DIGITS))], rng.integers(len(variables))
    far = _FAR_DIGITS[rng.integers(len(_FAR_DIGITS))] if rng.random() < 0.25 else 0
    for index, variable in enumerate(variables):
        if index != chosen and rng.random() < 0.6:
            continue
        array, domain = point.values[variable.name], variable.domain
        place = int(rng.integers(array.size))
        x, step = array.flat[place], _TEN ** -(far or digits) * int(rng.choice([-2, -1, -1, 1, 1, 3]))
        if isinstance(domain, Simplex):
            length = int(np.prod(array.shape[-domain.axes :]))
            partner = place - place % length + int(rng.integers(length))
            shift = terms.subtract(abs(step), x) if far else step
            point = point.with_entry(variable.name, place, terms.add(x, shift))
            point = point.with_entry(
                variable.name, partner, terms.subtract(point.values[variable.name].flat[partner], shift)
            )
        elif far:
            side = int(rng.integers(2))
            end = rounder.ends(variable, point)[side]
            if type(end) in (fmpq, Term):
                x = end if domain.integer else terms.add(end, abs(step) * (1 - 2 * side))
            else:
                x = _TEN**far if domain.integer or far > 600 or rng.random() < 0.5 else terms.function("exp", _TEN**far)
                x = terms.multiply(fmpq(2 * side - 1), x)
            point = point.with_entry(variable.name, place, x)
        elif not domain.integer:
            point = point.with_entry(
                variable.name, place, terms.add(x, step if rng.random() < 0.6 else terms.multiply(x, step))
            )
    return point


def polished(goal: Goal, outcome: Outcome) -> Iterator[Outcome]:
    """Descend on the slack by parabolas, one variable at a time, far below the resolution of floats."""
    for digits in (6, 10, 16, 28, 50):
        for variable in goal.real_scalars:
            x = outcome.point.values[variable.name].item()
            if type(x) is not fmpq:
                continue
            step = tidy(abs(x) or ONE, ZERO, 0.9) * _TEN**-digits
            around = outcomes(goal, [outcome.point.with_value(variable.name, x + side * step) for side in (-1, 1)])
            yield from around
            with ctx.workprec(12 * digits + 64):
                before, here, after = (_slack(visited) for visited in (around[0], outcome, around[1]))
                bend = before + after - 2 * here
                move = (before - after) / (2 * bend)
            if bend > 0 and move.is_finite() and 1e-200 < abs(move) < 1e200:
                target = tidy(x + step * exact_rational(move.mid()), ZERO, 10.0 ** (-2 * digits))
                (trial,) = outcomes(goal, [outcome.point.with_value(variable.name, target)])
                yield trial
                with ctx.workprec(12 * digits + 64):
                    outcome = trial if _slack(trial) < here else outcome


def _slack(outcome: Outcome) -> arb:
    if outcome.kind != "holds" or not np.isfinite(outcome.closeness):
        return arb("nan")
    return abs(ball(terms.subtract(outcome.right, outcome.left), ctx.prec))


def parts_of(rounder: Rounder, point: Point) -> Iterator[tuple[str, int | None]]:
    """The parts of a point that can be simplified one at a time: an entry, or all of a distribution."""
    for variable in rounder.goal.variables:
        if isinstance(variable.domain, Simplex):
            yield variable.name, None
        elif point.values[variable.name].size <= 12:
            yield from ((variable.name, place) for place in range(point.values[variable.name].size))


def simplifications(rounder: Rounder, point: Point, name: str, place: int | None) -> list[Point]:
    """The point with that part made simpler, the simplest first."""
    variable = next(variable for variable in rounder.goal.variables if variable.name == name)
    if isinstance(variable.domain, Simplex):
        floats = to_floats(point.values[name])
        options = [
            point.with_value(name, tidy_laws(floats, variable.domain.axes, tolerance)) for tolerance in TOLERANCES[:7]
        ]
    else:
        assert place is not None
        x = point.values[name].flat[place]
        numbers = [fmpq(k) for k in (0, 1, -1, 2, 3, 10, 100)] + [fmpq(1, k) for k in (2, 3, 4, 10, 100)]
        ends = [end for end in rounder.ends(variable, point) if type(end) is fmpq]
        if type(x) is fmpq:
            for anchor in {ZERO, *ends, tidy(x, ZERO, 0.02)}:
                numbers += [tidy(x, anchor, tolerance) for tolerance in TOLERANCES]
                numbers += [tidy(anchor + (x - anchor) * _TEN**k, anchor, 0.9) for k in (-2, -1, 1, 2, 4, 8)]
                size = (x - anchor).p.bit_length() - (x - anchor).q.bit_length()
                numbers += [
                    tidy(anchor + (x - anchor) / fmpq(2) ** (size // k), anchor, 0.9) for k in (2, 4) if abs(size) > 30
                ]
        options = [point.with_entry(name, place, y) for y in {*numbers, *ends} if complexity(y) < complexity(x)]
    unique = {option.key: option for option in options if option.complexity < point.complexity}
    return sorted(unique.values(), key=lambda option: (option.complexity, str(option.key)))

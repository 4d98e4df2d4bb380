"""The Augustin–Csiszár information: the least value over laws r of F(r) = Σ_x p(x)·D_a(W(·|x) ‖ r).

F is convex for every order a > 0. Let T(r) be the mean over x of the tilted law, proportional to W(y|x)^a·r(y)^(1−a).
Then ∂F/∂r(y) = −T(r)(y)/r(y), so the tangent plane at any positive r gives
F(r) − (max_y T(r)(y)/r(y) − 1) ≤ min F ≤ F(r). Newton's method on T(r) = r closes that gap.
"""

from collections.abc import Sequence

from flint import arb, arb_mat, ctx

from lemmata.numerics.effort import METER
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.terms import Real, is_zero
from lemmata.numerics.primitives.balls import NO_INFORMATION


class Augustin:
    """Each entry is the rational 0 or a positive number; `order` is positive and not 1."""

    def __init__(self, order: Real, weights: Sequence[Real], channel: Sequence[Sequence[Real]]) -> None:
        rows = [row for weight, row in zip(weights, channel) if not is_zero(weight)]
        used = [y for y in range(len(channel[0])) if not all(is_zero(row[y]) for row in rows)]
        self.order = order
        self.weights = [weight for weight in weights if not is_zero(weight)]
        self.channel = [[row[y] for y in used] for row in rows]

    def ball(self, precision: int) -> arb:
        with ctx.workprec(precision + 64):
            order = operand_ball(self.order)
            weights = [operand_ball(weight) for weight in self.weights]
            powers = arb_mat([[0 if is_zero(w) else operand_ball(w) ** order for w in row] for row in self.channel])
            outputs = arb_mat([weights]) * arb_mat([[operand_ball(w) for w in row] for row in self.channel])
            law = [mass.mid() for mass in outputs.entries()]
            value, tilted, gap = _state(order, weights, powers, law)
            for _ in range(2_000 + 10 * precision):
                if not gap > arb(2) ** -(precision + 8):
                    break
                trial = _newton_step(order, weights, powers, law, tilted) if len(law) <= 40 else None
                state = trial and _state(order, weights, powers, trial)
                if not trial or not state or not state[2] < gap:
                    # This damped fixed-point step always descends.
                    rate = min(arb(1), (1 / order).mid())
                    trial = _normalised([mass * (target / mass) ** rate for mass, target in zip(law, tilted)])
                    state = _state(order, weights, powers, trial)
                law, (value, tilted, gap) = trial, state
            return value.union(value - gap) if gap.is_finite() else NO_INFORMATION


def _normalised(masses: list[arb]) -> list[arb]:
    total = sum(masses, arb(0))
    return [(mass / total).mid() for mass in masses]


def _state(order: arb, weights: list[arb], powers: arb_mat, masses: list[arb]) -> tuple[arb, list[arb], arb]:
    """F, T and the gap, at `masses` normalised."""
    METER.spend(30 + len(weights) * (4 + len(masses) // 4) + 6 * len(masses))
    total = sum(masses, arb(0))
    law = [mass / total for mass in masses]
    factors = [mass ** (1 - order) for mass in law]
    sums = (powers * arb_mat([[factor] for factor in factors])).entries()
    value = sum((weight * row.log() for weight, row in zip(weights, sums)), arb(0)) / (order - 1)
    spread = (arb_mat([[weight / row for weight, row in zip(weights, sums)]]) * powers).entries()
    tilted = [share * factor for share, factor in zip(spread, factors)]
    gap = arb(0)
    for target, mass in zip(tilted, law):
        gap = gap.max(target / mass - 1)
    return value, tilted, gap


def _newton_step(
    order: arb, weights: list[arb], powers: arb_mat, law: list[arb], tilted: list[arb]
) -> list[arb] | None:
    """Only a guess: whatever it returns is certified by `_state`."""
    size = len(law)
    METER.spend(len(weights) * size * (2 + size // 8) + size**3 // 4)
    factors = [mass ** (1 - order) for mass in law]
    rows = [_normalised([entry * factor for entry, factor in zip(row, factors)]) for row in powers.tolist()]
    moments = arb_mat([[weight * entry for entry in row] for weight, row in zip(weights, rows)]).transpose() * arb_mat(
        rows
    )
    # The derivative of log T(r) − log r with respect to log r.
    jacobian = [[(order - 1) * moments[y, z] / tilted[y] - order * (y == z) for z in range(size)] for y in range(size)]
    residual = arb_mat([[(mass / target).log()] for mass, target in zip(law, tilted)])
    try:
        step = arb_mat(jacobian).solve(residual, algorithm="approx").entries()
    except ZeroDivisionError:
        return None
    return (
        _normalised([mass * move.exp() for mass, move in zip(law, step)])
        if all(abs(move) < 4 for move in step)
        else None
    )

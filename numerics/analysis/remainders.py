"""What is left of an integral or a series past some point: an enclosure, or a proof that it diverges."""

from __future__ import annotations

from contextlib import suppress
from math import factorial

from flint import acb, acb_series, arb, arb_series, ctx, fmpq

from lemmata.numerics.analysis.far import Far, Wave, order_of
from lemmata.numerics.effort import METER
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.balls import operand_ball
from lemmata.numerics.exact.terms import ONE, ZERO, Real
from lemmata.numerics.primitives import series
from lemmata.numerics.primitives.balls import NO_INFORMATION
from lemmata.numerics.primitives.interval import NotEnclosed
from lemmata.numerics.ranges import growth
from lemmata.numerics.ranges.growth import Growth, known_sign
from lemmata.numerics.ranges.tails import Expansion

_FEW_TERMS, _MOST_TERMS = 4, 40
# 1/(x·log x) diverges, and so does whatever is no smaller.
_BORDER = growth.of_scale((-1, -1, 0))
_INVERSE_SQUARE = growth.of_scale((-2, 0, 0))


class Diverges(Exception):
    pass


class Remainder:
    """∫ f or Σ f from 2^closeness on, for a closeness that rises. An expansion holds for every later start too."""

    def __init__(self, body: Real, precision: int, extended: bool, is_discrete: bool) -> None:
        self.body, self.extended, self.is_discrete = body, extended, is_discrete
        # The powers of x that an expansion should span. Each gains as many bits as the closeness.
        self.orders = min(_FEW_TERMS + precision // 16, _MOST_TERMS)
        self.far: Far | None = None
        self.kept, self.next_try = _FEW_TERMS, 0

    def beyond(self, start: fmpq) -> arb:
        """Not finite if it is not known to converge. Raises Diverges or UndefinedFarOut. The start is 32 or more."""
        closeness = int(start.floor()).bit_length() - 1
        if closeness >= self.next_try:
            self.next_try = closeness + closeness // 2
            with suppress(NotEnclosed):
                self.far = Far(self.body, start, self.kept, self.extended, self.is_discrete)
                if _diverges(self.far):
                    raise Diverges
        with suppress(NotEnclosed):
            if self.far:
                found = sum([_of_wave(wave, u, arb(start), self.is_discrete) for wave, u in self.far.waves], arb(0))
                if found.is_finite() and all(self._is_enough(u) for _, u in self.far.waves):
                    self.next_try = max(self.next_try, 4 * closeness)
                elif found.is_finite() and self.far.tail.kept == self.kept:
                    # Going further out is cheap for an integral, unless it oscillates.
                    is_dear = self.is_discrete or not all(wave.is_steady for wave, _ in self.far.waves)
                    self.kept = max(self.orders, min(2 * self.kept * is_dear, _MOST_TERMS))
                return found
        self.kept = max(self.kept, min(2 * _FEW_TERMS, self.orders))  # The first terms may have cancelled.
        return NO_INFORMATION

    def _is_enough(self, u: Expansion) -> bool:
        powers = growth.as_powers(u.rests[0][0]) if u.rests else None
        return not powers or bool(operand_ball(powers[0]) < 2 - self.orders)


def _diverges(far: Far) -> bool:
    """An integral needs the size of its function to converge. A series needs its terms to vanish, and then the waves
    that cancel cannot make up for a steady part that diverges.
    """
    if (leading := far.leading()) and growth.compare(leading[0], growth.CONSTANT if far.is_discrete else _BORDER) >= 0:
        return True
    if not far.is_discrete:
        return False
    steady = [u for wave, u in far.waves if wave.is_steady]
    if not (steady and far.tail.sign(steady[0]) and growth.compare(order_of(steady[0]), _BORDER) >= 0):
        return False
    return all(wave.is_steady or _of_wave(wave, u, far.tail.start, True).is_finite() for wave, u in far.waves)


def _of_wave(wave: Wave, u: Expansion, start: arb, is_discrete: bool) -> arb:
    """Raises NotEnclosed unless it converges."""
    swing = arb(1) if wave.is_steady else arb(0, 1)
    total = arb(0)
    for order, coefficient in u.parts:
        powers = growth.as_powers(order)
        if powers and not wave.is_steady:
            found = _with_wave(order, powers, wave.frequency, start, is_discrete)
            total += operand_ball(coefficient) * (found.imag if wave.is_sine else found.real)
        else:
            total += operand_ball(coefficient) * swing * _without_wave(order, start, is_discrete)
    for order, interval in u.rests:
        total += interval.ball() * swing * _without_wave(order, start, is_discrete)
    return total


def _without_wave(order: Growth, start: arb, is_discrete: bool) -> arb:
    powers = growth.as_powers(order)
    if not powers:
        METER.spend(100)
        ratio = growth.range_on_tail(growth.over(order, _INVERSE_SQUARE), start)
        return ratio.ball() * (1 / start).union(1 / (start - 1))
    whole = _integral(*powers, start)
    return whole + _by_parts(powers, ZERO, start, True).real if is_discrete else whole


def _with_wave(order: Growth, powers: tuple[Real, Real], frequency: Real, start: arb, is_discrete: bool) -> acb:
    if not is_discrete:
        _integral(*powers, start)  # It must converge absolutely.
    if growth.trend(order) >= 0:
        raise NotEnclosed
    return _by_parts(powers, frequency, start, is_discrete)


def _integral(a: Real, b: Real, start: arb) -> arb:
    """Of xᵃ·(log x)ᵇ."""
    rate, order = terms.negate(terms.add(a, ONE)), terms.add(b, ONE)
    if known_sign(rate) == 0 and known_sign(order) < 0:
        return -(start.log() ** operand_ball(order)) / operand_ball(order)
    if known_sign(rate) <= 0:
        raise NotEnclosed
    METER.spend(20 + ctx.prec // 16)
    c = operand_ball(rate)
    if terms.is_zero(b):
        return start**-c / c
    return (c * start.log()).gamma_upper(operand_ball(order)) / c ** operand_ball(order)


def _by_parts(powers: tuple[Real, Real], frequency: Real, start: arb, is_discrete: bool) -> acb:
    """∫ or Σ of g(x)·exp(iωx), for a g = xᵃ·(log x)ᵇ that vanishes. At ω = 0 it is what Σ g adds to ∫ g.

    Integration by parts, n times, gives exp(iω·start)·Σ cⱼ·g⁽ʲ⁾(start) and a rest of at most ∫|g⁽ⁿ⁾|/ωⁿ, where
    Σ cⱼ·Dʲ = −1/(iω + D). By Poisson's formula a sum is g(start)/2 and such an integral for each ω + 2πm. Their
    series add up to 1/(1 − exp(iω + D)), and their rests to at most 4 times that of the nearest to 0. At ω = 0 this is
    the formula of Euler and Maclaurin.
    """
    count, omega = 2 + min(ctx.prec // 8, 400), operand_ball(frequency)
    METER.spend(count * (12 + ctx.prec // 32))
    a, b = map(operand_ball, powers)
    with series.of_length(count + 1):
        logarithm = arb_series([start, 1]).log()
        own = (a * logarithm + b * logarithm.log()).exp()
        # For every x ≥ start, g(x·(1 + ε))/g(x) has its coefficients in this.
        step = arb_series([1, 1]).log()
        scaled = (a * step + b * (1 + step * arb(0).union(1 / logarithm[0])).log()).exp()
        if terms.is_zero(frequency):
            nearest = 2 * arb.pi()
            weights = [acb(-fmpq.bernoulli(j + 1) / factorial(j + 1)) for j in range(count)]
        else:
            nearest = omega.min(2 * arb.pi() - omega) if is_discrete else omega
            shift = acb_series([acb(0, omega), 1])
            below = 1 - shift.exp() if is_discrete else -shift
            if not nearest > 0 or below[0].contains(0):
                raise NotEnclosed
            inverse = below.inv()
            weights = [inverse[j] for j in range(count)]
        # Past about that many steps, the rest grows again.
        n = next((n for n in range(2, count) if not n < nearest * start), count)
        main = sum([weights[j] * own[j] * factorial(j) for j in range(n)], acb(0))
        size = abs(scaled[n]) * factorial(n) * _integral(terms.add(powers[0], fmpq(-n)), powers[1], start)
    rest = arb(0, 4) * size / nearest**n
    return acb(0, omega * start).exp() * main + acb(rest, rest)

"""The values of a term at many integer points at once, with its sums worked out term by term."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from operator import add, mul
from typing import TypeAlias

from flint import arb, fmpq, fmpz

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.effort import METER
from lemmata.numerics.primitives.balls import NO_INFORMATION, OPERATIONS

# Where a term is defined, its value or a ball around that. Elsewhere anything.
Number: TypeAlias = fmpq | arb
MOST_POINTS = 1_000_000
_ON_BALLS = {name: OPERATIONS[name] for name in FUNCTIONS if name in OPERATIONS}


def signs_of(x: Number) -> Signs:
    return sg.POSITIVE if x > 0 else sg.NEGATIVE if x < 0 else sg.NULL if x == 0 else sg.ANY


class Calculation:
    """Each variable has a column of `count` values. A rational of more than `bits` bits gives way to a ball."""

    def __init__(
        self, columns: Mapping[Term, list[Number]], count: int, bits: int, outer: tuple[Calculation, int] | None = None
    ) -> None:
        self.variables, self.count, self.bits = frozenset(columns), count, bits
        # In the body of a sum: the calculation of the sum, and at which of its points.
        self._outer, self._found = outer, dict(columns)

    def __getitem__(self, term: Term) -> list[Number]:
        if term not in self._found:
            if self._outer and term.free.isdisjoint(self.variables):
                self._found[term] = [self._outer[0][term][self._outer[1]]] * self.count
            else:
                METER.spend(10 + self.count * (1 + len(term.args)) * (0.4 + self.bits / 10_000))
                self._found[term] = list(map(self._shortened, self._column(term)))
        return self._found[term]

    def _shortened(self, x: Number) -> Number:
        return arb(x) if type(x) is fmpq and x.height_bits() > self.bits else x

    def _column(self, term: Term) -> Sequence[Number]:
        match term.op:
            case "number" | "pi":
                return [arb.pi() if term.op == "pi" else term.data[0]] * self.count
            case "+":
                found = [term.data[0]] * self.count
                for arg, weight in zip(term.args, term.data[1:]):
                    found = list(map(add, found, self[arg] if weight == 1 else [x * weight for x in self[arg]]))
                return found
            case "*":
                found = [fmpq(1)] * self.count
                for arg, power in zip(term.args, term.data):
                    factor = self[arg] if power == 1 else [self._power(x, power) for x in self[arg]]
                    found = list(map(mul, found, factor))
                return found
            case "cases":
                # A branch that no point takes is never worked out.
                test, yes, no = term.args
                return [
                    NO_INFORMATION if sign == sg.ANY else self[yes if sign & term.data[0] else no][row]
                    for row, sign in enumerate(map(signs_of, self[test]))
                ]
            case "total" | "all" | "argmax":
                return [self._over_indices(term, row) for row in range(self.count)]
            case "exp":
                return self._exponentials(term.args[0])
            case "floor":
                return [fmpq(x.floor()) if type(x) is fmpq else _ON_BALLS["floor"](x) for x in self[term.args[0]]]
            case "cos" if terms.is_integral(turns := term.args[0] / terms.PI):
                return [fmpq(1 - 2 * (x.p % 2)) if _is_whole(x) else NO_INFORMATION for x in self[turns]]
            case name if name in _ON_BALLS:
                return list(map(_ON_BALLS[name], *[map(arb, self[arg]) for arg in term.args]))
        return [NO_INFORMATION] * self.count

    def _power(self, x: Number, power: fmpq) -> Number:
        if type(x) is fmpq and power.q == 1 and x.height_bits() * abs(power.p) <= self.bits:
            return x ** int(power.p) if x or power > 0 else NO_INFORMATION
        return arb(x) ** arb(power) if x > 0 else OPERATIONS["^"](arb(x), arb(power))

    def _exponentials(self, exponent: Term) -> list[Number]:
        """exp(k·log x) and exp(lgamma(x)) are how terms write a power and a factorial, which may be rational."""
        call = next((base for base, power in terms.factors(exponent)[1] if base.op == "log" and power == 1), None)
        if call:
            pairs = zip(self[call.args[0]], self[exponent / call])
            return [self._power(x, k) if type(k) is fmpq else OPERATIONS["^"](arb(x), k) for x, k in pairs]
        if exponent.op == "lgamma":
            return [self._gamma(x) for x in self[exponent.args[0]]]
        return [arb(x).exp() for x in self[exponent]]

    def _gamma(self, x: Number) -> Number:
        if _is_whole(x) and 0 < x.p * x.height_bits() <= self.bits:
            return fmpq(fmpz.fac_ui(int(x.p) - 1))
        return arb(x).gamma()

    def _over_indices(self, term: Term, row: int) -> Number:
        low, high = self[term.args[0]][row], self[term.args[1]][row]
        if not (_is_whole(low) and _is_whole(high)):
            return NO_INFORMATION
        require(high - low < MOST_POINTS, "a range is too long to work out")
        index, body = terms.opened(term)
        places: list[Number] = list(map(fmpq, range(int(low.p), int(high.p) + 1)))
        values = Calculation({index: places}, len(places), self.bits, (self, row))[body]
        if term.op == "total":
            total: Number = fmpq(0)
            for value in values:
                total = self._shortened(total + value)
            return total
        if term.op == "all":
            signs = set(map(signs_of, values))
            return fmpq(0) if signs & {sg.NEGATIVE, sg.NULL} else NO_INFORMATION if sg.ANY in signs else fmpq(1)
        best = 0
        for place, value in enumerate(values[1:], start=1):
            if (sign := signs_of(value - values[best])) == sg.ANY:
                return NO_INFORMATION
            best = place if sign == sg.POSITIVE else best
        return low + best


def _is_whole(x: Number) -> bool:
    return type(x) is fmpq and x.q == 1

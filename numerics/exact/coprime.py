"""Integers as products of powers of pairwise coprime bases: all the factoring that logarithms need, by gcds alone."""

from flint import fmpz

from lemmata.numerics.effort import METER


class CoprimeBase:
    def __init__(self) -> None:
        self.bases: list[fmpz] = [fmpz(2), fmpz(3), fmpz(5)]
        # Counts the bases that had to be split, each of which outdates earlier factorisations.
        self.splits = 0

    def factor(self, number: fmpz) -> dict[int, int]:
        """The exponents of a positive integer."""
        exponents, rest = self._divide_out(number)
        if rest != 1:
            self._insert(rest)
            exponents, rest = self._divide_out(number)
        assert rest == 1
        return exponents

    def _divide_out(self, number: fmpz) -> tuple[dict[int, int], fmpz]:
        METER.spend(2 + len(self.bases) * (1 + number.bit_length() // 2_000) / 4)
        exponents: dict[int, int] = {}
        for base in self.bases:
            while number != 1 and number % base == 0:
                step, count = base, 1
                while number % (step * step) == 0:
                    step, count = step * step, 2 * count
                number //= step
                exponents[int(base)] = exponents.get(int(base), 0) + count
        return exponents, number

    def _insert(self, number: fmpz) -> None:
        pending = [number]
        while pending:
            number = self._divide_out(pending.pop())[1]
            if number == 1:
                continue
            METER.spend(len(self.bases) * (1 + number.bit_length() // 300))
            shared = next((base for base in self.bases if base.gcd(number) != 1), None)
            if shared is None:
                self.bases.append(_least_base(number))
            else:
                common = shared.gcd(number)
                self.bases.remove(shared)
                self.splits += 1
                pending += [shared // common, number // common, common]


def _least_base(number: fmpz) -> fmpz:
    """The least integer of which `number` is a power. A long number is left as it is, since the test is slow."""
    degree = 2
    while number.bit_length() <= 2_000 and number.is_perfect_power():
        root = number.root(degree)
        if root**degree == number:
            number = root
        else:
            degree += 1
    return number

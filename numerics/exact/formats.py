"""The binary floating-point formats. A number of any of them is held as the Python float of the same value."""

import math
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Format:
    """`bits` of precision; the exponents are those that `math.frexp` gives for the least and greatest normal number."""

    name: str
    bits: int
    least_exponent: int
    greatest_exponent: int

    @cached_property
    def roundoff(self) -> float:
        return 2.0**-self.bits

    @cached_property
    def smallest(self) -> float:
        return math.ldexp(1, self.least_exponent - self.bits)

    @cached_property
    def smallest_normal(self) -> float:
        return math.ldexp(0.5, self.least_exponent)

    @cached_property
    def largest(self) -> float:
        return math.ldexp(1 - self.roundoff, self.greatest_exponent)

    def ulp(self, x: float) -> float:
        """The spacing above |x|. Past the largest number it stays as it is there."""
        size = min(max(abs(x), self.smallest_normal), self.largest)
        return math.ldexp(1, math.frexp(size)[1] - self.bits)

    def round(self, x: float) -> float:
        """To nearest, a tie to even. Zero has no sign."""
        if self.bits == 53:
            return x + 0.0
        if not abs(x) < 2 * self.largest:
            return x * math.inf
        spacing = self.ulp(x)
        rounded = round(x / spacing) * spacing
        return rounded if abs(rounded) <= self.largest else math.copysign(math.inf, x)

    def rank(self, x: float) -> int:
        """Its place among the finite numbers of the format, counted from zero."""
        spacing = self.ulp(x)
        binade = math.frexp(spacing)[1] - math.frexp(self.smallest)[1]
        place = (binade << (self.bits - 1)) + int(abs(x) / spacing)
        return -place if x < 0 else place

    def at_rank(self, place: int) -> float:
        binade = max((abs(place) >> (self.bits - 1)) - 1, 0)
        if binade > self.greatest_exponent - self.least_exponent:
            return math.copysign(math.inf, place)
        size = math.ldexp(abs(place) - (binade << (self.bits - 1)), binade + self.least_exponent - self.bits)
        return -size if place < 0 else size

    def step(self, x: float, steps: int) -> float:
        return self.at_rank(self.rank(x) + steps)


FORMATS = {
    kind.name: kind
    for kind in (
        Format("float64", 53, -1021, 1024),
        Format("float32", 24, -125, 128),
        Format("float16", 11, -13, 16),
        Format("bfloat16", 8, -125, 128),
    )
}

"""Floats against certified enclosures, in ulps. The comparison itself is exact."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from lemmata.checks.cross_validation.subjects import Backend, MakeResult
from lemmata.checks.results import Result
from lemmata.theorems.verdicts import Verdict

DTYPES = ("float64", "float32")
# Enough that an enclosure is far narrower than the spacing of floats.
DIGITS = 22


@dataclass(frozen=True)
class Instance:
    """One computed float, and the certified bounds on the number that it stands for."""

    formula: str
    witness: dict[str, Any]
    dtype: str
    computed: float
    low: str
    high: str
    allowed_ulps: int

    @property
    def ulps(self) -> Fraction | float:
        """The distance from the enclosure, in units of the spacing of floats there."""
        kind = np.finfo(self.dtype)
        if self.low == "inf" or Fraction(self.low) > Fraction(float(kind.max)):
            return 0 if self.computed == math.inf else math.inf
        low, high = Fraction(self.low), Fraction(self.high)
        if not math.isfinite(self.computed) or self.computed < 0 <= low:
            return math.inf
        exponent = math.frexp(max(abs(float(low)), float(kind.smallest_normal)))[1]
        spacing = Fraction(2) ** (exponent - 1 - kind.nmant)
        return max(low - Fraction(self.computed), Fraction(self.computed) - high, Fraction(0)) / spacing


def allowed_ulps(dtype: str, in_float64: int) -> int:
    """A float32 result is a float64 one, rounded once."""
    return in_float64 if dtype == "float64" else 1


def exact_text(values: Any) -> Any:
    """Floats as formulas with exactly their values, nested as they were."""
    if np.ndim(values):
        return [exact_text(value) for value in values]
    if math.isinf(values):
        return "inf"
    top, bottom = float(values).as_integer_ratio()
    return str(Fraction(top, bottom)) if bottom <= 2**16 else f"{top}/2^{bottom.bit_length() - 1}"


def judged(result: MakeResult, backend: Backend, instances: Iterable[Instance]) -> Result:
    """`refuted` at the first instance that is out of tolerance, so the simplest should come first."""
    seen = []
    for instance in instances:
        if instance.ulps > instance.allowed_ulps:
            reason = (
                f"{instance.formula} is {instance.computed!r} in {instance.dtype} with {backend}, but its certified "
                f"value is {instance.low}; the tolerance is {instance.allowed_ulps} ulps"
            )
            return result(verdict=Verdict.REFUTED, reason=reason, witness=instance.witness)
        seen.append(instance)
    worst = [max((x for x in seen if x.dtype == dtype), key=lambda x: x.ulps) for dtype in DTYPES]
    errors = ", ".join(f"{float(x.ulps):.2g} ulps in {x.dtype} ({x.formula}; {x.allowed_ulps} allowed)" for x in worst)
    reason = f"{len(seen):,} values from {backend}; worst errors {errors}"
    return result(verdict=Verdict.CHECKED, reason=reason, instances=len(seen))

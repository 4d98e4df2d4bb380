"""The cross-checks that `lemmata check` runs."""

from dataclasses import dataclass

from lemmata.checks.results import Result


@dataclass(frozen=True)
class CrossCheck:
    id: str
    statement: str
    uses_torch: bool

    def run(self, device: str) -> Result:
        raise NotImplementedError


CROSS_CHECKS: tuple[CrossCheck, ...] = ()

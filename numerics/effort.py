"""Accounting of work, so that a search stops at the same place on every machine.

A unit is roughly a microsecond. Like Arb's precision, the meter is shared by all threads of a process.
"""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass


class OutOfWork(Exception):
    """The work allowed by `METER.allowing` is spent."""


class OutOfTime(Exception):
    """The deadline set by `METER.until` has passed."""


@dataclass
class Meter:
    spent: float = 0
    ceiling: float = math.inf
    deadline: float = math.inf
    _unclocked: float = 0
    # How far one comparison may go: bits of precision, and products of monomials in a normal form.
    max_bits: int = 16_384
    max_algebra: int = 2_000_000

    def spend(self, units: float) -> None:
        self.spent += units
        if self.spent > self.ceiling:
            raise OutOfWork
        self._unclocked += units
        if self._unclocked > 2_000:
            self._unclocked = 0
            if time.monotonic() > self.deadline:
                raise OutOfTime

    @contextmanager
    def until(self, deadline: float) -> Iterator[None]:
        """A backstop on time.monotonic's clock. It ends a computation, and never steers one."""
        previous, self.deadline = self.deadline, deadline
        try:
            yield
        finally:
            self.deadline = previous

    @contextmanager
    def allowing(self, units: float) -> Iterator[None]:
        previous = self.ceiling
        self.ceiling = min(previous, self.spent + units)
        try:
            yield
        finally:
            self.ceiling = previous

    @contextmanager
    def trying(self, units: float) -> Iterator[None]:
        """Leave the block quietly once that much work is spent."""
        with suppress(OutOfWork), self.allowing(units):
            yield

    @contextmanager
    def apart(self) -> Iterator["Meter"]:
        """Work that no enclosing allowance pays for. The meter that is yielded shows its cost afterwards."""
        spent, ceiling, cost = self.spent, self.ceiling, Meter()
        self.spent, self.ceiling = 0, math.inf
        try:
            yield cost
        finally:
            cost.spent, self.spent, self.ceiling = self.spent, spent, ceiling

    @contextmanager
    def deciding(self, *, bits: int, algebra: int) -> Iterator[None]:
        previous = self.max_bits, self.max_algebra
        self.max_bits, self.max_algebra = bits, algebra
        try:
            yield
        finally:
            self.max_bits, self.max_algebra = previous


METER = Meter()


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Room for recurrences and long sums. Python-to-Python calls use no C stack, so this is safe."""
    previous = sys.getrecursionlimit()
    sys.setrecursionlimit(max(previous, 200_000))
    try:
        yield
    finally:
        sys.setrecursionlimit(previous)

"""The time limit of an audit: a backstop, for a function that is slow or never returns."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lemmata.numerics.effort import METER, OutOfTime


class _Alarm(BaseException):
    """Not an Exception, so that the function under test cannot swallow it."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raises OutOfTime. A call that hangs is interrupted too, unless the alarm signal is missing or someone else's."""
    can_ring = (
        hasattr(signal, "setitimer")
        and threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGALRM) == signal.SIG_DFL
    )

    def ring(*_: Any) -> None:
        raise _Alarm

    try:
        if can_ring:
            signal.signal(signal.SIGALRM, ring)
            signal.setitimer(signal.ITIMER_REAL, min(1.1 * seconds + 0.2, 1e8))
        with METER.until(time.monotonic() + seconds):
            yield
    except _Alarm:
        raise OutOfTime from None
    finally:
        if can_ring:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)

"""The verdicts. docs/results.md says what each means."""

import re
from enum import StrEnum
from typing import Any


class Verdict(StrEnum):
    """Each is its string in every way, and comes back from a worker as one. So compare with ==, and never with `is`."""

    PROVED = "proved"
    REFUTED = "refuted"
    CHECKED = "checked"
    UNDECIDED = "undecided"
    ERROR = "error"
    REPRODUCED = "reproduced"
    NOT_REPRODUCED = "not-reproduced"
    STATED = "stated"
    DOUBTFUL = "doubtful"
    UNREAD = "unread"

    def __repr__(self) -> str:
        return repr(self.value)

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return str, (self.value,)


# The worst first.
FAILURES = (Verdict.ERROR, Verdict.REFUTED, Verdict.UNDECIDED)
# Of a step whose hypotheses were inferred.
FLAGGED = (Verdict.REFUTED, Verdict.DOUBTFUL)


def is_function(name: str, value: object) -> bool:
    """Whether an entry of a witness is one, as in "f": "f(x) = x^2"."""
    return isinstance(value, str) and bool(re.match(rf"\s*{re.escape(name)}\s*\([^()]*\)\s*=(?!=)", value))


def is_named_law(value: object) -> bool:
    """Of an entry of a witness. No function of numbers has a capital."""
    return isinstance(value, str) and bool(re.match(r"[A-Z][A-Za-z]+\(", value))

"""What a rule returns."""

from collections.abc import Sequence
from typing import NamedTuple

from lemmata.checks.kernel.context import Goal


class Premises(NamedTuple):
    """All must be shown. Only explanations tell the two kinds apart."""

    main: Sequence[Goal] = ()
    side: Sequence[Goal] = ()

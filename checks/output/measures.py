"""Recognise H(A | C) and I(A; B | C), which the kernel keeps as sums of joint entropies."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel.rules.chances import entropy, entropy_bar
from lemmata.checks.kernel.terms import Term


class Measure(NamedTuple):
    """A term is `times` the measure, plus `rest`. One group makes it an entropy, and two an information."""

    groups: list[list[Term]]
    given: tuple[Term, ...]
    times: fmpq
    rest: Term


def measure_in(term: Term) -> Measure | None:
    """If the summands that are entropies make up one measure."""
    weights = {own: weight for part, weight in terms.summands(term)[1] if (own := entropy_bar(part))}
    if not 0 < len(weights) <= 4:
        return None
    *smaller, whole = sorted(weights, key=lambda own: len(own.args))
    common = smaller.pop(0) if len(smaller) % 2 else outcomes.NOTHING
    groups = [[part for part in own.args if part not in common.args] for own in smaller or [whole]]
    bars = [outcomes.bar(group) for group in groups]
    measure, times = entropy(*bars, common) - entropy(common), weights[whole]
    if smaller:
        measure, times = terms.added(entropy(own, common) - entropy(common) for own in bars) - measure, -times
    rest = term - measure * times
    is_all = all(groups) and not any(entropy_bar(part) for part, _ in terms.summands(rest)[1])
    return Measure(groups, common.args, times, rest) if is_all else None

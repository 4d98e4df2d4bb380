"""The terms of a comprehension, whose range and condition may differ across a batch."""

import numpy as np

from lemmata.numerics import limits
from lemmata.numerics.effort import METER
from lemmata.numerics.evaluation.arrays import Arrays, past_limit
from lemmata.numerics.evaluation.values import Evaluator, Value
from lemmata.numerics.formulas.tree import Loop

# In a batch whose instances disagree on a range, longer ranges are not evaluated.
_LONGEST_VARYING_RANGE = 200
# An index, the term, and where it counts: None for everywhere.
Item = tuple[int, Value, Value | None]
# Where the range can be used, and the failure that stands in elsewhere.
Trouble = tuple[Value, Value]


def terms_of(loop: Loop, here: Evaluator, arrays: Arrays) -> tuple[list[Item], Trouble | None]:
    low, high = (here.value(end) for end in loop.args[:2])
    first, last, trouble = _range(low, high, arrays)
    if not first.size:
        return [], trouble
    start, stop = int(first.min()), int(last.max()) + 1
    if stop - start > limits.LOOP_LENGTH:
        raise past_limit(f"the range is longer than the limit of {limits.LOOP_LENGTH:,} terms")
    METER.spend(10 * max(0, stop - start))
    shared, body = range(int(first.max()), int(last.min()) + 1), loop.args[2]
    items: list[Item] = []
    for index in range(start, stop):
        position = arrays.number(index)
        inner, kept = here.binding({loop.variable: position}), None
        if index not in shared:
            kept = arrays.both(arrays.compare("<=", low, position), arrays.compare("<=", position, high))
        for condition in loop.args[3:]:
            kept = _both(arrays, kept, Value(arrays.scalar(inner.value(condition), "a condition")))
        truth = arrays.arithmetic.decided(kept.data) if kept else True
        if truth is False:
            continue
        kept = None if truth else kept
        if loop.continued and isinstance(body, Loop):
            deeper, failing = terms_of(body, inner, arrays)
            if failing:
                deeper.append((index, failing[1], arrays.compare("==", failing[0], arrays.false)))
            items += [(index, value, _both(arrays, kept, own)) for _, value, own in deeper]
        else:
            items.append((index, inner.value(body), kept))
    return items, trouble


def _both(arrays: Arrays, a: Value | None, b: Value | None) -> Value | None:
    return arrays.both(a, b) if a and b else a or b


def _range(low: Value, high: Value, arrays: Arrays) -> tuple[np.ndarray, np.ndarray, Trouble | None]:
    """The first and the last index of each instance whose range can be used."""
    arithmetic = arrays.arithmetic
    (first, first_whole), (last, last_whole) = (arithmetic.as_integers(arrays.scalar(x, "an end")) for x in (low, high))
    first, last, usable = np.broadcast_arrays(first, last, first_whole & last_whole)
    if len(usable) > 1 and (np.ptp(first) or np.ptp(last)):
        usable = usable & (np.maximum(np.abs(first), np.abs(last)) <= _LONGEST_VARYING_RANGE)
    trouble = None
    if not usable.all():
        whole = arrays.both(*[arrays.compare("==", arrays.apply("floor", end), end) for end in (low, high)])
        unknown = Value(arithmetic.unknown("the range is too long, or varies too much"))
        undefined = Value(arithmetic.undefined("the ends of a range must be integers"))
        trouble = Value(arithmetic.integers(usable.astype(int))), arrays.apply("select", whole, unknown, undefined)
    return first[usable], last[usable], trouble

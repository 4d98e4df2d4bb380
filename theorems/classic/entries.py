"""The kinds of entry in this part of the catalogue."""

from functools import partial

from lemmata.theorems.claim import ALL_PROBLEMS, Claim

# The efforts keep the whole catalogue within two minutes.
theorem = partial(Claim, expect="checked", effort=0.3)
learning_bound = partial(Claim, over=ALL_PROBLEMS, expect="checked", effort=0.4)
step = partial(Claim, source="A step of the usual proof", expect="checked", effort=0.1)


def recalled(source: str) -> str:
    return f"{source}; recalled, the source was not opened"

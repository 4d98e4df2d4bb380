"""Which facts speak of what a term does. To leave a fact out is always sound, and makes every step faster."""

from collections.abc import Iterable

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.learning.problem import ANY_DRAWN, DRAWN, SIZES
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term

_SIZES = frozenset(SIZES)


def names(parts: Iterable[Term]) -> frozenset[str]:
    """Of the variables and arrays in them, and of what their bars observe."""
    return frozenset().union(*map(_names, parts))


def name_of(leaf: Term) -> str:
    """The hypothesis drawn counts as an array of its own, since few claims look at the others."""
    is_drawn = leaf.data[0] == "hypotheses" and leaf.args[0] in (DRAWN, ANY_DRAWN)
    return "hypothesis" if is_drawn else leaf.data[0]


def is_about(fact: Term, used: frozenset[str]) -> bool:
    """A fact about arrays may bring its sizes with it."""
    return _names(fact) <= (used | _SIZES if fact.height else used)


@cached
def _names(term: Term) -> frozenset[str]:
    is_named = term.op in (*terms.LEAVES, "observed") and not term.data[0].startswith("#")
    return names(term.args) | ({name_of(term)} if is_named else set())

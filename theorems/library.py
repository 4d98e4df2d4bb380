"""Every definition that a formula may use without a `let`: the standard ones, and the papers' under a prefix."""

import math
from collections.abc import Iterator, Mapping
from functools import cache

from lemmata.numerics.core.standard import Library, standard_library
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.parse import parse_definition
from lemmata.numerics.formulas.tree import Name, substitute
from lemmata.theorems.classic import concentration, divergences, pac_bayes
from lemmata.theorems.dis_vs_gen import (
    comp_sum,
    logistic_regression,
    logistic_transform,
    naive_bayes,
    risks,
    theorem_3,
    theorem_3_repaired,
)
from lemmata.theorems.pacman import (
    chernoff_bounds,
    earlier_bounds,
    information_measures,
    little_information,
    losses,
    parametric_classes,
    renyi_bounds,
)
from lemmata.theorems.sections import Function

# The modules whose section defines a function. Every command imports them, so they hold only text.
_TOPICS = (
    *(information_measures, earlier_bounds, losses, renyi_bounds, little_information, chernoff_bounds),
    *(parametric_classes, risks, logistic_transform, theorem_3, theorem_3_repaired, logistic_regression),
    *(naive_bayes, comp_sum, divergences, concentration, pac_bayes),
)

# Bounds on the values of library functions that their formulas do not show at a glance.
IMAGES: dict[str, tuple[float, float]] = {
    **dict.fromkeys(("entropy", "kl", "renyi", "conditional_entropy", "mutual_information"), (0, math.inf)),
    **dict.fromkeys(("sibson_information", "augustin_information", "disgen.logistic_excess"), (0, math.inf)),
    **dict.fromkeys(("tv", "bernoulli"), (0, 1)),
    **dict.fromkeys(("js", "disgen.J"), (0, math.nextafter(math.log(2), 1))),
    "hellinger2": (0, 2),
}


@cache
def library() -> Library:
    return _Library()


class _Library(Mapping[str, Definition]):
    """A paper's function is parsed when it is first looked up, since most claims use none."""

    def __init__(self) -> None:
        self._entries: dict[str, Definition | Function] = dict(standard_library())
        self._entries |= {function.name: function for topic in _TOPICS for function in topic.section.functions}

    def __getitem__(self, name: str) -> Definition:
        entry = self._entries[name]
        if isinstance(entry, Function):
            entry = self._entries[name] = _parsed(entry)
        return entry

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)


def _parsed(function: Function) -> Definition:
    """With its keywords in place of the paper's symbols."""
    written, keywords = parse_definition(function.text), function.keywords
    assert isinstance(written, Definition) and written.parameters
    renamed = {symbol: Name(keyword) for symbol, keyword in keywords.items()}
    return Definition(
        written.name,
        tuple(keywords.get(symbol, symbol) for symbol in written.parameters),
        substitute(written.body, renamed),
        tuple(substitute(requirement, renamed) for requirement in written.requirements),
    )

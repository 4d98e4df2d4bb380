"""Every definition that a formula may use without a `let`: the standard ones, and the papers' under a prefix."""

from functools import cache

from lemmata.numerics.formulas.scope import Library, library_of, standard_library
from lemmata.theorems.classic import definitions as classic
from lemmata.theorems.dis_vs_gen import definitions as dis_vs_gen
from lemmata.theorems.pacman import definitions as pacman


@cache
def library() -> Library:
    return {**standard_library(), **library_of((*pacman.DEFINITIONS, *dis_vs_gen.DEFINITIONS, *classic.DEFINITIONS))}

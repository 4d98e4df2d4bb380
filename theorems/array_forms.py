"""The papers' functions that have array code of their own, in place of a translation of their formulas."""

from lemmata.numerics.batched.chernoff import g
from lemmata.numerics.batched.transform import J

ARRAY_FORMS = {"pacman.g": g, "disgen.J": J}

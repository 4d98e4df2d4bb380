"""Terms about arbitrary functions, and vectors as their arguments and values.

For each size n ≥ 1, fix a measurable one-to-one map of the reals onto the vectors of n reals. A vector is then one real
number, its *code*, so a variable or an argument needs no other sort. Nothing is known of the map but this:

- `vector(b)` is the code of b(1), …, b(n), and is defined if they are;
- `component(z, i, n)` is entry i of the vector that z codes, and is defined for 1 ≤ i ≤ n.

An arbitrary function has some value, `call`, and some `gradient`, at every real number. Only hypotheses say more.
`differentiable` is 1 if a box has an interior, and throughout it `gradient` is the gradient of `call` within the box.
At a size below 1, both it and `vector` are 0.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term

# Neither a claim nor a certificate can have this name, so it captures nothing.
_PLACE = terms.variable("#place", integer=True)


def call(name: str, point: Term) -> Term:
    return terms.opaque("call", [point], (name,))


def gradient(name: str, point: Term) -> Term:
    return terms.opaque("gradient", [point], (name,))


def component(code: Term, index: Term, size: Term) -> Term:
    return terms.opaque("component", [code, index, size])


def forall(x: Term, truth: Term) -> Term:
    return terms.binder("forall", x, terms.LOWEST, terms.HIGHEST, truth)


def sizes_of(code: Term, term: Term) -> list[Term]:
    """Those of the array as which a term reads a code, or none for a number. No rule relies on it."""
    base, sizes = term, list[Term]()
    while base.op == "component":
        base, sizes = base.args[0], [base.args[2], *sizes]
    if base is code:
        return sizes
    return next(filter(None, (sizes_of(code, arg) for arg in term.args if code in arg.free)), [])


class Space(NamedTuple):
    """The numbers, or the vectors of a size. A formula is given the entries that the points have at one place."""

    size: Term | None

    def each(self, formula: Callable[..., Term], *points: Term) -> Term:
        return self._over("vector", formula, points)

    def total(self, formula: Callable[..., Term], *points: Term) -> Term:
        return self._over("total", formula, points)

    def always(self, formula: Callable[..., Term], *points: Term) -> Term:
        return self._over("all", formula, points)

    def _over(self, op: str, formula: Callable[..., Term], points: tuple[Term, ...]) -> Term:
        if self.size is None:
            return formula(*points)
        return terms.binder(op, _PLACE, ONE, self.size, formula(*[component(x, _PLACE, self.size) for x in points]))


class Differentiable(NamedTuple):
    """In the box, x − low has `above` and high − x has `below`, entry by entry. Any sign stands for no end."""

    name: str
    space: Space
    low: Term
    high: Term
    above: Signs
    below: Signs

    @staticmethod
    def of(term: Term) -> Differentiable:
        require(term.op == "differentiable", "that does not say that a function is differentiable")
        (low, high, *size), (name, above, below) = term.args, term.data
        return Differentiable(
            name, Space(size[0] if size else None), low, high, *map(sg.RELATIONS.index, (above, below))
        )

    @property
    def term(self) -> Term:
        data = self.name, sg.RELATIONS[self.above], sg.RELATIONS[self.below]
        return terms.opaque("differentiable", [self.low, self.high, *filter(None, [self.space.size])], data)

    def holding(self, point: Term) -> list[Term]:
        """The truths that a point lies in the box."""
        return [
            self.space.always(lambda x: values.test(x - self.low, self.above), point),
            self.space.always(lambda x: values.test(self.high - x, self.below), point),
        ]

"""The outcomes of one learning problem, with the values of the random variables that stand for it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import product

from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.laws import FiniteSpace, Law
from lemmata.checks.kernel.learning import problem
from lemmata.checks.kernel.learning.draws import Draws
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.kernel.values import Value

Cell = tuple[Term, Term]
_MOST_OUTCOMES = 1_000


def law_of(
    draws: Draws, fixed: Callable[[Term], Term], learner: Callable[[Sequence[Cell]], Sequence[Term]] | None = None
) -> Law:
    """`fixed` gives values to the sizes and arrays. `learner` gives the posterior, which is otherwise uniform."""
    places, indices, inputs, labels = [_range(fixed(size)) for size in problem.SIZES.values()]
    cells = [cell for cell in product(inputs, labels) if fixed(problem.joint(*cell)) is not ZERO]
    require(len(cells) ** len(places) * len(indices) <= _MOST_OUTCOMES, "a problem has too many outcomes")
    law: list[tuple[Term, dict[Term, Term]]] = []
    for number, sequence in enumerate(product(cells, repeat=len(places)), start=1):
        chance = terms.multiplied(fixed(problem.joint(*cell)) for cell in sequence) / len(indices)
        densities = [p * len(indices) for p in learner(sequence)] if learner else [terms.ONE] * len(indices)
        for j, density in zip(indices, densities, strict=True):
            at = {problem.SAMPLE: terms.number(number), problem.DRAWN: j, problem.DENSITY: density}
            for (part, name), (place, (x, y)) in product(draws.columns.items(), zip(places, sequence)):
                at[terms.entry(name, [place])] = fixed(
                    terms.substitute(part, {problem.X: x, problem.Y: y, problem.DRAWN: j})
                )
            law.append((chance, at))
    for term, greatest in draws.maxima.items():
        space = FiniteSpace(law, fixed)
        for start in range(0, len(law), len(indices)):
            alike = range(start, start + len(indices))
            top = reduce(lambda a, b: values.extreme("max", a, b), [Value(space.value(term, k)) for k in alike])
            for k in alike:
                law[k][1][greatest] = top.finite
    return law


def _range(size: Term) -> list[Term]:
    is_small = size.op == "number" and terms.is_integral(size) and 0 < size.data[0] < terms.LONGEST_UNROLLED
    require(is_small, "a point needs the sizes of its problem as small numbers")
    return [terms.number(place + 1) for place in range(int(size.data[0].p))]

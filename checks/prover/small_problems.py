"""A few learning problems, as values for the kernel's variables, in which a claim's hypotheses may be met."""

from collections.abc import Iterator

from flint import fmpq

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.learning import problem
from lemmata.checks.kernel.terms import ONE, Term

# One draw and one input: the law of the label, and each hypothesis, in quarters.
_PROBLEMS = (
    ((4,), [(4,)]),
    ((2, 2), [(3, 1)]),
    ((4, 0), [(3, 1)]),
    ((1, 3), [(3, 1)]),
    ((4, 0), [(1, 3)]),
    ((3, 1), [(3, 1), (1, 3)]),
)


def small_problems() -> Iterator[dict[Term, Term]]:
    for law, hypotheses in _PROBLEMS:
        point = dict.fromkeys((problem.N, problem.INPUTS, problem.ANY_DRAWN), ONE)
        point |= {problem.SIZE: terms.number(len(hypotheses)), problem.LABELS: terms.number(len(law))}
        for y, quarters in enumerate(law, start=1):
            point[problem.joint(ONE, terms.number(y))] = terms.number(fmpq(quarters, 4))
            for j, row in enumerate(hypotheses, start=1):
                point[problem.hypotheses(terms.number(j), ONE, terms.number(y))] = terms.number(fmpq(row[y - 1], 4))
        yield point

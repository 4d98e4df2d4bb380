"""A learning problem in the kernel's terms, and what holds in every one.

An outcome is a sequence S of positive probability and a hypothesis h. S has its own law, and h is uniform and
independent of it. The learner is the density L = size·p(h|S), so a mean over what it draws is a mean with the weight L.
"""

from __future__ import annotations

from lemmata.checks.kernel import outcomes, terms, values
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import test
from lemmata.numerics.core.builtins import PROBLEM_SIZES

SIZES = {name: terms.variable(name, integer=True) for name in PROBLEM_SIZES}
N, SIZE, INPUTS, LABELS = SIZES.values()

# The place of S in a list of the sequences, the index of h, and the learner's density.
SAMPLE, DRAWN = [terms.variable(terms.RANDOM + name, integer=True) for name in ("sample", "drawn")]
DENSITY = terms.variable(terms.RANDOM + "L")
GIVEN_SAMPLE, GIVEN_DRAWN = [outcomes.bar([outcomes.observed(x)]) for x in (SAMPLE, DRAWN)]
# Some learner draws any hypothesis, so a claim that never looks at the sample is one about every index.
ANY_DRAWN = terms.variable("drawn", integer=True)
# size·p(h). It is positive wherever the density is.
MARGINAL = outcomes.mean(DENSITY, GIVEN_DRAWN)
IS_POSSIBLE = test(DENSITY, sg.POSITIVE)

# A hypothesis, a cell and a draw. No user can type these names.
J, X, Y, DRAW = [terms.variable(f"%{name}", integer=True) for name in ("j", "x", "y", "draw")]


def joint(x: Term, y: Term) -> Term:
    return terms.entry("joint", (x, y))


def hypotheses(j: Term, x: Term, y: Term) -> Term:
    return terms.entry("hypotheses", (j, x, y))


def over(op: str, index: Term, size: Term, body: Term) -> Term:
    return terms.binder(op, index, ONE, size, body)


def in_every_cell(term: Term, signs: Signs) -> Term:
    return over("all", X, INPUTS, over("all", Y, LABELS, test(term, signs)))


def in_range(index: Term, size: Term) -> Term:
    return values.both(test(index - 1, sg.NONNEGATIVE), test(size - index, sg.NONNEGATIVE))


def definition() -> list[Term]:
    """What makes the sizes and the arrays a problem."""
    return [
        *[test(size - 1, sg.NONNEGATIVE) for size in SIZES.values()],
        in_every_cell(joint(X, Y), sg.NONNEGATIVE),
        test(_over_cells(joint(X, Y)) - 1, sg.NULL),
        *[over("all", J, SIZE, truth) for truth in _is_hypothesis(J)],
    ]


def about_the_hypothesis(drawn: Term) -> list[Term]:
    accuracy = _over_cells(joint(X, Y) * hypotheses(drawn, X, Y))
    return [in_range(drawn, SIZE), *_is_hypothesis(drawn), test(accuracy, sg.POSITIVE)]


def _is_hypothesis(j: Term) -> list[Term]:
    entry = hypotheses(j, X, Y)
    rows_sum_to_one = over("all", X, INPUTS, test(over("total", Y, LABELS, entry) - 1, sg.NULL))
    return [in_every_cell(entry, sg.POSITIVE), in_every_cell(entry - 1, sg.NONPOSITIVE), rows_sum_to_one]


def _over_cells(term: Term) -> Term:
    return over("total", X, INPUTS, over("total", Y, LABELS, term))


def about_the_learner() -> list[Term]:
    """The posterior is a law on the hypotheses, and so is its mean."""
    return [
        terms.over_outcomes("independent", [outcomes.NOTHING, GIVEN_SAMPLE, GIVEN_DRAWN]),
        test(DENSITY, sg.NONNEGATIVE),
        test(SIZE - DENSITY, sg.NONNEGATIVE),
        *has_unit_mean(DENSITY, ONE),
        test(outcomes.mean(MARGINAL) - 1, sg.NULL),
    ]


def has_unit_mean(body: Term, weight: Term) -> list[Term]:
    """Where weight·body is size·p(h), for a law p on the hypotheses that may depend on S."""
    return [test(weight * outcomes.mean(body, known) - 1, sg.NULL) for known in (GIVEN_SAMPLE, outcomes.NOTHING)]

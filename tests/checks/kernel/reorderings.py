"""Random instances and misuses of the rules that reorder a sum, for test_rules.py."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context

from .oracle import N, goal_of, term_of

_CELLS = ("a[j]*a[k]", "j - 2*k", "a[j + k]", "x*j*k^2", "1/j")
# The ranges of j and k, and then those of k and j. Only the first three have the same pairs.
_REGIONS = (
    ("1..n", "0..n", "0..n", "1..n"),
    ("1..n", "1..j", "1..n", "k..n"),
    ("1..n", "j + 1..n", "2..n", "1..k - 1"),
    ("1..n", "0..n", "1..n", "0..n"),
    ("1..n", "1..j", "1..n", "1..k"),
    ("1..n", "1..j", "1..n", "1..n"),
    ("1..n", "1..n", "1..n", "k..n"),
)


def _both_orders(cell, other_cell, rows, row, columns, column):
    return {
        "total": term_of(f"sum(sum({cell} for k in {row}) for j in {rows})"),
        "other": term_of(f"sum(sum({other_cell} for j in {column}) for k in {columns})"),
    }


def _about(rng, term):
    return Goal(context([(N - rng.randint(-1, 2), sg.NONNEGATIVE)]), term, rng.choice((sg.NULL, sg.NONNEGATIVE)))


def _single(rng):
    return term_of(f"sum({rng.choice(('a[j]', 'j^2', 'x - j', '1/j'))} for j in {rng.choice(('1..n', '0..n + 1'))})")


def _swap(rng):
    cell = rng.choice(_CELLS)
    sums = _both_orders(cell, cell if rng.random() < 0.8 else rng.choice(_CELLS), *rng.choice(_REGIONS))
    return _about(rng, sums["total"] - sums["other"]), sums


def _shift(rng):
    total, by = _single(rng), term_of(rng.choice(("1", "-2", "n", "n + 1", "x")))
    return _about(rng, total - _single(rng)), {"total": total, "by": by, "backwards": rng.random() < 0.5}


def _cut(rng):
    total, after = _single(rng), term_of(rng.choice(("-2", "0", "1", "2", "n", "n + 2", "x")))
    return _about(rng, total - _single(rng)), {"total": total, "after": after}


def _equated(sums):
    return Goal(context(), sums["total"] - sums["other"], sg.NULL), sums


INSTANCES = {"swap": _swap, "shift": _shift, "cut": _cut}
_SUM = term_of("sum(j for j in 1..n)")
MISUSES = [
    *[("swap", *_equated(_both_orders("j - 2*k", "j - 2*k", *region))) for region in _REGIONS[3:]],
    ("swap", *_equated(_both_orders("j - 2*k", "k - 2*j", *_REGIONS[1]))),
    (
        "shift",
        Goal(context(), _SUM - term_of("sum(j for j in 2..n + 1)"), sg.NULL),
        {"total": _SUM, "by": terms.ONE, "backwards": False},
    ),
    (
        "cut",
        goal_of("sum(j for j in 1..n) == 3 + sum(j for j in 3..n)", "n >= 0"),
        {"total": _SUM, "after": terms.number(2)},
    ),
]

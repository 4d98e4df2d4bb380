"""Random instances and misuses of the rules about roots and finite ranges, for test_rules.py."""

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context

from .oracle import X, goal_of, term_of

_EQUATIONS = ("x - {c}", "{c} - x", "x^2 - {c}^2", "x*(x - {c})", "x - y", "x*y", "1/x - {c}", "x^3 - x", "x^2 + 1")
_IN_N = (
    *(
        "sum(i for i in 1..n) - {c}*n",
        "sum(1/i for i in 1..n) - {c}",
        "{c} - sum(exp(-i) for i in 0..n)",
        "n^2 - {c}*n",
    ),
    *("sum(binomial(n, i) for i in 0..n) - 2^n", "sum((-1)^i*i for i in 0..n) + {c}", "floor(n/2) - {c}", "n - x"),
    *("argmax(i*(n - i) for i in 0..n) - {c}", "all(i^2 <= n + {c} for i in 1..n)", "abs(n - 2) - sqrt(n)", "a[n]"),
    *(
        "sum(sum(cases(j < i, j, -{c}) for j in 1..n) for i in 1..n)",
        "(n/2)^n - {c}",
        "sum(i^(n - i) for i in 0..n) - 3",
    ),
)


def _one_of(rng, *texts):
    return term_of(rng.choice(texts).format(c=rng.choice(("0", "1", "(-1)", "(1/2)", "2"))))


def _binder(op, low, high, body):
    return terms.binder(op, X, *[term_of(own) if isinstance(own, str) else own for own in (low, high, body)])


def _equation(rng, op):
    return _binder(op, rng.choice(("0", "-1", "-inf")), rng.choice(("1", "3", "inf")), _one_of(rng, *_EQUATIONS))


def _crossing(rng):
    truth = _equation(rng, "solvable")
    below, above = rng.sample([*truth.args[:2], _one_of(rng, "{c}", "y")], 2)
    vanishing = rng.choice(([], [], [], ["low"], ["high"]))
    arguments = {"below": below, "above": above, "rising": rng.random() < 0.5, "vanishing": vanishing}
    return Goal(context(), truth, sg.POSITIVE), arguments


def _solution(rng):
    root = _equation(rng, "root")
    term = rng.choice((terms.body_at(root, root), root, root - _one_of(rng, "{c}")))
    return Goal(context(), term, rng.choice((sg.NULL, sg.POSITIVE, sg.NONNEGATIVE))), {"root": root}


def _calculate(rng):
    given = [f"n >= {rng.randint(0, 2)}", f"n <= {rng.randint(2, 4)}", rng.choice(("n != 2", "x > 0", "n^2 != x"))]
    target = goal_of("n > 0", *given)._replace(term=_one_of(rng, *_IN_N), signs=rng.choice((sg.POSITIVE, *range(1, 7))))
    return target, {"bits": rng.choice((1, 64))}


def _one_solution(low, high, body, below, above, *vanishing):
    arguments = {"below": term_of(below), "above": term_of(above), "rising": True, "vanishing": vanishing}
    return "crossing", Goal(context(), _binder("solvable", low, high, body), sg.POSITIVE), arguments


INSTANCES = {"crossing": _crossing, "solution": _solution, "calculate": _calculate}
_NO_ROOT = _binder("root", "1", "2", "x")
MISUSES = [
    _one_solution("-inf", "inf", "x^3 - x", "-inf", "inf"),
    _one_solution("0", "1", "x", "0", "1"),
    _one_solution("0", "1", "x", "-1", "1"),
    _one_solution("0", "1", "x", "0", "1", "low"),
    _one_solution("-1", "1", "x/sqrt(x^2)", "-1", "1"),
    ("solution", Goal(context(), _NO_ROOT - 1, sg.POSITIVE), {"root": _NO_ROOT}),
    ("calculate", goal_of("sum(i for i in 1..n) < 10", "n >= 1", "n <= 4"), {"bits": 64}),
    ("calculate", goal_of("sum(1/i for i in 1..n) != 11/6", "n >= 1", "n <= 4"), {"bits": 1}),
    ("calculate", goal_of("n < 3", "n >= 1", "n <= 4", "n != x"), {"bits": 64}),
    ("calculate", goal_of("x*(x - 1) >= 0", "x >= 0", "x <= 1"), {"bits": 64}),
    ("calculate", goal_of("n/(n - 2)^2 > 0", "n >= 1", "n <= 4"), {"bits": 64}),
]

"""A recurrence learns its shape, and whether it is random, on trial. Products and functions must not mislead it."""

import pytest

from lemmata import Claim
from lemmata.numerics.formulas.parse import parse_formula

RANGES = ["x in reals^d", "A in reals^(d, d)", "f: reals -> reals", "g: reals^d -> reals", "random Z in [0, 1]^d"]
STEPS = ["w[0] = x", "w[t + 1] = w[t] - x"]


def entry_of(start, line):
    statement = Claim("x <= x", RANGES, let=[*STEPS, f"s[0] = {start}", f"s[t + 1] = {line}"]).meaning
    return statement.read(parse_formula("s[2]"))


@pytest.mark.parametrize(
    ("start", "line", "rank"),
    [
        ("0", "s[t] + dot(x, w[t])", 0),
        ("0", "s[t] + x @ A @ w[t]", 0),
        ("0", "s[t] + g(w[t])", 0),
        ("0", "s[t] + f(w[t])", 1),
        ("x", "A @ s[t]", 1),
        ("0", "A @ s[t] + x", 1),
        ("A", "A @ s[t]", 2),
    ],
)
def test_an_entry_has_the_axes_of_its_line(start, line, rank):
    assert len(entry_of(start, line).shape) == rank


@pytest.mark.parametrize("line", ["f(Z)", "grad(f, Z)", "g(Z)*x", "dot(s[t], Z)*x", "f(s[t] + Z)"])
def test_a_line_that_reads_a_random_vector_is_random(line):
    assert entry_of("x", line).is_random
    assert not entry_of("x", line.replace("Z", "x")).is_random

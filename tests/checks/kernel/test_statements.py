"""Claims that are false, undefined or vacuous in ways that only the reading of a claim can notice."""

import pytest

from lemmata import Claim

from .searching import certificate_of

CONSTANT = "w[t+1] = w[t]"


def test_a_circular_line_is_not_assumed():
    assert not certificate_of(Claim("w[1] == 5", let=["w[1] = len([1 for j in 1..floor(w[1])]) + 1", CONSTANT]))
    assert certificate_of(Claim("w[1] == 5", let=["w[1] = len([1 for j in 1..4]) + 1", CONSTANT]))


def test_a_point_cannot_choose_the_entries_of_a_recurrence():
    assert not certificate_of(Claim("1 == 5", given="w[1] > 5", let=["w[1] = 1", CONSTANT]))
    assert certificate_of(Claim("w[1] > 4", given="w[1] > 5", let=["w[1] = 6", CONSTANT]))


def test_a_recurrence_named_size_is_not_the_size_of_a_simplex():
    assert not certificate_of(Claim("size[0] == size[0]", "p in simplex", let=["size[0] = 1/0", "size[t+1] = size[t]"]))


def test_a_length_needs_the_condition_that_chose_it():
    holds = "len(cases(x/x > 0, [1, 2], [1, 2, 3])) == 2"
    assert not certificate_of(Claim(holds, "x in reals"))
    assert certificate_of(Claim(holds, "x > 0"))


def test_a_closed_end_that_is_infinite_somewhere_lets_a_variable_be_infinite():
    assert not certificate_of(Claim("a < inf", ["p in simplex(2)", "a in [0, -log(p[1])]"]))
    assert certificate_of(Claim("a < inf", ["p in simplex(2)", "a in [0, -log(p[1]))"]))
    assert certificate_of(Claim("a < inf", ["p in open simplex(2)", "a in [0, -log(p[1])]"]))


ROWS = ["l in [0, 1]^(T, K)"]


@pytest.mark.parametrize(
    ("holds", "sound", "unsound"),
    [
        # It looks ahead in an entry that it does not read.
        ("x[2, 1] == 1", ["x[t+1] = [x[t], x[t]][1]"], ["x[t+1] = [x[t], x[t+1]][1]"]),
        ("x[2, 1] == 1", ["y[t] = x[t]", "x[t+1] = y[t]"], ["y[t] = x[t]", "x[t+1] = y[t+1] + 1"]),
        ("x[2, 1] == 1", ["y[t] = x[t]", "x[t+1] = y[t]"], ["y[t] = x[t+1]", "x[t+1] = y[t-1]"]),
        ("x[2, 1] == 1", ["x[t+1] = x[t]*x[t, 1]"], ["x[t+1] = x[t]*x[t, 3]/x[t, 3]"]),
    ],
)
def test_a_line_of_vectors_uses_only_earlier_entries_that_exist(holds, sound, unsound):
    assert certificate_of(Claim(holds, let=["x[1] = [1, 2]", *sound]))
    assert not certificate_of(Claim(holds, let=["x[1] = [1, 2]", *unsound]))


@pytest.mark.parametrize(
    ("entry", "is_defined"), [("w[T + 1, K]", True), ("w[T + 2, K]", False), ("w[2, K + 1]", False)]
)
def test_an_entry_with_two_subscripts_needs_what_its_lines_read(entry, is_defined):
    claim = Claim(f"{entry} == {entry}", ROWS, let=["w[1, i] = 1", "w[t+1, i] = w[t, i]*l[t, i]"])
    assert bool(certificate_of(claim)) == is_defined


@pytest.mark.parametrize("holds", ["sum(r) >= 0", "len(r[floor(n/n)]) == 1"])
def test_a_definition_that_is_written_out_has_one_shape(holds):
    ranges = ["l in [0, 1]^3", "n in 0..2"]
    assert not certificate_of(Claim(holds, ranges, let=["r[t] = [l[t] for j in 1..t]"]))
    assert certificate_of(Claim(holds, ranges, let=["r[t] = [l[t] for j in t..t]"]))

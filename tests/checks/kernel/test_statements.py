"""Claims that are false, undefined or vacuous in ways that only the reading of a claim can notice."""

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

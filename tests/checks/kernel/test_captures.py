"""Values that must not get inside a mean, null sets that must not add up, and laws that must not hide anything."""

import pytest
from flint import fmpq

from lemmata import Claim
from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.assignments import Assignment
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.learning.obligations import obligations_of
from lemmata.checks.kernel.outcomes import NOTHING, mean
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ONE, ZERO, number

from .searching import certificate_of

X, Y, T = [terms.variable(name) for name in ("~X", "~Y", "t")]
A, B, INDEX = [terms.variable(name, integer=True) for name in "abi"]
RANGES = ("random X in [0, 1]^n", "random M in [0, 1]^(n, n)", "random J in 1..n", "k in 1..n")


@pytest.mark.parametrize(
    "holds",
    [
        "E(X)[{j}] == E(X[{j}])",
        "E(M)[1, {j}] == E(M[1, {j}])",
        "(2*E(X | M))[{j}] == 2*E(X[{j}] | M)",
        "[E(X[i]) for i in 1..n][{j}] == E(X[{j}])",
    ],
)
def test_an_array_of_means_takes_only_a_fixed_subscript_inside(holds):
    assert certificate_of(Claim(holds.format(j="k"), RANGES))
    assert not any(certificate_of(Claim(holds.format(j=j), RANGES)) for j in ("J", "argmax(X)"))


@pytest.mark.parametrize("inner", ["test_mean", "train_mean"])
def test_a_mean_inside_a_table_does_not_take_over_its_cell(inner):
    table = "[[{} for y in 1..labels] for x in 1..inputs]"
    let = ["Y = " + table.format("y"), "Z = " + table.format(f"{inner}(0*joint + y)")]
    assert not certificate_of(Claim(f"train_mean(Z^2) == {inner}(Y)^2", let=let, over="learning problems"))


def _names_both(meaning, first, second):
    """Whether m[i] for the meaning turns the equality of two of its instances into m[first] = m[second]."""
    at_first, at_second = [terms.substitute(meaning, {INDEX: own}) for own in (first, second)]
    target = Goal(context([(A - B, sg.NULL)]), at_first - at_second, sg.NULL)
    try:
        (named,), _ = premises(Step(target, "name", {"meanings": {terms.entry("m", [INDEX]): meaning}}))
    except Rejected:
        return False
    return named.term is terms.entry("m", [first]) - terms.entry("m", [second])


def test_a_family_of_means_has_no_member_where_it_is_undefined():
    row = terms.entry("~R", [INDEX])
    assert _names_both(mean(terms.log(row) / (INDEX + T) ** 2 + INDEX), A, A * 2 - B)
    # At a = b these would be E(R[a]) and E(R[a] + X/2).
    assert not _names_both(mean(row + X * (INDEX - A) / (INDEX - B)), A, A * 2 - B)


def test_an_infimum_is_not_defined_by_one_null_set_for_each_point():
    # X has no atoms, so for each t it almost surely differs from t. Yet t = X is in the interval.
    bars = [outcomes.bar([outcomes.observed(leaf)]) for leaf in (X, Y)]
    alike, tie = terms.over_outcomes("iid", [NOTHING, *bars]), mean(terms.cases(X - Y, sg.NULL, ONE, ZERO))
    where = context([(alike, sg.POSITIVE), (tie, sg.NULL)])
    infimum = terms.binder("infimum", T, terms.LOWEST, terms.HIGHEST, (T - X) ** -2)
    cited = terms.binder("infimum", T, terms.LOWEST, terms.HIGHEST, (T - terms.variable("x")) ** -2)
    for conditions in (defined(where, infimum), Assignment({terms.variable("x"): X}).defined_in(where, [cited])):
        assert conditions and not any(condition.uses_law for condition in conditions)


@pytest.mark.parametrize("hidden", [(1, 2), (fmpq(3, 2), 1)], ids=str)
def test_a_law_has_no_entries_outside_its_arrays(hidden):
    given = ("E(Y | X[1]) == Y", "Var(X[1, 1]) == 0", "Var(Y) > 0")
    read = obligations_of(Claim("0 > 1", ("random X in reals^(2, 1)", "random Y in reals"), given=given).meaning)
    leaf = terms.entry("~X", map(number, hidden))
    law = [(ONE / 2, {Y: own, leaf: own}) for own in (ZERO, ONE)]
    with pytest.raises(Rejected, match="outside"):
        read.inhabited({}, law)


@pytest.mark.parametrize("data", [("~X", "entry", 0), ("~X", "real", -1), ("~X", "integer", 1)], ids=str)
def test_only_an_array_has_rows(data):
    with pytest.raises(Rejected):
        terms.over_outcomes("observed", [ONE, ONE] * (data[2] > 0), data)

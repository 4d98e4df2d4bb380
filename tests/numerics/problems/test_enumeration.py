import json
import math
from decimal import Decimal
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st

from lemmata import InputError, Problem, evaluate
from lemmata.numerics.evaluation import evaluate as evaluation
from lemmata.numerics.problems import counts
from lemmata.numerics.problems.float_balls import FloatBalls

FOLDER = Path(__file__).parents[2] / "cases" / "problems"
EXPECTED = {path.name.split(".")[0]: json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.expected.json"))}
COIN = {
    "joint": [["1/2", "1/2"]],
    "hypotheses": [[["3/4", "1/4"]], [["1/4", "3/4"]]],
    "n": 2,
    "learner": {"kind": "erm"},
}


@pytest.mark.parametrize(("name", "formula"), [(name, f) for name, case in EXPECTED.items() for f in case["values"]])
def test_reference_values_to_all_their_digits(name, formula):
    expected = EXPECTED[name]["values"][formula]
    digits = len(Decimal(expected).as_tuple().digits) if "." in expected else 10
    found = evaluate(formula, at=EXPECTED[name]["at"], problem=FOLDER / f"{name}.json", digits=digits)
    assert (found.value if "." in expected else found.exact) == expected


@pytest.mark.parametrize("digits", [12, 30])
@pytest.mark.parametrize("name", EXPECTED)
def test_chunks_give_the_same_digits(name, digits, monkeypatch):
    formulas = ["mean(gap)", "info", "sibson(2)", "prob(gap > log(4*size)/n)", "prob(gap == log(4*size)/n)"]
    formulas += ["prob(gap > 0)", "mean(kl(sample_given_h, tilted))", "mean(abs(error - train_error)*drawn)"]
    whole = [evaluate(formula, problem=FOLDER / f"{name}.json", digits=digits).value for formula in formulas]
    monkeypatch.setattr(evaluation, "_SMALL_PAIRS", 0)
    monkeypatch.setattr(evaluation, "WholeProblem", None)
    assert [evaluate(formula, problem=FOLDER / f"{name}.json", digits=digits).value for formula in formulas] == whole


def test_against_a_loop_over_sequences():
    joint, table = [Fraction(1, 6), Fraction(0), Fraction(1, 3), Fraction(1, 2)], [Fraction(k, 5) for k in (1, 4, 3, 2)]

    def learner(matrix):
        first = Fraction(int(matrix[1, 0]) + 1, 5)
        return [first, 1 - first]

    problem = Problem([joint[:2], joint[2:]], [[table[:2], table[2:]], [["1/2", "1/2"]] * 2], 3, learner)
    sequences = list(product(range(4), repeat=3))
    chances = [math.prod(joint[cell] for cell in sequence) for sequence in sequences]
    drawn = [chance * Fraction(sequence.count(2) + 1, 5) for sequence, chance in zip(sequences, chances)]
    given_first = [weight / sum(drawn) for weight in drawn]
    assert evaluate("marginal[1]", problem=problem).exact == str(sum(drawn))
    assert evaluate("by_hypothesis(sum(sample_given_h^2))[1]", problem=problem).exact == str(
        sum(p * p for p in given_first)
    )
    assert evaluate("max(sample_law)", problem=problem).exact == str(max(chances))
    assert Problem.from_dict(problem.to_dict()).to_dict() == problem.to_dict()


def test_likelihoods_that_floats_cannot_tell_apart():
    nearly = Fraction(1, 2) + Fraction(1, 10**30)
    problem = Problem([["1/2", "1/2"]], [[["1/2", "1/2"]], [[nearly, 1 - nearly]]], 2)
    assert evaluate("prob(drawn == 2)", problem=problem).exact == "1/4"


def test_a_large_problem_reports_progress_and_keeps_tiny_probabilities():
    reports = []
    problem = Problem([["1/4"] * 2] * 2, [[["1/2", "1/2"]] * 2], 120)
    found = evaluate(
        "prob(counts[1, 1] == n)", problem=problem, digits=12, progress=lambda *report: reports.append(report)
    )
    assert found.value == evaluate("4^-120", digits=12).value
    assert len(reports) > 1 and reports[-1] == (math.comb(123, 3), math.comb(123, 3))
    below_floats = Problem([["1/2", "1/2"]], [[["1/2", "1/2"]]], 30_000)
    assert (
        evaluate("prob(counts[1, 1] == n)", problem=below_floats, digits=5).value
        == evaluate("2^-30000", digits=5).value
    )


@given(st.integers(1, 7), st.integers(1, 5), st.integers(1, 40))
def test_every_count_matrix_comes_once(n, cells, rows):
    found = sorted(tuple(row) for chunk in counts.in_chunks(n, cells, rows) for row in chunk.tolist())
    assert found == [row for row in product(range(n + 1), repeat=cells) if sum(row) == n]


BALLS = st.tuples(st.floats(-1e150, 1e150), st.floats(0, 1e-3), st.sampled_from([-1, 1]))


@given(BALLS, BALLS)
def test_float_balls_contain_the_true_value(first, second):
    a, b = (FloatBalls(np.array([mid]), np.array([abs(mid) * spread])) for mid, spread, _ in (first, second))
    with ctx.workprec(5_000), np.errstate(all="ignore"):
        x, y = (arb(one.mid[0]) + side * arb(one.rad[0]) for one, side in ((a, first[2]), (b, second[2])))
        for found, true in ((a + b, x + y), (a * b, x * y), (a.reciprocal(), 1 / x)):
            assert not found.finite[0] or abs(true - arb(found.mid[0])) <= arb(found.rad[0])


def test_exp_and_log_of_float_balls():
    rng = np.random.default_rng(0)
    mid = np.concatenate([rng.uniform(-800, 720, 2_000), rng.normal(size=2_000), 10.0 ** rng.uniform(-320, 308, 2_000)])
    x = FloatBalls(mid, np.abs(mid) * rng.choice([0, 1e-15, 1e-4], size=len(mid)))
    with ctx.workprec(200), np.errstate(all="ignore"):
        for found, function in ((x.exp(), arb.exp), (x.log(), arb.log)):
            assert (found.rad < 1e-12 * np.abs(found.mid)).sum() > 2_000
            for row in np.flatnonzero(found.finite):
                ends = [function(arb(mid[row]) + side * arb(x.rad[row])) for side in (-1, 1)]
                assert all(abs(end - arb(found.mid[row])) <= arb(found.rad[row]) for end in ends)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"joint": [["1/2", "1/3"]]}, "joint sum to 5/6"),
        ({"joint": [["3/2", "-1/2"]]}, "negative"),
        ({"joint": [["1/2", "half"]]}, r"joint\[0\]\[1\] is 'half'"),
        ({"hypotheses": [[["0.33", "0.66"]]]}, r"hypotheses\[0\]\[0\] sum to 99/100"),
        ({"hypotheses": [[["1", "0"]]]}, "has a zero"),
        ({"hypotheses": [[["1/3", "1/3", "1/3"]]]}, "is 1×3, but joint is 1×2"),
        ({"n": 0}, "at least 1"),
        ({"learner": {"kind": "gibs"}}, "did you mean 'gibbs'"),
        ({"learner": {"kind": "gibbs"}}, "lacks the key 'gamma'"),
        ({"learner": {"kind": "table", "rows": [{"counts": [[2, 0]], "posterior": [1, 0]}]}}, r"no row.*\[\[1, 1\]\]"),
        ({"hypothesis": []}, "did you mean 'hypotheses'"),
        ({"version": 2}, "version 2"),
        ({"joint": [["1/4"] * 2] * 2, "hypotheses": [[["1/2"] * 2] * 2], "n": 5_000}, "too large.*limit is 50,000,000"),
    ],
)
def test_bad_problems_name_the_file_and_the_cause(change, message, tmp_path):
    path = tmp_path / "problem.json"
    path.write_text(json.dumps(COIN | change))
    with pytest.raises(InputError, match=f"problem.json: .*{message}"):
        Problem.load(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_another_editor(encoding, tmp_path):
    path = tmp_path / "problem.json"
    path.write_bytes(json.dumps(COIN | {"joint": [[0.1, 0.9]]}, indent=1).replace("\n", "\r\n").encode(encoding))
    assert Problem.load(path).to_dict()["joint"] == [["1/10", "9/10"]]


def test_a_filter_that_depends_on_the_sample():
    tied = "mean(argmax(log(counts[1, i]) for i in 1..2 if i == 2 or counts[1, 1] == 1))"
    assert evaluate(tied, problem=COIN).exact == "3/2"
    with pytest.raises(InputError, match="no terms"):
        evaluate("mean(max(i for i in 1..2 if counts[1, i] > 1))", problem=COIN)


def test_one_cell_in_chunks(monkeypatch):
    monkeypatch.setattr(evaluation, "_SMALL_PAIRS", 0)
    assert float(evaluate("mean(train_ce)", problem=COIN | {"joint": [[1, 0]]})) == pytest.approx(math.log(4 / 3))


def test_a_random_quantity_needs_a_mean():
    with pytest.raises(InputError, match="inside mean"):
        evaluate("gap", problem=COIN)


def test_a_formula_that_needs_every_sample_at_once_is_refused():
    with pytest.raises(InputError, match="limit is 500,000"):
        evaluate("infimum(mean(exp(t*gap)), t, 0, 1)", problem=COIN | {"n": 400_000})

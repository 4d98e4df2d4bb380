import json
import math
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import Phase, find, given, settings

from lemmata import InputError, Problem, assert_learner_matches, export_vectors, strategies
from lemmata.checks.cli import run

JOINT = [["3/10", "1/5"], ["1/5", "3/10"]]
TABLES = np.array([[[0.25, 0.75], [0.75, 0.25]], [[0.75, 0.25], [0.25, 0.75]], [[0.5, 0.5], [0.5, 0.5]]])
ERM, GIBBS = (Problem(JOINT, TABLES[:size], 4, kind) for size, kind in ((2, "erm"), (3, {"kind": "gibbs", "gamma": 2})))
DRAWS = 4_000


def likelihoods(counts, size):
    return (TABLES[:size] ** counts).prod(axis=(1, 2))


def erm(counts, rng):
    scores = likelihoods(counts, 2)
    best = np.flatnonzero(scores == scores.max())
    return best[int(rng.random() * len(best))]


def gibbs(gamma):
    return lambda counts: likelihoods(counts, 3) ** gamma / (likelihoods(counts, 3) ** gamma).sum()


def test_vectors_are_right_and_catch_a_naive_function(tmp_path):
    assert run(["vectors", "log(1 + x)", "--for", "x > -1", "-o", str(tmp_path / "v.json"), "--count", "80"]) == 0
    document = json.loads((tmp_path / "v.json").read_text())
    assert (document["version"], len(document["vectors"])) == (1, 80)
    assert document == export_vectors("log(1 + x)", "x > -1", count=80)

    def passes(function):
        return all(float(v["least"]) <= function(v["inputs"]["x"]) <= float(v["most"]) for v in document["vectors"])

    assert passes(math.log1p) and not passes(lambda x: math.log(1 + x))
    with mpmath.workdps(60):
        for vector in document["vectors"]:
            true = mpmath.log1p(vector["inputs"]["x"])
            assert abs(mpmath.mpf(vector["true"]) - true) <= abs(true) * 1e-24
            assert float(vector["nearest"]) == float(mpmath.nstr(true, 60))


def test_vectors_have_arrays_indices_from_zero_and_exact_sums():
    document = export_vectors("p/p[y]", ["p in open simplex(K)", "y in 1..K"], dtype="float32", count=20)
    assert document["indices"] == ["y"]
    for vector in document["vectors"]:
        p, y = np.float32(vector["inputs"]["p"]), vector["inputs"]["y"]
        assert sum(map(Fraction, p.tolist())) == 1 and list(map(float, vector["nearest"])) == (p / p[y]).tolist()
    with pytest.raises(InputError, match="limit"):
        export_vectors("x", "x > 0", count=10**6)


def test_right_learners_pass():
    result = assert_learner_matches(erm, ERM, draws=DRAWS)
    assert result.verdict == "reproduced" and "false-alarm rate of 1e-06" in result.reason
    assert assert_learner_matches(gibbs(2), GIBBS, draws=DRAWS).verdict == "reproduced"


@pytest.mark.parametrize(
    ("learner", "problem", "message"),
    [
        (lambda counts: likelihoods(counts, 2).argmax(), ERM, "not-reproduced.*exact law gives 0.5"),
        (lambda counts: likelihoods(counts, 2).argmin(), ERM, "refuted.*allows only"),
        (gibbs(1.5), GIBBS, "not-reproduced"),
        (lambda counts: 2, ERM, "numbered from 0 to 1"),
        (lambda counts: 1 // 0, ERM, r"on the counts \[\[.*ZeroDivisionError"),
    ],
)
def test_wrong_learners_fail(learner, problem, message):
    with pytest.raises(AssertionError, match=message):
        assert_learner_matches(learner, problem, draws=DRAWS)


def test_false_alarms_are_no_more_frequent_than_stated():
    alarms = 0
    for seed in range(40):
        try:
            assert_learner_matches(erm, ERM, draws=150, false_alarm_rate=0.1, seed=seed)
        except AssertionError:
            alarms += 1
    assert alarms <= 4


def test_a_learner_of_the_wrong_form_is_refused():
    for learner, message in ((lambda: 0, "must take"), (lambda counts: 0.5, "index of a hypothesis")):
        with pytest.raises(InputError, match=message):
            assert_learner_matches(learner, ERM, draws=5)


@settings(max_examples=40)
@given(strategies.distribution_pairs(dtype="float32"), strategies.inputs(["z in (0, 1]^K", "y in 1..K"], given="K > 1"))
def test_strategies_keep_to_their_ranges(pair, drawn):
    assert all(law.dtype == np.float32 and law.min() >= 0 and sum(map(Fraction, law.tolist())) == 1 for law in pair)
    assert 0 < drawn["z"].min() <= drawn["z"].max() <= 1 and 0 <= drawn["y"] < len(drawn["z"]) > 1


@pytest.mark.parametrize(
    ("strategy", "hurts"),
    [
        (strategies.floats("[0, 1]"), lambda x: 0 < x < 2e-308),
        (strategies.floats("(0, inf)"), lambda a: 0 < abs(a - 1) < 1e-9),
        (strategies.near_pairs("(0, 9)"), lambda pair: 0 < abs(pair[0] / pair[1] - 1) < 1e-9),
        (strategies.logits(2), lambda z: 708 < abs(z[0] / 2 - z[1] / 2) * 2 < 750),
        (strategies.distributions(3), lambda p: p.min() == 0),
        (strategies.distribution_pairs(2), lambda pair: 0 < abs(pair[0] - pair[1]).max() < 1e-9 < 0.1 < pair[0].min()),
        (strategies.inputs("x in [-1, 0)", against="lambertw(x)"), lambda at: abs(at["x"] + math.exp(-1)) < 1e-6),
        (strategies.inputs("p in simplex", exact_sums=False), lambda at: 0 < at["p"].min() < 1e-300),
    ],
)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_strategies_reach_what_hurts(strategy, hurts):
    assert hurts(find(strategy, hurts, settings=settings(max_examples=1_000, phases=[Phase.generate])))


def test_strategies_shrink_to_plain_inputs():
    assert find(strategies.distributions(2), lambda p: True).tolist() == [0.5, 0.5]

"""Faults that are live in well-known libraries, and functions that must not be accused."""

import json
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import scipy.special as sp

from lemmata import audit
from lemmata.checks.benchmarks import oracle as benchmark
from lemmata.checks.benchmarks._oracle_cases import PLANTED, PUBLISHED, SOUND, Case

RECORDS = json.loads((Path(__file__).parents[2] / "cases" / "float-faults.json").read_text())
CASES = {case.name: case for case in (*PUBLISHED, *SOUND)}
# The function of each recorded input. Those that are missing here have another formula, in OTHERS.
FUNCTIONS = {
    "scipy jensenshannon": "js_nan js_near js_inf",
    "scipy jensenshannon, float32": "js_nan_f32",
    "scipy entropy(p, q)": "entropy_negative",
    "scipy entropy(p)": "entropy_peaked",
    "scipy kl_div": "kl_div_cancel kl_div_negative kl_div_overflow",
    "scipy log_softmax": "scipy_log_softmax",
    "scipy lambertw, branch -1": "lambertw_m1 lambertw_m1_b",
    "torch kl_div, float32": "torch_kl_div_negative",
    "torch kl_div": "torch_kl_div_shared_zero",
    "torch binary_cross_entropy": "torch_bce_clamp",
    "torch binary_cross_entropy_with_logits": "torch_bce_logits",
    "torch cross_entropy": "torch_cross_entropy cross_entropy_big_fixed",
    "torch logsumexp": "torch_logsumexp",
    "torch softplus": "torch_softplus",
    "torch Bernoulli KL, logits": "torch_bernoulli_inf",
    "torch Bernoulli KL, probs": "torch_bernoulli_clamp torch_bernoulli_negative",
    "torch Categorical KL, logits": "torch_categorical_inf",
    "torch Categorical KL, probs": "torch_categorical_clamp",
    "torch ContinuousBernoulli KL": "torch_contbernoulli",
    "sklearn log_loss": "sklearn_log_loss",
    "sklearn GaussianNB, a constant feature": "gnb_shared_constant_feature",
    "sklearn mutual_info_score": "sklearn_mutual_info",
    "opacus compute_rdp": "opacus_rdp",
    "numpy KL": "np_kl np_kl_zero",
    "numpy KL with an epsilon": "np_kl_eps",
    "numpy logsumexp": "np_logsumexp",
    "numpy softplus": "np_softplus",
    "numpy log1mexp": "np_log1mexp",
    "numpy binary entropy": "np_binary_entropy",
    "numpy Hellinger": "np_hellinger",
    "numpy Hellinger of p and p": "np_hellinger_nan",
    "numpy Renyi": "np_renyi_near_1 np_renyi_large",
    "numpy k3": "np_k3",
    "scipy logsumexp": "logsumexp_near_zero logsumexp_fixed",
    "scipy lambertw, branch 0": "lambertw_0_branch_point",
    "Hellinger by squares": "hellinger_squares",
}
# The first needs the digamma function, and the second is a convention where the formula is 0/0.
UNSTATED = {"torch_beta_kl", "gnb_constant"}


def torch_kl(first, second):
    import torch

    laws = (getattr(torch.distributions, name)(*arguments) for name, *arguments in (first, second))
    return torch.distributions.kl_divergence(*laws)


def rel_entr_sum(p, q):
    return sp.rel_entr(p, q).sum()


RAW = "sum(p*log(p/q))", "p, q in (0, 1]^2", None
OTHERS = {
    # The record holds the training data exact, which is what a range of integers says.
    "gnb_far_point": replace(CASES["sklearn GaussianNB"], ranges="a, b in [-9, 9]^2 integer; x in reals"),
    "rel_entr_sum_raw": Case("", rel_entr_sum, *RAW),
    "np_kl_raw": Case("", CASES["numpy KL"].function, *RAW),
    "rel_entr_sum_witness": Case("", rel_entr_sum, "kl(p, q)", "p, q in simplex", None),
    "rel_entr_fixed": Case("", sp.rel_entr, "x*log(x/y)", "x, y > 0", None),
    "torch_normal_kl": Case(
        "",
        lambda m, s, t: torch_kl(("Normal", m, s), ("Normal", m, t)),
        "log(t/s) + s^2/(2*t^2) - 1/2",
        "m in reals; s, t > 0",
        None,
        "float32",
        "torch",
    ),
    "torch_uniform_beta": Case(
        "",
        lambda a, b: torch_kl(("Uniform", a * 0, a * 0 + 1), ("Beta", a, b)),
        "lgamma(a) + lgamma(b) - lgamma(a + b) + a + b - 2",
        "a, b > 0",
        None,
        needs="torch",
    ),
}


def each(items, name):
    return [pytest.param(item, id=name(item)) for item in items]


def audited(case, **options):
    if not case.is_available:
        pytest.skip(f"needs {case.needs}")
    return audit(**case.arguments, **options)


def at_recorded_input(record, **options):
    names = [name for name, ids in FUNCTIONS.items() if record["id"] in ids.split()]
    case, at = CASES[names[0]] if names else OTHERS[record["id"]], dict(record["inputs"])
    at |= {"y": 1} if case.name == "torch cross_entropy" else {"c": np.reshape(at["c"], (2, 2))} if "c" in at else {}
    return audited(case, at=at, **options)


@pytest.mark.parametrize("case", each((*PUBLISHED, *PLANTED), lambda case: case.name))
def test_a_fault_is_found_from_the_ranges_alone(case):
    result = audited(case, effort=0.4 if case.name.startswith(("scipy entropy", "numpy Hellinger of")) else 0.12)
    assert result.verdict == "refuted"
    assert audited(case, at=result.witness).faults[0]["kind"] == result.faults[0]["kind"]


@pytest.mark.parametrize("case", each(SOUND, lambda case: case.name))
def test_a_sound_function_is_not_accused(case):
    assert audited(case, effort=0.2).verdict == "checked"


@pytest.mark.parametrize("record", each([x for x in RECORDS["faults"] if x["id"] not in UNSTATED], lambda x: x["id"]))
def test_a_recorded_fault_has_its_recorded_true_value_and_excess(record):
    fault = at_recorded_input(record, reading="normalised").faults[0]
    assert float(fault["true"].partition(" ")[0]) == pytest.approx(float(record["true"]), rel=1e-9, abs=0)
    if record["kind"] == "nonfinite":
        assert fault["kind"] in ("nan", "infinite")
    elif fault["kind"] == "unstable" and "held_exact" not in record and record["id"] != "sklearn_mutual_info":
        # The returned value may differ in its last bits from one processor to another.
        assert abs(math.log(fault["excess"] / record["excess"])) < 1


@pytest.mark.parametrize("record", each(RECORDS["not_faults"], lambda x: x["id"]))
def test_a_recorded_non_fault_is_not_accused(record):
    result = at_recorded_input(record)
    assert result.verdict == "checked"
    assert list(result.counts) == ["accurate" if record["kind"] == "fixed_upstream" else "explained"]


@pytest.mark.parametrize("name", ["entropy_negative", "entropy_peaked"])
def test_an_inexact_sum_is_no_fault_unless_a_reading_is_named(name):
    (record,) = [x for x in RECORDS["faults"] if x["id"] == name]
    result = at_recorded_input(record)
    assert (result.verdict, result.counts) == ("checked", {"reading": 1})
    assert "depends on reading" in str(result)
    assert at_recorded_input(record, reading="raw").verdict == "checked"


def test_the_benchmark_counts_for_both_sides():
    gross = Case("gross", np.exp, "exp(2*x)", "x in [0, 1]", lambda x: np.e ** (2 * x))
    figures = benchmark.run({"planted": [PLANTED[0], gross], "sound": [CASES["numpy expm1"]]}, effort=0.05)
    assert figures["planted"] == {"functions": 2, "oracle": 2, "allclose": 1}
    assert figures["sound"] == {"functions": 1, "oracle": 0, "allclose": 0}
    assert figures["agrees_with_peer"]
    assert "planted faults found: oracle 2 of 2, allclose 1 of 2" in benchmark.lines(figures)
    wrong = Case("wrong", np.exp, "exp(2*x)", "x in [0, 1]", lambda x: x)
    assert not benchmark.run({"planted": [wrong]}, effort=0.05)["agrees_with_peer"]

import time
from contextlib import closing

import pytest

from lemmata import Claim, InputError, Result, check
from lemmata.checks.results import exit_status
from lemmata.checks.runner.pool import Pool


def test_results_come_in_order_and_a_bad_target_stops_nothing():
    results = check(Claim("x >= 0", "x > 0", effort=0.3), "no.such.id", [Claim("1 > 2")], "missing.toml", jobs=2)
    assert [result.verdict for result in results] == ["proved", "error", "refuted", "error"]


def test_a_search_stops_itself_at_the_time_limit():
    (result,) = check(Claim("risk <= sum(counts)", over="learning problems", effort=1_000), timeout=1)
    assert result.verdict == "undecided" and "time limit" in result.reason


class _Stuck:
    """Unpickled in a worker, it never returns, like a long call into Arb."""

    def __reduce__(self):
        return time.sleep, (1_000,)


def test_a_worker_that_cannot_stop_itself_is_killed_and_replaced():
    with closing(Pool()) as pool:
        verdict, reason = pool.run(_Stuck(), 0.5)
        assert verdict == "undecided" and "time limit" in reason
        assert pool.run(Claim("1 < 2"), 60).verdict == "proved"


def test_the_memory_cap():
    # It is false, so no proof can spare the evaluation.
    large = Claim("len([[u for i in 1..1000] for j in 1..1000]) > 1000", let="u = [1 for i in 1..1000]")
    first, second = check(large, Claim("1 < 2"), timeout=200, jobs=1)
    assert "memory cap" in first.reason
    assert (first.verdict, second.verdict) == ("undecided", "proved")


@pytest.mark.parametrize("options", [{"timeout": 0}, {"jobs": 0}, {"device": "tpu"}])
def test_bad_options(options):
    with pytest.raises(InputError):
        check(Claim("1 < 2"), **options)


@pytest.mark.parametrize(
    ("verdicts", "strict", "status"),
    [
        ([("checked", None), ("stated", None), ("reproduced", None)], False, 0),
        ([("refuted", "refuted"), ("error", "error"), ("proved", "checked")], False, 0),
        ([("refuted", None), ("undecided", None)], False, 1),
        ([("not-reproduced", None)], False, 1),
        ([("checked", "refuted")], False, 1),
        ([("refuted", None), ("error", "refuted")], False, 2),
        ([("undecided", None)], False, 3),
        ([("checked", "proved")], False, 3),
        ([("checked", None)], True, 3),
    ],
)
def test_exit_status(verdicts, strict, status):
    results = [Result(id="", statement="", reason="", verdict=verdict, expect=expect) for verdict, expect in verdicts]
    assert exit_status(results, strict) == status

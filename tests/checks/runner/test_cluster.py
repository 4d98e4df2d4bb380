"""A real Dask cluster on loopback, whose workers are processes."""

import os
import signal
import socket
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from lemmata import Claim, InputError, check, reproduce
from lemmata.checks.experiments import wilks
from lemmata.checks.experiments.setting import Cell
from lemmata.checks.runner import cluster

distributed = pytest.importorskip("distributed")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1, "silence_logs": 50}


@pytest.fixture(scope="module")
def machines():
    with distributed.LocalCluster(n_workers=2, **LOOPBACK) as found:
        yield found


def test_an_experiment_survives_a_killed_worker_with_the_same_results(machines, tmp_path, monkeypatch):
    monkeypatch.setitem(wilks.SCALES, "quick", wilks.Protocol((1, 3, 10, 30, 100, 300), 10_000))
    victim = next(iter(machines.workers.values())).pid

    def kill(what, done, total):
        if done == 2:
            os.kill(victim, signal.SIGKILL)

    there = reproduce(
        "wilks", output=tmp_path / "there", scheduler=machines.scheduler_address, device="cpu", progress=kill
    )
    here = reproduce("wilks", output=tmp_path / "here", jobs=1, device="cpu")
    assert [result.reason for result in there] == [result.reason for result in here]
    for file in (tmp_path / "here").glob("cells/*"):
        assert file.read_bytes() == (tmp_path / "there" / "cells" / file.name).read_bytes()
    assert victim not in [nanny.pid for nanny in machines.workers.values()]


def test_a_cell_and_its_data_outlive_the_worker_that_held_them(machines, tmp_path):
    def dies_once(data, marker):
        if not Path(marker).exists():
            Path(marker).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return int(data.sum())

    with closing(cluster.Cluster(machines.scheduler_address)) as connection:
        cell = Cell(dies_once, {"marker": str(tmp_path / "died")}, (np.arange(5),))
        assert list(connection.cells([cell])) == [(0, 10)]
    assert (tmp_path / "died").exists()


def test_claims_get_the_same_verdicts(machines):
    claims = [
        Claim("log(1 + x) >= x - x^2", "x > -1", name="false"),
        Claim("log(1 + x) <= x", "x > -1", name="true", effort=0.1),
        Claim("1/x > 0", "x >= 0", name="undefined"),
    ]
    there, here = check(claims, scheduler=machines.scheduler_address, timeout=60), check(claims, jobs=1, timeout=60)
    assert [result.to_dict() | {"seconds": 0} for result in there] == [
        result.to_dict() | {"seconds": 0} for result in here
    ]
    assert there[0].verdict == "refuted"


def test_a_workers_error_is_the_users_error(machines):
    def refuses():
        raise InputError("no such backbone")

    with closing(cluster.Cluster(machines.scheduler_address)) as connection, pytest.raises(InputError, match="no such"):
        list(connection.cells([Cell(refuses, {})]))


def test_a_scheduler_that_is_not_there_or_has_no_workers(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler answers"):
            check("pacman.ex-4.1", scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
    with pytest.raises(InputError, match="an address such as"):
        reproduce("wilks", scheduler="")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 10)
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.1)
    with distributed.LocalCluster(n_workers=0, **LOOPBACK) as empty, pytest.raises(InputError, match="has no workers"):
        reproduce("wilks", scheduler=empty.scheduler_address)

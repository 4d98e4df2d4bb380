import compileall
import os
from pathlib import Path

# Before numpy loads: the tests already run in parallel.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_configure(config):
    # Where Python is told to write no bytecode, every process that a test starts would compile the package again.
    if not hasattr(config, "workerinput"):
        for folder in ("numerics", "theorems", "checks"):
            compileall.compile_dir(config.rootpath / folder, quiet=2)


@pytest.fixture
def cases():
    return Path(__file__).parent / "cases"

import sys

import pytest

from lemmata import InputError
from lemmata.numerics.batched.devices import resolve_device


def test_an_unknown_device_is_refused():
    with pytest.raises(InputError, match="not 'cudda'; did you mean 'cuda'"):
        resolve_device("cudda")


def test_without_torch_only_cuda_is_refused(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert resolve_device("auto") == resolve_device("cpu") == "cpu"
    with pytest.raises(InputError, match="torch is not installed"):
        resolve_device("cuda")


def test_a_missing_gpu_is_not_replaced_silently(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("torch").cuda, "is_available", lambda: False)
    assert resolve_device("auto") == "cpu"
    with pytest.raises(InputError, match="cuda is not available"):
        resolve_device("cuda")


def test_auto_takes_a_gpu_that_is_there(monkeypatch):
    monkeypatch.setattr(pytest.importorskip("torch").cuda, "is_available", lambda: True)
    assert [resolve_device(name) for name in ("auto", "cuda", "cpu")] == ["cuda", "cuda", "cpu"]

"""Everything batched, on a GPU where there is one, and on torch's meta device everywhere.

Meta tensors hold no values, and the learners branch on values. So here each carries a hidden CPU tensor, and is held
to a GPU's rules: it meets no CPU tensor but a lone number, and numpy cannot read it.
"""

import base64

import numpy as np
import pytest

import lemmata
from lemmata.checks.benchmarks import gpu
from lemmata.checks.cross_validation.suite import CROSS_CHECKS
from lemmata.checks.experiments import fashion_mlp, gaussian_mixture, linear_evaluation, resnet_width, wilks
from lemmata.checks.runner.cells import run_cell
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.datasets.splits import DataSet
from lemmata.numerics.placement import full_precision, placed
from lemmata.numerics.problems import float_balls, stream

torch = pytest.importorskip("torch")
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only  # noqa: E402

META, CPU, aten = torch.device("meta"), torch.device("cpu"), torch.ops.aten


class OnMeta(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, hidden):
        shape = {"strides": hidden.stride(), "storage_offset": hidden.storage_offset(), "dtype": hidden.dtype}
        tensor = torch.Tensor._make_wrapper_subclass(cls, hidden.shape, device=META, **shape)
        tensor.hidden = hidden
        return tensor

    @classmethod
    def __torch_dispatch__(cls, function, types, args=(), kwargs=None):
        raise AssertionError("used outside StrictMeta")


class StrictMeta(TorchDispatchMode):
    operations = 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [x for x in tree_leaves((args, kwargs)) if isinstance(x, torch.Tensor)]
        assert all(isinstance(x, OnMeta) for x in tensors if x.is_meta), f"{function} got a tensor without values"
        there = any(x.is_meta for x in tensors)
        if there and function is not aten.copy_.default:
            assert all(x.is_meta or not x.ndim for x in tensors), f"{function} got a tensor that was left on the CPU"
        there = kwargs["device"] == META if kwargs.get("device") else there
        self.operations += there

        def on_host(x):
            return x.hidden if isinstance(x, OnMeta) else CPU if isinstance(x, torch.device) else x

        result = function(*tree_map(on_host, args), **tree_map(on_host, kwargs))
        if not there:
            return result
        if function._schema.is_mutable and isinstance(result, torch.Tensor):
            return kwargs.get("out", args[0])
        return tree_map_only(torch.Tensor, OnMeta, result)


@pytest.fixture(params=["meta", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    if request.param == "cuda":
        if not torch.cuda.is_available():
            pytest.skip("no CUDA device")
        yield "cuda"
        return
    with StrictMeta() as mode:
        yield "meta"
    assert mode.operations > 0


def test_the_meta_device_catches_a_tensor_that_is_left_behind():
    with StrictMeta():
        there = placed(np.arange(3.0), "meta")
        assert to_numpy(there * 2).tolist() == [0, 2, 4]
        with pytest.raises(AssertionError, match="left on the CPU"):
            there + torch.ones(3)
        with pytest.raises((TypeError, RuntimeError)):
            np.asarray(there)


@pytest.mark.parametrize(
    "name", ["LogisticRegression", "ConstrainedLogisticRegression", "GaussianNaiveBayes", "DiscreteNaiveBayes"]
)
def test_linear_learners(name, device):
    random = np.random.default_rng(0)
    x, y = random.integers(2, size=(2, 30, 3)).astype(float), random.integers(3, size=(2, 30))
    options = {"W": 0.1, "B": 0.1} if name.startswith("Constrained") else {}
    here = getattr(lemmata, name)(**options).fit(x, y, sizes=[2, 15, 30])
    there = getattr(lemmata, name)(**options).fit(placed(x, device), placed(y, device), sizes=[2, 15, 30])
    found = there.predict_proba(placed(x[0], device))
    assert {part.device.type for part in (found, there.coef_, there.converged_, there.predict(x[0]))} == {device}
    assert to_numpy(found) == pytest.approx(here.predict_proba(x[0]), abs=1e-3)


def pictures(shape):
    random = np.random.default_rng(0)
    y = np.arange(24) % 3
    x = (random.integers(100, size=(24, *shape)).T + 60 * y).T.astype(np.uint8)
    return DataSet("pictures", 3, x[:16], y[:16], x[16:], y[16:])


@pytest.mark.parametrize(
    ("function", "data", "arguments"),
    [
        (fashion_mlp.mlp_runs, pictures((1, 4, 4)), {"width": 4, "runs": [0, 1]}),
        (resnet_width.resnet_run, pictures((3, 9, 9)), {"width": 2, "run": 0, "augment": True}),
    ],
)
def test_networks(function, data, arguments, device):
    here, there = (function(data, **arguments, schedule=[1, 8, 1e-3], seed=0, device=on) for on in ("cpu", device))
    assert there["train_ce"] == pytest.approx(here["train_ce"], rel=1e-3)


def test_the_linear_experiments(device):
    arguments = {"classes": 2, "n": 4, "run": 0, "sampling": "fresh", "seed": 0}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gaussian_mixture, "TARGET_ERROR", 0.2)
        assert gaussian_mixture.mixture_run(**arguments, device=device) == gaussian_mixture.mixture_run(
            **arguments, device=None
        )
    here, there = (linear_evaluation.mistakes_at(pictures((20,)), 9, 2, 1.0, 0, on) for on in (None, device))
    assert here == there
    assert len(base64.b64decode(there["mistakes"])) == 4


def test_wilks(device):
    here, there = (wilks.wilks_draws(4, wilks.LAWS[4], 30, 50, 0, on) for on in (None, device))
    assert there["quantiles"] == pytest.approx(here["quantiles"])
    assert (there["covered"], there["violations"]) == (here["covered"], 0)


@pytest.mark.parametrize("learner", ["erm", {"kind": "gibbs", "gamma": "1/2"}, lambda counts: ["1/3", "2/3"]])
def test_enumeration_in_chunks(learner, device, monkeypatch):
    monkeypatch.setattr("lemmata.numerics.evaluation.evaluate._SMALL_PAIRS", 0)
    monkeypatch.setattr(stream, "working_bytes", lambda device: 0)
    monkeypatch.setattr(float_balls, "_SUMMED_ON_HOST", 4)
    mirrored = [[["3/4", "1/4"], ["1/3", "2/3"]], [["1/4", "3/4"], ["2/3", "1/3"]]]
    problem = lemmata.Problem([["3/10", "1/5"], ["1/5", "3/10"]], mirrored, 6, learner)
    formula = "mean(log(2 + gap) + max(gap, 0)/(1 + train_ce) + tanh(gap) + (counts[1, 1] >= counts[1, 2]))"
    with stream.floats_on(device):
        found = gpu.evaluate_formula(formula, {}, problem, 12, gpu.library(), None)
    assert float(found) == pytest.approx(float(lemmata.evaluate(formula, problem=problem, digits=20)), rel=1e-11)


def test_a_cross_check_places_its_arrays(device):
    check = next(check for check in CROSS_CHECKS if check.id == "cross.torch.naive-bayes")
    assert check._compare(device, None).verdict == "checked"


def test_a_backbone(device, tmp_path):
    transformers = pytest.importorskip("transformers")
    from lemmata.numerics.datasets import backbones

    config = transformers.ViTMAEConfig(hidden_size=8, num_hidden_layers=1, num_attention_heads=2, patch_size=112)
    config.mask_ratio = 0.0
    images = pictures((1, 4, 4)).test_x
    model, half = transformers.ViTMAEModel(config).eval(), np.full((3, 1, 1), 0.5, np.float32)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(backbones, "_load", lambda name, stamp, on: (model.to(on), placed(half, on), placed(half, on)))
        here, there = (backbones.extract_features(images, "tiny", on) for on in ("cpu", device))
    assert there == pytest.approx(here, abs=1e-4)


def test_tf32_is_off_inside_and_restored_after():
    switches = torch.backends.cuda.matmul, torch.backends.cudnn

    def allowed(device=None):
        return [switch.allow_tf32 for switch in switches]

    before = allowed()
    assert any(before)
    with full_precision("cuda"):
        assert not any(allowed())
    assert not any(run_cell(allowed, {"device": "cuda"}))
    assert allowed() == before


def test_a_missing_gpu_is_an_error_everywhere(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    for call in (
        lambda: lemmata.reproduce("wilks", device="cuda", output=tmp_path),
        lambda: lemmata.evaluate("1", device="cuda"),
        lambda: lemmata.train_mlps([[0.0]], [1], width=1, epochs=1, device="cuda"),
    ):
        with pytest.raises(lemmata.InputError, match="cuda is not available"):
            call()
    assert gpu.lines(gpu.run())[0].startswith("gpu: not run")


@pytest.mark.parametrize("on", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_the_gpu_benchmark_compares_values(on):
    if on == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    figures = gpu.compare(on, n=6, images=20, sample_size=25)
    assert figures["agrees_with_peer"]
    assert len(gpu.lines(figures)) == 5

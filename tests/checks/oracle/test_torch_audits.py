from functools import partial

import pytest

import lemmata

torch = pytest.importorskip("torch")
audit = partial(lemmata.audit, effort=0.05)
SOFTPLUS = "log(1 + exp(x))", "x in [-1000, 1000]"
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


@pytest.fixture(params=DEVICES)
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    return request.param


@pytest.mark.parametrize("dtype", [torch.float64, torch.float32, torch.float16, torch.bfloat16])
def test_each_dtype_is_passed_and_judged_in_its_own_ulps(dtype, device):
    def scaled(factor, x):
        assert (x.dtype, x.device.type) == (dtype, device)
        return torch.tanh(x) * factor

    options = {"dtype": dtype, "array": "torch", "device": device}
    assert audit(partial(scaled, 1), "tanh(x)", "x in [-9, 9]", **options).verdict == "checked"
    wrong = partial(scaled, 1 - 50 * torch.finfo(dtype).eps)
    assert audit(wrong, "tanh(x)", "x in [-9, 9]", **options).faults[0]["kind"] == "unstable"


def test_tensors_are_passed_to_a_function_that_takes_nothing_else():
    result = audit(torch.log1p, "log(1 + x)", "x > -1")
    assert (result.verdict, result.array) == ("checked", "torch")
    with pytest.raises(lemmata.InputError, match=r"cannot be called with \(x, y\)"):
        audit(torch.log1p, "log(1 + x)", "x, y > -1")


def test_a_missing_gpu_is_an_error(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(lemmata.InputError, match="cuda is not available"):
        audit(torch.exp, "exp(x)", "x in [0, 1]", device="cuda")


@pytest.mark.parametrize(
    ("function", "formula", "ranges", "options"),
    [
        (torch.sigmoid, "1/(1 + exp(-x))", "x in [-700, 700]", {}),
        (torch.relu, "max(x, 0)", "x in reals", {}),
        (torch.sqrt, "sqrt(x)", "x >= 0", {}),
        (lambda p: torch.special.entr(p).sum(), "entropy(p)", "p in open simplex", {}),
        (lambda z: z.softmax(-1), "softmax(z)", "z in [-9, 9]^3", {"batch_axis": 0}),
    ],
)
def test_sound_gradients_pass_with_kinks_and_along_the_simplex(function, formula, ranges, options, device):
    assert audit(function, formula, ranges, gradient=True, device=device, **options).verdict == "checked"


@pytest.mark.parametrize(
    ("function", "kind"),
    [
        (lambda x: x.clamp(min=0) + torch.log1p(torch.exp(-x.abs())), "unstable"),
        (lambda x: torch.where(x > 40, x, torch.log1p(torch.exp(x))), "nan"),
        (lambda x: lemmata.fast.logistic_loss(-x).detach(), "unstable"),
    ],
)
def test_a_right_value_with_a_wrong_gradient_is_refuted(function, kind, device):
    assert audit(function, *SOFTPLUS, array="torch", device=device).verdict == "checked"
    fault = audit(function, *SOFTPLUS, gradient=True, device=device).faults[0]
    assert (fault["kind"], fault["gradient"]) == (kind, "x")


def test_the_derivative_is_known_on_a_seam_and_through_an_infimum():
    def exprel(x):
        return torch.where(x == 0, 1.0, torch.expm1(x) / torch.where(x == 0, 1.0, x))

    fault = audit(exprel, "cases(x == 0, 1, (exp(x) - 1)/x)", "x in reals", gradient=True, at={"x": 0}).faults[0]
    assert (float(fault["returned"]), float(fault["true"])) == (0, pytest.approx(0.5, rel=1e-15))
    frozen = audit(lambda a: 2 * a.detach().sqrt(), "infimum(t + a/t, t, 0, inf)", "a > 0", gradient=True, at={"a": 4})
    assert float(frozen.faults[0]["true"]) == pytest.approx(0.5, rel=1e-15)


def test_a_gradient_that_is_wrong_along_the_simplex_is_refuted():
    result = audit(lambda p, q: lemmata.fast.kl(p, q.detach()), "kl", gradient=True)
    assert result.faults[0]["gradient"].startswith("q[")

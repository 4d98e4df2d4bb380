import numpy as np
import pytest

from lemmata.numerics.exact.formats import FORMATS


@pytest.mark.parametrize("name", ["float64", "float32", "float16"])
def test_rounding_and_steps_agree_with_numpy(name):
    kind, info, random = FORMATS[name], np.finfo(name), np.random.default_rng(0)
    assert (kind.largest, kind.smallest, kind.smallest_normal) == (info.max, info.smallest_subnormal, info.tiny)
    exponents = random.integers(kind.least_exponent - kind.bits - 2, min(kind.greatest_exponent + 2, 1023), 500)
    ties = [1 + kind.roundoff, 1 + 3 * kind.roundoff, kind.smallest / 2, kind.largest, -kind.smallest_normal]
    with np.errstate(over="ignore"):
        for x in [*np.ldexp(random.uniform(-2, 2, 500), exponents).tolist(), *ties]:
            near = info.dtype.type(x)
            assert kind.round(x) == float(near)
            if np.isfinite(near):
                assert kind.step(float(near), 1) == float(np.nextafter(near, info.dtype.type(np.inf)))


def test_bfloat16_rounds_as_torch_does():
    torch = pytest.importorskip("torch")
    values = torch.tensor([1 + 2**-8, 1 + 3 * 2**-8, 0.1, -1e-39, 3.39e38, 3.4e38], dtype=torch.float32)
    assert [FORMATS["bfloat16"].round(x) for x in values.tolist()] == values.bfloat16().tolist()

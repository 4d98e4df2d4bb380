"""det, inv and psd beyond the sizes that the model of the language draws."""

import mpmath as mp
import numpy as np
import pytest

from lemmata import InputError, array_function, evaluate

# Rationals, pivots that are all other than 0, and a first pivot that is 0.
ENTRIES = {
    "1/(i + 2*j)": (20, lambda i, j: mp.mpf(1) / (i + 2 * j)),
    "exp(-abs(i - 2*j)) + indicator(i == j)": (6, lambda i, j: mp.exp(-abs(i - 2 * j)) + (i == j)),
    "log(i + j^2 - 1)": (4, lambda i, j: mp.log(i + j**2 - 1)),
}


@pytest.mark.parametrize("entry", ENTRIES)
def test_det_and_inv_agree_with_mpmath(entry):
    size, function = ENTRIES[entry]
    text = f"[[{entry} for j in 1..{size}] for i in 1..{size}]"
    with mp.workdps(90):
        matrix = mp.matrix([[function(i + 1, j + 1) for j in range(size)] for i in range(size)])
        for formula, wanted in (("det({})", mp.det(matrix)), ("inv({})[1, 2]", (matrix**-1)[0, 1])):
            assert mp.almosteq(mp.mpf(str(evaluate(formula.format(text), digits=30))), wanted, 1e-28, 0)


@pytest.mark.parametrize("entry", ["min(i, j)", "pi*min(i, j)", "i*j", "sqrt(2)*i*j"])
def test_psd_is_decided_exactly(entry):
    """The last pivot is 1, π or 0."""
    last = {"min(i, j)": "1", "pi*min(i, j)": "pi"}.get(entry, "0")
    text = f"psd([[{entry} - indicator(i + j == 8)*({last} + {{}}) for j in 1..4] for i in 1..4])"
    assert [float(evaluate(text.format(excess)).value) for excess in ("0", "1e-40")] == [1, 0]


def test_array_functions_take_batches_and_mark_what_has_no_value():
    batch = np.array([[[2, 1], [1, 2]], [[1, 2], [2, 4]], [[1, 1], [0, 1]], [[1, np.nan], [0, 1]]])
    np.testing.assert_allclose(array_function("det")(batch), [3, 0, 1, np.nan], atol=1e-15)
    np.testing.assert_allclose(array_function("psd")(batch), [1, 1, 0, np.nan])
    np.testing.assert_allclose(array_function("inv")(batch)[:, 0, 1], [-1 / 3, np.nan, -1, np.nan])


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("det([1, 2])", "det takes a square matrix, not an array of size 2"),
        ("trace([[1, 2, 3], [4, 5, 6]])", "trace takes a square matrix, not an array of size 2×3"),
        ("psd([[1, j] for j in 1..4 if j > 1])", "psd takes a square matrix, not an array of size 3×2"),
        ("inv([[pi, 2*pi], [2, 4]])", "determinant is not 0"),
        ("identity(1.5)", "a positive integer"),
        ("norm([1, 2], [1, 2])", "must be a number"),
    ],
)
def test_bad_input_is_named(formula, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(formula)

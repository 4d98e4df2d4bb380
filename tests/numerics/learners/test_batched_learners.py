import math
from fractions import Fraction

import numpy as np
import pytest

from lemmata import InputError
from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.learners.posteriors import erm_posterior, gibbs_posterior
from lemmata.numerics.learners.sampling import Sampler
from lemmata.numerics.problems.counts import all_counts

MIRRORED = [
    [[a, 1 - a], [b, 1 - b]] for a in (Fraction(3, 4), Fraction(1, 4)) for b in (Fraction(3, 4), Fraction(1, 4))
]
TENTHS = [[[Fraction(k, 10), Fraction(10 - k, 10)] for k in row] for row in ((1, 6), (2, 3), (4, 4), (6, 1), (9, 4))]
SAMPLES = all_counts(6, 4).reshape(-1, 2, 2)


@pytest.fixture(params=["numpy", "cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def array(request):
    if request.param == "numpy":
        return np.array
    torch = pytest.importorskip("torch")
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no CUDA device")
    return lambda values: torch.from_numpy(np.array(values)).to(request.param)


def likelihoods(counts, hypotheses):
    return [math.prod(h**k for h, k in zip(np.ravel(table), counts.ravel().tolist())) for table in hypotheses]


def laws(rows):
    return [[float(Fraction(weight) / sum(row)) for weight in row] for row in rows]


@pytest.mark.parametrize("hypotheses", [MIRRORED, TENTHS])
def test_erm_splits_true_ties_evenly(array, hypotheses):
    scores = [likelihoods(counts, hypotheses) for counts in SAMPLES]
    expected = laws([[score == max(row) for score in row] for row in scores])
    assert any(max(row) < 1 for row in expected)
    assert to_numpy(erm_posterior(array(SAMPLES), hypotheses)).tolist() == expected


def test_erm_separates_what_floats_cannot(array):
    third, nudge = Fraction(1, 3), Fraction(1, 10**30)
    hypotheses = [[[third, 1 - third]], [[third + nudge, 1 - third - nudge]]]
    found = erm_posterior(array([[[3, 1]], [[1, 3]], [[1, 2]], [[0, 0]]]), hypotheses)
    assert to_numpy(found).tolist() == [[0, 1], [1, 0], [1, 0], [0.5, 0.5]]


def test_a_float_is_read_as_it_prints():
    assert erm_posterior([[1, 0], [1, 0]], np.array(TENTHS[:2], dtype=float)).tolist() == [0.5, 0.5]


def test_gibbs_is_proportional_to_a_power_of_the_likelihood(array):
    expected = laws([[score**2 for score in likelihoods(counts, TENTHS)] for counts in SAMPLES])
    np.testing.assert_allclose(to_numpy(gibbs_posterior(array(SAMPLES), TENTHS, 2)), expected, rtol=2e-14)


def test_gibbs_survives_likelihoods_that_underflow(array):
    found = gibbs_posterior(array([[10**6, 0], [1, 1]]), MIRRORED, "1/2")
    assert to_numpy(found).tolist() == [0.5, 0.5, 0, 0]


def test_posteriors_keep_batch_axes_dtype_and_device(array):
    counts = array(SAMPLES.reshape(7, 12, 2, 2).astype(np.float32))
    for found in (erm_posterior(counts, TENTHS), gibbs_posterior(counts, TENTHS, 1)):
        assert (tuple(found.shape), found.dtype, found.device) == ((7, 12, 5), counts.dtype, counts.device)


def test_gibbs_leaves_no_tensor_on_the_cpu():
    torch = pytest.importorskip("torch")
    assert gibbs_posterior(torch.ones(3, 2, 2, device="meta"), TENTHS, 1).device.type == "meta"


def test_what_is_not_a_sample_gives_nan(array):
    counts = array([[[1, 0], [2, 0]], [[-1, 0], [2, 0]], [[0.5, 0], [2, 0]]])
    for found in (erm_posterior(counts, TENTHS), gibbs_posterior(counts, TENTHS, 1)):
        assert np.isnan(to_numpy(found)).all(axis=-1).tolist() == [False, True, True]


def test_samples_have_n_draws_and_avoid_empty_cells(array):
    joint = array([[0, 0.1], [0.9, 0]])
    counts = Sampler(1).counts(joint, 1000, 500)
    assert counts.device == joint.device
    counts = to_numpy(counts)
    assert (counts.shape, counts.dtype) == ((500, 2, 2), np.int64)
    assert (counts[:, 0, 1] + counts[:, 1, 0] == 1000).all()
    assert not counts[:, [0, 1], [0, 1]].any()
    # Six standard errors.
    assert counts[:, 0, 1].mean() == pytest.approx(100, abs=6 * math.sqrt(90 / 500))


def test_hypotheses_without_mass_are_never_drawn(array):
    drawn = to_numpy(Sampler(1).hypotheses(array([[0, 0.5, 0, 0.5, 0]] * 200)))
    assert set(drawn.tolist()) == {1, 3}


def test_a_seed_repeats_and_a_stream_does_not(array):
    joint, sampler = array([[0.25, 0.75]]), Sampler(3)
    first, second, again = (s.counts(joint, 50, 20).tolist() for s in (sampler, sampler, Sampler(3)))
    assert first == again != second


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: erm_posterior([[1, 2, 3]], TENTHS), "must end in"),
        (lambda: erm_posterior([[1, 2]], [[[0, 1]]]), "positive"),
        (lambda: erm_posterior([[1, 2]], [[0.5, 0.5]]), "list of tables"),
        (lambda: gibbs_posterior([[1, 2]], [[[0.5, 0.5]]], "hot"), "gamma is 'hot'"),
        (lambda: Sampler(0).counts([[0.5, 0.4]], 3, 1), "sum to 1"),
        (lambda: Sampler(0).counts([[0.5, 0.5]], 2.5, 1), "n must be a whole number"),
        (lambda: Sampler(0).hypotheses([0.5, math.nan]), "sum to 1"),
    ],
)
def test_malformed_arguments_are_refused(call, message):
    with pytest.raises(InputError, match=message):
        call()

import io
import json
import re
import sys

import numpy as np
import pytest

from lemmata import InputError
from lemmata.numerics.datasets.backbones import cache_path, extract_features
from lemmata.numerics.datasets.feature_files import read_features
from lemmata.numerics.datasets.mixture import dense_grid, gaussian_mixture
from lemmata.numerics.datasets.splits import nested_order, subset

GOOD = {"train_x": np.eye(3), "train_y": [7, 2, 7], "test_x": np.eye(3)[:2], "test_y": [2, 7]}
IMAGES = np.random.default_rng(0).integers(256, size=(5, 1, 8, 8), dtype=np.uint8)


def saved(tmp_path, **changes):
    np.savez(tmp_path / "mine.npz", **{key: value for key, value in (GOOD | changes).items() if value is not None})
    return tmp_path / "mine.npz"


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"version": 1, "unused": np.array([{}])},
        {"train_x": None, "X_train": np.eye(3, dtype=np.float16), "test_y": None, "y_test": [[2.0], [7.0]]},
        {"train_y": ["shoe", "bag", "shoe"], "test_y": ["bag", "shoe"]},
    ],
)
def test_feature_files_as_people_write_them(changes, tmp_path):
    data = read_features(saved(tmp_path, **changes))
    assert (data.classes, data.train_y.tolist(), data.test_y.tolist()) == (2, [1, 0, 1], [0, 1])
    assert (data.train_x == np.eye(3)).all()


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"test_y": None}, "has no array test_y"),
        ({"x_test": np.eye(3)}, "has test_x twice"),
        ({"version": 2}, "version 2 is not known"),
        ({"train_y": np.array([1, None, 2])}, "train_y holds Python objects, which are never loaded"),
        ({"train_y": np.eye(3)}, "needs one label for each of 3"),
        ({"test_y": [2, 8]}, "test_y[1] is 8, which is no label of train_y"),
        ({"test_x": np.eye(2)}, "train_x has 3 features, but test_x has 2"),
        ({"test_x": [[0, 0, 0], [0, np.inf, 0]]}, "test_x[1, 1] is inf"),
    ],
)
def test_a_bad_feature_file_is_named(changes, words, tmp_path):
    with pytest.raises(InputError, match=f"mine.npz: .*{re.escape(words)}"):
        read_features(saved(tmp_path, **changes))


def test_other_files_are_refused(tmp_path):
    whole, lone = saved(tmp_path).read_bytes(), io.BytesIO()
    np.save(lone, np.eye(3))
    for data in (b"", b"1,2,3\n", whole[:200], lone.getvalue(), whole[:150] + bytes(60) + whole[210:]):
        (tmp_path / "mine.npz").write_bytes(data)
        with pytest.raises(InputError, match=r"not an \.npz file|damaged"):
            read_features(tmp_path / "mine.npz")
    with pytest.raises(InputError, match="No such file"):
        read_features(tmp_path / "none.npz")


@pytest.mark.parametrize("kind", ["ResNet", "ViT", "ViTMAE"])
def test_a_backbone_from_a_folder(kind, tmp_path):
    transformers, torch = pytest.importorskip("transformers"), pytest.importorskip("torch")
    small = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "patch_size": 56}
    small = {"embedding_size": 4, "hidden_sizes": [8], "depths": [1]} if kind == "ResNet" else small
    model = getattr(transformers, f"{kind}Model")(getattr(transformers, f"{kind}Config")(**small)).eval()
    model.save_pretrained(tmp_path)
    (tmp_path / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0, 0.5, 1], "image_std": [0.5] * 3}))
    found = extract_features(np.concatenate([IMAGES, IMAGES * 0 + 255]), str(tmp_path), "cpu")
    model.config.mask_ratio = 0.0
    with torch.no_grad():
        white = model(torch.tensor([2.0, 1, 0]).view(1, 3, 1, 1).repeat(1, 1, 224, 224))
    expected = white.pooler_output.flatten() if kind == "ResNet" else white.last_hidden_state[0, 0]
    assert found[-1] == pytest.approx(expected.numpy(), abs=1e-4)
    assert found[0] == pytest.approx(extract_features(IMAGES[:1], str(tmp_path), "cpu")[0], abs=1e-4)
    before = cache_path(str(tmp_path), IMAGES)
    (tmp_path / "model.safetensors").write_bytes(b"trained further")
    assert len({before, cache_path(str(tmp_path), IMAGES), cache_path(str(tmp_path), IMAGES[1:])}) == 3
    with pytest.raises(InputError, match="could not be loaded"):
        extract_features(IMAGES, str(tmp_path), "cpu")


def test_without_transformers_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=re.escape('pip install ".[vision]"')):
        extract_features(IMAGES, "microsoft/resnet-50", "cpu")


def test_the_mixture_and_its_grid_are_the_authors():
    data = gaussian_mixture(5, 9, np.random.default_rng(0))
    assert (np.bincount(data.train_y).tolist(), len(data.test_y)) == ([180] * 5, 10_000)
    raw = np.array([4 * data.test_x[data.test_y == k] + 4 for k in range(5)])
    assert raw.mean(axis=(1, 2)) == pytest.approx([-1, 1, 2, 4, 8], abs=0.06)
    assert raw.var(axis=1).mean(axis=0) == pytest.approx([9] * 4 + [1] * 5, rel=0.06)
    assert dense_grid(5, 100)[[0, 1, -1]].tolist() == [10, 15, 9_995]


@pytest.mark.parametrize("labels", [np.arange(40) % 4, np.array([0] * 5_000 + [1, 2, 3])])
def test_subsets_meet_every_class(labels):
    chosen, order = subset(labels, 4, np.random.default_rng(0)), nested_order(labels, 5, np.random.default_rng(0))
    assert set(labels[chosen]) == set(labels[order[:5]]) == {0, 1, 2, 3}
    assert sorted(order) == list(range(len(labels)))

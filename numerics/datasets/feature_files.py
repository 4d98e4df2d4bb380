"""A user's own features, from an .npz file. Pickled arrays are refused, never loaded."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from lemmata.numerics.datasets.splits import DataSet
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.learners.arguments import encoded, features

VERSION = 1
KEYS = ("train_x", "train_y", "test_x", "test_y")
_HOW = "write it with numpy.savez(file, train_x=…, train_y=…, test_x=…, test_y=…)"


def read_features(path: Path) -> DataSet:
    with located(str(path)):
        arrays = _arrays(path)
        train_x, test_x = (features(arrays[key], key, {2: "[example, feature]"}) for key in KEYS[::2])
        if train_x.shape[1] != test_x.shape[1]:
            raise InputError(f"train_x has {train_x.shape[1]} features, but test_x has {test_x.shape[1]}")
        train_y, test_y = _labels(arrays, "train"), _labels(arrays, "test")
        classes, codes = encoded(train_y, "train_y")
        places = {label: place for place, label in enumerate(classes.tolist())}
        for row, label in enumerate(test_y.tolist()):
            if label not in places:
                raise InputError(f"test_y[{row}] is {shorten(repr(label), 40)}, which is no label of train_y")
    test_codes = np.array([places[label] for label in test_y.tolist()])
    return DataSet(path.name, len(classes), arrays["train_x"], codes, arrays["test_x"], test_codes)


def _arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with path.open("rb") as file:
            if not zipfile.is_zipfile(file):
                raise InputError(f"not an .npz file, or cut short; {_HOW}")
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                if "version" in archive and (version := _array(archive, "version").tolist()) != VERSION:
                    raise InputError(
                        f"version {shorten(str(version), 20)} is not known to this release, which reads {VERSION}"
                    )
                return {key: _array(archive, _spelling(key, archive.files)) for key in KEYS}
    except InputError:
        raise
    except (OSError, ValueError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"cannot be read: {getattr(error, 'strerror', None) or 'the archive is damaged'}") from None


def _spelling(key: str, names: list[str]) -> str:
    """X_train, as scikit-learn's and Keras's users write it, is train_x too."""
    spellings = [name for name in names if sorted(name.lower().split("_")) == sorted(key.split("_"))]
    if len(spellings) != 1:
        what = f"has {key} twice, as {' and '.join(spellings)}" if spellings else f"has no array {key}"
        raise InputError(f"{what}; it holds {shorten(', '.join(names)) or 'nothing'}; {_HOW}")
    return spellings[0]


def _array(archive: np.lib.npyio.NpzFile, name: str) -> np.ndarray:
    try:
        return np.asarray(archive[name])
    except ValueError as error:
        if "pickle" not in str(error):
            raise
        raise InputError(f"{name} holds Python objects, which are never loaded; save numbers or strings") from None


def _labels(arrays: dict[str, np.ndarray], part: str) -> np.ndarray:
    labels, examples = arrays[f"{part}_y"], len(arrays[f"{part}_x"])
    if labels.shape not in ((examples,), (examples, 1)):
        raise InputError(
            f"{part}_y has the shape {labels.shape}, but needs one label for each of {examples:,} examples"
        )
    return labels.ravel()

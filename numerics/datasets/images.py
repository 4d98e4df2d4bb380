"""Fashion-MNIST, CIFAR-10 and CIFAR-100: where they are looked for, and where they are published."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from lemmata.numerics.datasets.cache import cache_folder
from lemmata.numerics.datasets.download import fetch
from lemmata.numerics.datasets.formats import archive_members, file_bytes, read_cifar, read_idx
from lemmata.numerics.datasets.splits import DataSet
from lemmata.numerics.errors import InputError, shorten, suggestion

# Debian's dataset-fashion-mnist installs here.
SYSTEM_FOLDER = Path("/usr/share/datasets")
Part = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Source:
    title: str
    classes: int
    site: str
    checksums: dict[str, str]
    # Where the archive, or a well-known loader, unpacks it.
    subfolder: str
    # The files inside a CIFAR archive, with the test part last.
    members: tuple[str, ...] = ()
    label_bytes: int = 1


SOURCES = {
    "fashion-mnist": Source(
        "Fashion-MNIST",
        10,
        "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
        {
            "train-images-idx3-ubyte.gz": "3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84",
            "train-labels-idx1-ubyte.gz": "a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845",
            "t10k-images-idx3-ubyte.gz": "346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073",
            "t10k-labels-idx1-ubyte.gz": "67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5",
        },
        "FashionMNIST/raw",
    ),
    "cifar-10": Source(
        "CIFAR-10",
        10,
        "https://www.cs.toronto.edu/~kriz",
        {"cifar-10-binary.tar.gz": "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd"},
        "cifar-10-batches-bin",
        (*(f"data_batch_{batch}.bin" for batch in range(1, 6)), "test_batch.bin"),
    ),
    "cifar-100": Source(
        "CIFAR-100",
        100,
        "https://www.cs.toronto.edu/~kriz",
        {"cifar-100-binary.tar.gz": "58a81ae192c23a4be8b1804d68e518ed807d710a4eb253b1f2a199162a40d8ec"},
        "cifar-100-binary",
        ("train.bin", "test.bin"),
        label_bytes=2,
    ),
}


def load_images(name: str, data: str | PathLike[str] | None = None, *, download: bool = False) -> DataSet:
    """Bytes `train_x` and `test_x`, as [image, colour, row, column], and labels `train_y` and `test_y`.

    `name` is fashion-mnist, cifar-10 or cifar-100. Without a folder `data`, the cache and Debian's folder are tried.
    Nothing is fetched unless `download` is set.
    """
    if name not in SOURCES:
        hint = suggestion(str(name), SOURCES)
        raise InputError(f"there is no data set '{shorten(str(name))}'; there are {', '.join(SOURCES)}{hint}")
    source = SOURCES[name]
    homes = [cache_folder() / name, SYSTEM_FOLDER / name] if data is None else [Path(data).expanduser()]
    if homes[0].is_file():
        raise InputError(f"{homes[0]} is a file; --data takes the folder that holds it")
    read = _cifar if source.members else _idx
    folders = [folder for home in homes for folder in (home, home / name, home / source.subfolder)]
    parts = next(filter(None, (read(source, folder) for folder in folders)), None)
    if parts is None and download:
        for file, checksum in source.checksums.items():
            if not (homes[0] / file).exists():  # A file of the user's own is never replaced.
                fetch(f"{source.site}/{file}", checksum, homes[0] / file)
        parts = read(source, homes[0])
    if parts is None:
        raise InputError(_how_to_get(source, homes))
    (train_x, train_y), (test_x, test_y) = parts
    return DataSet(source.title, source.classes, train_x, train_y, test_x, test_y)


def _idx(source: Source, folder: Path) -> list[Part] | None:
    paths = [folder / file if (folder / file).is_file() else folder / Path(file).stem for file in source.checksums]
    if not all(path.is_file() for path in paths):
        return None
    parts: list[Part] = []
    for images, labels in (paths[:2], paths[2:]):
        x, y = read_idx(images, 3)[:, None], read_idx(labels, 1)
        if len(x) != len(y):
            raise InputError(f"{images} has {len(x):,} images, but {labels.name} has {len(y):,} labels")
        if parts and x.shape[1:] != parts[0][0].shape[1:]:
            raise InputError(f"{images}: its images are not of the size of those in {paths[0].name}")
        parts.append((x, _labels(y, source, str(labels))))
    return parts


def _cifar(source: Source, folder: Path) -> list[Part] | None:
    (archive,) = (folder / file for file in source.checksums)
    if all((folder / member).is_file() for member in source.members):
        files = {str(folder / member): file_bytes(folder / member) for member in source.members}
    elif archive.is_file():
        files = dict(zip([f"{archive}: {name}" for name in source.members], archive_members(archive, source.members)))
    else:
        return None
    parts = []
    for place, data in files.items():
        x, y = read_cifar(data, source.label_bytes, place)
        parts.append((x, _labels(y, source, place)))
    images, labels = zip(*parts[:-1])
    return [(np.concatenate(images), np.concatenate(labels)), parts[-1]]


def _labels(y: np.ndarray, source: Source, place: str) -> np.ndarray:
    if y.max() >= source.classes:
        raise InputError(
            f"{place}: example {y.argmax() + 1} has the label {y.max()}, but there are {source.classes} classes"
        )
    return y.astype(np.int64)


def _how_to_get(source: Source, homes: list[Path]) -> str:
    other = (
        "The Python version of CIFAR is a pickle, which is never read"
        if source.members
        else "On Debian and Ubuntu, apt-get install dataset-fashion-mnist also serves, without --data"
    )
    return (
        f"{source.title} was not found in {' or '.join(map(str, homes))}. Add --download, or get "
        f"{', '.join(source.checksums)} from {source.site} and name the folder with --data. {other}"
    )

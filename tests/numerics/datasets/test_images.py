import gzip
import hashlib
import os
import re
import tarfile
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from lemmata import InputError, load_images
from lemmata.numerics.datasets import images

PIXELS = np.random.default_rng(0).integers(256, size=(4, 3, 32, 32), dtype=np.uint8)
SYSTEM_COPY = images.SYSTEM_FOLDER / "fashion-mnist"


@pytest.fixture(autouse=True)
def no_other_copies(tmp_path, monkeypatch):
    monkeypatch.setenv("LEMMATA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(images, "SYSTEM_FOLDER", tmp_path / "system")


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype(np.uint8).tobytes()


def write_fashion(folder, zipped=True):
    folder.mkdir(parents=True, exist_ok=True)
    arrays = PIXELS[:3, 0], np.array([9, 0, 3]), PIXELS[3:, 0], np.array([5])
    for name, array in zip(images.SOURCES["fashion-mnist"].checksums, arrays):
        (folder / (name if zipped else name[:-3])).write_bytes(gzip.compress(idx(array)) if zipped else idx(array))
    return folder


def write_cifar(name, folder):
    """As the format's page gives it: the labels, then 1024 red, 1024 green and 1024 blue bytes, row by row."""
    source = images.SOURCES[name]
    (folder / source.subfolder).mkdir(parents=True)
    for place, member in enumerate(source.members):
        records = [bytes([19, 90 + place + k] if source.classes == 100 else [place + k]) for k in range(4)]
        data = b"".join(labels + image.tobytes() for labels, image in zip(records, PIXELS))
        (folder / source.subfolder / member).write_bytes(data)
    return folder / source.subfolder


@pytest.mark.skipif(not SYSTEM_COPY.exists() and "CI" not in os.environ, reason="needs dataset-fashion-mnist")
def test_debians_fashion_mnist_is_found_without_a_folder(monkeypatch):
    monkeypatch.setattr(images, "SYSTEM_FOLDER", SYSTEM_COPY.parent)
    data = load_images("fashion-mnist")
    assert (data.train_x.shape, data.test_x.shape) == ((60_000, 1, 28, 28), (10_000, 1, 28, 28))
    assert np.bincount(data.train_y).tolist() == [6_000] * 10
    assert data.train_x.mean() / 255 == pytest.approx(0.286, abs=1e-3)


@pytest.mark.parametrize(("inside", "zipped"), [("", True), ("fashion-mnist", False), ("FashionMNIST/raw", True)])
def test_idx_files(inside, zipped, tmp_path):
    write_fashion(tmp_path / inside, zipped)
    data = load_images("fashion-mnist", tmp_path)
    assert (data.train_y.tolist(), data.test_y.tolist()) == ([9, 0, 3], [5])
    assert (data.train_x == PIXELS[:3, :1]).all()


@pytest.mark.parametrize(("name", "train", "first_test"), [("cifar-10", 20, 5), ("cifar-100", 4, 91)])
@pytest.mark.parametrize("packed", [False, True])
def test_cifar_in_the_official_binary_format(name, train, first_test, packed, tmp_path):
    unpacked = write_cifar(name, tmp_path / "elsewhere" if packed else tmp_path)
    if packed:
        with tarfile.open(tmp_path / f"{name}-binary.tar.gz", "w:gz") as archive:
            archive.add(unpacked, unpacked.name)
    data = load_images(name, tmp_path)
    assert (len(data.train_y), data.test_y.tolist()) == (train, [first_test + k for k in range(4)])
    assert (data.test_x == PIXELS).all()
    assert (data.train_x[-4:] == PIXELS).all()


@pytest.mark.parametrize(
    ("file", "data", "words"),
    [
        ("train-labels-idx1-ubyte.gz", b"<html>", "not an IDX file of labels"),
        ("train-labels-idx1-ubyte.gz", idx(np.arange(3))[:-1], "promises 3 bytes, but it holds 2"),
        ("train-labels-idx1-ubyte.gz", idx(np.arange(2)), "has 2 labels"),
        ("train-labels-idx1-ubyte.gz", idx(np.array([0, 10, 1])), "example 2 has the label 10"),
        ("t10k-images-idx3-ubyte.gz", gzip.compress(idx(PIXELS[0]))[:-20], "cannot be read"),
        ("t10k-images-idx3-ubyte.gz", idx(PIXELS[:1, 0, :9]), "not of the size"),
    ],
    ids=range(6),
)
def test_a_damaged_idx_file_is_named(file, data, words, tmp_path):
    (write_fashion(tmp_path) / file).write_bytes(data)
    with pytest.raises(InputError, match=f"{file}.*{words}"):
        load_images("fashion-mnist", tmp_path)


def test_damaged_cifar_files_are_named(tmp_path):
    (write_cifar("cifar-10", tmp_path) / "test_batch.bin").write_bytes(bytes(3_074))
    with pytest.raises(InputError, match=r"test_batch\.bin: 3,074 bytes are not a whole number"):
        load_images("cifar-10", tmp_path)
    (tmp_path / "cifar-100-binary.tar.gz").write_bytes(b"<html>")
    with pytest.raises(InputError, match="cannot be read as a tar archive"):
        load_images("cifar-100", tmp_path)


@pytest.mark.parametrize(
    ("name", "words"),
    [("fashion-mnist", "apt-get install"), ("cifar-10", "cifar-10-binary.tar.gz"), ("cifar10", "mean 'cifar-10'")],
)
def test_missing_data_says_how_to_get_it_and_fetches_nothing(name, words, monkeypatch):
    monkeypatch.setattr(images, "fetch", None)
    with pytest.raises(InputError, match=re.escape(words)):
        load_images(name)


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Fashion-MNIST's source, replaced by a server on loopback."""
    folder = write_fashion(tmp_path / "site")
    checksums = {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest()
        for name in images.SOURCES["fashion-mnist"].checksums
    }
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        source = replace(
            images.SOURCES["fashion-mnist"], site=f"http://127.0.0.1:{server.server_port}", checksums=checksums
        )
        monkeypatch.setitem(images.SOURCES, "fashion-mnist", source)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder
        server.shutdown()


def test_a_download_is_found_again_without_the_server(site):
    assert load_images("fashion-mnist", download=True).train_y.tolist() == [9, 0, 3]
    for file in site.iterdir():
        file.unlink()
    assert load_images("fashion-mnist").test_y.tolist() == [5]


def test_a_download_with_the_wrong_checksum_is_not_kept(site, tmp_path):
    (site / "train-labels-idx1-ubyte.gz").write_bytes(gzip.compress(idx(np.array([9, 0, 4]))))
    with pytest.raises(InputError, match=r"train-labels.* does not have the SHA-256 checksum"):
        load_images("fashion-mnist", tmp_path / "mine", download=True)
    assert [file.name for file in (tmp_path / "mine").iterdir()] == ["train-images-idx3-ubyte.gz"]


def test_a_failed_download_says_what_else_to_do(site):
    (site / "train-images-idx3-ubyte.gz").unlink()
    with pytest.raises(InputError, match=r"could not be downloaded.*404.*--data"):
        load_images("fashion-mnist", download=True)

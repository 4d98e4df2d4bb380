"""The official binary formats of Fashion-MNIST (IDX) and CIFAR. Neither holds code."""

import gzip
import math
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

import numpy as np

from lemmata.numerics.errors import InputError

_CIFAR_IMAGE = (3, 32, 32)
_UNREADABLE = (OSError, EOFError, zlib.error, tarfile.TarError)


def read_idx(path: Path, axes: int) -> np.ndarray:
    """An array of bytes, from a file that may be gzipped whatever its name."""
    data = file_bytes(path)
    header = 4 + 4 * axes
    if data[:4] != bytes([0, 0, 8, axes]) or len(data) < header:
        raise InputError(f"{path}: not an IDX file of {'images' if axes > 1 else 'labels'}")
    shape = np.frombuffer(data, ">u4", axes, offset=4).tolist()
    if len(data) - header != math.prod(shape):
        raise InputError(
            f"{path}: its header promises {math.prod(shape):,} bytes, but it holds {len(data) - header:,}; get it again"
        )
    if not all(shape):
        raise InputError(f"{path}: holds no examples")
    return np.frombuffer(data, np.uint8, offset=header).reshape(shape)


def read_cifar(data: bytes, label_bytes: int, place: str) -> tuple[np.ndarray, np.ndarray]:
    """Images [image, colour, row, column] and labels. CIFAR-100 has a coarse label, then the fine one that we take."""
    record = label_bytes + math.prod(_CIFAR_IMAGE)
    if not data or len(data) % record:
        raise InputError(f"{place}: {len(data):,} bytes are not a whole number of CIFAR records of {record:,}")
    records = np.frombuffer(data, np.uint8).reshape(-1, record)
    return records[:, label_bytes:].reshape(-1, *_CIFAR_IMAGE), records[:, label_bytes - 1]


def file_bytes(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b\x08") else data
    except _UNREADABLE as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or error}") from None


def archive_members(path: Path, names: Sequence[str]) -> list[bytes]:
    """Read into memory: nothing in the archive is written to disk."""
    contents = {}
    try:
        with tarfile.open(path) as archive:
            for member in archive:
                name = PurePosixPath(member.name).name
                if name in names and member.isfile() and (file := archive.extractfile(member)):
                    contents[name] = file.read()
    except _UNREADABLE:
        raise InputError(f"{path}: cannot be read as a tar archive, and may be cut short; get it again") from None
    for name in names:
        if name not in contents:
            raise InputError(f"{path}: holds no {name}")
    return [contents[name] for name in names]

"""Reading a user's text file, however an editor saved it, and writing a file whole or not at all."""

import codecs
import os
from contextlib import suppress
from pathlib import Path

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError


def read_text(path: Path, fallback: str | None = None) -> str:
    """`fallback` is the encoding of a file that is not UTF-8, where such a file is allowed."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {limits.FILE_BYTES:,} bytes")
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if fallback is None or b"\0" in data:
            raise InputError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
        text = data.decode(fallback, errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", errors="replace"))


def write_bytes(path: Path, data: bytes) -> None:
    """Make the folder if need be. An interruption leaves the earlier file as it was."""
    draft = path.parent / f".{os.urandom(8).hex()}.part"
    try:
        if path.exists() and not path.is_file():  # A device such as /dev/stdout must not be replaced.
            path.write_bytes(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()

"""Reading a user's text file, however an editor saved it, and writing a file whole or not at all."""

import codecs
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, suggestion


def read_text(path: Path, fallback: str | None = None) -> str:
    """`fallback` is the encoding of a file that is not UTF-8, where such a file is allowed."""
    try:
        with path.open("rb") as file:
            data = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}{_similar_file(path)}") from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not the name of a file") from None
    if len(data) > limits.FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {limits.FILE_BYTES:,} bytes")
    try:
        text = data.decode(_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if fallback is None or b"\0" in data:
            raise InputError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
        text = data.decode(fallback, errors="replace")
    # Old tools end a file with Ctrl-Z, and some double the CR or the byte order mark.
    return re.sub("\r\r?\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def unfenced(text: str) -> str:
    """Without the code fence that a copy from a README brings along. Every line keeps its number."""
    found = re.match(r"\s*```\w*", text)
    if not found or not (rest := text[found.end() :].rstrip()).endswith("\n```"):
        return text
    return "\n" * found[0].count("\n") + rest.removesuffix("```")


def _encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # With no mark, UTF-16 shows by the zero in every other byte of ASCII.
    if re.match(rb"(?:[^\0]\0){2}", data):
        return "utf-16-le"
    return "utf-16-be" if re.match(rb"(?:\0[^\0]){2}", data) else "utf-8"


def _similar_file(path: Path) -> str:
    with suppress(OSError):
        if not path.exists():
            return suggestion(path.name, os.listdir(path.parent))
    return ""


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8", errors="replace"))


def require_writable(path: Path) -> None:
    """To say so before a long run, and not after it."""
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    if os.path.isdir(path):
        raise InputError(f"{path}: cannot be written: it is a folder")
    if not folder.is_dir():
        raise InputError(f"{path}: cannot be written: {folder.name} is not a folder")
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise InputError(f"{path}: cannot be written: Permission denied")


def write_bytes(path: Path, data: bytes) -> None:
    """Make the folder if need be. An interruption leaves the earlier file as it was."""
    draft = path.parent / f".{os.urandom(8).hex()}.part"
    try:
        # A device must not be replaced, nor what /dev/stdout leads to.
        if (path.exists() and not path.is_file()) or path.parent == Path("/dev"):
            with path.open("ab") as device:
                device.write(data)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        with suppress(OSError):
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()

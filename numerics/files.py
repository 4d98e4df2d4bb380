"""Reading a user's text file, however an editor saved it, and writing a file whole or not at all."""

import codecs
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, suggestion

# The identities of the files that were read, or named to be. A command replaces none of them.
INPUTS: set[tuple[int, int] | None] = set()


def identity(path: str | Path) -> tuple[int, int] | None:
    """It is the same through every link and spelling. None if there is no such file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def note_input(path: str | Path) -> None:
    INPUTS.add(identity(path))


def read_text(path: Path, fallback: str | None = None) -> str:
    """`fallback` is the encoding of a file that is not UTF-8, where such a file is allowed."""
    note_input(path)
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
    fence = re.match(r"\s*```\w*", text)
    if not fence or not (rest := text[fence.end() :].rstrip()).endswith("\n```"):
        return text
    return "\n" * fence[0].count("\n") + rest.removesuffix("```")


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


def is_device(path: Path) -> bool:
    """A device is added to and not replaced, and so is a file that /dev/stdout leads to."""
    return (os.path.exists(path) and not os.path.isfile(path)) or path.parent == Path("/dev")


def require_writable(path: Path) -> None:
    """To say so before a long run, and not after it."""
    target = path.absolute() if is_device(path) else Path(os.path.realpath(path))
    if os.path.isdir(target):
        raise InputError(f"{path}: cannot be written: it is a folder")
    if os.path.islink(target) and not os.path.exists(target):
        raise InputError(f"{path}: cannot be written: its links go round in a circle")
    folder = next(parent for parent in target.parents if os.path.exists(parent))
    if not folder.is_dir():
        raise InputError(f"{path}: cannot be written: {folder.name} is not a folder")
    if not os.access(target if os.path.exists(target) else folder, os.W_OK):
        raise InputError(f"{path}: cannot be written: Permission denied")


def write_bytes(path: Path, data: bytes) -> None:
    """Make the folder if need be, and keep a symbolic link. An interruption leaves the earlier file as it was."""
    target = Path(os.path.realpath(path))
    draft = target.parent / f".{os.urandom(8).hex()}.part"
    try:
        if is_device(path):
            with path.open("ab") as device:
                device.write(data)
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        with suppress(OSError):
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()

"""The errors that the package raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """Input that is malformed, undefined or past a limit. The message names the cause and the place."""


class UndecidedError(ArithmeticError):
    """A value exists, perhaps, but could not be certified. The message says where the attempt stopped."""


@contextmanager
def located(place: str, once: bool = False) -> Iterator[None]:
    """Put `place` in front of the message of any InputError raised inside; with `once`, unless it is in a `let`."""
    try:
        yield
    except InputError as error:
        if once and str(error).startswith("let "):
            raise
        raise InputError(f"{place}: {error}") from None


def suggestion(word: str, known: Iterable[str]) -> str:
    """A clause that proposes the nearest known word, or nothing."""
    close = get_close_matches(word, sorted(known), n=1, cutoff=0.7)
    return f"; did you mean '{close[0]}'?" if close else ""


def shorten(text: str, length: int = 80) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"

"""Several ranges, conditions or definitions that were typed as one string."""

import re
from collections.abc import Callable

from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.formulas.parse import parse_declarations, parse_definition, parse_formula, split_outside_brackets
from lemmata.numerics.formulas.respelling import with_plain_signs

_NAME = r"[^\W\d]\w*'*"


def separate_ranges(text: str) -> list[str]:
    return _separated(text, parse_declarations, r"[;\n]|\band\b", at_commas=True)


def separate_conditions(text: str) -> list[str]:
    return _separated(text, parse_formula, ";", at_commas=True)


def separate_definitions(text: str) -> list[str]:
    # After `given`, a comma parts the conditions of one definition.
    return _separated(text, parse_definition, r"[;\n]", at_commas="given" not in text)


def _separated(text: str, parse: Callable[[str], object], separator: str, at_commas: bool) -> list[str]:
    """Text that can be read whole stays whole, and so does text whose parts cannot be read either."""
    if not re.search(f"{separator}|,", text) or _reads(text, parse):
        return [text]
    parts = []
    for part in filter(str.strip, split_outside_brackets(text, separator)[::2]):
        parts += _at_commas(part) if at_commas and not _reads(part, parse) else [part]
    return [part.strip() for part in parts] if parts and all(_reads(part, parse) for part in parts) else [text]


def _at_commas(text: str) -> list[str]:
    """A comma among names, as in 'x, y > 0', parts nothing."""
    parts: list[str] = []
    for piece in split_outside_brackets(text, ",")[::2]:
        before, after = (with_plain_signs(own).text.strip() for own in (parts[-1] if parts else "", piece))
        if parts and not re.search(r"[<>=~→]|\bin\b", before):
            parts[-1] += f",{piece}"
            continue
        if re.search(rf"[<>]=?\s*{_NAME}$", before) and re.match(rf"{_NAME}\s*(?:[<>]|$)", after):
            raise InputError(
                f"'{shorten(text)}' is ambiguous, as a comma may list names, as in '0 < x, y < 1', or part two "
                "conditions; give each by itself"
            )
        parts.append(piece)
    return parts


def _reads(text: str, parse: Callable[[str], object]) -> bool:
    try:
        parse(text)
    except InputError:
        return False
    return True

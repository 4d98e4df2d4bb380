"""The statements that ship with the package."""

from collections.abc import Iterable
from functools import cache
from importlib import import_module
from types import ModuleType

from lemmata.theorems.claim import Claim

_PACKAGES = ("pacman", "dis_vs_gen", "classic")


def _contents() -> list[ModuleType]:
    """Each has the `claims()` of its package, and may have `TABLES`."""
    return [import_module(f"lemmata.theorems.{name}.contents") for name in _PACKAGES]


@cache
def _claims() -> tuple[Claim, ...]:
    return tuple(claim for contents in _contents() for claim in contents.claims())


def paper_tables() -> list[tuple[str, str, dict[str, list[str]]]]:
    """Those that are typeset with a paper's claims: its prefix, an upper bound, and the values of its variables."""
    return [table for contents in _contents() for table in getattr(contents, "TABLES", ())]


def catalogue(prefix: str = "") -> list[Claim]:
    """The catalogue's claims whose id starts with `prefix`, in the order of their sources."""
    wanted = matching(prefix, [claim.name for claim in _claims()])
    return [claim for claim in _claims() if claim.name in wanted]


def matching(prefix: str, ids: Iterable[str]) -> set[str]:
    """Whole parts of an id match first, so that eq-4.1 does not bring in eq-4.11."""
    starting = {name for name in ids if name.startswith(prefix)}
    return {name for name in starting if name[len(prefix) :][:1] in ("", "-", ".")} or starting

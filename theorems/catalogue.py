"""The statements that ship with the package."""

from functools import cache
from importlib import import_module

from lemmata.theorems.claim import Claim

_PACKAGES = ("pacman", "dis_vs_gen", "classic")


@cache
def _claims() -> tuple[Claim, ...]:
    return tuple(claim for name in _PACKAGES for claim in import_module(f"lemmata.theorems.{name}.contents").claims())


def catalogue(prefix: str = "") -> list[Claim]:
    """The catalogue's claims whose id starts with `prefix`, in the order of their sources."""
    return [claim for claim in _claims() if claim.name.startswith(prefix)]

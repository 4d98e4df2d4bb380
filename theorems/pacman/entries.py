"""The four kinds of entry. Each is an ordinary Claim, with its source, expected verdict and budget filled in."""

from typing import Any

from lemmata.theorems.claim import Claim

PAPER = "Vera, Rey Vega and Piantanida (2021)"

_PLACES = {
    "def": "Definition {}",
    "thm": "Theorem {}",
    "lemma": "Lemma {}",
    "cor": "Corollary {}",
    "ex": "Example {}",
    "remark": "Remark {}",
    "eq": "equation ({})",
    "text": "Section {}",
    "app": "Appendix {}",
    "footnote": "footnote {}",
    "table": "Table {}",
    "fig": "Figure {}",
}


def theorem(
    name: str, says: str, holds: Any, *ranges: str, effort: float = 0.4, expect: str = "checked", **keys: Any
) -> Claim:
    """A main result, which gets the longer search."""
    return _entry(name, says, holds, ranges, expect=expect, effort=effort, **keys)


def fact(
    name: str, says: str, holds: Any, *ranges: str, effort: float = 0.1, expect: str = "checked", **keys: Any
) -> Claim:
    """An identity, a side remark or a step of a proof."""
    return _entry(name, says, holds, ranges, expect=expect, effort=effort, **keys)


def refuted(name: str, says: str, holds: str, *ranges: str, finding: str, witness: Any, **keys: Any) -> Claim:
    """A statement that fails at `witness`."""
    return _entry(name, says, holds, ranges, expect="refuted", finding=finding, witness=witness, **keys)


def stated(name: str, kind: str, says: str, **keys: Any) -> Claim:
    """What is recorded and not checked."""
    return _entry(name, says, None, (), expect="stated", stated=kind, **keys)


def _entry(name: str, says: str, holds: Any, ranges: tuple[str, ...], at: str | None = None, **keys: Any) -> Claim:
    return Claim(holds, ranges, name=name, says=says, source=_source(name, at), **keys)


def _source(name: str, equations: str | None) -> str:
    """The place that an id such as pacman.thm-4.1-step-x names, then the numbers of the displays."""
    if name.startswith("extra."):
        return f"Our addition to {PAPER}"
    kind, number = name.removeprefix("pacman.").split("-")[:2]
    return ", ".join(filter(None, [PAPER, _PLACES[kind].format(number), equations]))

"""A section of a paper as plain data: its statements, and the functions that they define.

Nothing here makes a Claim. The library is read from the sections, and a Claim needs the library.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from lemmata.theorems.verdicts import Verdict

PROBLEMS = "learning problems"


class Function(NamedTuple):
    """`text` is in the paper's symbols. `keywords` maps a symbol to the name by which users pass that argument."""

    text: str
    keywords: Mapping[str, str]

    @property
    def name(self) -> str:
        return self.text.partition("(")[0]


def unprefixed(name: str) -> str:
    """A paper's function is named paper.name, or _paper_name if it only serves other definitions."""
    return name.split("_", 2)[-1] if name.startswith("_") else name.rpartition(".")[2]


class Section:
    """A statement takes the arguments of Claim, and `at`, from which `cite(name, at)` makes its source.

    The efforts keep the whole catalogue within two minutes.
    """

    def __init__(self, cite: Callable[[str, str | None], str]) -> None:
        self.cite = cite
        self.functions: list[Function] = []
        self.statements: list[dict[str, Any]] = []

    def define(self, equation: str, given: str = "", keywords: Mapping[str, str] | None = None) -> None:
        """A function that any formula may use. It has no value where `given` fails."""
        self.functions.append(Function(f"{equation} given {given}" if given else equation, keywords or {}))

    def theorem(self, name: str, effort: float = 0.4, expect: str = Verdict.CHECKED, **keys: Any) -> None:
        """A main result, which gets the longer search."""
        self._add(name, effort=effort, expect=expect, **keys)

    def fact(self, name: str, effort: float = 0.1, **keys: Any) -> None:
        """An identity, a side remark or a step of a proof, to which the search finds no counterexample."""
        self._add(name, effort=effort, expect=Verdict.CHECKED, **keys)

    def proved(self, name: str, effort: float = 0.1, **keys: Any) -> None:
        """A fact that the prover proves."""
        self._add(name, effort=effort, expect=Verdict.PROVED, **keys)

    def refuted(self, name: str, finding: str, witness: Mapping[str, Any], **keys: Any) -> None:
        """A statement that fails at `witness`."""
        self._add(name, expect=Verdict.REFUTED, finding=finding, witness=witness, **keys)

    def stated(self, name: str, **keys: Any) -> None:
        """What is recorded and not checked."""
        self._add(name, expect=Verdict.STATED, **keys)

    def _add(self, name: str, at: str | None = None, source: str | None = None, **keys: Any) -> None:
        self.statements.append({"name": name, "source": source or self.cite(name, at), **keys})

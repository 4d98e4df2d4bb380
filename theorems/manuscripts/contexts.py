"""How long each context comment lasts."""

from dataclasses import dataclass

from lemmata.theorems.manuscripts.events import Boundary
from lemmata.theorems.manuscripts.setting import Setting


@dataclass(frozen=True)
class _Context:
    """`setting` includes the contexts before it. With a `flaw`, nothing under it can be checked."""

    setting: Setting
    flaw: str | None
    proofs: int
    heading: int


class Contexts:
    """A context lasts to the end of the proof that it stands in, or of the next one; in a preamble, for good."""

    def __init__(self) -> None:
        self._open: list[_Context] = []
        self._lasting = self._proofs = self._heading = 0

    @property
    def setting(self) -> Setting:
        return self._open[-1].setting if self._open else Setting()

    @property
    def flaw(self) -> str | None:
        return self._open[-1].flaw if self._open else None

    def add(self, setting: Setting, flaw: str | None = None) -> None:
        context = _Context(setting, flaw or self.flaw, self._proofs, self._heading)
        last = self._open[-1] if len(self._open) > self._lasting else None
        if last and (last.proofs, last.heading) == (self._proofs, self._heading):
            self._open.pop()
        self._open.append(context)

    def end(self) -> None:
        del self._open[self._lasting :]

    def cross(self, boundary: Boundary) -> None:
        if boundary.kind == "document":
            self._lasting = len(self._open)
        elif boundary.kind == "proof":
            self._proofs += 1
        elif boundary.kind == "heading":
            if not self._heading:
                self._lasting = len(self._open)  # What comes before the first heading is a page's preamble.
            self._heading = boundary.level
            self._open[self._lasting :] = [c for c in self._open[self._lasting :] if c.heading < boundary.level]
        else:
            self._proofs = max(0, self._proofs - 1)
            kept = [context for context in self._open[self._lasting :] if context.proofs <= self._proofs]
            self._open[self._lasting :] = kept if self._proofs else []

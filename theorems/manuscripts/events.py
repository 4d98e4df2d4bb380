"""What a scan of a manuscript finds, in order."""

from dataclasses import dataclass

from lemmata.theorems.manuscripts.comments import Comment


@dataclass(frozen=True, slots=True)
class Remark:
    """A lemmata comment, with the text of its file and where in that it starts and ends."""

    comment: Comment
    path: str
    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Formula:
    """`latex` has its delimiters. `start` and `end` are places in the text of its file."""

    latex: str
    path: str
    line: int
    start: int
    end: int
    is_display: bool
    is_closed: bool = True


@dataclass(frozen=True, slots=True)
class Boundary:
    """`kind` is "document", "proof", "end proof", "qed" or "heading"; the last has a `level`."""

    kind: str
    line: int
    level: int = 0


@dataclass(frozen=True, slots=True)
class Trouble:
    path: str
    line: int
    reason: str


@dataclass(frozen=True, slots=True)
class Words:
    """A piece of the text between formulas, with its commands. Only a scan that is asked for them gives these."""

    text: str


Event = Remark | Formula | Boundary | Trouble | Words


class Lines:
    """The line of each of an ascending series of places in a text."""

    def __init__(self, text: str) -> None:
        self.text, self.place, self.line = text, 0, 1

    def at(self, place: int) -> int:
        self.line += self.text.count("\n", self.place, place)
        self.place = place
        return self.line

"""What a check finds, and the exit status that follows from it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING, Any

from lemmata.numerics.errors import shorten
from lemmata.theorems.verdicts import FLAGGED, Verdict, is_function, is_named_law

if TYPE_CHECKING:
    from lemmata.theorems.claim import Claim

VERSION = 1
# The characters of a witness that a line of output shows.
LONGEST_WITNESS = 400
# What is said of the conclusion of a chain in which a step fails, by its own verdict.
CONCLUSIONS: dict[str, str] = {
    Verdict.PROVED: "is proved all the same",
    Verdict.CHECKED: "survives the search",
    Verdict.REFUTED: "fails too",
    Verdict.ERROR: "is undefined",
    Verdict.UNDECIDED: "is undecided",
    Verdict.DOUBTFUL: "is doubtful too",
    Verdict.UNREAD: "could not be judged",
}


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict on one claim. docs/results.md describes each field; those that do not apply are None."""

    id: str
    verdict: str
    statement: str
    reason: str
    location: str | None = None
    expect: str | None = None
    witness: dict[str, Any] | None = None
    proved_on: str | None = None
    instances: int | None = None
    closest: dict[str, Any] | None = None
    twin: dict[str, Any] | None = None
    steps: list[Result] | None = None
    conclusion: Result | None = None
    certificate: dict[str, Any] | None = field(default=None, repr=False)
    extended: bool | None = None
    uses_z3: bool | None = None
    taken_as_finite: list[str] | None = None
    explanation: list[str] | None = None
    no_proof: str | None = None
    proof: dict[str, str] | None = None
    using: dict[str, str] | None = None
    finding: str | None = None
    source: str | None = None
    note: str | None = None
    experiment: dict[str, Any] | None = None
    seconds: float = 0.0
    written: str | None = None
    hypotheses: list[dict[str, str]] | None = None
    not_understood: list[dict[str, str]] | None = None
    missing_hypothesis: str | None = None
    turns_on: list[str] | None = None
    comment: str | None = None

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expect or (self.verdict, self.expect) == (Verdict.PROVED, Verdict.CHECKED)

    def without_certificates(self) -> Result:
        """A long run keeps its results, but not what would fill its memory."""
        steps = self.steps and [step.without_certificates() for step in self.steps]
        return replace(self, certificate=None, steps=steps)

    def _repr_latex_(self) -> str | None:
        """For Jupyter. The typesetter is slow to load, and most runs do without it."""
        from lemmata.theorems.typesetting.notebook import as_one_formula

        if self.steps and self.steps[0].written is not None:
            # Each inferred step has hypotheses of its own, so the display is no one claim.
            return as_one_formula(
                f"\\text{{Step {number}: }} " + (step._notebook_rows() or f"\\textbf{{{step.verdict}}}")
                for number, step in enumerate(self.steps, start=1)
            )
        rows = self._notebook_rows()
        return as_one_formula([rows]) if rows else None

    def _notebook_rows(self) -> str | None:
        from lemmata.theorems.typesetting.notebook import verdict_rows

        steps = [step.verdict for step in self.steps or ()]
        return verdict_rows(self.statement, self.verdict, self.witness or {}, steps, self.taken_as_finite or [])

    def to_dict(self) -> dict[str, Any]:
        """All but the certificate, which is a document of its own."""
        entry = {key.name: getattr(self, key.name) for key in fields(self) if key.name != "certificate"}
        entry["verdict"] = str(self.verdict)  # A writer of YAML, say, takes no subclass of str.
        entry["steps"] = self.steps and [step.to_dict() for step in self.steps]
        entry["conclusion"] = self.conclusion and self.conclusion.to_dict()
        return {key: value for key, value in entry.items() if value is not None}


def result_for(claim: Claim, verdict: str, reason: str, **details: Any) -> Result:
    facts: dict[str, Any] = {
        "location": claim.location,
        "expect": claim.expect,
        "source": claim.source,
        "note": claim.note,
        "extended": (verdict != Verdict.STATED and claim.meaning.extended) or None,
    }
    finding = claim.finding if verdict == Verdict.REFUTED else None
    return Result(
        id=claim.name, verdict=verdict, statement=claim.statement, reason=reason, finding=finding, **facts, **details
    )


def plural(noun: str, count: int) -> str:
    """The noun as it stands after that number."""
    return noun if count == 1 else f"{noun}s"


def where_finite(means: list[str]) -> str:
    *others, last = means
    return f"where {', '.join(others)} and {last} are finite" if others else f"where {last} is finite"


def numbers_with(verdict: Verdict, steps: Iterable[Result]) -> list[str]:
    """Of the steps that have that verdict, counted from 1."""
    return [str(number) for number, step in enumerate(steps, start=1) if step.verdict == verdict]


def point_text(witness: dict[str, Any], longest: int) -> str:
    """The variables of a witness on one line, cut short after `longest` characters."""
    parts = [value_text(name, value) for name, value in witness.items() if not isinstance(value, dict)]
    return shorten(", ".join(parts), longest)


def value_text(name: str, value: Any) -> str:
    if is_function(name, value):
        return str(value)
    return f"{name} {'~' if is_named_law(value) else '='} {value}".replace("'", "" if isinstance(value, list) else "'")


def grounds(result: Result) -> str:
    """The reason, after the point of a counterexample."""
    point = point_text(result.witness or {}, LONGEST_WITNESS) if result.verdict in FLAGGED else ""
    return f"at {point}: {result.reason}" if point else result.reason


def exit_status(results: Iterable[Result], strict: bool = False) -> int:
    statuses = {_status(result, strict) for result in results}
    return next((status for status in (2, 1, 3) if status in statuses), 0)


def _status(result: Result, strict: bool) -> int:
    if result.as_expected:
        return 0
    if result.verdict == Verdict.ERROR:
        return 2
    if result.verdict in (Verdict.REFUTED, Verdict.NOT_REPRODUCED):
        return 1
    if result.verdict in (Verdict.UNDECIDED, Verdict.DOUBTFUL):
        return 3
    if (result.verdict, result.expect) == (Verdict.CHECKED, Verdict.PROVED):
        return 3
    if result.expect:
        return 1
    return 3 if strict and result.verdict in (Verdict.CHECKED, Verdict.UNREAD) else 0

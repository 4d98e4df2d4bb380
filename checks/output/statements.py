"""Claims and definitions laid out for reading, without checking them."""

from collections.abc import Iterator
from typing import Any

from lemmata.checks.cross_validation.suite import CrossCheck
from lemmata.checks.output.terminal import Terminal
from lemmata.checks.results import LONGEST_WITNESS, point_text
from lemmata.numerics.formulas.printing import let_text
from lemmata.theorems.catalogue import catalogue
from lemmata.theorems.claim import Claim


def entry(job: Claim | CrossCheck) -> dict[str, Any]:
    if isinstance(job, CrossCheck):
        return {"id": job.id, "statement": job.statement}
    table = job.to_dict()
    return {"id": table.pop("name"), "statement": job.statement, **table}


def show(terminal: Terminal, job: Claim | CrossCheck) -> None:
    terminal.line((entry(job)["id"], "bold"))
    for label, text in _rows(job) if isinstance(job, Claim) else [("says", job.statement)]:
        if text:
            terminal.line((f"  {label:<9}", "dim"), text)


def _rows(claim: Claim) -> Iterator[tuple[str, str | None]]:
    yield from (("source", claim.source), ("says", claim.says), ("stated", claim.stated), ("over", claim.over))
    for label, texts in (("let", claim.let), ("for", claim.for_), ("given", claim.given), ("holds", [claim.holds])):
        yield from ((label, text) for text in texts)
    yield from (("where", let_text(definition)) for definition in claim.meaning.definitions if "." in definition.name)
    yield from (("expect", claim.expect), ("finding", claim.finding))
    yield "witness", point_text(claim.witness or {}, LONGEST_WITNESS)
    yield "note", claim.note
    yield from ((label, text) for label, texts in (("using", claim.using), ("have", claim.have)) for text in texts)
    known = {other.name: other for other in catalogue()} if claim.proof else {}
    for name in claim.proof:
        yield "step", f"{name}: {known[name].says or known[name].statement}" if name in known else name

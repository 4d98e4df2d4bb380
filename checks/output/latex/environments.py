"""One result as a theorem-like environment. Its verdict alone decides what it is called."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from lemmata.checks.output.latex import counterexamples
from lemmata.checks.results import CONCLUSIONS, Result, numbers_with, plural
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Node, Relation, conjuncts
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import Unreadable
from lemmata.theorems.derivation import Chain, Derivation
from lemmata.theorems.typesetting.boxes import inline
from lemmata.theorems.typesetting.statements import finite_means, ranges_in_text, statement
from lemmata.theorems.typesetting.text import escaped
from lemmata.theorems.verdicts import Verdict

# The environment of each verdict, and the words in its heading. None is for a claim that was not checked.
_KINDS: dict[str | None, tuple[str, str]] = {
    Verdict.PROVED: ("theorem", ""),
    Verdict.CHECKED: ("claim", "checked, not proved"),
    Verdict.REPRODUCED: ("claim", "reproduced on samples, not proved"),
    Verdict.UNDECIDED: ("claim", "undecided"),
    None: ("claim", "not checked"),
    Verdict.REFUTED: ("refuted", "refuted"),
    Verdict.NOT_REPRODUCED: ("statement", "not reproduced"),
    Verdict.ERROR: ("statement", "error"),
    Verdict.STATED: ("statement", "not checked"),
    Verdict.DOUBTFUL: ("statement", "doubtful"),
    Verdict.UNREAD: ("statement", "not read"),
}
HEADINGS = {"theorem": "Theorem", "claim": "Claim", "refuted": "False claim", "statement": "Statement"}
_MARKS: dict[str, str] = {
    Verdict.REFUTED: "false",
    Verdict.STATED: "assumed",
    Verdict.ERROR: "error",
    Verdict.UNDECIDED: "undecided",
}
_FINDINGS = {
    "assumption": "Its authors declared it as an assumption.",
    "asymptotic": "Its authors declared it to be asymptotic.",
    "convention": "This is a matter of convention.",
}

# The paragraphs of each proof, by the statement that it proves.
Arguments = Mapping[str, list[str]]


@dataclass(frozen=True)
class _Part:
    """A chain that could be read whole, and the results of its steps."""

    claim: Claim
    steps: list[Result]
    chain: Chain | None = None

    def claim_of(self, link: Node) -> Claim:
        """A step of a manuscript has only the context that it needs."""
        return self.chain.claim_of(link, ()) if self.chain else self.claim


def kind(result: Result | None) -> str:
    return _KINDS[result.verdict if result else None][0]


def certified(result: Result) -> list[Result]:
    """What a theorem's proof is made of: its own certificate, or else one for each step."""
    if result.verdict != Verdict.PROVED:
        return []
    return [result] if result.certificate else [step for step in result.steps or () if step.certificate]


def environment(job: Claim | Derivation | Unreadable, result: Result | None, label: str, proofs: Arguments) -> str:
    name, status = _KINDS[result.verdict if result else None]
    claim = job if isinstance(job, Claim) else None
    if claim and claim.stated:
        status = f"{claim.stated}, not checked"
    parts = list(_parts(job, result))
    body = [f"\\texttt{{{escaped(job.name)}}}."] if not claim or claim.name != claim.statement else []
    body += [escaped(claim.says)] if claim and claim.says else []
    for part in parts:
        marks = {place: _MARKS[step.verdict] for place, step in enumerate(part.steps) if step.verdict in _MARKS}
        marks = marks if len(part.steps) > 1 and isinstance(part.claim.meaning.formula, Relation) else {}
        body += statement(part.claim, marks, _rechecking(part, result, len(parts)))
    if claim and claim.problem:
        body.append(f"It is about {counterexamples.problem(claim.problem.to_dict())}.")
    if not parts and result:
        body.append(f"\\texttt{{{escaped(result.statement)}}}")
    remarks = [*(_evidence(parts, result, proofs) if result else ()), *_credits(job)]
    title, font = f"[{status}]" if status else "", "" if name == "theorem" else "\\normalfont"
    return "\n".join(
        [
            f"\\begin{{lemmata{name}}}{title}\\label{{{label}}}",
            f"\\emergencystretch=\\linewidth\\allowdisplaybreaks{font}",
            *body,
            *[f"\\par\\smallskip\\noindent{{\\normalfont {remark}\\par}}" for remark in remarks],
            f"\\end{{lemmata{name}}}",
        ]
    )


def _parts(job: Claim | Derivation | Unreadable, result: Result | None) -> Iterator[_Part]:
    steps = (result.steps or [result]) if result else []
    if isinstance(job, Claim):
        yield _Part(job, steps)
    for chain in job.chains if isinstance(job, Derivation) else ():
        of_chain, steps = steps[: len(chain.steps)], steps[len(chain.steps) :]
        # A chain that cannot be set whole is set step by step, as far as it could be read.
        pieces = (
            [(chain.relation, of_chain)]
            if chain.relation
            else [(step.relation, of_chain[k : k + 1]) for k, step in enumerate(chain.steps)]
        )
        for formula, results in pieces:
            with suppress(InputError):
                yield from [_Part(chain.claim_of(formula, ()), results, chain)] if formula else []


def _rechecking(part: _Part, result: Result | None, parts: int) -> list[str] | None:
    """The further clauses with which the display gives the same verdict again; None where it is not marked."""
    repeatable = (Verdict.PROVED, Verdict.CHECKED, Verdict.REFUTED) if parts == 1 else (Verdict.PROVED, Verdict.CHECKED)
    if part.claim.stated or (result and result.verdict not in repeatable):
        return None
    assumed = [f"assume {number}" for number in numbers_with(Verdict.STATED, part.steps)]
    return [*assumed, "expect refuted"] if result and result.verdict == Verdict.REFUTED else assumed


def _evidence(parts: list[_Part], result: Result, proofs: Arguments) -> Iterator[str]:
    """What the verdict rests on."""
    if result.verdict == Verdict.PROVED:
        if result.taken_as_finite and parts:
            yield f"This holds wherever {inline(finite_means(parts[0].claim, result.taken_as_finite))}."
        yield from _proof(result, proofs)
    elif result.verdict == Verdict.REFUTED:
        yield _counterexample(parts, result)
    elif result.verdict == Verdict.CHECKED:
        if assumed := numbers_with(Verdict.STATED, result.steps or ()):
            yield f"\\emph{{Assumed:}} {plural('step', len(assumed))} {', '.join(assumed)}."
        if result.instances and result.instances > 1:
            yield f"\\emph{{Evidence.}} A search found no counterexample in {result.instances:,} instances."
    elif result.verdict != Verdict.STATED:
        yield f"\\emph{{Reason.}} {escaped(result.reason)}."


def _proof(result: Result, proofs: Arguments) -> Iterator[str]:
    owners = certified(result)
    if not owners or any(part.statement not in proofs for part in owners):
        return
    paragraphs = []
    for number, part in enumerate(owners, start=1):
        heading = "Proof" if part is result else f"Proof of step {number}"
        (layout, _, first), rest = proofs[part.statement][0].partition("\n"), proofs[part.statement][1:]
        paragraphs += [f"{layout}\n\\emph{{{heading}.}} {first}", *rest]
    steps = sum(len(part.certificate["steps"]) for part in owners if part.certificate)
    checked = f"The kernel checked all {steps:,} steps of its certificate" if steps > 1 else "The kernel checked it"
    ending = f"{checked}, trusting Z3" if any(part.uses_z3 for part in owners) else checked
    closing = f"\\leftskip=0em\\rightskip=0pt\\relax\\noindent{{\\footnotesize {ending}.}}\\hfill$\\square$"
    yield "\\par\n".join(paragraphs) + f"\\par\\nopagebreak\n{closing}"


def _counterexample(parts: list[_Part], result: Result) -> str:
    links = [
        (part, link, step)
        for part in parts
        if part.claim.meaning.formula
        for link, step in zip(conjuncts(part.claim.meaning.formula), part.steps)
    ]
    place = next((k for k, (_, _, step) in enumerate(links) if step.verdict == Verdict.REFUTED), None)
    if place is None:
        return f"\\emph{{Counterexample.}} {escaped(result.reason)}."
    part, link, step = links[place]
    claim = part.claim_of(link)
    where = counterexamples.point(claim, step.witness or {})
    subject = f"Step {(result.steps or []).index(step) + 1}" if result.steps else "It"
    ending = result.conclusion.verdict if result.conclusion else ""
    sentences: list[Any] = [
        f"{subject} fails for {where}" if where else f"{subject} fails.",
        counterexamples.sides(claim, link, step.witness or {}),
        step.proved_on
        and f"{'That step' if result.steps else 'It'} is proved for {ranges_in_text(claim, step.proved_on)}.",
        result.steps and result.proved_on and f"The whole is proved for {ranges_in_text(claim, result.proved_on)}.",
        ending in (Verdict.REFUTED, Verdict.CHECKED, Verdict.PROVED) and f"The conclusion {CONCLUSIONS[ending]}.",
        _FINDINGS.get(result.finding or ""),
    ]
    return "\\emph{Counterexample.} " + " ".join(filter(None, sentences))


def _credits(job: Claim | Derivation | Unreadable) -> Iterator[str]:
    if isinstance(job, Unreadable):
        return
    facts = {"Note": "; ".join(filter(None, [job.note, *(job.remarks if isinstance(job, Derivation) else ())]))}
    if isinstance(job, Claim):
        facts |= {"Steps of the argument": ", ".join(job.proof), "Source": job.source or ""}
    if said := [f"\\emph{{{key}:}} {escaped(text.rstrip('.'))}." for key, text in facts.items() if text]:
        yield "\\footnotesize " + " ".join(said)

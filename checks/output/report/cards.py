"""All that the page says of one result."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from markupsafe import Markup

from lemmata.checks.output.report import mathml
from lemmata.checks.output.report.curves import Tail
from lemmata.checks.output.report.illustration import Illustration, Plot
from lemmata.checks.results import Result
from lemmata.checks.runner.targets import Check, Job
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Node, Relation
from lemmata.theorems.catalogue import catalogue
from lemmata.theorems.claim import Claim
from lemmata.theorems.claim_files import Unreadable
from lemmata.theorems.derivation import Chain, Derivation, Heading, Step, step_claim
from lemmata.theorems.typesetting.laws import law_in, law_words
from lemmata.theorems.typesetting.notebook import claim_of_statement
from lemmata.theorems.unmarked.facts import InferredDisplay
from lemmata.theorems.verdicts import Verdict

_LONGEST_TYPESET = 5_000
_FINDINGS = {
    "error": "False as printed.",
    "assumption": "Its authors declared it as an assumption.",
    "asymptotic": "Its authors declared it to be asymptotic.",
    "convention": "A matter of convention.",
}


@dataclass
class Part:
    """A result, or one of its steps. `point` and `law` are its witness. `problem` may be its closest call's."""

    result: Result
    claim: Claim | None = None
    formula: Markup | None = None
    point: list[Markup] = field(default_factory=list)
    problem: str | None = None
    law: list[list[Markup]] = field(default_factory=list)

    @property
    def law_caption(self) -> str:
        return f"With {law_words(law_in(self.result.witness) or {})}:"

    @property
    def reason(self) -> str:
        """Without the text of a step, which the page has typeset."""
        return (
            re.sub(r"\b(step [0-9]+(?: \(\w+\))?), [^:;]*:", r"\1:", self.result.reason)
            if self.result.steps
            else self.result.reason
        )


@dataclass
class Card:
    anchor: str
    whole: Part
    statements: list[mathml.Typeset] = field(default_factory=list)
    steps: list[Part] = field(default_factory=list)
    says: str | None = None
    about: str | None = None
    conclusion: Part | None = None
    command: str | None = None
    plots: list[Plot] = field(default_factory=list)
    tail: Tail | None = None
    no_plot: str | None = None
    within: tuple[Heading, ...] = ()

    @property
    def result(self) -> Result:
        return self.whole.result

    @property
    def verdicts(self) -> list[str]:
        return [self.result.verdict]

    @property
    def finding(self) -> str | None:
        return _FINDINGS.get(self.result.finding or "")

    def illustration(self, example: dict[str, Any]) -> Illustration | None:
        """Of the step that fails, if one does."""
        whole = self.whole.claim
        if whole and whole.meaning.scope.has_random_variables:
            return None
        has_false_step = any(step.result.verdict == Verdict.REFUTED for step in self.steps)
        if self.result.verdict in (Verdict.STATED, Verdict.ERROR) and not has_false_step:
            return None
        for place, part in [*enumerate(self.steps), (None, self.whole)]:
            if part.result.verdict == Verdict.REFUTED and part.claim:
                link = place if part.claim is whole else None
                return Illustration(part.claim, link, place, part.result.witness, example)
        if whole:
            return Illustration(whole, None, None, None, example)
        drawable = ((k, step.claim) for k, step in enumerate(self.steps) if step.claim and not step.claim.stated)
        return next((Illustration(claim, None, place, None, example) for place, claim in drawable), None)


def card_of(job: Job, result: Result, anchor: str, options: list[str]) -> Card:
    """`options` are those of the command that repeats it."""
    with deep_recursion():
        if isinstance(job, Claim):
            card = _of_claim(job, result, anchor)
        elif isinstance(job, Derivation):
            card = _of_derivation(job, result, anchor)
            card.within = job.within
        else:
            card = Card(anchor, Part(result))
    card.command = command_for(job, result, options)
    return card


def part_of_step(result: Result) -> Part:
    """Of an inferred step. Its claim is read back from its statement, to typeset the witness."""
    if result.witness:
        with suppress(InputError), deep_recursion():
            return _part(result, claim_of_statement(result.statement), None)
    return Part(result)


def _of_claim(claim: Claim, result: Result, anchor: str) -> Card:
    statements = _typeset(claim)
    links = statements[0].links if statements else []
    steps = [_part(step, claim, links[k] if k < len(links) else None) for k, step in enumerate(result.steps or ())]
    about = problem_text(claim.problem.to_dict()) if claim.problem else None
    conclusion = None
    if result.conclusion and isinstance(chain := claim.meaning.formula, Relation):
        conclusion = _conclusion(result.conclusion, [_as_chain(claim, chain)])
    return Card(anchor, _part(result, claim, None), statements, steps, claim.says, about, conclusion)


def _of_derivation(derivation: Derivation, result: Result, anchor: str) -> Card:
    steps = []
    pairs = [(chain, step) for chain in derivation.chains for step in chain.steps]
    for (chain, step), of_step in zip(pairs, result.steps or [result]):
        claim = None
        with suppress(InputError):
            claim = step_claim(chain, step)
        steps.append(_alone(of_step, claim))
    wholes = list(_whole_chains(derivation))
    statements = [statement for claim in wholes for statement in _typeset(claim)]
    is_complete = len(statements) == len(derivation.chains)
    if not result.steps:
        return Card(anchor, steps[0], statements)
    # An assumed step need not hold on the whole domain, so a chain with one is not drawn whole.
    is_one_claim = len(derivation.chains) == len(wholes) == 1 and not any(step.assumed for _, step in pairs)
    whole = Part(result, wholes[0] if is_one_claim else None)
    whole.point = next(
        (step.point for step in steps if step.result.witness and step.result.witness == result.witness), []
    )
    conclusion = _conclusion(result.conclusion, derivation.chains) if result.conclusion else None
    return Card(anchor, whole, statements if is_complete else [], steps, conclusion=conclusion)


def _as_chain(claim: Claim, relation: Relation) -> Chain:
    def claim_of(formula: Node, hypotheses: Sequence[Node]) -> Claim:
        return Claim(formula, claim.for_, given=claim.given, let=claim.let, over=claim.over, problem=claim.problem)

    return Chain([Step(link.args[0], link.operators[0], link.args[1], "", "") for link in relation.links()], claim_of)


def _conclusion(result: Result, chains: Sequence[Chain]) -> Part:
    """It is typeset only if it is the very statement that got the verdict."""
    for chain in chains:
        with suppress(InputError):
            if (claim := chain.conclusion()) and claim.statement == result.statement:
                return _alone(result, claim)
    return Part(result)


def _alone(result: Result, claim: Claim | None) -> Part:
    return _part(result, claim, next((row for statement in _typeset(claim) for row in statement.rows), None))


def _whole_chains(derivation: Derivation) -> Iterator[Claim]:
    for chain in derivation.chains:
        with suppress(InputError):
            yield from [chain.claim_of(chain.relation, ())] if chain.relation else []


def _typeset(claim: Claim | None) -> list[mathml.Typeset]:
    """Nothing for a claim that is too long, or that the converter fails on. The page then has its text."""
    if claim and len(claim.statement) <= _LONGEST_TYPESET:
        with suppress(Exception):
            return [mathml.typeset(claim)]
    return []


def _part(result: Result, claim: Claim | None, formula: Markup | None) -> Part:
    values = result.witness or (result.closest or {}).get("at") or {}
    tables = [value for value in values.values() if isinstance(value, dict) and value is not law_in(values)]
    law = law_in(result.witness)
    point = mathml.point(claim, result.witness) if claim and result.witness else []
    problem = problem_text(tables[0]) if tables else None
    return Part(result, claim, formula, point, problem, mathml.law_table(claim, law) if claim and law else [])


def problem_text(table: dict[str, Any]) -> str:
    """A problem file, with a line for each key."""
    return "{" + ",\n ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in table.items()) + "}"


def command_for(job: Check, result: Result, options: list[str]) -> str | None:
    target = result.location or result.id
    if (
        isinstance(job, Derivation | InferredDisplay)
        and job.manuscript
        and target.rpartition(":")[0] != job.manuscript.path
    ):
        target = job.manuscript.path  # A file that it inputs cannot be read alone.
    if isinstance(job, Unreadable) and not result.location:
        return None
    if isinstance(job, Claim) and not result.location and all(job is not claim for claim in catalogue()):
        table = {
            key: value for key, value in job.to_dict().items() if key not in ("note", "source", "says") or job.stated
        }
        table = {key: value for key, value in table.items() if (key, value) != ("name", job.statement)}
        arguments = ", ".join(f"{'for_' if key == 'for' else key}={value!r}" for key, value in table.items())
        return f"lemmata.check(lemmata.Claim({arguments}))"
    return shlex.join(["lemmata", "check", f"./{target}" if target.startswith("-") else target, *options])

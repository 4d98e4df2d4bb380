"""A derivation: chains of steps, each of which may be unreadable or assumed without stopping the others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import reduce

from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, located
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Node, Operation, Relation
from lemmata.theorems.claim import Claim


@dataclass(frozen=True)
class Step:
    """`left operator right`. A part that could not be read is None, and `problem` then says where and why.

    A condition that is no relation, such as an `or`, stands in `left` alone.
    """

    left: Node | None
    operator: str | None
    right: Node | None
    written: str
    location: str
    problem: str | None = None
    assumed: bool = False
    label: str | None = None

    @property
    def relation(self) -> Node | None:
        if self.problem or self.left is None:
            return None
        return Relation((self.left, self.right), (self.operator,)) if self.operator and self.right else self.left

    @property
    def text(self) -> str:
        """As it was understood, or else as it was written."""
        with deep_recursion():
            return to_text(self.relation) if self.relation else self.written


@dataclass(frozen=True)
class Chain:
    """`claim_of(formula, hypotheses)` puts a formula on the chain's domain, narrowed by further hypotheses."""

    steps: Sequence[Step]
    claim_of: Callable[[Node, Sequence[Node]], Claim]

    @property
    def is_mixed(self) -> bool:
        directions = {step.operator[0] for step in self.steps if step.operator}
        return len(self.steps) > 1 and ({"<", ">"} <= directions or "!" in directions)

    @property
    def relation(self) -> Node | None:
        """The whole chain, if all of it could be read."""
        if len(self.steps) == 1:
            return self.steps[0].relation
        if self.is_mixed or any(step.problem for step in self.steps):
            return None
        if not all(step.operator for step in self.steps):
            parts = [step.relation for step in self.steps if step.relation]
            return reduce(lambda a, b: Operation((a, b), "and"), parts)
        sides = [self.steps[0].left, *[step.right for step in self.steps]]
        return Relation(tuple(filter(None, sides)), tuple(step.operator or "" for step in self.steps))

    def conclusion(self) -> Claim | None:
        """What the chain says of its two ends, given the steps that it assumes."""
        first, last, operators = self.steps[0].left, self.steps[-1].right, [step.operator for step in self.steps]
        if len(self.steps) < 2 or self.is_mixed or not (first and last and all(operators)):
            return None
        assumed = [step.relation for step in self.steps if step.assumed and step.relation]
        return self.claim_of(end_to_end(first, operators, last), assumed)


@dataclass
class Manuscript:
    """`skipped` counts the displays that no comment marks."""

    path: str
    skipped: int = 0


@dataclass(frozen=True, eq=False)
class Heading:
    """Of one section, theorem or proof. Two lemmas may have the same title, and never the same heading."""

    title: str


@dataclass(frozen=True)
class Derivation:
    """One display of a manuscript, or a chain in a claim file. `remarks` say how its notation was understood."""

    name: str
    location: str
    chains: Sequence[Chain]
    expect: str | None = None
    note: str | None = None
    remarks: Sequence[str] = ()
    manuscript: Manuscript | None = field(default=None, compare=False)
    # The sections and theorems round it, if its manuscript is read whole.
    within: tuple[Heading, ...] = ()

    @property
    def steps(self) -> list[Step]:
        return [step for chain in self.chains for step in chain.steps]

    @property
    def statement(self) -> str:
        return " | ".join(map(_statement, self.chains))

    def claims(self) -> list[Claim]:
        """A Claim for each chain, or for each step of a chain that assumes some. Raises at an unreadable step."""
        placed = []
        for chain in self.chains:
            for step in chain.steps:
                if step.problem and not step.assumed:
                    raise InputError(step.problem)
            with located(chain.steps[0].location) if self.location else nullcontext():
                if chain.is_mixed:
                    raise InputError(MIXED)
                if (whole := chain.relation) and not any(step.assumed for step in chain.steps):
                    placed.append((chain.claim_of(whole, ()), chain.steps[0].location))
                else:
                    placed += [(step_claim(chain, step), step.location) for step in chain.steps]
        for place, (claim, location) in enumerate(placed, start=1):
            alone = len(placed) == 1
            claim.name, claim.location = (self.name, self.location) if alone else (f"{self.name}.{place}", location)
            claim.expect = self.expect if alone else None
            claim.note = "; ".join(filter(None, [self.note, *self.remarks])) or None
        return [claim for claim, _ in placed]


MIXED = "a chain that mixes ≤ and ≥, or has ≠, concludes nothing; split it into two"


def end_to_end(first: Node, operators: Sequence[str | None], last: Node) -> Relation:
    """What a chain in one direction says of its two ends. It is strict if any step is."""
    direction = next((operator[0] for operator in operators if operator and operator != "=="), "=")
    return Relation((first, last), (direction if direction in operators else direction + "=",))


def step_claim(chain: Chain, step: Step) -> Claim:
    if step.relation is None:
        if step.assumed:
            return Claim(says=step.written, stated="assumption")
        raise InputError(step.problem)
    claim = chain.claim_of(step.relation, ())
    claim.location, claim.stated = step.location, "assumption" if step.assumed else None
    return claim


def unreadable_chain(written: str, location: str, problem: str) -> Chain:
    def claim_of(formula: Node, hypotheses: Sequence[Node]) -> Claim:
        raise InputError(problem)

    return Chain([Step(None, None, None, written, location, problem)], claim_of)


def skipped_displays(entries: Iterable[object]) -> int | None:
    """In all the manuscripts that the entries come from; None if none does."""
    manuscripts = [getattr(entry, "manuscript", None) for entry in entries]
    counts = {id(manuscript): manuscript.skipped for manuscript in manuscripts if manuscript}
    return sum(counts.values()) if counts else None


def _statement(chain: Chain) -> str:
    try:
        if relation := chain.relation:
            return chain.claim_of(relation, ()).statement
    except InputError:
        pass
    return "; ".join(step.text for step in chain.steps)

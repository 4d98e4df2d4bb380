"""A display in its passage: which of its relations are hypotheses or definitions, and which are steps to check."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Name, Node, Relation
from lemmata.theorems.derivation import end_to_end
from lemmata.theorems.manuscripts.items import names_in
from lemmata.theorems.unmarked.facts import (
    Doubt,
    Fact,
    InferredDisplay,
    InferredStep,
    Lifetime,
    is_definition,
    is_notation,
)
from lemmata.theorems.unmarked.forms import head_name, shown
from lemmata.theorems.unmarked.formulas.chains import Chain, Link, chains_of
from lemmata.theorems.unmarked.formulas.mentions import Mention
from lemmata.theorems.unmarked.formulas.parser import LooseParser
from lemmata.theorems.unmarked.prose.declared import with_comments
from lemmata.theorems.unmarked.prose.lifetimes import lifetime_of
from lemmata.theorems.unmarked.prose.naming import named_under_braces
from lemmata.theorems.unmarked.prose.passage import PROOF, RUNNING_TEXT, Passage, Proviso
from lemmata.theorems.unmarked.prose.roles import Role
from lemmata.theorems.unmarked.prose.sentences import Occasion
from lemmata.theorems.unmarked.prose.transcript import Math

HYPOTHESIS, DEFINITION = "a hypothesis", "a definition"
_ANNOUNCES_A_GOAL = ("show", "prove", "claim", "goal", "aim", "establish", "want", "wish", "remains", "verify")


def display_of(math: Math, passage: Passage, steps: list[InferredStep]) -> InferredDisplay:
    name = next((label for label in math.labels if not label.startswith("(")), math.location)
    is_in_a_proof = passage.block.kind == "proof"
    return InferredDisplay(name, math.location, math.expanded or math.latex, steps, passage.within, is_in_a_proof)


class DisplayReader:
    """`seen` has the symbols of all earlier formulas. `facts` gathers what the display adds, for those who cite it."""

    def __init__(self, math: Math, occasion: Occasion, passage: Passage, seen: Collection[str]) -> None:
        self.math, self.occasion, self.passage, self.seen = math, occasion, passage, seen
        self.role = occasion.stretch.role
        self.facts: list[Fact] = []
        self.display = display_of(math, passage, [])

    def read(self, parser: LooseParser) -> InferredDisplay:
        math, passage = self.math, self.passage
        try:
            chains = chains_of(math, parser, passage.last_side)
        except InputError as error:
            self.display.steps.append(InferredStep(None, math.text, math.location, problem=str(error)))
            self._doubt(math.text, None if passage.depth else frozenset())
            return self.display
        self._name_braces(chains, parser)
        premises: list[Link] = []
        for chain, following in zip(chains, [*chains[1:], None]):
            passage.last_side = chain.last_side
            for side in [side for link in chain.links for side in (link.left, link.right) if side]:
                passage.note_use(side, math.location)
            premises = premises if chain.arrow else []
            if following and following.arrow == "\\iff":
                self._converse(chain, following)
                premises = chain.links
            elif following and following.arrow and following.row == chain.row and not chain.arrow:
                premises = chain.links
                self.display.steps += [self._step(link, Proviso(), stated="a premise") for link in premises]
            else:
                self._chain(chain, premises, may_be_a_premise=bool(following and following.arrow))
        is_only_wanted = self.role is Role.WANTED and self.occasion.stretch.cue not in _ANNOUNCES_A_GOAL
        if is_only_wanted or any(chain.arrow for chain in chains):
            # What follows may go on from it.
            self._doubt(math.text, frozenset(names_in(math.items)))
        self.display.remarks += list(parser.reading.remarks)
        return self.display

    def _name_braces(self, chains: Sequence[Chain], parser: LooseParser) -> None:
        sides = [side for chain in chains for link in chain.links for side in (link.left, link.right)]
        # A side that is not read may bind a letter on the brace.
        if all(sides):
            for definition in named_under_braces(self.math, parser, list(filter(None, sides)), self.seen):
                self.passage.define(definition, self.math.location, Proviso(), Lifetime.SECTION)

    def _converse(self, chain: Chain, other: Chain) -> None:
        proviso = self._proviso(chain) + _given(other.links)
        self.display.steps += [self._step(link, proviso, is_asserted=_are_read(other.links)) for link in chain.links]

    def _proviso(self, chain: Chain) -> Proviso:
        """A bare range beside a display is a "for all". A definition there lasts."""
        proviso, location = self.occasion.proviso, self.math.location
        for mention in chain.conditions:
            plain = [subject.name for subject in mention.subjects if isinstance(subject, Name)]
            conditions = [(condition, location) for condition in (*mention.conditions, *mention.guards)]
            proviso += Proviso(frozenset((*mention.general, *(plain if mention.is_range else ()))), tuple(conditions))
        return proviso

    def _chain(self, chain: Chain, premises: Sequence[Link], may_be_a_premise: bool) -> None:
        passage = self.passage
        self.display.remarks += chain.remarks
        proviso = self._proviso(chain) + _given(premises)
        if self._is_hypothesis(chain):
            self._suppose(chain, proviso)
            return
        supposed = [condition for condition, _ in proviso.conditions]
        for condition in [condition for reason in chain.reasons for condition in reason.conditions]:
            if isinstance(condition, Relation) and condition not in supposed:
                passage.take_on_trust(condition, self.math.location, proviso)
        is_asserted = self._is_asserted() and not chain.unread_words and _are_read(premises)
        definitions = [link for place, link in enumerate(chain.links) if self._defines(link, place)]
        for link in definitions:
            assert link.relation
            lifetime = lifetime_of(link.relation, self.occasion.sentence, self.occasion.stretch.cue, link.defines)
            self.facts.append(passage.define(link.relation, link.location, proviso, lifetime))
        steps = [
            self._step(link, proviso, DEFINITION if link in definitions else None, is_asserted and not may_be_a_premise)
            for link in chain.links
        ]
        self.display.steps += steps
        if is_asserted:
            self._derive(chain, steps, proviso)

    def _is_asserted(self) -> bool:
        return self.role is not Role.WANTED and self.role is not Role.CHOSEN

    def _is_hypothesis(self, chain: Chain) -> bool:
        if chain.links and self._defines(chain.links[0], 0) and self.role is not Role.CONDITION:
            return False
        if self.role is Role.CHOSEN:
            return self.passage.block.kind != "theorem" and len(chain.links) <= 2
        if self.role is Role.INTRODUCED:
            return self.occasion.is_bound or (
                chain.whole.is_range and self.occasion.stretch.cue in ("let", "fix", "choose")
            )
        return self.role in (Role.SUPPOSED, Role.CONDITION, Role.QUANTIFIED)

    def _defines(self, link: Link, place: int) -> bool:
        if link.relation is None or link.operator != "==":
            return False
        if not is_definition(link.relation):
            is_announced = link.defines or (self.passage.block.kind == "definition" and self.role is not Role.CONDITION)
            return is_announced and not place and is_notation(link.relation.children[0])
        if link.defines:
            return True
        left, passage = link.relation.children[0], self.passage
        if place or self.role in (Role.WANTED, Role.CONDITION):
            return False
        is_defined = passage.scope.definition_of(left) is not None
        if self.role in (Role.INTRODUCED, Role.SUPPOSED):
            return not is_defined or self.occasion.stretch.cue not in ("where", "with", "write", "writing", "given")
        is_recalled = self.occasion.is_recalled and not passage.is_a_goal(link.relation)
        is_new = head_name(left) not in self.seen or is_recalled
        return not is_defined and passage.block.kind != "theorem" and (is_new or passage.depth == RUNNING_TEXT)

    def _suppose(self, chain: Chain, proviso: Proviso) -> None:
        passage, whole = self.passage, chain.whole
        stated = DEFINITION if passage.block.kind == "definition" else HYPOTHESIS
        self.display.steps += [self._step(link, proviso, stated) for link in chain.links]
        if whole.unread or chain.unread_words or not whole.conditions:
            self._doubt(self.math.text, frozenset(names_in(self.math.items)))
            return
        is_general = passage.depth < PROOF and self.role is not Role.CONDITION
        for condition in whole.conditions:
            self.facts.append(
                passage.suppose(condition, self.math.location, proviso + _own(whole, self.math), is_general)
            )

    def _derive(self, chain: Chain, steps: list[InferredStep], proviso: Proviso) -> None:
        """Each step is a fact, and so is the relation between the ends."""
        passage, links = self.passage, chain.links
        for step in steps:
            if step.relation and not step.stated:
                self.facts.append(passage.derive(step.relation, step.location, proviso, [step], None))
            elif step.problem:
                self._doubt(step.written, frozenset(names_in(self.math.items)))
        operators = [link.operator for link in links]
        directions = {operator[0] for operator in operators if operator}
        first, last = (links[0].left, links[-1].right) if links else (None, None)
        if len(links) < 2 or not (first and last and all(operators)) or {"<", ">"} <= directions or "!" in directions:
            return
        if any(link.defines for link in links[1:]):
            return
        between_ends = end_to_end(first, operators, last)
        ends = replace(steps[0], relation=between_ends, written=shown(between_ends), stated=None, problem=None)
        self.display.conclusions.append((steps, ends))
        self.facts.append(passage.derive(between_ends, self.math.location, proviso, steps, ends))

    def _step(self, link: Link, proviso: Proviso, stated: str | None = None, is_asserted: bool = True) -> InferredStep:
        scope = self.passage.under(proviso, link.relation).plus(doubts=self.occasion.doubts)
        scope = with_comments(scope, self.math.setting, self.math.location)
        step = InferredStep(link.relation, link.written, link.location, scope, link.problem, stated, is_asserted)
        step.neighbours = self.passage.neighbours
        return step

    def _doubt(self, text: str, about: frozenset[str] | None) -> None:
        doubt = Doubt(text, self.math.location, about, self.passage.depth)
        self.passage.scope = self.passage.scope.plus(doubts=[doubt] if self.passage.depth else [])


def _given(links: Sequence[Link]) -> Proviso:
    return Proviso(conditions=tuple((link.relation, link.location) for link in links if link.relation))


def _are_read(links: Sequence[Link]) -> bool:
    return all(link.relation for link in links)


def _own(mention: Mention, math: Math) -> Proviso:
    guards: list[tuple[Node, str]] = [(guard, math.location) for guard in mention.guards]
    return Proviso(frozenset(mention.general), tuple(guards))

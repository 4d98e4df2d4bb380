"""A walk through a manuscript's outline, which decides how far each fact reaches and what each citation gives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import number
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.items import names_in
from lemmata.theorems.unmarked.facts import Doubt, Fact, InferredDisplay, InferredStep, Kind, Scope
from lemmata.theorems.unmarked.formulas.parser import LooseParser
from lemmata.theorems.unmarked.formulas.usage import Usage, usage_of
from lemmata.theorems.unmarked.prose.doubts import quoted
from lemmata.theorems.unmarked.prose.outline import Block, Break, Sentence, outline
from lemmata.theorems.unmarked.prose.passage import PROOF, RUNNING_TEXT, STATEMENT, Passage
from lemmata.theorems.unmarked.prose.sentences import Occasion, SentenceReader
from lemmata.theorems.unmarked.prose.steps import DisplayReader, display_of
from lemmata.theorems.unmarked.prose.transcript import Math, Transcript

# What these sections suppose holds to the end of the manuscript.
_SETTINGS = re.compile(
    r"prelim|notation|setting|set-?up|problem|background|model|assumption|formulation", re.IGNORECASE
)
_FOR_GOOD = re.compile(r"\b(throughout|henceforth|in what follows|from now on|in the sequel|always)\b")
_BASE_TWO = re.compile(r"\b(logarithms?|logs?)\b[^.]{0,60}\bbase[\s~-]+(2|two|\x01)|\bbinary logarithm", re.IGNORECASE)
_NATURAL = re.compile(r"natural log|logarithms are natural", re.IGNORECASE)
_ANY_NORM = re.compile(r"\b(any|arbitrary|some|general|dual|a) norms?\b")
_EXPLAINS = re.compile(r"\b(inequalit(y|ies)|equalit(y|ies)|steps?|lines?|identity)\b")


def inferred_displays(transcript: Transcript) -> dict[Math, InferredDisplay]:
    """One for each display, whether or not a comment marks it."""
    return _Walk(transcript).displays


def _formulas(blocks: Iterable[Block]) -> Iterator[Math]:
    return (math for block in blocks for sentence in block.sentences() for math in sentence.formulas)


def _is_cited_as(label: str, names: Iterable[str]) -> bool:
    r"""An author's \lemmaref{a} may stand for \ref{lem:a}."""
    return any(name == label or name.endswith(f":{label}") for name in names)


class _Walk:
    def __init__(self, transcript: Transcript) -> None:
        root = outline(transcript)
        self.usage = usage_of(math.items for math in transcript.formulas)
        is_base_two = _BASE_TWO.search(transcript.text) and not _NATURAL.search(transcript.text)
        self.log_base = number(2) if is_base_two else None
        self.theorem_of = _theorems_of_proofs(root)
        self.displays: dict[Math, InferredDisplay] = {}
        self.statements: dict[Block, Passage] = {}
        self.assumptions: dict[Block, Scope] = {}
        self.cited_anywhere = {ref.label for sentence in root.sentences() for ref in sentence.references if ref.label}
        self.by_label: dict[str, list[Fact]] = {}
        self.later_citations: list[tuple[InferredDisplay, str]] = []
        self.for_good: set[Fact] = set()
        self.seen: set[str] = set()
        self.location = transcript.formulas[0].location if transcript.formulas else ""
        self._section(root, Passage(root, Scope(), self.usage))
        for display, label in self.later_citations:
            self._cite_later_lemma(display, label)

    def _walk(self, passage: Passage) -> None:
        parts = passage.block.parts
        for part, following in zip(parts, [*parts[1:], None]):
            if isinstance(part, Break):
                if part.is_item or (not passage.case_outlasts_paragraphs and passage.depth != STATEMENT):
                    passage.close_case()
            elif isinstance(part, Sentence):
                self._sentence(part, following if isinstance(following, Sentence) else None, passage)
            else:
                getattr(self, f"_{part.kind}")(part, passage)

    def _inner(self, block: Block, outer: Passage, depth: int, unit: Sequence[Block] = ()) -> Passage:
        """`unit` has the blocks that use their letters as it does."""
        blocks = unit or [block]
        usage = usage_of((math.items for math in _formulas(blocks)), self.usage)
        usage.has_other_norm |= any(_ANY_NORM.search(part.words) for one in blocks for part in one.sentences())
        scope = outer.scope.without(lambda fact: fact.case == outer.case != 0 and outer.depth == RUNNING_TEXT)
        return Passage(block, scope, usage, depth, (*outer.within, block.title) if block.title else outer.within)

    def _section(self, block: Block, outer: Passage) -> None:
        outer.close_case()
        own_text = Block("section", parts=[part for part in block.parts if isinstance(part, Sentence)])
        passage = self._inner(block, outer, RUNNING_TEXT, [own_text])
        self._walk(passage)
        passage.close_case()
        if _SETTINGS.search(block.title) or block.level > 1:
            self.for_good.update(passage.scope.facts if block.level <= 1 else ())
            outer.scope = replace(passage.scope, arbitrary=frozenset())
            return
        earlier = set(outer.scope.facts) | self.for_good
        lasting = passage.scope.without(lambda fact: fact not in earlier and fact.kind is not Kind.DEFINITION)
        outer.scope = replace(lasting, arbitrary=frozenset())

    def _aside(self, block: Block, outer: Passage) -> None:
        passage = self._inner(block, outer, outer.depth)
        self._walk(passage)

    def _definition(self, block: Block, outer: Passage) -> None:
        """What it supposes is only a part of what it defines."""
        passage = self._inner(block, outer, STATEMENT)
        self._walk(passage)
        new = [fact for fact in passage.scope.facts if fact.kind is Kind.DEFINITION and fact not in outer.scope.facts]
        replaced = [outer.scope.definition_of(fact.defined) for fact in new if fact.defined]
        new = [replace(fact, depth=outer.depth, case=0) for fact in new]
        outer.scope = outer.scope.without(replaced.__contains__).plus(new)
        self.by_label |= dict.fromkeys(block.labels, new)

    def _assumption(self, block: Block, outer: Passage) -> None:
        passage = self._inner(block, outer, STATEMENT)
        self._walk(passage)
        facts = [fact for fact in passage.scope.facts if fact not in outer.scope.facts and not fact.case]
        doubts = [doubt for doubt in passage.scope.doubts if doubt.depth == STATEMENT]
        self.assumptions[block] = Scope(tuple(facts), tuple(doubts))
        self.by_label |= dict.fromkeys(block.labels, facts)

    def _theorem(self, block: Block, outer: Passage) -> None:
        unit = [block, *[proof for proof, theorem in self.theorem_of.items() if theorem is block]]
        passage = self._inner(block, outer, max(STATEMENT, outer.depth), unit)
        for assumed in self._assumed_by(unit):
            passage.scope = passage.scope.plus(assumed.facts, assumed.doubts)
        self._walk(passage)
        if passage.cases_opened > 1:
            passage.close_case()
            passage.scope = passage.scope.plus(
                doubts=[Doubt("the cases of the statement", self.location, None, STATEMENT)]
            )
        self.statements[block] = passage
        self.by_label |= {label: list(map(passage.exported, passage.conclusions)) for label in block.labels}

    def _assumed_by(self, unit: Sequence[Block]) -> Iterator[Scope]:
        """The assumptions that it cites, with any between two of them; or else those that nothing cites by name."""
        labels = [ref.label for block in unit for part in block.sentences() for ref in part.references if ref.label]
        blocks = list(self.assumptions)
        cited = [place for place, block in enumerate(blocks) if any(_is_cited_as(x, block.labels) for x in labels)]
        words = " ".join(sentence.words for sentence in unit[0].sentences())
        if cited and re.search(r"§ (-|to|through) §", words):
            cited = list(range(cited[0], cited[-1] + 1))
        for place, block in enumerate(blocks):
            is_standing = self.cited_anywhere.isdisjoint(block.labels) or "assumptions" in words
            if place in cited or (not cited and is_standing):
                yield self.assumptions[block]
        for theorem, passage in self.statements.items():
            names_it = any(ref.label in theorem.labels for part in unit[0].sentences() for ref in part.references)
            if names_it and re.search(
                r"(assumptions|conditions|hypotheses|setting|notations?) (of|as in|in) \w* ?§", words
            ):
                facts = [fact for fact in passage.scope.facts if fact.depth == STATEMENT]
                yield Scope(tuple(facts), tuple(doubt for doubt in passage.scope.doubts if doubt.depth == STATEMENT))

    def _proof(self, block: Block, outer: Passage) -> None:
        passage = self._inner(block, outer, PROOF)
        if statement := self.statements.get(self.theorem_of.get(block, block)):
            passage.usage, passage.neighbours = statement.usage, statement.neighbours
            passage.within = (*outer.within, statement.block.title, block.title or "Proof")
            # A proof in an appendix also has what the appendix defines.
            known = set(statement.scope.facts)
            since = [fact for fact in outer.scope.facts if fact not in known and _adds_to(fact, statement.scope)]
            passage.scope = statement.scope.plus(since)
        elif outer.depth < PROOF:
            doubt = Doubt("the statement that this proves was not found", self.location, None, PROOF)
            passage.scope = passage.scope.plus(doubts=[doubt])
        self._walk(passage)

    def _sentence(self, sentence: Sentence, following: Sentence | None, passage: Passage) -> None:
        if sentence.formulas:
            self.location = sentence.formulas[0].location
        explaining = [following] if following and _EXPLAINS.search(following.words) else []
        labels = [ref.label for one in (sentence, *explaining) for ref in one.references if ref.label]
        before = set(passage.scope.facts) if _FOR_GOOD.search(sentence.words) else None

        def take_display(math: Math, occasion: Occasion) -> None:
            self._display(math, occasion, passage, [*labels, *math.references])

        self.seen |= {name for math in sentence.formulas if not math.is_display for name in names_in(math.items)}
        try:
            SentenceReader(
                sentence, passage, lambda math: self._parser(math, passage.usage), take_display, self.location
            ).read()
        except InputError as error:
            self._give_up(sentence, passage, str(error))
        except Exception as error:
            self._give_up(
                sentence, passage, f"lemmata itself failed here, which is a bug: {type(error).__name__}: {error}"
            )
        if before is not None:
            self.for_good.update(set(passage.scope.facts) - before)

    def _give_up(self, sentence: Sentence, passage: Passage, problem: str) -> None:
        """One sentence never stops the rest."""
        passage.scope = passage.scope.plus(doubts=[Doubt(quoted(sentence), self.location, None, passage.depth)])
        for math in [math for math in sentence.formulas if math.is_display and not math.is_marked]:
            step = InferredStep(None, math.text, math.location, problem=problem)
            self.displays.setdefault(math, display_of(math, passage, [step]))

    def _parser(self, math: Math, usage: Usage) -> LooseParser:
        setting = (
            math.setting
            if math.setting.log_base or not self.log_base
            else replace(math.setting, log_base=self.log_base)
        )
        return LooseParser([], usage, setting, Reading())

    def _display(self, math: Math, occasion: Occasion, passage: Passage, labels: Sequence[str]) -> None:
        reader = DisplayReader(math, occasion, passage, self.seen)
        display = reader.read(self._parser(math, passage.usage))
        self.seen |= names_in(math.items)
        own = self.statements.get(self.theorem_of.get(passage.block, passage.block))
        own_steps = {step for fact in (own.conclusions if own else ()) for step in fact.steps}
        for label in labels:
            facts = self._cited(label)
            if facts is None and passage.depth == PROOF:
                self.later_citations.append((display, label))
            # In its own proof, a theorem serves only if it is proved without it.
            usable = [
                fact if own_steps.isdisjoint(fact.steps) else replace(fact, needs_proof=True) for fact in facts or ()
            ]
            _cite(display, usable, label, bool(facts))
        self.by_label |= {label: list(map(passage.exported, reader.facts)) for label in math.labels}
        self.displays[math] = display

    def _cited(self, label: str) -> list[Fact] | None:
        name = label if label in self.by_label else next((x for x in self.by_label if _is_cited_as(label, [x])), None)
        return self.by_label[name] if name else None

    def _cite_later_lemma(self, display: InferredDisplay, label: str) -> None:
        """Its statement is tested without the results before it, one of which may be this very display."""
        lemmas = [passage for block, passage in self.statements.items() if _is_cited_as(label, block.labels)]
        for passage in lemmas:
            facts = [
                replace(passage.exported(fact), steps=tuple(map(_without_results, fact.steps)), ends=None)
                for fact in passage.conclusions
            ]
            _cite(display, facts, label, True)


def _cite(display: InferredDisplay, facts: list[Fact], label: str, is_read: bool) -> None:
    for step in [*display.steps, *[ends for _, ends in display.conclusions]]:
        # What is still in scope is cited as it stands there.
        in_scope = {(fact.condition, fact.location): fact for fact in step.scope.facts}
        step.cited = [*step.cited, *[in_scope.get((fact.condition, fact.location), fact) for fact in facts]]
        if not is_read:
            step.scope = step.scope.plus(doubts=[Doubt(f"what {label} says", display.location, None)])


def _without_results(step: InferredStep) -> InferredStep:
    scope = step.scope.without(lambda fact: fact.kind is Kind.RESULT)
    return replace(step, scope=scope, cited=[])


def _adds_to(fact: Fact, scope: Scope) -> bool:
    return fact.depth == PROOF or (fact.defined is not None and not fact.case and not scope.definition_of(fact.defined))


def _theorems_of_proofs(root: Block) -> dict[Block, Block]:
    """A proof is of the theorem that its title cites, or else of the last one that has none yet."""
    blocks = list(root.blocks())
    theorems = [block for block in blocks if block.kind == "theorem"]
    proved: dict[Block, Block] = {}
    waiting: list[Block] = []
    for block in blocks:
        if block.kind == "theorem":
            waiting.append(block)
        elif block.kind == "section" and block.level <= 1:
            waiting = []
        elif block.kind == "proof":
            named = [one for label in block.references for one in theorems if _is_cited_as(label, one.labels)]
            if theorem := next(iter(named or waiting[-1:]), None):
                proved[block] = theorem
                waiting = [other for other in waiting if other is not theorem]
    return proved

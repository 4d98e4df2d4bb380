"""A walk through a manuscript's outline, which decides how far each fact reaches and what each citation gives."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Index, Name, Node, number
from lemmata.theorems.derivation import Heading
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.items import names_in
from lemmata.theorems.unmarked.facts import (
    Doubt,
    Fact,
    InferredDisplay,
    InferredStep,
    Kind,
    Lifetime,
    Scope,
    is_index_name,
    subject_of,
)
from lemmata.theorems.unmarked.forms import Property, head_name, names, names_of
from lemmata.theorems.unmarked.formulas.mentions import assigned_in, is_range
from lemmata.theorems.unmarked.formulas.parser import LooseParser
from lemmata.theorems.unmarked.formulas.usage import Usage, usage_of
from lemmata.theorems.unmarked.prose.citations import cite, exported, is_cited_as
from lemmata.theorems.unmarked.prose.doubts import quoted
from lemmata.theorems.unmarked.prose.hedges import denied_labels
from lemmata.theorems.unmarked.prose.lifetimes import (
    FOR_GOOD,
    is_a_book,
    is_a_digression,
    is_a_setting,
    lifetime_that_ends_with,
)
from lemmata.theorems.unmarked.prose.logarithms import bases_named
from lemmata.theorems.unmarked.prose.naming import read_doteq_as_defining
from lemmata.theorems.unmarked.prose.outline import Block, Break, Sentence, outline
from lemmata.theorems.unmarked.prose.passage import PROOF, RUNNING_TEXT, STATEMENT, Passage, Reach, whether_they_hold
from lemmata.theorems.unmarked.prose.roles import Role, role_of_items
from lemmata.theorems.unmarked.prose.sentences import Occasion, SentenceReader
from lemmata.theorems.unmarked.prose.steps import DisplayReader, display_of
from lemmata.theorems.unmarked.prose.transcript import Math, Transcript

_ANY_NORM = re.compile(r"\b(any|arbitrary|some|general|dual|a) norms?\b")
_EXPLAINS = re.compile(r"\b(inequalit(y|ies)|equalit(y|ies)|steps?|lines?|identity)\b")


def inferred_displays(transcript: Transcript) -> dict[Math, InferredDisplay]:
    """One for each display, whether or not a comment marks it."""
    return _Walk(transcript).displays


def _formulas(blocks: Iterable[Block]) -> Iterator[Math]:
    return (math for block in blocks for sentence in block.sentences() for math in sentence.formulas)


class _Walk:
    def __init__(self, transcript: Transcript) -> None:
        root = outline(transcript)
        read_doteq_as_defining(list(root.sentences()))
        self.is_a_book = is_a_book(root)
        self.usage = usage_of(math.items for math in transcript.formulas)
        self.bases = bases_named(transcript)
        self.theorem_of = _theorems_of_proofs(root)
        self.displays: dict[Math, InferredDisplay] = {}
        self.statements: dict[Block, Passage] = {}
        # What was known before each theorem, and before the current section.
        self.before_theorem: dict[Block, set[Fact]] = {}
        self.before_section: set[Fact] = set()
        self.assumptions: dict[Block, Scope] = {}
        self.algorithms: dict[str, list[Fact]] = {}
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
        # The role with which the items of the current list start.
        listed: Role | None = None
        for previous, part, following in zip([None, *parts], parts, [*parts[1:], None]):
            if isinstance(part, Break):
                if part.ends_a_list:
                    listed = None
                elif part.is_item and not passage.is_in_an_item and isinstance(previous, Sentence):
                    listed = listed or role_of_items(previous)
                if listed is not Role.SUPPOSED:
                    self._break(part, passage)
            elif isinstance(part, Sentence):
                if part.starts_with(["then"]):
                    listed = None
                self._sentence(part, following if isinstance(following, Sentence) else None, passage, listed)
            else:
                getattr(self, f"_{part.kind}")(part, passage)

    def _break(self, gap: Break, passage: Passage) -> None:
        passage.is_on_an_event = False
        if gap.is_item or gap.ends_a_list:
            passage.end_item(another_follows=gap.is_item)
        elif passage.depth != STATEMENT:
            passage.close_cases(Reach.PARAGRAPH)

    def _inner(self, block: Block, outer: Passage, depth: int, unit: Sequence[Block] = ()) -> Passage:
        """`unit` has the blocks that use their letters as it does."""
        blocks = unit or [block]
        usage = usage_of((math.items for math in _formulas(blocks)), self.usage)
        usage.has_other_norm |= any(_ANY_NORM.search(part.words) for one in blocks for part in one.sentences())
        if outer.depth == RUNNING_TEXT:
            outer.close_cases()
        within = (*outer.within, Heading(block.title)) if block.title else outer.within
        return Passage(block, outer.scope, usage, depth, within)

    def _section(self, block: Block, outer: Passage) -> None:
        own_text = Block("section", parts=[part for part in block.parts if isinstance(part, Sentence)])
        passage = self._inner(block, outer, RUNNING_TEXT, [own_text])
        before = set(outer.scope.facts)
        if block.level <= 1:
            self.before_section = before
        self._walk(passage)
        passage.close_cases()
        is_setting = is_a_setting(block, self.is_a_book)
        if is_a_digression(block) and not is_setting:
            ended = [fact for fact in passage.scope.facts if fact not in before]
            outer.scope = outer.scope.plus(doubts=_whether_they_still_hold(ended))
            return
        if is_setting or block.level > 1:
            self.for_good.update(passage.scope.facts if block.level <= 1 else ())
            outer.scope = replace(passage.scope, arbitrary=frozenset())
            return
        longest = lifetime_that_ends_with(block, self.is_a_book)
        ended = [
            fact
            for fact in passage.scope.facts
            if fact not in before and fact not in self.for_good and not (fact.defined and fact.lifetime > longest)
        ]
        lasting = replace(passage.scope.without(set(ended).__contains__), arbitrary=frozenset())
        outer.scope = lasting.plus(doubts=_whether_they_still_hold(ended))

    def _aside(self, block: Block, outer: Passage) -> None:
        passage = self._inner(block, outer, outer.depth)
        self._walk(passage)

    def _definition(self, block: Block, outer: Passage) -> None:
        """What it supposes is only a part of what it defines."""
        passage = self._inner(block, outer, STATEMENT)
        self._walk(passage)
        new = [fact for fact in passage.scope.facts if fact.kind is Kind.DEFINITION and fact not in outer.scope.facts]
        new = [
            replace(fact, depth=outer.depth, case=0, lifetime=_lifetime_of_a_stated(fact))
            for fact in new
            if fact.lifetime is not Lifetime.PARAGRAPH
        ]
        outer.scope = _redefined(outer.scope, new)
        self.by_label |= dict.fromkeys(block.labels, new)

    def _algorithm(self, block: Block, outer: Passage) -> None:
        """Its inputs keep their ranges, and a term of a sequence is defined if just one line always sets it."""
        passage = self._inner(block, outer, STATEMENT)
        self._walk(passage)
        targets = [assigned_in(self._parser(math, passage.usage), math.items) for math in _formulas([block])]
        new = [
            replace(fact, depth=outer.depth, lifetime=Lifetime.PAPER)
            for fact in passage.scope.facts
            if fact not in outer.scope.facts and not fact.case and _outlasts_its_algorithm(fact, targets)
        ]
        defined = [fact.defined for fact in new]
        changed = {head_name(target) for target in targets if target and target not in defined}
        changed |= {name for doubt in passage.scope.doubts if doubt.depth == STATEMENT for name in doubt.names or ()}
        counters = {name for name in changed if name and is_index_name(name)}
        doubt = Doubt(
            "what the algorithm does", self.location, frozenset(filter(None, changed - counters)), outer.depth
        )
        outer.scope = _redefined(outer.scope, new).plus(doubts=[doubt] if doubt.names else [])
        self.algorithms |= dict.fromkeys(block.labels, new)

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
        self.before_theorem[block] = set(outer.scope.facts)
        cited = [reference.label for sentence in block.sentences() for reference in sentence.references]
        for label in filter(self.algorithms.__contains__, cited):
            passage.scope = _redefined(passage.scope, self.algorithms[str(label)])
        assumed = list(self._assumed_by(unit))
        for scope in assumed:
            passage.scope = passage.scope.plus(scope.facts, scope.doubts)
        left_out = [fact for scope in self.assumptions.values() if scope not in assumed for fact in scope.facts]
        passage.scope = passage.scope.plus(doubts=whether_they_hold(left_out, RUNNING_TEXT))
        self._walk(passage)
        self.by_label |= dict.fromkeys(block.labels, passage.exports)
        # Its proof has only the hypotheses that all its conclusions share.
        passage.close_unshared_cases()
        self.statements[block] = passage

    def _assumed_by(self, unit: Sequence[Block]) -> Iterator[Scope]:
        """The assumptions that it cites, with any between two of them; or else those that nothing cites by name."""
        labels = [ref.label for block in unit for part in block.sentences() for ref in part.references if ref.label]
        denied = [label for block in unit for part in block.sentences() for label in denied_labels(part)]
        blocks = [block for block in self.assumptions if not any(is_cited_as(x, block.labels) for x in denied)]
        cited = [place for place, block in enumerate(blocks) if any(is_cited_as(x, block.labels) for x in labels)]
        words = " ".join(sentence.words for sentence in unit[0].sentences())
        if re.search(r"§ or (\w+ )?§", words):
            return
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
            passage.within = (*outer.within, *statement.within[-1:], Heading(block.title or "Proof"))
            passage.scope = self._with_later_text(statement, outer.scope)
            passage.goals = [fact.condition for fact in statement.conclusions]
        elif outer.depth < PROOF:
            doubt = Doubt("the statement that this proves was not found", self.location, None, PROOF)
            passage.scope = passage.scope.plus(doubts=[doubt])
        self._walk(passage)

    def _with_later_text(self, statement: Passage, here: Scope) -> Scope:
        """A proof in an appendix has what was defined since its theorem, but nothing that the theorem set aside."""
        known = self.before_theorem[statement.block] | set(statement.scope.facts)
        stated, scope = names_of(statement.neighbours), statement.scope
        for fact in [fact for fact in here.facts if fact not in known]:
            is_near = fact not in self.before_section
            if fact.depth == PROOF:
                scope = scope.plus([fact])
            elif fact.case:
                continue
            elif fact.defined:
                earlier = scope.definition_of(fact.defined)
                may_be_meant = is_near or fact.lifetime >= Lifetime.CHAPTER or head_name(fact.defined) not in stated
                if not earlier and may_be_meant:
                    scope = scope.plus([fact])
                elif not earlier:
                    scope = scope.plus(doubts=_whether_they_still_hold([fact]))
                elif is_near and not earlier.depth and earlier.condition != fact.condition:
                    scope = scope.retracting([earlier], head_name(fact.defined) or "").plus([fact])
            elif fact.kind is Kind.HYPOTHESIS and (is_near or fact in self.for_good):
                is_on_new_symbols = not any(
                    name in stated or statement.scope.says_anything_of(name) for name in fact.names
                )
                if is_on_new_symbols:
                    scope = scope.plus([fact])
        return scope

    def _sentence(self, sentence: Sentence, following: Sentence | None, passage: Passage, start: Role | None) -> None:
        if sentence.formulas:
            self.location = sentence.formulas[0].location
        explaining = [following] if following and _EXPLAINS.search(following.words) else []
        labels = [ref.label for one in (sentence, *explaining) for ref in one.references if ref.label]
        labels = [label for label in labels if label not in denied_labels(sentence)]
        if re.search(r"§ or (\w+ )?§", sentence.words):
            labels = []
        before = set(passage.scope.facts) if FOR_GOOD.search(sentence.words) else None

        def take_display(math: Math, occasion: Occasion) -> None:
            self._display(math, occasion, passage, [*labels, *math.references])

        self.seen |= {name for math in sentence.formulas if not math.is_display for name in names_in(math.items)}
        try:
            SentenceReader(
                sentence, passage, lambda math: self._parser(math, passage.usage), take_display, self.location, start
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
        setting = math.setting
        if not setting.log_base and len(self.bases) == 1 and "e" not in self.bases:
            setting = replace(setting, log_base=number(int(*self.bases)))
        return LooseParser([], usage, setting, Reading())

    def _display(self, math: Math, occasion: Occasion, passage: Passage, labels: Sequence[str]) -> None:
        if len(self.bases) > 1 and not math.setting.log_base and re.search(r"\\log(?!\s*_)", math.expanded):
            doubt = Doubt("the base of the logarithm, which is read as e", math.location, None)
            occasion = replace(occasion, doubts=(*occasion.doubts, doubt))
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
            cite(display, usable, label)
        self.by_label |= {label: [exported(fact, passage.scope) for fact in reader.facts] for label in math.labels}
        self.displays[math] = display

    def _cited(self, label: str) -> list[Fact] | None:
        name = label if label in self.by_label else next((x for x in self.by_label if is_cited_as(label, [x])), None)
        return self.by_label[name] if name else None

    def _cite_later_lemma(self, display: InferredDisplay, label: str) -> None:
        """Its statement is tested without the results before it, one of which may be this very display."""
        lemmas = [passage for block, passage in self.statements.items() if is_cited_as(label, block.labels)]
        for passage in lemmas:
            facts = [
                replace(fact, steps=tuple(map(_without_results, fact.steps)), ends=None) for fact in passage.exports
            ]
            cite(display, facts, label)


def _is_a_condition(fact: Fact) -> bool:
    """A hypothesis that gives more than a sort."""
    if isinstance(fact.condition, Property):
        return fact.condition.name in ("convex", "strongly_convex", "smooth", "lipschitz", "independent", "iid", "psd")
    return fact.kind is Kind.HYPOTHESIS


def _lifetime_of_a_stated(definition: Fact) -> Lifetime:
    """A book keeps its notation, such as H(X). Plain letters and sequences it uses again."""
    return Lifetime.PAPER if isinstance(definition.defined, Name | Index) else Lifetime.BOOK


def _whether_they_still_hold(ended: Sequence[Fact]) -> list[Doubt]:
    """A definition that has ended casts a doubt only on what it defined."""
    doubts = whether_they_hold(list(filter(_is_a_condition, ended)), RUNNING_TEXT)
    for fact in ended:
        if fact.defined and (name := head_name(fact.defined)):
            doubts += [replace(doubt, names=frozenset([name])) for doubt in whether_they_hold([fact], RUNNING_TEXT)]
    return doubts


def _redefined(scope: Scope, facts: Sequence[Fact]) -> Scope:
    replaced = [scope.definition_of(fact.defined) for fact in facts if fact.defined]
    return scope.without(lambda fact: fact in replaced or fact in facts).plus(facts)


def _outlasts_its_algorithm(fact: Fact, targets: Sequence[Node | None]) -> bool:
    if fact.defined:
        return targets.count(fact.defined) == 1
    is_a_counter = any(map(is_index_name, names(subject_of(fact.condition))))
    return fact.kind is Kind.HYPOTHESIS and is_range(fact.condition) and not is_a_counter


def _without_results(step: InferredStep) -> InferredStep:
    scope = step.scope.without(lambda fact: fact.kind is Kind.RESULT)
    return replace(step, scope=scope, cited=[])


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
            named = [one for label in block.references for one in theorems if is_cited_as(label, one.labels)]
            if theorem := next(iter(named or waiting[-1:]), None):
                proved[block] = theorem
                waiting = [other for other in waiting if other is not theorem]
    return proved

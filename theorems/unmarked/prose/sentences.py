"""One sentence of a passage: its hypotheses join the facts, and its displays become steps."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from lemmata.numerics.formulas.tree import Name, Node, Relation
from lemmata.theorems.manuscripts.items import texts
from lemmata.theorems.unmarked.facts import Doubt, Fact, indices_in, is_definition
from lemmata.theorems.unmarked.forms import head_name, names, names_of
from lemmata.theorems.unmarked.formulas.mentions import Mention, is_range, read_mention
from lemmata.theorems.unmarked.formulas.parser import LooseParser
from lemmata.theorems.unmarked.prose.doubts import appeals_to_more, doubts_in, quoted
from lemmata.theorems.unmarked.prose.lifetimes import lifetime_of
from lemmata.theorems.unmarked.prose.naming import with_verbal_definitions
from lemmata.theorems.unmarked.prose.outline import Sentence
from lemmata.theorems.unmarked.prose.passage import (
    PROOF,
    RUNNING_TEXT,
    STATEMENT,
    Passage,
    Proviso,
    Reach,
    whether_they_hold,
)
from lemmata.theorems.unmarked.prose.phrases import Phrases
from lemmata.theorems.unmarked.prose.roles import PROVISOS, Role, Stretch, binds_a_display, roles, with_a_conclusion
from lemmata.theorems.unmarked.prose.transcript import Math

_STARTS_A_CLAUSE = ("and", "then", "while", "whereas", "but", "so", "hence", "thus", "that", ":")
_ENDS_A_CASE = (
    "otherwise|else|if not|on the other hand|conversely|finally|in summary|in general",
    r"(\w+ , )?(in|for) (both|either|all|any|the (other|remaining|general|opposite|second)) cases?",
    r"(now )?(suppose|assume) (not|otherwise|the (contrary|opposite))|if (this|that|it) (fails|is not|does not)",
    r"(now )?(if|suppose|assume)( that)?( @)? instead|case ([2-9]|ii+|[b-d])( \w+)*$|on the complement",
    r"the (other|remaining|opposite) cases?|combining (the|these|both|all)( \w+)? cases",
)
# With these a proof turns to something else, for which nothing that it has supposed so far need hold.
_ENDS_ALL_CASES = re.compile(
    r"^(for general @|ii+\b)|\b(treat|consider|turn to|handle|prove) the general case\b"
    r"|\b(for|prove|show|turn to) the (converse|(other|reverse) (direction|implication)"
    r"|(second|third|last) (claim|part|statement|assertion))\b"
)
_DIRECTIONS = ("\\Leftarrow", "\\Rightarrow", "\\Longleftarrow", "\\Longrightarrow", "\\impliedby", "\\implies")
_LIFTS_AN_ASSUMPTION = re.compile(r"\b(remove|drop|lift|relax) (this|that) (assumption|restriction|condition)\b")
_ENDS_A_BASE_CASE = re.compile(r"\binducti(ve|on) step\b|\bbase case( @)? is\b")
_FOR_A_START = re.compile(
    r"\b(for (now|the moment|instance|example)|(let|take|consider) (first @|@ first)|first (take|consider) @)"
)
# After these, the case of the sentence is done with.
_SETTLES_A_CASE = re.compile(
    r"\b(trivial(ly)?|nothing to (prove|show)|(are|is) (done|finished|obvious|clear|immediate)|vacuous(ly)?"
    r"|(?<!for )(?<!towards )(a|which) contradict(ion|s)|contradicting|absurd|impossible"
    r"|(this|that) contradicts|(which|this) (violates|cannot (happen|be|hold)))\b|^contradiction$"
    r"|^(for|if|when) @ (, )?the (claim|statement|result|bound) (holds|is true|follows[^@]*)$"
    r"|^the case( where| when| of)? @ (is|was|has been|follows|can be)\b[^@]*$|^even (if|when) @[^@]*$"
)
_ADDS_TO_A_CASE = ("also", "further", "furthermore", "moreover", "addition", "additionally")
_ON_AN_EVENT = re.compile(
    r"\b(with (high |positive |constant )?probability(?! one)"
    r"|(on|under) (the|this|that) (\w+ )?event|condition(ed|ing) on)\b"
)
_DEFINES_A_PROPERTY = re.compile(r"\b(is|are|call|say)\b.*\b(if|iff|whenever)\b|^an? .*\bis an? .*\bsuch that\b")
_RECALLS_A_DEFINITION = re.compile(r"\brecall(ing)?( (that|the definitions?( of @)?|from §( that)?))?( [,:])?$")
_IS_EXPLAINED = "(denotes|to denote) (that|the event)|to (mean|indicate)"
_JUSTIFIES = ("indeed", "to (see|prove|show|verify) (this|why|it)", "this is because")
_IS_ARBITRARY = re.compile(r"\barbitrary( \w+){0,2} @|@(?= (is|be) (now )?arbitrary)")
_SINGLES_OUT = re.compile(
    r"\b(suboptimal|optimal|(in)?active|good|bad|other|remaining|surviving|eliminated|such|distinct|non( - )?zero)"
    r"( [a-z]+)?$"
)
_APPLIES_A_RESULT = re.compile(r"\b(apply|applying|applied|invoke|use)\b.*(§|lemma|theorem|inequality).* with\b")
_BEFORE_A_PLACE = ("in", "at", "to", "from", "near", "around", "point", "value")
_SAYS_MORE = ("is", "has", "satisfies", "obeys", "achieves", "makes", "lies", "converges")
_BRINGS_IN = ("let", "fix", "take", "consider", "given", "pick")
_STARTS = {"assumption": Role.SUPPOSED, "definition": Role.SUPPOSED, "algorithm": Role.INTRODUCED}


@dataclass
class Part:
    """What one place of a sentence says: an inline formula, a set phrase, or a display."""

    place: int
    stretch: Stretch
    location: str
    mention: Mention = field(default_factory=Mention)
    display: Math | None = None
    is_a_phrase: bool = False
    # As in "for every suboptimal arm i". What is said of that i does not hold of arm 1.
    is_singled_out: bool = False

    @property
    def role(self) -> Role:
        return self.stretch.role

    @property
    def proviso(self) -> Proviso:
        """If it has the role of one. "For x ∈ X" is a "for all"."""
        mention = self.mention
        gives_a_range = mention.is_range and bool(mention.conditions)
        is_general = self.role is Role.QUANTIFIED or (self.stretch.cue == "for" and gives_a_range)
        is_general = is_general and not self.is_singled_out
        general = [subject.name for subject in mention.subjects if isinstance(subject, Name)] if is_general else []
        conditions = [(condition, self.location) for condition in (*mention.conditions, *mention.guards)]
        return Proviso(frozenset((*general, *mention.general)), tuple(conditions))


@dataclass(frozen=True)
class Occasion:
    """What the sentence round a display says of it."""

    sentence: Sentence
    stretch: Stretch
    proviso: Proviso
    is_bound: bool
    is_recalled: bool
    doubts: tuple[Doubt, ...]


class SentenceReader:
    """`take_display` is called for each display, once the sentence's hypotheses are in force."""

    def __init__(
        self,
        sentence: Sentence,
        passage: Passage,
        parser_for: Callable[[Math], LooseParser],
        take_display: Callable[[Math, Occasion], None],
        location: str,
        start: Role | None = None,
    ) -> None:
        ends_a_theorem = passage.block.kind == "theorem" and sentence is list(passage.block.sentences())[-1]
        sentence = with_verbal_definitions(sentence, parser_for)
        self.sentence, self.passage, self.take_display, self.location = sentence, passage, take_display, location
        self.formulas = {place: token for place, token in enumerate(sentence.tokens) if isinstance(token, Math)}
        self.mentions = {
            place: read_mention(parser_for(math), math.items)
            for place, math in self.formulas.items()
            if not math.is_display
        }
        ranges = [self.formulas[place] for place, mention in self.mentions.items() if mention.is_range]
        self.stretches = roles(sentence, start or _STARTS.get(passage.block.kind, Role.CLAIMED), ranges.__contains__)
        if ends_a_theorem and not passage.conclusions and not start:
            self.stretches = with_a_conclusion(sentence, self.stretches, ranges.__contains__)
        self.phrases = Phrases(sentence, self.mentions)
        self.known_before = passage.scope

    def read(self) -> None:
        passage, parts = self.passage, sorted(self._parts(), key=lambda part: part.place)
        words = self.sentence.words
        self._end_what_it_turns_from()
        if self.sentence.starts_with(_JUSTIFIES):
            passage.await_proofs()
        passage.just_claimed = []
        if self.sentence.starts_with(["then"]) and not passage.has_announced_a_claim:
            # As in "The step size satisfies η ≤ 1/L. Then …", these may have been hypotheses.
            passage.scope = passage.scope.plus(doubts=whether_they_hold(passage.conclusions, passage.depth))
        passage.defines_a_property |= passage.block.kind == "definition" and bool(_DEFINES_A_PROPERTY.search(words))
        passage.is_on_an_event |= bool(_ON_AN_EVENT.search(words))
        passage.is_an_induction |= passage.depth == PROOF and bool(re.search(r"\binducti", words))
        for part in parts:
            for formula in filter(None, [*part.mention.conditions, part.mention.value]):
                passage.note_use(formula, part.location)
        for clause in self._clauses(parts):
            self._read_clause(clause)
        passage.has_announced_a_claim |= any(stretch.cue and stretch.role is Role.CLAIMED for stretch in self.stretches)
        if _SETTLES_A_CASE.search(words) and not self._turns_to_another_case:
            passage.close_last_case()
        if _ENDS_A_BASE_CASE.search(words) and "base" in self.sentence.tokens:
            passage.close_cases(Reach.PARAGRAPH)

    def _end_what_it_turns_from(self) -> None:
        passage, words = self.passage, self.sentence.words
        first = self.sentence.tokens[0]
        is_a_direction = isinstance(first, Math) and "".join(texts(first.items)) in _DIRECTIONS
        if passage.depth == PROOF and (is_a_direction or _ENDS_ALL_CASES.search(words)):
            passage.close_cases()
        elif _LIFTS_AN_ASSUMPTION.search(words):
            passage.lift_last_assumption()
        elif self.sentence.starts_with(_ENDS_A_CASE):
            passage.close_last_case()
        elif _ENDS_A_BASE_CASE.search(words):
            passage.close_cases(Reach.PARAGRAPH)
        if self.sentence.starts_with(["on the complement"]):
            passage.scope = passage.scope.without(lambda fact: fact.is_on_an_event)
            passage.scope = passage.scope.plus(
                doubts=[Doubt(quoted(self.sentence), self.location, None, passage.depth)]
            )
        for match in _IS_ARBITRARY.finditer(words):
            mention = self.mentions.get(words.count(" ", 0, match.end()), Mention())
            for subject in mention.subjects:
                passage.undefine(subject)

    @cached_property
    def _turns_to_another_case(self) -> bool:
        """As "if x = 0 there is nothing to prove, so suppose that x > 0" does."""
        settled = _SETTLES_A_CASE.search(self.sentence.words)
        return bool(settled and re.search(r"\b(suppose|assume)\b", self.sentence.words[settled.end() :]))

    def _parts(self) -> Iterator[Part]:
        for place, math in self.formulas.items():
            if math.is_display:
                yield Part(place, self.stretches[place], math.location, display=math)
            else:
                stretch = self.stretches[place]
                before = Sentence(self.sentence.tokens[:place]).words
                is_singled_out = stretch.role is Role.QUANTIFIED and bool(_SINGLES_OUT.search(before))
                yield Part(place, stretch, math.location, self.mentions[place], is_singled_out=is_singled_out)
        for condition, place in self.phrases.said:
            nearest = min(self.formulas, key=lambda other: abs(other - place))
            stretch = self.stretches[place] if place >= 0 else Stretch(Role.INTRODUCED, "with")
            subjects = list(condition.children[:1]) if stretch.role is not Role.CLAIMED else []
            yield Part(
                place, stretch, self.formulas[nearest].location, Mention([condition], subjects), is_a_phrase=True
            )

    def _clauses(self, parts: list[Part]) -> Iterator[list[Part]]:
        """A new one starts at the second "if" of "if A, then B, and if C, then D"."""
        clause: list[Part] = []
        for part in parts:
            is_next = (
                any(map(_is_a_claim, clause)) and self._starts_a_clause(part) and clause[-1].stretch != part.stretch
            )
            if is_next or (clause and self._has_its_own_proviso(part, clause[-1])):
                yield clause
                clause = []
            clause.append(part)
        yield clause

    def _has_its_own_proviso(self, part: Part, previous: Part) -> bool:
        """As B has in "A for t < 9 and B for t > 9"."""
        around = self.sentence.tokens[part.place - 1 : part.place + 2 : 2]
        return previous.role in PROVISOS and part.role not in PROVISOS and around in (["and", "for"], ["and", "if"])

    def _starts_a_clause(self, part: Part) -> bool:
        before = self.sentence.tokens[: part.stretch.cue_place]
        before = before[:-1] if before[-1:] == [","] and before[-2:-1] in (["then"], ["hence"], ["thus"]) else before
        return part.role in PROVISOS and (not before or before[-1] in _STARTS_A_CLAUSE)

    def _read_clause(self, parts: list[Part]) -> None:
        leading = self._leading(parts)
        proviso = sum((part.proviso for part in parts if part.role in PROVISOS and part not in leading), Proviso())
        if self._turns_to_another_case:
            proviso = Proviso()
        self._open_a_case(parts, leading)
        self._introduce(parts, leading)
        self.passage.scope = self.passage.scope.plus(doubts=self._doubts)
        # What stands after a display, as in "where c = 2" or "since c > 0", is known at the display.
        # But in "A, because B" the display B is not to be proved from A.
        reasons = [part.place for part in parts if part.display and part.stretch.cue in ("because", "since")]
        awaiting = [part for part in parts if part.role is Role.CLAIMED and part.place < max(reasons, default=0)]
        for part in sorted(parts, key=lambda part: (part in awaiting and not part.display, _is_a_claim(part))):
            if part.display:
                is_bound = binds_a_display(self.sentence, part.place)
                occasion = Occasion(self.sentence, part.stretch, proviso, is_bound, self._recalls(part), self._appeals)
                self.take_display(part.display, occasion)
            elif part in leading:
                self._lead(part)
            elif part.role not in PROVISOS:
                self._take_inline(part, proviso)

    def _leading(self, parts: list[Part]) -> list[Part]:
        """The "for all" and "if" before a claim. They stay in force after it."""
        said = [part for part in parts if part.role not in PROVISOS and (part.display or part.mention.conditions)]
        claim = next(filter(_is_a_claim, said), None)
        if claim is None and said:
            # A "for all" that is about none of the hypotheses is for a claim in words.
            supposed = names_of(condition for part in said for condition in part.mention.conditions)
            quantified = [part for part in parts if part.role is Role.QUANTIFIED and part.proviso.general]
            is_in_words = not any(part.display for part in parts) and self.passage.block.kind == "theorem"
            return [part for part in quantified if is_in_words and not part.proviso.general & supposed]
        if claim and self._quotes_a_rule(parts, claim):
            return []
        return [
            part
            for part in parts
            if part.role in PROVISOS and not part.display and (claim is None or part.place < claim.place)
            if self._starts_a_clause(part)
            or not any(other.place < part.place for other in said)
            or self._is_alone(part)
        ]

    def _quotes_a_rule(self, parts: list[Part], claim: Part) -> bool:
        """As "recall that for x ≤ 1, exp(x) ≤ 1 + x + x²" does. Its x is not the x of the proof."""
        if self.passage.depth != PROOF or any(part.display for part in parts):
            return False
        symbols = names_of(claim.mention.conditions)
        general = frozenset().union(*[part.proviso.general for part in parts if part.role in PROVISOS])
        return symbols <= general and any(map(self.known_before.says_anything_of, symbols))

    def _is_alone(self, part: Part) -> bool:
        """Whether it gives a range to a symbol that is no index, as in "for some L > 0" or "after T ≥ 1 steps"."""
        return part.stretch.cue in ("after", "if") and part.mention.is_range

    def _open_a_case(self, parts: list[Part], leading: list[Part]) -> None:
        passage, tokens = self.passage, self.sentence.tokens
        general = frozenset().union(*[part.proviso.general for part in leading])
        if passage.cases and passage.cases[-1].reach is Reach.PARAGRAPH and passage.cases[-1].names & general:
            passage.close_last_case()  # As in "For n = 1, … For n > 1, …".
        conditions = list(filter(_is_a_case, leading))
        conditions += [part for part in parts if part.display and part.role is Role.CONDITION]
        supposed = [part for part in parts if self._holds_for_a_while(part)]
        if passage.depth == RUNNING_TEXT and all(case.only_asserts for case in passage.cases):
            conditions = leading or conditions
        if _SETTLES_A_CASE.search(self.sentence.words) and not self._turns_to_another_case:
            # As in "with n = 1 this is trivial".
            conditions += [part for part in parts if part.stretch.cue == "with" and part.mention.conditions]
        if passage.depth == PROOF and _FOR_A_START.search(self.sentence.words):
            conditions += [part for part in parts if part.role is Role.INTRODUCED and part.mention.conditions]
        reach = Reach.BLOCK if supposed or tokens[0] == "case" else Reach.PARAGRAPH
        if conditions or supposed:
            about = names_of(condition for part in (*conditions, *supposed) for condition in part.mention.conditions)
            if tokens[0] == "case":
                passage.close_last_case()
            passage.open_case(reach, about, is_within=any(word in tokens[:5] for word in _ADDS_TO_A_CASE))

    def _holds_for_a_while(self, part: Part) -> bool:
        """Whether it is a hypothesis of only some of its block: of a case, an item, or a theorem's second claim."""
        passage = self.passage
        if part.role is Role.SUPPOSED:
            return passage.depth == PROOF or bool(passage.conclusions) or self._is_in_one_item
        is_let = part.stretch.cue in _BRINGS_IN and part.mention.is_range and bool(part.mention.conditions)
        return is_let and (self._is_in_one_item or bool(passage.conclusions))

    @property
    def _is_in_one_item(self) -> bool:
        return self.passage.is_in_an_item and self.passage.block.kind in ("proof", "theorem")

    def _introduce(self, parts: list[Part], leading: list[Part]) -> None:
        passage = self.passage
        conditions = [condition for part in parts for condition in part.mention.conditions if is_range(condition)]
        for part in parts:
            is_quantified = part in leading and part.role is Role.QUANTIFIED
            if is_quantified or part.stretch.cue in _BRINGS_IN:
                passage.introduce(part.mention.subjects, conditions, is_quantified)
            if part.stretch.cue == "let" and self._is_any_of_its_kind(part):
                for name in [subject.name for subject in part.mention.subjects if isinstance(subject, Name)]:
                    passage.scope = passage.scope.forgetting(name, STATEMENT, keeps_ranges=True)

    def _is_any_of_its_kind(self, part: Part) -> bool:
        """As in "let y be a point"."""
        following = Sentence(self.sentence.tokens[part.place + 1 : part.place + 3])
        return not part.mention.conditions and following.starts_with(["be (an?|any|some)"])

    def _lead(self, part: Part) -> None:
        passage = self.passage
        for condition, location in part.proviso.conditions:
            passage.suppose(condition, location, is_general=passage.depth < PROOF and not passage.case)
        passage.scope = replace(passage.scope, arbitrary=passage.scope.arbitrary | part.proviso.general)

    def _take_inline(self, part: Part, proviso: Proviso) -> None:
        mention, passage = part.mention, self.passage
        proviso += Proviso(frozenset(mention.general), tuple((guard, part.location) for guard in mention.guards))
        is_conclusion = passage.block.kind == "theorem" and part.role in (Role.CLAIMED, Role.CHOSEN)
        for condition in mention.conditions if part.role is not Role.WANTED else ():
            if self._is_only_mentioned(part, condition):
                doubts = whether_they_hold([Fact(condition, part.location)], passage.depth)
                passage.scope = passage.scope.plus(doubts=doubts)
            elif self._defines(part, condition, is_conclusion):
                lifetime = lifetime_of(condition, self.sentence, part.stretch.cue, condition in mention.definitions)
                passage.define(condition, part.location, proviso, lifetime)
            elif part.role in (Role.SUPPOSED, Role.INTRODUCED) or (part.role is Role.CHOSEN and not is_conclusion):
                passage.suppose(
                    condition, part.location, proviso, is_general=not self._is_for_one_index(part, condition)
                )
            elif is_conclusion and self._only_describes(part, condition):
                passage.suppose(condition, part.location, proviso)
            elif part.role is not Role.CHOSEN:
                self._assert(part, condition, proviso)

    def _is_only_mentioned(self, part: Part, condition: Node) -> bool:
        """As an event is in "the entropy given Y = y", and a place in "the minimum is in x = 0"."""
        if not is_definition(condition) or condition in part.mention.definitions or part.role is Role.SUPPOSED:
            return False
        if Sentence(self.sentence.tokens[part.place + 1 :]).starts_with([_IS_EXPLAINED]):
            return True
        left, right = condition.children
        if self._is_of_a_cited_result(part, left):
            return True
        if isinstance(left, Name) and left.name.isupper() and right == Name(left.name.lower()):
            return part.stretch.cue not in ("let", "set", "setting", "take", "taking", "choose", "choosing")
        is_a_place = bool(part.place) and self.sentence.tokens[part.place - 1] in _BEFORE_A_PLACE
        is_plain = isinstance(left, Name) and (isinstance(right, Name) or not names(right))
        return is_a_place and is_plain and part.role is Role.CLAIMED

    def _is_of_a_cited_result(self, part: Part, symbol: Node) -> bool:
        """In "apply Lemma 2 with x = 2" the x is the lemma's, though the proof has one too."""
        if any(math.is_display for math in self.formulas.values()):
            return False
        is_applied = _APPLIES_A_RESULT.search(Sentence(self.sentence.tokens[: part.place]).words)
        return bool(is_applied) and self.known_before.says_anything_of(head_name(symbol) or "")

    def _recalls(self, part: Part) -> bool:
        return bool(_RECALLS_A_DEFINITION.search(Sentence(self.sentence.tokens[: part.place]).words))

    def _is_for_one_index(self, part: Part, condition: Node) -> bool:
        """As an induction hypothesis is, and as in "let t be such that x[t] > 0"."""
        if self.passage.depth == PROOF and part.role in (Role.SUPPOSED, Role.CHOSEN):
            return True
        fixed = [
            subject
            for place, mention in self.mentions.items()
            if self.stretches[place].cue in ("let", "fix", "pick") and place < part.place
            for subject in mention.subjects
        ]
        return any(Name(index) in fixed for index in indices_in(condition))

    def _defines(self, part: Part, condition: Node, is_conclusion: bool) -> bool:
        if not is_definition(condition):
            return False
        left, scope = condition.children[0], self.passage.scope
        if condition in part.mention.definitions or part.role is Role.INTRODUCED:
            return True
        says_more = any(token in _SAYS_MORE for token in self.sentence.tokens[part.place + 1 : part.place + 2])
        if says_more and not scope.says_anything_of(head_name(left) or ""):
            return True  # As in "then y = x + g satisfies …".
        is_new = not scope.definition_of(left) and not is_conclusion and not self.passage.is_a_goal(condition)
        if is_new and self._recalls(part):
            return True
        return is_new and (part.role is Role.SUPPOSED or (isinstance(left, Name) and part.role is Role.CLAIMED))

    def _only_describes(self, part: Part, condition: Node) -> bool:
        """As in "any x ∈ [0, 1] has …": a range of a new symbol is no conclusion."""
        name = head_name(part.mention.subjects[0]) if part.mention.subjects else None
        is_new = name is not None and not self.known_before.says_anything_of(name)
        has_then = any(stretch.cue and stretch.role is Role.CLAIMED for stretch in self.stretches[: part.place + 1])
        is_followed = any(place > part.place for place in self.formulas)
        return is_new and is_range(condition) and is_followed and (not has_then or part.role is Role.CHOSEN)

    def _assert(self, part: Part, condition: Node, proviso: Proviso) -> None:
        passage = self.passage
        passage.open_for_assertions()
        if isinstance(condition, Relation):
            passage.take_on_trust(condition, part.location, proviso)
        elif passage.block.kind != "theorem":
            passage.suppose(condition, part.location, proviso)

    @cached_property
    def _doubts(self) -> Sequence[Doubt]:
        arguments = self.sentence, self.mentions, self.stretches, self.phrases
        return list(doubts_in(*arguments, self.location, self.passage))

    @cached_property
    def _appeals(self) -> tuple[Doubt, ...]:
        return (Doubt(quoted(self.sentence), self.location, None),) if appeals_to_more(self.sentence) else ()


def _is_a_case(part: Part) -> bool:
    says_something = bool(part.mention.conditions) or part.stretch.cue in ("if", "when", "whenever", "case")
    return part.role is Role.CONDITION and not part.proviso.general and says_something


def _is_a_claim(part: Part) -> bool:
    if part.display:
        return part.role in (Role.CLAIMED, Role.WANTED, Role.REASON)
    return part.role in (Role.CLAIMED, Role.WANTED) and bool(part.mention.conditions) and not part.is_a_phrase

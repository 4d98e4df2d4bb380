"""What a sentence does with each of its formulas: supposes it, introduces it, claims it, or only wants it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto

from lemmata.theorems.unmarked.prose.outline import Sentence
from lemmata.theorems.unmarked.prose.transcript import Math


class Role(Enum):
    SUPPOSED = auto()  # Suppose that …
    INTRODUCED = auto()  # Let …; where …
    CONDITION = auto()  # If …; for …
    QUANTIFIED = auto()  # For all …
    CHOSEN = auto()  # There is a … such that …
    REASON = auto()  # Since …
    CLAIMED = auto()
    WANTED = auto()  # It suffices to show …; either … or …


HYPOTHESES = (Role.SUPPOSED, Role.INTRODUCED, Role.CONDITION, Role.QUANTIFIED)
# Each cue lasts for the rest of its sentence, or else only for the formulas that come next. The first match wins.
_CUES = [
    (
        Role.CLAIMED,
        True,
        r"(have|has|we|just|already) (shown|proved|showed|established)|(this|which|that) (shows|proves)",
    ),
    (Role.CLAIMED, True, r"(easy|straightforward|hard|can|one|may) (to |be )?(show|prove|verify|check|shown|see)"),
    (
        Role.WANTED,
        True,
        r"show|prove|suffices|sufficient|enough to|want|wish|need|remains|claim|goal|aim|establish|verify",
    ),
    (
        Role.WANTED,
        True,
        r"equivalent(ly)? to|if and only if|iff|only if|unless|either|contradict\w*|cannot|fails?|event|guess",
    ),
    (
        Role.WANTED,
        True,
        r"solve|solving|solution (of|to)|(not|never) (true|hold|have)|ensures?|require\w*|would|must|e ?g|example",
    ),
    (Role.REASON, False, r"(where|in which|here) (we|the (\w+ ){0,3}(inequality|equality|step|line|equation|bound))"),
    (
        Role.REASON,
        False,
        r"since|because|recall\w*|us(e|es|ed|ing)|fact|follows? from|due to|thanks to|(note|noting) that",
    ),
    (Role.QUANTIFIED, False, r"(for|and) (all|any|every|each|arbitrary)|whatever|given any"),
    (Role.CHOSEN, True, r"there (exists?|is|are)|we can find"),
    (Role.CHOSEN, False, r"for some"),
    (Role.SUPPOSED, True, r"suppos(e|ing)|assum(e|ing)|(induction|inductive) hypothesis (is|states|says)"),
    (Role.CONDITION, False, r"if|when|whenever|provided|as long as|case|for|at|after|on the interval"),
    (Role.INTRODUCED, True, r"let|letting|fix|define[sd]?|defining|denot(e|es|ed|ing)|given by"),
    (
        Role.INTRODUCED,
        False,
        r"(?<!the )(?<!a )set|setting|put|putting|take|taking|choos(e|ing)|pick(ing)?|consider|given",
    ),
    (
        Role.INTRODUCED,
        False,
        r"where|with|whose|here|choice|plug(ging)?|substitut(e|ing)|writ(e|ing)|introduc(e|ing)|updates?",
    ),
    (
        Role.CLAIMED,
        True,
        r"then|hence|thus|therefore|consequently|so(?! that)|implies|yields|obtain|get|conclude|deduce",
    ),
    (
        Role.CLAIMED,
        True,
        r"we (have|see|find|know|arrive)|it (holds|follows)|one has|observe|notice|leads|becomes|turns",
    ),
]
_CUE = re.compile("|".join(rf"(?P<cue{place}>\b(?:{pattern})\b)" for place, (_, _, pattern) in enumerate(_CUES)))
# Before a display, these say that it goes on from the cue.
_LEADS_IN = re.compile(r"\b(such that|so that|satisf(y|ies|ying)|and|as|by|be|with|where|if|that|for which)( :)?$")
_BINDS = re.compile(r"\b(such that|satisf(y|ying)|if|for which|provided( that)?|whenever|when|as long as)( :)?$")


@dataclass(frozen=True)
class Stretch:
    """The role at one token. `cue` has the words that gave it, and `cue_place` their place among the tokens."""

    role: Role
    cue: str = ""
    cue_place: int = -1


def roles(sentence: Sentence, start: Role, is_range: Callable[[Math], bool]) -> list[Stretch]:
    """One for each token. `start` holds before any cue."""
    cues = dict(_cues_in(sentence))
    lasting = current = Stretch(start)
    stretches: list[Stretch] = []
    formulas_since_cue = 0
    for place, token in enumerate(sentence.tokens):
        if place in cues and not _is_idle(cues[place][0], current, lasting, start):
            (current, lasts), formulas_since_cue = cues[place], 0
            if start is Role.SUPPOSED and current.role is Role.CLAIMED:
                current = Stretch(start)
            lasting = current if lasts else lasting
        elif token == "," and not _list_goes_on(sentence, place, is_range):
            current = lasting
        elif token == ":" or (isinstance(token, Math) and token.is_display):
            before = Sentence(sentence.tokens[max(0, place - 3) : place]).words
            if formulas_since_cue and not _goes_on(current, before, current is lasting):
                is_over = lasting.role is Role.INTRODUCED and start is not Role.SUPPOSED
                lasting = current = Stretch(Role.CLAIMED) if is_over else lasting
            elif current.role in (Role.CONDITION, Role.QUANTIFIED) and not _BINDS.search(before):
                current = lasting
        formulas_since_cue += isinstance(token, Math)
        stretches.append(current)
    return stretches


def _goes_on(current: Stretch, before: str, is_lasting: bool) -> bool:
    if is_lasting and current.role is not Role.INTRODUCED:
        return True
    return bool(_LEADS_IN.search(before) and (is_lasting or _BINDS.search(before) or before.endswith("and")))


def _cues_in(sentence: Sentence) -> Iterator[tuple[int, tuple[Stretch, bool]]]:
    words = sentence.words
    for match in _CUE.finditer(words):
        role, lasts, _ = _CUES[int((match.lastgroup or "").removeprefix("cue"))]
        place = words.count(" ", 0, match.start())
        yield place, (Stretch(role, match[0], place), lasts)


def _is_idle(cue: Stretch, current: Stretch, lasting: Stretch, start: Role) -> bool:
    """In an assumption nothing is claimed, and what is to be shown stays so after 'we have'."""
    if cue.cue == "with" and current.role in (Role.QUANTIFIED, Role.CONDITION, Role.CHOSEN):
        return True
    if start is Role.SUPPOSED and cue.role is Role.CHOSEN:
        return True
    if start is Role.SUPPOSED and cue.role in (Role.WANTED, Role.REASON):
        return cue.cue not in ("either", "unless", "if and only if", "iff", "only if")
    return cue.role is Role.CLAIMED and lasting.role in (Role.WANTED, Role.CHOSEN)


def _list_goes_on(sentence: Sentence, comma: int, is_range: Callable[[Math], bool]) -> bool:
    """As in 'for all x > 0, y > 0, and z > 0'. The last formula of a sentence is its claim."""
    rest = sentence.tokens[comma + 1 :]
    rest = rest[1:] if rest[:1] == ["and"] else rest
    if not (rest and isinstance(rest[0], Math)) or rest[0].is_display or not is_range(rest[0]):
        return False
    has_display_before = any(isinstance(token, Math) and token.is_display for token in sentence.tokens[:comma])
    return has_display_before or len(rest) > 1


def binds_a_display(sentence: Sentence, place: int) -> bool:
    """Whether the words before it make it a condition on what is introduced, whatever its form."""
    return bool(_BINDS.search(Sentence(sentence.tokens[max(0, place - 3) : place]).words))

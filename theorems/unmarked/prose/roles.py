"""What a sentence does with each of its formulas: supposes it, introduces it, claims it, or only wants it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from lemmata.theorems.unmarked.prose.hedges import hedged_places
from lemmata.theorems.unmarked.prose.outline import Sentence, Token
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
PROVISOS = (Role.QUANTIFIED, Role.CONDITION)


class _Cue(NamedTuple):
    """It `lasts` for the rest of its sentence, or else only for the formulas that come next."""

    role: Role
    lasts: bool
    pattern: str


def _lasting(role: Role, *patterns: str) -> _Cue:
    return _Cue(role, True, "|".join(patterns))


def _brief(role: Role, *patterns: str) -> _Cue:
    return _Cue(role, False, "|".join(patterns))


# The first that matches wins.
_CUES = [
    _lasting(
        Role.CLAIMED,
        r"(have|has|we|just|already) (shown|proved|showed|established)|(this|which|that) (shows|proves)",
        r"(easy|straightforward|hard|can|one|may) (to |be |easily )?(show|prove|verify|check|shown|see)",
        r"(proves|proving|gives|yields|get|obtain) the (claim|required)",
    ),
    _lasting(
        Role.WANTED,
        r"show|prove|suffices|sufficient|enough to|want|wish|need|remains|(?<!the )claim|goal|aim|establish|verify",
        r"equivalent(ly)? to|if and only if|iff|only if|unless|either|contradict\w*|cannot|fails?|guess",
        r"(?<!on the )(?<!under the )event(?= (@|that|where|:))|solve|ensures?|require\w*|would|must|e ?g|for example",
        r"(not|never|without|longer) (true|hold|have|assume|assuming|suppose|the case)|false|hope|conjecture|whether",
        r"(with )?equality (holds |is attained |occurs )?(only )?(if and only if|iff?|when|for|at|with)",
        r"(derivative|gradient)( \S+){0,6} to zero|first - order (optimality )?conditions?",
    ),
    _brief(Role.WANTED, r"solving|solutions? (of|to)(?= @)"),
    _brief(
        Role.REASON,
        r"(where|in which|here) (we|the (\w+ ){0,3}(inequality|equality|step|line|equation|bound))",
        r"since|because|recall\w*|us(e|es|ed|ing)|fact|follows? from|due to|thanks to|(note|noting) that",
        r"put(ting)? (\w+ ){0,4}together",
        r"tak(e|ing) (the |an? )?(expectations?|logs?|logarithms?|limits?|square roots?|derivatives?|union bound)",
    ),
    _brief(
        Role.QUANTIFIED,
        r"(for|and|at) (all|any|every|each|arbitrary)|wh(at|ich)ever|given any",
        r"^(every|any)(?= (\w+ ){0,3}@)",
    ),
    _lasting(Role.CHOSEN, r"there (exists?|is|are)|we can find(?! the)"),
    _brief(Role.CHOSEN, r"for some"),
    _lasting(
        Role.SUPPOSED,
        r"(suppose|assume) (, )?(for|by|towards?) (a |the sake of |way of )?contradiction",
        r"suppos(e|ing)|assum(e|ing)|(induction|inductive) hypothesis (is|states|says)",
    ),
    _brief(Role.INTRODUCED, r"for an?(?= (\w+ ){1,2}@)|of (size|length|radius|dimension|cardinality)(?= @)"),
    _brief(
        Role.CONDITION,
        r"if|when|whenever|provided|(as|so) (long|soon) as|once(?= @)|(?<!this )(?<!that )(?<!which )case|for",
        r"at(?! (least|most) @)|after|on the interval|condition(ed|ing) on|(on|under) the event",
    ),
    _lasting(Role.INTRODUCED, r"let|letting|fix|consider|define[sd]?|defining|denot(e|es|ed|ing)|given by"),
    _brief(
        Role.INTRODUCED,
        r"(?<!the )(?<!a )set|setting|put|putting|take|taking|choos(e|ing)|pick(ing)?|given|starts? (from|at|with)",
        r"where|with|whose|here|choice|plug(ging)?|substitut(e|ing)|writ(e|ing)|introduc(e|ing)|updates?",
    ),
    _lasting(
        Role.CLAIMED,
        r"then|hence|thus|therefore|consequently|so(?! that)|implies|yields|gives|obtain|get|conclude|deduce",
        r"we (have|see|find|know|arrive)|it (holds|follows)|one has|observe|notice|leads|becomes|turns",
    ),
]
_CUE = re.compile("|".join(rf"(?P<cue{place}>\b(?:{cue.pattern})\b)" for place, cue in enumerate(_CUES)))
# Before a display, these say that it goes on from the cue.
_LEADS_IN = re.compile(r"\b(such that|so that|satisf(y|ies|ying)|and|as|by|be|with|where|if|that|for which)( :)?$")
_BINDS = re.compile(r"\b((such|so) that|satisf(y|ying)|if|for which|provided( that)?|whenever|when|as long as)( :)?$")
# After a formula, these start the main clause, as in "for x > 0 the bound reads".
_STARTS_THE_CLAIM = ("the", "we", "it", "this", "one")
_VERBS_OF_A_CLAIM = ("satisfies", "is", "has", "holds", "achieves", "guarantees", "obeys")
_CLAIMS_IN_A_STATEMENT = (",", ":", *_VERBS_OF_A_CLAIM)
_ALTERNATIVES = re.compile(r"@ (, )?(or|resp|respectively ,?) (else |if |that |when )?@")
_EXPLAINS = re.compile(r"\b(meaning|that is|ie|namely|in the sense)\b")
_UP_TO_THEN = re.compile(r"((?!\b(if|we|it|so|hence|thus|and then)\b).)*\bthen\b")
_VAGUE = ("but", "except", "large", "small", "near", "close", "neighbourhood", "neighborhood", "odd", "even")
_LISTS_HYPOTHESES = re.compile(
    r"\b(suppose|assume|assuming|such that|if|provided|where|satisfy|satisfying)( (?!then|we)[a-z]+){0,6}( :)?$"
)
_PARTICIPLES = ("assuming", "supposing")
EITHER = "either"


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
        previous = sentence.tokens[place - 1] if place else None
        if lasting.role is Role.WANTED and _ends_a_goal(sentence, place, lasting):
            lasting = current = Stretch(start)
        if lasting.role is Role.CHOSEN and _follows_from_a_display(sentence, place):
            lasting = current = Stretch(start)
        if place in cues and not _is_idle(cues[place][0], current, lasting, start):
            (current, lasts), formulas_since_cue = cues[place], 0
            if start is Role.SUPPOSED and current.role is Role.CLAIMED:
                current = Stretch(start)
            lasting = current if lasts else lasting
        elif token == "so" and start is not Role.SUPPOSED and _draws_a_consequence(previous, current, is_range):
            lasting = current = Stretch(Role.CLAIMED, "so that", place)
        elif _ends_a_phrase(sentence, place, current, is_range):
            current = lasting
        elif token == ":" and current.cue == "case" and not formulas_since_cue:
            pass  # As in "Case 1: x > 0".
        elif token == ":" or (isinstance(token, Math) and token.is_display):
            before = Sentence(sentence.tokens[max(0, place - 3) : place]).words
            if formulas_since_cue and not _goes_on(current, before, current is lasting):
                is_over = (
                    lasting.role is Role.INTRODUCED or lasting.cue in _PARTICIPLES
                ) and start is not Role.SUPPOSED
                lasting = current = Stretch(Role.CLAIMED) if is_over else lasting
            elif current.role in PROVISOS and not _BINDS.search(before):
                current = lasting
        formulas_since_cue += isinstance(token, Math)
        stretches.append(current)
    for place in (*_alternatives(sentence), *_under_a_vague_quantifier(sentence, stretches), *hedged_places(sentence)):
        stretches[place] = Stretch(Role.WANTED, EITHER)
    return stretches


def with_a_conclusion(sentence: Sentence, stretches: list[Stretch], is_range: Callable[[Math], bool]) -> list[Stretch]:
    """For the last sentence of a theorem that has claimed nothing yet, as in "Suppose A, B"."""
    places = [place for place, token in enumerate(sentence.tokens) if isinstance(token, Math)]
    has_a_claim = any(stretch.cue and stretch.role is Role.CLAIMED for stretch in stretches)
    if not places or has_a_claim or any(stretches[place].role is Role.CLAIMED for place in places):
        return stretches
    for place in reversed(places[1:]):
        if (
            not is_range(sentence.formulas[places.index(place)])
            and sentence.tokens[place - 1] in _CLAIMS_IN_A_STATEMENT
        ):
            return [*stretches[:place], Stretch(Role.CLAIMED), *stretches[place + 1 :]]
    return stretches


def _ends_a_phrase(sentence: Sentence, place: int, current: Stretch, is_range: Callable[[Math], bool]) -> bool:
    token, before, after = sentence.tokens[place], sentence.tokens[:place], sentence.tokens[place + 1 :]
    if token == ",":
        is_an_explanation = _EXPLAINS.match(Sentence(after).words) or _EXPLAINS.search(Sentence(before[-2:]).words)
        awaits_then = current.cue == "if" and _UP_TO_THEN.match(Sentence(after).words)
        return not (is_an_explanation or awaits_then or _list_goes_on(sentence, place, is_range))
    if current.role is Role.QUANTIFIED and token in _VERBS_OF_A_CLAIM:
        return {"that", "which", "whose", "where"}.isdisjoint(before[current.cue_place :])
    if current.cue == "with" and token in _VERBS_OF_A_CLAIM and isinstance(before[-1], Math):
        return True  # As in "any code with rate R > C has an error p ≥ …".
    if current.role not in PROVISOS or not isinstance(before[-1], Math):
        return False
    if token == "and" and after and isinstance(after[0], Math) and Sentence(before[: current.cue_place]).formulas:
        # As in "x[t] > 0 for all t and y + z > 0", and in "x[t] > 0 for t < 9 and x[t] < 0 for t > 9".
        return after[1:2] == [current.cue] or (current.role is Role.QUANTIFIED and not is_range(after[0]))
    return token in _STARTS_THE_CLAIM


def role_of_items(lead_in: Sentence) -> Role | None:
    """Those after "Suppose that:" are hypotheses, and those after "One of these holds:" are alternatives."""
    if re.search(r"\b(one of|either|are equivalent)\b", lead_in.words):
        return Role.WANTED
    is_unfinished = lead_in.tokens[-1] in (":", "that", "if", "satisfy", "satisfying") or "following" in lead_in.tokens
    return Role.SUPPOSED if is_unfinished and _LISTS_HYPOTHESES.search(lead_in.words) else None


def _alternatives(sentence: Sentence) -> Iterator[int]:
    for place, token in enumerate(sentence.tokens):
        if isinstance(token, Math) and (
            match := _ALTERNATIVES.match(Sentence(sentence.tokens[place : place + 6]).words)
        ):
            yield from (place, place + match[0].count(" "))


def _under_a_vague_quantifier(sentence: Sentence, stretches: list[Stretch]) -> list[int]:
    """The formulas of a sentence with "for all but one" or "for all x near 0" hold only at some values."""
    pairs = list(zip(sentence.tokens, stretches))
    if not any(token in _VAGUE and stretch.role is Role.QUANTIFIED for token, stretch in pairs):
        return []
    return [
        place
        for place, (token, stretch) in enumerate(pairs)
        if isinstance(token, Math) and stretch.role not in PROVISOS
    ]


def _ends_a_goal(sentence: Sentence, place: int, goal: Stretch) -> bool:
    """As in "to prove this, we start from …" and "we show that f is convex: …". The display then derives it."""
    if goal.cue not in ("show", "prove", "verify", "establish"):
        return False
    said = Sentence(sentence.tokens[goal.cue_place + 1 : place]).words
    if sentence.tokens[place] == ":":
        return "@" in said
    is_a_purpose = re.fullmatch(r"(\w+ ,? ?)?(in order )?to", Sentence(sentence.tokens[: goal.cue_place]).words)
    return bool(is_a_purpose) and sentence.tokens[place : place + 2] == [",", "we"]


def _follows_from_a_display(sentence: Sentence, place: int) -> bool:
    """As in "there is a c such that A, which gives B". Only A is taken for granted."""
    is_after_one = any(math.is_display for math in Sentence(sentence.tokens[max(0, place - 3) : place]).formulas)
    return is_after_one and sentence.tokens[place] in ("which", "hence", "thus", "therefore", "consequently")


def _draws_a_consequence(previous: Token | None, current: Stretch, is_range: Callable[[Math], bool]) -> bool:
    """As "so that" does in "let z = 2x, so that …". In "choose n so that …" it sets a condition."""
    follows_an_equation = isinstance(previous, Math) and not is_range(previous)
    return current.role in (Role.SUPPOSED, Role.INTRODUCED) and (previous == "," or follows_an_equation)


def _goes_on(current: Stretch, before: str, is_lasting: bool) -> bool:
    if current.cue in _PARTICIPLES and before.endswith(","):
        return False  # As in "assuming A, by smoothness, B".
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
    if cue.cue in ("update", "updates", "set", "choice") and current.role is Role.CHOSEN:
        return True
    if cue.cue == "gives" and lasting.role is Role.SUPPOSED:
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

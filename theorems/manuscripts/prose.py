"""What the words in and between the rows of a display announce."""

import re
from collections.abc import Sequence

from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.items import PROSE, WORD, Item, descendants
from lemmata.theorems.manuscripts.shapes import has_relation


def _opening(words: Sequence[str], unless: str = "") -> re.Pattern[str]:
    return re.compile(rf"[\s,;(\[]*({'|'.join(map(re.escape, words))})(?![a-z]){unless}", re.IGNORECASE)


CONDITION = _opening(commands.CONDITION_WORDS, unless=r"(?! (we|equality|the (first|second|last))\b)")
REASON, STATEMENT = _opening(commands.REASON_WORDS), _opening(commands.STATEMENT_WORDS)
NOT_ALWAYS = re.compile(
    r"w\.?h\.?p|w\.?p\b|with (high )?prob|eventually|asymptotically"
    r"|in (expectation|law|distribution|probability)|up to|otherwise"
)
EXISTENCE = re.compile(r"\bexists?\b|\bthere (is|are)\b|\bsome\b", re.IGNORECASE)
# What leads from the conditions to the claim.
THEN = re.compile(r"[\s,:]*(?=\w)(then)?,? ?(we (have|get|obtain|find)( that)?|it holds( that)?|one has)?[\s,:]*", re.I)
_RESTRICTION = re.compile(
    r"\b(if|when(ever)?|unless|except|only|provided|assum(e|ing)|suppos(e|ing)|on the event|large|small|enough"
    r"|false|fails|everywhere|^on|for (all|any|every|each|some))\b",
    re.IGNORECASE,
)
_SIGN_IN_WORDS = re.compile(r"[<>=]|\\([lg]eq?(slant)?|neq?|in|[lg]t)(?![a-zA-Z])")
_SUPPOSITION = re.compile(
    r"((and|but|so|now|then|hence|thus|finally|further(more)?|moreover|also|while|whereas|which)\b[\s,]*)*"
    r"(?P<word>if|when(ever)?|for( all| any| every| each)?|provided( that)?|as long as|(assum|suppos)(e|ing)( that)?)",
    re.IGNORECASE,
)


def opens_a_condition(item: Item) -> bool:
    return item.text == "\\forall" or (item.text == PROSE and bool(CONDITION.match(item.extra)))


def is_then(item: Item) -> bool:
    return item.text in (PROSE, WORD) and bool(THEN.fullmatch(item.extra))


def mentions_a_relation(text: str) -> bool:
    return bool(_SIGN_IN_WORDS.search(text))


def may_matter(reason: Sequence[Item]) -> bool:
    """Whether a reason holds a relation, or words that may restrict the claim."""
    items = list(descendants(reason))
    words = " ".join(item.extra for item in items if item.text in (PROSE, WORD))
    is_restricted = _RESTRICTION.search(words) or NOT_ALWAYS.search(words.lower())
    return has_relation(items) or mentions_a_relation(words) or bool(is_restricted)


def supposition(text: Sequence[Item]) -> list[Item] | None:
    r"""The condition, if that is all there is to an \intertext such as 'and if $x \le 1$, then'."""
    opening = _SUPPOSITION.fullmatch(text[0].extra) if text and text[0].text == PROSE else None
    if not opening:
        return None
    rest = list(text[1:])
    if rest and (rest[-1].text == "," or rest[-1].extra == ":" or is_then(rest[-1])):
        rest.pop()
    words = {item.extra for item in rest if item.text == PROSE}
    # After a full stop, the condition was about the row before.
    if not has_relation(rest) or not words <= {"and"} or rest[-1].text in (".", ";", PROSE):
        return None
    word = opening["word"].lower()
    return [Item(PROSE, text[0].line, True, extra=word if word.startswith("for") else "if"), *rest]

"""What a sentence may say of its symbols that was not understood. A step is refuted only without that."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from lemmata.numerics.errors import shorten
from lemmata.numerics.formulas.tree import Relation
from lemmata.theorems.unmarked.facts import Doubt, subject_of
from lemmata.theorems.unmarked.forms import names, names_of, words
from lemmata.theorems.unmarked.formulas.mentions import Mention
from lemmata.theorems.unmarked.prose.outline import Sentence
from lemmata.theorems.unmarked.prose.passage import Passage
from lemmata.theorems.unmarked.prose.phrases import Phrases
from lemmata.theorems.unmarked.prose.roles import EITHER, HYPOTHESES, Role, Stretch
from lemmata.theorems.unmarked.prose.transcript import Math

_VERBS = frozenset(("is", "are", "be", "has", "have", "denotes", "denote", "satisfies", "satisfy", "lies", "equals"))
_ALSO_PLAIN_VERBS = ("put", "putting", "taking", "plug", "plugging", "substitute", "substituting", "write", "writing")
_MAY_CONFINE = (EITHER, "unless", "must", "ensure", "ensures", "require", "requires", "solve", "solving")
_ARTICLES = frozenset(("the", "a", "an", "its", "their", "some", "any"))
# They may imply a range, as "a confidence level" does. Beside a formula that gives one, they add nothing.
_NAMES_OF_QUANTITIES = words(
    """accuracy arm arms budget condition confidence dimension discount edge error errors example examples factor
    failure gap gaps hypotheses label labels level margin precision radius rate regularisation regularization reward
    rewards round scale shift size target temperature threshold tolerance total width"""
)
# After these, what follows may hold only on an event, in a limit, or for some value.
_RESTRICTS = re.compile(
    r"\b(with (high )?probability|events?|enough|sufficiently|without loss|induction|contradiction|otherwise"
    r"|(absolute|universal|numerical|some) (positive )?constants?|line to line|only for"
    r"|up to (a |\w+ )?(constants?|factors?)|approximately|roughly|heuristically|informally|ignoring|in expectation"
    r"|by (symmetry|homogeneity|(re)?scaling|normali[sz]ing)|eventually|suppose not|(two|three) cases"
    r"|in the (first|second|former|latter|other) case|at (the )?(optimum|equilibrium)|fixed point|constraints?"
    r"|condition(ed|ing) on|one of the following|are equivalent)\b"
)
_APPEALS = re.compile(r"\b(assumptions?|definition|construction|hypothesis|optimality|choice|condition|conditions)\b")


def quoted(sentence: Sentence) -> str:
    words = [
        token
        if isinstance(token, str)
        else ("…" if token.is_display else token.text)
        if isinstance(token, Math)
        else "[…]"
        for token in sentence.tokens
    ]
    return shorten(re.sub(r" ([,:])| (-) ", r"\1\2", " ".join(words)), 160)


def doubts_in(
    sentence: Sentence,
    mentions: Mapping[int, Mention],
    stretches: Sequence[Stretch],
    phrases: Phrases,
    location: str,
    passage: Passage,
) -> Iterator[Doubt]:
    """Those that last as long as the sentence's block. Running text, at depth 0, casts none on all symbols."""
    unknown = [place for place in phrases.unknown_words() if not _is_in_cue(place, stretches[place])]
    confined = {subject_of(said.condition) for said in phrases.said if isinstance(said.condition, Relation)}
    depth, doubted = passage.depth, set[str]()
    for place, mention in mentions.items():
        if passage.block.kind == "theorem" and _is_concluded(stretches[: place + 1], passage):
            continue  # What a theorem concludes is no condition.
        doubted |= mention.unread
        if _is_described(sentence, place, mention, stretches, unknown, confined.issuperset(mention.subjects)):
            doubted.update(mention.subject_names)
        # In "the step size 1/L is small", all its symbols are described.
        if mention.value and not mention.subjects and _VERBS.intersection(phrases.tokens[place + 1 : place + 2]):
            doubted |= names(mention.value)
        if stretches[place].role is Role.WANTED and stretches[place].cue in _MAY_CONFINE:
            doubted |= names_of(mention.conditions)
    if doubted:
        yield Doubt(quoted(sentence), location, frozenset(doubted), depth)
    with_symbols = {stretches[place] for place, mention in mentions.items() if mention.subjects}
    with_conditions = {stretches[place] for place, mention in mentions.items() if mention.conditions}
    unknown = [
        place
        for place in unknown
        if sentence.tokens[place] not in _NAMES_OF_QUANTITIES or stretches[place] not in with_conditions
    ]
    is_general = any(_supposes(stretches[place]) and stretches[place] not in with_symbols for place in unknown)
    if depth and (is_general or _RESTRICTS.search(sentence.words)):
        yield Doubt(quoted(sentence), location, None, depth)


def appeals_to_more(sentence: Sentence) -> bool:
    """Whether its displays may rest on the literature, or on something that it does not name."""
    cites = any(reference.label is None for reference in sentence.references)
    return cites or bool(_APPEALS.search(sentence.words) or _RESTRICTS.search(sentence.words))


def _is_concluded(stretches: Sequence[Stretch], passage: Passage) -> bool:
    """Of the last of them. In "then the regret after T rounds is small", that takes in the T."""
    last = stretches[-1]
    if last.role is Role.CLAIMED:
        return bool(last.cue or passage.conclusions)
    return last.cue in ("after", "at") and any(stretch.cue == "then" for stretch in stretches)


def _is_in_cue(place: int, stretch: Stretch) -> bool:
    return stretch.cue_place <= place <= stretch.cue_place + stretch.cue.count(" ")


def _supposes(stretch: Stretch) -> bool:
    return stretch.role is Role.SUPPOSED or stretch.cue in ("if", "when", "whenever", "provided", "consider", "let")


def _is_described(
    sentence: Sentence,
    place: int,
    mention: Mention,
    stretches: Sequence[Stretch],
    unknown: Sequence[int],
    is_confined: bool,
) -> bool:
    stretch, tokens = stretches[place], sentence.tokens
    if stretch.role is Role.CHOSEN:
        return True
    is_equation = bool(mention.conditions) and not mention.is_range
    if mention.conditions or is_confined:
        unknown = [other for other in unknown if tokens[other] not in _NAMES_OF_QUANTITIES]
    if (
        stretch.role in HYPOTHESES
        and stretch.cue not in _ALSO_PLAIN_VERBS
        and not is_equation
        and any(stretches[other] == stretch for other in unknown)
    ):
        return True
    has_verb = any(token in _VERBS for token in tokens[place + 1 : place + 3] if isinstance(token, str))
    if has_verb and any(other > place for other in unknown):
        return True
    has_article = any(token in _ARTICLES for token in tokens[max(0, place - 4) : place] if isinstance(token, str))
    return place - 1 in unknown and has_article and not is_equation

"""The parts of a sentence that it neither supposes nor claims: it denies, qualifies, or only describes them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lemmata.theorems.unmarked.prose.outline import Sentence
from lemmata.theorems.unmarked.prose.transcript import Math

_NOT = r"(?:not|never|cannot|(?:don|doesn|can|needn) t)"
_COMMITS = r"(?:assume|suppose|require|impose|know|use|take|set|choose|write|conclude|say)"
# Up to the next clause.
_REST = r"(?P<hedged>(?: (?!(?:but|we|so|hence|thus|and|then|since|because)\b)[^\s,:]+)*)"
_LAST = r"(?P<hedged>@)"
_SOMEWHERE = r"(?:where|with|such that|in which|for which|at which|when|that|satisfying)"

_OF_ANY_FORMULA = [
    rf"\b{_NOT}(?: \w+)? {_COMMITS}\b{_REST}",
    rf"\b(?:instead of|rather than) (?:assuming|supposing|requiring|setting|taking|choosing)\b{_REST}",
    rf"\b(?:(?:tempting|wrong|incorrect|common|customary) to|who|ideally(?: ,)? we \w+) {_COMMITS}\b{_REST}",
    rf"\b(?:(?:previous|prior|earlier|existing) \w+(?: §)* (?:assume[sd]?|require[sd]?))\b{_REST}",
    rf"\b(?:(?:may|might|can|could) happen|possible) that\b{_REST}",
    rf"\b(?:until|(?<!with )(?<!high )probability that|(?:stop|terminate|halt)s? (?:as soon as|when|once|if)) {_LAST}",
    rf"{_LAST} (?:(?:does|need|may|might) not|doesn t|cannot)(?: \w+)? hold\b",
    rf"{_LAST} (?:is (?:false|wrong|violated|not (?:true|needed|required))|fails)\b",
    rf"{_LAST} (?:holds|is true) (?:if and only if|iff|only if)\b",
    rf"\b(?:without (?:using|requiring|the (?:assumption|condition))|rules? out|impossible that)(?: that)? {_LAST}",
    rf"\b(?:there (?:is|are|exists?) no|^no|neither)\b{_REST}",
    rf"{_LAST} (?:, )?(?:unless|except)\b",
]
_OF_AN_INLINE_FORMULA = [
    rf"\b(?:number|set|fraction|proportion) of(?: (?!is |are )\w+){{1,3}}(?: @)? {_SOMEWHERE} {_LAST}",
    rf"\b(?:first|last) (?:time|round|index|step|iteration)(?: @)? {_SOMEWHERE} {_LAST}",
    rf"\b(?:call|say that|is called|is said to be)\b[^,]*? if\b{_REST}",
    rf"\b(?:some @|(?:half|most|some|one) of the \w+) (?:has|have|satisfy|satisfies) {_LAST}",
    r"\bcases (?P<hedged>@(?:(?: ,)?(?: and)? @)+)",
    r"(?P<hedged>@ and @) separately\b",
    rf"\b(?:according to|depending on|improves (?:on|upon) the \w+) {_LAST}",
    rf"{_LAST} (?:, )?(?:eventually|in expectation|on average|otherwise$|rounded)\b",
    rf"{_LAST} (?:, )?up to(?: \w+){{0,3}} (?:constants?|factors?|terms|rounding|sign)\b",
    rf"{_LAST} (?:, )?or (?:let|suppose|assume|any|larger|smaller|more|less)\b",
    r"\b(?:suppose|assume)(?: that)? (?P<hedged>@ (?:implies(?: that)? @|is \w+ or @))",
    r"\b(?:suppose|assume)(?: that)? (?P<hedged>@) (?:whenever|when|if)(?: \w+)+$",
    r"(?P<hedged>@ with probability @ (?:, )?and @) with probability @",
]
_PATTERNS = [(re.compile(pattern), pattern in _OF_ANY_FORMULA) for pattern in _OF_ANY_FORMULA + _OF_AN_INLINE_FORMULA]
_DENIES_A_REFERENCE = re.compile(
    rf"\b(?:without|{_NOT} (?:use|need|require|assume))(?: (?!loss)\w+){{0,2}} §"
    r"|§(?= (?:(?:does|need|may) not hold|fails|is (?:violated|not)))"
)


def denied_labels(sentence: Sentence) -> list[str]:
    """As in "even without Assumption 2"."""
    words = sentence.words
    tokens = [sentence.tokens[words.count(" ", 0, match.end())] for match in _DENIES_A_REFERENCE.finditer(words)]
    return [reference.label for reference in Sentence(tokens).references if reference.label]


def hedged_places(sentence: Sentence) -> Iterator[int]:
    """Among its tokens."""
    words = sentence.words
    for pattern, covers_displays in _PATTERNS if "@" in words else ():
        for match in pattern.finditer(words):
            end = words.count(" ", 0, match.end("hedged")) + 1
            for place in range(end - len(match["hedged"].split()), end):
                token = sentence.tokens[place]
                if covers_displays or not (isinstance(token, Math) and token.is_display):
                    yield place

r"""Definitions with no := in them: "write a for x + y", a name under a brace, and a manuscript's own \doteq."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace

from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, walk
from lemmata.theorems.manuscripts.items import DEFINES_LEFT, Item, nest, texts
from lemmata.theorems.manuscripts.tokens import tokenise
from lemmata.theorems.unmarked.facts import is_definition
from lemmata.theorems.unmarked.forms import Over, head_name, names
from lemmata.theorems.unmarked.formulas.mentions import read_mention
from lemmata.theorems.unmarked.formulas.parser import LooseParser
from lemmata.theorems.unmarked.prose.hedges import hedged_places
from lemmata.theorems.unmarked.prose.outline import Sentence
from lemmata.theorems.unmarked.prose.transcript import Math

_NOUN = r"(?:the (?:quantity|sum|ratio|difference|number|constant|product|value|expression|term|gap|average) )?"
_SYMBOL, _BODY = "(?P<symbol>@)", rf"{_NOUN}(?P<body>@)"
_IS_DEFINED = r"(?:denotes|stands for|is (?:defined (?:as|by|to be)|short(?:hand)? for))(?: :)?"
_WORDINGS = [
    re.compile(rf"{wording}(?=$| (?:,|and|where)(?: |$)| for (?:all|any|each|every|brevity|short|simplicity)\b)")
    for wording in (
        rf"\b(?:write|writing|use) {_SYMBOL} (?:for|to denote|as (?:a )?shorthand for) {_BODY}",
        rf"\b(?:denote|abbreviate) {_BODY} (?:by|as) {_SYMBOL}",
        rf"\bdenote by {_SYMBOL} {_BODY}",
        rf"\blet {_SYMBOL} (?:be|denote|stand for) {_BODY}",
        rf"\b(?:define|set) {_SYMBOL} (?:as|to be|to)(?: :)? {_BODY}",
        rf"(?<!of )(?<!in )(?<!on )(?<!to )(?<!at )(?<!for ){_SYMBOL} {_IS_DEFINED} {_BODY}",
    )
]
_BRACE = re.compile(r"\\(?:under|over)brace\s*(?=\{)")
_SIGN = r"(?:=\s*:|:\s*=|\\triangleq|\\eqqcolon|\\coloneqq)"
_LABEL = re.compile(rf"\s*(?P<before>{_SIGN})?(?P<symbol>.*?)(?P<after>{_SIGN})?\s*", re.DOTALL)


def with_verbal_definitions(sentence: Sentence, parser_for: Callable[[Math], LooseParser]) -> Sentence:
    """ "Let a denote x + y" becomes "let a := x + y"."""
    for wording in _WORDINGS:
        words = sentence.words
        for match in reversed(list(wording.finditer(words))):
            places = [words.count(" ", 0, match.start(group)) for group in ("symbol", "body")]
            symbol, body = [sentence.tokens[place] for place in places]
            assert isinstance(symbol, Math) and isinstance(body, Math)
            if symbol.is_display or body.is_marked or "\\times" in texts(body.items):
                continue
            is_in_a_list = words[: match.start("symbol")].endswith("@ and ") or "respectively" in sentence.tokens
            if is_in_a_list or not set(places).isdisjoint(hedged_places(sentence)):
                continue
            items = _joined(symbol.items, body.items)
            definition = _definition(parser_for(body), items)
            # "Let X be N(0, 1)" and "we write x for y" give no value.
            if definition and isinstance(definition.children[1], Operation | Over | Call):
                formula = replace(body, latex=f"{symbol.latex} := {body.latex}", items=items, is_display=False)
                sentence = Sentence([*sentence.tokens[: min(places)], formula, *sentence.tokens[max(places) + 1 :]])
    return sentence


def named_under_braces(math: Math, parser: LooseParser, sides: Sequence[Node], seen: Collection[str]) -> Iterator[Node]:
    """With no sign such as =:, a label defines only a capital letter that is not among the `seen` symbols."""
    bound = {node.variable for side in sides for node in walk(side) if isinstance(node, Over)}
    in_the_display = frozenset().union(*map(names, sides))
    for body, label in _braces(math.expanded):
        parts = _LABEL.fullmatch(label)
        assert parts
        try:
            items = _joined(*[nest(tokenise(latex, math.line)) for latex in (parts["symbol"], body)])
        except InputError:
            continue
        definition = _definition(parser, items)
        if definition is None:
            continue
        left, right = definition.children
        name = head_name(left) or ""
        is_new = len(name) == 1 and name.isupper() and name not in seen and "\\" not in parts["symbol"]
        # Under a sum, what stands on the brace differs from term to term.
        varies = not bound.isdisjoint(names(right) - names(left))
        if (parts["before"] or parts["after"] or is_new) and not varies and name not in in_the_display:
            yield definition


def read_doteq_as_defining(sentences: Sequence[Sentence]) -> None:
    r"""If the manuscript says "let a \doteq …" or "define a \doteq …". Elsewhere the sign means "about equal"."""
    is_defining = any(
        word in ("let", "define") and isinstance(formula, Math) and "\\doteq" in texts(formula.items)
        for sentence in sentences
        for word, formula in zip(sentence.tokens, sentence.tokens[1:])
    )
    for math in [math for sentence in sentences for math in sentence.formulas] if is_defining else ():
        math.items = [_defining_sign(item.line) if item.text == "\\doteq" else item for item in math.items]


def _defining_sign(line: int) -> Item:
    return Item("=", line, True, extra=DEFINES_LEFT)


def _joined(symbol: list[Item], body: list[Item]) -> list[Item]:
    return [*symbol, _defining_sign(body[0].line if body else 0), *body]


def _definition(parser: LooseParser, items: list[Item]) -> Node | None:
    mention = read_mention(parser, items)
    if mention.unread or len(mention.conditions) != 1 or not is_definition(mention.conditions[0]):
        return None
    left, right = mention.conditions[0].children
    return None if isinstance(right, Name) or head_name(left) in names(right) else mention.conditions[0]


def _braces(latex: str) -> Iterator[tuple[str, str]]:
    """What each stands on, and its label."""
    for brace in _BRACE.finditer(latex):
        body, rest = _group(latex[brace.end() :])
        rest = rest.lstrip()
        if rest[:1] in ("_", "^"):
            yield body, _group(rest[1:].lstrip())[0]


def _group(latex: str) -> tuple[str, str]:
    """The argument with which it starts, and the rest."""
    if not latex.startswith("{"):
        return latex[:1], latex[1:]
    depth = 0
    for match in re.finditer(r"\\.|[{}]", latex):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if not depth:
            return latex[1 : match.start()], latex[match.end() :]
    return "", ""

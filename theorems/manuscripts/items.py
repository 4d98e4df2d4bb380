"""Tokens nested into items: groups, brackets, and commands with their arguments. What only affects looks is dropped."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from lemmata.numerics import limits
from lemmata.numerics.errors import shorten
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.symbols import ACCENTS, FONTS, LETTERS, decorated
from lemmata.theorems.manuscripts.thousands import without_thousands
from lemmata.theorems.manuscripts.tokens import Token, Unclear, source, take_argument, take_optional, take_star

# An upright name; words of a sentence; a wide space; a narrow one between digits.
WORD, PROSE, GAP, THIN = "#word", "#prose", "\\quad", "\\,"
GROUP, ROW, CASES = "{", "\\\\", "\\begin{cases}"
SCRIPTS = ("_", "^", "'")
# The `extra` of an equals sign that defines its left side, or its right.
DEFINES_LEFT, DEFINES_RIGHT = ":=", "=:"
_DEFINING_SIGNS = {
    **dict.fromkeys(("\\coloneqq", "\\coloneq", "\\colonequals", "\\triangleq"), DEFINES_LEFT),
    "\\eqqcolon": DEFINES_RIGHT,
}
_LETTER_COMMANDS = frozenset((*LETTERS, *ACCENTS, *FONTS, WORD))


@dataclass(slots=True)
class Item:
    """`parts` are arguments, or the inside of a bracket. `extra` is a closing bracket, a word, or a label.

    `annotations` are no part of the formula: a tag or a footnote that follows, the label of a brace, or, on the end
    of a row, the text before the next.
    """

    text: str
    line: int
    spaced: bool = False
    parts: tuple[list[Item], ...] = ()
    extra: str = ""
    annotations: tuple[list[Item], ...] = field(default=(), compare=False)

    @property
    def inner(self) -> list[Item]:
        return self.parts[0]

    @property
    def is_bracket(self) -> bool:
        return bool(self.parts) and self.text in commands.CLOSERS

    def is_bracket_of(self, *openers: str) -> bool:
        return self.is_bracket and self.text in openers

    @property
    def is_letter(self) -> bool:
        return self.text.isalpha() if len(self.text) == 1 else self.text in _LETTER_COMMANDS

    @property
    def is_digit(self) -> bool:
        return len(self.text) == 1 and "0" <= self.text <= "9"

    @property
    def spellings(self) -> tuple[str, ...]:
        """The names that a letter, with its accent or font, may have."""
        if self.text == WORD:
            return (self.extra.replace("-", "_"),)
        if self.parts:
            inner = self.inner
            is_decorated = self.is_letter and len(inner) == 1 and inner[0].is_letter
            return decorated(inner[0].spellings, self.text) if is_decorated else ()
        return LETTERS.get(self.text) or (self.text,)


def names_in(items: Iterable[Item]) -> set[str]:
    return {name for item in descendants(items) if item.is_letter for name in item.spellings}


def labels_in(items: Iterable[Item]) -> list[str]:
    r"""What \ref, \eqref and their like point to, among words or outside them."""
    cited = []
    for item in descendants(items):
        if item.text in commands.REFERENCES:
            cited.append(item.extra)
        elif item.text == PROSE or item.text in commands.ALL_RELATIONS:
            cited += re.findall(r"\\(?:eq|[cC]|auto)?ref\s*\*?\s*\{([^{}]*)\}", item.extra)
    return [label.strip() for labels in cited for label in labels.split(",")]


def written(items: Sequence[Item], longest: int = 60) -> str:
    """LaTeX for a message."""
    if len(items) == 1 and not items[0].parts and not items[0].extra:
        return items[0].text
    # \0 ends a command's name, which needs a space only before a letter.
    spaced = re.sub(r"(?<=\\[a-zA-Z])([a-zA-Z]*)\0(?=[a-zA-Z])", r"\1 ", _written(items))
    return shorten(spaced.replace("\0", "").strip(), longest)


def _written(items: Iterable[Item]) -> str:
    text = ""
    for item in items:
        parts = [_written(part).strip() for part in item.parts]
        text += " " if item.spaced else ""
        if item.text in (WORD, PROSE):
            text += f"\\{'mathrm' if item.text == WORD else 'text'}{{{item.extra}}}"
        elif item.text in commands.REFERENCES:
            text += f"{item.text}{{{item.extra}}}"
        elif item.is_bracket or item.text in (GROUP, CASES):
            text += f"{item.text}\0{parts[0]}{item.extra}\0"
        elif item.text in SCRIPTS and parts and len(item.inner) == 1 and not item.inner[0].parts:
            text += item.text + parts[0]
        else:
            text += item.text + "".join(f"{{{part}}}" for part in parts) + "\0"
    return text


def texts(items: Iterable[Item]) -> list[str]:
    return [item.text for item in items]


def descendants(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        for part in item.parts:
            yield from descendants(part)


def split(items: Sequence[Item], separators: Collection[str] = (",",)) -> list[list[Item]]:
    pieces: list[list[Item]] = [[]]
    for item in items:
        if item.text in separators:
            pieces.append([])
        else:
            pieces[-1].append(item)
    return pieces


def signs_of(items: Iterable[Item]) -> list[str]:
    return [item.text for item in items if item.text in commands.ALL_RELATIONS]


def without_layout(items: Iterable[Item]) -> list[Item]:
    return [item for item in items if item.text not in ("&", ROW, GAP)]


def nest(tokens: list[Token], depth: int = 0) -> list[Item]:
    if depth > limits.DISPLAY_NESTING:
        raise _too_deep(tokens[0].line if tokens else 0)
    stack = (tokens if depth else without_thousands(tokens))[::-1]
    items: list[Item] = []
    while stack:
        token = stack.pop()
        if token.text in commands.SPECIAL or token.text[0] == "\\":
            _take(token, stack, items, depth)
        else:
            items.append(Item(token.text, token.line, token.spaced))
    return _bracketed(items, depth) if len(items) > 1 else items


def _too_deep(line: int) -> Unclear:
    return Unclear(f"brackets are nested deeper than the limit of {limits.DISPLAY_NESTING} levels", line)


def _take(token: Token, stack: list[Token], items: list[Item], depth: int) -> None:
    """Add what `token` begins to `items`."""
    text, line = commands.SYNONYMS.get(token.text, token.text), token.line
    item = Item(text, line, token.spaced, extra=_DEFINING_SIGNS.get(token.text, ""))
    if text in commands.ARGUMENTS:
        degree = take_optional(stack) if text == "\\sqrt" else None
        item.parts = tuple(_argument(stack, token, depth) for _ in range(commands.ARGUMENTS[text]))
        item.parts += (nest(degree, depth + 1),) if degree else ()
        _add_command(item, items)
    elif text == GROUP:
        stack.append(token)
        _add_group(item, take_argument(stack, token), stack, items, depth)
    elif text in commands.SIZES:
        _add_delimiter(token, stack, items)
    elif text in commands.SPACES:
        _add_space(item, stack, items)
    elif text in commands.DROPPED:
        _drop(text, token, stack)
    elif text in commands.TRANSPARENT:
        _add_decorated(text, token, stack, items, depth)
    elif text in commands.LABELLED:
        items += _labelled(item, token, stack, depth)
    elif text in commands.UPRIGHT or text in commands.TEXT:
        take_star(stack)
        _add_text(item, take_argument(stack, token), items, depth)
    elif text == ROW:
        _drop_row_spacing(stack)
        items.append(item)
    elif text.startswith(("\\begin{", "\\end{")):
        _add_environment(item, stack, items, depth)
    elif text in ("\\tag", "\\eqno", "\\leqno", "\\footnote", *commands.BETWEEN_ROWS):
        _add_annotation(token, stack, items, depth)
    elif text in commands.REFERENCES:
        take_star(stack)
        item.extra = source(take_argument(stack, token))
        items.append(item)
    else:
        _add_symbol(item, items)


def _drop(text: str, token: Token, stack: list[Token]) -> None:
    """The arguments of a command that means nothing."""
    take_star(stack)
    if text in ("\\MoveEqLeft", "\\displaybreak", "\\color"):
        take_optional(stack)
    for _ in range(commands.DROPPED[text]):
        take_argument(stack, token)


def _drop_row_spacing(stack: list[Token]) -> None:
    take_star(stack)
    if re.match(r"\[\s*-?[\d.]*\s*(pt|e[xm]|[mc]m|in|\\\w+)\s*\]", source(stack[:-12:-1])):
        take_optional(stack)


def _add_annotation(command: Token, stack: list[Token], items: list[Item], depth: int) -> None:
    take_star(stack)
    if command.text.endswith("eqno"):
        tokens = [token for token in reversed(stack) if token.text not in ("$", "\\]")]
        stack.clear()
        annotation = _nested_if_possible(tokens, command.line, depth)
    else:
        annotation = _prose(take_argument(stack, command), command.line, depth, _nested_if_possible)
    if command.text in commands.BETWEEN_ROWS:
        items.append(Item(ROW, command.line))
    elif not items or items[-1].text == ROW:
        items.append(Item("&", command.line))
    if annotation:
        items[-1].annotations += (annotation,)


def _nested_if_possible(tokens: list[Token], line: int, depth: int) -> list[Item]:
    """An annotation that cannot be read spoils nothing."""
    try:
        return nest(tokens, depth + 1)
    except Unclear:
        return [Item(PROSE, line, True, extra=source(tokens))]


def _add_decorated(text: str, token: Token, stack: list[Token], items: list[Item], depth: int) -> None:
    """What a colour, a box or a brace is put on."""
    if text == "\\smash":
        take_optional(stack)
    for _ in range(commands.TRANSPARENT[text]):
        take_argument(stack, token)
    inner, label = take_argument(stack, token), []
    if text in commands.BRACES and stack and stack[-1].text in ("_", "^"):
        label = _nested_if_possible(take_argument(stack, stack.pop()), token.line, depth)
    if inner:
        _add_group(Item(GROUP, token.line, token.spaced), inner, stack, items, depth)
    if label:
        if not items or items[-1].text == ROW:
            items.append(Item("&", token.line))
        items[-1].annotations += (label,)


def _labelled(item: Item, token: Token, stack: list[Token], depth: int) -> list[Item]:
    """A relation or an arrow with its label, or an operator with its subscript. Else the command itself."""
    written_label = take_argument(stack, token)
    label, under = source(written_label), nest(take_argument(stack, token), depth + 1)
    if len(under) == 1 and (under[0].text in commands.ALL_RELATIONS or under[0].text in commands.ARROWS):
        defines = (
            under[0].text == "="
            and re.search(r"def|Delta|triangle", label)
            and not re.search(r"[(<>=]|by|\\[lg]e", label)
        )
        return [Item(under[0].text, item.line, True, extra=DEFINES_LEFT if defines else label)]
    operators = (*commands.BIG_OPERATORS, "\\lim", "\\Pr", "\\mathbb", "\\mathbf", WORD)
    if item.text == "\\underset" and under and all(part.text in operators for part in under):
        return [*under, Item("_", item.line, parts=(nest(written_label, depth + 1),))]
    return [item]


def _add_symbol(item: Item, items: list[Item]) -> None:
    """Two that make one sign, such as <= or :=, are joined."""
    if item.text == "=" and items and items[-1].text in (":", "<", ">", "=", "\\not") and not items[-1].extra:
        items[-1].extra = DEFINES_LEFT if items[-1].text == ":" else ""
        items[-1].text = {"<": "\\le", ">": "\\ge", "\\not": "\\ne"}.get(items[-1].text, "=")
    elif item.text == ":" and items and items[-1].text == "=":
        items[-1].extra = DEFINES_RIGHT
    else:
        items.append(item)


def _argument(stack: list[Token], command: Token, depth: int) -> list[Item]:
    if not stack or stack[-1].text in ("{", "}"):
        return nest(take_argument(stack, command), depth + 1)
    if depth > limits.DISPLAY_NESTING:
        raise _too_deep(command.line)
    taken: list[Item] = []
    _take(stack.pop(), stack, taken, depth + 1)
    digit_follows = stack and stack[-1].text.isdigit() and not stack[-1].spaced
    if command.text in SCRIPTS and taken and taken[0].is_digit and digit_follows:
        taken.append(Item("#digits", command.line, extra=taken[0].text + stack[-1].text))
    return taken


def _add_command(item: Item, items: list[Item]) -> None:
    text, previous = item.text, items[-1] if items else None
    if text in SCRIPTS and previous and (previous.text in commands.ALL_RELATIONS or previous.text in commands.ARROWS):
        previous.extra = written(item.inner)
    elif text == "^" and item.inner and set(texts(item.inner)) == {"\\prime"}:
        items += [Item("'", item.line) for _ in item.inner]
    elif text == "_" and previous and previous.text == "^":
        items.insert(-1, item)  # One order of scripts, as they look the same in either.
    elif (text in ACCENTS or text in FONTS) and len(item.inner) > 1 and item.inner[1].text in SCRIPTS:
        items += [Item(text, item.line, item.spaced, (item.inner[:1],)), *item.inner[1:]]
    elif text == "\\mathbf" and len(item.inner) > 1 and all(part.text.isalpha() for part in item.inner):
        items.append(Item(WORD, item.line, item.spaced, extra="".join(texts(item.inner))))
    else:
        items.append(item)


def _add_group(group: Item, tokens: list[Token], stack: list[Token], items: list[Item], depth: int) -> None:
    if tokens and tokens[0].text in commands.SWITCHES:
        font, line = Token(commands.SWITCHES[tokens[0].text], group.line, group.spaced), group.line
        stack += reversed([font, Token("{", line), *tokens[1:], Token("}", line)])
        return
    inner = nest(tokens, depth + 1)
    kinds = texts(inner)
    if kinds == [","] and items and items[-1].is_digit:
        is_decimal = items[-1].text == "0" and not (len(items) > 1 and (items[-2].is_digit or items[-2].text == THIN))
        items.append(Item("." if is_decimal else THIN, group.line))
        return
    if not inner and stack and stack[-1].text in ("_", "^"):
        items.append(Item("{}", group.line))  # A script that hangs on nothing has no certain owner.
        return
    is_argument = bool(items) and items[-1].text in commands.FUNCTIONS
    subscript_follows = stack and stack[-1].text == "_"
    is_symbol = bool(inner) and inner[0].is_letter and set(kinds[1:]) <= {"_", "'"} and not subscript_follows
    is_statement = any(kind in commands.ALL_RELATIONS or kind in (PROSE, ROW) for kind in kinds)
    is_operator = bool(inner) and kinds[0] in commands.BIG_OPERATORS and set(kinds[1:]) <= {"_", "^"}
    if not inner or is_statement or is_operator or (not is_argument and (len(inner) == 1 or is_symbol)):
        if inner:
            inner[0].spaced = True
        items += inner
    else:
        group.parts, group.extra = (inner,), "}"
        items.append(group)


def _add_delimiter(size: Token, stack: list[Token], items: list[Item]) -> None:
    following = take_argument(stack, size)
    if len(following) != 1:
        stack += reversed(following)
        return
    text = commands.SYNONYMS.get(following[0].text, following[0].text)
    side = 0 if size.text.endswith(("left", "l")) else 1 if size.text.endswith(("right", "r")) else None
    if side is not None:
        text = commands.SIDED.get(text, (text, text))[side]
    if text in commands.DELIMITERS:
        items.append(Item(text, size.line, size.spaced))
    elif text != ".":
        stack.append(following[0])


def _add_space(item: Item, stack: list[Token], items: list[Item]) -> None:
    wide = int(item.text not in commands.NARROW)
    while stack and commands.SYNONYMS.get(stack[-1].text, stack[-1].text) == item.text and item.text == "\\;":
        wide += bool(stack.pop())
    if item.text == "\\hspace":
        take_star(stack)
        wide = not source(take_argument(stack, Token(item.text, item.line))).startswith("-")
    elif item.text == "\\kern":
        length = re.match(r"-?[\d.]+[a-z]{2}", "".join(token.text for token in stack[:-12:-1]))
        del stack[len(stack) - (length.end() if length else 0) :]
        wide = 0
    if wide:
        items.append(Item(GAP, item.line, True))
    elif items and items[-1].is_digit and stack and stack[-1].text.isdigit():
        items.append(Item(THIN, item.line))
    elif stack:
        stack[-1] = stack[-1]._replace(spaced=True)


def _add_text(item: Item, tokens: list[Token], items: list[Item], depth: int) -> None:
    """An upright name, or prose with the formulas in it."""
    tokens = [token for token in tokens if token.text not in commands.SWITCHES]
    if len(tokens) > 2 and tokens[0].text in commands.UPRIGHT | commands.TEXT and tokens[-1].text == "}":
        tokens = tokens[2:-1] if [token.text for token in tokens].count("{") == 1 else tokens
    is_text = item.text in commands.TEXT
    word = "".join(token.text for token in tokens if token.text not in ("\\,", "\\!", "{", "}")).replace("\\_", "_")
    spaced = is_text and any(token.spaced for token in tokens)
    if re.fullmatch(r"[^\W\d][\w.-]*'*", word) and not spaced and word.lower() not in commands.KEYWORDS:
        known = f"\\{word}" in commands.FUNCTIONS or f"\\{word}" in commands.BIG_OPERATORS
        items.append(Item(f"\\{word}", item.line, True) if known else Item(WORD, item.line, item.spaced, extra=word))
    elif not is_text and word.lower() not in commands.KEYWORDS and not re.search(r"[a-z]{2}(~|\\[ ;])", word):
        _add_group(Item(GROUP, item.line, item.spaced), tokens, [], items, depth)
    else:
        items += _prose(tokens, item.line, depth, lambda run, line, depth: nest(run, depth + 1))


def _prose(
    tokens: list[Token], line: int, depth: int, read: Callable[[list[Token], int, int], list[Item]]
) -> list[Item]:
    """Words, and the formulas among them as `read` gives them."""
    runs: list[list[Token]] = [[]]
    for token in tokens:
        runs.append([]) if token.text in ("$", "\\(", "\\)") else runs[-1].append(token)
    items: list[Item] = []
    for place, run in enumerate(runs):
        words = " ".join(re.sub(r"~|\\[ ,;]|\\q?quad", " ", source(run)).split())
        if place % 2 or re.fullmatch(r"[.,;]|[\d.]+", words):
            items += read([run[0]._replace(spaced=True), *run[1:]] if place % 2 and run and items else run, line, depth)
        elif words:
            items.append(Item(PROSE, line, True, extra=words))
    return items


def _add_environment(item: Item, stack: list[Token], items: list[Item], depth: int) -> None:
    name, opens = item.text[item.text.index("{") + 1 : -1].rstrip("*"), item.text.startswith("\\begin")
    if name in commands.LAYOUTS:
        if opens and re.match(r"\[[tbc]\]", source(stack[:-4:-1])):
            take_optional(stack)
        if opens and name in commands.LAYOUTS_WITH_COLUMNS:
            take_argument(stack, Token(item.text, item.line))
    elif opens and name in ("cases", "dcases"):
        inner, level = [], 1
        while stack and (level := level + (stack[-1].text == item.text) - (stack[-1].text == "\\end" + item.text[6:])):
            inner.append(stack.pop())
        if not stack:
            raise Unclear(f"{item.text} is never closed", item.line)
        stack.pop()
        items.append(Item(CASES, item.line, item.spaced, (nest(inner, depth + 1),), "\\end{cases}"))
    else:
        items.append(item)


def _bracketed(items: list[Item], depth: int) -> list[Item]:
    """A bracket with no partner stays a plain item, so that it spoils only its own step."""
    done: list[Item] = []
    opened: list[int] = []
    for item in items:
        if item.text in commands.CLOSERS and not item.parts:
            opened.append(len(done))
            if depth + len(opened) > limits.DISPLAY_NESTING:
                raise _too_deep(item.line)
        elif opened and item.text in commands.CLOSERS[done[opened[-1]].text]:
            start = opened.pop()
            done[start].parts, done[start].extra = (done[start + 1 :],), item.text
            done[start].annotations += item.annotations
            del done[start + 1 :]
            continue
        done.append(item)
    return done

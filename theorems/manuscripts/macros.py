"""The author's own macros: reading their definitions, and expanding them as TeX does, before any parsing."""

import re
from dataclasses import dataclass

from lemmata.numerics import limits
from lemmata.theorems.manuscripts.tokens import (
    Token,
    Unclear,
    take_argument,
    take_optional,
    take_star,
    take_until,
    tokenise,
    too_long,
)

_BUILT_IN = ("#built-in",)


@dataclass(frozen=True)
class Macro:
    """`delimiters` has, for each argument, the text that ends it, or "". `default` makes the first one optional.

    A `sized` macro takes a star or a size first. One with a `flaw` is known to exist, but cannot be expanded.
    An `alias` stands for a built-in command, whatever that name is redefined as later.
    """

    body: str
    delimiters: tuple[str, ...] = ()
    default: str | None = None
    prefix: str = ""
    sized: bool = False
    alias: bool = False
    flaw: str | None = None


Macros = dict[str, Macro]


def expand(tokens: list[Token], macros: Macros) -> list[Token]:
    stack, done, budget = tokens[::-1], [], limits.DISPLAY_TOKENS - len(tokens)
    while stack and budget >= 0:
        token = stack.pop()
        macro = macros.get(token.text)
        if token.text == "\\mathpalette" and stack:
            stack.pop()  # The command that only sets the size of what follows.
            continue
        if macro is None or token.within == _BUILT_IN:
            done.append(token)
            continue
        if token.text in token.within:
            cycle = " → ".join([*token.within[token.within.index(token.text) :], token.text])
            raise Unclear(f"the macro {token.text} is recursive ({cycle})", token.line)
        if macro.flaw:
            raise Unclear(f"the macro {token.text} {macro.flaw}; define it in a lemmata comment", token.line)
        if len(token.within) > limits.DISPLAY_NESTING:
            raise Unclear(f"macros are nested deeper than the limit of {limits.DISPLAY_NESTING} levels", token.line)
        arguments = _arguments(macro, token, stack)
        within = _BUILT_IN if macro.alias else (*token.within, token.text)
        made: list[Token] = []
        for part in tokenise(macro.body):
            if part.text[0] == "#" and part.text[1:].isdigit() and int(part.text[1]) <= len(arguments):
                made += arguments[int(part.text[1]) - 1]
            else:
                made.append(Token(part.text, token.line, part.spaced if made else True, within))
            if len(made) > budget:
                raise too_long(token.line)
        budget -= len(made) + 1
        stack += reversed(made)
    if budget < 0:
        raise too_long(tokens[0].line)
    return done


def _arguments(macro: Macro, call: Token, stack: list[Token]) -> list[list[Token]]:
    if macro.sized and not take_star(stack):
        take_optional(stack)
    for expected in tokenise(macro.prefix):
        if not stack or stack.pop().text != expected.text:
            raise Unclear(f"{call.text} must be followed by {macro.prefix}", call.line)
    arguments = []
    for place, delimiter in enumerate(macro.delimiters):
        if place == 0 and macro.default is not None:
            given = take_optional(stack)
            default = [token._replace(line=call.line) for token in tokenise(macro.default)]
            arguments.append(default if given is None else given)
        elif delimiter:
            arguments.append(take_until(stack, [token.text for token in tokenise(delimiter)], call))
        else:
            arguments.append(take_argument(stack, call))
    return arguments


class Source:
    """A place in a file's text, from which arguments are cut without tokenising the rest."""

    _SPACE = re.compile(r"(?:\s|%[^\n]*)*")
    _ONE = re.compile(r"\\[a-zA-Z@]+|\\.|.", re.DOTALL)
    _BRACES = re.compile(r"\\.|%[^\n]*|[{}\]]", re.DOTALL)

    def __init__(self, text: str, position: int) -> None:
        self.text, self.position = text, position

    def take(self, pattern: str | re.Pattern[str]) -> str:
        """What matches after any white space, or ""."""
        space = self._SPACE.match(self.text, self.position)
        match = re.compile(pattern).match(self.text, space.end() if space else self.position)
        self.position = match.end() if match else self.position
        return match[0] if match else ""

    def argument(self) -> str:
        first = self.take(self._ONE)
        return self.until("}") if first == "{" else first

    def optional(self) -> str | None:
        return self.until("]") if self.take(r"\[") else None

    def until(self, closer: str) -> str:
        start, depth = self.position, 0
        for match in self._BRACES.finditer(self.text, start):
            if match[0] == closer and not depth:
                self.position = match.end()
                return self.text[start : match.start()]
            depth += (match[0] == "{") - (match[0] == "}")
        raise Unclear(f"a bracket is never closed by {closer}")


_COMMANDS = ("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand", "newrobustcmd", "renewrobustcmd")
_DOCUMENT_COMMANDS = tuple(f"{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare"))
DEFINERS = frozenset(
    f"\\{name}"
    for name in (
        *(*_COMMANDS, *_DOCUMENT_COMMANDS, "def", "gdef", "edef", "xdef", "let", "newenvironment", "renewenvironment"),
        *("DeclareMathOperator", "DeclarePairedDelimiter", "DeclarePairedDelimiterX", "DeclarePairedDelimiterXPP"),
    )
)


def read_definition(definer: str, source: Source, known: Macros) -> Macros:
    """What the definition that follows `definer` adds."""
    kind = definer[1:]
    source.take(r"\*")
    name = source.argument().strip()
    if kind.endswith("environment"):
        delimiters, default = _parameters(source)
        start, end = source.argument(), source.argument()
        return {f"\\begin{{{name}}}": Macro(start, delimiters, default), f"\\end{{{name}}}": Macro(end)}
    macro = _macro(kind, source, known)
    return {} if not name.startswith("\\") or (kind.lower().startswith("provide") and name in known) else {name: macro}


def _macro(kind: str, source: Source, known: Macros) -> Macro:
    if kind in _COMMANDS:
        delimiters, default = _parameters(source)
        return Macro(source.argument(), delimiters, default)
    if kind == "let":
        source.take("=")
        other = source.take(Source._ONE)
        return known.get(other) or Macro(other, alias=True)
    if kind == "DeclareMathOperator":
        return Macro(f"\\operatorname{{{source.argument()}}}")
    if kind.startswith("DeclarePairedDelimiter"):
        delimiters = _parameters(source)[0] if "X" in kind else ("",)
        before = source.argument() if kind.endswith("PP") else ""
        left, right = source.argument(), source.argument()
        after = source.argument() if kind.endswith("PP") else ""
        inside = source.argument() if "X" in kind else "#1"
        return Macro(f"{before}\\left{left} {inside}\\right{right} {after}", delimiters, sized=True)
    if kind in _DOCUMENT_COMMANDS:
        signature, body = "".join(source.argument().split()), source.argument()
        plain = re.fullmatch(r"(?:O\{([^{}]*)\})?(m*)", signature)
        if plain is None:
            return Macro(body, flaw=f"has the arguments '{signature}', of which only m and a first O{{…}} are read")
        return Macro(body, ("",) * (len(plain[2]) + (plain[1] is not None)), plain[1])
    prefix, *delimiters_written = re.split(r"#[1-9]", source.take(r"[^{}]{0,200}(?=\{)"))
    body = source.argument()
    if swapped := re.fullmatch(r"\s*\\@ifstar\s*\{(\\[a-zA-Z]+)\*?\}\s*\{\1\*?\}\s*", body):
        return Macro(swapped[1])  # It only swaps which of a delimiter's two forms has the star.
    if kind in ("edef", "xdef") and any(word in known for word in re.findall(r"\\[a-zA-Z]+", body)):
        return Macro(body, flaw=f"is defined by \\{kind} from other macros")
    return Macro(body, tuple(text.strip() for text in delimiters_written), prefix=prefix.strip())


def _parameters(source: Source) -> tuple[tuple[str, ...], str | None]:
    count = (source.optional() or "0").strip()
    if not re.fullmatch("[0-9]", count):
        raise Unclear(f"a macro takes 0 to 9 arguments, not '{count[:20]}'")
    return ("",) * int(count), source.optional() if count != "0" else None

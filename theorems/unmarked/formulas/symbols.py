r"""An undeclared symbol with its marks, subscripts and arguments: \hat R_S(h), x^{(t)}, \nabla f(x_t)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Operation
from lemmata.theorems.manuscripts.items import (
    GROUP,
    PROSE,
    SCRIPTS,
    WORD,
    Item,
    descendants,
    signs_of,
    split,
    texts,
    written,
)
from lemmata.theorems.manuscripts.names import Symbol
from lemmata.theorems.manuscripts.operators import at_bar
from lemmata.theorems.unmarked.facts import is_index_name
from lemmata.theorems.unmarked.forms import GRADIENT, RATES, Applied, Constant, Unknown
from lemmata.theorems.unmarked.formulas.unknowns import is_growth, require_one_value, unknown
from lemmata.theorems.unmarked.formulas.usage import USUAL_FUNCTIONS, is_argument_list, with_double_bar

if TYPE_CHECKING:
    from lemmata.theorems.unmarked.formulas.parser import LooseParser

# Upright names that are functions of the claim language, whatever else the paper says.
_BUILT_IN = {"tr": "trace", "Tr": "trace", "trace": "trace", "sign": "sign", "sgn": "sign"}
_LABELS = {"*": "star", "+": "plus", "-": "minus", "\\dagger": "dagger", "\\perp": "perp", "\\circ": "circ"}
_LABELS |= {command: command[1:] for command in ("\\max", "\\min", "\\sup", "\\inf", "\\infty", "\\sharp", "\\exp")}
_SEPARATORS = (",", ";", "\\|")
# V^π is the value of a policy, and no power.
_OF_A_POLICY = frozenset("AJPQVd")
_SET_SIGNS = frozenset(("\\cup", "\\cap", "\\setminus", "\\bigcup", "\\bigcap", "\\emptyset"))


def read_symbol(parser: LooseParser) -> Node | None:
    item, start = parser.items[parser.place], parser.place
    if item.text in ("\\nabla", "\\partial"):
        return _gradient(parser)
    if not item.is_letter:
        return None
    if is_growth(parser.items, start):
        require_one_value(parser.items[start:])
    if not item.spellings or (item.text == WORD and not item.spellings[0].rstrip("'").isidentifier()):
        return unknown(parser, [parser.take()])
    if constant := _constant(parser):
        return constant
    symbol, letter, exponent = read_scripts(parser)
    node = _applied(parser, symbol, letter)
    return node if exponent is None else Operation((node, exponent), "^")


def _constant(parser: LooseParser) -> Node | None:
    item, following = parser.items[parser.place], parser.peek(1)
    name = {"e": "E", "\\pi": "pi"}.get(item.extra or item.text)
    if name is None or parser.knows(item.spellings[0]) or _word_ahead(parser):
        return None
    if following and (following.text in ("_", "'") or _is_label(following)):
        return None
    if following and following.is_bracket_of("(") and is_argument_list(following.inner):
        return None
    is_raised = following is not None and following.text == "^"
    if name == "E" and not is_raised and parser.usage.stands_alone("e"):
        return None
    if name == "pi" and parser.usage.stands_alone("pi"):
        return None
    parser.take()
    return Constant(name)


def _word_ahead(parser: LooseParser) -> str | None:
    """Bare letters that are one name, such as Reg or KL, and no product."""
    run = parser.letters_ahead()
    following = parser.peek(len(run))
    is_applied = following is not None and following.is_bracket
    if run in ("KL", "TV", "kl", "tr", "Tr") and is_applied:
        return run
    is_pronounced = re.search("[aeiou]", run[:-1]) and re.fullmatch("[A-Za-z][a-z]{2,}", run)
    is_product = all(parser.usage.is_mentioned(letter) for letter in run.replace("e", "")) and len(run) < 5
    return run if is_pronounced and not is_product else None


def read_scripts(parser: LooseParser) -> tuple[Node, tuple[str, bool], Node | None]:
    """The symbol, its letter, and any exponent that stands between it and its arguments."""
    if declared := _declared(parser):
        return Name(declared), (declared, False), None
    word = _word_ahead(parser)
    spellings = (word,) if word else parser.items[parser.place].spellings
    parser.place += len(word) if word else 1
    name = next(filter(parser.setting.is_users, spellings), spellings[0])
    letter = word[-1] if word else name  # The survey of usage sees letters, and no words.
    subscripts: list[Node] = []
    primes, exponent, has_subscript = "", None, parser.at("_")
    while parser.at(*SCRIPTS):
        script = parser.items[parser.place]
        if script.text == "'":
            primes += "'"
        elif label := _is_label(script):
            name += f"_{label}"
        elif script.text == "_":
            if len(script.inner) == 1 and script.inner[0].is_bracket_of("(", "["):
                name += "_ranked"  # X_{(1)} is the least of them, and not the first.
            subscripts += _subscripts(parser, script.inner)
        elif index := _index_above(parser, letter, script, has_subscript or _is_subscript(parser.peek(1))):
            if parser.usage.has_two_sequences(letter):
                name += "_up"
            subscripts = [*index, *subscripts]
        elif letter in _OF_A_POLICY and texts(script.inner[:1]) == ["\\pi"]:
            name, subscripts = f"{name}_up", [*_subscripts(parser, script.inner), *subscripts]
        elif parser.is_transpose(script) or not _is_function_ahead(parser, (letter, has_subscript)):
            break
        elif texts(script.inner) in (["2"], ["3"], ["4"]):
            exponent = parser.number(script.inner)
        else:
            name, subscripts = f"{name}_up", [*_subscripts(parser, script.inner), *subscripts]
        parser.take()
    symbol: Node = Index((Name(name + primes), *subscripts)) if subscripts else Name(name + primes)
    bound_as = plain_name(symbol)
    return Name(bound_as) if bound_as in parser.bound else symbol, (letter, has_subscript), exponent


def plain_name(symbol: Node) -> str:
    """x_1 for x[1], as the name of a bound variable."""
    parts = symbol.children or (symbol,)
    return "_".join(part.name if isinstance(part, Name) else getattr(part, "text", "?") for part in parts)


def _declared(parser: LooseParser) -> str | None:
    """A symbol with its scripts, if a comment declares it as one name."""
    if not (parser.setting.ranges or parser.setting.lets):
        return None
    start = parser.place
    symbol = Symbol(parser)
    name = next(filter(parser.setting.is_users, symbol.names(symbol.subscript)), None)
    if name is None or len(symbol.items) == 1:
        parser.place, name = start, None
    return name


def _is_label(script: Item) -> str | None:
    """The word for a script that only tells one symbol from another."""
    if script.text not in ("_", "^") or len(script.inner) != 1:
        return None
    item = script.inner[0]
    if item.text in (WORD, PROSE) and not (script.text == "^" and item.extra in ("T", "t")):
        return re.sub(r"\W+", "_", item.extra).strip("_")
    return _LABELS.get(item.text)


def _subscripts(parser: LooseParser, items: Sequence[Item]) -> list[Node]:
    """ij is two of them."""
    if len(items) in (2, 3) and all(item.is_letter for item in items):
        return [parser.number([item]) for item in items]
    return [parser.entry(part) for part in split(items) if part]


def _is_subscript(item: Item | None) -> bool:
    return item is not None and item.text == "_"


def _index_above(parser: LooseParser, letter: str, script: Item, has_subscript: bool) -> list[Node] | None:
    """What is proved of an index holds of a power too, so where either may be meant it is an index."""
    inner = script.inner
    if len(inner) == 1 and inner[0].is_bracket_of("("):
        return None if _is_a_power(inner[0].inner) else _subscripts(parser, inner[0].inner)
    above = written(inner).replace(" ", "")
    is_count = re.fullmatch(r"[a-zA-Z]([+-]\d)?|0|1", above) and not parser.is_transpose(script)
    is_second_index = has_subscript and is_index_name(above) and letter not in RATES
    if is_second_index or (is_count and parser.usage.has_index_above(letter)) or "," in texts(inner):
        return _subscripts(parser, inner)
    return None


def _is_a_power(bracketed: Sequence[Item]) -> bool:
    """As (1/2) and (1 − α) are."""
    signs = set(texts(bracketed))
    has_a_rate = any(item.is_letter and item.spellings[:1] and item.spellings[0] in RATES for item in bracketed)
    return bool(signs & {"/", "\\frac"}) or (has_a_rate and bool(signs & {"+", "-"}))


def is_exponent(items: Sequence[Item]) -> bool:
    return bool(items) and items[-1].text not in _LABELS and not {",", PROSE, "\\otimes", "\\odot"} & set(texts(items))


def _is_function_ahead(parser: LooseParser, letter: tuple[str, bool]) -> bool:
    """Whether arguments follow the script that comes next."""
    bracket = parser.peek(1)
    return bool(bracket and bracket.is_bracket_of("(") and _takes(parser, letter, bracket, is_scripted=True))


def _takes(parser: LooseParser, letter: tuple[str, bool], bracket: Item, is_scripted: bool = False) -> bool:
    if parser.setting.parameters(letter[0]) or is_argument_list(bracket.inner) or _holds_a_set(bracket):
        return True
    if letter[0] in parser.setting.variables:
        return False
    if bracket.text == "\\{" or is_scripted:
        return parser.usage.is_function(letter)
    return not parser.usage.is_factor(letter)


def _holds_a_set(bracket: Item) -> bool:
    """Then the letter before it is a measure."""
    return not _SET_SIGNS.isdisjoint(texts(bracket.inner)) or (bracket.text == "\\{" and bool(signs_of(bracket.inner)))


def with_any_arguments(parser: LooseParser, factor: Node, items: Sequence[Item]) -> Node:
    """(f + g)(x), (f ∘ g)(x + y) and ∂f/∂x (0) are values of functions. `items` spell the factor."""
    bracket = parser.peek()
    if not (bracket and bracket.is_bracket_of("(")):
        return factor
    if isinstance(factor, Unknown):
        return _at_arguments(parser, factor, parser.take())
    if not (items[0].is_bracket_of("(", "[") or items[0].text == GROUP):
        return factor
    letters, others = _letters_in(items[0].inner), _letters_in(bracket.inner)
    are_functions = letters <= USUAL_FUNCTIONS - {"sigma", "ell", "h"} and others.isdisjoint(USUAL_FUNCTIONS)
    if letters and (are_functions or is_argument_list(bracket.inner)):
        return _at_arguments(parser, unknown(parser, items), parser.take())
    return factor


def _letters_in(items: Sequence[Item]) -> set[str]:
    """Outside their scripts."""
    unscripted = [item for item in items if item.text not in SCRIPTS]
    return {item.spellings[0] for item in descendants(unscripted) if item.is_letter and item.spellings}


def _applied(parser: LooseParser, symbol: Node, letter: tuple[str, bool]) -> Node:
    bracket = parser.peek()
    while bracket and bracket.text == GROUP and len(bracket.inner) == 1:
        bracket = bracket.inner[0]
    if isinstance(symbol, Name) and symbol.name in _BUILT_IN and bracket and bracket.is_bracket_of("(", "["):
        parser.take()
        return Call((parser.number(bracket.inner),), _BUILT_IN[symbol.name])
    if not (bracket and bracket.is_bracket_of("(", "[", "\\{") and _takes(parser, letter, bracket)):
        is_operator = parser.items[parser.place - 1].text == WORD and len(letter[0]) > 1
        if is_operator and parser.at_factor() and not parser.usage.is_factor(letter):
            raise parser.unclear("an upright name may be a factor, or a function of what follows")
        if bracket and bracket.is_bracket_of("(") and letter[0] in USUAL_FUNCTIONS and not parser.knows(letter[0]):
            parser.reading.remarks[f"{letter[0]}(…) is read as a product"] = None
        return symbol
    parser.take()
    return _at_arguments(parser, symbol, bracket)


def _at_arguments(parser: LooseParser, function: Node, bracket: Item) -> Node:
    before, after = at_bar(with_double_bar(bracket.inner))
    parts: list[list[Item]] = []
    separators: list[str] = []
    for group in (before, after) if after else (before,):
        marks = [mark for mark in _SEPARATORS if mark != "\\|" or texts(group).count(mark) % 2]
        separators += ["|"] if parts else []
        separators += [text.replace("\\|", "‖") for text in texts(group) if text in marks]
        parts += split(group, marks)
    if not all(parts):
        return Applied((function, unknown(parser, bracket.inner)))
    if isinstance(function, Name) and function.name in parser.setting.variables:
        return Index((function, *map(parser.number, parts)))
    return Applied((function, *map(parser.entry, parts)), tuple(separators))


def _gradient(parser: LooseParser) -> Node:
    """∇f(x). With a script, as in ∇²f(x), or with ∂, it is a function of its own."""
    start, is_plain = parser.place, parser.take().text == "\\nabla"
    scripts = []
    while parser.at("_", "^"):
        scripts.append(parser.take())
    item = parser.peek()
    if not (item and item.is_letter and item.spellings):
        if is_plain and texts(scripts) == ["_"] and not (item and item.is_bracket):
            return Index((Name("nabla"), *_subscripts(parser, scripts[0].inner)))
        raise parser.unclear("∇ is read before a function's name")
    function, _, exponent = read_scripts(parser)
    bracket = parser.peek()
    if exponent or (bracket and bracket.is_letter and not scripts):
        raise parser.unclear("it is not clear what ∇ acts on")
    gradient = (
        Call((function,), GRADIENT) if is_plain and not scripts else unknown(parser, parser.items[start : parser.place])
    )
    if not (bracket and bracket.is_bracket_of("(")):
        return unknown(parser, parser.items[start : parser.place])
    return _at_arguments(parser, gradient, parser.take())


def lone_symbol(parser: LooseParser, items: Sequence[Item]) -> Node | None:
    """The symbol, if that with its scripts is all that the items are."""
    inner = parser.inside(items)
    if not (inner.items and inner.items[0].is_letter and inner.items[0].spellings):
        return None
    symbol = read_scripts(inner)[0]
    return None if inner.peek() else symbol

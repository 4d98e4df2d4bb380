r"""Symbols with their subscripts: variables such as \eta_t, entries such as \ell_t(i), and the author's functions."""

import re
from collections.abc import Sequence
from itertools import islice, product

from lemmata.numerics.formulas.declarations import Interval
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Index, Name, Node, number, substitute
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.items import Item, descendants, names_in, split, texts, written
from lemmata.theorems.manuscripts.shapes import is_symbols
from lemmata.theorems.manuscripts.symbols import usual_name

_MARKS = {",": ("_", ""), "+": ("_plus_",), "-": ("_minus_",), "*": ("_star", "star"), "'": ("'",), "\\infty": ("inf",)}
_MOST_SPELLINGS = 200
_GROWTH = ("O", "o", "Theta", "Omega", "omega")


def _subscript_spellings(items: Sequence[Item]) -> list[str]:
    choices: list[Sequence[str]] = []
    for item in items:
        if item.text in ("_", "^"):
            choices.append([f"_{name.lstrip('_')}" for name in _subscript_spellings(item.inner)])
        elif item.is_letter or item.is_digit:
            choices.append(item.spellings)
        else:
            is_named = item.text[1:].isalpha() and not item.parts
            choices.append(_MARKS.get(item.text, [item.text[1:]] if is_named else []))
    return ["".join(parts) for parts in islice(product(*choices), _MOST_SPELLINGS)]


class Symbol:
    """A letter, or a run of them that is one declared word, with its star, primes and subscript."""

    def __init__(self, parser: Cursor) -> None:
        start = parser.place
        self.letters = _word(parser) or parser.take().spellings
        self.glyph = written(parser.items[start : parser.place]).replace(" ", "")
        self.subscript: list[Item] | None = None
        self.star, self.primes = False, ""
        while item := parser.peek():
            if item.text == "'":
                self.primes += "'"
            elif item.text == "_" and self.subscript is None:
                self.subscript = item.inner
            elif item.text == "^" and texts(item.inner) == ["*"] and not self.star:
                self.star = True
            else:
                break
            parser.take()
        self.items = parser.items[start : parser.place]

    def names(self, subscript: Sequence[Item] | None) -> list[str]:
        stars = ("_star", "star") if self.star else ("",)
        if subscript is None:
            return [letter + star + self.primes for letter in self.letters for star in stars]
        names = []
        for below, letter, star in product(_subscript_spellings(subscript), self.letters, stars):
            names += [f"{letter}{star}_{below}", f"{letter}_{below}{star}"]
            if below.isdigit():
                names.append(f"{letter}{below}{star}")
        return [name + self.primes for name in names]


def _word(parser: Cursor) -> tuple[str, ...]:
    """A declared name that is typed as bare letters, such as UCB."""
    run = parser.letters_ahead()
    for length in range(len(run), 1, -1):
        if parser.knows(word := run[:length]):
            if all(map(parser.knows, word)):
                raise parser.unclear(f"'{word}' may be the variable {word} or the product {'*'.join(word)}")
            parser.place += length
            return (word,)
    return ()


def lone_name(parser: Cursor) -> str | None:
    """The name of the symbol that is all that the parser holds, declared or not."""
    if not parser.items or not parser.items[0].is_letter:
        return None
    symbol = Symbol(parser)
    names = symbol.names(symbol.subscript)
    if parser.peek() or not names:
        return None
    known = next(filter(parser.knows, names), None)
    is_entry = symbol.subscript is not None and any(
        _places(parser, name) for name in symbol.names(None) if parser.knows(name)
    )
    return known or (None if is_entry else usual_name(tuple(names)))


def read_term(parser: Cursor) -> Node | None:
    """The meaning of the longest term that starts here."""
    for term in parser.setting.terms:
        captures = term.match(parser.items, parser.place)
        if captures is None:
            continue
        end = parser.place + len(term.pattern)
        fixed = [item for item in descendants(term.pattern) if item.is_letter and not term.hole(item)]
        for name in [name for item in fixed for name in item.spellings if name in parser.bound]:
            raise parser.unclear(
                f"'{written(parser.items[parser.place : end])}' changes with the index {name}, but is named as one "
                f"number; name it as an array, as in 'term m[{name}] = …'"
            )
        shown, parser.place = written(parser.items[parser.place : end]), end
        hidden = _hidden_argument(parser) if not term.pattern[-1].is_bracket else None
        if hidden or (end < len(parser.items) and term.may_take(parser.items[end])):
            whole = shown + written(hidden[0] if hidden else parser.items[end : end + 1])
            raise parser.unclear(
                f"in '{whole}', what follows the term {shown} may be a part of it or apply to its value; "
                "name the whole with a term, or put brackets round the term"
            )
        meaning = substitute(term.meaning, {hole: parser.number(items) for hole, items in captures.items()})
        parser.reading.missing.update(
            (name, name) for name in term.meaning.free - set(term.holes) if not parser.knows(name, library=True)
        )
        parser.reading.terms[term] = None
        return meaning
    return None


def read_symbol(parser: Cursor) -> Node:
    symbol = Symbol(parser)
    subscript, shown = symbol.subscript, written(symbol.items)
    readings = _readings(parser, symbol)
    if len(readings) > 1:
        names = " or an entry of ".join(name for name, _ in readings)
        raise parser.unclear(f"'{shown}' may be the variable {names}; rename one of them")
    if not readings:
        return _undeclared(parser, symbol)
    name, places = readings[0]
    if name not in parser.bound:
        _refuse_two_symbols(parser, name, symbol)
    if subscript and not places:
        for index in names_in(subscript) & parser.bound.keys():
            raise parser.unclear(
                f"'{shown}' changes with the index {index}, but {name} is declared with no such index; "
                f"declare an array, as in '{usual_name(symbol.letters)} in [0, 1]^K'"
            )
    wanted = _places(parser, name)
    if wanted:
        start = parser.place - len(symbol.items)
        node = _applied(parser, name, wanted, places, shown)
        _refuse_further_argument(parser, name, written(parser.items[start : parser.place]), start)
        return node
    _refuse_hidden_argument(parser, name, shown)
    return Name(name)


def _refuse_two_symbols(parser: Cursor, name: str, symbol: Symbol) -> None:
    """A word is the same upright or not, and a vector in bold has its entries in the plain letter."""
    first = symbol.items[0]
    is_vector = first.text in ("\\mathbf", "\\vec") and parser.rank(Name(name))
    glyph = first.extra or (written(first.inner) if is_vector else symbol.glyph)
    other = parser.reading.glyphs.setdefault(name, glyph)
    if other != glyph:
        raise parser.unclear(f"{other} and {glyph} would both be {name}; declare a name for each")


def _readings(parser: Cursor, symbol: Symbol) -> list[tuple[str, list[list[Item]]]]:
    """Each declared name that the symbol may be, with the parts of the subscript that are left to index it."""
    whole = next(filter(parser.knows, symbol.names(symbol.subscript)), None)
    readings: list[tuple[str, list[list[Item]]]] = [(whole, [])] if whole else []
    if symbol.subscript is not None:
        places = split(symbol.subscript)
        first_in_name = [(places[0], places[1:])] if len(places) > 1 else []
        for named, rest in [(None, places), *first_in_name]:
            name = next(filter(parser.knows, symbol.names(named)), None)
            if name and _places(parser, name) and not (whole and _is_label(parser, symbol.subscript)):
                return [*readings, (name, rest)]
    return readings


def _is_label(parser: Cursor, subscript: Sequence[Item]) -> bool:
    return any(item.is_letter and not any(map(parser.knows, item.spellings)) for item in subscript)


def _places(parser: Cursor, name: str) -> int | None:
    """How many subscripts or arguments a name takes."""
    if name in parser.bound:
        ends_in_subscript = parser.items[parser.place - 1].text == "_"
        return 1 if parser.bound[name] is None and ends_in_subscript else 0
    return parser.setting.parameters(name) or parser.rank(Name(name))


def _applied(parser: Cursor, name: str, wanted: int, places: list[list[Item]], shown: str) -> Node:
    """Subscripts are taken in this order: a bracketed superscript, the subscript, and a bracket that follows."""
    is_function = name not in parser.bound and bool(parser.setting.parameters(name))
    wanted = max(wanted, len(places)) if name in parser.bound else wanted
    above = parser.take().inner if parser.at("^") and len(places) < wanted and not _is_about_the_array(parser) else None
    if above and len(above) == 1 and above[0].is_bracket_of("("):
        places, above = [*split(above[0].inner), *places], None
    bracket = parser.peek()
    openers = ("(", "[", "\\{") if is_function else ("(", "[")
    if len(places) < wanted and bracket and bracket.is_bracket_of(*openers):
        inside = split(bracket.inner, (",", ";", "\\|", "\\mid") if is_function else (",", ";"))
        may_be_factor = parser.entrywise or (wanted - len(places) == 2 and len(inside) == 1)
        if is_function or not (may_be_factor and any(parser.rank(parser.number(part)) for part in inside)):
            places = [*places, *inside]
            parser.take()
    if len(places) == 1 and len(places[0]) == wanted > 1 and all(item.is_letter for item in places[0]):
        places = [[item] for item in places[0]]
    if len(places) > wanted or (is_function and len(places) < wanted):
        kind = "argument" if is_function else "subscript"
        raise parser.unclear(
            f"{name} takes {wanted} {kind}{'s' if wanted > 1 else ''}, and '{shown}' has {len(places)}"
        )
    args = tuple(parser.number(place) for place in places)
    node: Node = Call(args, name) if is_function else Index((Name(name), *args)) if args else Name(name)
    for arg in () if is_function else args:
        if not _may_be_index(parser, arg):
            raise parser.unclear(
                f"'{to_text(arg)}' after the array {name} may be a subscript or a factor; a subscript is declared "
                "as an integer, as in 'i in 1..K'"
            )
    _refuse_entry_zero(parser, name, args, shown)
    if above is None:
        return node
    if is_function and texts(above) == ["-", "1"]:
        raise parser.unclear(f"{name}^{{-1}} may be the inverse function or 1/{name}")
    exponent = parser.number(above)
    may_count = to_text(exponent) in ("0", "1") or (exponent.free and _may_be_index(parser, exponent))
    if len(places) < wanted and may_count and not parser.entrywise:
        raise parser.unclear(
            f"the superscript in '{shown}^{{{written(above)}}}' may be a power or an index of {name}; "
            f"say which with a term, as in 'term {name}[t, i] = {name}_i^t'"
        )
    return parser.power(node, exponent)


def _refuse_entry_zero(parser: Cursor, name: str, places: Sequence[Node], shown: str) -> None:
    if name in parser.setting.variables and name not in parser.bound and number(0) in places:
        shifted = parser.fresh("yvw")
        raise parser.unclear(
            f"'{shown}' is no entry of {name}, whose subscripts start at 1; to count from 0, make {name} one longer "
            f"and shift it, as in 'let {shifted}(i) = {name}[i + 1]; term {shifted}(i) = {shown.partition('_')[0]}_i'"
        )


def _is_about_the_array(parser: Cursor) -> bool:
    """Whether the superscript that follows is a transpose, or a power that says it goes by entry."""
    script = parser.items[parser.place]
    return parser.is_transpose(script) or texts(script.inner[:1]) == ["\\odot"]


def _may_be_index(parser: Cursor, node: Node) -> bool:
    """False for a formula in real variables, unless it is rounded or picks an entry."""
    if isinstance(node, Name):
        variable = None if node.name in parser.bound else parser.setting.variables.get(node.name)
        return variable is None or (isinstance(variable.domain, Interval) and variable.domain.integer)
    return isinstance(node, Call | Index) or all(_may_be_index(parser, child) for child in node.children)


def _hidden_argument(parser: Cursor) -> tuple[list[Item], str] | None:
    """What follows and its two readings: nobody brackets one symbol to multiply by it, or to raise to its power."""
    ahead = parser.items[parser.place : parser.place + 2]
    if texts(ahead[:1]) == ["^"] and texts(ahead[0].inner) == ["("] and ahead[0].inner[0].is_bracket:
        return ahead[:1], "a power or an index"
    ahead = ahead if texts(ahead[:1]) == ["^"] else ahead[:1]
    inside = ahead[-1].inner if ahead and ahead[-1].is_bracket_of("(", "[") else []
    if inside and "," not in texts(inside) and (is_symbols(inside) or all(item.is_digit for item in inside)):
        return ahead, "a product or the value of a function"
    return None


def _refuse_hidden_argument(parser: Cursor, name: str, shown: str) -> None:
    if hidden := _hidden_argument(parser):
        whole = shown + written(hidden[0])
        raise parser.unclear(
            f"'{whole}' may be {hidden[1]}, and {name} is declared as one number; declare an array or a function, "
            f"or name it, as in 'term {name} = {whole}'"
        )


def _refuse_further_argument(parser: Cursor, name: str, shown: str, start: int) -> None:
    """In h_2(x), the 2 may be a part of the name and x the argument, though h takes only one."""
    scripts = [item for item in parser.items[start : parser.place] if item.text in ("_", "^")]
    bracket, hidden = parser.peek(), _hidden_argument(parser)
    if (
        not hidden
        and scripts
        and bracket
        and bracket.is_bracket_of("(")
        and parser.items[parser.place - 1] is scripts[-1]
    ):
        is_sum = bool({"+", "-"} & set(texts(bracket.inner)))
        is_label = any(texts(script.inner) == ["("] or not names_in(script.inner) for script in scripts)
        if parser.setting.parameters(name) and (is_label or not is_sum):
            hidden = [bracket], "a product or the value of a function"
        elif parser.setting.parameters(name) or _is_like_a_round(bracket.inner):
            parser.reading.remarks[f"'{shown}{written([bracket])}' is read as a product"] = None
    if hidden:
        whole = shown + written(hidden[0])
        raise parser.unclear(
            f"'{whole}' may be {hidden[1]}, and '{shown}' has all that {name} takes; write \\cdot for a product, "
            f"declare {name} with one more argument or subscript, or name it with a term"
        )


def _is_like_a_round(items: Sequence[Item]) -> bool:
    """As T + 1 or 2t is."""
    return bool(re.fullmatch(r"\d*[a-zA-Z]([+-]\d+)?", "".join(texts(items))))


def _undeclared(parser: Cursor, symbol: Symbol) -> Node:
    shown, following = written(symbol.items), parser.peek()
    if len(symbol.items) == 1 and symbol.glyph in ("e", "\\pi"):
        return parser.constant("E" if symbol.glyph == "e" else "pi")
    if not symbol.letters:
        raise parser.unclear(f"'{shown}' puts an accent or a font on a whole formula; name it with a term")
    core = next(item for item in descendants(symbol.items) if not item.parts)
    if following and following.text == "^" and (after := parser.peek(1)) and after.is_bracket and core.text in "EP":
        following = after
    if following and following.is_bracket_of("(", "[", "\\{"):
        whole = written([*symbol.items, following])
        if (core.extra or core.text.lstrip("\\")) in _GROWTH and following.text == "(":
            raise parser.unclear(
                f"'{whole}' states no constant and no limit: it may mean at most C times that as a variable tends "
                "to 0, to infinity, or everywhere; write the bound out, or assume the step"
            )
        if symbol.glyph in ("\\mathbb{E}", "\\mathbb{P}", "\\mathbf{E}", "\\mathbf{P}", "\\mathrm{E}", "\\mathrm{Var}"):
            raise parser.opaque(whole)
        inside = written(following.inner)
        raise parser.unclear(
            f"{shown} is not declared, so '{whole}' may be a function at {inside} or the product {shown}*({inside}); "
            "give it a range with 'for', a definition with 'let', or a name with 'term'"
        )
    if symbol.glyph in ("\\mathbb{E}", "\\mathbb{P}"):
        raise parser.opaque(written(parser.items[parser.place - len(symbol.items) :]))
    names = symbol.names(symbol.subscript)
    if not names:
        raise parser.unclear(f"'{shown}' is not declared; declare {symbol.glyph} as an array, or name this with a term")
    name = usual_name(tuple(names))
    parser.reading.missing[name] = shown
    return Name(name)

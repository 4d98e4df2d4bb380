"""Named functions, and how far their arguments reach."""

from lemmata.numerics.core import builtins
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, call, number
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.items import GROUP, WORD, Item, split, texts, written
from lemmata.theorems.manuscripts.logic import read_event

NATURAL_LOG = "\\log is read as the natural logarithm"
_BRACKETS = ("(", "[", "\\{")
_BARE = ("sinh", "cosh", "tanh", "exp", "log", "sin", "cos", "tan", "max", "min", "ln")
_RECIPROCALS = {"cot": ("cos", "sin"), "coth": ("cosh", "sinh"), "sec": (None, "cos"), "csc": (None, "sin")}
_INDICATORS = ("\\mathbf{1}", "\\mathbb{1}", "\\mathbb{I}", "\\mathbf{I}")
# Without spaces, fonts or braces.
_DIVERGENCES = {"KL": "kl", "kl": "kl", "D_KL": "kl", "\\chi^2": "chi2", "TV": "tv", "d_TV": "tv", "JS": "js"}
_SYMBOLS = {**commands.FUNCTION_SYMBOLS, "kl^-1": "kl_inverse", "KL^-1": "kl_inverse"}
_SPELLINGS = {"sgn": "sign", **{f"ar{c}{name}": f"a{name}" for name in ("sinh", "cosh", "tanh") for c in ("", "c")}}
_IN_NATS = ("kl", "js", "entropy", "renyi")


def bare_function(parser: Cursor) -> None:
    """Turn ln, typed without its backslash, into the command."""
    run = parser.letters_ahead()
    word = next((word for word in _BARE if run.startswith(word)), None)
    if word and not any(parser.knows(run[:length]) for length in range(len(word), len(run) + 1)):
        if all(map(parser.knows, word)):
            raise parser.unclear(f"'{word}' may be the function \\{word} or the product {'*'.join(word)}")
        command = Item(f"\\{word}", parser.items[parser.place].line, True)
        parser.items[parser.place : parser.place + len(word)] = [command]


def read_function(parser: Cursor) -> Node:
    start, command = parser.place, parser.take().text
    name = commands.FUNCTIONS[command]
    base = parser.number(parser.take().inner) if command == "\\log" and parser.at("_") else None
    above = parser.take().inner if parser.at("^") else None
    if above and not all(item.is_digit or item.is_letter or item.text in (".", "/", "\\frac") for item in above):
        raise parser.unclear(
            f"{command}^{{{written(above)}}} may be a power, an inverse or an iterate; bracket the value"
        )
    following = parser.peek(1)
    if command == "\\ln" and parser.at("\\Gamma") and not parser.knows("Gamma") and following and following.is_bracket:
        parser.take()
        name = "lgamma"
    argument = read_argument(parser, start, name)
    node = _logarithm(parser, argument, base) if command == "\\log" else _call(name, argument)
    return node if above is None else Operation((node, parser.number(above)), "^")


def _call(name: str, argument: Node) -> Node:
    if name not in _RECIPROCALS:
        return Call((argument,), name)
    top, bottom = _RECIPROCALS[name]
    return Operation((Call((argument,), top) if top else number(1), Call((argument,), bottom)), "/")


def _logarithm(parser: Cursor, argument: Node, base: Node | None) -> Node:
    natural = Call((argument,), "log")
    if base is None:
        base = parser.setting.log_base
        parser.reading.remarks[NATURAL_LOG if base is None else f"\\log has base {to_text(base)}"] = None
    if base is None or base == Name("E"):
        return natural
    name = f"log{to_text(base)}"
    return Call((argument,), name) if name in ("log2", "log10") else Operation((natural, Call((base,), "log")), "/")


def read_argument(parser: Cursor, start: int, name: str) -> Node:
    item = parser.peek()
    if item is None or not (parser.at_factor() or parser.at("|", "\\|")):
        raise parser.unclear(f"'{written(parser.items[start:])}' has no argument, or one that needs brackets")
    if item.text == GROUP or item.is_bracket_of(*_BRACKETS):
        parser.take()
        argument = parser.number(item.inner if item.text == GROUP else [item])
        # Brackets round one symbol can only be the function's own.
        is_needless = item.text != GROUP and set(texts(item.inner[1:])) <= {"_"}
        if parser.at("^", "!") and not is_needless and (name == "log" or item.text == GROUP):
            shown, inside = written(parser.items[start : parser.place + 1]), parser.text_of(argument)
            mark = "!" if parser.at("!") else f"^({written(parser.items[parser.place].inner)})"
            raise parser.unclear(f"'{shown}' may be {name}(({inside}){mark}) or ({name}({inside})){mark}; add brackets")
        return argument
    argument = parser.quantity(parser.factor())
    following = parser.peek()
    is_repeated = following is not None and written([following]) == written(parser.items[start : start + 1])
    another = is_repeated or parser.at(*commands.FUNCTIONS, *commands.BIG_OPERATORS)
    if parser.at("/", "\\div") or (parser.at_factor() and not another):
        sign = "/" if parser.at("/", "\\div") and parser.take() else "*"
        inside, rest = parser.text_of(argument), parser.text_of(parser.factor())
        raise parser.unclear(
            f"'{written(parser.items[start : parser.place])}' may be {name}({inside}{sign}{rest}) or "
            f"{name}({inside}){sign}{rest}; add brackets"
        )
    return argument


def read_notation(parser: Cursor) -> Node | None:
    """What starts like a symbol but is built in: an indicator, a divergence, or an upright name of a function."""
    item = parser.items[parser.place]
    if len(item.text) == 1 and item.text not in "DdH":
        return None
    if item.text == WORD and item.extra == "e":
        parser.take()
        return parser.constant("E")
    glyph = written([item]).replace(" ", "")
    if glyph in _INDICATORS and (node := _indicator(parser)):
        return node
    length = 2 if (script := parser.peek(1)) and script.text in ("_", "^") else 1
    head, bracket = parser.items[parser.place : parser.place + length], parser.peek(length)
    if not (bracket and bracket.is_bracket_of(*_BRACKETS)) or any(map(parser.knows, item.spellings)):
        return None
    key = written(head).replace("\\mathrm", "").translate(dict.fromkeys(map(ord, "{} ")))
    if parser.knows(key):
        return None
    name = _DIVERGENCES.get(key) or {"\\mathrm{H}": "entropy"}.get(written(head))
    if written(head) == "H" and _is_distribution(parser, bracket.inner):
        name = "entropy"
    if glyph == "\\mathrm{D}" and texts(head[1:]) == ["_"]:
        name = name or "renyi"
    if name:
        parser.place += length + 1
        return _divergence(parser, name, head, bracket)
    name = _SYMBOLS.get(written(head).replace(" ", "")) or _SYMBOLS.get(key)
    if name:
        parser.place += length - 1
        parser.reading.remarks[f"{written(head)} is read as the function {name}"] = None
    elif parser.setting.over_problems and length == 1:
        name = {"\\Pr": "prob", "\\mathbb{P}": "prob", "\\mathbb{E}": "mean"}.get(glyph)
    if item.text == WORD and length == 1 and not name:
        name = "len" if item.extra == "dim" else _SPELLINGS.get(item.extra, item.extra)
        of_problems = parser.setting.over_problems and name in builtins.PROBLEM_FUNCTIONS
        is_known = name == "pow" or of_problems or parser.knows(name, library=True)
        name = name if is_known else None
    if name is None:
        return None
    parser.place += 2
    args = tuple(parser.listed(bracket.inner, entrywise=True))
    return Operation(args, "^") if name == "pow" and len(args) == 2 else call(name, args)


def _is_distribution(parser: Cursor, items: list[Item]) -> bool:
    is_symbol = bool(items) and any(map(parser.knows, items[0].spellings)) and set(texts(items[1:])) <= {"_"}
    return is_symbol and parser.setting.is_law(parser.number(items), parser.bound)


def _indicator(parser: Cursor) -> Node | None:
    event = parser.peek(1)
    if event is None or not (event.text == "_" or event.is_bracket_of(*_BRACKETS)):
        return None
    sizes = {to_text(size) for variable in parser.setting.variables.values() for size in variable.shape}
    if event.text == "_" and written(event.inner) in sizes:
        return None  # An identity matrix, or a vector of ones.
    parser.place += 2
    return Call((read_event(parser, event.inner),), "indicator")


def note_nats(parser: Cursor, shown: str) -> None:
    if parser.setting.log_base not in (None, Name("E")):
        raise parser.unclear(
            f"'{shown}' may be in nats or in the base of \\log; define it with let, and name it with a term"
        )
    parser.reading.remarks["divergences and entropies are in nats"] = None


def _divergence(parser: Cursor, name: str, head: list[Item], bracket: Item) -> Node:
    if name in _IN_NATS:
        note_nats(parser, written([*head, bracket]))
    separators = (",", "\\|") if {",", "\\|"} & set(texts(bracket.inner)) else ("|", "\\mid")
    parts = [bracket.inner] if name == "entropy" else split(bracket.inner, separators)
    laws = [parser.number(part, entrywise=True) for part in parts if part]
    if all(parser.rank(law) == 0 for law in laws) and not parser.reading.missing:
        laws = [Call((law,), "bernoulli") for law in laws]
    return Call((*[parser.number(script.inner) for script in head[1:] if name == "renyi"], *laws), name)

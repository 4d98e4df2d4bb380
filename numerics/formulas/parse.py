"""Text to trees: formulas, ranges and definitions."""

import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from flint import fmpz
from lark import Lark, Token, Transformer, UnexpectedInput, UnexpectedToken, v_args

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.formulas import hints
from lemmata.numerics.formulas.declarations import (
    SHARED_SIZE,
    UNBOUNDED,
    Clause,
    Declaration,
    Definition,
    Distributed,
    Function,
    Interval,
    Simplex,
    Subscript,
    Variable,
)
from lemmata.numerics.formulas.respelling import Spelling, loosely, with_plain_signs
from lemmata.numerics.formulas.tree import (
    Array,
    Call,
    Derivative,
    Grouped,
    Index,
    Limit,
    Loop,
    Name,
    Node,
    Number,
    Operation,
    Quantified,
    Region,
    Relation,
    Slice,
    Solve,
    call,
    number,
)
from lemmata.numerics.primitives.binders import CALCULUS, SOLVERS

INFINITY = Name("inf")
MINUS_INFINITY = Operation((INFINITY,), "neg")
NO_HIGH_END = Name(UNBOUNDED)
NO_LOW_END = Operation((NO_HIGH_END,), "neg")
INFINITE_ENDS = (INFINITY, MINUS_INFINITY, NO_HIGH_END, NO_LOW_END)


def parse_formula(text: str) -> Node:
    return _parse(text, "formula")


def parse_declarations(text: str) -> list[Declaration]:
    return list(_parse(text, "declaration"))


def parse_range(text: str) -> list[Variable]:
    """For a place where only numbers and arrays can be declared."""
    found = _parse(text, "declaration")
    if not isinstance(found[0], Variable):
        raise InputError(f"'{shorten(text)}': an arbitrary function or a named law cannot be declared here")
    return list(found)


def parse_definition(text: str) -> Definition | Clause:
    return _parse(text, "definition")


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Like re.split with one group: the pieces, and between them the separators that stand in no bracket."""
    pieces, depth, start = [], 0, 0
    for found in re.finditer(rf"(?P<cut>{separator})|\\.|(?P<open>[(\[{{])|(?P<close>[)\]}}])", text):
        depth += bool(found["open"]) - bool(found["close"])
        if found["cut"] and depth <= 0:
            pieces += [text[start : found.start()], found[0]]
            start = found.end()
    return [*pieces, text[start:]]


def decimal_value(text: str) -> Fraction:
    """The exact value of an unsigned decimal literal."""
    digits, _, exponent = text.lower().partition("e")
    whole, _, fraction = digits.partition(".")
    if len(exponent) > 10 or len(digits) + abs(int(exponent or 0)) > limits.LITERAL_DIGITS:
        raise InputError(f"the number {shorten(text, 30)} has more than the limit of {limits.LITERAL_DIGITS:,} digits")
    return int(fmpz(whole + fraction)) * Fraction(10) ** (int(exponent or 0) - len(fraction))


@lru_cache(maxsize=512)  # The steps of a derivation repeat their ranges and definitions.
def _parse(text: str, start: str) -> Any:
    if len(text) > limits.FORMULA_CHARACTERS:
        raise InputError(f"the formula is longer than the limit of {limits.FORMULA_CHARACTERS:,} characters")
    if not text.strip():
        raise InputError("the formula is empty")
    spelling = with_plain_signs(text)
    with suppress(UnexpectedInput):
        return _tree(spelling, start)
    spelling = loosely(spelling, is_range=start == "declaration")
    try:
        return _tree(spelling, start)
    except UnexpectedInput as error:
        raise InputError(_syntax_message(spelling, start, error)) from None


def _tree(spelling: Spelling, start: str) -> Any:
    """Its columns are those of the text as it was typed."""
    if spelling.text == spelling.typed:
        return _parser().parse(spelling.text, start=start)
    parser = _parser().parse_interactive(spelling.text, start=start)
    for token in parser.iter_parse():
        token.end_pos = spelling.place(token.start_pos or 0) + len(token)
    return parser.feed_eof()


def _syntax_message(spelling: Spelling, start: str, error: UnexpectedInput) -> str:
    text, typed = spelling.text, shorten(spelling.typed)
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        unclosed = text.count("(") + text.count("[") > text.count(")") + text.count("]")
        cause = "has a bracket that is never closed" if unclosed else "ends too early"
        return f"'{typed}' {cause}{hints.for_syntax(text, len(text), start)}"
    position = error.pos_in_stream or 0
    end = position + (len(error.token) if isinstance(error, UnexpectedToken) else 1)
    place = spelling.place(position)
    found = shorten(spelling.typed[place : spelling.place(end - 1) + 1], 30)
    return f"column {place + 1}: unexpected '{found}' in '{typed}'{hints.for_syntax(text, position, start)}"


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", start=["formula", "declaration", "definition"], transformer=_Builder())


def _column(token: Token) -> int:
    # From the end, since the start has to stay true to the respelt text, for a syntax error.
    return (token.end_pos or 0) - len(token) + 1


def _operation(operator: str) -> Any:
    return lambda self, *args: Operation(args, operator, column=args[0].column)


def _declared(names: tuple[Node, ...]) -> list[str]:
    for node in names:
        if not isinstance(node, Name):
            raise InputError(f"column {node.column}: a range must name its variables, as in 'x, y in (0, 1)'")
    return [node.name for node in names if isinstance(node, Name)]


def _require_counting(*ends: Node) -> None:
    """Whoever writes 0.0..1.0 hardly means just 0 and 1."""
    for end in ends:
        literal = end.args[0] if isinstance(end, Operation) and end.operator == "neg" else end
        if isinstance(literal, Number) and re.fullmatch(r"\d*\.\d+", literal.text):
            raise InputError(f"column {end.column}: a..b counts the integers; real numbers are written [a, b]")


def _subscript(node: Node) -> Subscript:
    match node:
        case Name(name):
            return Subscript(name, 0)
        case Number(value) if value.denominator == 1:
            return Subscript(None, int(value))
        case Operation((Name(name), Number(value)), "+") if value.denominator == 1:
            return Subscript(name, int(value))
    raise InputError(f"column {node.column}: a subscript on the left of a definition is like t, t+1 or 1")


def _of_calculus(name: Token, args: tuple[Node, ...]) -> Node | None:
    """None if it is not written as the built-in one is, which leaves it to a user's definition."""
    column, sides = _column(name), {(): 0, (number(1),): 1, (number(-1),): -1}
    match str(name), args:
        case "integral", (body, Name(variable), low, high):
            return Solve((low, high, body), variable, "integral", column=column)
        case "limit", (body, Name(variable), point, *side) if tuple(side) in sides:
            return Limit((point, body), variable, sides[tuple(side)], column=column)
        case "derivative", (body, Name(variable) as point):
            return Derivative((point, body), variable, column=column)
    return None


class _Comprehension(NamedTuple):
    """The body with any condition; and for each variable, its name and either two ends or a region."""

    inner: tuple[Node, ...]
    ranges: list[tuple[Any, ...]]

    @property
    def is_over_reals(self) -> bool:
        return any(len(own) == 2 for own in self.ranges)

    @property
    def loop(self) -> Node:
        inner = self.inner
        for place, (index, *ends) in enumerate(reversed(self.ranges)):
            if len(ends) == 1:
                advice = "write a range of integers as a..b, or use integral, infimum or supremum"
                raise InputError(f"column {_column(index)}: only all and any range over real numbers; {advice}")
            inner = (Loop((*ends, *inner), str(index), continued=place > 0, column=self.inner[0].column),)
        return inner[0]

    def quantified(self, kind: str, column: int) -> Node:
        """One call for each variable."""
        inner = self.inner
        for variable, *where in reversed(self.ranges):
            if len(where) == 1:
                inner = (Quantified((*where, *inner), str(variable), kind, column=column),)
            else:
                inner = (Call((Loop((*where, *inner), str(variable), column=column),), kind, column=column),)
        return inner[0]


@v_args(inline=True)
class _Builder(Transformer):
    plus, minus, times, over = _operation("+"), _operation("-"), _operation("*"), _operation("/")
    power, negative, matrix_times = _operation("^"), _operation("neg"), _operation("@")
    either, both, contrary = _operation("or"), _operation("and"), _operation("not")

    def formula(self, node: Node) -> Node:
        return node

    def number(self, token: Token) -> Node:
        return Number(decimal_value(token), str(token), column=_column(token))

    def name(self, token: Token) -> Node:
        return Name(str(token), column=_column(token))

    def relation(self, *parts: Any) -> Node:
        operators = tuple("==" if token == "=" else str(token) for token in parts[1::2])
        return Relation(parts[::2], operators, column=parts[0].column)

    def array(self, *items: Node) -> Node:
        return Array(items, column=items[0].column)

    def index(self, *args: Node) -> Node:
        return Index(args, column=args[0].column)

    def slice(self, low: Node, high: Node) -> Node:
        return Slice((low, high), column=low.column)

    def grouped_call(self, name: Token, *parts: Any) -> Node:
        *groups, given = parts
        if given is None and len(groups) == 1:
            return self.call(name, *groups[0])
        args = tuple(arg for group in (*groups, given or ()) for arg in group)
        return Grouped(args, str(name), tuple(map(len, groups)), column=_column(name))

    def call(self, name: Token, *args: Node) -> Node:
        if name in CALCULUS:
            return _of_calculus(name, args) or call(str(name), args, _column(name))
        if name not in SOLVERS:
            return call(str(name), args, _column(name))
        if len(args) != 4 or not isinstance(args[1], Name):
            raise InputError(
                f"column {_column(name)}: write {name}({SOLVERS[name].body}, t, low, high), where t is a name"
            )
        return Solve((args[2], args[3], args[0]), args[1].name, str(name), column=_column(name))

    def call_over(self, name: Token, comprehension: _Comprehension) -> Node:
        if name in ("all", "any") and comprehension.is_over_reals:
            return comprehension.quantified(str(name), _column(name))
        if name in SOLVERS and name not in CALCULUS:
            return self.call(name, comprehension.loop)
        return Call((comprehension.loop,), str(name), column=_column(name))

    def array_over(self, comprehension: _Comprehension) -> Node:
        return comprehension.loop

    def loop(self, index: Token, low: Node, high: Node) -> tuple[Token, Node, Node]:
        _require_counting(low, high)
        return index, low, high

    def loop_over(self, variable: Token, region: Node) -> tuple[Token, Node]:
        return variable, region

    def written_region(self, node: Node) -> Node:
        base, *sizes = node.args if isinstance(node, Operation) and node.operator == "^" else (node,)
        match base:
            case Name("reals"):
                return Region((NO_LOW_END, NO_HIGH_END, *sizes), False, False, column=node.column)
            case Array((low, high)):
                return Region((low, high, *sizes), True, True, column=node.column)
            case Call((Name(),), "domain") if not sizes:
                return node
        raise InputError(f"column {node.column}: after 'in' comes a range such as 1..n, or in all(…) [0, 1] or reals^d")

    def region_open_below(self, low: Node, high: Node, closed: bool, shape: Any) -> Node:
        return Region((low, high, *(shape or ())), False, closed, column=low.column)

    def region_open_above(self, low: Node, high: Node, shape: Any) -> Node:
        return Region((low, high, *(shape or ())), True, False, column=low.column)

    def comprehension(self, body: Node, *parts: Any) -> _Comprehension:
        *loops, condition = parts
        return _Comprehension((body,) if condition is None else (body, condition), loops)

    def names(self, *nodes: Node) -> tuple[Node, ...]:
        return nodes

    sizes = group = names

    def shape(self, sizes: Node | tuple[Node, ...]) -> tuple[Node, ...]:
        return sizes if isinstance(sizes, tuple) else (sizes,)

    def opening(self, bracket: Token) -> Token:
        return bracket

    def end(self, bracket: Token) -> bool:
        return bracket == "]"

    def interval_domain(self, start: Token, low: Node, high: Node, closed: bool, shape: Any, integer: Any) -> Any:
        return Interval(low, high, start.endswith("["), closed, integer is not None), shape or ()

    def integer_domain(self, low: Node, high: Node) -> Any:
        _require_counting(low, high)
        return Interval(low, high, True, True, integer=True), ()

    def real_domain(self, shape: Any) -> Any:
        return Interval(NO_LOW_END, NO_HIGH_END, False, False), shape or ()

    def simplex_domain(self, positive: Any, sizes: Any, rows: Any) -> Any:
        sizes = sizes or (Name(SHARED_SIZE),)
        return Simplex(len(sizes), positive is not None), (*(rows or ()), *sizes)

    def declaration(self, random: Token | None, variables: list[Variable]) -> list[Variable]:
        return [replace(variable, is_random=random is not None) for variable in variables]

    def distributed(self, _: Token | None, names: tuple[Node, ...], law: Token, args: tuple[Node, ...]) -> Any:
        return [Distributed(name, str(law), args) for name in _declared(names)]

    def functions(self, names: tuple[Node, ...], source: Any, target: Any) -> Any:
        if source[0].integer or target[0].integer or max(len(source[1]), len(target[1])) > 1:
            raise InputError("a function takes and gives a real number or a vector, as in 'f: reals^d -> [0, 1]'")
        return [Function(name, Variable(name, *source), Variable(name, *target)) for name in _declared(names)]

    def in_domain(self, names: tuple[Node, ...], domain: Any) -> list[Variable]:
        return [Variable(name, *domain) for name in _declared(names)]

    def compared(
        self, left: Any, first: Token, middle: Any, second: Token | None, right: Any, integer: Any
    ) -> list[Variable]:
        directions, column = {token[0] for token in (first, second) if token}, _column(first)
        if directions not in ({"<"}, {">"}):
            raise InputError(f"column {column}: a range uses < and <=, or > and >=; the rest belongs in given")
        if second is None and all(isinstance(node, Name) for node in left):
            left, first, middle, second, right = None, Token("", "<"), left, first, middle
        if any(len(end) > 1 for end in (left, right) if end):
            raise InputError(f"column {column}: each end of a range is one formula")
        ends = [(left and left[0], first.endswith("=")), (right and right[0], (second or "").endswith("="))]
        (low, low_closed), (high, high_closed) = ends if directions == {"<"} else reversed(ends)
        domain = Interval(low or NO_LOW_END, high or NO_HIGH_END, low_closed, high_closed, integer is not None)
        return [Variable(name, domain) for name in _declared(middle)]

    def constant_target(self, name: Token) -> Any:
        return str(name), None, None

    def function_target(self, name: Token, *parameters: Token) -> Any:
        if len(set(parameters)) < len(parameters):
            raise InputError(f"{name} has two parameters of the same name")
        return str(name), tuple(map(str, parameters)), None

    def indexed_target(self, name: Token, *subscripts: Node) -> Any:
        return str(name), None, tuple(map(_subscript, subscripts))

    def definition(self, target: Any, body: Node, *requirements: Node) -> Definition | Clause:
        name, parameters, subscripts = target
        if subscripts is None:
            return Definition(name, parameters, body, requirements)
        if requirements:
            raise InputError(f"the indexed definition of {name} cannot have a 'given' part")
        return Clause(name, subscripts, body)

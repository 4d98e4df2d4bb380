"""Integrals, limits, derivatives and gradients."""

from collections.abc import Callable
from functools import partial

from lemmata.numerics.formulas.parse import INFINITY, MINUS_INFINITY, NO_HIGH_END, NO_LOW_END
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Derivative, Limit, Name, Node, Solve
from lemmata.theorems.manuscripts.big_operators import index_name
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.items import WORD, Item, texts, written
from lemmata.theorems.manuscripts.names import Symbol
from lemmata.theorems.manuscripts.operators import take_integral, take_limit
from lemmata.theorems.manuscripts.sets import read_set

_HIGHEST_ORDER = 9


def read_integral(parser: Cursor) -> Node:
    start, integral = parser.place, take_integral(parser)
    shown = written(parser.items[start : parser.place])
    if integral.below and integral.above:
        low, high = parser.number(integral.below), parser.number(integral.above)
    else:
        where, shape = read_set(parser, [] if integral.above else integral.below)
        if where is None or where.integer or shape:
            raise parser.unclear(f"'{shown}' is over no interval; give both its ends, or {parser.naming(shown)}")
        low, high = (
            {NO_LOW_END: MINUS_INFINITY, NO_HIGH_END: INFINITY}.get(end, end) for end in (where.low, where.high)
        )
    variable = _new_variable(parser, "integral", integral.variable, shown)
    return Solve((low, high, _under(parser, variable, partial(parser.number, integral.body))), variable, "integral")


def read_limit(parser: Cursor) -> Node:
    start, limit = parser.place, take_limit(parser)
    variable = _new_variable(parser, "limit", limit.variable, written(parser.items[start : parser.place]))
    point, body = parser.number(limit.point), _under(parser, variable, parser.term)
    parser.loose_indices |= {variable} - parser.bound.keys()
    return Limit((point, parser.quantity(body)), variable, limit.side)


def _new_variable(parser: Cursor, operator: str, items: list[Item], shown: str) -> str:
    parser.require_built_in(operator)
    name = index_name(parser, items, shown)
    if name in parser.setting.functions or (parser.knows(name) and parser.rank(Name(name))):
        raise parser.unclear(f"in '{shown}', {name} is not one number; {parser.naming(shown)}")
    return name


def _under(parser: Cursor, variable: str, read: Callable[[], Node]) -> Node:
    outer, parser.bound = parser.bound, {**parser.bound, variable: 0}
    try:
        return read()
    finally:
        parser.bound = outer


def read_derivative(parser: Cursor) -> Node | None:
    r"""\frac{d}{dx} and the product that follows, \frac{d^2}{dx^2}, or \frac{d f(x)}{dx}."""
    start, fraction = parser.place, parser.items[parser.place]
    top, bottom = fraction.parts
    if not (top and len(bottom) > 1 and _is_d(top[0]) and _is_d(bottom[0]) and bottom[1].is_letter):
        return None
    shown = written([fraction])
    if top[0].text == "d" and parser.knows("d"):
        if len(top) == 1 and (parser.setting.functions or parser.setting.random_names):
            raise parser.unclear(f"'{shown}' may be a derivative or, as d is declared, a quotient; write \\mathrm{{d}}")
        if len(top) == 1:
            parser.reading.remarks[f"d is declared, so {shown} is a quotient; a derivative has \\mathrm{{d}}"] = None
        return None
    above, top = (top[1].inner, top[2:]) if texts(top[1:2]) == ["^"] else ([], top[1:])
    below, bottom = (bottom[-1].inner, bottom[1:-1]) if bottom[-1].text == "^" else ([], bottom[1:])
    order = "".join(texts(above)) or "1"
    variable = parser.number(bottom)
    is_order = texts(above) == texts(below) and order in map(str, range(1, _HIGHEST_ORDER + 1))
    if not is_order or not isinstance(variable, Name) or parser.rank(variable):
        raise parser.unclear(f"'{shown}' is read only by one declared number, and to an order such as 1 or 2")
    parser.require_built_in("derivative")
    parser.take()
    factors: list[Node] = []
    body = parser.number(top) if top else parser.quantity(parser.term(factors))
    shown = written(parser.items[start : parser.place])
    if sum(variable.name in parser.setting.reached(factor.free) for factor in factors) > 1:
        raise parser.unclear(f"in '{shown}', the derivative may take the first factor or all; add brackets")
    is_constant = variable.name not in parser.setting.reached(body.free)
    if is_constant and body.free & parser.setting.variables.keys() and (top or len(factors) == 1 == body.depth):
        raise parser.unclear(f"in '{shown}', {to_text(body)} is not declared to change with {variable.name}; use let")
    for _ in range(int(order)):
        body = Derivative((variable, body), variable.name)
    return body


def _is_d(item: Item) -> bool:
    return item.text in ("d", "\\partial") or (item.text == WORD and item.extra == "d")


def read_slope(parser: Cursor) -> Node | None:
    r"""f'(x), f''(x) or \nabla f(x), for a function that is declared or defined."""
    start, by = parser.place, None
    is_gradient = parser.at("\\nabla")
    if is_gradient:
        nabla = Symbol(parser)
        by = nabla.subscript
        if any(map(parser.knows, [*nabla.names(None), *nabla.names(by)])) or not parser.at_factor():
            parser.place = start
            return None
    elif "'" not in texts(parser.items[start : start + len(parser.letters_ahead()) + 4]):
        return None
    name, order = _function_with_primes(parser)
    bracket = parser.peek()
    if name is None or not (order or is_gradient) or not (bracket and bracket.is_bracket_of("(", "[")):
        if is_gradient:
            shown = written(parser.items[start : parser.place + bool(bracket and bracket.parts)])
            raise parser.unclear(
                f"'{shown}' is not read: \\nabla is read only as in \\nabla f(x), with 'for f: reals^d -> reals'; "
                "name anything else with a term"
            )
        parser.place = start
        return None
    parser.take()
    shown, point = written(parser.items[start : parser.place]), parser.number(bracket.inner)
    if by is not None and parser.number(by) != point:
        raise parser.unclear(f"'{shown}' may be the gradient of {name} or of a composition; drop the subscript")
    if parser.rank(point) and name not in parser.setting.functions:
        raise parser.unclear(
            f"in '{shown}', {name} may take a vector or each entry; say which, as in 'for {name}: reals^d -> reals'"
        )
    return _slope(parser, name, order + is_gradient, point, shown)


def _function_with_primes(parser: Cursor) -> tuple[str | None, int]:
    """The function that the next symbol is without its primes, unless it has a meaning with them."""
    item = parser.peek()
    if not (item and item.is_letter):
        return None, 0
    symbol = Symbol(parser)
    names = symbol.names(symbol.subscript)
    primes = 0 if any(map(parser.knows, names)) else len(symbol.primes)
    name = next(filter(parser.knows, [name[: len(name) - primes] for name in names]), None)
    is_function = name is not None and name not in parser.bound and parser.setting.parameters(name) == 1
    return name if is_function else None, primes


def _slope(parser: Cursor, name: str, order: int, point: Node, shown: str) -> Node:
    if order == 1:
        return parser.built_in("grad", Name(name), point)
    if parser.rank(point) or order > _HIGHEST_ORDER:
        raise parser.opaque(shown)
    parser.require_built_in("derivative")
    # By a declared variable, a derivative would also move whatever else the definition reads.
    is_apart = isinstance(point, Name) and point.name not in parser.setting.reached([name])
    variable = point.name if isinstance(point, Name) and is_apart else parser.fresh("tuv", point.free)
    inner: Node = _slope(parser, name, order - 1, Name(variable), shown)
    return Derivative((point, inner), variable)

"""Transposes, products, powers and the order of matrices. A vector is a column."""

from functools import reduce

from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Node, Number, Operation, Relation, number
from lemmata.numerics.primitives.functions import FUNCTIONS as _OF_NUMBERS
from lemmata.theorems.manuscripts.cursor import Cursor
from lemmata.theorems.manuscripts.functions import read_argument
from lemmata.theorems.manuscripts.items import WORD, descendants, texts, written
from lemmata.theorems.manuscripts.names import Symbol

ORDERS = ("\\preceq", "\\succeq", "\\prec", "\\succ")
_FUNCTIONS = {
    "tr": "trace",
    "Tr": "trace",
    "trace": "trace",
    "Trace": "trace",
    "det": "det",
    "inv": "inv",
    "psd": "psd",
}
_IDENTITIES = ("I", "\\mathrm{I}", "\\mathbf{I}", "\\mathbb{I}", "\\mathrm{Id}")
_HIGHEST_POWER = 8


def read_matrix_function(parser: Cursor) -> Node | None:
    start, item = parser.place, parser.items[parser.place]
    word = "det" if item.text == "\\det" else item.extra if item.text == WORD else ""
    has_script = texts(parser.items[start + 1 : start + 2]) in (["_"], ["^"], ["'"])
    if word not in _FUNCTIONS or (item.text == WORD and (parser.knows(word) or has_script)):
        return None
    parser.take()
    was, parser.entrywise = parser.entrywise, False
    try:
        matrix = read_argument(parser, start, word)
    finally:
        parser.entrywise = was
    if parser.rank(matrix) not in (2, None) and not parser.reading.missing:
        shown = written(parser.items[start : parser.place])
        raise parser.unclear(f"'{shown}' needs a matrix, which is declared as in 'for A in reals^(d, d)'")
    return parser.built_in(_FUNCTIONS[word], as_matrix(parser, matrix))


def as_matrix(parser: Cursor, node: Node) -> Node:
    """For a place in matrix algebra, where e^A or A + 1 would seldom go entry by entry as the language has them."""
    if not parser.setting.is_square(node, parser.bound):
        return node
    ranks = [parser.rank(part) for part in node.children] if isinstance(node, Operation) else []
    match node:
        case Operation(_, "+" | "-"):
            is_unclear = 0 in ranks
        case Operation(_, "/" | "^"):
            is_unclear = bool(ranks[1])
        case Call(_, name):
            is_unclear = name in _OF_NUMBERS and not parser.knows(name)
        case _:
            return node
    if is_unclear and not parser.reading.missing:
        raise parser.unclear(
            f"{to_text(node)} may be a function of the matrix or go entry by entry; write a multiple of I, "
            "or define it with let"
        )
    if isinstance(node, Operation) and node.operator != "@":
        for part in node.children:
            as_matrix(parser, part)
    return node


def read_identity(parser: Cursor) -> Node | None:
    """I or I_d, where it is not declared and matrices are in sight."""
    start, item = parser.place, parser.items[parser.place]
    if not {"I", "Id"} & {*item.spellings, *texts(item.inner if item.parts else ())}:
        return None
    symbol = Symbol(parser)
    is_declared = any(map(parser.knows, [*symbol.names(None), *symbol.names(symbol.subscript)]))
    is_being_defined = start == 0 and parser.at("=")
    is_plain = symbol.glyph in _IDENTITIES and not (symbol.star or symbol.primes)
    size = _size_of_identity(parser, symbol) if is_plain and not (is_declared or is_being_defined) else None
    if size is None:
        parser.place = start
        return None
    parser.reading.remarks[f"{written(symbol.items)} is the identity matrix of size {to_text(size)}"] = None
    return parser.built_in("identity", size)


def _size_of_identity(parser: Cursor, symbol: Symbol) -> Node | None:
    shapes = [variable.shape for variable in parser.setting.variables.values()]
    squares = {shape[-1] for shape in shapes if len(shape) > 1 and shape[-1] == shape[-2]}
    sizes = {size for shape in shapes for size in shape}
    is_upright = symbol.glyph in ("\\mathrm{I}", "\\mathrm{Id}")
    if not (squares or is_upright or any(item.text == "\\top" for item in descendants(parser.items))):
        return None
    if symbol.subscript is not None:
        if not all(any(map(parser.knows, item.spellings)) for item in symbol.subscript if item.is_letter):
            return None
        size = parser.number(symbol.subscript) if "," not in texts(symbol.subscript) else None
        return size if is_upright or size in sizes else None
    if len(squares or sizes) > 1:
        raise parser.unclear(f"the identity matrix {symbol.glyph} may have several sizes; write it as in I_d")
    return next(iter(squares or sizes), None)


def transposed(parser: Cursor, node: Node, shown: str, is_letter: bool) -> Node:
    """A row takes the factors that follow, up to a column. With none, it is left for an outer product."""
    rank = parser.rank(node)
    if rank == 2:
        if is_letter and parser.knows("T") and parser.setting.is_square(node, parser.bound):
            raise parser.unclear(f"'{shown}' may be a power or a transpose, as T is declared; write \\top")
        return parser.built_in("transpose", as_matrix(parser, node))
    if rank != 1:
        if parser.reading.missing:
            return node
        raise parser.unclear(f"'{shown}' is a transpose, but {to_text(node)} is not declared as a vector or a matrix")
    is_vector = True
    while parser.at_factor():
        other = parser.quantity(parser.factor())
        other_rank = parser.rank(other)
        if is_row(parser, other) or other_rank not in (0, 1, 2):
            raise parser.unclear(f"the row '{shown}' cannot be multiplied by {to_text(other)}")
        if other_rank == 1:
            return Call((Operation((node, other), "*"),), "sum") if is_vector else Operation((node, other), "@")
        node, is_vector = (
            Operation((node, as_matrix(parser, other)), "@" if other_rank else "*"),
            is_vector and not other_rank,
        )
    return node if parser.reading.missing else Call((node,), "transpose")


def is_row(parser: Cursor, node: Node) -> bool:
    is_transpose = isinstance(node, Call) and node.name == "transpose" and not parser.knows("transpose")
    return is_transpose and parser.rank(node.children[0]) == 1


def of_two_arrays(parser: Cursor, left: Node, sign: str, right: Node, shown: str) -> Node:
    ranks, by_entry = (parser.rank(left), parser.rank(right)), Operation((left, right), "*")
    if parser.entrywise and not sign:
        return by_entry
    if not parser.entrywise:
        if sign == "\\cdot" and ranks == (1, 1):
            return Call((by_entry,), "sum")
        if (ranks == (2, 2) and not sign) or (ranks == (2, 1) and sign in ("", "\\cdot")):
            return Operation((as_matrix(parser, left), as_matrix(parser, right)), "@")
    raise parser.unclear(
        f"'{shown}' multiplies two arrays, which may be an inner or a matrix product, or go entry by entry; "
        "write \\langle a, b \\rangle, a^\\top B, a \\odot b, or indices"
    )


def matrix_power(parser: Cursor, matrix: Node, exponent: Node) -> Node:
    if parser.setting.is_square(as_matrix(parser, matrix), parser.bound):
        if exponent == number(-1):
            return parser.built_in("inv", matrix)
        if isinstance(exponent, Number) and exponent.value in range(2, _HIGHEST_POWER + 1):
            parser.reading.remarks["a power of a square matrix is a matrix product"] = None
            return reduce(lambda a, b: Operation((a, b), "@"), [matrix] * int(exponent.value))
    raise parser.unclear(f"a power of the matrix {to_text(matrix)} may be a matrix power or go entry by entry")


def ordered(parser: Cursor, left: Node, sign: str, right: Node) -> Node | None:
    r"""A \preceq B, if each side is a matrix or 0."""
    low, high = (left, right) if sign.startswith("\\prec") else (right, left)
    matrices = [side for side in (low, high) if side != number(0)]
    if not matrices or any(parser.rank(side) != 2 for side in matrices):
        return None
    gap = high if low == number(0) else Operation((low,), "neg") if high == number(0) else Operation((high, low), "-")
    parser.reading.remarks[f"{sign} compares quadratic forms, and says that the difference is symmetric"] = None
    semidefinite = parser.built_in("psd", as_matrix(parser, gap))
    if sign.endswith("eq"):
        return semidefinite
    return Operation((semidefinite, Relation((parser.built_in("det", gap), number(0)), ("!=",))), "and")

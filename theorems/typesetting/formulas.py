"""Trees to LaTeX, in the author's order of terms."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lemmata.numerics.formulas.declarations import UNBOUNDED
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.respelling import TAKING_A_BAR
from lemmata.numerics.formulas.tree import (
    Array,
    Binder,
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
    Relation,
    Slice,
    Solve,
    number,
    walk,
)
from lemmata.numerics.primitives.binders import REDUCTIONS, SOLVERS
from lemmata.numerics.primitives.functions import FUNCTIONS
from lemmata.theorems.manuscripts.commands import FUNCTION_SYMBOLS
from lemmata.theorems.manuscripts.logic import is_condition
from lemmata.theorems.manuscripts.setting import Bound, Rank, Setting
from lemmata.theorems.manuscripts.symbols import LETTERS
from lemmata.theorems.typesetting import analysis
from lemmata.theorems.typesetting.boxes import COMMA, Box, Piece, box, bracketed, joined, sign
from lemmata.theorems.typesetting.probability import about_outcomes
from lemmata.theorems.typesetting.spelling import scripted, spelled, word

# The widest fraction, root or script that is set as one unbreakable piece.
WIDEST_PIECE = 22.0
_SCRIPT = 0.8
_LONGEST_DIGITS = 30
_SUM, _PRODUCT, _FACTOR, _BASE = range(4)
_LATEX = {name: record.latex for name, record in FUNCTIONS.items() if record.latex}
# LaTeX's own operators, which need no brackets; and letters that stand for a function, unless the user has taken them.
_OPERATORS = {name: latex for name, latex in _LATEX.items() if name not in FUNCTION_SYMBOLS.values()}
_SYMBOLS = {name: symbol for symbol, name in FUNCTION_SYMBOLS.items()}
_BIG = {name: record.latex for table in (REDUCTIONS, SOLVERS) for name, record in table.items()}
_DELIMITED = {"abs": ("\\lvert", "\\rvert"), "floor": ("\\lfloor", "\\rfloor"), "ceil": ("\\lceil", "\\rceil")}
_DIVERGENCES = {"kl": "\\mathrm{KL}", "chi2": "\\chi^2", "js": "\\mathrm{JS}"}


@dataclass(frozen=True)
class Printer:
    r"""A `compact` printer, for scripts and running text, writes a/b. Under a bare \sum, it is `entrywise`."""

    setting: Setting
    bound: Bound = field(default_factory=dict)
    compact: bool = False
    entrywise: bool = False
    in_subscript: bool = False

    def formula(self, node: Node) -> Box:
        """A quantity, or a condition."""
        match node:
            case Relation(sides, operators):
                links = [sign(operator) + self.quantity(side) for operator, side in zip(operators, sides[1:])]
                return sum(links, self.quantity(sides[0]))
            case Operation((operand,), "not"):
                return box("\\neg", 0.7) + self._bracketed(self.formula(operand))
            case Operation((left, right), "and" | "or" as joint):
                first = (
                    self.formula(left)
                    if _operator(left) in (joint, None, "not")
                    else self._bracketed(self.formula(left))
                )
                second = (
                    self._bracketed(self.formula(right)) if _operator(right) in ("and", "or") else self.formula(right)
                )
                return first + box(f" \\text{{ {joint} }} ", 2.3).breakable(0) + second
            case Quantified((region, *_), variable):
                inner = replace(self, bound={**self.bound, variable: len(region.children[2:])})
                return analysis.quantified(node, inner.name(variable), self.quantity, inner.formula)
            case Call() if self._is_property(node):
                return analysis.property_of(node, self.quantity)
        return self._call(node, True) if isinstance(node, Call) and is_condition(node) else self.quantity(node)

    def quantity(self, node: Node, level: int = _SUM, last: bool = True) -> Box:
        """Bracketed if it binds less than `level`. Unless it is the `last` factor, it must show where it ends."""
        node = _plain(node)
        if is_condition(node) or self._is_property(node):
            return self._indicator(node)
        if self._level(node, last) < level:
            return self._bracketed(self.quantity(node))
        match node:
            case Number(_, text):
                runs = [text[start : start + _LONGEST_DIGITS] for start in range(0, len(text), _LONGEST_DIGITS)]
                return Box(tuple(Piece(run, 0.5 * len(run), 20 if place else None) for place, run in enumerate(runs)))
            case Name(name):
                return self.name(name)
            case Operation(_, "+" | "-"):
                return self._sum(node)
            case Operation((operand,), "neg"):
                return box("-", 0.8) + self.quantity(operand, _PRODUCT, last)
            case Operation((left, right), "*"):
                return self._product(left, right, last)
            case Operation((left, right), "@") if self.entrywise:
                return self._named("matmul", (left, right))
            case Operation((left, right), "@"):
                return self._matrix_product(left, right)
            case Operation((top, bottom), "/"):
                return self._quotient(node, top, bottom)
            case Operation((base, exponent), "^"):
                return self._power(base, exponent)
            case Array(items):
                return self._bracketed(self._listed(items) + box("," if len(items) == 1 else "", 0))
            case Index(args):
                return self._entry(args[0], args[1:])
            case Loop():
                inner, limits, body = self._limits(node, "sum")
                return self._bracketed(inner.formula(body)) + limits
            case Solve(kind="integral") | Limit() | Derivative():
                return self._of_calculus(node.as_written if isinstance(node, Derivative) else node)
            case Solve((low, high, body), variable, kind):
                inner = self._binding(variable)
                small = replace(self, compact=True)
                where = inner.name(variable) + box(" \\in ", 0.7) + bracketed(small._listed((low, high)), sized=False)
                return self._big(kind, box(scripted("_", where.text), _SCRIPT * where.width), inner, body, {variable})
            case Slice((low, high)):
                return self.quantity(low) + box(":", 0.3) + self.quantity(high)
            case Call() | Grouped() if self._is_about_outcomes(node):
                return about_outcomes(node, self.formula, self.setting.variables, sized=not self.compact)
            case Call():
                return self._call(node, last)
        raise TypeError(node)

    def name(self, name: str) -> Box:
        if not self._is_declared(name):
            euler = "\\mathrm{e}" if self._is_declared("e") else "e"
            if constant := {"E": euler, "pi": "\\pi", "inf": "\\infty", UNBOUNDED: "\\infty"}.get(name):
                return box(constant, 1 if "inf" in name else 0.6)
        return spelled(name, self.setting, self.bound)

    def _is_declared(self, name: str) -> bool:
        return name in self.bound or self.setting.is_users(name)

    def _is_property(self, node: Node) -> bool:
        return isinstance(node, Call) and node.name in analysis.PROPERTIES and not self._is_declared(node.name)

    def _is_about_outcomes(self, node: Call | Grouped) -> bool:
        return isinstance(node, Grouped) or (node.name in TAKING_A_BAR and not self._is_declared(node.name))

    def _rank(self, node: Node) -> Rank:
        return self.setting.rank(node, self.bound)

    def _binding(self, *names: str) -> Printer:
        return replace(self, bound={**self.bound, **dict.fromkeys(names, 0)})

    def _bracketed(self, inside: Box, left: str = "(", right: str = ")") -> Box:
        return bracketed(inside, left, right, sized=not self.compact)

    def _listed(self, nodes: Sequence[Node]) -> Box:
        return joined(map(self.formula, nodes), COMMA)

    def _level(self, node: Node, last: bool) -> int:
        operator = _operator(node)
        if operator in ("+", "-", "neg"):
            return _SUM
        if isinstance(node, Solve | Limit | Derivative) or (isinstance(node, Call) and self._is_open_ended(node)):
            return _FACTOR if last else -1
        if operator == "*" or (operator == "@" and not self.entrywise) or (operator == "/" and self._is_slashed(node)):
            return _PRODUCT
        is_closed = isinstance(node, Call) and (
            self._is_declared(node.name) or node.name not in (*_OPERATORS, "sqrt", "factorial", "cases", "lgamma")
        )
        return _BASE if is_closed or isinstance(node, Number | Name | Index | Array | Grouped) else _FACTOR

    def _is_open_ended(self, node: Call) -> bool:
        is_big = node.name in _BIG and not self._is_declared(node.name) and len(node.args) == 1
        return is_big and (bool(node.comprehension) or node.name in ("sum", "prod"))

    def _sum(self, node: Node) -> Box:
        terms: list[tuple[str, Node]] = []
        while isinstance(node, Operation) and node.operator in ("+", "-"):
            terms.append((node.operator, node.args[1]))
            node = node.args[0]
        boxes, later = [], frozenset[str]()
        for operator, term in [*terms, ("", node)]:
            # An index that is free in a later term would seem to be that of a big operator here.
            is_clear = later.isdisjoint(part.variable for part in walk(term) if isinstance(part, Binder))
            shown = self.quantity(term, _PRODUCT if operator else _SUM, is_clear)
            boxes.append(box(f" {operator} ", 1.25).breakable(1) + shown if operator else shown)
            later |= term.free
        return Box(
            tuple(piece for part in reversed(boxes) for piece in part.pieces), max(part.height for part in boxes)
        )

    def _product(self, left: Node, right: Node, last: bool) -> Box:
        left = _plain(left)
        first = self.quantity(left, _FACTOR if _operator(left) == "/" else _PRODUCT, last=False)
        second = self.quantity(right, _FACTOR, last)
        before = _plain(left.children[1]) if _operator(left) in ("*", "@") else left
        opens = second.text.startswith(("(", "\\bigl(", "\\biggl(", "\\Biggl("))
        of_arrays = self._rank(left) and self._rank(right)
        # Between two vectors, a dot is their inner product.
        dot = "\\odot" if of_arrays else "\\cdot"
        starts_with_digit = second.text[0] in "0123456789." or (
            second.text.startswith("\\frac") and isinstance(before, Number)
        )
        may_be_applied = opens and (self._rank(before) or self._rank(right) or isinstance(_plain(right), Array | Loop))
        words = first.pieces[-1].text.startswith("\\mathrm"), second.text.startswith(("\\mathrm", "\\mathbf"))
        if starts_with_digit or may_be_applied or all(words) or self.in_subscript or (of_arrays and not self.entrywise):
            return first + box(f" {dot} ", 1.25 if of_arrays else 0.75).breakable(4) + second
        return first + box("\\, " if any(words) else " ", 0.17) + second.breakable(4, f"{dot} ")

    def _matrix_product(self, left: Node, right: Node) -> Box:
        def factor(node: Node, is_transposed: bool = False) -> Box:
            if isinstance(node, Call) and node.name == "transpose" and not self._is_declared(node.name):
                node, is_transposed = node.args[0], True
            if is_transposed:
                return self._raised(node, "\\top")
            return self.quantity(node, _PRODUCT if _operator(node) == "@" else _FACTOR, last=False)

        # A row that came of a product is a row already.
        is_row = _operator(left) == "@" and self._rank(left.children[1]) == 2
        second = self._bracketed(self.quantity(right)) if _operator(right) == "@" else factor(right)
        return factor(left, self._rank(left) == 1 and not is_row) + box(" ", 0.17) + second.breakable(4)

    def _raised(self, base: Node, script: str) -> Box:
        return self._base(base) + box(scripted("^", script), 0.7)

    def _base(self, base: Node) -> Box:
        below = self.quantity(base, _BASE, last=False)
        # Some authors mean a power after the bracket to be inside the mean.
        is_mean = isinstance(base, Call | Grouped) and base.name == "E" and self._is_about_outcomes(base)
        if is_mean and _operator(base.children[0]) in ("+", "-"):
            return self._bracketed(below)
        is_raised = "^" in below.pieces[-1].text.rpartition("}")[2] or below.text.endswith(("^{-1}", "^{\\top}"))
        return self._bracketed(below) if is_raised else below

    def _of_calculus(self, node: Binder) -> Box:
        inner, body = self._binding(node.variable), _plain(node.args[-1])
        variable, places = inner.name(node.variable), list(map(replace(self, compact=True).quantity, node.args[:-1]))
        if isinstance(node, Derivative):
            return analysis.derivative(variable, inner.quantity(body, _FACTOR), self.compact)
        if isinstance(node, Limit):
            return analysis.limit(variable, places[0], node.side, inner.quantity(body, _PRODUCT), self.compact)
        return analysis.integral(variable, places, inner.quantity(body, _PRODUCT, last=False), self.compact)

    def _of_vectors(self, node: Call) -> Box | None:
        small, of_matrix = replace(self, compact=True), replace(self, entrywise=False)
        match node.name, node.args:
            case "dot", args:
                return self._bracketed(self._listed(args), "\\langle", "\\rangle")
            case "norm" | "p_norm", (x, *p):
                below = small.quantity(p[0]).text if p else "\\mathrm{F}" * (self._rank(x) == 2)
                bars = self._bracketed(self.quantity(x), "\\lVert", "\\rVert")
                return bars + box(scripted("_", below), 0.5) if below else bars
            case "grad", (function, x):
                head = self.quantity(function)
                declared = self.setting.functions.get(function.name) if isinstance(function, Name) else None
                is_primed = self._rank(x) == 0 and len(head.text) == 1 and not (declared and declared.source.shape)
                head = head + box("'", 0.3) if is_primed else box("\\nabla ", 0.85) + head
                return head + self._bracketed(self.quantity(x))
            case "inv", (matrix,) if self.entrywise:
                return of_matrix._named("inv", (matrix,))
            case "inv", (matrix,):
                return self._raised(matrix, "-1")
            case "identity", (size,):
                return box("\\mathrm{I}" + scripted("_", small.quantity(size).text), 1)
            case "det", (matrix,):
                return box("\\det", 1.4) + self._bracketed(of_matrix.quantity(matrix))
            case "trace", (matrix,):
                return box("\\operatorname{tr}", 0.9) + self._bracketed(of_matrix.quantity(matrix))
        return None

    def _is_slashed(self, node: Node) -> bool:
        return self.compact or _estimate(node.children[0]) > WIDEST_PIECE or _estimate(node.children[1]) > WIDEST_PIECE

    def _quotient(self, node: Node, top: Node, bottom: Node) -> Box:
        if self._is_slashed(node):
            level = _FACTOR if _operator(_plain(top)) == "/" else _PRODUCT
            return (
                self.quantity(top, level, last=False)
                + box("/", 0.5).breakable(4)
                + self.quantity(bottom, _FACTOR, last=False)
            )
        above, below = (self._small(part).quantity(part) for part in (top, bottom))
        return box(f"\\frac{{{above.text}}}{{{below.text}}}", max(above.width, below.width) + 0.25, 2)

    def _small(self, node: Node) -> Printer:
        """Inside a fraction or a function, a simple quotient takes a slash."""
        quotients = [part for part in walk(node) if _operator(part) == "/"]
        is_simple = all(
            child.depth <= 2 and _operator(child) in (None, "^", "neg") for part in quotients for child in part.children
        )
        return (
            replace(self, compact=True)
            if quotients and is_simple and not any(isinstance(part, Binder) for part in walk(node))
            else self
        )

    def _power(self, base: Node, exponent: Node) -> Box:
        below = self._base(base)
        rank = 0 if self.entrywise else self._rank(base) or 0
        is_plain_power = isinstance(exponent, Number) and exponent.value > 1
        above = replace(self, compact=True).quantity(exponent)
        if above.width * _SCRIPT > WIDEST_PIECE:
            return self._named("pow", (base, exponent))
        mark = "\\odot " if rank > 1 or (rank == 1 and not is_plain_power) else ""
        return below + box(scripted("^", mark + above.text), _SCRIPT * above.width + 0.6 * bool(mark))

    def _entry(self, array: Node, places: Sequence[Node]) -> Box:
        small = replace(self, compact=True, in_subscript=True)
        below = joined(map(small.quantity, places), box(",", 0.3))
        shown = self.quantity(array) if isinstance(array, Name) else self._bracketed(self.formula(array))
        if isinstance(array, Name) and (shown.text.replace("\\_", "").count("_") or below.width > WIDEST_PIECE):
            return shown + self._bracketed(below, "[", "]")
        return shown + box(scripted("_", below.text), _SCRIPT * below.width)

    def _indicator(self, condition: Node) -> Box:
        return box("\\mathbf{1}", 0.6) + self._bracketed(self.formula(condition), "\\{", "\\}")

    def _call(self, node: Call, last: bool) -> Box:
        name, args, first = node.name, node.args, node.args[0]
        if self._is_declared(name):
            return self.name(name) + self._bracketed(self._small(node)._listed(args))
        within = replace(self, entrywise=True)
        if name in _BIG and (loop := node.comprehension):
            inner, limits, body = self._limits(loop, name)
            return self._big(name, limits, inner, body, inner.bound.keys() - self.bound.keys() | {loop.variable})
        if self._is_open_ended(node):
            return self._big(name, box(" ", 0), within, first, set())
        if name in ("max", "min"):
            several = self._bracketed(self._listed(args), "\\{", "\\}") if len(args) > 1 else None
            return box(_BIG[name], 1.9) + (several or self._bracketed(within.formula(first)))
        if name in _OPERATORS:
            return self._function(name, first, last)
        if name in _DELIMITED and (name != "abs" or self.entrywise or not self._rank(first)):
            return self._bracketed(self.quantity(first), *_DELIMITED[name])
        if (symbol := _SYMBOLS.get(name)) and not self._is_declared(re.findall("[A-Za-z]+", symbol)[-1]):
            return box(symbol, 0.3 + 0.1 * len(symbol)) + self._bracketed(self._listed(args))
        if name == "indicator":
            return self._indicator(first)
        if name == "factorial":
            return self.quantity(first, _BASE, last=False) + box("!", 0.3)
        if name == "lgamma" and not self._is_declared("Gamma"):
            return box("\\ln\\Gamma", 1.7) + self._bracketed(self.quantity(first))
        return self._stacked(node) or self._of_vectors(node) or within._divergence(node) or within._named(name, args)

    def _named(self, name: str, args: Sequence[Node]) -> Box:
        usual = {"prob": "\\Pr", "mean": "\\mathbb{E}"}.get(name) if self.setting.over_problems else None
        if usual:
            return box(usual, 1.2) + self._bracketed(self._listed(args), *("[]" if name == "mean" else "()"))
        head = word("dim" if name == "len" else name)
        return box(head.text.replace("\\mathrm", "\\operatorname"), head.width + 0.2) + self._bracketed(
            self._listed(args)
        )

    def _function(self, name: str, argument: Node, last: bool) -> Box:
        if name == "exp" and _estimate(argument) < 7 and not any(isinstance(part, Call) for part in walk(argument)):
            above = replace(self, compact=True).quantity(argument)
            euler = "\\mathrm{e}" if self._is_declared("e") else "e"
            return box(euler + scripted("^", above.text), 0.5 + _SCRIPT * above.width)
        head = box(_OPERATORS[name], 0.5 * len(name) + 0.3)
        shown = self._small(argument).quantity(argument)
        if (
            last
            and name != "exp"
            and isinstance(_plain(argument), Name | Number | Index)
            and shown.text[0] != "("
            and not shown.height
            and "\\Gamma" not in shown.text
        ):
            return head + box(" ", 0.2) + shown
        return head + self._bracketed(shown)

    def _stacked(self, node: Call) -> Box | None:
        """A root, a binomial coefficient or cases, unless too wide to be set in one piece."""
        if node.name not in ("sqrt", "binomial", "cases") or (
            node.name != "cases" and max(map(_estimate, node.args)) > WIDEST_PIECE
        ):
            return None
        if node.name == "sqrt":
            inside = self.quantity(node.args[0])
            return box(f"\\sqrt{{{inside.text}}}", inside.width + 1.1, inside.height)
        if node.name == "binomial":
            top, bottom = map(self.quantity, node.args)
            return box(f"\\binom{{{top.text}}}{{{bottom.text}}}", max(top.width, bottom.width) + 1.5, 2)
        if self.compact or _estimate(node) > 4 * WIDEST_PIECE:
            return None
        small, rows, rest = replace(self, compact=True), [], _plain(node)
        while isinstance(rest, Call) and rest.name == "cases":
            rows.append((small.quantity(rest.args[1]), box("\\text{if } ", 1) + small.formula(rest.args[0])))
            rest = rest.args[2]
        rows.append((small.quantity(rest), box("\\text{otherwise}", 4.3)))
        width = max(value.width for value, _ in rows) + max(test.width for _, test in rows) + 2.2
        body = " \\\\ ".join(f"{value.text} & {test.text}" for value, test in rows)
        return box(f"\\begin{{cases}} {body} \\end{{cases}}", width, 3) if width <= WIDEST_PIECE else None

    def _divergence(self, node: Call) -> Box | None:
        name, args = node.name, node.args
        if any(self._rank(arg) == 0 for arg in args[name == "renyi" :]) or any(
            map(self._is_declared, ("KL", "JS", "TV", "chi"))
        ):
            return None
        if name == "renyi" and not any(
            declared.partition("_")[0] == "D" for declared in (*self.setting.variables, *self.setting.lets, *self.bound)
        ):
            order = replace(self, compact=True).quantity(args[0])
            head, args = box("\\mathrm{D}" + scripted("_", order.text), 0.8 + _SCRIPT * order.width), args[1:]
        elif name in _DIVERGENCES:
            head = box(_DIVERGENCES[name], 1.5)
        elif name == "tv" or (name == "entropy" and not self._is_declared("H")):
            return word("TV" if name == "tv" else "H") + self._bracketed(self._listed(args))
        else:
            return None
        return head + self._bracketed(joined(map(self.quantity, args), box(" \\,\\|\\, ", 0.85)))

    def _limits(self, loop: Loop, name: str) -> tuple[Printer, Box, Node]:
        """The printer inside a comprehension, its scripts, and its body."""
        inner, rows = self, list[Box]()
        while True:
            low, high = (replace(inner, compact=True).quantity(end) for end in loop.args[:2])
            inner, body = inner._binding(loop.variable), loop.args[2]
            start = inner.name(loop.variable) + box("=", 0.8) + low
            if not rows and not loop.continued and len(loop.args) == 3 and name in ("sum", "prod", "all", "any"):
                return (
                    inner,
                    box(scripted("_", start.text) + scripted("^", high.text), _SCRIPT * max(start.width, high.width)),
                    body,
                )
            rows.append(start + box(",\\dots,", 1.7) + high)
            if not (loop.continued and isinstance(body, Loop)):
                break
            loop = body
        for test in loop.args[3:]:
            rows[-1] += box(":", 0.3)
            rows.append(replace(inner, compact=True).formula(test))
        text = rows[0].text if len(rows) == 1 else "\\substack{" + " \\\\ ".join(row.text for row in rows) + "}"
        return inner, box(scripted("_", text), _SCRIPT * max(row.width for row in rows)), body

    def _big(self, name: str, limits: Box, inner: Printer, body: Node, indices: set[str]) -> Box:
        body = _plain(body)
        if name in ("all", "any", "root"):
            shown = inner._bracketed(inner.formula(body))
        else:
            tail = body.children[1] if _operator(body) in ("*", "/") else body
            is_clear = name == "sum" or (indices & tail.free if indices else inner._rank(tail))
            shown = inner.quantity(body, _PRODUCT if is_clear else _FACTOR)
        symbol = 1.5 if name in ("sum", "prod", "all", "any") else 0.55 * len(name[:6])
        width = symbol + limits.width if self.compact else max(symbol, limits.width)
        return box(f"{_BIG[name]}{limits.text} ", width + 0.35, 1 if self.compact else 2) + shown


def _operator(node: Node) -> str | None:
    return node.operator if isinstance(node, Operation) else None


def _plain(node: Node) -> Node:
    """1e-30 is a power of ten, and the sign of a product's first factor is the product's."""
    if isinstance(node, Number) and "e" in node.text.lower():
        digits, _, exponent = node.text.lower().partition("e")
        power = Operation((number(10), number(int(exponent))), "^")
        return power if digits == "1" else Operation((parse_formula(digits), power), "*")
    if isinstance(node, Number) and node.text.endswith("."):
        return replace(node, text=node.text[:-1])
    if isinstance(node, Operation) and node.operator in ("*", "/") and _starts_negative(node):
        return Operation((replace(node, args=(_plain(node.args[0]).children[0], node.args[1])),), "neg")
    return node


def _starts_negative(node: Node) -> bool:
    while _operator(node) in ("*", "/"):
        node = node.children[0]
    return _operator(node) == "neg"


def _estimate(node: Node) -> float:
    """An upper estimate of a width, which decides a layout before anything is set."""
    match node:
        case Number(_, text):
            return 0.5 * len(text) + 1.5 * ("e" in text.lower())
        case Name(name):
            return 0.6 * len(name) if f"\\{name}" not in LETTERS else 0.7
        case Call(args, name) | Grouped(args, name):
            return 0.5 * len(name) + 0.6 + sum(_estimate(arg) + 0.5 for arg in args)
        case Operation(args, operator):
            return sum(map(_estimate, args)) + {"*": 0.5, "/": 0.8, "^": 0.2}.get(operator, 1.6)
    return sum(_estimate(child) + 0.6 for child in node.children)

"""LaTeX to a formula when nothing is declared. What cannot be read, or has two readings, becomes an Unknown."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, number
from lemmata.theorems.manuscripts import commands
from lemmata.theorems.manuscripts.brackets import in_bars, read_cases
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.dots import DOTS, filled
from lemmata.theorems.manuscripts.expressions import Parser
from lemmata.theorems.manuscripts.functions import bare_function, read_function
from lemmata.theorems.manuscripts.items import (
    CASES,
    GROUP,
    PROSE,
    Item,
    signs_of,
    split,
    texts,
    without_layout,
    written,
)
from lemmata.theorems.manuscripts.names import read_term
from lemmata.theorems.manuscripts.operators import mean_ahead
from lemmata.theorems.manuscripts.setting import Bound, Rank, Setting
from lemmata.theorems.manuscripts.tokens import Unclear
from lemmata.theorems.unmarked.forms import (
    ONE,
    OTHER_DOT,
    OTHER_NORM,
    TRANSPOSE,
    ZERO,
    Constant,
    Over,
    Span,
    names,
    shown,
)
from lemmata.theorems.unmarked.formulas import binders, calculus, events, symbols
from lemmata.theorems.unmarked.formulas.unknowns import NoValue, is_self_contained, require_clear_stops, unknown
from lemmata.theorems.unmarked.formulas.usage import Usage

_ENDS_A_SUM = frozenset({*commands.ALL_RELATIONS, ",", ";", ":", PROSE})
# What stands on either side of one of these is no factor of the term.
_NO_PRODUCTS = frozenset(("\\circ", "\\otimes", "\\odot", "\\bullet", "\\mapsto"))
_CONVOLVED = frozenset(("f", "g", "h", "\\mu", "\\nu", "\\phi", "\\varphi", "\\psi"))
_USUAL_SETS = frozenset(f"{letter}_cal" for letter in "ABCDFGHKSTUVWXYZ")
_FROBENIUS = ("F", "\\mathrm{F}", "\\mathrm{Fro}")


class LooseParser(Parser):
    """It shares the numbers, functions and cases of the parser for declared symbols. `setting` has any comments."""

    def __init__(
        self, items: Sequence[Item], usage: Usage, setting: Setting, reading: Reading, bound: Bound | None = None
    ) -> None:
        super().__init__(_with_paired_bars(without_layout(items)), setting, reading, bound)
        self.usage = usage

    def inside(self, items: Sequence[Item], entrywise: bool = False) -> LooseParser:
        return LooseParser(items, self.usage, self.setting, self.reading, self.bound)

    def knows(self, name: str, library: bool = False) -> bool:
        return name in self.bound or self.setting.is_users(name)

    def rank(self, node: Node) -> Rank:
        return 0

    def constant(self, name: str) -> Node:
        return Constant(name)

    def text_of(self, node: Node) -> str:
        return shown(node)

    def quantity(self, node: Node) -> Node:
        return node

    def number(self, items: Sequence[Item], entrywise: bool = False) -> Node:
        parser = self.inside(items)
        if not parser.items:
            raise self.unclear("a formula is missing")
        if texts(parser.items) == [DOTS]:
            raise NoValue("\\dots stands for something that is not written")
        require_clear_stops(parser.items)
        if len(halves := split(parser.items, ["\\over"])) == 2 and all(halves):
            return Operation(tuple(map(self.number, halves)), "/")
        node = parser.sum()
        return unknown(self, parser.items) if parser.peek() else node

    def entry(self, items: Sequence[Item]) -> Node:
        """Of a list that is kept whole, so that its dots mean the same wherever it recurs."""
        return unknown(self, items) if texts(items) == [DOTS] else self.number(items)

    def formula(self, items: Sequence[Item], entrywise: bool = False) -> Node:
        return events.read_condition(self, items) if signs_of(items) else self.number(items)

    def sum(self) -> Node:
        start = self.place
        try:
            return self._terms() if not self._has_extremum() else self._extremum_of_terms()
        except Unclear:
            self.place = self._end_from(start, _ENDS_A_SUM)
            return unknown(self, self.items[start : self.place])

    def _end_from(self, start: int, enders: frozenset[str]) -> int:
        for place in range(start + 1, len(self.items)):
            is_sign = self.items[place].text in "+-" and self.items[place - 1].text in commands.OPERATORS
            if self.items[place].text in enders and not is_sign:
                return place
        return len(self.items)

    def _has_extremum(self) -> bool:
        return not {"\\wedge", "\\vee"}.isdisjoint(
            texts(self.items[self.place : self._end_from(self.place, _ENDS_A_SUM)])
        )

    def _extremum_of_terms(self) -> Node:
        parts, signs = [self.term()], set()
        while self.at("\\wedge", "\\vee"):
            signs.add(self.take().text)
            parts.append(self.term())
        if len(signs) != 1 or self.at("+", "-"):
            raise self.unclear("\\wedge or \\vee may bind first or last")
        return Call(tuple(parts), "min" if "\\wedge" in signs else "max")

    def _terms(self) -> Node:
        outer, self.loose_indices = self.loose_indices, set()
        terms = [("+", self.term())]
        while self.at("+", "-"):
            loose, sign = set(self.loose_indices), self.take().text
            if self.at(DOTS):
                terms = self._with_omitted(terms, sign)
                continue
            terms.append((sign, self.term()))
            if loose & names(terms[-1][1]):
                raise self.unclear("a term with the index may be inside or outside the sum before it")
        self.loose_indices = outer
        node = terms[0][1]
        for sign, term in terms[1:]:
            node = Operation((node, term), sign)
        return node

    def _with_omitted(self, terms: list[tuple[str, Node]], sign: str) -> list[tuple[str, Node]]:
        self.take()
        if not (self.at(sign) and self.take()):
            raise self.unclear("\\dots leaves the terms to be guessed")
        count, loop = filled(self, [term for _, term in terms], self.term())
        if any(other != sign for other, _ in terms[-count:]):
            raise self.unclear("\\dots leaves the signs to be guessed")
        return [*terms[:-count], (sign, Over((Span(loop.args[:2]), loop.args[2]), loop.variable, "sum"))]

    def term(self, factors: list[Node] | None = None, ends_at_a_mean: bool = False) -> Node:
        factors = [] if factors is None else factors
        if self.at("+", "-"):
            is_negative = self.take().text == "-"
            node = self.term(factors, ends_at_a_mean)
            return Operation((node,), "neg") if is_negative else node
        start, divided = self.place, False
        if _is_no_product(self.items[start : self._end_from(start, _ENDS_A_SUM | {"+", "-"})]):
            factors[:] = [self._unknown_term(start)]
            return factors[0]
        node = self._factor_or_rest()
        factors.append(node)
        while self.at("\\cdot", "\\times", "*", "/", "\\div") or self.at_factor():
            if ends_at_a_mean and self._mean_follows():
                break
            sign = "" if self.at_factor() else self.take().text
            if divided and not sign:
                factors[:] = [self._unknown_term(start)]
                return factors[0]
            divided = sign in ("/", "\\div")
            factor = self._signed() if divided or self.at("+", "-") else self._factor_or_rest()
            factors.append(factor)
            node = Operation((node, factor), "/" if divided else "*")
        return node

    def _mean_follows(self) -> bool:
        return bool(mean_ahead(self.inside(self.items[self.place + (not self.at_factor()) :])))

    def _factor_or_rest(self) -> Node:
        start, bound = self.place, self.bound
        try:
            return self.factor()
        except Unclear:
            self.bound = bound
            return self._unknown_term(start)

    def _unknown_term(self, start: int) -> Node:
        """From there to the end of the term, if nothing in it may reach further."""
        self.place = self._end_from(start, _ENDS_A_SUM | {"+", "-"})
        items, rest = self.items[start : self.place], self.items[self.place : self._end_from(start, _ENDS_A_SUM)]
        if not items or not is_self_contained(items, rest):
            raise self.unclear("it is not clear where this term ends")
        return unknown(self, items)

    def factor(self) -> Node:
        start = self.place
        node = self._atom()
        first = self.items[start]
        while self.at("^", "_", "!", "'"):
            script = self.take()
            mark = written(script.inner).replace(" ", "") if script.parts else ""
            if first.text == "\\frac" or (first.text == GROUP and {"+", "-"} & set(texts(first.inner))):
                raise self.unclear("a script may apply to all or to the last part")
            if script.text == "!" and self.at("!"):
                raise self.unclear("a double factorial is not read")
            if script.text == "!":
                node = Call((node,), "factorial")
            elif mark == "+" and first.is_bracket:
                node = Call((node, ZERO), "max")
            elif script.text == "^" and self.is_transpose(script):
                node = Call((node,), TRANSPOSE)
            elif script.text == "^" and symbols.is_exponent(script.inner):
                node = self.power(node, self.number(script.inner))
            else:
                node = unknown(self, self.items[start : self.place])
        return symbols.with_any_arguments(self, node, self.items[start : self.place])

    def is_transpose(self, script: Item) -> bool:
        mark = written(script.inner).replace(" ", "")
        if mark in ("\\top", "\\mathrm{T}", "\\mathrm{t}"):
            return True
        return mark == "T" and not self.usage.whole.has_top and not self.usage.is_number("T")

    def power(self, base: Node, exponent: Node) -> Node:
        return Call((exponent,), "exp") if base == Constant("E") else Operation((base, exponent), "^")

    def _atom(self) -> Node:
        item = self.peek()
        if item is None or not self.at_factor():
            raise self.unclear("a formula is missing")
        if self.setting.terms and (named := read_term(self)):
            return named
        if item.is_digit or item.text == ".":
            return self._literal()
        if item.is_letter:
            bare_function(self)
        text = self.items[self.place].text
        if text in commands.FUNCTIONS:
            return self._positive_logarithm() or read_function(self)
        if text in commands.BIG_OPERATORS:
            return binders.read_big_operator(self)
        if text == "\\lim":
            return binders.read_limit(self)
        if text == "\\int":
            return calculus.read_integral(self)
        if node := calculus.read_derivative(self) or events.read_chance(self) or symbols.read_symbol(self):
            return node
        self.take()
        if item.is_bracket:
            return self._bracket(item)
        return read_cases(self, item) if text == CASES else self._command(item)

    def _positive_logarithm(self) -> Node | None:
        r"""\ln_+ x is \ln \max(x, 1)."""
        start, script = self.place, self.peek(1)
        if not (self.at("\\ln", "\\log") and script and script.text in ("_", "^") and texts(script.inner) == ["+"]):
            return None
        plain = self.inside([self.items[start], *self.items[start + 2 :]])
        logarithm = read_function(plain)
        if not isinstance(logarithm, Call):
            raise self.unclear("this logarithm is not read")
        self.place += plain.place + 1
        return Call((Call((logarithm.args[0], ONE), "max"),), logarithm.name)

    def _bracket(self, bracket: Item) -> Node:
        parts = split(bracket.inner, [",", "|", "\\mid"] if bracket.text == "\\langle" else [","])
        if bracket.text == "\\lVert":
            return self._norm(self.number(bracket.inner))
        if bracket.text == "\\langle" and len(parts) == 2:
            space = self.take().inner if self.at("_") else []
            if written(space) in ("", "2"):
                return Call(tuple(map(self.number, parts)), "dot")
            return Call((*map(self.number, parts), self.number(space)), OTHER_DOT)
        is_matched = bracket.text + bracket.extra not in ("(]", "[)")
        is_a_singleton = bracket.text == "\\{" and len(bracket.inner) == 1 and not bracket.inner[0].parts
        if len(parts) > 1 or not is_matched or signs_of(bracket.inner) or bracket.text == "\\langle" or is_a_singleton:
            return unknown(self, [bracket])
        if bracket.text == "\\lvert" and _is_a_set(bracket.inner):
            return Call((unknown(self, bracket.inner),), "abs")
        function = {"\\lvert": "abs", "\\lfloor": "floor", "\\lceil": "ceil"}.get(bracket.text)
        inside = self.number(bracket.inner)
        return Call((inside,), function) if function else inside

    def _norm(self, inside: Node) -> Node:
        if self.at("^") and texts(self.items[self.place].inner) == ["*"]:
            self.take()
            return Call((inside, Name("*")), OTHER_NORM)
        kind = self.take().inner if self.at("_") else []
        name = written(kind).replace(" ", "")
        if name in ("1", "2", "\\infty"):
            return Call((inside, Constant("inf") if name == "\\infty" else number(int(name))), "norm")
        if name in _FROBENIUS:
            return Call((inside,), "frobenius")
        if not name:
            return Call((inside,), OTHER_NORM if self.usage.has_other_norm else "norm")
        if name in ("op", "\\mathrm{op}"):
            return Call((inside, Name("op")), OTHER_NORM)
        if isinstance(inside, Operation) and inside.operator == "*" and inside.args[0] == inside.args[1]:
            inside = Operation((inside.args[0], number(2)), "^")  # No arithmetic looks into this norm.
        return Call((inside, Name("*") if name == "*" else self.number(kind)), OTHER_NORM)

    def _unexpected(self, item: Item) -> Unclear:
        return self.unclear(f"unexpected '{written([item])}'")


def _is_no_product(term: Sequence[Item]) -> bool:
    """f * g is a convolution."""
    signs = texts(term)
    is_convolved = any(
        sign == "*" and {left, right} <= _CONVOLVED for left, sign, right in zip(signs, signs[1:], signs[2:])
    )
    return is_convolved or not _NO_PRODUCTS.isdisjoint(signs)


def _is_a_set(items: Sequence[Item]) -> bool:
    r"""Between bars: \{…\}, or a sum or multiple of sets such as \mathcal A + \mathcal B."""
    if len(items) == 1:
        return items[0].is_bracket_of("\\{")
    letters = [item.spellings[0] for item in items if item.is_letter and item.spellings]
    is_compound = any(item.is_digit or item.text in commands.OPERATORS for item in items)
    is_applied = any(item.is_bracket for item in items)
    return bool(letters) and is_compound and not is_applied and _USUAL_SETS.issuperset(letters)


def _with_paired_bars(items: list[Item]) -> list[Item]:
    paired, place = [], 0
    while place < len(items):
        item, place = in_bars(items, place) or (items[place], place + 1)
        paired.append(item)
    return paired

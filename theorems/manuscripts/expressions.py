"""Items to formulas. What a symbol is depends on what is declared, so the grammar is a recursive descent."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from fractions import Fraction
from itertools import chain, count

from lemmata.numerics.core import builtins
from lemmata.numerics.core.scope import built_in as built_in_names
from lemmata.numerics.formulas.parse import decimal_value
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Index, Name, Node, Number, Operation, Relation, call, number
from lemmata.theorems.library import library as the_library
from lemmata.theorems.manuscripts import commands, matrices
from lemmata.theorems.manuscripts.big_operators import read_big_operator, read_sequence
from lemmata.theorems.manuscripts.brackets import read_bars, read_bracket, read_cases, read_term_in_bars
from lemmata.theorems.manuscripts.calculus import read_derivative, read_integral, read_limit, read_slope
from lemmata.theorems.manuscripts.chance import read_information, read_mean
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.dots import DOTS, filled, unclear_dots
from lemmata.theorems.manuscripts.functions import bare_function, read_function, read_notation
from lemmata.theorems.manuscripts.items import CASES, GROUP, PROSE, THIN, WORD, Item, texts, without_layout, written
from lemmata.theorems.manuscripts.logic import QUANTIFIERS, is_condition, joined, read_quantified
from lemmata.theorems.manuscripts.names import read_symbol, read_term
from lemmata.theorems.manuscripts.setting import Bound, Rank, Setting
from lemmata.theorems.manuscripts.tokens import Unclear

_ENDS_A_TERM = frozenset({*commands.ALL_RELATIONS, *commands.OPERATORS, ",", ";", ":", PROSE})
_REFUSALS = {
    **dict.fromkeys(("\\pm", "\\mp"), "may be + or −; write the two cases out"),
    **dict.fromkeys(("\\cap", "\\cup"), "is read only between events, in a probability or an indicator"),
    "\\lg": "may have base 2 or base 10; write \\log_2 or \\log_{10}",
    **dict.fromkeys(
        ("\\sp", "\\sb"), "may be TeX's own script or the author's macro for an index, which is not defined here"
    ),
    **dict.fromkeys(
        (")", "]", "\\}", "\\rangle", "\\rvert", "\\rVert", "\\rfloor", "\\rceil", "}"), "closes no bracket"
    ),
    **dict.fromkeys(commands.CLOSERS, "is never closed"),
    "{}": "carries a script that belongs to no symbol",
    **dict.fromkeys(commands.LABELLED, "is read only over a relation"),
}
_OPAQUE = ("\\Pr", "\\iint", "\\oint", "\\limsup", "\\liminf", "\\partial")
_OPERATORS = {"\\int": read_integral, "\\lim": read_limit, "\\det": matrices.read_matrix_function}
# What may start with a letter, other than a declared name.
_NOTATIONS = (
    read_mean,
    read_information,
    matrices.read_matrix_function,
    read_notation,
    matrices.read_identity,
    read_slope,
)


class Parser:
    r"""`bound` holds the indices in force. Where `entrywise`, as under a bare \sum, arrays multiply by entry."""

    def __init__(
        self,
        items: Sequence[Item],
        setting: Setting,
        reading: Reading,
        bound: Bound | None = None,
        entrywise: bool = False,
    ) -> None:
        self.items, self.place = without_layout(items), 0
        self.setting, self.reading, self.bound, self.entrywise = setting, reading, bound or {}, entrywise
        self.open_bars = 0
        # The indices of a big operator whose body has just ended with the current term.
        self.loose_indices: set[str] = set()

    def inside(self, items: Sequence[Item], entrywise: bool = False) -> Parser:
        return Parser(items, self.setting, self.reading, self.bound, self.entrywise or entrywise)

    def peek(self, ahead: int = 0) -> Item | None:
        return self.items[self.place + ahead] if self.place + ahead < len(self.items) else None

    def at(self, *kinds: str) -> bool:
        return self.place < len(self.items) and self.items[self.place].text in kinds

    def take(self) -> Item:
        self.place += 1
        return self.items[self.place - 1]

    def letters_ahead(self) -> str:
        """The plain letters from here on that are typed with no space between them."""
        run = ""
        for item in self.items[self.place : self.place + 30]:
            if len(item.text) > 1 or not item.text.isalpha() or (run and item.spaced):
                break
            run += item.text
        return run

    def knows(self, name: str, library: bool = False) -> bool:
        built_in = library and (
            name in the_library() or (name in built_in_names() and name not in builtins.PROBLEM_NAMES - {"mean"})
        )
        return name in self.bound or self.setting.declares(name) or built_in

    def rank(self, node: Node) -> Rank:
        return self.setting.rank(node, self.bound)

    def constant(self, name: str) -> Node:
        if not self.knows(name):
            return Name(name)
        if name == "E":
            return Call((number(1),), "exp")
        raise self.unclear(f"the constant {name} is hidden by a variable of that name")

    def fresh(self, wishes: str, taken: Collection[str] = ()) -> str:
        """A name that means nothing here: one of these letters, if it can be."""
        names = chain(wishes, (f"{wishes[0]}{suffix}" for suffix in count(1)))
        return next(name for name in names if name not in taken and not self.knows(name))

    def require_built_in(self, name: str) -> None:
        if name in self.bound or self.setting.is_users(name):
            raise self.unclear(f"the built-in {name} is needed here, and a declaration hides it; use another name")

    def built_in(self, name: str, *args: Node) -> Node:
        self.require_built_in(name)
        return call(name, args)

    def text_of(self, node: Node) -> str:
        return to_text(node)

    def unclear(self, message: str) -> Unclear:
        last_taken = max(0, min(self.place, len(self.items)) - 1)
        return Unclear(message, self.items[last_taken].line if self.items else 0)

    def naming(self, shown: str) -> str:
        """Advice for what is not read. Its range is no hypothesis, as that might be false."""
        name = self.fresh("MNQ", self.reading.missing)
        return f"name it, as in 'term {name} = {shown}; for {name} in reals'"

    def opaque(self, shown: str) -> Unclear:
        return self.unclear(f"'{shown}' cannot be evaluated; {self.naming(shown)}, or assume the step")

    def number(self, items: Sequence[Item], entrywise: bool = False) -> Node:
        """All of `items`, as a quantity."""
        return self.quantity(self.formula(items, entrywise))

    def formula(self, items: Sequence[Item], entrywise: bool = False) -> Node:
        if not without_layout(items):
            raise self.unclear(
                f"a formula is missing in '{written(self.items)}'" if self.items else "a formula is missing"
            )
        return self.inside(items, entrywise).whole()

    def whole(self) -> Node:
        node = self._condition()
        if self.peek():
            raise self._unexpected(self.take())
        return node

    def quantity(self, node: Node) -> Node:
        if is_condition(node):
            raise self.unclear(f"'{to_text(node)}' stands where a number should; it may be a remark or an indicator")
        return node

    def _word_ahead(self) -> str | None:
        return self.items[self.place].extra if self.at(PROSE) else None

    def _condition(self) -> Node:
        node, joined_by = self._negation(), None
        while (word := self._word_ahead()) in ("and", "or"):
            self.take()
            if joined_by not in (None, word):
                raise self.unclear("'and' and 'or' are mixed, and either may bind first; add brackets")
            node, joined_by = Operation((node, self._negation()), word), word
        return node

    def _negation(self) -> Node:
        if self._word_ahead() == "not" or self.at("\\neg", "\\lnot"):
            self.take()
            return Operation((self._negation(),), "not")
        if self.at(*QUANTIFIERS):
            return read_quantified(self)
        sides, operators = [self._extremum()], []
        if self.at(*matrices.ORDERS):
            return self._in_order(sides[0])
        while self.at(*commands.RELATIONS):
            operators.append(commands.RELATIONS[self.take().text])
            sides.append(self._extremum())
        return Relation(tuple(map(self.quantity, sides)), tuple(operators)) if operators else sides[0]

    def _in_order(self, left: Node) -> Node:
        links = []
        while self.at(*matrices.ORDERS):
            sign, right = self.take(), self._extremum()
            link = matrices.ordered(self, left, sign.text, right)
            if link is None:
                raise self._unexpected(sign)
            links.append(link)
            left = right
        return joined(links)

    def _extremum(self) -> Node:
        r"""a \wedge b is the smaller of two numbers."""
        start, parts, signs = self.place, [self.sum()], set()
        while self.at("\\wedge", "\\vee"):
            signs.add(self.take().text)
            parts.append(self.sum())
        if not signs:
            return parts[0]
        if len(signs) > 1 or {"+", "-"} & set(texts(self.items[start : self.place])) or self.peek():
            raise self.unclear(
                f"in '{written(self.items[start:])}', \\wedge or \\vee may bind first or last; add brackets"
            )
        return Call(tuple(map(self.quantity, parts)), "min" if "\\wedge" in signs else "max")

    def sum(self) -> Node:
        outer, self.loose_indices = self.loose_indices, set()
        terms = [("+", self.term())]
        while self.at("+", "-"):
            loose, sign, start = set(self.loose_indices), self.take().text, self.place
            if self.at(DOTS):
                terms = self._with_omitted_terms(terms, sign)
                continue
            missing = dict(self.reading.missing)
            term = self.quantity(self.term())
            undeclared = self.reading.missing.keys() - missing
            for index in sorted(loose):
                if index in term.free or any(name.endswith(f"_{index}") for name in undeclared):
                    raise self.unclear(
                        f"'{written(self.items[start : self.place])}' has the index {index}, so it may be inside or "
                        "outside the sum, product or extremum before it; put brackets round all that this takes"
                    )
            terms.append((sign, term))
        self.loose_indices = outer
        node = terms[0][1]
        for sign, term in terms[1:]:
            node = Operation((self.quantity(node), term), sign)
        return node

    def _with_omitted_terms(self, terms: list[tuple[str, Node]], sign: str) -> list[tuple[str, Node]]:
        self.take()
        if not self.at(sign):
            raise unclear_dots(self)
        self.take()
        shown, loop = filled(self, [term for _, term in terms], self.quantity(self.term()))
        if any(other != sign for other, _ in terms[-shown:]):
            raise unclear_dots(self)
        return [*terms[:-shown], (sign, Call((loop,), "sum"))]

    def term(self, factors: list[Node] | None = None) -> Node:
        """A product. Its factors are also added to `factors`."""
        factors = [] if factors is None else factors
        start, node = self.place, self._signed()
        factors.append(node)
        self._refuse_row(node, start)
        divided = False
        # The product before each factor, and the signs so far.
        products: list[Node | None] = [None]
        signs: set[str] = set()
        while self.at(*commands.PRODUCTS, "/", "\\div") or self.at_factor():
            sign = "" if self.at_factor() else self.take().text
            if divided and not sign:
                raise self._unclear_quotient(start, node)
            divided = sign in ("/", "\\div")
            signs.add(sign)
            if self.at(DOTS):
                node = self._with_omitted_factors(factors, products, signs)
                continue
            if not sign and self.at("\\frac") and _is_mixed_number(factors[-1], self.items[self.place]):
                shown = written(self.items[self.place - 1 : self.place + 1])
                raise self.unclear(f"'{shown}' may be a mixed number or a product; write + or \\cdot")
            factor = self.quantity(self._signed() if sign else self.factor())
            factors.append(factor)
            products.append(node)
            node = self.multiplied(self.quantity(node), sign, factor, start)
            if "\\odot" in signs and isinstance(node, Operation) and node.operator == "@":
                shown = written(self.items[start : self.place])
                raise self.unclear(f"in '{shown}', \\odot or the matrix product may bind first; add brackets")
        return node

    def _with_omitted_factors(self, factors: list[Node], products: list[Node | None], signs: set[str]) -> Node:
        """Also puts the one factor that stands for them all in the two lists."""
        self.take()
        if self.at(*commands.PRODUCTS):
            self.take()
        if not self.at_factor() or not signs.isdisjoint(("/", "\\div")):
            raise unclear_dots(self)
        last = self.quantity(self.factor())
        shown, loop = filled(self, factors[-len(products) :], last)
        if self.rank(last):
            raise unclear_dots(self)
        before, omitted = products[-shown], Call((loop,), "prod")
        factors[-shown:], products[-shown:] = [omitted], [before]
        return Operation((before, omitted), "*") if before else omitted

    def multiplied(self, left: Node, sign: str, right: Node, start: int) -> Node:
        """The product or quotient that began at `start`. `sign` is "" where the two stand side by side."""
        if sign in ("", "\\cdot") and matrices.is_row(self, right) and self.rank(left) == 1:
            return self.built_in("outer", left, right.children[0])
        self._refuse_row(right, start)
        if sign in ("/", "\\div"):
            return Operation((left, right), "/")
        if sign != "\\odot" and self.rank(right) and self.rank(left):
            return matrices.of_two_arrays(self, left, sign, right, written(self.items[start : self.place]))
        return Operation((left, right), "*")

    def _refuse_row(self, node: Node, start: int) -> None:
        if matrices.is_row(self, node):
            raise self.unclear(
                f"'{written(self.items[start : self.place])}' may be a power or a row, which is read only in a product "
                "with a column, as in x^\\top A y or x y^\\top"
            )

    def _unclear_quotient(self, start: int, quotient: Node) -> Unclear:
        rest = self.term()
        top, bottom = quotient.children
        below = Operation((top, Operation((bottom, rest), "*")), "/")
        return self.unclear(
            f"'{written(self.items[start : self.place])}' may be {to_text(below)} or "
            f"({to_text(quotient)})*{to_text(rest)}; write \\frac, or add brackets"
        )

    def at_factor(self) -> bool:
        item = self.peek()
        return bool(item and item.text not in _ENDS_A_TERM and not (self.open_bars and item.text in ("|", "\\|")))

    def _signed(self) -> Node:
        if not self.at("+", "-"):
            return self.factor()
        negative = self.take().text == "-"
        operand = self.quantity(self._signed())
        return Operation((operand,), "neg") if negative else operand

    def factor(self) -> Node:
        start = self.place
        node = self._atom()
        first = self.items[start]
        while self.at("^", "_", "!"):
            script = self.take()
            self.quantity(node)
            shown = written(self.items[start : self.place])
            if first.text == "\\frac" or (first.text == GROUP and not _is_one_base(first.inner)):
                raise self.unclear(f"in '{shown}', {script.text} may apply to all or to the last part; add brackets")
            if script.text == "!":
                if self.at("!"):
                    raise self.unclear(f"'{shown}!' may be a double factorial or a factorial of a factorial")
                node = Call((node,), "factorial")
            elif texts(script.inner) == ["+"] and first.is_bracket:
                node = Call((node, number(0)), "max")
            elif script.text == "_":
                if not self.rank(node) and self.rank(node) is not None:
                    raise self.unclear(f"'{shown}' has a subscript, but is no array; name it with a term")
                node = Index((node, *self.listed(script.inner)))
            elif texts(script.inner[:1]) == ["\\odot"]:
                node = Operation((node, self.number(script.inner[1:])), "^")
            elif self.is_transpose(script) and (self.rank(node) or script.inner[0].text == "\\top"):
                return matrices.transposed(self, node, shown, is_letter=script.inner[0].is_letter)
            elif self.items[self.place - 2].text == "^":
                raise self.unclear(f"'{shown}' has two superscripts; add brackets")
            else:
                node = self.power(node, self.number(script.inner))
        return node

    def is_transpose(self, script: Item) -> bool:
        mark = script.inner[0] if len(script.inner) == 1 else script
        return mark.text == "\\top" or (mark.is_letter and mark.spellings == ("T",) and not self.entrywise)

    def power(self, base: Node, exponent: Node) -> Node:
        if base == self.constant("E") and self.items[self.place - 2].text in ("e", WORD):
            return Call((exponent,), "exp")
        if not self.entrywise and (self.rank(base) or 0) > 1:
            return matrices.matrix_power(self, base, exponent)
        return Operation((base, exponent), "^")

    def listed(self, items: Sequence[Item], entrywise: bool = False) -> list[Node]:
        """The formulas between commas."""
        parser = self.inside(items, entrywise)
        if not parser.items:
            raise self.unclear("a bracket is empty")
        nodes = [parser._condition()]
        while parser.at(",") and parser.take() and parser.peek():
            nodes.append(parser._condition())
        if parser.peek():
            raise parser._unexpected(parser.take())
        return nodes

    def _atom(self) -> Node:
        item = self.peek()
        if item is None:
            raise self.unclear(f"'{written(self.items)}' ends too early")
        if self.setting.terms and (named := read_term(self) or read_term_in_bars(self)):
            return named
        text = item.text
        if item.is_digit or text == ".":
            return self._literal()
        if item.is_letter or text == "\\Pr":
            bare_function(self)
            if self.items[self.place] is not item:
                return self._atom()
            for read in _NOTATIONS:
                if node := read(self):
                    return node
            if item.is_letter:
                return read_symbol(self)
        if text in _OPERATORS and (node := _OPERATORS[text](self)):
            return node
        if text == "\\frac" and (node := read_derivative(self)):
            return node
        if text in commands.FUNCTIONS:
            return read_function(self)
        if text in commands.BIG_OPERATORS:
            return read_big_operator(self)
        if text in ("|", "\\|") or (item.is_bracket and text in ("\\lvert", "\\lVert")):
            return read_bars(self)
        if item.is_bracket:
            return read_sequence(self) or read_bracket(self)
        return self._command(self.take())

    def _command(self, item: Item) -> Node:
        """An item that holds all its own arguments."""
        text = item.text
        if text == GROUP:
            return self._group(item)
        if text == CASES:
            return read_cases(self, item)
        if text in ("\\frac", "\\binom"):
            parts = tuple(self.number(part) for part in item.parts)
            return Operation(parts, "/") if text == "\\frac" else Call(parts, "binomial")
        if text == "\\sqrt":
            radicand, *degree = (self.number(part) for part in item.parts)
            if degree:
                return Operation((radicand, Operation((number(1), *degree), "/")), "^")
            return Call((radicand,), "sqrt")
        if text == "\\infty":
            return self.constant("inf")
        raise self._unexpected(item)

    def _group(self, group: Item) -> Node:
        """Braces do not show, so they may not do the work of brackets."""
        kinds = texts(group.inner)
        for infix, command in (("\\over", "\\frac"), ("\\choose", "\\binom")):
            if kinds.count(infix) == 1:
                cut = kinds.index(infix)
                return self.number([Item(command, group.line, parts=(group.inner[:cut], group.inner[cut + 1 :]))])
        starts_a_term = self.place <= 1 or self.items[self.place - 2].text in ("+", ",", *commands.RELATIONS)
        ends_a_term = not self.peek() or self.at("+", "-", ",", *commands.RELATIONS)
        if {"+", "-"} & set(kinds[1:]) and not (starts_a_term and ends_a_term):
            inside = written(group.inner)
            raise self.unclear(f"the braces round '{inside}' do not show, so it may be one factor or not; add brackets")
        return self.formula(group.inner)

    def _literal(self) -> Node:
        start = self.place
        while (item := self.peek()) and (item.is_digit or item.text in (".", THIN)):
            self.take()
        typed = "".join(texts(self.items[start : self.place])).replace(THIN, " ")
        if not re.fullmatch(r"(\d{1,3}( \d{3})+|\d+)(\.\d+( \d{1,3})*)?|\.\d+", typed):
            raise self.unclear(f"'{typed}' is not one number; write \\cdot for a product")
        tail = "".join((" " if item.spaced else "") + item.text for item in self.items[self.place : self.place + 3])
        if re.match(r"e\d", tail) or (re.match(r"e[+-]\d", tail) and not self.knows("e") and typed != "2"):
            raise self.unclear(f"'{typed}{tail}' may use Euler's number or a power of ten; write \\cdot 10^{{…}}")
        if start and self.items[start - 1].is_letter and not self.items[start].spaced and not self.at("^"):
            shown = written(self.items[start - 1 : self.place])
            raise self.unclear(f"'{shown}' may be a product, or lack a _ or ^")
        digits = typed.replace(" ", "")
        return Number(decimal_value(digits) if "." in digits or len(digits) > 100 else Fraction(int(digits)), digits)

    def _unexpected(self, item: Item) -> Unclear:
        text = item.text
        if text in _OPAQUE:
            return self.opaque(written(self.items[self.place - 1 :]))
        if text == DOTS:
            return unclear_dots(self)
        if text == "#digits":
            return self.unclear(
                f"only the first digit of {item.extra} is in the script; it may lack braces, or a \\cdot"
            )
        if reason := _REFUSALS.get(text) or commands.VAGUE_RELATIONS.get(text):
            return self.unclear(f"{text} {reason}")
        if text.startswith("\\begin"):
            return self.unclear(f"{text} is not an environment that is read")
        if text[1:].isalpha() and text[0] == "\\" and text not in _ENDS_A_TERM:
            return self.unclear(
                f"unknown macro {text}: it may be a symbol, a function or a bracket; define it with \\newcommand "
                "in the file or in a lemmata comment, or name it with a term"
            )
        return self.unclear(f"unexpected '{written([item])}' in '{written(self.items)}'")


def _is_one_base(items: Sequence[Item]) -> bool:
    kinds = texts(items)
    return all(kind.isdigit() or kind == "." for kind in kinds) or set(kinds[1:]) <= {"_", "^", "'", "("}


def _is_mixed_number(before: Node, fraction: Item) -> bool:
    return isinstance(before, Number) and all(item.is_digit for part in fraction.parts for item in part)

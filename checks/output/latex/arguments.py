"""The argument in a certificate, as a proof for a reader. The kernel checks the certificate again first."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from itertools import count
from typing import Any

from lemmata.checks.kernel.certificate import Proof, verified
from lemmata.checks.kernel.support import Rejected, forget
from lemmata.checks.output.explanations import Line, argument
from lemmata.checks.results import Result
from lemmata.numerics.core.builtins import CONSTANTS
from lemmata.numerics.effort import METER, deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.declarations import SHARED_SIZE, Variable
from lemmata.numerics.formulas.parse import parse_declarations, parse_formula
from lemmata.numerics.formulas.tree import Name, Node, substitute, walk
from lemmata.theorems.library import library
from lemmata.theorems.manuscripts.sets import REALS
from lemmata.theorems.typesetting.formulas import Printer
from lemmata.theorems.typesetting.presentation import presented
from lemmata.theorems.typesetting.statements import in_text
from lemmata.theorems.typesetting.text import escaped
from lemmata.theorems.verdicts import Verdict

_INDENT = 1.2
_DEEPEST_INDENT = 5
_IN_MATHEMATICS = {" = ": "${}={}$", " - 1 to ": "${}-1$ to "}


def typeset_argument(certificate: Any) -> Result:
    """The result's `explanation` has a paragraph of LaTeX for each line of the argument."""
    forget()
    with deep_recursion(), METER.apart():
        try:
            proof = verified(certificate, library())
        except Rejected as error:
            raise InputError(f"its certificate is rejected: {error}") from None
        lines = _numbered(argument(proof))
        paragraphs = list(map(_Writer(proof, lines).paragraph, lines))
    return Result(id="", verdict=Verdict.PROVED, statement=certificate["statement"], reason="", explanation=paragraphs)


def _numbered(lines: list[Line]) -> list[Line]:
    """The statement above has each step's formula."""
    numbers = count(1)
    return [Line(0, [f"Step {next(numbers)}."]) if line.words[0] == "Step " else line for line in lines]


class _Writer:
    def __init__(self, proof: Proof, lines: list[Line]) -> None:
        statement = proof.obligations.statement
        shown = presented(statement)
        formulas = [_opened(word) for line in lines for word in line.words if isinstance(word, Node)]
        nodes = [node for formula in formulas for node in walk(formula)]
        names = {node.name for node in nodes if isinstance(node, Name)} - {*CONSTANTS, SHARED_SIZE}
        introduced = [Variable(name, REALS) for name in sorted(names) if not shown.setting.declares(name)]
        self.printer = Printer(shown.setting.with_ranges(introduced))
        # A bare simplex has been given a size with a name.
        written = [own for text in statement.wording.for_ for own in parse_declarations(text)]
        declared = [own for own in written if isinstance(own, Variable)]
        sizes = [pair for before, after in zip(declared, shown.variables) for pair in zip(before.shape, after.shape)]
        self.names = {size.name: named for size, named in sizes if isinstance(size, Name) and size.name == SHARED_SIZE}

    def paragraph(self, line: Line) -> str:
        """Its first line sets the indentation."""
        text = "".join(_words(word) if isinstance(word, str) else self._formula(word) for word in line.words)
        # Punctuation after a display belongs inside it.
        text = re.sub(r"\n\\end\{align\*\}([.,:])", r"\1\n\\end{align*}", text)
        indent = _INDENT * min(line.depth, _DEEPEST_INDENT)
        return f"\\leftskip={indent + _INDENT:g}em\\rightskip=0pt plus 5em\\noindent\\hskip-{_INDENT:g}em\n{text}"

    def _formula(self, node: Node) -> str:
        node = substitute(_opened(node), self.names)
        text = in_text(replace(self.printer, compact=True).formula(node), self.printer.formula(node))
        # A break inside a product is the last resort, after those at TeX's own places.
        return text.replace("\\allowbreak ", "\\penalty3000 ")


def _opened(node: Node) -> Node:
    """An argument names a vector or an inner product by its text, such as `dot(x, y)`."""
    if isinstance(node, Name) and node.name.endswith((")", "]")):
        with suppress(InputError):
            return parse_formula(node.name)
    return node.rebuilt(_opened)


def _words(text: str) -> str:
    if text in _IN_MATHEMATICS:
        return _IN_MATHEMATICS[text]
    before = " " if text.startswith(" ") else ""
    after = " " if text.endswith(" ") and not text.isspace() else ""
    return before + escaped(text) + after

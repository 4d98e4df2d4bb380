"""What a claim says towards its own proof: facts to prove first, and lemmas to cite. Neither changes its meaning."""

from __future__ import annotations

import re
from typing import NamedTuple

from lemmata.numerics.core.expressions import Expr, FunctionName
from lemmata.numerics.core.statement import Statement, Wording, elaborated
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.formulas.lists import separate_ranges
from lemmata.numerics.formulas.parse import parse_formula, parse_range, split_outside_brackets

_NAME = r"[^\W\d]\w*'*"


class Citation(NamedTuple):
    """A lemma's name, and formulas for some of its variables."""

    name: str
    values: dict[str, str]


def hint_wording(text: str, claim: Wording) -> Wording:
    """A hint as a statement of its own, on the claim's domain and with its own variables."""
    holds, *ranges = [part.strip() for part in split_outside_brackets(text, r"\bfor\b")[::2]]
    own = [part for each in ranges for part in separate_ranges(each)]
    if any(variable.is_random or variable.shape for part in own for variable in parse_range(part)):
        raise InputError("a hint's own variable is a fixed number; for more, state a claim and name it under using")
    if not holds:
        raise InputError("the formula is empty")
    return claim._replace(holds=holds, for_=(*claim.for_, *own))


def hint_statement(text: str, claim: Statement) -> Statement:
    with located(f"have: in '{shorten(text, 60)}'"):
        try:
            return elaborated(hint_wording(text, claim.wording), claim.scope.library, claim.scope.has_problem)
        except InputError as error:
            raise InputError(str(error).removeprefix("holds: ")) from None


def citation(text: str) -> Citation:
    """From 'classic.markov', or 'classic.markov with X = Y^2, t = s^2'."""
    name, *rest = re.split(rf"\s+with\s+(?={_NAME}\s*=(?!=))", text.strip(), maxsplit=1)
    if not name:
        raise InputError("using: a name is empty")
    values: dict[str, str] = {}
    for part in split_outside_brackets(rest[0], "[,;]")[::2] if rest else ():
        found = re.fullmatch(rf"\s*({_NAME})\s*=(?!=)\s*(\S.*)", part, re.DOTALL)
        if not found or found[1] in values:
            raise InputError(
                f"using: after 'with' comes NAME = VALUE, once for each name, not '{shorten(part.strip())}'"
            )
        values[found[1]] = found[2].strip()
    return Citation(name, values)


def cited_values(cited: Citation, claim: Statement) -> dict[str, Expr]:
    """In the names of the claim that cites."""
    found = {}
    for name, text in cited.values.items():
        with located(f"using: {shorten(cited.name, 60)}: the value of {name}"):
            found[name] = FunctionName(text) if claim.read.functions.has(text) else claim.read(parse_formula(text))
    return found

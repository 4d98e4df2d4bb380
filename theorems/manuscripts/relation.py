"""One relation in LaTeX, outside any manuscript, as a Claim."""

import re
from collections.abc import Sequence
from functools import reduce

from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Operation
from lemmata.theorems.claim import Claim
from lemmata.theorems.derivation import Derivation
from lemmata.theorems.manuscripts.comments import Clauses, declare
from lemmata.theorems.manuscripts.cursor import Reading
from lemmata.theorems.manuscripts.displays import Display
from lemmata.theorems.manuscripts.macros import DEFINERS, Macros, Source, expand, read_definition
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.manuscripts.tokens import tokenise


def claim_from_latex(
    latex: str, for_: str | Sequence[str] = (), *, given: str | Sequence[str] = (), let: str | Sequence[str] = ()
) -> Claim:
    r"""The ranges, conditions and definitions are in the claim language or in LaTeX. The claim's note has any remark.

    The relation may have its delimiters, side conditions, and definitions of macros before it.

    >>> claim_from_latex(r"\ln(1+x) \le x", "x > -1").statement
    'log(1 + x) <= x for x > -1'
    """
    macros: Macros = {}
    lists = {"for": for_, "given": given, "let": let}
    entries = [
        (key, text, 1) for key, texts in lists.items() for text in ([texts] if isinstance(texts, str) else texts)
    ]
    if not all(isinstance(text, str) for text in (latex, *[text for _, text, _ in entries])):
        raise InputError("with LaTeX, the relation, ranges, conditions and definitions must all be text")
    with deep_recursion():
        while (match := re.match(r"\s*(\\[a-zA-Z]+)", latex)) and match[1] in DEFINERS:
            source = Source(latex, match.end())
            macros |= read_definition(match[1], source, macros)
            latex = latex[source.position :]
        reading = Reading()
        display = Display(declare(Setting(), Clauses(entries), macros, reading), reading, "")
        chains = display.chains(expand(tokenise(latex), macros))
        claims = Derivation("", "", chains).claims()
        if len({(claim.for_, claim.given) for claim in claims}) > 1:
            raise InputError("the formula makes several claims under different hypotheses; give them one at a time")
        formulas = [formula for chain in chains if (formula := chain.relation)]
        claim = chains[0].claim_of(reduce(lambda a, b: Operation((a, b), "and"), formulas), ())
    claim.note = "; ".join(display.remarks) or None
    return claim

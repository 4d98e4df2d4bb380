"""The kernel's terms about arbitrary functions, vectors and all reals, as formulas."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.mappings import sizes_of
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Index, Loop, Name, Node, Operation, Quantified, Region, number


def is_about_functions(term: Term) -> bool:
    return term.op in (*terms.OPAQUE, "vector", "forall")


class FunctionNotation:
    """`formula` and `relation` write the other terms."""

    def __init__(self, formula: Callable[[Term], Node], relation: Callable[[Term, Signs], Node]) -> None:
        self.formula, self.relation = formula, relation

    def __call__(self, term: Term) -> Node:
        match term.op:
            case "call":
                return Call((self.formula(term.args[0]),), term.data[0])
            case "gradient":
                return Call((Name(term.data[0]), self.formula(term.args[0])), "grad")
            case "differentiable":
                return Call((Name(term.data[0]),), "differentiable")
            case "det" | "inverse":
                return Call((self.formula(term.args[0]),), term.op[:3])
            case "component":
                return Index((self.formula(term.args[0]), self.formula(term.args[1])))
            case "forall":
                return self._forall(term)
        index, body = terms.opened(term)
        if whole := self._matrix(body, index) or self._whole(body, index):
            return whole
        return Loop((number(1), self.formula(term.args[1]), self.formula(body)), index.data[0])

    def inner_product(self, total: Term) -> Node | None:
        """A sum over the entries of a gradient, or of another vector that has no name, with `dot` or `norm`."""
        index, body = terms.opened(total)
        scale, parts = terms.factors(body)
        if scale != 1 or total.args[0] is not ONE or all(part.op != "component" for part in terms.subterms(body)):
            return None
        sides = [self._whole(base, index) for base, _ in parts]
        powers, found = [power for _, power in parts], tuple(filter(None, sides))
        if powers == [2] and found:
            return Operation((Call(found, "norm"), number(2)), "^")
        return Call(found, "dot") if powers == [1, 1] and len(found) == 2 else None

    def _matrix(self, row: Term, index: Term) -> Node | None:
        """The matrix with those rows, if both indices stand only as the subscripts of entries."""
        if row.op != "vector":
            return None
        column, body = terms.opened(row, frozenset([index]))
        entries = [part for part in terms.subterms(body) if "entry" in part.op and part.args == (index, column)]
        whole = terms.substitute(body, {part: terms.variable(part.data[0]) for part in entries})
        return self.formula(whole) if entries and whole.free.isdisjoint((index, column)) else None

    def _whole(self, body: Term, index: Term) -> Node | None:
        """The vector of its values, if the index stands only as the last subscript of entries."""
        names = {}
        for part in terms.subterms(body):
            if part.op == "component" and part.args[1] is index and index not in part.args[0].free:
                names[part] = to_text(self.formula(part.args[0]))
            elif "entry" in part.op and part.args[-1] is index and all(index not in i.free for i in part.args[:-1]):
                name = Name(part.data[0].removeprefix(terms.RANDOM))
                names[part] = to_text(Index((name, *map(self.formula, part.args[:-1]))) if part.args[1:] else name)
        whole = terms.substitute(body, {part: terms.variable(text) for part, text in names.items()})
        return self.formula(whole) if names and index not in whole.free else None

    def _forall(self, term: Term) -> Node:
        x = terms.fresh(term.free, integer=False, preferred="zwuv"[term.height % 4])
        body = terms.body_at(term, x)
        ends = self.formula(terms.LOWEST), self.formula(terms.HIGHEST)
        region = Region((*ends, *map(self.formula, sizes_of(x, body))), False, False)
        return Quantified((region, self.relation(body, sg.POSITIVE)), x.data[0], "all")

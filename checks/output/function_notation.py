"""The kernel's terms about arbitrary functions, vectors and all reals, as formulas."""

from __future__ import annotations

from collections.abc import Callable

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.mappings import sizes_of
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Index, Loop, Name, Node, Quantified, Region, number


def is_about_functions(term: Term) -> bool:
    return term.op in (*terms.OPAQUE, "vector", "forall")


@cached
def has_vectors(term: Term) -> bool:
    return bool(term.height) and (term.op in ("vector", "component") or any(map(has_vectors, term.args)))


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

    def with_norms(self, term: Term) -> Term:
        """With a name such as `dot(x, y)` for each inner product."""
        names = {}
        for total in [part for part in terms.subterms(term) if part.op == "total" and part.args[0] is ONE]:
            index, body = terms.opened(total)
            moving = [pair for pair in terms.factors(body)[1] if index in pair[0].free]
            sides = tuple(filter(None, [self._whole(base, index) for base, _ in moving]))
            if len(sides) == len(moving) and [power for _, power in moving] in ([2], [1, 1]):
                name = terms.variable(to_text(Call(sides, "norm" if len(sides) == 1 else "dot")))
                factor = body / terms.product(moving)
                names[total] = factor * name ** (3 - len(sides))
                names |= {total**terms.HALF: name} if len(sides) == 1 and factor is ONE else {}
        return _put(term, names)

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


def _put(term: Term, names: dict[Term, Term]) -> Term:
    """A root of a sum gets its own name, also as one factor among others."""
    if term in names or not names or term.op not in ("+", "*", "cases"):
        return names.get(term, term)
    if term.op == "*":
        pairs = terms.factors(term)[1]
        return terms.multiplied(names.get(base**power) or _put(base, names) ** power for base, power in pairs)
    return terms.rebuilt(term, [_put(arg, names) for arg in term.args])

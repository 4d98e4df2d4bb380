"""A recurrence with one subscript, as an array of which some equations are known."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import Value, both, select, test
from lemmata.checks.kernel.vectors import Tensor, scalar
from lemmata.numerics.formulas.declarations import Clause, Recurrence
from lemmata.numerics.formulas.scope import Scope
from lemmata.numerics.formulas.tree import Node


class Sequences:
    """A line may use earlier entries only. So some array meets every equation whose right side is defined."""

    def __init__(
        self, scope: Scope, read: Callable[[Node, Mapping[str, Tensor]], Tensor], indices: Iterator[Term]
    ) -> None:
        self.scope, self.read, self.indices = scope, read, indices
        # Truths about the arrays that may be assumed.
        self.equations: list[Term] = []
        self.sizes: list[Term] = []
        self._unfinished: set[str] = set()

    def entry(self, name: str, subscript: Value, inside_line_for: Tensor | None) -> Value:
        """`inside_line_for` is the subscript that is being defined, if this use stands in the definition."""
        recurrence, subscript = self.scope.definitions[name], subscript.real()
        assert isinstance(recurrence, Recurrence)
        fixed = {clause.subscripts[0].offset: clause for clause in recurrence.clauses if not clause.indices}
        first, place = min([1, *fixed]), subscript.finite
        require(terms.is_integral(place), "a subscript is not evidently an integer")
        found = Value(terms.entry(name, [place]), subscript.needs).needing(test(place - first, sg.NONNEGATIVE))
        if inside_line_for is not None:
            return found.needing(test(scalar(inside_line_for).finite - place, sg.POSITIVE))
        general = [clause for clause in recurrence.clauses if clause.indices]
        start = first + len(fixed)
        covered = len(general) == 1 and fixed.keys() == {*range(first, start)}
        require(covered and start - general[0].subscripts[0].offset >= first, f"the lines of {name} leave a gap")
        require(name not in self._unfinished, "no rule covers definitions that recur through each other")
        self._unfinished.add(name)
        try:
            lines = [self._line(clause, terms.number(offset)) for offset, clause in fixed.items()]
            needs, equation = self._line(general[0], index := next(self.indices))
        finally:
            self._unfinished.remove(name)
        # The equations hold however far they are taken, so under a sum they are taken past each size.
        under_sum = any(x.data[0].startswith("%") for x in place.free)
        sizes = [size + 1 for size in self.sizes] if under_sum else [place]
        self.equations += [own for _, own in lines]
        self.equations += [terms.binder("all", index, terms.number(start), size, equation) for size in sizes]
        later = [terms.binder("all", index, terms.number(start), place, need) for need in needs]
        return found.needing(*[need for own, _ in lines for need in own], *later)

    def _line(self, clause: Clause, place: Term) -> tuple[tuple[Term, ...], Term]:
        """What the right side needs at a subscript, and the equation that then holds."""
        names = {index: Value(place - clause.subscripts[0].offset) for index in clause.indices}
        value = scalar(self.read(clause.body, {**names, f"#line of {clause.name}": Value(place)})).real()
        equal = test(terms.entry(clause.name, [place]) - value.finite, sg.NULL)
        return value.needs, select(both(*value.needs), equal, ONE)

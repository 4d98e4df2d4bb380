"""Terms on a finite probability space, which shows that a claim's hypotheses can be met."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import product
from math import prod
from typing import Any

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.numerics.effort import METER

# For each outcome, its probability and the values of random variables and entries. Those left out are 0.
Law = Sequence[tuple[Term, Mapping[Term, Term]]]


class FiniteSpace:
    """`fixed` gives the variables that are not random their values."""

    def __init__(self, law: Law, fixed: Callable[[Term], Term]) -> None:
        require(all(p.op == "number" and p.data[0] > 0 for p, _ in law), "a probability must be a positive rational")
        require(terms.added(p for p, _ in law) is ONE, "the probabilities do not sum to 1")
        require(all(name.is_random for _, point in law for name in point), "a law gives values to random variables")
        self.weights: list[fmpq] = [p.data[0] for p, _ in law]
        self.points, self.fixed = [point for _, point in law], fixed
        self._at = cache(self._read)
        self._values = cache(self._observed)

    def value(self, term: Term, outcome: int) -> Term:
        return self._at(self.fixed(term), outcome)

    def _read(self, term: Term, outcome: int) -> Term:
        METER.spend(10)
        if not (term.is_random or term.uses_law):
            return term
        if term.op in terms.OVER_OUTCOMES:
            return self._over_outcomes(term, outcome)
        if term.op == "forall":
            x, body = terms.opened(term)
            own = terms.variable(f"%bound {term.height}")
            require(self.fixed(own) is own and own not in term.free, "a name is reserved")
            body = self._at(terms.substitute(body, {x: own}), outcome)
            return terms.binder(term.op, own, term.args[0], term.args[1], body)
        if term.op in terms.BINDERS:
            require(term.op not in terms.OVER_INDICES, "a law needs the length of each array")
        args = [self._at(arg, outcome) for arg in term.args]
        if term.op in terms.LEAVES and term.data[0].startswith(terms.RANDOM):
            require(all(arg.op == "number" for arg in args), "a law needs each subscript as a number")
            return self.points[outcome].get(terms.rebuilt(term, args), ZERO)
        return self.fixed(terms.rebuilt(term, args))

    def _over_outcomes(self, term: Term, outcome: int) -> Term:
        every = range(len(self.weights))
        if term.op == "surely":
            return values.both(*[values.test(self._at(term.args[0], k), sg.POSITIVE) for k in every])
        if term.op in ("integrable", "finite"):
            return ONE
        if term.op in ("independent", "iid"):
            return ONE if all(self._are_independent(term, k) for k in every) else ZERO
        alike = self._alike(term.args[0], outcome)
        mass = sum(self.weights[k] for k in alike)
        if term.op == "chance":
            return terms.number(mass)
        return terms.combination((self._at(term.args[1], k), self.weights[k] / mass) for k in alike)

    def _alike(self, known: Term, outcome: int) -> list[int]:
        return [k for k in range(len(self.weights)) if self._values(known, k) == self._values(known, outcome)]

    def _observed(self, known: Term, outcome: int) -> frozenset[tuple[tuple[int, ...], int, Term]]:
        """The values that are not 0, by the part of the bar and the place in it."""
        found = set()
        for place, part in enumerate(known.args):
            require(all(end.op == "number" for end in part.args), "a law needs the ends of a run as numbers")
            for leaf, value in self.points[outcome].items():
                if (leaf.data[0], leaf.op, len(leaf.args)) == part.data and value is not ZERO:
                    require(value.op == "number", "a law needs rational values for what is observed")
                    subscripts = [int(subscript.data[0]) for subscript in leaf.args]
                    if not part.args or part.args[0].data[0] <= subscripts[0] <= part.args[1].data[0]:
                        offset = [subscripts[0] - int(part.args[0].data[0])] if part.args else []
                        found.add(((*offset, *subscripts[1:]), place, value))
        return frozenset(found)

    def _are_independent(self, truth: Term, outcome: int) -> bool:
        known, *groups = truth.args
        groups = _rows(groups[0]) if len(groups) == 1 else groups
        alike = self._alike(known, outcome)
        mass = sum(self.weights[k] for k in alike)

        def law_of(own: Sequence[Term]) -> dict[Any, Any]:
            found: Counter[Any] = Counter()
            for k in alike:
                found[tuple(self._values(group, k) for group in own)] += self.weights[k] / mass
            return dict(found)

        joint, marginals = law_of(groups), [law_of([group]) for group in groups]
        if prod(map(len, marginals)) != len(joint) or (truth.op == "iid" and any(m != marginals[0] for m in marginals)):
            return False
        return all(
            joint[sum(keys, ())] == prod(m[key] for m, key in zip(marginals, keys)) for keys in product(*marginals)
        )


def _rows(group: Term) -> list[Term]:
    if not group.args:
        return []
    (run,) = group.args
    require(run.args and all(end.op == "number" for end in run.args), "a law needs the ends of a run as numbers")
    low, high = [int(end.data[0]) for end in run.args]
    require(high - low < terms.LONGEST_UNROLLED, "a law is too large")
    rows = [terms.over_outcomes("observed", [terms.number(i)] * 2, run.data) for i in range(low, high + 1)]
    return [terms.over_outcomes("bar", [row]) for row in rows]

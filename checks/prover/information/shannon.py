"""A form in entropies as a sum of multiples of Shannon's inequalities and of what the context offers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, combinations, islice
from typing import NamedTuple

from flint import fmpq

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.rules.chances import entropy_bar, has_finite_range
from lemmata.checks.kernel.rules.independence import is_member, separates
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.information import coding, lemmas, premises
from lemmata.checks.prover.information.cells import Cells, leaf_of, singles, subsets
from lemmata.checks.prover.information.forms import entropies_in, entropy_part, flat
from lemmata.checks.prover.information.lemmas import Lemma
from lemmata.checks.prover.information.programme import Programme, Vector
from lemmata.checks.prover.means.parts import independences
from lemmata.checks.prover.plans import Plan

# Up to the first number of cells, an inequality may be about any sets of them, which makes proofs short. Up to the
# second, only the elemental ones are offered.
_FEW_CELLS, _MOST_CELLS = 6, 9
_MOST_ALTERNATIVES = 12
# The coordinate that counts the strict inequalities in a sum.
_STRICT = "strict"
Multiples = list[tuple[Lemma, fmpq]]


class _Column(NamedTuple):
    """A key is a mask, for the entropy of those cells, or any other summand. Only what is used is built as a lemma."""

    vector: Vector
    signs: Signs
    lemma: Callable[[], Lemma]


class Shannon:
    """For forms in the entropies that a term holds. `more` are further facts that may be used."""

    def __init__(self, where: Context, term: Term, more: Sequence[Lemma] = ()) -> None:
        self.where = where
        offered = [*premises.stated(where), *premises.functions(where), *premises.errors(where, term), *more]
        wholes = [term, *[lemma.term for lemma in offered]]
        bars = [own for whole in wholes for part in terms.subterms(whole) if (own := entropy_bar(part))]
        self.cells = Cells(where, _with_independent(where, bars))
        require(len(self.cells.parts) <= _MOST_CELLS, "too many random variables")
        require(has_finite_range(where, self.cells.bar(self.cells.everything)), "a range is not evidently finite")
        leaves = [leaf for part in self.cells.parts if (leaf := leaf_of(part))]
        offered += [coding.by_range(leaf, *ends) for leaf in leaves for ends in coding.ranges_of(where, leaf)]
        offered += [*premises.masses(where, term, leaves), *self._alike()]
        columns = [_Column(self._vector(own.term), own.signs, partial(Lemma, *own)) for own in offered]
        columns += [*self._independent(), *self._inequalities()]
        self._columns = [
            (column, side) for column in columns for side in ((1, -1) if column.signs == sg.NULL else (1,))
        ]
        self._vectors = [_times(column.vector, side) for column, side in self._columns]
        # Those that are about more than entropies.
        self._bounds = frozenset(k for k, vector in enumerate(self._vectors) if _of_entropies(vector) != vector)

    def exactly(self, term: Term, signs: Signs) -> Multiples | None:
        """Multiples that leave a sum of parts which are evidently not negative, or for an equation nothing."""
        target, vectors, costs = self._vector(term), list[Vector](), dict[int, float]()
        for place, ((column, _), vector) in enumerate(zip(self._columns, self._vectors)):
            vectors.append({**vector, _STRICT: 1} if column.signs == signs == sg.POSITIVE else vector)
            if signs != sg.NULL or column.signs == sg.NULL:
                costs[place] = _cost(vector)
        others = [key for vector in (target, *vectors) for key in vector if isinstance(key, Term)]
        vectors += self._slacks(list(dict.fromkeys([ONE, *others])), signs)
        costs |= dict.fromkeys(range(len(self._columns), len(vectors)), 1e-3)
        programme = Programme(vectors)
        for margin in (1, fmpq(1, 1000)) if signs == sg.POSITIVE else (0,):
            if (found := programme.cheapest({**target, _STRICT: margin}, costs)) is not None:
                return self._multiples(found)
        return None

    def roughly(self, term: Term) -> Iterator[Multiples]:
        """A few ways to cancel its entropies, whatever else that leaves. No two use the same bounds."""
        target, seen = self._vector(term), set[frozenset[int]]()
        costs = {place: _cost(vector) + self._loss(vector, target) for place, vector in enumerate(self._vectors)}
        target = _of_entropies(target)
        for found in chain(self._doing_without(target, costs), self._starting_with(target, costs)):
            if (bounds := self._bounds.intersection(found)) not in seen:
                seen.add(bounds)
                yield self._multiples(found)

    def _doing_without(self, target: Vector, costs: dict[int, float]) -> Iterator[dict[int, fmpq]]:
        """The cheapest way, and then the ways without a bound that an earlier one used."""
        pending = [frozenset[int]()]
        for banned in islice(pending, _MOST_ALTERNATIVES):
            allowed = {place: cost for place, cost in costs.items() if place not in banned}
            if (found := self._cancelling.cheapest(target, allowed)) is not None:
                pending += [banned | {place} for place in sorted(self._bounds.intersection(found))]
                yield found

    def _starting_with(self, target: Vector, costs: dict[int, float]) -> Iterator[dict[int, fmpq]]:
        """A bound may gain something, as H(X) ≥ c does over H(X) ≥ 0, which no positive cost can say."""
        for place in sorted(self._bounds):
            vector = _of_entropies(self._vectors[place])
            ratios = [fmpq(target.get(key, 0)) / value for key, value in vector.items()]
            times = max([ratio for ratio in ratios if ratio > 0], default=fmpq(1))
            rest = {key: target.get(key, 0) - vector.get(key, 0) * times for key in (*target, *vector)}
            others = {other: cost for other, cost in costs.items() if other not in self._bounds}
            if (found := self._cancelling.cheapest(rest, others)) is not None:
                yield {place: times, **found}

    @cached_property
    def _cancelling(self) -> Programme:
        return Programme([_of_entropies(vector) for vector in self._vectors])

    def _multiples(self, found: dict[int, fmpq]) -> Multiples:
        used = [(*self._columns[place], times) for place, times in found.items() if place < len(self._columns)]
        return [(column.lemma(), times * side) for column, side, times in used]

    def _loss(self, vector: Vector, target: Vector) -> float:
        """A guess at what a bound gives away. One that shares a part with the target is likely to be the one meant."""
        others = [(key, fmpq(value)) for key, value in vector.items() if isinstance(key, Term)]
        rest = terms.combination(others)
        if terms.is_constant(rest):
            return 10 * max(float(self.where.box[rest].high), 0) if others else 0
        wanted = {part for key in target if isinstance(key, Term) for part in terms.subterms(key)}
        return 10 if any(part in wanted for part in terms.subterms(rest) if part.op in ("mean", "real")) else 40

    def add_up(self, goal: Goal, multiples: Multiples, plan: Plan) -> None:
        """What the multiples leave is left to the search."""
        multiples, rest = self.remainder(goal.term, multiples)
        parts = [lemma.term * times for lemma, times in multiples]
        signs = [lemma.signs for lemma, _ in multiples]
        last = sg.NONNEGATIVE if sg.POSITIVE in signs and goal.signs == sg.POSITIVE else goal.signs
        if parts == [goal.term] and signs == [goal.signs]:
            goals = [goal]
        else:
            *goals, _ = plan.apply(goal, "addition", parts=[*parts, rest], signs=[*signs, last])
        for own, (lemma, times) in zip(goals, multiples):
            if times != 1:
                factors = [terms.number(times), lemma.term]
                _, own = plan.apply(own, "product", factors=factors, signs=[sg.sign_of(times), lemma.signs])
            if lemma.derive and not own.is_evident:
                lemma.derive(plan, own)

    def remainder(self, term: Term, multiples: Multiples) -> tuple[Multiples, Term]:
        """What they leave, with more of them that equate the entropies of bars which differ only in spelling."""
        rest = flat(self.where, term) - terms.combination(
            (flat(self.where, own.term), times) for own, times in multiples
        )
        respelt = []
        for known, weight in entropies_in(rest):
            if (usual := self.cells.bar(self.cells.mask(known))) is not known:
                respelt.append((lemmas.respelt(known, usual), weight))
        return [*multiples, *respelt], rest - entropy_part(rest)

    def _vector(self, term: Term) -> Vector:
        constant, parts = terms.summands(flat(self.where, term))
        found: dict[Hashable, fmpq] = {ONE: constant}
        for part, weight in parts:
            key = self.cells.mask(known) if (known := entropy_bar(part)) else part
            found[key] = found.get(key, fmpq(0)) + weight
        return {key: value for key, value in found.items() if value and key}

    def _slacks(self, parts: list[Term], wanted: Signs) -> list[dict[Hashable, fmpq | int]]:
        found: list[dict[Hashable, fmpq | int]] = [{_STRICT: -1}]
        for part in parts if wanted != sg.NULL else ():
            for side in (1, -1):
                if sg.within(signs := self.where.signs(part * side), sg.NONNEGATIVE):
                    found.append({part: side, _STRICT: int(signs == wanted == sg.POSITIVE)})
        return found

    def _inequalities(self) -> Iterator[_Column]:
        everything, bar = self.cells.everything, self.cells.bar
        is_small = len(self.cells.parts) <= _FEW_CELLS

        def not_negative(seen: int, known: int) -> Lemma:
            return lemmas.not_negative(bar(seen), bar(known))

        def informative(first: int, second: int, known: int) -> Lemma:
            return lemmas.informative(bar(first), bar(second), bar(known))

        for known in subsets(everything):
            free = everything & ~known
            groups = sorted(subsets(free))[1:] if is_small else singles(free)
            for seen in groups:
                yield _Column(_signed([seen | known], [known]), sg.NONNEGATIVE, partial(not_negative, seen, known))
            for first, second in combinations(groups, 2):
                if not first & second:
                    vector = _information(first, second, known)
                    yield _Column(vector, sg.NONNEGATIVE, partial(informative, first, second, known))

    def _independent(self) -> Iterator[_Column]:
        where, mask, bar = self.where, self.cells.mask, self.cells.bar
        for hypothesis in independences(where):
            common, *groups = hypothesis.args
            if not outcomes.includes(where, bar(mask(common)), common):
                continue
            members = [mask(group) for group in groups] if len(groups) > 1 else singles(mask(groups[0]))
            for place, near in enumerate(members):
                others = [*members[:place], *members[place + 1 :]]
                sizes = range(1, len(members)) if len(members) <= _FEW_CELLS else [len(others)]
                for far in {_union(chosen): None for size in sizes for chosen in combinations(others, size)}:
                    if near and far and separates(where, hypothesis, bar(near), bar(far)):
                        lemma = partial(lemmas.independent, hypothesis, bar(near), bar(far))
                        yield _Column(_information(near, far, mask(common)), sg.NULL, lemma)

    def _alike(self) -> Iterator[Lemma]:
        everything = self.cells.bar(self.cells.everything)
        for hypothesis in independences(self.where):
            common, *groups = hypothesis.args
            if hypothesis.op == "iid" and outcomes.includes(self.where, everything, common):
                bars = map(self.cells.bar, singles(self.cells.everything))
                for first, second in combinations([own for own in bars if is_member(self.where, own, groups)], 2):
                    yield lemmas.alike(hypothesis, first, second)


def _with_independent(where: Context, bars: list[Term]) -> list[Term]:
    """With the other variables of each hypothesis of independence that speaks of some of these, directly or not."""
    names = {part.data for own in bars for part in own.args}
    for hypothesis in independences(where):
        if any(part.data in names for own in hypothesis.args for part in own.args):
            # Of an array whose rows are independent, only the rows that are spoken of matter.
            needed = hypothesis.args if len(hypothesis.args) > 2 else hypothesis.args[:1]
            new = [outcomes.bar([part]) for own in needed for part in own.args]
            if new := [own for own in new if own not in bars and has_finite_range(where, own)]:
                return _with_independent(where, [*bars, *new])
    return bars


def _union(masks: Sequence[int]) -> int:
    return sum({cell for mask in masks for cell in singles(mask)})


def _signed(plus: Sequence[int], minus: Sequence[int]) -> Vector:
    found = Counter(plus)
    found.subtract(minus)
    return {mask: value for mask, value in found.items() if mask and value}


def _information(first: int, second: int, known: int) -> Vector:
    return _signed([first | known, second | known], [first | second | known, known])


def _times(vector: Vector, side: int) -> dict[Hashable, fmpq | int]:
    return {key: value * side for key, value in vector.items()}


def _of_entropies(vector: Vector) -> Vector:
    return {key: value for key, value in vector.items() if isinstance(key, int)}


def _cost(vector: Vector) -> float:
    """Few facts, and among those the short ones."""
    return 1 + 0.01 * len(vector)

"""The quantities of a learning problem as the kernel's values. It follows evaluation/learning.py, or asks for more."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from lemmata.checks.kernel import outcomes, terms, values, vectors
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.learning import averages, problem
from lemmata.checks.kernel.learning.axes import HYPOTHESIS, SAMPLE, axes
from lemmata.checks.kernel.learning.draws import Draws
from lemmata.checks.kernel.learning.problem import DENSITY, DRAW, DRAWN, INPUTS, LABELS, SIZE, N, X, Y
from lemmata.checks.kernel.learning.tidying import by_density, parts_of, tidied, tidied_value
from lemmata.checks.kernel.reading import Frame, Reader
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import Value
from lemmata.checks.kernel.vectors import Tensor, Vector, entrywise, scalar
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr

# The length of an array over the sequences.
_SEQUENCES = terms.variable("%sequences", integer=True)
# Nothing can be proved of it.
_UNREAD = Value(ZERO, (ZERO,))


class ProblemReader(Reader):
    """An array over the hypotheses or the sequences is read only at the present one, so its sum becomes a mean.

    Unless it `looks_at_sample`, nothing is random.
    """

    def __init__(self, variables: Mapping[str, Tensor], looks_at_sample: bool) -> None:
        super().__init__(variables, extended=True)
        self.looks_at_sample, self.drawn = looks_at_sample, DRAWN if looks_at_sample else problem.ANY_DRAWN
        facts = [*problem.definition(), *problem.about_the_hypothesis(self.drawn)]
        self.draws = Draws([*facts, terms.FINITE, *problem.about_the_learner()] if looks_at_sample else facts)
        # What the hypotheses ask of the pair (S, h).
        self.selected = Value(ONE)

    def condition(self, expr: Expr) -> Value:
        """That it holds, if the learner may draw the present pair and the hypotheses select it."""
        claimed = values.chosen(self.selected, self.at_a_pair(expr), Value(ONE))
        holds, *needs = map(self._if_possible, (claimed.holds, *claimed.needs))
        return Value(holds).needing(*needs)

    def _if_possible(self, truth: Term) -> Term:
        """Asked at every pair if the learner has no part in it, or the hypothesis has none: that is no more."""
        is_of_sample = outcomes.is_fixed_by(self.draws.about(truth), truth, self.draws.sample_alone)
        is_guarded = DENSITY in truth.free and not is_of_sample
        guarded = values.select(problem.IS_POSSIBLE, truth, ONE) if is_guarded else truth
        return (by_density if is_guarded else tidied)(self.draws.about(guarded), guarded)

    def at_a_pair(self, expr: Expr) -> Value:
        return super().condition(expr)

    def _read(self, expr: Expr, frame: Frame) -> Tensor:
        found = self._untidy(expr, frame)
        return self._tidied(found) if isinstance(found, Value) and expr.parts else found

    def _tidied(self, x: Value) -> Value:
        return tidied_value(self.draws.about(*parts_of(x)), x)

    def _untidy(self, expr: Expr, frame: Frame) -> Tensor:
        match expr:
            case ex.Quantity((), name):
                return self._constant(name)
            case ex.Quantity((argument,), name):
                return self._function(name, argument, self._over_outcomes_of(argument, frame))
            case ex.Use((table,), in_library=True) if expr.definition.name == "test_mean" and self.looks_at_sample:
                return self._test_mean(self._over_outcomes_of(table, frame))
            case ex.Fold((ex.Apply((ex.Quantity((), "counts"), table), "*"),), "sum"):
                return self._train_total(self._over_outcomes_of(table, frame))
            case ex.Fold((array,), name) if not array.uses.isdisjoint(("posterior", "by_hypothesis", "by_sample")):
                return self._folded(name, array, frame) or super()._read(expr, frame)
            case ex.Length((array,)):
                require(_SEQUENCES not in vectors.shape(self._value(array, frame)), "the sequences have no length")
            case ex.Quantity(_, "_augustin"):
                raise Rejected("no rule covers Augustin's information")
            case ex.Recur():
                raise Rejected("no rule covers an indexed definition in a learning problem")
        return super()._read(expr, frame)

    def _use(self, use: ex.Use, frame: Frame) -> Tensor:
        """As in the interpreter, the library does not ask whether what it declares to be a law is one."""
        result = self._value(use.body, frame)
        for need in reversed(use.requirements):
            if not (use.in_library and isinstance(need, ex.IsDistribution) and need.args[0].sort.is_law):
                result = vectors.needing(result, vectors.of_all_entries("all", self._value(need, frame), self.indices))
        return result

    def _over_outcomes_of(self, expr: Expr, frame: Frame) -> Tensor:
        require(self.looks_at_sample, "the claim itself does not look at the sample")
        require(not frame.binds_random(expr), "no rule covers a mean whose subscript is random")
        # There is one name for the cell, which the inner table would take over.
        is_in_a_table = any(value.free & {X, Y} for value in frame.values_in(expr))
        require(not is_in_a_table, "no rule covers a mean that depends on the cell of a table around it")
        return self._value(expr, frame)

    def _constant(self, name: str) -> Tensor:
        match name:
            case "drawn":
                return Value(self.drawn)
            case "joint":
                return _table(problem.joint)
            case "hypotheses":
                return Vector(SIZE, lambda j: _table(partial(problem.hypotheses, j)))
            case "posterior":
                require(self.looks_at_sample, "the claim itself does not look at the sample")
                return _only_at(DRAWN, SIZE, Value(DENSITY / SIZE))
            case "counts":
                raise Rejected("no rule covers counts, except as in sum(counts*table)")
        return Value(problem.SIZES[name])

    def _function(self, name: str, argument: Expr, x: Tensor) -> Tensor:
        match name:
            case "by_hypothesis":
                return _only_at(DRAWN, SIZE, x)
            case "by_sample":
                return _only_at(problem.SAMPLE, _SEQUENCES, scalar(x))
            case "train_mean":
                return values.times(self._train_total(x), Value(ONE / N))
            case "train_product":
                return self._train_product(x)
        average = partial(averages.over_pairs if name == "mean" else averages.given_hypothesis, self.draws)
        if isinstance(x, Value):
            return average(x)

        def at(j: Term) -> Tensor:
            if j is DRAWN and name == "mean" and not axes(argument) & HYPOTHESIS:
                return _each(lambda entry: averages.mean_of(self.draws, entry, problem.GIVEN_DRAWN), x.at(j))
            return _each(average, x).at(j)  # type: ignore[union-attr]

        return Vector(x.size, at)

    def _folded(self, name: str, expr: Expr, frame: Frame) -> Value | None:
        """Over the hypotheses or the sequences, if the array as a whole does not depend on the present one."""
        array = self._over_outcomes_of(expr, frame)
        if not isinstance(array, Vector):
            return None
        if _SEQUENCES in vectors.shape(array):
            is_covered = vectors.shape(array) == (_SEQUENCES,) and name == "sum" and not axes(expr) & SAMPLE
            require(is_covered, "no rule covers that use of an array over the sequences")
            entry, chance = scalar(array.at(problem.SAMPLE)), self._train_product(_table(problem.joint)).finite
            return averages.mean_of(self.draws, entry._replace(finite=entry.finite / chance), problem.GIVEN_DRAWN)
        if vectors.shape(array) != (SIZE,) or axes(expr) & HYPOTHESIS or name not in ("sum", "max"):
            return None
        entry = scalar(array.at(DRAWN))
        if name == "sum":
            return averages.mean_of(self.draws, entry._replace(finite=entry.finite * SIZE), problem.GIVEN_SAMPLE)
        entry = self._tidied(entry.real())
        require(not entry.needs, "a maximum over the hypotheses is not evidently finite")
        return Value(self.draws.greatest(entry.finite))

    def _in_a_cell(self, table: Tensor) -> Value:
        """The entry at (X, Y), for a table that is defined in every cell, and finite wherever a draw can fall."""
        require(vectors.shape(table) == (INPUTS, LABELS), "a table has a row for each input, a column for each label")
        entry = scalar(vectors.subscripted_freely(vectors.subscripted_freely(table, X), Y))
        needs = [tidied(self.draws.at_a_cell(need), need) for need in entry.needs]
        entry = tidied_value(self.draws.at_a_draw(entry.finite, entry.infinite), entry._replace(needs=()))
        needs.append(values.negation(entry.infinite))
        everywhere = [
            need if need.free.isdisjoint((X, Y)) else problem.in_every_cell(need, sg.POSITIVE) for need in needs
        ]
        return Value(entry.finite).needing(*everywhere)

    def _test_mean(self, table: Tensor) -> Value:
        """The first draw serves as a new one, since the table does not depend on the sample."""
        require(isinstance(table, Vector), "no rule covers test_mean of a number")
        cell, known = self._in_a_cell(table), problem.GIVEN_DRAWN
        is_fixed = outcomes.is_fixed_by(self.draws.about(cell.finite), cell.finite, known)
        require(is_fixed, "no rule covers test_mean of a table that depends on the sample")
        first = self.draws.read_at(cell.finite, ONE)
        return Value(outcomes.mean(first, known if cell.finite.is_random else outcomes.NOTHING), cell.needs)

    def _train_total(self, table: Tensor) -> Value:
        cell = self._in_a_cell(table)
        return Value(_over_draws(self.draws.read_at(cell.finite, DRAW)), cell.needs)

    def _train_product(self, table: Tensor) -> Value:
        cell = self._in_a_cell(table)
        where = self.draws.at_a_draw(cell.finite)
        require(where.shows(cell.finite, sg.POSITIVE), "no rule covers train_product of a table that may be 0 or less")
        logarithm = self.draws.read_at(tidied(where, terms.log(cell.finite)), DRAW)
        return Value(terms.exp(_over_draws(logarithm)), cell.needs)


def _over_draws(body: Term) -> Term:
    """Its sum, taken apart so that equal parts of two such sums cancel."""
    constant, parts = terms.summands(body)
    totals = [
        (problem.over("total", DRAW, N, part) if DRAW in part.free else part * N, weight) for part, weight in parts
    ]
    return terms.combination(totals) + N * constant


def _table(entry: Callable[[Term, Term], Term]) -> Vector:
    return Vector(INPUTS, lambda x: Vector(LABELS, lambda y: Value(entry(x, y))))


def _only_at(place: Term, size: Term, x: Tensor) -> Vector:
    return Vector(size, lambda i: x if i is place else entrywise(lambda _: _UNREAD, x))


def _each(average: Callable[[Value], Value], x: Tensor) -> Tensor:
    """A random subscript must not get inside a mean."""
    if isinstance(x, Value):
        return average(x)
    return Vector(x.size, lambda i: entrywise(lambda _: _UNREAD, x.at(i)) if i.is_random else _each(average, x.at(i)))

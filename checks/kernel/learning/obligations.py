"""The goals that a claim over all learning problems comes down to."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from lemmata.checks.kernel import laws, outcomes, terms, values
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, context, goal
from lemmata.checks.kernel.learning import problem
from lemmata.checks.kernel.learning.axes import axes
from lemmata.checks.kernel.learning.reading import ProblemReader
from lemmata.checks.kernel.learning.spaces import law_of
from lemmata.checks.kernel.learning.tidying import parts_of
from lemmata.checks.kernel.obligations import Obligations, at_point
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ZERO, Term
from lemmata.checks.kernel.values import Value
from lemmata.checks.kernel.vectors import Tensor, scalar, shape
from lemmata.numerics.core.builtins import PROBLEM_CONSTANTS, RANDOM
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.statement import Statement
from lemmata.numerics.formulas.declarations import Simplex, Variable


def obligations_of(statement: Statement, any_size: bool = False, all_finite: bool = False) -> Obligations:
    if statement.scope.has_problem:
        return ProblemObligations(statement, any_size)
    return Obligations(statement, any_size, all_finite)


class ProblemObligations(Obligations):
    """A goal has those facts about the problem that speak only of what it does."""

    _read: ProblemReader

    def __init__(self, statement: Statement, any_size: bool = False, like: ProblemReader | None = None) -> None:
        require(not statement.random_variables, "no rule covers random variables beside a learning problem")
        hides = not statement.scope.variables.keys().isdisjoint(PROBLEM_CONSTANTS)
        require(not hides, "no rule covers a variable that hides a quantity of the problem")
        # Every goal has the facts about these terms: the declared numbers, and the hypotheses.
        self._always: list[Term] = []
        self._is_selecting, self._like = False, like
        super().__init__(statement, any_size)

    def beside(self, statement: Statement) -> ProblemObligations:
        return ProblemObligations(statement, self.any_size, self._read)

    @property
    def stand_ins(self) -> dict[Term, Term]:
        """The random variables that the reading brought in, each with the term that it reads or maximises."""
        draws = self._read.draws
        columns = {terms.entry(name, [problem.DRAW]): part for part, name in draws.columns.items()}
        return columns | {top: term for term, top in draws.maxima.items()}

    def value(self, expr: Expr) -> Tensor:
        return self._read(expr)

    def _reader(self) -> ProblemReader:
        if self._like:
            reader = ProblemReader(self.variables, self._like.looks_at_sample)
            reader.draws = self._like.draws.copy()
            return reader
        uses = frozenset().union(*[expr.uses for expr in (*self.statement.hypotheses, *self.statement.steps)])
        return ProblemReader(self.variables, looks_at_sample=not uses.isdisjoint(RANDOM - {"drawn"}))

    def inhabited(self, point: Mapping[Term, Term], law: laws.Law = ()) -> list[Goal]:
        """The point holds a problem, whose learner draws uniformly. The law follows from those."""
        require(not law, "a learning problem has its own law")
        found = super().inhabited(point, self.law_at(point))
        space = laws.FiniteSpace(self.law_at(point), partial(at_point, {**point, **self.fixed_sizes}))
        return [*found, *[goal(context(), space.value(truth, 0), sg.POSITIVE) for truth in self.about_the_problem]]

    def law_at(self, point: Mapping[Term, Term]) -> laws.Law:
        fixed = partial(at_point, {**point, **self.fixed_sizes})
        return law_of(self._read.draws, fixed) if self._read.looks_at_sample else [(terms.ONE, {})]

    @property
    def about_the_problem(self) -> list[Term]:
        """What a point must meet besides `hypotheses`: it holds a problem, in which some pair is selected."""
        selects = values.test(outcomes.mean(self._read.selected.holds), sg.POSITIVE)
        return [*problem.definition(), problem.in_range(problem.ANY_DRAWN, problem.SIZE), selects]

    def _declare(self, variable: Variable[Expr]) -> None:
        require(not any(map(axes, variable.formulas)), "no rule covers a range that depends on the sample")
        super()._declare(variable)
        x, draws = self.variables[variable.name], self._read.draws
        if isinstance(x, Value):
            self._always.append(x.finite)
        elif isinstance(variable.domain, Simplex) and shape(x) == (problem.SIZE,) and self._read.looks_at_sample:
            mass = scalar(x.at(problem.DRAWN)).finite
            signs = sg.POSITIVE if variable.domain.positive else sg.NONNEGATIVE
            draws.facts += [values.test(mass, signs), *problem.has_unit_mean(mass, problem.SIZE)]
            draws.masses.append(mass)

    def _suppose(self, hypothesis: Expr) -> None:
        """One that depends on the pair selects pairs. Those after it need be defined only at these."""
        read = self._read
        self._is_selecting |= read.looks_at_sample and bool(axes(hypothesis))
        if self._is_selecting:
            read.selected = values.chosen(read.selected, read.at_a_pair(hypothesis), Value(ZERO))
        else:
            condition = read.condition(hypothesis)
            self._always += parts_of(condition)
            self._assume(condition)

    def _assume(self, condition: Value) -> None:
        earlier = self.domain
        super()._assume(condition)
        # What the goals for this hypothesis could do without, later ones may need.
        self.domain = self._read.draws.domain = context([*earlier.facts.items(), *self.domain.facts.items()])

    def _domain_for(self, value: Value) -> Context:
        parts = [*self._always, *parts_of(value), *self._read.everywhere]
        if any(problem.DENSITY in part.free for part in parts):
            parts += [problem.SAMPLE, problem.DRAWN, problem.SIZE]
        return self._read.draws.about(*parts)

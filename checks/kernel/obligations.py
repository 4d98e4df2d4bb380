"""The goals that a statement comes down to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values, vectors
from lemmata.checks.kernel.context import Context, Goal, context, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.reading import Reader
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.kernel.values import Value
from lemmata.checks.kernel.vectors import Tensor, Vector, entrywise, scalar
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.statement import Statement
from lemmata.numerics.formulas.declarations import SHARED_SIZE, Interval, Variable


class Obligations:
    """`domain` holds at the points of a statement's domain, once `well_posed` is shown: that its parts are defined.

    With `any_size`, a fixed size is a variable that may also be larger, so the goals say more than the claim does.
    """

    def __init__(self, statement: Statement, any_size: bool = False) -> None:
        require(not statement.scope.has_problem, "no rule covers learning problems")
        require(statement.steps and all(step.sort.is_condition for step in statement.steps), "it claims nothing")
        self.statement, self.any_size, self.domain = statement, any_size, context()
        self.fixed_sizes: dict[Term, Term] = {}
        self.well_posed: list[Goal] = []
        self.hypotheses: list[Term] = []
        # For each hypothesis, what was known of the recurrences when it was read.
        self._equations: list[list[Term]] = []
        self.variables: dict[str, Tensor] = {}
        self._read = Reader(self.variables, statement.extended)
        for variable in statement.declared:
            self._declare(variable)
        for hypothesis in statement.hypotheses:
            self._assume(self._read.condition(hypothesis))

    def goals(self, step: Expr) -> list[Goal]:
        """For one link of a chain, or one part of an `and`: that it is defined, and last the relation itself."""
        value = self._read.condition(step)
        needed, where = self._needs(value)
        return [*self.well_posed, *needed, goal(where, value.holds, sg.POSITIVE)]

    def all_goals(self) -> list[Goal]:
        return [each for step in self.statement.steps for each in self.goals(step)]

    def inhabited(self, point: Mapping[Term, Term]) -> list[Goal]:
        """Goals which show that a point is in the domain. It gives constants to variables and to entries."""
        found: list[Goal] = []
        for name, value in point.items():
            require(name.op in ("real", "integer", "entry", "integer entry"), "a point gives values to variables")
            require(all(subscript.op == "number" for subscript in name.args), "a subscript must be a number")
            require(terms.is_constant(value) and terms.is_integral(value) >= terms.is_integral(name), "a bad value")
            found += defined(context(), value)
        # The entries of a recurrence are not free to choose.
        fixed = {name for name in point if name.args and name.data[0] in self.statement.scope.definitions}
        point = {name: value for name, value in point.items() if name not in fixed} | self.fixed_sizes
        for truth, equations in zip(self.hypotheses, self._equations):
            where = context((_at(point, equation), sg.POSITIVE) for equation in equations)
            found.append(goal(where, _at(point, truth), sg.POSITIVE))
        return found

    def _needs(self, value: Value) -> tuple[list[Goal], Context]:
        # Equations have a solution only if their arrays have lengths, and may be assumed only where they are defined.
        found, where = _in_turn(self.domain, self._read.everywhere)
        for equation in self._read.sequences.equations:
            found += defined(where, equation)
            where = where.assume(equation, sg.POSITIVE)
        own, where = _in_turn(where, value.needs)
        return [*found, *own], where

    def _assume(self, condition: Value) -> None:
        found, where = self._needs(condition)
        self.well_posed += [*found, *defined(where, condition.holds)]
        self.hypotheses.append(condition.holds)
        self._equations.append([*self._read.sequences.equations])
        self.domain = where.assume(condition.holds, sg.POSITIVE)

    def _declare(self, variable: Variable[Expr]) -> None:
        domain, indices = variable.domain, self._read.indices
        sizes = [self._size(scalar(self._read(size)).real()) for size in variable.shape]
        for size in sizes:
            require(terms.is_integral(size.finite), "a size is not evidently an integer")
            self._assume(Value(ONE, size.needs).needing(values.test(size.finite, sg.POSITIVE)))
        name = variable.name
        if name == SHARED_SIZE:
            name = terms.fresh(map(terms.variable, self.statement.scope.variables), True, "K").data[0]
        integer = isinstance(domain, Interval) and domain.integer
        self.variables[variable.name] = x = _unknown(name, [size.finite for size in sizes], (), integer)
        self._read.sequences.sizes += [x.finite] if isinstance(x, Value) and integer else []
        if isinstance(domain, Interval):
            for end, closed, operator in ((domain.low, domain.low_closed, ">"), (domain.high, domain.high_closed, "<")):
                bound = self._read(end)
                reaches = closed and self.statement.extended and isinstance(bound, Value) and bound.infinite is ONE
                require(not reaches, "no rule covers a variable that may be infinite")
                usable = entrywise(partial(_usable_end, operator if closed and self.statement.extended else ""), bound)
                self._assume(vectors.of_all_entries("all", usable, indices))
                relation = operator + "=" * closed
                inside = entrywise(lambda a, b, sign=relation: values.compared(sign, a, b._replace(needs=())), x, bound)
                self._assume(vectors.of_all_entries("all", inside, indices))
            return
        signs = entrywise(lambda own: values.compared(">" if domain.positive else ">=", own, Value(ZERO)), x)
        self._assume(vectors.of_all_entries("all", signs, indices))
        self._assume(vectors.of_all_entries("all", self._sums_to_one(x, len(sizes) - domain.axes), indices))

    def _size(self, size: Value) -> Value:
        if not (self.any_size and size.finite.op == "number" and terms.is_integral(size.finite)):
            return size
        # No user can type this name.
        n = terms.variable(f"'{size.finite.data[0]}'", integer=True)
        self.fixed_sizes[n], self.domain = size.finite, self.domain.assume(n - size.finite, sg.NONNEGATIVE)
        return size._replace(finite=n)

    def _sums_to_one(self, x: Tensor, leading_axes: int) -> Tensor:
        if isinstance(x, Vector) and leading_axes:
            return Vector(x.size, lambda i: self._sums_to_one(x.at(i), leading_axes - 1))
        return values.compared("==", vectors.of_all_entries("sum", x, self._read.indices), Value(ONE))


def _usable_end(reached_by: str, end: Value) -> Value:
    """The kernel's variables are finite, so an end that belongs to the range must not let them be infinite."""
    return Value(ONE, end.needs).needing(values.negation({"<": end.plus, ">": end.minus}.get(reached_by, ZERO)))


def _at(point: Mapping[Term, Term], term: Term) -> Term:
    """Sizes go in first, which writes out the sums, and with them the entries."""
    while (changed := terms.substitute(term, point)) is not term:
        term = changed
    return term


def _in_turn(where: Context, needs: Iterable[Term]) -> tuple[list[Goal], Context]:
    """Each may rest on those before it."""
    found = []
    for need in dict.fromkeys(needs):
        found.append(own := goal(where, need, sg.POSITIVE))
        if not own.is_evident:
            where = where.assume(need, sg.POSITIVE)
    return found, where


def _unknown(name: str, sizes: list[Term], subscripts: Iterable[Term], integer: bool) -> Tensor:
    subscripts = tuple(subscripts)
    if sizes:
        return Vector(sizes[0], lambda i: _unknown(name, sizes[1:], (*subscripts, i), integer))
    return Value(terms.entry(name, subscripts, integer) if subscripts else terms.variable(name, integer))

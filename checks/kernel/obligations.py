"""The goals that a statement comes down to."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import partial

from lemmata.checks.kernel import laws, outcomes, terms, values, vectors
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, context, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.matrices import written_out
from lemmata.checks.kernel.reading import Reader
from lemmata.checks.kernel.reading_calculus import integrates_means
from lemmata.checks.kernel.reading_functions import reaches_infinity
from lemmata.checks.kernel.reading_means import without_labels
from lemmata.checks.kernel.specimens import Specimens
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
    With `all_finite`, they also say more: that no arithmetic meets an infinity, even where the claim would allow one.
    """

    def __init__(self, statement: Statement, any_size: bool = False, all_finite: bool = False) -> None:
        require(statement.steps and all(step.sort.is_condition for step in statement.steps), "it claims nothing")
        self.statement, self.any_size, self.all_finite, self.domain = statement, any_size, all_finite, context()
        self.fixed_sizes: dict[Term, Term] = {}
        self.well_posed: list[Goal] = []
        self.hypotheses: list[Term] = []
        # The means that the hypotheses write, each with the goal that would show it to be finite.
        self._finite: list[tuple[str, Goal]] = []
        # For each hypothesis, what was known of the recurrences when it was read.
        self._equations: list[list[Term]] = []
        self.variables: dict[str, Tensor] = {}
        self._read = self._reader()
        for variable in statement.declared:
            self._declare(variable)
        may_be_infinite = statement.extended and any(reaches_infinity(f, self._read) for f in statement.functions)
        require(not may_be_infinite, "no rule covers a function whose argument or value may be infinite")
        for length in [scalar(self._read(size)).real() for f in statement.functions for size in f.shape]:
            self._assume(Value(ONE, length.needs).needing(values.test(length.finite, sg.POSITIVE)))
        for hypothesis in statement.hypotheses:
            self._suppose(hypothesis)

    def goals(self, step: Expr) -> list[Goal]:
        """For one link of a chain, or one part of an `and`: that it is defined, and last the relation itself."""
        value = self._read.condition(step)
        needed, where, _ = self._needs(value)
        return [*self.well_posed, *needed, goal(where, value.holds, sg.POSITIVE)]

    def taken_as_finite(self, step: Expr) -> list[tuple[str, Goal]]:
        """The means that a link and the hypotheses write. Each goal, if shown, makes that assumption needless."""
        return [*self._finite, *self._needs(self._read.condition(step))[2]]

    def value(self, expr: Expr) -> Tensor:
        """Of a formula in the statement's names. Nothing is said of where it is defined."""
        return self._reader()(expr)

    def beside(self, statement: Statement) -> Obligations:
        """Those of another statement on the same domain, read in the same terms."""
        return Obligations(statement, self.any_size, self.all_finite)

    def all_goals(self) -> list[Goal]:
        return [each for step in self.statement.steps for each in self.goals(step)]

    def inhabited(self, point: Mapping[Term, Term], law: laws.Law = ()) -> list[Goal]:
        """Goals which show that a point is in the domain. It gives constants to variables, and formulas to functions.

        Random variables are constant too, unless a `law` gives them values at each of its outcomes.
        """
        specimens = Specimens({name: value for name, value in point.items() if name.op == "call"})
        found, point = specimens.side, {name: value for name, value in point.items() if name.op != "call"}
        law = law or [(ONE, {name: value for name, value in point.items() if name.is_random})]
        point = {name: value for name, value in point.items() if not name.is_random}
        for name, value in [pair for own in (point, *[outcome for _, outcome in law]) for pair in own.items()]:
            require(name.op in terms.LEAVES, "a point gives values to variables")
            require(all(subscript.op == "number" for subscript in name.args), "a subscript must be a number")
            require(terms.is_constant(value) and terms.is_integral(value) >= terms.is_integral(name), "a bad value")
            found += defined(context(), value)
        # The entries of a recurrence are not free to choose.
        fixed = {name for name in point if name.args and name.data[0] in self.statement.scope.definitions}
        point = {name: value for name, value in point.items() if name not in fixed} | self.fixed_sizes
        is_known = not any(equation.is_random for own in self._equations for equation in own)
        require(is_known, "no rule covers a hypothesis on a recurrence of random variables")
        space = laws.FiniteSpace(law, lambda term: at_point(point, specimens(at_point(point, term))))
        for leaf in {leaf for _, outcome in law for leaf in outcome}:
            require(self._is_in_its_array(leaf, point), "a law gives a value to an entry outside its array")
        for truth, equations in zip(self.hypotheses, self._equations):
            for outcome in range(len(law)):
                where = context((space.value(equation, outcome), sg.POSITIVE) for equation in equations)
                found.append(goal(where, space.value(truth, outcome), sg.POSITIVE))
        return list(dict.fromkeys(found))

    def _is_in_its_array(self, leaf: Term, point: Mapping[Term, Term]) -> bool:
        """A bar observes whole rows, so any other entry could tell it what the declared ones do not."""
        declared = {terms.RANDOM + x.name: self.variables[x.name] for x in self.statement.random_variables}
        sizes = vectors.shape(declared[leaf.data[0]]) if leaf.data[0] in declared else ()
        margins = [own for i, size in zip(leaf.args, sizes) for own in (i - 1, at_point(point, size) - i)]
        return all(terms.is_integral(own) and context().shows(own, sg.NONNEGATIVE) for own in margins)

    def _reader(self) -> Reader:
        require(not self.statement.scope.has_problem, "a learning problem has obligations of its own")
        reader = Reader(self.variables, self.statement.extended and not self.all_finite)
        reader.ranges_hold_infinities = self.statement.extended
        reader.functions = {function.name: function for function in self.statement.functions}
        return reader

    def _suppose(self, hypothesis: Expr) -> None:
        self._assume(self._read.condition(hypothesis))

    def _domain_for(self, value: Value) -> Context:
        return self.domain

    def _needs(self, value: Value) -> tuple[list[Goal], Context, list[tuple[str, Goal]]]:
        # Equations have a solution only if their arrays have lengths, and may be assumed only where they are defined.
        found, where, finite = _in_turn(self._domain_for(value), self._read.everywhere)
        for equation in self._read.sequences.equations:
            found += defined(where, equation)
            where = outcomes.with_sure(where, equation)
        own, where, more = _in_turn(where, value.needs)
        return [*found, *own], where, [*finite, *more]

    def _assume(self, condition: Value) -> None:
        found, where, finite = self._needs(condition)
        self._finite += finite
        self.well_posed += [*found, *defined(where, condition.holds)]
        self.hypotheses.append(condition.holds)
        self._equations.append([*self._read.sequences.equations])
        self.domain = outcomes.with_sure(where, condition.holds)

    def _declare(self, variable: Variable[Expr]) -> None:
        domain, indices = variable.domain, self._read.indices
        sizes = [self._size(scalar(self._read(size)).real()) for size in variable.shape]
        for size in sizes:
            require(terms.is_integral(size.finite), "a size is not evidently an integer")
            self._assume(Value(ONE, size.needs).needing(values.test(size.finite, sg.POSITIVE)))
        name = variable.name
        if name == SHARED_SIZE:
            name = terms.fresh(map(terms.variable, self.statement.scope.variables), True, "K").data[0]
        name = terms.RANDOM * variable.is_random + name
        integer = isinstance(domain, Interval) and domain.integer
        self.variables[variable.name] = x = _unknown(name, [size.finite for size in sizes], (), integer)
        self._read.sequences.sizes += [x.finite] if isinstance(x, Value) and integer and not variable.is_random else []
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


def at_point(point: Mapping[Term, Term], term: Term) -> Term:
    """Sizes go in first, which writes out the sums, and with them the entries."""
    while (changed := terms.substitute(written_out(term), point)) is not term:
        term = changed
    return term


def _in_turn(where: Context, needs: Iterable[Term]) -> tuple[list[Goal], Context, list[tuple[str, Goal]]]:
    """Each may rest on those before it. That a mean is finite is assumed, and comes back apart with its text."""
    found, finite = list[Goal](), list[tuple[str, Goal]]()
    # That an integral of means converges may rest on a mean that is written after it.
    for need in sorted(dict.fromkeys(needs), key=integrates_means):
        texts, need = without_labels(need)
        own = goal(where, need, sg.POSITIVE)
        found += defined(where, need) if texts else [own]
        finite += [(text, own) for text in texts]
        if not own.is_evident:
            where = outcomes.with_sure(where, need)
    return found, where, finite


def _unknown(name: str, sizes: list[Term], subscripts: Iterable[Term], integer: bool) -> Tensor:
    subscripts = tuple(subscripts)
    if sizes:
        return Vector(sizes[0], lambda i: _unknown(name, sizes[1:], (*subscripts, i), integer))
    return Value(terms.entry(name, subscripts, integer) if subscripts else terms.variable(name, integer))

"""Terms in place of variables and arrays, at every outcome: inside means and bars too."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined, defined_at, own_conditions
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import Term

# A variable, array or function: its name, its kind, and its number of subscripts. It is also what `observed` holds.
Symbol = tuple[str, str, int]


def symbol_of(leaf: Term) -> Symbol:
    if leaf.op in terms.OF_A_FUNCTION:
        return leaf.data[0], "call", 1
    return leaf.data if leaf.op == "observed" else (leaf.data[0], leaf.op, len(leaf.args))


@cached
def symbols_in(term: Term) -> frozenset[Symbol]:
    own = [symbol_of(term)] if term.op in (*terms.LEAVES, "observed", *terms.OF_A_FUNCTION) else []
    return frozenset(own).union(*map(symbols_in, term.args))


class Assignment:
    """A key is a variable, an entry at integer variables, or a call at a real one. Its value may use those.

    What has no value stands for itself.
    """

    def __init__(self, values: Mapping[Term, Term]) -> None:
        for key, value in values.items():
            require(key.op in (*terms.LEAVES, "call"), "only a variable or an array takes a value")
            kind = "real" if key.op == "call" else "integer"
            are_indices = all(index.op == kind and not index.is_random for index in key.args)
            require(are_indices and len(set(key.args)) == len(key.args), "an array's subscripts must be variables")
            require(terms.is_integral(value) or not terms.is_integral(key), "a variable cannot take that value")
            is_number = value.op not in ("bar", "observed", "lowest", "highest")
            require(is_number, "a variable cannot take that value")
        self.values = {symbol_of(key): (key.args, value) for key, value in values.items()}
        require(len(self.values) == len(values), "an array has two values")
        self.taken = frozenset[Term]().union(*[term.free for pair in values.items() for term in pair])
        self._done: dict[Term, Term] = {}

    def __call__(self, term: Term) -> Term:
        if term not in self._done:
            self._done[term] = term if symbols_in(term).isdisjoint(self.values) else self._changed(term)
        return self._done[term]

    def value(self, symbol: Symbol, subscripts: Sequence[Term]) -> Term:
        name, kind, rank = symbol
        if symbol in self.values:
            indices, value = self.values[symbol]
            # The value may rest on its subscripts being integers, as n[i] = i does for an array of integers.
            require(kind == "call" or all(map(terms.is_integral, subscripts)), "a subscript must be an integer")
            return terms.substitute(value, dict(zip(indices, subscripts))) if rank else value
        return terms.entry(name, subscripts, kind != "entry") if rank else terms.variable(name, kind != "real")

    def _changed(self, term: Term) -> Term:
        if term.op in terms.BINDERS:
            index, body = terms.opened(term, self.taken)
            return terms.binder(term.op, index, self(term.args[0]), self(term.args[1]), self(body))
        args = [self(arg) for arg in term.args]
        if term.op in terms.LEAVES:
            return self.value(symbol_of(term), args)
        if term.op in terms.OF_A_FUNCTION and symbol_of(term) in self.values:
            point, value = self.values[symbol_of(term)]
            if term.op == "call":
                return self.value(symbol_of(term), args)
            require(value.op == "call" and value.args == point, "a function with a gradient can only be renamed")
            return terms.opaque(term.op, args, (value.data[0], *term.data[1:]))
        if term.op == "observed" and term.data in self.values:
            indices, value = self.values[term.data]
            is_itself = value.op in terms.LEAVES and (value.args == indices if indices else len(value.args) < 2)
            require(is_itself, "only a random variable itself can stand after a bar")
            return outcomes.observed(value, *args)
        if term.op in terms.OVER_OUTCOMES:
            return terms.over_outcomes(term.op, args, term.data)
        return terms.rebuilt(term, args)

    def defined_in(self, where: Context, wholes: Sequence[Term]) -> list[Goal]:
        """Goals which show that some terms are defined at these values, and each value wherever it is read.

        The conditions are taken from a term as it is, and only then given the values: x/y at x = y = 0 is not 1.
        """
        seen: set[tuple[Context, Term]] = set()

        def visit(here: Context, part: Term) -> Iterator[Goal]:
            if (here, part) in seen:
                return
            seen.add((here, part))
            if symbols_in(part).isdisjoint(self.values):
                yield from defined(here, part)
                return
            for inside, operand in self._operands(here, part):
                yield from visit(inside, operand)
            is_read = part.op in (*terms.LEAVES, "call") or (part.op == "observed" and not part.args)
            if is_read and symbol_of(part) in self.values:
                indices, value = self.values[symbol_of(part)]
                yield from defined_at(here, value, dict(zip(indices, map(self, part.args))))
            for needed, signs in own_conditions(part):
                yield goal(here, self(needed), signs)

        return list(dict.fromkeys(own for whole in wholes for own in visit(where, whole)))

    def _operands(self, here: Context, part: Term) -> list[tuple[Context, Term]]:
        """Each with what is known where it is read."""
        if part.op == "cases":
            test, guards = part.args[0], (part.data[0], sg.other(part.data[0]))
            return [(here, test), *[(here.assume(self(test), own), arg) for own, arg in zip(guards, part.args[1:])]]
        if part.op in terms.BINDERS:
            index, body = terms.opened(part, here.free | self.taken)
            enter = here.with_index if part.op in terms.OVER_INDICES else here.between
            ends = [(here, end) for end in part.args[:2] if end not in (terms.LOWEST, terms.HIGHEST)]
            return [*ends, (enter(index, *map(self, part.args[:2])), body)]
        if part.op in ("mean", "integrable"):
            return [(here, part.args[0]), (outcomes.given(here, self(part.args[0])), part.args[1])]
        return [(here.elsewhere if part.op in terms.OVER_OUTCOMES else here, arg) for arg in part.args]

"""Tables read at the draws of the sample, and the other random variables that a reading brings in."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain, count

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.learning import problem
from lemmata.checks.kernel.learning.problem import DRAW, DRAWN, GIVEN_DRAWN, INPUTS, LABELS, N, X, Y
from lemmata.checks.kernel.learning.relevance import is_about, name_of, names
from lemmata.checks.kernel.learning.tidying import tidied
from lemmata.checks.kernel.support import cached, require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import test

_TAKEN = {x.data[0] for x in (problem.SAMPLE, DRAWN, problem.DENSITY)}


class Draws:
    """`facts` are truths that hold at every outcome of every problem, wherever `domain` does."""

    def __init__(self, facts: Iterable[Term]) -> None:
        self.facts, self.domain = list(facts), context()
        # For a term in the cell (X, Y), the name of the random array of its values at the draws.
        self.columns: dict[Term, str] = {}
        # For a term, the random variable that is its greatest value over the hypotheses.
        self.maxima: dict[Term, Term] = {}
        # Positive multiples of laws on the hypotheses, at the present one.
        self.masses = [problem.DENSITY]

    def copy(self) -> Draws:
        """With the same random variables, for a reading that starts again from no domain."""
        other = Draws(self.facts)
        other.columns, other.maxima = dict(self.columns), dict(self.maxima)
        return other

    def about(self, *parts: Term) -> Context:
        """What is known of the variables and arrays in some terms."""
        return _about(self.domain, tuple(self.facts), names(parts))

    def at_a_cell(self, *parts: Term) -> Context:
        where = self.about(*parts, problem.SIZE, INPUTS, LABELS)
        where = where.with_index(DRAWN, ONE, problem.SIZE) if any(DRAWN in part.free for part in parts) else where
        return where.with_index(X, ONE, INPUTS).with_index(Y, ONE, LABELS)

    def at_a_draw(self, *parts: Term) -> Context:
        return self.at_a_cell(*parts).assume(problem.joint(X, Y), sg.POSITIVE)

    @property
    def sample_alone(self) -> Term:
        """A bar of all that does not depend on the hypothesis."""
        fixed = [self._rows(name) for part, name in self.columns.items() if not part.is_random]
        return outcomes.joined(problem.GIVEN_SAMPLE, *fixed)

    def read_at(self, cell: Term, draw: Term) -> Term:
        """A term in the cell, at one draw. Its entries and conditions become those of random arrays."""
        if cell.free.isdisjoint((X, Y)):
            return cell
        if cell.op in terms.LEAVES or cell.op in terms.BINDERS or (terms.is_truth(cell) and not cell.uses_law):
            return terms.entry(self.columns.get(cell) or self._new_column(cell), [draw])
        return terms.rebuilt(cell, [self.read_at(arg, draw) for arg in cell.args])

    def greatest(self, term: Term) -> Term:
        if term not in self.maxima:
            self._require_whole(self.about(term), term)
            self.maxima[term] = terms.variable(self._new_name("greatest"))
            top, where = self.maxima[term], self.about(term)
            self.facts.append(test(top - term, sg.NONNEGATIVE))
            if where.shows(term, sg.POSITIVE):
                self.facts += [
                    test(top, sg.POSITIVE),
                    test(terms.log(top) - tidied(where, terms.log(term)), sg.NONNEGATIVE),
                ]
        return self.maxima[term]

    def _new_column(self, part: Term) -> str:
        """The draws are independent of the hypothesis and of each other, and each is a cell of positive probability."""
        where = self.at_a_draw(part)
        self._require_whole(where, part)
        is_table = not part.uses_law and outcomes.is_fixed_by(where, part, GIVEN_DRAWN)
        require(is_table, "no rule covers a table that depends on the sample")
        self.columns[part] = name = self._new_name(name_of(part) if part.op == "entry" else "table")
        for known in [GIVEN_DRAWN] + [outcomes.NOTHING] * (not part.is_random):
            self.facts.append(terms.over_outcomes("iid", [known, self._rows(name)]))
        bounds = [fact for fact in where.facts.items() if _is_bound(fact[0], part)]
        bounds += [(part, sg.NONNEGATIVE), (part - 1, sg.NONPOSITIVE)] if terms.is_truth(part) else []
        for margin, signs in bounds:
            each, first = [test(terms.substitute(margin, {part: terms.entry(name, [i])}), signs) for i in (DRAW, ONE)]
            self.facts += [problem.over("all", DRAW, N, each), first]
        return name

    def _require_whole(self, where: Context, term: Term) -> None:
        """It has one value at each outcome."""
        has_index = any(x.data[0].startswith("%") for x in term.free - {X, Y})
        require(not has_index, "no rule covers a table or a maximum that depends on an index")
        require(not defined(where, term), "a table or a maximum is not evidently defined")

    def _new_name(self, preferred: str) -> str:
        taken = {*_TAKEN, *self.columns.values(), *[x.data[0] for x in self.maxima.values()]}
        options = (f"{terms.RANDOM}{preferred}{suffix}" for suffix in chain([""], count(2)))
        return next(name for name in options if name not in taken)

    @staticmethod
    def _rows(name: str) -> Term:
        return outcomes.bar([outcomes.observed(terms.entry(name, [ONE]), ONE, N)])


@cached
def _about(domain: Context, truths: tuple[Term, ...], used: frozenset[str]) -> Context:
    sure = context((own, sg.POSITIVE) for truth in truths for own in (truth, outcomes.surely(truth)))
    facts = [*domain.facts.items(), *sure.facts.items()]
    used |= names(fact for fact, _ in facts if is_about(fact, used))
    return context(pair for pair in facts if is_about(pair[0], used))


def _is_bound(fact: Term, part: Term) -> bool:
    """It compares the part with something that is the same in every cell."""
    weight = dict(terms.summands(fact)[1]).get(part)
    return weight is not None and (fact - part * weight).free.isdisjoint((X, Y))

"""Values for a pattern's unknowns that turn it into a given term. Each is a guess, which the kernel checks later."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, permutations

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment, Symbol, symbol_of, symbols_in
from lemmata.checks.kernel.polynomials import factored, monomials
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.solving import linear_parts
from lemmata.numerics.effort import METER

Values = Mapping[Term, Term]
# The name of an unknown ends with this, and that of a subscript starts with one of these. No user can type them.
_UNKNOWN, _FORMAL, _OPENED = "$", "@", "@@"
_MOST_PARTS = 8


def formal_leaf(symbol: Symbol) -> Term:
    """A variable, or an entry at the subscripts that the value of an array is written in."""
    name, kind, rank = symbol
    subscripts = [terms.variable(f"{_FORMAL}{place}", integer=True) for place in range(rank)]
    return terms.entry(name, subscripts, kind != "entry") if rank else terms.variable(name, kind != "real")


def unknown_for(symbol: Symbol) -> Term:
    return formal_leaf((symbol[0] + _UNKNOWN, *symbol[1:]))


@cached
def unknowns_in(term: Term) -> frozenset[Symbol]:
    return frozenset(symbol for symbol in symbols_in(term) if symbol[0].endswith(_UNKNOWN))


def put(term: Term, values: Values) -> Term:
    return _assignment(tuple(values.items()))(term) if values and unknowns_in(term) else term


@cached
def _assignment(pairs: tuple[tuple[Term, Term], ...]) -> Assignment:
    return Assignment(dict(pairs))


def _is_unknown(term: Term) -> bool:
    return term.op in terms.LEAVES and term.data[0].endswith(_UNKNOWN)


def _opened_in(term: Term) -> set[Term]:
    return {x for x in term.free if x.data[0].startswith(_OPENED)}


def _exponent(term: Term) -> Term:
    """Of its factors that are exponentials."""
    return terms.combination((base.args[0], power) for base, power in terms.factors(term)[1] if base.op == "exp")


def _without_exponentials(term: Term) -> list[Term]:
    return [base**power for base, power in terms.factors(term)[1] if base.op != "exp"]


class Matcher:
    """With `at_outcome`, an unknown that is not random may still take a random value."""

    def __init__(self, at_outcome: bool) -> None:
        self.at_outcome = at_outcome

    def matches(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        """Each extends `values`."""
        METER.spend(15)
        with suppress(Rejected):
            pattern = put(pattern, values)
            if not unknowns_in(pattern):
                is_algebraic = {pattern.op, term.op} <= {"+", "*"}
                if pattern is term or (is_algebraic and factored(pattern - term) is ZERO):
                    yield values
            elif _is_unknown(pattern):
                yield from self._leaf(pattern, term, values)
            elif pattern.op == "+":
                yield from self._sum(pattern, term, values)
            elif pattern.op in ("*", "exp"):
                yield from self._product(pattern, term, values)
            elif pattern.op == "log" and term.op == "+" and all(part.op == "log" for part in term.args):
                yield from self.matches(pattern.args[0], terms.exp(term), values)
            elif pattern.op == term.op:
                yield from self._operands(pattern, term, values)

    def matches_fact(self, pattern: tuple[Term, int], fact: tuple[Term, int], values: Values) -> Iterator[Values]:
        """Each is a term with its signs, so a positive factor makes no difference. The fact may be the stronger."""
        mine, theirs = [[abs(weight) for _, weight in terms.summands(own)[1][:3]] for own in (pattern[0], fact[0])]
        for scale in dict.fromkeys([fmpq(1), *[a / b for a in mine for b in theirs]]):
            for direction, signs in ((1, fact[1]), (-1, sg.opposite(fact[1]))):
                if sg.within(signs, pattern[1]):
                    yield from self.matches(pattern[0], fact[0] * (scale * direction), values)
        yield from self._rescaled(pattern, fact, values)

    def _rescaled(self, pattern: tuple[Term, int], fact: tuple[Term, int], values: Values) -> Iterator[Values]:
        """By a factor that is no number, as sum(X) >= s is sum(X)/n >= s/n. The two sums give the factor."""
        mine, theirs = [[atom for atom in terms.atoms(own[0]) if atom.op == "total"] for own in (pattern, fact)]
        for more in islice(self.matches(mine[0], theirs[0], values), 1) if len(mine) == len(theirs) == 1 else ():
            above, below = linear_parts(put(pattern[0], more), theirs[0]), linear_parts(fact[0], theirs[0])
            if above and below and not unknowns_in(scale := above[0] / below[0]) and scale.op != "number":
                signs = fact[1] if terms.factors(scale)[0] > 0 else sg.opposite(fact[1])
                if sg.within(signs, pattern[1]):
                    yield from self.matches(pattern[0], terms.added(own * scale for own in monomials(fact[0])), more)

    def _each(self, patterns: Sequence[Term], targets: Sequence[Term], values: Values) -> Iterator[Values]:
        if not patterns:
            yield values
        elif len(patterns) == len(targets):
            for more in self.matches(patterns[0], targets[0], values):
                yield from self._each(patterns[1:], targets[1:], more)

    def _may_hold(self, pattern: Term, term: Term) -> bool:
        is_too_random = term.is_random and not pattern.is_random and not self.at_outcome
        return not is_too_random and _opened_in(term) <= _opened_in(pattern)

    def _leaf(self, unknown: Term, term: Term, values: Values) -> Iterator[Values]:
        key = formal_leaf(symbol_of(unknown))
        if not self._may_hold(unknown, term) or terms.is_integral(unknown) > terms.is_integral(term):
            return
        if set(unknown.args) <= _opened_in(unknown) and len(set(unknown.args)) == len(unknown.args):
            yield {**values, key: terms.substitute(term, dict(zip(unknown.args, key.args)))}
        elif "entry" in term.op and len(term.args) == len(unknown.args):
            yield from self._each(unknown.args, term.args, {**values, key: formal_leaf(symbol_of(term))})

    def _sum(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        parts = [(part, weight) for part, weight in terms.summands(pattern)[1] if unknowns_in(part)]
        rest = term - (pattern - terms.combination(parts))
        # A bare unknown fits anything, so it comes last; a fixed one before a random one, which takes what is left.
        part, weight = min(parts, key=lambda pair: (_is_unknown(pair[0]), _freedom(pair[0])))
        if len(parts) == 1:
            yield from self.matches(part, rest / weight, values)
            return
        constant, others = terms.summands(rest)
        pieces = [own * times for own, times in others[:_MOST_PARTS]] + [terms.number(constant)] * bool(constant)
        pieces = [piece for piece in pieces if self._may_hold(part, piece)]
        options = [*pieces, terms.added(pieces), ZERO]
        if not self.at_outcome and _is_unknown(part):
            options.insert(0, terms.added(pieces))
        for option in dict.fromkeys(options):
            for more in islice(self.matches(part, option / weight, values), 3):
                yield from self.matches(pattern, term, more) if len(more) > len(values) else ()

    def _product(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        parts = [(base, power) for base, power in terms.factors(pattern)[1] if unknowns_in(base)]
        rest = term / (pattern / terms.product(parts))
        plain = [(base, power) for base, power in parts if base.op != "exp"]
        if not plain:
            if terms.factors(rest)[0] == 1 and not _without_exponentials(rest):
                yield from self.matches(_exponent(terms.product(parts)), _exponent(rest), values)
            return
        base, power = min(plain, key=lambda pair: (_is_unknown(pair[0]), _freedom(pair[0])))
        if len(parts) == 1:
            yield from self.matches(base, _root(rest, power), values)
            return
        scale, others = terms.factors(factored(rest) if len(terms.factors(rest)[1]) == 1 and rest.size < 60 else rest)
        pieces = [own**times for own, times in others[:_MOST_PARTS] if self._may_hold(base, own)]
        whole = terms.multiplied(pieces)
        options = [*pieces, whole * scale, *[piece * scale for piece in pieces], whole, terms.number(scale), ONE]
        if not self.at_outcome and _is_unknown(base):
            options.insert(0, whole * scale)
        for option in dict.fromkeys(options):
            for more in islice(self.matches(base, _root(option, power), values), 3):
                yield from self.matches(pattern, term, more) if len(more) > len(values) else ()

    def _operands(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        if pattern.op == "cases":
            test, yes, no = term.args
            for signs, branches in ((term.data[0], (yes, no)), (sg.other(term.data[0]), (no, yes))):
                if pattern.data[0] in (signs, sg.opposite(signs)):
                    for known in self._each(pattern.args[1:], branches, values):
                        yield from self.matches_fact((pattern.args[0], pattern.data[0]), (test, signs), known)
        elif pattern.op in terms.BINDERS:
            index = terms.fresh(pattern.free | term.free, pattern.op in terms.OVER_INDICES, _OPENED)
            mine, theirs = [(*own.args[:2], terms.body_at(own, index)) for own in (pattern, term)]
            yield from self._each(mine, theirs, values)
        elif pattern.op == "bar":
            for order in permutations(term.args) if len(term.args) == len(pattern.args) < 4 else ():
                yield from self._each(pattern.args, order, values)
        elif pattern.op == "observed":
            yield from self._observed(pattern, term, values)
        elif pattern.data == term.data or not ("entry" in pattern.op or pattern.op in terms.OF_A_FUNCTION):
            yield from self._each(pattern.args, term.args, values)

    def _observed(self, pattern: Term, term: Term, values: Values) -> Iterator[Values]:
        key, leaf = formal_leaf(pattern.data), formal_leaf(term.data)
        if not _is_unknown(key):
            yield from self._each(pattern.args, term.args, values) if key is leaf else ()
        elif len(key.args) == len(leaf.args):
            yield from self._each(pattern.args, term.args, {**values, key: leaf})
        elif not key.args and len(leaf.args) == 1 and term.args[0] is term.args[1]:
            yield {**values, key: terms.rebuilt(leaf, [term.args[0]])}


def _freedom(pattern: Term) -> tuple[int, ...]:
    return (pattern.is_random, len(_opened_in(pattern))) if _is_unknown(pattern) else (-pattern.size,)


def _root(term: Term, power: fmpq) -> Term:
    """Any term with that power: y for y², and not |y|."""
    scale, parts = terms.factors(term)
    return terms.product([(terms.number(scale), 1 / power), *[(base, own / power) for base, own in parts]])

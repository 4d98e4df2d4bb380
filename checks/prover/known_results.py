"""Lemmas and proved hints, and the values at which one of them bears on a goal."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import Assignment, Symbol, symbol_of, symbols_in
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.rules.citing import Lemma
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.lemma_values import first_entry
from lemmata.checks.prover.matching import Matcher, Values, formal_leaf, put, unknown_for, unknowns_in
from lemmata.checks.prover.plans import Plan
from lemmata.numerics.effort import METER

_MOST_ANCHORS, _MOST_CANDIDATES, _MOST_INSTANCES = 8, 40, 5
_MATCHING = 40_000


class KnownResult:
    """A goal that holds at all values of some of its symbols. `given` has those that a user chose."""

    def __init__(self, general: Goal, symbols: Iterable[Symbol], given: Values, is_asked_for: bool) -> None:
        self.general, self.given, self.is_asked_for = general, given, is_asked_for
        self.unknowns = {formal_leaf(own): unknown_for(own) for own in sorted(symbols) if formal_leaf(own) not in given}
        self.matcher = Matcher(at_outcome=not general.uses_law)
        as_pattern = Assignment({**self.unknowns, **given})
        self.pattern = as_pattern(general.term)
        # Independence of terms is no term, and what holds surely is a fact by itself too.
        facts = [fact for fact in general.context.facts.items() if fact[0].op not in ("surely", "independent", "iid")]
        self.hypotheses = [(as_pattern(fact), signs) for fact, signs in facts]
        parts = [part for part in terms.subterms(self.pattern) if part.op != "+" and part.args]
        # The parts by which it is recognised. A mean or a sum says most, and a monomial least.
        self.anchors = sorted(parts, key=lambda part: (not part.height, _is_monomial(part), -part.size))[:_MOST_ANCHORS]

    def supply(self, plan: Plan, target: Goal, values: Values) -> Goal:
        """Adds the steps that give a goal this result as a hypothesis."""
        raise NotImplementedError

    def at(self, values: Values) -> Term:
        return put(self.pattern, values)

    def _in_own_names(self, values: Values) -> dict[Term, Term]:
        found = {**self.given, **{leaf: values[unknown] for leaf, unknown in self.unknowns.items()}}
        return {leaf: value for leaf, value in found.items() if value is not leaf}


class CitedLink(KnownResult):
    def __init__(self, lemma: Lemma, link: int, given: Values, is_asked_for: bool) -> None:
        general = lemma.conclusions[link]
        symbols = frozenset[Symbol]().union(*map(symbols_in, (general.term, *general.context.facts)))
        # A recurrence, and the quantities of a learning problem, stand for themselves.
        declared = {symbol_of(first_entry(x)) for x in lemma.obligations.variables.values()}
        declared |= set(map(symbol_of, lemma.obligations.fixed_sizes))
        super().__init__(general, symbols & declared, given, is_asked_for)
        self.lemma, self.link = lemma, link

    def supply(self, plan: Plan, target: Goal, values: Values) -> Goal:
        before = plan.steps.get(target)
        (rest,) = plan.apply(target, "cite", lemma=self.lemma, link=self.link, at=self._in_own_names(values))
        if rest == target:
            del plan.steps[target]
            plan.steps |= {target: before} if before else {}
        return rest


class ProvedHint(KnownResult):
    """`needs` were shown in the same context: that its parts are defined, and its means finite."""

    def __init__(self, general: Goal, variables: Iterable[Symbol], needs: Sequence[Goal]) -> None:
        super().__init__(general, variables, {}, is_asked_for=True)
        self.needs = needs

    def supply(self, plan: Plan, target: Goal, values: Values) -> Goal:
        for shown in (*self.needs, self.general):
            target = self._with(plan, target, shown, self._in_own_names(values))
        return target

    def supply_needs(self, plan: Plan, target: Goal) -> Goal:
        for shown in self.needs:
            target = self._with(plan, target, shown, {})
        return target

    def _with(self, plan: Plan, target: Goal, shown: Goal, values: Values) -> Goal:
        fact, rest = assumed(plan, target, terms.substitute(shown.term, values), shown.signs)
        if fact and fact != shown:
            plan.apply(fact, "instance", general=shown, values=values)
        return rest


def assumed(plan: Plan, target: Goal, term: Term, signs: sg.Signs) -> tuple[Goal | None, Goal]:
    """The goal that shows a fact, unless it is known, and the target with it. If it can, it holds almost surely."""
    where = target.context
    if term.is_random and where.elsewhere == where:
        fact, rest = plan.apply(target, "always", truth=terms.cases(term, signs, terms.ONE, terms.ZERO))
    else:
        fact, rest = plan.apply(target, "have", term=term, signs=signs)
    if rest == target:
        del plan.steps[target]
        return None, target
    plan.easier.add(fact)
    return fact, rest


class Instance(NamedTuple):
    values: Values
    # The first of the result's anchors that is found in the term, at these values, if any is.
    site: Term | None
    # The sizes of its anchors that are found in the term, and in the hypotheses.
    shared: int
    nearby: int
    # The number of its hypotheses that are not evident, and the size of its values.
    unmet: int
    size: int


@cached
def instances(known: KnownResult, where: Context, term: Term) -> list[Instance]:
    """The best few. At each site, that is the one that shares most with the term, and the simplest."""
    mine, beside = _parts([term]), _parts(fact for fact in where.facts if fact.op not in ("surely", "integrable"))
    by_site: dict[Term | None, list[Instance]] = {}
    for values in _candidates(known, where, term, [*mine, *beside]):
        with suppress(Rejected):
            fact = known.at(values)
            anchors = {anchor: _core(put(anchor, values)) for anchor in known.anchors}
            shared, nearby = [sum(a.size for a, own in anchors.items() if own in parts) for parts in (mine, beside)]
            site = next((own for own in anchors.values() if own in mine), None)
            if terms.primitive(fact)[1] is terms.primitive(term)[1]:
                site, shared = site or term, shared + known.pattern.size
            needed = [goal(where, put(own, values), signs) for own, signs in known.hypotheses]
            unmet = [own for own in needed if not own.is_evident]
            if fact.args and not any(where.shows(own.term, sg.other(own.signs)) for own in unmet):
                size = sum(value.size for value in values.values())
                by_site.setdefault(site, []).append(Instance(values, site, shared, nearby, len(unmet), size))
    best = [min(own, key=order) for own in by_site.values() for order in (_by_fit, _by_simplicity)]
    distinct = {known.at(own.values): own for own in sorted(best, key=_by_fit, reverse=True)}
    return sorted(distinct.values(), key=_by_fit)[:_MOST_INSTANCES]


def _by_fit(own: Instance) -> tuple[int, ...]:
    return -own.shared, own.unmet, -own.nearby, own.size


def _by_simplicity(own: Instance) -> tuple[int, ...]:
    return own.unmet, own.size


def _candidates(known: KnownResult, where: Context, term: Term, parts: Sequence[Term]) -> list[Values]:
    in_sight = frozenset[Symbol]().union(*map(symbols_in, (term, *where.facts)))
    # A step of a proof is mostly stated in the names of its theorem.
    by_name = {unknown: leaf for leaf, unknown in known.unknowns.items() if symbol_of(leaf) in in_sight}
    found: list[Values] = [by_name] if len(by_name) == len(known.unknowns) else []
    with METER.trying(_MATCHING * (1 + known.is_asked_for)):
        for values in islice(_by_anchors(known, known.anchors, parts, {}), _MOST_CANDIDATES):
            found += islice(_completed(known, where, values, by_name), 2) if values else ()
        if term.size < 40 and not term.height:
            for values in islice(known.matcher.matches_fact((known.pattern, sg.POSITIVE), (term, sg.POSITIVE), {}), 3):
                found += islice(_completed(known, where, values, by_name), 2)
    return found


def _is_monomial(term: Term) -> bool:
    return all(not atom.args for atom in terms.atoms(term))


def _core(term: Term) -> Term:
    """Without a rational factor."""
    return terms.product(terms.factors(term)[1])


def _parts(wholes: Iterable[Term]) -> dict[Term, None]:
    """A product's exponentials and powers count by themselves too."""
    found = [part for whole in wholes for part in terms.subterms(whole) if part.op != "+" and part.args]
    for product in [part for part in found if part.op == "*" and len(part.args) > 1]:
        pairs = list(zip(product.args, product.data))
        found += [terms.product(pair for pair in pairs if pair[0].op == "exp")]
        found += [base**power for base, power in pairs if base.op != "exp" and power != 1]
    return dict.fromkeys(sorted((part for part in found if part.args), key=lambda part: -part.size))


def _head(term: Term) -> str:
    return "*" if term.op == "exp" else "entry" if "entry" in term.op else term.op


def _by_anchors(known: KnownResult, anchors: Sequence[Term], parts: Sequence[Term], values: Values) -> Iterator[Values]:
    """Each anchor is matched with some part, or left out."""
    settled = {symbol for unknown in values for symbol in unknowns_in(unknown)}
    anchors = [anchor for anchor in anchors if unknowns_in(anchor) - settled]
    # A monomial fits almost anything, so it leads only in a result that has nothing else.
    if not anchors or (not values and _is_monomial(anchors[0]) and not _is_monomial(known.anchors[0])):
        yield values
        return
    for part in parts:
        if _head(part) == _head(anchors[0]):
            for more in islice(known.matcher.matches(anchors[0], part, values), 3):
                yield from islice(_by_anchors(known, anchors[1:], parts, more), 6)
    yield from _by_anchors(known, anchors[1:], parts, values)


def _completed(known: KnownResult, where: Context, values: Values, by_name: Values) -> Iterator[Values]:
    """What the conclusion leaves open comes from matching hypotheses, or else has its own name."""
    missing = [unknown for unknown in known.unknowns.values() if unknown not in values]
    if not missing:
        yield values
        return
    if all(unknown in by_name for unknown in missing):
        yield {**by_name, **values}
    settled = {symbol for unknown in values for symbol in unknowns_in(unknown)}
    # A hypothesis that ties an open unknown to settled ones says most.
    tied = [own for own in known.hypotheses if unknowns_in(own[0]) - settled and unknowns_in(own[0]) & settled]
    for pattern, signs in sorted(tied, key=lambda own: (len(unknowns_in(own[0]) - settled), -own[0].size))[:3]:
        for fact in where.facts.items():
            for more in islice(known.matcher.matches_fact((pattern, signs), fact, values), 1):
                if len(more) > len(values) and _is_about_the_same(put(pattern, values), fact[0]):
                    yield from islice(_completed(known, where, more, by_name), 1)


def _is_about_the_same(pattern: Term, fact: Term) -> bool:
    return symbols_in(pattern) - unknowns_in(pattern) <= symbols_in(fact)

"""From a goal about means to one about numbers, to which every other rule applies."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import product

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context, goal
from lemmata.checks.kernel.definedness import own_conditions
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import Term


def name(target: Goal, meanings: Mapping[Term, Term]) -> Premises:
    """Give new names to means: a variable m for E(X), or the entry m[i] for E(X[i]) at every integer i.

    A hypothesis that still depends on the law is dropped.
    """
    used = {leaf.data[0] for term in (target.term, *target.context.facts, *meanings.values()) for leaf in leaves(term)}
    require(
        len({new.data[0] for new in meanings if new.op in ("real", "entry")} - used) == len(meanings),
        "a name is not new",
    )
    for new, meaning in meanings.items():
        require(all(index.op == "integer" and not index.is_random for index in new.args), "a malformed name")
        require(len(set(new.args)) == len(new.args) and meaning.op in terms.OVER_OUTCOMES, "a malformed name")
    taken = frozenset().union(*[term.free for pair in meanings.items() for term in pair])

    @cache
    def named(term: Term) -> Term:
        if not term.uses_law:
            return term
        if term.op in terms.OVER_OUTCOMES:
            return next(names_of(term, meanings), term)
        if term.op in terms.BINDERS:
            index, body = terms.opened(term, taken)
            return terms.binder(term.op, index, named(term.args[0]), named(term.args[1]), named(body))
        return terms.rebuilt(term, [named(arg) for arg in term.args])

    require(not named(target.term).uses_law, "a mean in the goal has no name")
    facts = [(named(term), signs) for term, signs in target.context.facts.items()]
    return Premises([goal(context(fact for fact in facts if not fact[0].uses_law), named(target.term), target.signs)])


def names_of(term: Term, meanings: Mapping[Term, Term]) -> Iterator[Term]:
    subscripts = [index for index in _subscripts(term) if index.free <= term.free and _is_polynomial(index)]
    for new, meaning in meanings.items():
        for indices in product(subscripts, repeat=len(new.args)) if meaning.op == term.op else ():
            with suppress(Rejected):
                values = dict(zip(new.args, indices))
                if terms.substitute(meaning, values) is term and _keeps_its_conditions(meaning, values):
                    yield terms.rebuilt(new, list(indices))


def _keeps_its_conditions(term: Term, values: Mapping[Term, Term]) -> bool:
    """True only if the term has a value at those indices wherever the result of putting them in has one.

    Otherwise one entry could name two numbers: (i − a)/(i − b) becomes 0 at a, and 1/2 at 2a − b, even where a = b.
    """
    if term.free.isdisjoint(values) or not _has_conditions(term):
        return True
    whole, args = terms.substitute(term, values), [terms.substitute(arg, values) for arg in term.args]
    if whole.op != term.op or not all(_keeps_its_conditions(arg, values) for arg in term.args):
        return False
    match term.op:
        case "+":
            return all(new in whole.args for old, new in zip(term.args, args) if _has_conditions(old))
        case "*":
            return len(args) == len(whole.args) and {*zip(args, term.data)} == {*zip(whole.args, whole.data)}
        case "cases":
            return terms.primitive(args[0])[1] is whole.args[0] and {*args[1:]} == {*whole.args[1:]}
    return tuple(args) == whole.args


@cached
def _has_conditions(term: Term) -> bool:
    return term is terms.UNDEFINED or bool(own_conditions(term)) or any(map(_has_conditions, term.args))


def _is_polynomial(index: Term) -> bool:
    """Such an integer is defined everywhere."""
    return all(part.op in ("number", "integer", "+", "*") for part in terms.subterms(index))


@cached
def _subscripts(term: Term) -> tuple[Term, ...]:
    """Guesses, each of which is checked."""
    own = [arg for arg in term.args if terms.is_integral(arg) and not arg.is_random and not arg.height]
    own = own if "entry" in term.op or term.op in ("observed", "total", "all") else []
    own += [term] if term.op == "integer" and not term.is_random else []
    return tuple(dict.fromkeys([*own, *[index for arg in term.args for index in _subscripts(arg)]]))


@cached
def leaves(term: Term) -> frozenset[Term]:
    """Its variables and entries, in binders and means too."""
    return frozenset([term] * (term.op in terms.LEAVES)).union(*map(leaves, term.args))


RULES = (name,)

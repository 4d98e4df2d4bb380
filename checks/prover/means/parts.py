"""The parts of a term about means: its means, what it reads of an outcome, and its slopes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.outcomes import OPEN, is_fixed_by
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.rules.naming import leaves
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.solving import grouped, solutions

_ARGUMENT = terms.variable("%argument")


def means(*wholes: Term) -> list[Term]:
    """Those outside every sum and every other mean."""
    return list({part: None for whole in wholes for part in terms.subterms(whole) if part.op == "mean"})


@cached
def all_parts(term: Term) -> tuple[Term, ...]:
    """At any depth. Some may hold the variable of a binder."""
    return tuple(dict.fromkeys([term, *[part for arg in term.args for part in all_parts(arg)]]))


def is_open(term: Term) -> bool:
    """Whether it holds the variable of a binder that it stood under."""
    return any(x.data[0].startswith("#") for x in term.free)


def nested_means(term: Term) -> list[Term]:
    return [part for part in all_parts(term) if part.op == "mean" and not is_open(part)]


def is_random_leaf(term: Term) -> bool:
    return term.op in terms.LEAVES and term.data[0].startswith(terms.RANDOM)


@cached
def random_names(term: Term) -> frozenset[str]:
    return frozenset(leaf.data[0] for leaf in leaves(term) if is_random_leaf(leaf))


def hypotheses(where: Context) -> list[Term]:
    """The facts that relate means and numbers."""
    return [fact for fact in where.facts if fact.uses_law and not terms.is_truth(fact)]


def independences(where: Context) -> list[Term]:
    return [fact for fact, signs in where.facts.items() if fact.op in ("independent", "iid") and signs == sg.POSITIVE]


def moving(where: Context, term: Term, known: Term) -> list[Term]:
    """The variables, entries, sums and means in it that a bar does not fix."""
    found: dict[Term, None] = {}

    def visit(part: Term) -> None:
        if not is_fixed_by(where, part, known):
            if part.op in terms.LEAVES or part.op in terms.BINDERS or part.op in terms.OVER_OUTCOMES:
                found[part] = None
            else:
                for arg in part.args:
                    visit(arg)

    visit(term)
    return list(found)


@cached
def reads(term: Term) -> Term:
    """A bar that fixes the term, if its subscripts are simple."""
    if not term.is_random:
        return outcomes.NOTHING
    if term.op in terms.OVER_OUTCOMES:
        return term.args[0]
    if term.op in terms.OVER_INDICES and term.op not in terms.SERIES:
        index, body = terms.opened(term)
        rows = outcomes.bar(_over_range(part, index, *term.args[:2]) for part in reads(body).args)
        return outcomes.joined(rows, *map(reads, term.args[:2]))
    inner = outcomes.joined(*map(reads, term.args))
    if not is_random_leaf(term):
        return inner
    ends = term.args[0].args[:2] if term.args and term.args[0].op == "argmax" else ()
    return outcomes.joined(inner, outcomes.bar([outcomes.observed(term, *ends)]))


def _over_range(part: Term, index: Term, low: Term, high: Term) -> Term:
    ends = [terms.substitute(end, {index: place}) for end, place in zip(part.args, (low, high))]
    return terms.over_outcomes("observed", ends, part.data)


def changed_outside(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """With the parts that `change` gives a value replaced, in sums too, but not in means."""
    if (new := change(term)) is not None:
        return new
    if not term.args or term.op in terms.OVER_OUTCOMES:
        return term
    if term.op in terms.BINDERS:
        index, body = terms.opened(term, frozenset([terms.variable("%index", integer=True)]))
        return terms.binder(term.op, index, term.args[0], term.args[1], changed_outside(body, change))
    return terms.rebuilt(term, [changed_outside(arg, change) for arg in term.args])


def put_outside(term: Term, values: Mapping[Term, Term]) -> Term:
    """A substitution that enters neither means nor sums."""
    if term in values:
        return values[term]
    if not term.args or term.op in terms.OVER_OUTCOMES or term.op in terms.BINDERS:
        return term
    return terms.rebuilt(term, [put_outside(arg, values) for arg in term.args])


def size(term: Term) -> Term:
    return terms.cases(term, sg.NONNEGATIVE, term, -term)


def marked(body: Term) -> Term:
    """What stands for its mean in the form of an average."""
    return outcomes.mean(body, OPEN)


def closed(form: Term, known: Term) -> Term:
    return with_marks(form, lambda body: outcomes.mean(body, known))


def with_marks(form: Term, put: Callable[[Term], Term]) -> Term:
    return changed_outside(form, lambda part: put(part.args[1]) if part.op == "mean" and part.args[0] is OPEN else None)


def opened(term: Term, known: Term) -> Term:
    """With each outermost mean given that bar marked."""
    return changed_outside(term, lambda p: marked(p.args[1]) if p.op == "mean" and p.args[0] is known else None)


@cached
def polynomial(where: Context, body: Term, known: Term) -> dict[Term, Term]:
    """The body as Σ key·value, where the bar fixes the values."""

    def by_indicator(part: Term) -> Term | None:
        if part.op != "cases" or is_fixed_by(where, part, known):
            return None
        test, *branches = part.args
        is_step = all(terms.is_truth(own) or is_fixed_by(where, own, known) for own in branches) or ZERO in branches
        if not is_step or any(defined(outcomes.given(where, known), own) for own in branches):
            return part
        yes, no = [changed_outside(own, exponential) for own in branches]
        return no + (yes - no) * (
            test if terms.is_truth(test) and part.data[0] == sg.POSITIVE else terms.cases(test, part.data[0], ONE, ZERO)
        )

    def exponential(part: Term) -> Term | None:
        if part.op in terms.BINDERS or set(part.args[1:]) == {ZERO, ONE}:
            return part
        return simplified(outcomes.given(where, known), part) if part.op in ("exp", "log") else by_indicator(part)

    flat = changed_outside(body, exponential)
    groups = grouped(expanded(flat), lambda base: not is_fixed_by(where, base, known))
    return {key: value for key, value in groups.items() if value is not ZERO}


@cached
def slope(term: Term, part: Term) -> Term:
    """A guess at the derivative by any part. Each branch is taken by itself, and sums and means stay fixed."""
    if term is part:
        return ONE
    if part not in terms.subterms(term):
        return ZERO
    match term.op:
        case "+":
            return terms.combination((slope(arg, part), weight) for arg, weight in zip(term.args, term.data[1:]))
        case "*":
            return terms.added(term / base * slope(base, part) * power for base, power in zip(term.args, term.data))
        case "cases":
            return terms.cases(term.args[0], term.data[0], slope(term.args[1], part), slope(term.args[2], part))
        case name if name in FUNCTIONS and FUNCTIONS[name].derivative:
            outer = derivative(terms.function(name, *term.args[:-1], _ARGUMENT), _ARGUMENT)
            return terms.substitute(outer, {_ARGUMENT: term.args[-1]}) * slope(term.args[-1], part)
    return ZERO


def in_order(parts: Iterable[Term]) -> list[Term]:
    return sorted(set(parts), key=lambda part: (part.size, part.key))


@cached
def roots(term: Term, part: Term) -> list[Term]:
    """Values of any part at which the term may be zero. The sums and means that hold that part stay fixed."""
    opaque = [own for own in terms.subterms(term) if own is part or own.op in ("mean", "total") or "entry" in own.op]
    names = {own: terms.variable(f"%{own.key.hex()}") for own in (*opaque, part)}
    found = solutions(put_outside(term, names), names[part])
    return [terms.substitute(root, {name: own for own, name in names.items()}) for root in found]

"""The functions that a goal speaks of, and the points at which it takes them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, count

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.mappings import Differentiable, Space, component
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term

# The index at which a sum, or a vector, is looked at.
PLACE = terms.variable("%place", integer=True)


@cached
def is_about_functions(term: Term) -> bool:
    """Or about all reals."""
    return bool(term.height) and (term.op in (*terms.OPAQUE, "forall") or any(map(is_about_functions, term.args)))


@cached
def is_quantified(term: Term) -> bool:
    return term.op in ("forall", "differentiable") or (is_about_functions(term) and any(map(is_quantified, term.args)))


@cached
def closed_parts(term: Term) -> tuple[Term, ...]:
    """Its subterms that use no variable of a binder around them, operands first. Means are not entered."""
    inner = () if term.op in terms.OVER_OUTCOMES else term.args
    own = [] if any(x.data[0].startswith("#") for x in term.free) else [term]
    return tuple(dict.fromkeys([*[part for arg in inner for part in closed_parts(arg)], *own]))


def calls_in(*wholes: Term) -> list[Term]:
    """Values and gradients."""
    parts = [part for whole in wholes if is_about_functions(whole) for part in closed_parts(whole)]
    return list(dict.fromkeys(part for part in parts if part.op in ("call", "gradient")))


def points_in(where: Context, wholes: Iterable[Term]) -> dict[str, list[Term]]:
    """For each function, in normal form."""
    found: dict[str, dict[Term, None]] = {}
    for call in calls_in(*wholes):
        found.setdefault(call.data[0], {})[simplified(where, call).args[0]] = None
    return {name: list(points) for name, points in found.items()}


def space_of(point: Term) -> Space:
    return Space(point.args[1] if point.op == "vector" else None)


def entry_of(point: Term, space: Space, place: Term = PLACE) -> Term:
    return component(point, place, space.size) if space.size else point


def distance_squared(a: Term, b: Term) -> Term:
    return space_of(a).total(lambda x, y: (x - y) ** 2, a, b)


def differentiability(where: Context, name: str) -> Term | None:
    known = [fact for fact, signs in where.facts.items() if fact.op == "differentiable" and signs == sg.POSITIVE]
    return next((fact for fact in known if fact.data[0] == name), None)


def is_everywhere(differentiable: Term) -> bool:
    box = Differentiable.of(differentiable)
    return box.above == box.below == sg.ANY


def new_names(wholes: Iterable[Term], letters: str) -> Iterator[str]:
    """For variables, arrays or functions."""
    taken = {symbol[0] for whole in wholes for symbol in symbols_in(whole)}
    options = chain(letters, (f"{letter}{suffix}" for suffix in count(1) for letter in letters))
    return (name for name in options if name not in taken)


def without_functions(where: Context) -> Context:
    return where.without(filter(is_about_functions, where.facts))


def is_unbounded(goal: Goal) -> bool:
    """Whether a summand is a number that no hypothesis and no other summand reads. No sample could show that."""
    parts = [part for part, _ in terms.summands(goal.term)[1]]
    lone = [x for x in parts if x.op == "real" and x not in goal.context.free]
    return any(sum(x in part.free for part in parts) == 1 for x in lone)

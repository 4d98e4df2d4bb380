"""Guesses at the solutions of an equation, and the bounds that hypotheses put on a variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.polynomials import expanded, factored, monomials
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import HALF, ONE, PI, ZERO, Term


class Bound(NamedTuple):
    end: Term
    closed: bool


def grouped(term: Term, wanted: Callable[[Term], bool]) -> dict[Term, Term]:
    """A sum as Σ key·value, where each key is made of the wanted bases and each value of the others."""
    groups: dict[Term, list[Term]] = {}
    for monomial in monomials(term):
        scale, parts = terms.factors(monomial)
        chosen = [part for part in parts if wanted(part[0])]
        if len(chosen) == len(parts):
            key, value = terms.primitive(monomial)[1] if parts else ONE, terms.number(scale)
        else:
            key = terms.product(chosen) if chosen else ONE
            value = monomial / key if chosen else monomial
        groups.setdefault(key, []).append(value)
    return {key: terms.added(group) for key, group in groups.items()}


def without_variable(where: Context, x: Term) -> Context:
    return where.without(fact for fact in where.facts if x in fact.free)


def mentions(term: Term, unknown: Term) -> bool:
    return unknown in term.free or (unknown.op not in ("real", "integer") and unknown in terms.subterms(term))


@cached
def by_powers(term: Term, unknown: Term) -> dict[Term, Term]:
    groups = grouped(term, lambda base: mentions(base, unknown))
    if any(base.op == "+" and power.q == 1 and power > 0 for key in groups for base, power in terms.factors(key)[1]):
        return grouped(expanded(term), lambda base: mentions(base, unknown))
    return groups


def linear_parts(term: Term, unknown: Term) -> tuple[Term, Term] | None:
    """a and b, if the term is a·unknown + b."""
    groups = by_powers(term, unknown)
    return (groups[unknown], groups.get(ONE, ZERO)) if groups.keys() - {ONE} == {unknown} else None


@cached
def linear_bounds(where: Context, x: Term) -> tuple[list[Bound], list[Bound]]:
    """The lower and the upper ones."""
    lows, highs = [], []
    for term, signs in where.facts.items():
        if x in term.free and signs != sg.NONZERO and term.size < 400 and (parts := linear_parts(term, x)):
            slope = where.signs(parts[0])
            if slope in (sg.POSITIVE, sg.NEGATIVE):
                bound, above = Bound(-parts[1] / parts[0], bool(signs & sg.NULL)), sg.of_product(signs, slope)
                if not above & sg.NEGATIVE:
                    lows.append(bound)
                if not above & sg.POSITIVE:
                    highs.append(bound)
    return lows, highs


@cached
def ends(where: Context, x: Term) -> tuple[list[Bound], list[Bound]]:
    """The bounds that no other evidently implies. Where there is none, an infinite one."""
    base = without_variable(where, x)
    sides = []
    for bounds, direction, unbounded in zip(linear_bounds(where, x), (1, -1), (terms.LOWEST, terms.HIGHEST)):
        kept = sorted(bounds, key=lambda bound: (-bound.closed, -bound.end.size))
        for bound in list(kept):
            for other in kept:
                margin = base.signs((other.end - bound.end) * direction) if other is not bound else sg.ANY
                if not margin & sg.NEGATIVE and (bound.closed or not other.closed or not margin & sg.NULL):
                    kept.remove(bound)
                    break
        sides.append(kept or [Bound(unbounded, False)])
    return sides[0], sides[1]


@cached
def solutions(term: Term, unknown: Term) -> list[Term]:
    """Some values of `unknown` at which the term may be zero. They need not be defined."""
    roots: list[Term] = []
    for base, power in terms.factors(factored(term))[1]:
        if power > 0 and mentions(base, unknown):
            roots += _solved(base, ZERO, unknown)
    return [value for value in dict.fromkeys(roots) if value is not terms.UNDEFINED and not mentions(value, unknown)]


def _solved(term: Term, value: Term, unknown: Term) -> Iterator[Term]:
    """Of term = value, where `value` is free of the unknown."""
    if term is unknown:
        yield value
    elif value is terms.UNDEFINED:
        return
    elif term.op == "+":
        yield from _solved_sum(term - value, unknown)
    elif term.op == "*":
        inner = [(base, power) for base, power in zip(term.args, term.data) if mentions(base, unknown)]
        value = value / terms.product(part for part in zip(term.args, term.data) if part not in inner)
        if len(inner) == 1:
            (base, power), root = inner[0], value ** (1 / inner[0][1])
            if power.p % 2 and power.q == 1 and power != 1 and power != -1:
                yield from _solved(base, -((-value) ** (1 / power)), unknown)
            yield from _solved(base, root, unknown)
            yield from _solved(base, -root, unknown) if power.p % 2 == 0 and power.q == 1 else ()
        elif all(base.op == "exp" for base, _ in inner):
            yield from _solved(terms.added(base.args[0] * power for base, power in inner), terms.log(value), unknown)
        elif all(base.op in ("real", "+") for base, _ in inner) and all(abs(power) == 1 for _, power in inner):
            yield from _solved_sum(_numerator(terms.product(inner) - value), unknown)
    elif inverse := _INVERSES.get(term.op):
        for inner_value in inverse(value):
            yield from _solved(term.args[0], inner_value, unknown)


def _numerator(term: Term) -> Term:
    return expanded(terms.product(part for part in terms.factors(factored(term))[1] if part[1] > 0))


def _solved_sum(term: Term, unknown: Term) -> Iterator[Term]:
    groups = dict(by_powers(term, unknown))
    rest = groups.pop(ONE, ZERO)
    keys = sorted(groups, key=lambda key: (key.size, key.key))
    if len(keys) == 1:
        yield from _solved(keys[0], -rest / groups[keys[0]], unknown)
    elif len(keys) == 2 and rest is ZERO and (ratio := keys[0] / keys[1]).size < keys[0].size + keys[1].size + 2:
        if all(key.op == "log" for key in keys):
            yield from _solved_logarithms(groups, rest, unknown)
        elif len({base.op for base, _ in terms.factors(ratio)[1]}) == 1:
            yield from _solved(ratio, -groups[keys[1]] / groups[keys[0]], unknown)
    elif keys and all(key.op == "log" for key in keys):
        yield from _solved_logarithms(groups, rest, unknown)
    elif len(keys) == 2:
        for first, second in (keys, keys[::-1]):
            if first**2 is second:
                root = factored(groups[first] ** 2 - groups[second] * rest * 4) ** HALF
                for sign in (1, -1):
                    yield from _solved(first, (root * sign - groups[first]) / (groups[second] * 2), unknown)


def _solved_logarithms(groups: dict[Term, Term], rest: Term, unknown: Term) -> Iterator[Term]:
    """c·log(a) − c·log(b) + rest = 0."""
    (first, weight), *others = groups.items()
    if len(others) == 1 and factored(others[0][1] + weight) is ZERO:
        yield from solutions(first.args[0] - others[0][0].args[0] * terms.exp(factored(-rest / weight)), unknown)


def _angles(value: Term, name: str) -> list[Term]:
    return [PI * fmpq(k, 12) for k in range(-24, 25) if terms.function(name, PI * fmpq(k, 12)) is value]


_INVERSES: dict[str, Callable[[Term], list[Term]]] = {
    "exp": lambda value: [terms.log(value)],
    "log": lambda value: [terms.exp(value)],
    "atan": lambda value: [terms.function("sin", value) / terms.function("cos", value)],
    "erfc": lambda value: [ZERO] if value is ONE else [],
    "sin": lambda value: _angles(value, "sin") if not value.free else [],
    "cos": lambda value: _angles(value, "cos") if not value.free else [],
    **dict.fromkeys(("lambertw0", "lambertw-1"), lambda value: [value * terms.exp(value)]),
}

"""Rules of algebra."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise

from flint import fmpq, fmpq_poly

from lemmata.checks.kernel import functions, smt, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same, simplified
from lemmata.checks.kernel.polynomials import expanded
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.effort import METER

_HIGHEST_DEGREE = 200
# Far more than any search allows, so that another version of Z3 still finishes.
_Z3_RESOURCES = 200_000_000


def simplify(target: Goal) -> Premises:
    """Refine each hypothesis under the others, and then the term."""
    where = target.context
    for term, signs in target.context.facts.items():
        if term in where.facts and any(part.op not in ("real", "integer", "+") for part in terms.subterms(term)):
            others = where.without([term])
            if (changed := simplified(others, term)) is not term:
                where = others.assume(changed, signs & where.facts[term])
    return Premises([goal(where, simplified(where, target.term), target.signs)])


def product(target: Goal, factors: Sequence[Term], signs: Sequence[Signs]) -> Premises:
    return _combined(target, factors, signs, terms.multiplied(factors), reduce(sg.of_product, signs, sg.POSITIVE))


def addition(target: Goal, parts: Sequence[Term], signs: Sequence[Signs]) -> Premises:
    return _combined(target, parts, signs, terms.added(parts), reduce(sg.of_sum, signs, sg.NULL))


def _combined(target: Goal, parts: Sequence[Term], signs: Sequence[Signs], whole: Term, result: Signs) -> Premises:
    require(len(parts) == len(signs) and sg.within(result, target.signs), "those signs do not give the goal's")
    require(same(target.context, target.term, whole), "the parts do not make up the term")
    return Premises([goal(target.context, part, own) for part, own in zip(parts, signs)])


def compare(target: Goal, left: Term, right: Term, through: str, power: int) -> Premises:
    """left − right has the sign of f(left) − f(right), for f one of log, exp and a power on [0, ∞)."""
    where = target.context
    require(same(where, target.term, left - right), "the term is not that difference")
    require(through in ("log", "exp", "power") and power >= 1, "that function is not known to increase")
    domain = {"log": sg.POSITIVE, "exp": sg.ANY, "power": sg.NONNEGATIVE}[through]
    first, second = [side**power if through == "power" else terms.function(through, side) for side in (left, right)]
    return Premises([goal(where, first - second, target.signs)], [goal(where, side, domain) for side in (left, right)])


def floor(target: Goal, of: Term) -> Premises:
    """x − 1 < floor(x) ≤ x."""
    rest = of - terms.function("floor", of)
    where = target.context.assume(rest, sg.NONNEGATIVE).assume(rest - 1, sg.NEGATIVE)
    return Premises([target._replace(context=where)], defined(target.context, of))


def known(target: Goal, of: Term) -> Premises:
    """The facts that the table of functions has of a term, as far as their conditions are evident."""
    require(of.op in functions.FUNCTIONS, "that term is no function")
    where, names = target.context, functions.names_in(of)
    side = [*defined(where, of)]
    for condition, fact in functions.FUNCTIONS[of.op].known:
        if all(where.shows(*needed) for needed in functions.facts(condition, names)):
            for term, signs in functions.facts(fact, names):
                side += defined(where, term)
                where = where.assume(term, signs)
    for other in _calls_above(target, of):
        where = where.assume(other - of, sg.NONNEGATIVE)
    return Premises([target._replace(context=where)], side)


def _calls_above(target: Goal, call: Term) -> Iterator[Term]:
    """The goal's calls of the same monotone function that are evidently defined, and at least `call`."""
    where, directions = target.context, functions.FUNCTIONS[call.op].directions
    for other in dict.fromkeys(part for term in (target.term, *where.facts) for part in terms.subterms(term)):
        if directions and other.op == call.op and not defined(where, other):
            moves = zip(other.args, call.args, directions, strict=True)
            if all(where.shows((new - old) * direction, sg.NONNEGATIVE) for new, old, direction in moves):
                yield other


def sturm(target: Goal, x: Term, low: Term, high: Term) -> Premises:
    """A polynomial in x with no root between two rationals, or infinities, keeps its sign there."""
    polynomial = as_polynomial(target.term, x)
    require(not polynomial.is_zero() and x.op in ("real", "integer"), "that is not a polynomial in one variable")
    require(low.op in ("number", "lowest") and high.op in ("number", "highest"), "the ends must be rational")
    chain = [polynomial, polynomial.derivative()]
    while not chain[-1].is_zero():
        METER.spend(20 + chain[-1].degree() ** 3 / 10)
        rest = -(chain[-2] % chain[-1])
        chain.append(rest if rest.is_zero() else rest / abs(rest.leading_coefficient()))

    def values(end: Term) -> list[fmpq]:
        if end.op == "number":
            return [link(end.data[0]) for link in chain[:-1]]
        return [link.leading_coefficient() * (-1 if end.op == "lowest" else 1) ** link.degree() for link in chain[:-1]]

    def changes(end: Term) -> int:
        return sum(a != b for a, b in pairwise([value > 0 for value in values(end) if value]))

    require(values(low)[0] and values(high)[0] and changes(low) == changes(high), "the polynomial has a root there")
    require(sg.sign_of(values(low)[0]) & target.signs, "the polynomial has the other sign")
    sides = [x - low] * (low.op == "number") + [high - x] * (high.op == "number")
    return Premises((), [goal(target.context, side, sg.NONNEGATIVE) for side in sides])


def as_polynomial(term: Term, x: Term) -> fmpq_poly:
    constant, parts = terms.summands(expanded(term))
    found = fmpq_poly([constant])
    for part, weight in parts:
        (base, power), *others = terms.factors(part)[1]
        require(base is x and not others and power.q == 1 and 0 < power <= _HIGHEST_DEGREE, "that is no polynomial")
        found += fmpq_poly([0] * int(power.p) + [weight])
    return found


def z3(target: Goal) -> Premises:
    """The one rule that trusts Z3."""
    require(smt.has_no_counterexample(target, _Z3_RESOURCES), "Z3 does not confirm it")
    return Premises()


RULES = (simplify, product, addition, compare, floor, known, sturm, z3)

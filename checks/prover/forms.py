"""Terms with the sign of a goal's whose derivative may be simpler, and the steps that lead to them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.normal import normal, simplified
from lemmata.checks.kernel.polynomials import factored
from lemmata.checks.kernel.support import Rejected, cached, require
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.plans import Plan, variables
from lemmata.checks.prover.sampling import side
from lemmata.checks.prover.solving import grouped, linear_bounds

_LARGEST = 2_500
_STUBBORN = ("exp", "sin", "cos")


class Form(NamedTuple):
    """The goal's term is `multiplier`·`term`. With `sides`, that `term` is log a − log b and stands for a − b."""

    term: Term
    multiplier: Term = ONE
    sides: tuple[Term, Term] | None = None

    @property
    def conditions(self) -> tuple[Term, ...]:
        """What must keep its sign."""
        return (self.multiplier, *(self.sides or ()))


def is_transcendental(term: Term) -> bool:
    return any(atom.free and atom.op not in ("real", "integer") for atom in terms.atoms(term))


@cached
def core(where: Context, term: Term) -> Term:
    """The product of those factors whose sign is not evident, each once."""
    parts = terms.factors(factored(term))[1]
    doubtful = [
        base for base, power in parts if power.q == 1 and power.p % 2 and where.signs(base) & sg.NONZERO == sg.NONZERO
    ]
    return terms.multiplied(doubtful)


@cached
def difficulty(where: Context, term: Term) -> tuple[int, int]:
    """Mostly the number of unlike transcendental parts in a factor of unknown sign."""
    hardest, size = 0, 0
    for base, _ in terms.factors(core(where, term))[1]:
        kinds = grouped(base, is_transcendental)
        atoms = {atom for atom in terms.subterms(base) if atom.free and atom.op in FUNCTIONS}
        hardest, size = max(hardest, len(kinds) - 1 + len(atoms)), size + base.size
    return hardest, size


@cached
def slope(where: Context, term: Term, x: Term) -> Term:
    return simplified(where, derivative(term, x))


@cached
def forms(where: Context, term: Term, x: Term) -> list[Form]:
    """Those with the simplest derivative in x first."""
    by_slope: dict[Term, tuple[tuple[int, int], Form]] = {}
    for form in _candidates(where, term, x):
        with suppress(Rejected):
            if x in form.term.free and (rate := factored(slope(where, form.term, x))).size < _LARGEST:
                hardest, size = difficulty(where, rate)
                by_slope.setdefault(core(where, rate), ((hardest, size + 4 * (form.term is not term)), form))
                if not hardest and form.term is term:  # Nothing is simpler than an algebraic derivative.
                    break
    return [form for _, form in sorted(by_slope.values(), key=lambda pair: pair[0])]


def _candidates(where: Context, term: Term, x: Term) -> Iterator[Form]:
    yield Form(term)
    whole, main = factored(term), core(where, term)
    if main.op != "+":
        return
    divisors = [ONE]
    for atom in sorted(terms.atoms(main), key=terms.by_key):
        if x in atom.free and atom.op not in ("real", *_STUBBORN):
            powers = grouped(main, lambda base, atom=atom: base is atom)  # type: ignore[misc]
            divisors.append(powers[max(powers, key=lambda key: sum(power for _, power in terms.factors(key)[1]))])
    waves = grouped(main, lambda base: base.op in _STUBBORN and x in base.free)
    if 1 < len(waves) <= 4:
        divisors += [
            key * value
            for key, value in waves.items()
            if not any(x in a.free and a.op != "real" for a in terms.atoms(value))
        ]
        divisors += waves
    for divisor in dict.fromkeys(_moving_part(divisor, x) for divisor in divisors):
        yield Form(main / divisor, whole / main * divisor)
    if sides := two_sides(where, main, x):
        yield Form(simplified(where, terms.log(sides[0]) - terms.log(sides[1])), whole / main, sides)


def _moving_part(term: Term, x: Term) -> Term:
    return terms.product(part for part in terms.factors(factored(term))[1] if x in part[0].free)


def two_sides(where: Context, term: Term, x: Term | None = None) -> tuple[Term, Term] | None:
    """a and b with term = a − b, each a product with its own exponentials, or else with its own roots."""

    def moves(base: Term) -> bool:
        return x in base.free if x else bool(base.free)

    exponentials = [atom for atom in terms.atoms(term) if atom.op == "exp" and moves(atom)]
    hardest = max(exponentials, key=lambda atom: (atom.size, atom.key), default=None)
    for wanted in (lambda base: base.op == "exp" and moves(base), lambda base: base is hardest):
        groups = [factored(key * value) for key, value in grouped(term, wanted).items()]
        if len(groups) == 2:
            first, second = groups if (side(where, groups[0]) or -side(where, groups[1])) >= 0 else groups[::-1]
            return first, -second
    return None


def off_the_boundary(plan: Plan, goal: Goal, term: Term) -> Goal:
    """Split off each closed side of the domain on which `term` is zero or undefined."""
    for x in variables(term):
        for bounds, direction in zip(linear_bounds(goal.context, x), (1, -1)):
            for end, closed in bounds:
                reached = closed and not goal.context.shows(x - end, sg.NONZERO)
                if reached and normal(goal.context, terms.substitute(term, {x: end})) in (ZERO, terms.UNDEFINED):
                    goal, edge = plan.apply(goal, "split", on=(x - end) * direction, signs=sg.POSITIVE)
                    plan.easier.add(edge)
    return goal


def brought_into(plan: Plan, goal: Goal, form: Form) -> Goal:
    """The goal about the form's term, or about its negative."""
    if form.term is goal.term:
        return goal
    for term in form.conditions:
        for base, _ in terms.factors(term)[1]:
            goal = off_the_boundary(plan, goal, base)
    direction = side(goal.context, form.multiplier)
    require(direction, "a divisor changes sign")
    inner = form.sides[0] - form.sides[1] if form.sides else form.term
    if inner * direction is not goal.term:
        strictly = sg.NONNEGATIVE if goal.signs & sg.NULL else sg.POSITIVE
        parts = [form.multiplier * direction, inner * direction]
        scale, goal = plan.apply(goal, "product", factors=parts, signs=[strictly, goal.signs])
        plan.easier.add(scale)
    if not form.sides:
        return goal
    left, right = form.sides[::direction]
    if side(goal.context, left) < 0:
        left, right = -right, -left
    (goal,) = plan.apply(goal, "compare", left=left, right=right, through="log", power=1)
    return plan.rewrite(goal, simplified(goal.context, goal.term))

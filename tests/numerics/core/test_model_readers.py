"""The refuter's batches, the kernel and whole verdicts on random formulas, against the model."""

import random
import re
from collections import defaultdict
from fractions import Fraction
from functools import partial

import mpmath as mp
import numpy as np
import pytest
from flint import ctx, fmpq

from lemmata import Claim
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.support import Rejected, forget
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.refuter.instances import Batch, Point, to_float
from lemmata.checks.runner.verdict import check_claim
from lemmata.numerics.core import builtins
from lemmata.numerics.core.elaborator import Elaborator
from lemmata.numerics.core.standard import DENSITIES, LEARNING_NAMES, PROPERTY_NAMES, library_of, standard_library
from lemmata.numerics.effort import METER, OutOfWork, deep_recursion
from lemmata.numerics.evaluation.enclosures import Enclosures
from lemmata.numerics.evaluation.interpreter import Interpreter
from lemmata.numerics.evaluation.values import Value
from lemmata.numerics.exact.terms import Undefined, Unknown
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.primitives.binders import REDUCTIONS
from lemmata.numerics.primitives.functions import FUNCTIONS
from tests.checks.kernel import oracle

from . import model
from .generator import drawn, text_of
from .model import UNDEFINED, entries, entrywise
from .test_model_values import SEEDS, array_function_faults, evaluation_faults, is_close

# Each function has one turn in these.
_ONE_ROUND = SEEDS[: 2 * len(model.FUNCTIONS)]


def test_the_model_has_every_function_of_the_library():
    forms = {name for name in builtins.FORMS if not name.startswith("_")} - {"cases"}
    # These are no functions of numbers and arrays, or serve only the named laws. Each has tests of its own.
    others = {*LEARNING_NAMES, *PROPERTY_NAMES, "grad", "differentiable", *library_of(DENSITIES)}
    assert {*FUNCTIONS, *REDUCTIONS, *forms, *standard_library()} - others == set(model.FUNCTIONS)


def read(case):
    """As the refuter has it, and the formula itself."""
    claim = Claim(f"{case.formula.text} >= 0", case.ranges, let=case.lets)
    assert claim.meaning.extended == case.extended
    return Goal(claim, claim.meaning.formula), claim.meaning.read(parse_formula(case.formula.text))


def columns(case, goal, convert, dtype):
    """The sizes, and each other variable at all the points."""
    sizes = {size.name: int(case.points[0][size.name]) for size in goal.sizes}
    names = [variable.name for variable in goal.variables]
    return sizes, {name: np.array([entrywise(convert, x[name]) for x in case.points], dtype=dtype) for name in names}


def mismatches(case, found, wanted, agree):
    if found.shape != case.sizes:
        return [f"the shape is {found.shape}"]
    rows = np.broadcast_to(found.data[:, 0, 0], (len(wanted), *found.shape))
    return [f"{row}, not {own}" for row, own in zip(rows, wanted) if not all(map(agree, np.ravel(row), entries(own)))]


def float_faults(case):
    def agree(packed, wanted):
        if wanted is UNDEFINED:  # The pole of a special function looks like an overflow.
            return np.isnan(packed.real) or np.isinf(packed.imag) or has_channel
        return is_close(packed.real, wanted, 1e-6) or abs(packed.real - float(wanted)) <= packed.imag

    # Floats give a channel the benefit of the doubt if any one row sums to 1 only up to rounding.
    has_channel = not case.functions.isdisjoint({"joint_law", "output_law"})
    if not (truths := case.truths(in_doubles=True)):
        return None
    goal, formula = read(case)
    found = goal.in_floats(Batch(len(case.points), *columns(case, goal, float, float)))(formula)
    return mismatches(case, found, [value for value, _ in truths], agree)


def certified_faults(case):
    def agree(x, wanted):
        if isinstance(x, Undefined | Unknown):
            return isinstance(x, Unknown) or wanted is UNDEFINED
        return wanted is not UNDEFINED and is_close(to_float(x), wanted)

    if not case.values:
        return None
    goal, formula = read(case)
    sizes, values = columns(case, goal, lambda x: fmpq(x.numerator, x.denominator), object)
    points = [Point(sizes, {name: x[row, ...] for name, x in values.items()}) for row in range(len(case.points))]
    return mismatches(case, goal.exactly(points)(formula), case.values, agree)


def ball_faults(case):
    """A ball that is not finite says nothing."""

    def agree(ball, wanted):
        if not ball.is_finite():
            return True
        return wanted is not UNDEFINED and abs(float(ball) - float(wanted)) <= float(ball.rad()) + 1e-10

    if not case.values:
        return None
    (goal, formula), arithmetic = read(case), Enclosures()
    with ctx.workprec(100):
        sizes, values = columns(case, goal, lambda x: arithmetic.constant(x).item(), object)
        names = {name: Value(arithmetic.constant(Fraction(size))) for name, size in sizes.items()}
        names |= {name: Value(column[:, None, None]) for name, column in values.items()}
        return mismatches(case, Interpreter(arithmetic, names)(formula), case.values, agree)


def bounds(value, direction, chance):
    """An array that is just past the value in every entry, and one that falls just short of it in some entry."""

    def near(x):
        return Fraction(0) if x is UNDEFINED else Fraction(round(1000 * min(max(x, -(10**6)), 10**6)), 1000)

    places = iter(range(len(entries(value))))
    spoilt = chance.randrange(len(entries(value)))
    past = entrywise(lambda x: near(x) + Fraction(direction, 100), value)
    return past, entrywise(lambda x: x - Fraction(direction, 50) * (next(places) == spoilt), past)


def holds(value, relation, bound):
    return all(model.compared(relation, x, y) for x, y in zip(entries(value), entries(bound)))


def kernel_point(case, at, bound):
    """In the kernel an array has some value at any subscripts, and an index that is left free may be anything."""

    def entry_of(array, *subscripts):
        for subscript in subscripts:
            array = model.subscripted(array, subscript)
        return number(array)

    def number(x):
        if isinstance(x, mp.mpf):  # Once rounded, an entry of a recurrence would not meet its equation.
            raise model.Unsure
        return Fraction(0) if x is UNDEFINED else x

    def in_sequence(term, place, *others):
        # The first entry that is undefined is free. A later one may have an equation, which 0 would not meet.
        if place > 0 and all(UNDEFINED in entries(term(at, int(place) - back)) for back in (0, 1)):
            raise model.Unsure
        return entry_of(term(at, int(place)), *others)

    point = defaultdict(lambda: Fraction(1))
    for name, value in (at.point | {"z": bound}).items():
        point[name] = (lambda *places, own=value: entry_of(own, *places)) if isinstance(value, list) else value
    for name, term in case.sequences.items():
        point[name] = partial(in_sequence, term)
    return point


def kernel_faults(case, all_finite=False):
    """Wherever a claim is false or undefined, one of its goals must fail. None if one fails at every point."""
    if not case.values or case.functions & {"betainc", "betaincinv"}:  # The oracle lacks these.
        return None
    chance, faults, is_read = random.Random(case.seed), [], False
    relation, direction = chance.choice((("<", 1), (">", -1)))
    ranges = [*case.ranges, case.range_of("z", case.sizes)]
    claim = Claim(f"{case.formula.text} {relation} z", ranges, let=case.lets)
    try:
        forget()  # So that the work does not depend on earlier tests.
        with deep_recursion(), METER.allowing(80_000):
            goals = Obligations(claim.meaning, all_finite=all_finite).all_goals()
        if max(goal.term.height for goal in goals) > 4:  # The oracle writes out each nested sum.
            return None
        with mp.workdps(model.DIGITS):
            for at, value in zip(case.models(), case.values):
                for bound in bounds(value, direction, chance):
                    is_shown = not any(oracle.fails(goal, kernel_point(case, at, bound)) for goal in goals)
                    faults += [f"{value} {relation} {bound}"] * (is_shown and not holds(value, relation, bound))
                    is_read |= is_shown
    except (Rejected, OutOfWork, oracle.Unsure, model.Unsure):
        pass
    return faults if faults or is_read else None


def finite_kernel_faults(case):
    return kernel_faults(case, all_finite=True)


def verdict_faults(case):
    """A true claim and a false one, each closed or else about the points as k runs over them."""
    if not case.values:
        return None
    chance = random.Random(case.seed)
    count = chance.choice((1, len(case.points)))
    values, (relation, direction) = case.values[:count], chance.choice((("<", 1), (">", -1)))

    def by_point(options):
        return f"{text_of(options)}[k]" if any(x != options[0] for x in options) else text_of(options[0])

    lets = [f"{name} = {by_point([point[name] for point in case.points[:count]])}" for name in case.points[0]]
    faults, is_decided = [], False
    for bound in bounds(values, direction, chance):
        broken = [value for value, own in zip(values, bound) if not holds(value, relation, own)]
        wanted = {"error" if UNDEFINED in entries(value) else "refuted" for value in broken} or {"proved", "checked"}
        text = f"{case.formula.text} {relation} {by_point(bound)}"
        claim = Claim(text, [f"k in 1..{count}"] * (count > 1), let=[*case.lets, *lets], effort=0.05)
        if (result := check_claim(claim)).verdict not in {*wanted, "undecided"}:
            faults.append(f"{claim.statement} is {result.verdict}: {result.reason}")
        is_decided |= result.verdict in ("proved", "refuted", "error")
    return faults if is_decided or faults else None


@pytest.mark.parametrize(
    ("faults_of", "seeds", "least_tried"),
    [
        (float_faults, SEEDS, 0.7),
        (certified_faults, _ONE_ROUND, 0.7),
        (ball_faults, _ONE_ROUND, 0.7),
        (kernel_faults, _ONE_ROUND, 0.4),
        (finite_kernel_faults, _ONE_ROUND, 0.3),
        (verdict_faults, SEEDS[1::14], 0.7),
    ],
)
def test_each_reader_agrees_with_the_model(faults_of, seeds, least_tried):
    faults = {str(drawn(seed)): faults_of(drawn(seed)) for seed in seeds}
    assert {case: own for case, own in faults.items() if own} == {}
    assert sum(own is not None for own in faults.values()) >= least_tried * len(seeds)


@pytest.mark.parametrize(
    "faults_of",
    [
        evaluation_faults,
        array_function_faults,
        float_faults,
        certified_faults,
        ball_faults,
        kernel_faults,
        verdict_faults,
    ],
)
def test_a_planted_error_is_caught(faults_of, monkeypatch):
    """The elaborator ignores every `if` of a comprehension and every `given` of a definition."""
    monkeypatch.setattr(Elaborator, "_requirement", lambda self, node, frame: self(parse_formula("0 < 1")))
    assert any(faults_of(case) for case in map(drawn, SEEDS) if re.search(" (if|given) ", str(case)))

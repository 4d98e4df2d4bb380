"""The rules about `chance`, against random finite laws and against a misuse of each."""

import random
from collections import Counter
from itertools import product
from math import prod

import pytest
from flint import fmpq

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.laws import FiniteSpace
from lemmata.checks.kernel.outcomes import NOTHING, integrable, joined, mean
from lemmata.checks.kernel.rules import Step, chances, left_to_show, premises
from lemmata.checks.kernel.rules.chances import bar_of, chance, chance_given, counted, entropy
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ONE, ZERO, number

X, Y, Z, UNBOUNDED = [terms.variable(f"~{name}", integer=True) for name in "XYZN"]
REAL, INDEX, N = terms.variable("~W"), terms.variable("i", integer=True), terms.variable("n", integer=True)
ROWS = [terms.entry("~A", [number(place)], integer=True) for place in (1, 2, 3)]
RUN = outcomes.bar([outcomes.observed(ROWS[0], ONE, number(3))])
TWO, THREE = number(2), number(3)


def seen(*leaves):
    return joined(*map(bar_of, leaves))


def indicator(test, signs):
    return terms.cases(test, signs, ONE, ZERO)


def surely(where, *truths):
    for truth in truths:
        where = outcomes.with_sure(where, truth)
    return where


def stated(kind, common, *groups):
    return terms.over_outcomes(kind, [common, *groups])


RANGES = surely(context(), *[indicator(t, sg.NONNEGATIVE) for x in (X, Y, Z, REAL, *ROWS) for t in (x - 1, THREE - x)])
MARKOV, IID = stated("independent", seen(Z), seen(X), seen(Y)), stated("iid", NOTHING, seen(X), seen(Y))
PAIR, ROWS_APART = stated("independent", NOTHING, seen(X), seen(Y)), stated("independent", NOTHING, RUN)
ROWS_ALIKE = stated("iid", seen(Z), RUN)


def point_mass(leaf, value, at):
    fact = chance(seen(leaf)) - mean(indicator(leaf - value, sg.NULL))
    return Goal(RANGES.assume(leaf - at, sg.NULL), fact, sg.NULL), {"leaf": leaf, "value": value}


def rarer(more, less):
    return Goal(RANGES, chance(less) - chance(more), sg.NONNEGATIVE), {"more": more, "less": less}


def determined(leaf, value, known, where):
    arguments = {"leaf": leaf, "value": value, "known": known}
    return Goal(where, chance(known) - chance(seen(leaf), known), sg.NULL), arguments


def factorise(hypothesis, near, far, signs=sg.POSITIVE):
    common = hypothesis.args[0]
    fact = chance(near, far, common) * chance(common) - chance(near, common) * chance(far, common)
    return Goal(RANGES.assume(hypothesis, signs), fact, sg.NULL), {"hypothesis": hypothesis, "near": near, "far": far}


def same_law(hypothesis, first, second):
    fact = entropy(first, hypothesis.args[0]) - entropy(second, hypothesis.args[0])
    arguments = {"hypothesis": hypothesis, "first": first, "second": second}
    return Goal(RANGES.assume(hypothesis, sg.POSITIVE), fact, sg.NULL), arguments


def fewer_values(body, own, more, less, where=RANGES):
    fact = mean(body / chance_given(own, less)) - mean(body / chance_given(own, more))
    return Goal(where, fact, sg.NONNEGATIVE), {"body": body, "seen": own, "more": more, "less": less}


def count_values(leaf, known, low, high, body, where=RANGES):
    arguments = {"leaf": leaf, "known": known, "index": INDEX, "low": low, "high": high, "body": body}
    fact = mean(terms.binder("total", INDEX, low, high, body)) - mean(counted(**arguments))
    return Goal(where, fact, sg.NONNEGATIVE), arguments


def finitely_many(body, known, where=RANGES):
    return Goal(where, integrable(body), sg.POSITIVE), {"known": known}


def _bar(rng, leaves=(X, Y, Z)):
    return seen(*rng.sample(leaves, rng.choice((0, 1, 1, 2))))


def _body(rng):
    return rng.choice((ONE, X, Y**3, Z, X - 3, -Z, chance(_bar(rng)), indicator(X - Y, sg.NULL), X**-4))


def _count_values(rng):
    low = rng.choice((ONE, TWO, Y, Y - 1))
    body = rng.choice((ONE, INDEX, TWO - INDEX, X, Y, X**6, -ONE, indicator(INDEX - X, sg.NULL) * X - X / 4))
    return count_values(X, _bar(rng, (Y, Z)), low, low + rng.randrange(3), body)


def _determined(rng):
    equation = indicator(X - Y, sg.NULL)
    where = rng.choice((surely(RANGES, equation), RANGES.assume(equation, sg.POSITIVE)))
    return determined(X, rng.choice((X, Y, Y, Z)), _bar(rng, (Y, Z)), where)


def _members(rng, hypotheses):
    hypothesis = rng.choice(hypotheses)
    leaves = (*ROWS, X) if RUN in hypothesis.args else (X, Y, X, Y, Z)
    return hypothesis, *[seen(*rng.sample(leaves, rng.choice((1, 1, 1, 2)))) for _ in range(2)]


INSTANCES = {
    "point_mass": lambda rng: point_mass(X, *[rng.choice((ONE, TWO, Y)) for _ in range(2)]),
    "rarer": lambda rng: rarer(_bar(rng), _bar(rng)),
    "determined": _determined,
    "factorise": lambda rng: factorise(*_members(rng, (MARKOV, PAIR, ROWS_APART, ROWS_ALIKE))),
    "same_law": lambda rng: same_law(*_members(rng, (IID, PAIR, ROWS_ALIKE))),
    "fewer_values": lambda rng: fewer_values(_body(rng), _bar(rng), _bar(rng), _bar(rng)),
    "count_values": _count_values,
}


def _weights(rng, points):
    counts = {point: rng.randint(1, 5) for point in points}
    return {point: fmpq(count, sum(counts.values())) for point, count in counts.items()}


def _random_law(rng, where):
    """Built to meet the context's hypothesis of independence, or its equation, if it has one."""
    hypothesis = next((fact for fact in where.facts if fact.op in ("independent", "iid")), None)
    if hypothesis is None:
        points = rng.sample(list(product((1, 2, 3), repeat=3)), rng.randint(2, 8))
        points = [(x, x, z) for x, _, z in points] if where.elsewhere.shows(X - Y, sg.NULL) else points
        return [(p, dict(zip((X, Y, Z), map(number, point)))) for point, p in _weights(rng, points).items()]
    members, law = ROWS if RUN in hypothesis.args else (X, Y), []
    for z, share in _weights(rng, (1, 2) if hypothesis.args[0].args else (0,)).items():
        marginals = [_weights(rng, rng.sample((1, 2, 3), 2)) for _ in members]
        marginals = marginals[:1] * len(members) if hypothesis.op == "iid" else marginals
        for point in product(*marginals):
            values = {X: rng.randint(1, 3), Z: z or rng.randint(1, 3)} | dict(zip(members, point))
            weight = share * prod(marginal[value] for marginal, value in zip(marginals, point))
            law.append((weight, {leaf: number(value) for leaf, value in values.items()}))
    return law


def _fails(target, law):
    """At some outcome and value of the index. Variables that the law leaves out are 1."""
    law = [(number(p), dict.fromkeys((X, Y, Z, REAL, *ROWS), ONE) | point) for p, point in law]
    for index in range(5) if INDEX in target.context.free else (0,):
        space = FiniteSpace(law, lambda term, index=index: terms.substitute(term, {INDEX: number(index)}))
        for outcome in range(len(law)):
            facts = target.context.facts.items()
            is_met = all(context().shows(space.value(term, outcome), signs) for term, signs in facts)
            if is_met and not context().shows(space.value(target.term, outcome), target.signs):
                return True
    return False


def _left(rule, target, arguments):
    return [left for group in premises(Step(target, rule, arguments)) for own in group for left in left_to_show(own)]


@pytest.mark.parametrize("rule", INSTANCES)
def test_a_goal_that_fails_on_a_law_is_rejected_or_has_a_premise_that_fails(rule):
    rng, tally = random.Random(1), Counter()
    for _ in range(60):
        target, arguments = INSTANCES[rule](rng)
        law = _random_law(rng, target.context)
        is_false = _fails(target, law)
        tally["false"] += is_false
        try:
            left = _left(rule, target, arguments)
        except Rejected:
            continue
        tally["accepted"] += not left
        assert not is_false or any(_fails(premise, law) for premise in left)
    assert tally["accepted"] >= 4 and tally["false"] >= 4


_EQUAL_HERE = RANGES.assume(X - Y, sg.NULL)
_EQUAL = surely(RANGES, indicator(X - Y, sg.NULL))
_SMALL_HERE = RANGES.assume(UNBOUNDED, sg.NONNEGATIVE).assume(UNBOUNDED - 3, sg.NONPOSITIVE)
# A sound use of a rule, and the same with one thing wrong.
MISUSES = {
    "a real variable has no atoms": ("finitely_many", (X, seen(X)), (REAL, seen(REAL))),
    "integers without a bound": ("finitely_many", (X, seen(X)), (UNBOUNDED, seen(UNBOUNDED))),
    "a bound at this outcome only": ("finitely_many", (X, seen(X)), (UNBOUNDED, seen(UNBOUNDED), _SMALL_HERE)),
    "a term that the bar does not fix": ("finitely_many", (X * Y, seen(X, Y)), (X * UNBOUNDED, seen(X, Y))),
    "a term that is undefined": ("finitely_many", (ONE / X, seen(X)), (ONE / (X - 1), seen(X))),
    "a random value": ("point_mass", (X, TWO, TWO), (X, Y, Y)),
    "another value": ("point_mass", (X, TWO, TWO), (X, ONE, TWO)),
    "bars the wrong way round": ("rarer", (RUN, seen(ROWS[1])), (seen(ROWS[1]), RUN)),
    "equal at this outcome only": ("determined", (X, Y, seen(Y), _EQUAL), (X, Y, seen(Y), _EQUAL_HERE)),
    "a function of itself": ("determined", (X, Y, seen(Y), _EQUAL), (X, X, seen(Z), _EQUAL)),
    "a variable outside the hypothesis": ("factorise", (PAIR, seen(X), seen(Y)), (PAIR, seen(X), seen(Y, Z))),
    "a hypothesis that is denied": ("factorise", (PAIR, seen(X), seen(Y)), (PAIR, seen(X), seen(Y), sg.NULL)),
    "rows that overlap": ("factorise", (ROWS_APART, seen(ROWS[0]), seen(*ROWS[1:])), (ROWS_APART, seen(ROWS[0]), RUN)),
    "independent but not alike": ("same_law", (IID, seen(X), seen(Y)), (PAIR, seen(X), seen(Y))),
    "two rows for one": ("same_law", (ROWS_ALIKE, *map(seen, ROWS[:2])), (ROWS_ALIKE, seen(ROWS[0]), RUN)),
    "bars that are not nested": ("fewer_values", (X, seen(X), seen(Y, Z), seen(Z)), (X, seen(X), seen(Y), seen(Z))),
    "a body that reads more": ("fewer_values", (Z, seen(X), seen(Y, Z), seen(Z)), (Y, seen(X), seen(Y, Z), seen(Z))),
    "a sign at this outcome only": (
        "fewer_values",
        (X - 1, seen(X), seen(Y), NOTHING),
        (X - 2, seen(X), seen(Y), NOTHING, RANGES.assume(X - 2, sg.POSITIVE)),
    ),
    "a negative summand": ("count_values", (X, seen(Y), ONE, THREE, INDEX), (X, seen(Y), ONE, THREE, INDEX - 2)),
    "an end that is not given": ("count_values", (X, seen(Y), Y, Y, ONE), (X, seen(Y), X, X, ONE)),
    "a summand that is not given": ("count_values", (X, seen(Y), ONE, TWO, Y), (X, seen(Y), ONE, TWO, X)),
    "an index in use": (
        "count_values",
        (X, NOTHING, ONE, THREE, INDEX),
        (X, NOTHING, ONE, THREE, INDEX - 2, RANGES.assume(INDEX - 2, sg.POSITIVE)),
    ),
}


def _is_accepted(rule, parts):
    try:
        return not _left(rule, *globals()[rule](*parts))
    except Rejected:
        return False


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_misuse_is_refused(misuse):
    rule, sound, unsound = MISUSES[misuse]
    assert _is_accepted(rule, sound) and not _is_accepted(rule, unsound)


def test_each_rule_has_a_misuse():
    assert {rule for rule, _, _ in MISUSES.values()} == {rule.__name__ for rule in chances.RULES}


def test_a_rule_gives_only_its_own_fact():
    target, arguments = rarer(seen(X, Y), seen(X))
    for other in (target._replace(signs=sg.POSITIVE), target._replace(term=-target.term)):
        with pytest.raises(Rejected):
            _left("rarer", other, arguments)


def test_only_finitely_many_integers_have_an_entropy():
    table_row = outcomes.bar([outcomes.observed(terms.entry("~T", [ONE, ONE], integer=True))])
    any_run = outcomes.bar([outcomes.observed(ROWS[0], ONE, N)])
    assert not any(defined(RANGES, entropy(own)) for own in (seen(X, UNBOUNDED), any_run))
    assert all(defined(RANGES, entropy(own)) for own in (seen(X, REAL), table_row))
    assert chances.has_finite_range(RANGES, RUN) and not chances.has_finite_range(RANGES, any_run)

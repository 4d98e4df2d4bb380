"""Classic slips about means: each as a false claim, or as a step that is sound but for one thing."""

import pytest

from lemmata import Claim
from lemmata.checks.kernel import certificate, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.outcomes import NOTHING, OPEN, integrable, mean
from lemmata.checks.kernel.rules import Step, left_to_show, premises
from lemmata.checks.kernel.rules.chances import chance
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ONE, ZERO
from lemmata.numerics.errors import InputError
from lemmata.theorems.library import library

from .searching import certificate_of
from .spaces import INDEX, N, T, X, Y, Z, indicator, row, rows, seen, stated, surely

UNIT, REALS, ARRAY = "random X, Y, Z in [0, 1]", "random X, Y, Z in reals", "n >= 2 integer; random X in [0, 1]^n"
PAIRWISE = "independent(X, Y); independent(Y, Z); independent(X, Z)"
# A claim that is proved, and a false one beside it. Each is a relation and its hypotheses.
CLAIMS = {
    "a continuous law has no ties": (ARRAY, ("P(X[1] == X[2]) >= 0", "iid(X)"), ("P(X[1] == X[2]) > 0", "iid(X)")),
    "a variable need not have an atom": (UNIT, ("P(X == Y | Y) >= 0", "iid(X, Y)"), ("P(X == Y | Y) > 0", "iid(X, Y)")),
    "a null set depends on its term": (
        UNIT,
        ("X != 1/2", "P(X == 1/2) == 0"),
        ("X != Y", "P(X == 1/2) == 0"),
    ),
    "a variable is not its mean": (UNIT, ("E(X | X) == X", ""), ("E(X) == X", "")),
    "a mean is not squared inside": (UNIT, ("E(X)^2 <= E(X^2)", ""), ("E(X)^2 == E(X^2)", "")),
    "alike is not constant": (
        ARRAY,
        ("E(X[2] | X[1]) == E(X[1])", "iid(X)"),
        ("E(X[1] | X[1]) == E(X[2] | X[1])", "iid(X)"),
    ),
    "a variable is not independent of itself": (
        UNIT,
        ("E(X*Y) == E(X)*E(Y)", "independent(X, Y)"),
        ("E(X*X) == E(X)*E(X)", "independent(X, Y)"),
    ),
    "a rate that depends on the data": (
        UNIT,
        ("E(Y*(X - E(X))) == 0", "independent(X, Y)"),
        ("E(Y*(X - E(X))) == 0", ""),
    ),
    "pairwise is not mutual": (
        UNIT,
        ("E(X | Y, Z) == E(X)", "independent(X, Y, Z)"),
        ("E(X | Y, Z) == E(X)", PAIRWISE),
    ),
    "uncorrelated is not independent": (
        UNIT,
        ("E(X^2*Y) == E(X^2)*E(Y)", "independent(X, Y)"),
        ("E(X^2*Y) == E(X^2)*E(Y)", "Cov(X, Y) == 0"),
    ),
    "conditioning destroys independence": (
        UNIT,
        ("E(X | Y, Z) == E(X | Z)", "independent(X, Y | Z)"),
        ("E(X | Y, Z) == E(X | Z)", "independent(X, Y)"),
    ),
    "conditioning creates independence": (
        UNIT,
        ("E(X | Y) == E(X)", "independent(X, Y)"),
        ("E(X | Y) == E(X)", "independent(X, Y | Z)"),
    ),
    "towers need nesting": (UNIT, ("E(E(X | Y, Z) | Z) == E(X | Z)", ""), ("E(E(X | Y) | Z) == E(X | Z)", "")),
    "a maximum does not pass through a mean": (
        UNIT,
        ("E(max(X, Y)) >= max(E(X), E(Y))", ""),
        ("E(max(X, Y)) <= max(E(X), E(Y))", ""),
    ),
    "a mean of integers is no integer": ("random X in 0..1", ("floor(X) == X", ""), ("floor(E(X)) == E(X)", "")),
    "nor is a positive one at least 1": ("random X in 0..1", ("X >= 1", "X > 0"), ("E(X) >= 1", "E(X) > 0")),
    "a case holds at one outcome": (REALS, ("E(X) >= 0", "X >= 0"), ("X < 0 or E(X) >= 0", "")),
    "a hypothesis that no law meets": (UNIT, ("E(X) > 1/3", "E(X) > 1/2"), ("E(X) > 1", "E(X) > 2")),
    "a hypothesis that no finite law meets": (
        UNIT,
        ("E(X) == E(Y)", "iid(X, Y)"),
        ("E(X) > 1", "iid(X, Y); P(X == Y) == 0"),
    ),
    "an integrand must be defined": (UNIT, ("E(X/X) == 1", "X > 0"), ("E(X/X) == 1", "")),
    # The two envelopes: either holds more than the other on average, whatever is seen in that one.
    "an iterated mean may exist alone": (
        REALS,
        ("E(E(X - Y | X)) == E(X - Y)", ""),
        ("E(E(X - Y | X)) == E(E(X - Y | Y))", ""),
    ),
}


def _claim(ranges, holds, given):
    return Claim(holds, ranges.split("; "), given=given.split("; ") if given else ())


@pytest.mark.parametrize("trap", CLAIMS)
def test_a_slip_is_not_proved_where_the_truth_beside_it_is(trap):
    ranges, true, false = CLAIMS[trap]
    assert certificate_of(_claim(ranges, *true), 100_000)
    assert not certificate_of(_claim(ranges, *false), 100_000)


@pytest.mark.parametrize(
    ("holds", "given", "reason"),
    [
        ("E(X[1] | X[J]) == E(X[1])", "iid(X)", "must not depend on a random"),
        ("E(X[1] | X[2..J]) == E(X[1])", "iid(X)", "must not depend on a random"),
        ("E(X[1]*X[2]) >= 0", "independent(X[1], X[J])", "must not depend on a random"),
        ("E(sum(X[i] for i in 1..J)) == E(J)*E(X[1])", "iid(X)", "must not be random"),
        ("E(X[1] | J > 1) >= 0", "", "may have probability 0"),
        ("E(X[1]) < inf", "", "cannot compare one with inf"),
        ("infimum(E((X[1] - c)^2), c, 0, 1) >= 0", "", "cannot be taken"),
        ("E(infimum((X[1] - c)^2, c, 0, 1)) >= 0", "", "cannot be taken"),
        ("E(X[1]) >= 0", "J > 1 or iid(X)", "a condition of its own"),
        ("H(X[1]) >= 0", "", "finite ranges"),
    ],
)
def test_what_has_no_meaning_on_every_space_is_refused(holds, given, reason):
    with pytest.raises(InputError, match=reason):
        _claim(f"{ARRAY}; random J in 1..n", holds, given)


def test_a_link_borrows_no_finiteness_from_another():
    chain = _claim(REALS, "E(E(X | Y)) == E(X) == E(E(X | Z)) and E(E(X | Y)) == E(E(X | Z))", "").meaning
    read = Obligations(chain)
    first, *_, last = [read.goals(link)[-1].context for link in chain.steps]
    assert first.shows(integrable(X), sg.POSITIVE) and not last.shows(integrable(X), sg.POSITIVE)


def test_a_chain_names_the_means_of_every_link():
    document = certificate_of(_claim(REALS, "E(E(X | Y)) == E(X) == E(E(X | Z))", ""))
    assert "E(X)" in certificate.verified(document, library()).taken_as_finite


def test_the_normal_form_does_not_take_a_mean_apart():
    assert not same(context(), mean(X + Y), mean(X) + mean(Y))
    assert not same(context(), mean(mean(X, seen(Y))), mean(X))


def test_a_mean_is_no_integer_and_takes_nothing_random():
    count = terms.variable("~J", integer=True)
    assert not terms.is_integral(mean(count))
    with pytest.raises(Rejected):
        terms.substitute(mean(indicator(X - T, sg.NULL)), {T: X})
    with pytest.raises(Rejected):
        terms.substitute(mean(X, rows(1, N)), {N: count})
    with pytest.raises(Rejected):
        seen(row(count))
    with pytest.raises(Rejected):
        terms.binder("infimum", T, ZERO, ONE, mean((X - T) ** 2))


def test_only_integers_have_chances_that_are_positive():
    count = terms.variable("~J", integer=True)
    assert not defined(context(), terms.log(chance(seen(count)))) and defined(context(), terms.log(chance(seen(X))))


def _knowing(*truths, where=None):
    return context([*(where or context()).facts.items(), *[(truth, sg.POSITIVE) for truth in truths]])


def _average(where, known, form, signs=sg.NONNEGATIVE):
    target = Goal(where, form(lambda body: mean(body, known)), signs)
    return "average", target, {"known": known, "form": form(lambda body: mean(body, OPEN))}


def _additive(*finite):
    return _average(_knowing(*map(integrable, finite)), NOTHING, lambda of: of(X + Y) - of(X) - of(Y), sg.NULL)


def _pulled_out(known):
    where = _knowing(integrable(X, known), integrable(X * Y, known))
    return _average(where, known, lambda of: of(X) * Y - of(X * Y), sg.NULL)


def _positive_mean(where, signs=sg.NONNEGATIVE):
    return _average(_knowing(integrable(X), where=where), NOTHING, lambda of: of(X), signs)


def _dominated(*finite):
    target = Goal(_knowing(*map(integrable, finite)), integrable(X + Y), sg.POSITIVE)
    return "dominated", target, {"form": mean(X, OPEN) + mean(Y, OPEN), "exactly": True}


def _scaled(where):
    return "scaled", Goal(where, integrable(X**2), sg.POSITIVE), {"factor": X**2, "rest": ONE}


def _tower(finite, outer, inner):
    target = Goal(_knowing(finite), mean(mean(X, inner), outer) - mean(X, outer), sg.NULL)
    return "tower", target, {"body": X, "outer": outer, "inner": inner}


def _tonelli(where, is_finite_everywhere=True):
    inner = integrable(X, seen(Y))
    inner = terms.over_outcomes("surely", [inner]) if is_finite_everywhere else inner
    target = Goal(_knowing(inner, integrable(mean(X, seen(Y))), where=where), integrable(X), sg.POSITIVE)
    return "tonelli", target, {"inner": seen(Y)}


def _null(where):
    target = Goal(where, terms.cases(X, sg.POSITIVE, mean(X), ONE), sg.POSITIVE)
    return "null", target, {"body": X, "known": NOTHING}


def _always(where):
    truth = indicator(X, sg.NONNEGATIVE)
    return "always", Goal(where, terms.over_outcomes("surely", [truth]), sg.POSITIVE), {"truth": truth}


def _forget(hypothesis, body, more, less, near, far):
    target = Goal(_knowing(hypothesis, N - 2), mean(body, more) - mean(body, less), sg.NULL)
    arguments = {"body": body, "more": more, "less": less, "hypothesis": hypothesis, "near": near, "far": far}
    return "forget", target, arguments


def _relabel(body, known, moves):
    target = Goal(_knowing(IID, N - 2), mean(body, known) - mean(terms.substitute(body, moves), known), sg.NULL)
    observed = {seen(old).args[0]: seen(new).args[0] for old, new in moves.items()}
    return "relabel", target, {"body": body, "hypothesis": IID, "moves": observed}


def _differs_from(value):
    """Without ties X has no atoms, so it almost surely differs from each t."""
    where = _knowing(stated("iid", NOTHING, seen(X), seen(Y))).assume(mean(indicator(X - Y, sg.NULL)), sg.NULL)
    general = Goal(where, X - T, sg.NONZERO)
    return "instance", Goal(where, X - value, sg.NONZERO), {"general": general, "values": {T: value}}


def _replace(old, new, term):
    target = Goal(context([(old - new, sg.NULL)]), term, sg.NULL)
    return "replace", target, {"old": old, "new": new, "in_hypotheses": False}


def _specialise(index):
    each = terms.binder("all", INDEX, ONE, N, indicator(mean(row(INDEX)), sg.NULL))
    target = Goal(_knowing(each, index, N + 1 - index), mean(row(index)), sg.NULL)
    return "specialise", target, {"index": index, "low": ONE, "high": N}


def _name(new):
    target = Goal(_knowing(mean(X) - 1, T), mean(X), sg.POSITIVE)
    return "name", target, {"meanings": {new: mean(X)}}


def _others(apart):
    total = terms.binder("total", INDEX, ONE, N, indicator(INDEX - apart, sg.NULL) * mean(row(INDEX)))
    target = Goal(_knowing(N), total - mean(row(apart)), sg.NULL)
    return "others", target, {"totals": [total], "weights": [ONE], "apart": apart}


def _cite(holds, given, where, term, signs, at):
    claim = _claim("t > 0; " + REALS, holds, given)
    lemma = certificate.unchecked_lemma(certificate_of(claim), library())
    return "cite", Goal(_knowing(T, where=where), term, signs), {"lemma": lemma, "link": 0, "at": at}


def _cite_sign(where):
    return _cite("E(X) >= 0", "X >= 0", where, mean(X), sg.NONNEGATIVE, {})


def _cite_floor(where):
    return _cite("E(X) >= 1", "X >= 1", where, mean(Y**2 + 1) - 1, sg.NONNEGATIVE, {X: Y**2 + 1})


def _cite_product(other):
    where = _knowing(PAIR, *map(integrable, (X, other, X * other)))
    difference = mean(X * other) - mean(X) * mean(other)
    return _cite("E(X*Y) == E(X)*E(Y)", "independent(X, Y)", where, difference, sg.NULL, {Y: other})


def _cite_weight(weight):
    where = _knowing(weight, integrable(X), integrable(X * weight))
    return _cite("E(t*X) == t*E(X)", "", where, mean(X * weight) - mean(X) * weight, sg.NULL, {T: weight})


IID, PAIR = stated("iid", NOTHING, rows(1, N)), stated("independent", NOTHING, seen(X), seen(Y))
SURE, HERE = surely((X, sg.NONNEGATIVE)), context([(X, sg.NONNEGATIVE)])
BOUNDS = (X, sg.NONNEGATIVE), (X - 1, sg.NONPOSITIVE)
FINITE_AND_SURE = _knowing(integrable(X), where=SURE)
FIRST, SECOND, S, J = row(1), row(2), terms.variable("s"), terms.variable("~J", integer=True)
# How to build a step, then the parts of a sound one, and of one with one thing wrong.
MISUSES = {
    "parts with no mean": (_additive, (X, Y, X + Y), (X + Y,)),
    "a weight that is not given": (_pulled_out, (seen(Y),), (seen(Z),)),
    "a sign at this outcome only": (_positive_mean, (SURE,), (HERE,)),
    "a variable that is never 0": (
        _positive_mean,
        (surely((X, sg.POSITIVE)), sg.POSITIVE),
        (surely((X, sg.NONZERO)), sg.NONZERO),
    ),
    "a bound with no mean": (_dominated, (X, Y), (X,)),
    "bounds at this outcome only": (_scaled, (surely(*BOUNDS),), (context(BOUNDS),)),
    "only the iterated mean is finite": (
        _tower,
        (integrable(X), NOTHING, seen(Y)),
        (integrable(mean(X, seen(Y))), NOTHING, seen(Y)),
    ),
    "bars that are not nested": (
        _tower,
        (integrable(X, seen(Z)), seen(Z), seen(Y, Z)),
        (integrable(X, seen(Z)), seen(Z), seen(Y)),
    ),
    "Tonelli with both signs": (_tonelli, (SURE,), (HERE,)),
    "Tonelli from one finite section": (_tonelli, (SURE,), (SURE, False)),
    "a null set from an infinite mean": (_null, (FINITE_AND_SURE,), (SURE,)),
    "a null set from a sign here": (_null, (FINITE_AND_SURE,), (_knowing(integrable(X), where=HERE),)),
    "a case taken as sure": (_always, (SURE,), (HERE,)),
    "forgetting beside a third variable": (
        _forget,
        (PAIR, X, seen(Y), NOTHING, seen(X), seen(Y)),
        (PAIR, X, seen(Y, Z), seen(Z), seen(X), seen(Y)),
    ),
    "forgetting rows that overlap": (
        _forget,
        (IID, row(N), rows(1, N - 1), NOTHING, rows(N, N), rows(1, N - 1)),
        (IID, row(N), rows(1, N), NOTHING, rows(N, N), rows(1, N)),
    ),
    "relabelling under another bar": (
        _relabel,
        (FIRST, NOTHING, {FIRST: SECOND}),
        (FIRST, seen(FIRST), {FIRST: SECOND}),
    ),
    "relabelling out of range": (_relabel, (FIRST, NOTHING, {FIRST: row(N)}), (FIRST, NOTHING, {FIRST: row(N + 1)})),
    "relabelling two as one": (
        _relabel,
        (FIRST * SECOND, NOTHING, {FIRST: SECOND, SECOND: row(N)}),
        (FIRST * SECOND, NOTHING, {FIRST: SECOND, SECOND: SECOND}),
    ),
    "an instance at a random value": (_differs_from, (S,), (X,)),
    "equal at this outcome only": (_replace, (T, S, mean(X * T) - mean(X * S)), (T, Y, mean(X * T) - mean(X * Y))),
    "a random index into means": (_specialise, (terms.variable("k", integer=True),), (J,)),
    "a name in use": (_name, (S,), (T,)),
    "a term outside the sum": (_others, (N,), (N + 1,)),
    "citing with a sign at this outcome": (
        _cite_sign,
        (FINITE_AND_SURE,),
        (_knowing(integrable(X), where=HERE),),
    ),
    "citing with an infinite mean": (_cite_floor, (_knowing(integrable(Y**2 + 1)),), (context(),)),
    "citing independence of one variable": (_cite_product, (Y**2,), (X,)),
    "citing at a random parameter": (_cite_weight, (S,), (Y,)),
}


def _is_accepted(rule, target, arguments):
    try:
        found = {own for group in premises(Step(target, rule, arguments)) for own in group}
        return not any(map(left_to_show, found - {arguments.get("general")}))
    except Rejected:
        return False


@pytest.mark.parametrize("misuse", MISUSES)
def test_a_step_with_one_thing_wrong_is_refused(misuse):
    build, sound, unsound = MISUSES[misuse]
    assert _is_accepted(*build(*sound)) and not _is_accepted(*build(*unsound))


RISING = {"x": T, "low": ZERO, "high": terms.HIGHEST, "closed": ["low"], "start": "low"}


@pytest.mark.parametrize(
    ("rule", "arguments"),
    [
        ("monotone", RISING | {"value": sg.NONNEGATIVE, "slope": sg.POSITIVE}),
        ("approach", {"x": S, "term": S + mean(X)}),
        ("induction", {"n": T, "start": ZERO}),
    ],
)
def test_no_real_variable_moves_in_a_goal_about_means(rule, arguments):
    with pytest.raises(Rejected, match="means"):
        premises(Step(Goal(context([(mean(X * T), sg.NULL)]), T, sg.NONNEGATIVE), rule, arguments))

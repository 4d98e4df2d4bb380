"""Each rule about means against random laws, some of which have infinite means."""

import random
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from functools import cache, partial
from itertools import product
from math import prod

import pytest

from lemmata import Claim
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.certificate import unchecked_lemma
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.outcomes import NOTHING, OPEN, integrable, joined, mean
from lemmata.checks.kernel.outcomes import surely as almost_surely
from lemmata.checks.kernel.rules import Step, premises
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import ONE, ZERO
from lemmata.theorems.library import library

from .oracle import Undefined, Unsure, fails, value
from .searching import certificate_of
from .spaces import INDEX, LARGE, N, Outcome, Space, T, X, Y, Z, indicator, row, rows, seen, stated, surely, weights

FIXED = {"t": Fraction(1, 2), "n": Fraction(3)}
THREE_ROWS = context([(N - 3, sg.NULL)])
SIGNS = (sg.NONNEGATIVE, sg.NONNEGATIVE, sg.POSITIVE, sg.NULL, sg.NONZERO)


def _bar(rng):
    return seen(*rng.sample((X, Y, Z), rng.choice((0, 0, 1, 1, 2))))


def _body(rng):
    return rng.choice((X, X, Y, X**2, X * Y, X - Z, indicator(X, sg.POSITIVE), Z**2 + 1, mean(X, _bar(rng))))


def _size(term):
    return terms.cases(term, sg.NONNEGATIVE, term, -term)


def _where(rng, *facts):
    """Each fact holds almost surely, or at this outcome, or is left out."""
    kinds = {fact: rng.choice(("surely", "surely", "here", "here", "")) for fact in facts}
    sure = surely(*[fact for fact, kind in kinds.items() if kind == "surely"])
    return context([*THREE_ROWS.facts.items(), *sure.facts.items(), *[f for f, k in kinds.items() if k == "here"]])


def _average(rng):
    known, body, other, weight = _bar(rng), _body(rng), _body(rng), rng.choice((T, -ONE, X, Y, mean(Z, _bar(rng))))

    def forms(of):
        return (
            of(body),
            of(body) * weight - of(body * weight),
            of(body + other) - of(body) - of(other),
            of(body) * of(other) - of(body * other),
            of(body**2) - of(body) ** 2,
            of(body) - body,
            terms.cases(weight, sg.POSITIVE, of(body), ZERO) - of(terms.cases(weight, sg.POSITIVE, body, ZERO)),
            terms.binder("total", INDEX, ONE, N, of(row(INDEX))) - of(terms.binder("total", INDEX, ONE, N, row(INDEX))),
        )

    term, form = rng.choice([*zip(forms(partial(mean, known=known)), forms(partial(mean, known=OPEN)))])
    signs = rng.choice(SIGNS)
    return Goal(_where(rng, (body, signs)), term, signs), {"known": known, "form": form}


def _dominated(rng):
    known, body, weight = _bar(rng), _body(rng), rng.choice((ONE, T * 8, X, Y, -ONE))
    target = rng.choice((body * weight, _size(body * weight), body, -(body**2), body - X**2))
    form = rng.choice((mean(body, OPEN) * weight, mean(body, OPEN) * _size(weight), mean(body, OPEN) ** 2, _size(body)))
    where = _where(rng, (_size(target) - 3, sg.NONPOSITIVE)) if rng.random() < 0.2 else THREE_ROWS
    arguments = {"form": form if where is THREE_ROWS else ONE * 3, "exactly": rng.random() < 0.4}
    return Goal(where, integrable(target, known), sg.POSITIVE), arguments


def _scaled(rng):
    factors = (X, -X, X**2, X * Y, Y, terms.cases(X - 3, sg.POSITIVE, ONE, X), terms.cases(X, sg.POSITIVE, X, ONE))
    factor = rng.choice((*factors, mean(X, _bar(rng)), ONE / (Y**2 + T), X - Y**2))
    rest = rng.choice((ONE, X, Y, Z))
    where = _where(rng, (X - rng.choice((ONE * 3, Y**2 + 3)), sg.NONPOSITIVE), (X + 3, sg.NONNEGATIVE))
    body = factor * rest if rng.random() < 0.8 else factor * X
    return Goal(where, integrable(body, _bar(rng)), sg.POSITIVE), {"factor": factor, "rest": rest}


def _tower(rng):
    body, outer, inner = _body(rng), _bar(rng), _bar(rng)
    inner = joined(inner, outer) if rng.random() < 0.4 else inner
    middle = mean(body, inner)
    options = ((mean(middle, outer) - mean(body, outer), sg.NULL), (integrable(middle, outer), sg.POSITIVE))
    return Goal(THREE_ROWS, *rng.choice(options)), {"body": body, "outer": outer, "inner": inner}


def _tonelli(rng):
    body, outer, inner = rng.choice((_body(rng), X**2, X * Z)), _bar(rng), _bar(rng)
    inner = joined(inner, outer) if rng.random() < 0.5 else inner
    return Goal(_where(rng, (body, sg.NONNEGATIVE)), integrable(body, outer), sg.POSITIVE), {"inner": inner}


def _null(rng):
    body, known = _body(rng), _bar(rng)
    where = _where(rng, (body, sg.NONNEGATIVE)).assume(body, rng.choice((sg.POSITIVE, sg.POSITIVE, sg.NONNEGATIVE)))
    return Goal(where, mean(body, known), sg.POSITIVE), {"body": body, "known": known}


def _always(rng):
    fact = rng.choice((X, X**2, X + 1, mean(X, _bar(rng)))), rng.choice(SIGNS)
    return Goal(_where(rng, fact), almost_surely(indicator(*fact)), sg.POSITIVE), {"truth": indicator(*fact)}


def _hypothesis(rng, kinds):
    common, of_rows = rng.choice((NOTHING, seen(Z))), rng.random() < 0.5
    truth = stated(rng.choice(kinds), common, *([rows(1, N)] if of_rows else [seen(X), seen(Y)]))
    return truth, [row(1), row(2), row(N)] if of_rows else [X, Y]


def _forget(rng):
    hypothesis, members = _hypothesis(rng, ("independent", "iid"))

    def some(usual):
        return usual if rng.random() < 0.8 else seen(*rng.sample([*members, Z], rng.randrange(3)))

    first, second = rng.sample(members, 2)
    near, far, less = some(seen(first)), some(seen(second)), some(hypothesis.args[0])
    more, body = some(joined(less, far)), rng.choice((first, first, first * Z, first * second, second, Z))
    target = Goal(THREE_ROWS.assume(hypothesis, sg.POSITIVE), mean(body, more) - mean(body, less), sg.NULL)
    return target, {"body": body, "more": more, "less": less, "hypothesis": hypothesis, "near": near, "far": far}


def _relabel(rng):
    hypothesis, members = _hypothesis(rng, ("iid", "iid", "iid", "independent"))
    moves = {old: rng.choice([*members * 3, Z]) for old in rng.sample(members, rng.choice((1, 2)))}
    first, last = next(iter(moves)), rng.choice([*moves, *members, Z])
    body, known = rng.choice((first, first * last, first**2 * last)), hypothesis.args[0]
    difference = mean(body, known) - mean(terms.substitute(body, moves), known)
    observed = {seen(old).args[0]: seen(new).args[0] for old, new in moves.items()}
    target = Goal(THREE_ROWS.assume(hypothesis, sg.POSITIVE), difference, sg.NULL)
    return target, {"body": body, "hypothesis": hypothesis, "moves": observed}


def _name(rng):
    body, known = _body(rng), _bar(rng)
    single, each = mean(body, known), mean(row(INDEX) * rng.choice((ONE, body)), known)
    total, member = terms.binder("total", INDEX, ONE, N, each), terms.substitute(each, {INDEX: N})
    names = [terms.variable(rng.choice("mmmt")), rng.choice((terms.entry("a", [INDEX]),) * 3 + (terms.variable("a"),))]
    term = rng.choice((single - T, total - member * N, total + single, member - single, single**2))
    target = Goal(_where(rng, (body, sg.NONNEGATIVE), (member, sg.NONNEGATIVE)), term, rng.choice(SIGNS))
    return target, {"meanings": dict(zip(names, (single, each)))}


def _others(rng):
    apart = rng.choice((ONE, N, N + 1, indicator(X, sg.POSITIVE) + 1))
    place = rng.choice((apart, apart, ONE * 2))
    body = indicator(INDEX - place, sg.NULL) * rng.choice((row(INDEX), mean(row(INDEX)), X))
    total, is_readable = terms.binder("total", INDEX, ONE, N, body), not (apart.is_random and body.uses_law)
    at_apart = terms.body_at(total, apart) if is_readable else mean(row(apart))
    return Goal(THREE_ROWS, total - at_apart, sg.NULL), {"totals": [total], "weights": [ONE], "apart": apart}


def _finitely_many(rng):
    count = terms.variable("~J", integer=True)
    where = _where(rng, (count + 3, sg.NONNEGATIVE), (count - 3, sg.NONPOSITIVE))
    body = rng.choice((count, count**2, count**3, count * X))
    return Goal(where, integrable(body, _bar(rng)), sg.POSITIVE), {"known": seen(count)}


@cache
def _lemma(holds, *given):
    claim = Claim(holds, ("t in reals", "random X, Y, Z in reals"), given=given)
    return unchecked_lemma(certificate_of(claim), library())


def _cite(rng):
    x, y, t = _body(rng), rng.choice((Y, Z**2, X)), rng.choice((T, T, Z, mean(Z)))
    apart = stated("independent", NOTHING, seen(Y), seen(Z))
    options = (
        (("E(X) >= t", "X >= t"), mean(x) - t, sg.NONNEGATIVE, {X: x, T: t}),
        (("E(t*X) == t*E(X)",), mean(x * t) - mean(x) * t, sg.NULL, {X: x, T: t}),
        (("E(X*Y) == E(X)*E(Y)", "independent(X, Y)"), mean(Z * y) - mean(Z) * mean(y), sg.NULL, {X: Z, Y: y}),
        (("E(E(X | Y)) == E(X)",), mean(mean(x, seen(Z))) - mean(x), sg.NULL, {X: x, Y: Z}),
    )
    texts, term, signs, at = rng.choice(options)
    where = _where(rng, (x - t, sg.NONNEGATIVE))
    where = where.assume(apart, sg.POSITIVE) if rng.random() < 0.3 else where
    return Goal(where, term, signs), {"lemma": _lemma(*texts), "link": 0, "at": at}


_ABOUT_MEANS = (_average, _dominated, _scaled, _tower, _tonelli, _null, _always, _forget, _relabel)
INSTANCES = {build.__name__[1:]: build for build in (*_ABOUT_MEANS, _name, _others, _finitely_many, _cite)}


def _outcome(weight, numbers, in_tail=False):
    numbers = [*map(Fraction, numbers)]
    return Outcome(
        weight, dict(zip(("~X", "~Y", "~Z"), numbers)) | {"~J": numbers[0], "~R": tuple(numbers[3:])}, in_tail
    )


def _dependent_law(rng):
    """A tail comes in two halves, with opposite values of Z, so that its means may cancel."""
    options = [rng.choice(((-1, 0, 2), (0, 1), (1, 2), (-2, 1))) for _ in range(6)]
    points = weights(rng, sorted({tuple(map(rng.choice, options)) for _ in range(4)}))
    if rng.random() < 0.3:
        return [_outcome(weight, point) for point, weight in points.items()]
    far = [x * LARGE ** rng.choice((0, 0, 1, 2) if place < 2 else (0,)) for place, x in enumerate(next(iter(points)))]
    far[0], tail = rng.choice((-1, 1, 1)) * LARGE ** rng.choice((1, 2, 2)), Fraction(1, LARGE**2)
    halves = [_outcome(tail, [*far[:2], side * far[2], *far[3:]], in_tail=True) for side in (1, -1)]
    return [*[_outcome(weight * (1 - 2 * tail), point) for point, weight in points.items()], *halves]


def _independent_law(rng, hypothesis):
    """Whatever the hypothesis leaves out depends on its members."""
    known, *groups = hypothesis.args
    places, law = (0, 1) if len(groups) > 1 else (3, 4, 5), []
    for z, share in weights(rng, (1, 2) if known.args else (None,)).items():
        marginals = [weights(rng, rng.sample(range(-1, 4), 2)) for _ in places]
        marginals = marginals[:1] * len(places) if hypothesis.op == "iid" else marginals
        for point in product(*marginals):
            numbers = dict.fromkeys(range(6), sum(point)) | dict(zip(places, point)) | ({2: z} if z else {})
            law.append(_outcome(share * prod(own[x] for own, x in zip(marginals, point)), numbers.values()))
    return law


def _breaks_named(space, premise, meanings):
    """Each new name has the value of what it stands for."""
    for point in space.points(FIXED | {"i": Fraction(1)}):
        named = dict(point)
        for new, meaning in meanings.items():
            entry = partial(lambda own, at, i: value(own, at | {"i": i}), meaning, point)
            named[new.data[0]] = entry if new.args else value(meaning, point)
        if fails(premise, named):
            return True
    return False


def _is_refused(space, step):
    try:
        main, side = premises(step)
    except Rejected:
        return True
    if step.rule == "name":
        is_broken = any(_breaks_named(space, premise, step.arguments["meanings"]) for premise in main)
    else:
        is_broken = any(space.breaks(premise, FIXED) for premise in main)
    return is_broken or any(space.breaks(premise, FIXED) for premise in side)


@pytest.mark.parametrize("rule", INSTANCES)
def test_a_goal_that_fails_on_a_law_is_rejected_or_has_a_premise_that_fails(rule):
    rng, tally = random.Random(1), Counter()
    for _ in range(150 if rule in ("forget", "relabel", "others") else 300):
        target, arguments = INSTANCES[rule](rng)
        hypothesis = arguments.get("hypothesis")
        space = Space(_independent_law(rng, hypothesis) if hypothesis else _dependent_law(rng))
        with suppress(Unsure):
            is_false, is_refused = space.breaks(target, FIXED), _is_refused(space, Step(target, rule, arguments))
            assert is_refused or not is_false
            tally.update(false=is_false, accepted=not is_refused)
    assert tally["accepted"] >= 10 and tally["false"] >= 10


def test_the_oracle_knows_infinite_means_and_dependence():
    tail = Fraction(1, LARGE**2)
    law = [_outcome(1 - tail, [0, 1, 1, 0, 0, 0]), _outcome(tail, [LARGE, 1, 1, 1, 1, 0], in_tail=True)]
    point = Space(law).points(FIXED)[1]
    truths = [integrable(X), integrable(X**2), integrable(X**2, seen(Y)), integrable(X**2, seen(X))]
    truths += [stated("independent", NOTHING, *own) for own in ([seen(X), seen(Y)], [rows(1, 2)], [rows(2, N)])]
    truths.append(stated("iid", NOTHING, rows(2, N)))
    assert [value(truth, point) for truth in truths] == [1, 0, 0, 1, 1, 0, 1, 0]
    assert (value(mean(X), point), value(mean(X**2), point)) == (Fraction(1, LARGE), 0)
    with pytest.raises(Undefined):
        value(mean(ONE / X), point)

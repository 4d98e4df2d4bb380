"""Certificates that have been altered."""

import json
import random
from contextlib import suppress
from fractions import Fraction

import pytest

from lemmata import Claim
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.rules import RULES
from lemmata.checks.kernel.support import Rejected

from .oracle import SPECIAL, Unsure, fails
from .searching import certificate_of, verified

# A true claim, its ranges, and changes to either that make it false, undefined or vacuous.
CLAIMS = [
    ("exp(x) >= 1 + x", ["x in reals"], [(">=", ">"), ("1 + x", "1 + x + 1e-30")]),
    ("log(1 + x) <= x", ["x > -1"], [("x > -1", "x >= -1"), ("<= x", "<= x/2"), ("x > -1", "x in (-1, -1)")]),
    ("x*log(x/y) >= x - y", ["x > 0", "y > 0"], [("x > 0", "x >= 0"), (">= x", "> x")]),
    ("n^2 >= n", ["n in [0, inf) integer"], [(" integer", "")]),
    ("cos(x) + x^3 > 9/10", ["x in [0, 1]"], [("9/10", "1"), ("[0", "[-1")]),
    ("abs(x + y) <= abs(x) + abs(y)", ["x, y in reals"], [("<=", "=="), ("<=", "<")]),
    ("sum(a^2) >= 2*sum(a) - n", ["a in [-4, 4]^n"], [("- n", "- 1"), (">=", ">")]),
    ("sum(i for i in 1..n) == n*(n + 1)/2", ["n >= 0 integer"], [("n >= 0", "n >= -2"), ("1..n", "2..n")]),
    ("max(a) >= a[1]", ["a in [-4, 4]^n"], [("max", "min"), ("a[1]", "a[2]")]),
]
JUNK = [
    *(None, True, 0, -1, 1, 2, 10**30, 1.5, float("nan"), "", "0", "1/0", "-1", "#0", "x", "\ud800", "9" * 5000),
    *([], {}, [[]], [0], [0, 0], [[0, 0]], [None], ["low"], {"given": [], "shows": []}),
]
OPERATIONS = [*FUNCTIONS, *terms.BINDERS, "+", "*", "cases", "real", "integer", "entry", "lowest", "undefined"]


@pytest.fixture
def rng():
    return random.Random(1)


@pytest.fixture(scope="module")
def certificates():
    return [certificate_of(Claim(holds, ranges), work=2_000_000) for holds, ranges, _ in CLAIMS]


def _copy(certificate):
    return json.loads(json.dumps(certificate))


def _about(certificate, claim):
    return certificate | {"claim": {"holds": claim.holds, "for": [*claim.for_]}, "statement": claim.statement}


def _places(value, path=()):
    yield path
    for key, own in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield from _places(own, (*path, key))


def _holder(value, path):
    for key in path[:-1]:
        value = value[key]
    return value


def _similar(rng, old, rows):
    """A value of the same kind."""
    if isinstance(old, bool):
        return not old
    if isinstance(old, int):
        return rng.randrange(rows)
    if isinstance(old, list):
        return rng.choice(
            (old[1:], old[:-1], old[::-1], ["low", "high"] if old in ([], ["low"], ["high"]) else old * 2)
        )
    for options in (sg.RELATIONS, [*RULES], OPERATIONS, ("low", "high"), ("x", "y", "n")):
        if old in options:
            return rng.choice(options)
    with suppress(ValueError, TypeError):
        return str(Fraction(old) + rng.choice((1, -1, Fraction(1, 10**30), -Fraction(1, 10**30), -2 * Fraction(old))))
    return old[1:] if isinstance(old, str) else old


def _assert_holds_on_samples(target, rng):
    for _ in range(12):
        entries = rng.choices(SPECIAL, k=5)
        point = {"a": lambda i, entries=entries: entries[int(i) % 5]}
        for x in sorted(target.context.free | target.term.free, key=terms.by_key):
            point[x.data[0]] = Fraction(rng.randint(-2, 4)) if x.op == "integer" else rng.choice(SPECIAL)
        with suppress(Unsure, KeyError, TypeError):  # An altered name may be that of no array, or of two things.
            assert not fails(target, point)


def test_the_originals_are_accepted(certificates):
    for certificate, (holds, _, _) in zip(certificates, CLAIMS):
        assert verified(_copy(certificate)).obligations.statement.wording.holds == holds


def test_a_proof_does_not_serve_for_a_false_statement(certificates):
    for certificate, (holds, ranges, changes) in zip(certificates, CLAIMS):
        for old, new in changes:
            claim = Claim(holds.replace(old, new), [own.replace(old, new) for own in ranges])
            assert claim.statement != certificate["statement"]
            for altered in (_about(certificate, claim), certificate | {"statement": claim.statement}):
                with pytest.raises(Rejected):
                    verified(altered)


def test_a_proof_needs_its_steps_in_order_and_says_whether_it_trusts_z3(certificates):
    for certificate in certificates:
        steps = certificate["steps"]
        changes = [{"uses_z3": not certificate["uses_z3"]}, {"version": 2}]
        changes += [{"steps": steps[:-1]}] * bool(steps) + [{"steps": steps[::-1]}] * (len(steps) > 2)
        for change in changes:
            with pytest.raises(Rejected):
                verified(certificate | change)


def test_a_point_outside_the_domain_is_rejected(certificates):
    certificate = _copy(certificates[1])
    certificate["point"][0][1] = len(certificate["terms"])
    certificate["terms"].append(["number", [], ["-1"]])
    with pytest.raises(Rejected, match="not shown to be in the domain"):
        verified(certificate)


def test_altered_steps_and_terms_are_accepted_only_if_they_are_true(certificates, rng):
    """The statement is replaced by a trivial one, and the steps are cut short, so that each is judged for itself."""
    accepted = rejected = 0
    for original in [own for own in certificates if own["steps"]] * 45:
        certificate = _about(_copy(original), Claim("1 > 0")) | {"point": []}
        del certificate["steps"][rng.randint(1, len(certificate["steps"])) :]
        last = ("steps", len(certificate["steps"]) - 1)
        for start in rng.choices((("terms",), last, last), k=rng.randint(1, 2)):
            path = rng.choice([*_places(_holder(certificate, (*start, None)), start)][1:])
            holder = _holder(certificate, path)
            holder[path[-1]] = _similar(rng, holder[path[-1]], len(certificate["terms"]))
        certificate["uses_z3"] = any(step.get("rule") == "z3" for step in certificate["steps"])
        try:
            proof = verified(certificate)
        except Rejected:
            rejected += 1
        else:
            accepted += 1
            _assert_holds_on_samples(proof.steps[-1].goal, rng)
    assert accepted > 20
    assert rejected > 100


def test_a_malformed_certificate_is_rejected_without_a_crash(certificates, rng):
    rejected = 0
    for original in certificates * 70:
        certificate, junk = _copy(original), rng.choice(JUNK)
        start = (rng.choice(("terms", "steps", "steps", *certificate)),)
        path = rng.choice([*_places(certificate[start[0]], start)])
        holder = _holder(certificate, path)
        if rng.random() < 0.15:
            del holder[path[-1]]
        else:
            holder[path[-1]] = junk
        try:
            assert verified(certificate).obligations.statement.wording.line == original["statement"]
        except Rejected:
            rejected += 1
    assert rejected > 400


@pytest.mark.parametrize("junk", JUNK, ids=lambda junk: ascii(junk)[:12])
def test_what_is_no_certificate_is_rejected(junk):
    with pytest.raises(Rejected):
        verified(junk)


@pytest.mark.parametrize(("depth", "reason"), [(600, "not shown"), (60_000, "nested too deeply")])
def test_a_deep_term_overflows_no_stack(depth, reason):
    table = [["real", [], ["x"]], *[["atan", [place], []] for place in range(depth)]]
    steps = [{"rule": "simplify", "goal": {"given": [], "shows": [depth, ">"]}}]
    with pytest.raises(Rejected, match=reason):
        verified(_about({"version": 1, "uses_z3": False, "point": [], "terms": table, "steps": steps}, Claim("1 > 0")))

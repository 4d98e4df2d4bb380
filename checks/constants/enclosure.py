"""The two ends of a best constant's enclosure: a proof for one value, and a confirmed witness against another."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import Any

from flint import fmpq

from lemmata.checks.constants.answer import Best
from lemmata.checks.constants.closed_forms import Guess, closed_form
from lemmata.checks.constants.contact import at_contact
from lemmata.checks.constants.edge import Edge
from lemmata.checks.constants.family import Family
from lemmata.checks.constants.probes import Failure, Probes
from lemmata.checks.refuter.goal import Goal
from lemmata.checks.results import Result
from lemmata.checks.runner import reasons
from lemmata.checks.runner.proofs import quick_proof
from lemmata.checks.runner.verdict import check_claim, share_of_time
from lemmata.numerics.effort import METER, OutOfTime
from lemmata.numerics.errors import InputError, UndecidedError
from lemmata.numerics.exact.digits import certain_digits
from lemmata.numerics.exact.simple import simplest_between
from lemmata.numerics.exact.terms import rational
from lemmata.theorems.verdicts import Verdict

# The ends have a few digits more than the value, so that both round to it.
_GUARDS = (2, 4, 7)
_ATTEMPTS = 3
_SAME = fmpq(1, 10**25)
_PROOF_WORK = 1_500_000
_ROOM_BESIDE_A_LAW = (fmpq(1, 100), fmpq(1, 8), fmpq(1, 2))


def best_constant(family: Family, digits: int) -> Best:
    probes = Probes(family)
    bracket = probes.bracket()
    if bracket is None:
        return _without_edge(probes)
    edge = Edge(probes, *bracket)
    failure: Failure | None = edge.failure
    for _ in range(_ATTEMPTS):
        assert failure
        with suppress(OutOfTime), share_of_time(0.5):
            edge.narrow(failure)
        if edge.is_unbounded:
            return _unbounded(edge)
        enclosure = _Enclosure(edge, digits)
        # The full search may break what the short ones did not.
        if (failure := enclosure.settle()) is None:
            return enclosure.answer()
    assert failure
    reason = f"no value of {family.name} was found to survive: each search broke the one that the last had suggested"
    return _undecided(
        family, reason, fails_at=str(failure.value), witness=family.witness(failure.value, failure.outcome.point)
    )


def _number(text: str) -> fmpq:
    return rational(Fraction(text))


class _Enclosure:
    def __init__(self, edge: Edge, digits: int) -> None:
        self.edge, self.family, self.digits, self.side = edge, edge.probes.family, digits, edge.side
        self.guess = self._proved_guess() if edge.failure.outcome.point.law else self._guess()
        self.centre = self.guess.value if self.guess and self._is_sharp(self.guess) else edge.estimate
        self.places = self._places()
        self.failure = self._failure()
        # The value that the verdict is about, and the best one with a proof.
        self.tried: Guess | None = None
        self.proved: Guess | None = None
        self.result: Result | None = None
        self.is_attained = True
        self.survivor: fmpq | None = None

    def settle(self) -> Failure | None:
        """Find the safe end, or else a failure that moves the edge."""
        edge = self.edge
        inside = self._decimal(self.centre if edge.is_narrow or edge.safe is None else edge.safe, self.places, -1)
        if self.family.is_integer and edge.safe is not None:
            inside = Guess(str(edge.safe), edge.safe)
        if edge.limit is not None:
            inside = self._looser(min(self.digits, 6))
        for tried in filter(None, [self.guess, inside]):
            self.tried, self.result = tried, self._verdict(tried)
            if self.result.verdict not in (Verdict.REFUTED, Verdict.ERROR):
                break
            if tried is self.guess:
                self.is_attained = not self._is_sharp(tried)
                self.guess = None if self.is_attained else self.guess
        assert self.result and self.tried
        if self.result.verdict == Verdict.PROVED:
            self.proved = self.tried
            return None
        with suppress(OutOfTime):
            if self.result.verdict in (Verdict.REFUTED, Verdict.ERROR):
                return edge.probes.at(self.tried.value, thorough=True)
            self._prove_with_room()
        return None

    def answer(self) -> Best:
        assert self.result and self.tried
        name, survives = self.family.name, self.result.verdict == Verdict.CHECKED
        safe = self.proved or (self.tried if survives else None)
        ends = [safe and self._decimal(safe.value, self.places, 0).text, self._text(self.failure.value)]
        low, high = ends[:: self.side]
        is_settled = self.guess is not None and self.proved is self.guess and self._is_tight()
        is_located = self.edge.is_narrow or self.edge.limit is not None or self.guess is not None
        witness = self.family.witness(self.failure.value, self.failure.outcome.point)
        is_edge = not self._fails_beyond()
        self.survivor = self._survivor() if is_edge else None
        # A constant is asked for with a sign in mind, so values of the other sign do not change its name.
        is_elsewhere_too = self.survivor is not None and self.survivor * self.failure.value > 0
        direction, edge = ("largest", "upper edge") if self.side > 0 else ("smallest", "lower edge")
        facts: dict[str, Any] = {
            "constant": name,
            "direction": edge if is_elsewhere_too else direction,
            "edge": is_edge or None,
            "value": self._value(low, high, self.guess if is_settled else None),
            "low": low,
            "high": high,
            "uncertain": None if self.proved else "low" if self.side > 0 else "high",
            "estimate": certain_digits(self._hoped(), self.digits).value if is_located else None,
            "exact": self.guess and self.guess.text,
            "guess": self.guess and not is_settled,
            "proved_at": self.proved and self.proved.text,
            "fails_at": ends[1],
            "witness": witness,
            "note": "; ".join(filter(None, [self.result.note, *self._remarks()])) or None,
        }
        return Best.of(self.result, **facts)

    def _fails_beyond(self) -> bool:
        """Whether the one witness is proved to do for every value further out."""
        with suppress(InputError, UndecidedError, OutOfTime):
            claim = self.family.fails_beyond(
                self.side, str(self.failure.value), self.failure.link, self.failure.outcome.point
            )
            return bool(claim and quick_proof(claim, _PROOF_WORK))
        return False

    def _survivor(self) -> fmpq | None:
        """A value further out at which a search finds the claim to hold again."""
        start, probes = fmpq(self.failure.value.floor()), self.edge.probes
        with suppress(OutOfTime), share_of_time(0.5):
            for value in [start + self.side * (abs(start) + 1) * step for step in (1, 2, 5, 30, 1_000)]:
                if self.family.allows(value) and not probes.at(value) and value in probes.survived:
                    return value
        return None

    def _guess(self) -> Guess | None:
        edge = self.edge
        if self.family.is_integer:
            return None if edge.safe != edge.just_inside() else Guess(str(edge.safe), edge.safe)
        if edge.digits < 2 and not edge.grows_with_size:
            return None
        guess = None
        with suppress(OutOfTime):
            guess = closed_form(edge.limit, 0) if edge.limit is not None else None
            known = 30 if edge.descent else max(edge.digits, 4)
            guess = guess or closed_form(edge.estimate, self.side, edge.grows_with_size, known)
            # With no polishing, the estimate is only as close to a limit as the refuter came.
            guess = guess or (None if edge.digits == 30 else closed_form(edge.estimate, self.side, True, known))
            if not edge.grows_with_size and not (guess and self._is_sharp(guess)):
                guess = at_contact(edge) or guess
        text = guess and self.family.spelled(guess.text)
        return Guess(text, guess.value) if guess and text else None

    def _proved_guess(self) -> Guess | None:
        """Laws may stop well short of the edge. So plain fractions are tried too, and only one with a proof counts."""
        start, options = self.edge.estimate, [self._guess()]
        for room in () if self.family.is_integer else _ROOM_BESIDE_A_LAW:
            value = simplest_between(*sorted((start, start - self.side * abs(start) * room)))
            options.append(Guess(str(value), value))
        with suppress(OutOfTime), share_of_time(0.6):
            for guess in dict.fromkeys(filter(None, options)):
                if self.family.allows(guess.value) and quick_proof(self.family.at(guess.text), _PROOF_WORK):
                    return guess
        return None

    def _places(self) -> int:
        for guard in _GUARDS:
            ends = [self._decimal(self.centre, self.digits + guard, steps).value for steps in (-1, 1)]
            if len({certain_digits(end, self.digits).value for end in ends}) == 1:
                return self.digits + guard
        return self.digits + _GUARDS[0]

    def _is_sharp(self, guess: Guess) -> bool:
        return self.family.is_integer or abs(guess.value - self.edge.estimate) <= abs(guess.value) * _SAME

    def _is_tight(self) -> bool:
        """Whether the witness leaves the closed form no room within eight digits."""
        assert self.guess
        gap = abs(self.failure.value - self.guess.value)
        return (
            gap <= 1
            if self.family.is_integer
            else gap <= (abs(self.guess.value) or fmpq(1)) / 10 ** min(8, self.digits)
        )

    def _failure(self) -> Failure:
        edge = self.edge
        with suppress(OutOfTime):
            for digits in () if self.family.is_integer else range(self.places, 0, -3):
                value = self._decimal(self.centre, digits, 1).value
                if self.family.allows(value) and (failure := edge.witness_at(value)):
                    return failure
                if edge.is_beyond(value, edge.failure.value):
                    break
        return edge.failure

    def _decimal(self, x: fmpq, digits: int, steps: int) -> Guess:
        """The next decimal on the failing side (1) or the safe side (-1). With 0, x itself may be the safe one."""
        outward = self.side * (steps or -1)
        nudge = (abs(x) * _SAME if x else fmpq(1, 10**digits)) * outward * abs(steps)
        decimals = certain_digits(x + nudge, digits)
        text = _trimmed(decimals.high if outward > 0 else decimals.low)
        return Guess(text, _number(text))

    def _looser(self, digits: int) -> Guess:
        x = self._hoped()
        return self._decimal(x - self.side * abs(x) / fmpq(10) ** digits, digits, -1)

    def _hoped(self) -> fmpq:
        return self.guess.value if self.guess else self.centre if self.edge.limit is None else self.edge.limit

    def _text(self, x: fmpq) -> str:
        """Rounded towards failure, if it is no short decimal."""
        decimals = certain_digits(x, 40)
        return _trimmed(decimals.high if self.side > 0 else decimals.low)

    def _verdict(self, tried: Guess) -> Result:
        return check_claim(self.family.at(tried.text), 0.6 * max(METER.deadline - time.monotonic(), 0))

    def _prove_with_room(self) -> None:
        """A proof with some slack is often easy where one with none is not. The loosest is tried first."""
        if self.family.is_integer:
            return
        for digits in (2, 4, 7, self.places)[: 2 if self.edge.grows_with_size else 4]:
            looser = self._looser(digits)
            proof = self.family.allows(looser.value) and quick_proof(self.family.at(looser.text), _PROOF_WORK)
            if not proof:
                break
            self.proved = looser
            if self.tried is not self.guess:
                self.tried, self.result = looser, proof

    def _value(self, low: str | None, high: str | None, settled: Guess | None) -> str | None:
        """The digits that the whole enclosure shares."""
        if settled and self.family.is_integer:
            return settled.text
        for digits in range(self.digits, 0, -1) if low and high else ():
            first, second = (certain_digits(_number(end or ""), digits).value for end in (low, high))
            if first == second:
                return first
        return settled.text if settled and not settled.value else None

    def _remarks(self) -> Iterator[str]:
        edge, name = self.edge, self.family.name
        if not self.is_attained and self.guess:
            yield f"the claim fails at {name} = {self.guess.text} itself, so that value is only approached"
        if not self.failure.is_violation:
            yield f"at {name} = {self._text(self.failure.value)} the claim is undefined"
        if self.survivor is not None:
            yield f"it also survives a search at {name} = {self.survivor}; give {name} a range to find another edge"
        if edge.grows_with_size:
            yield "the worst case seems to grow with a size, and only finite sizes were tried"
        violated = [failure.value for failure in edge.probes.violations]
        if others := [value for value in violated if edge.safe is not None and edge.is_beyond(edge.safe, value)]:
            other = min(others, key=lambda value: abs(value - self.centre))
            yield f"the claim also fails at {name} = {other}; give {name} a range to find the edge on that side"


def _trimmed(decimal: str) -> str:
    mantissa, e, exponent = decimal.partition("e")
    return (mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa) + e + exponent


def _undecided(family: Family, reason: str, verdict: str = Verdict.UNDECIDED, **facts: Any) -> Best:
    return Best(id="", verdict=verdict, statement=family.open.statement, reason=reason, constant=family.name, **facts)


def _unbounded(edge: Edge) -> Best:
    family, failure = edge.probes.family, edge.failure
    value = -edge.side * fmpq(10) ** 12
    with suppress(OutOfTime):
        failure = (family.allows(value) and edge.witness_at(value)) or failure
    reason = f"no value of {family.name} seems to do: the one that is needed leaves every bound, or its range"
    return _undecided(
        family, reason, fails_at=str(failure.value), witness=family.witness(failure.value, failure.outcome.point)
    )


def _without_edge(probes: Probes) -> Best:
    family, name = probes.family, probes.family.name
    tried = sorted([*probes.survived, *probes.failed])
    if not tried:
        if not probes.silent:
            return _undecided(family, f"no value in the range of {name} was found", Verdict.ERROR)
        result = check_claim(family.at(min(probes.silent, key=lambda value: abs(value - 1))))
        verdict = Verdict.ERROR if result.verdict == Verdict.ERROR else Verdict.UNDECIDED
        return Best.of(result, constant=name, verdict=verdict)
    span = f"each of the {len(tried)} values of {name} that were tried, from {tried[0]} to {tried[-1]}"
    if probes.survived:
        return _undecided(family, f"nothing bounds {name}: the claim survives a search at {span}")
    violations = probes.violations
    failure = min(violations or probes.failed.values(), key=lambda failure: abs(failure.value - 1))
    witness = family.witness(failure.value, failure.outcome.point)
    if violations:
        reason = f"no constant seems to do: the claim fails at {span}"
        return _undecided(family, reason, fails_at=str(failure.value), witness=witness)
    why = reasons.of_outcome(Goal(family.at(failure.value), failure.link), failure.outcome)
    return _undecided(
        family, f"with {name} = {failure.value}, and every other value tried: {why}", Verdict.ERROR, witness=witness
    )

"""The rules by which a proof rests on a lemma, or on a general goal of its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lemmata.checks.kernel import outcomes, terms, values
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.assignments import Assignment
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.inheritance import is_inherited
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import Term
from lemmata.numerics.errors import shorten


@dataclass(frozen=True, eq=False)
class Lemma:
    """A claim with a certificate. When a proof is checked, only lemmas that have been checked already can be named."""

    certificate: Mapping[str, Any]
    obligations: Obligations
    # For each link, the goal that its proof shows last.
    conclusions: Sequence[Goal]

    @property
    def name(self) -> str:
        """Nothing checks it."""
        return shorten(str(self.certificate.get("id", "a lemma")))


def cite(target: Goal, lemma: Lemma, link: int, at: Mapping[Term, Term]) -> Premises:
    """The goal with one link of a lemma, at values that meet all that the link assumes.

    A lemma with no mean holds at any numbers, so also at those of the present outcome. One with means holds almost
    surely, of any random variables that almost surely meet its hypotheses.
    """
    require(0 <= link < len(lemma.conclusions), "the lemma has no such link")
    return _knowing(target, lemma.conclusions[link], at)


def recall(target: Goal, general: Goal, at: Mapping[Term, Term]) -> Premises:
    """The same with another goal of this proof. Unlike `instance`, it gives values to arrays and functions too."""
    main, side = _knowing(target, general, at)
    return Premises([general, *main], side)


def _knowing(target: Goal, general: Goal, at: Mapping[Term, Term]) -> Premises:
    put, where = Assignment(at), target.context
    if general.uses_law:
        require(
            all(x.is_random or not value.is_random for x, value in at.items()), "a fixed variable has a random value"
        )
        where = where.elsewhere
    side = put.defined_in(where, [*general.context.facts, general.term])
    for fact, signs in general.context.facts.items():
        side += _met(where, fact, signs, put)
    conclusion = put(general.term)
    known = target.context.assume(conclusion, general.signs)
    if general.uses_law:
        known = outcomes.with_sure(known, values.test(conclusion, general.signs))
    return Premises([target._replace(context=known)], side)


def _met(where: Context, fact: Term, signs: sg.Signs, put: Assignment) -> list[Goal]:
    """`where` has no fact about the present outcome, if `fact` uses the law."""
    if signs == sg.POSITIVE and fact.op in ("independent", "iid") and is_inherited(where, fact, put):
        return []
    if signs == sg.POSITIVE and fact.op == "surely":
        fact = fact.args[0]
    shown = put(fact)
    require(shown is not terms.UNDEFINED, "a hypothesis of the lemma is undefined there")
    return [goal(where, shown, signs)]


RULES = (cite, recall)

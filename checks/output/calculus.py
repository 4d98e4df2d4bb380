"""The wording of the rules about integrals, series and limits."""

from __future__ import annotations

from abc import ABC, abstractmethod
from contextlib import suppress
from decimal import Decimal, localcontext

from lemmata.checks.kernel import classical, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.limits import finite_limit
from lemmata.checks.kernel.normal import normal
from lemmata.checks.kernel.rules import Step
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.terms import HIGHEST, LOWEST, ONE, ZERO, Term
from lemmata.checks.output.notation import formula, relation
from lemmata.checks.output.points import Point, Shown, Words
from lemmata.numerics.formulas.tree import Node, Relation


def _named(of: Term) -> Shown:
    value = terms.converged(of) if of.op in terms.CONVERGENCE.values() else of
    return Shown(formula(value), f"the {'sum' if value.op == 'total' else value.op}")


def _shown(step: Step, term: Term, otherwise: str) -> Shown:
    return Shown(formula(min(normal(step.goal.context, term), term, key=lambda own: own.size)), otherwise)


def _near(where: Context, term: Term, x: Term, end: Term, from_above: bool) -> Term:
    """Without the cases that do not occur near an end."""
    with suppress(Rejected):
        while term.op == "cases":
            holds = finite_limit(where, terms.cases(term.args[0], term.data[0], ONE, ZERO), x, end, from_above)
            term = term.args[1 if holds is ONE else 2]
    return term


def _decimal(number: Term) -> str:
    """Exactly, if it has such a form."""
    top, bottom = int(number.data[0].p), int(number.data[0].q)
    with localcontext(prec=60):
        return f"{Decimal(top) / bottom:f}" if 10**40 % bottom == 0 and abs(top) < 10**40 else f"{top}/{bottom}"


class CalculusWording(ABC):
    """A part of the `Teller`, whose methods are named after rules."""

    @abstractmethod
    def reasons(self, goal: Goal, as_written: Node | None = None) -> list[Point]: ...

    @abstractmethod
    def claimed(self, words: Words, goal: Goal) -> Point: ...

    def _then(self, words: Words, rest: Goal) -> list[Point]:
        return [Point([*words, "."]), *self.reasons(rest)]

    def _decaying(self, step: Step) -> list[Point]:
        return [Point(["The body of ", _named(step.goal.term), " is small enough at the ends for it to converge."])]

    def _majorant(self, step: Step, *margins: Goal) -> list[Point]:
        return [Point(["It converges by comparison with ", _named(step.arguments["by"]), "."])]

    def _linear(self, step: Step, each: Goal, rest: Goal) -> list[Point]:
        of, parts, signs = step.arguments["of"], step.arguments["parts"], step.arguments["signs"]
        whole = terms.added(part * weight for part, weight in zip(parts, step.arguments["weights"]))
        stated = Shown(Relation((_named(of).node, formula(whole)), (sg.RELATIONS[signs],)), "")
        if signs == sg.NULL:
            return self._then(["By linearity, ", stated._replace(otherwise="it falls into simpler parts")], rest)
        words: Words = ["Compare the bodies: ", Shown(relation(each.term, each.signs), "one is the larger")]
        conclusion = Point(["So ", stated._replace(otherwise=f"the same holds of {_named(of).otherwise}"), "."])
        return [self.claimed(words, each), conclusion, *self.reasons(rest)]

    def _cut_range(self, step: Step, rest: Goal) -> list[Point]:
        return self._then(["Cut ", _named(step.arguments["of"]), " at ", formula(step.arguments["at"])], rest)

    def _antiderivative(self, step: Step, slope: Goal, rest: Goal) -> list[Point]:
        of, x, primitive = (step.arguments[name] for name in ("of", "x", "primitive"))
        low, high = [finite_limit(step.goal.context, primitive, x, *end) for end in zip(of.args, (True, False))]
        by = Shown(formula(primitive), "that the kernel has differentiated")
        value = _shown(step, high - low, "the difference of its limits")
        return self._then(["By the antiderivative ", by, ", ", _named(of), " is ", value], rest)

    def _telescope(self, step: Step, difference: Goal, rest: Goal) -> list[Point]:
        of, x, partial = (step.arguments[name] for name in ("of", "x", "partial"))
        value = finite_limit(step.goal.context, partial, x, HIGHEST, False) - terms.substitute(partial, {x: of.args[0]})
        words: Words = ["The terms of ", _named(of), " are the steps of ", Shown(formula(partial), "one sequence")]
        return self._then([*words, ", so it telescopes to ", _shown(step, value, "its limit less its start")], rest)

    def _tabulated(self, step: Step, rest: Goal) -> list[Point]:
        of, value, _ = classical.instance(**step.arguments)
        return self._then(["Classically, ", _named(of), " is ", _shown(step, value, "known")], rest)

    def _staircase(self, step: Step, each: Goal, rest: Goal) -> list[Point]:
        side = " is at least " if step.arguments["signs"] == sg.NONNEGATIVE else " is at most "
        words: Words = ["Unit by unit, ", _named(step.arguments["total"]), side, _named(step.arguments["integral"])]
        return [self.claimed(words, each), *self.reasons(rest)]

    def _rewrite_body(self, step: Step, equation: Goal, rest: Goal) -> list[Point]:
        body = Shown(formula(step.arguments["body"]), "a simpler one")
        return [
            self.claimed(["The body of ", _named(step.arguments["of"]), " equals ", body], equation),
            *self.reasons(rest),
        ]

    def _change_variable(self, step: Step, rest: Goal) -> list[Point]:
        point = Shown(formula(step.arguments["point"]), "a new one")
        return self._then(["Put ", point, " for the variable of ", _named(step.arguments["of"])], rest)

    def _tends(self, step: Step, equation: Goal, rest: Goal) -> list[Point]:
        of, x, form = (step.arguments[name] for name in ("of", "x", "form"))
        end = (of.args[1], False) if of.args[0] is LOWEST else (of.args[0], True)
        value = _shown(step, finite_limit(step.goal.context, form, x, *end), "its constant term")
        plain = terms.binder("limit", x, of.args[0], of.args[1], _near(step.goal.context, form, x, *end))
        return [*self.reasons(equation), *self._then(["By an expansion, ", _named(plain), " is ", value], rest)]

    def _quadrature(self, step: Step, rest: Goal) -> list[Point]:
        least, most = [_decimal(step.arguments[name]) for name in ("least", "most")]
        return self._then(["Ball arithmetic puts ", _named(step.arguments["of"]), f" between {least} and {most}"], rest)

    def _exchange(self, step: Step, equation: Goal, rest: Goal) -> list[Point]:
        words: Words = ["By Tonelli's theorem, take the mean out of ", _named(step.arguments["of"])]
        return self._then(words, rest)

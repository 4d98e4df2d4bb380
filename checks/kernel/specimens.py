"""Formulas in place of arbitrary functions, which show that a claim's hypotheses can be met."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from lemmata.checks.kernel import mappings, terms, values
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import context
from lemmata.checks.kernel.definedness import defined, own_conditions
from lemmata.checks.kernel.derivatives import derivative
from lemmata.checks.kernel.mappings import Space
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term


class Specimens:
    """Each key is f(t), and its value is a formula q(t) that `side` shows to be defined at all reals.

    At a vector, f is the sum of q over the entries. If f gives vectors of that size, it is q of each entry; if not,
    each entry is that sum. This is for terms as a claim is read, in which a vector is always written as one.
    """

    def __init__(self, formulas: Mapping[Term, Term], parameters: Sequence[Term] = ()) -> None:
        """Only a search has `parameters`, whose values it has yet to find."""
        for key, formula in formulas.items():
            (t,) = key.args
            is_plain = not formula.height and all("entry" not in part.op for part in terms.subterms(formula))
            is_closed = formula.free <= {t, *parameters}
            require(t.op == "real" and is_closed and is_plain, "a function's value must be a formula")
        self.formulas = {key.data[0]: (key.args[0], formula) for key, formula in formulas.items()}
        self.side = [need for formula in formulas.values() for need in defined(context(), formula)]
        self._put = cache(self._changed)

    def __call__(self, term: Term) -> Term:
        """Its sizes must be numbers."""
        return self._put(term) if self.formulas else term

    def _changed(self, term: Term) -> Term:
        if not term.height:
            return term
        if term.op in terms.BINDERS:
            x, body = terms.opened(term)
            return terms.binder(term.op, x, self(term.args[0]), self(term.args[1]), self(body))
        if term.op == "component" and term.args[0].op == "call" and term.args[0].data[0] in self.formulas:
            call, index, size = term.args
            point = self(call.args[0])
            require(self(size).op == "number", "a function needs its sizes as numbers")
            if _space_of(point).size is not self(size):
                return self(call)
            return self._formula(call.data[0])(mappings.component(point, self(index), self(size)))
        args = list(map(self, term.args))
        if term.op in terms.OVER_OUTCOMES:
            return terms.over_outcomes(term.op, args, term.data) if args else term
        if term.op not in terms.OF_A_FUNCTION or term.data[0] not in self.formulas:
            return terms.rebuilt(term, args)
        if term.op == "call":
            return _space_of(args[0]).total(self._formula(term.data[0]), args[0])
        slope = self._slope(term.data[0])
        if term.op == "gradient":
            return _space_of(args[0]).each(slope, args[0])
        return ONE if "any" in term.data[1:] else values.test(args[1] - args[0], sg.POSITIVE)

    def _formula(self, name: str) -> Callable[[Term], Term]:
        return partial(_at, *self.formulas[name])

    def _slope(self, name: str) -> Callable[[Term], Term]:
        """With no operand that has a domain, the formula is analytic."""
        t, formula = self.formulas[name]
        is_smooth = not any(own_conditions(part) for part in terms.subterms(formula) if part.free)
        require(is_smooth, "that formula is not evidently differentiable")
        return partial(_at, t, derivative(formula, t))


def _at(t: Term, formula: Term, value: Term) -> Term:
    return terms.substitute(formula, {t: value})


def _space_of(point: Term) -> Space:
    if point.op != "vector":
        return Space(None)
    require(point.args[1].op == "number" and point.args[2].op != "vector", "a function needs its sizes as numbers")
    return Space(point.args[1])

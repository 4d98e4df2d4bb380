"""Simple formulas for a claim's arbitrary functions, with coefficients that the search for a point fills in."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import islice, product
from typing import NamedTuple

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms, values
from lemmata.checks.kernel.mappings import call, sizes_of
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.specimens import Specimens
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.prover.functions.points import PLACE, calls_in, is_about_functions, is_quantified, space_of

_T = terms.variable("t")
# Each formula is a combination of some of these.
_SHAPES: tuple[tuple[Term, ...], ...] = ((), (_T**2,), (ONE,), (_T,), (ONE, _T, _T**2), (terms.exp(_T),))
# A hypothesis about all reals is only tried at these, from its outermost variable inwards.
_PLACES = [[fmpq(k, 6) for k in row] for row in ((1, 5, 3), (5, 1, 2), (12, 30, 3), (-12, 0, 3))]
_MOST_SKETCHES, _MOST_POINTS = 16, 3


class Sketch(NamedTuple):
    hypotheses: list[Term]
    formulas: Mapping[Term, Term]
    most_points: int | None

    def completed(self, point: Mapping[Term, Term]) -> dict[Term, Term]:
        unknowns = {x: point.get(x, ONE) for formula in self.formulas.values() for x in formula.free - {_T}}
        formulas = {key: terms.substitute(formula, unknowns) for key, formula in self.formulas.items()}
        return {x: value for x, value in point.items() if x not in unknowns} | formulas


def sketches(obligations: Obligations, fixed: Callable[[Term], Term]) -> Iterator[Sketch]:
    """`fixed` puts in the sizes."""
    hypotheses, names = list(map(fixed, obligations.hypotheses)), [f.name for f in obligations.statement.functions]
    if not (names or any(map(is_quantified, hypotheses))):
        yield Sketch(hypotheses, {}, None)
        return
    # A point that is compared with all others, such as a minimiser, is tried at 0 first. So is a random one.
    special = [own.args[0] for own in calls_in(*filter(is_quantified, hypotheses))]
    special += [
        x for own in hypotheses if own.op == "forall" for x in sorted(own.free, key=terms.by_key) if x.is_random
    ]
    at_origin = [space_of(x).always(lambda entry: values.test(entry, sg.NULL), x) for x in special]
    at_origin = [] if any(map(is_about_functions, at_origin)) else at_origin
    choices = product(range(len(_SHAPES)), repeat=min(len(names), 3))
    for choice in islice(sorted(choices, key=lambda own: (len(set(own)), sum(own))), _MOST_SKETCHES):
        formulas = {call(name, _T): _formula(name, _SHAPES[choice[k % 3]]) for k, name in enumerate(names)}
        put = Specimens(formulas, [x for formula in formulas.values() for x in formula.free])
        tried = [_at_places(put(truth), places) for truth in hypotheses for places in _PLACES]
        for extra in [at_origin, []] if at_origin else [[]]:
            yield Sketch(list(dict.fromkeys([*extra, *tried])), formulas, _MOST_POINTS)


def _formula(name: str, shape: tuple[Term, ...]) -> Term:
    return terms.added(terms.variable(f"'{name} {place}") * part for place, part in enumerate(shape))


def _at_places(truth: Term, places: list[fmpq]) -> Term:
    if truth.op == "cases" and is_quantified(truth):
        test, yes, no = [_at_places(arg, places) for arg in truth.args]
        return terms.cases(test, truth.data[0], yes, no)
    if truth.op != "forall":
        return truth
    value = terms.number(places[0])
    for size in reversed(sizes_of(*terms.opened(truth))):
        value = terms.binder("vector", PLACE, ONE, size, value)
    return values.test(_at_places(terms.body_at(truth, value), [*places[1:], places[0]]), sg.POSITIVE)

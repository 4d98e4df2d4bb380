"""Means, chances and independence as the kernel's values."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from lemmata.checks.kernel import outcomes, terms, values
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import Value, both, either, test
from lemmata.checks.kernel.vectors import Tensor, Vector, scalar
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.expressions import Expr

Read = Callable[[Expr], Tensor]
# That a mean is finite travels among a value's needs. A variable, named by this and the mean's text, tells it apart.
_LABEL = "?"


def read(expr: Expr, value: Read) -> Tensor:
    match expr:
        case ex.Mean((ex.Apply((ex.Apply((ex.Chance() as inner,), "log"),), "neg"),)):
            # An entropy is read without log 0 = −∞, so its chance has to be shown positive.
            chance = scalar(value(inner))
            return _mean(Value(outcomes.NOTHING), expr.text, Value(-terms.log(chance.finite), chance.needs))
        case ex.Mean((body, *given)):
            return _each(partial(_mean, _bar(given, value), expr.text), value(body))
        case ex.Chance(parts):
            known = _bar(parts, value)
            return Value(terms.over_outcomes("chance", [known.finite]), known.needs)
    assert isinstance(expr, ex.Independence)
    bars = [_bar(group, value) for group in (expr.given, *expr.groups)]
    return Value(terms.over_outcomes("iid" if expr.identical else "independent", [b.finite for b in bars])).after(*bars)


def without_labels(need: Term) -> tuple[list[str], Term]:
    """The texts of the means that a need takes to be finite, if it is such a need, and the truth itself."""
    labels = sorted((x for x in need.free if x.data[0].startswith(_LABEL)), key=terms.by_key)
    truth = terms.substitute(need, dict.fromkeys(labels, ONE)) if labels else need
    return [label.data[0].removeprefix(_LABEL) for label in labels], truth


def _each(mean: Callable[[Value], Value], body: Tensor) -> Tensor:
    """E(X)[J], for a random J, is not E(X[J])."""
    if isinstance(body, Value):
        return mean(body)

    def at(i: Term) -> Tensor:
        require(not i.is_random, "no rule covers a mean whose subscript is random")
        return _each(mean, body.at(i))

    return Vector(body.size, at)


def _mean(known: Value, text: str, body: Value) -> Value:
    body = body.real()
    finite = outcomes.surely(outcomes.integrable(body.finite, known.finite))
    labelled = values.select(test(terms.variable(_LABEL + text), sg.POSITIVE), finite, ONE)
    found = Value(outcomes.mean(body.finite, known.finite), known.needs)
    return found.needing(*map(outcomes.surely, body.needs), labelled)


def _bar(parts: Iterable[Expr], value: Read) -> Value:
    read_parts = [_observed(*map(value, part.parts)) for part in parts]
    return Value(outcomes.bar(part.finite for part in read_parts)).after(*read_parts)


def _observed(variable: Tensor, *ends: Tensor) -> Value:
    leaf, subscripts = variable, list[Term]()
    while isinstance(leaf, Vector):
        subscripts.append(terms.variable(f"%row {len(subscripts)}", integer=True))
        leaf = leaf.at(subscripts[-1])
    is_variable = leaf.finite.op in terms.LEAVES and leaf.finite.args == tuple(subscripts) and not leaf.needs
    require(is_variable, "only a random variable itself can stand after a bar")
    if not isinstance(variable, Vector):
        return Value(outcomes.observed(leaf.finite))
    low, high = [scalar(end).real() for end in ends]
    inside = both(test(low.finite, sg.POSITIVE), test(variable.size - high.finite, sg.NONNEGATIVE))
    found = Value(outcomes.observed(leaf.finite, low.finite, high.finite)).after(low, high)
    return found.needing(either(inside, test(low.finite - high.finite, sg.POSITIVE)))

"""The least or greatest value of a quantity over one variable, as a formula in the others, with its verdict."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

import sympy

from lemmata.checks.constants.answer import Best, Question
from lemmata.checks.constants.family import checked_name, ranges_without
from lemmata.checks.constants.readable import readable
from lemmata.checks.constants.stationary import candidates
from lemmata.checks.results import Result
from lemmata.checks.runner.quick_proofs import quick_proof
from lemmata.checks.runner.searches import searched
from lemmata.checks.runner.verdict import check_claim
from lemmata.checks.values import evaluate
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, UndecidedError
from lemmata.numerics.formulas.declarations import Definition, Interval, Variable
from lemmata.numerics.formulas.inline import inlined
from lemmata.numerics.formulas.parse import INFINITY, MINUS_INFINITY, NO_HIGH_END, NO_LOW_END, parse_formula
from lemmata.numerics.formulas.printing import range_text, to_text
from lemmata.numerics.formulas.to_sympy import to_sympy
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, Relation, Solve, number, substitute
from lemmata.theorems.claim import Claim, conjuncts

_SCREENING_EFFORT = 0.08
_PROOF_WORK = 3_000_000
_PLAIN_ENDS = {NO_LOW_END: MINUS_INFINITY, NO_HIGH_END: INFINITY}


class _Task(NamedTuple):
    """`parameters` is a claim that only holds their ranges. `whole` is the optimum, as the language writes it."""

    parameters: Claim
    objective: Node
    variable: str
    interval: Interval
    maximise: bool
    whole: Node


def optimum(question: Question) -> Best:
    task = _task(question)
    verdicts = ((_verdict(task, place, value), place, value) for place, value in _candidates(task))
    found = next((own for own in verdicts if own[0]), None)
    direction = "maximum" if task.maximise else "minimum"
    if not found:
        reason = (
            f"no formula for the {direction} was found that holds on the whole domain; it may have none, be infinite, "
            "or need narrower ranges"
        )
        return Best(id="", verdict="undecided", statement=to_text(task.whole), reason=reason, constant=task.variable)
    result, place, value = found
    assert result
    facts: dict[str, Any] = {"exact": to_text(value), "guess": result.verdict != "proved"}
    if not task.parameters._scope.variables_in(value) and result.verdict == "proved":
        with suppress(InputError, UndecidedError):
            digits = evaluate(value, digits=question.digits)
            facts |= {"value": digits.value, "low": digits.low, "high": digits.high}
    return Best.of(result, constant=task.variable, direction=direction, optimiser=place and to_text(place), **facts)


def _task(question: Question) -> _Task:
    quantity = parse_formula(question.formula)
    if question.constant is None:
        parameters = Claim(
            Relation((quantity, quantity), ("<=",)), question.for_, given=question.given, let=question.let
        )
        return _written_as_infimum(quantity, parameters, question.maximise)
    name = checked_name(question.constant)
    ranges = [own for text in question.for_ for own in ranges_without(text, name)]
    if ranges == list(question.for_):
        raise InputError(f"give the range over which {name} is tuned, as in --for '{name} > 0'")
    claim = Claim(Relation((quantity, quantity), ("<=",)), question.for_, given=question.given, let=question.let)
    variable = next(own for own in claim._declared if own.name == name)
    if variable.shape or not isinstance(variable.domain, Interval) or variable.domain.integer:
        raise InputError(f"{name} must be one real number to be tuned")
    if name not in claim._scope.variables_in(quantity):
        raise InputError(f"{name} does not occur in the quantity")
    others = [*claim._given, *[node for own in claim._declared for node in own.formulas]]
    if any(name in claim._scope.variables_in(node) for node in others):
        raise InputError(f"a condition or another range mentions {name}; put that limit in the range of {name}")
    lets = [
        text for text in question.let if name not in claim._scope.variables_in(parse_formula(text.partition("=")[2]))
    ]
    objective, interval = inlined(quantity, claim._scope), variable.domain
    ends = [_PLAIN_ENDS.get(end, end) for end in (interval.low, interval.high)]
    whole = Solve((*ends, objective), name, "supremum" if question.maximise else "infimum")
    parameters = Claim("0 <= 1", ranges, given=question.given, let=lets)
    return _Task(parameters, objective, name, interval, question.maximise, whole)


def _written_as_infimum(quantity: Node, parameters: Claim, maximise: bool) -> _Task:
    node = _expanded(inlined(quantity, parameters._scope), parameters)
    if not isinstance(node, Solve) or node.kind == "root" or maximise:
        raise InputError("this is no inequality, infimum or supremum; to tune a variable, name it with --constant")
    low, high, body = node.args
    name = node.variable
    while parameters._scope.declares(name):
        name += "_"
    objective = substitute(body, {node.variable: Name(name)})
    return _Task(parameters, objective, name, Interval(low, high, False, False), node.kind == "supremum", quantity)


def _expanded(node: Node, claim: Claim) -> Node:
    """With the library's functions written out."""
    node = node.rebuilt(lambda child: _expanded(child, claim))
    known = claim._scope.library.get(node.name) if isinstance(node, Call) else None
    if not isinstance(known, Definition) or not known.parameters:
        return node
    return _expanded(substitute(known.body, dict(zip(known.parameters, node.children))), claim)


def _candidates(task: _Task) -> Iterator[tuple[Node | None, Node]]:
    """The place is None for an end that the range leaves out."""
    symbols: dict[str, Any] = {}
    for variable in (*task.parameters._domain.sizes, *task.parameters._domain.variables):
        symbols[variable.name] = sympy.Symbol(variable.name, **_assumptions(variable.domain, symbols))
    # With no sign assumed for it, solve keeps the roots whose sign it cannot tell.
    t = symbols[task.variable] = sympy.Symbol(task.variable, real=True)
    low, high = (_in_sympy(end, symbols) for end in (task.interval.low, task.interval.high))
    # What does not depend on the variable stays as the author wrote it.
    parts: dict[str, Node] = {}
    objective = _in_sympy(_abstracted(_expanded(task.objective, task.parameters), task, symbols, parts), symbols)
    left_out = [
        end for end, closed in ((low, task.interval.low_closed), (high, task.interval.high_closed)) if not closed
    ]
    for place, value in candidates(objective, t, low, high):
        if not value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I):
            with suppress(InputError):
                where = None if place in left_out else substitute(readable(place), parts)
                yield where, substitute(readable(value), parts)


def _abstracted(node: Node, task: _Task, symbols: dict[str, Any], parts: dict[str, Node]) -> Node:
    """Each call that is free of the variable becomes a symbol, which is positive if the refuter finds it so."""
    if not isinstance(node, Call) or task.variable in node.free or node.name == "sqrt":
        return node.rebuilt(lambda child: _abstracted(child, task, symbols, parts))
    name = next((name for name, part in parts.items() if part == node), f"part.number{len(parts)}")
    if name not in parts:
        is_positive = _survives(_about(task, Relation((node, number(0)), (">=",))))
        parts[name], symbols[name] = node, sympy.Symbol(name, real=True, positive=is_positive or None)
    return Name(name)


def _in_sympy(node: Node, symbols: dict[str, Any]) -> Any:
    return to_sympy(_PLAIN_ENDS.get(node, node), symbols).doit()


def _assumptions(domain: Any, symbols: dict[str, Any]) -> dict[str, bool]:
    if not isinstance(domain, Interval):
        return {}
    return {"positive": True} if _in_sympy(domain.low, symbols).is_nonnegative else {"real": True}


def _about(task: _Task, holds: Node, *ranges: str) -> Claim:
    own = task.parameters
    return Claim(holds, [*own.for_, *ranges], given=own.given, let=own.let)


def _survives(claim: Claim) -> bool:
    assert claim._holds
    return all(searched(claim, link, _SCREENING_EFFORT)[0].verdict == "checked" for link in conjuncts(claim._holds))


def _verdict(task: _Task, place: Node | None, value: Node) -> Result | None:
    """None if it is not the optimum. Where it is attained, no infimum need be mentioned."""
    equation = _about(task, Relation((task.whole, value), ("==",)))
    bound = Relation((task.objective, value), ("<=" if task.maximise else ">=",))
    parts: list[Node] = [bound]
    if place:
        low, high = task.interval.low, task.interval.high
        if low not in (MINUS_INFINITY, NO_LOW_END) and low != place:
            parts.append(Relation((low, place), ("<=" if task.interval.low_closed else "<",)))
        if high not in (INFINITY, NO_HIGH_END) and high != place:
            parts.append(Relation((place, high), ("<=" if task.interval.high_closed else "<",)))
        parts.append(Relation((substitute(task.objective, {task.variable: place}), value), ("==",)))
    joined = reduce(lambda a, b: Operation((a, b), "and"), parts)
    tuned = range_text(Variable(task.variable, task.interval))
    elementary = _about(task, joined, tuned)
    if not _survives(_about(task, bound, tuned)):
        return None
    if place and _survives(elementary):
        return quick_proof(elementary, _PROOF_WORK) or _with_infimum(equation, task) or _checked(elementary)
    # A place that leaves the range for some parameters may still give the right value there.
    result = _checked(equation) if _survives(equation) else None
    return result and (replace(result, note="for some parameters it is only approached") if place else result)


def _with_infimum(equation: Claim, task: _Task) -> Result | None:
    """An infimum is over an open interval, so it says nothing about an end that is included."""
    return None if task.interval.low_closed or task.interval.high_closed else quick_proof(equation, _PROOF_WORK)


def _checked(claim: Claim) -> Result | None:
    result = check_claim(claim, 0.8 * max(METER.deadline - time.monotonic(), 0))
    return None if result.verdict in ("refuted", "error") else result

"""The least or greatest value of a quantity over one variable, as a formula in the others, with its verdict."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import sympy

from lemmata.checks.constants.answer import Best, Question
from lemmata.checks.constants.family import checked_name, ranges_without, require_unquantified
from lemmata.checks.constants.readable import readable
from lemmata.checks.constants.stationary import candidates
from lemmata.checks.output.notation import joined
from lemmata.checks.results import Result
from lemmata.checks.runner.proofs import quick_proof
from lemmata.checks.runner.searches import searched
from lemmata.checks.runner.verdict import check_claim
from lemmata.checks.values import evaluate
from lemmata.numerics.core.expressions import Bind, Expr, Use
from lemmata.numerics.core.statement import Statement, Wording, elaborated
from lemmata.numerics.core.writing import Writer, hidden_constants
from lemmata.numerics.effort import METER
from lemmata.numerics.errors import InputError, UndecidedError
from lemmata.numerics.formulas.declarations import Interval, Variable
from lemmata.numerics.formulas.parse import INFINITE_ENDS, parse_definition
from lemmata.numerics.formulas.printing import range_text, to_text
from lemmata.numerics.formulas.to_sympy import to_sympy
from lemmata.numerics.formulas.tree import (
    Binder,
    Call,
    Loop,
    Name,
    Node,
    Relation,
    Solve,
    conjuncts,
    number,
    substitute,
)
from lemmata.theorems.claim import Claim
from lemmata.theorems.library import library
from lemmata.theorems.verdicts import Verdict

_SCREENING_EFFORT = 0.08
_PROOF_WORK = 3_000_000


class _Tuning(NamedTuple):
    """`parameters` has the ranges of all but `variable`. `whole` is the optimum, as the language writes it."""

    parameters: Wording
    statement: Statement
    # With the conditions of the definitions that it uses; and without them or the library's functions, for SymPy.
    objective: Node
    bare: Node
    variable: str
    interval: Interval[Node]
    maximise: bool
    whole: Node
    # What must hold besides, for the optimum to be defined.
    conditions: tuple[Node, ...] = ()


def optimum(question: Question) -> Best:
    task = _task(question)
    direction = "maximum" if task.maximise else "minimum"
    for guess, value in _candidates(task):
        if answer := _verdict(task, guess, value):
            result, place = answer
            break
    else:
        (result,) = _screened(_about(task, Relation((task.whole, task.whole), ("<=",))))
        if result.verdict == Verdict.ERROR:
            return Best.of(result, statement=to_text(task.whole), constant=task.variable)
        reason = (
            f"no formula for the {direction} was found that holds on the whole domain; it may have none, be infinite, "
            "or need narrower ranges"
        )
        return Best(
            id="", verdict=Verdict.UNDECIDED, statement=to_text(task.whole), reason=reason, constant=task.variable
        )
    facts: dict[str, Any] = {"exact": to_text(value), "guess": result.verdict != Verdict.PROVED}
    if not (meaning := task.statement.read(value)).variables and result.verdict == Verdict.PROVED:
        with suppress(InputError, UndecidedError):
            digits = evaluate(Writer(task.statement.scope)(meaning), digits=question.digits)
            facts |= {"value": digits.value, "low": digits.low, "high": digits.high}
    return Best.of(result, constant=task.variable, direction=direction, optimiser=place and to_text(place), **facts)


def _task(question: Question) -> _Tuning:
    wording = Wording(question.formula, question.for_, question.given, question.let).separated()
    if question.constant is None:
        return _written_as_infimum(elaborated(wording, library(), is_quantity=True), question.maximise)
    name = checked_name(question.constant)
    ranges = tuple(kept for text in wording.for_ for kept in ranges_without(text, name))
    if ranges == wording.for_:
        raise InputError(f"give the range over which {name} is tuned, as in --for '{name} > 0'")
    statement = elaborated(wording, library(), is_quantity=True)
    require_unquantified(statement)
    (quantity,), scope = statement.steps, statement.scope
    if name not in scope.variables:
        raise InputError(f"{name} must be one real number to be tuned")
    variable = next(other for other in statement.declared if other.name == name).mapped(Writer(scope, guarded=True))
    if variable.shape or not isinstance(interval := variable.domain, Interval) or interval.integer:
        raise InputError(f"{name} must be one real number to be tuned")
    if name not in quantity.variables:
        raise InputError(f"{name} does not occur in the quantity")
    others = [*statement.hypotheses, *[part for other in statement.declared for part in other.formulas]]
    if any(name in other.variables for other in others):
        raise InputError(f"a condition or another range mentions {name}; put that limit in the range of {name}")
    if name in scope.variables_in(scope.laws):
        raise InputError(f"a named law depends on {name}; write the mean as an integral or a sum")
    lets = tuple(text for text in wording.let if name not in scope.variables_in([parse_definition(text).name]))
    objective, bare = Writer(scope, guarded=True)(quantity), Writer(scope, expand=True)(quantity)
    whole = Solve((interval.low, interval.high, objective), name, "supremum" if question.maximise else "infimum")
    parameters = wording._replace(for_=ranges, let=lets)
    return _Tuning(parameters, statement, objective, bare, name, interval, question.maximise, whole)


def _written_as_infimum(statement: Statement, maximise: bool) -> _Tuning:
    require_unquantified(statement)
    (quantity,), scope, needs = statement.steps, statement.scope, list[Expr]()
    while isinstance(quantity, Use):
        needs += quantity.requirements
        quantity = quantity.body
    write = Writer(scope, guarded=True)
    if not isinstance(quantity, Bind) or quantity.kind not in ("infimum", "supremum") or maximise:
        raise InputError("this is no inequality, infimum or supremum; to tune a variable, name it with --constant")
    node, bare = write(quantity), Writer(scope, expand=True)(quantity)
    assert isinstance(node, Solve) and statement.formula
    low, high, objective = node.args
    facts = node.variable, Interval(low, high, False, False), node.kind == "supremum", statement.formula
    return _Tuning(statement.wording, statement, objective, bare.children[2], *facts, tuple(map(write, needs)))


def _candidates(task: _Tuning) -> Iterator[tuple[Node | None, Node]]:
    """The place is None for an end that the range leaves out."""
    symbols: dict[str, Any] = {}
    scope = task.statement.scope
    for variable in task.statement.declared:
        symbols[variable.name] = sympy.Symbol(
            variable.name, **_assumptions(variable.mapped(Writer(scope)).domain, symbols)
        )
    # With no sign assumed for it, solve keeps the roots whose sign it cannot tell.
    t = symbols[task.variable] = sympy.Symbol(task.variable, real=True)
    low, high = (_in_sympy(end, symbols) for end in (task.interval.low, task.interval.high))
    # What does not depend on the variable stays as the author wrote it.
    parts: dict[str, Node] = {}
    objective = _in_sympy(_abstracted(task.bare, task, symbols, parts), symbols)
    parts |= {name: spelling for name, spelling in hidden_constants(scope).items() if name in scope.definitions}
    left_out = [
        end for end, closed in ((low, task.interval.low_closed), (high, task.interval.high_closed)) if not closed
    ]
    for place, value in candidates(objective, t, low, high):
        if not value.has(sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I):
            with suppress(InputError):
                where = None if place in left_out else substitute(readable(place), parts)
                yield where, substitute(readable(value), parts)


def _abstracted(node: Node, task: _Tuning, symbols: dict[str, Any], parts: dict[str, Node]) -> Node:
    """Each call that is free of the variable becomes a symbol, which is positive if the refuter finds it so."""
    if isinstance(node, Binder) and not isinstance(node, Loop):
        return node  # Its parts may mention the variable that it binds.
    if not isinstance(node, Call) or task.variable in node.free or node.name == "sqrt":
        return node.rebuilt(lambda child: _abstracted(child, task, symbols, parts))
    name = next((name for name, part in parts.items() if part == node), f"part.number{len(parts)}")
    if name not in parts:
        is_positive = _survives(_about(task, Relation((node, number(0)), (">=",))))
        parts[name], symbols[name] = node, sympy.Symbol(name, real=True, positive=is_positive or None)
    return Name(name)


def _in_sympy(node: Node, symbols: dict[str, Any]) -> Any:
    return to_sympy(node, symbols).doit()


def _assumptions(domain: Any, symbols: dict[str, Any]) -> dict[str, bool]:
    if not isinstance(domain, Interval):
        return {}
    return {"positive": True} if _in_sympy(domain.low, symbols).is_nonnegative else {"real": True}


def _about(task: _Tuning, holds: Node, *ranges: str) -> Claim:
    wording = task.parameters
    return Claim(holds, [*wording.for_, *ranges], given=wording.given, let=wording.let)


def _survives(claim: Claim) -> bool:
    return all(result.verdict == Verdict.CHECKED for result in _screened(claim))


def _screened(claim: Claim) -> Iterator[Result]:
    assert claim.meaning.formula
    return (searched(claim, link, _SCREENING_EFFORT)[0] for link in conjuncts(claim.meaning.formula))


def _verdict(task: _Tuning, place: Node | None, value: Node) -> tuple[Result, Node | None] | None:
    """None if it is not the optimum. The place comes along if it is attained there, which needs no infimum."""
    interval, tuned = task.interval, range_text(Variable(task.variable, task.interval))
    equation = Relation((task.whole, value), ("==",))
    bound = Relation((task.objective, value), ("<=" if task.maximise else ">=",))
    if not _survives(_about(task, bound, tuned)):
        return None
    if place:
        ends = ((interval.low, place), interval.low_closed), ((place, interval.high), interval.high_closed)
        inside = [
            Relation(pair, ("<=" if closed else "<",))
            for pair, closed in ends
            if not (closed and pair[0] == pair[1]) and pair[0] not in INFINITE_ENDS and pair[1] not in INFINITE_ENDS
        ]
        attained = Relation((substitute(task.objective, {task.variable: place}), value), ("==",))
        elementary = _about(task, joined("and", [*task.conditions, bound, *inside, attained]), tuned)
        if _survives(elementary):
            result = quick_proof(elementary, _PROOF_WORK) or _with_infimum(_about(task, equation), task)
            result = result or _checked(elementary)
            return (result, place) if result else None
    # An infimum is over an open interval, so an end that is included needs the bound too.
    is_open = not (interval.low_closed or interval.high_closed)
    claim = _about(task, equation) if is_open else _about(task, joined("and", [equation, bound]), tuned)
    result = _checked(claim) if _survives(claim) else None
    if result and place and place not in (interval.low, interval.high):
        result = replace(
            result, note=f"it is reached at {to_text(place)} where that lies in the range of {task.variable}"
        )
    return (result, None) if result else None


def _with_infimum(equation: Claim, task: _Tuning) -> Result | None:
    return None if task.interval.low_closed or task.interval.high_closed else quick_proof(equation, _PROOF_WORK)


def _checked(claim: Claim) -> Result | None:
    result = check_claim(claim, 0.8 * max(METER.deadline - time.monotonic(), 0))
    return None if result.verdict in (Verdict.REFUTED, Verdict.ERROR) else result

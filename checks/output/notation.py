"""The kernel's terms and goals as formulas of the claim language, for people to read."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.functions import FUNCTIONS
from lemmata.checks.kernel.rules.chances import entropy_bar
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.output.function_notation import FunctionNotation, has_vectors, is_about_functions
from lemmata.checks.output.measures import Measure, measure_in
from lemmata.numerics.errors import shorten
from lemmata.numerics.exact.terms import fraction
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import (
    Array,
    Call,
    Grouped,
    Index,
    Limit,
    Loop,
    Name,
    Node,
    Operation,
    Relation,
    Slice,
    Solve,
    number,
)

# Nodes in a term. A longer one is no use to a reader.
_LARGEST = 600
_NAMES = {"pi": "pi", "highest": "inf", "undefined": "undefined"}
_REDUCTIONS = {"total": "sum", "all": "all", "argmax": "argmax"}


@cached
def term_text(term: Term) -> str:
    return to_text(formula(term))


def goal_text(goal: Goal, spelt: Callable[[Node], Node] = lambda node: node) -> str:
    """`spelt` respells its formulas."""
    claim = "a contradiction" if goal.term.op == "number" else to_text(spelt(relation(goal.term, goal.signs)))
    where = ", ".join(dict.fromkeys(to_text(spelt(node)) for node in _conditions(goal.context)))
    return f"{shorten(claim, 200)} where {shorten(where, 300)}" if where else shorten(claim, 200)


def joined(operator: str, nodes: Iterable[Node]) -> Node:
    return reduce(lambda a, b: Operation((a, b), operator), nodes)


def power_of(base: Node, exponent: Fraction) -> Node:
    if exponent == Fraction(1, 2):
        return Call((base,), "sqrt")
    return base if exponent == 1 else Operation((base, number(exponent)), "^")


def quotient(scale: Fraction, above: list[Node], below: list[Node]) -> Node:
    """scale·Π above/Π below, with the sign on the first factor, and no needless 1."""
    if abs(scale.numerator) != 1 or not above:
        above = [number(abs(scale.numerator)), *above]
    if scale.denominator != 1:
        below = [number(scale.denominator), *below]
    top = joined("*", [Operation((above[0],), "neg"), *above[1:]] if scale < 0 else above)
    return Operation((top, joined("*", below)), "/") if below else top


@cached
def formula(term: Term) -> Node:
    if term.size > _LARGEST:
        return Name("…")
    if term.height and (named := with_norms(term)) is not term:
        return formula(named)
    match term.op:
        case "number":
            return number(fraction(term.data[0]))
        case "real" | "integer":
            return _name(term)
        case "entry" | "integer entry" if _is_greatest_entry(term):
            return Call(formula(term.args[0]).children, "max")
        case "entry" | "integer entry":
            return Index((_name(term), *map(formula, term.args)))
        case "lowest":
            return Operation((Name("inf"),), "neg")
        case "+":
            return _sum(term)
        case "*" | "exp":
            return _product(fmpq(1), term)
        case "cases":
            return _cases(term)
        case "lambertw0" | "lambertw-1":
            return Call((formula(term.args[0]), number(int(term.op.removeprefix("lambertw")))), "lambertw")
    if term.op in terms.OVER_OUTCOMES:
        return _over_outcomes(term)
    if term.op in (*terms.SERIES, *terms.INTEGRALS, *terms.LIMITS):
        return _of_calculus(term)
    if is_about_functions(term):
        return FunctionNotation(formula, relation)(term)
    if term.op in terms.BINDERS:
        x, body = terms.opened(term)
        inner = relation(body, sg.POSITIVE) if term.op == "all" else formula(body)
        args = formula(term.args[0]), formula(term.args[1]), inner
        if term.op in _REDUCTIONS:
            return Call((Loop(args, x.data[0]),), _REDUCTIONS[term.op])
        if term.op in ("root", "solvable"):
            root = Solve(args, x.data[0], "root")
            return root if term.op == "root" else Call((root,), "exists")
        least = Solve(args, x.data[0], "infimum")
        return least if term.op == "infimum" else Relation((least, formula(terms.LOWEST)), (">",))
    return Name(_NAMES[term.op]) if term.op in _NAMES else Call(tuple(map(formula, term.args)), term.op)


def _of_calculus(term: Term) -> Node:
    if terms.is_truth(term):
        return Call((formula(terms.converged(term)),), "converges")
    (x, body), (low, high) = terms.opened(term), term.args[:2]
    if term.op == "limit":
        point, side = (low, 1) if low is not terms.LOWEST else (high, 0 if high is terms.HIGHEST else -1)
        return Limit((formula(point), formula(body)), x.data[0], side)
    args = formula(low), formula(high), formula(body)
    return Solve(args, x.data[0], "integral") if term.op == "integral" else Call((Loop(args, x.data[0]),), "sum")


def with_norms(term: Term) -> Term:
    """Beside an arbitrary function of a vector, every inner product is written as one."""
    return FunctionNotation(formula, relation).with_norms(term) if has_vectors(term) else term


def _is_greatest_entry(entry: Term) -> bool:
    place = entry.args[0]
    return entry.is_random and place.op == "argmax" and terms.body_at(place, place) is entry


def _name(leaf: Term) -> Node:
    return Name(leaf.data[0].removeprefix(terms.RANDOM))


def _over_outcomes(term: Term) -> Node:
    if term is terms.FINITE:
        return Relation((Name("outcomes"), Name("inf")), ("<",))
    if term.op == "surely":
        return relation(term.args[0], sg.POSITIVE)
    if term.op == "observed":
        ends = tuple(map(formula, dict.fromkeys(term.args)))
        return Index((_name(term), Slice(ends) if len(ends) == 2 else ends[0])) if ends else _name(term)
    if term.op == "bar":
        return Array(tuple(map(formula, term.args)) or (Name("nothing"),))
    if term is terms.FINITE:
        return Name("finitely_many_outcomes")
    given, *rest = term.args
    if term.op == "chance":
        return call("p", [given.args], ())
    if term.op in ("independent", "iid"):
        return call(term.op, [group.args for group in rest], given.args)
    if measured := entropy_bar(term):
        return call("H", [measured.args], ())
    (body,) = rest
    if term.op == "integrable":
        return Relation((call("E", [[Call((formula(body),), "abs")]], given.args), Name("inf")), ("<",))
    if deviated := _deviations(given, body):
        return call("Var" if len(deviated) == 1 else "Cov", [list(map(formula, deviated))], given.args)
    is_event = terms.is_truth(body)
    return call("P" if is_event else "E", [[relation(body, sg.POSITIVE) if is_event else body]], given.args)


def _deviations(given: Term, body: Term) -> list[Term]:
    """x, if the body is (x − E x)²; x and y, if it is (x − E x)·(y − E y)."""
    found = []
    for base, _ in terms.factors(body)[1]:
        centres = [part for part, _ in terms.summands(base)[1] if part.op == "mean" and part.args[0] is given]
        found += [own for own in centres if terms.primitive(own.args[1] - own)[1] is terms.primitive(base)[1]]
    whole = terms.multiplied(own.args[1] - own for own in (found * 2 if len(found) == 1 else found))
    is_match = len(found) in (1, 2) and (
        whole is body or (len(found) == 1 and (found[0] - found[0].args[1]) ** 2 is body)
    )
    return [own.args[1] for own in found] if is_match else []


def is_finiteness(term: Term) -> bool:
    """Whether it is the truth that some means are finite, and no more."""
    if term.op == "cases":
        return (
            term.args[2] is ZERO
            and is_finiteness(term.args[0])
            and (term.args[1] is ONE or is_finiteness(term.args[1]))
        )
    return term.op in ("integrable", "finite") or (term.op in ("surely", "all") and is_finiteness(term.args[-1]))


def _measure(found: Measure, times: fmpq) -> Node:
    groups = sorted(found.groups, key=lambda group: min(map(_place, group)))
    return quotient(fraction(times), [call("H" if len(groups) == 1 else "I", groups, found.given)], [])


def _place(part: Term | Node) -> tuple[str, int, str]:
    """What a bar observes is listed by name, and then by row."""
    if not isinstance(part, Term) or part.op != "observed":
        return "", 0, ""
    start = term_text(part.args[0]) if part.args else ""
    return part.data[0], len(start), start


def call(name: str, groups: Sequence[Sequence[Term | Node]], given: Sequence[Term]) -> Node:
    parts = [part for group in (*groups, given) for part in sorted(group, key=_place)]
    args = tuple(formula(part) if isinstance(part, Term) else part for part in parts) or (Name("nothing"),)
    return Grouped(args, name, tuple(map(len, groups))) if given or len(groups) > 1 else Call(args, name)


def _reading_order(term: Term) -> tuple[bool, int, str]:
    """Algebraic parts before functions, and low degrees first."""
    parts = terms.factors(term)[1]
    return (
        any(base.op in FUNCTIONS and base.free for base, _ in parts),
        int(sum((abs(power) for _, power in parts), fmpq(0)).ceil()),
        term_text(term),
    )


def _sum(term: Term) -> Node:
    if (found := measure_in(term)) and found.rest is ZERO:
        return _measure(found, found.times)
    constant, parts = terms.summands(term)
    parts = sorted(parts, key=lambda part: _reading_order(part[0]))
    if constant:
        parts.insert(0, (ONE, constant))
    first = next((part for part in parts if part[1] > 0), parts[0])
    parts.remove(first)
    total = _product(first[1], first[0])
    for part, weight in parts:
        total = Operation((total, _product(abs(weight), part)), "+" if weight > 0 else "-")
    return total


def _product(scale: fmpq, term: Term) -> Node:
    parts = terms.factors(term)[1]
    exponent = terms.added(base.args[0] * power for base, power in parts if base.op == "exp")
    above, below = list[Node](), list[Node]()
    differences = [base for base, power in parts if power == 1 and base.op == "+" and min(base.data) < 0]
    if scale < 0 and differences and (term.is_random or term.uses_law):
        scale, parts = -scale, [(-base if base is differences[0] else base, power) for base, power in parts]
    for base, power in sorted(parts, key=lambda part: _factor_order(part[0])):
        if base.op != "exp":
            (above if power > 0 else below).append(power_of(formula(base), fraction(abs(power))))
    if exponent is not ZERO:
        above.append(Name("E") if exponent is ONE else Call((formula(exponent),), "exp"))
    return quotient(fraction(scale), above, below)


def _factor_order(base: Term) -> tuple[bool, bool, int, str]:
    """Constants before variables, and functions last."""
    return (
        bool(base.free),
        base.op in FUNCTIONS,
        base.size,
        term_text(base) if base.size < 3 and base.op != "exp" else "",
    )


def _cases(term: Term) -> Node:
    (test, yes, no), signs = term.args, term.data[0]
    scale, difference = terms.primitive(yes - no)
    if difference is test and signs in (sg.POSITIVE, sg.NONNEGATIVE):
        if yes + no is ZERO:
            size = Call((formula(yes),), "abs")
            return size if scale > 0 else Operation((size,), "neg")
        return Call((formula(yes), formula(no)), "max" if scale > 0 else "min")
    if {yes, no} == {ZERO, ONE}:
        return Call((relation(term, sg.POSITIVE),), "indicator")
    return Call((relation(test, signs), formula(yes), formula(no)), "cases")


def relation(term: Term, signs: Signs) -> Node:
    """With the negative parts moved to the other side."""
    if term.size > _LARGEST:
        return Relation((Name("…"), number(0)), (sg.RELATIONS[signs],))
    if term.height and not terms.is_truth(term):
        term = with_norms(term)
    if terms.is_truth(term) and term.args and signs in (sg.POSITIVE, sg.NULL):
        if term.op != "cases":
            return formula(term) if signs == sg.POSITIVE else Operation((formula(term),), "not")
        (test, yes, no), test_signs = term.args, term.data[0]
        sure, failing = (ONE, ZERO) if signs == sg.POSITIVE else (ZERO, ONE)
        for guard, taken, left in ((test_signs, yes, no), (sg.other(test_signs), no, yes)):
            if left is failing:
                both = relation(test, guard), relation(taken, signs)
                return both[0] if taken is sure else Operation(both, "and")
            if left is sure and taken is not failing:
                return joined("or", [relation(test, sg.other(guard)), relation(taken, signs)])
    if signs in (sg.NEVER, sg.ANY):
        return Relation((number(0), number(0)), ("<" if signs == sg.NEVER else "==",))
    if found := measure_in(term):
        bound, signs = (-found.rest, signs) if found.times > 0 else (found.rest, sg.opposite(signs))
        return Relation((_measure(found, abs(found.times)), formula(bound)), (sg.RELATIONS[signs],))
    constant, parts = terms.summands(term)
    if len(parts) == 1:
        term, signs = term * (1 / parts[0][1]), signs if parts[0][1] > 0 else sg.opposite(signs)
        left = parts[0][0]
    else:
        left = terms.combination([part for part in parts if part[1] > 0], max(constant, fmpq(0)))
    is_fixed = not left.free and not left.height and (left - term).free
    if is_fixed or (not left.is_random and term.is_random):
        left, term, signs = left - term, -term, sg.opposite(signs)
    return Relation((formula(left), formula(left - term)), (sg.RELATIONS[signs],))


def _conditions(where: Context) -> list[Node]:
    """Shortest first, with a lower and an upper bound on one thing joined into a chain."""
    conditions: list[Node] = []
    for node in sorted(
        (relation(*fact) for fact in where.facts.items()), key=lambda node: (len(to_text(node).split()), to_text(node))
    ):
        for place, other in enumerate(conditions):
            if (
                isinstance(node, Relation)
                and isinstance(other, Relation)
                and len(other.args) == 2
                and node.args[0] == other.args[0]
            ):
                low, high = (node, other) if node.operators[0][0] == ">" else (other, node)
                if (low.operators[0][0], high.operators[0][0]) == (">", "<"):
                    conditions[place] = Relation(
                        (low.args[1], *high.args), (low.operators[0].replace(">", "<"), high.operators[0])
                    )
                    break
        else:
            conditions.append(node)
    return conditions

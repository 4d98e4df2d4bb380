"""What one would ask of PEPit: the worst case of a claim about a smooth function, in floats, at fixed constants."""

from collections.abc import Mapping
from operator import add, mul, sub, truediv
from typing import Any

from lemmata.numerics.formulas.tree import Call, Name, Node, Number, Operation, Relation
from lemmata.theorems.claim import Claim
from lemmata.theorems.verdicts import Verdict

_TOLERANCE = 1e-4
_OPERATORS = {"+": add, "-": sub, "*": mul, "/": truediv}


def by_pepit(claim: Claim, constants: Mapping[str, float]) -> Verdict:
    """For an inequality `<=` that scales with its points, which are therefore kept in a ball."""
    from PEPit import PEP, functions

    problem, statement = PEP(), claim.meaning
    properties = {given.name for given in statement.given if isinstance(given, Call)}
    if "strongly_convex" in properties:
        f = problem.declare_function(functions.SmoothStronglyConvexFunction, L=constants["L"], mu=constants["mu"])
    else:
        kind = functions.SmoothConvexFunction if "convex" in properties else functions.SmoothFunction
        f = problem.declare_function(kind, L=constants["L"])
    points = {variable.name: problem.set_initial_point() for variable in statement.variables if variable.shape}
    known: dict[Node, Any] = {Name(name): own for name, own in {**constants, **points}.items()}

    def value(node: Node) -> Any:
        # PEPit tells points apart by identity.
        if node not in known:
            known[node] = computed(node)
        return known[node]

    def computed(node: Node) -> Any:
        match node:
            case Number(number):
                return float(number)
            case Operation((Call((x,), "norm"), Number(2)), "^"):
                return value(x) ** 2
            case Operation(args, operator):
                return _OPERATORS[operator](*map(value, args))
            case Call((x, y), "dot"):
                return value(x) * value(y)
            case Call((_, x), "grad"):
                return f.gradient(value(x))
            case Call((x,), "f"):
                return f.value(value(x))
        raise TypeError(node)

    for given in statement.given:
        match given:
            case Relation((Call((x,), "norm"), Number(0)), ("==",)):
                problem.add_constraint(value(x) ** 2 <= 0)
    for point in points.values():
        problem.add_constraint(point**2 + f.gradient(point) ** 2 <= 1)
    assert statement.formula
    left, right = map(value, statement.formula.children)
    problem.set_performance_metric(left - right)
    return Verdict.PROVED if problem.solve(verbose=0) <= _TOLERANCE else Verdict.REFUTED

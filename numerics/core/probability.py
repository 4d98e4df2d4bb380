"""What E, P, Var, Cov, H, I, independent and iid mean, and where random values may not stand."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.builtins import MEAN, RANDOM_VARIABLE
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.named_laws import NamedLaws, groups_of
from lemmata.numerics.core.scope import NEEDS_RANDOM, Misuse, Scope
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Interval, Variable
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.respelling import TAKING_A_BAR
from lemmata.numerics.formulas.tree import Node
from lemmata.numerics.primitives.binders import SOLVERS

# The key under which a witness gives the random variables their law.
LAW = "law"
_FORMS = {
    "E": "E(X) or E(X | Y)",
    "P": "P(X > t) or P(X > t | Y), and join two conditions with 'and'",
    "Var": "Var(X) or Var(X | Y)",
    "Cov": "Cov(X, Y) or Cov(X, Y | Z)",
    "H": "H(X, Y) or H(X | Y)",
    "I": "I(X; Y) or I(X; Y | Z)",
}


def called(
    node: Node,
    bound: Sequence[str],
    named_laws: NamedLaws,
    meaning: Callable[[Node], Expr],
    checked: Callable[..., Expr],
) -> Expr:
    """`bound` are the indices and parameters around it, and `meaning` reads an argument.

    `checked` applies a constructor to operands, and refuses what does not fit.
    """
    assert isinstance(node, tree.Call | tree.Grouped)
    scope = named_laws.scope
    groups, bar = (node.groups, node.given) if isinstance(node, tree.Grouped) else ([node.args], ())
    observed = partial(_observed, scope=scope, meaning=meaning, checked=checked)
    given = tuple(map(observed, bar))
    # With an index or a parameter in it, the words of a hypothesis say something else.
    is_hypothesis = node in scope.independences and node.free.isdisjoint(bound)

    def mean(body: Expr) -> Expr:
        return named_laws.mean(body, given, node)

    def deviation(argument: Node) -> Expr:
        return ex.Apply((meaning(argument), mean(meaning(argument))), "-")

    def entropy(*parts: Expr) -> Expr:
        return _entropy(parts, given, scope, node)

    match node.name, groups:
        case "E", [[argument]]:
            return mean(meaning(argument))
        case "P", [[argument]]:
            return mean(_event(meaning(argument)))
        case "Var", [[argument]]:
            return mean(ex.Apply((deviation(argument), ex.Constant(Fraction(2))), "^"))
        case "Cov", [[first, second]]:
            return mean(checked(partial(ex.Apply, op="*"), deviation(first), deviation(second)))
        case "H", [group]:
            return entropy(*map(observed, group))
        case "I", [first_group, second_group]:
            a, b = [tuple(map(observed, group)) for group in (first_group, second_group)]
            return ex.Apply((ex.Apply((entropy(*a), entropy(*b)), "+"), entropy(*a, *b)), "-", source=node)
        case "independent", _ if is_hypothesis and not node.free.isdisjoint(scope.laws):
            # It has had its effect on the means. What is left speaks of the other random variables.
            named = {tree.Name(name) for name in scope.laws}
            rest = [[part for part in group if part not in named] for group in groups_of(node)]
            left = [tuple(map(observed, group)) for group in rest if group]
            return _independence(left, given, node) if left[1:] else ex.Compare((ex.ONE, ex.ONE), ("==",), source=node)
        case "independent" | "iid", _:
            return _independence([tuple(map(observed, group)) for group in groups], given, node)
    raise Misuse(f"write {_FORMS[node.name]}")


def why_no_bar(name: str, scope: Scope) -> str:
    if name not in TAKING_A_BAR:
        return f"{name} takes no bar or semicolon; write a divergence as kl(p, q), and |x| as abs(x)"
    if scope.has_random_variables:
        return f"{name} is declared, which hides the built-in one; give yours another name"
    return f"{name}(…) takes no bar or semicolon here{NEEDS_RANDOM}"


def _event(condition: Expr) -> Expr:
    if not condition.sort.is_condition:
        raise Misuse(f"'{shorten(condition.text)}' is not a condition: it needs one of <= < >= > == !=")
    if condition.shape:
        raise Misuse(f"'{shorten(condition.text)}' is about each entry of an array; write all(…) or any(…) in P")
    return condition


def _observed(node: Node, scope: Scope, meaning: Callable[[Node], Expr], checked: Callable[..., Expr]) -> Expr:
    array, *subscripts = node.args if isinstance(node, tree.Index) else (node,)
    variable, text = meaning(array), shorten(to_text(node), 60)
    if variable.sort.is_condition and not isinstance(variable, ex.Free):
        raise Misuse(f"'{text}' is an event, which may have probability 0; write E(X*indicator(…))/P(…)")
    if isinstance(variable, ex.Free) and variable.is_random and variable.name in scope.laws:
        raise Misuse(f"'{text}' has a named law, so it stands only in a mean, or in a given 'independent' with no bar")
    # A parameter of a definition that is only being checked is a Free too.
    if not isinstance(variable, ex.Free) or not (variable.is_random or variable.sort.is_condition):
        raise Misuse(f"'{text}' is not a random variable as declared, nor X[i] or X[a..b] of one")
    if len(subscripts) > 1:
        raise Misuse(f"'{text}' has too many subscripts; only whole rows can stand here, as in X[i] or X[a..b]")
    if not subscripts:
        return ex.Observed((variable, ex.ONE, ex.Length((variable,))) if variable.shape else (variable,), source=node)
    ends = subscripts[0].args if isinstance(subscripts[0], tree.Slice) else (subscripts[0],) * 2
    return checked(partial(ex.Observed, source=node), variable, *map(meaning, ends))


def _entropy(parts: Sequence[Expr], given: Sequence[Expr], scope: Scope, source: Node) -> Expr:
    for part in (*parts, *given):
        assert isinstance(part, ex.Observed)
        if (variable := scope.variables.get(part.name)) and not _has_finite_range(variable):
            raise Misuse(f"entropy needs finite ranges; declare {part.name} as in 'random {part.name} in 1..K'")

    def joint(*own: Expr) -> Expr:
        return ex.Mean((ex.Apply((ex.Apply((ex.Chance(own),), "log"),), "neg"),), source=source)

    return ex.Apply((joint(*parts, *given), joint(*given)), "-", source=source) if given else joint(*parts)


def _has_finite_range(variable: Variable[Node]) -> bool:
    domain = variable.domain
    if not isinstance(domain, Interval) or not domain.integer:
        return False
    return all(end.free.isdisjoint({"inf", "#inf"}) for end in (domain.low, domain.high))


def _independence(groups: list[tuple[Expr, ...]], given: tuple[Expr, ...], source: tree.Call | tree.Grouped) -> Expr:
    # Without semicolons, each argument is a group.
    groups = groups if len(groups) > 1 else [(part,) for part in groups[0]]
    variables = [part.parts[0] for group in groups for part in group]
    is_declared = all(variable.is_random for variable in variables)
    if len(groups) == 1 and is_declared and not variables[0].shape:
        raise Misuse(f"{source.name} takes an array, or several random variables")
    is_identical = source.name == "iid"
    if is_identical and len(groups) > 1 and (len(variables) > len(groups) or any(x.shape for x in variables)):
        raise Misuse("iid takes one array, or several numbers; pairs go in the rows of an array such as reals^(n, 2)")
    parts = (*[part for group in groups for part in group], *given)
    return ex.Independence(parts, tuple(map(len, groups)), is_identical, source=source)


def misfit(expr: Expr) -> str:
    """Why it has no meaning on a general probability space, if its operands have one."""
    if RANDOM_VARIABLE not in expr.uses:
        return ""
    match expr:
        case ex.Observed((variable, *ends)) if ends and not variable.shape:
            return "a number cannot take a subscript"
        case ex.Observed((_, *ends)) if any(map(_reads_outcomes, ends)):
            return "the subscripts here must not depend on a random variable"
        case ex.Bind(kind="integral"):
            return ""
        case ex.Bind(kind=kind) if kind in SOLVERS:
            return f"{kind} cannot be taken of a random variable or a mean; declare its variable in for"
        case ex.Bind(args) if any(_reads_outcomes(end) for end in args[:2]):
            return "the ends of a range must not be random; sum over a fixed range, with an indicator"
        case ex.Bind(args, "array") if any(_reads_outcomes(condition) for condition in args[3:]):
            return "the length of an array must not be random"
        case ex.Recur(args) if any(map(_reads_outcomes, args)):
            return "the subscript of an indexed definition must not be random"
        case ex.Compare(args) if MEAN in expr.uses and any(map(_is_infinite, args)):
            return "a claim takes its means to be finite, so it cannot compare one with inf"
    return ""


def _reads_outcomes(expr: Expr) -> bool:
    """The length of a random array is not random."""
    if RANDOM_VARIABLE not in expr.uses or isinstance(expr, ex.Length):
        return False
    return isinstance(expr, ex.Free | ex.Recur) or any(map(_reads_outcomes, expr.parts))


def _is_infinite(expr: Expr) -> bool:
    match expr:
        case ex.Apply((inner,), "neg") | ex.Use(body=inner):
            return _is_infinite(inner)
    return isinstance(expr, ex.Constant) and expr.value == "inf"


def require_usable(variable: Variable[Expr], scope: Scope) -> None:
    if any(map(_reads_outcomes, variable.formulas)):
        raise InputError("its ends and sizes must not depend on a random variable; put that condition in given")
    if variable.is_random and scope.has_problem:
        raise InputError("a claim about learning problems cannot have random variables too")
    if variable.name == LAW and scope.has_random_variables:
        raise InputError(f"a witness lists the outcomes under '{LAW}', so this variable needs another name")


def require_independence_given(hypotheses: Sequence[Expr], steps: Sequence[Expr]) -> None:
    inner = [part for whole in hypotheses for part in (whole.parts if isinstance(whole, ex.Independence) else [whole])]
    for expr in ex.walk(*inner, *steps):
        if isinstance(expr, ex.Independence):
            raise InputError(f"'{shorten(expr.text)}' can only be a condition of its own, in given")

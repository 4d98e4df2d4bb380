"""A mean under a named law is an integral or a sum, so no later part of a check meets its random variable."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from lemmata.numerics.core import calculus
from lemmata.numerics.core import expressions as ex
from lemmata.numerics.core.builtins import RANDOM_VARIABLE
from lemmata.numerics.core.expressions import Expr
from lemmata.numerics.core.scope import Misuse, Scope
from lemmata.numerics.errors import InputError, shorten, suggestion
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import Node


class Law(NamedTuple):
    """Formulas in its parameters. Its density or mass is a definition of the library."""

    parameters: tuple[str, ...]
    needs: str
    low: str
    high: str
    # The kind of binder that takes a mean.
    kind: str = "integral"


LAWS = {
    "Bernoulli": Law(("p",), "0 <= p <= 1", "0", "1", "sum"),
    "Binomial": Law(("n", "p"), "n >= 0 and n == floor(n) and 0 <= p <= 1", "0", "n", "sum"),
    "Poisson": Law(("rate",), "rate > 0", "0", "inf", "series"),
    "Normal": Law(("m", "s"), "s > 0", "-inf", "inf"),
    "Uniform": Law(("a", "b"), "a < b", "a", "b"),
    "Exponential": Law(("rate",), "rate > 0", "0", "inf"),
    "Laplace": Law(("m", "b"), "b > 0", "-inf", "inf"),
    "Gamma": Law(("shape", "rate"), "shape > 0 and rate > 0", "0", "inf"),
    "Beta": Law(("a", "b"), "a > 0 and b > 0", "0", "1"),
    "ChiSquared": Law(("nu",), "nu > 0", "0", "inf"),
}
_OTHER_NAMES = {"N": "Normal", "Gaussian": "Normal", "U": "Uniform", "Exp": "Exponential", "Chi2": "ChiSquared"}


class NamedLaws:
    """`read` gives the meaning of a user's formula, and `in_library` that of one of ours with some names."""

    def __init__(
        self, scope: Scope, read: Callable[[Node], Expr], in_library: Callable[[Node, Mapping[str, Expr]], Expr]
    ) -> None:
        self.scope, self._read, self._in_library = scope, read, in_library

    def check(self, name: str) -> None:
        if any(own.shape or RANDOM_VARIABLE in own.uses for own in self._parameters(name).values()):
            raise InputError("its parameters must be numbers that depend on no random variable")

    def variable(self, name: str) -> Expr:
        return ex.Free(name, declared_random=True, source=tree.Name(name))

    def mean(self, body: Expr, given: Sequence[Expr], source: Node) -> Expr:
        """E(body | given), for any random variables."""
        named = sorted(body.variables & self.scope.laws.keys())
        if not named:
            is_fixed = not body.is_random and not given and bool(self.scope.laws)
            return body if is_fixed else ex.Mean((body, *given), source=source)
        others = {name for part in (body, *given) for name in self._random_in(part)}
        if not self._are_independent(named, others):
            return self._by_linearity(body, given, source, [*named, *sorted(others)])
        value = calculus.of_each_entry(partial(self._absolutely, named, source), body)
        return ex.Mean((value, *given), source=source) if others else value

    def _random_in(self, expr: Expr) -> list[str]:
        variables = self.scope.variables
        return [name for name in expr.variables if expr.is_random and name in variables and variables[name].is_random]

    def _are_independent(self, named: Sequence[str], others: set[str]) -> bool:
        """Whether the named variables are independent of each other and, together, of the others."""
        for hypothesis in self.scope.independences:
            groups = [{part.name for part in group if isinstance(part, tree.Name)} for group in groups_of(hypothesis)]
            own = [group for group in groups if not group.isdisjoint(named)]
            rest = set[str]().union(*[group for group in groups if group.isdisjoint(named)])
            if all(len(group & {*named}) == 1 for group in own) and {*named} <= set().union(*own) and others <= rest:
                return True
        return len(named) == 1 and not others

    def _by_linearity(self, body: Expr, given: Sequence[Expr], source: Node, names: Sequence[str]) -> Expr:
        """The mean of a sum needs no joint law. Each of its terms must then have a mean."""
        match body:
            case ex.Apply(args, "+" | "-" | "neg" as op):
                return ex.Apply(tuple(self.mean(arg, given, source) for arg in args), op, source=source)
            case ex.Apply((a, b), "*" | "/" as op) if not b.is_random:
                return ex.Apply((self.mean(a, given, source), b), op, source=source)
            case ex.Apply((a, b), "*") if not a.is_random:
                return ex.Apply((a, self.mean(b, given, source)), "*", source=source)
        raise Misuse(f"this mean depends on a joint law that is not known; add independent({_listed(names)}) to given")

    def _absolutely(self, named: Sequence[str], source: Node, body: Expr) -> Expr:
        """One integral converges absolutely by itself. A series, or an integral of integrals, need not."""
        value, kinds = self._iterated(named, body, source), [LAWS[self.scope.laws[name].law].kind for name in named]
        if body.sort.is_condition or ("series" not in kinds and kinds.count("integral") < 2):
            return value
        size = self._iterated(named, ex.Apply((body,), "abs"), source)
        definition = Definition("a mean", None, source, (tree.Name("a finite mean of the absolute value"),))
        return ex.Use((), definition, value, (ex.Compare((size, ex.ZERO), (">=",)),), False, source=source)

    def _iterated(self, named: Sequence[str], body: Expr, source: Node) -> Expr:
        # A finite sum goes outside, where its terms cannot cancel in an integrand.
        in_order = sorted(named, key=lambda name: LAWS[self.scope.laws[name].law].kind != "sum")
        for name in reversed(in_order):
            title, parameters = self.scope.laws[name].law, self._parameters(name)
            law, x = LAWS[title], ex.Bound(name.lower(), source=tree.Name(name.lower()))
            density = f"{title}.{'density' if law.kind == 'integral' else 'mass'}(x, {', '.join(law.parameters)})"
            needs, low, high, weight = [
                self._in_library(parse_formula(text), parameters | {"x": x})
                for text in (law.needs, law.low, law.high, density)
            ]
            term = ex.Apply((calculus.with_replaced(body, name, x), weight), "*")
            # In the extended reals, an infinite parameter would give the density 0.
            finite = [ex.Compare((ex.Apply((own,), "abs"), calculus.INFINITY), ("<",)) for own in parameters.values()]
            texts = (parse_formula(law.needs), *[tree.Name("finite parameters")] * len(finite))
            definition = Definition(f"{title}({', '.join(law.parameters)})", None, source, texts)
            mean = ex.Bind((low, high, term), law.kind, x, source=source)
            body = ex.Use((), definition, mean, (needs, *finite), False, source=source)
        return body

    def _parameters(self, name: str) -> dict[str, Expr]:
        declared = self.scope.laws[name]
        if not (law := LAWS.get(declared.law)):
            usual = _OTHER_NAMES.get(declared.law)
            hint = f"; did you mean '{usual}'?" if usual else suggestion(declared.law.capitalize(), LAWS)
            raise InputError(f"unknown law '{shorten(declared.law)}'{hint or f'; the laws are {_listed(LAWS)}'}")
        if len(declared.formulas) != len(law.parameters):
            raise InputError(f"write {declared.law}({_listed(law.parameters)})")
        if any(name in self.scope.laws_in(formula.free) for formula in declared.formulas):
            raise InputError(f"the law is circular: a parameter of {name} depends on {name}")
        return dict(zip(law.parameters, map(self._read, declared.formulas)))


def _listed(words: Iterable[str]) -> str:
    return ", ".join(words)


def independences(given: Sequence[Node]) -> tuple[Node, ...]:
    """The hypotheses `independent(…)` that have no bar, and name nothing twice."""
    calls = [part for node in given for part in tree.conjuncts(node) if isinstance(part, tree.Call | tree.Grouped)]
    plain = [call for call in calls if call.name == "independent" and not getattr(call, "given", ())]
    return tuple(call for call in plain if len(set(call.args)) == len(call.args))


def groups_of(independence: Node) -> list[tuple[Node, ...]]:
    """Without semicolons, each argument is a group."""
    if isinstance(independence, tree.Grouped):
        return independence.groups
    return [(part,) for part in independence.children]


def require_in_means(exprs: Iterable[Expr], scope: Scope) -> None:
    for expr in exprs:
        for name in sorted(expr.variables & scope.laws.keys()):
            raise InputError(f"{name} has a named law, so it stands only in E, P, Var or Cov, as in P({name} > 0) == 1")

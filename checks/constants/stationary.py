"""SymPy's candidates for an optimum. It omits branches and ignores domains, so each is only a guess."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy

from lemmata.numerics.effort import METER

# How SymPy says that it cannot.
_GIVING_UP = (NotImplementedError, ValueError, TypeError, sympy.PolynomialError, sympy.PoleError)


def candidates(objective: Any, t: Any, low: Any, high: Any) -> Iterator[tuple[Any, Any]]:
    """Places with the objective's value there: where the slope vanishes, the ends, and the first held between those."""
    inside = [pair for branch in _branches(objective) for pair in _stationary(branch, t)]
    if objective.has(sympy.Max, sympy.Min, sympy.Abs):
        places = [*[place for place, _ in inside], *_kinks(objective, t)]
        inside = [(place, _tidy(objective.subs(t, place))) for place in dict.fromkeys(places)]
    yield from inside
    for end, direction in ((low, "+"), (high, "-")):
        with suppress(*_GIVING_UP):
            yield end, _tidy(sympy.limit(objective, t, end, direction))
    for place, _ in inside:
        capped = [sympy.Min(place, high), sympy.Max(place, low), sympy.Max(sympy.Min(place, high), low)]
        yield from ((held, objective.subs(t, held)) for held in dict.fromkeys(capped) if held != place)


def _branches(objective: Any) -> list[Any]:
    for part in sorted(objective.atoms(sympy.Max, sympy.Min, sympy.Abs), key=sympy.default_sort_key):
        options = (part.args[0], -part.args[0]) if isinstance(part, sympy.Abs) else part.args
        return [branch for option in options for branch in _branches(objective.subs(part, option))]
    return [objective]


def _kinks(objective: Any, t: Any) -> Iterator[Any]:
    for part in sorted(objective.atoms(sympy.Max, sympy.Min, sympy.Abs), key=sympy.default_sort_key):
        yield from _roots(part.args[0] - (0 if isinstance(part, sympy.Abs) else part.args[1]), t)


def _stationary(objective: Any, t: Any) -> Iterator[tuple[Any, Any]]:
    slope = objective.diff(t)
    logarithms = sorted((part for part in slope.atoms(sympy.log) if part.has(t)), key=sympy.default_sort_key)
    # Where t is both inside a logarithm and outside, the root is Lambert's, and shows in the logarithm's argument.
    u = sympy.Dummy("u", positive=True)
    for logarithm in logarithms:
        for in_u in _roots(logarithm.args[0] - 1 / u, t):
            equation = sympy.expand(sympy.numer(sympy.together(slope.subs(logarithm, -sympy.log(u)).subs(t, in_u))))
            value = objective.subs(logarithm, -sympy.log(u)).subs(t, in_u)
            for known in _roots(equation, sympy.log(u))[:1]:
                value = sympy.cancel(value.subs(sympy.log(u), known))
            yield from ((sympy.expand(in_u).subs(u, root), value.subs(u, root)) for root in _roots(equation, u))
    for root in _roots(slope, t):
        yield _tidy(root), _tidy(objective.subs(t, root))


def _roots(equation: Any, unknown: Any) -> list[Any]:
    METER.spend(20_000)
    with suppress(*_GIVING_UP):
        roots = sympy.solve(sympy.numer(sympy.together(equation)), unknown, check=False, simplify=False)
        # solve gives only the principal branch of Lambert's W.
        lower = [root.replace(sympy.LambertW, lambda x, *_: sympy.LambertW(x, -1, evaluate=False)) for root in roots]
        return list(dict.fromkeys([*roots, *lower]))
    return []


def _tidy(x: Any) -> Any:
    if x.has(sympy.LambertW, sympy.Max, sympy.Min) or not x.free_symbols:
        return x
    # simplify would move factors into logarithms as powers, so it does not see those.
    hidden = {logarithm: sympy.Dummy(real=True) for logarithm in sorted(x.atoms(sympy.log), key=sympy.default_sort_key)}
    plain = x.xreplace(hidden)
    forms = [sympy.collect(sympy.expand(plain), list(hidden.values())), sympy.simplify(plain), sympy.factor(plain)]
    forms += [sympy.factor(sympy.radsimp(sympy.factor(plain))), plain]
    return min(forms, key=sympy.count_ops).xreplace({dummy: logarithm for logarithm, dummy in hidden.items()})

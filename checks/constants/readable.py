"""A SymPy expression as a person would write it: one root in a product, no negative power, and a plus sign first."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from typing import Any

import sympy

from lemmata.checks.output.notation import power_of, quotient
from lemmata.numerics.formulas.from_sympy import from_sympy
from lemmata.numerics.formulas.tree import Node, Operation, substitute


def readable(x: Any) -> Node:
    """It equals x where the bases of its roots are positive."""
    if x.is_Atom:
        return from_sympy(x)
    if x.is_Add:
        first, *rest = sorted(x.as_ordered_terms(), key=_is_negative)
        signed = [("-", -term) if _is_negative(term) else ("+", term) for term in rest]
        return reduce(lambda total, pair: Operation((total, readable(pair[1])), pair[0]), signed, readable(first))
    if x.is_Mul or (x.is_Pow and x.exp.is_Rational):
        return _product(x)
    holders = [sympy.Symbol(f"held.number{place}") for place in range(len(x.args))]
    shape = from_sympy(x.func(*holders, evaluate=False))
    return substitute(shape, {holder.name: readable(arg) for holder, arg in zip(holders, x.args)})


def _is_negative(term: Any) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _product(x: Any) -> Node:
    weight, rest = x.as_coeff_Mul()
    factors = sympy.Mul.make_args(rest)
    powers = [factor.args if factor.is_Pow and factor.exp.is_Rational else (factor, sympy.S.One) for factor in factors]
    roots = [(base, power) for base, power in powers if abs(power) == sympy.S.Half]
    if len(roots) > 1:
        radicand = sympy.Mul(*[base ** (2 * power) for base, power in roots])
        if any(base.is_Number for base, _ in roots):
            radicand, weight = radicand * weight**2, sympy.sign(weight)
        powers = [*[pair for pair in powers if pair not in roots], (radicand, sympy.S.Half)]
    above = [power_of(readable(base), _fraction(power)) for base, power in powers if power > 0]
    below = [power_of(readable(base), _fraction(-power)) for base, power in powers if power < 0]
    return quotient(_fraction(weight), above, below)


def _fraction(x: Any) -> Fraction:
    return Fraction(int(x.p), int(x.q))

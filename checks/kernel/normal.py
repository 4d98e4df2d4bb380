"""Rewriting that depends on signs: branches are chosen, and logarithms and roots of products are split."""

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term

_LONGEST_SHIFT = 20


def normal(where: Context, term: Term) -> Term:
    return factored(simplified(where, term))


def same(where: Context, a: Term, b: Term) -> bool:
    """True only if the two are equal at each point of the context where both are defined."""
    return a is b or factored(a - b) is ZERO or normal(where, a - b) is ZERO


@cached
def simplified(where: Context, term: Term) -> Term:
    """Refines `term` at the points of a context."""
    if not term.args:
        return term
    if term.op == "cases":
        return _branches(where, term)
    if terms.is_truth(term) and where.signs(term) in (sg.NULL, sg.POSITIVE):
        return ZERO if where.signs(term) == sg.NULL else ONE
    if term.op in terms.OVER_OUTCOMES:
        return term
    if term.op in terms.BINDERS:
        inner, x, body = where.inside(term)
        if term.op in terms.INTEGRALS and inner.is_absurd:  # The interval is empty.
            return ZERO if term.op == "integral" else ONE
        ends = [end if term.op in terms.OVER_INDICES else simplified(where, end) for end in term.args[:2]]
        body = simplified(inner, body)
        return terms.binder(term.op, x, ends[0], ends[1], _as_point(body) if term.op == "vector" else body)
    args = [simplified(where, arg) for arg in term.args]
    match term.op:
        case "*":
            return terms.multiplied(
                base**power if power.q == 1 else _root(where, factored(base), power)
                for base, power in zip(args, term.data)
            )
        case "log":
            # Factor by factor, so that a root in one does not split 1 − p into (1 − √p)(1 + √p) in another.
            scale, parts = terms.factors(args[0])
            return _logarithm(where, terms.product((factored(base), power) for base, power in parts) * scale)
        case "exp":
            return _exponential(where, _flat(args[0]))
        case "lgamma":
            return _lgamma(where, _flat(args[0]))
        case "sin" | "cos":
            return terms.function(term.op, _flat(args[0]))
        case "atan" | "erfc" | "lambertw0" | "lambertw-1":
            return terms.function(term.op, factored(args[0]))
        case "call" | "gradient":
            return terms.rebuilt(term, [_as_point(args[0])])
    return terms.rebuilt(term, args)


def _as_point(term: Term) -> Term:
    """One form for equal arguments, so that an arbitrary function is seen to have one value there."""
    return expanded(factored(term))


def _flat(term: Term) -> Term:
    return expanded(min(term, factored(term), key=lambda form: form.size))


def _branches(where: Context, term: Term) -> Term:
    test, signs = simplified(where, term.args[0]), term.data[0]
    possible = where.signs(term.args[0]) & where.signs(test)
    if possible & signs and possible & ~signs:
        possible &= where.signs(factored(test))
    if not (possible & signs and possible & ~signs):
        return simplified(where, term.args[1 if possible & signs else 2])
    yes, no = term.args[1:]
    if sg.NULL in (possible & signs, possible & ~signs) and _is_corner(term):
        return simplified(where, no if possible & signs == sg.NULL else yes)
    sides = [
        simplified(where.assume(test, guard), branch) if branch.args else branch
        for guard, branch in ((signs, yes), (sg.other(signs), no))
    ]
    return terms.cases(test, signs, *sides)


def _is_corner(term: Term) -> bool:
    """As in abs, min and max: the branches differ by a multiple of the test, and where it is defined so are both."""
    test, yes, no = term.args
    inner = dict(terms.summands(test)[1])
    plain = all(
        part in inner or part.op in ("real", "integer") for side in (yes, no) for part, _ in terms.summands(side)[1]
    )
    return plain and terms.primitive(yes - no)[1] is test


def _oriented(where: Context, base: Term, power: fmpq, strict: bool) -> Term | None:
    """The one of ±base that is evidently not negative, or evidently positive."""
    signs = where.signs(base) & (sg.ANY if power.q == 1 else sg.NONNEGATIVE) & (sg.ANY if power > 0 else sg.NONZERO)
    if strict and signs & sg.NULL:
        return None
    return base if sg.within(signs, sg.NONNEGATIVE) else -base if sg.within(signs, sg.NONPOSITIVE) else None


def _split(where: Context, term: Term, strict: bool) -> tuple[list[tuple[Term, fmpq]], int, list[tuple[Term, fmpq]]]:
    """term = (the factors of known sign, each made positive) × ±1 × (the other factors)."""
    scale, parts = terms.factors(term)
    known, sign, unknown = [(terms.number(abs(scale)), fmpq(1))], -1 if scale < 0 else 1, []
    for base, power in parts:
        size = _oriented(where, base, power, strict) if power.q == 1 or strict else base
        if size is None or (size is not base and power.q != 1):
            unknown.append((base, power))
        else:
            known.append((size, power))
            sign *= -1 if size is not base and power.p % 2 else 1
    return known, sign, unknown


def _logarithm(where: Context, term: Term) -> Term:
    """The term is positive, so none of its factors is zero."""
    known, sign, unknown = _split(where, term, strict=False)
    if len(unknown) == 1 and unknown[0][1].p % 2:
        known.append((unknown[0][0] * sign, unknown[0][1]))
    else:
        known.append((terms.product(unknown) * sign, fmpq(1)))
    parts = []
    for base, power in known:
        scale, inner = terms.primitive(base)
        if inner.op.startswith("lambertw"):  # From W·exp(W) = x.
            parts.append((_logarithm(where, factored(inner.args[0] * scale)) - inner, power))
        else:
            parts += [(terms.log(terms.number(abs(scale))), power), (terms.log(base / abs(scale)), power)]
    return terms.combination(parts)


def _root(where: Context, term: Term, exponent: fmpq) -> Term:
    known, sign, unknown = _split(where, term, strict=False)
    if sign > 0 and all(power.p % 2 == 0 for _, power in unknown):
        known += [(terms.cases(base, sg.NONNEGATIVE, base, -base), power) for base, power in unknown]
    else:
        # Where a factor is zero the others may have any sign, so only those that are never zero come out.
        known, sign, unknown = _split(where, term, strict=True)
        known.append((terms.product(unknown) * sign, fmpq(1)))
    return terms.product((base, power * exponent) for base, power in known)


def _exponential(where: Context, term: Term) -> Term:
    constant, parts = terms.summands(term)
    found = [terms.exp(terms.number(constant))]
    for part, weight in parts:
        if part.op.startswith("lambertw") and where.shows(part.args[0], sg.NONZERO):
            found.append((part.args[0] / part) ** weight)
        else:
            found.append(terms.exp(part * weight))
    return terms.multiplied(found)


def _lgamma(where: Context, x: Term) -> Term:
    """Γ(x + 1) = x·Γ(x) brings the rational part of the argument into [1, 2)."""
    offset = terms.summands(x)[0]
    if -_LONGEST_SHIFT < offset < 1:
        return _lgamma(where, x + 1) - _logarithm(where, factored(x))
    if 2 <= offset < _LONGEST_SHIFT and where.shows(x - ONE, sg.POSITIVE):
        return _lgamma(where, x - 1) + _logarithm(where, factored(x - 1))
    return terms.function("lgamma", x)

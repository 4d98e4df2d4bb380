"""Closed forms for polynomials against the densities of the usual laws.

The body and the ends may depend on outer variables. The result then has its conditions as cases, and is Unknown outside
them. Each function raises NoClosedForm if the body is not of its kind.
"""

from collections.abc import Callable
from functools import reduce

from flint import fmpq

from lemmata.numerics.analysis.cuts import KINKS, branch, operand_of
from lemmata.numerics.analysis.monomials import Monomial, NoClosedForm, Reader, calculate, is_natural, polynomial
from lemmata.numerics.exact import terms
from lemmata.numerics.exact.operations import apply, replaced, substitute
from lemmata.numerics.exact.signs import sign
from lemmata.numerics.exact.terms import (
    ONE,
    ZERO,
    Failure,
    Infinity,
    Real,
    Term,
    Undefined,
    Unknown,
    depends_on,
    is_free,
    is_zero,
)

_MOST_KINKS = 4
_ELSEWHERE = Unknown("it is not known to converge there")
Lazy = Callable[[], Real]


def cases(condition: Real, yes: Lazy, no: Lazy) -> Real:
    """Only a branch that may be taken is worked out."""
    if type(condition) is fmpq:
        return yes() if condition else no()
    if not is_free(condition):
        raise NoClosedForm
    return apply("select", (condition, yes(), no()), extended=False)


def given(condition: str, names: dict[str, Real], value: Lazy) -> Real:
    return cases(calculate(condition, names), value, lambda: _ELSEWHERE)


def less(a: Real, b: Real) -> Real:
    """Whether a < b, where each is infinite or else has a finite value."""
    if Infinity in (type(a), type(b)):
        a, b = [x if type(x) is Infinity else ZERO for x in (a, b)]
    return apply("<", (a, b), extended=False)


def closed_integral(body: Real, name: str, low: Real, high: Real, kinks: int = _MOST_KINKS) -> Real:
    """Wherever low < high."""
    if isinstance(body, Failure):
        return body
    if kink := _first_kink(body, name):
        return _across(kink, body, name, low, high, kinks)
    if not is_free(high) and sign(high) in (0, -1):
        mirrored = substitute(body, {name: terms.negate(terms.variable(name))}, extended=False)
        return closed_integral(mirrored, name, terms.negate(high), terms.negate(low))
    reader = Reader(name, is_discrete=False)
    try:
        monomials = reader.read(body)
    except NoClosedForm:
        return _shifted(body, name, low, high)
    needs = [apply("-", (ONE, less(low, ZERO)), False)] * reader.needs_positive
    needs += [apply("-", (ONE, less(ONE, high)), False)] * reader.needs_below_one

    def total() -> Real:
        parts = [calculate("c*x", {"c": own.factor, "x": _integral(own, low, high)}) for own in monomials]
        if len(monomials) == 1 and type(high) is Infinity and is_zero(monomials[0].complement):
            grows = calculate("factor != 0 and (bend > 0 or bend == 0 and rate > 0)", monomials[0]._asdict())
            return cases(grows, lambda: Undefined("the integral does not converge at infinity"), lambda: parts[0])
        return apply("+", parts, extended=False)

    return with_domain(guarded([*needs, *reader.needs], total), body, name)


def _shifted(body: Real, name: str, low: Real, high: Real) -> Real:
    """With the origin at the zero of a linear base, if there is just one."""
    order = terms.in_order([body])
    below = [term.args[1] for term in order if term.op == "/"]
    powers = [term.args[0] for term in order if term.op == "^" and (term in below or not is_natural(term.args[1]))]
    moving = [base for base in below + powers if depends_on(base, name)]
    lines = {base: line for base in moving if len(line := polynomial(base, name) or []) == 2}
    if len(lines) != 1:
        raise NoClosedForm
    ((base, (constant, slope)),) = lines.items()
    if is_zero(constant) or is_free(slope) or not sign(slope):
        raise NoClosedForm
    shift, t, mark = terms.divide(constant, slope), terms.variable(name), terms.variable(f"{name} base")
    marked = replaced(body, lambda term: mark if term is base else None, extended=False)
    moved = substitute(marked, {mark.detail: terms.multiply(slope, t), name: terms.subtract(t, shift)}, False)
    ends = [end if type(end) is Infinity else terms.add(end, shift) for end in (low, high)]
    return with_domain(closed_integral(moved, name, ends[0], ends[1]), base, name)


def guarded(needs: list[Real], value: Lazy) -> Real:
    return cases(reduce(lambda a, b: calculate("a and b", {"a": a, "b": b}), needs, ONE), value, lambda: _ELSEWHERE)


def with_domain(value: Real, x: Real, name: str) -> Real:
    """Undefined wherever a part of x without that variable is. x has no cases in the variable."""
    parts = [x, *[arg for term in terms.in_order([x]) if name in term.free for arg in term.args]]
    zeros = [terms.multiply(ZERO, part) for part in parts if is_free(part) and name not in part.free and part.args]
    return apply("+", (value, *zeros), extended=False)


def _first_kink(body: Real, name: str) -> Term | None:
    """One with none in its operand, and in no branch of another, so that it is evaluated at every point."""
    found: dict[Term, Term | None] = {}
    for term in terms.in_order([body]):
        needed = term.args[:1] if term.op == "select" else term.args
        inner = next((found[arg] for arg in needed if is_free(arg) and found[arg]), None)
        found[term] = (inner or (term if term.op in KINKS else None)) if name in term.free else None
    return found[body] if is_free(body) else None


def _across(kink: Term, body: Term, name: str, low: Real, high: Real, kinks: int) -> Real:
    """Each side of the points at which a linear or quadratic operand changes its sign."""
    operand = operand_of(kink)
    is_fixed = not depends_on(operand, name)
    if not kinks and not is_fixed:
        raise NoClosedForm

    def part(direction: int, start: Real, end: Real) -> Real:
        chosen = replaced(body, lambda term: branch(kink, direction) if term is kink else None, extended=False)
        return closed_integral(chosen, name, start, end, kinks - (not is_fixed))

    if kink.op == "select" and is_fixed:
        return cases(operand, lambda: part(1, low, high), lambda: part(0, low, high))
    coefficients = polynomial(operand, name) or []
    if len(coefficients) not in (2, 3):
        raise NoClosedForm
    names = dict(zip("abc", reversed(coefficients)))

    def split(zeros: list[Real], direction: int, end: Real) -> Real:
        """From `low` to `end`. The zeros are in rising order, and after the last the sign is `direction`."""
        if not zeros:
            return part(direction, low, end)
        *earlier, last = zeros

        def both() -> Real:
            return apply("+", (split(earlier, -direction, last), part(direction, last, end)), extended=False)

        def not_all_after() -> Real:
            return cases(less(last, end), both, lambda: split(earlier, -direction, end))

        return cases(less(low, last), not_all_after, lambda: part(direction, low, end))

    def leading(direction: int) -> Real:
        if len(coefficients) == 2:
            return split([calculate("-b/a", names)], direction, high)
        middle = calculate("-b/(2*a)", names)
        square = calculate("m^2 + (-c)/a", names | {"m": middle})

        def twice() -> Real:
            return split([calculate(f"m {op} sqrt(d)", {"m": middle, "d": square}) for op in "-+"], direction, high)

        return cases(less(ZERO, square), twice, lambda: split([], direction, high))

    found = cases(less(ZERO, names["a"]), lambda: leading(1), lambda: given("a < 0", names, lambda: leading(-1)))
    return with_domain(found, operand, name)


def _integral(own: Monomial, low: Real, high: Real) -> Real:
    """Without its factor. A power that is not natural has low ≥ 0, and a complement has high ≤ 1."""
    names = own._asdict() | {"low": low, "high": high}
    if own.has_only("power", "offset"):
        return calculate("exp(offset)*x", names | {"x": _of_power(own.power, low, high)})
    if own.has_only("power", "complement", "offset") and type(low) is not Infinity:
        share = "betainc(power + 1, complement + 1, high) - betainc(power + 1, complement + 1, low)"
        whole = "exp(offset + lgamma(power + 1) + lgamma(complement + 1) - lgamma(power + complement + 2))"
        return given(
            "low >= 0 and power > -1 and complement > -1", names, lambda: calculate(f"{whole}*({share})", names)
        )
    if own.has_only("power", "offset", "rate") and is_natural(own.power):
        if Infinity in (type(low), type(high)):
            falls = ["rate > 0"] * (type(low) is Infinity) + ["rate < 0"] * (type(high) is Infinity)
            return given(" and ".join(falls), names, lambda: _of_exponential(own, low, high))
        flat = own._replace(rate=ZERO)
        return cases(
            calculate("rate == 0", names), lambda: _integral(flat, low, high), lambda: _of_exponential(own, low, high)
        )
    if own.has_only("power", "offset", "rate", "bend") and is_natural(own.power):
        return given("bend < 0", names, lambda: _of_bell(own, low, high))
    if own.has_only("power", "offset", "rate") or own.has_only("power", "offset", "bend"):
        return _of_gamma(own, low, high)
    raise NoClosedForm


def _of_power(power: Real, low: Real, high: Real) -> Real:
    names = {"p": power, "low": low, "high": high}
    if type(low) is Infinity or (is_natural(power) and type(high) is Infinity):
        return _ELSEWHERE
    if type(high) is Infinity:
        return given("p < -1 and low > 0", names, lambda: calculate("-low^(p + 1)/(p + 1)", names))

    def value() -> Real:
        return calculate("cases(p == -1, log(high) - log(low), (high^(p + 1) - low^(p + 1))/(p + 1))", names)

    return value() if is_natural(power) else given("p > -1 or low > 0", names, value)


def _across_ends(own: Monomial, power: int, low: Real, high: Real) -> Real:
    """The rise of t^power times the exponential, which vanishes at an infinite end."""
    formula = "t^n*exp(offset + rate*t" + (")" if is_zero(own.bend) else " + bend*t^2)")
    names = own._asdict() | {"n": fmpq(power)}
    first, last = [ZERO if type(t) is Infinity else calculate(formula, names | {"t": t}) for t in (low, high)]
    return apply("-", (last, first), extended=False)


def _of_exponential(own: Monomial, low: Real, high: Real) -> Real:
    """By parts, from the power 0 up."""
    found = ZERO
    for n in range(int(own.power.p) + 1):
        names = {"rise": _across_ends(own, n, low, high), "n": fmpq(n), "last": found, "rate": own.rate}
        found = calculate("(rise - n*last)/rate", names)
    return found


def _of_bell(own: Monomial, low: Real, high: Real) -> Real:
    """From the derivative of tⁿ times the exponential, each moment follows from the two before."""
    names = own._asdict()
    names["centre"] = calculate("-rate/(2*bend)", names)

    def beyond(t: Real, direction: int) -> Real:
        if type(t) is Infinity:
            return fmpq(1 - direction * t.sign)
        return calculate("erfc(d*sqrt(-bend)*(t - centre))", names | {"t": t, "d": fmpq(direction)})

    # Taken from the thin side, it keeps its digits.
    share = beyond(high, -1) if type(low) is Infinity else apply("-", (beyond(low, 1), beyond(high, 1)), False)
    earlier, found = ZERO, calculate("exp(offset + rate*centre/2)*sqrt(pi/(-bend))*share/2", names | {"share": share})
    for n in range(int(own.power.p)):
        known = {"rise": _across_ends(own, n, low, high), "n": fmpq(n), "last": found, "earlier": earlier}
        earlier, found = found, calculate("(rise - n*earlier - rate*last)/(2*bend)", names | known)
    return found


def _of_gamma(own: Monomial, low: Real, high: Real) -> Real:
    """t^power·exp(−c·tᵐ), for m = 1 or 2."""
    degree = ONE if is_zero(own.bend) else fmpq(2)
    names = {"m": degree, "c": terms.negate(terms.add(own.rate, own.bend)), "offset": own.offset}
    names["a"] = terms.divide(terms.add(own.power, ONE), degree)

    def value() -> Real:
        first, last = [
            ZERO if type(t) is Infinity else ONE if is_zero(t) else calculate("gammaincc(a, c*t^m)", names | {"t": t})
            for t in (low, high)
        ]
        if is_zero(low) and type(high) is not Infinity:
            first, last = calculate("gammainc(a, c*t^m)", names | {"t": high}), ZERO
        return calculate("exp(offset + lgamma(a))*c^-a*(first - last)/m", names | {"first": first, "last": last})

    if type(low) is Infinity:
        raise NoClosedForm
    return given("c > 0 and a > 0 and low >= 0", names | {"low": low}, value)

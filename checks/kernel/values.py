"""The operations of the claim language on numbers that may be infinite or undefined, in the kernel's terms.

A truth is a term whose values are 1 and 0. Where the language allows more than is modelled here, such as atan(∞),
an operation asks for more than it has to, which can only lose a proof.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple

from lemmata.checks.kernel import functions, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.signs import Signs
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import ONE, PI, ZERO, Term


def test(term: Term, signs: Signs) -> Term:
    return terms.cases(term, signs, ONE, ZERO)


def select(truth: Term, yes: Term, no: Term) -> Term:
    return terms.cases(truth, sg.POSITIVE, yes, no)


def negation(truth: Term) -> Term:
    return select(truth, ZERO, ONE)


def both(*truths: Term) -> Term:
    """Each is only evaluated where those before it hold."""
    return reduce(lambda rest, first: select(first, rest, ZERO), reversed(truths), ONE)


def either(*truths: Term) -> Term:
    return reduce(lambda rest, first: select(first, ONE, rest), reversed(truths), ZERO)


class Value(NamedTuple):
    """Defined if each of `needs` holds, in turn. It is then +∞ if `plus`, −∞ if `minus`, and otherwise `finite`."""

    finite: Term
    needs: tuple[Term, ...] = ()
    plus: Term = ZERO
    minus: Term = ZERO

    @property
    def infinite(self) -> Term:
        return either(self.plus, self.minus)

    @property
    def positive(self) -> Term:
        return select(self.infinite, self.plus, test(self.finite, sg.POSITIVE))

    @property
    def negative(self) -> Term:
        return select(self.infinite, self.minus, test(self.finite, sg.NEGATIVE))

    @property
    def zero(self) -> Term:
        return both(negation(self.infinite), test(self.finite, sg.NULL))

    @property
    def holds(self) -> Term:
        """As a condition: anything but zero is true."""
        return self.finite if terms.is_truth(self.finite) and self.infinite is ZERO else negation(self.zero)

    def needing(self, *truths: Term) -> Value:
        return self._replace(needs=_joined(self.needs, truths))

    def after(self, *others: Value) -> Value:
        return self._replace(needs=_joined(*[other.needs for other in others], self.needs))

    def real(self) -> Value:
        return Value(self.finite, self.needs).needing(negation(self.infinite))


INFINITY = Value(ZERO, plus=ONE)


def _joined(*groups: Iterable[Term]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(truth for group in groups for truth in group if truth is not ONE))


def chosen(condition: Value, yes: Value, no: Value) -> Value:
    truth = condition.holds
    finite, plus, minus = [select(truth, a, b) for a, b in zip((yes[0], *yes[2:]), (no[0], *no[2:]))]
    needs = [_if(truth, need, ONE) for need in yes.needs] + [_if(truth, ONE, need) for need in no.needs]
    return Value(finite, _joined(condition.needs, needs), plus, minus)


def _if(truth: Term, yes: Term, no: Term) -> Term:
    """A mean must exist, and is taken to be finite, at whichever outcomes it is read."""
    need = no if yes is ONE else yes
    return need if truth.is_random and need.uses_law and not need.is_random else select(truth, yes, no)


def compared(operator: str, a: Value, b: Value) -> Value:
    if operator[0] == "<":
        return compared(operator.replace("<", ">"), b, a)
    if operator == "!=":
        equal = compared("==", a, b)
        return Value(negation(equal.finite), equal.needs)
    same = either(both(a.plus, b.plus), both(a.minus, b.minus))
    above = either(both(a.plus, negation(b.plus)), both(b.minus, negation(a.minus)))
    if_infinite = {">": above, ">=": either(a.plus, b.minus), "==": same}[operator]
    if_finite = test(a.finite - b.finite, sg.RELATIONS.index(operator))
    return Value(select(either(a.infinite, b.infinite), if_infinite, if_finite)).after(a, b)


def negative(a: Value) -> Value:
    return Value(-a.finite, a.needs, a.minus, a.plus)


def plus(a: Value, b: Value) -> Value:
    result = Value(a.finite + b.finite, (), either(a.plus, b.plus), either(a.minus, b.minus)).after(a, b)
    return result.needing(negation(both(result.plus, result.minus)))


def times(a: Value, b: Value) -> Value:
    """0·∞ = 0."""
    result = Value(a.finite * b.finite).after(a, b)
    if (infinite := either(a.infinite, b.infinite)) is ZERO:
        return result
    alike = either(both(a.positive, b.positive), both(a.negative, b.negative))
    unlike = either(both(a.positive, b.negative), both(a.negative, b.positive))
    return result._replace(plus=both(infinite, alike), minus=both(infinite, unlike))


def over(a: Value, b: Value, extended: bool) -> Value:
    """In the extended reals x/0 = ±∞ for x ≠ 0, and x/∞ = 0 for a finite x."""
    if not extended:
        return Value(a.finite / b.finite).after(a, b).needing(negation(b.zero))
    inverse = Value(select(either(b.infinite, b.zero), ZERO, ONE / b.finite), b.needs, b.zero)
    return times(a, inverse).needing(negation(both(a.zero, b.zero)), negation(both(a.infinite, b.infinite)))


def power(a: Value, b: Value, extended: bool) -> Value:
    """0⁰ = 1, and a negative base needs an integer exponent."""
    b = b.real()
    y = b.finite
    if y.op == "number" and y.data[0] < 0:
        return over(Value(ONE), power(a, negative(b), extended), extended)
    a = a.needing(negation(a.minus))
    x = select(a.plus, ZERO, a.finite)
    if y.op == "number":
        result = Value(x ** y.data[0], (), a.plus if y.data[0] else ZERO).after(a, b)
        return result if y.data[0].q == 1 else result.needing(test(x, sg.NONNEGATIVE))
    at_zero = test(y, sg.NULL)
    if terms.is_integral(y):
        below_zero = terms.function("cos", PI * y) * terms.exp(y * terms.log(-x))
        not_positive, allowed = terms.cases(x, sg.NEGATIVE, below_zero, at_zero), ONE
    else:
        not_positive, allowed = at_zero, test(x, sg.NONNEGATIVE)
    infinite = either(both(a.plus, b.positive), both(a.zero, b.negative))
    finite = terms.cases(x, sg.POSITIVE, terms.exp(y * terms.log(x)), not_positive)
    result = Value(finite, (), infinite).after(a, b).needing(allowed)
    return result if extended else result.real()


def logarithm(a: Value, extended: bool) -> Value:
    if not extended:
        return Value(terms.log(a.finite), a.needs).needing(a.positive)
    finite = select(a.infinite, ZERO, terms.cases(a.finite, sg.POSITIVE, terms.log(a.finite), ZERO))
    return Value(finite, a.needs, a.plus, a.zero).needing(negation(a.negative))


def xlogy(a: Value, b: Value, extended: bool) -> Value:
    if extended:
        return times(a, logarithm(b, extended))
    finite = terms.cases(b.finite, sg.POSITIVE, a.finite * terms.log(b.finite), ZERO)
    return Value(finite).after(a, b).needing(negation(b.negative), either(b.positive, a.zero))


def extreme(name: str, a: Value, b: Value) -> Value:
    first = compared(">=" if name == "max" else "<=", a, b)
    return chosen(first, a._replace(needs=()), b._replace(needs=()))


def binomial(n: Value, k: Value) -> Value:
    n, k = n.real(), k.real()
    if k.finite.op == "number" and terms.is_integral(k.finite) and 0 <= (count := int(k.finite.data[0].p)) <= 200:
        return Value(terms.multiplied((n.finite - i) / (i + 1) for i in range(count))).after(n, k)
    shifted = [n.finite + 1, k.finite + 1, n.finite - k.finite + 1]
    top, first, second = [terms.function("lgamma", x) for x in shifted]
    return Value(terms.exp(top - first - second)).after(n, k).needing(*[test(x, sg.POSITIVE) for x in shifted])


def lambertw(x: Value, branch: Value) -> Value:
    require(branch in (Value(ZERO), Value(-ONE)), "the branch of lambertw must be 0 or -1")
    return function("lambertw0" if branch.finite is ZERO else "lambertw-1", x)


def function(name: str, *args: Value) -> Value:
    """abs, and the functions of the kernel's table."""
    a = args[0]
    if name == "abs":
        return Value(terms.cases(a.finite, sg.NONNEGATIVE, a.finite, -a.finite), a.needs, a.infinite)
    if name == "exp":
        return Value(select(a.infinite, ZERO, terms.exp(a.finite)), a.needs, a.plus)
    if not (entry := functions.FUNCTIONS.get(name) or functions.ABBREVIATIONS.get(name)):
        raise Rejected(f"no rule covers {name}")
    names = entry.named([arg.finite for arg in args])
    finite = functions.calculate(entry.formula, names) if entry.formula else terms.function(name, *names.values())
    needs = [test(*fact) for fact in functions.facts(entry.domain, names)]
    return Value(finite).after(*map(Value.real, args)).needing(*needs)

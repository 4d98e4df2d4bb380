"""An exact number as a formula of the language."""

from flint import fmpq

from lemmata.numerics.exact import terms
from lemmata.numerics.exact.terms import Infinity, Real, Term
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Name, Node, Operation, integer_text, number


def formula_text(x: Real, most_operations: int = 1_000) -> str | None:
    """None if x has no closed form, or only a longer one."""
    if type(x) is fmpq:
        return _rational_text(x)
    if type(x) is Term and x.op == "named":
        return x.detail
    pending, count = [x], 0
    while pending:
        term, count = pending.pop(), count + 1
        if type(term) is Term:
            if count > most_operations or term.op in ("leaf", "nested", "named", "test", "select"):
                return None
            pending += term.args
    return to_text(_tree(x))


def _rational_text(x: fmpq) -> str:
    """A fraction, except that a long run of zeros becomes an exponent."""
    top, bottom = str(x.p), str(x.q)
    if bottom.rstrip("0") == "1" and len(bottom) > len(top) + 30:
        return f"{top}e-{len(bottom) - 1}"
    return integer_text(int(x.p)) if bottom == "1" else str(x)


def _tree(x: Real) -> Node:
    if type(x) is fmpq:
        return number(terms.fraction(x))
    if type(x) is Infinity:
        return Name("inf") if x.sign > 0 else Operation((Name("inf"),), "neg")
    if x.op == "variable":
        return Name(x.detail)
    first: Real = x.args[0] if x.args else None
    if x.op == "+":
        result = _tree(first)
        for summand in x.args[1:]:
            opposite = _opposite(summand)
            result = Operation((result, _tree(opposite or summand)), "-" if opposite else "+")
        return result
    if x.op == "*" and type(first) is fmpq:
        top = _tree(x.args[1])
        if first.p != 1:
            top = Operation((top,), "neg") if first.p == -1 else Operation((number(int(first.p)), top), "*")
        return top if first.q == 1 else Operation((top, number(int(first.q))), "/")
    if x.op == "^" and type(x.args[1]) is fmpq and x.args[1] == terms.HALF:
        return Call((_tree(first),), "sqrt")
    if x.op == "pi" or (x.op == "exp" and type(first) is fmpq and first == 1):
        return Name("pi" if x.op == "pi" else "E")
    args = tuple([_tree(arg) for arg in x.args])
    if x.op == "zeta" and args[1] == number(1):
        args = args[:1]
    return Operation(args, x.op) if x.op in "*/^" else Call(args, x.op)


def _opposite(x: Real) -> Real:
    """−x, if x is written with a minus sign."""
    if type(x) is fmpq:
        return -x if x < 0 else None
    if x.op == "*" and type(x.args[0]) is fmpq and x.args[0] < 0:
        return terms.multiply(-x.args[0], x.args[1])
    return None

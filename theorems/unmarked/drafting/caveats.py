"""Where a draft may say something other than its step: what it guessed, and where it is freer."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lemmata.numerics.formulas.tree import (
    Call,
    Derivative,
    Grouped,
    Index,
    Name,
    Node,
    Operation,
    Region,
    Relation,
    number,
    walk,
)
from lemmata.theorems.unmarked.affine import affine
from lemmata.theorems.unmarked.drafting.laws import is_a_divergence
from lemmata.theorems.unmarked.drafting.lookalikes import doubtful_numbers, misread_numbers
from lemmata.theorems.unmarked.drafting.lowering import FUNCTION, is_identity
from lemmata.theorems.unmarked.drafting.slots import Slot
from lemmata.theorems.unmarked.drafting.sorts import MATRIX, NUMBER, VECTOR, Sorts, looks_like_a_matrix
from lemmata.theorems.unmarked.drafting.variables import Variables
from lemmata.theorems.unmarked.facts import is_index_name
from lemmata.theorems.unmarked.forms import (
    GRADIENT,
    RATES,
    Applied,
    Over,
    Property,
    Unknown,
    atoms,
    factors_of,
    head_name,
    is_atom,
    is_bare,
    is_call,
    names,
    shown,
    words,
)

# Functions that a paper may use and never define.
_CUSTOMARY = words(
    "Gamma Phi sigma zeta H H_b h_b I P Q p q Pr E Var Cov B Beta erf det rank dim diag vol Vol card len Re Im Li "
    "lambda_min lambda_max sigma_min sigma_max softmax sigmoid logit ReLU relu clip"
)
_USUAL_FUNCTIONS = words("f h phi varphi psi")


def guesses(formulas: Sequence[Node], slots: Sequence[Slot], sorts: Sorts) -> Iterator[str]:
    """Sorts that a proof may rest on, and that the letters speak against. `formulas` starts with the step."""
    step, *facts = formulas
    has_identity = any(is_identity(place.node) for fact in facts for place in atoms(fact))
    if has_identity and any(slot.sort is MATRIX and not sorts.is_declared(slot.pattern) for slot in slots):
        yield "the matrices are square"
    for slot in slots:
        name = head_name(slot.pattern) or ""
        is_unusual = name[:1].isupper() or name in _USUAL_FUNCTIONS
        is_a_symbol = isinstance(slot.pattern, Name | Index) and slot.purpose != FUNCTION
        if slot.sort is VECTOR and is_a_symbol and is_unusual and not sorts.is_declared(slot.pattern):
            yield f"{shown(slot.uses[0].atom)} is a vector"
    for node in walk(step):
        capitals = [
            factor
            for factor in dict.fromkeys(factors_of(node))
            if isinstance(factor, Name | Index) and looks_like_a_matrix(factor)
            if sorts.is_guessed(factor) and sorts.of_atom(factor) is NUMBER
        ]
        if len(capitals) > 1:
            yield from (f"{shown(factor)} is a number" for factor in capitals)
    yield from (f"{shown(symbol)} is a number" for symbol in doubtful_numbers(formulas, sorts))


def takes_for_real(formulas: Sequence[Node], slots: Sequence[Slot]) -> bool:
    """Whether it reads as real what the paper calls complex, or as a number what is plainly an operator."""
    said = [formula for formula in formulas if isinstance(formula, Property)]
    complexes = {
        head_name(one.args[0])
        for one in said
        if one.name == "complex" or (one.name == "in" and "C_bb" in names(one.args[1]))
    }
    operators = {head_name(one.args[0]) for one in said if one.name == "operator"}
    operators |= {name for node in walk(formulas[0]) for name in _on_both_sides_of_a_matrix(node)}
    numbers = [slot for slot in slots if slot.sort is NUMBER and isinstance(slot.pattern, Name | Index)]
    heads, of_numbers = ({head_name(slot.pattern) for slot in some} - {None} for some in (slots, numbers))
    return bool(complexes & heads or operators & of_numbers)


def _on_both_sides_of_a_matrix(product: Node) -> Iterator[str | None]:
    """As A is in A^(1/2) B A^(1/2). Nobody writes a product of numbers so."""
    factors = factors_of(product)
    bases = [one.args[0] if isinstance(one, Operation) and one.operator == "^" else one for one in factors]
    for before, middle, after in zip(bases, bases[1:], bases[2:]):
        if before == after != middle and looks_like_a_matrix(before) and looks_like_a_matrix(middle):
            yield head_name(before)


def overruled(slots: Sequence[Slot], sorts: Sorts, background: Sorts) -> Iterator[str]:
    """What is a number here, though the formulas round the step make it a vector or a matrix."""
    for atom in [slot.uses[0].atom for slot in slots if slot.sort is NUMBER and isinstance(slot.pattern, Name | Index)]:
        if background.of_atom(atom) is not NUMBER and not (background.is_guessed(atom) or sorts.is_declared(atom)):
            yield f"{shown(atom)} is a number"


def freedoms(formulas: Sequence[Node], variables: Variables, sorts: Sorts) -> Iterator[str]:
    """Why a counterexample to the draft may be none to the step, which is the first formula."""
    slots = [slot for slot in variables.slots.all if slot.purpose != FUNCTION]
    for slot in slots:
        meaning = variables.meaning(slot)
        if variables.is_size(slot):
            if not _is_a_plain_size(slot.pattern):
                yield meaning
        elif _is_unread(slot) or any(_may_coincide(slot, other) for other in slots):
            yield meaning
        elif slot in variables.randomness.random - variables.randomness.declared:
            yield f"whether {meaning} is random"
        elif slot.sort is MATRIX and sorts.is_guessed(slot.pattern):
            yield f"whether {meaning} is a matrix"
        elif any(head_name(slot.pattern) == f"{head_name(other.pattern)}_bar" and other.axes for other in slots):
            yield f"whether {meaning} is an average"
    functions = [slot for slot in variables.slots.all if slot.purpose == FUNCTION]
    yield from (variables.meaning(slot) for slot in functions if _has_a_meaning(head_name(slot.pattern)))
    yield from (f"the law of {name}" for name in sorted(variables.randomness.drawn))
    yield from (f"whether {shown(symbol)} is a number" for symbol in misread_numbers(formulas, sorts))
    yield from _other_readings(formulas[0])


def _is_a_plain_size(size: Node) -> bool:
    """Of a set with a name; not of an interval, or of one that was not read."""
    return not any(isinstance(part, Region | Unknown) and not is_bare(part) for part in walk(size))


def _is_unread(slot: Slot) -> bool:
    """The members of a set are also freer than they should be, as two may be equal."""
    pattern = slot.pattern
    if not is_atom(pattern) or pattern == Name("#0") or any(isinstance(part, Unknown) for part in walk(pattern)):
        return True
    if (head_name(pattern) or "").endswith(("_up", "_ranked")):
        return True
    if isinstance(pattern, Index) and head_name(pattern) == "delta" and len(pattern.args) == 3:
        return True  # It may be Kronecker's.
    if slot.sort is NUMBER and is_identity(pattern):
        return True  # It may be an identity or an indicator.
    return is_a_divergence(pattern) or (isinstance(pattern, Applied) and _has_a_meaning(head_name(pattern)))


def _has_a_meaning(function: str | None) -> bool:
    """By custom, or as the derivative, inverse or conjugate of another."""
    return function is None or function in _CUSTOMARY or function.endswith(("'", "_up", "_star"))


def _may_coincide(slot: Slot, other: Slot) -> bool:
    """As x[s] and x[t] do, or f(a) and f(b); but not x[t] and x[t + 1]. A vector and its entries are also tied."""
    first, second = slot.pattern, other.pattern
    if slot is other or head_name(first) != head_name(second) or head_name(first) is None:
        return False
    if type(first) is not type(second) or len(first.children) != len(second.children):
        return True
    if first.children[:1] != second.children[:1] and isinstance(first, Applied):
        return True if _is_gradient(first) != _is_gradient(second) else _may_be_equal(first.args[0], second.children[0])
    if slot.axes or other.axes:
        pairs = zip(first.children[1:], second.children[1:])
        return not any(affine(a).value is not None and (affine(a) - affine(b)).value for a, b in pairs)
    return _may_be_equal(first, second)


def _may_be_equal(first: Node, second: Node) -> bool:
    return not any((affine(a) - affine(b)).value for a, b in zip(first.children[1:], second.children[1:]))


def _is_gradient(node: Node) -> bool:
    return is_call(node.children[0], GRADIENT)


def _other_readings(step: Node) -> Iterator[str]:
    parts = list(walk(step))
    raised = [node for node in parts if isinstance(node, Operation) and node.operator == "^"]
    for power in raised:
        base, exponent = power.args
        is_counted = bool(names(exponent)) and affine(exponent).is_whole and all(map(is_index_name, names(exponent)))
        is_always_raised = parts.count(base) == sum(other.args[0] == base for other in raised)
        if isinstance(base, Name | Index) and is_counted and is_always_raised and head_name(base) not in RATES:
            yield f"whether {shown(power)} is a power or has an index"
    for node in parts:
        if isinstance(node, Operation) and node.operator in "+-" and _may_be_a_term(node.args[0], node.args[1], parts):
            yield f"whether {shown(node.args[1])} is inside the sum before it"
    for node in [node for node in parts if isinstance(node, Derivative)]:
        yield from (f"whether {name} depends on {node.variable}" for name in sorted(names(node) - {node.variable}))
    has_base_two = any(is_call(node, "log2") for node in parts) or any(one.args[0] == number(2) for one in raised)
    if has_base_two and any(isinstance(node, Grouped) for node in parts):
        yield "the unit of entropy"
    if any(_may_have_another_base(node, step) for node in parts):
        yield "the base of the logarithm"


def _may_have_another_base(node: Node, step: Node) -> bool:
    """As in 2^(log n), log 2^k and log 8 = 3."""
    bases = number(2), number(10)
    match node:
        case Operation((base, exponent), "^") if base in bases:
            return any(is_call(part, "log") for part in walk(exponent))
        case Call((Operation((base, _), "^"),), "log") if base in bases:
            return Call((base,), "log") not in walk(step)
        case Call(_, "log"):
            logarithms = [part for part in walk(step) if is_call(part, "log", "exp")]
            is_an_equation = isinstance(step, Relation) and step.operators == ("==",)
            return is_an_equation and not names(node) and len(logarithms) == 1
    return False


def _may_be_a_term(before: Node, term: Node, parts: Sequence[Node]) -> bool:
    """As f(x*) may in Σ f(x_t) − f(x*); and b in Σ a_i + b, if n b is among the parts of the step."""
    last = factors_of(before)[-1]
    if not (isinstance(last, Over) and last.kind == "sum"):
        return False
    repeated = {*last.args[0].children[-1:], *factors_of(term)}
    if names(term) and len(repeated) > 1 and any(part != term and set(factors_of(part)) == repeated for part in parts):
        return True
    if not (is_atom(term) and is_atom(last.args[1])):
        return False
    return (head_name(term) or "").partition("_")[0] in {head_name(place.node) for place in atoms(last)}

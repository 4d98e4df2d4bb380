"""Terms that are evidently bounded over the outcomes, by something that a bar fixes."""

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term

_ABOVE, _BELOW = 1, -1


def is_bounded(where: Context, term: Term, known: Term) -> bool:
    """True only if some function of the bar's values is at least its size, wherever in the context it is defined."""
    return all(_has_bound(where, term, known, side) for side in (_ABOVE, _BELOW))


@cached
def _has_bound(where: Context, term: Term, known: Term, side: int) -> bool:
    if outcomes.is_fixed_by(where, term, known) or where.shows(term * side, sg.NONPOSITIVE):
        return True
    for index in term.args if "entry" in term.op and not any(arg.is_random for arg in term.args) else ():
        where = where.with_index(index, index, index)
    interval = where.box[term]
    return (
        (interval.high if side == _ABOVE else interval.low).is_finite()
        or _by_hypothesis(where, term * side, known)
        or _by_structure(where, term, known, side)
    )


def _by_hypothesis(where: Context, term: Term, known: Term) -> bool:
    """A hypothesis says that the term is at most something fixed."""
    part, weight = terms.summands(term)[1][0]
    for fact, signs in where.facts.items():
        if coefficient := dict(terms.summands(fact)[1]).get(part):
            scale = weight / coefficient
            is_upper = not sg.of_product(signs, sg.sign_of(scale)) & sg.POSITIVE
            if is_upper and outcomes.is_fixed_by(where, term - fact * scale, known):
                return True
    return False


def _by_structure(where: Context, term: Term, known: Term, side: int) -> bool:
    match term.op:
        case "+":
            pairs = terms.summands(term)[1]
            return all(_has_bound(where, part, known, side if weight > 0 else -side) for part, weight in pairs)
        case "*":
            return _is_product_bounded(where, term, known, side)
        case "exp" | "floor" | "erfc" | "atan":
            return term.op in ("erfc", "atan") or _has_bound(where, term.args[0], known, side)
        case "log":
            (x,) = term.args
            return _has_bound(where, x, known, side) if side == _ABOVE else _stays_above_zero(where, x, known)
        case "cases":
            test, yes, no = term.args
            branches = ((term.data[0], yes), (sg.other(term.data[0]), no))
            return all(_has_bound(where.assume(test, guard), branch, known, side) for guard, branch in branches)
        case "total" if not any(end.is_random for end in term.args[:2]):
            inner, _, body = where.inside(term, known.free)
            return _has_bound(inner, body, known, side)
        case "mean" if outcomes.includes(where, term.args[0], known):
            return _has_bound(outcomes.given(where, known), term.args[1], known, side)
        case "entry" | "integer entry":
            # At the place of a maximum it is one of finitely many entries.
            for place in term.args:
                if place.op == "argmax" and not any(end.is_random for end in place.args[:2]):
                    inner, index, _ = where.inside(place, term.free | known.free)
                    other = terms.rebuilt(term, [index if arg is place else arg for arg in term.args])
                    return _has_bound(inner, other, known, side)
    return False


def _is_product_bounded(where: Context, term: Term, known: Term, side: int) -> bool:
    moving = [pair for pair in zip(term.args, term.data) if not outcomes.is_fixed_by(where, pair[0], known)]
    weight = term / terms.product(moving)
    if len(moving) == 1 and moving[0][1] == 1:
        for direction in (1, -1):
            if where.shows(weight * direction, sg.NONNEGATIVE):
                return _has_bound(where, moving[0][0], known, side * direction)
    return all(
        is_bounded(where, base, known) if power > 0 else _stays_above_zero(where, base, known) for base, power in moving
    )


def _stays_above_zero(where: Context, term: Term, known: Term) -> bool:
    """Whether it is at least something positive that the bar fixes."""
    if term.op == "exp":
        return _has_bound(where, term.args[0], known, _BELOW)
    if where.box[term].low > 0:
        return True
    constant, parts = terms.summands(term)
    own = terms.combination([pair for pair in parts if outcomes.is_fixed_by(where, pair[0], known)], constant)
    floors = [own, *[term + fact * sign for fact in where.facts for sign in (1, -1) if term in fact.args]]
    return any(
        outcomes.is_fixed_by(where, floor, known)
        and where.shows(floor, sg.POSITIVE)
        and where.shows(term - floor, sg.NONNEGATIVE)
        for floor in floors
    )

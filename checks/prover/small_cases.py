"""A goal about arrays of any size, written out at one small size so that it can be sampled."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from itertools import islice, product

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, context
from lemmata.checks.kernel.support import Rejected, cached
from lemmata.checks.kernel.terms import Term

_VALUES = (3, 2, 1, 4, 0)
_MOST_ASSIGNMENTS = 200


@cached
def written_out(where: Context, term: Term) -> tuple[Context, Term] | None:
    """Each integer has a small value, and each entry is a variable."""
    integers = sorted((x for x in where.free | term.free if x.op == "integer"), key=terms.by_key)
    plain = [fact for fact in where.facts.items() if fact[0].free <= set(integers) and is_scalar(fact[0])]
    for numbers in islice(sorted(product(_VALUES, repeat=min(len(integers), 5)), key=_variety), _MOST_ASSIGNMENTS):
        values = dict(zip(integers, map(terms.number, numbers)))
        with suppress(Rejected):
            if not context((terms.substitute(fact, values), signs) for fact, signs in plain).is_absurd:
                facts = [(_named(terms.substitute(fact, values)), signs) for fact, signs in where.facts.items()]
                small = _named(terms.substitute(term, values))
                return None if any(part.height for part in (small, *dict(facts))) else (context(facts), small)
    return None


@cached
def is_scalar(term: Term) -> bool:
    """Without arrays, sums or infima."""
    return not term.height and not any("entry" in part.op for part in terms.subterms(term))


def _variety(numbers: tuple[int, ...]) -> int:
    return sum(map(_VALUES.index, numbers))


@cached
def with_plain_subscripts(term: Term) -> Term:
    """x[cases(c, 1, 2)] becomes cases(c, x[1], x[2])."""
    if "entry" in term.op:
        for place, subscript in enumerate(term.args):
            if case := next((part for part in reversed(terms.subterms(subscript)) if part.op == "cases"), None):
                options = [terms.substitute(subscript, {case: branch}) for branch in case.args[1:]]
                yes, no = [
                    with_plain_subscripts(terms.rebuilt(term, [*term.args[:place], option, *term.args[place + 1 :]]))
                    for option in options
                ]
                return terms.cases(with_plain_subscripts(case.args[0]), case.data[0], yes, no)
        return term
    return _in_operands(with_plain_subscripts, term)


@cached
def _named(term: Term) -> Term:
    if "entry" not in term.op:
        return _in_operands(_named, term)
    plain = with_plain_subscripts(term)
    return terms.variable(f"%{term.key.hex()}", terms.is_integral(term)) if plain is term else _named(plain)


def _in_operands(change: Callable[[Term], Term], term: Term) -> Term:
    is_closed = term.op in terms.BINDERS or term.op in terms.OVER_OUTCOMES or not term.args
    return term if is_closed else terms.rebuilt(term, list(map(change, term.args)))

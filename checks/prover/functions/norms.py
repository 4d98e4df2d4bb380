"""Facts about norms that are not squared: Cauchy and Schwarz's inequality, and bounds times a norm."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, context
from lemmata.checks.kernel.mappings import Space
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.rules.quantifiers import unknown
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import HALF, ONE, Term
from lemmata.checks.prover.functions.known import Known
from lemmata.checks.prover.functions.points import PLACE
from lemmata.checks.prover.functions.properties import Property, derived

_MOST_NORMS = 5


def about_norms(where: Context, target: Term, facts: Sequence[Known]) -> Iterator[Known]:
    plain = [fact for fact in facts if not terms.is_truth(fact.term)]
    inside = {
        norm: vector for whole in (target, *[fact.term for fact in plain]) for norm, vector in _norms(where, whole)
    }
    norms = list(inside)[:_MOST_NORMS]
    for a, b in combinations(norms, 2):
        if (size := inside[a].args[1]) is inside[b].args[1]:
            for sign in (1, -1):
                yield _cauchy_schwarz(size, sign).at(inside[a], inside[b])
        yield Known((a - b) ** 2, sg.NONNEGATIVE)
    for fact in plain:
        if any(norm in norms for norm, _ in _norms(where, fact.term)):
            yield from [fact._replace(term=fact.term * norm, signs=fact.signs | sg.NULL) for norm in norms]


def _norms(where: Context, term: Term) -> Iterator[tuple[Term, Term]]:
    """Each with its vector."""
    for part in terms.subterms(simplified(where, term)):
        for total, power in zip(part.args, part.data) if part.op == "*" else ():
            if total.op == "total" and power.q == 2 and total.args[0] is ONE:
                scale, parts = terms.factors(terms.body_at(total, PLACE))
                if scale > 0 and all(own.q == 1 and own.p % 2 == 0 for _, own in parts):
                    entry = terms.product([(terms.number(scale), HALF), *[(base, own / 2) for base, own in parts]])
                    yield total**HALF, terms.binder("vector", PLACE, ONE, total.args[1], entry)


@cached
def _cauchy_schwarz(size: Term, sign: int) -> Property:
    """Its proof is left to the methods for sums."""
    space, (u, v) = Space(size), [unknown(name, [size]) for name in "uv"]
    sizes = terms.multiplied(space.total(lambda a: a * a, x) ** HALF for x in (u, v))
    term = sizes - space.total(lambda a, b: a * b, u, v) * sign
    return derived(context([(size, sg.POSITIVE)]), [u, v], [], term, lambda plan, general: None)

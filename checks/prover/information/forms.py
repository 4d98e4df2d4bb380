"""Terms as linear forms in entropies."""

from __future__ import annotations

from flint import fmpq

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.polynomials import expanded, factored
from lemmata.checks.kernel.rules.chances import entropy, entropy_bar
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import ONE, ZERO, Term
from lemmata.checks.prover.solving import grouped


def is_entropy(term: Term) -> bool:
    return entropy_bar(term) is not None


@cached
def has_entropy(term: Term) -> bool:
    """Under sums too."""
    return term.uses_law and (is_entropy(term) or any(map(has_entropy, term.args)))


def conditional_entropy(seen: Term, known: Term) -> Term:
    return entropy(seen, known) - entropy(known)


def information(first: Term, second: Term, known: Term) -> Term:
    return entropy(first, known) + entropy(second, known) - entropy(first, second, known) - entropy(known)


@cached
def flat(where: Context, term: Term) -> Term:
    """So that equal parts are more often one summand."""
    return expanded(simplified(where, term))


def entropies_in(term: Term) -> list[tuple[Term, fmpq]]:
    """The bar and the coefficient of each summand that is an entropy."""
    return [(own, weight) for part, weight in terms.summands(term)[1] if (own := entropy_bar(part))]


def entropy_part(term: Term) -> Term:
    return terms.combination(pair for pair in terms.summands(term)[1] if is_entropy(pair[0]))


@cached
def unit_of(where: Context, term: Term) -> Term:
    """A positive factor that all its entropies share, such as 1/log(2) for bits. Otherwise 1."""
    groups = grouped(flat(where, term), is_entropy)
    units = {
        terms.primitive(factored(value))[1] for key, value in groups.items() if is_entropy(key) and value is not ZERO
    }
    if len(units) != 1 or (unit := units.pop()).op == "number":
        return ONE
    return {sg.POSITIVE: unit, sg.NEGATIVE: -unit}.get(where.signs(unit), ONE)


def without_unit(where: Context, term: Term) -> Term:
    if (unit := unit_of(where, term)) is ONE:
        return flat(where, term)
    groups = grouped(flat(where, term), is_entropy)
    return flat(where, terms.added(key * factored(value / unit) for key, value in groups.items()))

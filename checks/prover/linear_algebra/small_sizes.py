"""Hypotheses about matrices whose size has become a number, in a form that can be sampled."""

from lemmata.checks.kernel import mappings, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.obligations import at_point
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import both, test
from lemmata.checks.prover.linear_algebra.quadratic_forms import PLACE
from lemmata.checks.prover.sums import everything_in


def without_matrices(truth: Term) -> Term:
    """det and inv are written out. What holds at all vectors is taken at the unit vectors, which only guides a guess."""
    if not truth.height or any(part.op in terms.OF_A_FUNCTION for part in everything_in(truth)):
        return truth
    truth = at_point({}, truth)
    return terms.substitute(truth, {part: _at_units(part) for part in terms.subterms(truth) if part.op == "forall"})


def _at_units(truth: Term) -> Term:
    sizes = mappings.sizes_of(*terms.opened(truth))
    if len(sizes) != 1 or sizes[0].op != "number":
        return truth
    units = [test(PLACE - place - 1, sg.NULL) for place in range(int(sizes[0].data[0]))]
    return both(*[terms.body_at(truth, terms.binder("vector", PLACE, ONE, sizes[0], unit)) for unit in units])

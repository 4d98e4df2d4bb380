"""Hypotheses about matrices whose size has become a number, in a form that can be sampled."""

from lemmata.checks.kernel import mappings, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import context
from lemmata.checks.kernel.normal import simplified
from lemmata.checks.kernel.terms import ONE, Term
from lemmata.checks.kernel.values import both, test
from lemmata.checks.prover.linear_algebra.quadratic_forms import PLACE
from lemmata.checks.prover.sums import everything_in


def without_matrices(truth: Term) -> Term:
    """det and inv are written out. What holds at all vectors is taken at the unit vectors, which only guides a guess."""
    operations = {part.op for part in everything_in(truth)} if truth.height else set()
    if not operations.isdisjoint(terms.OF_A_FUNCTION):
        return truth
    truth = truth if operations.isdisjoint(terms.OF_A_MATRIX) else simplified(context(), truth)
    return terms.substitute(truth, {part: _at_units(part) for part in terms.subterms(truth) if part.op == "forall"})


def _at_units(truth: Term) -> Term:
    sizes = mappings.sizes_of(*terms.opened(truth))
    if len(sizes) != 1 or sizes[0].op != "number":
        return truth
    units = [test(PLACE - place - 1, sg.NULL) for place in range(int(sizes[0].data[0]))]
    return both(*[terms.body_at(truth, terms.binder("vector", PLACE, ONE, sizes[0], unit)) for unit in units])

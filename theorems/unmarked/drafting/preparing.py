"""Before a claim is made, what the claim language lacks is put in terms of what it has."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.numerics.formulas.tree import Node
from lemmata.theorems.unmarked.drafting.conditioning import random_names, with_densities, without_given_events
from lemmata.theorems.unmarked.drafting.divergences import add_binary_kl, add_total_variation
from lemmata.theorems.unmarked.drafting.draws import Draws
from lemmata.theorems.unmarked.drafting.index_sets import add_integers, with_sets
from lemmata.theorems.unmarked.drafting.laws import add_laws, with_labels
from lemmata.theorems.unmarked.drafting.measures import with_series_cut, without_integrals
from lemmata.theorems.unmarked.drafting.norms import Norms, may_rest_on_euclid, with_plain_products
from lemmata.theorems.unmarked.drafting.sorts import Sorts
from lemmata.theorems.unmarked.drafting.spectra import add_spectra
from lemmata.theorems.unmarked.drafting.supplement import Supplement
from lemmata.theorems.unmarked.drafting.tuples import with_tuples_split
from lemmata.theorems.unmarked.forms import Property, head_name


class Preparation:
    """`formulas` are the given ones, prepared, and then the conditions that the `sentences` stand for.

    `drawn` has the names of the random variables that were brought in, and `random` those of all that are known.
    """

    def __init__(self, formulas: Sequence[Node], background: Sorts | None) -> None:
        self.formulas, self.sentences = with_labels(formulas), list[str]()
        self._supplement = supplement = Supplement()
        add_laws(self.formulas, supplement)
        add_total_variation(self.formulas, supplement)
        self._take(with_tuples_split(self.formulas))
        draws = Draws(self.formulas, supplement)
        self._take([draws.replaced(formula) for formula in without_given_events(self.formulas)])
        self._take(with_densities(self.formulas, supplement))
        self._take(with_sets(self.formulas, supplement))
        self._take(without_integrals(self.formulas, supplement))
        self._take(with_series_cut(self.formulas, supplement))
        add_integers(self.formulas, supplement)
        self._take(self.formulas)
        self.sorts = Sorts(self.formulas, background)
        if may_rest_on_euclid(self.formulas, self.sorts):
            supplement.assumptions.append("‖·‖ is the Euclidean norm")
        add_binary_kl(self.formulas, self.sorts, supplement)
        self._take(with_plain_products(self.formulas, self.sorts, supplement))
        add_spectra(self.formulas, self.sorts, supplement)
        self._take(Norms(self.formulas, self.sorts, supplement).formulas)
        self.assumptions = supplement.assumptions
        self.drawn = set(draws.drawn.values())
        said = [one.args[0] for one in formulas if isinstance(one, Property) and one.name == "random"]
        self.random = frozenset({*self.drawn, *random_names(formulas), *filter(None, map(head_name, said))})

    def _take(self, formulas: Sequence[Node]) -> None:
        """What one stage has added goes through the later ones."""
        added = {one: text for one, text in self._supplement.facts.items() if one not in formulas[1:]}
        self.formulas = [*formulas, *added]
        self.sentences += added.values()
        self._supplement.facts.clear()

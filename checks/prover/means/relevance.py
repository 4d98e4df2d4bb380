"""The hypotheses and means that may bear on a goal."""

from __future__ import annotations

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Context, Goal
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.means.parts import hypotheses, is_random_leaf, means, random_names


def relevant_means(goal: Goal) -> list[Term]:
    """Those of the term, and of the hypotheses that share a random variable or a real number with it."""
    names, reals = random_names(goal.term), {x for x in goal.term.free if x.op == "real"}
    return means(
        goal.term, *[fact for fact in hypotheses(goal.context) if random_names(fact) & names or fact.free & reals]
    )


@cached
def linked(goal: Goal) -> list[Term]:
    """The term, and the hypotheses that a chain of shared unknowns leads to. A lone number may need any."""

    def unknowns(whole: Term) -> set[Term]:
        return {
            part
            for part in terms.subterms(whole)
            if part.op in ("real", "entry", "integer entry") or part.height or is_random_leaf(part)
            if part.op not in ("+", "*", "cases")
        }

    facts = [
        fact for fact in goal.context.facts if fact.op != "all" and (fact.op == "cases" or not terms.is_truth(fact))
    ]
    reached, found = unknowns(goal.term), {goal.term: None}
    while more := [fact for fact in facts if fact not in found and (not reached or unknowns(fact) & reached)]:
        found |= dict.fromkeys(more)
        reached = reached.union(*map(unknowns, more))
    guards = [fact for fact in local_facts(goal.context) if fact in facts]
    return list({**found, **dict.fromkeys(guards)})


def local_facts(where: Context) -> list[Term]:
    """The hypotheses that do not hold at every outcome."""
    return [fact for fact, signs in where.facts.items() if where.elsewhere.facts.get(fact) != signs]

"""A goal about entries and sums as one about real variables."""

from __future__ import annotations

from collections.abc import Sequence

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.support import cached
from lemmata.checks.kernel.terms import Term
from lemmata.checks.prover.relevance import needed_by
from lemmata.checks.prover.small_cases import is_scalar

_LETTERS = {"total": "S", "infimum": "G", "argmax": "k"}


@cached
def with_names(goal: Goal) -> tuple[Goal, dict[Term, Term]]:
    """The general goal, and the value of each new variable. Hypotheses about whole ranges are dropped."""
    where = goal.context
    facts = {
        fact: signs
        for fact, signs in where.facts.items()
        if not any(part.op in ("all", "bounded", "forall", "differentiable") for part in terms.subterms(fact))
    }
    names: dict[Term, Term] = {}
    taken = {*where.free, *goal.term.free}

    def visit(part: Term) -> None:
        if part not in names and not is_scalar(part):
            if "entry" in part.op or part.op in (*terms.BINDERS, *terms.OPAQUE):
                names[part] = terms.fresh(taken, terms.is_integral(part), _name(part))
                taken.add(names[part])
            else:
                for arg in part.args:
                    visit(arg)

    for term in (goal.term, *facts):
        visit(term)
    known = [(terms.substitute(fact, names), signs) for fact, signs in facts.items()]
    known += [(name, where.signs(part)) for part, name in names.items()]
    known += [(name - 1, sg.NONPOSITIVE) for part, name in names.items() if part.op in ("all", "bounded")]
    general = Goal(context(known), terms.substitute(goal.term, names), goal.signs)
    general = general._replace(context=needed_by(general))
    return general, {name: part for part, name in names.items() if name in general.term.free | general.context.free}


def with_unknowns(goal: Goal, parts: Sequence[Term]) -> tuple[Goal, dict[Term, Term]]:
    """The same for some given parts alone, and with all hypotheses."""
    names: dict[Term, Term] = {}
    for part in parts:
        names[part] = terms.fresh([*goal.term.free, *goal.context.free, *names.values()], False, "y")
    known = [(terms.substitute(fact, names), signs) for fact, signs in goal.context.facts.items()]
    known += [(name, goal.context.signs(part)) for part, name in names.items()]
    general = Goal(context(known), terms.substitute(goal.term, names), goal.signs)
    return general, {name: part for part, name in names.items()}


def _name(part: Term) -> str:
    if part.op == "call":
        return f"{part.data[0]}_"
    if "entry" not in part.op:
        return _LETTERS.get(part.op, "b")
    labels = [str(i.data[0]) if i.op in ("integer", "number") else "m" for i in part.args]
    return f"{part.data[0]}_{''.join(labels)}"

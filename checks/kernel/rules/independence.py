"""Rules about independence.

The operands of `independent` are a bar C, and bars that are mutually independent given C. If there is just one of
these, it is a run of rows, which are mutually independent given C. `iid` says that they also have one law given C.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import combinations

from lemmata.checks.kernel import outcomes, terms
from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel.context import Context, Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.outcomes import are_disjoint, includes, integrable, is_fixed_by, joined, mean
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import Rejected, require
from lemmata.checks.kernel.terms import Term


def forget(target: Goal, body: Term, more: Term, less: Term, hypothesis: Term, near: Term, far: Term) -> Premises:
    """E(t | more) = E(t | less), if t reads only `less` and `near`, and `more` adds only what is `far`.

    The hypothesis makes `near` and `far` independent, and they stay so given parts of either.
    """
    where = target.context
    require(all(own.op == "bar" for own in (more, less, near, far)), "that is no bar")
    require(separates(where, hypothesis, near, far), "the hypothesis does not make those independent")
    common = hypothesis.args[0]
    nested = [(less, common), (more, less), (joined(less, far), more), (joined(common, near, far), less)]
    require(all(includes(where, outer, inner) for outer, inner in nested), "the bars are not nested")
    require(is_fixed_by(where, body, joined(less, near)), "the term reads something else")
    return _alike(target, (body, less), (body, more), [near, far])


def separates(where: Context, hypothesis: Term, near: Term, far: Term) -> bool:
    if hypothesis.op not in ("independent", "iid") or where.facts.get(hypothesis) != sg.POSITIVE:
        return False
    groups = hypothesis.args[1:]
    if len(groups) == 1:
        is_run = len(groups[0].args) == 1 and bool(groups[0].args[0].args)
        return is_run and includes(where, groups[0], joined(near, far)) and are_disjoint(where, near, far)
    chosen = [includes(where, near, group) for group in groups]
    sides = [joined(*[group for group, own in zip(groups, chosen) if own == side]) for side in (True, False)]
    return includes(where, sides[0], near) and includes(where, sides[1], far)


def relabel(target: Goal, body: Term, hypothesis: Term, moves: Mapping[Term, Term]) -> Premises:
    """Under `iid`, a mean given its bar stays the same when some of its members are put for others, one for one.

    `moves` is between what is observed: single rows of the array, or variables.
    """
    where = target.context
    require(hypothesis.op == "iid" and where.facts.get(hypothesis) == sg.POSITIVE, "that is no hypothesis of iid")
    known, *groups = hypothesis.args
    for members in (list(moves), list(moves.values())):
        bars = [outcomes.bar([member]) for member in members]
        require(all(is_member(where, own, groups) for own in bars), "that is not one of the iid variables")
        require(all(are_disjoint(where, a, b) for a, b in combinations(bars, 2)), "two members may be one")
    require(all(old.data[1:] == new.data[1:] for old, new in moves.items()), "the members are of two kinds")
    moved = relabelled(where, body, known, moves)
    return _alike(target, (body, known), (moved, known), [*moves, *moves.values()])


def is_member(where: Context, single: Term, groups: list[Term]) -> bool:
    if len(groups) > 1:
        return single in groups and len(single.args) == 1 and not single.args[0].args
    is_row = len(single.args) == 1 and len(set(single.args[0].args)) == 1
    return is_row and len(groups[0].args) == 1 and includes(where, groups[0], single)


def relabelled(where: Context, term: Term, known: Term, moves: Mapping[Term, Term]) -> Term:
    """Raises Rejected unless the term is a function of the bar and of the members that are moved."""
    taken = frozenset().union(*[member.free for pair in moves.items() for member in pair], known.free)

    def visit(here: Context, part: Term) -> Term:
        if is_fixed_by(here, part, known):
            return part
        if part.op in terms.BINDERS:
            inner, index, body = here.inside(part, taken)
            return terms.binder(
                part.op, index, visit(here, part.args[0]), visit(here, part.args[1]), visit(inner, body)
            )
        if part.op not in terms.LEAVES or not part.data[0].startswith(terms.RANDOM):
            return terms.rebuilt(part, [visit(here, arg) for arg in part.args])
        if (new := moves.get(outcomes.observed(part))) is None:
            raise Rejected("the term reads something else")
        if not part.args:
            return terms.variable(new.data[0], terms.is_integral(part))
        return terms.rebuilt(part, [new.args[0], *[visit(here, arg) for arg in part.args[1:]]])

    return visit(where, term)


def _alike(target: Goal, first: tuple[Term, Term], second: tuple[Term, Term], used: list[Term]) -> Premises:
    """With two means, each a body and its bar, known to be equal and to be finite together."""
    where = target.context
    side = [own for term in (mean(*first), mean(*second), *used) for own in defined(where, term)]
    for operation in (mean, integrable):
        where = where.assume(operation(*first) - operation(*second), sg.NULL)
    return Premises([goal(where, target.term, target.signs)], side)


RULES = (forget, relabel)

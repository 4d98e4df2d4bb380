"""Rules about what holds at all real numbers, or at all vectors, and about equal vectors."""

from collections.abc import Sequence

from lemmata.checks.kernel import signs as sg
from lemmata.checks.kernel import terms
from lemmata.checks.kernel.assignments import symbols_in
from lemmata.checks.kernel.context import Goal, goal
from lemmata.checks.kernel.definedness import defined
from lemmata.checks.kernel.normal import same
from lemmata.checks.kernel.rules.shape import Premises
from lemmata.checks.kernel.support import require
from lemmata.checks.kernel.terms import ONE, Term


def arbitrary(target: Goal, name: str, sizes: Sequence[Term]) -> Premises:
    """What holds at a new variable, or at a new array of some sizes, holds at all reals."""
    where, term, signs = target
    require(term.op == "forall" and signs & sg.POSITIVE, "the goal is not about all reals")
    point, side = _new(target, name, sizes)
    if term.is_random:  # Each real could have a null set of its own.
        where = where.without(fact for fact in where.facts if fact.uses_law)
    return Premises([goal(where, terms.body_at(term, point), sg.POSITIVE)], side)


def witness(target: Goal, hypothesis: Term, name: str, sizes: Sequence[Term]) -> Premises:
    """What does not hold at all reals fails at one."""
    where = target.context
    require(hypothesis.op == "forall" and where.facts.get(hypothesis) == sg.NULL, "no hypothesis says that this fails")
    require(not (target.uses_law and hypothesis.is_random), "the place of the failure may be random")
    point, side = _new(target, name, sizes)
    known = where.without([hypothesis]).assume(terms.body_at(hypothesis, point), sg.NONPOSITIVE)
    return Premises([target._replace(context=known)], side)


def _new(target: Goal, name: str, sizes: Sequence[Term]) -> tuple[Term, list[Goal]]:
    """A term that may be any real number, whatever the goal's variables are, and the goals which that needs."""
    where = target.context
    used = {symbol[0] for term in (target.term, *where.facts, *sizes) for symbol in symbols_in(term)}
    require(name[:1].isalpha() and name not in used, "the name is not new")
    require(not any(size.is_random or size.uses_law for size in sizes), "a size must not be random")
    return unknown(name, sizes), [goal(where, size, sg.POSITIVE) for size in sizes]


def unknown(name: str, sizes: Sequence[Term]) -> Term:
    """A variable, or the code of an array."""
    indices = [terms.variable(f"#axis {axis}", integer=True) for axis in range(len(sizes))]
    found = terms.entry(name, indices) if sizes else terms.variable(name)
    for index, size in zip(reversed(indices), reversed(sizes)):
        found = terms.binder("vector", index, ONE, size, found)
    return found


def instantiate(target: Goal, hypothesis: Term, at: Sequence[Term]) -> Premises:
    """A hypothesis about all reals holds at given ones, which go to its quantifiers from the outside in."""
    where = target.context
    require(where.facts.get(hypothesis) == sg.POSITIVE, "that is not a hypothesis")
    fact = instance_of(hypothesis, at)
    while fact.op == "cases":
        test, yes, no = fact.args
        if not (where.shows(test, fact.data[0]) or where.shows(test, sg.other(fact.data[0]))):
            break
        fact = yes if where.shows(test, fact.data[0]) else no
    side = [need for value in at for need in defined(where, value)]
    return Premises([target._replace(context=where.assume(fact, sg.POSITIVE))], side)


def instance_of(truth: Term, at: Sequence[Term]) -> Term:
    """Positive wherever `truth` is, if the values are defined. They go in at once: a binder may refuse a mean."""
    taken = truth.free.union(*[value.free for value in at])
    names: list[Term] = []
    for _ in at:
        names.append(terms.fresh([*taken, *names], integer=False))

    def opened(part: Term, depth: int) -> Term:
        if part.op == "forall" and depth < len(names):
            return opened(terms.body_at(part, names[depth]), depth + 1)
        if part.op == "cases":
            return terms.cases(part.args[0], part.data[0], *[opened(branch, depth) for branch in part.args[1:]])
        return part

    return terms.substitute(opened(truth, 0), dict(zip(names, at)))


def entrywise(target: Goal, left: Term, right: Term) -> Premises:
    """Vectors of one size with equal entries are equal."""
    where = target.context
    require(left.op == right.op == "vector" and left.args[1] is right.args[1], "those are not vectors of one size")
    require(target.signs & sg.NULL and same(where, target.term, left - right), "the goal is not that they are equal")
    inner, index, entry = where.inside(left, right.free)
    side = [*defined(where, left), *defined(where, right)]
    return Premises([goal(inner, entry - terms.body_at(right, index), sg.NULL)], side)


RULES = (arbitrary, witness, instantiate, entrywise)

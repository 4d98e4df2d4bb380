"""The kernel rearranges what it reads. This finds the claim's own spelling of its means, events and sums again."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.context import Goal, context
from lemmata.checks.kernel.learning import problem
from lemmata.checks.kernel.learning.obligations import ProblemObligations
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.values import Value
from lemmata.checks.output.notation import formula, goal_text, is_finiteness
from lemmata.checks.output.points import Shown, Words, formulas_in
from lemmata.numerics.core.builtins import CONSTANTS, PROBLEM_NAMES
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.tree import Call, Grouped, Name, Node, Relation, substitute, walk

_CELL = {own.data[0]: Name(name) for own, name in ((problem.X, "x"), (problem.Y, "y"), (problem.DRAW, "i"))}


def beyond_the_claim(goal: Goal, read: Obligations) -> str:
    """A goal about means in the claim's words, with only those hypotheses that a case or a step added."""
    stated = {fact for own in read.all_goals() for fact in own.context.facts.items()}
    added = [fact for fact in goal.context.facts.items() if fact not in stated and not is_finiteness(fact[0])]
    return goal_text(goal._replace(context=context(added)), Spellings(read))


class Spellings:
    """Each part of the claim is read on its own, so a spelling has exactly the value of what it replaces."""

    def __init__(self, read: Obligations) -> None:
        statement = read.statement
        # Reading may add to what is known of a learning problem.
        self._read = read.beside(statement) if isinstance(read, ProblemObligations) else read
        self._stand_ins = read.stand_ins if isinstance(read, ProblemObligations) else {}
        self.names = {*statement.scope.variables, *statement.scope.definitions, *CONSTANTS}
        if statement.scope.has_problem:
            self.names |= {*PROBLEM_NAMES, "L", "sample"}
            self.names |= {own.data[0].removeprefix(terms.RANDOM) for own in self._stand_ins}
        self._written: dict[Node, Node] = {}
        wholes = [statement.formula, *[hypothesis.source for hypothesis in statement.hypotheses]]
        for node in dict.fromkeys(node for whole in wholes if whole for node in walk(whole)):
            if isinstance(node, Call | Grouped | Name | Relation):
                with suppress(Rejected, InputError):
                    self._note(node)

    def _note(self, node: Node) -> None:
        expr = self._read.statement.read(node)
        value = self._read.value(expr)
        if not isinstance(value, Value) or value.infinite is not terms.ZERO or value.finite.op in terms.LEAVES:
            return
        if value.finite.height or value.finite.is_random:
            spelt = formula(value.finite)
            if not expr.sort.is_condition or not isinstance(spelt, Call) or spelt.name != "indicator":
                self._written.setdefault(spelt, node)
            else:
                self._written.setdefault(spelt.args[0], node)

    def __call__(self, node: Node) -> Node:
        return self._written.get(node) or node.rebuilt(self)

    def introduction(self, sentences: Sequence[Words]) -> list[Words]:
        """For a claim about learning problems, what the random variables in the sentences are."""
        used = {name for words in sentences for node in formulas_in(words) for name in node.free}
        if not self._read.statement.scope.has_problem or not used:
            return []
        lines: list[Words] = [
            ["E averages over the sample and over an independent, uniform hypothesis ", Name("drawn"), "."]
        ]
        if "L" in used:
            lines.append(
                ["The learner has the density ", Name("L"), " = ", parse_formula("size*posterior[drawn]"), "."]
            )
        for new, meaning in self._stand_ins.items():
            name, value = (
                substitute(formula(new), _CELL),
                Shown(substitute(self(formula(meaning)), _CELL), "a long term"),
            )
            if name.free.isdisjoint(used - {"i"}):
                continue
            if new.args:
                lines.append(
                    [
                        name,
                        " is ",
                        value,
                        " at the input ",
                        Name("x"),
                        " and label ",
                        Name("y"),
                        " of draw ",
                        Name("i"),
                        ".",
                    ]
                )
            else:
                lines.append([name, " is the greatest value of ", value, " over the hypotheses."])
        return lines

"""The kernel rearranges what it reads. This finds the claim's own spelling of its means, events and sums again."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from lemmata.checks.kernel import terms
from lemmata.checks.kernel.learning.obligations import ProblemObligations
from lemmata.checks.kernel.obligations import Obligations
from lemmata.checks.kernel.support import Rejected
from lemmata.checks.kernel.values import Value
from lemmata.checks.output.notation import formula
from lemmata.checks.output.points import Words
from lemmata.numerics.core.builtins import CONSTANTS
from lemmata.numerics.errors import InputError
from lemmata.numerics.formulas.tree import Call, Grouped, Name, Node, Relation, walk


class Spellings:
    """Each part of the claim is read on its own, so a spelling has exactly the value of what it replaces."""

    def __init__(self, read: Obligations) -> None:
        statement = read.statement
        # Reading may add to what is known of a learning problem.
        self._read = read.beside(statement) if isinstance(read, ProblemObligations) else read
        self.names = {*statement.scope.variables, *statement.scope.definitions, *CONSTANTS}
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
        return []

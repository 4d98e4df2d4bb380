"""What a draft takes for granted beyond the paper's words. Each thing has a sentence, which the verdict lists."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from lemmata.numerics.formulas.tree import Binder, Node
from lemmata.theorems.unmarked.forms import Over, names


@dataclass
class Supplement:
    """`facts` has the sentence for each condition. The `assumptions` are of how the formulas were read."""

    facts: dict[Node, str] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)

    def add(self, condition: Node, sentence: str, binders: Sequence[Binder] = ()) -> None:
        """For each value of those binders that it mentions. Nothing can be said under a limit."""
        for binder in reversed(binders):
            if binder.variable not in names(condition):
                continue
            if not isinstance(binder, Over):
                return
            condition = Over((binder.args[0], condition), binder.variable, "surely" if binder.kind == "E" else "all")
        self.facts.setdefault(condition, sentence)

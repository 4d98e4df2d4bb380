"""How many axes a formula has, where that is known without evaluating it."""

from collections.abc import Mapping

from lemmata.numerics.formulas import builtins
from lemmata.numerics.formulas.declarations import Definition, Recurrence, Variable
from lemmata.numerics.formulas.scope import Library
from lemmata.numerics.formulas.tree import Array, Call, Index, Loop, Name, Node, Number, Solve

Rank = int | None
Bound = Mapping[str, Rank]
_OF_PROBLEM = {"joint": 2, "hypotheses": 3, "counts": 2, "posterior": 1}
_NUMBERS = ("len", "is_distribution", "_augustin", "train_mean", "train_product")


class Ranks:
    """`bound` gives the ranks of indices and parameters. An unknown name counts as a number."""

    def __init__(
        self,
        variables: Mapping[str, Variable],
        definitions: Mapping[str, Definition | Recurrence],
        library: Library,
        has_problem: bool,
    ) -> None:
        self.variables, self.definitions, self.library, self.has_problem = variables, definitions, library, has_problem
        self._known: dict[tuple[str, bool, tuple[Rank, ...]], Rank] = {}

    def of(self, node: Node, bound: Bound, own: bool = True) -> Rank:
        """`own` is false inside the library, which never sees the user's names."""
        match node:
            case Number() | Solve():
                return 0
            case Name(name):
                return bound[name] if name in bound else self._named(name, (), own)
            case Index(args):
                rank = self.of(args[0], bound, own)
                return None if rank is None else max(0, rank - len(args) + 1)
            case Loop(args, variable):
                return _plus(self.of(args[2], {**bound, variable: 0}, own), int(not node.continued))
            case Call((Loop() as loop,), name) if name in builtins.REDUCTIONS:
                return _plus(self.of(loop, bound, own), -1)
            case Call(args, name):
                return self._named(name, tuple([self.of(arg, bound, own) for arg in args]), own)
        widest = _widest([self.of(child, bound, own) for child in node.children])
        return _plus(widest, 1) if isinstance(node, Array) else widest

    def _named(self, name: str, arguments: tuple[Rank, ...], own: bool) -> Rank:
        if own and name in self.variables:
            return len(self.variables[name].shape)
        own = own and name in self.definitions
        definition = self.definitions[name] if own else self.library.get(name)
        if definition is None:
            return self._built_in(name, arguments)
        key = (name, own, arguments)
        if key not in self._known:
            if isinstance(definition, Recurrence):
                self._known[key] = definition.rank
                entries = [self.of(clause.body, dict.fromkeys(clause.indices, 0)) for clause in definition.clauses]
                self._known[key] = _plus(_widest(entries), definition.rank)
            else:
                self._known[key] = None  # Ends a circular definition, which Scope reports.
                self._known[key] = self.of(definition.body, dict(zip(definition.parameters or (), arguments)), own)
        return self._known[key]

    def _built_in(self, name: str, arguments: tuple[Rank, ...]) -> Rank:
        if not arguments:
            return _OF_PROBLEM.get(name, 0) if self.has_problem else 0
        if name in _NUMBERS or (name in builtins.REDUCTIONS and len(arguments) == 1):
            return 0
        return _plus(_widest(list(arguments)), int(name in ("by_sample", "by_hypothesis")))


def _plus(rank: Rank, more: int) -> Rank:
    return None if rank is None else rank + more


def _widest(ranks: list[Rank]) -> Rank:
    return None if None in ranks else max(rank or 0 for rank in ranks)

"""Whether a formula can run on arrays, and how many axes of each argument are its own rather than the batch's.

The language does not say which parameters are vectors, so that is read from their use: whatever is subscripted,
measured or reduced is an array, unless the formula also uses it as a number.
"""

from collections.abc import Mapping, Sequence

from lemmata.numerics.errors import InputError, located
from lemmata.numerics.formulas import builtins, tree
from lemmata.numerics.formulas.declarations import Definition
from lemmata.numerics.formulas.scope import Library

# These have batched implementations of their own; each entry is the number of arguments that come before the laws.
DIVERGENCES = {"entropy": 0, "kl": 0, "renyi": 1, "chi2": 0, "js": 0, "tv": 0, "hellinger2": 0}
_OF_ARRAYS = ("len", "is_distribution")
_TRANSLATED = frozenset(builtins.FUNCTIONS) - {"_augustin"}

# The parameters whose axes a value may have, each with the number of subscripts applied to it.
Uses = frozenset[tuple[str, int]]
_NONE: Uses = frozenset()
# Marks an array that the formula builds, or a part of one: it may have axes whatever the parameters are.
_BUILT = ("", 0)


def ranks_of(node: tree.Node, parameters: Sequence[str], library: Library) -> list[int]:
    """0 for a number, 1 for a vector, 2 for a matrix. Raises InputError at a construct that has no translation."""
    reader = _Reader(library)
    reader.numbers |= reader.uses(node, {name: frozenset({(name, 0)}) for name in parameters})
    ranks = dict.fromkeys(("", *parameters), 0)

    def make_arrays(uses: Uses) -> None:
        for name, depth in uses:
            ranks[name] = max(ranks[name], depth + 1)

    for uses in reader.reduced:
        # In p*p[i], the entry is a number.
        reader.numbers |= {(name, depth) for name, depth in uses if (name, depth - 1) in uses}
    make_arrays(frozenset({_BUILT}).union(*(uses for uses in reader.reduced if len(uses) == 1)))
    for uses in reader.reduced:
        make_arrays(uses - reader.numbers)
    for uses in reader.reduced:
        if not any(ranks[name] > depth for name, depth in uses):
            make_arrays(uses)
    return [ranks[name] for name in parameters]


class _Reader:
    def __init__(self, library: Library) -> None:
        self.library = library
        # What has to be an array, and what stands where a number would do.
        self.reduced: list[Uses] = []
        self.numbers: set[tuple[str, int]] = set()

    def uses(self, node: tree.Node, names: Mapping[str, Uses]) -> Uses:
        match node:
            case tree.Name(name):
                return names[name] if name in names else self._call(name, [])
            case tree.Loop():
                self.numbers |= (body := self._term(node, names))
                return body | {_BUILT}
            case tree.Solve((low, high, body), variable):
                self._as_numbers([low, high], names)
                self._as_numbers([body], {**names, variable: _NONE})
                return _NONE
            case tree.Array(items):
                self._as_numbers(items, names)
                return frozenset({_BUILT})
            case tree.Index((base, *subscripts)):
                self._as_numbers(subscripts, names)
                uses = self.uses(base, names)
                for _ in subscripts:
                    self.reduced.append(uses)
                    arrays = uses - (self.numbers - {_BUILT}) or uses
                    uses = frozenset((name, depth + 1) if name else _BUILT for name, depth in arrays)
                return uses
            case tree.Call((tree.Loop() as loop,), name) if name in builtins.REDUCTIONS:
                return self._term(loop, names)
            case tree.Call(args, name):
                return self._call(name, [self.uses(arg, names) for arg in args])
        return _NONE.union(*(self.uses(child, names) for child in node.children))

    def _as_numbers(self, nodes: Sequence[tree.Node], names: Mapping[str, Uses]) -> None:
        for node in nodes:
            self.numbers |= self.uses(node, names)

    def _term(self, loop: tree.Loop, names: Mapping[str, Uses]) -> Uses:
        low, high, body, *conditions = loop.args
        inner = {**names, loop.variable: _NONE}
        self._as_numbers([low, high], names)
        self._as_numbers(conditions, inner)
        return self._term(body, inner) if loop.continued and isinstance(body, tree.Loop) else self.uses(body, inner)

    def _call(self, name: str, args: list[Uses]) -> Uses:
        if name in DIVERGENCES or name in _OF_ARRAYS or (name in builtins.REDUCTIONS and len(args) == 1):
            first = DIVERGENCES.get(name, 0)
            self.numbers.update(*args[:first])
            self.reduced += args[first:]
            return _NONE
        if name == "_law" and len(args[0]) == 1:
            self.reduced += args
        if name in self.library:
            return self._defined(self.library[name], args)
        if name not in _TRANSLATED and name not in builtins.CONSTANTS:
            raise InputError(f"{name.lstrip('_')} cannot be computed on arrays")
        return _NONE.union(*args)

    def _defined(self, definition: Definition, args: list[Uses]) -> Uses:
        names = dict(zip(definition.parameters or (), args))
        with located(definition.name):
            self._as_numbers(definition.requirements, names)
            return self.uses(definition.body, names)

"""A formula as a Python function of numpy arrays or torch tensors."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lemmata.numerics.batched.interpreter import Interpreter, Natives
from lemmata.numerics.batched.namespaces import Array, as_doubles, cast, common_shape, namespace
from lemmata.numerics.batched.signature import ranks_of
from lemmata.numerics.batched.terms import Term
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.formulas import tree
from lemmata.numerics.formulas.parse import parse_formula
from lemmata.numerics.formulas.scope import Library, Scope


class ArrayFunction:
    """`ranks` gives, for each parameter in order, how many of its argument's last axes are not batch axes."""

    def __init__(
        self, formula: str, parameters: Sequence[str], library: Library, natives: Natives | None = None
    ) -> None:
        self.formula, self._library, self._natives = formula, library, natives or {}
        with deep_recursion():
            self._node = parse_formula(formula)
            if not parameters and isinstance(self._node, tree.Name) and self._node.name in library:
                parameters = library[self._node.name].parameters or ()
                self._node = tree.Call(tuple(map(tree.Name, parameters)), self._node.name) if parameters else self._node
            names = _names(parameters)
            scope = Scope(names, (), library, has_problem=False)
            scope.validate(self._node)
            self._extended = scope.calls(self._node, "is_distribution")
            inferred, marked = ranks_of(self._node, names, library), [text.count("[]") for text in parameters]
        self.ranks = dict(zip(names, marked if any(marked) else inferred))

    def __call__(self, *args: Any, **named: Any) -> Array:
        names = list(self.ranks)
        if sorted([*names[: len(args)], *named]) != sorted(names) or len(args) > len(names):
            raise InputError(f"{shorten(self.formula)} takes one argument for each of ({', '.join(names)})")
        # The last value stands in for the arguments of a formula that has none.
        arrays, dtype = as_doubles(*args, *(named[name] for name in names[len(args) :]), 0)
        values = {name: Term(x, min(self.ranks[name], x.ndim)) for name, x in zip(names, arrays)}
        batch = common_shape(*(value.batch for value in values.values()))
        with deep_recursion(), np.errstate(all="ignore"), located(shorten(self.formula)):
            result = Interpreter(self._library, self._natives, arrays[0], batch, self._extended)(self._node, values)
            # The product is a new array: never a read-only broadcast, nor the caller's own.
            return cast(1.0 * namespace(arrays[0]).broadcast_to(result.data, (*batch, *result.shape)), dtype)

    def __repr__(self) -> str:
        parameters = ", ".join(name + "[]" * rank for name, rank in self.ranks.items())
        return f"<array function of ({parameters}): {self.formula}>"


def _names(parameters: Sequence[str]) -> list[str]:
    names = []
    for text in parameters:
        with located(f"the parameter {shorten(repr(text))}"):
            node = parse_formula(text.replace("[]", "")) if isinstance(text, str) else None
            if not isinstance(node, tree.Name):
                raise InputError("it must be a name, such as 'x', or 'p[]' for a vector")
            if node.name in names:
                raise InputError("it is given twice")
        names.append(node.name)
    return names

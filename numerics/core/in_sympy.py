"""A statement as SymPy expressions."""

from collections.abc import Iterator
from typing import Any

import sympy

from lemmata.numerics.core.statement import Statement
from lemmata.numerics.core.writing import Writer
from lemmata.numerics.effort import deep_recursion
from lemmata.numerics.formulas.declarations import SHARED_SIZE, Interval, Variable
from lemmata.numerics.formulas.parse import INFINITE_ENDS
from lemmata.numerics.formulas.to_sympy import to_sympy
from lemmata.numerics.formulas.tree import Call, Name, Node, Relation, number


@deep_recursion()
def conclusion(statement: Statement, expand: bool) -> Any:
    assert statement.formula
    write, relation = Writer(statement.scope, expand), statement.read(statement.formula)
    at = []
    for _ in relation.shape if expand else ():  # A relation between arrays is about the entry at any index.
        index, write = write.with_new_index("i")
        at.append(Name(index))
    return _converted(statement, write(relation, tuple(at)))


@deep_recursion()
def hypotheses(statement: Statement) -> list[Any]:
    write, by_name = Writer(statement.scope), {variable.name: variable for variable in statement.declared}
    declared = [by_name[name].mapped(write) for name in statement.scope.variables if name != SHARED_SIZE]
    conditions = [condition for variable in declared for condition in _conditions_of(variable)]
    return [_converted(statement, node) for node in (*conditions, *[write(statement.read(x)) for x in statement.given])]


def _converted(statement: Statement, node: Node) -> Any:
    return to_sympy(node, {name: sympy.Symbol(name) for name in statement.scope.variables})


def _conditions_of(variable: Variable[Node]) -> Iterator[Node]:
    x, domain = Name(variable.name), variable.domain
    if variable.is_random:
        yield Call((x,), "random")
    if isinstance(domain, Interval):
        for end, operator, closed in ((domain.low, ">", domain.low_closed), (domain.high, "<", domain.high_closed)):
            if end not in INFINITE_ENDS:
                yield Relation((x, end), (f"{operator}=" if closed else operator,))
        if domain.integer:
            yield Relation((Call((x,), "floor"), x), ("==",))
    else:
        yield Relation((x, number(0)), (">" if domain.positive else ">=",))
        yield Relation((Call((x,), "sum" if domain.axes == len(variable.shape) else "row_sums"), number(1)), ("==",))

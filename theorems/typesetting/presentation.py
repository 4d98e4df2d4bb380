"""A claim in the notation of a paper: sums have indices, simplices a size, and the papers' functions a short name."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

from lemmata.numerics.core import builtins
from lemmata.numerics.core.scope import built_in
from lemmata.numerics.core.standard import standard_library
from lemmata.numerics.core.statement import Statement
from lemmata.numerics.formulas.declarations import (
    SHARED_SIZE,
    Clause,
    Declaration,
    Definition,
    Interval,
    Variable,
)
from lemmata.numerics.formulas.parse import parse_declarations, parse_definition
from lemmata.numerics.formulas.tree import (
    Binder,
    Call,
    Index,
    Loop,
    Name,
    Node,
    Operation,
    Relation,
    number,
    substitute,
    walk,
)
from lemmata.numerics.primitives.functions import FUNCTIONS, PRIMITIVES
from lemmata.theorems.library import library
from lemmata.theorems.manuscripts.setting import Setting
from lemmata.theorems.sections import unprefixed

_ELEMENTARY = frozenset(name for name, record in PRIMITIVES.items() if len(record.parameters) == 1)
_LONGEST_WRITTEN_OUT = 45


@dataclass(frozen=True)
class Presentation:
    """`borrowed` are the papers' functions that it uses, and `aliases` say what their short names stand for.

    `almost_sure` are those of the hypotheses and the conclusion that are random.
    """

    holds: Node | None
    variables: list[Variable]
    givens: list[Node]
    lets: list[Definition | Clause]
    borrowed: list[Definition]
    aliases: list[Definition]
    setting: Setting
    almost_sure: frozenset[Node] = frozenset()


def presented(statement: Statement) -> Presentation:
    declarations = [own for text in statement.wording.for_ for own in parse_declarations(text)]
    lets = [parse_definition(text) for text in statement.wording.let]
    shown = presentation(statement.formula, declarations, list(statement.given), lets, statement.scope.has_problem)
    if not statement.scope.has_random_variables:
        return shown
    pairs = zip((*shown.givens, shown.holds), (*statement.given, statement.formula))
    random = [node for node, written in pairs if node and written and statement.read(written).is_random]
    return replace(shown, almost_sure=frozenset(random))


def presentation(
    holds: Node | None,
    declarations: Sequence[Declaration],
    givens: list[Node],
    lets: list[Definition | Clause],
    has_problem: bool,
) -> Presentation:
    declared = {item.name for item in (*declarations, *lets)}
    holds, givens = holds and _written_out(holds, declared), [_written_out(given, declared) for given in givens]
    lets = [replace(let, body=_written_out(let.body, declared)) for let in lets]
    bodies = [
        *filter(None, [holds]),
        *givens,
        *[node for own in declarations for node in own.formulas],
        *[let.body for let in lets],
    ]
    bodies += [node for let in lets if isinstance(let, Definition) for node in let.requirements]
    needed = _papers_functions([name for body in bodies for name in body.free - declared])
    taken = declared | {name for body in bodies for name in _names(body)} | set(builtins.PROBLEM_CONSTANTS)
    taken |= {name for let in lets for name in (let.indices if isinstance(let, Clause) else let.parameters or ())}
    size = _fresh("KNMd", taken)
    taken |= {size, *standard_library(), *built_in()}
    taken |= {name for key in needed for name in (*_names(library()[key].body), *(library()[key].parameters or ()))} - {
        size
    }
    short = {}
    for name in needed:
        short[name] = _fresh([unprefixed(name), name.replace(".", "_").lstrip("_")], taken)
        taken.add(short[name])
    variables = [_resized(variable, size, short) for variable in declarations if isinstance(variable, Variable)]
    borrowed = [replace(_renamed_let(library()[name], short), name=short[name]) for name in needed]
    lets = [
        _renamed_let(let, short) if isinstance(let, Definition) else replace(let, body=_renamed(let.body, short))
        for let in lets
    ]
    functions_and_laws = [declared for declared in declarations if not isinstance(declared, Variable)]
    setting = Setting(over_problems=has_problem).with_ranges([*variables, *functions_and_laws])
    for let in (*lets, *borrowed):
        setting = setting.with_let(let)
    index = _fresh("ijk", declared | {name for body in bodies for name in _names(body)})

    def shown(node: Node) -> Node:
        return _with_indices(_renamed(node, short), setting, index, frozenset())

    aliases = [
        Definition(short[name], parameters, Call(tuple(map(Name, parameters)), name))
        for name in needed
        if (parameters := library()[name].parameters) and not name.startswith("_")
    ]
    lets = [
        replace(let, body=shown(let.body)) if isinstance(let, Definition) and not let.parameters else let
        for let in lets
    ]
    return Presentation(
        holds and shown(holds), variables, [shown(given) for given in givens], lets, borrowed, aliases, setting
    )


def _names(node: Node) -> set[str]:
    return {*node.free, *[part.variable for part in walk(node) if isinstance(part, Binder)]}


def _fresh(wishes: Iterable[str], taken: set[str]) -> str:
    wishes = list(wishes)
    return next(name for name in chain(wishes, (f"{wishes[0]}_{k}" for k in count(1))) if name not in taken)


def _written_out(node: Node, declared: set[str]) -> Node:
    """A paper's bound stands as its formula, where that is short. A function named by a letter keeps its name."""
    node = node.rebuilt(lambda child: _written_out(child, declared))
    if not isinstance(node, Call) or "." not in node.name or node.name in declared:
        return node
    definition = library().get(node.name)
    if definition is None or len(definition.parameters or ()) != len(node.args):
        return node
    if len(node.name.partition(".")[2]) == 1 or not definition.mentioned <= _ELEMENTARY - declared:
        return node
    if any(isinstance(part, Binder) for part in walk(definition.body)):
        return node
    formula = substitute(definition.body, dict(zip(definition.parameters or (), node.args)))
    return formula if sum(1 for _ in walk(formula)) <= _LONGEST_WRITTEN_OUT else node


def _papers_functions(names: list[str]) -> list[str]:
    """Those among `names`, and those that they are defined by."""
    needed: list[str] = []
    pending = sorted(set(names))
    while pending:
        name = pending.pop(0)
        if name in library() and name not in standard_library() and name not in needed:
            needed.append(name)
            pending += sorted(library()[name].mentioned)
    return needed


def _renamed(node: Node, short: dict[str, str]) -> Node:
    if node.free.isdisjoint(short):
        return node
    node = node.rebuilt(lambda child: _renamed(child, short))
    return replace(node, name=short.get(node.name, node.name)) if isinstance(node, Call) else node


def _renamed_let(let: Definition, short: dict[str, str]) -> Definition:
    return replace(
        let, body=_renamed(let.body, short), requirements=tuple(_renamed(node, short) for node in let.requirements)
    )


def _resized(variable: Variable, size: str, short: dict[str, str]) -> Variable:
    domain = variable.domain
    if isinstance(domain, Interval):
        domain = replace(domain, low=_renamed(domain.low, short), high=_renamed(domain.high, short))
    shape = tuple(substitute(node, {SHARED_SIZE: Name(size)}) for node in variable.shape)
    return replace(variable, domain=domain, shape=shape)


def _with_indices(node: Node, setting: Setting, index: str, bound: frozenset[str]) -> Node:
    """sum(p*q) becomes sum(p[i]*q[i] for i in 1..K), where every array in it is a declared vector of one size."""
    inner = bound | {node.variable} if isinstance(node, Binder) else bound
    node = node.rebuilt(lambda child: _with_indices(child, setting, index, inner))
    if not isinstance(node, Call) or node.name not in ("sum", "prod", "max", "min") or len(node.args) > 1:
        return node
    sizes: set[Node] = set()
    used = _names(node)
    index = _fresh([index, *"jk"], used | bound | setting.variables.keys() | setting.lets.keys())
    entry = None if setting.declares(node.name) else _entry(node.args[0], setting, index, bound, sizes)
    return Call((Loop((number(1), sizes.pop(), entry), index),), node.name) if entry and len(sizes) == 1 else node


def _entry(node: Node, setting: Setting, index: str, bound: frozenset[str], sizes: set[Node]) -> Node | None:
    """The entry of an array that is computed entry by entry, if it is one."""
    rank = setting.rank(node, dict.fromkeys(bound, 0))
    if rank != 1:
        return node if rank == 0 else None
    array, *places = node.args if isinstance(node, Index) else (node,)
    if isinstance(array, Name):
        if array.name not in setting.variables or any(setting.rank(place) for place in places):
            return None
        sizes.add(setting.variables[array.name].shape[-1])
        return Index((array, *places, Name(index)))
    is_entrywise = isinstance(node, Operation | Relation) or (
        isinstance(node, Call) and node.name in (*FUNCTIONS, "cases") and not setting.declares(node.name)
    )
    if not is_entrywise:
        return None
    entries = {child: _entry(child, setting, index, bound, sizes) for child in node.children}
    return node.rebuilt(lambda child: entries[child] or child) if all(entries.values()) else None

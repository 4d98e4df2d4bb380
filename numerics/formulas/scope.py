"""What each name of a formula refers to, and the errors that can be found without evaluating it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from graphlib import CycleError, TopologicalSorter

from lemmata.numerics.errors import InputError, located, shorten
from lemmata.numerics.formulas import builtins, hints, standard
from lemmata.numerics.formulas.declarations import SHARED_SIZE, Clause, Definition, Recurrence
from lemmata.numerics.formulas.loops import require_few_terms
from lemmata.numerics.formulas.parse import parse_definition
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Binder, Call, Index, Loop, Name, Node, Operation, Relation, Solve

Library = Mapping[str, Definition]
_ARITIES = {**builtins.FUNCTIONS, **builtins.PROBLEM_FUNCTIONS}
_BUILT_IN = frozenset({*_ARITIES, *builtins.CONSTANTS, *builtins.PROBLEM_CONSTANTS})
_RECURRENCE = "#[]"
_PROBLEM_NAMES = frozenset({*builtins.PROBLEM_CONSTANTS, *builtins.PROBLEM_FUNCTIONS})


def library_of(texts: Iterable[str]) -> dict[str, Definition]:
    definitions = [parse_definition(text) for text in texts]
    return {definition.name: definition for definition in definitions if isinstance(definition, Definition)}


@cache
def standard_library() -> Library:
    return library_of((*standard.ELEMENTARY, *standard.DISTRIBUTIONS, *standard.LEARNING))


def mentioned_by(definition: Definition | Recurrence) -> frozenset[str]:
    if isinstance(definition, Recurrence):
        return frozenset().union(*(clause.body.free - clause.indices for clause in definition.clauses))
    names = definition.body.free.union(*(node.free for node in definition.requirements))
    return names - set(definition.parameters or ())


class Scope:
    """A user's variables and definitions, in front of a library. The library never sees the user's names."""

    def __init__(
        self, variables: Iterable[str], lets: Iterable[Definition | Clause], library: Library, has_problem: bool
    ) -> None:
        self.variables = frozenset(variables)
        self.library = library
        self.has_problem = has_problem
        self.definitions: dict[str, Definition | Recurrence] = {}
        self._reached: dict[tuple[str, bool], frozenset[str]] = {}
        for let in lets:
            self._define(let)
        self._reject_cycles()
        for name, definition in self.definitions.items():
            with located(f"let {name}"):
                self._validate_definition(definition)

    def declares(self, name: str) -> bool:
        return name in self.variables or name in self.definitions

    def variables_in(self, node: Node) -> frozenset[str]:
        """The declared variables that the value of `node` depends on."""
        return self._reach(node.free) & self.variables

    def calls(self, node: Node, builtin: str) -> bool:
        """Whether `node` uses a built-in name, directly or through definitions."""
        return f"#{builtin}" in self._reach(node.free)

    def uses_problem(self, node: Node) -> bool:
        return any(self.calls(node, name) for name in _PROBLEM_NAMES)

    def recurs(self, node: Node) -> bool:
        """Whether `node` uses an indexed definition."""
        return _RECURRENCE in self._reach(node.free)

    def validate(self, node: Node, bound: frozenset[str] = frozenset()) -> None:
        """Raise InputError at the first unknown name or misuse."""
        match node:
            case Name(name) if name not in bound:
                if self._arity(node, name):
                    raise _error(node, f"{name} is a function; write {name}(…), or declare it as a variable")
            case Call(args, name):
                arity = None if name in bound else self._arity(node, name)
                if not arity:
                    raise _error(node, f"{name} is not a function; if a product is meant, write {name}*(…)")
                if not arity[0] <= len(args) <= arity[1]:
                    wanted = str(arity[0]) if arity[0] == arity[1] else f"{arity[0]} or {arity[1]}"
                    raise _error(node, f"{name} takes {wanted} argument{'s' * (wanted != '1')}, not {len(args)}")
                if name in ("cases", "prob", "indicator", "all", "any") and not self.declares(name):
                    self.require_condition(args[0], bound)
            case Operation(args, "and" | "or" | "not"):
                for arg in args:
                    self.require_condition(arg, bound)
            case Loop((_, _, _, condition), variable):
                self.require_condition(condition, bound | {variable})
            case Solve((_, _, body), _, "root") if isinstance(body, Relation) and body.operators != ("==",):
                raise _error(node, "root takes one equation, as in root(t^2 == 2, t, 0, 2)")
        if isinstance(node, Loop) and not bound:
            require_few_terms(node, self.definitions)
        for place, child in enumerate(node.children):
            self.validate(child, bound | {node.variable} if isinstance(node, Binder) and place >= 2 else bound)

    def require_condition(self, node: Node, bound: frozenset[str] = frozenset()) -> None:
        if not self._is_condition(node, bound):
            self.validate(node, bound)
            raise _error(node, f"'{shorten(to_text(node))}' is not a condition: it needs one of <= < >= > == !=")

    def _is_condition(self, node: Node, bound: frozenset[str]) -> bool:
        match node:
            case Relation() | Operation(_, "and" | "or" | "not"):
                return True
            case Loop(args, variable):
                return self._is_condition(args[2], bound | {variable})
            case Index(args):
                return self._is_condition(args[0], bound)
            case Name(name) | Call(_, name):
                if name in bound or name in self.variables:
                    return False
                definition = self.definitions.get(name) or self.library.get(name)
                if isinstance(definition, Definition):
                    return self._is_condition(definition.body, frozenset(definition.parameters or ()))
                if isinstance(node, Call) and name == "cases":
                    return all(self._is_condition(arg, bound) for arg in node.args)
                return definition is None and name in builtins.CONDITIONS
        return False

    def _arity(self, node: Node, name: str) -> tuple[int, float] | None:
        """How many arguments `name` takes: None for a value."""
        if name in self.variables:
            return None
        if not self.declares(name):
            if (name not in self.library and name not in _BUILT_IN) or name.startswith("_"):
                raise _error(node, self._unknown(node, name, {*self.library, *_BUILT_IN}))
            if not self.has_problem and self.uses_problem(Name(name)):
                raise _error(node, f"'{name}' is not declared. It has a built-in meaning only for learning problems")
        definition = self.definitions.get(name) or self.library.get(name)
        if isinstance(definition, Definition) and definition.parameters is not None:
            return len(definition.parameters), len(definition.parameters)
        return None if definition else _ARITIES.get(name)

    def _unknown(self, node: Node, name: str, known: set[str]) -> str:
        public = {word for word in known if word[0] not in "_#"}
        hint, name = hints.for_name(name, {*self.variables, *self.definitions} - {SHARED_SIZE}, public), shorten(name)
        if isinstance(node, Call):
            return f"unknown function '{name}'{hint}"
        return f"the variable '{name}' is not declared" + ("; Euler's number is E" if name == "e" else hint)

    def _reach(self, names: frozenset[str], in_library: bool = False) -> frozenset[str]:
        """The variables, and the built-in names marked with #, that `names` lead to."""
        for name in names:
            if (name, in_library) not in self._reached:
                self._reached[name, in_library] = self._reach_from(name, in_library)
        return frozenset().union(*(self._reached[name, in_library] for name in names))

    def _reach_from(self, name: str, in_library: bool) -> frozenset[str]:
        if not in_library and name in self.variables:
            return frozenset({name})
        if not in_library and name in self.definitions:
            # Recurrences may refer to each other, so follow the user's names to a fixed point.
            names, pending = {name}, [name]
            while pending:
                fresh = mentioned_by(self.definitions[pending.pop()]) - names
                names |= fresh
                pending += fresh & self.definitions.keys()
            recurring = {_RECURRENCE for own in names if isinstance(self.definitions.get(own), Recurrence)}
            return self._reach(frozenset(names - self.definitions.keys())) | recurring
        if name in self.library:
            return self._reach(mentioned_by(self.library[name]), in_library=True) | {f"#{name}"}
        return frozenset({f"#{name}"})

    def _define(self, let: Definition | Clause) -> None:
        earlier = self.definitions.get(let.name)
        if let.name in self.variables:
            raise InputError(f"{let.name} is both a variable and a definition")
        if isinstance(let, Clause) and isinstance(earlier, Recurrence):
            if len(let.subscripts) != earlier.rank:
                raise InputError(f"let {let.name}: its lines have different numbers of subscripts")
            if any(clause.fixed == let.fixed for clause in earlier.clauses):
                raise InputError(f"let {let.name}: two lines define the same entries")
            self.definitions[let.name] = Recurrence(let.name, (*earlier.clauses, let))
        elif earlier:
            raise InputError(f"{let.name} is defined twice")
        else:
            self.definitions[let.name] = Recurrence(let.name, (let,)) if isinstance(let, Clause) else let

    def _reject_cycles(self) -> None:
        plain = {name: let for name, let in self.definitions.items() if isinstance(let, Definition)}
        try:
            TopologicalSorter({name: mentioned_by(let) & plain.keys() for name, let in plain.items()}).prepare()
        except CycleError as error:
            cycle = " → ".join(error.args[1])
            raise InputError(f"the definitions are circular ({cycle}); only an indexed one may recur") from None

    def _validate_definition(self, definition: Definition | Recurrence) -> None:
        if isinstance(definition, Recurrence):
            for clause in definition.clauses:
                self.validate(clause.body, clause.indices)
            return
        parameters = frozenset(definition.parameters or ())
        self.validate(definition.body, parameters)
        for requirement in definition.requirements:
            self.require_condition(requirement, parameters)
            self.validate(requirement, parameters)


def _error(node: Node, message: str) -> InputError:
    return InputError(f"column {node.column}: {message}" if node.column else message)

"""What each name of a formula refers to."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from lemmata.numerics.core import builtins
from lemmata.numerics.core.standard import LEARNING_NAMES, Library
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.formulas import hints
from lemmata.numerics.formulas.declarations import (
    SHARED_SIZE,
    Clause,
    Definition,
    Distributed,
    Function,
    Recurrence,
    Variable,
)
from lemmata.numerics.formulas.respelling import TAKING_A_BAR
from lemmata.numerics.formulas.tree import Node
from lemmata.numerics.primitives.binders import CALCULUS, REDUCTIONS, SOLVERS
from lemmata.numerics.primitives.functions import FUNCTIONS, PRIMITIVES

# The least and the greatest number of arguments. A value takes none.
Arity = tuple[int, float]
VALUE: Arity = (0, 0)
NEEDS_RANDOM = "; it has a meaning once a variable is declared as in 'random X in [0, 1]'"
_PROBABILITY_WORDS = {
    **dict.fromkeys(("pr", "prob", "probability", "ℙ", "p"), "P"),
    **dict.fromkeys(("expectation", "expect", "ev", "𝔼", "e"), "E"),
    **dict.fromkeys(("var", "variance", "v"), "Var"),
    **dict.fromkeys(("cov", "covariance"), "Cov"),
    **dict.fromkeys(("indep", "ind", "independence"), "independent"),
}


class Misuse(Exception):
    """A fault in a formula. The innermost part that the user wrote gives it a place."""


@cache
def built_in() -> Mapping[str, Arity]:
    """The names that need no definition."""
    return {
        **dict.fromkeys((*builtins.CONSTANTS, *builtins.PROBLEM_CONSTANTS), VALUE),
        **dict.fromkeys((*REDUCTIONS, *builtins.PROBLEM_FUNCTIONS), (1, 1)),
        **dict.fromkeys(("max", "min"), (1, math.inf)),
        **{name: (count, count) for name, count in builtins.FORMS.items()},
        **{name: (len(f.parameters) - len(f.defaults), len(f.parameters)) for name, f in PRIMITIVES.items()},
    }


def needs_problem(name: str) -> bool:
    return name in LEARNING_NAMES or (name in builtins.PROBLEM_NAMES and name not in builtins.FORMS)


@dataclass(frozen=True)
class Scope:
    """A user's variables and definitions, in front of a library. The library never sees the user's names."""

    library: Library
    variables: Mapping[str, Variable[Node]] = field(default_factory=dict)
    definitions: Mapping[str, Definition | Recurrence] = field(default_factory=dict)
    has_problem: bool = False
    # One that is among the definitions too is not arbitrary: it only has its domain from here.
    functions: Mapping[str, Function[Node]] = field(default_factory=dict)
    laws: Mapping[str, Distributed] = field(default_factory=dict)
    # The hypotheses of independence, which decide what a mean of several named laws is.
    independences: tuple[Node, ...] = ()

    @property
    def has_random_variables(self) -> bool:
        """With a named law or without."""
        return bool(self.laws) or any(variable.is_random for variable in self.variables.values())

    def declares(self, name: str) -> bool:
        return name in self.variables or name in self.definitions or name in self.functions or name in self.laws

    def variables_in(self, names: Iterable[str]) -> frozenset[str]:
        """The declared variables that these names lead to."""
        return frozenset(self._reached(names) & self.variables.keys())

    def values_in(self, names: Iterable[str]) -> frozenset[str]:
        """Those variables, and the definitions without arguments, such as the names that `eval --at` gives a value."""
        reached = self._reached(names)
        defined = {name for name in reached & self.definitions.keys() if self.arity(name) == VALUE}
        return frozenset(reached & self.variables.keys() | defined)

    def laws_in(self, names: Iterable[str]) -> frozenset[str]:
        """The variables with a named law that they lead to."""
        return frozenset(self._reached(names) & self.laws.keys())

    def _reached(self, names: Iterable[str]) -> set[str]:
        reached = set(names)
        pending = list(reached)
        while pending:
            mentioned = self._mentioned_by(pending.pop())
            pending += mentioned - reached
            reached |= mentioned
        return reached

    def _mentioned_by(self, name: str) -> frozenset[str]:
        if law := self.laws.get(name):
            return frozenset().union(*[node.free for node in law.formulas])
        return self.definitions[name].mentioned if name in self.definitions else frozenset()

    def arity(self, name: str, in_library: bool = False) -> Arity | None:
        """None for a name that means nothing."""
        if not in_library and (name in self.variables or name in self.laws):
            return VALUE
        if not in_library and name in self.functions:
            return 1, 1
        definition = None if in_library else self.definitions.get(name)
        if not (definition or in_library) and name.startswith("_"):
            return None
        if not (definition := definition or self.library.get(name)):
            return built_in().get(name)
        count = len(definition.parameters or ()) if isinstance(definition, Definition) else 0
        return count, count + (name == "norm" and definition is self.library.get(name))

    def unknown(self, name: str, is_call: bool, bound: Iterable[str]) -> str:
        """What to say of a name that means nothing. A function is only suggested for a function."""
        public = [word for word in (*self.library, *built_in()) if self.has_problem or not needs_problem(word)]
        own = sorted({*self.variables, *self.definitions, *self.functions, *self.laws, *bound} - {SHARED_SIZE})
        known = {word: word for word in (*own, *public) if (arity := self.arity(word)) and (arity != VALUE) == is_call}
        if is_call and name in CALCULUS:
            return f"write {CALCULUS[name]}, where t is a name"
        if is_call and name in TAKING_A_BAR:
            return f"unknown function '{name}'{NEEDS_RANDOM}"
        if is_call and self.has_random_variables and name.lower() in _PROBABILITY_WORDS:
            return f"unknown function '{name}'; did you mean '{_PROBABILITY_WORDS[name.lower()]}'?"
        if is_call:
            aliases = {alias: record.name for record in FUNCTIONS.values() for alias in record.aliases}
            known = {**known, **{word: word for word in (*SOLVERS, *CALCULUS)}, **aliases}
            return f"unknown function '{shorten(name)}'{hints.for_name(name, own, known, is_call)}"
        known |= {word: word for word in (*bound, *(self.library if "." in name else ()))}
        hint = "; Euler's number is E" if name == "e" else hints.for_name(name, own, known, is_call)
        return f"the variable '{shorten(name)}' is not declared{hint}"


def gathered(lets: Iterable[Definition | Clause]) -> dict[str, Definition | Recurrence]:
    """By name, with the lines of each indexed definition together."""
    definitions: dict[str, Definition | Recurrence] = {}
    for let in lets:
        earlier = definitions.get(let.name)
        if isinstance(let, Clause) and isinstance(earlier, Recurrence):
            if len(let.subscripts) != earlier.rank:
                raise InputError(f"let {let.name}: its lines have different numbers of subscripts")
            if any(clause.fixed == let.fixed for clause in earlier.clauses):
                raise InputError(f"let {let.name}: two lines define the same entries")
            definitions[let.name] = Recurrence(let.name, (*earlier.clauses, let))
        elif earlier:
            raise InputError(f"{let.name} is defined twice")
        else:
            definitions[let.name] = Recurrence(let.name, (let,)) if isinstance(let, Clause) else let
    return definitions

"""How the variables become the arguments of a function. The text of a call is parsed, and never run."""

from __future__ import annotations

import ast
import inspect
import keyword
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from lemmata.checks.oracle.specification import Specification
from lemmata.checks.results import plural
from lemmata.numerics.errors import InputError, located, shorten, suggestion

Builder = Callable[[Mapping[str, Any]], Any]
_LONGEST_CALL = 1_000


class Call:
    """As in "loss(z, y, dim=0)[0]". Without a text, the variables go in the order of their ranges."""

    def __init__(self, function: Callable[..., Any], name: str, spec: Specification, text: str | None) -> None:
        self.function, self.name, self.spec = function, name, spec
        self.passed: list[str] = []
        self.keywords: dict[str, Builder] = {}
        self.subscript: Builder | None = None
        if text is None:
            self.passed = self._by_position()
            self.positional: list[Builder] = [self._variable(name) for name in self.passed]
            return
        with located(f"the call {shorten(repr(text))}"):
            self._read(text)
            if missing := sorted(spec.value.variables - spec.array_sizes - set(self.passed)):
                raise InputError(f"it does not pass {missing[0]}, which the formula depends on")
            if obstacle := self._obstacle(len(self.positional), list(self.keywords)):
                raise InputError(obstacle)

    def __call__(self, values: Mapping[str, Any]) -> Any:
        named = {key: build(values) for key, build in self.keywords.items()}
        result = self.function(*[build(values) for build in self.positional], **named)
        return result[self.subscript(values)] if self.subscript else result

    def _by_position(self) -> list[str]:
        """The size of an array is passed only to a function that needs one more argument."""
        spec = self.spec
        declared = [variable.name for variable in spec.declared]
        choices = [[name for name in declared if name not in spec.array_sizes], declared]
        if spec.ranges_are_borrowed:
            choices.insert(0, [name for name in choices[0] if name in spec.value.variables])
        for names in choices:
            if not self._obstacle(len(names), []):
                return names
        count = len(choices[0])
        raise InputError(
            f"the ranges declare {count} {plural('argument', count)} ({', '.join(choices[0])}), "
            f"but {self._obstacle(count, [])}"
        )

    def _obstacle(self, count: int, keywords: list[str]) -> str | None:
        if isinstance(wanted := getattr(self.function, "nin", None), int):  # A ufunc would take one more as its output.
            return None if count == wanted else f"{self.name} takes {wanted} {plural('argument', wanted)}"
        with suppress(ValueError, TypeError):  # Compiled functions may have no signature.
            signature = inspect.signature(getattr(self.function, "forward", self.function))
            try:
                signature.bind(*[None] * count, **dict.fromkeys(keywords))
            except TypeError as error:
                return f"{self.name} takes ({shorten(', '.join(signature.parameters))}): {error}"
        return None

    def _read(self, text: str) -> None:
        if not isinstance(text, str) or len(text) > _LONGEST_CALL:
            raise InputError(f"it must be text, of at most {_LONGEST_CALL:,} characters")
        for name in filter(keyword.iskeyword, self.spec.meaning.scope.variables):
            text = re.sub(rf"(?<![\w'\"]){name}(?![\w'\"])", f"{name}__", text)
        try:
            node = ast.parse(text.strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            node = ast.Constant(None)
        if isinstance(node, ast.Subscript):
            self.subscript, node = self._builder(node.slice), node.value
        if not isinstance(node, ast.Call) or not re.fullmatch(r"[\w.]+", ast.unparse(node.func)):
            raise InputError("it must read like 'loss(z, y, dim=0)'")
        if not all(item.arg for item in node.keywords):
            raise InputError("** has no meaning here")
        self.positional = [self._builder(arg) for arg in node.args]
        self.keywords = {str(item.arg): self._builder(item.value) for item in node.keywords}

    def _builder(self, node: ast.expr) -> Builder:
        match node:
            case ast.Constant(value):
                return lambda _: value
            case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as number)):
                return lambda _: -number
            case ast.List(items) | ast.Tuple(items):
                kind, parts = list if isinstance(node, ast.List) else tuple, [self._builder(item) for item in items]
                return lambda values: kind(part(values) for part in parts)
            case ast.Name(name):
                name = name.removesuffix("__") if keyword.iskeyword(name.removesuffix("__")) else name
                declared = [variable.name for variable in self.spec.declared] + sorted(self.spec.array_sizes)
                if name not in declared:
                    raise InputError(f"{name} is not a declared variable{suggestion(name, declared)}")
                if name not in self.passed:
                    self.passed.append(name)
                return self._variable(name)
            case ast.BinOp(ast.Name(name) as index, ast.Add(), ast.Constant(1)) if name in self.spec.indices:
                from_zero = self._builder(index)
                return lambda values: from_zero(values) + 1
        raise InputError(f"'{shorten(ast.unparse(node), 40)}' is not a variable, a literal, or a list of them")

    @staticmethod
    def _variable(name: str) -> Builder:
        return lambda values: values[name]

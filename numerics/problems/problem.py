"""A finite learning problem, and its JSON form."""

from __future__ import annotations

import json
import numbers
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from flint import fmpq

from lemmata.numerics import limits
from lemmata.numerics.errors import InputError, located, shorten, suggestion
from lemmata.numerics.exact.terms import ZERO, rational
from lemmata.numerics.files import read_text, unfenced
from lemmata.numerics.formulas.parse import decimal_value
from lemmata.numerics.problems import counts

VERSION = 1
Table = tuple[tuple[fmpq, ...], ...]
_DECIMAL = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_NUMBER = re.compile(rf"\s*([+-]?)\s*({_DECIMAL})\s*(?:/\s*({_DECIMAL})\s*)?")
_LEARNER_KEYS = {"erm": (), "gibbs": ("gamma",), "table": ("rows",)}


class Problem:
    """A data law `joint[x][y]`, tables `hypotheses[j][x][y]`, a sample size `n`, and a learner.

    Numbers are integers, Fractions, or strings such as "1/3" and "0.1"; a float is read as the decimal that it prints
    as. The learner is "erm", a dictionary as in a problem file, or a function that takes the matrix of counts and
    returns one probability per hypothesis.
    """

    def __init__(
        self,
        joint: Sequence[Sequence[Any]],
        hypotheses: Sequence[Sequence[Sequence[Any]]],
        n: int,
        learner: str | Mapping[str, Any] | Callable[[np.ndarray], Sequence[Any]] = "erm",
        *,
        name: str | None = None,
    ) -> None:
        self.name = None if name is None else str(name)
        self.n = _whole(n, "n", least=1)
        self._joint = _table(joint, "joint")
        _require_law([entry for row in self._joint for entry in row], "joint")
        self._shape = len(self._joint), len(self._joint[0])
        self._hypotheses = tuple(self._hypothesis(h, j) for j, h in enumerate(_items(hypotheses, "hypotheses")))
        # The flat positions of the cells that a sample can meet.
        self._cells = [place for place, entry in enumerate(entry for row in self._joint for entry in row) if entry]
        self._refuse_if_too_large()
        self._kind, self._gamma = "function", ZERO
        self._rows: dict[tuple[int, ...], tuple[fmpq, ...]] = {}
        self._function = learner if callable(learner) else None
        if not callable(learner):
            self._read_learner({"kind": learner} if isinstance(learner, str) else learner)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Problem:
        """Read a problem file."""
        text = unfenced(read_text(Path(path)))
        try:
            data = json.loads(text, parse_float=str, parse_int=str, object_pairs_hook=_without_repeats)
        except json.JSONDecodeError as error:
            cause = f"{error.msg} at column {error.colno}{_json_hint(text, error.pos)}"
            raise InputError(f"{path}:{error.lineno}: not valid JSON: {cause}") from None
        except RecursionError:
            raise InputError(f"{path}: nested too deeply to be a problem") from None
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        with located(str(path)):
            return cls.from_dict(data)

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Problem:
        """The problem that the contents of a problem file, or a witness, describe."""
        _require_keys(data, "a problem", ("joint", "hypotheses", "n", "learner"), ("name", "version"))
        if str(data.get("version", VERSION)) not in (str(VERSION), f"{VERSION}.0"):
            raise InputError(f"version {data['version']} is not known to this release, which reads version {VERSION}")
        return cls(data["joint"], data["hypotheses"], data["n"], data["learner"], name=data.get("name"))

    def to_dict(self) -> dict[str, Any]:
        """The contents of a problem file. A learner given as a function is written as its table."""
        learner: dict[str, Any] = {"kind": "table" if self._kind == "function" else self._kind}
        if self._kind == "gibbs":
            learner["gamma"] = str(self._gamma)
        elif self._kind != "erm":
            learner["rows"] = [
                {"counts": self._matrix(row).tolist(), "posterior": [str(p) for p in self._tabled_posterior(row)]}
                for row in counts.all_counts(self.n, len(self._cells)).tolist()
            ]
        return {
            "version": VERSION,
            **({"name": self.name} if self.name else {}),
            "joint": [[str(entry) for entry in row] for row in self._joint],
            "hypotheses": [[[str(entry) for entry in row] for row in table] for table in self._hypotheses],
            "n": self.n,
            "learner": learner,
        }

    @property
    def count_matrices(self) -> int:
        """How many count matrices have positive probability."""
        return counts.how_many(self.n, len(self._cells))

    def __repr__(self) -> str:
        inputs, labels = self._shape
        return f"<Problem: {inputs}×{labels} cells, {len(self._hypotheses)} hypotheses, n = {self.n}, {self._kind}>"

    def _on_cells(self, table: Table) -> list[fmpq]:
        return [table[place // self._shape[1]][place % self._shape[1]] for place in self._cells]

    def _matrix(self, row: Sequence[int]) -> np.ndarray:
        matrix = np.zeros(self._shape, dtype=np.int64)
        matrix.flat[self._cells] = row
        return matrix

    def _tabled_posterior(self, row: Sequence[int]) -> tuple[fmpq, ...]:
        if self._function is None:
            return self._rows[tuple(row)]
        place = f"the learner's answer to the counts {self._matrix(row).tolist()}"
        try:
            answer = self._function(self._matrix(row))
        except Exception as error:
            raise InputError(f"{place} is an exception: {error!r}") from error
        return self._posterior(answer, place)

    def _posterior(self, entries: Any, place: str) -> tuple[fmpq, ...]:
        posterior = _row(entries, place)
        if len(posterior) != len(self._hypotheses):
            raise InputError(f"{place} has {len(posterior)} entries for {len(self._hypotheses)} hypotheses")
        _require_law(posterior, place)
        return posterior

    def _hypothesis(self, entries: Any, index: int) -> Table:
        place = f"hypotheses[{index}]"
        table = _table(entries, place)
        if (len(table), len(table[0])) != self._shape:
            raise InputError(f"{place} is {len(table)}×{len(table[0])}, but joint is {self._shape[0]}×{self._shape[1]}")
        for x, row in enumerate(table):
            _require_law(row, f"{place}[{x}]")
            if not all(row):
                raise InputError(f"{place}[{x}] has a zero; a hypothesis must give every label a positive probability")
        return table

    def _refuse_if_too_large(self) -> None:
        if self.n > limits.SAMPLE_SIZE:
            raise InputError(f"too large to enumerate: n is past the limit of {limits.SAMPLE_SIZE:,}")
        most = min(limits.COUNT_MATRICES, limits.STREAMED_ENTRIES // (len(self._hypotheses) + len(self._cells)))
        if self.count_matrices > most:
            raise InputError(
                f"too large to enumerate: n = {self.n} on {len(self._cells)} cells gives "
                f"{Decimal(self.count_matrices):.3g} count matrices, and the limit is {most:,}"
            )

    def _read_learner(self, learner: Any) -> None:
        _require_keys(learner, "learner", ("kind",), ("gamma", "rows"))
        self._kind = unicodedata.normalize("NFKC", str(learner["kind"])).strip().lower()
        if self._kind not in _LEARNER_KEYS:
            hint = suggestion(self._kind, _LEARNER_KEYS)
            raise InputError(f"learner: the kind is erm, gibbs or table, not '{shorten(self._kind)}'{hint}")
        _require_keys(learner, f"the {self._kind} learner", ("kind", *_LEARNER_KEYS[self._kind]), ())
        if self._kind == "gibbs":
            self._gamma = _number(learner["gamma"], "learner.gamma")
        if self._kind == "table":
            self._read_rows(learner["rows"])

    def _read_rows(self, rows: Any) -> None:
        for index, row in enumerate(_items(rows, "learner.rows")):
            place = f"learner.rows[{index}]"
            _require_keys(row, place, ("counts", "posterior"), ())
            matrix = _table(row["counts"], f"{place}.counts")
            flat = [_whole(entry, f"{place}.counts", least=0) for line in matrix for entry in line]
            if (len(matrix), len(matrix[0])) != self._shape or sum(flat) != self.n:
                raise InputError(f"{place}.counts must have the shape of joint and sum to n = {self.n}")
            posterior = self._posterior(row["posterior"], f"{place}.posterior")
            key = tuple(flat[cell] for cell in self._cells)
            if key in self._rows:
                raise InputError(f"{place} repeats the counts of an earlier row")
            if sum(key) == self.n:
                self._rows[key] = posterior
        if len(self._rows) < self.count_matrices:
            first = next(counts.in_chunks(self.n, len(self._cells), len(self._rows) + 1)).tolist()
            missing = next(row for row in first if tuple(row) not in self._rows)
            raise InputError(f"learner.rows has no row for the counts {self._matrix(missing).tolist()}")


def as_problem(problem: Problem | Mapping[str, Any] | str | PathLike[str]) -> Problem:
    if isinstance(problem, Problem):
        return problem
    return Problem.load(problem) if isinstance(problem, str | PathLike) else Problem.from_dict(problem)


def _json_hint(text: str, place: int) -> str:
    before, character = text[:place].rstrip()[-1:], text[place : place + 1]
    if not character:
        return "; the file ends too early"
    if "," in (before, character) and text[place : place + 200].lstrip(", \t\n")[:1] in "]}":
        return "; remove the comma before the bracket"
    if character in "/%" and before.isdigit() and text[place + 1 : place + 2] not in "/*":
        return '; a fraction goes in quotes, as in "1/3"'
    if character in "/#":
        return "; JSON has no comments"
    if character in "'‘’“”„" or character.isalpha():
        return '; keys and text go in straight "double quotes"'
    return "" if character.isascii() else f"; it has U+{ord(character):04X} {unicodedata.name(character, '')}"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"the key '{shorten(key)}' is given twice")
        table[key] = value
    return table


def _require_keys(data: Any, what: str, required: Collection[str], optional: Collection[str]) -> None:
    if not isinstance(data, Mapping):
        raise InputError(f"{what} must be an object with the keys {', '.join(required)}")
    for key in data:
        if key not in (*required, *optional):
            hint = suggestion(str(key).strip().lower(), (*required, *optional))
            hint = hint or f"; its keys are {', '.join((*required, *optional))}"
            raise InputError(f"{what} has no key '{shorten(str(key))}'{hint}")
    for key in required:
        if key not in data:
            raise InputError(f"{what} lacks the key '{key}'")


def _number(value: Any, place: str) -> fmpq:
    if type(value) is fmpq:
        return value
    if isinstance(value, numbers.Rational) and not isinstance(value, bool):
        return fmpq(int(value.numerator), int(value.denominator))
    text = str(value).strip().replace("−", "-").replace("–", "-")
    if len(text) == 1 and unicodedata.decomposition(text).startswith("<fraction>"):
        text = unicodedata.normalize("NFKC", text)
    text = re.sub(r"%\Z", "/100", re.sub("[⁄∕÷]", "/", text))
    match = _NUMBER.fullmatch(text)
    with located(place):
        top, bottom = (decimal_value(match[2]), decimal_value(match[3] or "1")) if match else (0, 0)
    if not match or not bottom:
        has_comma = re.fullmatch(r"[0-9.]+,[0-9,.]+", text)
        hint = "; write a decimal point, and no separator of thousands" if has_comma else ""
        raise InputError(f'{place} is {shorten(repr(value), 40)}, not a number such as "1/3" or "0.25"{hint}')
    return rational(Fraction(top, bottom) * (-1 if match[1] == "-" else 1))


def _whole(value: Any, place: str, least: int) -> int:
    number = _number(value, place)
    if number.q != 1 or number < least:
        raise InputError(f"{place} must be a whole number of at least {least}, not {shorten(str(number), 40)}")
    return int(number.p)


def _items(values: Any, place: str) -> Sequence[Any]:
    values = values.tolist() if hasattr(values, "tolist") else values
    if not isinstance(values, list | tuple) or not values:
        raise InputError(f"{place} must be a list that is not empty")
    return values


def _row(values: Any, place: str) -> tuple[fmpq, ...]:
    return tuple(_number(value, f"{place}[{index}]") for index, value in enumerate(_items(values, place)))


def _table(values: Any, place: str) -> Table:
    table = tuple(_row(row, f"{place}[{index}]") for index, row in enumerate(_items(values, place)))
    if len({len(row) for row in table}) > 1:
        raise InputError(f"the rows of {place} have different lengths")
    return table


def _require_law(entries: Sequence[fmpq], place: str) -> None:
    if any(entry < 0 for entry in entries):
        raise InputError(f"{place} has a negative probability")
    total = sum(entries, ZERO)
    if total != 1:
        hint = '; numbers are exact, so write a third as "1/3"' if abs(total - 1) <= fmpq(1, 100) else ""
        raise InputError(f"the probabilities in {place} sum to {shorten(str(total), 60)}, not to 1{hint}")

"""Short names for the means and sums that an explanation repeats."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count

from lemmata.checks.output.points import Shown, Words, formulas_in, listed, respelt
from lemmata.numerics.formulas.printing import to_text
from lemmata.numerics.formulas.tree import Call, Grouped, Index, Loop, Name, Node, substitute, walk

_LEAST_USES, _SHORTEST_SUM, _MOST_NAMES = 3, 24, 8
_LETTERS = {"E": "m", "Var": "v", "P": "q", "Cov": "c"}
_ANY_END = Name("…")


def abbreviated(
    sentences: Sequence[Words], means: Collection[Node], declared: Collection[str]
) -> tuple[list[Words], list[Words]]:
    """The sentence that introduces the names, if there are any, and the sentences with them.

    Of the means, only those in `means` get a name. `declared` are the names that keep one value throughout.
    """
    text = _Text(sentences, declared)
    while len(text.definitions) < _MOST_NAMES and (part := text.most_worth_naming(means)):
        if _loop_of(part):
            text.name_sums(part)
        else:
            text.name_mean(part)
    text.choose_letters()
    return [["Write ", *listed(text.definitions), "."]] if text.definitions else [], text.sentences


class _Text:
    """Long parts are named first, so that a part that only they hold gets no name. Letters are given out last."""

    def __init__(self, sentences: Sequence[Words], declared: Collection[str]) -> None:
        self.sentences, self.definitions, self.fixed = list(sentences), list[Words](), set(declared)
        self._letters: dict[str, str] = {}

    @property
    def parts(self) -> list[Node]:
        wholes = [whole for words in (*self.sentences, *self.definitions) for whole in formulas_in(words)]
        return [node for whole in wholes for node in walk(whole)]

    def most_worth_naming(self, means: Collection[Node]) -> Node | None:
        """Sums that differ only in where they end count as one."""
        parts = self.parts
        sums = [_ending(node, _ANY_END) for node in parts if _loop_of(node) and len(to_text(node)) >= _SHORTEST_SUM]
        sums = [total for total in sums if len(self._variables(total)) <= 1 and not _is_of_means(total)]
        own = [node for node in parts if node in means and _is_mean(node)]
        # A mean given the past is what the argument is about, so it is written out.
        own = [node for node in own if len(self._variables(node)) <= (0 if isinstance(node, Grouped) else 1)]
        worthy = [part for part, uses in Counter([*sums, *own]).items() if uses >= _LEAST_USES]
        return max(worthy, key=lambda part: len(to_text(part)), default=None)

    def name_mean(self, mean: Node) -> None:
        """One that is random gets a capital, and one that depends on an index gets a subscript."""
        assert isinstance(mean, Call | Grouped)
        letter, indices = _LETTERS[mean.name], self._variables(mean)
        if isinstance(mean, Grouped):
            letter = letter.upper()
        name = self._new_name("mu" if letter == "m" and letter in self.fixed else letter)
        short = _subscripted(name, indices)
        self._define(short, mean, {mean: short})

    def name_sums(self, total: Node) -> None:
        sums = [node for node in self.parts if _loop_of(node) and _ending(node, _ANY_END) == total]
        ends, loop = {own: own.children[0].children[1] for own in sums}, _loop_of(total)
        assert loop
        others = self._variables(total)
        if len(ends) == 1:
            short = _subscripted(self._new_name("C"), self._variables(sums[0]))
            self._define(short, sums[0], {sums[0]: short})
            return
        name = self._new_name("S")
        end = Name(next(own for own in ("k", "j", "l", "end") if own not in {*total.free, loop.variable}))
        names = {own: Index((name, *others, at)) for own, at in ends.items()}
        self._define(Index((name, *others, end)), _ending(total, end), names)
        index, body = Name(loop.variable), loop.args[2]
        last = substitute(body, {loop.variable: end})
        if self.parts.count(last) >= _LEAST_USES and not isinstance(body, Index):
            term = self._new_name("Y")
            each = Index((term, *others, index))
            self._define(each, body, {body: each, last: Index((term, *others, end))})

    def choose_letters(self) -> None:
        taken = {*self.fixed, *[node.name for node in self.parts if isinstance(node, Name)]}
        taken |= {node.variable for node in self.parts if isinstance(node, Loop)}
        names: dict[Node, Node] = {}
        for placeholder, letter in reversed(self._letters.items()):
            name = next(own for own in chain([letter], (f"{letter}{k}" for k in count(2))) if own not in taken)
            names[Name(placeholder)] = Name(name)
            taken.add(name)
        self._replace(names)

    def _variables(self, part: Node) -> list[Name]:
        names = {node for node in walk(part) if isinstance(node, Name) and node.name in part.free - self.fixed}
        return sorted(names - {_ANY_END}, key=to_text)

    def _new_name(self, letter: str) -> Name:
        placeholder = f"%{len(self._letters)}"
        self._letters[placeholder] = letter
        self.fixed.add(placeholder)
        return Name(placeholder)

    def _define(self, name: Node, value: Node, short: Mapping[Node, Node]) -> None:
        self._replace(short)
        self.definitions.insert(0, [name, " = ", Shown(value, "a long term")])

    def _replace(self, short: Mapping[Node, Node]) -> None:
        def shortened(node: Node) -> Node:
            return short.get(node) or node.rebuilt(shortened)

        self.sentences = [respelt(words, shortened) for words in self.sentences]
        self.definitions = [respelt(words, shortened) for words in self.definitions]


def _subscripted(name: Name, indices: Sequence[Node]) -> Node:
    return Index((name, *indices)) if indices else name


def _is_mean(node: Node) -> bool:
    return isinstance(node, Call | Grouped) and node.name in _LETTERS


def _is_of_means(total: Node) -> bool:
    """A name would hide what the argument is about."""
    return _is_mean(total.children[0].children[2])


def _loop_of(node: Node) -> Loop | None:
    return node.comprehension if isinstance(node, Call) and node.name == "sum" else None


def _ending(total: Node, end: Node) -> Node:
    loop = _loop_of(total)
    assert loop and isinstance(total, Call)
    return replace(total, args=(replace(loop, args=(loop.args[0], end, *loop.args[2:])),))

"""Random formulas. Each is built as text and, side by side, as its meaning in the model."""

import math
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import NamedTuple

import mpmath as mp

from . import model
from .model import ONE, UNDEFINED, ZERO, Model, Unsure, entrywise, filled

POINTS = 3
NUMBERS = [Fraction(text) for text in ("0", "1", "1", "2", "3", "-1", "-2", "1/2", "1/4", "3/2", "-1/2", "1/3", "5/2")]
# Most of these names are also parameters or indices in the library's definitions.
ARRAYS = {"x": (), "y": (), "u": (2,), "v": (3,), "M": (2, 3), "W": (3, 2), "A": (2, 2), "C": (2, 3, 2)}
LAWS = {"p": (2,), "a": (2,), "q": (3,), "P": (2, 3)}
INDICES = ("i", "i", "j", "j", "t", "x", "n", "pi")
# The library uses these, and must not see a user's own.
HIDDEN = ("log", "exp", "sum", "max", "len", "outer", "kl", "cases", "xlogy", "is_distribution")
# Slow in mpmath or in balls, so they only take numbers, and only in their own turn.
COSTLY = ("kl_inverse", "kl_inverse_lower", "betaincinv", "betainc", "gammainc", "gammaincc", "augustin_information")
_COMMON = ("abs", "floor", "ceil", "sign", "sqrt", "log", "exp", "xlogy", "clip", "indicator")
_OF_ANY_SHAPE = (*model.OF_NUMBERS, "clip", "indicator")


class Formula(NamedTuple):
    text: str
    meaning: Callable[[Model], object]


class Leaf(NamedTuple):
    """A formula that can be used until one of its `names` is hidden. Its `kind` is "integer", "law" or "number"."""

    formula: Formula
    sizes: tuple[int, ...]
    names: tuple[str, ...]
    kind: str = "number"


def text_of(value):
    return f"[{', '.join(map(text_of, value))}]" if isinstance(value, list) else f"({value})"


def constant(value):
    value = entrywise(Fraction, value)
    text = str(value) if isinstance(value, Fraction) and value == abs(int(value)) else text_of(value)
    return Formula(text, lambda at: entrywise(at.number, value))


def named(name):
    return Formula(name, lambda at: at[name])


def operation(a, sign, b):
    return Formula(f"({a.text} {sign} {b.text})", lambda at: at.operation(sign, a.meaning(at), b.meaning(at)))


def comparison(a, relation, b):
    compare = partial(model.compared, relation)
    return Formula(f"({a.text} {relation} {b.text})", lambda at: entrywise(compare, a.meaning(at), b.meaning(at)))


def subscripted(array, subscript):
    text = f"{array.text}[{subscript.text}]"
    if re.fullmatch(r"[A-Z]\[\w+\]", array.text):
        text = f"{array.text[:-1]}, {subscript.text}]"
    return Formula(text, lambda at: model.subscripted(array.meaning(at), subscript.meaning(at)))


def stacked(items):
    return Formula(f"[{', '.join(item.text for item in items)}]", lambda at: [item.meaning(at) for item in items])


def spread(value, sizes):
    return value if isinstance(value, list) else filled(sizes, value)


def cases(condition, yes, no, sizes):
    def meaning(at):
        truth = condition.meaning(at)
        if isinstance(truth, list):
            return entrywise(model.chosen, truth, yes.meaning(at), no.meaning(at))
        return spread(UNDEFINED if truth is UNDEFINED else (yes if truth else no).meaning(at), sizes)

    return Formula(f"cases({condition.text}, {yes.text}, {no.text})", meaning)


def with_name(scope, name, sizes=(), kind="integer"):
    """Thrice, so that it is drawn often."""
    return [*[leaf for leaf in scope if name not in leaf.names], *[Leaf(named(name), sizes, (name,), kind)] * 3]


class Loops(NamedTuple):
    """The part of a comprehension after its term."""

    ranges: list[tuple[str, Formula, Formula]]
    condition: Formula | None = None

    @property
    def text(self):
        loops = "".join(f" for {index} in {low.text}..{high.text}" for index, low, high in self.ranges)
        return loops + (f" if {self.condition.text}" if self.condition else "")

    def places(self, at):
        """The model at each term that counts, and None for each end or condition that is undefined."""
        if not self.ranges:
            truth = self.condition.meaning(at) if self.condition else ONE
            return [None] if truth is UNDEFINED else [at] * int(truth)
        (index, *ends), inner = self.ranges[0], self._replace(ranges=self.ranges[1:])
        low, high = (model.integer(end.meaning(at)) for end in ends)
        if low is None or high is None:
            return [None]
        return [place for k in range(low, high + 1) for place in inner.places(at.binding({index: Fraction(k)}))]


class Generator:
    """Each method that takes `sizes` gives a formula of that shape. `scope` is the leaves that can be used."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        # Whether each 3 that is a size is written as the variable K.
        self.any_size = self.random.random() < 0.4
        self.lets, self.sequences, self.functions = [], {}, set()
        self._names = (f"{letter}{k}" for k in range(1, 100) for letter in "fgh")
        self.declared = [Leaf(named(name), sizes, (name,)) for name, sizes in ARRAYS.items()]
        self.declared += [Leaf(named(name), sizes, (name,), "law") for name, sizes in LAWS.items()]
        self.declared += [Leaf(named("n"), (), ("n",), "integer")]
        self.declared += [Leaf(Formula("pi", lambda at: +mp.pi), (), ("pi",))]

    def chance(self, probability):
        return self.random.random() < probability

    def sizes(self, least=0, most=3):
        rank = self.random.choice([rank for rank in (0, 0, 1, 1, 1, 2, 2, 3) if least <= rank <= most])
        if known := [sizes for sizes in ARRAYS.values() if len(sizes) == rank and self.chance(0.6)]:
            return self.random.choice(known)
        return tuple(self.random.choice((1, 2, 2, 3) if rank < 3 else (1, 2, 2)) for _ in range(rank))

    def size(self, size):
        return named("K") if size == 3 and self.any_size else constant(size)

    def call(self, name, *args, sizes=()):
        self.functions.add(name)
        text = f"{name}({', '.join(arg.text for arg in args)})" if args else name
        text = f"({args[0].text} @ {args[1].text})" if name == "matmul" else text.removeprefix("p_")
        return Formula(text, lambda at: spread(at.call(name, *[arg.meaning(at) for arg in args]), sizes))

    def leaf(self, sizes, scope):
        known = [leaf.formula for leaf in scope if leaf.sizes == sizes and leaf.kind != "law"]
        if known and self.chance(0.8):
            return self.random.choice(known)
        if not sizes:
            return constant(self.random.choice(NUMBERS))
        return self.array(sizes, scope, 0)

    def value(self, sizes, scope, depth):
        if depth <= 0:
            return self.leaf(sizes, scope)
        forms = [self.arithmetic] * 3 + [self.over_indices] * 2
        forms += [self.entry, self.choice, self.function, self.function, self.definition, self.recurrence]
        forms += [self.array] * 3 if sizes else [self.of_all_entries] * 4
        return self.random.choice(forms)(sizes, scope, depth - self.random.choice((1, 1, 2)))

    def operands(self, count, sizes, scope, depth):
        """One has the shape, and the others may be numbers."""
        shapes = [sizes, *[self.random.choice((sizes, ())) for _ in range(count - 1)]]
        return [self.value(own, scope, depth) for own in self.random.sample(shapes, count)]

    def arithmetic(self, sizes, scope, depth):
        sign = self.random.choice(("+", "+", "-", "-", "*", "*", "/", "^", "max", "min"))
        if sign == "^":
            exponent = constant(self.random.choice((0, 2, 2, 3, -1, Fraction(1, 2))))
            exponent = self.leaf((), scope) if self.chance(0.2) else exponent
            return operation(self.value(sizes, scope, depth), "^", exponent)
        a, b = self.operands(2, sizes, scope, depth)
        if sign in ("max", "min"):
            return Formula(f"{sign}({a.text}, {b.text})", lambda at: at.reduced(sign, [a.meaning(at), b.meaning(at)]))
        return operation(a, sign, b)

    def integer(self, scope, likely):
        """Mostly one of `likely`. A few differ between the points of a batch, and some of those are no integers."""
        indices = [leaf.formula for leaf in scope if leaf.kind == "integer"]
        kind = self.random.choice(["likely"] * 12 + ["index"] * 6 + ["shifted", "floor", "argmax", "any"])
        if kind == "likely" or not indices:
            return self.size(self.random.choice(likely))
        if kind == "index":
            return self.random.choice(indices)
        if kind == "shifted":
            return operation(self.random.choice(indices), self.random.choice("+-"), constant(1))
        if kind == "argmax":
            return self.call("argmax", self.leaf((2,), scope))
        number = self.leaf((), scope)
        return self.call("ceil", self.call("abs", number)) if kind == "floor" else number

    def entry(self, sizes, scope, depth):
        longer = [leaf.sizes for leaf in scope if leaf.sizes and leaf.sizes[1:] == sizes]
        if len(sizes) == 3:
            return self.value(sizes, scope, depth)
        whole = self.random.choice([*longer, (2, *sizes)])
        array = self.entry(whole, scope, 0) if self.chance(0.2) else self.value(whole, scope, depth)
        return subscripted(array, self.integer(scope, range(1, whole[0] + 1)))

    def condition(self, sizes, scope, depth):
        kind = self.random.choice(["relation"] * 5 + ["chain", "and", "or", "not", "all", "any"] * (depth > 0))
        if kind == "relation":
            a, b = self.operands(2, sizes, scope, depth - 1)
            return comparison(a, self.random.choice(list(model.RELATIONS)), b)
        if kind == "chain":
            a, b, c = self.operands(3, sizes, scope, depth - 1)
            links = comparison(a, "<", b), comparison(b, "<=", c)
            text = f"({a.text} < {b.text} <= {c.text})"
            return Formula(text, lambda at: at.reduced("all", [link.meaning(at) for link in links]))
        if kind in ("all", "any"):
            return self.reduction(kind, sizes, scope, depth - 1)
        first = self.condition(sizes, scope, depth - 1)
        if kind == "not":
            return Formula(f"(not {first.text})", cases(first, constant(0), constant(1), sizes).meaning)
        second = self.condition(self.random.choice((sizes, ())), scope, depth - 1)
        branches = (second, constant(0)) if kind == "and" else (constant(1), second)
        return Formula(f"({first.text} {kind} {second.text})", cases(first, *branches, sizes).meaning)

    def choice(self, sizes, scope, depth):
        if sizes and self.chance(0.5):
            return cases(self.condition(sizes, scope, depth), *self.operands(2, sizes, scope, depth), sizes)
        branches = [self.value(sizes, scope, depth) for _ in range(2)]
        return cases(self.condition((), scope, depth), *branches, sizes)

    def array(self, sizes, scope, depth):
        if self.chance(0.4) and not (self.any_size and sizes[0] == 3):
            return stacked([self.value(sizes[1:], scope, depth - 1) for _ in range(sizes[0])])
        index, start = self.random.choice(INDICES), self.random.choice((1, 1, 1, 0, 2, -1))
        last = operation(self.size(sizes[0]), "+", constant(start - 1)) if start != 1 else self.size(sizes[0])
        loops = Loops([(index, constant(start), last if self.any_size else constant(start + sizes[0] - 1))])
        return self.listed(self.value(sizes[1:], with_name(scope, index), depth), loops)

    def listed(self, term, loops):
        return Formula(f"[{term.text}{loops.text}]", lambda at: [term.meaning(place) for place in loops.places(at)])

    def irregular_array(self, row_sizes, scope, depth):
        """One whose length only an evaluation tells."""
        one, i = constant(1), named("i")
        if self.chance(0.5):
            loops = Loops([("i", constant(0), constant(3))], comparison(i, "!=", constant(self.random.randint(0, 4))))
            return self.listed(self.value(row_sizes, with_name(scope, "i"), depth), loops)
        loops = Loops([("i", one, self.size(3)), ("j", i, constant(2))])
        return self.listed(self.value(row_sizes, with_name(with_name(scope, "i"), "j"), depth), loops)

    def of_any_shape(self, scope, depth):
        """One whose shape depends on a branch, perhaps with something done to it."""
        branches = [self.value(self.sizes(most=2), scope, depth - 1) for _ in range(2)]
        either = cases(self.condition((), scope, depth - 1), *branches, ())
        other = self.random.choice((None, either, self.leaf((), scope)))
        return operation(either, self.random.choice("+*"), other) if other else either

    def of_all_entries(self, sizes, scope, depth):
        name = self.random.choice(("sum", "sum", "prod", "max", "min", "argmax", "argmin", "mean", "len"))
        return self.whole_reduction(name, scope, depth)

    def whole_reduction(self, name, scope, depth):
        if name in ("all", "any"):
            return self.call(name, self.condition(self.sizes(), scope, depth))
        sizes = self.sizes(1, 1 if name.startswith("arg") else 3)
        if self.chance(0.15):
            return self.call(name, self.irregular_array(sizes[1:], scope, depth))
        if self.chance(0.25) and name in ("sum", "prod", "max", "min", "mean"):
            return self.call(name, self.of_any_shape(scope, depth))
        return self.call(name, (self.array if self.chance(0.4) else self.value)(sizes, scope, depth))

    def loops(self, scope, depth, most_indices):
        """With the scope of the term. A range may be empty."""
        ranges = []
        for _ in range(self.random.choice((1, 1, most_indices))):
            index = self.random.choice(INDICES)
            ranges.append((index, self.integer(scope, (1, 1, 1, 0, 2)), self.integer(scope, (1, 2, 2, 3, 3))))
            scope = with_name(scope, index)
        return Loops(ranges, self.condition((), scope, depth - 1) if self.chance(0.3) else None), scope

    def over_indices(self, sizes, scope, depth):
        names = ("sum", "sum", "prod", "max", "min", "mean", *("argmax", "argmin") * (not sizes))
        return self.reduction(self.random.choice(names), sizes, scope, depth)

    def reduction(self, name, sizes, scope, depth):
        """Of a comprehension. In brackets that is an array, all of whose entries are reduced."""
        self.functions.add(name)
        gives_index = name.startswith("arg")
        loops, inner = self.loops(scope, depth, 1 if gives_index else 2)
        in_brackets = not (sizes or gives_index or name == "mean") and self.chance(0.4)
        term_sizes = self.sizes(most=2) if in_brackets else sizes
        term = (self.condition if name in ("all", "any") else self.value)(term_sizes, inner, depth)
        filler = self.random.choice((None, None, None, 0, 2)) if sizes and name not in ("all", "any") else None
        if filler is not None:
            term = cases(self.condition((), inner, 0), term, constant(filler), sizes)

        def meaning(at):
            places = loops.places(at)
            if any(place is None for place in places):
                return filled(sizes, UNDEFINED)
            terms = [term.meaning(place) for place in places]
            indices = [place[loops.ranges[0][0]] for place in places]
            return spread(at.reduced(name, model.entries(terms) if in_brackets else terms, indices), sizes)

        text = f"[{term.text}{loops.text}]" if in_brackets else f"{term.text}{loops.text}"
        whole = Formula(f"{name}({text})", meaning)
        # A number other than 0 that stands for an array must meet a true one before it is summed.
        return operation(whole, "*", self.leaf(sizes, scope)) if filler else whole

    def definition(self, sizes, scope, depth):
        name, inner, requirement = next(self._names), self.declared, None
        names = self.random.sample(("x", "i", "n", "u", "s"), self.random.choice((0, 1, 1, 2)))
        args = {}
        for parameter in names:
            own = self.random.choice((sizes, (), self.sizes()))
            args[parameter], inner = self.value(own, scope, depth), with_name(inner, parameter, own, "number")
        body = self.value(sizes, inner, depth)
        if self.chance(0.3):
            own = self.random.choice((sizes, (), (2,)))
            requirement = comparison(self.leaf(own, inner), self.random.choice((">", "!=")), constant(-1))
        head = f"{name}({', '.join(names)})" if names else name
        self.lets.append(f"{head} = {body.text}" + (f" given {requirement.text}" if requirement else ""))

        def meaning(at):
            inside = at.in_definition({parameter: arg.meaning(at) for parameter, arg in args.items()})
            truth = requirement.meaning(inside) if requirement else ONE
            truth = truth if model.shape(truth) == sizes else at.call("all", truth)
            return entrywise(model.chosen, truth, body.meaning(inside), UNDEFINED)

        return Formula(f"{name}({', '.join(arg.text for arg in args.values())})" if names else name, meaning)

    def recurrence(self, sizes, scope, depth):
        """A vector is either an entry of a sequence with one subscript, or a row of one with two."""
        name, first, lag = next(self._names), self.random.choice((1, 1, 0)), self.random.choice((0, 1))
        by_entry = sizes in ((2,), (3,)) and self.chance(0.5)
        own_sizes, rest = ((), ", i") if by_entry else (sizes, "")

        def term(at, t):
            if t is None or t < first:
                return filled(sizes, UNDEFINED)
            bound, line = ({}, start) if t == first else ({"t": Fraction(t - 1 + lag)}, step)
            if by_entry:
                return [line.meaning(at.in_definition(bound | {"i": Fraction(i + 1)})) for i in range(sizes[0])]
            return spread(line.meaning(at.in_definition(bound)), sizes)

        place = "t - 1" if lag else "t"
        row = Formula(f"{name}[{place}]", lambda at: term(at, int(at["t"]) - lag))
        earlier = subscripted(row, named("i"))._replace(text=f"{name}[{place}, i]") if by_entry else row
        # i is kept from being a subscript, so that just one array gives the length of a row.
        outer = with_name(self.declared, "i", (), "number") if by_entry else self.declared
        inner = with_name(outer, "t")
        is_filled = bool(own_sizes) and self.chance(0.2)
        inner += [] if is_filled else [Leaf(row, sizes, ("t",)), Leaf(earlier, own_sizes, ("t", "i"))]
        if is_filled:
            start = self.leaf((), outer)
        else:
            start = constant(0) if self.chance(0.2) else self.value(own_sizes, outer, depth - 1)
        change = operation(self.value(own_sizes, inner, depth), "+", self.leaf(own_sizes, outer))
        if by_entry:
            change = operation(change, "+", subscripted(named("u" if sizes == (2,) else "v"), named("i")))
        step = operation(earlier, self.random.choice("+-*"), change)
        self.lets.append(f"{name}[{first}{rest}] = {start.text}")
        self.lets.append(f"{name}[{'t' if lag else 't+1'}{rest}] = {step.text}")
        self.sequences[name] = term
        subscript = self.integer(scope, (1, 2, 2, 3))
        entry = Formula(f"{name}[{subscript.text}]", lambda at: term(at, model.integer(subscript.meaning(at))))
        return operation(entry, "*", self.leaf(sizes, scope)) if is_filled else entry

    def fraction(self, sizes, scope, depth):
        """Mostly one in (0, 1/2], where nearly every function is defined."""
        x = self.value(sizes, scope, depth)
        return operation(constant(1), "/", operation(self.call("abs", x), "+", constant(2))) if self.chance(0.8) else x

    def function(self, sizes, scope, depth):
        names = [name for name in model.FUNCTIONS if name not in COSTLY and self.can_give(name, sizes)]
        kinds = (_COMMON, model.OF_NUMBERS, model.OF_ARRAYS, model.OF_LAWS)
        kind = self.random.choice([kind for kind in kinds if set(kind) & set(names)])
        return self.applied(self.random.choice([name for name in names if name in kind]), sizes, scope, depth)

    @staticmethod
    def can_give(name, sizes):
        if name in COSTLY:
            return not sizes
        ranks = {
            **dict.fromkeys(_OF_ANY_SHAPE, (0, 1, 2, 3)),
            **dict.fromkeys(("outer", "product_law", "transpose", "joint_law"), (2, 3)),
            **dict.fromkeys(("output_law", "second_marginal"), (1, 2)),
            "softmax": (1, 2, 3),
            "first_marginal": (1,),
            "matmul": (0, 1, 2),
        }
        if name in ("identity", "inv"):
            return len(sizes) == 2 and sizes[0] == sizes[1]
        return sizes == (2,) if name == "bernoulli" else len(sizes) in ranks.get(name, (0,))

    def applied(self, name, sizes, scope, depth):
        if name in model.REDUCTIONS or name == "len":
            return self.whole_reduction(name, scope, depth)
        arguments = self.arguments_of_laws if name in model.OF_LAWS else self.arguments
        return self.call(name, *arguments(name, sizes, scope, depth), sizes=sizes)

    def arguments(self, name, sizes, scope, depth):
        def value(own):
            return self.value(own, scope, depth)

        def fraction(own=()):
            return self.fraction(own, scope, depth)

        length = self.random.choice((1, 2, 2, 3))
        match name:
            case "dot":
                return [value((length,)), value((length,))]
            case "norm":
                return [value(self.sizes(most=2))]
            case "p_norm":
                orders = [*map(constant, (1, 2, 3, Fraction(3, 2), Fraction(1, 2))), Formula("inf", lambda at: mp.inf)]
                return [value((length,)), self.random.choice(orders)]
            case "matmul":
                cut = self.random.randint(0, 1) if len(sizes) == 1 else len(sizes) // 2
                return [value((*sizes[:cut], length)), value((length, *sizes[cut:]))]
            case "identity":
                return [self.size(sizes[0])]
            case "psd" if self.chance(0.7):
                factor = value((length, 2))
                gram = self.call("matmul", factor, self.call("transpose", factor))
                return [operation(gram, "-", constant(self.random.choice((0, 0, 1))))]
            case "trace" | "det" | "inv" | "psd":
                return [value(sizes or (length, length))]
            case "π":
                return []
            case "abs" | "sign" | "floor" | "ceil" | "softmax":
                return [value(sizes)]
            case "clip":
                return self.operands(3, sizes, scope, depth)
            case "indicator":
                return [self.condition(sizes, scope, depth)]
            case "logsumexp":
                return [value(self.sizes(1))]
            case "outer":
                cut = self.random.randrange(1, len(sizes))
                return [value(sizes[:cut]), value(sizes[cut:])]
            case "transpose":
                return [value((sizes[1], sizes[0], *sizes[2:]))]
            case "is_distribution":
                return [self.law(self.sizes(1), scope, depth) if self.chance(0.7) else value(self.sizes(1))]
            case "bernoulli":
                return [fraction()]
            case "acosh":
                return [operation(fraction(sizes), "+", constant(1))]
            case "zeta":
                return [operation(fraction(sizes), "+", constant(2)), fraction()]
            case "polygamma":
                return [constant(self.random.randint(0, 2)), fraction(sizes)]
            case "binomial":
                return [
                    operation(self.call("abs", value(sizes)), "+", constant(2)),
                    constant(self.random.randint(0, 2)),
                ]
            case "lambertw":
                return [operation(fraction(sizes), "/", constant(-2)), constant(self.random.choice((0, -1)))]
        return [fraction(sizes), *[fraction() for _ in range(model.OF_NUMBERS.get(name, 1) - 1)]]

    def arguments_of_laws(self, name, sizes, scope, depth):
        def law(own):
            return self.law(own, scope, depth)

        def channel(rows, own):
            if self.any_size and rows == 3:
                return self.listed(self.law(own, with_name(scope, "i"), depth), Loops([("i", constant(1), named("K"))]))
            return stacked([law(own) for _ in range(rows)])

        order = constant(self.random.choice((0, Fraction(1, 2), Fraction(1, 2), 1, 2, 3)))
        any_sizes, rows = self.sizes(1), self.random.choice((2, 3))
        match name:
            case "entropy":
                return [law(any_sizes)]
            case "renyi":
                order = Formula("inf", lambda at: mp.inf) if self.chance(0.2) else order
                return [order, law(any_sizes), law(any_sizes)]
            case "product_law":
                cut = self.random.randrange(1, len(sizes))
                return [law(sizes[:cut]), law(sizes[cut:])]
            case "joint_law":
                return [law(sizes[:1]), channel(sizes[0], sizes[1:])]
            case "output_law":
                return [law((rows,)), channel(rows, sizes)]
            case "first_marginal":
                return [law((*sizes, *self.sizes(1, 2)))]
            case "second_marginal":
                return [law((rows, *sizes))]
            case "conditional_entropy" | "mutual_information":
                return [law(self.sizes(2))]
            case "sibson_information" | "augustin_information":
                return [order, law(self.sizes(2, 2))]
        return [law(any_sizes), law(any_sizes)]

    def law(self, sizes, scope, depth):
        """Nearly always a distribution."""
        makers = ("softmax", "bernoulli", "product_law", "joint_law", "output_law", "first_marginal", "second_marginal")
        makers = [name for name in makers if self.can_give(name, sizes)]
        if self.chance(0.04):
            return self.leaf(sizes, scope)
        if depth >= 0 and self.chance(0.5):
            return self.applied(self.random.choice(makers), sizes, scope, depth - 1)
        known = [leaf.formula for leaf in scope if leaf.kind == "law" and leaf.sizes == sizes]
        return self.random.choice(known) if known and self.chance(0.8) else constant(self.masses(sizes))

    def masses(self, sizes):
        """A distribution, which may have zeros."""
        weights = entrywise(lambda _: Fraction(self.random.choice((0, 1, 1, 2, 3))), filled(sizes, 0))
        total = sum(model.entries(weights))
        return entrywise(lambda x: x / total if total else ONE / math.prod(sizes), weights)

    def around(self, inner, sizes, depth):
        """A formula that has `inner` as a part."""
        if self.chance(0.5):
            return operation(inner, self.random.choice("+*"), self.value(sizes, self.declared, depth)), sizes
        if sizes and self.chance(0.7):
            return self.call(self.random.choice(("sum", "max", "min")), inner), ()
        return inner, sizes

    def point(self):
        point = {name: self.masses(sizes) for name, sizes in LAWS.items()}
        for name, sizes in ARRAYS.items():
            point[name] = entrywise(lambda _: self.random.choice(NUMBERS), filled(sizes, ZERO))
        return point


@dataclass
class Case:
    """A formula, and some points that share their sizes."""

    seed: int
    formula: Formula
    sizes: tuple[int, ...]
    lets: list[str]
    points: list[dict]
    any_size: bool
    functions: set[str]
    # For each recurrence, its entry in a model and at a subscript.
    sequences: dict[str, Callable]

    def __str__(self):
        values = [{name: text_of(value) for name, value in point.items()} for point in self.points]
        return f"seed {self.seed}: {self.formula.text} where {self.lets} at {values}"

    @property
    def extended(self):
        return not self.functions.isdisjoint({*model.OF_LAWS, "is_distribution"})

    def sizes_text(self, sizes):
        return f"({', '.join('K' if size == 3 and self.any_size else str(size) for size in sizes)})"

    def range_of(self, name, sizes):
        return f"{name} in reals" + f"^{self.sizes_text(sizes)}" * bool(sizes)

    @property
    def ranges(self):
        known = {name: self.range_of(name, sizes) for name, sizes in ARRAYS.items()}
        known |= {name: f"{name} in simplex{self.sizes_text(sizes)}" for name, sizes in LAWS.items()}
        known |= {"n": "n in 0..9", "K": "K in 1..9"}
        return [known[name] for name in self.points[0]]

    def models(self, in_doubles=False):
        return [Model(point, self.extended, in_doubles) for point in self.points]

    def truths(self, in_doubles=False):
        """At each point, the value and all that the model met; None if the model is unsure at some point."""
        try:
            with mp.workdps(model.DIGITS):
                return [(self.formula.meaning(at), at.met) for at in self.models(in_doubles)]
        except Unsure:
            return None

    @cached_property
    def values(self):
        truths = self.truths()
        return truths and [value for value, _ in truths]


@cache
def drawn(seed):
    """Every other seed gives a function its turn, in which it has a value. The rest are for the other forms."""
    if seed % 2:
        return _case(seed, Generator(seed), None)
    name = model.FUNCTIONS[seed // 2 % len(model.FUNCTIONS)]
    attempts = (_case(seed, Generator(f"{seed} {attempt}"), name) for attempt in range(20))
    return next(case for case in attempts if any(name in met for _, met in case.truths() or ()))


def _case(seed, generator, name):
    sizes, scope = generator.sizes(), generator.declared
    if name is None:
        formula = generator.value(sizes, scope, generator.random.choice((2, 3, 3)))
    else:
        while not generator.can_give(name, sizes):
            sizes = generator.sizes()
        formula, sizes = generator.around(generator.applied(name, sizes, scope, 1 - (name in COSTLY)), sizes, 1)
    words = set(re.findall(r"\w+", " ".join([formula.text, *generator.lets])))
    hidden = [f"{word}(x) = 7" for word in HIDDEN if word not in words and generator.chance(0.03)]
    shared = {"n": Fraction(generator.random.randint(0, 3)), "K": Fraction(3)}
    used = words | ({"K"} if generator.any_size else set())
    points = [generator.point() | shared for _ in range(POINTS)]
    points = [{name: value for name, value in point.items() if name in used} for point in points]
    lets = generator.random.sample([*generator.lets, *hidden], len(generator.lets) + len(hidden))
    return Case(seed, formula, sizes, lets, points, generator.any_size, generator.functions, generator.sequences)

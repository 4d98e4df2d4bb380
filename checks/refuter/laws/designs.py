"""The skeletons of laws: which coins are tossed, and which of them each random variable reads.

A design leaves two tables open, the `levels` that the variables take and the `weights` of the sides of its coins.
Independence comes from the skeleton, so it survives any change to them, and any rounding.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, count, product

import numpy as np

from lemmata.checks.refuter.laws.units import Cast, Unit
from lemmata.numerics.effort import METER

_MOST_OUTCOMES, _CROWDED, _MOST_LEVELS = 256, 32, 160
# How a unit depends on its parents. With the first three it has a coin of its own, and they decide that coin's
# weights, its values, or both. With the others they decide the unit alone.
_STYLES = ("alone", "channel", "shifted", "tree", "function", "coarse", "copy", "mirror", "parity", "spike", "twin")


@dataclass(frozen=True, eq=False)
class Design:
    sizes: dict[str, int]
    # For each variable, the place in `levels` of each entry at each outcome.
    slots: dict[str, np.ndarray]
    # The probability of an outcome is the product of the weights at the places in its row.
    factors: np.ndarray
    # The coin of each weight. The sides of a coin stand together, and their weights sum to 1.
    coins: np.ndarray
    # Of each level, its number among the alternatives that one coin chooses from.
    ranks: np.ndarray
    is_fair: bool = False
    # If not 0, the arrays have that many independent rows, and an outcome stands for all the orders of its own.
    rows: int = 0

    @property
    def outcomes(self) -> int:
        return len(self.factors)

    @cached_property
    def key(self) -> tuple[object, ...]:
        arrays = (*self.slots.values(), self.factors, self.coins)
        return *self.sizes.values(), self.is_fair, *[array.tobytes() for array in arrays]

    @cached_property
    def entries(self) -> int:
        return sum(slots.size for slots in self.slots.values())

    @cached_property
    def first_sides(self) -> np.ndarray:
        return np.flatnonzero(np.diff(self.coins, prepend=-1))

    def normalised(self, weights: np.ndarray) -> np.ndarray:
        return weights / np.add.reduceat(weights, self.first_sides, axis=-1)[..., self.coins]


class _TooLarge(Exception):
    pass


class _Builder:
    """Each unit has a state at each outcome, which selects its value from a table."""

    def __init__(self, cast: Cast, rng: np.random.Generator) -> None:
        self.cast, self.rng = cast, rng
        self.factors = np.zeros((1, 0), dtype=int)
        self.coins: list[int] = []
        self.ranks: list[int] = []
        self.states: dict[Unit, np.ndarray] = {}
        # Where its table starts among the levels, and its coins among the weights, with their number of sides.
        self.tables: dict[Unit, int] = {}
        self.tossed: dict[Unit, tuple[int, int]] = {}

    def joint(self, units: list[Unit]) -> np.ndarray:
        state = np.zeros(len(self.factors), dtype=int)
        for unit in (unit for unit in units if self.states[unit].any()):
            state = np.unique(state * (self.states[unit].max() + 1) + self.states[unit], return_inverse=True)[1]
        return state

    def new_coins(self, number: int, sides: int) -> int:
        start, first = len(self.coins), self.coins[-1] + 1 if self.coins else 0
        self.coins += [first + coin for coin in range(number) for _ in range(sides)]
        return start

    def toss(self, start: int, sides: int, which: np.ndarray) -> np.ndarray:
        """Split every outcome by the coin that `which` names there. Gives the side at each new outcome."""
        if len(self.factors) * sides > _MOST_OUTCOMES:
            raise _TooLarge
        side = np.tile(np.arange(sides), len(self.factors))
        self.states = {unit: np.repeat(state, sides) for unit, state in self.states.items()}
        column = start + np.repeat(which, sides) * sides + side
        self.factors = np.column_stack([np.repeat(self.factors, sides, axis=0), column])
        return side

    def assign(self, unit: Unit, state: np.ndarray, like: Unit | None = None, period: int = 0) -> None:
        """It takes the table of `like`, or a new one."""
        self.states[unit] = state
        if like and like.width == unit.width and self.states[like].max() >= state.max():
            self.tables[unit] = self.tables[like]
            return
        self.tables[unit], states = len(self.ranks), int(state.max()) + 1
        self.ranks += [place % (period or states) for place in range(states) for _ in range(unit.width)]
        if len(self.ranks) > _MOST_LEVELS:
            raise _TooLarge

    def add(self, unit: Unit, style: str, sides: int, parents: list[Unit], like: Unit | None) -> None:
        """With a coin of its own. `like` lends its coins and its table."""
        given = self.joint(parents)
        which = given if style in ("channel", "tree") else 0 * given
        if like and like in self.tossed:
            start, sides = self.tossed[like]
        else:
            start = self.new_coins(int(which.max()) + 1, sides)
        self.tossed[unit], side = (start, sides), self.toss(start, sides, which)
        base = np.repeat(given, sides) * sides if style in ("shifted", "tree") else 0
        self.assign(unit, base + side, like, sides)

    def derive(self, unit: Unit, style: str, parents: list[Unit]) -> None:
        """As a function of its parents."""
        given, first = self.joint(parents), self.states[parents[0]]
        kin = next((parent for parent in reversed(parents) if parent.name == unit.name), None)
        match style:
            case "function":
                self.assign(unit, given)
            case "coarse":
                self.assign(unit, self.rng.permutation(given.max() + 1)[given] % 2)
            case "copy":
                self.assign(unit, self.states[kin or parents[-1]], kin or parents[-1])
            case "mirror":
                self.assign(unit, first.max() - first, parents[0])
            case "parity":
                self.assign(unit, sum(self.states[parent] for parent in parents) % (first.max() + 1), kin)
            case "spike":
                self.assign(unit, (first == (unit.row or 0) % (first.max() + 1)).astype(int))

    def design(self, is_fair: bool = False) -> Design:
        METER.spend(150 + 60 * len(self.cast.units))
        slots = {}
        for name, shape in self.cast.shapes.items():
            rows = [
                self.tables[unit] + self.states[unit][:, None] * unit.width + np.arange(unit.width)
                for unit in self.cast.units
                if unit.name == name
            ]
            slots[name] = np.concatenate(rows, axis=1).reshape(-1, *shape)
        return Design(self.cast.sizes, slots, self.factors, np.array(self.coins), np.array(self.ranks), is_fair)


def designs(cast: Cast, rng: np.random.Generator, with_constants: bool) -> Iterator[Design]:
    """The plain families, and then random mixtures of them without end. Some will not meet the hypotheses."""
    names, seen, repeats = list(cast.shapes), set(), 0
    plain = [("tree" if len(cast.units) < 8 else "twin", 1)] if with_constants else []
    plain += [("function", 2), ("channel", 2), ("twin", 2), ("tree", 2), ("function", 3), ("copy", 2)]
    plain += [("fair", 2), ("channel", 3), ("alone", 2), ("function", 4), ("tree", 3)]
    for turn in count():
        if turn < len(plain):
            styles, sides = dict.fromkeys(names, plain[turn][0]), dict.fromkeys(names, plain[turn][1])
        else:
            styles = {name: str(rng.choice(_STYLES)) for name in names}
            sides = {name: int(rng.choice([1, 2, 2, 2, 2, 2, 3, 3, 4, 6][len(names) == 1 :])) for name in names}
            if rng.random() < (0.4 if len(cast.separations) > 1 else 0.15):
                styles = dict.fromkeys(names, "fair")
        # A variable with a short range mostly takes all of it.
        if (sides[names[0]] > 1 and turn < 3) or (turn >= len(plain) and rng.random() < 0.6):
            sides |= cast.choices
        try:
            if "fair" in styles.values():
                design = _on_fair_coins(cast, rng)
            else:
                design = _network(cast, styles, sides, rng, shuffled=turn >= len(plain))
        except _TooLarge:
            design = None
        repeats = repeats + 1 if design is None or design.key in seen else 0
        if repeats > 12:
            return
        if design and not repeats:
            seen.add(design.key)
            yield design


def _network(
    cast: Cast, styles: dict[str, str], sides: dict[str, int], rng: np.random.Generator, shuffled: bool
) -> Design:
    """Each unit depends on earlier ones, other than those that a hypothesis separates from it."""
    builder, is_sparse = _Builder(cast, rng), shuffled and rng.random() < 0.3
    recipes: dict[Unit, tuple[str, list[Unit]]] = {}
    for unit in cast.ordered(rng if shuffled else None):
        if (model := cast.alike.get(unit)) in recipes and model:
            style, parents = recipes[model]
            builder.add(unit, style, 0, parents, model)
            continue
        style, earlier = styles[unit.name], list(builder.states)
        METER.spend(100 + 6 * len(earlier))
        parents = [other for other in earlier if not cast.separates(unit, other)]
        parents = parents[-1:] if is_sparse else parents
        if style in _STYLES[4:-1] and parents and not cast.needs_coin(unit):
            builder.derive(unit, style, parents)
            continue
        like = None
        if style == "twin":
            like = next((other for other in reversed(earlier) if recipes.get(other, ("",))[0] == "twin"), None)
        elif style in _STYLES[4:]:
            style = "tree"
        recipes[unit] = style, parents
        # Of many independent units, only the first few can be given a choice.
        is_full = len(builder.factors) * sides[unit.name] > _CROWDED and len(cast.units) > 6 and unit not in cast.alike
        builder.add(
            unit, "alone" if is_full else style, 1 if is_full else sides[unit.name], parents, None if is_full else like
        )
    return builder.design()


def _on_fair_coins(cast: Cast, rng: np.random.Generator) -> Design:
    """Each unit reads a sum of fair coins. Different sums are independent in pairs, and no more than that."""
    builder, units = _Builder(cast, rng), cast.units
    least = max(2, math.ceil(math.log2(len(units) + 1)))
    tosses, is_shared = least + int(rng.random() < 0.3), rng.random() < 0.5
    for _ in range(tosses):
        builder.toss(builder.new_coins(1, 2), 2, np.zeros(len(builder.factors), dtype=int))
    bits = np.array(list(product((0, 1), repeat=tosses)))
    sums = [list(chosen) for size in range(1, tosses + 1) for chosen in combinations(range(tosses), size)]
    picks = rng.choice(len(sums), len(units), replace=rng.random() < 0.4)
    for unit, pick in zip(units, picks):
        kin = next((other for other in builder.states if other.name == unit.name and is_shared), None)
        like = cast.alike.get(unit, kin)
        builder.assign(unit, bits[:, sums[pick]].sum(axis=1) % 2, like if like in builder.states else None)
    return builder.design(is_fair=True)

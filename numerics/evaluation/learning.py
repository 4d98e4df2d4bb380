"""The built-in quantities of a learning problem, from which the library defines all the others."""

import numpy as np

from lemmata.numerics.evaluation.arrays import Arrays, ShapeError
from lemmata.numerics.evaluation.values import CONTEXT, Space, Value, with_rank


def quantity(name: str, args: list[Value], space: Space | None, arrays: Arrays) -> Value:
    if name == "_augustin":
        return _augustin(args[0], args[1], args[2], space, arrays)
    assert space
    return _function(name, args[0], space, arrays) if args else _constant(name, space, arrays)


def _constant(name: str, space: Space, arrays: Arrays) -> Value:
    size, inputs, labels = space.hypotheses.shape[CONTEXT:]
    sizes = {"n": space.n, "size": size, "inputs": inputs, "labels": labels}
    if name in sizes:
        return arrays.number(sizes[name])
    if name == "drawn":
        return Value(arrays.arithmetic.integers(np.arange(1, size + 1)[None, None]))
    return Value(getattr(space, name))


def _function(name: str, x: Value, space: Space, arrays: Arrays) -> Value:
    arithmetic, data = arrays.arithmetic, x.data
    if name in ("train_mean", "train_product"):
        if x.shape != space.joint.shape[CONTEXT:] or x.sequences:
            raise ShapeError(f"{name} takes a table with a row for each input and a column for each label")
        if name == "train_product":
            return Value(space.over_draws("*", data))
        return arrays.apply("/", Value(space.over_draws("+", data)), arrays.number(space.n))
    if name == "by_hypothesis":
        spread = np.broadcast_to(data, (*data.shape[:2], space.posterior.shape[-1], *x.shape))
        return Value(spread[:, :, None], x.sequences)
    if name == "by_sample":
        return Value(space.by_sample(data), sequences=True)
    if name == "mean" and data.shape[2] == 1:
        return Value(space.sum_over_samples(data, with_hypothesis=False), x.sequences)
    joint_sums = space.sum_over_samples(data, with_hypothesis=True)
    if name == "mean":
        return Value(arithmetic.reduce("+", np.moveaxis(joint_sums, 2, -1))[:, :, None], x.sequences)
    chances = space.sum_over_samples(arrays.true.data, with_hypothesis=True)
    return Value(arithmetic.apply("/", joint_sums, with_rank(chances, len(x.shape))), x.sequences)


def _augustin(order: Value, weights: Value, channel: Value, space: Space | None, arrays: Arrays) -> Value:
    """A channel from sample sequences has them on its last axis."""
    masses, rows = weights.data, channel.data
    if space and weights.sequences:
        masses, rows = space.weigh_sequences(masses), np.swapaxes(rows, -1, -2)
    elif len(channel.shape) != 2:
        raise ShapeError("a joint law is a matrix")
    return Value(arrays.arithmetic.augustin(order.data, masses, rows))

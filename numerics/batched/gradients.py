"""Derivatives by formula. Autograd would differentiate the tricks that keep a value accurate, and lose digits."""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from inspect import signature
from typing import Any

from lemmata.numerics.batched.namespaces import Array

# From the value and the arguments, the derivative by each argument: the value's axes, then any of the argument's own.
Slopes = Callable[..., Sequence[Array | None]]


def with_slopes(slopes: Slopes) -> Callable[[Callable[..., Array]], Callable[..., Array]]:
    """For a function of float64 arrays. `slopes` is itself differentiated for derivatives of higher order."""

    def decorate(function: Callable[..., Array]) -> Callable[..., Array]:
        @wraps(function)
        def chosen(*args: Array, **named: Array) -> Array:
            args = signature(function).bind(*args, **named).args if named else args
            if any(getattr(x, "requires_grad", False) for x in args):
                return _torch_function(function, slopes).apply(*args)
            return function(*args)

        return chosen

    return decorate


@cache
def _torch_function(function: Callable[..., Array], slopes: Slopes) -> Any:
    import torch

    def weighted(weight: Array, slope: Array) -> Array:
        """What has no weight adds nothing, even where its slope overflows."""
        weight = weight[(..., *[None] * (slope.ndim - weight.ndim))]
        return weight * torch.where((weight == 0) & ~slope.isfinite(), 0.0, slope)

    class ByFormula(torch.autograd.Function):
        generate_vmap_rule = True

        @staticmethod
        def forward(*args: Array) -> Array:
            return function(*args)

        @staticmethod
        def setup_context(ctx: Any, args: Sequence[Array], value: Array) -> None:
            ctx.save_for_backward(value, *args)
            ctx.save_for_forward(value, *args)

        @staticmethod
        def backward(ctx: Any, weight: Array) -> tuple[Array | None, ...]:
            value, *args = ctx.saved_tensors
            triples = zip(args, slopes(value, *args), ctx.needs_input_grad)
            return tuple(
                weighted(weight, s).sum_to_size(x.shape) if needed and s is not None else None
                for x, s, needed in triples
            )

        @staticmethod
        def jvp(ctx: Any, *steps: Array) -> Array:
            value, *args = ctx.saved_tensors
            parts = [
                weighted(step.expand(slope.shape), slope).reshape(*value.shape, -1).sum(-1)
                for step, slope in zip(steps, slopes(value, *args))
                if step is not None and slope is not None
            ]
            return sum(parts, torch.zeros_like(value))

    return ByFormula

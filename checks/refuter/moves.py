"""The steps of the local descent."""

from dataclasses import replace

import numpy as np

from lemmata.checks.refuter import problems
from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.sampling import Sampler
from lemmata.numerics.formulas.declarations import Simplex, Variable


def moved(sampler: Sampler, batch: Batch, earlier: Batch, frozen: np.ndarray) -> Batch:
    """A neighbour of each instance. `earlier` is where it last came from; frozen[instance, k] pins variable k."""
    rng, count, names = sampler.rng, batch.count, list(batch.values)
    step = 10.0 ** np.where(rng.random(count) < 0.7, rng.uniform(-2.5, 0.5, count), rng.uniform(-9, 2, count))
    kind, common, onwards = rng.random(count), rng.normal(size=count), 2.0 ** rng.uniform(-1, 3, count)
    alone = np.where(rng.random(count) < 0.4, rng.integers(len(names) + bool(batch.problems) or 1, size=count), -1)

    def choose(
        variable: Variable, shape: tuple[int, ...], low: np.ndarray, high: np.ndarray, before: Batch
    ) -> np.ndarray:
        each, place = (count, *[1] * (len(shape) - 1)), names.index(variable.name)
        x, previous = batch.values[variable.name], earlier.values[variable.name]
        size, which, shared, factor = (array.reshape(each) for array in (step, kind, common, onwards))
        noise = rng.normal(size=shape)
        if len(shape) > 1:
            sparse = noise * (rng.random(shape) * x[0].size < 1.5)
            noise = np.choose(rng.integers(3, size=each), [noise, sparse, problems.shared_noise(x, rng)])
        # Steps are multiples of the distance to an anchor, so that they suit every scale.
        anchor = np.where(rng.random(each) < 0.3, 0, np.where(np.abs(x - low) <= np.abs(high - x), low, high))
        anchor = np.where(np.isfinite(anchor), anchor, 0)
        distance = x - anchor
        scaled = np.where(
            distance == 0,
            x + np.abs(noise) * size * np.where(x < high, 1, -1),
            anchor + distance * np.exp(size * noise),
        )
        ratio = distance / (previous - anchor)
        continued = np.where(
            (ratio > 0) & (factor > 1.5), anchor + distance * ratio**factor, x + factor * (x - previous)
        )
        if isinstance(variable.domain, Simplex):
            shifted = x * np.exp(size * shared * np.cos(2.4 * np.arange(shape[-1])))
            scaled = np.where((x == 0) & (rng.random(each) < 0.8), 0, scaled)
            additive = np.where((noise < -1) & (x < 0.1), 0, x)
        else:
            shifted, additive = x + size * shared, x + size * noise + np.sign(noise) * variable.domain.integer
        cuts = [which < 0.15, which < 0.27, which < 0.35, which < 0.5, which < 0.54]
        options = [
            continued,
            shifted,
            x * np.exp(size * shared),
            additive,
            sampler.fresh(variable, shape, low, high, before),
        ]
        still = frozen[:, place] | ((alone >= 0) & (alone != place) & (kind >= 0.35))
        return np.where(still.reshape(each), x, np.select(cuts, options, scaled))

    if batch.problems and not batch.problems.fixed:
        moving = (alone < 0) | (alone == len(names))
        return sampler.filled(replace(batch, problems=problems.moved(batch.problems, step * moving, rng)), choose)
    return sampler.filled(batch, choose)

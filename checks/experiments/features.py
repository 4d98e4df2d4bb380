"""A data set's features, computed in shards that go to the cache as they finish."""

from dataclasses import replace

import numpy as np

from lemmata.checks.experiments.setting import Cell, Setting
from lemmata.numerics.datasets.backbones import cache_features, cache_path, cached_features, extract_features
from lemmata.numerics.datasets.splits import DataSet
from lemmata.numerics.placement import require

SHARD = 250


def frozen_features(images: DataSet, backbone: str, setting: Setting) -> DataSet:
    train, test = ([x[at : at + SHARD] for at in range(0, len(x), SHARD)] for x in (images.train_x, images.test_x))
    shards = [*train, *test]
    paths = [cache_path(backbone, shard) for shard in shards]
    by_shard = {place: rows for place, path in enumerate(paths) if (rows := cached_features(path)) is not None}
    missing = [place for place in range(len(shards)) if place not in by_shard]
    cells = [Cell(extract_features, {"backbone": backbone, "device": setting.device}, (shards[at],)) for at in missing]
    if cells:
        require("vision", "a backbone", "torch", "transformers")
        setting.progress(f"shards through {backbone}", len(by_shard), len(shards))
    for index, rows in setting.execute(cells):
        by_shard[missing[index]] = rows
        cache_features(paths[missing[index]], rows)
        setting.progress(f"shards through {backbone}", len(by_shard), len(shards))
    train_x, test_x = np.split(np.concatenate([by_shard[place] for place in sorted(by_shard)]), [len(images.train_y)])
    return replace(images, train_x=train_x, test_x=test_x)

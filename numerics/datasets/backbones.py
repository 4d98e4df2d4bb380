"""Features of images from a frozen, pre-trained network, which transformers loads by name or from a folder."""

import io
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from lemmata.numerics.batched.namespaces import to_numpy
from lemmata.numerics.datasets.cache import cache_folder, digest
from lemmata.numerics.errors import InputError, shorten
from lemmata.numerics.files import write_bytes
from lemmata.numerics.placement import full_precision, placed, require, working_bytes

# Part of the cache's path: increase it whenever a change here changes the features.
VERSION = 1
SIDE = 224
_BYTES_PER_IMAGE = 2**26
_LOADING = threading.Lock()


def extract_features(images: np.ndarray, backbone: str, device: str) -> np.ndarray:
    """One float32 row for each image: a transformer's class token, or a convolutional network's pooled output."""
    require("vision", "a backbone", "torch", "transformers")
    import torch

    with _LOADING:
        model, mean, deviation = _load(backbone, _stamp(backbone), device)
    rows, batch = [], min(256, max(1, working_bytes(device) // _BYTES_PER_IMAGE))
    with torch.no_grad(), full_precision(device):
        for start in range(0, len(images), batch):
            x = placed(images[start : start + batch], device).float() / 255
            x = torch.nn.functional.interpolate(x, (SIDE, SIDE), mode="bicubic", antialias=True).clamp(0, 1)
            rows.append(to_numpy(_features(model, (x - mean) / deviation)))
    return np.concatenate(rows)


def cache_path(backbone: str, images: np.ndarray) -> Path:
    folder = re.sub(r"[^\w-]+", "--", backbone)[-80:]
    return cache_folder() / "features" / f"v{VERSION}" / folder / f"{digest(backbone, _stamp(backbone), images)}.npy"


def cached_features(path: Path) -> np.ndarray | None:
    with suppress(OSError, ValueError, EOFError):
        return np.load(path, allow_pickle=False)
    return None


def cache_features(path: Path, features: np.ndarray) -> None:
    buffer = io.BytesIO()
    np.save(buffer, features)
    write_bytes(path, buffer.getvalue())


def _stamp(backbone: str) -> str:
    """A model in a folder may be trained further, and is then another model."""
    files = sorted(Path(backbone).glob("*.safetensors"))
    return "".join(f"{file.resolve()} {file.stat().st_size} {file.stat().st_mtime_ns}" for file in files) or "hub"


def _features(model: Any, pixels: Any) -> Any:
    import torch

    if model.config.model_type == "vit_mae":
        # It shuffles its patches by this noise, even with none masked.
        patches = torch.arange((SIDE // model.config.patch_size) ** 2, dtype=pixels.dtype, device=pixels.device)
        return model(pixels, noise=patches.expand(len(pixels), -1)).last_hidden_state[:, 0].clone()
    output = model(pixels.contiguous(memory_format=torch.channels_last))
    # Swin has no class token. Those that have one are read before their pooler, which may be untrained.
    has_token = hasattr(getattr(model, "embeddings", None), "cls_token")
    return output.last_hidden_state[:, 0].clone() if has_token else output.pooler_output.flatten(1)


@lru_cache(maxsize=1)
def _load(backbone: str, stamp: str, device: str) -> tuple[Any, Any, Any]:
    import torch
    from transformers import AutoConfig, AutoModel
    from transformers.utils import cached_file

    try:
        with _quiet():
            # No code from the hub is run, and no pickle is read.
            config = AutoConfig.from_pretrained(backbone, trust_remote_code=False)
            if not hasattr(config, "num_channels"):
                raise ValueError(f"a {config.model_type} model is not an encoder of images alone")
            if config.model_type == "vit_mae":
                config.mask_ratio = 0.0
            model = AutoModel.from_pretrained(backbone, config=config, use_safetensors=True, trust_remote_code=False)
            settings = json.loads(Path(str(cached_file(backbone, "preprocessor_config.json"))).read_text())
        mean, deviation = (np.array(settings[key], np.float32).reshape(-1, 1, 1) for key in ("image_mean", "image_std"))
        model = model.float().eval()
        with torch.no_grad():
            _features(model, torch.zeros(1, 3, SIDE, SIDE))
    except Exception as error:  # The hub, transformers and safetensors each have errors of their own.
        cause = shorten(" ".join(str(error).split()), 240)
        raise InputError(f"the backbone '{shorten(backbone)}' could not be loaded: {cause}") from None
    return model.to(device), placed(mean * np.ones((3, 1, 1), np.float32), device), placed(deviation, device)


@contextmanager
def _quiet() -> Iterator[None]:
    """transformers reports at length on the classifier heads that we leave out on purpose."""
    from transformers.utils import logging

    level, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if had_bars:
            logging.enable_progress_bar()

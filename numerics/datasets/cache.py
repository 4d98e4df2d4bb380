"""Where downloads and features are kept, and the digests that name what is kept."""

import hashlib
import os
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path


def cache_folder() -> Path:
    return Path(os.environ.get("LEMMATA_CACHE") or user_cache_path("lemmata", appauthor=False))


def digest(*parts: np.ndarray | str) -> str:
    total = hashlib.sha256()
    for part in parts:
        array = np.ascontiguousarray(part)
        total.update(f"{array.dtype}{array.shape}".encode())
        total.update(array.view(np.uint8).data)
    return total.hexdigest()[:20]

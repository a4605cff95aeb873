"""The folder that holds what pip cannot bring."""

import os
from pathlib import Path

import platformdirs


def cache_dir() -> Path:
    chosen = os.environ.get("ASPECTSTREAM_CACHE_DIR")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_cache_path("aspectstream")

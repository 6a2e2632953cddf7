"""Where tests and benchmarks find the real recordings, which are not part of the project."""

import os
from pathlib import Path

ROOT = Path(__file__).parents[2]


def data_folder() -> Path:
    return Path(os.environ.get("RECORDINGS", ROOT / "recordings")).resolve()

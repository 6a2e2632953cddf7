"""Recordings to frames: one reader for training, evaluation, diagnosis and replay."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from brinell.errors import BrinellError
from brinell.ingest.files.formats import open_source
from brinell.ingest.files.options import ReadOptions
from brinell.ingest.frame import Continuity, Frame
from brinell.ingest.units import parse_unit

__all__ = ["ReadOptions", "read_frames"]


def read_frames(path: Path, options: ReadOptions | None = None) -> Iterator[Frame]:
    """Yield a recording block by block; each frame's time is in seconds into the file."""
    options = options or ReadOptions()
    source = open_source(path, options)
    rate = options.sample_rate or source.columns[0].rate
    if rate is None:
        raise BrinellError(f"{path}: states no sample rate; pass --sample-rate")
    unit, factor = parse_unit(options.unit) if options.unit else (None, 1.0)
    first = round((options.start or 0) * rate)
    last = round((options.end or 1e9) * rate)
    continuity = Continuity.BURST if source.bursts else Continuity.START
    for block in source.read([0], first):
        if block.row >= last:
            return
        samples = np.array(block.columns, np.float32)[:, : last - block.row]
        samples *= factor * options.scale
        yield Frame(samples, rate, block.row / rate, unit, options.rpm, continuity=continuity)
        continuity = Continuity.BURST if source.bursts else Continuity.CONTINUES

"""The fine spectrum: the lines that stand over its floor, each at a fixed order of the shaft."""

from functools import cache

import numpy as np

from brinell.arrays import Floats
from brinell.signal.spectra import Spectra, band_bins, band_count
from brinell.signal.windows import centred

MAX_LINES = 1080  # bins; any error of speed moves higher ones by more than their width
_FLOOR_REACH = 5  # bands to either side


def line_count(window: int) -> int:
    return min(MAX_LINES, band_count(window) * band_bins(window))


def lines(spectra: Spectra, paces: Floats) -> Floats:
    """How far each bin stands out, where it would lie were the shaft slower by `paces`.

    Bins that would come from beyond the spectrum hold zero, as does an average one.
    """
    floors = np.exp(spectra.band_levels @ _lowering(spectra.band_levels.shape[1]))
    heights = floors.repeat(spectra.band_bins, axis=1)
    heights *= spectra.bin_power
    heights += np.float32(1 / spectra.band_bins)
    heights = centred(np.log(heights, out=heights))
    heights[:, -1] = 0
    count, bins = heights.shape
    places = paces[:, None] * np.arange(min(MAX_LINES, bins), dtype=np.float32) + np.float32(0.5)
    nearest = np.minimum(places, bins - 1, out=places).astype(np.intp)
    nearest += bins * np.arange(count)[:, None]
    return np.asarray(heights.take(nearest))


@cache
def _lowering(bands: int) -> Floats:
    """The matrix that gives minus the moving average."""
    near = np.abs(np.arange(bands)[:, None] - np.arange(bands)) <= _FLOOR_REACH
    return np.asarray(near / -near.sum(axis=0), np.float32)

"""The fine spectrum: the lines that stand over its floor, each at a fixed order of the shaft."""

from functools import cache

import numpy as np

from brinell.arrays import Floats, Ints
from brinell.signal.spectra import Spectra, band_bins, band_count
from brinell.signal.windows import row_means

MAX_LINES = 1080  # bins; any error of speed moves higher ones by more than their width
_FLOOR_REACH = 5  # bands to either side


def line_count(window: int) -> int:
    return min(MAX_LINES, band_count(window) * band_bins(window))


def lines(spectra: Spectra, paces: Floats) -> Floats:
    """How far each bin stands out, where it would lie were the shaft slower by `paces`.

    Bins that would come from beyond the spectrum hold zero, as does an average one.
    """
    heights = np.exp(-_floors(spectra.band_levels)).repeat(spectra.band_bins, axis=1)
    heights *= spectra.bin_power
    heights += np.float32(1 / spectra.band_bins)
    np.log(heights, out=heights)
    heights -= row_means(heights)
    heights[:, -1] = 0
    count, bins = heights.shape
    places = paces[:, None] * np.arange(min(MAX_LINES, bins), dtype=np.float32)
    places += np.float32(0.5)
    nearest = np.minimum(places, bins - 1, out=places).astype(np.intp)
    nearest += np.arange(0, count * bins, bins)[:, None]
    return np.asarray(heights.take(nearest))


def _floors(levels: Floats) -> Floats:
    """The moving average of each row."""
    firsts, ends, shares = _neighbours(levels.shape[1])
    totals = np.zeros((len(levels), levels.shape[1] + 1), np.float32)
    levels.cumsum(axis=1, out=totals[:, 1:])
    return np.asarray((totals.take(ends, axis=1) - totals.take(firsts, axis=1)) * shares)


@cache
def _neighbours(bands: int) -> tuple[Ints, Ints, Floats]:
    places = np.arange(bands)
    firsts, ends = (np.clip(places + n, 0, bands) for n in (-_FLOOR_REACH, _FLOOR_REACH + 1))
    return firsts, ends, np.asarray(1 / (ends - firsts), np.float32)

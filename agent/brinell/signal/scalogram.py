"""Morlet scalograms: the time-frequency images of the `scalogram` method."""

from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import pywt

from brinell.arrays import Floats, Ints
from brinell.signal import fft
from brinell.signal.fft import Complexes
from brinell.signal.windows import standardise

WINDOW = 600
SIDE = 64
COLUMN_STEP = 9
MARGIN = 16
WAVELET = "cmor3-6"
# PyWavelets looks the wavelet up in a table of 2**precision values; its default is too coarse
# for this many cycles, and leaks high frequencies into the low rows.
PRECISION = 18
# Cycles per sample, top row first. The top is where the resampler's passband ends. Square-root
# spacing gives most rows to the resonances that impacts excite, and leaves no gap lower down.
FREQUENCIES = np.linspace(np.sqrt(0.45), np.sqrt(0.02), SIDE) ** 2
# Black and white, in decibels relative to white noise as strong as the signal.
FLOOR_DB = -40.0
CEILING_DB = 20.0
# Samples to either side beyond which the longest wavelet has died away.
_REACH = 1900
_ROW_GROUPS = (0, 48, SIDE)  # the upper rows have short wavelets, and so need less padding
_BLOCK = 4  # signals whose working arrays fit in cache


def scalogram(signals: Floats) -> Floats:
    """Signals x samples -> signals x 3 x 64 x columns, RGB from 0 to 1, whatever the gain.

    A window of 600 samples gives a square image. A longer signal gives a wider one.
    """
    columns = len(column_positions(signals.shape[1]))
    images = np.empty((len(signals), 3, SIDE, columns), np.float32)
    for start in range(0, len(signals), _BLOCK):
        images[start : start + _BLOCK] = paint(levels(signals[start : start + _BLOCK]))
    return images


def levels(signals: Floats) -> Floats:
    """Signals x samples -> signals x 64 x columns, from 0 at `FLOOR_DB` to 1 at `CEILING_DB`."""
    image = np.square(np.abs(coefficients(standardise(signals))))
    image *= 10 ** (-FLOOR_DB / 10) / _white_noise_power()
    np.log1p(image, out=image)
    image *= 10 / np.log(10) / (CEILING_DB - FLOOR_DB)
    return np.minimum(image, 1, out=image)


def paint(level: Floats) -> Floats:
    """Colour levels black, red, yellow, white. The mean of the three channels is the level."""
    colours = 3 * level[:, None] - np.arange(3, dtype=np.float32)[:, None, None]
    return np.clip(colours, 0, 1, out=colours)


def column_positions(length: int) -> range:
    """The samples on which the columns of a signal's image are centred."""
    return range(MARGIN, length - MARGIN, COLUMN_STEP)


def coefficients(signals: Floats) -> Complexes:
    """What `pywt.cwt` gives at `column_positions`, as signals x rows x columns.

    Each wavelet passes a band narrower than the rate of the columns, so a short inverse FFT of
    that band alone yields the columns, and the samples between them are never computed.
    """
    length = signals.shape[1]
    columns = len(column_positions(length))
    image = np.empty((len(signals), SIDE, columns), np.complex64)
    for first, end in pairwise(_ROW_GROUPS):
        bins, gains = _bands(length, first, end)
        bands = fft.fft(signals, COLUMN_STEP * bins.shape[1]).take(bins, axis=1)
        bands *= gains
        image[:, first:end] = fft.ifft(bands)[..., :columns]
    return image


@lru_cache(maxsize=4)
def _bands(length: int, first: int, end: int) -> tuple[Ints, Complexes]:
    """For each of these rows, the FFT bins around its frequency and the wavelet's gain at them."""
    frequencies = FREQUENCIES[first:end]
    reach = round(_REACH * FREQUENCIES[-1] / frequencies[-1])
    width = fft.fast_size(-(-(length + reach) // COLUMN_STEP))
    size = COLUMN_STEP * width
    lags = np.arange(-reach, reach + 1)
    responses = np.zeros((len(frequencies), size), np.complex64)
    places = (lags - column_positions(length).start) % size
    np.add.at(responses.T, places, _impulse_responses()[first:end, _REACH + lags].T)
    lowest = np.round(frequencies * size).astype(np.int64)[:, None] - width // 2
    # Sampling every ninth value folds bin k onto k modulo the width: put each where it lands.
    bins = (lowest + (np.arange(width) - lowest) % width) % size
    gains = np.take_along_axis(np.fft.fft(responses), bins, axis=1) * width
    return bins, gains.astype(np.complex64)


@cache
def _impulse_responses() -> Complexes:
    impulse = np.zeros(2 * _REACH + 1)
    impulse[_REACH] = 1
    scales = pywt.frequency2scale(WAVELET, FREQUENCIES)
    responses, _ = pywt.cwt(impulse, scales, WAVELET, method="fft", precision=PRECISION)
    return np.asarray(responses, np.complex64)


@cache
def _white_noise_power() -> float:
    """The power that white noise of unit variance has in a row: the same for all of them."""
    return float(np.mean(np.sum(np.abs(_impulse_responses()) ** 2, axis=1)))

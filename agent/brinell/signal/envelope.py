"""Envelopes of a bank of frequency bands, and their spectra in orders of shaft speed."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from brinell.arrays import Floats
from brinell.signal import fft
from brinell.signal.fft import Complexes
from brinell.signal.spectrum import Spectrum

Band = tuple[float, float]  # Hz
_Bin = TypeVar("_Bin", np.float32, np.complex64)

_RESONANCE = 1200.0  # Hz, the width of a housing's with its skirts
_RESONANCE_SHARE = 1 / 3  # of the spectrum at most, since low resonances are narrower
# Each overlaps the next by half. The FFT transforms four rows in about the time of one.
_BAND_COUNTS = (1, 4, 8, 12)
_FEWEST_BINS = 32  # in a band
_BLOCKS = 8  # per band, whitened one by one
_EDGE_SAMPLES = 4  # the FFT joins a record's two ends, and the joint looks like an impact
# Squaring doubles the bandwidth, and what does not fit folds back. This share of the orders is kept
# clean, which covers the fundamentals; the rest gains only the envelope's faint upper end.
_CLEAN_SHARE = 1 / 3
_MEDIAN_POWER = 0.693  # of noise in a bin, as a share of its mean
_DUST = 1e-12  # power of rounding errors, which must not be raised to a signal


class Envelopes(Struct, frozen=True):
    """Squared envelopes relative to their mean: 0 is steady, and 1 is twice the mean power."""

    values: Floats  # bands x samples
    revolutions: float
    bands: Sequence[Band]


def band_envelopes(spectrum: Spectrum, shaft: float, top_order: float) -> Envelopes:
    """Demodulate each band, for orders up to `top_order`. `shaft` is the speed in Hz."""
    top_bin = int(top_order * shaft / spectrum.resolution)
    bands, half, size = _layout(len(spectrum.bins) - 1, spectrum.resolution, top_bin)
    dust = _DUST / spectrum.size**2
    halves = _whiten(_blocks(spectrum.bins, len(bands), half), dust).reshape(-1, half)
    shifted = np.zeros((len(bands), size), np.complex64)
    shifted[:, :half], shifted[:, half : 2 * half] = halves[:-1], halves[1:]
    length = round(size * len(spectrum.samples) / spectrum.size)
    values = np.abs(fft.ifft(shifted)[:, :length])
    values *= values
    mean = values.dot(_inner_mean(length))[:, None]
    values -= mean
    values *= np.reciprocal(mean + _DUST / size**2)
    values[:, :_EDGE_SAMPLES] = values[:, -_EDGE_SAMPLES:] = 0
    return Envelopes(values, shaft * length / (size * spectrum.resolution), bands)


def tonal_shares(spectrum: Spectrum, bands: Sequence[Band]) -> Floats:
    """How much of each band's whitened power lies in lines, rather than in the noise between."""
    half = round(bands[0][1] / (2 * spectrum.resolution))
    blocks = np.sort(_blocks(spectrum.power, len(bands), half))
    noise = blocks[:, blocks.shape[1] // 2] / (_MEDIAN_POWER * blocks.mean(axis=1) + _DUST**2)
    halves = noise.reshape(len(bands) + 1, -1).sum(axis=1)
    shares: Floats = 1 - (halves[:-1] + halves[1:]) / _BLOCKS
    return shares


@lru_cache(maxsize=1024)
def _layout(span: int, resolution: float, top_bin: int) -> tuple[Sequence[Band], int, int]:
    """The bands that `span` bins are cut into, the bins in half of one, and its FFT's length."""
    resonance = min(_RESONANCE / resolution, _RESONANCE_SHARE * span)
    narrowest = max(resonance, top_bin, _FEWEST_BINS)
    count = max((n for n in _BAND_COUNTS if 2 * span / (n + 1) >= narrowest), default=1)
    width = 2 * span // ((count + 1) * _BLOCKS) * _BLOCKS
    top_bin = min(top_bin, width)
    size = fft.fast_size(max(width + int(_CLEAN_SHARE * top_bin), 2 * top_bin))
    step = width * resolution / 2
    return tuple((i * step, (i + 2) * step) for i in range(count)), width // 2, size


def _blocks(bins: NDArray[_Bin], bands: int, half: int) -> NDArray[_Bin]:
    return bins[1 : 1 + (bands + 1) * half].reshape(-1, 2 * half // _BLOCKS)


def _whiten(blocks: Complexes, dust: float) -> Complexes:
    """Give each block of bins the same power, so that no loud tone rules its band."""
    parts = blocks.view(np.float32)
    gains = (np.vecdot(parts, parts) + dust) ** -0.5
    whitened: Complexes = (parts * gains[:, None]).view(np.complex64)
    return whitened


@lru_cache(maxsize=64)
def _inner_mean(length: int) -> Floats:
    """Weights that average all samples but those at the edges."""
    inner = length - 2 * _EDGE_SAMPLES
    return np.pad(np.full(inner, 1 / inner, np.float32), _EDGE_SAMPLES)


def order_spectra(envelopes: Envelopes, orders: Floats, span: float) -> tuple[Floats, int]:
    """Squared modulation depth at `orders` in each band, and how many pieces were averaged.

    A piece is about `span` revolutions long.
    """
    bands, samples = envelopes.values.shape
    pieces = max(round(envelopes.revolutions / span), 1)
    length = samples // pieces
    size = fft.fast_size(2 * length)  # padded, so no line falls between bins
    spectra = fft.rfft(envelopes.values[:, : pieces * length].reshape(bands, pieces, length), size)
    nearest = (orders * (size * envelopes.revolutions / samples) + 0.5).astype(np.intp)
    power = np.abs(spectra[:, :, : nearest[-1] + 1])
    power *= power
    power = power.sum(axis=1) if pieces > 1 else power[:, 0]
    power *= 4 * size**2 / (pieces * length**2)
    return power.take(nearest, axis=1, mode="clip"), pieces


def extend(earlier: Envelopes | None, latest: Envelopes, density: float, keep: float) -> Envelopes:
    """Join a slow shaft's envelopes, thinned to `density` samples a revolution.

    Only the last `keep` revolutions stay.
    """
    samples = latest.values.shape[1]
    count = min(max(round(latest.revolutions * density), 1), samples)
    edges = np.arange(count + 1) * samples // count
    values = np.add.reduceat(latest.values, edges[:-1], axis=1) * np.float32(count / samples)
    revolutions = latest.revolutions
    if earlier and len(earlier.values) == len(values):
        values = np.concatenate([earlier.values, values], axis=1)
        revolutions += earlier.revolutions
    kept = min(round(values.shape[1] * keep / revolutions), values.shape[1])
    return Envelopes(values[:, -kept:], revolutions * kept / values.shape[1], latest.bands)

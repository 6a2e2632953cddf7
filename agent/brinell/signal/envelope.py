"""Envelopes of a bank of frequency bands, and their spectra in orders of shaft speed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from brinell.arrays import Floats
from brinell.signal.spectrum import Complexes, Spectrum

Band = tuple[float, float]  # Hz

_RESONANCE = 1200.0  # Hz, the width of a housing's with its skirts
_RESONANCE_SHARE = 1 / 3  # of the spectrum at most, since low resonances are narrower
# Each overlaps the next by half. The FFT transforms four rows in about the time of one.
_BAND_COUNTS = (1, 4, 8, 12)
_FEWEST_BINS = 32  # in a band
_BLOCKS = 8  # per band, whitened one by one
_EDGE_SAMPLES = 4  # the FFT joins a record's two ends, and the joint looks like an impact
_DUST = np.float32(1e-12)  # power of rounding errors, which must not be raised to a signal


@dataclass(frozen=True, slots=True)
class Envelopes:
    """Squared envelopes relative to their mean: 0 is steady, and 1 is twice the mean power."""

    values: Floats  # bands x samples
    revolutions: float
    bands: Sequence[Band]


def band_envelopes(spectrum: Spectrum, shaft: float, top_order: float) -> Envelopes:
    """Demodulate each band, true up to `top_order`. `shaft` is the speed in Hz."""
    span = len(spectrum.bins) - 1
    top_bin = top_order * shaft / spectrum.resolution
    resonance = min(_RESONANCE / spectrum.resolution, _RESONANCE_SHARE * span)
    narrowest = max(resonance, top_bin, _FEWEST_BINS)
    count = max((n for n in _BAND_COUNTS if 2 * span / (n + 1) >= narrowest), default=1)
    block = 2 * span // ((count + 1) * _BLOCKS)
    width = block * _BLOCKS
    halves = _whiten(spectrum.bins[1 : 1 + (count + 1) * width // 2].reshape(-1, block))
    halves = halves.reshape(-1, width // 2)

    # Squaring doubles the bandwidth; this much padding keeps aliases above `top_order`.
    size = fft.next_fast_len(width + min(int(top_bin), width), real=True)
    bands = np.zeros((count, size), np.complex64)
    bands[:, : width // 2], bands[:, width // 2 : width] = halves[:-1], halves[1:]
    length = round(size * len(spectrum.samples) / spectrum.size)
    values = np.abs(fft.ifft(bands, norm="forward", overwrite_x=True))[:, :length]
    values *= values
    values[:, :_EDGE_SAMPLES] = values[:, -_EDGE_SAMPLES:] = 0
    inside = values[:, _EDGE_SAMPLES:-_EDGE_SAMPLES]
    mean = inside.sum(axis=1, keepdims=True) / inside.shape[1]
    inside -= mean
    inside *= 1 / (mean + _DUST)
    revolutions = shaft * length / (size * spectrum.resolution)
    half = width * spectrum.resolution / 2
    return Envelopes(values, revolutions, [(i * half, (i + 2) * half) for i in range(count)])


def _whiten(blocks: Complexes) -> Complexes:
    """Give each block of bins the same power, so that no loud tone rules its band."""
    parts = blocks.view(np.float32)
    gains = 1 / np.sqrt(np.einsum("ij,ij->i", parts, parts) + _DUST)
    whitened: Complexes = (parts * gains[:, None]).view(np.complex64)
    return whitened


def order_spectra(envelopes: Envelopes, orders: Floats, span: float) -> tuple[Floats, int]:
    """Squared modulation depth at `orders` in each band, and how many pieces were averaged.

    A piece is about `span` revolutions long.
    """
    bands, samples = envelopes.values.shape
    pieces = max(round(envelopes.revolutions / span), 1)
    length = samples // pieces
    size = fft.next_fast_len(2 * length, real=True)  # padded, so no line falls between bins
    spectra = fft.rfft(envelopes.values[:, : pieces * length].reshape(bands, pieces, length), size)
    nearest = (orders * (size * envelopes.revolutions / samples) + 0.5).astype(np.intp)
    depths = np.abs(spectra[:, :, : nearest[-1] + 1])
    power = np.einsum("bpo,bpo->bo", depths, depths) * np.float32(4 / (pieces * length**2))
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

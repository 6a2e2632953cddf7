"""Envelopes of a bank of frequency bands, and their spectra in orders of shaft speed."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from brinell.arrays import Floats
from brinell.signal.spectrum import Complexes, Spectrum

BAND_WIDTH = 1500.0  # Hz, about one housing resonance with its skirts
SEGMENT_REVOLUTIONS = 32  # longer records are averaged in pieces, since slip blurs finer lines
_MAX_WIDTHS = 8  # bands side by side; as many again straddle their edges
_FEWEST_BINS = 32  # in a band
_BLOCKS = 8  # per band, whitened one by one
_EDGE_SAMPLES = 4  # the FFT joins a record's two ends, and the joint looks like an impact
_DUST = np.float32(1e-12)  # power of rounding errors, which must not be raised to a signal


@dataclass(frozen=True, slots=True)
class Envelopes:
    """Squared envelopes relative to their mean: 0 is steady, and 1 is twice the mean power."""

    values: Floats  # bands x samples
    revolutions: float
    width: float  # of each band in Hz; bands overlap by half

    def band(self, index: int) -> tuple[float, float]:
        return index * self.width / 2, (index + 2) * self.width / 2


def band_envelopes(spectrum: Spectrum, shaft: float, top_order: float) -> Envelopes:
    """Demodulate each band, true up to `top_order`. `shaft` is the speed in Hz."""
    span = len(spectrum.bins) - 1
    top_bin = top_order * shaft / spectrum.resolution
    wanted = max(BAND_WIDTH / spectrum.resolution, top_bin, _FEWEST_BINS)
    widths = min(max(round(span / wanted), 1), _MAX_WIDTHS)
    block = span // (widths * _BLOCKS)
    width = block * _BLOCKS
    halves = _whiten(spectrum.bins[1 : 1 + widths * width].reshape(-1, block))
    halves = halves.reshape(-1, width // 2)

    # Squaring doubles the bandwidth; this much padding keeps aliases above `top_order`.
    size = fft.next_fast_len(width + min(int(top_bin), width), real=True)
    bands = np.zeros((len(halves) - 1, size), np.complex64)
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
    return Envelopes(values, revolutions, width * spectrum.resolution)


def _whiten(blocks: Complexes) -> Complexes:
    """Give each block of bins the same power, so that no loud tone rules its band."""
    parts = blocks.view(np.float32)
    gains = 1 / np.sqrt(np.einsum("ij,ij->i", parts, parts) + _DUST)
    whitened: Complexes = (parts * gains[:, None]).view(np.complex64)
    return whitened


def order_spectra(envelopes: Envelopes, orders: Floats) -> tuple[Floats, int]:
    """Squared modulation depth at `orders` in each band, and how many pieces were averaged."""
    bands, samples = envelopes.values.shape
    pieces = max(round(envelopes.revolutions / SEGMENT_REVOLUTIONS), 1)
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
    return Envelopes(values[:, -kept:], revolutions * kept / values.shape[1], latest.width)
